//! Finds the WGSL that effects name.

use super::Library;
use crate::diagnostics::{Severity, suggestion};
use crate::effect::Code;
use crate::formats::report::Report;
use crate::formats::ron::RonFile;
use crate::formats::source::Word;
use crate::ops::Contract;

impl Library {
    /// Reads the code's file, and reports any error at its line in that file. `ron` is the effect that names the
    /// file.
    pub(super) fn load_code(
        &self,
        code: &mut Code,
        contract: &Contract,
        ron: &RonFile,
        report: &Report,
    ) {
        if !report.has_room(Severity::Error) {
            return;
        }
        code.path = self.cache.locate(&code.name, &ron.start.file.path);
        let Some(path) = &code.path else {
            let hint = suggestion(&code.name, self.cache.index.names());
            let word = ron.span_of_string(&code.name);
            return report.error(&word, format!("cannot find the code `{}`{hint}", code.name));
        };
        let file = match self.cache.source(path) {
            Ok(file) => file,
            Err(unreadable) => return report.extend(&[unreadable]),
        };
        code.text = Some(file.text[..].into());
        if let Err(flaw) = contract.check(&file.text) {
            report.error(&Word { file, range: flaw.range, quoted: false }, flaw.message);
        }
    }
}
