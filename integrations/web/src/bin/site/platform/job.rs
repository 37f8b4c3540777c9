//! Slow work. A page has one thread, so the work takes turns with its frames.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use web_time::Instant;

use crate::host;

/// How long work runs before it lets the page draw.
const TURN: Duration = Duration::from_millis(8);

/// The inner cell is empty until the work is done.
pub struct Job<T>(Option<Rc<Cell<Option<T>>>>);

impl<T> Default for Job<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: 'static> Job<T> {
    pub fn start(work: impl FnOnce() -> T) -> Self {
        Self(Some(Rc::new(Cell::new(Some(work())))))
    }

    pub fn start_async(work: impl AsyncFnOnce() -> T + 'static) -> Self {
        let result = Rc::new(Cell::new(None));
        let job = Self(Some(result.clone()));
        wasm_bindgen_futures::spawn_local(async move {
            let done = work().await;
            host::finish_pipelines().await;
            result.set(Some(done));
        });
        job
    }

    pub fn is_busy(&self) -> bool {
        self.0.is_some()
    }

    /// A page cannot wait, so this returns only a result that is ready.
    pub fn take(&mut self, _waits: bool) -> Option<T> {
        self.0.as_ref()?.take().inspect(|_| self.0 = None)
    }
}

pub async fn pause() {
    thread_local! {
        static RESUMED: Cell<Instant> = Cell::new(Instant::now());
    }
    if RESUMED.get().elapsed() > TURN {
        host::pause().await;
        RESUMED.set(Instant::now());
    }
}
