//! The user's own affectors and fragment functions.

use motes::effect::{Affector, Code, Custom, CustomParticle, CustomStep};
use motes::glam::{Vec3, vec3};
use motes::*;

use crate::support::*;

const SPRING: &str = "// `rotate` and `Frame` are motes's names too.
struct Frame { pull: vec3f }
fn rotate(f: Frame) -> vec3f { return -f.pull; }
fn affect(p: ptr<function, Particle>, step: Step) {
    (*p).velocity += rotate(Frame((*p).position - step.origin)) * step.numbers[0] * step.dt;
    (*p).colour.g = step.life;
}";
const WITH_SPRING: &str = r#"(version: 2, templates: [(life: 2, affectors: [Custom(code: "code/spring.wgsl", numbers: [(parameter: "k", default: 1, max: 99)])])], emitters: [(emission: Burst(1))])"#;

fn spring(p: &mut CustomParticle, step: &CustomStep) {
    p.velocity += (step.origin - p.position) * step.numbers[0] * step.dt;
    p.colour.y = step.life;
}

#[test]
fn a_custom_affector_and_its_twin_follow_their_formula() {
    let effect =
        load_clean(&[("a.ron", WITH_SPRING.as_bytes()), ("code/spring.wgsl", SPRING.as_bytes())]);

    assert!(
        load_clean(&[
            ("a.ron", effect.to_ron().unwrap().as_bytes()),
            ("code/spring.wgsl", SPRING.as_bytes())
        ]) == effect
    );
    let mut with_twin = effect.clone();
    with_twin.customs_mut().for_each(|custom| *custom = custom.clone().with_twin(spring));
    [effect, with_twin].iter().for_each(check_spring);
}

fn check_spring(effect: &Effect) {
    on_both(effect, 0.002, |run| {
        call!(run, set_parameter(run.instance, "k", 16.0)).unwrap();
        let p = run.teleport(Transform::at(Vec3::X)).at(250)[0];
        // A spring's sin(ωt) / ω, with ω = 4.
        assert_near3(p.position, vec3(1.0, 2f32.sin() / 4.0, 0.0), 1e-4);
        assert_near(p.colour.y, 0.25, 1e-4);
    });
}

#[test]
fn a_fault_in_custom_code_is_an_error_at_its_own_line() {
    for (code, line, words) in [
        (SPRING.replace("step.life", "step.lief"), 6, "lief"),
        (SPRING.replace("-f.pull;", "-f.pull"), 3, "expected `;`"),
        (SPRING.replace("= step.life", "= step.origin"), 6, ""),
        (SPRING.replace("return -f.pull;", ""), 3, ""),
        (SPRING.replace("life;\n}", "life;\n"), 6, "ends before"),
        (SPRING.replace("fn affect", "fn effect"), 1, "it must define `fn affect("),
        (
            SPRING.replace(", step: Step)", ", step: Step, more: f32)"),
            4,
            "it must define `fn affect(",
        ),
        (SPRING.replace("struct Frame", "struct Step { a: f32 } struct Frame"), 2, "redefinition"),
        (format!("{SPRING}\n@group(0) @binding(0) var<uniform> mine: vec4f;"), 8, "bindings"),
    ] {
        let place = format!("spring.wgsl:{line}:");
        let from_file =
            library(&[("a.ron", WITH_SPRING.as_bytes()), ("code/spring.wgsl", code.as_bytes())])
                .load(None)
                .unwrap_err()
                .to_string();
        let mut effect = ron("templates: [()], emitters: [()]");
        effect.templates[0]
            .affectors
            .push(Affector::Custom(Custom::new(Code::new("spring.wgsl", code), Vec::new())));
        for message in [from_file, Reference::new().add(&effect).unwrap_err().to_string()] {
            assert!(message.contains(&place) && message.contains(words), "{place} {message}");
        }
    }
    let missing = library(&[("a.ron", WITH_SPRING.as_bytes())]).load(None).unwrap_err().to_string();
    assert!(
        missing.contains("a.ron:1:") && missing.contains("cannot find the code `code/spring.wgsl`"),
        "{missing}"
    );
}

#[test]
fn a_custom_fragment_function_colours_the_pixels() {
    let effect = br#"(version: 2, colour_space: Encoded, emitters: [(emission: Burst(1), size: 16, speed: 0, colour: (0.5, 1, 1))],
        templates: [(renderers: [Billboard(material: (texture: "two.png", shader: (code: "s.wgsl", numbers: [0, 0.25])))])])"#;
    let code = b"\xef\xbb\xbffn shade(in: Fragment) -> vec4f {\r\n return vec4f(in.tint.r * texel(vec2f(1.0 - in.uv.x, 0.5)).r, in.position.y / 8.0, in.numbers[1], 1.0);\r\n}";
    let picture = Offscreen::new().render(&load_clean(&[
        ("a.ron", effect),
        ("s.wgsl", code),
        ("two.png", &png(2, &[[0, 0, 0, 255], [255; 4]])),
    ]));
    picture.expect([0, 3], [0.5, 4.5 / 8.0, 0.25]);
    picture.expect([15, 7], [0.0, 0.5 / 8.0, 0.25]);
    let broken = library(&[
        ("a.ron", effect),
        ("s.wgsl", b"fn shade(in: Fragment) -> vec4f {\n return in.color;\n}"),
    ])
    .load(None);
    assert!(broken.unwrap_err().to_string().contains("s.wgsl:2:"));
}

#[test]
fn a_fragment_function_has_the_time_of_its_instance() {
    let code =
        "fn shade(in: Fragment) -> vec4f { return vec4f(in.seconds * 0.25, 0.0, 0.0, 1.0); }";
    let effect = r#"(version: 2, colour_space: Encoded, emitters: [(emission: Burst(1))], templates: [(life: 9, speed: 0, size: 4,
        renderers: [Billboard(material: (blend: Alpha, shader: (code: "a.wgsl")), sheet: (2, 2))])])"#;
    let mut particles = engine();
    let id = particles
        .add(&load_clean(&[("a.ron", effect.as_bytes()), ("a.wgsl", code.as_bytes())]))
        .unwrap();
    let mut view = particles.view(plain_target()).unwrap();
    let [left, right] = [-4.0, 4.0]
        .map(|x| particles.spawn(id, motes::Transform::at(motes::glam::Vec3::X * x)).unwrap());
    for (seconds, instance) in [(3.0, left), (2.0, right), (1.0, left)] {
        particles.seek(instance, seconds).unwrap();
        for _ in 0..60 {
            advance(&mut particles, 0.0);
        }
    }
    let picture = draw_all(&mut particles, &mut view, &flat_camera());
    picture.expect([4, 8], [0.25, 0.0, 0.0]);
    picture.expect([12, 8], [0.5, 0.0, 0.0]);
}

#[test]
fn the_reference_refuses_a_loop_that_does_not_end_and_plays_on_without_its_effect() {
    let code = "fn affect(p: ptr<function, Particle>, step: Step) {\n  while p.spin < 1.0 { p.size.x += 1.0; }\n}";
    let mut reference = Reference::new();
    let id = reference
        .add(&load_clean(&[
            ("a.ron", WITH_SPRING.as_bytes()),
            ("code/spring.wgsl", code.as_bytes()),
        ]))
        .unwrap();
    reference.spawn(id, Transform::IDENTITY).unwrap();
    let error = reference.update(0.1).unwrap_err().to_string();
    assert!(error.contains("spring.wgsl:2:3: this does not end"), "{error}");
    reference.remove(id).and(reference.update(0.1)).unwrap();
}
