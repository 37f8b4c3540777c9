//! Finds files by the names that scripts give them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;

use super::{Resources, archive};
use crate::diagnostics::suggestion;
use crate::sync::lock;

pub(crate) struct FileIndex {
    resources: Box<dyn Resources>,
    /// Every file, in order of preference.
    pub paths: Vec<PathBuf>,
    /// Indices into `paths`, by lower-case file name.
    by_name: HashMap<String, Vec<usize>>,
    /// The folder that was opened as a whole, if one was. It may hold unrelated projects.
    root: Option<PathBuf>,
    /// Whether `paths` are paths in the file system.
    pub on_disk: bool,
    files_read: Mutex<BTreeSet<PathBuf>>,
}

impl FileIndex {
    pub fn new(resources: Box<dyn Resources>, root: Option<PathBuf>) -> Self {
        let (mut paths, mut seen) = (resources.list(), HashSet::new());
        paths.retain(|path| seen.insert(path.clone()));
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for (index, path) in paths.iter().enumerate() {
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            by_name.entry(name).or_default().push(index);
        }
        Self { resources, paths, by_name, root, on_disk: false, files_read: Mutex::default() }
    }

    /// The file that the script at `referrer` means by `name`, in any letter case. Folders in `name` only help to
    /// choose among files with the same name.
    pub fn find(&self, name: &str, referrer: &Path) -> Option<PathBuf> {
        let listed = self.find_listed(name, referrer).map(Path::to_owned);
        listed.or_else(|| self.find_unlisted(name, referrer))
    }

    fn find_unlisted(&self, name: &str, referrer: &Path) -> Option<PathBuf> {
        let folder = referrer.parent().unwrap_or(Path::new(""));
        let path = without_dots(&folder.join(name.replace('\\', "/")))?;
        self.resources.has_unlisted(&path).then_some(path)
    }

    fn find_listed(&self, name: &str, referrer: &Path) -> Option<&Path> {
        let name = name.replace('\\', "/");
        let lower = name.to_lowercase();
        let same_name = self.by_name.get(lower.rsplit('/').next()?)?;
        same_name.iter().map(|&index| self.paths[index].as_path()).min_by_key(|path| {
            let in_folders = Path::new(&path.to_string_lossy().to_lowercase()).ends_with(&lower);
            (!in_folders, self.distance(path, referrer), !path.ends_with(&name))
        })
    }

    /// As [`FileIndex::find`], but tries `name` as a path relative to the referrer's folder first.
    pub fn find_relative(&self, name: &str, referrer: &Path) -> Option<PathBuf> {
        let beside = referrer.with_file_name(name);
        if self.on_disk && (beside.is_file() || archive::contains(&beside)) {
            Some(beside)
        } else {
            let listed = || self.find_listed(name, referrer).map(Path::to_owned);
            self.find_unlisted(name, referrer).or_else(listed)
        }
    }

    /// Ranks a file, lowest first. Within the opened folder, files nearer to the referrer are preferred.
    pub fn distance(&self, path: &Path, referrer: &Path) -> isize {
        if !self.is_in_root(path) {
            return 0;
        }
        -(path.components().zip(referrer.components()).take_while(|(a, b)| a == b).count() as isize)
    }

    pub fn is_in_root(&self, path: &Path) -> bool {
        self.root.as_ref().is_some_and(|root| path.starts_with(root))
    }

    /// The name of every file, for spelling suggestions.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.paths.iter().filter_map(|path| path.file_name()?.to_str())
    }

    /// The end of a message about a name that was not found. `known` has the names that might have been meant.
    pub fn hint<'a>(&self, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
        let searches = self.on_disk && !name.starts_with("motes:");
        let elsewhere = if searches { "; `--resources` adds a folder to search" } else { "" };
        format!("{elsewhere}{}", suggestion(name, known))
    }

    pub fn files_read(&self) -> Vec<PathBuf> {
        lock(&self.files_read).iter().cloned().collect()
    }

    /// Reads a file, and records that it or its archive was read. Fails if it is longer than `most` bytes.
    pub fn read(&self, path: &Path, most: usize) -> io::Result<Vec<u8>> {
        let archive = self.on_disk.then(|| archive::around(path)).flatten();
        let file = archive.unwrap_or(path).to_owned();
        lock(&self.files_read).insert(file);
        let mut bytes = Vec::new();
        self.resources.open(path)?.take(most as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() > most {
            let message = format!("the file is too large: the limit is {} MiB", most >> 20);
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
        }
        Ok(bytes)
    }
}

/// Resolves a relative path's `.` and `..`. Returns `None` if it leads out of the folder that it starts in.
fn without_dots(path: &Path) -> Option<PathBuf> {
    path.components().try_fold(PathBuf::new(), |mut plain, component| match component {
        Component::Normal(name) => Some(plain.join(name)),
        Component::CurDir => Some(plain),
        Component::ParentDir => plain.pop().then_some(plain),
        Component::RootDir | Component::Prefix(_) => None,
    })
}
