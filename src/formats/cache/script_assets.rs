//! Gives a script's importer the materials, meshes, textures and definitions that the script names.

use std::sync::Arc;

use super::{AssetCache, BUILTIN_MATERIALS};
use crate::diagnostics::Severity;
use crate::effect::{Material, Mesh, Recolour, Texture};
use crate::formats::assets::{Conversion, MeshDetail};
use crate::formats::report::Report;
use crate::formats::script::{Assets, Script, SyntaxNode};
use crate::formats::source::Word;
use crate::limits;

/// Drawn in place of a material that cannot be found.
const PLACEHOLDER_MATERIAL: &str = "Motes/Glow";

pub(super) struct ScriptAssets<'a> {
    pub cache: &'a AssetCache,
    pub script: &'a Arc<Script>,
}

impl Assets for ScriptAssets<'_> {
    fn material(&self, word: Option<&Word>, report: &Report) -> Material {
        let cache = self.cache;
        let name = word.map_or("BaseWhite".into(), Word::name);
        let found = cache.find_material(&name, self.script);
        let is_missing = found.is_none();
        let found = found.or_else(|| {
            if let Some(word) = word.filter(|_| report.has_room(Severity::Warning)) {
                let scripts = cache.material_files().scripts.iter().chain([&*BUILTIN_MATERIALS]);
                let objects = scripts.flat_map(|script| &script.objects);
                let hint = cache.index.hint(&name, objects.map(|object| object.name.text()));
                report.warn(
                    word,
                    format!("cannot find the material {word}, so a soft disc is drawn{hint}"),
                );
            }
            cache.find_material(PLACEHOLDER_MATERIAL, &BUILTIN_MATERIALS)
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
