//! Finds the meshes that effects name.

use std::path::Path;
use std::sync::Arc;

use super::AssetCache;
use crate::diagnostics::Severity;
use crate::effect::{Mesh, Surface};
use crate::formats::assets::{self, MESH_EXTENSIONS, MeshDetail};
use crate::formats::report::Report;
use crate::formats::source::Word;
use crate::limits;

impl AssetCache {
    /// Loads a mesh's triangles, unless it is built in. `word` is where the file at `referrer` names the mesh.
    pub fn load_mesh(
        &self,
        mesh: &mut Mesh,
        detail: MeshDetail,
        word: impl Fn() -> Word,
        referrer: &Path,
        report: &Report,
    ) {
        if assets::builtin_mesh(&mesh.name).is_some() {
            return;
        }
        // An export of the mesh may stand in for Ogre's own file, and for a file in a format that is not read.
        let name = Path::new(&mesh.name);
        let extension = name.extension().unwrap_or_default().to_ascii_lowercase();
        let readable = MESH_EXTENSIONS.iter().any(|known| extension == *known);
        let exports = MESH_EXTENSIONS.iter().filter(|_| !readable || extension == "mesh");
        let names = readable.then(|| name.to_owned()).into_iter();
        let paths = names
            .chain(exports.map(|extension| name.with_extension(extension)))
            .filter_map(|name| self.locate(&name.to_string_lossy(), referrer));
        mesh.path = paths
            .clone()
            .find(|path| self.surface(path, detail).is_ok())
            .or_else(|| paths.clone().next());
        let surface = mesh.path.as_ref().map(|path| (path.display(), self.surface(path, detail)));
        if let Some((_, Ok(surface))) = surface {
            mesh.surface = Some(surface);
            return;
        }
        mesh.surface = assets::placeholder_surface();
        if !report.has_room(Severity::Warning) {
            return;
        }
        let (word, builtin) = (word(), assets::builtin_mesh_names);
        let why = match surface {
            Some((path, Err(why))) => format!("cannot use the mesh {path}: {why}"),
            _ if mesh.name.starts_with("motes:") => {
                format!("{word} is not one of {}", builtin().collect::<Vec<_>>().join(", "))
            }
            _ if readable => format!("cannot find the mesh {word}"),
            _ => format!("there is no .glb, .gltf, .obj or .mesh file with the name of {word}"),
        };
        let hint = match mesh.path {
            Some(_) => String::new(),
            None => self.index.hint(&mesh.name, builtin().chain(self.index.names())),
        };
        report.warn(&word, format!("{why}, so a sphere stands in{hint}"));
    }

    pub(super) fn surface(&self, path: &Path, detail: MeshDetail) -> Result<Arc<Surface>, String> {
        let read = |path: &Path| {
            self.index.read(path, limits::MESH_BYTES).map_err(|error| error.to_string())
        };
        let sibling = |name: &str| {
            read(&self.index.find_relative(name, path).ok_or(format!("cannot find `{name:.80}`"))?)
        };
        self.surfaces.get((path.to_owned(), detail), || {
            assets::DECODE_MESH.get()?(path, &read(path)?, detail, &sibling).map(Arc::new)
        })
    }
}
