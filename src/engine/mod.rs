//! The two engines as a host sees them: [`Particles`] on the GPU, and [`Reference`] on the CPU.

mod drawing;
mod effects;
mod particles;
mod reading;
mod reference;
mod reference_view;
mod scene;
mod snapshot;
mod usage;

pub use effects::{BuiltEffect, EffectBuilder};
pub use particles::Particles;
pub use reference::Reference;
pub use snapshot::Snapshot;
pub use usage::Usage;
