//! All that the editor needs of the operating system. The site in `integrations/web` has a module with the same items, and shares
//! the rest of the editor.

#[cfg_attr(not(feature = "viewer"), allow(dead_code))]
pub mod disk;
#[cfg(feature = "viewer")]
mod job;
#[cfg(feature = "viewer")]
pub mod window;

#[cfg(feature = "viewer")]
pub use job::{Job, pause};
