//! A set of scripts with their materials and textures, from which effects are loaded by name.

mod error;
mod open;
mod shelf;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use error::LoadError;
pub use open::LoadOptions;

use crate::effect::{Clock, Effect};
use crate::script::{self, Format, Kind, Object, Report, Script};
use crate::{Diagnostic, Error, Severity, compile::compile, limits};
use shelf::Shelf;

/// `.particle` and `.pu` scripts, with the materials and textures that they name.
///
/// Opening reads the scripts. Materials and textures are read when an effect needs them, and a
/// broken system fails only when it is asked for.
pub struct Library {
    /// What was opened, for messages.
    origin: String,
    files: Vec<File>,
    /// For each system's name, the file and the object that it stands for.
    systems: HashMap<String, (usize, usize)>,
    shelf: Shelf,
    curve_clock: Option<Clock>,
}

struct File {
    path: PathBuf,
    script: Result<Arc<Script>, Diagnostic>,
}

/// An effect, and what there was to say about its script.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// Ready to add to an engine.
    pub effect: Effect,
    /// About the system, its materials, and what lies between the systems of its file.
    pub diagnostics: Vec<Diagnostic>,
}

/// The result of loading everything in one file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Checked {
    /// The file.
    pub path: PathBuf,
    /// Each system's name, and its effect if it can be played.
    pub systems: Vec<(String, Option<Effect>)>,
    /// About the file, and about the materials that it uses.
    pub diagnostics: Vec<Diagnostic>,
}

impl Checked {
    fn new(path: &Path, diagnostics: Vec<Diagnostic>) -> Self {
        Self { path: path.to_owned(), systems: Vec::new(), diagnostics }
    }
}

impl Library {
    fn new(origin: String, files: Vec<File>, shelf: Shelf, options: &LoadOptions) -> Self {
        let mut systems = HashMap::new();
        for (index, file) in files.iter().enumerate() {
            for (at, object) in file.systems() {
                systems.entry(object.name.name()).or_insert((index, at));
            }
        }
        Self { origin, files, systems, shelf, curve_clock: options.curve_clock }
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

    /// Loads the system called `name`, or with `None` the only one. Where a name repeats, the
    /// shallowest file wins, and within a file the first.
    ///
    /// # Errors
    /// [`LoadError::NoSuchSystem`], or [`LoadError::Invalid`] with the errors in its script.
    pub fn load(&self, name: Option<&str>) -> Result<Loaded, LoadError> {
        let only = self.systems.values().next().filter(|_| self.systems.len() == 1);
        let found = name.map_or(only, |name| self.systems.get(name));
        let found =
            found.and_then(|&(file, at)| Some((self.files[file].script.as_ref().ok()?, at)));
        let Some((script, at)) = found else { return Err(self.no_such_system(name)) };

        let object = &script.objects[at];
        let (effect, own) = self.read_system(script, object, &mut { limits::EXPANDED_FILE });
        let Some(effect) = effect else { return Err(LoadError::invalid(own)) };
        let mut diagnostics = self.shelf.remarks(script);
        diagnostics.extend(own);
        let namesakes = self.files.iter().flat_map(File::systems).map(|(_, other)| other);
        let namesakes = namesakes.filter(|other| other.name.text() == object.name.text());
        diagnostics.extend(namesakes.filter_map(|other| self.shadowing(other)).take(10));
        Ok(Loaded { effect, diagnostics })
    }

    /// Loads every system, file by file, those that a namesake hides included.
    /// Materials are checked as they are used, and a folder's other material files for syntax.
    pub fn check(&self) -> impl Iterator<Item = Checked> {
        let unlisted = |path: &Path| self.files.iter().all(|file| file.path != path);
        let broken = self.shelf.broken_material_files().filter(move |(path, _)| unlisted(path));
        let materials = broken.map(|(path, diagnostics)| Checked::new(path, diagnostics));
        self.files.iter().map(|file| self.check_file(file)).chain(materials)
    }

    fn check_file(&self, file: &File) -> Checked {
        let mut checked = Checked::new(&file.path, Vec::new());
        match &file.script {
            Ok(script) => self.check_script(script, &mut checked),
            Err(unreadable) => checked.diagnostics.push(unreadable.clone()),
        }
        let mut seen = std::collections::HashSet::new();
        checked.diagnostics.retain(|diagnostic| seen.insert(diagnostic.clone()));
        checked
    }

    fn check_script(&self, script: &Arc<Script>, checked: &mut Checked) {
        let mut budget = limits::EXPANDED_FILE;
        checked.diagnostics = self.shelf.remarks(script);
        for object in &script.objects {
            match object.kind {
                Kind::System => {
                    let (effect, diagnostics) = self.read_system(script, object, &mut budget);
                    checked.systems.push((object.name.name(), effect));
                    checked
                        .diagnostics
                        .extend(self.shadowing(object).into_iter().chain(diagnostics));
                }
                Kind::Material => {
                    checked
                        .diagnostics
                        .extend(self.shelf.read_material(script, object, &mut budget).1);
                }
                Kind::Other => checked.diagnostics.extend_from_slice(&object.diagnostics),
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
    ) -> (Option<Effect>, Vec<Diagnostic>) {
        let (report, assets) = (Report::default(), self.shelf.seen_from(script));
        let effect = self.shelf.scope(script).resolve(object, budget, &report).map(|node| {
            let effect = match script.format {
                Format::Universe => {
                    script::universe::system(&node, &assets, self.curve_clock, &report)
                }
                _ => script::particle::system(&node, &assets, &report),
            };
            Effect { name: object.name.name(), ..effect }
        });
        if let Some(effect) = effect.as_ref().filter(|_| !report.failed()) {
            if let Err(Error::InvalidEffect { reason, .. }) = compile(effect) {
                report.error(&object.name, reason);
            } else if effect.techniques.iter().all(|technique| technique.emitters.is_empty()) {
                report.warn(
                    &object.name,
                    format!("{} has no emitter, so it shows nothing", object.name),
                );
            }
        }
        (effect.filter(|_| !report.failed()), report.finish())
    }

    /// A warning, if another system has this one's name and is used instead.
    fn shadowing(&self, object: &Object) -> Option<Diagnostic> {
        let &(file, at) = self.systems.get(&object.name.name())?;
        let winner = &self.files[file].script.as_ref().ok()?.objects[at];
        let place = |o: &Object| format!("{}:{}", o.name.file.path.display(), o.name.line());
        (!std::ptr::eq(winner, object)).then(|| {
            let (name, used, hidden) = (&object.name, place(winner), place(object));
            let message = format!("{name} is defined twice: {used} is used, and {hidden} is not");
            Diagnostic::at(Severity::Warning, name, message)
        })
    }

    /// The reason that nothing was found, which may be an error that hides it.
    fn no_such_system(&self, wanted: Option<&str>) -> LoadError {
        let faults = self.files.iter().flat_map(|file| match &file.script {
            Ok(script) => script.faults(),
            Err(unreadable) => vec![unreadable.clone()],
        });
        if self.systems.is_empty() {
            let faults: Vec<_> = faults.collect();
            let errors = faults.iter().any(|fault| fault.severity == Severity::Error);
            if errors {
                return LoadError::invalid(faults);
            } else if let Some(first) = faults.into_iter().next() {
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

impl File {
    /// With their indices among the script's objects.
    fn systems(&self) -> impl Iterator<Item = (usize, &Object)> {
        let objects = self.script.iter().flat_map(|script| script.objects.iter().enumerate());
        objects.filter(|(_, object)| object.kind == Kind::System)
    }
}
