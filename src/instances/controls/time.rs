//! Pausing, seeking and the pace of steps.

use super::Controls;
use crate::error::Error;
use crate::instances::Instance;
use crate::instances::check::{check_factor, check_time, require};
use crate::limits;

/// Time.
impl Controls {
    /// Chooses what a frame that falls between two steps shows.
    ///
    /// With interpolation, the default, steps run ahead of the frame time and the picture is wound back to
    /// it, so motion is smooth at any frame rate. Without, a step waits until it is wholly due, and the
    /// picture shows the last one. Steps longer than 1/20 s always wait.
    pub fn set_interpolation(&mut self, interpolate: bool) {
        self.instances.globals.interpolate = interpolate;
    }

    /// Stops or resumes an instance's clock. It is still drawn, and moving it while paused emits nothing.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn set_paused(&mut self, instance: Instance, paused: bool) -> Result<(), Error> {
        self.instances.get_mut(instance).map(|state| state.paused = paused)
    }

    /// Multiplies the frame time for one instance. Its steps keep their length, so it passes through
    /// the same states, faster or slower.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], or [`Error::InvalidArgument`] unless it is from 0 to [`FACTOR`](crate::limits::FACTOR).
    pub fn set_time_scale(&mut self, instance: Instance, scale: f32) -> Result<(), Error> {
        check_factor(scale)?;
        self.instances.get_mut(instance).map(|state| state.time_scale = scale)
    }

    /// Plays an instance to a [time](Self::time), at its current transform. This can take several updates
    /// (see [`set_catch_up`](Self::set_catch_up)), during which frame time does not count for it.
    /// Seeking backwards [restarts](Self::restart) it first. Seeking after a spawn is a pre-warm.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], or [`Error::InvalidArgument`] for a time that is negative or beyond
    /// [`TIMELINE`](crate::limits::TIMELINE).
    pub fn seek(&mut self, instance: Instance, seconds: f32) -> Result<(), Error> {
        check_time(seconds)?;
        let interpolate = self.instances.globals.interpolate;
        let state = self.instances.get_mut(instance)?;
        if state.stays_finished
            || state.clock.is_past(state.effect.stepping, seconds.into(), interpolate)
        {
            self.restart(instance)?;
        }
        self.instances.get_mut(instance).map(|state| state.clock.seek(seconds.into()))
    }

    /// The seconds of frame time that an instance has played since it last started or was replayed.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn time(&self, instance: Instance) -> Result<f64, Error> {
        self.instances.clock(instance).map(|clock| clock.time())
    }

    /// Whether an instance has steps of a seek or a [warm-up](crate::effect::WarmUp) left.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn is_catching_up(&self, instance: Instance) -> Result<bool, Error> {
        self.instances.get(instance).map(|state| state.clock.is_behind(state.effect.warm_up))
    }

    /// Sets the most steps of a seek or a warm-up that one update takes. The default is the highest allowed.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] unless it is from 1 to [`STEPS_PER_UPDATE`](crate::limits::STEPS_PER_UPDATE).
    pub fn set_catch_up(&mut self, steps: u32) -> Result<(), Error> {
        let valid = (1..=limits::STEPS_PER_UPDATE).contains(&steps);
        require(valid, "the steps are not from 1 to `limits::STEPS_PER_UPDATE`")?;
        self.instances.globals.catch_up_steps = steps;
        Ok(())
    }
}
