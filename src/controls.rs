//! The methods that [`Particles`](crate::Particles) and [`Reference`](crate::Reference) both have.

/// `$engine` has a `host`, a `Backend` at the given path, and a `receive` that takes in what has come back.
macro_rules! controls {
    ($engine:ident, $($backend:ident).+) => {
        /// Starting and ending.
        impl $engine {
            /// Starts an instance in the next update, with the next of the seeds 1, 2, 3 and so on. It stays
            /// until it is killed or retired, even when it has finished.
            ///
            /// # Errors
            /// As [`spawn_seeded`](Self::spawn_seeded).
            pub fn spawn(&mut self, effect: EffectId, transform: Transform) -> Result<Instance, Error> {
                self.host.spawn(&mut self.$($backend).+, effect, transform, None)
            }

            /// As [`spawn`](Self::spawn). All its random numbers follow from `seed`.
            ///
            /// # Errors
            /// [`Error::StaleHandle`], [`Error::MemoryBudget`], [`Error::DeviceLimit`], or
            /// [`Error::InvalidArgument`] for a transform that is not finite.
            pub fn spawn_seeded(&mut self, effect: EffectId, transform: Transform, seed: u32) -> Result<Instance, Error> {
                self.host.spawn(&mut self.$($backend).+, effect, transform, Some(seed))
            }

            /// Fire and forget: spawns an instance that is removed once it has finished. With `seconds`, it
            /// [stops](Self::stop) after that long, rounded up to a step. An effect that never ends needs that.
            ///
            /// # Errors
            /// As [`spawn_seeded`](Self::spawn_seeded), and [`Error::InvalidArgument`] for a time that is
            /// negative or beyond [`TIMELINE`](crate::limits::TIMELINE).
            pub fn fire(&mut self, effect: EffectId, transform: Transform, seconds: Option<f32>) -> Result<Instance, Error> {
                self.host.fire(&mut self.$($backend).+, effect, transform, seconds)
            }

            /// Stops an instance's own emitters. Its particles live on, and so do their carried parts and their
            /// spawns, unless the effect could go on for ever through those.
            ///
            /// # Errors
            /// [`Error::StaleHandle`].
            pub fn stop(&mut self, instance: Instance) -> Result<(), Error> {
                self.host.stop(instance, false)
            }

            /// [Stops](Self::stop) an instance, and removes it once it has finished.
            ///
            /// # Errors
            /// [`Error::StaleHandle`].
            pub fn retire(&mut self, instance: Instance) -> Result<(), Error> {
                self.host.stop(instance, true)
            }

            /// Removes an instance. Its particles are gone after the next update.
            ///
            /// # Errors
            /// [`Error::StaleHandle`].
            pub fn kill(&mut self, instance: Instance) -> Result<(), Error> {
                self.host.kill(&mut self.$($backend).+, instance)
            }

            /// Removes an instance's particles and starts it from the beginning, with its seed and all that the
            /// host has set.
            ///
            /// # Errors
            /// [`Error::StaleHandle`].
            pub fn restart(&mut self, instance: Instance) -> Result<(), Error> {
                self.host.restart(&mut self.$($backend).+, instance)
            }

            /// Starts an instance's clock, emitters and triggers again, even if it was stopped, and keeps its
            /// particles. There is no second warm-up.
            ///
            /// # Errors
            /// [`Error::StaleHandle`], [`Error::MemoryBudget`] or [`Error::DeviceLimit`].
            pub fn replay(&mut self, instance: Instance) -> Result<(), Error> {
                self.host.replay(&mut self.$($backend).+, instance)
            }

            /// Makes an emitter emit in the next update, before its steps and even if it has none. This works
            /// while the emitter is off, and while the instance is stopped or paused.
            ///
            /// # Errors
            /// [`Error::StaleHandle`], [`Error::UnknownName`], [`Error::MemoryBudget`], [`Error::DeviceLimit`], or
            /// [`Error::InvalidArgument`] for a number that is out of range, an emitter of a carried template, or
            /// more than [`BURSTS`](crate::limits::BURSTS) before one update.
            pub fn burst<'a>(&mut self, instance: Instance, emitter: impl Into<EmitterRef<'a>>, burst: Burst) -> Result<(), Error> {
                self.host.burst(&mut self.$($backend).+, instance, emitter.into(), burst)
            }

            /// Whether a handle still stands for an instance.
            pub fn is_playing(&self, instance: Instance) -> bool {
                self.host.get(instance).is_ok()
            }

            /// Whether an instance is known to have no particle, and none to come. From the GPU, that is known a
            /// frame or two late. A burst, a replay or a switch makes it unfinished at once.
            ///
            /// # Errors
            /// [`Error::StaleHandle`].
            pub fn is_finished(&self, instance: Instance) -> Result<bool, Error> {
                self.host.is_finished(instance)
            }

            /// The instances that have [finished](Self::is_finished) since the last call, each once. Those that
            /// were fired or retired are just removed. This never blocks.
            pub fn take_finished(&mut self) -> Vec<Instance> {
                self.receive();
                self.host.take_finished()
            }
        }

        /// Places and settings. None of these builds a pipeline or restarts anything.
        impl $engine {
            /// Moves an instance during the next update. Its emitters leave particles all along the way.
            ///
            /// # Errors
            /// [`Error::StaleHandle`], or [`Error::InvalidArgument`] for a transform that is not finite.
            pub fn set_transform(&mut self, instance: Instance, transform: Transform) -> Result<(), Error> {
                self.host.set_transform(instance, transform)
            }

            /// Moves an instance at once, so that its emitters leave nothing on the way.
            ///
            /// # Errors
            /// As [`set_transform`](Self::set_transform).
            pub fn teleport(&mut self, instance: Instance, transform: Transform) -> Result<(), Error> {
                self.host.teleport(instance, transform)
            }

            /// Multiplies the colours that all of an instance's particles are drawn with, from the next update on.
            /// A pass with a [`colour`](crate::effect::Pass::colour) of its own keeps that.
            ///
            /// # Errors
            /// [`Error::StaleHandle`], or [`Error::InvalidArgument`] unless alpha is from 0 to 1, and the rest
            /// from 0 to [`FACTOR`](crate::limits::FACTOR).
            pub fn set_tint(&mut self, instance: Instance, tint: Vec4) -> Result<(), Error> {
                self.host.set_tint(instance, tint)
            }

            /// Multiplies the sizes that they are drawn at, from the next update on.
            ///
            /// # Errors
            /// [`Error::StaleHandle`], or [`Error::InvalidArgument`] unless it is from 0 to [`FACTOR`](crate::limits::FACTOR).
            pub fn set_size(&mut self, instance: Instance, size: f32) -> Result<(), Error> {
                self.host.set_size(instance, size)
            }

            /// Multiplies the rates and bursts of an instance's own emitters. A
            /// [capacity](Self::set_capacity) still holds.
            ///
            /// # Errors
            /// As [`set_size`](Self::set_size), and [`Error::MemoryBudget`] or [`Error::DeviceLimit`].
            pub fn set_rate(&mut self, instance: Instance, rate: f32) -> Result<(), Error> {
                self.host.set_rate(&mut self.$($backend).+, instance, rate)
            }

            /// Sets a [`Parameter`](crate::effect::Parameter) of one instance. Each use keeps it within its range.
            ///
            /// # Errors
            /// [`Error::StaleHandle`], [`Error::UnknownName`], or [`Error::InvalidArgument`] unless it is finite.
            pub fn set_parameter(&mut self, instance: Instance, name: &str, value: f32) -> Result<(), Error> {
                self.host.set_parameter(instance, name, value)
            }

            /// The names and defaults of an effect's parameters.
            ///
            /// # Errors
            /// [`Error::StaleHandle`].
            pub fn parameters(&self, effect: EffectId) -> Result<impl Iterator<Item = (&str, f32)>, Error> {
                Ok(self.host.effect(effect)?.parameters.iter().map(|(name, default)| (&name[..], *default)))
            }

            /// Switches one of an instance's emitters. One that is off stays so, whatever its timers and triggers
            /// say. One that is switched on starts afresh, with no delay. Saying the same twice does nothing.
            ///
            /// # Errors
            /// [`Error::StaleHandle`], [`Error::UnknownName`], or [`Error::InvalidArgument`] for an index that is too large.
            pub fn switch_emitter<'a>(&mut self, instance: Instance, emitter: impl Into<EmitterRef<'a>>, on: bool) -> Result<(), Error> {
                self.host.switch_emitter(&mut self.$($backend).+, instance, emitter.into(), on)
            }

            /// Changes what one of an instance's emitters makes from now on.
            ///
            /// # Errors
            /// As [`switch_emitter`](Self::switch_emitter); [`Error::InvalidArgument`] for a setting that is out
            /// of range; [`Error::MemoryBudget`] or [`Error::DeviceLimit`].
            pub fn set_emitter<'a>(&mut self, instance: Instance, emitter: impl Into<EmitterRef<'a>>, settings: EmitterSettings) -> Result<(), Error> {
                self.host.set_emitter(&mut self.$($backend).+, instance, emitter.into(), settings)
            }

            /// Sets how many particles of the effect's `template`-th template an instance may have at once. Its
            /// pool grows if need be. The particles that it has are kept, even if they are too many.
            ///
            /// # Errors
            /// [`Error::StaleHandle`], [`Error::MemoryBudget`], [`Error::DeviceLimit`], or
            /// [`Error::InvalidArgument`] for an index or a capacity that is too large.
            pub fn set_capacity(&mut self, instance: Instance, template: usize, capacity: u32) -> Result<(), Error> {
                self.host.set_capacity(&mut self.$($backend).+, instance, template, capacity)
            }

            /// Puts an instance's [attached](crate::effect::Attachment) affectors with this name at a place in
            /// the world, or with `None` takes them away.
            ///
            /// # Errors
            /// [`Error::StaleHandle`], [`Error::UnknownName`], or [`Error::InvalidArgument`] for a position that is not finite.
            pub fn attach(&mut self, instance: Instance, affector: &str, position: Option<Vec3>) -> Result<(), Error> {
                self.host.attach(&mut self.$($backend).+, instance, affector, position)
            }

            /// Thins all emission: every rate, burst and spawn is multiplied by `quality`, which is 1 at first. A
            /// burst or a spawn keeps at least one particle.
            ///
            /// # Errors
            /// [`Error::InvalidArgument`] unless it is from 0 to 1.
            pub fn set_quality(&mut self, quality: f32) -> Result<(), Error> {
                self.host.set_quality(quality)
            }
        }

        /// Time.
        impl $engine {
            /// Chooses what a frame that falls between two steps shows.
            ///
            /// With interpolation, the default, steps run ahead of the frame time and the picture is wound back to
            /// it, so motion is smooth at any frame rate. Without, a step waits until it is wholly due, and the
            /// picture shows the last one. Steps longer than 1/20 s always wait.
            pub fn set_interpolation(&mut self, interpolate: bool) {
                self.host.interpolate = interpolate;
            }

            /// Stops or resumes an instance's clock. It is still drawn, and leaves nothing where it is moved meanwhile.
            ///
            /// # Errors
            /// [`Error::StaleHandle`].
            pub fn set_paused(&mut self, instance: Instance, paused: bool) -> Result<(), Error> {
                self.host.set_paused(instance, paused)
            }

            /// Multiplies the frame time for one instance. Its steps keep their length, so it goes through the
            /// same states, sooner or later.
            ///
            /// # Errors
            /// [`Error::StaleHandle`], or [`Error::InvalidArgument`] unless it is from 0 to [`FACTOR`](crate::limits::FACTOR).
            pub fn set_time_scale(&mut self, instance: Instance, scale: f32) -> Result<(), Error> {
                self.host.set_time_scale(instance, scale)
            }

            /// Takes an instance to a [time](Self::time), where it stands, over as many updates as
            /// [`set_catch_up`](Self::set_catch_up) makes that need. InstanceFrame time does not count for it meanwhile.
            /// To go back, it [restarts](Self::restart). After a spawn, this is a pre-warm.
            ///
            /// # Errors
            /// [`Error::StaleHandle`], or [`Error::InvalidArgument`] for a time that is negative or beyond
            /// [`TIMELINE`](crate::limits::TIMELINE).
            pub fn seek(&mut self, instance: Instance, seconds: f32) -> Result<(), Error> {
                self.host.seek(&mut self.$($backend).+, instance, seconds)
            }

            /// The seconds of frame time that an instance has played since it last started or was replayed.
            ///
            /// # Errors
            /// [`Error::StaleHandle`].
            pub fn time(&self, instance: Instance) -> Result<f64, Error> {
                self.host.time(instance)
            }

            /// Whether an instance has steps of a seek or a [warm-up](crate::effect::WarmUp) left.
            ///
            /// # Errors
            /// [`Error::StaleHandle`].
            pub fn is_catching_up(&self, instance: Instance) -> Result<bool, Error> {
                self.host.is_catching_up(instance)
            }

            /// Sets the most such steps in one update, for all instances together. At first it is the highest allowed.
            ///
            /// # Errors
            /// [`Error::InvalidArgument`] unless it is from 1 to [`STEPS_PER_UPDATE`](crate::limits::STEPS_PER_UPDATE).
            pub fn set_catch_up(&mut self, steps: u32) -> Result<(), Error> {
                self.host.set_catch_up(steps)
            }
        }

        /// The world that all effects share.
        impl $engine {
            /// Sets the point that [levels of detail](crate::effect::Template::distances),
            /// [falloffs](crate::effect::Falloff) and [wrapping](crate::effect::Affector::Wrap) are measured from.
            /// With `None`, as at first, every instance is at the nearest level and nothing falls off.
            ///
            /// # Errors
            /// [`Error::InvalidArgument`] for a position that is not finite.
            pub fn set_camera(&mut self, position: Option<Vec3>) -> Result<(), Error> {
                self.host.set_camera(position)
            }

            /// Says whether an instance can be seen, as it can at first. This matters only if its effect
            /// [sleeps](crate::Effect::sleeps_after).
            ///
            /// # Errors
            /// [`Error::StaleHandle`].
            pub fn set_in_sight(&mut self, instance: Instance, in_sight: bool) -> Result<(), Error> {
                self.host.set_in_sight(instance, in_sight)
            }

            /// Adds a field that acts on every effect, or rather on each template that shares one of its
            /// `channels`. The host's fields act in the order of adding, before an effect's own. This builds no
            /// pipeline, but from the first one on, each slot on the GPU takes 32 bytes more.
            ///
            /// # Errors
            /// [`Error::MemoryBudget`], or [`Error::InvalidField`]. Its numbers must be fixed, or follow the system
            /// clock, which counts from now.
            pub fn add_field(&mut self, field: &Field) -> Result<FieldId, Error> {
                self.host.add_field(&mut self.$($backend).+, field)
            }

            /// Changes a field. It keeps its clock, and the place that it was moved to.
            ///
            /// # Errors
            /// [`Error::StaleHandle`] or [`Error::InvalidField`].
            pub fn set_field(&mut self, id: FieldId, field: &Field) -> Result<(), Error> {
                self.host.world.replace(id, field)
            }

            /// Sets the place that a field's own position and rotation are measured from.
            ///
            /// # Errors
            /// [`Error::StaleHandle`], or [`Error::InvalidArgument`] for a place that is not finite.
            pub fn move_field(&mut self, id: FieldId, translation: Vec3, rotation: Quat) -> Result<(), Error> {
                self.host.world.place(id, translation, rotation)
            }

            /// Removes a field.
            ///
            /// # Errors
            /// [`Error::StaleHandle`].
            pub fn remove_field(&mut self, id: FieldId) -> Result<(), Error> {
                self.host.world.remove(id)
            }

            /// Adds a solid, in the world, for every template with a
            /// [`CollideScene`](crate::effect::Affector::CollideScene).
            ///
            /// # Errors
            /// [`Error::InvalidArgument`] for a number that is not finite, or beyond
            /// [`WORLD_COLLIDERS`](crate::limits::WORLD_COLLIDERS).
            pub fn add_collider(&mut self, collider: &Collider) -> Result<ColliderId, Error> {
                self.host.world.add_collider(collider)
            }

            /// Changes a collider, and puts it at its `position` at once, pushing nothing on the way.
            ///
            /// # Errors
            /// [`Error::StaleHandle`], or [`Error::InvalidArgument`] for a number that is not finite.
            pub fn set_collider(&mut self, id: ColliderId, collider: &Collider) -> Result<(), Error> {
                self.host.world.set_collider(id, collider)
            }

            /// Takes a collider to this position and rotation during the next update. It pushes what is in its way.
            ///
            /// # Errors
            /// [`Error::StaleHandle`], or [`Error::InvalidArgument`] for a place that is not finite.
            pub fn move_collider(&mut self, id: ColliderId, position: Vec3, rotation: Quat) -> Result<(), Error> {
                self.host.world.move_collider(id, position, rotation)
            }

            /// Removes a collider.
            ///
            /// # Errors
            /// [`Error::StaleHandle`].
            pub fn remove_collider(&mut self, id: ColliderId) -> Result<(), Error> {
                self.host.world.remove_collider(id)
            }
        }
    };
}

/// With what its signatures need in scope.
macro_rules! with_controls {
    ($engine:ident, $($backend:ident).+) => {
        mod controls {
            use glam::{Quat, Vec3, Vec4};

            use super::$engine;
            use crate::effect::{Collider, Field};
            use crate::{Burst, ColliderId, EffectId, EmitterRef, EmitterSettings, Error, FieldId, Instance, Transform};

            crate::controls::controls!($engine, $($backend).+);
        }
    };
}

pub(crate) use {controls, with_controls};
