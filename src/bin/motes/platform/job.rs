//! Slow work on another thread, which keeps the window responsive.

use std::thread::JoinHandle;

pub struct Job<T>(Option<JoinHandle<T>>);

impl<T> Default for Job<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Send + 'static> Job<T> {
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        Self(Some(std::thread::spawn(work)))
    }

    /// As [`Job::start`], for work that awaits [`pause`] now and then. In a browser, only such work lets the page run meanwhile.
    pub fn start_async(work: impl AsyncFnOnce() -> T + Send + 'static) -> Self {
        Self::start(move || pollster::block_on(work()))
    }

    /// Whether there is work whose result has not been taken.
    pub fn is_busy(&self) -> bool {
        self.0.is_some()
    }

    /// The result, once it is ready. With `waits`, this blocks until then.
    pub fn take(&mut self, waits: bool) -> Option<T> {
        let thread = self.0.take_if(|thread| waits || thread.is_finished())?;
        Some(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    }
}

impl<T> Drop for Job<T> {
    /// The work may be using the GPU's driver, which must not be unloaded under it.
    fn drop(&mut self) {
        self.0.take().map(JoinHandle::join);
    }
}

/// A job has a thread of its own here, so it need not pause.
pub async fn pause() {}
