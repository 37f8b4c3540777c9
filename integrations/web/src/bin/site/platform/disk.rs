//! A file system in memory, which the page keeps between visits. Its folders are only the beginnings of its files' paths.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use motes::{Library, LoadError, LoadOptions, Resources};
use web_time::{SystemTime, UNIX_EPOCH};

use crate::host;

#[derive(Clone)]
struct File {
    contents: Arc<[u8]>,
    modified: SystemTime,
}

thread_local! {
    static FILES: RefCell<BTreeMap<PathBuf, File>> = RefCell::default();
}

/// Each link's files are in a folder of their own within this one.
const LINKS_FOLDER: &str = "/links";

/// The files as they were when a library was opened.
struct Snapshot {
    files: BTreeMap<PathBuf, File>,
    is_link: bool,
}

impl Snapshot {
    /// A link's effect is a stranger's, so it finds none of the user's files. The user's effects find a link's only by their paths.
    fn seen_from(path: &Path) -> Self {
        let link = path.ancestors().find(|folder| folder.parent() == Some(Path::new(LINKS_FOLDER)));
        let mut files = FILES.with_borrow(Clone::clone);
        files.retain(|file, _| link.is_none_or(|link| file.starts_with(link)));
        Self { files, is_link: link.is_some() }
    }
}

impl Resources for Snapshot {
    fn list(&self) -> Vec<PathBuf> {
        let is_hidden =
            |path: &Path| path.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
        self.files
            .keys()
            .filter(|path| !is_hidden(path) && path.starts_with(LINKS_FOLDER) == self.is_link)
            .cloned()
            .collect()
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        Ok(Box::new(&self.files.get(&absolute(path)).ok_or(io::ErrorKind::NotFound)?.contents[..]))
    }

    fn has_unlisted(&self, path: &Path) -> bool {
        self.files.contains_key(&absolute(path))
    }
}

/// Makes a path start at the root, with no `.` or `..` in it.
fn absolute(path: &Path) -> PathBuf {
    let mut absolute = PathBuf::from("/");
    for component in path.components() {
        match component {
            Component::Normal(name) => absolute.push(name),
            Component::ParentDir => _ = absolute.pop(),
            _ => {}
        }
    }
    absolute
}

/// Adds a file without storing it. `modified` is in milliseconds since 1970.
pub fn add(path: &Path, contents: Vec<u8>, modified: f64) {
    let file = File {
        contents: contents.into(),
        modified: UNIX_EPOCH + Duration::from_millis(modified as u64),
    };
    FILES.with_borrow_mut(|files| files.insert(absolute(path), file));
}

/// Takes a file out, without telling the page.
pub fn forget(path: &Path) {
    FILES.with_borrow_mut(|files| files.remove(&absolute(path)));
}

fn store(path: &Path, contents: Vec<u8>) {
    let now = js_sys::Date::now();
    host::store_file(&absolute(path).to_string_lossy(), Some(contents.clone()), now);
    add(path, contents, now);
}

pub fn open_library(path: &Path, options: &LoadOptions) -> Result<Library, LoadError> {
    if stamp(path).is_none() {
        return Err(LoadError::Unreadable {
            path: path.into(),
            cause: io::ErrorKind::NotFound.into(),
        });
    }
    Ok(Library::open_in(Snapshot::seen_from(&absolute(path)), absolute(path), options))
}

pub fn open_empty_library(folder: &Path, options: &LoadOptions) -> Result<Library, LoadError> {
    // Names that begin with a dot are never listed, so this library has no effects.
    Ok(Library::open_in(
        Snapshot::seen_from(&absolute(folder)),
        absolute(folder).join(".empty"),
        options,
    ))
}

pub fn canonicalize(path: &Path) -> io::Result<PathBuf> {
    Ok(absolute(path))
}

pub fn is_file(path: &Path) -> bool {
    FILES.with_borrow(|files| files.contains_key(&absolute(path)))
}

pub fn is_folder(path: &Path) -> bool {
    absolute(path) == Path::new("/") || (!is_file(path) && stamp(path).is_some())
}

/// A folder has the latest time and the summed length of what is in it, apart from the editor's own state.
pub fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let path = absolute(path);
    FILES.with_borrow(|files| {
        let within = files.range(path.clone()..).take_while(|(file, _)| file.starts_with(&path));
        let counted = within.filter(|(file, _)| **file == path || !file.starts_with(STATE_FOLDER));
        counted
            .map(|(_, file)| (file.modified, file.contents.len() as u64))
            .reduce(|a, b| (a.0.max(b.0), a.1 + b.1))
    })
}

/// Where the editor keeps unsaved edits.
pub const STATE_FOLDER: &str = "/.unsaved";

/// There are no links here.
pub fn is_same_file(_: &Path, _: &Path) -> bool {
    false
}

pub fn list(folder: &Path) -> Vec<PathBuf> {
    let folder = absolute(folder);
    let entry = |file: &PathBuf| Some(folder.join(file.strip_prefix(&folder).ok()?.iter().next()?));
    FILES
        .with_borrow(|files| files.keys().filter_map(entry).collect::<BTreeSet<_>>())
        .into_iter()
        .collect()
}

pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    FILES.with_borrow(|files| {
        Ok(files.get(&absolute(path)).ok_or(io::ErrorKind::NotFound)?.contents.to_vec())
    })
}

pub fn check_writable(path: &Path) -> Result<()> {
    anyhow::ensure!(!is_folder(path), "it is a folder");
    Ok(())
}

/// The user also gets the file as a download.
pub fn write(path: &Path, contents: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut bytes = Vec::new();
    contents(&mut bytes)?;
    host::download(&path.file_name().unwrap_or_default().to_string_lossy(), bytes.clone());
    store(path, bytes);
    Ok(())
}

pub fn write_state(path: &Path, text: &str) -> io::Result<()> {
    store(path, text.into());
    Ok(())
}

pub fn remove_state(path: &Path) -> io::Result<()> {
    host::store_file(&absolute(path).to_string_lossy(), None, 0.0);
    forget(path);
    Ok(())
}
