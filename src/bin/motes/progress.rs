//! Progress bars on the terminal.

use indicatif::{ProgressBar, ProgressStyle};

use crate::output::{PROGRESS_PREFIX, PROGRESS_VARIABLE, print_message};

/// A progress bar that shows only on a terminal, and disappears when it is dropped.
pub fn bar(count: usize, unit: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg}, {eta} left");
    let bar = ProgressBar::new(count as u64).with_message(unit);
    bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

pub fn advance(progress: &ProgressBar) {
    progress.inc(1);
    if std::env::var_os(PROGRESS_VARIABLE).is_some() {
        let share = progress.position() as f32 / progress.length().unwrap_or(1) as f32;
        print_message(format!("{PROGRESS_PREFIX}{share}"));
    }
}
