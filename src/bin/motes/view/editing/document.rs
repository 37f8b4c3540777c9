//! One system as it is being edited.

use std::path::PathBuf;

use egui::util::undoer::{Settings, Undoer};
use motes::{Diagnostic, Effect};

use super::{AttributeNames, Mutes, PartIndex, parts};

pub struct Document {
    /// The index of its library in `Workspace::sources`.
    pub source: usize,
    pub name: String,
    /// The file that it was loaded from, or `None` for a built-in effect.
    pub file: Option<PathBuf>,
    /// The effect as a `.ron` file beside `file` would hold it: images, meshes and code are only named, and not
    /// loaded.
    pub effect: Effect,
    pub mutes: Mutes,
    pub attribute_names: AttributeNames,
    /// The part that the inspector shows. With `None`, it shows the effect's own settings.
    pub selected: Option<PartIndex>,
    /// The diagnostics from loading `file`.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether `file` is yet to be written.
    pub is_new: bool,
    /// The `.ron` text that it was loaded from, whose comments and layout a save keeps. A script has none.
    pub text: Option<String>,
    /// The effect as it was last loaded or saved.
    pub on_disk: Effect,
    history: Undoer<Effect>,
}

impl Document {
    /// Starts to edit an effect that has no file.
    pub fn new(effect: Effect) -> Self {
        let mut history =
            Undoer::with_settings(Settings { max_undos: 1000, ..Settings::default() });
        history.add_undo(&effect);
        Self {
            source: 0,
            name: effect.name.clone(),
            file: None,
            on_disk: effect.clone(),
            effect,
            mutes: Mutes::default(),
            attribute_names: AttributeNames::default(),
            selected: None,
            diagnostics: Vec::new(),
            is_new: false,
            text: None,
            history,
        }
    }

    /// Adopts a fresh load of the file. If the file has changed, that replaces any edits, which undo can bring
    /// back. Returns whether edits were replaced.
    pub fn refresh(&mut self, fresh: Self) -> bool {
        let replaces = fresh.on_disk != self.on_disk && fresh.on_disk != self.effect;
        let loses_edits = replaces && self.is_edited();
        if replaces {
            self.end_edit();
            self.effect = fresh.effect;
            self.end_edit();
        }
        (self.source, self.name, self.file) = (fresh.source, fresh.name, fresh.file);
        (self.on_disk, self.diagnostics) = (fresh.on_disk, fresh.diagnostics);
        (self.is_new, self.text) = (fresh.is_new, fresh.text);
        loses_edits
    }

    /// Goes on from the document that this one is a saved copy of. Its history is kept unless the copy names its files by other
    /// paths, since the earlier states would not find theirs.
    pub fn continue_from(&mut self, mut original: Self) {
        (self.selected, self.mutes) = (original.selected, original.mutes);
        original.effect.name.clone_from(&self.effect.name);
        if original.effect == self.effect {
            self.history = original.history;
            self.end_edit();
        }
    }

    pub fn is_edited(&self) -> bool {
        self.is_new || self.effect != self.on_disk
    }

    /// The selected part, unless an undo or a reload has removed it.
    pub fn selection(&mut self) -> Option<PartIndex> {
        self.selected = self.selected.filter(|part| parts::exists(&mut self.effect, *part));
        self.selected
    }

    /// Ends an edit, which is then one step to undo.
    pub fn end_edit(&mut self) {
        // Feeding the state clears the redo history.
        self.history.feed_state(0.0, &self.effect);
        self.history.add_undo(&self.effect);
    }

    pub fn can_undo_and_redo(&self) -> [bool; 2] {
        [self.history.has_undo(&self.effect), self.history.has_redo(&self.effect)]
    }

    pub fn undo(&mut self) {
        self.effect = self.history.undo(&self.effect).unwrap_or(&self.effect).clone();
    }

    pub fn redo(&mut self) {
        self.effect = self.history.redo(&self.effect).unwrap_or(&self.effect).clone();
    }
}
