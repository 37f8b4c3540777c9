//! Loads a document from its library, and saves it to a file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use motes::effect::{Code, Shape};
use motes::{Diagnostic, Effect, Library, Loaded, ron_options};

use super::OpenLibrary;

use crate::files::{self, InputFiles};
use crate::view::editing::{AttributeNames, Document};
use crate::{platform::disk, relocate::relocate};

/// Writes `effect` as the text of `file` and loads that, so that what plays is exactly what would be saved.
pub fn load_as_saved(
    file: Option<&Path>,
    effect: &Effect,
    names: &AttributeNames,
    library: &Library,
) -> Result<Loaded> {
    let path = file.unwrap_or(Path::new("effect"));
    Ok(library.load_ron_with_code(path, &effect.to_ron()?, |wgsl| names.update(wgsl, effect))?)
}

/// What saving a document writes.
pub struct SavedFiles {
    /// The diagnostics that the saved effect has.
    diagnostics: Vec<Diagnostic>,
    pub ron: String,
    /// The path and the text of each `.wgsl` file that needs an attribute's new name.
    pub code: Vec<(PathBuf, String)>,
}

/// Calls `visit` for the code of each custom affector and each fragment function.
fn for_each_code(effect: &mut Effect, mut visit: impl FnMut(&mut Code)) {
    effect.customs_mut().for_each(|custom| visit(&mut custom.code));
    effect
        .passes_mut()
        .flat_map(|pass| &mut pass.shader)
        .for_each(|shader| visit(&mut shader.code));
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
        effect.volumes_mut().for_each(|volume| (volume.path, volume.grid) = (None, None));
        for emitter in &mut effect.emitters {
            match &mut emitter.shape {
                Shape::Image { texture, .. } => (texture.path, texture.image) = (None, None),
                Shape::Cloud { points, .. } => *points = points.name.clone().into(),
                _ => {}
            }
        }
        for_each_code(&mut effect, |code| *code = code.name.clone().into());

        let mut document = Self::new(effect);
        (document.source, document.file, document.text) = (source, file, text);
        (document.is_new, document.diagnostics) = (draft.is_some(), diagnostics);
        Ok(document)
    }

    /// The file that Save writes to. A script or a built-in effect has none.
    pub fn own_file(&self) -> Option<&Path> {
        self.file.as_deref().filter(|file| files::expect_extension(file, "ron").is_ok())
    }

    pub fn is_at(&self, path: &Path) -> bool {
        self.own_file().is_some_and(|file| files::is_same_path(file, path))
    }

    /// The effect with its muted parts, and with the names by which a file at `path` finds its textures and meshes.
    pub fn relocated(&self, path: &Path, library: &Library) -> Result<Loaded> {
        let Ok(mut loaded) =
            load_as_saved(self.file.as_deref(), &self.effect, &self.attribute_names, library)
        else {
            bail!("the effect has an error, so it would not open again; fix that, or undo");
        };
        if !self.is_at(path) {
            relocate(&mut loaded.effect, path)?;
        }
        Ok(loaded)
    }

    /// A name for a file of this effect.
    pub fn file_name(&self, extension: &str) -> String {
        format!(
            "{}.{extension}",
            self.name.replace(|c: char| !c.is_alphanumeric() && c != '_', "-")
        )
    }

    /// Returns the new text of the `.wgsl` files of `effect` that use an attribute's old name. An effect that is
    /// saved under another name gets copies of them, since the original effect still needs the old ones.
    pub fn renamed_code(&self, effect: &mut Effect, path: &Path) -> Vec<(PathBuf, String)> {
        let mut renamed = BTreeMap::new();
        for_each_code(effect, |code| {
            let Some(file) = &code.path else { return };
            let Ok(Ok(old)) = disk::read(file).map(String::from_utf8) else { return };
            let new = self.attribute_names.update(&old, &self.effect);
            if new == old {
                return;
            } else if self.is_at(path) {
                renamed.insert(file.clone(), new);
                return;
            }
            let stem =
                |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            code.name = format!("{}-{}.wgsl", stem(path), stem(file));
            renamed.insert(path.with_file_name(&code.name), new);
        });
        renamed.into_iter().collect()
    }

    /// The files that saving to `path` would write.
    pub fn saved_as(&self, path: &Path, library: &Library) -> Result<SavedFiles> {
        let Loaded { mut effect, diagnostics, .. } = self.relocated(path, library)?;
        let code = self.renamed_code(&mut effect, path);
        // An unnamed effect takes its file's name, which keeps a copy distinct from the original.
        let written = self
            .text
            .as_ref()
            .filter(|_| self.is_at(path))
            .and_then(|text| ron_options().from_str::<Effect>(text).ok());
        effect.name = written.map(|written| written.name).unwrap_or_default();
        let ron =
            self.text.as_ref().map_or_else(|| effect.to_ron(), |text| effect.update_ron(text))?;
        Ok(SavedFiles { diagnostics, ron, code })
    }

    pub fn save(&mut self, path: &Path, inputs: &InputFiles, library: &Library) -> Result<()> {
        files::expect_extension(path, "ron")?;
        let (SavedFiles { diagnostics, ron: text, code }, in_place) =
            (self.saved_as(path, library)?, self.is_at(path));
        let old = in_place
            .then(|| String::from_utf8(disk::read(path).ok()?).ok())
            .flatten()
            .unwrap_or_default();
        let mark = if old.starts_with('\u{feff}') { "\u{feff}" } else { "" };
        let lines = if old.contains("\r\n") { text.replace('\n', "\r\n") } else { text.clone() };
        // The user has agreed to replace the code. Either every file can be written, or none is.
        code.iter().try_for_each(|(path, _)| files::check_output(path, &InputFiles::default()))?;
        files::write(path, inputs, |file| Ok(write!(file, "{mark}{lines}")?))?;
        for (path, wgsl) in code {
            files::write(&path, &InputFiles::default(), |file| {
                Ok(file.write_all(wgsl.as_bytes())?)
            })?;
        }
        // A file that is missing now must not count as lost at the next reload.
        self.diagnostics = diagnostics;
        (self.on_disk, self.text, self.is_new) = (self.effect.clone(), Some(text), false);
        Ok(())
    }
}
