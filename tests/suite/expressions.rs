//! Values that are written in WGSL.

use motes::effect::{Affector, Value};
use motes::glam::{Vec3, vec3, vec4};
use motes::{Diagnostic, LoadError, ParticleState, Reference, Severity};

use crate::support::*;

fn error(body: &str) -> Diagnostic {
    match library(&[("a.ron", format!("(version: 2,\n{body})").as_bytes())]).load(None) {
        Err(LoadError::Invalid(mut errors)) => errors.remove(0),
        other => panic!("{body}: {other:?}"),
    }
}

#[test]
fn expressions_give_numbers_vectors_colours_lives_and_rates() {
    let effect = ron(r#"
        templates: [(life: (expr: "2 + index", max: 3), speed: (expr: "sqrt(16.0)"), colour: (expr: "vec3f(1, index, 0.5)"),
            affectors: [Size(expr: "0.1 + 0.02 * length(velocity)"), Accelerate(acceleration: (expr: "vec3f(index, 0, 0)"))])],
        emitters: [(emission: Burst(expr: "1 + 2", max: 5), position: (expr: "vec3f(0, 0, index)"))]"#);
    on_both(&effect, 0.125, |run| {
        assert_eq!(run.at(8).len(), 3);
        for p in run.at(8) {
            let index = p.number as f32;
            assert_eq!(
                (p.lifetime, p.colour),
                ((2.0 + index).min(3.0), vec4(1.0, index, 0.5, 1.0))
            );
            assert_near3(p.velocity.with_z(p.position.z), vec3(index, 4.0, index), 1e-5);
            // The size is worked out before the last step's acceleration.
            assert_near(p.size.x, 0.1 + 0.02 * vec3(index * 0.875, 4.0, 0.0).length(), 1e-5);
        }
    });
}

#[test]
fn the_numbers_of_affectors_and_actions_differ_between_particles() {
    const DT: f32 = 0.125;
    let by_index = r#"(expr: "0.25 * (index + 1)", max: 1)"#;
    // Each case gives an affector or a trigger, and a quantity after 4 steps as a formula of that expression.
    type Case = (&'static str, fn(&ParticleState) -> f32, fn(f32) -> f32);
    let cases: [Case; 8] = [
        ("affectors: [LimitSpeed(X)]", |p| p.velocity.y, |x| x),
        (
            "affectors: [Fade(rate: (0, 0, 0, -1)), Fade(rate: (0, 0, 0, X))]",
            |p| p.colour.w,
            |x| 0.5 + x / 2.0,
        ),
        (
            "affectors: [Deflect(point: (0, 0.6, 0), normal: (0, -1, 0), bounce: X)]",
            |p| p.velocity.y,
            |x| -2.0 * x,
        ),
        (
            "affectors: [Rebound(position: (0, 0.6, 0), shape: Plane(normal: (0, -1, 0)), bounce: X)]",
            |p| p.velocity.y,
            |x| -2.0 * x,
        ),
        ("triggers: [(when: Birth, actions: [ScaleSpeed(X)])]", |p| p.velocity.y, |x| 2.0 * x),
        (
            "triggers: [(when: Birth, actions: [ScaleLife(X)])]",
            |p| p.lifetime,
            |x| DT + (8.0 - DT) * x,
        ),
        // Each link is as long as its younger particle asks. The oldest particle leads, at x = 0.
        ("affectors: [Chain(length: X)]", |p| p.position.x, |x| x * (4.0 * x + 1.0) / 2.0 - 0.25),
        // The host's ceiling is at a height of 0.6.
        (
            "affectors: [CollideScene(radius: (expr: \"0.1 * (index + 1)\"))]",
            |p| p.position.y,
            |x| 0.6 - 0.4 * x,
        ),
    ];
    for (part, measure, formula) in cases {
        let effect = ron(&format!(
            r#"templates: [(life: 8, speed: 2, {})], emitters: [(emission: Burst(3), position: (expr: "vec3f(9 * index, 0, 0)"))]"#,
            part.replace('X', by_index)
        ));
        on_both(&effect, DT, |run| {
            run.add_collider(
                "shape: Plane(normal: (0, -1, 0)), position: (0, 0.6, 0), restitution: 0",
            );
            let particles = run.at(4);
            assert_eq!(particles.len(), 3, "{part}");
            for p in particles {
                let expected = formula(0.25 * (p.number + 1) as f32);
                assert!(
                    (measure(&p) - expected).abs() < 1e-3,
                    "{part}: {p:?} is not at {expected}"
                );
            }
        });
    }
}

#[test]
fn a_crowds_strength_differs_between_particles() {
    // The two particles are 1 apart, so each is half a unit from their mean.
    for (crowd, speed) in [("Gather(radius: 2,", 1.0), ("Gather(", 0.5), ("Avoid(radius: 2,", -1.0)]
    {
        let effect = ron(&format!(
            r#"templates: [(life: 8, speed: 0, affectors: [Crowd({crowd} strength: (expr: "4 * index * f32(age > 0.2)")))])],
               emitters: [(emission: Burst(2), position: (expr: "vec3f(-index, 0, 0)"))]"#
        ));
        on_both(&effect, 0.125, |run| {
            let particles = run.at(2);
            assert_eq!(particles[0].velocity, Vec3::ZERO);
            assert_near3(particles[1].velocity, Vec3::X * speed * 0.5, 1e-5);
        });
    }
}

#[test]
fn expressions_are_in_the_instances_space() {
    let effect = ron(r#"
        templates: [(life: 9, speed: 0, attributes: [(name: "seen", start: (0, 0, 0))],
            affectors: [Set(attribute: "velocity", to: (expr: "vec3f(1, 0, 0)")), Set(attribute: "seen", to: (expr: "position"))])],
        emitters: [(emission: Burst(1), position: (0, 2, 0))]"#);
    on_both(&effect, 0.125, |run| {
        let p = run.teleport(uneven_transform()).at(8)[0];
        assert_near3(p.position, to_world(uneven_transform(), vec3(1.0, 2.0, 0.0)), 1e-4);
        assert_near3(Vec3::from_slice(&p.attributes), vec3(0.875, 2.0, 0.0), 1e-4);
    });
}

#[test]
fn random_numbers_change_in_each_step_and_traits_do_not() {
    let effect = ron(r#"
        templates: [(life: 9, attributes: [(name: "a", start: (0, 0, 0, 0))],
            affectors: [Set(attribute: "a", to: (expr: "vec4f(random.x, traits.y, noise(vec3f(index, 3, -7)), noise(99.0 * traits.xzw))"))])],
        emitters: [(emission: Burst(2000))]"#);
    on_both(&effect, 0.125, |run| {
        let (before, after) = (run.at(1), run.at(2));
        let change = |nth: usize| {
            before.iter().zip(&after).map(move |(a, b)| a.attributes[nth] - b.attributes[nth])
        };
        assert_moments(change(0), 0.0, 1.0 / 6.0);
        assert!(change(1).all(|change| change == 0.0));
        assert_moments(after.iter().map(|p| p.attributes[1]), 0.5, 1.0 / 12.0);
        // Gradient noise is 0 at the points of its lattice.
        assert!(after.iter().all(|p| p.attributes[2] == 0.0 && p.attributes[3].abs() < 1.5));
        assert!(after.iter().filter(|p| p.attributes[3].abs() > 0.2).count() > 500);
    });
}

#[test]
fn a_result_that_is_not_finite_does_no_harm() {
    let effect = ron(r#"
        templates: [(life: 9, speed: 0, affectors: [Change(attribute: "velocity", rate: (expr: "normalize(velocity)")), Size(expr: "1 / index")])],
        emitters: [(emission: Burst(1))]"#);
    on_both(&effect, 0.125, |run| {
        let p = run.at(3)[0];
        assert!(p.position == Vec3::ZERO && p.size.is_finite(), "{p:?}");
    });
}

#[test]
fn an_error_has_its_line_and_column() {
    // `^` marks where the error is.
    for (expression, words) in [
        ("1 + ^speeed", "speed"),
        ("age * (1 + ^;)", "statements"),
        ("^velocity", "one number"),
        ("2 * ^foo(age)", "foo"),
    ] {
        let line =
            format!(r#"templates: [(affectors: [Size(expr: "{expression}")])], emitters: [()]"#);
        let found = error(&line.replace('^', ""));
        assert_eq!(
            (found.line as usize, found.column as usize),
            (2, line.find('^').unwrap() + 1),
            "{found}"
        );
        assert!(found.message.contains(words), "{found}");
    }
    for (body, words) in [
        (r#"templates: [(life: (expr: "seed"))], emitters: [()]"#, "`max`"),
        (r#"emitters: [(emission: Rate(expr: "speed", max: 9))]"#, "cannot read"),
        (
            r#"templates: [(affectors: [Set(attribute: "haet", to: 1)], attributes: [(name: "heat")])], emitters: [()]"#,
            "`heat`",
        ),
        (r#"templates: [(attributes: [(name: "a: f32, b")])], emitters: [()]"#, "its name"),
        (
            "templates: [(affectors: [Drag(rate: 1)])], emitters: [()]",
            "is a field, not an affector",
        ),
    ] {
        assert!(error(body).to_string().contains(words), "{}", error(body));
    }
}

#[test]
fn an_expression_cannot_reach_outside_itself() {
    for text in [
        "1.0); } fn other() -> f32 { return (2.0",
        "1.0) + (2.0",
        "1.0 /*",
        "p.position.x",
        "cx.dt",
        "f32(pool.config.carried)",
        "motes_input_0 + age",
        "motes_numbers_0.y + 0.5",
        "motes_value().x",
        "1.0 // \u{85} ); } fn other() -> f32 { return (2.0",
        "1.0 // \r ) + (2.0",
        "dpdx(age)",
        "workgroupBarrier()",
    ] {
        let mut effect = ron("templates: [()], emitters: [()]");
        effect.templates[0]
            .affectors
            .push(Affector::Size(motes::effect::Size::Both(Value::expression(text))));
        assert!(Reference::new().add(&effect).is_err(), "{text}");
    }
}

#[test]
fn editing_an_expressions_numbers_compiles_nothing() {
    let effect = |size: &str| {
        ron(&format!(r#"templates: [(affectors: [Size(expr: "{size} * age")])], emitters: [()]"#))
    };
    let mut particles = cold_engine();
    let id = particles.add(&effect("0.5")).unwrap();
    let before = particles.usage().pipelines;
    particles.replace(id, &effect("0.75")).unwrap();
    assert_eq!(particles.usage().pipelines, before);
}

#[test]
fn a_colour_in_bytes_gets_a_remark() {
    for template in
        ["colour: (255, 128, 0)", r#"affectors: [Named(name: "a", affector: Colour(255, 128, 0))]"#]
    {
        let text = format!("(version: 2, templates: [({template})], emitters: [()])");
        let found = library(&[("a.ron", text.as_bytes())]).load(None).unwrap().diagnostics;
        assert!(
            matches!(&found[..], [note] if note.severity == Severity::Note && note.message.contains("255")),
            "{found:?}"
        );
    }
}
