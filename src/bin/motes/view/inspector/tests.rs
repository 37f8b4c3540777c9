use std::sync::LazyLock;

use egui::{Event, PointerButton, Pos2, Shape};
use motes::effect::{Affector, Emission, Force, Renderer, Shape as EmitterShape, Size, Value};
use motes::{Effect, Library, ron_options};

use super::Textures;
use super::form::FormContext;
use super::model::Described;
use crate::view::editing::{Document, List, PartCounts, PartIndex, links};

fn sample<T: serde::de::DeserializeOwned>(text: &str) -> T {
    ron_options().from_str(text).unwrap()
}

#[track_caller]
fn assert_loads(effect: &Effect) {
    static LIBRARY: LazyLock<Library> = LazyLock::new(Library::builtin);
    let text = effect.to_ron().unwrap();
    LIBRARY.load_ron("test", &text).unwrap_or_else(|error| panic!("{error}\n{text}"));
}

/// The outline, with the inspector under it, and no window.
struct Bench {
    context: egui::Context,
    document: Document,
    textures: Textures,
    shapes: Vec<Shape>,
}

impl Bench {
    fn new(effect: Effect, selected: Option<PartIndex>) -> Self {
        let (mut document, mut textures) = (Document::new(effect), Textures::default());
        (document.selected, textures.names) =
            (selected, vec!["motes:disc".into(), "motes:star".into()]);
        let mut bench =
            Self { context: Default::default(), document, textures, shapes: Vec::new() };
        bench.context.all_styles_mut(|style| style.animation_time = 0.0);
        bench.frame(Vec::new());
        bench
    }

    fn frame(&mut self, events: Vec<Event>) {
        let screen_rect = Some(egui::Rect::from_min_size(Pos2::ZERO, egui::vec2(400.0, 3000.0)));
        let input = egui::RawInput { events, screen_rect, ..Default::default() };
        let mut output = self.context.run_ui(input, |ui| {
            ui.scope(|ui| {
                super::outline::show(
                    ui,
                    &mut self.document,
                    &PartCounts { templates: vec![1234], ..PartCounts::default() },
                )
            });
            let (selected, context) = (
                self.document.selection(),
                FormContext::new(&self.document.effect, &self.textures, None),
            );
            super::edit(ui, &mut self.document.effect, selected, &context);
        });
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
            Event::PointerMoved(from + by / 2.0),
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

    fn enter(&mut self, text: &str) {
        let enter = Event::Key {
            key: egui::Key::Enter,
            physical_key: None,
            pressed: true,
            repeat: false,
            modifiers: Default::default(),
        };
        [vec![Event::Text(text.into())], vec![enter], Vec::new(), Vec::new()]
            .into_iter()
            .for_each(|events| self.frame(events));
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
        let mut bench = Bench::new(effect.clone(), None);
        let inner = (0..effect.templates.len())
            .flat_map(|at| [List::Affectors(at), List::Renderers(at), List::Triggers(at)]);
        for list in inner.chain([List::Templates, List::Emitters, List::Fields]) {
            for at in 0..links::names(&effect, list).len() {
                bench.document.selected = Some((list, at));
                bench.frame(Vec::new());
            }
        }
        assert!(bench.document.effect == effect, "{}", effect.name);
    }
}

#[test]
fn the_mouse_edits_numbers_curves_materials_and_lists() {
    let text = "(version: 2, templates: [(affectors: [Size(clock: Life, linear: [(0, 1), (0.5, 2), (1, 1)])])], emitters: [(emission: Rate(77))])";
    let mut bench = Bench::new(sample(text), Some((List::Emitters, 0)));
    bench.drag(PointerButton::Primary, bench.find("77", 0), egui::vec2(30.0, 0.0));
    assert!(matches!(
        bench.document.effect.emitters[0].emission,
        Emission::Rate(Value::Fixed(80.0..200.0))
    ));

    bench.click("template", 0);
    assert!(bench.shows("1,234"));
    bench.click("Size", 0);
    let points = |bench: &Bench| match &bench.document.effect.templates[0].affectors[0] {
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

    bench.click("Billboard", 0);
    for (list, entry) in [("motes:disc", "star"), ("Add", "Alpha")] {
        bench.click(list, 0);
        bench.click(entry, 0);
    }
    assert_eq!(
        bench.document.effect.templates[0].renderers,
        [sample(r#"Billboard(material: (texture: "motes:star", blend: Alpha))"#)]
    );

    bench.click("M", 1);
    assert!(bench.document.mutes.silences((List::Affectors(0), 0)));
    bench.click("+ Add", 1);
    bench.enter("coll");
    assert!(matches!(
        bench.document.effect.templates[0].affectors[..],
        [Affector::Size(_), Affector::Collide(_)]
    ));
    let (from, to) = (bench.find("Collide", 0), bench.find("Size", 0));
    bench.drag(PointerButton::Primary, from, to - from);
    assert!(matches!(
        bench.document.effect.templates[0].affectors[..],
        [Affector::Collide(_), Affector::Size(_)]
    ));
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
        with(&|effect| links::add_field(effect, "field", kind.starting_value()));
    }
}

#[test]
fn advanced_fields_and_script_options_are_listed_apart() {
    let mut bench =
        Bench::new(sample("(version: 2, templates: [(mass: 3)])"), Some((List::Templates, 0)));
    assert!(bench.shows("mass") && !bench.shows("spin") && !bench.shows("order"));
    bench.click("more…", 0);
    let heights = ["life", "spin", "For scripts", "order"].map(|text| bench.find(text, 0).y);
    assert!(heights.is_sorted(), "{heights:?}");

    bench.click("fewer", 0);
    bench.click("+ Add", 1);
    let heights =
        ["Appearance", "Colour", "Size", "Collision", "Collide"].map(|text| bench.find(text, 0).y);
    assert!(heights.is_sorted() && !bench.shows("SetColour"), "{heights:?}");
}

#[test]
fn a_label_has_its_doc_comment_as_its_tooltip() {
    let mut bench = Bench::new(sample("(version: 2, templates: [()])"), Some((List::Templates, 0)));
    bench.context.all_styles_mut(|style| {
        style.interaction.tooltip_delay = 0.0;
        style.interaction.show_tooltips_only_when_still = false;
    });
    bench.frame(vec![Event::PointerMoved(bench.find("life", 0))]);
    (0..3).for_each(|_| bench.frame(Vec::new()));
    assert!(bench.shows("How long a particle lives, in seconds."));
}

#[test]
fn a_value_that_an_emitter_overrides_says_so() {
    let effect = sample(r#"(version: 2, templates: [()], emitters: [(name: "jet", mass: 2), ()])"#);
    let bench = Bench::new(effect, Some((List::Templates, 0)));
    let [mass, note] = ["mass", "The emitter jet overrides this"].map(|text| bench.find(text, 0).y);
    assert!((0.0..30.0).contains(&(note - mass)));
}

#[test]
fn a_hex_code_is_srgb_and_keeps_the_intensity() {
    let mut bench = Bench::new(
        sample("(version: 2, templates: [(colour: (2, 2, 2, 0.5))])"),
        Some((List::Templates, 0)),
    );
    bench.click("ffffff", 0);
    let all = Event::Key {
        key: egui::Key::A,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers: egui::Modifiers::COMMAND,
    };
    bench.frame(vec![all]);
    bench.enter("#ff8000");
    // sRGB's 128 is a linear 0.2159.
    assert_eq!(bench.document.effect.templates[0].colour, sample("(2, 0.4317, 0, 0.5)"));
}
