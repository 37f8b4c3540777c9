//! Destroys freed buffers and textures. In a browser, dropping one frees nothing until the garbage collector runs.
//!
//! An encoder cannot be submitted if a resource that it uses has been destroyed, and the host submits when it likes.
//! A freed resource therefore waits for every encoder that was recorded to before it was freed.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use wgpu::{Buffer, Texture};

use crate::sync::lock;

/// What can be destroyed.
pub(crate) enum Resource {
    Buffer(Buffer),
    Texture(Texture),
}

impl From<Buffer> for Resource {
    fn from(buffer: Buffer) -> Self {
        Self::Buffer(buffer)
    }
}

impl From<Texture> for Resource {
    fn from(texture: Texture) -> Self {
        Self::Texture(texture)
    }
}

/// A buffer or a texture that is destroyed after it has been dropped. Bind groups and clones do not keep it alive.
pub(crate) struct Owned<T: Clone + Into<Resource>> {
    resource: T,
    queue: DeletionQueue,
}

impl<T: Clone + Into<Resource>> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.resource
    }
}

impl<T: Clone + Into<Resource>> Drop for Owned<T> {
    fn drop(&mut self) {
        let resource = self.resource.clone().into();
        self.queue.change(|state| state.freed.push_back((state.last_hold, resource)));
    }
}

/// Delays the destruction of whatever is freed while it exists.
pub(super) struct DeletionHold {
    number: u64,
    queue: DeletionQueue,
}

impl Drop for DeletionHold {
    fn drop(&mut self) {
        self.queue.change(|state| _ = state.holds.remove(&self.number));
    }
}

#[derive(Clone, Default)]
pub(super) struct DeletionQueue(Arc<Mutex<PendingDeletions>>);

#[derive(Default)]
struct PendingDeletions {
    /// Holds are numbered from 1.
    last_hold: u64,
    holds: BTreeSet<u64>,
    /// Each resource with the last hold that was made before it was freed, oldest first.
    freed: VecDeque<(u64, Resource)>,
}

impl DeletionQueue {
    pub fn own<T: Clone + Into<Resource>>(&self, resource: T) -> Owned<T> {
        Owned { resource, queue: self.clone() }
    }

    pub fn hold(&self) -> DeletionHold {
        let mut state = lock(&self.0);
        let number = state.last_hold + 1;
        state.last_hold = number;
        state.holds.insert(number);
        DeletionHold { number, queue: self.clone() }
    }

    /// Applies `change`, and destroys the resources that no hold then delays.
    fn change(&self, change: impl FnOnce(&mut PendingDeletions)) {
        let mut state = lock(&self.0);
        change(&mut state);
        let oldest = state.holds.first().copied().unwrap_or(u64::MAX);
        let count = state.freed.partition_point(|(last_hold, _)| *last_hold < oldest);
        let due: Vec<_> = state.freed.drain(..count).collect();
        // Destroying takes wgpu's locks, so this one is released first.
        drop(state);
        for (_, resource) in due {
            match resource {
                Resource::Buffer(buffer) => buffer.destroy(),
                Resource::Texture(texture) => texture.destroy(),
            }
        }
    }
}
