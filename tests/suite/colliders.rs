//! Swept collisions.

use motes::glam::{Quat, Vec3, vec3};
use motes::{Camera, Effect};

use crate::support::*;

fn falling(collider: &str, emitter: &str) -> Effect {
    ron(&format!(
        r#"templates: [(life: 99, speed: 0, affectors: [Collide({collider})])],
           emitters: [({emitter}, fields: ["g"])], fields: [(name: "g", force: Gravity())]"#
    ))
}

#[test]
fn a_bounce_keeps_its_share_of_the_speed_and_friction_takes_from_the_rest() {
    let effect = ron("templates: [(speed: 5, affectors: [Collide(restitution: 0.5, friction: 0.25, radius: 0.2)])],
                      emitters: [(emission: Burst(1), position: (0, 1, 0), aim: Along(direction: (3, -4, 0)))]");
    on_both(&effect, 0.125, |run| {
        // The particle lands after 0.2 s, and the surface changes its speed by 1.5 · 4.
        let (p, leaving) = (run.at(4)[0], vec3(3.0 - 0.25 * 6.0, 2.0, 0.0));
        assert_near3(p.velocity, leaving, 1e-5);
        assert_near3(p.position, vec3(0.6, 0.2, 0.0) + leaving * 0.3, 1e-5);
    });
}

#[test]
fn the_height_of_a_bounce_does_not_depend_on_the_step() {
    let effect = falling("restitution: 0.8", "emission: Burst(1), position: (0, 2, 0)");
    for rate in [30, 240] {
        on_both(&effect, 1.0 / rate as f32, |run| {
            let heights = (rate..rate * 4 / 3).map(|frame| run.at(frame)[0].position.y);
            assert_near(heights.fold(0.0, f32::max), 2.0 * 0.64, 0.005 * 1.28);
        });
    }
}

#[test]
fn nothing_passes_through_a_thin_wall_or_out_of_a_hollow() {
    type Holds = fn(Vec3) -> bool;
    let cases: [(&str, Holds); 4] = [
        ("shape: Box(size: (0.01, 999, 999)), position: (2, 0, 0)", |p| p.x < 1.9951),
        ("shape: Box(size: (999, 0.01, 999)), position: (2, 0, 0), rotation: (0, 0, 90)", |p| {
            p.x < 1.9951
        }),
        ("shape: Box(size: (1, 2, 3)), hollow: true", |p| {
            (p.abs() / vec3(0.5, 1.0, 1.5)).max_element() < 1.001
        }),
        ("shape: Sphere(radius: 2), hollow: true, restitution: 1, friction: 0", |p| {
            p.length() < 2.001
        }),
    ];
    for (collider, holds) in cases {
        on_both(
            &falling(collider, "emission: Burst(500), speed: 100, angle: 180"),
            1.0 / 30.0,
            |run| {
                (1..=20).for_each(|frame| {
                    assert!(run.at(frame).iter().all(|p| holds(p.position)), "{collider}")
                });
            },
        );
    }
}

#[test]
fn a_sphere_turns_particles_back_along_its_normal() {
    let effect = ron("templates: [(speed: 100, affectors: [Collide(shape: Sphere(radius: 1), restitution: 1, friction: 0)])],
                      emitters: [(emission: Burst(1), position: (0.6, -2.8, 0))]");
    on_both(&effect, 0.1, |run| {
        let leaving = Vec3::Y.reflect(vec3(0.6, -0.8, 0.0));
        assert_near3(run.at(1)[0].position, vec3(0.6, -0.8, 0.0) + leaving * 8.0, 1e-4);
    });
}

#[test]
fn particles_come_to_rest_and_stay_there_or_slide_down_a_steep_slope() {
    let rain = "emission: Burst(50), position: (0, 3, 0), shape: Box(size: (1, 1, 1))";
    for collider in ["", "rotation: (0, 0, 15), friction: 0.5", "shape: Box(size: (9, 1, 9))"] {
        on_both(&falling(collider, rain), 1.0 / 60.0, |run| {
            let settled = run.at(300);
            for frame in [301, 302, 900] {
                run.at(frame)
                    .iter()
                    .zip(&settled)
                    .for_each(|(a, b)| assert_near3(a.position, b.position, 1e-4));
            }
        });
    }
    on_both(
        &falling("rotation: (0, 0, 30), friction: 0.2", "emission: Burst(1)"),
        1.0 / 64.0,
        |run| {
            let (sine, cosine) = 30f32.to_radians().sin_cos();
            let downhill = Quat::from_rotation_z(30f32.to_radians()) * Vec3::NEG_X;
            assert_near3(run.at(64)[0].velocity, downhill * 9.81 * (sine - 0.2 * cosine), 1e-3);
        },
    );
}

#[test]
fn no_frame_shows_a_particle_in_the_ground() {
    let mut effect = falling(
        "restitution: 0.9",
        "emission: Rate(300), position: (0, 1, 0), speed: (min: -20, max: 0)",
    );
    effect.stepping = motes::effect::Stepping::Fixed(1.0 / 30.0);
    let camera = Camera::look_at(Vec3::Z * 9.0, Vec3::ZERO, [1, 1]);
    on_both(&effect, 0.007, |run| {
        call!(run, set_interpolation(true));
        for frame in 1..60 {
            let quads = run.play_to(frame).quads(&camera);
            assert!(
                !quads.is_empty()
                    && quads.iter().all(|quad| quad.corners.iter().sum::<Vec3>().y > -1e-4)
            );
        }
    });
}

#[test]
fn a_particle_that_lands_near_the_edge_of_a_moving_box_stays_on_top() {
    // The particles fall straight down, within 0.2 of the face that the box leads with.
    let effect =
        ron(r#"templates: [(life: 99, speed: (min: 2, max: 4), affectors: [CollideScene()])],
        emitters: [(emission: Burst(200), position: (0.9, 0.52, 0), shape: Box(size: (0.18, 0, 1)),
                    aim: Along(direction: (0, -1, 0)))]"#);
    on_both(&effect, 1.0 / 60.0, |run| {
        let collider =
            run.add_collider("shape: Box(size: (2, 1, 2)), restitution: 0.5, friction: 0");
        let rotation = Quat::from_rotation_z(1e-3);
        for frame in 1..=3 {
            call!(run, move_collider(collider, Vec3::X * 0.1 * frame as f32, rotation)).unwrap();
            run.update(1.0 / 60.0);
        }
        // With no friction, the top face pushes only along its normal.
        for p in run.now() {
            assert!(p.velocity.y > 0.9 && p.velocity.x.abs() < 0.05 && p.position.x < 1.0, "{p:?}");
        }
    });
}

#[test]
fn particles_ride_a_floor_that_moves_and_turns() {
    let effect =
        falling("restitution: 0, friction: 9", "emission: Burst(200), shape: Box(size: (2, 0, 2))");
    on_both(&effect, 1.0 / 60.0, |run| {
        let tilt = Quat::from_rotation_z(0.2);
        let pose = |frame: u32| motes::Transform {
            translation: vec3(0.5, 0.25, -1.0) * frame as f32 / 60.0,
            rotation: tilt * Quat::from_rotation_y(0.5 * frame as f32 / 60.0),
            ..motes::Transform::IDENTITY
        };
        run.teleport(pose(0));
        let mut before = Vec::new();
        for frame in 1..=60 {
            call!(run, set_transform(run.instance, pose(frame))).unwrap();
            let (floor, now) = (pose(frame), run.update(1.0 / 60.0).now());
            let on_floor = |p: &motes::ParticleState| {
                floor.rotation.inverse() * (p.position - floor.translation)
            };
            let places: Vec<_> = now.iter().map(on_floor).collect();
            // The floor moves by 0.019 in a step, and a particle that it holds does not move on it.
            for (place, before) in places.iter().zip(&before).filter(|_| frame > 20) {
                assert_near3(*place, *before, 1e-3);
            }
            before = places;
        }
    });
}

#[test]
fn a_solid_that_its_variation_moves_turns_or_grows_strikes_with_its_own_speed() {
    // Each surface reaches the particle at 2 units a second, so an elastic particle leaves at 4.
    for (collider, position, leaving) in [
        (r#"variation: (offset: (expr: "vec3f(0, 2.0 * time, 0)"))"#, "0, 0.5, 0", Vec3::Y),
        (
            "variation: (offset: (0, (clock: Life, linear: [(0, 0), (1, 18)]), 0))",
            "0, 0.5, 0",
            Vec3::Y,
        ),
        (r#"shape: Sphere(radius: 2), variation: (scale: (expr: "time"))"#, "0.75, 0, 0", Vec3::X),
        (
            r#"shape: Box(size: (4, 9, 9)), variation: (scale: ((expr: "time"), 1, 1))"#,
            "0.75, 0, 0",
            Vec3::X,
        ),
        (
            r#"variation: (rotation: (0, 0, (expr: "degrees(0.02 * time)")))"#,
            "100, 0.5, 0",
            Vec3::Y,
        ),
    ] {
        let effect = ron(&format!(
            "templates: [(life: 9, speed: 0, affectors: [Collide(restitution: 1, friction: 0, {collider})])],
             emitters: [(emission: Burst(1), position: ({position}))]"
        ));
        on_both(&effect, 1.0 / 256.0, |run| {
            assert_eq!(run.at(50)[0].velocity, Vec3::ZERO, "{collider}");
            // A growing solid's speed is taken where the particle starts the step, which is up to 1% farther out.
            assert_near3(run.at(128)[0].velocity, 4.0 * leaving, 0.05);
        });
    }
}

#[test]
fn a_variation_gives_each_particle_its_own_radius_and_bounce() {
    let resting = falling(
        r#"restitution: 0, variation: (radius: (expr: "size.x / 2.0"))"#,
        "emission: Burst(20), position: (0, 1, 0), size: (min: 0.1, max: 1)",
    );
    on_both(&resting, 1.0 / 30.0, |run| {
        run.at(40).iter().for_each(|p| assert_near(p.position.y, p.size.x / 2.0, 1e-3));
    });
    let bouncing = ron(
        r#"templates: [(speed: 4, affectors: [Collide(variation: (restitution: (expr: "index / 2.0")))])],
                          emitters: [(emission: Burst(4), position: (0, 1, 0), aim: Along(direction: (0, -1, 0)))]"#,
    );
    on_both(&bouncing, 0.1, |run| {
        for (index, p) in run.at(4).iter().enumerate() {
            assert_near(p.velocity.y, 4.0 * 0.5 * index as f32 / 2.0, 1e-5);
        }
    });
}
