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

/// The files as they were when a library was opened.
struct Snapshot(BTreeMap<PathBuf, File>);

impl Resources for Snapshot {
    fn list(&self) -> Vec<PathBuf> {
        let is_hidden =
            |path: &Path| path.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
        self.0.keys().filter(|path| !is_hidden(path)).cloned().collect()
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        Ok(Box::new(&self.0.get(&absolute(path)).ok_or(io::ErrorKind::NotFound)?.contents[..]))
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
    Ok(Library::open_in(Snapshot(FILES.with_borrow(Clone::clone)), absolute(path), options))
}

pub fn open_empty_library(folder: &Path, options: &LoadOptions) -> Result<Library, LoadError> {
    // Nothing is listed under a hidden name.
    Ok(Library::open_in(
        Snapshot(FILES.with_borrow(Clone::clone)),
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
    FILES.with_borrow_mut(|files| files.remove(&absolute(path)));
    Ok(())
}
