//! Shows the picture and the messages over it, and lets the mouse move the camera and the effect.

use egui::{
    Color32, CursorIcon, PointerButton, Rect, RichText, ScrollArea, Sense, Stroke, Ui, UiBuilder,
    pos2,
};
use motes::glam::Vec2;

use super::{Panels, gizmos::Gizmos};
use crate::view::preview::Preview;
use crate::view::workspace::{Notices, Workspace};

/// How long a status message is shown.
const STATUS_SECONDS: f32 = 5.0;
/// Zoom for each point of scrolling, as a power of e.
const ZOOM: f32 = 0.003;

impl Panels {
    pub(super) fn viewport(
        &mut self,
        ui: &mut Ui,
        picture: egui::TextureId,
        workspace: &mut Workspace,
        preview: &mut Preview,
    ) {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        let pixels = rect.size() * ui.pixels_per_point();
        preview.size = [pixels.x, pixels.y].map(|side| (side.round() as u32).max(1));
        let painter = ui.painter_at(rect);
        painter.image(
            picture,
            rect,
            Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
            Color32::WHITE,
        );

        let in_heights = |drag: egui::Vec2| Vec2::new(drag.x, drag.y) / rect.height().max(1.0);
        let (drag, orbit) = (response.drag_delta(), &mut preview.orbit);
        if response.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift) {
            orbit.turn(Vec2::new(drag.x, drag.y));
        } else {
            orbit.target -= orbit.follow(orbit.target, in_heights(drag));
        }
        if response.contains_pointer() {
            orbit.zoom(
                ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y * ZOOM).exp()),
            );
        }

        let gizmos = Gizmos::new(&painter, &preview.orbit.camera(preview.size));
        let selected = workspace.document.selection();
        self.wireframes.draw(&gizmos, preview, &workspace.document.effect, selected);
        let origin = preview.player.transform(0).translation;
        if let Some(centre) = gizmos.project(origin).filter(|centre| rect.contains(*centre)) {
            let grip = Rect::from_center_size(centre, egui::Vec2::splat(20.0));
            let handle = ui.interact(grip, ui.scope_id().with("origin"), Sense::click_and_drag());
            let pull = match handle.double_clicked() {
                true => -preview.home_offset(),
                false => preview.orbit.follow(origin, in_heights(handle.drag_delta())),
            };
            preview.player.placement.transform.translation += pull;
            if response.contains_pointer() || handle.dragged() {
                let alpha = if handle.hovered() || handle.dragged() { 255 } else { 150 };
                painter.circle_stroke(
                    centre,
                    7.0,
                    Stroke::new(3.5, Color32::from_black_alpha(alpha)),
                );
                painter.circle_stroke(
                    centre,
                    7.0,
                    Stroke::new(1.5, Color32::from_white_alpha(alpha)),
                );
            }
            handle
                .on_hover_cursor(CursorIcon::Grab)
                .on_hover_text("Drag to move the effect. Double-click to put it back.");
        }

        self.handles.show(
            &ui.new_child(UiBuilder::new().max_rect(rect)),
            &gizmos,
            &mut workspace.document,
            preview,
        );

        ui.scope_builder(UiBuilder::new().max_rect(rect.shrink(8.0)), |ui| {
            ui.set_clip_rect(rect);
            messages(ui, &workspace.notices, rect.height() / 3.0);
            if let Some(export) = &self.export {
                let (share, mut is_cancelled) = (export.share(), false);
                card(ui, Color32::DARK_GRAY, |ui| {
                    _ = ui.horizontal(|ui| {
                        ui.add(
                            egui::ProgressBar::new(share)
                                .desired_width(180.0)
                                .text("Exporting")
                                .animate(true),
                        );
                        is_cancelled = ui.button("Cancel").clicked();
                    })
                });
                self.export.take_if(|_| is_cancelled);
            }
            if preview.overdraw {
                card(ui, Color32::DARK_GRAY, |ui| {
                    _ = ui.label("Overdraw: 64 layers show as yellow, and 255 as white")
                });
            }
            if preview.is_stalled {
                card(ui, Color32::DARK_GRAY, |ui| {
                    drop(ui.strong("The driver is still compiling or drawing…"))
                });
            } else if preview.player.effect.is_none() && preview.is_loading() {
                card(ui, Color32::DARK_GRAY, |ui| drop(ui.strong("Building its shaders…")));
            } else if preview.player.seeking || preview.is_loading() || workspace.is_loading() {
                ui.spinner();
            }
            if ui.input(|input| !input.raw.hovered_files.is_empty()) {
                card(ui, Color32::GRAY, |ui| {
                    drop(ui.heading("Drop an effect to open it, or an image to use it"))
                });
            }
        });
    }
}

fn card(ui: &mut Ui, edge: Color32, contents: impl FnOnce(&mut Ui)) {
    egui::Frame::popup(ui.style())
        .fill(Color32::from_black_alpha(225))
        .stroke(Stroke::new(1.0, edge))
        .show(ui, contents);
}

fn messages(ui: &mut Ui, notices: &Notices, tallest: f32) {
    let (red, amber) = (Color32::from_rgb(255, 120, 110), ui.visuals().warn_fg_color);
    let text = |ui: &mut Ui, text: &str, wraps: bool| {
        ScrollArea::new([!wraps, true]).id_salt(text).max_height(tallest).show(ui, |ui| {
            let label =
                egui::Label::new(RichText::new(text).monospace().color(Color32::LIGHT_GRAY));
            ui.add(if wraps { label.wrap() } else { label.extend() });
        });
    };
    for error in [&notices.load_error, &notices.edit_error].into_iter().flatten() {
        card(ui, red, |ui| {
            ui.colored_label(red, "This does not load. The last good version plays on.");
            // The excerpt is not wrapped, since that would separate its line from the marks under it.
            let (message, excerpt) = error.split_once('\n').unwrap_or((error, ""));
            text(ui, message, true);
            if !excerpt.is_empty() {
                text(ui, excerpt.trim_end(), false);
            }
        });
    }
    if !notices.warnings.is_empty() {
        card(ui, Color32::DARK_GRAY, |ui| {
            let title =
                RichText::new(format!("Warnings ({})", notices.warnings.len())).color(amber);
            egui::CollapsingHeader::new(title)
                .id_salt("warnings")
                .show_unindented(ui, |ui| text(ui, &notices.warnings.join("\n\n"), false));
        });
    }
    if let Some((status, _)) =
        notices.status.as_ref().filter(|status| status.1.elapsed().as_secs_f32() < STATUS_SECONDS)
    {
        card(ui, Color32::DARK_GRAY, |ui| drop(ui.strong(status)));
    }
}
