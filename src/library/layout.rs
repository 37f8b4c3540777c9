//! Where a game keeps the files that its scripts name.

use std::path::{Component, Path, PathBuf};

use super::resources_cfg;
use crate::Folders;

/// Folders that are searched to any depth if they are inside or beside the script's folder.
const NEAR: [&str; 3] = ["materials", "textures", "models"];
/// Further names that games give such folders.
const OTHER: [&str; 6] = ["material", "texture", "meshes", "scripts", "particle", "particles"];
/// How many folders above the script's are looked in.
const LEVELS_UP: usize = 4;
/// How deep a guess is searched, since it may be a folder as large as the user's home.
const GUESS_DEPTH: usize = 3;

/// Whether `path` is a file that can take the place of a folder: an archive, or a `resources.cfg`.
pub(super) fn lists_files(path: &Path) -> bool {
    path.is_file() && (has_extension(path, "zip") || has_extension(path, "cfg"))
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Adds the places to search for the scripts in `folder`, in order of preference. `given` are the user's own.
pub(super) fn add_search_paths(folders: &mut Folders, folder: &Path, given: &[PathBuf]) {
    let levels = std::iter::successors(Some(folder.to_owned()), |at| Some(parent_of(at)));
    let levels: Vec<_> = levels.take(1 + LEVELS_UP).collect();
    let near: Vec<_> = levels[..2].iter().flat_map(|level| named(level, &NEAR)).collect();
    let configured = levels.iter().map(|level| configured_at(level)).find(|all| !all.is_empty());
    let configured = configured.unwrap_or_default();

    // Ogre does not look below a configured folder, so an old copy down there must not win.
    let is_near = |place: &&PathBuf| near.iter().any(|folder| place.starts_with(folder));
    configured.iter().filter(is_near).for_each(|place| folders.add(place, 1));
    near.iter().for_each(|place| folders.add(place, usize::MAX));
    for place in given {
        if place.is_file() && has_extension(place, "cfg") {
            let listed = resources_cfg::locations(place, &parent_of(&parent_of(place)));
            listed.iter().for_each(|place| folders.add(place, 1));
        } else {
            folders.add(place, usize::MAX);
        }
    }
    configured.iter().for_each(|place| folders.add(place, 1));

    folders.add(folder, GUESS_DEPTH);
    let usual = levels[..LEVELS_UP].iter().flat_map(|at| named(at, &[&NEAR[..], &OTHER].concat()));
    configured.into_iter().chain(usual).for_each(|place| folders.add(&place, GUESS_DEPTH));
}

/// The locations in each `resources*.cfg` that is in `folder`, or where a game at `folder` would keep one.
fn configured_at(folder: &Path) -> Vec<PathBuf> {
    let mut places = vec![folder.to_owned()];
    for inner in named(folder, &["bin", "config", "cfg"]) {
        places.extend([vec![inner.clone()], named(&inner, &["release", "debug"])].concat());
    }
    let is_configuration = |name: &str| name.starts_with("resources") && name.ends_with(".cfg");
    let files = places.iter().flat_map(|place| entries(place, is_configuration));
    files.flat_map(|file| resources_cfg::locations(&file, folder)).collect()
}

/// The parent folder, written without `..` where possible so that messages are readable.
pub(super) fn parent_of(folder: &Path) -> PathBuf {
    match (folder.components().next_back(), folder.parent()) {
        (Some(Component::Normal(_)), Some(parent)) => parent.to_owned(),
        (Some(Component::RootDir), _) => folder.to_owned(),
        _ => folder.join(".."),
    }
}

/// The folders in `folder` that have one of these names, whatever their letter case.
fn named(folder: &Path, names: &[&str]) -> Vec<PathBuf> {
    let found = entries(folder, |name| names.contains(&name));
    found.into_iter().filter(|path| path.is_dir()).collect()
}

/// The entries of `folder` whose names, in lower case, are `wanted`. They are sorted by name.
pub(super) fn entries(folder: &Path, wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
    names.retain(|name| wanted(&name.to_string_lossy().to_lowercase()));
    names.sort();
    names.into_iter().map(|name| folder.join(name)).collect()
}
