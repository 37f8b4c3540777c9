//! Slow work. A page has one thread, so the work is done at once, and only the GPU's compiler runs in the background.

use crate::host;

pub struct Job<T>(Option<T>);

impl<T> Default for Job<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Job<T> {
    pub fn start(work: impl FnOnce() -> T) -> Self {
        Self(Some(work()))
    }

    pub fn is_busy(&self) -> bool {
        self.0.is_some()
    }

    /// The result, once any pipelines that it may need are built.
    pub fn take(&mut self, waits: bool) -> Option<T> {
        self.0.take_if(|_| waits || !host::is_building_pipelines())
    }
}
