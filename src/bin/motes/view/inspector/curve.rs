//! A plot whose points are dragged. Curves and gradients share it.

use egui::{Align2, Color32, FontId, Pos2, Rect, Sense, Stroke, Ui, emath::RectTransform, pos2};
use motes::effect::{Clock, Ease, Key, Value};

use super::derived::field_rows;
use super::form::{Edit, Form, remembered, width_left};

const HINT: &str = "Drag a point to move it, double-click to add one, right-click to remove one";

/// What a plot keeps between frames.
#[derive(Clone, Default)]
pub struct Plot {
    pub selected: usize,
    /// The range of values that the plot spans, which is held still during a drag.
    held: Option<Rect>,
}

pub enum Gesture {
    Moved(usize, Pos2),
    Added(Pos2),
    Removed(usize),
}

/// The range of a plot's inputs: 0 to 1, widened to hold `inputs`. A clock in seconds gets a margin,
/// so that the last point can be dragged further.
pub fn span(clock: Clock, inputs: impl Iterator<Item = f32>) -> egui::Rangef {
    let (least, most) =
        inputs.fold((0f32, 1f32), |(least, most), input| (least.min(input), most.max(input)));
    (least..=if matches!(clock, Clock::Life | Clock::Random) { most } else { most * 1.2 }).into()
}

impl Plot {
    /// Shows the plot. `paint` draws the background, given the transform from values to the screen.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        height: f32,
        values: Rect,
        points: &[Pos2],
        paint: impl FnOnce(&Ui, RectTransform),
    ) -> Option<Gesture> {
        let (rect, plot) =
            ui.allocate_exact_size(egui::vec2(width_left(ui), height), Sense::click());
        ui.painter().rect_filled(rect, 2.0, ui.visuals().extreme_bg_color);
        let values = self.held.take().unwrap_or(values);
        let inside = rect.shrink2(egui::vec2(6.0, 2.0));
        let to_screen = RectTransform::from_to(
            values,
            Rect::from_min_max(inside.left_bottom(), inside.right_top()),
        );
        paint(ui, to_screen);

        // Values are rounded to three digits of the span, so that the saved file has short numbers.
        let tidy = |value: f32, span: f32| {
            let steps = 10f32.powf(2.0 - span.log10().floor());
            (value * steps).round() / steps
        };
        let value_at = |pointer: Pos2| {
            let at = to_screen.inverse() * pointer;
            pos2(tidy(values.x_range().clamp(at.x), values.width()), tidy(at.y, values.height()))
        };
        let mut gesture = plot
            .interact_pointer_pos()
            .filter(|_| plot.double_clicked())
            .map(|at| Gesture::Added(value_at(at)));
        for (nth, point) in points.iter().enumerate() {
            let centre = rect.clamp(to_screen * *point);
            let grip = Rect::from_center_size(centre, egui::Vec2::splat(14.0));
            let handle = ui.interact(grip, plot.id.with(("point", nth)), Sense::click_and_drag());
            if handle.is_pointer_button_down_on() {
                self.selected = nth;
            }
            if let Some(pointer) = handle.interact_pointer_pos().filter(|_| handle.dragged()) {
                let mut to = value_at(pointer);
                let before = points[..nth].last().map_or(to.x, |previous| previous.x.min(point.x));
                to.x =
                    to.x.max(before)
                        .min(points.get(nth + 1).map_or(f32::MAX, |next| next.x.max(point.x)));
                (self.held, gesture) = (Some(values), Some(Gesture::Moved(nth, to)));
            } else if handle.secondary_clicked() && points.len() > 1 {
                gesture = Some(Gesture::Removed(nth));
            }
            let fill = if nth == self.selected { Color32::WHITE } else { Color32::GRAY };
            ui.painter().circle(
                centre,
                if handle.hovered() { 5.5 } else { 4.0 },
                fill,
                Stroke::new(1.0, Color32::BLACK),
            );
        }
        plot.on_hover_text(HINT);
        gesture
    }

    /// Applies a gesture to `keys`. `value` gives a key's new value from its place on the plot and
    /// its old value, if it had one.
    pub fn apply<T>(
        &mut self,
        gesture: Option<Gesture>,
        keys: &mut Vec<(f32, T)>,
        value: impl Fn(Pos2, Option<&T>) -> T,
    ) {
        match gesture {
            Some(Gesture::Moved(nth, to)) => keys[nth] = (to.x, value(to, Some(&keys[nth].1))),
            Some(Gesture::Added(at)) => {
                self.selected = keys.iter().take_while(|key| key.0 <= at.x).count();
                keys.insert(self.selected, (at.x, value(at, None)));
            }
            Some(Gesture::Removed(nth)) => drop(keys.remove(nth)),
            None => {}
        }
        self.selected = self.selected.min(keys.len().saturating_sub(1));
    }
}

/// The rows of a [`Value::Linear`], a [`Value::Spline`] or a [`Value::Keys`].
pub fn edit(ui: &mut Ui, form: Form, value: &mut Value) {
    let drawn = value.clone();
    let (clock, mut keys): (_, Vec<_>) = match &drawn {
        Value::Keys(curve) => (curve.clock, curve.keys.iter().map(|key| (key.at, *key)).collect()),
        Value::Linear(curve) | Value::Spline(curve) => (
            curve.clock,
            curve
                .points
                .iter()
                .map(|&(at, value)| (at, Key::new(at, value, Ease::Smooth)))
                .collect(),
        ),
        _ => return,
    };
    let points: Vec<_> = keys.iter().map(|(at, key)| pos2(*at, key.value)).collect();
    let (low, high) = points
        .iter()
        .fold((0f32, 0f32), |(low, high), point| (low.min(point.y), high.max(point.y)));
    let margin = if high > low { (high - low) * 0.15 } else { 1.0 };
    let values = Rect::from_x_y_ranges(
        span(clock, points.iter().map(|point| point.x)),
        low - margin..=high + margin,
    );

    let paint = |ui: &Ui, to_screen: RectTransform| {
        let (span, faint) = (to_screen.from().x_range(), ui.visuals().weak_text_color());
        let level = |y| [span.min, span.max].map(|x| to_screen * pos2(x, y));
        ui.painter().line_segment(level(0.0), Stroke::new(1.0, faint.gamma_multiply(0.5)));
        ui.painter().text(
            level(0.0)[1],
            Align2::RIGHT_BOTTOM,
            format!("{:.2}", span.max),
            FontId::proportional(9.0),
            faint,
        );
        let inputs = (0..=96u8).map(|nth| egui::lerp(span, f32::from(nth) / 96.0));
        let line =
            inputs.map(|x| to_screen * pos2(x, to_screen.from().y_range().clamp(drawn.at(x))));
        ui.painter().line(line.collect(), Stroke::new(1.5, ui.visuals().hyperlink_color));
    };
    remembered(ui, "plot", |ui, plot: &mut Plot| {
        let row = ui.horizontal(|ui| {
            form.indent(ui);
            plot.show(ui, 72.0, values, &points, paint)
        });
        plot.apply(row.inner, &mut keys, |at, old| {
            let mut key = old.copied().unwrap_or_default();
            (key.at, key.value) = at.into();
            key
        });
        let Some((_, key)) = keys.get_mut(plot.selected) else { return };
        form.labelled(ui, &format!("point {}", plot.selected + 1), |ui| {
            [&mut key.at, &mut key.value].into_iter().for_each(|number| number.line(ui, form));
        });
        if matches!(drawn, Value::Keys(_)) {
            field_rows(ui, form, key, &["at", "value"]);
        }
    });
    let keys = keys.into_iter().map(|(_, key)| key);
    match value {
        Value::Keys(curve) => curve.keys = keys.collect(),
        Value::Linear(curve) | Value::Spline(curve) => {
            curve.points = keys.map(|key| (key.at, key.value)).collect()
        }
        _ => {}
    }
}
