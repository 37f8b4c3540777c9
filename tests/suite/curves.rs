//! Keyed curves, blends, split gradients and driven curves.

use std::f32::consts::FRAC_PI_2;

use motes::glam::{Vec4, vec4};

use crate::support::*;

/// Asserts that a value follows `expected` over a life, at 32 inputs.
fn assert_follows(value: &str, expected: impl Fn(f32) -> f32) {
    let effect = ron(&format!(
        r#"templates: [(life: 1.0001, attributes: [(name: "a")], affectors: [Set(attribute: "a", to: {value})])],
           emitters: [(emission: Burst(1))]"#
    ));
    on_both(&effect, 1.0 / 32.0, |run| {
        (1..32).for_each(|frame| {
            assert_near(run.at(frame)[0].attributes[0], expected(frame as f32 / 32.0), 2e-4)
        });
    });
}

#[test]
fn easing_presets_follow_penners_equations() {
    let bounce = |t: f32| {
        let (centre, floor) = match t * 2.75 {
            ..1.0 => (0.0, 0.0),
            ..2.0 => (1.5, 0.75),
            ..2.5 => (2.25, 0.9375),
            _ => (2.625, 0.984375),
        };
        7.5625 * (t - centre / 2.75).powi(2) + floor
    };
    // Penner's exponential is shifted here, so that it starts at exactly 0.
    let expo = |t: f32| ((10.0 * t).exp2() - 1.0) / 1023.0;
    let cases: [(&str, &dyn Fn(f32) -> f32); 9] = [
        ("Linear", &|t| t),
        ("Step", &|_| 0.0),
        ("In(Quad)", &|t| t * t),
        ("InOut(Cubic)", &|t| {
            if t < 0.5 { 4.0 * t.powi(3) } else { 1.0 - (2.0 - 2.0 * t).powi(3) / 2.0 }
        }),
        ("Out(Sine)", &|t| (t * FRAC_PI_2).sin()),
        ("Out(Back)", &|t| 1.0 + 2.70158 * (t - 1.0).powi(3) + 1.70158 * (t - 1.0).powi(2)),
        ("Out(Bounce)", &bounce),
        ("In(Expo)", &expo),
        ("In(Elastic)", &|t| expo(t) * (1200.0 * (1.0 - t)).to_radians().cos()),
    ];
    for (ease, expected) in cases {
        let keys =
            format!("(clock: Age, keys: [(at: 0, value: 2, ease: {ease}), (at: 1, value: 3)])");
        assert_follows(&keys, |t| 2.0 + expected(t));
    }
}

#[test]
fn tangents_give_a_hermite_curve_and_automatic_ones_never_overshoot() {
    // These are the values and slopes of t³ at 0 and 0.5.
    let cube = "(clock: Age, keys: [(at: 0, value: 0, slope_out: 0), (at: 0.5, value: 0.125, slope_in: 0.75)])";
    assert_follows(cube, |t| t.min(0.5).powi(3));
    let plateau =
        "(clock: Age, keys: [(at: 0, value: 0), (at: 0.25, value: 1), (at: 1, value: 1)])";
    assert_follows(plateau, |t| (4.0 * t).min(1.0).powi(2) * (3.0 - 2.0 * (4.0 * t).min(1.0)));
}

#[test]
fn each_particle_keeps_its_place_between_two_curves_and_two_gradients() {
    let effect = ron("
        templates: [(life: 1, affectors: [
            Size(min: (clock: Life, linear: [(0, 0), (1, 2)]), max: (clock: Life, linear: [(0, 0), (1, 6)])),
            Colour(min: (clock: Life, linear: [(0, (0, 1, 0)), (1, (1, 1, 0))]), max: (clock: Life, linear: [(0, (0, 0, 1)), (1, (1, 0, 1))])),
        ])],
        emitters: [(emission: Burst(2000))]");
    on_both(&effect, 0.25, |run| {
        let (early, late) = (run.at(1), run.at(2));
        assert_moments(late.iter().map(|p| p.size.x), 2.0, 4.0 / 12.0);
        assert_moments(late.iter().map(|p| p.colour.z), 0.5, 1.0 / 12.0);
        for (early, late) in early.iter().zip(&late) {
            assert_near(late.size.x, 2.0 * early.size.x, 1e-5);
            assert!(
                late.colour.abs_diff_eq(vec4(0.5, 1.0 - early.colour.z, early.colour.z, 1.0), 1e-5)
            );
        }
    });
}

#[test]
fn colour_and_alpha_have_their_own_keys_and_speed_can_be_the_input() {
    let effect = ron(r#"
        templates: [(life: 9, speed: (min: 0, max: 5), affectors: [
            Colour(input: "speed", colours: [(0, (1, 0, 0)), (4, (0, 0, 1))], alphas: [(1, 1), (3, 0)]),
            Size(input: "speed", linear: [(0, 1), (5, 11)]),
        ])],
        emitters: [(emission: Burst(50))]"#);
    on_both(&effect, 0.25, |run| {
        for p in run.at(2) {
            let speed = p.velocity.length();
            let blue = (speed / 4.0).min(1.0);
            assert!(p.colour.abs_diff_eq(
                Vec4::new(1.0 - blue, 0.0, blue, ((3.0 - speed) / 2.0).clamp(0.0, 1.0)),
                1e-5
            ));
            assert_near(p.size.x, 1.0 + 2.0 * speed, 1e-5);
        }
    });
}
