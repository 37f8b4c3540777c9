//! One system as it is being edited.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use egui::util::undoer::{Settings, Undoer};
use motes::{Diagnostic, Effect, Library, Loaded};

use super::{Mutes, OpenLibrary, PartIndex, parts, ron_options};
use crate::convert::relocate;
use crate::files::{self, InputFiles};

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
    /// The part that the inspector shows. With `None`, it shows the effect's own settings.
    pub selected: Option<PartIndex>,
    /// The diagnostics from loading `file`.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether `file` is yet to be written.
    pub is_new: bool,
    /// The `.ron` text that it was loaded from, whose comments and layout a save keeps. A script has none.
    text: Option<String>,
    on_disk: Effect,
    history: Undoer<Effect>,
}

/// Writes `effect` as the text of `file` and loads that, so that what plays is exactly what would be saved.
pub fn load_as_saved(file: Option<&Path>, effect: &Effect, library: &Library) -> Result<Loaded> {
    Ok(library.load_ron(file.unwrap_or(Path::new("effect")), &effect.to_ron()?)?)
}

impl Document {
    pub fn load(sources: &[OpenLibrary], source: usize, name: Option<&str>) -> Result<Self> {
        let OpenLibrary { path, library, draft, .. } = &sources[source];
        let Loaded { mut effect, diagnostics, .. } = sources[source].load(name)?;
        let file =
            path.as_deref().map(|path| library.path_of(&effect.name).unwrap_or(path).to_owned());
        let text = draft.as_deref().or(library.text_of(&effect.name)).map(str::to_owned);
        if let Some(script) = file.as_ref().filter(|file| !files::has_extension(file, "ron")) {
            relocate(&mut effect, script)?;
        }
        effect
            .materials_mut()
            .flat_map(motes::effect::Material::textures_mut)
            .for_each(|texture| (texture.path, texture.image) = (None, None));
        effect.meshes_mut().for_each(|mesh| (mesh.path, mesh.surface) = (None, None));
        effect.customs_mut().for_each(|custom| custom.code = custom.code.name.clone().into());
        for shader in effect.passes_mut().flat_map(|pass| &mut pass.shader) {
            shader.code = shader.code.name.clone().into();
        }

        let mut history =
            Undoer::with_settings(Settings { max_undos: 1000, ..Settings::default() });
        history.add_undo(&effect);
        let (name, on_disk) = (effect.name.clone(), effect.clone());
        Ok(Self {
            source,
            name,
            file,
            effect,
            mutes: Mutes::default(),
            selected: None,
            is_new: draft.is_some(),
            text,
            diagnostics,
            on_disk,
            history,
        })
    }

    #[cfg(test)]
    pub fn of(effect: Effect) -> Self {
        let (name, on_disk, history, mutes) =
            ("effect".into(), effect.clone(), Undoer::default(), Mutes::default());
        Self {
            source: 0,
            name,
            file: None,
            effect,
            mutes,
            selected: None,
            diagnostics: Vec::new(),
            is_new: false,
            text: None,
            on_disk,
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

    /// The file that Save writes to. A script or a built-in effect has none.
    pub fn own_file(&self) -> Option<&Path> {
        self.file.as_deref().filter(|file| files::expect_extension(file, "ron").is_ok())
    }

    pub fn is_at(&self, path: &Path) -> bool {
        self.own_file().is_some_and(|file| files::is_same_path(file, path))
    }

    /// The effect with its muted parts, and with the names by which a file at `path` finds its textures and meshes.
    pub fn relocated(&self, path: &Path, library: &Library) -> Result<Effect> {
        let Ok(Loaded { mut effect, .. }) =
            load_as_saved(self.file.as_deref(), &self.effect, library)
        else {
            bail!("the effect has an error, so it would not open again; fix that, or undo");
        };
        if !self.is_at(path) {
            relocate(&mut effect, path)?;
        }
        Ok(effect)
    }

    pub fn save(&mut self, path: &Path, inputs: &InputFiles, library: &Library) -> Result<()> {
        files::expect_extension(path, "ron")?;
        let (mut effect, in_place) = (self.relocated(path, library)?, self.is_at(path));
        // An unnamed effect takes its file's name, which keeps a copy distinct from the original.
        let written = self
            .text
            .as_ref()
            .filter(|_| in_place)
            .and_then(|text| ron_options().from_str::<Effect>(text).ok());
        effect.name = written.map(|written| written.name).unwrap_or_default();
        let text =
            self.text.as_ref().map_or_else(|| effect.to_ron(), |text| effect.update_ron(text))?;
        let old =
            in_place.then(|| std::fs::read_to_string(path).ok()).flatten().unwrap_or_default();
        let mark = if old.starts_with('\u{feff}') { "\u{feff}" } else { "" };
        let lines = if old.contains("\r\n") { text.replace('\n', "\r\n") } else { text.clone() };
        files::write(path, inputs, |file| Ok(write!(file, "{mark}{lines}")?))?;
        (self.on_disk, self.text, self.is_new) = (self.effect.clone(), Some(text), false);
        Ok(())
    }
}
