//! `.pu` observers and handlers.

use motes::Effect;
use motes::glam::{Quat, Vec3, vec3, vec4};

use crate::support::*;

const H: f32 = 1.0 / 64.0;
/// One particle that goes up at 8 units a second, and is visible for 32 steps.
const ONE: &str =
    "emitter Point E { force_emission true|emission_rate 1|angle 0|velocity 8|time_to_live 0.5 }";
/// Each firing leaves one particle in the second technique, a step later.
const COUNTER: &str = "technique { visual_particle_quota 9999|emitter Point T { emission_rate 0|velocity 0|time_to_live 99 } }";

/// The steps, from 1, in which an observer fires for a particle, once for each.
fn expect_firings(
    system: &str,
    technique: &str,
    observer: &str,
    steps: impl IntoIterator<Item = u32>,
) {
    let handler = "handler DoPlacementParticle { force_emitter T }";
    let effect = pu_system(&format!(
        "{system}|technique {{ {technique}|observer {observer}|{handler} }} }}|{COUNTER}"
    ));
    let expected: Vec<_> = steps.into_iter().collect();
    on_both(&effect, H, |run| {
        let found: Vec<_> = run.of(1, 50).iter().map(|p| 50 - (p.age / H).round() as u32).collect();
        assert_eq!(found, expected, "{observer}");
    });
}

#[test]
fn births_deaths_and_collisions_are_seen_in_their_steps() {
    let ceiling = &format!("{ONE}|affector PlaneCollider {{ position 0 1.05 0|normal 0 -1 0 }}");
    expect_firings("", ceiling, "OnEmission {", [1]);
    expect_firings("", ceiling, "OnExpire {", [33]);
    expect_firings("", ceiling, "OnCollision {", [10]);
    expect_firings("", ceiling, "OnEventFlag { event_flag 5", [10, 33]);
}

#[test]
fn a_lasting_condition_fires_in_every_step_and_for_the_dying() {
    // In step n the particle is (n − 1)/64 s old, and (n − 1)/8 high.
    expect_firings("", ONE, "OnTime { on_time greater_than 0.44", 30..=33);
    expect_firings("", ONE, "OnTime { on_time less_than 0.05|since_start_system true", 1..=3);
    expect_firings(
        "scale 1 2 1",
        ONE,
        "OnPosition { position_x greater_than 1|position_y less_than 0.2",
        1..=4,
    );
    let faster = &format!("{ONE}|affector LinearForce {{ force_vector 0 64 0 }}");
    expect_firings(
        "scale_velocity 2",
        faster,
        "OnVelocity { velocity_threshold less_than 5.75",
        1..=3,
    );
}

#[test]
fn equals_fires_once_on_crossing() {
    expect_firings("", ONE, "OnTime { on_time equals 0.1", [8]);
    expect_firings("", ONE, "OnTime { on_time equals 0.1|since_start_system true", [7]);
    let faster = &format!("{ONE}|affector LinearForce {{ force_vector 0 64 0 }}");
    expect_firings("", faster, "OnVelocity { velocity_threshold equals 12.5", [5]);
}

#[test]
fn an_observer_can_look_at_intervals_or_until_its_first_event() {
    expect_firings(
        "",
        ONE,
        "OnTime { on_time greater_than -1|observe_interval 0.125",
        [1, 9, 17, 25, 33],
    );
    let many = "emitter Point { force_emission true }";
    expect_firings("", many, "OnTime { on_time greater_than 0.1|observe_until_event true", [8]);
    expect_firings("", many, "OnEmission { enabled false", []);
}

#[test]
fn births_are_counted_from_one_and_a_full_pool_is_seen_a_step_later() {
    let steady = "visual_particle_quota 5|emitter Point { emission_rate 64|time_to_live 9 }";
    expect_firings("", steady, "OnCount { count_threshold less_than 3", [1, 2]);
    expect_firings("", steady, "OnCount { count_threshold equals 3", [3]);
    expect_firings("", steady, "OnCount { count_threshold greater_than 3", [4, 5]);
    expect_firings("", steady, "OnQuota { observe_until_event true", [6]);
}

#[test]
fn an_observer_can_keep_to_one_kind_of_particle() {
    let carried = "emitter Point { force_emission true|emission_rate 1|emits emitter_particle B }|emitter Point B { force_emission true|emission_rate 2 }";
    expect_firings("", carried, "OnEmission { observe_particle_type emitter_particle", [1]);
    expect_firings("", carried, "OnEmission { observe_particle_type visual_particle", [2, 2]);
}

#[test]
fn a_random_observer_fires_when_its_draw_is_above_the_threshold() {
    let effect = pu("visual_particle_quota 9999|emitter Point E { enabled false|emission_rate 64|duration 0.015625|time_to_live 99 }
                     observer OnRandom { random_threshold 0.75|handler DoEnableComponent { enable_component emitter_component E true } }");
    on_both(&effect, H, |run| assert_near(run.at(1201).len() as f32, 300.0, 5.0 * 15.0));
}

#[test]
fn a_cleared_technique_can_stop_its_system_and_the_host_is_told() {
    let effect = pu_system(&format!(
        "technique {{ {ONE}|observer OnClear {{ handler DoStopSystem {{ }} }} }}|technique {{ emitter Point {{ emission_rate 64 }} }}"
    ));
    on_both(&effect, H, |run| {
        assert!(run.events_to(33).is_empty() && run.at(33).len() == 33);
        let events = run.events_to(60);
        assert!(
            matches!(events[..], [event] if event.stops && event.particle.is_none())
                && run.at(60).is_empty()
        );
    });
}

fn handled(more: &str, observer: &str, handler: &str) -> Effect {
    pu(&format!("{ONE}|{more}|observer {observer}|handler {handler} }}"))
}

#[test]
fn a_particle_can_be_expired_or_frozen() {
    let late = "OnTime { on_time greater_than 0.1";
    on_both(&handled("", late, "DoExpire { }"), H, |run| {
        assert_eq!([8, 9].map(|frame| run.at(frame).len()), [1, 0])
    });
    let others = "affector Scale { xyz_scale 64 }|affector Vortex { rotation_axis 0 1 0|position 1 0 0|rotation_speed 0 }";
    on_both(&handled(others, late, "DoFreeze { }"), H, |run| {
        let p = run.at(20)[0];
        assert_eq!((p.position, p.age, p.size.x), (Vec3::Y * 7.0 / 8.0, 20.0 * H, 70.0));
    });
}

#[test]
fn life_and_velocity_are_scaled_in_each_step() {
    let always = "OnTime { on_time greater_than -1";
    on_both(
        &handled("", always, "DoScale { scale_type st_velocity|scale_fraction 3 }"),
        1.0 / 60.0,
        |run| {
            assert_near(run.at(10)[0].velocity.y, 8.0 * 1.05f32.powi(10), 1e-4);
        },
    );
    on_both(&handled("", "OnEmission {", "DoScale { scale_fraction 30 }"), 1.0 / 60.0, |run| {
        assert_near(0.5 - run.at(1)[0].age, (0.5 - 1.0 / 60.0) / 2.0, 1e-6);
    });
}

#[test]
fn a_disabled_affector_is_applied_once_if_it_is_prepared() {
    let force = "affector LinearForce F { enabled false|exclude_emitter E|force_vector 128 0 0 }";
    on_both(
        &handled(force, "OnEmission {", "DoAffector { force_affector F|pre_post true }"),
        H,
        |run| {
            assert_eq!(run.at(5)[0].velocity, vec3(2.0, 8.0, 0.0));
        },
    );
    let script = format!(
        "system A {{ technique {{ {ONE}|{force}|observer OnEmission {{ handler DoAffector {{ force_affector F }} }} }} }}"
    );
    let loaded = library(&[("a.pu", &lines(&script))]).load(None).unwrap();
    assert!(
        loaded.diagnostics[0].message.contains("pre_post")
            && loaded.effect.templates[0].triggers[0].actions.is_empty()
    );
}

#[test]
fn every_kind_of_component_is_switched_from_the_next_step() {
    let at = |time: f32, component: &str| {
        format!(
            "observer OnTime {{ since_start_system true|on_time equals {time}|handler DoEnableComponent {{ enable_component {component} }} }}"
        )
    };
    let switches = [
        at(0.125, "affector_component F true"),
        at(0.125, "emitter_component Late true"),
        at(0.25, "technique_component Other false"),
        at(0.25, "affector_component F false"),
        at(0.375, "observer_component Cull true"),
    ];
    let effect = pu_system(&format!(
        "technique {{ {ONE}|affector LinearForce F {{ enabled false|force_vector 64 0 0 }}|{}
                      observer OnTime Cull {{ enabled false|handler DoExpire {{ }} }} }}
         technique Other {{ emitter Point Late {{ enabled false|emission_rate 64|duration 0.0625 }} }}",
        switches.join("|")
    ));
    on_both(&effect, H, |run| {
        assert_eq!([8, 9, 14].map(|frame| run.of(1, frame).len()), [0, 1, 4]);
        assert_eq!((run.of(0, 20)[0].velocity.x, run.of(1, 20)[0].age), (8.0, 8.0 * H));
        assert_eq!([25, 26].map(|frame| run.of(0, frame).len()), [1, 0]);
    });
}

#[test]
fn enabling_does_not_arm_a_forced_burst_again() {
    let effect = pu("emitter Point B { enabled false|force_emission true|emission_rate 7 }
                     observer OnTime { since_start_system true|on_time greater_than 0.1|handler DoEnableComponent { enable_component emitter_component B true } }");
    on_both(&effect, H, |run| assert_eq!([7, 8, 30].map(|frame| run.at(frame).len()), [0, 7, 7]));
}

#[test]
fn a_placed_particle_takes_the_values_that_are_chosen() {
    let parent = "colour 1 0.5 0 0.25|mass 4|texture_coords 3|orientation 0 1 0 0|particle_width 2|particle_height 3|particle_depth 4";
    let with = |inherits: &str, timing: &str| {
        pu_system(&format!(
            "technique {{ {}|observer OnTime {{ on_time equals 0.125|handler DoPlacementParticle {{ force_emitter C|number_of_particles 2|{inherits} }} }} }}
             technique {{ emitter Box C {{ {timing}|emission_rate 0|velocity 0|position 900 0 0 }}|affector Gravity {{ position 0 65 0|gravity 64 }} }}",
            ONE.replace('}', &format!("|{parent} }}"))
        ))
    };
    let all = [
        "direction",
        "orientation",
        "time_to_live",
        "mass",
        "texture_coord",
        "colour",
        "width",
        "height",
        "depth",
    ];
    on_both(&with(&all.map(|value| format!("inherit_{value} true")).join("|"), ""), H, |run| {
        let [p, second] = run.of(1, 10)[..] else { panic!() };
        assert_eq!((p.position, second.position.y), (Vec3::Y, 1.0 + 8.0 * H / 2.0));
        assert_near3(p.velocity, Vec3::Y * (8.0 + 4.0 * H), 1e-6);
        assert_eq!(
            (p.colour, p.cell, p.size.extend(p.depth)),
            (vec4(1.0, 0.5, 0.0, 0.25), 3, vec3(2.0, 3.0, 4.0))
        );
        assert_eq!(
            (p.orientation, p.lifetime, p.age),
            (Quat::from_xyzw(1.0, 0.0, 0.0, 0.0), 0.5, 10.0 * H)
        );
    });
    on_both(&with("inherit_position false", ""), H, |run| {
        let p = run.of(1, 10)[0];
        assert!(p.position.x > 849.0 && p.lifetime == 3.0 && p.size.x == 50.0);
    });
    on_both(&with("", "duration 0.1"), H, |run| assert_eq!(run.of(1, 12), []));
}

#[test]
fn another_techniques_affector_can_be_applied_and_then_switched() {
    let handlers = "handler DoAffector { force_affector F }|handler DoAffector { force_affector F }
                    handler DoEnableComponent { enable_component affector_component F false }";
    let effect = pu_system(&format!(
        "technique {{ {ONE}|observer OnEmission {{ {handlers} }} }}|technique {{ {ONE}|affector LinearForce F {{ force_vector 64 0 0 }} }}"
    ));
    on_both(&effect, H, |run| {
        assert_eq!([0, 1].map(|template| run.of(template, 9)[0].velocity.x), [2.0, 1.0])
    });
}
