//! What reaches the screen: coverage, colour spaces and order.

use motes::effect::{Blend, ColourSpace, Sorting};
use motes::glam::{Vec4, vec4};
use motes::{Effect, wgpu::TextureFormat};

use crate::support::*;

const MIDDLE: [usize; 2] = [8, 8];

fn burst(emitter: &str) -> String {
    format!("emitter Point {{ duration -1|emission_rate 1|velocity 0|{emitter} }}|")
}

fn squares(system: &str) -> Effect {
    ogre(&format!(
        "quota 5000|material BaseWhiteNoLighting|particle_width 8|particle_height 4|{system}"
    ))
}

#[test]
fn a_quad_covers_its_pixels() {
    let picture = Offscreen::new().render(&squares(&burst("position 4 6 0|colour 1 0.5 0")));
    assert_eq!(picture.lit(), 32);
    picture.expect([8, 0], [1.0, 0.5, 0.0]);
    picture.expect([15, 3], [1.0, 0.5, 0.0]);
}

#[test]
fn a_small_quad_has_the_pixels_on_its_top_and_left_edges_however_it_is_turned() {
    let mut offscreen = Offscreen::new();
    for spin in [0, 90, 180, 270] {
        // Its edges pass through the centres of columns 7 and 10, and of rows 6 and 9.
        let picture = offscreen.render(&ron(&format!(
            "templates: [(size: 3, spin: {spin}, renderers: [Billboard(material: (passes: [(depth_write: false)]))])],
             emitters: [(emission: Burst(1), speed: 0, position: (1, 0, 0))]"
        )));
        assert_eq!(picture.lit(), 9, "{spin}");
        picture.expect([7, 6], [1.0; 3]);
        picture.expect([9, 8], [1.0; 3]);
    }
}

#[test]
fn every_quad_is_drawn_once_across_index_blocks() {
    // Only the last of 1,025 is bright, and the rest of its block must not repeat it.
    let mut effect =
        squares(&(burst("emission_rate 1024|colour 0 0 0") + &burst("colour 0.2 0.2 0.2")));
    billboard(&mut effect).material.passes = vec![Default::default()];
    Offscreen::new().render(&effect).expect(MIDDLE, [0.2; 3]);
}

#[test]
fn colours_are_converted_to_suit_the_target() {
    let mut offscreen = Offscreen::new();
    let mut effect = squares(&burst("colour 0.5 0.5 0.5"));
    // A linear 0.5 is 0.7354 when encoded.
    for (space, stored) in [(ColourSpace::Encoded, 0.5), (ColourSpace::Linear, 0.7354)] {
        effect.colour_space = space;
        for format in
            [TextureFormat::Rgba8Unorm, TextureFormat::Rgba8UnormSrgb, TextureFormat::Bgra8Unorm]
        {
            offscreen.format = format;
            offscreen.render(&effect).expect(MIDDLE, [stored; 3]);
        }
    }
}

#[test]
fn sorting_decides_which_blended_quad_is_on_top() {
    let mut effect = squares(&(burst("position 0 0 2|colour 1 0 0") + &burst("colour 0 1 0 0.75")));
    let mut offscreen = Offscreen::new();
    for (sorting, expected) in
        [(Sorting::None, [0.25, 0.75, 0.0]), (Sorting::Depth, [1.0, 0.0, 0.0])]
    {
        let renderer = billboard(&mut effect);
        let pass = &mut renderer.material.passes[0];
        (pass.blend, pass.depth_write, renderer.sorting) = (Blend::ALPHA, false, sorting);
        offscreen.render(&effect).expect(MIDDLE, expected);
    }
}

#[test]
fn renderers_draw_by_layer_and_then_opaque_first() {
    let mut effect = squares(&burst(""));
    let renderer = |colour: Vec4, blend, layer| {
        let mut renderer = billboard(&mut effect.clone()).clone();
        let pass = &mut renderer.material.passes[0];
        (pass.colour, pass.blend, renderer.layer) = (Some(colour), blend, layer);
        renderer.into()
    };
    effect.templates[0].renderers = vec![
        renderer(vec4(0.0, 0.0, 1.0, 0.5), Blend::ALPHA, 1),
        renderer(vec4(0.0, 1.0, 0.0, 0.5), Blend::ALPHA, 0),
        renderer(vec4(1.0, 0.0, 0.0, 1.0), Blend::REPLACE, 0),
    ];
    Offscreen::new().render(&effect).expect(MIDDLE, [0.25, 0.25, 0.5]);
}

#[test]
fn the_nearer_opaque_quad_wins_whichever_way_depth_runs() {
    let effect = squares(&(burst("position 0 0 2|colour 1 0 0") + &burst("colour 0 1 0")));
    let mut offscreen = Offscreen::new();
    offscreen.render(&effect).expect(MIDDLE, [1.0, 0.0, 0.0]);
    (offscreen.reversed_depth, offscreen.cleared_depth) = (true, 0.0);
    offscreen.render(&effect).expect(MIDDLE, [1.0, 0.0, 0.0]);
}
