//! A plot whose points are dragged. Curves and gradients share it.

use egui::emath::RectTransform;
use egui::{
    Align2, Color32, FontId, Pos2, Rangef, Rect, Response, Sense, Stroke, Ui, Vec2, pos2, vec2,
};
use motes::effect::Clock;

use crate::view::ticks::ticks;

const HINT: &str = "Drag a point to move it, double-click to add one, right-click to remove one";
/// The room for the axes' labels, at the left and at the bottom, in points.
const AXIS_MARGIN: Vec2 = vec2(34.0, 14.0);
/// Zoom for each point of scrolling, as a power of e.
const ZOOM: f32 = 0.004;

/// What a plot keeps between frames.
#[derive(Clone, Default)]
pub struct Plot {
    pub selected: usize,
    /// The range of values that the plot spans, which is held still during a drag.
    held: Option<Rect>,
    /// The range that the user has zoomed or panned to.
    pub zoomed: Option<Rect>,
}

#[derive(Clone, Copy)]
pub struct PlotStyle {
    pub size: Vec2,
    pub has_axes: bool,
    /// Whether scrolling zooms it and dragging pans it. In a panel, scrolling belongs to the panel.
    pub zooms: bool,
}

pub enum Gesture {
    Moved(usize, Pos2),
    Added(Pos2),
    Removed(usize),
}

/// The range of a plot's inputs: 0 to 1, widened to hold `inputs`. A clock in seconds gets a margin,
/// so that the last point can be dragged further.
pub fn span(clock: Clock, inputs: impl Iterator<Item = f32>) -> Rangef {
    let (least, most) =
        inputs.fold((0f32, 1f32), |(least, most), input| (least.min(input), most.max(input)));
    (least..=if matches!(clock, Clock::Life | Clock::Random) { most } else { most * 1.2 }).into()
}

/// Rounds to three digits of `span`, so that the saved file has short numbers.
pub fn tidy(value: f32, span: f32) -> f32 {
    let steps = 10f32.powf(2.0 - span.log10().floor());
    (value * steps).round() / steps
}

impl Plot {
    /// Shows the plot. `contents` draws what lies under the points, given the transform from values to the screen.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        style: PlotStyle,
        fitted: Rect,
        points: &[Pos2],
        contents: impl FnOnce(&mut Ui, RectTransform),
    ) -> Option<Gesture> {
        let (rect, plot) = ui.allocate_exact_size(
            style.size,
            if style.zooms { Sense::click_and_drag() } else { Sense::click() },
        );
        let ui = &mut ui.new_child(egui::UiBuilder::new().max_rect(rect));
        ui.shrink_clip_rect(rect);
        ui.painter().rect_filled(rect, 2.0, ui.visuals().extreme_bg_color);
        let held = self.held.take().filter(|_| ui.input(|input| input.pointer.any_down()));
        let values = self.zoomed.or(held).unwrap_or(fitted);
        let margin = if style.has_axes { AXIS_MARGIN } else { Vec2::ZERO };
        let inside = rect.shrink2(vec2(6.0, 2.0));
        let corners = Rect::from_min_max(
            inside.left_bottom() + vec2(margin.x, -margin.y),
            inside.right_top(),
        );
        let to_screen = RectTransform::from_to(values, corners);
        self.held = Some(values);
        if style.zooms {
            self.zoom(ui, &plot, to_screen);
        }
        if style.has_axes {
            paint_axes(ui, to_screen);
        }
        contents(ui, to_screen);

        let value_at = |pointer: Pos2| {
            let at = to_screen.inverse() * pointer;
            pos2(
                tidy(values.union(fitted).x_range().clamp(at.x), values.width()),
                tidy(at.y, values.height()),
            )
        };
        let mut gesture = plot
            .interact_pointer_pos()
            .filter(|_| plot.double_clicked())
            .map(|at| Gesture::Added(value_at(at)));
        for (nth, point) in points.iter().enumerate() {
            let centre = if self.zoomed.is_some() {
                to_screen * *point
            } else {
                rect.clamp(to_screen * *point)
            };
            let handle = ui.interact(
                Rect::from_center_size(centre, Vec2::splat(14.0)),
                plot.id.with(("point", nth)),
                Sense::click_and_drag(),
            );
            if handle.is_pointer_button_down_on() || handle.clicked() {
                self.selected = nth;
            }
            if let Some(pointer) = handle.interact_pointer_pos().filter(|_| handle.dragged()) {
                let mut to = value_at(pointer);
                let before = points[..nth].last().map_or(to.x, |previous| previous.x.min(point.x));
                to.x =
                    to.x.max(before)
                        .min(points.get(nth + 1).map_or(f32::MAX, |next| next.x.max(point.x)));
                gesture = Some(Gesture::Moved(nth, to));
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
        if !style.zooms {
            plot.on_hover_text(HINT);
        }
        gesture
    }

    fn zoom(&mut self, ui: &Ui, plot: &Response, to_screen: RectTransform) {
        let values = *to_screen.from();
        if plot.dragged() {
            self.zoomed = Some(values.translate(-plot.drag_delta() / to_screen.scale()));
        }
        // Scrolling sideways, as with Shift, zooms only the inputs.
        let scroll = ui.input(|input| input.smooth_scroll_delta);
        if let Some(pointer) =
            ui.ctx().pointer_hover_pos().filter(|_| plot.contains_pointer() && scroll != Vec2::ZERO)
        {
            let (centre, factors) = (
                to_screen.inverse() * pointer,
                vec2((-(scroll.x + scroll.y) * ZOOM).exp(), (-scroll.y * ZOOM).exp()),
            );
            let zoomed = Rect::from_min_max(
                centre + (values.min - centre) * factors,
                centre + (values.max - centre) * factors,
            );
            self.zoomed = Some(zoomed)
                .filter(|zoomed| zoomed.size().min_elem() > 1e-4 && zoomed.size().max_elem() < 1e9)
                .or(self.zoomed);
        }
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

fn paint_axes(ui: &Ui, to_screen: RectTransform) {
    let (values, size, faint) =
        (to_screen.from(), to_screen.to().size().abs(), ui.visuals().weak_text_color());
    let mark = |ends: [Pos2; 2], is_zero: bool, anchor: Align2, label: String| {
        let ends = ends.map(|end| to_screen * end);
        ui.painter().line_segment(
            ends,
            Stroke::new(1.0, faint.gamma_multiply(if is_zero { 0.6 } else { 0.2 })),
        );
        ui.painter().text(
            ends[0] - anchor.to_sign() * 3.0,
            anchor,
            label,
            FontId::proportional(10.0),
            faint,
        );
    };
    for (x, label) in ticks(values.x_range(), size.x / 45.0) {
        mark([pos2(x, values.min.y), pos2(x, values.max.y)], x == 0.0, Align2::CENTER_TOP, label);
    }
    for (y, label) in ticks(values.y_range(), size.y / 18.0) {
        mark([pos2(values.min.x, y), pos2(values.max.x, y)], y == 0.0, Align2::RIGHT_CENTER, label);
    }
}
