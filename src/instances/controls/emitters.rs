//! Bursts, and the switches and settings of single emitters.

use glam::Vec3;

use super::Controls;
use crate::abi::{EmitterOverrides, NONE, ParticleEvent, SpawnTint};
use crate::error::Error;
use crate::instances::check::{check_factor, check_tint, check_vector, require};
use crate::instances::{Burst, BurstRequest, EmitterRef, EmitterSettings, Instance, Transform};
use crate::limits;

/// Single emitters.
impl Controls {
    /// Makes an emitter emit in the next update, before that update's steps, even if it has none. This works
    /// while the emitter is off, and while the instance is stopped or paused.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], [`Error::UnknownName`], [`Error::MemoryBudget`], [`Error::DeviceLimit`], or
    /// [`Error::InvalidArgument`] for a number that is out of range, an emitter of a carried template, or
    /// more than [`BURSTS`](crate::limits::BURSTS) before one update.
    pub fn burst<'a>(
        &mut self,
        instance: Instance,
        emitter: impl Into<EmitterRef<'a>>,
        burst: Burst,
    ) -> Result<(), Error> {
        let Burst { count, position, direction, velocity, tint } = burst;
        let state = self.instances.get(instance)?;
        let (id, effect, origin) =
            (state.effect_id, state.effect.clone(), state.path.transform().translation);
        let index = emitter.into().indices(&effect)?[0];
        let place = effect.find_emitter(index).filter(|(template, _)| template.config.carried == 0);
        let place = place.and_then(|(template, emitter)| {
            Some((effect.populations.iter().position(|index| *index == template.index)?, emitter))
        });
        let Some((population, emitter)) = place else {
            return Err(Error::InvalidArgument(
                "the emitter's template is carried, so it cannot burst",
            ));
        };
        [position, direction, Some(velocity)].into_iter().try_for_each(check_vector)?;
        check_tint(tint)?;
        require(count <= limits::BIRTHS_PER_STEP, "the count is beyond `limits::BIRTHS_PER_STEP`")?;
        let has_room = self.instances.bursts.len() < limits::BURSTS;
        require(has_room, "`limits::BURSTS` bursts are waiting for an update")?;
        if count == 0 {
            return Ok(());
        }
        let descendants = self.instances.descendants.entry((id, index));
        let descendants = descendants.or_insert_with(|| effect.descendants(index).into()).clone();
        self.try_change(instance, |state| {
            state.demand.add_burst(count, &descendants);
            state.revive();
        })?;
        let (spawn_tint, data) =
            (SpawnTint::new(tint, 1.0), &mut self.instances.data[instance.index()]);
        data.tinted |= u32::from(spawn_tint != SpawnTint::default());
        data.quality = self.instances.globals.births();
        let event = ParticleEvent {
            position: position.unwrap_or(origin),
            velocity,
            normal: direction.map_or(Vec3::ZERO, crate::math::normalise),
            spawn_tint,
            emitter: NONE,
            ..ParticleEvent::default()
        };
        let count = data.thinned(count as f32) as u32;
        self.instances.bursts.push(BurstRequest { instance, population, emitter, count, event });
        Ok(())
    }

    /// Switches one of an instance's emitters. Off overrides the emitter's timers and triggers. On
    /// restarts the emitter, with no delay. Repeating the last call does nothing.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], [`Error::UnknownName`], or [`Error::InvalidArgument`] for an index that is too large.
    pub fn switch_emitter<'a>(
        &mut self,
        instance: Instance,
        emitter: impl Into<EmitterRef<'a>>,
        on: bool,
    ) -> Result<(), Error> {
        self.change_overrides(instance, emitter.into(), |overrides| {
            // Switching on an emitter that the host has already switched on must not restart it.
            overrides.switches +=
                u32::from(on && (overrides.muted != 0 || overrides.switches == 0));
            overrides.muted = (!on).into();
        })
    }

    /// Changes what one of an instance's emitters emits from now on.
    ///
    /// # Errors
    /// As [`switch_emitter`](Self::switch_emitter); [`Error::InvalidArgument`] for a setting that is out
    /// of range; [`Error::MemoryBudget`] or [`Error::DeviceLimit`].
    pub fn set_emitter<'a>(
        &mut self,
        instance: Instance,
        emitter: impl Into<EmitterRef<'a>>,
        settings: EmitterSettings,
    ) -> Result<(), Error> {
        let EmitterSettings { rate, speed, life, size, tint, rotation, offset } = settings;
        [rate, speed, life, size].into_iter().try_for_each(check_factor).and(check_tint(tint))?;
        let rotation = Transform::rigid(offset, rotation)?.rotation;
        let spawn_tint = SpawnTint::new(tint, size);
        self.change_overrides(instance, emitter.into(), |overrides| {
            *overrides =
                EmitterOverrides { rotation, offset, rate, spawn_tint, speed, life, ..*overrides }
        })?;
        self.instances.data[instance.index()].tinted |=
            u32::from(spawn_tint != SpawnTint::default());
        Ok(())
    }

    fn change_overrides(
        &mut self,
        instance: Instance,
        emitter: EmitterRef,
        change: impl Fn(&mut EmitterOverrides),
    ) -> Result<(), Error> {
        let indices = emitter.indices(&self.instances.get(instance)?.effect)?;
        self.try_change(instance, |state| {
            state.overrides.resize(state.effect.emitter_names.len(), EmitterOverrides::default());
            for index in indices {
                let switches = state.overrides[index].switches;
                change(&mut state.overrides[index]);
                if state.overrides[index].switches != switches {
                    state.revive();
                    state.stays_finished = false;
                    if !state.effect.steady[index] && state.clock.time() > 0.0 {
                        state.demand.add_replay();
                    }
                }
            }
            state.demand.add_overrides(&state.effect, &state.overrides);
        })?;
        self.instances.get(instance).map(|state| self.storage.apply_settings(state))
    }
}
