//! Gradients, whose keys are dragged along a band of their colours.

use egui::emath::RectTransform;
use egui::{Color32, Mesh, Rect, Rgba, Ui, pos2, vec2};
use motes::effect::{Clock, Curve, Gradient, Ramp, SplitGradient, Value};
use motes::glam::Vec4;

use super::form::{Edit, Form, remembered, width_left};
use super::plain::number;
use super::plot::{Plot, PlotStyle, span};

/// The strips that a band is drawn with.
const STRIPS: u8 = 96;

/// Reads a gradient as the engine does, one channel at a time.
pub fn reader(gradient: &Gradient) -> impl Fn(f32) -> Vec4 + use<> {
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
        let shown = self.clone();
        band(
            ui,
            form,
            &shown,
            &mut self.keys,
            |colour| colour,
            |ui, colour| form.colour(ui, colour),
        );
    }
}

/// The rows of a gradient whose colours and alphas have keys of their own.
pub fn edit_split(ui: &mut Ui, form: Form, split: &mut SplitGradient) {
    let shown = split.merged();
    band(ui, form, &shown, &mut split.colours, Vec4::truncate, |ui, rgb| form.rgb(ui, rgb));
    remembered(ui, "alphas", |ui, plot: &mut Plot| {
        let points: Vec<_> = split.alphas.iter().map(|&(at, alpha)| pos2(at, alpha)).collect();
        let values = Rect::from_x_y_ranges(
            span(shown.clock, shown.keys.iter().map(|key| key.0)),
            -0.15..=1.15,
        );
        let row = ui.horizontal(|ui| {
            form.indent(ui);
            let style =
                PlotStyle { size: vec2(width_left(ui), 48.0), has_axes: false, zooms: false };
            plot.show(ui, style, values, &points, |ui, to_screen| {
                let line = shown.keys.iter().map(|(at, colour)| to_screen * pos2(*at, colour.w));
                ui.painter().line(line.collect(), (1.5, Color32::LIGHT_GRAY));
            })
        });
        plot.apply(row.inner, &mut split.alphas, |at, _| at.y.clamp(0.0, 1.0));
        if let Some((input, alpha)) = split.alphas.get_mut(plot.selected) {
            form.labelled(ui, &format!("alpha {}", plot.selected + 1), |ui| {
                input.line(ui, form);
                ui.add(number(alpha).range(0.0..=1.0).speed(0.005).prefix("α "));
            });
        }
    });
}

/// The band of `shown` with a point for each of `keys`, and the selected key's row. `key_of` makes a new key from the colour there.
fn band<T: Copy>(
    ui: &mut Ui,
    form: Form,
    shown: &Gradient,
    keys: &mut Vec<(f32, T)>,
    key_of: fn(Vec4) -> T,
    widgets: impl FnOnce(&mut Ui, &mut T),
) {
    let read = reader(shown);
    let points: Vec<_> = keys.iter().map(|key| pos2(key.0, 0.5)).collect();
    let values =
        Rect::from_x_y_ranges(span(shown.clock, shown.keys.iter().map(|key| key.0)), 0.0..=1.0);
    remembered(ui, "plot", |ui, plot: &mut Plot| {
        let row = ui.horizontal(|ui| {
            form.indent(ui);
            let style =
                PlotStyle { size: vec2(width_left(ui), 30.0), has_axes: false, zooms: false };
            plot.show(ui, style, values, &points, |ui, to_screen| paint(ui, form, to_screen, &read))
        });
        plot.apply(row.inner, keys, |at, last| last.copied().unwrap_or_else(|| key_of(read(at.x))));
        if let Some((input, key)) = keys.get_mut(plot.selected) {
            form.labelled(ui, &format!("key {}", plot.selected + 1), |ui| {
                input.line(ui, form);
                widgets(ui, key);
            });
        }
    });
}

/// The upper half of a band is opaque, and the lower has the alpha too.
fn paint(ui: &Ui, form: Form, to_screen: RectTransform, read: impl Fn(f32) -> Vec4) {
    let mut strips = Mesh::default();
    let input =
        |nth: u8| egui::lerp(to_screen.from().x_range(), f32::from(nth) / f32::from(STRIPS));
    for nth in 0..STRIPS {
        let colour = read(input(nth).midpoint(input(nth + 1)));
        let [r, g, b] =
            form.to_linear(colour.truncate() / colour.truncate().max_element().max(1.0)).to_array();
        let opaque = Color32::from(Rgba::from_rgb(r, g, b));
        for (y, colour) in [(0.5, opaque), (0.0, opaque.gamma_multiply(colour.w.clamp(0.0, 1.0)))] {
            let [a, b] =
                [pos2(input(nth), y), pos2(input(nth + 1), y + 0.5)].map(|at| to_screen * at);
            strips.add_colored_rect(Rect::from_two_pos(a, b), colour);
        }
    }
    ui.painter().add(strips);
}
