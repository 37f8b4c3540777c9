//! Loads imports, materials, images and meshes on first use, and caches them.

mod meshes;
mod samples;

use crate::effect::Modifier;
use std::collections::HashMap;
use std::hash::Hash;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::diagnostics::{Diagnostic, Severity};
use crate::effect::{
    CloudPoint, Image, Material, Mesh, Pass, Recolour, Surface, Texture, VolumeGrid,
};
use crate::formats::assets::{self, Conversion, FileIndex, ImageError, MeshDetail};
use crate::formats::report::Report;
use crate::formats::ron::is_ron;
use crate::formats::script::{
    self, Assets, Format, ImportScope, Object, ObjectKind, Script, SyntaxNode,
};
use crate::formats::source::{SourceFile, Word};
use crate::limits;

/// Drawn in place of a material that cannot be found.
const PLACEHOLDER_MATERIAL: &str = "Motes/Glow";

type WithDiagnostics<T> = (T, Vec<Diagnostic>);

pub(crate) struct AssetCache {
    pub index: FileIndex,
    builtin: Arc<Script>,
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

/// Every `.material` file, since any of them may hold a given name.
struct MaterialFiles {
    scripts: Vec<Arc<Script>>,
    /// (script index, object index) pairs, keyed by `material_key`.
    by_name: HashMap<String, Vec<(usize, usize)>>,
}

struct Cache<K, V>(Mutex<HashMap<K, V>>);

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    /// `make` runs without the lock, since it may look up another key.
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().get(&key).cloned();
        known.unwrap_or_else(|| {
            let made = make();
            lock().entry(key).or_insert(made).clone()
        })
    }
}

/// Ogre reads only the first word of a material's name, unless it is quoted.
fn material_key(name: &str) -> String {
    name.split_whitespace().next().unwrap_or_default().to_lowercase()
}

impl AssetCache {
    pub fn new(index: FileIndex) -> Self {
        let text = include_bytes!("../../../effects/builtin.material");
        let file = SourceFile::new(Path::new("motes:builtin.material"), text);
        Self {
            index,
            builtin: Arc::new(Script::parse(file, Format::Material)),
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
        self.scripts
            .get(path.to_owned(), || Ok(Arc::new(Script::parse(self.source(path)?, format))))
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
            if is_material_file && !Arc::ptr_eq(script, &self.builtin) {
                scope.add_fallbacks(&self.material_files().scripts);
            }
            (Arc::new(scope), report.finish())
        })
    }

    pub fn assets_for<'a>(&'a self, script: &'a Arc<Script>) -> impl Assets {
        ScriptAssets { cache: self, script }
    }

    pub fn read_material(
        &self,
        script: &Arc<Script>,
        object: &Object,
        budget: &mut usize,
    ) -> WithDiagnostics<Option<Material>> {
        self.materials.get((script.file.path.clone(), object.name.range.start), || {
            let (report, assets) = (Report::default(), self.assets_for(script));
            let material =
                self.scope(script).resolve(object, budget, &report).map(|node| Material {
                    name: object.name.name(),
                    ..script::material::material(&node, &assets, &report)
                });
            (material, report.finish())
        })
    }

    /// The syntax errors of each material file in the folder that was opened, if it has any.
    pub fn broken_material_files(&self) -> impl Iterator<Item = (&Path, Vec<Diagnostic>)> {
        let paths = self.index.paths.iter().filter(|path| self.index.is_in_root(path));
        paths.filter(|path| Format::of(path) == Some(Format::Material)).filter_map(|path| {
            let mut errors =
                self.script(path).map_or_else(|error| vec![error], |s| s.syntax_diagnostics());
            errors.retain(|diagnostic| diagnostic.severity == Severity::Error);
            (!errors.is_empty()).then_some((path.as_path(), errors))
        })
    }

    fn material_files(&self) -> &MaterialFiles {
        self.material_files.get_or_init(|| {
            let paths = self.index.paths.iter().filter(|p| Format::of(p) == Some(Format::Material));
            let scripts: Vec<_> = paths.filter_map(|path| self.script(path).ok()).collect();
            let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
            for (index, script) in scripts.iter().enumerate() {
                let objects = script.objects.iter().enumerate();
                for (at, object) in
                    objects.filter(|(_, object)| object.kind == ObjectKind::Material)
                {
                    by_name.entry(material_key(&object.name.name())).or_default().push((index, at));
                }
            }
            MaterialFiles { scripts, by_name }
        })
    }

    /// Looks for a material in the referring script, then in all material files, among the built-in ones, and then in
    /// the other scripts.
    fn find_material(&self, name: &str, referrer: &Arc<Script>) -> Option<(Arc<Script>, usize)> {
        let within = |script: Arc<Script>| {
            let mut same_name = script.by_name.get(name)?.iter();
            let at = *same_name.find(|&&at| script.objects[at].kind == ObjectKind::Material)?;
            Some((script, at))
        };
        let in_files = || {
            let files = self.material_files();
            let matches = files.by_name.get(&material_key(name))?.iter();
            let matches = matches.map(|&(file, at)| (files.scripts[file].clone(), at));
            // If both names have several words, the whole names must match.
            let plausible = |found: &Word| {
                let several = |name: &str| name.contains(char::is_whitespace);
                found.name().eq_ignore_ascii_case(name) || !(several(found.text()) && several(name))
            };
            let matches = matches.filter(|(script, at)| plausible(&script.objects[*at].name));
            matches.min_by_key(|(script, at)| {
                (
                    script.objects[*at].name.name() != name,
                    self.index.distance(&script.file.path, &referrer.file.path),
                )
            })
        };
        let found = within(referrer.clone()).or_else(in_files);
        let found = found.or_else(|| within(self.builtin.clone()));
        found.or_else(|| self.particle_scripts(&referrer.file.path).find_map(within))
    }

    /// The script at `referrer`, and then the scripts of both particle languages, nearest first.
    fn particle_scripts(&self, referrer: &Path) -> impl Iterator<Item = Arc<Script>> {
        let mut paths: Vec<_> = self.index.paths.iter().map(PathBuf::as_path).collect();
        paths.retain(|path| Format::of(path).is_some_and(|format| format != Format::Material));
        paths.sort_by_cached_key(|path| self.index.distance(path, referrer));
        let others = paths.into_iter().filter_map(|path| self.script(path).ok());
        self.script(referrer).ok().into_iter().chain(others)
    }

    /// Loads the images of a `.ron` file's pass. `word` finds where the file at `referrer` has a name.
    fn load_textures(
        &self,
        pass: &mut Pass,
        holds_data: bool,
        word: impl Fn(&str) -> Word,
        referrer: &Path,
        report: &Report,
    ) {
        for nth in 0..pass.layers.len() {
            let conversion = match &pass.layers[nth] {
                layer if layer.raw || holds_data => Conversion::Raw,
                layer if pass.weighs_by_alpha(layer) => Conversion::StraightSrgb,
                _ => Conversion::Srgb,
            };
            for texture in &mut pass.layers[nth].frames {
                let name = texture.name.clone();
                self.load_texture(texture, conversion, || word(&name), referrer, report);
            }
            assets::fill_missing_images(&mut pass.layers[nth], pass.blend);
        }
    }

    /// Loads the textures of a material's passes and modifiers. One that is missing is replaced.
    pub fn load_material(
        &self,
        material: &mut Material,
        word: impl Fn(&str) -> Word,
        referrer: &Path,
        report: &Report,
    ) {
        let holds_data = material.has_data_layers();
        material
            .passes
            .iter_mut()
            .for_each(|pass| self.load_textures(pass, holds_data, &word, referrer, report));
        for modifier in &mut material.modifiers {
            let conversion = if matches!(modifier, Modifier::Overlay(_)) {
                Conversion::StraightSrgb
            } else {
                Conversion::Raw
            };
            for texture in modifier.textures_mut() {
                let name = texture.name.clone();
                self.load_texture(texture, conversion, || word(&name), referrer, report);
                if texture.image.is_none() && assets::generated(&name).is_none() {
                    texture.image = assets::generated("motes:noise");
                }
            }
        }
    }

    /// Loads a texture's image, unless it is built in and not recoloured. `word` is where the file at `referrer`
    /// names it.
    fn load_texture(
        &self,
        texture: &mut Texture,
        conversion: Conversion,
        word: impl Fn() -> Word,
        referrer: &Path,
        report: &Report,
    ) {
        let name = &texture.name;
        let mut image = assets::generated(name);
        if image.is_some() && texture.recolour.is_none() {
            return;
        } else if image.is_none() {
            texture.path = self.locate(name, referrer);
        }
        if let Some(path) = &texture.path {
            // A recolouring says for itself what the stored values mean.
            image = self
                .decode(path, texture.recolour.map_or(conversion, |_| Conversion::Raw))
                .map_err(|error| {
                    let too_large = matches!(error, ImageError::TooLarge(_));
                    let severity = if too_large { Severity::Error } else { Severity::Warning };
                    report.add(
                        severity,
                        &word(),
                        format!("cannot use the image {}: {error}", path.display()),
                    );
                })
                .ok();
        } else if image.is_none() && report.has_room(Severity::Warning) {
            let (word, known) = (word(), assets::generated_names().chain(self.index.names()));
            let hint = self.index.hint(name, known);
            let name = if name == word.text() { word.to_string() } else { format!("`{name}`") };
            report.warn(&word, format!("cannot find the image {name}{hint}"));
        }
        texture.image = match (image, texture.recolour) {
            (Some(image), Some(recolour)) => Some(Arc::new(assets::recolour(&image, recolour))),
            (image, _) => image,
        };
    }

    /// The file that `name` means when it is written in the file at `referrer`.
    pub fn locate(&self, name: &str, referrer: &Path) -> Option<PathBuf> {
        match is_ron(referrer) {
            true => self.index.find_relative(name, referrer),
            false => self.index.find(name, referrer),
        }
    }

    fn decode(&self, path: &Path, conversion: Conversion) -> Result<Arc<Image>, ImageError> {
        self.images.get((path.to_owned(), conversion), || {
            let bytes = self.index.read(path, limits::IMAGE_BYTES).map_err(|e| match e.kind() {
                ErrorKind::FileTooLarge => ImageError::TooLarge(e.to_string()),
                _ => ImageError::Unreadable(e.to_string()),
            })?;
            assets::decode(path, &bytes, conversion).map(Arc::new)
        })
    }
}

struct ScriptAssets<'a> {
    cache: &'a AssetCache,
    script: &'a Arc<Script>,
}

impl Assets for ScriptAssets<'_> {
    fn material(&self, word: Option<&Word>, report: &Report) -> Material {
        let cache = self.cache;
        let name = word.map_or("BaseWhite".into(), Word::name);
        let found = cache.find_material(&name, self.script);
        let is_missing = found.is_none();
        let found = found.or_else(|| {
            if let Some(word) = word.filter(|_| report.has_room(Severity::Warning)) {
                let scripts = cache.material_files().scripts.iter().chain([&cache.builtin]);
                let objects = scripts.flat_map(|script| &script.objects);
                let hint = cache.index.hint(&name, objects.map(|object| object.name.text()));
                report.warn(
                    word,
                    format!("cannot find the material {word}, so a soft disc is drawn{hint}"),
                );
            }
            cache.find_material(PLACEHOLDER_MATERIAL, &cache.builtin)
        });
        let material = found.and_then(|(script, at)| {
            let (material, diagnostics) =
                cache.read_material(&script, &script.objects[at], &mut { limits::EXPANDED_FILE });
            report.extend(&diagnostics);
            material
        });
        let material = material.unwrap_or_default();
        // The placeholder takes the name that was asked for, so that a converted effect still says what it lacks.
        if is_missing { Material { name, ..material } } else { material }
    }

    fn mesh(&self, name: &Word, report: &Report) -> Mesh {
        let mut mesh = Mesh::named(name.name());
        self.cache.load_mesh(
            &mut mesh,
            MeshDetail::Shape,
            || name.clone(),
            &name.file.path,
            report,
        );
        mesh
    }

    fn definition(&self, class: &str, name: &Word, report: &Report) -> Option<SyntaxNode> {
        let (cache, referrer) = (self.cache, &name.file.path);
        let scripts = || cache.particle_scripts(referrer);
        let within = |script: Arc<Script>| {
            let at = *script
                .by_name
                .get(&name.name())?
                .iter()
                .find(|&&at| script.objects[at].class == class)?;
            Some((script, at))
        };
        let Some((script, at)) = scripts().find_map(within) else {
            if !report.has_room(Severity::Warning) {
                return None;
            }
            let scripts: Vec<_> = scripts().collect();
            let known = scripts
                .iter()
                .flat_map(|script| &script.objects)
                .filter(|object| object.class == class);
            let hint = cache.index.hint(name.text(), known.map(|object| object.name.text()));
            report.warn(name, format!("cannot find the {class} {name}, so it is left out{hint}"));
            return None;
        };
        cache.scope(&script).resolve(&script.objects[at], &mut { limits::EXPANDED_FILE }, report)
    }

    fn texture(
        &self,
        name: &str,
        recolour: Option<Recolour>,
        word: &Word,
        report: &Report,
    ) -> Texture {
        let mut texture = Texture { recolour, ..Texture::named(name) };
        self.cache.load_texture(
            &mut texture,
            Conversion::Raw,
            || word.clone(),
            &word.file.path,
            report,
        );
        texture
    }
}
