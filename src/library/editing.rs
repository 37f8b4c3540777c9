//! What a tool needs to reload effects as their files change, and to edit them.

use std::path::{Path, PathBuf};

use super::file::FileContents;
use super::{Library, LoadError, Loaded};
use crate::formats::assets;
use crate::formats::ron::RonFile;
use crate::formats::source::SourceFile;

/// Methods for editors, and for reloading.
impl Library {
    /// The file that the system called `name` is loaded from.
    pub fn path_of(&self, name: &str) -> Option<&Path> {
        self.systems.get(name).map(|&(file, _)| self.files[file].path.as_path())
    }

    /// The text of the `.ron` file that the system called `name` is loaded from, with `\n` for every line end. A script has none.
    pub fn text_of(&self, name: &str) -> Option<&str> {
        match &self.files[self.systems.get(name)?.0].contents {
            FileContents::Ron(file) => Some(&file.start.file.text),
            _ => None,
        }
    }

    /// Every file that the library has read so far, or tried to read. Files are cached, so when one changes, open
    /// the library again and [replace](crate::Particles::replace) the effect.
    pub fn files_read(&self) -> Vec<PathBuf> {
        self.cache.index.files_read()
    }

    /// The names of the built-in textures, followed by those of the image files that the library can find.
    pub fn textures(&self) -> Vec<&str> {
        let mut images: Vec<_> = self.cache.index.names().filter(|n| assets::is_image(n)).collect();
        images.sort_unstable();
        images.dedup();
        assets::generated_names().chain(images).collect()
    }

    /// Loads the `text` of a `.ron` file as if it were saved at `path`, which need not exist.
    ///
    /// # Errors
    /// [`LoadError::Invalid`].
    pub fn load_ron(&self, path: impl AsRef<Path>, text: &str) -> Result<Loaded, LoadError> {
        self.load_ron_with_code(path, text, str::to_owned)
    }

    /// As [`Library::load_ron`], for an editor that has not yet saved its changes to `.wgsl` files. `edit` is given the text of
    /// each, and returns the text to use.
    ///
    /// # Errors
    /// [`LoadError::Invalid`].
    pub fn load_ron_with_code(
        &self,
        path: impl AsRef<Path>,
        text: &str,
        edit: impl Fn(&str) -> String,
    ) -> Result<Loaded, LoadError> {
        let file = SourceFile::new(&path.as_ref().with_extension("ron"), text.as_bytes());
        match self.read_ron(&RonFile::read(file), &edit) {
            (Some(effect), diagnostics) => Ok(Loaded { effect, diagnostics }),
            (None, diagnostics) => Err(LoadError::invalid(diagnostics)),
        }
    }
}
