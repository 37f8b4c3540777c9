//! The structs and constants that Rust and WGSL share.

mod attributes;
mod correction;
mod declare;
mod emitter;
mod events;
mod frame;
mod instance;
mod module;
mod neighbours;
mod population;
mod scene;
mod tables;
mod timing;
mod triggers;
mod tuning;
mod view;

pub(crate) use attributes::*;
pub(crate) use correction::*;
pub(crate) use declare::*;
pub(crate) use emitter::*;
pub(crate) use events::*;
pub(crate) use frame::*;
pub(crate) use instance::*;
pub(crate) use module::*;
pub(crate) use neighbours::*;
pub(crate) use population::*;
pub(crate) use scene::*;
pub(crate) use tables::*;
pub(crate) use timing::*;
pub(crate) use triggers::*;
pub use tuning::Tuning;
pub(crate) use view::*;

/// Stands for no index.
pub(crate) const NONE: u32 = u32::MAX;
