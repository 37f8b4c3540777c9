//! Colours, which may exceed 1, and gradients of them.

use egui::ecolor::{gamma_from_linear, linear_from_gamma};
use egui::{Color32, Mesh, Pos2, Rect, Rgba, Ui, emath::RectTransform, pos2};
use motes::effect::{Clock, Colour, Curve, Gradient, Ramp, SplitGradient, Value};
use motes::glam::{Vec3, Vec4};

use super::curve::{Plot, span};
use super::form::{Edit, Form, pick, remembered};
use super::plain::number;

impl Form<'_> {
    fn to_linear(self, rgb: Vec3) -> Vec3 {
        if self.encoded { rgb.map(linear_from_gamma) } else { rgb }
    }

    /// Shows a picker for the hue, a number for the intensity beyond 1, and a number for alpha.
    fn colour(self, ui: &mut Ui, colour: &mut Vec4) {
        let mut strength = colour.truncate().max_element().max(1.0);
        let hue = colour.truncate() / strength;
        let mut picked = self.to_linear(hue.max(Vec3::ZERO)).to_array();
        if egui::color_picker::color_edit_button_rgb(ui, &mut picked).changed() {
            let hue = Vec3::from(picked)
                .map(|channel| if self.encoded { gamma_from_linear(channel) } else { channel });
            *colour = ((hue * strength * 1e3).round() / 1e3).extend(colour.w);
        }
        if !self.encoded {
            let drag = ui.add(number(&mut strength).range(1.0..=1000.0).prefix("×"));
            if drag.on_hover_text("The intensity. Beyond 1, the colour blooms").changed()
                && hue.max_element() > 0.0
            {
                *colour = (hue / hue.max_element() * strength).extend(colour.w);
            }
        }
        ui.add(number(&mut colour.w).range(0.0..=1.0).speed(0.005).prefix("α "))
            .on_hover_text("Alpha");
    }
}

impl Edit for Colour {
    fn fresh() -> Self {
        Self::default()
    }

    fn line(&mut self, ui: &mut Ui, form: Form) {
        let (name, [first, last]) = match &*self {
            Self::Fixed(colour) => ("Fixed", [*colour; 2]),
            Self::Random { min, max } => ("Random", [*min, *max]),
            Self::Gradient(gradient) => ("Gradient", [0.0, 1.0].map(reader(gradient))),
            Self::Split(split) => ("Split", [0.0, 1.0].map(reader(&split.merged()))),
            Self::Blend { .. } => ("Blend", [Vec4::ONE; 2]),
            Self::Driven { .. } => ("Driven", [Vec4::ONE; 2]),
            _ => ("Expression", [Vec4::ONE; 2]),
        };
        // A colour may be read at birth, when the Life and Age clocks are 0.
        let gradient = match &*self {
            Self::Gradient(gradient) => gradient.clone(),
            Self::Split(split) => split.merged(),
            _ => Gradient { clock: Clock::Random, keys: vec![(0.0, first), (1.0, last)] },
        };
        match pick(
            ui,
            name,
            ["Fixed", "Random", "Gradient", "Split", "Blend", "Driven", "Expression"],
        ) {
            Some(0) => *self = first.into(),
            Some(1) => *self = Self::Random { min: first, max: last },
            Some(2) => *self = gradient.into(),
            Some(3) => {
                let (colours, alphas) = gradient
                    .keys
                    .iter()
                    .map(|&(at, colour)| ((at, colour.truncate()), (at, colour.w)))
                    .unzip();
                *self = Self::Split(SplitGradient { clock: gradient.clock, colours, alphas });
            }
            Some(4) => {
                *self = Self::Blend { min: Box::new(first.into()), max: Box::new(gradient.into()) }
            }
            Some(5) => {
                *self = Self::Driven { input: "speed".into(), gradient: Box::new(gradient.into()) }
            }
            Some(_) => {
                *self = Self::expression(format!("vec4f{:?}", <(f32, f32, f32, f32)>::from(first)))
            }
            None => {}
        }
        match self {
            Self::Fixed(colour) => form.colour(ui, colour),
            Self::Gradient(gradient) => gradient.line(ui, form),
            Self::Split(split) => split.clock.line(ui, form),
            Self::Driven { input: text, .. } | Self::Expression(text) => text.line(ui, form),
            _ => {}
        }
    }

    fn rows(&mut self, ui: &mut Ui, form: Form) {
        match self {
            Self::Random { min, max } => {
                form.labelled(ui, "min", |ui| form.colour(ui, min));
                form.labelled(ui, "max", |ui| form.colour(ui, max));
            }
            Self::Gradient(gradient) => gradient.rows(ui, form),
            Self::Split(split) => {
                form.row(ui, "colours", &mut split.colours);
                form.row(ui, "alphas", &mut split.alphas);
            }
            Self::Blend { min, max } => {
                form.row(ui, "min", &mut **min);
                form.row(ui, "max", &mut **max);
            }
            Self::Driven { gradient, .. } => gradient.rows(ui, form),
            _ => {}
        }
    }
}

/// Reads a gradient as the engine does, one channel at a time.
fn reader(gradient: &Gradient) -> impl Fn(f32) -> Vec4 + use<> {
    let channels = [0, 1, 2, 3].map(|channel| {
        let points = gradient.keys.iter().map(|key| (key.0, key.1[channel])).collect();
        if gradient.keys.is_empty() {
            1.0.into()
        } else {
            Value::Linear(Curve { points, ..Curve::default() })
        }
    });
    move |input| channels.each_ref().map(|channel| channel.at(input)).into()
}

impl Edit for Ramp {
    fn fresh() -> Self {
        Self::default()
    }

    fn rows(&mut self, ui: &mut Ui, form: Form) {
        // The Age clock's plot widens to hold every key.
        let mut gradient = Gradient { clock: Clock::Age, keys: std::mem::take(&mut self.keys) };
        gradient.rows(ui, form);
        self.keys = gradient.keys;
    }
}

impl Edit for Gradient {
    fn fresh() -> Self {
        Self { clock: Clock::Life, keys: vec![(0.0, Vec4::ONE), (1.0, Vec4::ONE)] }
    }

    fn line(&mut self, ui: &mut Ui, form: Form) {
        self.clock.line(ui, form);
    }

    fn rows(&mut self, ui: &mut Ui, form: Form) {
        let read = reader(self);
        let points: Vec<Pos2> = self.keys.iter().map(|key| pos2(key.0, 0.5)).collect();
        let values =
            Rect::from_x_y_ranges(span(self.clock, self.keys.iter().map(|key| key.0)), 0.0..=1.0);
        // The upper band is opaque, and the lower has the alpha too.
        let paint = |ui: &Ui, to_screen: RectTransform| {
            let mut bands = Mesh::default();
            let input = |nth: u8| egui::lerp(to_screen.from().x_range(), f32::from(nth) / 96.0);
            for nth in 0..96 {
                let colour = read(input(nth).midpoint(input(nth + 1)));
                let [r, g, b] = form
                    .to_linear(colour.truncate() / colour.truncate().max_element().max(1.0))
                    .to_array();
                let opaque = Color32::from(Rgba::from_rgb(r, g, b));
                for (y, colour) in
                    [(0.5, opaque), (0.0, opaque.gamma_multiply(colour.w.clamp(0.0, 1.0)))]
                {
                    let [a, b] = [pos2(input(nth), y), pos2(input(nth + 1), y + 0.5)]
                        .map(|at| to_screen * at);
                    bands.add_colored_rect(Rect::from_two_pos(a, b), colour);
                }
            }
            ui.painter().add(bands);
        };
        remembered(ui, "plot", |ui, plot: &mut Plot| {
            let row = ui.horizontal(|ui| {
                form.indent(ui);
                plot.show(ui, 30.0, values, &points, paint)
            });
            plot.apply(row.inner, &mut self.keys, |at, last| {
                last.copied().unwrap_or_else(|| read(at.x))
            });
            if let Some((input, colour)) = self.keys.get_mut(plot.selected) {
                form.labelled(ui, &format!("key {}", plot.selected + 1), |ui| {
                    input.line(ui, form);
                    form.colour(ui, colour);
                });
            }
        });
    }
}
