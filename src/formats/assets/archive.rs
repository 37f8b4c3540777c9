//! Zip archives on disk. A file in one has the path that it would have if the archive were a folder.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use zip::ZipArchive;

use crate::limits;

fn open(archive: &Path) -> io::Result<ZipArchive<BufReader<File>>> {
    Ok(ZipArchive::new(BufReader::new(File::open(archive)?))?)
}

/// The archive that `path` leads into, if it leads into a file at all.
pub(super) fn around(path: &Path) -> Option<&Path> {
    path.ancestors().skip(1).find(|ancestor| ancestor.exists()).filter(|found| found.is_file())
}

/// The visible files in an archive, shallowest first. `None` if `archive` is not one.
pub(super) fn list(archive: &Path) -> Option<Vec<PathBuf>> {
    let zip = archive.is_file().then(|| open(archive))?.ok()?;
    // This also leaves out folders, and names such as `../a` and `/a` that would lead out of the archive.
    let is_visible = |name: &&str| {
        name.split('/')
            .all(|part| !(part.is_empty() || part.starts_with('.') || part.contains(':')))
    };
    let mut files: Vec<_> = zip.file_names().filter(is_visible).map(|n| archive.join(n)).collect();
    files.sort_by_key(|path| path.components().count());
    Some(files)
}

pub(super) fn contains(path: &Path) -> bool {
    around(path).and_then(list).is_some_and(|files| files.iter().any(|file| file == path))
}

/// Reads the file at `path` from `archive`. It stops once the file is too large for any use.
pub(super) fn read(archive: &Path, path: &Path) -> io::Result<Vec<u8>> {
    let name = path.strip_prefix(archive).map_err(io::Error::other)?;
    let name = name.to_string_lossy().replace(MAIN_SEPARATOR, "/");
    let (most, mut bytes) = (limits::IMAGE_BYTES.max(limits::MESH_BYTES), Vec::new());
    open(archive)?.by_name(&name)?.take(most as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
