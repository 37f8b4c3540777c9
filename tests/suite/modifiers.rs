//! Materials' modifiers, pixel by pixel against their formulas.

use std::f32::consts::TAU;

use motes::glam::{Vec2, Vec3, Vec4Swizzles, vec2, vec3};
use motes::wgpu::TextureFormat;

use crate::support::*;

/// Draws a billboard that fills the picture, with this material.
fn picture(material: &str) -> Picture {
    Offscreen::new()
        .render(&still_life(&[&format!("renderers: [Billboard(material: ({material}))]")], ""))
}

#[track_caller]
fn expect(picture: &Picture, formula: impl Fn(Vec2) -> Vec3) {
    for pixel in [[3, 4], [11, 2], [12, 9], [5, 13]] {
        picture.expect(pixel, formula(place_of(pixel)).min(Vec3::ONE).into());
    }
}

fn smoothstep(from: f32, to: f32, x: f32) -> f32 {
    let t = ((x - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

#[test]
fn coordinates_are_turned_tiled_scrolled_and_warped() {
    // The picture is of the first sixtieth of a second.
    let drawn = picture(
        r#"texture: "ramp.png", modifiers: [
        Uv(tiling: (0.5, 0.25), offset: (0.1, 0.5), scroll: (6, -12), rotation: 90), Warp(texture: "right.png", strength: 0.125)]"#,
    );
    expect(&drawn, |place| {
        (vec2(place.y, 1.0 - place.x) * vec2(0.5, 0.25) + vec2(0.1 + 0.1 + 0.125, 0.5 - 0.2))
            .extend(0.0)
    });
}

#[test]
fn polar_coordinates_run_clockwise_from_the_top_and_outwards() {
    expect(
        &picture(r#"texture: "ramp.png", modifiers: [Uv(polar: true, tiling: (1, 0.5))]"#),
        |place| {
            let offset = place - 0.5;
            vec3((offset.x.atan2(-offset.y) / TAU).rem_euclid(1.0), offset.length(), 0.0)
        },
    );
}

#[test]
fn overlays_masks_and_intensity_act_in_turn() {
    let drawn = picture(
        r#"texture: "a.png", modifiers: [
        Overlay(texture: "b.png", mode: Mix), Overlay(texture: "ramp.png", mode: Add, colour: (0.5, 0.5, 0.5, 0.5)),
        Overlay(texture: "b.png", mode: Subtract, colour: (1, 1, 0.5)), Overlay(texture: "b.png", mode: Multiply),
        Mask(texture: "ramp.png", channel: Green, strength: 0.5), Mask(texture: "b.png"), Intensity(8)]"#,
    );
    expect(&drawn, |place| {
        let added = A.xyz().lerp(B.xyz(), B.w) + place.extend(0.0) * 0.25;
        let multiplied =
            (added - B.xyz() * vec3(1.0, 1.0, 0.5) * B.w) * Vec3::ONE.lerp(B.xyz(), B.w);
        // An 8-bit target clamps a fragment's colour before it blends.
        (multiplied * 8.0).min(Vec3::ONE) * (0.5 + 0.5 * place.y) * B.x * B.w
    });
}

#[test]
fn a_gradient_colours_the_texel_and_a_glow_adds_to_it() {
    let drawn = picture(
        r#"texture: "ramp.png", modifiers: [
        GradientMap(scale: 2, gradient: [(0, (0, 0, 0)), (1, (0.5, 0, 0)), (2, (0.5, 0.5, 0))]),
        Glow(texture: "ramp.png", channel: Green, colour: (0, 0, 1, 0.5)),
        Glow(texture: "a.png", scale: 0.5, gradient: [(0, (0, 0, 0)), (1, (0.5, 0, 0))])]"#,
    );
    expect(&drawn, |place| {
        vec3(place.x.min(0.5) + A.x * 0.25, (place.x - 0.5).max(0.0), place.y * 0.5)
    });
}

#[test]
fn erosion_has_a_soft_and_glowing_edge() {
    let eroded = |threshold: f32| {
        picture(&format!(
            r#"texture: "a.png", modifiers: [Erode(texture: "ramp.png", threshold: {threshold}, softness: 0.4, edge_width: 0.6, edge_colour: (0, 0, 1))]"#
        ))
    };
    expect(&eroded(0.5), |place| {
        A.xyz().lerp(Vec3::Z, 1.0 - smoothstep(0.4, 1.0, place.x)) * smoothstep(0.0, 0.4, place.x)
    });
    expect(&eroded(0.0), |_| A.xyz());
    assert_eq!(eroded(1.0).lit(), 0);
}

#[test]
fn motion_vectors_slide_each_cell_towards_the_other() {
    let drawn = |seconds: f32| {
        let fields = format!(
            r#"affectors: [Flipbook(count: 2, playback: Seconds({seconds}))], renderers: [Billboard(sheet: (2, 1),
               material: (texture: "ramp.png", modifiers: [MotionVectors(texture: "up.png", strength: 0.1)]))]"#
        );
        Offscreen::new().render(&still_life(&[&fields], ""))
    };
    // A quarter of the way to the next cell, both cells are read as far off as they weigh. On a ramp that cancels.
    expect(&drawn(8.0 / 60.0), |place| vec3(place.x / 2.0 + 0.5 * 0.25, place.y, 0.0));
    let dot: Vec<_> = (0..32 * 16)
        .map(|nth| [[0, 0, 0, 255], [255; 4]][usize::from(nth / 32 == [10, 6][nth % 32 / 16])])
        .collect();
    let text = br#"(version: 2, colour_space: Encoded, emitters: [(emission: Burst(1))], templates: [(life: 1, speed: 0, size: 16,
        affectors: [Flipbook(count: 2, playback: Seconds(0.13333333))],
        renderers: [Billboard(sheet: (2, 1), material: (texture: "line.png", modifiers: [MotionVectors(texture: "up.png", strength: 0.25)]))])])"#;
    let effect = load_clean(&[
        ("a.ron", text),
        ("line.png", &png(32, &dot)),
        ("up.png", &png(1, &[[128, 255, 0, 255]])),
    ]);
    // The line moves up from row 10 to row 6, so it is whole in row 9.
    let picture = Offscreen::new().render(&effect);
    picture.expect([8, 9], [1.0; 3]);
    assert_eq!(picture.lit(), 16);
}

#[test]
fn fresnel_follows_the_angle_and_a_camera_fade_the_depth() {
    let drawn = picture(
        r#"texture: "motes:white", modifiers: [Fresnel(edge: (1, 0, 0), centre: (0, 1, 0), power: 2), CameraFade(near: 4, far: 12)]"#,
    );
    expect(&drawn, |place| {
        Vec3::X.lerp(Vec3::Y, 1.0 - (place * 2.0 - 1.0).length_squared()) * 0.75
    });
}

#[test]
fn a_displacement_moves_vertices_along_their_normals() {
    let ball = |distance: f32| {
        let model = format!(
            r#"size: 6, renderers: [Model(mesh: "motes:globe", light: (0, 0, 0), material: (texture: "a.png", modifiers: [Displace(texture: "a.png", middle: 0.3, distance: {distance})]))]"#
        );
        Offscreen::new().render(&still_life(&[&model], "")).lit()
    };
    for (distance, radius) in [(0.0, 3.0), (6.0, 6.0)] {
        let within =
            (0..256).filter(|nth| (place_of([nth % 16, nth / 16]) - 0.5).length() * 16.0 < radius);
        assert_eq!(ball(distance), within.count());
    }
}

#[test]
fn values_follow_curves_and_attributes_on_every_renderer() {
    let material = r#"material: (texture: "a.png", modifiers: [Intensity(expr: "heat"), Mask(texture: "b.png", channel: Alpha, strength: (clock: Age, linear: [(0, 0), (0.0333333, 1)]))])"#;
    for renderer in [
        "Billboard(#)",
        "Model(#, light: (0, 0, 0), mesh: \"motes:box\")",
        "Ring(#, alignment: Camera, inner: (radius: 0), outer: (radius: 1))",
        "Beam(#, from: (-8, 0, 0), to: (8, 0, 0), knots: 0)",
        "Decal(#, alignment: Camera)",
    ] {
        let fields = format!(
            r#"attributes: [(name: "heat", start: 0.5)], renderers: [{}]"#,
            renderer.replace('#', material)
        );
        // Both the front and the back of a box add their light.
        let sides = if renderer.starts_with("Model") { 2.0 } else { 1.0 };
        Offscreen::new()
            .render(&still_life(&[&fields], ""))
            .expect([5, 6], (A.xyz() * 0.5 * 0.8 * sides).into());
    }
}

#[test]
fn only_colours_are_decoded_from_srgb() {
    let mut offscreen = Offscreen::new();
    offscreen.format = TextureFormat::Rgba8UnormSrgb;
    let fields = r#"renderers: [Billboard(material: (texture: "motes:white", modifiers: [Overlay(texture: "a.png"), Mask(texture: "a.png", channel: Green)]))]"#;
    let expected = A.xyz().map(|channel| linear_to_srgb(srgb_to_linear(channel) * A.y));
    offscreen.render(&still_life(&[fields], "")).expect([8, 8], expected.into());
}

#[test]
fn a_fragment_function_reads_its_surface_and_each_texture() {
    let mut offscreen = Offscreen::new();
    offscreen.scene_depth = Some(0.75);
    let fields = r#"renderers: [Billboard(material: (texture: "a.png", shader: (code: "shade.wgsl"), modifiers: [Mask(texture: "b.png", strength: 0)]))]"#;
    let code = "fn shade(in: Fragment) -> vec4f {
        return vec4f(dot(in.normal, in.to_camera), (in.scene_depth - in.depth) / 10.0, layer_texel(0u, in.uv).r * layer_texel(1u, in.uv).r, 1.0); }";
    expect(&offscreen.render(&still_life(&[fields], code)), |place| {
        vec3((1.0 - (place * 2.0 - 1.0).length_squared()).sqrt(), 0.5, A.x * B.x)
    });
}

#[test]
fn a_modifier_that_cannot_work_is_refused_with_its_line() {
    for (renderer, reason) in [
        ("Trail(material: (modifiers: [\nSelfShadow(1)]))", "only billboards"),
        ("Billboard(material: (modifiers: [\nMotionVectors()]))", "`sheet`"),
        ("Billboard(material: (modifiers: [\nGlow(gradient: [])]))", "no keys"),
        ("Billboard(material: (modifiers: [\nErode(softness: -1)]))", "negative"),
        ("Billboard(material: (modifiers: [\nFresnel(power: -1)]))", "negative"),
        ("Ribbon(\naxis: (0, 0, 0))", "`axis` is zero"),
        ("Trail(\nnormal: (0, 0, 0))", "`normal` is zero"),
        ("Billboard(material: (modifiers: [\nIntensity(expr: \"haet\")]))", "`haet`"),
    ] {
        let text = format!("(version: 2, emitters: [()], templates: [(renderers: [{renderer}])])");
        let error = library(&[("a.ron", text.as_bytes())]).load(None).unwrap_err().to_string();
        assert!(error.contains(reason) && error.contains("a.ron:2:"), "{error}");
    }
}
