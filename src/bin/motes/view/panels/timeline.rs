//! The timeline: a ruler to scrub, a loop range, and a track for each emitter.

use egui::{
    Align2, Color32, CursorIcon, FontId, Rangef, Rect, Response, ScrollArea, Sense, Stroke, Ui,
    pos2, vec2,
};

use crate::view::editing::tracks::{self, Grip, Track};
use crate::view::editing::{Document, List};
use crate::view::inspector::outline::emitter_title;
use crate::view::preview::PreviewPlayer;
use crate::view::ticks::ticks;

/// Sizes in points: the column of names, the band that holds the loop range, and each row.
const NAMES: f32 = 96.0;
const BAND: f32 = 10.0;
const ROW: f32 = 17.0;
/// More tracks than this are scrolled.
const MOST_ROWS: f32 = 5.5;
/// The room after the end of the timeline, into which a duration's end is dragged to remove it.
const OVERHANG: f32 = 24.0;

/// Maps seconds of frame time to the screen.
#[derive(Clone, Copy)]
struct TimeAxis {
    pixels: Rangef,
    length: f32,
}

impl TimeAxis {
    fn x(self, seconds: f32) -> f32 {
        egui::lerp(self.pixels, seconds / self.length)
    }

    fn seconds(self, x: f32) -> f32 {
        ((x - self.pixels.min) / self.pixels.span() * self.length).max(0.0)
    }

    /// The time under the pointer, while it clicks or drags a widget.
    fn held(self, response: &Response) -> Option<f32> {
        response.interact_pointer_pos().map(|pointer| self.seconds(pointer.x))
    }
}

/// The length of the timeline and the time on it. An effect that loops by itself shows one loop.
pub fn length_and_time(document: &Document, player: &PreviewPlayer) -> [f32; 2] {
    let looping = document.effect.timeline.filter(|timeline| timeline.looping);
    match looping
        .map(|timeline| timeline.length / document.effect.time_scale)
        .filter(|period| period.is_normal() && *period > 0.0)
    {
        Some(period) if player.time > period => [period, player.time % period],
        period => [period.unwrap_or(player.length), player.time],
    }
}

pub fn show(ui: &mut Ui, document: &mut Document, player: &mut PreviewPlayer) {
    ui.spacing_mut().item_spacing.y = 1.0;
    let [length, time] = length_and_time(document, player);
    let (top, _) = ui.allocate_exact_size(vec2(ui.available_width(), BAND + ROW), Sense::hover());
    let axis = TimeAxis { pixels: (top.left() + NAMES..=top.right() - OVERHANG).into(), length };
    let strip = |y: Rangef| Rect::from_x_y_ranges(axis.pixels, y);
    loop_range(ui, strip((top.top()..=top.top() + BAND).into()), axis, &mut player.loop_range);
    ruler(ui, strip((top.top() + BAND..=top.bottom()).into()), axis, player);
    let rows = ScrollArea::vertical()
        .max_height(MOST_ROWS * (ROW + 1.0))
        .min_scrolled_height(MOST_ROWS * (ROW + 1.0));
    rows.show(ui, |ui| {
        (0..document.effect.emitters.len()).for_each(|at| track(ui, axis, document, at))
    });
    ui.painter().vline(
        axis.x(time.min(length)),
        top.top() + BAND..=ui.min_rect().bottom(),
        Stroke::new(1.5, Color32::WHITE),
    );
}

fn loop_range(ui: &Ui, band: Rect, axis: TimeAxis, range: &mut Option<[f32; 2]>) {
    let response = ui.interact(band, ui.scope_id().with("loop range"), Sense::click_and_drag());
    ui.painter().rect_filled(band.shrink2(vec2(0.0, 2.0)), 2.0, ui.visuals().extreme_bg_color);
    if let Some(pressed) =
        ui.input(|input| input.pointer.press_origin()).filter(|_| response.drag_started())
    {
        // A drag that begins at one end keeps the other.
        let is_near = |seconds: f32| (axis.x(seconds) - pressed.x).abs() < 6.0;
        let anchor = match *range {
            Some([start, end]) if is_near(start) => end,
            Some([start, end]) if is_near(end) => start,
            _ => axis.seconds(pressed.x),
        };
        ui.data_mut(|data| data.insert_temp(response.id, anchor));
    }
    let anchor = ui.data(|data| data.get_temp::<f32>(response.id));
    if let Some((anchor, to)) = anchor.zip(axis.held(&response)).filter(|_| response.dragged()) {
        *range = Some([anchor.min(to), anchor.max(to).min(axis.length)])
            .filter(|[start, end]| end - start > 0.02);
    }
    range.take_if(|_| response.double_clicked());
    if let Some([start, end]) = *range {
        ui.painter().rect_filled(
            Rect::from_x_y_ranges(axis.x(start)..=axis.x(end), band.y_range().shrink(1.0)),
            2.0,
            ui.visuals().warn_fg_color,
        );
    }
    response.on_hover_text("Drag to mark the part that loops. Double-click to clear it.");
}

fn ruler(ui: &Ui, rect: Rect, axis: TimeAxis, player: &mut PreviewPlayer) {
    let (response, faint) = (
        ui.interact(
            rect.expand2(vec2(4.0, 0.0)),
            ui.scope_id().with("ruler"),
            Sense::click_and_drag(),
        ),
        ui.visuals().weak_text_color(),
    );
    ui.painter().rect_filled(rect, 0.0, ui.visuals().faint_bg_color);
    for (seconds, label) in ticks((0.0..=axis.length).into(), rect.width() / 55.0) {
        ui.painter().vline(axis.x(seconds), rect.y_range(), Stroke::new(1.0, faint));
        ui.painter().text(
            pos2(axis.x(seconds) + 3.0, rect.center().y),
            Align2::LEFT_CENTER,
            label,
            FontId::proportional(10.5),
            faint,
        );
    }
    if let Some(time) = axis
        .held(&response)
        .map(|time| time.min(axis.length))
        .filter(|time| (time - player.time).abs() > 1e-4)
    {
        player.paused = true;
        player.seek(time);
    }
}

fn track(ui: &mut Ui, axis: TimeAxis, document: &mut Document, at: usize) {
    let (row, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::click());
    let (part, is_silent) = ((List::Emitters, at), document.mutes.silences((List::Emitters, at)));
    // An emitter's times are the effect's own seconds.
    let axis = TimeAxis { length: axis.length * document.effect.time_scale.max(1e-6), ..axis };
    let emitter = &mut document.effect.emitters[at];
    let (track, is_selected) = (Track::of(emitter), document.selected == Some(part));
    ui.painter().rect_filled(
        row,
        0.0,
        if is_selected {
            ui.visuals().selection.bg_fill.gamma_multiply(0.4)
        } else {
            ui.visuals().faint_bg_color
        },
    );
    let label = |painter: egui::Painter, x: f32, text: String, colour| {
        painter.text(
            pos2(x, row.center().y),
            Align2::LEFT_CENTER,
            text,
            FontId::proportional(12.0),
            colour,
        )
    };
    label(
        ui.painter_at(row.with_max_x(axis.pixels.min - 8.0)),
        row.left() + 2.0,
        emitter_title(emitter),
        ui.visuals().text_color(),
    );
    let mut is_touched = response.clicked();
    let mut spans = track.spans(axis.length);
    if *emitter.emission.amount() == 0.0.into() {
        label(
            ui.painter_at(row),
            axis.pixels.min,
            "emits only when a trigger or the host asks".into(),
            ui.visuals().weak_text_color(),
        );
        spans.clear();
    }

    let colour = ui.visuals().hyperlink_color.gamma_multiply(if is_silent { 0.25 } else { 0.8 });
    let bar = |[start, end]: [f32; 2]| {
        Rect::from_x_y_ranges(axis.x(start)..=axis.x(end), row.y_range().shrink(3.0))
    };
    for (nth, span) in spans.iter().enumerate() {
        let (rect, colour) =
            (bar(*span), if nth == 0 { colour } else { colour.gamma_multiply(0.6) });
        let diamond = [vec2(0.0, -6.0), vec2(5.0, 0.0), vec2(0.0, 6.0), vec2(-5.0, 0.0)]
            .map(|corner| rect.center() + corner);
        match track.is_burst {
            true => {
                ui.painter().add(egui::Shape::convex_polygon(diamond.into(), colour, Stroke::NONE))
            }
            false => ui.painter().rect_filled(
                rect.with_max_x(rect.right().max(rect.left() + 2.0)),
                2.0,
                colour,
            ),
        };
    }
    // A single burst has no use for a duration.
    let end =
        track.duration.map_or(axis.length, |duration| axis.length.min(track.start + duration));
    let end = Some([end; 2])
        .filter(|_| !spans.is_empty() && (!track.is_burst || emitter.pause.is_some()));
    let grips = [
        (Grip::Start, spans.first().copied()),
        (Grip::Repeat, spans.get(1).copied()),
        (Grip::End, end),
    ];
    for (grip, span) in grips.into_iter().filter_map(|(grip, span)| Some((grip, span?))) {
        // The end's grip lies mostly after it, so that a short span can still be moved.
        let rect = if grip == Grip::End { bar(span).translate(vec2(3.0, 0.0)) } else { bar(span) };
        let handle = ui.interact(
            rect.expand2(vec2(5.0, 2.0)),
            response.id.with(grip),
            Sense::click_and_drag(),
        );
        if grip == Grip::End {
            ui.painter().vline(
                axis.x(span[0]),
                row.y_range().shrink(1.0),
                Stroke::new(2.0, ui.visuals().strong_text_color()),
            );
        }
        if let Some(pressed) =
            ui.input(|input| input.pointer.press_origin()).filter(|_| handle.drag_started())
        {
            ui.data_mut(|data| data.insert_temp(handle.id, pressed.x - axis.x(span[0])));
        }
        if let Some(pointer) = handle.interact_pointer_pos().filter(|_| handle.dragged()) {
            let seconds =
                axis.seconds(pointer.x - ui.data(|data| data.get_temp(handle.id)).unwrap_or(0.0));
            tracks::drag(
                emitter,
                grip,
                if grip == Grip::End { seconds } else { seconds.min(axis.length) },
                axis.length,
            );
        }
        is_touched |= handle.is_pointer_button_down_on() || handle.clicked();
        handle.on_hover_cursor(if grip == Grip::End {
            CursorIcon::ResizeHorizontal
        } else {
            CursorIcon::Grab
        });
    }
    if is_touched {
        document.selected = Some(part);
    }
}
