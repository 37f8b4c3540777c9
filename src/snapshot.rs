//! Copies of an engine's live state.

use crate::{instances::Host, reference::Units, sim::Keepsake};

/// All that an engine was playing at one moment: its instances with their particles, trails, settings and
/// waiting spawns, and the host's fields, colliders, camera, quality, interpolation and catch-up. It holds as much
/// memory as those do, and can be restored any number of times, to the engine that it came from.
pub struct Snapshot {
    pub(crate) host: Host,
    pub(crate) particles: Kept,
}

pub(crate) enum Kept {
    OnGpu(Box<Keepsake>),
    OnCpu(Box<Units>),
}
