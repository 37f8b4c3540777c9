//! Distortion, which shifts what is behind it and nothing that is nearer.

use motes::glam::Vec3;
use motes::{Effect, Error};

use crate::support::*;

/// Each of its pixels shows what is three to the right.
const LENS: &str = r#"renderers: [Billboard(material: (texture: "motes:white", modifiers: [Distort(texture: "right.png", distance: 3)]))]"#;
const RAMP: &str = r#"renderers: [Billboard(material: (texture: "ramp.png", blend: Alpha))]"#;

/// The lens, with a ramp behind it and a patch over columns and rows 6 to 9 at `z`.
fn scene(patch: &str, z: f32) -> Effect {
    let mut effect = still_life(&[LENS, RAMP, &format!("size: 4, {patch}")], "");
    (effect.emitters[1].position, effect.emitters[2].position) =
        ((Vec3::Z * -4.0).into(), (Vec3::Z * z).into());
    effect
}

fn distorting() -> Offscreen {
    let mut offscreen = Offscreen::new();
    (offscreen.distorts, offscreen.scene_depth) = (true, Some(1.0));
    offscreen
}

fn ramp_at(pixel: [usize; 2]) -> Vec3 {
    place_of(pixel).extend(0.0)
}

const GLASS: &str = r#"colour: (0, 0, 1, 0.5), renderers: [Billboard(material: (texture: "motes:white", blend: Alpha))]"#;

#[test]
fn particles_behind_it_are_shifted() {
    for reversed in [false, true] {
        let mut offscreen = distorting();
        (offscreen.reversed_depth, offscreen.cleared_depth) = (reversed, f32::from(!reversed));
        offscreen.scene_depth = Some(offscreen.cleared_depth);
        let picture = offscreen.render(&scene(GLASS, -2.0));
        picture.expect([2, 2], ramp_at([5, 2]).into());
        picture.expect([4, 7], ramp_at([7, 7]).midpoint(Vec3::Z).into());
        picture.expect([8, 7], ramp_at([11, 7]).into());
    }
}

#[test]
fn a_nearer_particle_stays_in_place_over_the_shifted_background() {
    let picture = distorting().render(&scene(GLASS, 2.0));
    picture.expect([4, 7], ramp_at([7, 7]).into());
    picture.expect([8, 7], ramp_at([11, 7]).midpoint(Vec3::Z).into());
    // Nothing is known of what lies behind an opaque one, so the pixel keeps its own.
    let picture = distorting().render(&scene(&GLASS.replace("0.5", "1"), 2.0));
    picture.expect([4, 7], ramp_at([4, 7]).into());
    picture.expect([8, 7], [0.0, 0.0, 1.0]);
}

#[test]
fn a_nearer_scene_is_neither_shifted_nor_pulled_in() {
    let mut offscreen = distorting();
    offscreen.configure = Box::new(|view| {
        // Columns 8 and up are in front of the lens.
        let (scene, depths) = (
            attachment(motes::wgpu::TextureFormat::R32Float),
            Vec::from_iter((0..256).map(|nth| if nth % 16 < 8 { 1f32 } else { 0.25 })),
        );
        let layout =
            motes::wgpu::TexelCopyBufferLayout { bytes_per_row: Some(64), ..Default::default() };
        GPU.queue.write_texture(
            scene.as_image_copy(),
            bytemuck::cast_slice(&depths),
            layout,
            scene.size(),
        );
        view.set_scene_depth(&scene).unwrap();
    });
    let picture = offscreen.render(&scene(GLASS, -2.0));
    for (column, shown) in [(4, 7), (5, 5), (7, 7), (10, 10)] {
        picture.expect([column, 2], ramp_at([shown, 2]).into());
    }
}

#[test]
fn without_the_call_it_draws_nothing() {
    let mut offscreen = distorting();
    offscreen.distorts = false;
    offscreen.render(&scene(GLASS, -2.0)).expect([2, 2], ramp_at([2, 2]).into());
}

#[test]
fn a_picture_or_a_target_that_does_not_suit_is_refused() {
    use motes::wgpu::TextureFormat::*;
    let mut particles = engine();
    for (target, picture) in [
        (plain_target().with_depth(Depth32Float), attachment(Rgba8Unorm)),
        (plain_target(), attachment(Rgba16Float)),
        (plain_target(), square_texture(Rgba8Unorm, 1, 8)),
    ] {
        let mut view = particles.view(target).unwrap();
        let result = GPU.submit(|encoder| {
            particles.prepare(encoder, &mut view, &flat_camera())?;
            particles.distort(encoder, &mut view, &picture.create_view(&Default::default()))
        });
        assert!(matches!(result, Err(Error::InvalidArgument(_))), "{result:?}");
    }
}
