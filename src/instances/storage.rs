//! What instances need of the GPU engine and of the reference stepper.

use super::{EffectId, InstanceState};
use crate::compile::CompiledEffect;
use crate::error::Error;

/// Keeps room for instances' particles. These calls never touch a GPU: buffers change in the next update.
///
/// This is `pub` only because [`Controls`](super::Controls) names it. The crate does not export it.
pub trait Storage: Send + Sync {
    /// Gives an instance the room that it now needs, or fails and changes nothing.
    fn reserve(&mut self, state: &InstanceState) -> Result<(), Error>;
    /// Hands an effect's particles to `effect`, which stores them in the same way, and gives its instances the room
    /// that they need as `states`. A failure changes nothing.
    #[expect(private_interfaces, reason = "the crate does not export this trait")]
    fn swap_effect(
        &mut self,
        id: EffectId,
        effect: &CompiledEffect,
        states: &[InstanceState],
    ) -> Result<(), Error>;
    /// Takes an instance's new quotas, attachments and emitter overrides.
    fn apply_settings(&mut self, state: &InstanceState);
    /// Returns an instance to how it was before its first step.
    fn clear(&mut self, state: &InstanceState);
    /// Frees all that an instance has.
    fn free(&mut self, state: &InstanceState);
    /// Makes room for the motion that world fields store with each particle.
    fn reserve_world_fields(&mut self) -> Result<(), Error>;
}
