//! The attributes that a template declares, and a particle's own quantities.

use motes::glam::{Vec3, vec3};

use crate::support::*;

#[test]
fn attributes_start_change_and_are_set() {
    let effect = ron(r#"
        templates: [(life: 9, speed: 2,
            attributes: [(name: "heat", start: 3), (name: "tag", start: (1, 2, 3, 4)), (name: "twice", start: (expr: "2 * tag.zy"))],
            affectors: [
                Change(attribute: "heat", rate: -2),
                Set(attribute: "tag", to: (expr: "vec4f(heat, age, twice)")),
                Set(attribute: "size", to: (expr: "heat")),
            ])],
        emitters: [(emission: Burst(1)), (emission: Burst(1), attributes: [("heat", 5)])]"#);
    on_both(&effect, 0.125, |run| {
        let places: Vec<_> = match &run.backend {
            Backend::Cpu(engine) => {
                engine.attributes(run.effect, 0).unwrap().map(|a| a.1).collect()
            }
            Backend::Gpu(engine) => {
                engine.attributes(run.effect, 0).unwrap().map(|a| a.1).collect()
            }
        };
        assert_eq!(places, [0..1, 1..5, 5..7]);
        for p in run.at(4) {
            let heat = [3.0, 5.0][p.emitter] - 2.0 * 0.5;
            assert_eq!(p.attributes[..8], [heat, heat, 0.5, 6.0, 4.0, 6.0, 4.0, 0.0]);
            assert_eq!(p.size.x, heat);
        }
    });
}

#[test]
fn a_particle_knows_its_birth_its_index_its_speed_and_its_distance() {
    let effect = ron(r#"
        templates: [(life: 9, speed: 3, attributes: [
            (name: "birth_position"), (name: "birth_normal"), (name: "index"), (name: "speed"), (name: "distance"), (name: "seed"),
        ])],
        emitters: [(emission: Burst(2000), shape: Sphere(radius: 2), position: (1, 0, 0), angle: 180)]"#);
    on_both(&effect, 0.125, |run| {
        let particles = run.at(4);
        for p in &particles {
            let [birth, normal] = [0, 3].map(|at| Vec3::from_slice(&p.attributes[at..]));
            assert_near3(birth, p.position - p.velocity * 0.5, 1e-5);
            assert_near3(normal, (birth - Vec3::X) / 2.0, 1e-4);
            assert_near3(
                Vec3::from_slice(&p.attributes[6..]),
                vec3(p.number as f32, 3.0, 1.5),
                1e-4,
            );
        }
        assert_moments(particles.iter().map(|p| p.attributes[9]), 0.5, 1.0 / 12.0);
    });
}

#[test]
fn a_trigger_tests_an_attribute_and_children_inherit_it() {
    let effect = ron(r#"
        templates: [
            (name: "fuse", life: 9, attributes: [(name: "heat"), (name: "hue", start: (0.25, 0.5))],
             affectors: [Change(attribute: "heat", rate: 4)],
             triggers: [(when: Holds(expr: "heat > 1.75"), actions: [Spawn(emitter: "spark", count: 2), Expire])]),
            (name: "spark", life: 9, capacity: 9,
             attributes: [(name: "hue", start: (9, 9), inherited: true), (name: "heat", start: 7), (name: "own", start: 8, inherited: true)]),
        ],
        emitters: [(template: "fuse", emission: Burst(1)), (name: "spark", template: "spark", emission: Burst(1))]"#);
    on_both(&effect, 0.125, |run| {
        assert_eq!(run.of(1, 3).len(), 1);
        let numbers: Vec<_> = run.of(1, 6).iter().map(|p| p.attributes[..4].to_vec()).collect();
        assert_eq!(numbers, [[9.0, 9.0, 7.0, 8.0], [0.25, 0.5, 7.0, 8.0], [0.25, 0.5, 7.0, 8.0]]);
    });
}

#[test]
fn particles_inherit_from_the_carrier_of_their_emitter() {
    let effect = ron(r#"
        templates: [(life: 9, attributes: [(name: "heat", start: 1, inherited: true)])],
        emitters: [
            (emission: Burst(1), attributes: [("heat", 6)], emits: "sparks"),
            (name: "sparks", emission: Burst(2)),
        ]"#);
    on_both(&effect, 0.125, |run| {
        assert_eq!(run.of(0, 4).iter().map(|p| p.attributes[0]).collect::<Vec<_>>(), [6.0; 2]);
    });
}

#[test]
fn a_carried_template_inherits_what_its_own_carrier_has_at_each_birth() {
    let effect = ron(r#"
        templates: [
            (name: "rocket", life: 9, attributes: [(name: "heat", start: (expr: "vec2f(index, 0)"))], affectors: [Change(attribute: "heat", rate: (0, 8))]),
            (name: "smoke", life: 9, attributes: [(name: "own"), (name: "heat", start: (9, 9), inherited: true)]),
        ],
        emitters: [(template: "rocket", emission: Burst(2), carries: Template(name: "smoke")), (template: "smoke", emission: Rate(8))]"#);
    on_both(&effect, 0.125, |run| {
        let mut found: Vec<_> =
            run.of(1, 3).iter().map(|p| [1, 2].map(|nth| p.attributes[nth] as u32)).collect();
        found.sort_unstable();
        // The copies start in the second step, and each carrier has gained 1 in every step before a birth.
        assert_eq!(found, [[0, 1], [0, 2], [1, 1], [1, 2]]);
    });
    let mut mismatched = effect.clone();
    mismatched.templates[1].attributes[1].start = 0.0.into();
    let error = motes::Reference::new().add(&mismatched).unwrap_err().to_string();
    assert!(error.contains("must have 2 number(s)"), "{error}");
}

#[test]
fn a_fragment_function_reads_attributes() {
    let text = br#"(version: 2,
        templates: [(life: 99, speed: 0, size: 99, attributes: [(name: "unused"), (name: "hue", start: (0.25, 0.5))],
            renderers: [Billboard(material: (shader: (code: "a.wgsl")))])],
        emitters: [(emission: Burst(1))])"#;
    let code = b"fn shade(in: Fragment) -> vec4f { return vec4f(in.hue, 0.75 + in.speed, 1.0); }";
    let picture = Offscreen::new().render(&load_clean(&[("a.ron", text), ("a.wgsl", code)]));
    picture.expect([4, 4], [0.25, 0.5, 0.75]);
}

#[test]
fn custom_code_has_a_hook_at_birth_and_can_kill() {
    let text = br#"(version: 2,
        templates: [(life: 9, speed: 0, attributes: [(name: "fuel", start: 1)], affectors: [Custom(code: "a.wgsl")])],
        emitters: [(emission: Burst(6))])"#;
    let code = b"
        fn on_birth(p: ptr<function, Particle>, step: Step) { (*p).fuel *= (*p).index; (*p).velocity.x = 2.0; (*p).alive = (*p).index != 5.0; }
        fn affect(p: ptr<function, Particle>, step: Step) { (*p).fuel -= 8.0 * step.dt; (*p).alive = (*p).fuel > 0.0; }";
    on_both(&load_clean(&[("a.ron", text), ("a.wgsl", code)]), 0.125, |run| {
        assert!(run.at(1).iter().all(|p| p.number != 5));
        // Particle n has n units of fuel and burns one in each step. It is gone in the step after that runs out.
        let left: Vec<_> =
            run.at(3).iter().map(|p| (p.number, p.attributes[0], p.position.x)).collect();
        assert_eq!(left, [(3, 0.0, 0.75), (4, 1.0, 0.75)]);
    });
}

#[test]
fn a_birth_hook_alone_can_kill() {
    let text = br#"(version: 2, templates: [(affectors: [Custom(code: "a.wgsl")])], emitters: [(emission: Burst(2))])"#;
    let code =
        b"fn on_birth(p: ptr<function, Particle>, step: Step) { (*p).alive = (*p).index > 0.5; }";
    on_both(&load_clean(&[("a.ron", text), ("a.wgsl", code)]), 0.125, |run| {
        assert_eq!(run.at(1).iter().map(|p| p.number).collect::<Vec<_>>(), [1]);
    });
    let code = b"fn affect(p: ptr<function, Particle>, step: Step) { (*p).spin = dpdx(step.age); }";
    let error = library(&[("a.ron", text), ("a.wgsl", code)]).load(None).unwrap_err();
    assert!(error.to_string().contains("derivatives"), "{error}");
}

#[test]
fn a_colour_affector_multiplies_what_was_set_and_never_its_own_result() {
    let effect = ron(r#"
        templates: [(affectors: [
            Set(attribute: "colour", to: (expr: "vec3f(1, 0, colour.b)")),
            Change(attribute: "colour", rate: (0, 0, -1)),
            Colour(expr: "vec4f(1, 1, 1, 0.5 * colour.a)"),
        ])],
        emitters: [(emission: Burst(1))]"#);
    on_both(&effect, 0.125, |run| assert_eq!(run.at(4)[0].colour.to_array(), [1.0, 0.0, 0.5, 0.5]));
}
