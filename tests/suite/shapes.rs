//! Native shapes and directions, against their distributions.

use std::f32::consts::{FRAC_PI_2, PI};

use motes::glam::{Quat, Vec3, Vec3Swizzles, vec3};
use motes::{ParticleState, Transform};

use crate::support::*;

/// 6,000 particles of one emitter, with their positions wound back to where they were born.
fn births(emitter: &str, test: impl Fn(&[ParticleState])) {
    on_both(&ron(&format!("emitters: [(emission: Burst(6000), {emitter})]")), 0.01, |run| {
        let mut particles = run.at(1);
        particles.iter_mut().for_each(|p| p.position -= p.velocity * 0.01);
        assert_eq!(particles.len(), 6000);
        test(&particles);
    });
}

/// Kolmogorov and Smirnov's test, which a uniform sample fails once in a million times.
#[track_caller]
fn assert_uniform(
    particles: &[ParticleState],
    [low, high]: [f32; 2],
    of: impl Fn(&ParticleState) -> f32,
) {
    let mut values: Vec<_> = particles.iter().map(|p| (of(p) - low) / (high - low)).collect();
    values.sort_by(f32::total_cmp);
    let n = values.len() as f32;
    assert!(values[0] > -1e-4 && values[values.len() - 1] < 1.0 + 1e-4, "out of range");
    let gaps = values.iter().enumerate().map(|(rank, value)| (value - rank as f32 / n).abs());
    assert_near(gaps.fold(0.0, f32::max), 0.0, 2.7 / n.sqrt());
}

fn bearing(v: Vec3) -> f32 {
    v.xz().to_angle()
}

#[test]
fn rectangles_and_boxes_are_uniform_along_each_axis() {
    for (shape, size) in [
        ("Rectangle(width: 4, depth: 2)", vec3(4.0, 0.0, 2.0)),
        ("Rectangle(width: 4, depth: 2, thickness: 1)", vec3(4.0, 1.0, 2.0)),
        ("Box(size: (1, 2, 3))", vec3(1.0, 2.0, 3.0)),
    ] {
        births(&format!("shape: {shape}, position: (0, 0, 7)"), |particles| {
            for axis in 0..3 {
                let along = |p: &ParticleState| (p.position - Vec3::Z * 7.0)[axis];
                match size[axis] / 2.0 {
                    0.0 => particles.iter().for_each(|p| assert_near(along(p), 0.0, 1e-6)),
                    half => assert_uniform(particles, [-half, half], along),
                }
            }
        });
    }
}

#[test]
fn a_ring_is_uniform_by_area_and_aims_outwards() {
    births("shape: Ring(radius: 3, inner_radius: 1), aim: Normal", |particles| {
        assert_uniform(particles, [1.0, 9.0], |p| p.position.length_squared());
        assert_uniform(particles, [-PI, PI], |p| bearing(p.position));
        particles
            .iter()
            .for_each(|p| assert_near3(p.velocity, p.position.with_y(0.0).normalize(), 1e-5));
    });
    births("shape: Ring(thickness: 4)", |particles| {
        assert_uniform(particles, [0.0, 1.0], |p| p.position.xz().length_squared());
        assert_uniform(particles, [-2.0, 2.0], |p| p.position.y);
    });
}

#[test]
fn a_cone_is_uniform_on_its_side_or_in_its_volume() {
    births("shape: Cone(radius: 3, height: 4), aim: Normal", |particles| {
        assert_uniform(particles, [0.0, 16.0], |p| p.position.y.powi(2));
        assert_uniform(particles, [-PI, PI], |p| bearing(p.position));
        for p in particles {
            assert_near(p.position.xz().length(), p.position.y * 0.75, 1e-5);
            assert_near3(
                p.velocity,
                p.position.with_y(0.0).normalize() * 0.8 - Vec3::Y * 0.6,
                1e-4,
            );
        }
    });
    births("shape: Cone(radius: 3, height: 4, volume: true)", |particles| {
        assert_uniform(particles, [0.0, 64.0], |p| p.position.y.powi(3));
        assert_uniform(particles, [0.0, 1.0], |p| {
            (p.position.xz().length() / (p.position.y * 0.75)).powi(2)
        });
    });
}

#[test]
fn spheres_and_hemispheres_are_uniform_on_the_surface_or_in_the_volume() {
    for (shape, lowest) in [("Sphere", -1.0), ("Hemisphere", 0.0)] {
        for volume in [false, true] {
            births(
                &format!("shape: {shape}(radius: 2, volume: {volume}), aim: Normal"),
                |particles| {
                    assert_uniform(particles, [lowest, 1.0], |p| p.position.normalize().y);
                    assert_uniform(particles, [-PI, PI], |p| bearing(p.position));
                    particles
                        .iter()
                        .for_each(|p| assert_near3(p.velocity, p.position.normalize(), 1e-4));
                    match volume {
                        true => {
                            assert_uniform(particles, [0.0, 8.0], |p| p.position.length().powi(3))
                        }
                        false => particles
                            .iter()
                            .for_each(|p| assert_near(p.position.length(), 2.0, 1e-5)),
                    }
                },
            );
        }
    }
}

#[test]
fn normals_follow_a_stretched_shape_and_the_nearest_face() {
    births("shape: Sphere(), axes: (3, 0, 0, 0, 1, 0, 0, 0, 1), aim: Normal", |particles| {
        let gradient = |p: &ParticleState| (p.position / vec3(9.0, 1.0, 1.0)).normalize();
        particles.iter().for_each(|p| assert_near3(p.velocity, gradient(p), 1e-5));
    });
    births("shape: Box(size: (2, 4, 6)), aim: Normal", |particles| {
        for p in particles {
            let depths = vec3(1.0, 2.0, 3.0) - p.position.abs();
            assert_near(depths.dot(p.velocity.abs()), depths.min_element(), 1e-5);
            assert!(p.velocity.dot(p.position) > 0.0);
        }
    });
}

#[test]
fn a_scatter_angle_turns_about_x_and_then_within_a_half_turn_about_y() {
    births("aim: Scatter(min: 10, max: 40)", |particles| {
        assert_uniform(particles, [10.0, 40.0], |p| p.velocity.y.acos().to_degrees());
        assert_uniform(particles, [-FRAC_PI_2, FRAC_PI_2], |p| p.velocity.zx().to_angle());
    });
    births("aim: Scatter(min: -40, max: 40)", |particles| {
        assert_uniform(particles, [0.0, 40.0], |p| p.velocity.xz().length().asin().to_degrees());
        assert_uniform(particles, [-PI, PI], |p| bearing(p.velocity));
    });
}

#[test]
fn a_cone_of_directions_is_uniform_by_solid_angle_about_any_axis() {
    let axis = vec3(1.0, -2.0, 2.0) / 3.0;
    births("aim: Along(direction: (1, -2, 2)), angle: 120", |particles| {
        assert_uniform(particles, [-0.5, 1.0], |p| p.velocity.dot(axis));
        let upright = Quat::from_rotation_arc(axis, Vec3::Y);
        assert_uniform(particles, [-PI, PI], |p| bearing(upright * p.velocity));
    });
}

#[test]
fn an_emitter_turns_about_its_centre_and_then_with_its_instance() {
    let effect = |more: &str| {
        ron(&format!("emitters: [(emission: Burst(50), shape: Cone(), aim: Normal, {more})]"))
    };
    let plain = Run::new(&effect(""), 0.01, false).at(1);
    let turn = Quat::from_rotation_z(0.5f32)
        * Quat::from_rotation_y(FRAC_PI_2)
        * Quat::from_rotation_x(PI / 6.0);
    on_both(&effect("position: (1, 2, 3), rotation: (30, 90, 28.64789)"), 0.01, |run| {
        let node: Transform = uneven_transform();
        for (p, plain) in run.teleport(node).at(1).iter().zip(&plain) {
            let born = vec3(1.0, 2.0, 3.0) + turn * (plain.position - plain.velocity * 0.01);
            assert_near3(p.velocity, node.rotation * (node.scale * (turn * plain.velocity)), 1e-5);
            assert_near3(p.position - p.velocity * 0.01, to_world(node, born), 1e-5);
        }
    });
}
