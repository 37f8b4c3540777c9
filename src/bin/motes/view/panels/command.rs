//! What buttons and keys do.

use std::path::PathBuf;

use anyhow::Result;
use egui::{Key, KeyboardShortcut, Modifiers, Ui};

use super::{Panels, dialog::Dialog, list};
use crate::view::{stage::Stage, workspace::Workspace};

#[derive(Clone, Copy, PartialEq)]
pub enum Command {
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

/// One with Shift comes before its twin without, which would take its key too.
pub const COMMANDS: [(Command, &[KeyboardShortcut], &str); 17] = [
    (Command::Open, &[control(Key::O)], "Open a file or a folder"),
    (Command::SaveAs, &[control_shift(Key::S)], "Save as another .ron file"),
    (Command::Save, &[control(Key::S)], "Save"),
    (Command::Redo, &[control_shift(Key::Z), control(Key::Y)], "Redo"),
    (Command::Undo, &[control(Key::Z)], "Undo"),
    (Command::Reload, &[plain(Key::F5)], "Reload, even with something missing"),
    (Command::Pause, &[plain(Key::Space)], "Play or pause"),
    (Command::Restart, &[plain(Key::R)], "Restart"),
    (Command::StepBack, &[plain(Key::Comma)], "One step back"),
    (Command::StepOn, &[plain(Key::Period)], "One step on"),
    (Command::Previous, &[plain(Key::ArrowUp), plain(Key::ArrowLeft)], "Previous system"),
    (Command::Next, &[plain(Key::ArrowDown), plain(Key::ArrowRight)], "Next system"),
    (Command::Frame, &[plain(Key::F)], "Frame the effect"),
    (Command::Panels, &[plain(Key::H)], "Hide or show the side panels"),
    (Command::Screenshot, &[plain(Key::F12)], "Save the picture as a .png"),
    (Command::Help, &[plain(Key::F1)], "List the keys"),
    (Command::Quit, &[control(Key::Q), plain(Key::Q), plain(Key::Escape)], "Quit"),
];

pub fn pressed(ui: &Ui) -> Vec<Command> {
    let is_pressed = |keys: &[KeyboardShortcut]| {
        ui.input_mut(|input| keys.iter().any(|key| input.consume_shortcut(key)))
    };
    COMMANDS.iter().filter(|(_, keys, _)| is_pressed(keys)).map(|own| own.0).collect()
}

impl Panels {
    /// A button whose tooltip names its key.
    pub(super) fn button(&mut self, ui: &mut Ui, label: &str, command: Command, enabled: bool) {
        let mut response = ui.add_enabled(enabled, egui::Button::new(label));
        for (_, keys, meaning) in COMMANDS.iter().filter(|own| own.0 == command) {
            response = response
                .on_hover_text(format!("{meaning} ({})", ui.ctx().format_shortcut(&keys[0])));
        }
        self.commands.extend(response.clicked().then_some(command));
    }

    pub(super) fn obey(
        &mut self,
        command: Command,
        workspace: &mut Workspace,
        stage: &mut Stage,
    ) -> Result<()> {
        match command {
            Command::Open => self.dialog = Some(Dialog::open(workspace)),
            Command::Save if workspace.document.own_file().is_some() => {
                self.dialog = Dialog::save(workspace)?
            }
            Command::Save | Command::SaveAs => self.dialog = Some(Dialog::save_as(workspace)),
            Command::Undo => workspace.document.undo(),
            Command::Redo => workspace.document.redo(),
            Command::Reload => {
                (0..workspace.sources.len()).for_each(|source| workspace.reload(source, true))
            }
            Command::Pause => stage.player.paused ^= true,
            Command::Restart => stage.player.seek(0.0),
            Command::StepBack | Command::StepOn => {
                stage.player.take_step(command == Command::StepOn)
            }
            Command::Previous => list::skip(workspace, &self.search, -1),
            Command::Next => list::skip(workspace, &self.search, 1),
            Command::Frame => stage.frame_all()?,
            Command::Panels => self.bare ^= true,
            Command::Screenshot => {
                let name = |nth| PathBuf::from(format!("motes-{nth}.png"));
                let path = (1..u32::MAX).map(name).find(|path| !path.exists()).unwrap_or_default();
                stage.save_picture(&path, &workspace.inputs())?;
                workspace.notices.tell(format!("Saved {}", path.display()));
            }
            Command::Help => self.dialog = Some(Dialog::Help),
            Command::Quit => self.ask_to_quit(workspace),
        }
        Ok(())
    }
}
