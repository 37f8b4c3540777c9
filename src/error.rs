//! What can go wrong while effects play. Loading has its own [`LoadError`](crate::LoadError).

/// A failure of [`Particles`](crate::Particles), [`Reference`](crate::Reference) or
/// [`Gpu`](crate::Gpu).
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The effect has a number that is not finite, exceeds a [limit](crate::limits), or names a
    /// part that it lacks.
    #[error("effect `{effect}` cannot be played: {reason}")]
    InvalidEffect {
        /// The effect's name.
        effect: String,
        /// Which part is wrong, and how.
        reason: String,
    },
    /// The host's field has a number that is not finite or that varies among particles, or exceeds
    /// a [limit](crate::limits).
    #[error("field `{field}` cannot be used: {reason}")]
    InvalidField {
        /// The field's name.
        field: String,
        /// What is wrong.
        reason: String,
    },
    /// An argument is out of range or not finite.
    #[error("{0}")]
    InvalidArgument(&'static str),
    /// A mesh file cannot be read, for this reason.
    #[error("{0}")]
    InvalidMesh(String),
    /// The effect has no parameter, emitter or attached affector with this name.
    #[error("no {kind} is named `{name}`{hint}")]
    UnknownName {
        /// What was looked for.
        kind: &'static str,
        /// The name.
        name: String,
        /// A suggestion to end the message with, or nothing.
        hint: String,
    },
    /// What the handle stood for is gone, or the handle came from another engine.
    #[error("the handle is stale, or belongs to another engine")]
    StaleHandle,
    /// A buffer or texture would exceed the device's limits. Nothing was changed.
    #[error("{what} needs {needed}, but the device allows {allowed}")]
    DeviceLimit {
        /// What was to be allocated, with its unit.
        what: String,
        /// How much it needs.
        needed: u64,
        /// How much the device allows.
        allowed: u64,
    },
    /// The [budget](crate::Particles::set_memory_budget) has no room. Nothing was changed.
    #[error("{needed} bytes are needed, but the memory budget is {allowed}")]
    MemoryBudget {
        /// What [`Usage::reserved_bytes`](crate::Usage::reserved_bytes) would be.
        needed: u64,
        /// The budget.
        allowed: u64,
    },
    /// The device is lost. Make a new engine on a new one.
    #[error("the GPU device is lost")]
    DeviceLost,
    /// An encoder in which motes moved or changed particles was dropped instead of submitted. Every
    /// instance has been started again, and the next update works as usual.
    #[error("an encoder given to `update` was never submitted, so all instances have restarted")]
    EncoderDropped,
    /// naga rejected a generated shader, which is a fault in motes.
    #[error("invalid shader: {0}")]
    Shader(String),
    /// Results could not be read: their encoder was not submitted, or the device was lost.
    #[error("cannot read from the GPU: {0}")]
    Readback(String),
    /// There is no adapter that can run compute shaders.
    #[error(
        "no usable GPU adapter: {0}\n\
         Install your GPU's Vulkan driver, or Mesa's software one. On Debian or Ubuntu:\n    \
         sudo apt-get install mesa-vulkan-drivers libvulkan1"
    )]
    NoAdapter(String),
}

/// Fails with [`Error::DeviceLimit`] if more is `needed` than `allowed`.
pub(crate) fn check_limit(
    needed: u64,
    allowed: u64,
    what: impl FnOnce() -> String,
) -> Result<(), Error> {
    if needed <= allowed {
        Ok(())
    } else {
        Err(Error::DeviceLimit { what: what(), needed, allowed })
    }
}
