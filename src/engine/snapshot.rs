//! Copies of an engine's live state.

use crate::instances::Instances;
use crate::reference::CpuSimulation;
use crate::sim::GpuSnapshot;

/// All that an engine was playing at one moment: its instances with their particles, trails, settings and
/// waiting spawns, and the host's fields, colliders, camera, quality, interpolation and catch-up. It takes as much
/// memory as that state does. It can be restored any number of times, but only to the engine that it came from.
pub struct Snapshot {
    pub(super) instances: Instances,
    pub(super) data: SnapshotData,
}

pub(super) enum SnapshotData {
    Gpu(Box<GpuSnapshot>),
    Cpu(Box<CpuSimulation>),
}
