//! Modal dialogs.

use std::path::{Path, PathBuf};

use anyhow::Result;
use egui::{Key, Modal, ScrollArea, Ui};

use super::{chooser::FileChooser, command::COMMANDS};
use crate::{output, view::workspace::Workspace};

const MOUSE: [(&str, &str); 5] = [
    ("Drag", "Orbit"),
    ("Right drag, Shift+drag", "Pan"),
    ("Scroll", "Zoom"),
    ("Drag the ring", "Move the effect"),
    ("Drop a file or a folder", "Open it"),
];

pub enum Dialog {
    Open(FileChooser),
    SaveAs(FileChooser),
    /// A file, and what saving to it would destroy.
    Overwrite(PathBuf, &'static str),
    Failure(String),
    Help,
    Quit,
}

pub enum DialogOutcome {
    Done,
    Quit,
}

impl Dialog {
    pub fn open(workspace: &Workspace) -> Self {
        Self::Open(FileChooser::beside(workspace, "", &["ron", "particle", "pu"]))
    }

    pub fn save_as(workspace: &Workspace) -> Self {
        let name = workspace.document.name.replace(|c: char| !c.is_alphanumeric() && c != '_', "-");
        Self::SaveAs(FileChooser::beside(workspace, &format!("{name}.ron"), &["ron"]))
    }

    /// Saves the document to its own file, unless there is something to ask first.
    pub fn save(workspace: &mut Workspace) -> Result<Option<Self>> {
        workspace
            .document
            .own_file()
            .map(Path::to_owned)
            .map_or(Ok(None), |path| Self::save_to(path, workspace))
    }

    fn save_to(path: PathBuf, workspace: &mut Workspace) -> Result<Option<Self>> {
        match workspace.overwrite_warning(&path) {
            Some(overwrite_warning) => Ok(Some(Self::Overwrite(path, overwrite_warning))),
            None => workspace.save(&path).map(|()| None),
        }
    }

    pub fn show(&mut self, ui: &Ui, workspace: &mut Workspace) -> Option<DialogOutcome> {
        let modal = Modal::new(egui::Id::unique("dialog")).show(ui.ctx(), |ui| {
            ui.set_width((ui.ctx().content_rect().width() - 40.0).clamp(100.0, 480.0));
            let choices = self.contents(ui, workspace);
            ui.separator();
            // A choice that destroys work takes a click, or Tab and then Enter. Enter alone does not make it.
            let entered = ui.input(|input| input.key_pressed(Key::Enter))
                && !matches!(self, Self::Quit | Self::Overwrite(..));
            ui.horizontal(|ui| {
                let buttons: Vec<_> = choices.iter().map(|label| ui.button(*label)).collect();
                buttons.iter().position(|button| button.clicked()).or(entered.then_some(0))
            })
            .inner
        });
        if modal.inner.is_none() {
            return modal.should_close().then_some(DialogOutcome::Done);
        }
        let next = match (modal.inner, &*self) {
            (Some(0), Self::Quit) => return Some(DialogOutcome::Quit),
            (Some(0), Self::Open(chooser)) => {
                workspace.open(&chooser.path());
                Ok(None)
            }
            (Some(0), Self::SaveAs(chooser)) => {
                let path = chooser.path();
                let bare = path.extension().is_none() && !path.is_dir();
                Self::save_to(if bare { path.with_extension("ron") } else { path }, workspace)
            }
            (Some(0), Self::Overwrite(path, _)) => workspace.save(path).map(|()| None),
            (Some(1), Self::Overwrite(..)) => Ok(Some(Self::save_as(workspace))),
            _ => Ok(None),
        };
        let next = next.unwrap_or_else(|error| Some(Self::Failure(output::describe(&error))));
        next.map_or(Some(DialogOutcome::Done), |next| {
            *self = next;
            None
        })
    }

    /// Shows the dialog's body, and returns the labels of its buttons.
    fn contents(&mut self, ui: &mut Ui, workspace: &Workspace) -> &'static [&'static str] {
        match self {
            Self::Open(chooser) => {
                ui.heading("Open a file or a folder");
                chooser.show(ui);
                &["Open", "Cancel"]
            }
            Self::SaveAs(chooser) => {
                ui.heading("Save as a .ron effect");
                chooser.show(ui);
                &["Save", "Cancel"]
            }
            Self::Overwrite(path, overwrite_warning) => {
                ui.heading(*overwrite_warning);
                ui.label(path.display().to_string());
                &["Save anyway", "Save as…", "Cancel"]
            }
            Self::Failure(message) => {
                ui.colored_label(ui.visuals().error_fg_color, &*message);
                &["Close"]
            }
            Self::Help => {
                ScrollArea::vertical()
                    .show(ui, |ui| egui::Grid::new("keys").striped(true).show(ui, keys));
                &["Close"]
            }
            Self::Quit => {
                ui.heading("These have edits that are not saved");
                workspace.edited().for_each(|document| drop(ui.label(&document.name)));
                &["Quit without saving", "Cancel"]
            }
        }
    }
}

fn keys(ui: &mut Ui) {
    let named = |keys: &[_]| {
        keys.iter().map(|key| ui.ctx().format_shortcut(key)).collect::<Vec<_>>().join(",  ")
    };
    let keys = COMMANDS.map(|(_, keys, meaning)| (named(keys), meaning));
    for (input, meaning) in
        MOUSE.map(|(input, meaning)| (input.to_owned(), meaning)).into_iter().chain(keys)
    {
        ui.strong(input);
        ui.label(meaning);
        ui.end_row();
    }
}
