//! The methods that the GPU engine and the reference stepper both have.

mod emitters;
mod lifecycle;
mod parameters;
mod settings;
mod time;
mod world;

use super::{Instance, InstanceState, Instances, Storage};
use crate::error::Error;

/// Starts, stops, moves and adjusts an engine's instances, and holds its world fields and colliders.
///
/// [`Particles`](crate::Particles) and [`Reference`](crate::Reference) both dereference to this, so call
/// these methods on the engine itself. A function that takes `&mut Controls` works with either.
/// No method touches the GPU or builds a pipeline: each change takes effect in the next update.
pub struct Controls<S: ?Sized = dyn Storage> {
    pub(crate) instances: Instances,
    pub(crate) storage: S,
}

impl<S> Controls<S> {
    pub(crate) fn new(storage: S) -> Self {
        Self { instances: Instances::new(), storage }
    }
}

impl Controls {
    /// Applies a change that may need more room. If there is none, the instance stays as it was.
    fn try_change(
        &mut self,
        instance: Instance,
        change: impl FnOnce(&mut InstanceState),
    ) -> Result<(), Error> {
        let state = self.instances.get_mut(instance)?;
        let mut changed = state.clone();
        change(&mut changed);
        self.storage.reserve(&changed)?;
        let before = std::mem::replace(state, changed);
        self.instances
            .add_copies(&mut self.storage, instance)
            .inspect_err(|_| self.instances.states[instance.index()] = Some(before))
    }
}
