//! What buttons and keys do.

use std::path::PathBuf;

use anyhow::Result;
use egui::{Key, KeyboardShortcut, Modifiers, Ui};

use super::{Panels, dialog::Dialog, handles::HandleMode, list};
use crate::view::editing::{Document, List, parts};
use crate::view::inspector::outline::PartCommand;
use crate::view::preview::Preview;
use crate::view::workspace::{Request, Workspace};
use crate::{files, platform};

#[derive(Clone, Copy, PartialEq)]
pub enum UiCommand {
    New,
    Export,
    Part(PartCommand),
    Handles(HandleMode),
    Open,
    SaveAs,
    Save,
    Redo,
    Undo,
    Reload,
    Pause,
    Restart,
    StepBack,
    StepOn,
    Previous,
    Next,
    Frame,
    Panels,
    Screenshot,
    Help,
    Quit,
}

const fn plain(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::NONE, key)
}

const fn control(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND, key)
}

const fn control_shift(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), key)
}

/// A shortcut with Shift must come before the same one without, which would match it too.
pub const COMMANDS: [(UiCommand, &[KeyboardShortcut], &str); 25] = [
    (UiCommand::New, &[control(Key::N)], "Start a new effect"),
    (UiCommand::Open, &[control(Key::O)], "Open a file or a folder"),
    (UiCommand::SaveAs, &[control_shift(Key::S)], "Save as another .ron file"),
    (UiCommand::Save, &[control(Key::S)], "Save"),
    (UiCommand::Export, &[control(Key::E)], "Export an animation or a flipbook"),
    (UiCommand::Part(PartCommand::Duplicate), &[control(Key::D)], "Duplicate the selected part"),
    (
        UiCommand::Part(PartCommand::Copy),
        &[control(Key::C)],
        "Copy it as RON, to paste into any effect",
    ),
    (UiCommand::Part(PartCommand::Remove), &[plain(Key::Delete)], "Remove it"),
    (UiCommand::Handles(HandleMode::Move), &[plain(Key::Num1)], "Its handles move it"),
    (UiCommand::Handles(HandleMode::Turn), &[plain(Key::Num2)], "They turn it"),
    (UiCommand::Handles(HandleMode::Size), &[plain(Key::Num3)], "They size it"),
    (UiCommand::Redo, &[control_shift(Key::Z), control(Key::Y)], "Redo"),
    (UiCommand::Undo, &[control(Key::Z)], "Undo"),
    (UiCommand::Reload, &[plain(Key::F5)], "Reload, even with something missing"),
    (UiCommand::Pause, &[plain(Key::Space)], "Play or pause"),
    (UiCommand::Restart, &[plain(Key::R)], "Restart"),
    (UiCommand::StepBack, &[plain(Key::Comma)], "One step back"),
    (UiCommand::StepOn, &[plain(Key::Period)], "One step on"),
    (UiCommand::Previous, &[plain(Key::ArrowUp), plain(Key::ArrowLeft)], "Previous system"),
    (UiCommand::Next, &[plain(Key::ArrowDown), plain(Key::ArrowRight)], "Next system"),
    (UiCommand::Frame, &[plain(Key::F)], "Frame the effect"),
    (UiCommand::Panels, &[plain(Key::H)], "Hide or show the side panels"),
    (UiCommand::Screenshot, &[plain(Key::F12)], "Save the picture as a .png"),
    (UiCommand::Help, &[plain(Key::F1)], "List the keys"),
    (UiCommand::Quit, &[control(Key::Q), plain(Key::Q), plain(Key::Escape)], "Quit"),
];

impl UiCommand {
    pub fn is_available(self) -> bool {
        platform::window::IS_NATIVE || !matches!(self, Self::Export | Self::Quit)
    }

    /// Whether it changes the effect, or chooses another.
    pub fn edits(self) -> bool {
        matches!(
            self,
            Self::Part(_) | Self::Undo | Self::Redo | Self::Reload | Self::Previous | Self::Next
        )
    }
}

/// The commands whose keys were pressed. The keys of those that are not `is_allowed` are left for the widgets.
pub fn pressed(ui: &Ui, is_allowed: impl Fn(UiCommand) -> bool) -> Vec<UiCommand> {
    let is_pressed = |keys: &[KeyboardShortcut]| {
        ui.input_mut(|input| keys.iter().any(|key| input.consume_shortcut(key)))
    };
    // The window reports the system's key for copying as an event of its own.
    let copy = ui
        .input(|input| input.events.contains(&egui::Event::Copy))
        .then_some(UiCommand::Part(PartCommand::Copy));
    COMMANDS
        .iter()
        .filter(|(command, keys, _)| {
            command.is_available() && is_allowed(*command) && is_pressed(keys)
        })
        .map(|entry| entry.0)
        .chain(copy.filter(|copy| is_allowed(*copy)))
        .collect()
}

pub fn paste(ui: &Ui, workspace: &mut Workspace) {
    let text = |event: &egui::Event| {
        if let egui::Event::Paste(text) = event { Some(text.clone()) } else { None }
    };
    let Some(text) = ui.input(|input| input.events.iter().find_map(text)) else { return };
    let (selected, document) = (workspace.document.selection(), &mut workspace.document);
    match parts::paste(&mut document.effect, selected, &text) {
        Ok(part) => document.selected = Some(part),
        Err(error) => workspace.notices.set_status(format!("Cannot paste: {error}.")),
    }
}

fn run_on_selection(ui: &Ui, command: PartCommand, document: &mut Document) -> Result<()> {
    let Some(part) = document.selection() else { return Ok(()) };
    match command {
        PartCommand::Duplicate => {
            document.selected = Some(parts::duplicate(&mut document.effect, part)?)
        }
        PartCommand::Copy => ui.ctx().copy_text(parts::copy(&mut document.effect, part)?),
        PartCommand::Remove => {
            parts::remove(&mut document.effect, part);
            document.selected = parts::template_of(part)
                .map(|template| (List::Templates, template))
                .filter(|template| *template != part);
        }
    }
    Ok(())
}

impl Panels {
    /// A button whose tooltip names its key.
    pub(super) fn button(&mut self, ui: &mut Ui, label: &str, command: UiCommand, enabled: bool) {
        if !command.is_available() {
            return;
        }
        let mut response = ui.add_enabled(enabled, egui::Button::new(label));
        for (_, keys, meaning) in COMMANDS.iter().filter(|entry| entry.0 == command) {
            response = response
                .on_hover_text(format!("{meaning} ({})", ui.ctx().format_shortcut(&keys[0])));
        }
        self.commands.extend(response.clicked().then_some(command));
    }

    pub(super) fn run_command(
        &mut self,
        ui: &Ui,
        command: UiCommand,
        workspace: &mut Workspace,
        preview: &mut Preview,
    ) -> Result<()> {
        match command {
            UiCommand::New => self.dialog = Some(Dialog::new_effect(workspace)),
            UiCommand::Export if self.export.is_some() => {}
            UiCommand::Export => self.dialog = Some(Dialog::export(workspace, preview)),
            UiCommand::Part(command) => run_on_selection(ui, command, &mut workspace.document)?,
            UiCommand::Handles(mode) => self.handles.mode = mode,
            UiCommand::Open => self.dialog = Some(Dialog::open(workspace)),
            UiCommand::Save if workspace.document.own_file().is_some() => {
                self.dialog = Dialog::save(workspace)?
            }
            UiCommand::Save | UiCommand::SaveAs => self.dialog = Some(Dialog::save_as(workspace)),
            UiCommand::Undo => workspace.document.undo(),
            UiCommand::Redo => workspace.document.redo(),
            UiCommand::Reload => (0..workspace.sources.len())
                .for_each(|source| workspace.request(Request::Reload { source, is_forced: true })),
            UiCommand::Pause => preview.player.paused ^= true,
            UiCommand::Restart => preview.player.seek(0.0),
            UiCommand::StepBack | UiCommand::StepOn => {
                preview.player.take_step(command == UiCommand::StepOn)
            }
            UiCommand::Previous => list::skip(workspace, &self.search, -1),
            UiCommand::Next => list::skip(workspace, &self.search, 1),
            UiCommand::Frame => preview.frame_all()?,
            UiCommand::Panels => self.hide_side_panels ^= true,
            UiCommand::Screenshot if self.screenshot.is_busy() => {}
            UiCommand::Screenshot => {
                let name = |nth| PathBuf::from(format!("motes-{nth}.png"));
                let path =
                    (1..u32::MAX).map(name).find(|path| !files::exists(path)).unwrap_or_default();
                let picture = preview.read_picture()?;
                self.screenshot = platform::Job::start_async(async move || (path, picture.await));
            }
            UiCommand::Help => self.dialog = Some(Dialog::Help),
            UiCommand::Quit => self.ask_to_quit(workspace),
        }
        Ok(())
    }
}
