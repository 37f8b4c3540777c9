use motes::effect::{Force, Value};
use motes::glam::{Quat, Vec3, vec3};
use motes::{Effect, Library, ron_options};

use super::poses::{self, PoseChange};
use super::tracks::{self, Grip, Track};
use super::{List, PartCounts, links, parts};

fn sample<T: serde::de::DeserializeOwned>(text: &str) -> T {
    ron_options().from_str(text).unwrap()
}

#[track_caller]
fn assert_loads(effect: &Effect) {
    let text = effect.to_ron().unwrap();
    Library::builtin().load_ron("test", &text).unwrap_or_else(|error| panic!("{error}\n{text}"));
}

#[test]
fn names_stay_linked_as_parts_come_and_go() {
    let mut effect: Effect = sample("(version: 2, emitters: [()])");
    let steps: [fn(&mut Effect); 8] = [
        links::add_template,
        |effect| links::add_field(effect, "gravity", sample::<Force>("Gravity()")),
        |effect| links::add_field(effect, "gravity", sample::<Force>("Gravity()")),
        |effect| links::rename(effect, (List::Fields, 1), "down".into()),
        |effect| links::rename(effect, (List::Templates, 1), "template".into()),
        |effect| links::rename(effect, (List::Templates, 1), "spark".into()),
        |effect| parts::remove(effect, (List::Fields, 0)),
        |effect| parts::remove(effect, (List::Templates, 0)),
    ];
    for step in steps {
        step(&mut effect);
        assert_loads(&effect);
    }
    let left = r#"(version: 2, templates: [(name: "spark", size: 0.2)], fields: [(name: "down")],
        emitters: [(name: "spark", template: "spark", angle: 20, fields: ["down"])])"#;
    assert_eq!(effect, sample(left));
}

#[test]
fn the_first_template_has_an_emitter() {
    let mut effect = Effect::default();
    links::add_template(&mut effect);
    assert_eq!((effect.templates.len(), effect.emitters.len()), (1, 1));
}

const LINKED: &str = r#"(
    version: 2,
    parameters: [(name: "wind", default: Direction(1, 0, 0)), (name: "idle")],
    templates: [
        (
            name: "shell",
            attributes: [(name: "heat")],
            size: (input: "heat", linear: [(0, 1)]),
            affectors: [Named(name: "boost", affector: Change(attribute: "heat", rate: (expr: "wind.x * heat + reheat()")))],
            triggers: [(name: "fuse", except: ["pop"], when: Holds(expr: "heat > 1"), actions: [
                Spawn(emitter: "pop", template: "spark"), Spawn(emitter: "pop"), Apply("boost"),
                Switch(part: Emitter("pop")), Switch(part: Template("spark")), Switch(part: Trigger("fuse")),
            ])],
        ),
        (name: "spark", attributes: [(name: "heat", inherited: true)], triggers: [(actions: [Switch(part: Affector("boost"))])]),
    ],
    emitters: [
        (template: "shell", emits: "pop", carries: Template(name: "spark"), attributes: [("heat", 2)], position: (parameter: "wind")),
        (template: "spark", name: "pop"),
    ],
)"#;

#[test]
fn every_user_follows_a_new_name() {
    let mut effect: Effect = sample(LINKED);
    for name in ["", "shell", "ember"] {
        links::rename(&mut effect, (List::Templates, 1), name.into());
    }
    links::rename(&mut effect, (List::Emitters, 1), "bang".into());
    assert_eq!(effect, sample(&LINKED.replace("spark", "ember").replace("pop", "bang")));

    for (old, new) in [("heat", "x"), ("wind", "gust"), ("boost", "kick"), ("fuse", "timer")] {
        let mut effect = sample(&LINKED.replacen(old, new, 1));
        links::follow_renames(&sample(LINKED), &mut effect);
        assert_eq!(effect, sample(&LINKED.replace(old, new).replace("rex(", "reheat(")), "{old}");
    }
}

#[test]
fn a_pasted_template_brings_what_it_needs_under_free_names() {
    let text = r#"(version: 2, parameters: [(name: "glow"), (name: "idle")], fields: [(name: "air", force: Drag(rate: 2)), (name: "other")],
        templates: [(name: "a", size: (expr: "glow")), (name: "b")],
        emitters: [(name: "jet", template: "a", fields: ["air"]), (template: "b")])"#;
    let copied = parts::copy(&mut sample(text), (List::Templates, 0)).unwrap();
    let mut other = sample(
        r#"(version: 2, templates: [(name: "a")], emitters: [(name: "jet")], fields: [(name: "air")])"#,
    );
    assert_eq!(parts::paste(&mut other, None, &copied).unwrap(), (List::Templates, 1));
    let expected = r#"(version: 2, parameters: [(name: "glow")], fields: [(name: "air"), (name: "air 2", force: Drag(rate: 2))],
        templates: [(name: "a"), (name: "a 2", size: (expr: "glow"))],
        emitters: [(name: "jet", template: "a"), (name: "jet 2", template: "a 2", fields: ["air 2"])])"#;
    assert_eq!(other, sample(expected));
    assert!(parts::paste(&mut other, None, "Size(2)").unwrap_err().to_string().contains("select"));
    assert!(
        parts::paste(&mut other, None, "Dear Sir").unwrap_err().to_string().contains("no part")
    );
    assert_eq!(other, sample(expected));
}

#[test]
fn any_part_of_the_gallery_can_be_duplicated_and_removed_again() {
    let gallery = Library::builtin();
    for name in ["fireball", "coins", "fireworks"] {
        let original: Effect = sample(gallery.text_of(name).unwrap());
        let inner =
            (0..original.templates.len()).flat_map(|at| [List::Affectors(at), List::Triggers(at)]);
        for list in inner.chain([List::Renderers(0), List::Templates, List::Emitters, List::Fields])
        {
            for at in 0..links::names(&original, list).len() {
                let mut effect = original.clone();
                assert_eq!(parts::duplicate(&mut effect, (list, at)).unwrap(), (list, at + 1));
                assert_loads(&effect);
                parts::remove(&mut effect, (list, at + 1));
                assert_eq!(links::names(&effect, list).len(), links::names(&original, list).len());
            }
        }
    }
}

#[test]
fn a_track_shows_and_moves_an_emitters_times() {
    let mut steady = sample("(start: 1, duration: 0.5, pause: 1)");
    assert_eq!(Track::of(&steady).spans(4.25), [[1.0, 1.5], [2.5, 3.0], [4.0, 4.25]]);
    [(Grip::Start, 0.251), (Grip::End, 1.0), (Grip::Repeat, 3.0)]
        .into_iter()
        .for_each(|(grip, to)| tracks::drag(&mut steady, grip, to, 4.0));
    assert_eq!(steady, sample("(start: 0.25, duration: 0.75, pause: 2)"));
    tracks::drag(&mut steady, Grip::End, 4.1, 4.0);
    assert_eq!(Track::of(&steady).spans(4.0), [[0.25, 4.0]]);

    let mut bursts =
        sample("(emission: Burst(5), start: (min: 0.5, max: 1.5), duration: 1.2, pause: 0.5)");
    assert_eq!(Track::of(&bursts).spans(9.0), [[1.0; 2], [1.5; 2], [2.0; 2]]);
    tracks::drag(&mut bursts, Grip::Start, 0.0, 9.0);
    assert_eq!(bursts.start, Value::between(0.0, 1.0));
}

#[test]
fn handles_move_turn_and_size_parts() {
    let text = |ring: &str, solid: &str, goal: &str| {
        sample::<Effect>(&format!(
            r#"(version: 2, parameters: [(name: "goal", default: Point({goal}))], emitters: [({ring}), (position: (expr: "goal"))],
            templates: [(affectors: [Collide({solid}), Home(target: (parameter: "goal"))])])"#
        ))
    };
    let mut effect = text(
        "shape: Ring(radius: 2, inner_radius: 1), position: (0.12345, 0, 0)",
        "shape: Box(size: (1, 1, 1))",
        "0, 0, 0",
    );
    let (ring, solid, home) =
        ((List::Emitters, 0), (List::Affectors(0), 0), (List::Affectors(0), 1));
    poses::change(&mut effect, ring, PoseChange::Move(Vec3::Y / 3.0));
    poses::change(&mut effect, ring, PoseChange::Size(vec3(1.0, 1.0, 1.5)));
    poses::change(
        &mut effect,
        solid,
        PoseChange::Turn(Quat::from_rotation_z(std::f32::consts::FRAC_PI_6)),
    );
    poses::change(&mut effect, solid, PoseChange::Size(vec3(1.0, 4.0, 1.0)));
    poses::change(&mut effect, home, PoseChange::Move(Vec3::X));
    let expected = text(
        "shape: Ring(radius: 3, inner_radius: 1.5), position: (0.12345, 0.333, 0)",
        "shape: Box(size: (1, 4, 1)), rotation: (0, 0, 30)",
        "1, 0, 0",
    );
    assert_eq!(effect, expected);
    assert!(poses::pose(&effect, (List::Emitters, 1)).is_none());
}

#[test]
fn a_copy_brings_the_templates_that_it_spawns_and_a_duplicate_shares_them() {
    let text = r#"(version: 2,
        templates: [(name: "idle"), (name: "spark"), (name: "rocket", triggers: [(actions: [Spawn(emitter: "burst")])])],
        emitters: [(name: "launch", template: "rocket"), (name: "burst", template: "spark"), (template: "idle")])"#;
    let (mut effect, mut other) = (sample(text), Effect::default());
    let copied = parts::copy(&mut effect, (List::Templates, 2)).unwrap();
    parts::paste(&mut other, None, &copied).unwrap();
    assert_eq!(links::names(&other, List::Templates), ["rocket", "spark"]);
    assert_eq!(links::names(&other, List::Emitters), ["launch", "burst"]);
    parts::duplicate(&mut effect, (List::Templates, 2)).unwrap();
    assert_eq!(links::names(&effect, List::Templates), ["idle", "spark", "rocket", "rocket 2"]);
    assert_eq!(effect.templates[3].triggers, effect.templates[2].triggers);
}

#[test]
fn emitters_of_one_template_share_its_count() {
    let effect = sample(
        r#"(version: 2, templates: [(name: "a"), (name: "b")], emitters: [(template: "b"), (template: "a"), (template: "b")])"#,
    );
    let mut counts = PartCounts { templates: vec![5, 80], sampled_emitters: Vec::new() };
    let of_emitters =
        |counts: &PartCounts| [0, 1, 2].map(|at| counts.of(&effect, (List::Emitters, at)));
    assert!(PartCounts::needs_sample(&effect));
    assert_eq!(of_emitters(&counts), [None, Some(5), None]);
    counts.sampled_emitters = vec![30, 2, 10];
    assert_eq!(of_emitters(&counts), [Some(60), Some(5), Some(20)]);
}
