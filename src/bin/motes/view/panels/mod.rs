//! Everything in the window but the inspector.

mod bars;
mod chooser;
mod command;
mod dialog;
mod gizmos;
mod list;
mod outline;
mod stats;
mod viewport;

use egui::{CentralPanel, Panel, ScrollArea, Ui};

use super::{inspector, preview::Preview, workspace::Workspace};
use crate::output;
use command::UiCommand;
use dialog::{Dialog, DialogOutcome};
use outline::Outlines;

/// A window narrower than `NARROW` points has no side panels. One smaller than `TINY` has only the picture.
const NARROW: f32 = 760.0;
const TINY: egui::Vec2 = egui::vec2(400.0, 280.0);

#[derive(Default)]
pub struct Panels {
    pub quit: bool,
    /// Whether the side panels are hidden.
    hide_side_panels: bool,
    search: String,
    outlines: Outlines,
    dialog: Option<Dialog>,
    commands: Vec<UiCommand>,
    /// Whether a text field, a menu or a dialog had the keyboard when the last frame ended.
    typing: bool,
}

impl Panels {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        picture: egui::TextureId,
        workspace: &mut Workspace,
        preview: &mut Preview,
    ) {
        if !self.typing {
            self.commands.extend(command::pressed(ui));
        }
        let room = ui.available_size();
        if room.x >= TINY.x && room.y >= TINY.y {
            Panel::top("tools").show(ui, |ui| self.toolbar(ui, workspace, preview));
            Panel::bottom("transport").show(ui, |ui| self.transport(ui, workspace, preview));
            if room.x >= NARROW && !self.hide_side_panels {
                Panel::left("systems").default_size(190.0).size_range(140.0..=room.x / 3.0).show(
                    ui,
                    |ui| {
                        Panel::bottom("stats")
                            .frame(egui::Frame::NONE)
                            .show(ui, |ui| stats::show(ui, preview));
                        list::show(ui, workspace, &mut self.search);
                    },
                );
                Panel::right("inspector")
                    .default_size(390.0)
                    .size_range(280.0..=room.x / 2.0)
                    .show(ui, |ui| {
                        ScrollArea::both()
                            .auto_shrink(false)
                            .show(ui, |ui| inspector::show(ui, workspace));
                    });
            }
        }
        CentralPanel::no_frame()
            .show(ui, |ui| viewport::show(ui, picture, self.outlines, workspace, preview));

        match self.dialog.as_mut().and_then(|dialog| dialog.show(ui, workspace)) {
            Some(DialogOutcome::Quit) => self.quit = true,
            Some(DialogOutcome::Done) => self.dialog = None,
            None => {}
        }
        // A drag is one edit, however long it takes.
        if !ui.input(|input| input.pointer.any_down()) {
            workspace.document.end_edit();
        }
        for command in std::mem::take(&mut self.commands) {
            if let Err(error) = self.run_command(command, workspace, preview) {
                self.dialog = Some(Dialog::Failure(output::describe(&error)));
            }
            ui.ctx().request_repaint();
        }
        self.typing =
            self.dialog.is_some() || ui.ctx().any_popup_open() || ui.ctx().text_edit_focused();
    }

    pub fn ask_to_quit(&mut self, workspace: &Workspace) {
        match workspace.edited().next() {
            Some(_) => self.dialog = Some(Dialog::Quit),
            None => self.quit = true,
        }
    }
}
