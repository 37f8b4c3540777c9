//! Loads a document from its library, and saves it to a file.

use std::path::Path;

use anyhow::{Result, bail};
use motes::effect::Shape;
use motes::{Diagnostic, Effect, Library, Loaded};

use super::OpenLibrary;

use crate::files::{self, InputFiles};
use crate::view::editing::{Document, ron_options};
use crate::{platform::disk, relocate::relocate};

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
        effect.volumes_mut().for_each(|volume| (volume.path, volume.grid) = (None, None));
        for emitter in &mut effect.emitters {
            match &mut emitter.shape {
                Shape::Image { texture, .. } => (texture.path, texture.image) = (None, None),
                Shape::Cloud { points, .. } => *points = points.name.clone().into(),
                _ => {}
            }
        }
        effect.customs_mut().for_each(|custom| custom.code = custom.code.name.clone().into());
        for shader in effect.passes_mut().flat_map(|pass| &mut pass.shader) {
            shader.code = shader.code.name.clone().into();
        }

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
        let Ok(mut loaded) = load_as_saved(self.file.as_deref(), &self.effect, library) else {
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

    /// The diagnostics and the text that a file at `path` would have.
    pub fn saved_as(&self, path: &Path, library: &Library) -> Result<(Vec<Diagnostic>, String)> {
        let Loaded { mut effect, diagnostics, .. } = self.relocated(path, library)?;
        // An unnamed effect takes its file's name, which keeps a copy distinct from the original.
        let written = self
            .text
            .as_ref()
            .filter(|_| self.is_at(path))
            .and_then(|text| ron_options().from_str::<Effect>(text).ok());
        effect.name = written.map(|written| written.name).unwrap_or_default();
        Ok((
            diagnostics,
            self.text.as_ref().map_or_else(|| effect.to_ron(), |text| effect.update_ron(text))?,
        ))
    }

    pub fn save(&mut self, path: &Path, inputs: &InputFiles, library: &Library) -> Result<()> {
        files::expect_extension(path, "ron")?;
        let ((diagnostics, text), in_place) = (self.saved_as(path, library)?, self.is_at(path));
        let old = in_place
            .then(|| String::from_utf8(disk::read(path).ok()?).ok())
            .flatten()
            .unwrap_or_default();
        let mark = if old.starts_with('\u{feff}') { "\u{feff}" } else { "" };
        let lines = if old.contains("\r\n") { text.replace('\n', "\r\n") } else { text.clone() };
        files::write(path, inputs, |file| Ok(write!(file, "{mark}{lines}")?))?;
        // A file that is missing now must not count as lost at the next reload.
        self.diagnostics = diagnostics;
        (self.on_disk, self.text, self.is_new) = (self.effect.clone(), Some(text), false);
        Ok(())
    }
}
