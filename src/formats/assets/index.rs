//! Finds files by the names that scripts give them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::Resources;

pub(crate) struct Index {
    resources: Box<dyn Resources>,
    /// In order of preference.
    pub paths: Vec<PathBuf>,
    /// Indices into `paths`, by lower-case file name.
    by_name: HashMap<String, Vec<usize>>,
    /// The folder that was opened as a whole, if one was. It may hold unrelated projects.
    root: Option<PathBuf>,
    /// Whether its paths are those of the file system.
    pub on_disk: bool,
    asked_for: Mutex<BTreeSet<PathBuf>>,
}

impl Index {
    pub fn new(resources: Box<dyn Resources>, root: Option<PathBuf>) -> Self {
        let (mut paths, mut seen) = (resources.list(), HashSet::new());
        paths.retain(|path| seen.insert(path.clone()));
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for (index, path) in paths.iter().enumerate() {
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            by_name.entry(name).or_default().push(index);
        }
        Self { resources, paths, by_name, root, on_disk: false, asked_for: Mutex::default() }
    }

    /// The file that the script at `asker` means by `name`, whatever its letter case. Folders in
    /// the name only help to choose among namesakes.
    pub fn find(&self, name: &str, asker: &Path) -> Option<&Path> {
        let name = name.replace('\\', "/");
        let lower = name.to_lowercase();
        let namesakes = self.by_name.get(lower.rsplit('/').next()?)?;
        namesakes.iter().map(|&index| self.paths[index].as_path()).min_by_key(|path| {
            let in_folders = Path::new(&path.to_string_lossy().to_lowercase()).ends_with(&lower);
            (!in_folders, self.distance(path, asker), !path.ends_with(&name))
        })
    }

    /// As [`Index::find`], but first the file that `name` leads to from the asker's folder.
    pub fn follow(&self, name: &str, asker: &Path) -> Option<PathBuf> {
        let beside = asker.with_file_name(name);
        if self.on_disk && beside.is_file() {
            Some(beside)
        } else {
            self.find(name, asker).map(Path::to_owned)
        }
    }

    /// Less is better. Within the opened folder, files nearer to the asker are preferred.
    pub fn distance(&self, path: &Path, asker: &Path) -> isize {
        if !self.is_in_root(path) {
            return 0;
        }
        -(path.components().zip(asker.components()).take_while(|(a, b)| a == b).count() as isize)
    }

    pub fn is_in_root(&self, path: &Path) -> bool {
        self.root.as_ref().is_some_and(|root| path.starts_with(root))
    }

    /// File names, for suggestions.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.paths.iter().filter_map(|path| path.file_name()?.to_str())
    }

    pub fn files_read(&self) -> Vec<PathBuf> {
        self.asked_for.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    /// A file's bytes, unless there are more than `most`.
    pub fn read(&self, path: &Path, most: usize) -> io::Result<Vec<u8>> {
        self.asked_for.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
        let mut bytes = Vec::new();
        self.resources.open(path)?.take(most as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() > most {
            let message = format!("the file is too large: the limit is {} MiB", most >> 20);
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
        }
        Ok(bytes)
    }
}
