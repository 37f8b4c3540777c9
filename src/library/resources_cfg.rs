//! Reads Ogre's `resources.cfg`, which lists the folders and archives that a game loads.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use super::layout::{entries, parent_of};
use crate::formats::source::SourceFile;
use crate::limits;

/// The locations that the file lists and that exist, in order. Ogre resolves a path from the game's working folder,
/// so one that is not found from the file's own folder is tried from `game`.
pub(super) fn locations(file: &Path, game: &Path) -> Vec<PathBuf> {
    let is_small =
        file.metadata().is_ok_and(|m| m.is_file() && m.len() <= limits::SCRIPT_BYTES as u64);
    let bytes = is_small.then(|| std::fs::read(file).ok()).flatten().unwrap_or_default();
    let (source, mut seen) = (SourceFile::new(file, &bytes), HashSet::new());
    let folder = parent_of(file);
    let location = |line: &str| {
        let line =
            [" #", "\t#", " ;"].iter().try_fold(line, |line, mark| line.split(mark).next())?;
        let (kind, path) = line.trim().split_once(['=', ':', '\t'])?;
        let path =
            path.trim_start_matches(['=', ':', '\t', ' ']).trim_matches('"').replace('\\', "/");
        let is_known = ["FileSystem", "Zip"].iter().any(|k| kind.trim().eq_ignore_ascii_case(k));
        let mut bases = [&folder, game].into_iter().filter(|_| is_known);
        bases.find_map(|base| resolve(base, Path::new(&path)))
    };
    source.text.lines().filter_map(location).filter(|path| seen.insert(path.clone())).collect()
}

/// Follows `path` from `base` in any letter case, since games that are made on Windows are careless of it.
fn resolve(base: &Path, path: &Path) -> Option<PathBuf> {
    path.components().try_fold(base.to_owned(), |at, component| match component {
        Component::CurDir => Some(at),
        Component::ParentDir => Some(parent_of(&at)),
        Component::Normal(name) if !at.join(name).exists() => {
            let name = name.to_string_lossy().to_lowercase();
            entries(&at, |found| found == name).into_iter().next()
        }
        _ => Some(at.join(component)),
    })
}
