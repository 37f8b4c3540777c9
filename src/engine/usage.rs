//! What an engine and its views cost, and the engine's memory budget.

use super::Particles;
use crate::render::View;

/// What an engine or a view costs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// Compute dispatches in the last call that recorded any.
    pub dispatches: u32,
    /// Draw calls.
    pub draws: u32,
    /// Bytes in the buffers that it holds, apart from `screen_bytes`.
    pub gpu_bytes: u64,
    /// Bytes in a view's buffers that grow with its pixels, which only [splats](crate::Splats), distortion and a reduced
    /// resolution need.
    pub screen_bytes: u64,
    /// Bytes in the textures of an engine's effects.
    pub texture_bytes: u64,
    /// For an engine, the bytes that count against its [budget](Particles::set_memory_budget): all that grows
    /// with instances and particles, in the engine and in one view, as of the next update.
    pub reserved_bytes: u64,
    /// Pipelines built so far, by all the engines that share this one's [`Pipelines`](crate::Pipelines).
    pub pipelines: usize,
}

/// Memory and costs.
impl Particles {
    /// Sets the most that [`Usage::reserved_bytes`] may grow to. A call that would exceed it gives
    /// [`Error::MemoryBudget`](crate::Error::MemoryBudget), and emission by distance drops its births.
    /// Memory that is already reserved is kept. The budget is [`MEMORY_BUDGET`](crate::limits::MEMORY_BUDGET) at first,
    /// and `None` removes it.
    pub fn set_memory_budget(&mut self, bytes: Option<u64>) {
        self.controls.storage.budget = bytes.unwrap_or(u64::MAX);
    }

    /// Has the next update free the room that each pool has beyond its last instance. Pools otherwise keep
    /// that room, so that instances which come and go allocate nothing.
    pub fn trim_memory(&mut self) {
        self.controls.storage.trim();
    }

    /// What the last update cost, and what the engine holds. Each view has its own [`usage`](View::usage) as well.
    pub fn usage(&self) -> Usage {
        Usage {
            dispatches: self.dispatches,
            gpu_bytes: self.simulation.bytes() + self.renderer.bytes() + self.gpu.uploader.bytes(),
            texture_bytes: self.renderer.texture_bytes(),
            reserved_bytes: self.controls.storage.reserved(),
            pipelines: self.pipelines().count(),
            ..Usage::default()
        }
    }
}

impl View {
    /// What the last `prepare` and a `draw` of it cost, and the buffers that the view holds.
    pub fn usage(&self) -> Usage {
        Usage {
            dispatches: self.dispatches,
            draws: self.draws,
            gpu_bytes: self.buffer_bytes(),
            screen_bytes: self.screen_bytes(),
            ..Usage::default()
        }
    }
}
