//! Loads each edit on another thread, to find its errors and to give the preview an effect that plays.

use motes::{Diagnostic, Effect, LoadError, Severity};

use super::{Workspace, load_as_saved};
use crate::view::editing::{Document, Mutes};
use crate::{output, platform::Job};

/// The effect that the preview is to play next.
pub struct EffectUpdate {
    pub effect: Effect,
    /// Whether this is a different system, and not a new version of the one that is playing.
    pub is_new_system: bool,
}

impl Workspace<'_> {
    /// The effect to play, if it has changed since the last call and can be played.
    pub fn take_update(&mut self) -> Option<EffectUpdate> {
        let checked = self.finish_check();
        self.begin_check();
        checked.or_else(|| self.finish_check())
    }

    fn begin_check(&mut self) {
        let Document { effect, mutes, attribute_names, file, source, .. } = &mut self.document;
        mutes.clear_if_resized(effect);
        let is_known = |last: &(Effect, Mutes)| last.0 == *effect && last.1 == *mutes;
        if self.checking.is_busy() || self.last_update.as_ref().is_some_and(is_known) {
            return;
        }
        self.last_update = Some((effect.clone(), mutes.clone()));
        let (unmuted, file) = (mutes.apply(effect.clone()), file.clone());
        let (names, library) = (attribute_names.clone(), self.sources[*source].library.clone());
        self.checking = Job::start(move || {
            let loaded = load_as_saved(file.as_deref(), &unmuted, &names, &library);
            (unmuted, loaded)
        });
    }

    fn finish_check(&mut self) -> Option<EffectUpdate> {
        // The result is dropped if the document has been replaced since the check began.
        let (unmuted, loaded) =
            self.checking.take(self.waits).filter(|_| self.last_update.is_some())?;
        self.sources[self.document.source].watch_new_files();

        // An edited effect is in no file, so its messages have no lines to point at.
        let brief =
            |diagnostic: &Diagnostic| format!("{}: {}", diagnostic.severity, diagnostic.message);
        self.notices.edit_error = loaded.as_ref().err().map(|error| match error.downcast_ref() {
            Some(LoadError::Invalid(all)) => all.iter().map(brief).collect::<Vec<_>>().join("\n"),
            _ => output::describe(error),
        });
        let loaded = loaded.ok()?;
        let matters = |diagnostic: &&Diagnostic| diagnostic.severity > Severity::Note;
        if !self.document.is_edited() {
            self.notices.warnings = self
                .document
                .diagnostics
                .iter()
                .filter(matters)
                .map(Diagnostic::to_string)
                .collect();
        } else if unmuted == self.document.effect {
            self.notices.warnings = loaded.diagnostics.iter().filter(matters).map(brief).collect();
        }
        Some(EffectUpdate {
            effect: loaded.effect,
            is_new_system: std::mem::take(&mut self.is_new_system),
        })
    }
}
