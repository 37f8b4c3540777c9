//! The ways to shade fewer pixels: outlines, and a reduced resolution.

use motes::glam::{Vec3, camera::rh::proj::directx};
use motes::wgpu::{self, TextureFormat};
use motes::{Camera, Effect, Error, Particles, Resolution, Selection, Target, Transform, View};

use crate::support::*;

/// It is no multiple of 2, so the last texels of a reduced resolution reach beyond the picture.
const SIDE: u32 = 127;
const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;

/// Shows one unit in each pixel, with the origin in the middle one.
fn flat() -> Camera {
    let (mut camera, half) =
        (Camera::look_at(Vec3::Z * 500.0, Vec3::ZERO, [SIDE; 2]), SIDE as f32 / 2.0);
    camera.projection = directx::orthographic(-half, half, -half, half, 0.0, 1000.0);
    camera
}

fn playing(effect: &Effect, target: Target) -> (Particles, View) {
    let mut particles = engine();
    let id = particles.add(effect).unwrap();
    particles.spawn(id, Transform::IDENTITY).unwrap();
    advance(&mut particles, 1.0 / 60.0);
    let view = particles.view(target).unwrap();
    (particles, view)
}

/// How to draw a picture.
struct Shot {
    camera: Camera,
    samples: u32,
    resolution: Option<Resolution>,
    /// Opaque particles of another engine, which stand for the host's scene.
    scene: Option<Effect>,
    selections: Vec<Selection>,
    configure: fn(&mut Particles),
}

impl Shot {
    fn new() -> Self {
        Self {
            camera: flat(),
            samples: 1,
            resolution: None,
            scene: None,
            selections: vec![Selection::ALL],
            configure: |_| {},
        }
    }

    /// The red, green and blue of each pixel.
    fn of(&self, effect: &Effect) -> Vec<[u8; 3]> {
        let plain = Target::new(FORMAT).with_samples(self.samples).with_depth(DEPTH);
        let target = plain.with_scene_depth(self.samples);
        let (mut particles, mut view) =
            playing(effect, self.resolution.map_or(target, |to| target.with_resolution(to)));
        (self.configure)(&mut particles);
        let mut scene = self.scene.as_ref().map(|scene| playing(scene, plain));
        let [colour, depth, scene_depth] =
            [FORMAT, DEPTH, DEPTH].map(|format| square_texture(format, self.samples, SIDE));
        let resolved = (self.samples > 1).then(|| square_texture(FORMAT, 1, SIDE));
        view.set_scene_depth(&scene_depth).unwrap();
        let whole = |texture: &wgpu::Texture| texture.create_view(&Default::default());
        GPU.submit(|encoder| {
            scene
                .iter_mut()
                .for_each(|(scene, view)| scene.prepare(encoder, view, &self.camera).unwrap());
            let begin = |encoder: &mut wgpu::CommandEncoder, depth| {
                let (view, resolve_target) = (&whole(&colour), resolved.as_ref().map(whole));
                let attached = wgpu::RenderPassColorAttachment {
                    view,
                    depth_slice: None,
                    resolve_target: resolve_target.as_ref(),
                    ops: Default::default(),
                };
                let mut pass = encoder
                    .begin_render_pass(&wgpu::RenderPassDescriptor {
                        color_attachments: &[Some(attached)],
                        depth_stencil_attachment: Some(cleared(&whole(depth), 1.0)),
                        ..Default::default()
                    })
                    .forget_lifetime();
                scene.iter().for_each(|(scene, view)| scene.draw(&mut pass, view).unwrap());
                pass
            };
            drop(begin(encoder, &scene_depth));
            particles.prepare(encoder, &mut view, &self.camera).unwrap();
            particles.draw_reduced(encoder, &mut view).unwrap();
            let mut pass = begin(encoder, &depth);
            self.selections
                .iter()
                .for_each(|&part| particles.draw_only(&mut pass, &view, part).unwrap());
        });
        let image = GPU.read_image(resolved.as_ref().unwrap_or(&colour)).unwrap();
        image.rgba().chunks(4).map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect()
    }
}

fn greatest_difference(a: &[[u8; 3]], b: &[[u8; 3]]) -> u8 {
    a.as_flattened().iter().zip(b.as_flattened()).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

/// The pixel that shows a point, with the [`flat`] camera.
fn pixel(picture: &[[u8; 3]], x: i32, y: i32) -> [u8; 3] {
    let middle = SIDE as i32 / 2;
    picture[((middle - y) * SIDE as i32 + middle + x) as usize]
}

/// An effect with one still particle for each position and template. `soft.png` is a white blob whose alpha is
/// (1 − r²)², and `dots.png` has four cells, each with a few opaque texels. `tiles.png` has four squares of
/// different alphas, each with a clear border of four texels. `odd.png` has such squares in cells of 31 texels.
fn particles_at(particles: &[(Vec3, &str)], count: u32) -> Effect {
    let (mut templates, mut emitters) = (String::new(), String::new());
    for (nth, (Vec3 { x, y, z }, fields)) in particles.iter().enumerate() {
        let shape = if count > 1 { "shape: Box(size: (110, 110, 60))," } else { "" };
        templates += &format!(r#"(name: "{nth}", life: 1, speed: 0, {fields}),"#);
        emitters += &format!(
            r#"(template: "{nth}", emission: Burst({count}), {shape} position: ({x}, {y}, {z})),"#
        );
    }
    let texels = |alpha: fn(u32, u32) -> u8| {
        png(64, &Vec::from_iter((0..64 * 64).map(|nth| [255, 255, 255, alpha(nth % 64, nth / 64)])))
    };
    let soft = texels(|x, y| {
        let squared = ((x as f32 - 31.5).powi(2) + (y as f32 - 31.5).powi(2)) / 1024.0;
        ((1.0 - squared).max(0.0).powi(2) * 255.0).round() as u8
    });
    let dots = texels(|x, y| {
        255 * u8::from(matches!(
            (x, y),
            (7..12, 8..12) | (18..24, 20..23) | (32..36, 0..4) | (14..16, 47..49) | (56.., 40..43)
        ))
    });
    let tiles = texels(|x, y| {
        let is_inside = [x, y].iter().all(|texel| (4..28).contains(&(texel % 32)));
        u8::from(is_inside) * if x / 32 == y / 32 { 255 } else { 20 }
    });
    let odd_alpha = |nth: u32| {
        255 * u8::from([nth % 62, nth / 62].iter().all(|texel| (13..19).contains(&(texel % 31))))
    };
    let odd = png(62, &Vec::from_iter((0..62 * 62).map(|nth| [255, 255, 255, odd_alpha(nth)])));
    let text = format!(
        "(version: 2, colour_space: Encoded, templates: [{templates}], emitters: [{emitters}])"
    );
    load_clean(&[
        ("a.ron", text.as_bytes()),
        ("soft.png", &soft),
        ("dots.png", &dots),
        ("tiles.png", &tiles),
        ("odd.png", &odd),
    ])
}

#[test]
fn outlines_leave_the_picture_as_it_is() {
    let sprites = |image: &str, more: &str| {
        let renderer = format!(
            r#"Billboard(sheet: (2, 2), {more} material: (texture: "{image}.png", blend: Add))"#
        );
        format!(
            "size: (min: 2, max: 60), spin: (min: 0, max: 360), cell: (0, 3), renderers: [{renderer}]"
        )
    };
    let tilted = Camera::look_at(Vec3::new(60.0, 40.0, 150.0), Vec3::ZERO, [SIDE; 2]);
    for (image, more, camera, samples, is_raw) in [
        ("dots", "", flat(), 1, false),
        ("dots", "", flat(), 1, true),
        ("dots", "", tilted, 1, false),
        ("dots", "accurate_facing: true,", tilted, 4, false),
        ("tiles", "", flat(), 1, false),
        ("odd", "", flat(), 1, false),
        ("tiles", "accurate_facing: true,", tilted, 1, false),
    ] {
        let mut effect = particles_at(&[(Vec3::ZERO, &sprites(image, more))], 100);
        billboard(&mut effect).material.passes[0].layers[0].raw = is_raw;
        // An animated texture has no outlines.
        let mut whole = effect.clone();
        billboard(&mut whole).material.passes[0].layers[0].frames.extend_from_within(..);
        let shot = Shot { camera, samples, ..Shot::new() };
        let (picture, expected) = (shot.of(&effect), shot.of(&whole));
        assert!(expected.iter().filter(|pixel| pixel[0] > 30).count() > 500);
        // Vertices are snapped to 1/256 of a pixel, which moves a hard edge of the texture by as much.
        assert!(
            greatest_difference(&picture, &expected) <= 4,
            "{}",
            greatest_difference(&picture, &expected)
        );
    }
}

#[test]
fn a_hosts_texture_is_not_cut_to_the_outline_of_the_one_that_it_replaces() {
    let effect = particles_at(
        &[(Vec3::ZERO, r#"size: 101, renderers: [Billboard(material: (texture: "soft.png"))]"#)],
        1,
    );
    let configure = |particles: &mut Particles| {
        let white = square_texture(FORMAT, 1, 1);
        GPU.queue.write_texture(white.as_image_copy(), &[255; 4], Default::default(), white.size());
        particles.set_texture("soft.png", Some(&white.create_view(&Default::default()))).unwrap();
    };
    let picture = Shot { configure, ..Shot::new() }.of(&effect);
    assert_eq!(picture.iter().filter(|pixel| **pixel == [255; 3]).count(), 101 * 101);
}

fn puff(colour: &str, blend: &str, layer: i32) -> String {
    format!(
        r#"size: 140, colour: {colour}, renderers: [Billboard(layer: {layer}, material: (texture: "soft.png", blend: {blend}))]"#
    )
}

fn block(size: &str, colour: &str, blend: &str, layer: i32) -> String {
    format!(
        r#"{size}, colour: {colour}, renderers: [Billboard(layer: {layer}, material: (texture: "motes:white", blend: {blend}))]"#
    )
}

/// From far to near: a green spark, grey smoke, a blue glow, and a red spark.
fn smoke_and_sparks() -> Effect {
    let parts = [
        (Vec3::new(4.0, 0.0, -20.0), block("size: 1", "(0, 1, 0)", "Add", 0)),
        (Vec3::ZERO, puff("(0.5, 0.5, 0.5, 0.75)", "Alpha", 1)),
        (Vec3::new(0.0, 0.0, 10.0), puff("(0, 0, 0.4)", "Add", 2)),
        (Vec3::new(-4.0, 0.0, 20.0), block("size: 1", "(0.5, 0, 0)", "Add", 3)),
    ];
    particles_at(&parts.each_ref().map(|(position, fields)| (*position, &fields[..])), 1)
}

#[test]
fn a_reduced_resolution_keeps_sparks_sharp_and_in_order_and_the_scenes_edges_clean() {
    // A wall and a wire stand in front of the smoke. The wire is too thin for any texel to have its depth.
    let wall = block("size: 41", "(1, 1, 0)", "Cutout", 0);
    let wire = block("size: (width: 1, height: 127)", "(0, 1, 1)", "Cutout", 0);
    let scene = particles_at(
        &[(Vec3::new(30.0, 0.0, 200.0), &wall), (Vec3::new(-19.0, 0.0, 200.0), &wire)],
        1,
    );
    for (resolution, samples) in
        [(Resolution::Half, 1), (Resolution::Quarter, 1), (Resolution::Half, 4)]
    {
        let shot = |resolution| {
            Shot { resolution, samples, scene: Some(scene.clone()), ..Shot::new() }
                .of(&smoke_and_sparks())
        };
        let (reduced, full) = (shot(Some(resolution)), shot(None));
        assert_ne!(reduced, full);
        // Beside an edge a pixel takes a texel up to three pixels away, over which the smoke changes by 3 · 3 / 255.
        assert!(
            greatest_difference(&reduced, &full) <= 10,
            "{}",
            greatest_difference(&reduced, &full)
        );
        assert_eq!(
            [pixel(&reduced, 10, 0), pixel(&reduced, -19, 0)],
            [[255, 255, 0], [0, 255, 255]]
        );
        let alpha = 0.75 * (1.0 - (4.0 / 70f32).powi(2)).powi(2);
        let (grey, glow) = (0.5 * alpha, 0.4 * alpha / 0.75);
        for (x, expected) in
            [(4, [grey, grey + 1.0 - alpha, grey + glow]), (-4, [grey + 0.5, grey, grey + glow])]
        {
            assert_near3(
                Vec3::from(pixel(&reduced, x, 0).map(f32::from)) / 255.0,
                expected.into(),
                2.0 / 255.0,
            );
        }
    }
}

#[test]
fn a_draw_of_only_some_reduced_particles_has_the_full_resolution() {
    let selections = vec![Selection::ALL.layers(..2), Selection::ALL.layers(2..)];
    let split = Shot { resolution: Some(Resolution::Half), selections, ..Shot::new() };
    assert_eq!(split.of(&smoke_and_sparks()), Shot::new().of(&smoke_and_sparks()));
}

#[test]
fn a_lower_detail_gives_up_resolution_first() {
    let shot = |resolution, configure| {
        Shot { resolution: Some(resolution), configure, ..Shot::new() }.of(&smoke_and_sparks())
    };
    assert_eq!(shot(Resolution::Full, |_| {}), Shot::new().of(&smoke_and_sparks()));
    assert_eq!(
        shot(Resolution::Full, |particles| particles.set_detail(0.75).unwrap()),
        shot(Resolution::Half, |_| {})
    );
    assert_eq!(
        shot(Resolution::Full, |particles| particles.set_detail(0.5).unwrap()),
        shot(Resolution::Quarter, |_| {})
    );
}

#[test]
fn a_still_lower_detail_has_fewer_particles_that_cover_as_much() {
    let effect = ron(r#"templates: [(name: "many", size: 2), (name: "one", size: 2)],
                        emitters: [(template: "many", emission: Burst(100)), (template: "one", emission: Burst(1))]"#);
    for (level, count) in [(0.5, 100), (0.2, 40)] {
        on_both(&effect, 1.0 / 60.0, |run| {
            call!(run, set_detail(level)).unwrap();
            let quads = run.play_to(1).quads(&flat());
            let areas: Vec<_> = quads
                .iter()
                .map(|quad| quad.corners[0].distance_squared(quad.corners[3]) / 2.0)
                .collect();
            assert_eq!(areas.len(), count + 1);
            assert_near(areas[..count].iter().sum(), 400.0, 0.01);
            assert_near(areas[count], 4.0, 1e-4);
        });
    }
}

#[test]
fn a_reduced_resolution_needs_the_scenes_depth() {
    let target = Target::new(FORMAT).with_depth(DEPTH).with_resolution(Resolution::Half);
    assert!(matches!(engine().view(target), Err(Error::InvalidArgument(_))));
}
