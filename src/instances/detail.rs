//! What an engine gives up, and in which order, as the host lowers its detail.

/// The effects of [`Controls::set_detail`](super::Controls::set_detail).
#[derive(Clone, Copy)]
pub(crate) struct Detail {
    /// The least number of a view's pixels that lie along one pixel of its large soft particles.
    pub reduction: u32,
    /// Multiplies all births.
    pub count: f32,
    /// Multiplies the sizes of numerous particles, so that together they cover as much as before.
    pub size: f32,
}

impl Detail {
    pub const FULL: Self = Self { reduction: 1, count: 1.0, size: 1.0 };

    pub fn new(level: f32) -> Self {
        let reduction = match level {
            1.0.. => 1,
            0.75.. => 2,
            _ => 4,
        };
        let count = (2.0 * level).min(1.0);
        Self { reduction, count, size: count.max(0.25).sqrt().recip() }
    }
}
