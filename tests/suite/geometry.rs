//! Ribbons, rings, beams, decals and flat trails, against their formulas.

use motes::glam::{Vec3, Vec4Swizzles, vec2, vec3};
use motes::{Effect, Quad};

use crate::support::*;

/// The quads after some steps of an eighth of a second. Conformance compares the GPU's with these.
fn quads_of(effect: &Effect, steps: u32) -> Vec<Quad> {
    Run::new(effect, 0.125, false).play_to(steps).quads(&flat_camera())
}

fn middle(a: Vec3, b: Vec3) -> Vec3 {
    a.midpoint(b)
}

#[test]
fn each_emitter_has_a_ribbon_through_its_particles() {
    let effect =
        ron(r#"templates: [(life: 9, speed: 8, size: 0.5, renderers: [Ribbon(smoothness: 1)])],
        emitters: [(emission: Rate(8)), (emission: Rate(8), position: (3, 0, 0))]"#);
    on_both(&effect, 0.125, |run| {
        let heights: Vec<_> =
            run.at(4).iter().filter(|p| p.position.x == 0.0).map(|p| p.position.y).collect();
        let quads = run.quads(&flat_camera());
        assert_eq!((heights.len(), quads.len()), (4, 6));
        for x in [0.0, 3.0] {
            let own = quads.iter().filter(|quad| (quad.corners[0].x - x).abs() < 1.0);
            for (nth, quad) in own.enumerate() {
                let [newer, older] = [heights[nth + 1], heights[nth]];
                assert_near3(middle(quad.corners[0], quad.corners[1]), vec3(x, newer, 0.0), 1e-5);
                assert_near3(middle(quad.corners[2], quad.corners[3]), vec3(x, older, 0.0), 1e-5);
                assert_near3((quad.corners[0] - quad.corners[1]).abs(), Vec3::X * 0.5, 1e-5);
                assert_near(quad.uvs[2].x, 1.0 - nth as f32 / 3.0, 1e-5);
            }
        }
    });
}

#[test]
fn a_ribbon_can_lie_along_its_particles_own_axis() {
    let effect = ron(
        "templates: [(life: 9, speed: 8, size: 2, orientation: Angles(0, 90, 0), renderers: [Ribbon(axis: (1, 0, 0), mapping: Tile(4))])], emitters: [(emission: Rate(8))]",
    );
    let quads = quads_of(&effect, 3);
    assert_eq!(quads.len(), 4);
    for quad in quads {
        assert_near3(quad.corners[0] - quad.corners[1], Vec3::NEG_Z * 2.0, 1e-5);
        assert_near(quad.uvs[2].x - quad.uvs[0].x, 0.125, 1e-5);
    }
}

#[test]
fn a_ring_is_an_arc_through_three_circles() {
    let effect = ron("templates: [(life: 9, speed: 0, size: (width: 2, height: 4), renderers: [Ring(segments: 2, start: 90, end: 270,
        outer: (radius: 2, height: 1), middle: (radius: 2, colour: (1, 0, 0)), inner: (radius: (clock: Age, linear: [(0, 0), (1, 8)])))])],
        emitters: [(emission: Burst(1))]");
    let quads = quads_of(&effect, 1);
    assert_eq!(quads.len(), 4);
    let expected = [
        (0, [vec3(4.0, 4.0, 0.0), vec3(0.0, 4.0, 4.0), vec3(4.0, 0.0, 0.0), vec3(0.0, 0.0, 4.0)]),
        (3, [Vec3::Z * 4.0, Vec3::X * -4.0, Vec3::Z * 2.0, Vec3::X * -2.0]),
    ];
    for (nth, corners) in expected {
        (0..4).for_each(|corner| assert_near3(quads[nth].corners[corner], corners[corner], 1e-4));
    }
    assert!(quads[0].uvs[3].abs_diff_eq(vec2(0.5, 4.0 / 6.0), 1e-5));
    assert_eq!(quads[0].colours.map(|colour| colour.y.round()), [1.0, 1.0, 0.0, 0.0]);
}

#[test]
fn a_beam_tapers_between_two_targets_with_its_texture_along_it() {
    let effect = ron(
        r#"parameters: [(name: "goal", default: Point(6, 1, 0))], emitters: [(emission: Burst(1))],
        templates: [(life: 9, size: 2, renderers: [Beam(from: (-2, 1, 0), to: (parameter: "goal"), knots: 0, quads: 4, sharp: true,
            width: (clock: Life, linear: [(0, 1), (1, 0)]), mapping: Tile(4))])]"#,
    );
    let quads = quads_of(&effect, 1);
    assert_eq!(quads.len(), 4);
    for (quad, along) in quads.iter().zip([0.0, 0.25, 0.5, 0.75]) {
        assert_near3(
            middle(quad.corners[0], quad.corners[1]),
            vec3(-2.0 + 8.0 * along, 1.0, 0.0),
            1e-5,
        );
        assert_near(quad.corners[0].distance(quad.corners[1]), 2.0 * (1.0 - along), 1e-5);
        assert_near(quad.uvs[0].x, 2.0 * along, 1e-5);
        // The beam runs to the right, so the texture's top is above it.
        assert_eq!(quad.uvs[0].y, if quad.corners[0].y > 1.0 { 0.0 } else { 1.0 });
    }
}

#[test]
fn branches_leave_a_beam_at_their_angle_and_end_in_a_point() {
    let effect = ron("emitters: [(emission: Burst(1))], templates: [(life: 9, size: 0.1, renderers: [
        Beam(to: (10, 0, 0), knots: 0, quads: 100, sharp: true, branches: 2, branch_length: 0.5, branch_angle: 60)])]");
    let quads = quads_of(&effect, 1);
    let is_tip = |quad: &&Quad| {
        quad.corners[2] == quad.corners[3]
            && quad.corners[0] != quad.corners[1]
            && middle(quad.corners[0], quad.corners[1]).distance(quad.corners[2]) > 1e-3
    };
    let tips: Vec<_> = quads.iter().filter(is_tip).map(|quad| quad.corners[2]).collect();
    assert_eq!(tips.len(), 2);
    for tip in tips {
        // A branch of 2.5 to 5 ends that far times sin 60° from the beam, give or take its last jag.
        assert!((2.1..4.42).contains(&tip.with_x(0.0).length()), "{tip}");
    }
}

#[test]
fn a_template_has_several_trails_and_one_can_lie_flat() {
    let effect = ron("emitters: [(emission: Burst(1), aim: Along(direction: (1, 0, 0)))], templates: [(life: 9, speed: 8, renderers: [
        Trail(spacing: 0.5, life: 0.25), Trail(spacing: 1, life: 0.5, width: 3, normal: (0, 1, 0))])]");
    on_both(&effect, 0.125, |run| {
        let quads = run.play_to(6).quads(&flat_camera());
        for (side, length) in [(Vec3::Y, 2.0), (Vec3::Z * 3.0, 4.0)] {
            let own = quads
                .iter()
                .filter(|quad| (quad.corners[0] - quad.corners[1]).abs().abs_diff_eq(side, 1e-4));
            assert_near(own.map(|quad| quad.corners[0].x - quad.corners[2].x).sum(), length, 1e-4);
        }
    });
}

#[test]
fn a_billboard_faces_the_normal_that_it_was_born_on_and_then_the_one_that_it_struck() {
    let effect = ron("emitters: [(emission: Burst(1), position: (0, 3, 0), shape: Sphere(radius: 0.01), aim: Along(direction: (0, -1, 0)))],
        templates: [(life: 9, speed: 8, affectors: [Collide(shape: Plane(normal: (0.6, 0.8, 0)))], renderers: [Billboard(facing: Normal)])]");
    on_both(&effect, 0.125, |run| {
        let born_on = (run.at(1)[0].position - Vec3::Y * 2.0).normalize();
        for (steps, normal) in [(1, born_on), (6, vec3(0.6, 0.8, 0.0))] {
            let [top_left, top_right, bottom_left, _] =
                run.play_to(steps).quads(&flat_camera())[0].corners;
            assert_near3((top_right - top_left).cross(top_left - bottom_left), normal, 1e-3);
        }
    });
}

#[test]
fn a_decal_is_projected_onto_the_scene_within_its_box() {
    let decal = |tilt: u32| {
        let fields = format!(
            r#"size: 8, orientation: Angles({}, 0, 0), renderers: [Decal(alignment: Orientation, depth: 2, steepest: 60, material: (texture: "ramp.png", blend: Alpha))]"#,
            90 - tilt
        );
        still_life(&[&fields], "")
    };
    let mut offscreen = Offscreen::new();
    // The scene is a wall 3, 6 and 9 behind the particle. The box reaches 8, and fades from 4 on.
    for (depth, alpha) in [(0.65, 1.0), (0.8, 0.5), (0.95, 0.0)] {
        (offscreen.scene_depth, offscreen.cleared_depth) = (Some(depth), depth);
        let picture = offscreen.render(&decal(0));
        picture.expect([5, 9], (vec3(1.5, 5.5, 0.0) / 8.0 * alpha).into());
        assert_eq!(picture.lit(), if alpha > 0.0 { 64 } else { 0 });
    }
    (offscreen.scene_depth, offscreen.cleared_depth) = (Some(0.5), 0.5);
    let (cosine, fade) =
        (45f32.to_radians().cos(), |cosine: f32| (cosine - 0.5) / (30f32.to_radians().cos() - 0.5));
    let expected = vec3(1.5 / 8.0, 0.5 + 1.5 * cosine / 8.0, 0.0) * fade(cosine);
    assert_near3(offscreen.render(&decal(45)).at(5, 9).xyz(), expected, 2.0 / 255.0);
}
