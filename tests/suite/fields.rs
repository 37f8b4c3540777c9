//! Force fields, against their closed forms.

use std::f32::consts::{FRAC_PI_2, PI};

use motes::effect::{Field, Force, Value};
use motes::glam::{Quat, Vec3, Vec3Swizzles, vec3};
use motes::{Camera, Effect, Error, Reference, Transform};

use crate::support::*;

const DT: f32 = 1.0 / 64.0;

fn effect(emitter: &str, field: &str) -> Effect {
    ron(&format!(
        r#"templates: [(life: 9, speed: 0)], fields: [(name: "f", {field})],
           emitters: [({emitter}, fields: ["f"])]"#
    ))
}

/// Runs `test` with the field in the effect and as a world field, on both back ends.
fn with_field(emitter: &str, field: &str, test: impl Fn(&mut Run)) {
    let mut effect = effect(emitter, field);
    on_both(&effect, DT, &test);
    effect.emitters[0].fields.clear();
    on_both(&effect, DT, |run| {
        run.add_field(&format!("({field})"));
        test(run);
    });
}

fn one_at(position: &str) -> String {
    format!("emission: Burst(1), position: ({position})")
}

const CROWD: &str = "emission: Burst(4000)";

#[test]
fn gravity_changes_the_velocity_before_the_move() {
    with_field(
        "emission: Burst(1), speed: 3",
        "force: Gravity(acceleration: (1, -10, 2))",
        |run| {
            let (p, g) = (run.at(64)[0], vec3(1.0, -10.0, 2.0));
            assert_near3(p.velocity, Vec3::Y * 3.0 + g, 1e-4);
            assert_near3(p.position, Vec3::Y * 3.0 + g * DT * DT * (64.0 * 65.0 / 2.0), 1e-4);
        },
    );
}

#[test]
fn gusts_are_drawn_for_each_particle_axis_and_step() {
    with_field(CROWD, "force: Wind(acceleration: (2, 0, -1), gust: 6)", |run| {
        let particles = run.at(16);
        for (axis, mean) in [0.5, 0.0, -0.25].into_iter().enumerate() {
            let variance = 16.0 * (6.0 * DT).powi(2) / 3.0;
            assert_moments(particles.iter().map(|p| p.velocity[axis]), mean, variance);
        }
    });
}

#[test]
fn a_cyclone_is_a_velocity_that_ends_on_its_axis() {
    with_field(
        &one_at("4, 0, 5"),
        "force: Cyclone(speed: 2, lift: 3), position: (1, 9, 1)",
        |run| {
            let p = run.at(64)[0];
            assert_near3(p.position, vec3(1.0 + 0.6 * 3.0, 3.0, 1.0 + 0.8 * 3.0), 1e-4);
            assert_eq!(p.velocity, Vec3::ZERO);
            assert_near3(run.at(192)[0].position, vec3(1.0, 9.0, 1.0), 1e-3);
        },
    );
    // The angle is the integral of swirl / (r − speed · t).
    with_field(&one_at("4, 0, 0"), "force: Cyclone(speed: 2, swirl: 3)", |run| {
        assert_near3(
            run.at(64)[0].position,
            Quat::from_rotation_y(1.5 * 2f32.ln()) * Vec3::X * 2.0,
            1e-4,
        );
    });
}

#[test]
fn a_rotation_turns_the_position_and_keeps_the_radius() {
    with_field(
        &one_at("3, 1, 0"),
        "force: Rotation(axis: (0, 3, 4), speed: 150), position: (1, 0, 0)",
        |run| {
            let turn = Quat::from_axis_angle(vec3(0.0, 0.6, 0.8), 600f32.to_radians());
            assert_near3(run.at(256)[0].position, Vec3::X + turn * vec3(2.0, 1.0, 0.0), 2e-4);
        },
    );
}

#[test]
fn brownian_motion_stays_within_its_amplitude_of_the_undisturbed_path() {
    with_field(
        &format!("{CROWD}, speed: 2"),
        "force: Brownian(amplitude: 0.5, frequency: 4)",
        |run| {
            for frame in [1, 7, 16, 100, 256] {
                let strays: Vec<_> = run
                    .at(frame)
                    .iter()
                    .map(|p| p.position - Vec3::Y * 2.0 * frame as f32 * DT)
                    .collect();
                assert!(strays.iter().all(|stray| stray.length() < 0.5001));
                if frame >= 16 {
                    // A point of the ball has a variance of r² / 5, and an eased blend of two points has 26 / 35 of that.
                    assert_moments(
                        strays.iter().map(|stray| stray.x),
                        0.0,
                        0.25 / 5.0 * 26.0 / 35.0,
                    );
                }
            }
        },
    );
}

#[test]
fn a_random_walk_spreads_with_the_root_of_time() {
    with_field(CROWD, "force: Brownian(amplitude: 3, walk: true)", |run| {
        for frame in [16, 128] {
            assert_moments(
                run.at(frame).iter().map(|p| p.position.z),
                0.0,
                9.0 * frame as f32 * DT,
            );
        }
    });
}

#[test]
fn drag_is_exponential() {
    with_field("emission: Burst(1), speed: 8", "force: Drag(rate: 3)", |run| {
        assert_near(run.at(64)[0].velocity.y, 8.0 * (-3f32).exp(), 1e-5);
    });
}

#[test]
fn an_attractor_follows_its_power_law() {
    for exponent in [-1.0, 0.0, 2.0] {
        let field = format!(
            "force: Attractor(acceleration: 7, exponent: {exponent}, radius: 4), position: (0, 0, 1)"
        );
        with_field(&one_at("3, 0, 1"), &field, |run| {
            let pull = 7.0 * 3.0 / 5f32.powf(1.0 + exponent);
            assert_near3(run.at(1)[0].velocity, Vec3::NEG_X * pull * DT, 1e-6);
        });
    }
    // A spring of stiffness π² comes back in two seconds.
    with_field(
        &one_at("1, 0, 0"),
        "force: Attractor(acceleration: 9.8696044, exponent: -1)",
        |run| {
            assert_near(run.at(64)[0].position.x, -1.0, 1e-3);
            assert_near(run.at(128)[0].position.x, 1.0, 1e-3);
        },
    );
}

#[test]
fn curl_noise_has_its_amplitude_and_no_divergence() {
    let field = "force: Curl(amplitude: 64, size: 2)";
    with_field(&format!("{CROWD}, shape: Box(size: (200, 200, 200))"), field, |run| {
        let particles = run.at(1);
        let square = particles.iter().map(|p| p.velocity.length_squared()).sum::<f32>() / 4000.0;
        assert_near(square.sqrt(), 1.0, 0.05);
    });
    for centre in [vec3(0.3, 0.9, 1.4), vec3(-5.1, 2.0, 7.7), vec3(4.0, -4.0, 0.0)] {
        let probes = [0.01, -0.01].map(|side| Vec3::AXES.map(|axis| centre + axis * side));
        let mut effect = effect("emission: Burst(1)", field);
        let probe = effect.emitters.pop().unwrap();
        for position in probes.concat() {
            effect.emitters.push(probe.clone());
            effect.emitters.last_mut().unwrap().position = position.into();
        }
        on_both(&effect, DT, |run| {
            let v: Vec<_> = run.at(1).iter().map(|p| p.velocity).collect();
            let slopes = Vec3::from([0, 1, 2].map(|axis| (v[axis] - v[axis + 3])[axis] / 0.02));
            assert_near(slopes.element_sum(), 0.0, 0.003);
            assert!(centre.y == -4.0 || slopes.abs().max_element() > 0.05, "{slopes}");
        });
    }
}

#[test]
fn eddies_drift_with_their_flow() {
    let still =
        Run::new(&effect(&one_at("1, 2, 3"), "force: Curl(amplitude: 64)"), DT, false).at(1)[0];
    on_both(
        &effect(&one_at("1, 2.5, 3"), "force: Curl(amplitude: 64, flow: (0, 32, 0))"),
        DT,
        |run| {
            assert_near3(run.at(1)[0].velocity, still.velocity, 1e-4);
        },
    );
}

#[test]
fn a_flow_that_varies_adds_up() {
    let still =
        Run::new(&effect(&one_at("1, 2, 3"), "force: Curl(amplitude: 64)"), DT, false).at(1)[0];
    let ramp = "(clock: System, linear: [(0, 0), (1, 2)])";
    for (flow, timeline, sum) in [
        (ramp, "None", 4.0),
        (ramp, "(length: 1, looping: true)", 2.25),
        ("(clock: System, wave: Sine, base: 1)", "None", 2.5 + 1.0 / PI),
        (r#"(expr: "2 * time")"#, "None", 6.25),
        (r#"(expr: "2 * time")"#, "(length: 1, looping: true)", 2.25),
        (r#"(expr: "1.5 + 0.0 * seed")"#, "None", 3.75),
    ] {
        let emitter = format!("{}, start: {}", one_at(&format!("1, {}, 3", 2.0 + sum)), 2.5 - DT);
        let field =
            format!("force: Curl(amplitude: 64, flow: (0, {flow}, 0)), timeline: {timeline}");
        on_both(&effect(&emitter, &field), DT, |run| {
            assert_near3(run.at(160)[0].velocity, still.velocity, 1e-3)
        });
    }
}

#[test]
fn the_flow_of_a_world_field_adds_up_an_expression_at_any_frame_rate() {
    let emitting =
        |emitter: &str| ron(&format!("templates: [(life: 9, speed: 0)], emitters: [({emitter})]"));
    let mut still = Run::new(&emitting(&one_at("1, 2, 3")), DT, false);
    still.add_field("(force: Curl(amplitude: 64))");
    let still = still.at(1)[0];
    let effect = emitting(&format!("{}, start: {}", one_at("1, 8.25, 3"), 2.5 - DT));
    on_both(&effect, DT, |run| {
        run.add_field(r#"(force: Curl(amplitude: 64, flow: (0, (expr: "2 * time"), 0)))"#);
        for steps in [[3.0, 1.0]; 40].concat() {
            run.update(steps * DT);
        }
        assert_near3(run.now()[0].velocity, still.velocity, 1e-3);
    });
}

#[test]
fn a_flow_adds_up_what_the_host_sets_and_starts_afresh_with_its_instance() {
    let still =
        Run::new(&effect(&one_at("1, 2, 3"), "force: Curl(amplitude: 64)"), DT, false).at(1)[0];
    // Half a second at the default, and half a second at (4, 0, -2).
    let effect = ron(&format!(
        r#"parameters: [(name: "wind", default: Direction(0, 2, 0))], templates: [(life: 9, speed: 0)],
           fields: [(name: "f", force: Curl(amplitude: 64, flow: (parameter: "wind")))],
           emitters: [({}, start: {}, fields: ["f"])]"#,
        one_at("3, 3, 2"),
        1.0 - DT
    ));
    on_both(&effect, DT, |run| {
        for _ in 0..2 {
            for wind in [vec3(0.0, 2.0, 0.0), vec3(4.0, 0.0, -2.0)] {
                call!(run, set_vector_parameter(run.instance, "wind", wind)).unwrap();
                for _ in 0..8 {
                    run.update(4.0 * DT);
                }
            }
            assert_near3(run.now()[0].velocity, still.velocity, 1e-3);
            call!(run, restart(run.instance)).unwrap();
        }
    });
}

#[test]
fn each_particle_adds_up_a_flow_of_its_own() {
    // A particle whose eddies have drifted by `sum` feels what still eddies give that far back.
    let still =
        Run::new(&effect(&one_at("1, 2, 3"), "force: Curl(amplitude: 64)"), DT, false).at(1)[0];
    // The rates are read at the end of each step. The second particle is born after a second, as if it had always been there.
    for (flow, start, sum) in [
        ("(clock: Age, linear: [(0, 0), (1, 2)])", 0.0, 1.0 + DT),
        (r#"(expr: "(1.0 + index) * time")"#, 1.0, 2.5 + 1.5 * DT),
    ] {
        let effect = ron(&format!(
            r#"templates: [(life: 9, speed: 0, attributes: [(name: "felt", start: (0, 0, 0))],
                   affectors: [Set(attribute: "felt", to: (expr: "velocity")), Set(attribute: "velocity", to: 0)])],
               fields: [(name: "f", force: Curl(amplitude: 64, flow: (0, {flow}, 0)))],
               emitters: [({}, start: {start}, fields: ["f"])]"#,
            one_at(&format!("1, {}, 3", 2.0 + sum)),
        ));
        on_both(&effect, DT, |run| {
            let p = run.at(((start + 1.0) / DT) as _)[0];
            assert_near3(Vec3::from_slice(&p.attributes), still.velocity, 1e-3);
        });
    }
}

#[test]
fn a_grid_is_blended_within_its_box_and_does_nothing_outside() {
    // The corners of (x + 1, x·y, 3), which blending reproduces everywhere.
    let grid = "size: (2, 4, 6), grid: (points: (2, 2, 1), vectors: [(0, 2, 3), (2, -2, 3), (0, -2, 3), (2, 2, 3)])";
    with_field(&one_at("0.5, -1, 2"), &format!("force: Vectors({grid}), strength: 2"), |run| {
        assert_near3(run.at(1)[0].velocity, vec3(1.5, -0.5, 3.0) * 2.0 * DT, 1e-6);
    });
    with_field(
        &one_at("0.5, -1, 2"),
        &format!("force: Vectors({grid}, influence: Velocity)"),
        |run| {
            let p = run.at(1)[0];
            assert_near3(p.position, vec3(0.5, -1.0, 2.0) + vec3(1.5, -0.5, 3.0) * DT, 1e-6);
            assert_eq!(p.velocity, Vec3::ZERO);
        },
    );
    with_field(&one_at("1.1, 0, 0"), &format!("force: Vectors({grid})"), |run| {
        assert_eq!(run.at(1)[0].velocity, Vec3::ZERO);
    });
}

#[test]
fn strength_falls_evenly_outside_a_region() {
    type Distance = fn(Vec3) -> f32;
    let regions: [(&str, Distance); 3] = [
        ("Sphere(radius: 2)", |p| p.length() - 2.0),
        ("Box(size: (2, 4, 6))", |p| {
            p.distance(p.clamp(vec3(-1.0, -2.0, -3.0), vec3(1.0, 2.0, 3.0)))
        }),
        ("Cylinder(radius: 1, height: 4)", |p| {
            (p.xz().length() - 1.0).max(0.0).hypot((p.y.abs() - 2.0).max(0.0))
        }),
    ];
    for (region, distance) in regions {
        let field = format!(
            "force: Gravity(acceleration: (0, 64, 0)), region: {region}, falloff: 1.5, position: (1, 0, 0), rotation: (0, 0, 90)"
        );
        with_field("emission: Burst(500), shape: Box(size: (9, 9, 9))", &field, |run| {
            for p in run.at(1) {
                let local =
                    Quat::from_rotation_z(-FRAC_PI_2) * (p.position - p.velocity * DT - Vec3::X);
                assert_near3(
                    p.velocity,
                    Vec3::NEG_X * (1.0 - distance(local) / 1.5).clamp(0.0, 1.0),
                    1e-4,
                );
            }
        });
    }
}

#[test]
fn parameters_follow_a_timeline() {
    let ramp = "(clock: System, linear: [(0, 0), (0.5, 4)])";
    for (looping, sum) in
        [(true, 2.0 * 31.0 * 32.0 / 2.0), (false, 32.0 * 33.0 / 2.0 + 32.0 * 32.0)]
    {
        let field = format!(
            "force: Gravity(acceleration: ({ramp}, 0, 0)), timeline: (length: 0.5, looping: {looping})"
        );
        with_field("emission: Burst(1)", &field, |run| {
            assert_near(run.at(64)[0].velocity.x, 8.0 * DT * DT * sum, 1e-4)
        });
    }
}

#[test]
fn particles_at_the_centre_of_any_field_stay_finite() {
    let forces = [
        "Cyclone(speed: 1, swirl: 5, lift: 0)",
        "Cyclone(speed: -1, swirl: 5)",
        "Rotation(axis: (0, 0, 0), speed: 90)",
        "Attractor(acceleration: 100, exponent: 2, radius: 0)",
        "Attractor(acceleration: 1, exponent: 50, radius: 0)",
        "Curl(amplitude: 1, size: 0)",
        "Brownian(amplitude: 1, frequency: 0)",
        "Vectors(size: (0, 0, 0), grid: (points: (1, 1, 1), vectors: [(1, 1, 1)]))",
    ];
    let camera = Camera::look_at(Vec3::Z, Vec3::ZERO, [1, 1]);
    for force in forces {
        let field =
            format!("force: {force}, anchor: Instance, region: Sphere(radius: 0), falloff: 1");
        for scale in [Vec3::ONE, Vec3::ZERO] {
            on_both(&effect("emission: Rate(64)", &field), DT, |run| {
                let particles = run.teleport(Transform { scale, ..Transform::IDENTITY }).at(8);
                assert!(
                    particles.iter().all(|p| p.position.is_finite() && p.velocity.is_finite()),
                    "{force}"
                );
                assert!(
                    run.quads(&camera).iter().flat_map(|quad| quad.corners).all(Vec3::is_finite)
                );
            });
        }
    }
}

#[test]
fn an_emitters_particles_get_the_fields_that_it_names() {
    let effect = ron(r#"
        templates: [(speed: 0)],
        fields: [(name: "x", force: Gravity(acceleration: (1, 0, 0))), (name: "z", force: Gravity(acceleration: (0, 0, 1)))],
        emitters: [
            (emission: Burst(1), fields: ["x"]), (emission: Burst(1), fields: ["z", "x"]), (emission: Burst(1)),
        ]"#);
    on_both(&effect, DT, |run| {
        let velocities: Vec<_> = run.at(32).iter().map(|p| p.velocity * 2.0).collect();
        assert_eq!(velocities, [Vec3::X, Vec3::X + Vec3::Z, Vec3::ZERO]);
    });
}

#[test]
fn world_fields_move_local_and_world_particles_alike() {
    let fields = [
        "force: Gravity()",
        "force: Attractor(acceleration: 5), position: (1, 2, 3)",
        "force: Cyclone(speed: 1, swirl: 2), position: (1, 2, 3)",
        "force: Rotation(speed: 50), anchor: Instance",
        "force: Brownian(amplitude: 1), anchor: Position, region: Sphere(radius: 1), falloff: 9",
    ];
    for field in fields {
        let mut effect = effect("emission: Burst(20), shape: Sphere()", field);
        let in_world = Run::new(&effect, DT, false).teleport(uneven_transform()).at(40);
        effect.templates[0].space = motes::effect::Space::Local;
        on_both(&effect, DT, |run| {
            for (local, world) in run.teleport(uneven_transform()).at(40).iter().zip(&in_world) {
                assert_near3(to_world(uneven_transform(), local.position), world.position, 1e-3);
            }
        });
    }
}

#[test]
fn a_moving_instance_carries_its_local_particles_through_a_field() {
    let field = "force: Attractor(acceleration: 64, exponent: -1), anchor: World";
    let mut effect = effect("emission: Burst(1)", field);
    effect.templates[0].space = motes::effect::Space::Local;
    on_both(&effect, DT, |run| {
        run.teleport(uneven_transform()).velocity = vec3(0.0, 640.0, 0.0);
        let [first, second] = [1, 2].map(|frame| run.at(frame)[0]);
        let turned = |v: Vec3| uneven_transform().rotation * (uneven_transform().scale * v);
        let start = to_world(uneven_transform(), first.position) + Vec3::Y * 10.0;
        assert_near3(turned(first.velocity), -uneven_transform().translation, 1e-4);
        assert_near3(turned(second.velocity - first.velocity), -start, 1e-4);
    });
}

#[test]
fn anchors_place_a_field_in_the_world_at_the_instance_or_within_it() {
    let node = Transform { scale: Vec3::splat(2.0), ..uneven_transform() };
    for (anchor, centre) in [
        ("World", Vec3::X),
        ("Position", node.translation + Vec3::X),
        ("Instance", to_world(node, Vec3::X)),
    ] {
        let field = format!(
            "force: Attractor(acceleration: 64, exponent: -1), position: (1, 0, 0), anchor: {anchor}"
        );
        on_both(&effect("emission: Burst(1)", &field), DT, |run| {
            assert_near3(run.teleport(node).at(1)[0].velocity, centre - node.translation, 1e-5);
        });
    }
}

#[test]
fn the_host_adds_moves_changes_and_removes_a_field_across_effects() {
    let effects = [
        ron("emitters: [(emission: Burst(1), speed: 0, life: 9)]"),
        ogre("emitter Point { duration -1|emission_rate 1|velocity 0 }"),
        ron("templates: [(channels: 2)], emitters: [(emission: Burst(1), speed: 0, life: 9)]"),
    ];
    let mut particles = cold_engine();
    let spawn = |effect| {
        particles.add(effect).and_then(|id| particles.spawn(id, Transform::IDENTITY)).unwrap()
    };
    let instances = effects.each_ref().map(spawn);
    let mut step = |change: &mut dyn FnMut(&mut motes::Particles), gained: Vec3| {
        advance(&mut particles, 1.0 / 60.0);
        let before = instances.map(|instance| read(&mut particles, instance)[0].velocity);
        let pipelines = particles.usage().pipelines;
        change(&mut particles);
        advance(&mut particles, 1.0 / 60.0);
        assert_eq!(particles.usage().pipelines, pipelines);
        for (index, share) in [1.0, 1.0, 0.0].into_iter().enumerate() {
            let velocity = read(&mut particles, instances[index])[0].velocity;
            assert_near3((velocity - before[index]) * 60.0, gained * share, 1e-4);
        }
    };
    let (mut field, mut id) = (Field::new("push", Force::gravity(Vec3::X)), None);
    step(&mut |p| id = p.add_field(&field).ok(), Vec3::X);
    let id = id.unwrap();
    step(&mut |p| p.move_field(id, Vec3::ONE, Quat::from_rotation_z(PI / 2.0)).unwrap(), Vec3::Y);
    field.strength = 3.0.into();
    step(&mut |p| p.set_field(id, &field).unwrap(), Vec3::Y * 3.0);
    step(&mut |p| p.remove_field(id).unwrap(), Vec3::ZERO);

    assert_eq!(particles.remove_field(id), Err(Error::StaleHandle));
    assert_eq!(Reference::new().remove_field(id), Err(Error::StaleHandle));
    for strength in [Value::between(1.0, 2.0), f32::NAN.into()] {
        field.strength = strength;
        assert!(matches!(particles.add_field(&field), Err(Error::InvalidField { .. })));
    }
}

#[test]
fn removing_a_shaking_field_puts_particles_back() {
    on_both(&ron("emitters: [(emission: Burst(9), speed: 0)]"), DT, |run| {
        for lap in 0..2 {
            let id = run.add_field("(force: Brownian(amplitude: 2))");
            assert!(run.at(lap * 20 + 10).iter().all(|p| p.position.length() > 0.01));
            call!(run, remove_field(id)).unwrap();
            run.at(lap * 20 + 20).iter().for_each(|p| assert_near3(p.position, Vec3::ZERO, 1e-5));
        }
    });
}

#[test]
fn carried_particles_move_smoothly_between_steps() {
    let camera = Camera::look_at(Vec3::Z * 9.0, Vec3::ZERO, [1, 1]);
    let mut effect = effect("emission: Burst(1)", "force: Cyclone(lift: 6)");
    effect.stepping = motes::effect::Stepping::Fixed(1.0 / 30.0);
    on_both(&effect, 0.007, |run| {
        call!(run, set_interpolation(true));
        run.add_field("(force: Cyclone(lift: 4))");
        for frame in 1..20 {
            let centre = run.play_to(frame).quads(&camera)[0].corners.iter().sum::<Vec3>() / 4.0;
            assert_near3(centre, Vec3::Y * 0.07 * frame as f32, 1e-4);
        }
    });
}
