//! Directions, colours and ranges of renderers that come from parameters and expressions.

use motes::effect::Space;
use motes::glam::{Vec3, vec3};
use motes::{Camera, Effect, Quad};

use crate::support::*;

const DT: f32 = 0.125;

/// Particles of size 2 that move along +X at 2 units a second. The parameter `way` starts as +Y.
fn drifting(renderer: &str, emission: &str) -> Effect {
    ron(&format!(
        r#"parameters: [(name: "way", default: Direction(0, 1, 0), in_world: true)],
           templates: [(life: 1, speed: 2, size: 2, renderers: [{renderer}])],
           emitters: [(emission: {emission}, aim: Along(direction: (1, 0, 0)))]"#
    ))
}

fn seen(run: &mut Run) -> Vec<Quad> {
    run.quads(&Camera::look_at(vec3(3.0, 4.0, 20.0), Vec3::ZERO, [64, 64]))
}

fn set_way(run: &mut Run, way: Vec3) {
    call!(run, set_vector_parameter(run.instance, "way", way)).unwrap();
}

#[test]
fn a_billboard_lies_across_a_parameter_with_its_up_from_an_expression() {
    let renderer = r#"Billboard(facing: AcrossDirection, direction: (parameter: "way"), up: (expr: "0.5 * velocity"))"#;
    on_both(&drifting(renderer, "Burst(1)"), DT, |run| {
        for (frame, way) in [(1, Vec3::Y), (2, vec3(0.0, 0.6, 0.8))] {
            set_way(run, way);
            run.at(frame);
            let [top_left, top_right, bottom_left, _] = seen(run)[0].corners;
            let right = Vec3::X.cross(way);
            assert_near3(top_right - top_left, right * 2.0, 1e-4);
            assert_near3(top_left - bottom_left, way.cross(right) * 2.0, 1e-4);
        }
    });
}

#[test]
fn a_flat_trail_keeps_to_a_normal_in_the_world_when_its_instance_is_turned() {
    let mut effect = drifting(r#"Trail(normal: (parameter: "way"), spacing: 0.2)"#, "Burst(1)");
    for space in [Space::World, Space::Local, Space::WorldAxes] {
        effect.templates[0].space = space;
        on_both(&effect, DT, |run| {
            let (rotation, way) = (uneven_transform().rotation, vec3(0.0, 3.0, 4.0));
            run.teleport(motes::Transform { rotation, ..motes::Transform::IDENTITY });
            set_way(run, way);
            run.at(3);
            let (quads, across) = (seen(run), way.cross(rotation * Vec3::X).normalize());
            assert!(quads.len() >= 3);
            for Quad { corners, .. } in quads {
                assert_near((corners[1] - corners[0]).dot(across).abs(), 2.0, 1e-3);
            }
        });
    }
}

#[test]
fn a_ribbons_axis_can_follow_each_particles_age() {
    let renderer = r#"Ribbon(axis: (expr: "vec3f(0, cos(age), sin(age))"), smoothness: 1)"#;
    on_both(&drifting(renderer, "Rate(8)"), DT, |run| {
        run.at(6);
        let quads = seen(run);
        assert!(quads.len() >= 4);
        for Quad { corners, .. } in quads {
            let age = corners[0].x / 2.0;
            assert_near3(corners[0] - corners[1], vec3(0.0, age.cos(), age.sin()) * 2.0, 1e-3);
        }
    });
}

#[test]
fn a_lights_range_and_highlights_can_vary() {
    let renderer = r#"Light(range: (clock: Life, linear: [(0, 8), (1, -8)]), specular: (expr: "way * speed"))"#;
    on_both(&drifting(renderer, "Burst(1)"), DT, |run| {
        set_way(run, vec3(0.1, 0.2, 0.3));
        for (frame, range) in [(2, 4.0), (6, 0.0)] {
            run.at(frame);
            let light = run.lights()[0];
            assert_near(light.range, range, 1e-4);
            assert_near3(light.specular, vec3(0.2, 0.4, 0.6), 1e-5);
        }
    });
}

#[test]
fn a_models_own_light_can_be_an_expression() {
    // The box's front faces +Z. A light of length 0.5 leaves 0.5 as ambient, and adds its share along the normal.
    for (light, shade) in [("0, 0.4, 0.3", 0.8f32), ("0, 0.3, -0.4", 0.5)] {
        let template = format!(
            r#"size: 8, renderers: [Model(mesh: "motes:box", light: (expr: "vec3f({light}) * lifetime"))]"#
        );
        let (effect, encoded) = (still_life(&[&template], ""), shade.powf(1.0 / 2.2));
        Offscreen::new().render(&effect).expect([8, 8], [encoded; 3]);
        on_both(&effect, DT, |run| {
            run.at(1);
            let quads = seen(run);
            let front = quads.iter().find(|quad| quad.corners.iter().all(|corner| corner.z > 0.0));
            assert_near(front.unwrap().colours[0].x, encoded, 2e-3);
        });
    }
}

#[test]
fn an_aims_up_can_be_a_parameter() {
    // A particle tilts about `up`. One that lies along the aim leaves nothing of the cone.
    let effect = ron(
        r#"parameters: [(name: "way", default: Direction(1, 0, 0))], templates: [(speed: 1)],
        emitters: [(emission: Burst(8), angle: 60, spread: Rim, aim: Along(direction: (0, 1, 0), up: (parameter: "way")))]"#,
    );
    for (way, rise) in [(Vec3::Z * 3.0, 0.5), (Vec3::Y, 1.0)] {
        on_both(&effect, DT, |run| {
            set_way(run, way);
            assert_eq!(run.at(1).len(), 8);
            run.now().iter().for_each(|p| assert_near(p.velocity.y, rise, 1e-4));
        });
    }
}
