//! Loads imports, materials, images and meshes on first use, and caches them.

mod materials;
mod meshes;
mod samples;
mod script_assets;
mod textures;

use std::collections::HashMap;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use crate::diagnostics::{Diagnostic, Severity};
use crate::effect::{CloudPoint, Image, Material, Surface, VolumeGrid};
use crate::formats::assets::{Conversion, FileIndex, ImageError, MeshDetail};
use crate::formats::report::Report;
use crate::formats::ron::is_ron;
use crate::formats::script::{Assets, Format, ImportScope, Script};
use crate::formats::source::{SourceFile, Word};
use crate::limits;
use crate::on_demand::{CodePart, OnDemand};
use crate::sync::lock;
use materials::MaterialFiles;
use script_assets::ScriptAssets;

type WithDiagnostics<T> = (T, Vec<Diagnostic>);

pub(crate) const PARSE_SCRIPT: OnDemand<fn(Arc<SourceFile>, Format) -> Script> =
    OnDemand::new(CodePart::Scripts, "script", Script::parse);

/// The materials that any script can name.
static BUILTIN_MATERIALS: LazyLock<Arc<Script>> = LazyLock::new(|| {
    let text = include_bytes!("../../../effects/builtin.material");
    let file = SourceFile::new(Path::new("motes:builtin.material"), text);
    Arc::new(Script::parse(file, Format::Material))
});

pub(crate) struct AssetCache {
    pub index: FileIndex,
    scripts: Cache<PathBuf, Result<Arc<Script>, Diagnostic>>,
    scopes: Cache<PathBuf, WithDiagnostics<Arc<ImportScope>>>,
    /// Keyed by the file, and by the byte offset of the material's name in it.
    materials: Cache<(PathBuf, usize), WithDiagnostics<Option<Material>>>,
    images: Cache<(PathBuf, Conversion), Result<Arc<Image>, ImageError>>,
    surfaces: Cache<(PathBuf, MeshDetail), Result<Arc<Surface>, String>>,
    volumes: Cache<PathBuf, Result<Arc<VolumeGrid>, String>>,
    clouds: Cache<PathBuf, Result<Arc<[CloudPoint]>, String>>,
    material_files: OnceLock<MaterialFiles>,
}

struct Cache<K, V>(Mutex<HashMap<K, V>>);

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    /// `make` runs without the lock, since it may look up another key.
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let known = lock(&self.0).get(&key).cloned();
        known.unwrap_or_else(|| {
            let made = make();
            lock(&self.0).entry(key).or_insert(made).clone()
        })
    }
}

impl AssetCache {
    pub fn new(index: FileIndex) -> Self {
        Self {
            index,
            scripts: Cache::new(),
            scopes: Cache::new(),
            materials: Cache::new(),
            images: Cache::new(),
            surfaces: Cache::new(),
            volumes: Cache::new(),
            clouds: Cache::new(),
            material_files: OnceLock::new(),
        }
    }

    pub fn source(&self, path: &Path) -> Result<Arc<SourceFile>, Diagnostic> {
        let bytes = self.index.read(path, limits::SCRIPT_BYTES).map_err(|error| {
            Diagnostic::about_file(Severity::Error, path, &format!("cannot read it: {error}"))
        })?;
        Ok(SourceFile::new(path, &bytes))
    }

    pub fn script(&self, path: &Path) -> Result<Arc<Script>, Diagnostic> {
        // An import may have any extension.
        let format = Format::of(path).unwrap_or(Format::Particle);
        let parse = PARSE_SCRIPT.get().map_err(|missing| {
            Diagnostic::about_file(Severity::Error, path, &missing.to_string())
        })?;
        self.scripts.get(path.to_owned(), || Ok(Arc::new(parse(self.source(path)?, format))))
    }

    pub fn scope(&self, script: &Arc<Script>) -> Arc<ImportScope> {
        self.read_scope(script).0
    }

    /// The diagnostics of a script and its imports, apart from those inside its objects.
    pub fn file_diagnostics(&self, script: &Arc<Script>) -> Vec<Diagnostic> {
        [&script.diagnostics[..], &self.read_scope(script).1].concat()
    }

    fn read_scope(&self, script: &Arc<Script>) -> WithDiagnostics<Arc<ImportScope>> {
        self.scopes.get(script.file.path.clone(), || {
            let report = Report::default();
            let open = |name: &Word| {
                let found = self.script(&self.index.find(&name.name(), &name.file.path)?);
                found.map_err(|unreadable| report.extend(&[unreadable])).ok()
            };
            let mut scope = ImportScope::new(script, open, &report);
            // Before Ogre had `import`, a material could inherit from one in any file.
            let is_material_file = Format::of(&script.file.path) == Some(Format::Material);
            if is_material_file && !Arc::ptr_eq(script, &BUILTIN_MATERIALS) {
                scope.add_fallbacks(&self.material_files().scripts);
            }
            (Arc::new(scope), report.finish())
        })
    }

    pub fn assets_for<'a>(&'a self, script: &'a Arc<Script>) -> impl Assets {
        ScriptAssets { cache: self, script }
    }

    /// The script at `referrer`, and then the scripts of both particle languages, nearest first.
    fn particle_scripts(&self, referrer: &Path) -> impl Iterator<Item = Arc<Script>> {
        let mut paths: Vec<_> = self.index.paths.iter().map(PathBuf::as_path).collect();
        paths.retain(|path| Format::of(path).is_some_and(|format| format != Format::Material));
        paths.sort_by_cached_key(|path| self.index.distance(path, referrer));
        let others = paths.into_iter().filter_map(|path| self.script(path).ok());
        self.script(referrer).ok().into_iter().chain(others)
    }

    /// The file that `name` means when it is written in the file at `referrer`.
    pub fn locate(&self, name: &str, referrer: &Path) -> Option<PathBuf> {
        match is_ron(referrer) {
            true => self.index.find_relative(name, referrer),
            false => self.index.find(name, referrer),
        }
    }
}
