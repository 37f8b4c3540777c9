//! Loads from a source whose files arrive later, such as a server or a game engine's asset system.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::{Library, LoadError, LoadOptions};
use crate::Resources;
use crate::formats::assets::FileIndex;
use crate::formats::ron::is_ron;
use crate::formats::script::Format;
use crate::sync::lock;

/// The files of one script, gathered from a source that cannot be read without waiting.
///
/// Which files a script needs shows only as it is read. So make an [`attempt`](Self::attempt), supply what that lacks, and
/// try again. A few rounds are enough. Paths are relative to the source's root, and none above it is asked for.
///
/// ```
/// use motes::{AsyncFiles, Attempt, LoadError, LoadOptions, Loaded};
///
/// async fn load(read: impl AsyncFn(&std::path::Path) -> std::io::Result<Vec<u8>>) -> Result<Loaded, LoadError> {
///     let mut files = AsyncFiles::new("effects/fire.ron");
///     loop {
///         match files.attempt(&LoadOptions::default(), |library| library.load(None))? {
///             Attempt::Done(loaded) => return loaded,
///             Attempt::NeedsListing => files.supply_listing(Vec::new()),
///             Attempt::NeedsFiles(paths) => {
///                 for path in paths {
///                     let contents = read(&path).await;
///                     files.supply(path, contents);
///                 }
///             }
///         }
///     }
/// }
/// ```
#[derive(Clone, Debug)]
pub struct AsyncFiles {
    script: PathBuf,
    listing: Option<Vec<PathBuf>>,
    files: HashMap<PathBuf, Result<Arc<[u8]>, Arc<io::Error>>>,
}

/// What came of [`AsyncFiles::attempt`].
#[derive(Debug)]
pub enum Attempt<T> {
    /// Nothing was lacking, and this is the result.
    Done(T),
    /// Give each of these files to [`AsyncFiles::supply`].
    NeedsFiles(Vec<PathBuf>),
    /// Call [`AsyncFiles::supply_listing`]. A `.ron` effect needs that only if a file is not at the path that it names.
    NeedsListing,
}

impl AsyncFiles {
    /// Starts with no files, for the `.ron`, `.particle` or `.pu` file at this path.
    pub fn new(script: impl Into<PathBuf>) -> Self {
        Self { script: script.into(), listing: None, files: HashMap::new() }
    }

    /// Gives a file's contents, or the reason that it cannot be read. [`io::ErrorKind::NotFound`] has the search go on elsewhere.
    pub fn supply(&mut self, path: impl Into<PathBuf>, contents: io::Result<Vec<u8>>) {
        self.files.insert(path.into(), contents.map(Arc::from).map_err(Arc::new));
    }

    /// Gives the paths of the source's files, among which materials are searched for, and files that are named without their
    /// folders. The list is empty for a source that has none.
    pub fn supply_listing(&mut self, mut paths: Vec<PathBuf>) {
        paths.sort_by_cached_key(|path| (path.components().count(), path.clone()));
        self.listing = Some(paths);
    }

    /// Opens the script with the files so far, and runs `load` on it. The result is kept only if no file was lacking.
    ///
    /// # Errors
    /// [`LoadError::UnknownFormat`].
    pub fn attempt<T>(
        &self,
        options: &LoadOptions,
        load: impl FnOnce(&Library) -> T,
    ) -> Result<Attempt<T>, LoadError> {
        if !super::open::is_known(&self.script) {
            return Err(LoadError::UnknownFormat(self.script.clone()));
        }
        let has_missed =
            self.files.values().any(|file| file.as_ref().is_err_and(|error| is_not_found(error)));
        if self.listing.is_none() && (has_missed || !is_ron(&self.script)) {
            return Ok(Attempt::NeedsListing);
        }
        let lacking = Arc::new(Mutex::default());
        let resources = SuppliedFiles { supplied: self.clone(), lacking: lacking.clone() };
        // With the whole source as the root, the file nearest to the script wins among those of one name.
        let index = FileIndex::new(Box::new(resources), Some(PathBuf::new()));
        let result = load(&Library::read(
            self.script.display().to_string(),
            vec![self.script.clone()],
            index,
            options,
        ));
        let mut lacking = std::mem::take(&mut *lock(&lacking));
        // Without the material files, the search for a material goes on through every script.
        let holds_materials = |path: &PathBuf| Format::of(path) == Some(Format::Material);
        if lacking.iter().any(holds_materials) {
            lacking.retain(holds_materials);
        }
        Ok(if lacking.is_empty() {
            Attempt::Done(result)
        } else {
            Attempt::NeedsFiles(lacking.into_iter().collect())
        })
    }
}

fn is_not_found(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::NotFound
}

/// Serves the files so far, and notes the others that are asked for.
struct SuppliedFiles {
    supplied: AsyncFiles,
    lacking: Arc<Mutex<BTreeSet<PathBuf>>>,
}

impl Resources for SuppliedFiles {
    fn list(&self) -> Vec<PathBuf> {
        self.supplied.listing.clone().unwrap_or_default()
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        match self.supplied.files.get(path) {
            Some(Ok(contents)) => Ok(Box::new(&contents[..])),
            Some(Err(error)) => Err(io::Error::new(error.kind(), error.clone())),
            None => {
                lock(&self.lacking).insert(path.to_owned());
                Err(io::ErrorKind::WouldBlock.into())
            }
        }
    }

    fn has_unlisted(&self, path: &Path) -> bool {
        !self.open(path).is_err_and(|error| is_not_found(&error))
    }
}
