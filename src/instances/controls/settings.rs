//! Where instances are, and how they look.

use glam::{Vec3, Vec4};

use super::Controls;
use crate::error::Error;
use crate::instances::check::{check_factor, check_tint, check_vector, require, unknown_name};

use crate::instances::{Instance, Transform};
use crate::limits;

/// Places and settings. None of these restarts anything.
impl Controls {
    /// Moves an instance during the next update. Its emitters leave particles all along the way. Call this in every
    /// frame or on a slower tick. Before the first update, or while the instance's time stands still, it is a
    /// [`teleport`](Self::teleport).
    ///
    /// # Errors
    /// [`Error::StaleHandle`], or [`Error::InvalidArgument`] for a transform that is not finite.
    pub fn set_transform(&mut self, instance: Instance, transform: Transform) -> Result<(), Error> {
        let transform = transform.checked()?;
        if !self.instances.rests_at(instance, &transform) {
            self.instances.get_mut(instance)?.path.motion.target = transform;
        }
        Ok(())
    }

    /// Moves an instance at once, so that its emitters leave nothing on the way. Particles that
    /// [follow](crate::effect::Follow) it go with it.
    ///
    /// # Errors
    /// As [`set_transform`](Self::set_transform).
    pub fn teleport(&mut self, instance: Instance, transform: Transform) -> Result<(), Error> {
        self.instances.get_mut(instance)?.path.jump(transform.checked()?);
        Ok(())
    }

    /// Gives the velocity that an instance's particles [inherit](crate::effect::Emitter::inherit_velocity), in units per
    /// second of frame time. With `None`, as at first, it is worked out from the instance's transforms.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], or [`Error::InvalidArgument`] for a velocity that is not finite.
    pub fn set_velocity(
        &mut self,
        instance: Instance,
        velocity: Option<Vec3>,
    ) -> Result<(), Error> {
        check_vector(velocity)?;
        self.instances.get_mut(instance).map(|state| state.path.velocity = velocity)
    }

    /// Multiplies the colours that all of an instance's particles are drawn with, from the next update on.
    /// A pass with a [`colour`](crate::effect::Pass::colour) of its own is not tinted.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], or [`Error::InvalidArgument`] unless alpha is from 0 to 1, and the rest
    /// from 0 to [`FACTOR`](crate::limits::FACTOR).
    pub fn set_tint(&mut self, instance: Instance, tint: Vec4) -> Result<(), Error> {
        check_tint(tint)?;
        self.instances.data_mut(instance).map(|data| data.tint = tint)
    }

    /// Multiplies the sizes that all of an instance's particles are drawn at, from the next update on.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], or [`Error::InvalidArgument`] unless it is from 0 to [`FACTOR`](crate::limits::FACTOR).
    pub fn set_size(&mut self, instance: Instance, size: f32) -> Result<(), Error> {
        check_factor(size)?;
        self.instances.data_mut(instance).map(|data| data.size = size)
    }

    /// Chooses the views that show an instance, from the next update on: those whose [mask](crate::View::set_mask) shares
    /// a bit with this one. With 0 it is hidden, and plays on. All bits are set at first. Only a view made
    /// [`with_masks`](crate::Target::with_masks) heeds this.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn set_view_mask(&mut self, instance: Instance, mask: u32) -> Result<(), Error> {
        // A host may set it in every frame, and that must not end the instance's rest.
        if self.instances.get(instance).is_ok()
            && self.instances.data[instance.index()].view_mask == mask
        {
            return Ok(());
        }
        self.instances.data_mut(instance).map(|data| data.view_mask = mask)
    }

    /// Multiplies the rates and bursts of an instance's own emitters. A
    /// [capacity](Self::set_capacity) still holds.
    ///
    /// # Errors
    /// As [`set_size`](Self::set_size), and [`Error::MemoryBudget`] or [`Error::DeviceLimit`].
    pub fn set_rate(&mut self, instance: Instance, rate: f32) -> Result<(), Error> {
        check_factor(rate)?;
        if rate > self.instances.data_mut(instance)?.rate.max(1.0) {
            self.try_change(instance, |state| state.demand.add_rate(rate))?;
        }
        self.instances.data_mut(instance).map(|data| data.rate = rate)
    }

    /// Sets how many particles of the effect's `template`-th template an instance may have at once. Its
    /// pool grows if need be. Living particles are kept, even beyond the new capacity.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], [`Error::MemoryBudget`], [`Error::DeviceLimit`], or
    /// [`Error::InvalidArgument`] for an index or a capacity that is too large.
    pub fn set_capacity(
        &mut self,
        instance: Instance,
        template: usize,
        capacity: u32,
    ) -> Result<(), Error> {
        let Some(compiled) = self.instances.get(instance)?.effect.templates.get(template) else {
            return Err(Error::InvalidArgument("the effect has no template with that index"));
        };
        require(capacity <= limits::QUOTA, "the capacity is beyond `limits::QUOTA`")?;
        let chain_fits = capacity <= limits::CHAIN_QUOTA || !compiled.pulls_chains();
        require(chain_fits, "the capacity is beyond `limits::CHAIN_QUOTA`")?;
        self.try_change(instance, |state| {
            state.quotas =
                state.effect.templates.iter().map(|template| state.quota(template)).collect();
            state.quotas[template] = capacity;
        })?;
        self.instances.get(instance).map(|state| self.storage.apply_settings(state))
    }

    /// Puts an instance's [attached](crate::effect::Attachment) affectors with this name at a place in
    /// the world, or with `None` switches them off.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], [`Error::UnknownName`], or [`Error::InvalidArgument`] for a position that is not finite.
    pub fn attach(
        &mut self,
        instance: Instance,
        affector: &str,
        position: Option<Vec3>,
    ) -> Result<(), Error> {
        check_vector(position)?;
        let state = self.instances.get_mut(instance)?;
        let names = || state.effect.templates.iter().flat_map(|template| &template.attached);
        if !names().any(|name| name == affector) {
            return Err(unknown_name("attached affector", affector, names()));
        }
        state.attach(affector, position.map_or(Vec4::ZERO, |position| position.extend(1.0)));
        self.storage.apply_settings(state);
        Ok(())
    }

    /// Thins all emission: every rate, burst and spawn is multiplied by `quality`, which is 1 at first. A
    /// burst or a spawn keeps at least one particle.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] unless it is from 0 to 1.
    pub fn set_quality(&mut self, quality: f32) -> Result<(), Error> {
        require((0.0..=1.0).contains(&quality), "the quality is not from 0 to 1")?;
        self.instances.globals.quality = quality;
        Ok(())
    }

    /// Trades looks for speed, giving up first what shows least. The level is 1 at first.
    ///
    /// | Level | Gives |
    /// |---|---|
    /// | Below 1 | Half resolution, in the views made [`with_resolution`](crate::Target::with_resolution) |
    /// | Below 0.75 | Quarter resolution in those views |
    /// | Below 0.5 | `2 · level` times the births. Templates of 16 particles or more grow to cover as much, up to twice their size |
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] unless it is from 0 to 1.
    pub fn set_detail(&mut self, level: f32) -> Result<(), Error> {
        require((0.0..=1.0).contains(&level), "the level of detail is not from 0 to 1")?;
        self.instances.globals.detail = crate::instances::Detail::new(level);
        Ok(())
    }
}
