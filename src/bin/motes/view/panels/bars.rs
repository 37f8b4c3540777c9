//! The toolbar above the picture, and the transport below it.

use crate::placement::PathShape;
use crate::stage::StageChoice;
use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{DragValue, PopupCloseBehavior, Slider, Ui};

use super::{Panels, UiCommand, handles::HandleMode, timeline};
use crate::view::preview::{BACKGROUNDS, Preview};
use crate::view::workspace::Workspace;

const MOST_COPIES: u32 = 1000;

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
            self.button(ui, "New…", UiCommand::New, true);
            self.button(ui, "Open…", UiCommand::Open, true);
            self.button(ui, "Save", UiCommand::Save, workspace.document.is_edited());
            self.button(ui, "Save as…", UiCommand::SaveAs, true);
            self.button(ui, "Export…", UiCommand::Export, self.export.is_none());
            ui.separator();
            self.button(ui, "Undo", UiCommand::Undo, undo);
            self.button(ui, "Redo", UiCommand::Redo, redo);
            ui.separator();
            for (mode, label, key) in [
                (HandleMode::Move, "Move", 1),
                (HandleMode::Turn, "Turn", 2),
                (HandleMode::Size, "Size", 3),
            ] {
                ui.selectable_value(&mut self.handles.mode, mode, label)
                    .on_hover_text(format!("What the handles of the selected part do ({key})"));
            }
            ui.separator();
            self.button(ui, "Frame", UiCommand::Frame, true);
            ui.checkbox(&mut preview.grid, "Grid");
            let is_linear = preview.effect.colour_space == motes::effect::ColourSpace::Linear;
            ui.add_enabled(is_linear, egui::Checkbox::new(&mut preview.bloom, "Bloom"))
                .on_hover_text("Colours beyond 1 glow")
                .on_disabled_hover_text("Only linear colours can exceed 1");
            ui.checkbox(&mut preview.overdraw, "Overdraw")
                .on_hover_text("Show how many layers cover each pixel");
            menu(ui, "Wireframes ⏷", |ui| self.wireframes.choose(ui));
            preview.measures_bounds = self.wireframes.bounds;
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
        ui.horizontal_wrapped(|ui| {
            self.button(ui, "⏮", UiCommand::Restart, true);
            self.button(ui, "⏪", UiCommand::StepBack, true);
            self.button(ui, if player.paused { " ▶ " } else { " ⏸ " }, UiCommand::Pause, true);
            self.button(ui, "⏩", UiCommand::StepOn, true);
            let [length, time] = timeline::length_and_time(&workspace.document, player);
            ui.monospace(format!("{time:5.2} /"));
            let mut typed = length;
            let is_free =
                workspace.document.effect.timeline.is_none_or(|timeline| !timeline.looping);
            let field = DragValue::new(&mut typed)
                .range(0.1..=3600.0)
                .clamp_existing_to_range(false)
                .speed(0.1)
                .max_decimals(1)
                .suffix(" s");
            if ui.add_enabled(is_free, field).on_hover_text("The timeline's length").changed() {
                player.length = typed;
            }
            ui.checkbox(&mut player.looping, "Loop");
            ui.add(
                DragValue::new(&mut player.speed)
                    .range(0.05..=4.0)
                    .speed(0.01)
                    .prefix("Speed ")
                    .suffix("×"),
            );
            let copies = ui.add(
                DragValue::new(&mut player.copies)
                    .range(1..=MOST_COPIES)
                    .speed(0.3)
                    .prefix("Instances "),
            );
            if copies.changed()
                && let Err(error) = player.add_copies()
            {
                workspace.notices.set_status(format!("There is no room for more: {error}"));
            }
        });
        timeline::show(ui, &mut workspace.document, player);
        ui.add_space(4.0);
    }
}
