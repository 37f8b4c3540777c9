//! Finds the WGSL that effects name.

use super::Library;
use crate::diagnostics::suggestion;
use crate::effect::Code;
use crate::formats::report::Report;
use crate::formats::source::Word;
use crate::ops::Contract;

impl Library {
    /// Reads the code's file, and reports any error at its line in that file. `word` is where the effect names the
    /// file.
    pub(super) fn load_code(
        &self,
        code: &mut Code,
        contract: &Contract,
        word: &Word,
        report: &Report,
    ) {
        code.path = self.cache.locate(&code.name, &word.file.path);
        let Some(path) = &code.path else {
            let hint = suggestion(&code.name, self.cache.index.names());
            return report.error(word, format!("cannot find the code `{}`{hint}", code.name));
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
