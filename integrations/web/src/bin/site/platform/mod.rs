//! All that the editor needs of a browser. The items are those of `src/bin/motes/platform`, which documents them.

pub mod disk;
mod job;
pub mod window;

pub use job::{Job, pause};
