//! Small billboards, as splats and as trimmed triangles, against the picture that quads give and against formulas.

use motes::glam::{Vec3, camera::rh::proj::directx, vec3};
use motes::wgpu::{self, TextureFormat, TextureFormat::*};
use motes::*;

use crate::support::*;

const SIDE: u32 = 256;

/// How to draw one step of an effect. With `depth`, there is a wall through the origin.
#[derive(Clone, Copy)]
struct DrawSetup {
    format: TextureFormat,
    samples: u32,
    /// Whether depth is reversed, if there is a depth buffer.
    depth: Option<bool>,
    fog: bool,
    side: u32,
}

const PLAIN: DrawSetup =
    DrawSetup { format: Rgba8Unorm, samples: 1, depth: None, fog: false, side: SIDE };

impl DrawSetup {
    /// The picture's RGB, and how many particles were left for quads.
    fn draw(&self, particles: &mut Particles, splats: Splats) -> (Vec<u8>, usize) {
        let mut camera = Camera::look_at(Vec3::Z * 10.0, Vec3::ZERO, [self.side; 2]);
        let [near, far] = if self.depth == Some(true) { [100.0, 1.0] } else { [1.0, 100.0] };
        camera.projection = directx::perspective(1.0, 1.0, near, far);
        let mut target =
            Target::new(self.format).with_samples(self.samples).with_splats(splats).with_culling();
        target = match self.depth {
            Some(false) => target.with_depth(Depth32Float).with_scene_depth(self.samples),
            Some(true) => target.with_reversed_depth(Depth32Float).with_scene_depth(self.samples),
            None => target,
        };
        let mut view = particles.view(if self.fog { target.with_fog() } else { target }).unwrap();
        if self.fog {
            view.set_fog(Some(Fog::new(Vec3::ONE, FogFalloff::Linear(5.0, 15.0)))).unwrap();
            view.set_lighting(Some(Lighting::new(Vec3::splat(0.2), Vec3::X, Vec3::ONE))).unwrap();
        }
        let [colour, resolved, depth] =
            [(self.format, self.samples), (self.format, 1), (Depth32Float, self.samples)].map(
                |(format, samples)| {
                    square_texture(format, samples, self.side).create_view(&Default::default())
                },
            );
        let attached = |depth_ops| {
            self.depth.map(|_| wgpu::RenderPassDepthStencilAttachment {
                view: &depth,
                depth_ops,
                stencil_ops: None,
            })
        };
        GPU.submit(|encoder| {
            if self.depth.is_some() {
                let load =
                    wgpu::LoadOp::Clear(camera.projection.project_point3(vec3(0.0, 0.0, -10.0)).z);
                let depth_stencil_attachment =
                    attached(Some(wgpu::Operations { load, store: wgpu::StoreOp::Store }));
                encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                    depth_stencil_attachment,
                    ..Default::default()
                });
                view.set_scene_depth(depth.texture()).unwrap();
            }
            particles.prepare(encoder, &mut view, &camera).unwrap();
            let (drawn, resolve_target) =
                if self.samples == 1 { (&resolved, None) } else { (&colour, Some(&resolved)) };
            let colour = wgpu::RenderPassColorAttachment {
                view: drawn,
                depth_slice: None,
                resolve_target,
                ops: Default::default(),
            };
            let descriptor = wgpu::RenderPassDescriptor {
                color_attachments: &[Some(colour)],
                depth_stencil_attachment: attached(None),
                ..Default::default()
            };
            particles.draw(&mut encoder.begin_render_pass(&descriptor), &view).unwrap();
        });
        let image = GPU.read_image(resolved.texture()).unwrap();
        (
            image.rgba().chunks(4).flat_map(|pixel| pixel[..3].to_vec()).collect(),
            quads(particles, &mut view, &camera).len(),
        )
    }
}

fn playing(effect: &Effect) -> Particles {
    playing_on(engine(), effect)
}

fn playing_on(mut particles: Particles, effect: &Effect) -> Particles {
    let id = particles.add(effect).unwrap();
    particles.spawn_seeded(id, Transform::IDENTITY, 1).unwrap();
    advance(&mut particles, 2.0 / 60.0);
    particles
}

/// 6,000 particles, at 23 pixels a unit where the wall is.
fn cloud(size: &str, billboard: &str) -> Effect {
    ron(&format!(
        "templates: [(size: {size}, colour: (0.9, 0.4, 0.1, 0.6), spin: (min: 0, max: 360), cell: (0, 3), renderers: [Billboard({billboard})])],
         emitters: [(emission: Burst(6000), shape: Box(size: (12, 12, 6)), angle: 180)]"
    ))
}

fn psnr(a: &[u8], b: &[u8]) -> f64 {
    let squares: f64 = a.iter().zip(b).map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2)).sum();
    10.0 * (255.0 * 255.0 * a.len() as f64 / squares).log10()
}

#[test]
fn splats_look_as_quads_do_with_each_material_and_target() {
    let walled = DrawSetup { depth: Some(false), ..PLAIN };
    for (billboard, setup) in [
        (
            "material: (passes: [(blend: (source: SourceAlpha, target: One), depth_write: false)])",
            PLAIN,
        ),
        ("", DrawSetup { format: Rgba8UnormSrgb, ..walled }),
        (
            r#"material: (texture: "motes:leaves"), sheet: (2, 2), facing: Motion"#,
            DrawSetup { depth: Some(true), ..PLAIN },
        ),
        ("material: (soft: (distance: 2), lit: true)", DrawSetup { fog: true, ..walled }),
        ("", DrawSetup { samples: 4, ..walled }),
        ("", DrawSetup { side: 253, ..PLAIN }),
    ] {
        let mut particles = playing(&cloud("(min: 0.03, max: 0.15)", billboard));
        let [(drawn, all), (splatted, left)] =
            [Splats::Never, Splats::Always].map(|splats| setup.draw(&mut particles, splats));
        // The PSNR against black shows that the picture is not empty. A few billboards that lean away stay quads.
        let (close, black) = (psnr(&drawn, &splatted), psnr(&drawn, &vec![0; drawn.len()]));
        assert!(
            all == 6000 && left < 60 && close >= 40.0 && close > black + 15.0,
            "{billboard}: {all}, {left}, {close}, {black}"
        );
    }
}

#[test]
fn trimmed_triangles_look_as_quads_do() {
    for (billboard, pass) in [
        ("", ""),
        (
            "facing: Motion, origin: (0, 1),",
            r#"layers: [(frames: ["motes:leaves"])], alpha_test: (Greater, 0.1),"#,
        ),
        ("facing: AcrossVelocity,", "lit: true, cull: Back,"),
    ] {
        // A material that writes depth is not trimmed. Sizes lie on both sides of the limit.
        let [trimmed, whole] = [false, true].map(|writes| {
            let material = format!("(passes: [({pass} blend: (source: SourceAlpha, target: OneMinusSourceAlpha), depth_write: {writes})])");
            let effect = cloud("(min: 0.02, max: 0.35)", &format!("{billboard} material: {material}"));
            DrawSetup { fog: !billboard.is_empty(), ..PLAIN }.draw(&mut playing(&effect), Splats::Never).0
        });
        let (close, black) = (psnr(&whole, &trimmed), psnr(&whole, &vec![0; whole.len()]));
        assert!(close >= 40.0 && close > black + 15.0, "{billboard}: {close}, {black}");
    }
}

#[test]
fn auto_shares_particles_out_by_size_with_no_seam_and_leaves_a_few_to_quads() {
    let mut particles = playing(&cloud("(min: 0.02, max: 0.4)", ""));
    let [(drawn, _), (mixed, left), (again, _)] = [Splats::Never, Splats::Auto, Splats::Auto]
        .map(|splats| PLAIN.draw(&mut particles, splats));
    assert!(
        (1000..4000).contains(&left) && psnr(&drawn, &mixed) >= 40.0 && mixed == again,
        "{left}, {}",
        psnr(&drawn, &mixed)
    );
    let few = ron("templates: [(size: 0.1)], emitters: [(emission: Burst(100))]");
    assert_eq!(PLAIN.draw(&mut playing(&few), Splats::Auto).1, 100);
}

#[test]
fn what_splats_cannot_show_is_left_to_quads() {
    let mut covering = playing(&cloud("0.1", "material: (blend: Alpha)"));
    assert_eq!(PLAIN.draw(&mut covering, Splats::Always).1, 6000);
    // With no scene depth to test against, and with a float target, for which a splat's limit is about 1,024.
    for (colour, target, left) in [
        (1.0, Target::new(Rgba16Float), 0),
        (1.0, Target::new(Rgba16Float).with_depth(Depth32Float), 100_000),
        (1000.0, Target::new(Rgba16Float), 0),
        (1100.0, Target::new(Rgba16Float), 100_000),
        (60_000.0, Target::new(Rgba16Float), 100_000),
    ] {
        let mut particles = playing(&ron(&format!(
            "templates: [(size: 1, colour: ({colour}, 0, 0))], emitters: [(emission: Burst(100000))]"
        )));
        let mut view = particles.view(target.with_splats(Splats::Always)).unwrap();
        assert_eq!(quads(&mut particles, &mut view, &flat_camera()).len(), left);
    }
}

#[test]
fn two_million_on_one_pixel_neither_wrap_nor_spill_into_other_channels() {
    // Each particle adds 2,048 units of red, which is 2³² in all.
    let mut particles = playing(&ron(
        "templates: [(size: 0.06, colour: (1, 0, 0), renderers: [Billboard(material: (passes: [(blend: (source: One, target: One), depth_write: false)]))])],
         emitters: [(emission: Burst(2097152), speed: 0)]",
    ));
    let (picture, left) =
        DrawSetup { format: Rgba8UnormSrgb, ..PLAIN }.draw(&mut particles, Splats::Auto);
    let middle = &picture[(SIDE * SIDE / 2 + SIDE / 2) as usize * 3..][..3];
    assert_eq!((left, middle), (0, &[255, 0, 0][..]));
}

#[test]
fn light_that_is_fainter_than_a_unit_still_adds_up() {
    let mut particles = playing(&ron(
        "templates: [(size: 0.06, colour: (0.00005, 0.00002, 0.0001), renderers: [Billboard(material: (passes: [(blend: (source: One, target: One), depth_write: false)]))])],
         emitters: [(emission: Burst(8000), speed: 0)]",
    ));
    let (picture, _) =
        DrawSetup { format: Rgba8UnormSrgb, ..PLAIN }.draw(&mut particles, Splats::Auto);
    let middle = &picture[(SIDE * SIDE / 2 + SIDE / 2) as usize * 3..][..3];
    for (found, light) in middle.iter().zip([0.4f32, 0.16, 0.8]) {
        assert!(
            (f32::from(*found) - 255.0 * (1.055 * light.powf(1.0 / 2.4) - 0.055)).abs() < 2.0,
            "{middle:?}"
        );
    }
}

#[test]
fn timings_name_each_kernel_and_count_its_dispatches() {
    let mut particles = playing_on(cold_engine(), &cloud("0.1", ""));
    let mut view = particles.view(plain_target().with_splats(Splats::Auto)).unwrap();
    assert!(GPU.submit(|encoder| particles.read_timings(encoder)).is_err());
    if let Err(error) = particles.start_timing() {
        return assert!(
            !GPU.device.features().contains(wgpu::Features::TIMESTAMP_QUERY),
            "{error}"
        );
    }
    advance(&mut particles, 3.0 / 60.0);
    let readback = GPU.submit(|encoder| {
        particles.prepare(encoder, &mut view, &flat_camera()).unwrap();
        particles.read_timings(encoder).unwrap()
    });
    let passes = readback.wait().unwrap();
    let runs = |name| passes.iter().find(|pass| pass.name == name).map(|pass| pass.dispatches);
    assert_eq!(["update", "splat", "scatter"].map(runs), [Some(3), Some(1), None]);
    assert_eq!(
        passes.iter().map(|pass| pass.dispatches).sum::<u32>(),
        particles.usage().dispatches + view.usage().dispatches
    );
    assert!(passes.iter().any(|pass| !pass.time.is_zero()));
}

#[test]
fn a_plain_view_splats_only_what_asks_nothing_more_of_the_host() {
    let splats = |billboard: &str, target: Target, is_expanded: bool| {
        let mut particles = engine();
        let id = particles.add(&cloud("0.1", billboard)).unwrap();
        particles.spawn(id, Transform::IDENTITY).unwrap();
        advance(&mut particles, 2.0 / 60.0);
        if is_expanded {
            particles.expanded(id, 0, 0).unwrap();
        }
        let mut view = particles.view(target).unwrap();
        let camera = Camera::look_at(Vec3::Z * 30.0, Vec3::ZERO, [SIDE; 2]);
        assert_eq!(quads(&mut particles, &mut view, &camera).len(), 6000);
        view.usage().screen_bytes > 0
    };
    let plain = Target::new(Rgba8Unorm);
    assert!(splats("", plain, false));
    assert!(!splats("", plain, true));
    assert!(!splats("", plain.with_depth(Depth32Float), false));
    let adds_alpha = "material: (passes: [(blend: (source: SourceAlpha, target: One), alpha_blend: (source: One, target: One), depth_write: false)])";
    assert!(!splats(adds_alpha, plain, false));
}
