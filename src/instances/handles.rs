//! The handles that the host holds. Serial numbers are never reused, so a stale handle stays stale.

/// An effect that has been added to an engine. Once that is removed, using the handle is an
/// [`Error::StaleHandle`](crate::Error::StaleHandle).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EffectId {
    pub(super) engine: u32,
    pub(super) serial: u32,
}

/// One playing copy of an effect. Once that is gone, using the handle is an
/// [`Error::StaleHandle`](crate::Error::StaleHandle).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instance {
    pub(super) engine: u32,
    pub(super) index: u32,
    pub(super) generation: u32,
}

impl Instance {
    pub(crate) fn generation(self) -> u32 {
        self.generation
    }

    /// Its row in the table of instances. A later instance may reuse the row.
    pub(crate) fn index(self) -> usize {
        self.index as usize
    }
}

/// A field that has been added to an engine. Once that is removed, using the handle is an
/// [`Error::StaleHandle`](crate::Error::StaleHandle).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FieldId {
    pub(super) engine: u32,
    pub(super) serial: u64,
}

/// A collider that has been added to an engine. Once that is removed, using the handle is an
/// [`Error::StaleHandle`](crate::Error::StaleHandle).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ColliderId {
    pub(super) engine: u32,
    pub(super) serial: u64,
}
