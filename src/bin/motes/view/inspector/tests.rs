use std::sync::LazyLock;

use egui::{Event, PointerButton, Pos2, Shape};
use motes::effect::{Affector, Emission, Force, Renderer, Shape as EmitterShape, Size, Value};
use motes::{Effect, Library};

use super::form::Edit;
use super::links;
use super::model::{Described, ron_options};
use crate::view::workspace::{List, Mutes};

fn sample<T: serde::de::DeserializeOwned>(text: &str) -> T {
    ron_options().from_str(text).unwrap()
}

#[track_caller]
fn assert_loads(effect: &Effect) {
    static LIBRARY: LazyLock<Library> = LazyLock::new(Library::builtin);
    let text = effect.to_ron().unwrap();
    LIBRARY.load_ron("test", &text).unwrap_or_else(|error| panic!("{error}\n{text}"));
}

/// The inspector with no window.
struct Bench {
    context: egui::Context,
    effect: Effect,
    mutes: Mutes,
    shapes: Vec<Shape>,
}

impl Bench {
    fn new(effect: Effect) -> Self {
        let mut bench = Self {
            context: Default::default(),
            effect,
            mutes: Mutes::default(),
            shapes: Vec::new(),
        };
        bench.context.all_styles_mut(|style| style.animation_time = 0.0);
        bench.frame(Vec::new());
        bench
    }

    fn frame(&mut self, events: Vec<Event>) {
        let screen_rect = Some(egui::Rect::from_min_size(Pos2::ZERO, egui::vec2(400.0, 3000.0)));
        let input = egui::RawInput { events, screen_rect, ..Default::default() };
        let textures = ["motes:disc", "motes:star"];
        let mut output = self
            .context
            .run_ui(input, |ui| super::edit(ui, &mut self.effect, &mut self.mutes, &textures));
        output.textures_delta.clear();
        self.shapes = output.shapes.into_iter().map(|clipped| clipped.shape).collect();
    }

    fn shows(&self, text: &str) -> bool {
        self.shapes
            .iter()
            .any(|shape| matches!(shape, Shape::Text(label) if label.galley.text() == text))
    }

    fn find(&self, text: &str, nth: usize) -> Pos2 {
        let is_it =
            |shape: &&Shape| matches!(shape, Shape::Text(label) if label.galley.text() == text);
        self.shapes
            .iter()
            .filter(is_it)
            .nth(nth)
            .unwrap_or_else(|| panic!("no `{text}`"))
            .visual_bounding_rect()
            .center()
    }

    fn drag(&mut self, button: PointerButton, from: Pos2, by: egui::Vec2) {
        let press = |pos, pressed| Event::PointerButton {
            pos,
            button,
            pressed,
            modifiers: Default::default(),
        };
        for event in [
            Event::PointerMoved(from),
            press(from, true),
            Event::PointerMoved(from + by),
            press(from + by, false),
        ] {
            self.frame(vec![event]);
        }
        self.frame(Vec::new());
        self.frame(Vec::new());
    }

    fn click(&mut self, text: &str, nth: usize) {
        self.drag(PointerButton::Primary, self.find(text, nth), egui::Vec2::ZERO);
    }

    /// The handles of plots.
    fn handles(&self) -> Vec<Pos2> {
        let centre = |shape: &Shape| {
            if let Shape::Circle(circle) = shape { Some(circle.center) } else { None }
        };
        self.shapes.iter().filter_map(centre).collect()
    }
}

#[test]
fn looking_at_an_effect_changes_nothing() {
    let fixture =
        sample(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/v1.ron")));
    for effect in
        motes::conform::suite().unwrap().into_iter().map(|case| case.effect).chain([fixture])
    {
        let mut bench = Bench::new(effect.clone());
        bench.context.memory_mut(|memory| memory.set_everything_is_visible(true));
        bench.frame(Vec::new());
        assert!(bench.effect == effect, "{}", effect.name);
    }
}

#[test]
fn the_mouse_edits_numbers_curves_materials_and_lists() {
    let text = "(version: 2, templates: [(affectors: [Size(clock: Life, linear: [(0, 1), (0.5, 2), (1, 1)])])], emitters: [(emission: Rate(77))])";
    let mut bench = Bench::new(sample(text));
    bench.drag(PointerButton::Primary, bench.find("77", 0), egui::vec2(30.0, 0.0));
    assert!(matches!(bench.effect.emitters[0].emission, Emission::Rate(Value::Fixed(80.0..200.0))));

    let points = |bench: &Bench| match &bench.effect.templates[0].affectors[0] {
        Affector::Size(Size::Both(Value::Linear(curve))) => curve.points.clone(),
        other => panic!("{other:?}"),
    };
    bench.drag(PointerButton::Primary, bench.handles()[1], egui::vec2(40.0, 20.0));
    assert!(
        matches!(points(&bench)[..], [(0.0, 1.0), (0.55..0.7, 1.0..1.5), (1.0, 1.0)]),
        "{:?}",
        points(&bench)
    );
    bench.drag(PointerButton::Secondary, bench.handles()[1], egui::Vec2::ZERO);
    assert_eq!(points(&bench), [(0.0, 1.0), (1.0, 1.0)]);

    for (list, entry) in [("motes:disc", "motes:star"), ("Add", "Alpha")] {
        bench.click(list, 0);
        bench.click(entry, 0);
    }
    assert_eq!(
        bench.effect.templates[0].renderers,
        [sample(r#"Billboard(material: (texture: "motes:star", blend: Alpha))"#)]
    );

    bench.click("M", 1);
    assert!(bench.mutes.silences((List::Affectors(0), 0)));
    bench.click("🗙", 1);
    bench.click("+ Add", 1);
    bench.click("Collide", 0);
    assert!(matches!(bench.effect.templates[0].affectors[..], [Affector::Collide(_)]));
}

#[test]
fn whatever_is_added_can_be_played() {
    let plain: Effect = sample("(version: 2, templates: [()], emitters: [()])");
    let with = |change: &dyn Fn(&mut Effect)| {
        let mut effect = plain.clone();
        change(&mut effect);
        assert_loads(&effect);
    };
    // Custom code and a cloud have to be in files first.
    for kind in Affector::INFO.children.iter().filter(|kind| kind.name != "Custom") {
        with(&|effect| effect.templates[0].affectors.push(kind.starting_value()));
    }
    for kind in Renderer::INFO.children {
        with(&|effect| effect.templates[0].renderers.push(kind.starting_value()));
    }
    for kind in EmitterShape::INFO.children.iter().filter(|kind| kind.name != "Cloud") {
        with(&|effect| effect.emitters[0].shape = kind.starting_value());
    }
    for kind in Force::INFO.children {
        with(&|effect| links::add_field(effect, kind.starting_value()));
    }
}

#[test]
fn advanced_fields_and_script_options_are_listed_apart() {
    let mut bench = Bench::new(sample("(version: 2, templates: [(mass: 3)])"));
    assert!(bench.shows("mass") && !bench.shows("spin") && !bench.shows("order"));
    bench.click("more…", 1);
    let heights = ["life", "spin", "For scripts", "order"].map(|text| bench.find(text, 0).y);
    assert!(heights.is_sorted(), "{heights:?}");

    bench.click("fewer", 0);
    bench.click("+ Add", 1);
    let heights = ["Colour", "Size", "Flipbook"].map(|text| bench.find(text, 0).y);
    assert!(heights.is_sorted() && !bench.shows("SetColour"), "{heights:?}");
}

#[test]
fn a_label_has_its_doc_comment_as_its_tooltip() {
    let mut bench = Bench::new(sample("(version: 2, templates: [()])"));
    bench.context.all_styles_mut(|style| {
        style.interaction.tooltip_delay = 0.0;
        style.interaction.show_tooltips_only_when_still = false;
    });
    bench.frame(vec![Event::PointerMoved(bench.find("life", 0))]);
    (0..3).for_each(|_| bench.frame(Vec::new()));
    assert!(bench.shows("How long a particle lives, in seconds."));
}

#[test]
fn names_stay_linked_as_parts_come_and_go() {
    let mut effect: Effect = sample("(version: 2, emitters: [()])");
    let steps: [fn(&mut Effect); 9] = [
        links::add_template,
        links::add_template,
        |effect| links::add_field(effect, Force::fresh()),
        |effect| links::add_field(effect, Force::fresh()),
        |effect| links::rename_field(effect, 1, "down".into()),
        |effect| links::rename_template(effect, 1, "template".into()),
        |effect| links::rename_template(effect, 1, "spark".into()),
        |effect| links::remove_field(effect, 0),
        |effect| links::remove_template(effect, 0),
    ];
    for step in steps {
        step(&mut effect);
        assert_loads(&effect);
    }
    let left = r#"(version: 2, templates: [(name: "spark")], emitters: [(template: "spark", angle: 20, fields: ["down"])], fields: [(name: "down")])"#;
    assert_eq!(effect, sample(left));
}

#[test]
fn triggers_and_carriers_follow_a_new_name() {
    let text = r#"(
        version: 2,
        templates: [
            (name: "shell", triggers: [(except: ["pop"], actions: [
                Spawn(emitter: "pop", template: "spark"), Spawn(emitter: "pop"),
                Switch(part: Emitter("pop")), Switch(part: Template("spark")),
            ])]),
            (name: "spark"),
        ],
        emitters: [
            (template: "shell", emits: "pop", carries: Template(name: "spark")),
            (template: "spark", name: "pop"),
        ],
    )"#;
    let mut effect: Effect = sample(text);
    for name in ["", "shell", "ember"] {
        links::rename_template(&mut effect, 1, name.into());
    }
    links::rename_emitter(&mut effect, 1, "bang".into());
    assert_eq!(effect, sample(&text.replace("spark", "ember").replace("pop", "bang")));
}
