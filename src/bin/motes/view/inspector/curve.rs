//! The curve editor, in its row or in a window of its own.

use egui::emath::RectTransform;
use egui::{Color32, Mesh, Pos2, Rect, Sense, Stroke, Ui, Vec2, pos2, vec2};
use motes::effect::{Clock, Ease, Easing, Key, Keyframes, Value};

use super::derived::field_rows;
use super::form::{Edit, Form, pick, remembered, width_left};
use super::plot::{Plot, PlotStyle, span, tidy};

/// The straight pieces that a curve is drawn with.
const PIECES: u8 = 160;
/// The size of the editor's own window at first, in points.
const WINDOW: Vec2 = vec2(600.0, 380.0);
/// The length of a tangent's handle, in points.
const TANGENT: f32 = 42.0;
/// A key's input, its value as a share of the curve's peak, and its ease.
type PresetKey = (f32, f32, Ease);
const PRESETS: [(&str, &[PresetKey]); 8] = [
    ("Constant", &[(0.0, 1.0, Ease::Smooth), (1.0, 1.0, Ease::Smooth)]),
    ("Rise", &[(0.0, 0.0, Ease::Linear), (1.0, 1.0, Ease::Smooth)]),
    ("Fall", &[(0.0, 1.0, Ease::Linear), (1.0, 0.0, Ease::Smooth)]),
    ("Rise quickly", &[(0.0, 0.0, Ease::Out(Easing::Cubic)), (1.0, 1.0, Ease::Smooth)]),
    ("Fall late", &[(0.0, 1.0, Ease::In(Easing::Cubic)), (1.0, 0.0, Ease::Smooth)]),
    (
        "Rise and fall",
        &[(0.0, 0.0, Ease::Smooth), (0.5, 1.0, Ease::Smooth), (1.0, 0.0, Ease::Smooth)],
    ),
    (
        "Flash",
        &[(0.0, 0.0, Ease::Linear), (0.1, 1.0, Ease::Out(Easing::Quad)), (1.0, 0.0, Ease::Smooth)],
    ),
    ("Pop", &[(0.0, 0.0, Ease::Out(Easing::Back)), (0.3, 1.0, Ease::Smooth)]),
];

pub fn keys_of(value: &Value) -> Option<(Clock, Vec<Key>)> {
    match value {
        Value::Keys(curve) => Some((curve.clock, curve.keys.clone())),
        Value::Linear(curve) | Value::Spline(curve) => Some((
            curve.clock,
            curve.points.iter().map(|&(at, value)| Key::new(at, value, Ease::Smooth)).collect(),
        )),
        _ => None,
    }
}

/// The rows of a [`Value::Linear`], a [`Value::Spline`] or a [`Value::Keys`].
pub fn edit(ui: &mut Ui, form: Form, value: &mut Value) {
    remembered(ui, "plot", |ui, (plot, is_large): &mut (Plot, bool)| {
        if !*is_large {
            plot.zoomed = None;
            let style = |ui: &Ui| PlotStyle {
                size: vec2(width_left(ui), 96.0),
                has_axes: true,
                zooms: false,
            };
            editor(ui, form, value, plot, style);
        }
        form.labelled(ui, "", |ui| {
            presets(ui, value);
            ui.toggle_value(is_large, "Enlarge")
                .on_hover_text("Edit it in a window, where it can be zoomed");
        });
        // The window starts in the bottom right corner, where it hides the least of the picture.
        let corner = ui.ctx().content_rect().max - WINDOW - vec2(20.0, 20.0);
        let window =
            egui::Window::new("Curve").id(ui.scope_id().with("window")).default_size(WINDOW);
        window.default_pos(corner).collapsible(false).open(is_large).show(ui.ctx(), |ui| {
            ui.horizontal(|ui| {
                presets(ui, value);
                if ui.add_enabled(plot.zoomed.is_some(), egui::Button::new("Fit")).clicked() {
                    plot.zoomed = None;
                }
                ui.weak("Scroll to zoom, drag to pan, double-click to add a point, right-click to remove one");
            });
            let style = |ui: &Ui| PlotStyle { size: (ui.available_size() - vec2(0.0, 110.0)).max(vec2(200.0, 120.0)), has_axes: true, zooms: true };
            editor(ui, Form { depth: 0, ..form }, value, plot, style);
        });
    });
}

fn presets(ui: &mut Ui, value: &mut Value) {
    let picked = pick(ui, "Preset", PRESETS.map(|(name, _)| name));
    let Some((index, (clock, keys))) = picked.zip(keys_of(value)) else { return };
    let peak = keys
        .iter()
        .map(|key| key.value)
        .max_by(|a, b| a.abs().total_cmp(&b.abs()))
        .filter(|peak| *peak != 0.0)
        .unwrap_or(1.0);
    let length = keys.iter().map(|key| key.at).fold(1.0, f32::max);
    let keys =
        PRESETS[index].1.iter().map(|&(at, share, ease)| Key::new(at * length, share * peak, ease));
    *value = Value::Keys(Keyframes { clock, keys: keys.collect() });
}

/// The plot, and the rows of its selected key.
fn editor(
    ui: &mut Ui,
    form: Form,
    value: &mut Value,
    plot: &mut Plot,
    style: impl Fn(&Ui) -> PlotStyle,
) {
    let Some((clock, mut keys)) = keys_of(value) else { return };
    let points: Vec<_> = keys.iter().map(|key| pos2(key.at, key.value)).collect();
    let inputs = span(clock, points.iter().map(|point| point.x));
    let sampled = |value| samples(value, inputs).into_iter();
    let all = points
        .iter()
        .copied()
        .chain(sampled(value))
        .chain(form.counterpart.into_iter().flat_map(sampled));
    let (low, high) =
        all.fold((0f32, 0f32), |(low, high), point| (low.min(point.y), high.max(point.y)));
    let margin = if high > low { (high - low) * 0.15 } else { 1.0 };
    let fitted = Rect::from_x_y_ranges(inputs, low - margin..=high + margin);

    let (selected, has_tangents) = (plot.selected, matches!(value, Value::Keys(_)));
    let row = ui.horizontal_top(|ui| {
        form.indent(ui);
        plot.show(ui, style(ui), fitted, &points, |ui, to_screen| {
            paint(ui, to_screen, value, form.counterpart);
            if has_tangents && selected < keys.len() {
                tangents(ui, to_screen, value, &mut keys, selected);
            }
        })
    });
    let mut keys: Vec<_> = keys.into_iter().map(|key| (key.at, key)).collect();
    plot.apply(row.inner, &mut keys, |at, old| {
        let mut key = old.copied().unwrap_or_default();
        (key.at, key.value) = at.into();
        key
    });
    if let Some((_, key)) = keys.get_mut(plot.selected) {
        form.labelled(ui, &format!("point {}", plot.selected + 1), |ui| {
            [&mut key.at, &mut key.value].into_iter().for_each(|number| number.line(ui, form));
        });
        if has_tangents {
            field_rows(ui, form, key, &["at", "value"]);
        }
    }
    let keys = keys.into_iter().map(|(_, key)| key);
    match value {
        Value::Keys(curve) => curve.keys = keys.collect(),
        Value::Linear(curve) | Value::Spline(curve) => {
            curve.points = keys.map(|key| (key.at, key.value)).collect()
        }
        _ => {}
    }
}

fn samples(value: &Value, inputs: egui::Rangef) -> Vec<Pos2> {
    (0..=PIECES)
        .map(|nth| egui::lerp(inputs, f32::from(nth) / f32::from(PIECES)))
        .map(|x| pos2(x, value.at(x)))
        .collect()
}

/// Draws a curve, and the band between it and the other curve of a blend.
fn paint(ui: &Ui, to_screen: RectTransform, value: &Value, counterpart: Option<&Value>) {
    let line = |value| {
        Vec::from_iter(
            samples(value, to_screen.from().x_range()).into_iter().map(|point| to_screen * point),
        )
    };
    let (own, colour) = (line(value), ui.visuals().hyperlink_color);
    if let Some(other) = counterpart.map(line) {
        let mut band = Mesh::default();
        own.iter()
            .zip(&other)
            .flat_map(<[_; 2]>::from)
            .for_each(|point| band.colored_vertex(*point, colour.gamma_multiply(0.18)));
        (0..2 * u32::from(PIECES)).for_each(|first| band.add_triangle(first, first + 1, first + 2));
        ui.painter().add(band);
        ui.painter().line(other, Stroke::new(1.0, colour.gamma_multiply(0.5)));
    }
    ui.painter().line(own, Stroke::new(1.5, colour));
}

/// Shows a handle for each side of a key on which the curve is smooth. Both turn together, unless Shift is held or they differ.
fn tangents(ui: &mut Ui, to_screen: RectTransform, curve: &Value, keys: &mut [Key], nth: usize) {
    let is_smooth = [
        nth > 0 && keys[nth - 1].ease == Ease::Smooth,
        nth + 1 < keys.len() && keys[nth].ease == Ease::Smooth,
    ];
    let (key, values) = (&mut keys[nth], to_screen.from());
    let centre = to_screen * pos2(key.at, key.value);
    for (side, _) in [-1.0, 1.0].into_iter().zip(is_smooth).filter(|(_, is_smooth)| *is_smooth) {
        let step = side * values.width() * 1e-3;
        let slope = (curve.at(key.at + step) - key.value) / step;
        let tip = centre + (vec2(side, side * slope) * to_screen.scale()).normalized() * TANGENT;
        let id = ui.scope_id().with(("tangent", side > 0.0));
        let handle = ui.interact(Rect::from_center_size(tip, Vec2::splat(12.0)), id, Sense::drag());
        ui.painter().line_segment([centre, tip], Stroke::new(1.0, Color32::GRAY));
        ui.painter().rect_filled(
            Rect::from_center_size(tip, Vec2::splat(6.0)),
            0.0,
            ui.visuals().warn_fg_color,
        );
        let Some(pointer) = handle.interact_pointer_pos().filter(|_| handle.dragged()) else {
            continue;
        };
        let reach = vec2(((pointer - centre).x * side).max(1.0) * side, (pointer - centre).y)
            / to_screen.scale();
        let dragged = Some(tidy(reach.y / reach.x, values.height() / values.width()));
        let is_broken = key.slope_in.is_some() && key.slope_out.is_some();
        if is_broken || ui.input(|input| input.modifiers.shift) {
            let both = key
                .slope_in
                .or(key.slope_out)
                .or(Some(tidy(slope, values.height() / values.width())));
            let slopes = [key.slope_in.or(both), key.slope_out.or(both)];
            [key.slope_in, key.slope_out] =
                if side < 0.0 { [dragged, slopes[1]] } else { [slopes[0], dragged] };
        } else {
            (key.slope_in, key.slope_out) = (None, dragged);
        }
    }
}
