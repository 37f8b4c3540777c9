//! The toolbar above the picture, and the transport below it.

use crate::placement::PathShape;
use crate::stage::StageChoice;
use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Align, Layout, PopupCloseBehavior, Slider, SliderClamping, Ui};

use super::{Panels, UiCommand};
use crate::view::preview::{BACKGROUNDS, Preview};
use crate::view::workspace::Workspace;

const MOST_COPIES: u32 = 1000;
/// The width in points of the transport's second row, without its two sliders.
const LABELS: f32 = 345.0;

/// A menu that stays open while its settings are changed.
fn menu(ui: &mut Ui, label: &str, contents: impl FnOnce(&mut Ui)) {
    let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    MenuButton::new(label).config(config).ui(ui, contents);
}

impl Panels {
    pub(super) fn toolbar(&mut self, ui: &mut Ui, workspace: &Workspace, preview: &mut Preview) {
        ui.add_space(2.0);
        ui.horizontal_wrapped(|ui| {
            let [undo, redo] = workspace.document.can_undo_and_redo();
            self.button(ui, "Open…", UiCommand::Open, true);
            self.button(ui, "Save", UiCommand::Save, workspace.document.is_edited());
            self.button(ui, "Save as…", UiCommand::SaveAs, true);
            ui.separator();
            self.button(ui, "Undo", UiCommand::Undo, undo);
            self.button(ui, "Redo", UiCommand::Redo, redo);
            ui.separator();
            self.button(ui, "Frame", UiCommand::Frame, true);
            ui.checkbox(&mut preview.grid, "Grid");
            let is_linear = preview.effect.colour_space == motes::effect::ColourSpace::Linear;
            ui.add_enabled(is_linear, egui::Checkbox::new(&mut preview.bloom, "Bloom"))
                .on_hover_text("Colours beyond 1 glow")
                .on_disabled_hover_text("Only linear colours can exceed 1");
            menu(ui, "Outlines ⏷", |ui| self.outlines.choose(ui));
            preview.measures_bounds = self.outlines.bounds;
            menu(ui, "Stage ⏷", |ui| {
                for (stage, name) in [
                    (StageChoice::None, "None"),
                    (StageChoice::Day, "Day"),
                    (StageChoice::Night, "Night"),
                ] {
                    ui.radio_value(&mut preview.stage, stage, name);
                }
                ui.separator();
                let placement = &mut preview.player.placement;
                for (path, name) in [
                    (None, "Still"),
                    (Some(PathShape::Circle), "Circle"),
                    (Some(PathShape::Line), "Line"),
                    (Some(PathShape::Swing), "Swing"),
                ] {
                    ui.radio_value(&mut placement.path, path, name);
                }
                ui.add(
                    Slider::new(&mut placement.path_size, 0.1..=100.0)
                        .logarithmic(true)
                        .text("Size"),
                );
            });
            menu(ui, "Background ⏷", |ui| {
                for (name, colour) in BACKGROUNDS {
                    ui.radio_value(&mut preview.background, colour, name);
                }
                let [r, g, b] = preview.background;
                let mut colour = egui::Color32::from_rgb(r, g, b);
                ui.spacing_mut().slider_width = 200.0;
                egui::color_picker::color_picker_color32(
                    ui,
                    &mut colour,
                    egui::color_picker::Alpha::Opaque,
                );
                preview.background = [colour.r(), colour.g(), colour.b()];
            });
            ui.separator();
            self.button(ui, "Keys", UiCommand::Help, true);
        });
    }

    pub(super) fn transport(
        &mut self,
        ui: &mut Ui,
        workspace: &mut Workspace,
        preview: &mut Preview,
    ) {
        let player = &mut preview.player;
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            self.button(ui, "⏮", UiCommand::Restart, true);
            self.button(ui, "⏪", UiCommand::StepBack, true);
            self.button(ui, if player.paused { " ▶ " } else { " ⏸ " }, UiCommand::Pause, true);
            self.button(ui, "⏩", UiCommand::StepOn, true);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.monospace(format!("{:6.2} / {:.1} s", player.time, player.length));
                ui.spacing_mut().slider_width = ui.available_width().max(20.0);
                let mut time = player.time;
                let timeline =
                    Slider::new(&mut time, 0.0..=player.length).clamping(SliderClamping::Edits);
                let response =
                    ui.add(timeline.show_value(false).trailing_fill(true).smart_aim(false));
                if response.changed() && time != player.time {
                    player.paused = true;
                    player.seek(time);
                }
            });
        });
        ui.horizontal(|ui| {
            ui.spacing_mut().slider_width = ((ui.available_width() - LABELS) / 2.0).min(140.0);
            ui.checkbox(&mut player.looping, "Loop");
            ui.separator();
            ui.label("Speed");
            ui.add(
                Slider::new(&mut player.speed, 0.05..=4.0)
                    .logarithmic(true)
                    .max_decimals(2)
                    .suffix("×"),
            );
            ui.separator();
            ui.label("Instances");
            if ui.add(Slider::new(&mut player.copies, 1..=MOST_COPIES).logarithmic(true)).changed()
                && let Err(error) = player.add_copies()
            {
                workspace.notices.set_status(format!("There is no room for more: {error}"));
            }
        });
    }
}
