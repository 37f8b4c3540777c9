//! `.material` scripts, judged by the pixels that they draw.

use motes::Effect;
use motes::glam::{Vec4, vec4};

use crate::support::*;

const MIDDLE: [usize; 2] = [8, 8];
const PARTICLE: Vec4 = vec4(0.8, 0.4, 0.2, 0.6);
const BACKGROUND: Vec4 = vec4(0.2, 0.4, 0.6, 0.8);
const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const WHITE: [u8; 4] = [255; 4];

/// One quad that fills the picture, drawn with the material `M` of `materials`.
fn effect_with(materials: &str, system: &str) -> Effect {
    let script = format!(
        "particle_system A {{ material M|particle_width 16|particle_height 16|{system}
         emitter Point {{ duration -1|emission_rate 1|velocity 0|colour 0.8 0.4 0.2 0.6 }} }}"
    );
    let checks: Vec<_> =
        (0..64 * 64).map(|i| if (i + i / 64) % 2 == 0 { WHITE } else { [0, 0, 0, 255] }).collect();
    load_clean(&[
        ("a.particle", &lines(&script)),
        ("a.material", &lines(materials)),
        ("four.png", &png(2, &[RED, GREEN, BLUE, WHITE])),
        ("checks.png", &png(64, &checks)),
        ("rows.png", &png(1, &[0, 26, 51, 77, 102, 128, 153, 179, 204, 230].map(|grey| [grey; 4]))),
        ("half.png", &png(1, &[[51, 102, 153, 128]])),
        ("f_0.png", &png(1, &[RED])),
        ("f_1.png", &png(1, &[GREEN])),
        ("f_2.png", &png(1, &[BLUE])),
    ])
}

fn pass(pass: &str, system: &str) -> Effect {
    effect_with(&format!("material M {{ technique {{ pass {{ lighting off|{pass} }} }} }}"), system)
}

fn unit(unit: &str, system: &str) -> Effect {
    pass(&format!("texture_unit {{ colour_op replace|{unit} }}"), system)
}

#[track_caller]
fn expect_rgba(picture: &Picture, expected: Vec4, what: &str) {
    let found = picture.at(8, 8);
    assert!(found.abs_diff_eq(expected.saturate(), 2.0 / 255.0), "{what}: {found}, not {expected}");
}

#[test]
fn every_blend_factor_form_and_operation() {
    let (s, d) = (PARTICLE, BACKGROUND);
    let mut offscreen = Offscreen::new();
    offscreen.background = d;
    let mut expect =
        |state: &str, expected| expect_rgba(&offscreen.render(&pass(state, "")), expected, state);

    let (source_alpha, target_alpha) = (Vec4::splat(s.w), Vec4::splat(d.w));
    for (name, f) in [
        ("src_colour", s),
        ("dest_colour", d),
        ("src_alpha", source_alpha),
        ("dest_alpha", target_alpha),
    ] {
        expect(&format!("scene_blend {name} one_minus_{name}"), s * f + d * (1.0 - f));
    }
    expect("", s);
    expect("scene_blend zero one", d);
    expect("scene_blend add", s + d);
    expect("scene_blend alpha_blend", d.lerp(s, s.w));
    expect("scene_blend modulate", s * d);
    expect("scene_blend colour_blend", s * s + d * (1.0 - s));
    expect("separate_scene_blend modulate add", (s * d).with_w(1.0));
    expect("separate_scene_blend one zero zero one", s.with_w(d.w));
    expect("scene_blend add|scene_blend_op subtract", s - d);
    expect("scene_blend add|scene_blend_op reverse_subtract", d - s);
    expect("scene_blend alpha_blend|scene_blend_op min", s.min(d));
    expect("scene_blend add|separate_scene_blend_op max min", s.max(d).with_w(s.w));
}

#[test]
fn depth_cull_and_alpha_tests_keep_or_drop_the_quad() {
    let mut offscreen = Offscreen::new();
    // Something nearer than the quad is there already.
    offscreen.cleared_depth = 0.25;
    let mut shows = |state: &str, system| offscreen.render(&pass(state, system)).lit() == 256;
    assert!(!shows("", "") && shows("depth_func greater", "") && !shows("depth_func equal", ""));

    let away = "billboard_type perpendicular_common|common_direction 0 0 -1";
    for (cull, front, back) in
        [("clockwise", true, false), ("anticlockwise", false, true), ("none", true, true)]
    {
        let state = format!("depth_check off|cull_hardware {cull}");
        assert_eq!((shows(&state, ""), shows(&state, away)), (front, back), "{cull}");
    }
    // The particle's alpha is 153.
    for (test, kept) in [
        ("greater 152", true),
        ("greater 153", false),
        ("greater_equal 153", true),
        ("less 153", false),
        ("less_equal 200", true),
        ("equal 153", true),
        ("not_equal 153", false),
        ("always_fail", false),
    ] {
        assert_eq!(shows(&format!("depth_check off|alpha_rejection {test}"), ""), kept, "{test}");
    }
}

#[test]
fn passes_draw_in_turn_and_write_depth_unless_told_not_to() {
    let mut offscreen = Offscreen::new();
    for (write, second) in [("on", 0.0), ("off", 0.4)] {
        let materials = format!(
            "material M {{ technique {{ pass {{ diffuse 0.6 0 0|depth_write {write} }}
                                        pass {{ diffuse 0 0.4 0|depth_func less|scene_blend add }} }} }}"
        );
        offscreen.render(&effect_with(&materials, "")).expect(MIDDLE, [0.6, second, 0.0]);
    }
}

#[test]
fn a_lit_pass_takes_the_particles_colour_only_if_it_tracks_it() {
    let mut offscreen = Offscreen::new();
    expect_rgba(&offscreen.render(&pass("lighting on", "")), Vec4::ONE, "default");
    expect_rgba(
        &offscreen.render(&pass("lighting on|emissive vertexcolour", "")),
        PARTICLE,
        "tracked",
    );
    expect_rgba(&offscreen.render(&pass("diffuse 0 0 1", "")), PARTICLE, "unlit");
}

#[test]
fn textures_are_upright_and_combine_in_order() {
    let mut offscreen = Offscreen::new();
    let picture = offscreen.render(&unit("texture four.png|filtering none", ""));
    picture.expect([7, 7], [1.0, 0.0, 0.0]);
    picture.expect([8, 7], [0.0, 1.0, 0.0]);
    picture.expect([7, 8], [0.0, 0.0, 1.0]);

    let (c, t) = (PARTICLE, vec4(0.2, 0.4, 0.6, 128.0 / 255.0));
    let layer = |op| format!("texture_unit {{ texture half.png|colour_op {op} }}|");
    for (op, expected) in
        [("modulate", c * t), ("replace", t), ("add", c + t), ("alpha_blend", c.lerp(t, t.w))]
    {
        expect_rgba(&offscreen.render(&pass(&layer(op), "")), expected.with_w(c.w * t.w), op);
    }
    let three = offscreen.render(&pass(&["replace", "add", "modulate"].map(layer).concat(), ""));
    expect_rgba(&three, ((t + t) * t).with_w(c.w * t.w.powi(3)), "three layers");
    let as_alpha = offscreen.render(&pass("texture_unit { texture half.png alpha }", ""));
    expect_rgba(&as_alpha, c.with_w(c.w * 0.2), "grey as alpha");
    offscreen
        .render(&unit("texture half.png 2d gamma", ""))
        .expect(MIDDLE, [0.0331, 0.1329, 0.3185]);
}

#[test]
fn address_modes_decide_what_lies_outside_the_texture() {
    // Turned by 30°, the top left pixel reads at u = 0.33 and v = −0.14, which is row −2 of 10.
    let spun = "affector Rotator { rotation_range_start 30|rotation_range_end 30 }";
    let mut offscreen = Offscreen::new();
    for (mode, grey) in
        [("wrap", 0.8), ("clamp", 0.0), ("mirror", 0.1), ("border", 0.55), ("border wrap", 0.8)]
    {
        let state = format!(
            "texture rows.png|filtering none|tex_border_colour .55 .55 .55|tex_address_mode {mode}"
        );
        offscreen.render(&unit(&state, spun)).expect([0, 0], [grey; 3]);
    }
}

#[test]
fn mipmaps_average_a_texture_that_is_drawn_small() {
    let mut offscreen = Offscreen::new();
    for filtering in ["point point point", "trilinear"] {
        offscreen
            .render(&unit(&format!("texture checks.png|filtering {filtering}"), ""))
            .expect(MIDDLE, [0.5; 3]);
    }
    let unfiltered = offscreen.render(&unit("texture checks.png|filtering none", "")).at(8, 8).x;
    assert!(unfiltered == 0.0 || unfiltered == 1.0);
}

#[test]
fn animated_textures_run_on_the_engines_clock() {
    // Each picture is a step later, and each frame lasts 0.03 s.
    for frames in ["f.png 3 0.09", "f_0.png f_1.png f_2.png 0.09"] {
        let (mut offscreen, effect) =
            (Offscreen::new(), unit(&format!("anim_texture {frames}"), ""));
        let channels =
            [(); 6].map(|()| offscreen.render(&effect).at(8, 8).truncate().max_position());
        assert_eq!(channels, [0, 1, 1, 2, 2, 0]);
    }
}

#[test]
fn points_take_their_size_from_the_material() {
    let mut offscreen = Offscreen::new();
    let mut pixels = |state: &str| offscreen.render(&pass(state, "point_rendering true")).lit();
    assert_eq!(
        [pixels(""), pixels("point_size 4"), pixels("point_size 9|point_size_max 6")],
        [1, 16, 36]
    );
    // 10 units away, in a viewport 16 high.
    assert_eq!(pixels("point_size 5|point_size_attenuation on 0 0 1"), 64);
    assert_eq!(pixels("point_size 0.1|point_size_attenuation on|point_size_min 0.25"), 16);

    let textured =
        "point_size 16|texture_unit { texture four.png|filtering none|colour_op replace }";
    for (sprites, corner) in [("on", [1.0; 3]), ("off", [1.0, 0.0, 0.0])] {
        let effect = pass(&format!("point_sprites {sprites}|{textured}"), "point_rendering on");
        offscreen.render(&effect).expect([15, 15], corner);
    }
}

#[test]
fn inheritance_pairs_blocks_by_name_position_and_pattern() {
    let base = "abstract pass Glowing { scene_blend add }
        material Base { set_texture_alias Skin f_1.png
            technique { pass Under { diffuse 1 0 0|texture_unit Skin { texture f_0.png } }
                        pass Over { diffuse $tint|texture_unit { texture_alias Decal|texture f_0.png } } } }";
    let child = "material M : Base { set $tint \"0 0 1\"|set_texture_alias Skin f_2.png|set_texture_alias Decal f_2.png
            technique { pass { lighting off }|pass Over : Glowing { depth_func less }|pass *er { depth_write off } } }";
    let flat = "material M { technique {
            pass { lighting off|depth_write off|texture_unit { texture f_1.png } }
            pass { diffuse 0 0 1|scene_blend add|depth_func less|depth_write off|texture_unit { texture f_2.png } } } }";
    assert_eq!(effect_with(&format!("{base}|{child}"), ""), effect_with(flat, ""));
}

#[test]
fn a_technique_that_needs_shaders_gives_way_to_its_fallback() {
    let materials = "vertex_program Waves glsl { source waves.glsl }
        material M { technique { pass { vertex_program_ref Waves { } } }|technique { pass { lighting off } } }";
    assert_eq!(effect_with(materials, ""), pass("", ""));
}
