//! Modal dialogs.

use std::path::{Path, PathBuf};

use anyhow::Result;
use egui::{ComboBox, DragValue, Key, Modal, ScrollArea, Ui};

use super::{chooser::FileChooser, command::COMMANDS, timeline};

use crate::view::export::{Export, ExportSettings, flipbook_effect_path};
use crate::view::preview::Preview;
use crate::view::workspace::{EMPTY, Request, Workspace};
use crate::{output, platform::disk};

const MOUSE: [(&str, &str); 7] = [
    ("Drag", "Orbit"),
    ("Right drag, Shift+drag", "Pan"),
    ("Scroll", "Zoom"),
    ("Drag the ring", "Move the effect"),
    ("Drop a file or a folder", "Open it"),
    ("Drop an image", "Use it in the selected renderer"),
    ("Drag a part in the outline", "Reorder it"),
];

const REPLACE: &str = "Replace";

pub enum Dialog {
    /// The file, and the gallery's effect to start from, if any.
    New(FileChooser, Option<String>),
    Export(FileChooser, ExportSettings),
    Open(FileChooser),
    SaveAs(FileChooser),
    /// A file, and what saving to it would destroy.
    Overwrite(PathBuf, String),
    Failure(String),
    Help,
    /// Has the path of any export that is still running.
    Quit(Option<PathBuf>),
}

pub enum DialogOutcome {
    Done,
    Exporting(Export),
    Quit,
}

impl Dialog {
    pub fn open(workspace: &Workspace) -> Self {
        Self::Open(FileChooser::beside(workspace, "", &["ron", "particle", "pu"]))
    }

    pub fn new_effect(workspace: &Workspace) -> Self {
        Self::New(FileChooser::beside(workspace, "untitled.ron", &["ron"]), None)
    }

    pub fn save_as(workspace: &Workspace) -> Self {
        Self::SaveAs(FileChooser::beside(workspace, &workspace.document.file_name("ron"), &["ron"]))
    }

    pub fn export(workspace: &Workspace, preview: &Preview) -> Self {
        let [length, _] = timeline::length_and_time(&workspace.document, &preview.player);
        let seconds = (length.min(4.0) * 100.0).ceil() / 100.0;
        let settings = ExportSettings {
            is_flipbook: false,
            size: [640, 480],
            seconds,
            fps: 25,
            grid: [8, 8],
            loops: false,
        };
        Self::Export(
            FileChooser::beside(
                workspace,
                &workspace.document.file_name("gif"),
                &["gif", "apng", "png"],
            ),
            settings,
        )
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

    pub fn show(
        &mut self,
        ui: &Ui,
        workspace: &mut Workspace,
        preview: &Preview,
    ) -> Option<DialogOutcome> {
        let modal = Modal::new(egui::Id::unique("dialog")).show(ui.ctx(), |ui| {
            ui.set_width((ui.ctx().content_rect().width() - 40.0).clamp(100.0, 480.0));
            let choices = self.contents(ui, workspace);
            ui.separator();
            // A choice that destroys work takes a click, or Tab and then Enter. Enter alone does not make it.
            let entered = ui.input(|input| input.key_pressed(Key::Enter))
                && !matches!(self, Self::Quit(_) | Self::Overwrite(..))
                && choices[0] != REPLACE;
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
            (Some(0), Self::Quit(_)) => return Some(DialogOutcome::Quit),
            (Some(0), Self::Open(chooser)) => {
                workspace.request(Request::Open(chooser.path()));
                Ok(None)
            }
            (Some(0), Self::SaveAs(chooser)) => Self::save_to(ron_path(chooser), workspace),
            (Some(0), Self::New(chooser, gallery_name)) => {
                let text = gallery_name
                    .as_ref()
                    .and_then(|name| workspace.gallery()?.text_of(name))
                    .unwrap_or(EMPTY)
                    .to_owned();
                workspace.create(&ron_path(chooser), &text).map(|()| None)
            }
            (Some(0), Self::Export(chooser, settings)) => {
                match Export::start(*settings, chooser.path(), workspace, preview) {
                    Ok(export) => return Some(DialogOutcome::Exporting(export)),
                    Err(error) => Err(error),
                }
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
            Self::New(chooser, gallery_name) => {
                ui.heading("Start a new effect");
                ComboBox::from_label("to start from")
                    .selected_text(gallery_name.as_deref().unwrap_or("Nothing"))
                    .height(320.0)
                    .show_ui(ui, |ui| {
                        ui.selectable_value(gallery_name, None, "Nothing");
                        for name in workspace.gallery().iter().flat_map(|gallery| gallery.names()) {
                            ui.selectable_value(gallery_name, Some(name.into()), name);
                        }
                    });
                chooser.show(ui);
                &["Create", "Cancel"]
            }
            Self::Export(chooser, settings) => {
                ui.heading("Export");
                export_settings(ui, settings, chooser);
                chooser.show(ui);
                let path = chooser.path();
                let replaces = disk::is_file(&path)
                    || (settings.is_flipbook && disk::is_file(&flipbook_effect_path(&path)));
                if replaces { &[REPLACE, "Cancel"] } else { &["Export", "Cancel"] }
            }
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
                ui.heading(&*overwrite_warning);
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
            Self::Quit(export) => {
                ui.heading("These are not saved");
                export
                    .iter()
                    .for_each(|path| drop(ui.label(format!("The export to {}", path.display()))));
                workspace.edited().for_each(|document| drop(ui.label(&document.name)));
                &["Quit without saving", "Cancel"]
            }
        }
    }
}

/// The chosen path, with `.ron` added to a bare name.
fn ron_path(chooser: &FileChooser) -> PathBuf {
    let path = chooser.path();
    if path.extension().is_none() && !disk::is_folder(&path) {
        path.with_extension("ron")
    } else {
        path
    }
}

fn export_settings(ui: &mut Ui, settings: &mut ExportSettings, chooser: &mut FileChooser) {
    let pair = |ui: &mut Ui, [a, b]: &mut [u32; 2], most: u32, unit: &str| {
        ui.add(DragValue::new(a).range(1..=most));
        ui.label("×");
        ui.add(DragValue::new(b).range(1..=most).suffix(unit));
    };
    ui.horizontal(|ui| {
        for (is_flipbook, label, extension, size) in
            [(false, "Animation", "gif", [640, 480]), (true, "Flipbook", "png", [128, 128])]
        {
            if ui.radio_value(&mut settings.is_flipbook, is_flipbook, label).changed() {
                settings.size = size;
                chooser.set_extension(extension);
            }
        }
    });
    ui.horizontal(|ui| {
        pair(ui, &mut settings.size, 8192, " pixels");
        ui.add(DragValue::new(&mut settings.seconds).range(0.01..=3600.0).speed(0.05).suffix(" s"));
        if settings.is_flipbook {
            pair(ui, &mut settings.grid, 64, " cells");
            ui.checkbox(&mut settings.loops, "Loop");
        } else {
            ui.add(DragValue::new(&mut settings.fps).range(1..=100).suffix(" frames a second"));
        }
    });
}

fn keys(ui: &mut Ui) {
    let named = |keys: &[_]| {
        keys.iter().map(|key| ui.ctx().format_shortcut(key)).collect::<Vec<_>>().join(",  ")
    };
    let available = COMMANDS.into_iter().filter(|(command, ..)| command.is_available());
    let keys: Vec<_> = available.map(|(_, keys, meaning)| (named(keys), meaning)).collect();
    for (input, meaning) in
        MOUSE.map(|(input, meaning)| (input.to_owned(), meaning)).into_iter().chain(keys)
    {
        ui.strong(input);
        ui.label(meaning);
        ui.end_row();
    }
}
