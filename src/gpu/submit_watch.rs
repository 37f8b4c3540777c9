//! Notices encoders that the host drops instead of submitting.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use wgpu::CommandEncoder;

#[derive(Default)]
pub(crate) struct SubmitWatch {
    dropped: Arc<AtomicBool>,
}

/// Sets its flag if it is dropped before it is disarmed. An encoder's submission callback owns it.
struct SubmitGuard(Option<Arc<AtomicBool>>);

impl SubmitGuard {
    fn disarm(mut self) {
        self.0 = None;
    }
}

impl Drop for SubmitGuard {
    fn drop(&mut self) {
        if let Some(flag) = &self.0 {
            flag.store(true, Ordering::Relaxed);
        }
    }
}

impl SubmitWatch {
    pub fn watch(&self, encoder: &CommandEncoder) {
        let guard = SubmitGuard(Some(self.dropped.clone()));
        encoder.on_submitted_work_done(move || guard.disarm());
    }

    /// Whether a watched encoder has been dropped.
    pub fn has_dropped(&self) -> bool {
        self.dropped.load(Ordering::Relaxed)
    }

    /// Whether a watched encoder has been dropped since the last call.
    pub fn take(&self) -> bool {
        self.dropped.swap(false, Ordering::Relaxed)
    }
}
