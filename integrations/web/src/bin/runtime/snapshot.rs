//! Snapshots of all that is playing.

use motes::Instance;
use wasm_bindgen::prelude::*;

use crate::engine::Engine;
use crate::handles::Handles;
use crate::values::Result;

#[wasm_bindgen]
pub struct Snapshot {
    snapshot: motes::Snapshot,
    /// Instances that go after the snapshot come back with it, and need their numbers again.
    instances: Handles<Instance>,
}

#[wasm_bindgen]
impl Engine {
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        let snapshot = self.gpu.submit(|encoder| self.particles.snapshot(encoder))?;
        Ok(Snapshot { snapshot, instances: self.instances.clone() })
    }

    pub fn restore(&mut self, saved: &Snapshot) -> Result {
        self.gpu.submit(|encoder| self.particles.restore(encoder, &saved.snapshot))?;
        self.instances.restore(&saved.instances);
        Ok(())
    }
}
