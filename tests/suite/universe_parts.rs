//! `.pu` parts that are emitted, slaves, aliased or attached, and those that depend on the camera.

use motes::glam::{Vec3, vec3};
use motes::{Camera, LoadError, Transform};

use crate::support::*;

const H: f32 = 1.0 / 64.0;
/// One particle that goes up at 8 units a second, and is visible for 32 steps.
const ONE: &str = "force_emission true|emission_rate 1|angle 0|velocity 8|time_to_live 0.5";

fn messages(script: &str) -> Vec<(usize, String)> {
    let diagnostics = match library(&[("a.pu", &lines(script))]).load(Some("A")) {
        Ok(loaded) => loaded.diagnostics,
        Err(LoadError::Invalid(errors)) => errors,
        Err(other) => panic!("{other}"),
    };
    diagnostics.into_iter().map(|diagnostic| (diagnostic.line, diagnostic.message)).collect()
}

#[track_caller]
fn expect_message(script: &str, line: usize, words: &str) {
    let found = messages(script);
    assert!(found.iter().any(|(at, message)| *at == line && message.contains(words)), "{found:?}");
}

#[test]
fn each_copy_of_a_technique_has_its_own_quota_and_vanishes_with_its_carrier() {
    let effect = pu_system(&format!(
        "technique {{ emitted_technique_quota 2|emitter Point {{ {ONE}|emission_rate 3|emits technique_particle B }} }}
         technique B {{ position 99 0 0|visual_particle_quota 10|emitter Point {{ emission_rate 64|velocity 0|position 1 0 0 }} }}"
    ));
    on_both(&effect, H, |run| {
        let particles = run.of(1, 20);
        assert_eq!(
            particles.iter().map(|p| p.copy).collect::<Vec<_>>(),
            [[0; 10], [1; 10]].concat()
        );
        particles[..10]
            .iter()
            .for_each(|p| assert_eq!(p.position, vec3(1.0, p.number as f32 / 8.0, 0.0)));
        assert_eq!(run.at(34), []);
    });
}

#[test]
fn a_copy_is_used_again_from_its_start_and_switches_only_its_own_parts() {
    let effect = pu_system(
        "technique { emitted_technique_quota 2|emitter Point { emission_rate 4|time_to_live 0.4|emits technique_particle B } }
         technique B { emitter Point { force_emission true|emission_rate 1|velocity 0 }|emitter Point Late { enabled false|force_emission true|emission_rate 5 }
                       observer OnTime { on_time greater_than 0.2|handler DoEnableComponent { enable_component emitter_component Late true } } }",
    );
    on_both(&effect, H, |run| {
        // Carriers are born in every 16th step, and live for 25. A copy starts a step later, and its
        // second burst follows 14 after that.
        assert_eq!(
            [20, 31, 36, 44, 50, 63, 100].map(|frame| run.of(1, frame).len()),
            [1, 6, 7, 1, 7, 6, 7]
        );
    });
}

#[test]
fn an_emitted_system_has_its_own_clock_and_its_own_end() {
    let inner =
        "system B { fixed_timeout 0.25|technique { emitter Point { emission_rate 64|velocity 0
                 particle_width dyn_curved_linear { control_point 0 0|control_point 1 64 } } } }";
    let outer = "system A { technique { emitter Point { enabled false|repeat_delay 0.5|force_emission true|emission_rate 1|emits system_particle B } } }";
    let effect = library(&[("a.pu", &lines(outer)), ("other/b.pu", &lines(inner))])
        .load(Some("A"))
        .unwrap()
        .effect;
    on_both(&effect, H, |run| {
        assert_eq!(run.of(1, 36).iter().map(|p| p.size.x).collect::<Vec<_>>(), [1.0, 2.0, 3.0]);
        assert!(run.of(1, 49).len() == 16 && matches!(run.at(50)[..], [p] if p.carrier));
    });
}

/// A still carrier, born in step 1, of a system with these keywords and this technique.
fn emitting(keywords: &str, technique: &str) -> motes::Effect {
    let script = format!(
        "system A {{ technique {{ emitter Point {{ {ONE}|velocity 0|emits system_particle B }} }} }}
         system B {{ {keywords}|technique {{ {technique} }} }}"
    );
    let loaded = library(&[("a.pu", &lines(&script))]).load(Some("A")).unwrap();
    assert_eq!(loaded.diagnostics, []);
    loaded.effect
}

#[test]
fn an_emitted_system_takes_steps_of_its_own_length() {
    let falling = format!(
        "emitter Point {{ {ONE}|velocity 0|time_to_live 9 }}|affector LinearForce {{ force_vector 0 -8 0 }}"
    );
    // The copy has had 12 of the instance's steps by the 13th.
    for (keywords, steps, length) in [
        ("scale_time 4", 12, 4.0 * H),
        ("iteration_interval 0.00390625", 48, H / 4.0),
        ("iteration_interval 0.046875", 4, H * 3.0),
        ("iteration_interval 0.03125|scale_time 3", 18, H * 2.0),
    ] {
        on_both(&emitting(keywords, &falling), H, |run| {
            let [p] = run.of(1, 13)[..] else { panic!("{keywords}") };
            // Euler's rule, with no move in the first step.
            let fallen = 8.0 * length * length * (2..=steps).sum::<u32>() as f32;
            assert_eq!((p.age, p.position.y), (steps as f32 * length, -fallen), "{keywords}");
            assert_eq!(run.at(35), []);
        });
    }
}

#[test]
fn an_emitted_system_is_hidden_until_it_has_fast_forwarded() {
    let effect = emitting(
        "fast_forward 2.5 0.0625|scale_time 2",
        "renderer Billboard { }|emitter Point { emission_rate 8|time_to_live 9 }",
    );
    let camera = Camera::look_at(Vec3::Z, Vec3::ZERO, [1, 1]);
    on_both(&effect, H, |run| {
        // 40 steps of an eighth of a second, 16 at a time.
        assert_eq!(
            [2, 3].map(|frame| (run.of(1, frame).len(), run.quads(&camera).len())),
            [(16, 0), (32, 0)]
        );
        assert_eq!((run.of(1, 4).len(), run.quads(&camera).len()), (40, 40));
        assert_eq!(run.of(1, 8)[0].age, 5.0 + 4.0 * 2.0 * H);
    });
}

#[test]
fn a_spawn_waits_for_an_emitted_systems_next_step() {
    let parts = format!(
        "emitter Point First {{ {ONE} }}|emitter Point Next {{ emission_rate 0 }}
         observer OnCount {{ count_threshold less_than 2|handler DoPlacementParticle {{ force_emitter Next|number_of_particles 3 }} }}"
    );
    on_both(&emitting("iteration_interval 0.0625", &parts), H, |run| {
        assert_eq!([4, 5, 8, 9, 20].map(|frame| run.of(1, frame).len()), [0, 1, 1, 4, 4]);
    });
}

/// Four still particles, 4 units apart along X.
fn row() -> String {
    let one = |x| format!("emitter Point {{ {ONE}|velocity 0|time_to_live 9|position {x} 0 0 }}|");
    [0, 4, 8, 12].map(one).concat()
}

#[test]
fn an_emitted_follower_acts_while_a_carrier_lives() {
    let effect = pu(&format!(
        "{}emitter Point {{ {ONE}|enabled false|repeat_delay 0.1|position 0 9 0|emits affector_particle F }}
         affector ParticleFollower F {{ min_distance 1 }}",
        row()
    ));
    on_both(&effect, H, |run| {
        let mut places = |frame| run.of(0, frame).iter().map(|p| p.position.x).collect::<Vec<_>>();
        assert_eq!(places(6), [0.0, 4.0, 8.0, 12.0]);
        places(12).into_iter().zip(0..).for_each(|(x, nth)| assert_near(x, nth as f32, 1e-4));
    });
}

#[test]
fn a_handler_links_just_the_particles_that_it_fires_for() {
    let effect = pu(&format!(
        "{}affector ParticleFollower F {{ enabled false|min_distance 1 }}|affector Align L {{ enabled false|resize true }}
         observer OnPosition {{ position_x greater_than 2|handler DoAffector {{ force_affector F }}|handler DoAffector {{ force_affector L }} }}",
        row()
    ));
    on_both(&effect, H, |run| {
        for (p, (x, height)) in
            run.of(0, 1).into_iter().zip([(0.0, 50.0), (4.0, 0.0), (5.0, 1.0), (6.0, 1.0)])
        {
            assert_near3(p.position.with_y(p.size.y), vec3(x, height, 0.0), 1e-4);
        }
    });
}

#[test]
fn an_emitted_affector_acts_from_each_carrier_with_its_mass() {
    let carrier = |x: f32, mass: f32| {
        format!(
            "emitter Point {{ {ONE}|velocity 0|position {x} 0 0|mass {mass}|emits affector_particle G }}"
        )
    };
    let effect = pu(&format!(
        "emitter Point {{ {ONE}|velocity 0 }}|{}|{}|affector Gravity G {{ gravity 64|position 0 9 0|mass_affector 7 }}",
        carrier(2.0, 3.0),
        carrier(-4.0, 2.0)
    ));
    on_both(&effect, H, |run| {
        let particles = run.at(2);
        assert_near3(particles[0].velocity, Vec3::X * (3.0 / 2.0 - 2.0 / 4.0), 1e-5);
        assert_near3(particles[1].velocity, Vec3::X * -(3.0 * 2.0 / 6.0), 1e-5);
    });
}

#[test]
fn an_emitted_emitter_that_keeps_local_carries_its_particles_along() {
    let effect = pu(&format!(
        "emitter Point {{ {ONE}|emits emitter_particle B }}|emitter Point B {{ keep_local true|emission_rate 64|velocity 0 }}"
    ));
    on_both(&effect, H, |run| {
        assert!(run.of(0, 20).iter().all(|p| p.position == Vec3::Y * 18.0 / 8.0));
        assert_eq!(run.of(0, 50)[0].position, Vec3::Y * 31.0 / 8.0);
    });
}

#[test]
fn a_slave_is_born_with_its_master_and_may_follow_it_until_that_dies() {
    let with = |behaviour: &str| {
        pu_system(&format!(
            "technique M {{ emitter Point Boss {{ {ONE}|position 2 0 0 }}|emitter Point {{ emission_rate 64|time_to_live 0.1 }}|affector LinearForce {{ force_vector 0 0 64 }} }}
             technique {{ {behaviour}|emitter Slave {{ master_technique_name M|master_emitter_name Boss|velocity 3|emission_rate 999 }} }}"
        ))
    };
    on_both(&with(""), H, |run| {
        let [p] = run.of(1, 2)[..] else { panic!() };
        assert_near3(p.velocity, vec3(0.0, 8.0, 1.0) * 3.0, 1e-4);
        assert_eq!(p.position, Vec3::X * 2.0);
    });
    on_both(&with("behaviour Slave { }"), H, |run| {
        let master = run.of(0, 19)[0];
        assert_near3(run.of(1, 20)[0].position, master.position + master.velocity * H, 1e-5);
        // Other particles have taken the master's slot by now.
        assert_eq!(run.of(1, 60)[0].velocity, vec3(0.0, 8.0, 32.0));
    });
}

#[test]
fn a_level_of_detail_plays_at_its_distances_and_freezes_or_fades_out_beyond() {
    let level = |index: u32| {
        format!(
            "technique {{ lod_index {index}|enabled false|renderer Billboard {{ }}|emitter Point {{ emission_rate 64 }} }}"
        )
    };
    let camera = Camera::look_at(Vec3::Z, Vec3::ZERO, [1, 1]);
    for (smooth, steps, quads) in [(false, 10.0, 5), (true, 15.0, 15)] {
        on_both(
            &pu_system(&format!(
                "lod_distances 10|lod_distances 20 30|smooth_lod {smooth}|{}|{}",
                level(0),
                level(2)
            )),
            H,
            |run| {
                run.teleport(Transform::at(Vec3::X * 100.0)).play_to(10);
                call!(run, set_camera(Some(Vec3::X * 120.0))).unwrap();
                assert_eq!(
                    (run.of(0, 15).len(), run.of(0, 15)[0].age, run.of(1, 15).len()),
                    (10, steps * H, 5)
                );
                assert_eq!(run.quads(&camera).len(), quads);
                call!(run, set_camera(Some(Vec3::X * 91.0))).unwrap();
                assert_eq!([0, 1].map(|template| run.of(template, 18).len()), [13, 5]);
            },
        );
    }
}

#[test]
fn rates_and_default_sizes_depend_on_the_cameras_distance() {
    let effect = pu("camera_dependency default_particle_height { distance_threshold 40|increase true }
                     emitter Point { emission_rate 256|camera_dependency emission_rate { distance_threshold 10 } }
                     emitter Point { force_emission true|emission_rate 1|all_particle_dimensions 8 }");
    on_both(&effect, H, |run| {
        call!(run, set_camera(Some(Vec3::Z * 20.0))).unwrap();
        let sizes: Vec<_> = run.at(10).iter().map(|p| p.size.to_array()).collect();
        assert_eq!(sizes, [&[[50.0, 12.5]; 10][..], &[[8.0; 2]]].concat());
    });
}

#[test]
fn a_system_out_of_sight_stands_still_after_its_timeout() {
    on_both(
        &pu_system(
            "nonvisible_update_timeout 0.125|technique { emitter Point { emission_rate 64 } }",
        ),
        H,
        |run| {
            run.play_to(4);
            call!(run, set_in_sight(run.instance, false)).unwrap();
            assert_eq!(run.at(40).len(), 12);
            call!(run, set_in_sight(run.instance, true)).unwrap();
            assert_eq!(run.at(42).len(), 14);
        },
    );
}

#[test]
fn an_extern_acts_from_where_the_host_attaches_it_and_within_its_threshold() {
    let expect = |part: &str, name: &str, place: Vec3, velocity: Vec3| {
        let mut effect = pu(&format!("emitter Point {{ {ONE} }}|extern {part}"));
        effect.stepping = motes::effect::Stepping::Fixed(H);
        on_both(&effect, H, |run| {
            assert_eq!(run.at(9)[0].velocity, Vec3::Y * 8.0);
            assert!(call!(run, attach(run.instance, "nothing", None)).is_err());
            call!(run, attach(run.instance, name, Some(Vec3::Y + place))).unwrap();
            call!(run, replace(run.effect, &effect)).unwrap();
            assert_near3(run.at(10)[0].velocity, velocity, 1e-4);
        });
    };
    expect(
        "Gravity { gravity 64|distance_threshold 5 }",
        "Gravity",
        Vec3::X * 4.0,
        vec3(0.25, 8.0, 0.0),
    );
    expect("Gravity { gravity 64|distance_threshold 5 }", "Gravity", Vec3::X * 6.0, Vec3::Y * 8.0);
    expect(
        "Vortex Swirl { rotation_axis 0 0 1|rotation_speed 64|distance_threshold 8 }",
        "Swirl",
        Vec3::Z * 2.0,
        vec3(-0.75f32.sin(), 0.75f32.cos(), 0.0) * 8.0,
    );
    expect(
        "SphereCollider { radius 1|bouncyness 0.5 }",
        "SphereCollider",
        Vec3::Y * 1.1,
        Vec3::Y * -4.0,
    );
    expect("BoxCollider { box_height 2 }", "BoxCollider", Vec3::Y * 1.1, Vec3::Y * -8.0);
}

#[test]
fn an_alias_is_its_contents_wherever_it_is_kept() {
    let (parts, handler) = ("emitter Point E { velocity 3 }", "handler DoExpire { }");
    let aliases = format!(
        "alias Parts {{ {parts} }}|alias End {{ {handler} }}|alias Whole {{ technique T {{ use_alias Parts|observer OnEmission {{ use_alias End }} }} }}"
    );
    let aliased = load_clean(&[
        ("a.pu", b"system A { use_alias Whole }"),
        ("shared/parts.pua", &lines(&aliases)),
    ]);
    assert_eq!(
        aliased,
        pu_system(&format!("technique T {{ {parts}|observer OnEmission {{ {handler} }} }}"))
    );
    expect_message("alias Spark { }|system A {|use_alias Spork }", 3, "did you mean `Spark`");
}

#[test]
fn what_reaches_itself_is_bounded_or_refused() {
    expect_message(
        "alias B { use_alias C }|alias C { use_alias B }|system A { use_alias B }",
        2,
        "`B` uses itself",
    );
    let doubling: String = (0..30)
        .map(|n| format!("alias N{n} {{ use_alias N{0}|use_alias N{0} }}|", n + 1))
        .collect();
    assert!(
        messages(&format!("{doubling}alias N30 {{ }}|system A {{ use_alias N0 }}"))[0]
            .1
            .contains("limit")
    );
    let emits = |what: &str| format!("emitter Point {{ emits {what} }}");
    let systems = format!(
        "system A {{ technique {{ {} }} }}|system B {{ technique {{ {} }} }}",
        emits("system_particle B"),
        emits("system_particle A")
    );
    expect_message(&systems, 2, "`A` would emit itself");
    let techniques = format!(
        "system A {{|technique B {{ {} }}|technique C {{ {} }} }}",
        emits("technique_particle C"),
        emits("technique_particle B")
    );
    expect_message(&techniques, 3, "`B` would emit itself");
    let nest: String = (0..9)
        .map(|n| {
            format!("technique T{n} {{ {} }}|", emits(&format!("technique_particle T{}", n + 1)))
        })
        .collect();
    expect_message(&format!("system A {{ {nest} technique T9 {{ }} }}"), 1, "the limit is 2048");
    let own = pu(
        "emitted_emitter_quota 20|emitter Point { emits emitter_particle B }|emitter Point B { emission_rate 500|emits emitter_particle B }|emitter Point { emission_rate 0 }",
    );
    on_both(&own, H, |run| assert_eq!(run.at(60).len(), 20));
}

#[test]
fn a_name_that_leads_nowhere_and_a_system_that_never_shows_are_explained() {
    let within =
        |parts: &str| format!("system A {{ technique {{ emitter Point Jet {{ }}|{parts} }} }}");
    expect_message(
        &within("observer OnExpire { handler DoPlacementParticle { force_emitter Jot } }"),
        2,
        "did you mean `Jet`",
    );
    expect_message(&within("affector Jet { exclude_emitter Jot }"), 2, "did you mean `Jet`");
    expect_message(
        &within(
            "emitter Point E { enabled false }|observer OnExpire { handler DoPlacementParticle { force_emitter E } }",
        ),
        3,
        "never enabled",
    );

    expect_message(
        &within("emitted_emitter_quota 0|emitter Point { emits emitter_particle Jet }"),
        3,
        "leaves no room",
    );
    expect_message(
        &within("observer OnClear { handler DoExpire { } }"),
        2,
        "OnClear has no particle",
    );
    expect_message(&within("observer OnTime { on_time 3 }"), 2, "`less_than`");
    expect_message(
        &within("emitter Point { emits affector_particle X }"),
        2,
        "no affector is named `X`",
    );
    expect_message(
        "system A { technique { emitter Point { enabled false } } }",
        1,
        "nothing enables one",
    );
    expect_message(
        "system A { technique { emitter Point { time_to_live 0.01 } } }",
        1,
        "less than one step",
    );
}

#[test]
fn externs_for_physics_and_scenery_are_ignored_with_a_warning() {
    for kind in ["PhysXActor", "PhysXFluid", "SceneDecorator"] {
        let script =
            format!("system A {{|technique {{|emitter Point {{ }}|extern {kind} {{ }}|}} }}");
        let found = messages(&script);
        assert_eq!(found.len(), 1, "{found:?}");
        assert!(found[0].1.contains(kind) && found[0].1.ends_with("is ignored"), "{found:?}");
    }
}
