//! Everything in the window but the inspector.

mod bars;
mod chooser;
mod command;
mod dialog;
mod gizmos;
mod handles;
mod host;
mod list;
mod stats;
mod timeline;
mod viewport;
mod wireframes;

use std::path::{Path, PathBuf};

use egui::{CentralPanel, CollapsingHeader, Panel, ScrollArea, Ui};
use motes::{Error, effect::Image};

use super::inspector::{self, Textures};
use super::{
    export::Export,
    preview::Preview,
    workspace::{Request, Workspace},
};
use crate::{files, framebuffer, output, platform::Job, platform::disk};
use command::UiCommand;
use dialog::{Dialog, DialogOutcome};
use handles::Handles;
use host::HostPanel;
use wireframes::Wireframes;

/// A window narrower than `NARROW` points has no side panels. One smaller than `TINY` has only the picture.
const NARROW: f32 = 760.0;
const TINY: egui::Vec2 = egui::vec2(400.0, 280.0);

#[derive(Default)]
pub struct Panels {
    pub quit: bool,
    /// Whether the side panels are hidden.
    hide_side_panels: bool,
    search: String,
    wireframes: Wireframes,
    handles: Handles,
    host: HostPanel,
    textures: Textures,
    /// The export that is running.
    export: Option<Export>,
    /// A picture that is on its way from the GPU, and the file that it is for.
    screenshot: Job<(PathBuf, Result<Image, Error>)>,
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
        self.textures.update(ui.ctx(), workspace);
        self.take_keys(ui, workspace);
        let room = ui.available_size();
        if room.x >= TINY.x && room.y >= TINY.y {
            Panel::top("tools").show(ui, |ui| self.toolbar(ui, workspace, preview));

            if room.x >= NARROW && !self.hide_side_panels {
                // The inspector comes first, so that a typed value is taken before a click selects another part.
                Panel::right("inspector")
                    .default_size(390.0)
                    .size_range(280.0..=room.x / 2.0)
                    .show(ui, |ui| {
                        ScrollArea::both()
                            .auto_shrink(false)
                            .show(ui, |ui| inspector::show(ui, workspace, &self.textures));
                    });
                Panel::left("outline")
                    .default_size(230.0)
                    .size_range(170.0..=room.x / 3.0)
                    .show(ui, |ui| self.left_panel(ui, workspace, preview));
            }
            Panel::bottom("transport").show(ui, |ui| self.transport(ui, workspace, preview));
        }
        CentralPanel::no_frame().show(ui, |ui| self.viewport(ui, picture, workspace, preview));

        match self.dialog.as_mut().and_then(|dialog| dialog.show(ui, workspace, preview)) {
            Some(DialogOutcome::Quit) => self.quit = true,
            Some(DialogOutcome::Done) => self.dialog = None,
            Some(DialogOutcome::Exporting(export)) => {
                (self.dialog, self.export) = (None, Some(export))
            }
            None => {}
        }
        self.finish_export(workspace);
        self.finish_screenshot(workspace);
        // A drag is one edit, however long it takes, and so is the typing of an expression.
        if !ui.input(|input| input.pointer.any_down()) && !ui.ctx().text_edit_focused() {
            workspace.document.end_edit();
            preview.update_length();
        }
        for command in std::mem::take(&mut self.commands) {
            if let Err(error) = self.run_command(ui, command, workspace, preview) {
                self.dialog = Some(Dialog::Failure(output::describe(&error)));
            }
            ui.ctx().request_repaint();
        }
        self.typing =
            self.dialog.is_some() || ui.ctx().any_popup_open() || ui.ctx().text_edit_focused();
    }

    fn take_keys(&mut self, ui: &Ui, workspace: &mut Workspace) {
        if !self.typing {
            // A drag holds the index of a part, so no key may change the effect under it.
            let is_dragging = ui.input(|input| input.pointer.any_down());
            self.commands.extend(command::pressed(ui, |command| !(is_dragging && command.edits())));
            if !is_dragging {
                command::paste(ui, workspace);
            }
        } else if self.dialog.is_none() {
            let saves = command::pressed(ui, |command| {
                matches!(command, UiCommand::Save | UiCommand::SaveAs)
            });
            if !saves.is_empty() {
                // The field then gives up its text in this frame, before the command runs.
                ui.memory_mut(egui::Memory::stop_text_input);
            }
            self.commands.extend(saves);
        }
    }

    fn left_panel(&mut self, ui: &mut Ui, workspace: &mut Workspace, preview: &mut Preview) {
        let tallest = ui.available_height() / 4.0;
        Panel::bottom("playing").frame(egui::Frame::NONE).show(ui, |ui| {
            let selected = workspace.document.selection();
            let host = CollapsingHeader::new("As a host").show_unindented(ui, |ui| {
                let area = ScrollArea::vertical().max_height(tallest).min_scrolled_height(tallest);
                area.show(ui, |ui| self.host.show(ui, preview, selected, &self.textures)).inner
            });
            if let Some(Err(error)) = host.body_returned {
                workspace.notices.set_status(error.to_string());
            }
            stats::show(ui, preview);
        });
        // Someone who opens one effect wants its outline, and someone who opens many wants their list.
        let effects =
            CollapsingHeader::new("Effects").default_open(workspace.sources[0].names().len() > 1);
        effects.show_unindented(ui, |ui| list::show(ui, workspace, &mut self.search, tallest));
        ui.separator();
        let outline = ScrollArea::vertical().id_salt("outline").auto_shrink(false);
        let id = (workspace.document.source, workspace.document.name.clone());
        let asked = ui.push_id(id, |ui| {
            outline
                .show(ui, |ui| {
                    inspector::outline::show(ui, &mut workspace.document, &preview.stats.parts)
                })
                .inner
        });
        self.commands.extend(asked.inner.map(UiCommand::Part));
    }

    fn finish_export(&mut self, workspace: &mut Workspace) {
        let Some(export) = &mut self.export else { return };
        match export.finish(|| workspace.inputs()) {
            Ok(false) => return,
            Ok(true) => workspace.notices.set_status(format!("Saved {}", export.path.display())),
            Err(error) => self.dialog = Some(Dialog::Failure(output::describe(&error))),
        }
        self.export = None;
    }

    /// Saves the picture that was asked for, if it has arrived. When the editor is to quit, this waits for it.
    pub fn finish_screenshot(&mut self, workspace: &mut Workspace) {
        let Some((path, picture)) = self.screenshot.take(self.quit) else { return };
        match files::write_png(&path, &workspace.inputs(), || framebuffer::opaque(&picture?)) {
            Ok(()) => workspace.notices.set_status(format!("Saved {}", path.display())),
            Err(error) => self.dialog = Some(Dialog::Failure(output::describe(&error))),
        }
    }

    /// An image goes to a texture's slot, and anything else is opened.
    pub fn drop_file(&mut self, path: &Path, workspace: &mut Workspace) {
        if image::ImageFormat::from_path(path).is_err() {
            return workspace.request(Request::Open(path.into()));
        }
        let folder = workspace
            .document
            .file
            .as_deref()
            .and_then(|file| disk::canonicalize(&files::folder_of(file)).ok());
        let Some(name) = folder
            .zip(disk::canonicalize(path).ok())
            .and_then(|(folder, path)| pathdiff::diff_paths(path, folder))
        else {
            return workspace.notices.set_status(
                "Save the effect first, so that the image can be found from its file.",
            );
        };
        self.textures.drop_image(name.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"));
    }

    pub fn ask_to_quit(&mut self, workspace: &Workspace) {
        match workspace.edited().next().is_some() || self.export.is_some() {
            true => {
                self.dialog =
                    Some(Dialog::Quit(self.export.as_ref().map(|export| export.path.clone())))
            }
            false => self.quit = true,
        }
    }
}
