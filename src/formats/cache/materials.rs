//! Finds and reads the materials that scripts name.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::{AssetCache, BUILTIN_MATERIALS, WithDiagnostics};
use crate::diagnostics::{Diagnostic, Severity};
use crate::effect::Material;
use crate::formats::report::Report;
use crate::formats::script::{self, Format, Object, ObjectKind, Script};
use crate::formats::source::Word;

/// Every `.material` file, since any of them may hold a given name.
pub(super) struct MaterialFiles {
    pub scripts: Vec<Arc<Script>>,
    /// (script index, object index) pairs, keyed by `material_key`.
    by_name: HashMap<String, Vec<(usize, usize)>>,
}

/// Ogre reads only the first word of a material's name, unless it is quoted.
fn material_key(name: &str) -> String {
    name.split_whitespace().next().unwrap_or_default().to_lowercase()
}

impl AssetCache {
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

    pub(super) fn material_files(&self) -> &MaterialFiles {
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
    pub(super) fn find_material(
        &self,
        name: &str,
        referrer: &Arc<Script>,
    ) -> Option<(Arc<Script>, usize)> {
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
        let found = found.or_else(|| within(BUILTIN_MATERIALS.clone()));
        found.or_else(|| self.particle_scripts(&referrer.file.path).find_map(within))
    }
}
