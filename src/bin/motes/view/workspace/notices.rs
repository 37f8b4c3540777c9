//! The errors, warnings and status that the window shows.

use web_time::Instant;

use crate::output;

#[derive(Default)]
pub struct Notices {
    /// Why a file does not load.
    pub load_error: Option<String>,
    /// Why the edited effect cannot be played.
    pub edit_error: Option<String>,
    pub warnings: Vec<String>,
    /// The latest status message, and when it was set.
    pub status: Option<(String, Instant)>,
}

impl Notices {
    pub fn set_status(&mut self, status: impl Into<String>) {
        self.status = Some((status.into(), Instant::now()));
    }

    pub fn set_load_error(&mut self, message: String) {
        if self.load_error.as_ref() != Some(&message) {
            output::print_message(&message);
        }
        self.load_error = Some(message);
    }
}
