//! A set of scripts with their materials and textures, from which effects are loaded by name.

mod assets;
mod async_files;
mod editing;
mod error;
mod file;
mod gallery;
mod layout;
mod open;
mod resources_cfg;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::compile::lower;
use crate::diagnostics::{Diagnostic, Severity};
use crate::effect::{Clock, Effect};
use crate::formats::cache::AssetCache;
use crate::formats::report::Report;
use crate::formats::ron::{self, RonFile};
use crate::formats::script::{self, Format, Object, ObjectKind, Script};
use crate::formats::source::Word;
use crate::limits;
use crate::on_demand::{CodePart, OnDemand};
use crate::ops::CompileError;
use assets::CodeEdit;
use file::{FileContents, LibraryFile, SystemEntry};

pub use async_files::{AsyncFiles, Attempt};
pub use error::LoadError;
pub use open::LoadOptions;

/// `.ron` effects and `.particle` and `.pu` scripts, with the materials and textures that they name.
///
/// Opening a library reads its scripts. Materials and textures are read when an effect needs them, and a broken
/// system fails only when it is loaded.
pub struct Library {
    /// The path or description of what was opened, for messages.
    origin: String,
    files: Vec<LibraryFile>,
    /// For each system's name, the index of its file and of its object in that file.
    systems: HashMap<String, (usize, usize)>,
    cache: AssetCache,
    curve_clock: Option<Clock>,
}

/// A loaded effect, with its warnings and notes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The effect, ready to add to an engine.
    pub effect: Effect,
    /// Warnings and notes about the system, its materials, and the text between the systems in its file.
    pub diagnostics: Vec<Diagnostic>,
}

/// The result of loading everything in one file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Checked {
    /// The file that was checked.
    pub path: PathBuf,
    /// Each system's name, and its effect if it can be played.
    pub systems: Vec<(String, Option<Effect>)>,
    /// The diagnostics of the file, and of the materials that it uses.
    pub diagnostics: Vec<Diagnostic>,
}

/// An effect if it can be played, with the messages about it.
type SystemResult = (Option<Effect>, Vec<Diagnostic>);
type SystemLoader = fn(&Library, &Arc<Script>, usize) -> (Vec<Diagnostic>, SystemResult);

/// Reads the system with this index in a script. It also returns the diagnostics of the text between the systems.
pub(crate) const LOAD_SYSTEM: OnDemand<SystemLoader> =
    OnDemand::new(CodePart::Scripts, "system", |library, script, at| {
        let budget = &mut { limits::EXPANDED_FILE };
        (
            library.cache.file_diagnostics(script),
            library.read_system(script, &script.objects[at], budget),
        )
    });

impl Checked {
    fn new(path: &Path, diagnostics: Vec<Diagnostic>) -> Self {
        Self { path: path.to_owned(), systems: Vec::new(), diagnostics }
    }
}

impl Library {
    fn new(
        origin: String,
        files: Vec<LibraryFile>,
        cache: AssetCache,
        options: &LoadOptions,
    ) -> Self {
        let mut systems = HashMap::new();
        for (index, file) in files.iter().enumerate() {
            for SystemEntry { name, at, .. } in file.systems() {
                systems.entry(name).or_insert((index, at));
            }
        }
        Self { origin, files, systems, cache, curve_clock: options.curve_clock }
    }

    /// The names of its systems, in the order of their files and lines.
    pub fn names(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.systems.iter().map(|(name, at)| (at, name.as_str())).collect();
        names.sort();
        names.into_iter().map(|(_, name)| name).collect()
    }

    /// Loads a system, and sends any warnings to the `log` crate.
    ///
    /// # Errors
    /// As [`Library::load`].
    pub fn effect(&self, name: &str) -> Result<Effect, LoadError> {
        let Loaded { effect, diagnostics } = self.load(Some(name))?;
        diagnostics.iter().for_each(|diagnostic| log::warn!("{diagnostic}"));
        Ok(effect)
    }

    /// Loads the system called `name`, or with `None` the only system. If a name is defined twice, the definition
    /// in the shallowest file is used, and within a file the first.
    ///
    /// # Errors
    /// [`LoadError::NoSuchSystem`], or [`LoadError::Invalid`] with the errors in its script.
    pub fn load(&self, name: Option<&str>) -> Result<Loaded, LoadError> {
        let only = self.systems.iter().next().filter(|_| self.systems.len() == 1);
        let found = name.map_or(only, |name| self.systems.get_key_value(name));
        let Some((name, &(file, at))) = found else { return Err(self.no_such_system(name)) };

        let (mut diagnostics, (effect, system_diagnostics)) = match &self.files[file].contents {
            FileContents::Script(script) => match LOAD_SYSTEM.get() {
                Ok(load) => load(self, script, at),
                // Only the same part can have parsed the script.
                Err(_) => Default::default(),
            },
            FileContents::Ron(ron) => (Vec::new(), self.read_ron(ron, &str::to_owned)),
            FileContents::Unreadable(unreadable) => (Vec::new(), (None, vec![unreadable.clone()])),
        };
        let Some(effect) = effect else { return Err(LoadError::invalid(system_diagnostics)) };
        diagnostics.extend(system_diagnostics);
        let duplicates =
            self.files.iter().flat_map(LibraryFile::systems).filter(|other| other.name == *name);
        diagnostics
            .extend(duplicates.filter_map(|other| self.shadowing(name, other.place)).take(10));
        Ok(Loaded { effect, diagnostics })
    }

    /// Loads every system, file by file, including those that another of the same name hides. Materials are checked
    /// when a system uses them. A folder's other material files are checked only for syntax.
    pub fn check(&self) -> impl Iterator<Item = Checked> {
        let unlisted = |path: &Path| self.files.iter().all(|file| file.path != path);
        let broken = self.cache.broken_material_files().filter(move |(path, _)| unlisted(path));
        let materials = broken.map(|(path, diagnostics)| Checked::new(path, diagnostics));
        self.files.iter().map(|file| self.check_file(file)).chain(materials)
    }

    fn check_file(&self, file: &LibraryFile) -> Checked {
        let mut checked = Checked::new(&file.path, Vec::new());
        match &file.contents {
            FileContents::Script(script) => self.check_script(script, &mut checked),
            FileContents::Ron(ron) => {
                let (effect, diagnostics) = self.read_ron(ron, &str::to_owned);
                checked.systems.push((ron.name.clone(), effect));
                checked
                    .diagnostics
                    .extend(self.shadowing(&ron.name, &ron.start).into_iter().chain(diagnostics));
            }
            FileContents::Unreadable(unreadable) => checked.diagnostics.push(unreadable.clone()),
        }
        let mut seen = std::collections::HashSet::new();
        checked.diagnostics.retain(|diagnostic| seen.insert(diagnostic.clone()));
        checked
    }

    fn check_script(&self, script: &Arc<Script>, checked: &mut Checked) {
        let mut budget = limits::EXPANDED_FILE;
        checked.diagnostics = self.cache.file_diagnostics(script);
        for object in &script.objects {
            match object.kind {
                ObjectKind::System => {
                    let (effect, diagnostics) = self.read_system(script, object, &mut budget);
                    checked.systems.push((object.name.name(), effect));
                    checked.diagnostics.extend(
                        self.shadowing(&object.name.name(), &object.name)
                            .into_iter()
                            .chain(diagnostics),
                    );
                }
                ObjectKind::Material => {
                    checked
                        .diagnostics
                        .extend(self.cache.read_material(script, object, &mut budget).1);
                }
                ObjectKind::Other => checked.diagnostics.extend_from_slice(&object.diagnostics),
            }
        }
        if script.objects.is_empty() && script.variables.is_empty() && script.imports.is_empty() {
            let message = "this file defines nothing";
            checked.diagnostics.push(Diagnostic::about_file(
                Severity::Warning,
                &checked.path,
                message,
            ));
        }
    }

    fn read_system(
        &self,
        script: &Arc<Script>,
        object: &Object,
        budget: &mut usize,
    ) -> SystemResult {
        let (report, assets) = (Report::default(), self.cache.assets_for(script));
        let effect = self.cache.scope(script).resolve(object, budget, &report).map(|node| {
            let effect = match object.format {
                Format::Universe => {
                    script::universe::system(&node, &assets, self.curve_clock, &report)
                }
                _ => script::particle::system(&node, &assets, &report),
            };
            Effect { name: object.name.name(), ..effect }
        });
        (
            validate(effect, &report, &object.name, |fault| (object.name.clone(), fault.reason)),
            report.finish(),
        )
    }

    fn read_ron(&self, ron: &RonFile, edit: CodeEdit) -> SystemResult {
        let (mut effect, report) = match &ron.effect {
            Ok(effect) => (effect.clone(), Report::default()),
            Err(error) => return (None, vec![error.clone()]),
        };
        self.load_assets(&mut effect, ron, edit, &report);
        let effect = validate(Some(effect), &report, &ron.span_of(&[]), |fault| {
            self.locate_fault(fault, ron, edit)
        });
        for lint in effect.iter().flat_map(ron::lints).take(20) {
            report.add(lint.severity, &ron.span_of(&lint.path), lint.message);
        }
        (effect, report.finish())
    }

    /// Warns if the system at `place` is hidden by another with the same name.
    fn shadowing(&self, name: &str, place: &Word) -> Option<Diagnostic> {
        let &(file, at) = self.systems.get(name)?;
        let winner = self.files[file].place(at)?;
        let shown = |place: &Word| format!("{}:{}", place.file.path.display(), place.line());
        (!std::ptr::eq(winner, place)).then(|| {
            let (used, hidden) = (shown(winner), shown(place));
            let message =
                format!("`{name:.80}` is defined twice: {used} is used, and {hidden} is not");
            place.diagnostic(Severity::Warning, &message)
        })
    }

    /// The error for a system that was not found. If there are no systems at all, a syntax error may be the cause.
    fn no_such_system(&self, wanted: Option<&str>) -> LoadError {
        let diagnostics = self.files.iter().flat_map(LibraryFile::syntax_diagnostics);
        if self.systems.is_empty() {
            let diagnostics: Vec<_> = diagnostics.collect();
            let errors =
                diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
            if errors {
                return LoadError::invalid(diagnostics);
            } else if let Some(first) = diagnostics.into_iter().next() {
                let message = format!("there is no system: {}", first.message);
                return LoadError::Invalid(vec![first.reworded(Severity::Error, message)]);
            }
        }
        LoadError::NoSuchSystem {
            origin: self.origin.clone(),
            wanted: wanted.map(str::to_owned),
            names: self.names().into_iter().map(str::to_owned).collect(),
        }
    }
}

/// Returns the effect only if it compiles. `whole` is where the effect is written, and `locate` finds a fault.
fn validate(
    effect: Option<Effect>,
    report: &Report,
    whole: &Word,
    locate: impl Fn(CompileError) -> (Word, String),
) -> Option<Effect> {
    if let Some(effect) = effect.as_ref().filter(|_| !report.failed()) {
        if let Err(fault) = lower(effect) {
            let (place, message) = locate(fault);
            report.error(&place, message);
        } else if effect.emitters.is_empty() {
            report
                .warn(whole, format!("`{:.80}` has no emitter, so it shows nothing", effect.name));
        }
    }
    effect.filter(|_| !report.failed())
}
