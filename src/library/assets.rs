//! Finds the files that a `.ron` effect names, and the place of a fault in its WGSL.

use std::ops::Range;

use super::Library;
use crate::diagnostics::{Severity, suggestion};
use crate::effect::{Code, Effect, Shape};
use crate::formats::assets::MeshDetail;
use crate::formats::report::Report;
use crate::formats::ron::RonFile;
use crate::formats::source::{SourceFile, Word};
use crate::ops::{CodeError, CompileError};

/// Gives the text that is used in place of a `.wgsl` file's.
pub(super) type CodeEdit<'a> = &'a dyn Fn(&str) -> String;

impl Library {
    /// Fills in all that `effect` names. It comes from the file `ron`.
    pub(super) fn load_assets(
        &self,
        effect: &mut Effect,
        ron: &RonFile,
        edit: CodeEdit,
        report: &Report,
    ) {
        let path = &ron.start.file.path;
        let require = |name: String, loaded: Result<(), String>| {
            if let (Err(why), true) = (loaded, report.has_room(Severity::Error)) {
                report.error(&ron.span_of_string(&name), why);
            }
        };
        for material in effect.materials_mut() {
            self.cache.load_material(material, |name| ron.span_of_string(name), path, report);
        }
        for pass in effect.passes_mut() {
            pass.shader
                .iter_mut()
                .for_each(|shader| self.load_code(&mut shader.code, ron, edit, report));
        }
        effect.customs_mut().for_each(|custom| self.load_code(&mut custom.code, ron, edit, report));
        effect
            .volumes_mut()
            .for_each(|volume| require(volume.name.clone(), self.cache.load_volume(volume, path)));
        let mut detailed = Vec::new();
        for emitter in &mut effect.emitters {
            match &mut emitter.shape {
                Shape::Cloud { points, .. } => {
                    require(points.name.clone(), self.cache.load_cloud(points, path))
                }
                Shape::Image { texture, .. } => {
                    require(texture.name.clone(), self.cache.load_emitting_image(texture, path))
                }
                Shape::Surface(surface) => detailed.push(surface.mesh.name.clone()),
                _ => {}
            }
        }
        for mesh in effect.meshes_mut() {
            let name = mesh.name.clone();
            let detail =
                if detailed.contains(&name) { MeshDetail::Full } else { MeshDetail::Shape };
            self.cache.load_mesh(mesh, detail, || ron.span_of_string(&name), path, report);
        }
    }

    fn load_code(&self, code: &mut Code, ron: &RonFile, edit: CodeEdit, report: &Report) {
        if !report.has_room(Severity::Error) {
            return;
        }
        code.path = self.cache.locate(&code.name, &ron.start.file.path);
        match code.path.as_ref().map(|path| self.cache.source(path)) {
            Some(Ok(file)) => code.text = Some(edit(&file.text).into()),
            Some(Err(unreadable)) => report.extend(&[unreadable]),
            None => {
                let hint = suggestion(&code.name, self.cache.index.names());
                report.error(
                    &ron.span_of_string(&code.name),
                    format!("cannot find the code `{}`{hint}", code.name),
                );
            }
        }
    }

    /// Returns where a `.ron` effect's fault is written, with its message.
    pub(super) fn locate_fault(
        &self,
        fault: CompileError,
        ron: &RonFile,
        edit: CodeEdit,
    ) -> (Word, String) {
        let part = ron.span_of(&fault.path);
        match fault.in_code.map(|error| *error) {
            Some(CodeError::Expression(text, range)) => {
                let found = [&part, &ron.span_of(&[])]
                    .into_iter()
                    .find_map(|within| find_expression(within, &text, range.clone()));
                (found.unwrap_or(part), fault.reason)
            }
            Some(CodeError::File(name, error)) => {
                match self
                    .cache
                    .locate(&name, &ron.start.file.path)
                    .and_then(|path| self.cache.source(&path).ok())
                {
                    Some(saved) => {
                        let file = SourceFile::new(&saved.path, edit(&saved.text).as_bytes());
                        (Word { file, range: error.range, quoted: false }, error.message)
                    }
                    None => (part, fault.reason),
                }
            }
            None => (part, fault.reason),
        }
    }
}

/// Finds `range` of an expression's `text`, where that is written as a string with no escapes.
fn find_expression(within: &Word, text: &str, range: Range<usize>) -> Option<Word> {
    let start = within.text().find(&format!("\"{text}\""))? + 1;
    Some(within.part(&within.text()[start..][range]))
}
