//! Light and shadow on particles, pixel by pixel against their formulas.

use motes::glam::camera::rh::proj::directx;
use motes::glam::{Vec2, Vec3, Vec4Swizzles, vec3};
use motes::wgpu::{self, TextureFormat};
use motes::{Camera, Effect, Lighting, PointLight, SunShadow, Target, Transform};

use crate::support::*;

const LIT: &str = r#"renderers: [Billboard(material: (texture: "motes:white", lit: true))]"#;
const PIXELS: [[usize; 2]; 4] = [[3, 4], [11, 3], [12, 9], [6, 12]];

fn under(ambient: f32, sun: Vec3, sunlight: f32) -> Offscreen {
    let mut offscreen = Offscreen::new();
    let lighting = Lighting::new(Vec3::splat(ambient), sun, Vec3::splat(sunlight));
    offscreen.configure = Box::new(move |view| view.set_lighting(Some(lighting)).unwrap());
    offscreen
}

/// `light` is given the offset of a pixel from the middle, as a share of the way to an edge, with y up.
#[track_caller]
fn expect(picture: &Picture, light: impl Fn(Vec2) -> f32) {
    for pixel in PIXELS {
        // The target is not linear, so the light is encoded.
        picture.expect(
            pixel,
            [light((place_of(pixel) - 0.5) * Vec2::new(2.0, -2.0)).powf(1.0 / 2.2); 3],
        );
    }
}

fn ball_normal(offset: Vec2) -> Vec3 {
    offset.extend((1.0 - offset.length_squared()).sqrt())
}

#[test]
fn a_normal_map_turns_with_its_particle() {
    let sun = vec3(0.6, -0.48, 0.64);
    for (spin, normal) in [(0, vec3(0.5, 0.0, 1.0)), (90, vec3(0.0, -0.5, 1.0))] {
        let fields = format!(
            r#"spin: {spin}, renderers: [Billboard(material: (texture: "motes:white", modifiers: [NormalMap(texture: "right.png", strength: 0.5)]))]"#
        );
        expect(&under(0.1, sun, 0.8).render(&still_life(&[&fields], "")), |_| {
            0.1 + 0.8 * (normal.normalize().dot(sun) + 1.0) / 2.0
        });
    }
}

#[test]
fn six_way_maps_weigh_the_light_by_its_direction() {
    let fields = r#"renderers: [Billboard(material: (modifiers: [SixWay(positive: "a.png", negative: "b.png")]))]"#;
    let ambient = 0.2 * (A.xyz() + B.xyz()).element_sum() / 6.0;
    for (sun, maps) in [
        (vec3(0.6, -0.48, 0.64), vec3(A.x, B.y, B.z)),
        (vec3(-0.6, 0.48, -0.64), vec3(B.x, A.y, A.z)),
    ] {
        expect(&under(0.2, sun, 0.9).render(&still_life(&[fields], "")), |_| {
            ambient + 0.9 * (sun * sun).dot(maps)
        });
    }
}

#[test]
fn a_mesh_is_lit_in_each_pixel() {
    let effect = still_life(&[r#"renderers: [Model(mesh: "motes:box")]"#], "");
    let (mut offscreen, lamp) = (Offscreen::new(), vec3(2.0, 1.0, 11.0));
    offscreen.configure = Box::new(move |view| {
        view.set_lighting(Some(Lighting::new(Vec3::splat(0.05), Vec3::Y, Vec3::ZERO))).unwrap();
        view.set_lights(&[PointLight::new(lamp, Vec3::splat(8.0), 20.0)]).unwrap();
    });
    expect(&offscreen.render(&effect), |offset| {
        let to_lamp = lamp - (offset * 8.0).extend(8.0);
        0.05 + 8.0 * to_lamp.normalize().z * (1.0 - (to_lamp.length() / 20.0).powi(4)).powi(2)
            / (to_lamp.length_squared() + 0.01)
    });
}

#[test]
fn a_spot_light_has_a_cone() {
    let mut offscreen = Offscreen::new();
    offscreen.configure = Box::new(|view| {
        view.set_lighting(Some(Lighting::new(Vec3::splat(0.02), Vec3::Y, Vec3::ZERO))).unwrap();
        view.set_lights(&[PointLight::new(Vec3::Z * 8.0, Vec3::splat(70.0), 1e6).with_spot(
            Vec3::NEG_Z,
            1.0,
            1.4,
        )])
        .unwrap();
    });
    expect(&offscreen.render(&still_life(&[LIT], "")), |offset| {
        let to_lamp = (-offset * 8.0).extend(8.0);
        let cone = ((to_lamp.normalize().z - 0.7f32.cos()) / (0.5f32.cos() - 0.7f32.cos()))
            .clamp(0.0, 1.0)
            .powi(2);
        0.02 + 70.0 * cone * (ball_normal(offset).dot(to_lamp.normalize()) + 1.0)
            / 2.0
            / to_lamp.length_squared()
    });
}

#[test]
fn the_brightest_lights_of_particles_fall_on_other_particles() {
    let mut effect = still_life(
        &[
            LIT,
            "renderers: [Light(power: 1e-6, range: 20)]",
            "renderers: [Light(power: 0.6, range: 20)]",
        ],
        "",
    );
    effect.colour_space = motes::effect::ColourSpace::Linear;
    // The list is full of faint lights before the bright one comes.
    effect.emitters[1].emission = motes::effect::Emission::Burst(200.0.into());
    effect.emitters[2].position = vec3(4.0, 0.0, 3.0).into();
    let mut offscreen = under(0.0, Vec3::Y, 0.0);
    offscreen.format = TextureFormat::Rgba8UnormSrgb;
    let picture = offscreen.render(&effect);
    for pixel in PIXELS {
        let offset = (place_of(pixel) - 0.5) * Vec2::new(2.0, -2.0);
        let to_light = vec3(4.0, 0.0, 3.0) - (offset * 8.0).extend(0.0);
        let light = 0.6
            * (1.0 - (to_light.length() / 20.0).powi(4)).powi(2)
            * (ball_normal(offset).dot(to_light.normalize()) + 1.0)
            / 2.0;
        picture.expect(pixel, [linear_to_srgb(light); 3]);
    }
}

#[test]
fn a_lights_power_is_linear_on_a_target_that_blends_encoded_values() {
    let light = "colour: (0.2, 0.2, 0.2), renderers: [Light(power: 12, range: 1e4)]";
    let mut effect = still_life(&[LIT, light], "");
    effect.emitters[1].position = vec3(0.0, 0.0, 500.0).into();
    let picture = under(0.0, Vec3::Y, 0.0).render(&effect);
    let facing = ball_normal(Vec2::splat(1.0 / 16.0)).z;
    picture
        .expect([8, 8], [(srgb_to_linear(0.2) * 12.0 * (facing + 1.0) / 2.0).powf(1.0 / 2.2); 3]);
}

#[test]
fn a_shadow_map_that_is_set_after_prepare_waits_for_the_next() {
    let (mut particles, map) = (engine(), square_texture(TextureFormat::Depth32Float, 1, 4));
    let id = particles.add(&still_life(&[LIT], "")).unwrap();
    particles.spawn(id, Transform::IDENTITY).unwrap();
    advance(&mut particles, 1.0 / 60.0);
    let picture = square_texture(TextureFormat::Rgba8Unorm, 1, 4).create_view(&Default::default());
    let mut view = particles.view(Target::new(TextureFormat::Rgba8Unorm)).unwrap();
    let mut shadow = SunShadow::new(&map, motes::glam::Mat4::IDENTITY);
    GPU.submit(|encoder| {
        particles
            .prepare(encoder, &mut view, &Camera::look_at(Vec3::Z, Vec3::ZERO, [4, 4]))
            .unwrap();
        view.set_sun_shadow(Some(shadow)).unwrap();
        let attachment = wgpu::RenderPassColorAttachment {
            view: &picture,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let descriptor = wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            ..Default::default()
        };
        particles.draw(&mut encoder.begin_render_pass(&descriptor), &view).unwrap();
    });
    assert!(
        GPU.read_image(picture.texture()).unwrap().rgba()[..3].iter().all(|level| *level == 255)
    );
    particles.remove(id).unwrap();
    shadow.layer = 1;
    assert!(view.set_sun_shadow(Some(shadow)).is_err());
}

/// Draws an effect into a shadow map, for a sun along +Z.
fn shadow_map(effect: &Effect) -> (wgpu::Texture, Camera) {
    shadow_map_of_caster_at(effect, 30.0)
}

/// The sun's near plane is at a `z` of 50.
fn shadow_map_of_caster_at(effect: &Effect, z: f32) -> (wgpu::Texture, Camera) {
    let (mut particles, map) = (engine(), square_texture(TextureFormat::Depth32Float, 1, 64));
    let mut sun = Camera::look_at(Vec3::Z * 50.0, Vec3::ZERO, [64, 64]);
    sun.projection = directx::orthographic(-16.0, 16.0, -16.0, 16.0, 0.0, 100.0);
    let id = particles.add(effect).unwrap();
    particles.spawn(id, Transform::at(Vec3::Z * z)).unwrap();
    advance(&mut particles, 1.0 / 60.0);
    let mut view = particles.view(Target::shadow_map(TextureFormat::Depth32Float)).unwrap();
    GPU.submit(|encoder| {
        particles.prepare(encoder, &mut view, &sun).unwrap();
        let attachment = map.create_view(&Default::default());
        let descriptor = wgpu::RenderPassDescriptor {
            depth_stencil_attachment: Some(cleared(&attachment, 1.0)),
            ..Default::default()
        };
        particles.draw(&mut encoder.begin_render_pass(&descriptor), &view).unwrap();
    });
    (map, sun)
}

#[test]
fn particles_cast_shadows_by_their_alpha_and_receive_them() {
    // The second billboard has no `CastShadow`. The sun is no camera, so nothing fades near it.
    let caster = r#"size: 40, colour: (1, 1, 1, 0.5), renderers: [Billboard(material: (texture: "motes:white", modifiers: [CastShadow(1.5), CameraFade(near: 90, far: 99)])), Billboard()]"#;
    let (map, sun) = shadow_map(&still_life(&[caster], ""));
    let mut offscreen = Offscreen::new();
    offscreen.configure = Box::new(move |view| {
        view.set_lighting(Some(Lighting::new(Vec3::splat(0.1), Vec3::Z, Vec3::splat(0.8))))
            .unwrap();
        view.set_sun_shadow(Some(SunShadow::new(&map, sun.projection * sun.view))).unwrap();
    });
    expect(&offscreen.render(&still_life(&[LIT], "")), |offset| {
        0.1 + 0.8 * 0.25 * (ball_normal(offset).z + 1.0) / 2.0
    });
    expect(
        &offscreen.render(&still_life(&[r#"renderers: [Model(mesh: "motes:box")]"#], "")),
        |_| 0.1 + 0.8 * 0.25,
    );
}

#[test]
fn billboards_shade_each_other() {
    // The second particle is behind the camera, twice as wide, and half opaque.
    let mut effect = still_life(
        &[
            r#"renderers: [Billboard(material: (texture: "motes:white", modifiers: [SelfShadow(3)]))]"#,
        ],
        "",
    );
    let mut occluder = effect.emitters[0].clone();
    (occluder.position, occluder.size) = ((Vec3::Z * 40.0).into(), Some(32.0.into()));
    occluder.colour = Some(motes::glam::Vec4::splat(0.5).into());
    effect.emitters.push(occluder);
    // Each vertex is tested halfway to the centre, which is √32 from the line between the particles.
    let through = (-3.0 * 0.5 * (1.0 - 32.0 / 256.0f32).powi(2)).exp();
    expect(&under(0.1, Vec3::Z, 0.8).render(&effect), |offset| {
        0.1 + 0.8 * through * (ball_normal(offset).z + 1.0) / 2.0
    });
    expect(&under(0.1, Vec3::NEG_Z, 0.8).render(&effect), |offset| {
        0.1 + 0.8 * (1.0 - ball_normal(offset).z) / 2.0
    });
}

#[test]
fn a_reactive_mask_has_what_smoke_covers_and_what_light_adds() {
    let smoke = r#"colour: (0, 0, 0, 0.5), renderers: [Billboard(material: (texture: "motes:white", blend: Alpha))]"#;
    let light = r#"size: 8, colour: (0, 0.5, 0, 0.5), renderers: [Billboard(material: (texture: "motes:white"))]"#;
    let mut offscreen = Offscreen::new();
    offscreen.target = Some(Target::reactive_mask(offscreen.format));
    let mut effect = still_life(&[smoke, light], "");
    effect.colour_space = motes::effect::ColourSpace::Linear;
    let mask = offscreen.render(&effect);
    mask.expect([1, 1], [0.5; 3]);
    mask.expect([8, 8], [1.0 - 0.5 * 0.75; 3]);
}

#[test]
fn bad_lights_are_refused() {
    let mut view = engine().view(plain_target()).unwrap();
    let good = PointLight::new(Vec3::ZERO, Vec3::ONE, 1.0);
    for bad in [
        PointLight::new(Vec3::NAN, Vec3::ONE, 1.0),
        PointLight::new(Vec3::ZERO, Vec3::NEG_ONE, 1.0),
        PointLight::new(Vec3::ZERO, Vec3::ONE, 0.0),
        good.with_spot(Vec3::Y, 1.0, 0.5),
    ] {
        assert!(view.set_lights(&[bad]).is_err(), "{bad:?}");
    }
    assert!(view.set_lights(&[good; motes::limits::HOST_LIGHTS + 1]).is_err());
    assert!(
        view.set_sun_shadow(Some(SunShadow::new(
            &attachment(TextureFormat::Rgba8Unorm),
            motes::glam::Mat4::IDENTITY
        )))
        .is_err()
    );
}

#[test]
fn a_caster_before_the_suns_near_plane_still_casts_its_shadow() {
    let caster = r#"size: 40, renderers: [Billboard(material: (texture: "motes:white", modifiers: [CastShadow(1)]))]"#;
    let (map, sun) = shadow_map_of_caster_at(&still_life(&[caster], ""), 500.0);
    let mut offscreen = Offscreen::new();
    offscreen.configure = Box::new(move |view| {
        view.set_lighting(Some(Lighting::new(Vec3::splat(0.1), Vec3::Z, Vec3::splat(0.8))))
            .unwrap();
        view.set_sun_shadow(Some(SunShadow::new(&map, sun.projection * sun.view))).unwrap();
    });
    expect(&offscreen.render(&still_life(&[LIT], "")), |_| 0.1);
}

#[test]
fn a_point_takes_its_shadow_from_the_first_cascade_that_holds_it() {
    // Layer 0 is another light's. The first cascade is clear and holds the left half, and the second is all in shadow.
    let depths = [0.0f32, 1.0, 0.0].map(|depth| [depth.to_le_bytes(); 64 * 64].concat()).concat();
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 64, height: 64, depth_or_array_layers: 3 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: TextureFormat::R32Float,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let map = wgpu::util::DeviceExt::create_texture_with_data(
        &GPU.device,
        &GPU.queue,
        &descriptor,
        Default::default(),
        &depths,
    );
    let [first, second] =
        [0.0, 32.0].map(|right| directx::orthographic(-32.0, right, -32.0, 32.0, -50.0, 50.0));
    let mut offscreen = Offscreen::new();
    offscreen.target = Some(plain_target().with_cascades());
    offscreen.configure = Box::new(move |view| {
        let (mut shadow, further) = (SunShadow::new(&map, first), [second]);
        (shadow.layer, shadow.further_cascades) = (1, &further);
        view.set_lighting(Some(Lighting::new(Vec3::splat(0.1), Vec3::Z, Vec3::splat(0.8))))
            .unwrap();
        view.set_sun_shadow(Some(shadow)).unwrap();
        assert!(engine().view(plain_target()).unwrap().set_sun_shadow(Some(shadow)).is_err());
    });
    let picture = offscreen.render(&still_life(&[r#"renderers: [Model(mesh: "motes:box")]"#], ""));
    picture.expect([3, 8], [linear_to_srgb(0.9); 3]);
    picture.expect([12, 8], [linear_to_srgb(0.1); 3]);
}
