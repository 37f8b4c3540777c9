//! Logs the engine's errors, most of which would recur in every frame.

use std::fmt::Display;

use bevy::platform::collections::HashSet;
use bevy::prelude::*;

/// Logs each message once, however many entities and frames it applies to.
#[derive(Default)]
pub(crate) struct ErrorLog(HashSet<String>);

impl ErrorLog {
    /// The log starts afresh once it holds this many messages.
    const CAPACITY: usize = 256;

    /// Returns the value, or logs the error as one of `subject`.
    pub fn check<T>(
        &mut self,
        subject: impl Display,
        result: Result<T, impl Display>,
    ) -> Option<T> {
        result.map_err(|error| self.report(subject, error)).ok()
    }

    pub fn report(&mut self, subject: impl Display, error: impl Display) {
        if self.0.len() == Self::CAPACITY {
            self.0.clear();
        }
        if self.0.insert(error.to_string()) {
            error!("{subject}: {error}");
        }
    }
}
