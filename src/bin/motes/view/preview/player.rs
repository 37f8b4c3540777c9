//! Plays copies of one effect, with pausing, looping and seeking.

use std::collections::BTreeMap;

use anyhow::Result;
use motes::effect::{ParameterValue, Stepping};
use motes::glam::{Vec3, vec3};
use motes::{
    BuiltEffect, Effect, EffectId, Error, Gpu, Instance, Particles, Transform, limits, wgpu,
};

use super::snapshots::Snapshots;
use crate::placement::Placement;
use crate::view::editing::poses::rotation_of;

/// Seconds between the end of an effect and its next start.
const LOOP_PAUSE: f32 = 0.5;
/// The most seconds that are played again to keep the time through an edit.
const LONGEST_REPLAY: f32 = 120.0;
/// The timeline's length in seconds at first, for an effect that does not end.
const DEFAULT_LENGTH: f32 = 10.0;
/// A long seek is split into parts of this many seconds, so that a snapshot can be taken after each.
const LONGEST_SEEK: f32 = 2.0;
/// The memory budget in bytes, which keeps the Instances slider from taking all of a GPU's memory.
const BUDGET: u64 = 4 << 30;

pub struct PreviewPlayer {
    pub particles: Particles,
    pub paused: bool,
    pub looping: bool,
    /// The seconds between which playing loops, if the user has marked some.
    pub loop_range: Option<[f32; 2]>,
    /// The values that the user has given parameters, as a host would.
    pub parameters: BTreeMap<String, ParameterValue>,
    pub speed: f32,
    /// How many instances are wanted. `add_copies` applies a change.
    pub copies: u32,
    /// The first instance's placement at time 0.
    pub placement: Placement,
    /// The distance between neighbouring instances.
    pub spacing: f32,
    /// The current time in seconds, or during a seek its target.
    pub time: f32,
    /// The timeline's length in seconds. An effect that does not end plays on beyond it.
    pub length: f32,
    /// Whether a seek is under way. Its intermediate steps are not drawn.
    pub seeking: bool,
    pub effect: Option<EffectId>,
    pub seed: u32,
    /// Whether `length` is the time at which the effect ends.
    ends: bool,
    snapshots: Snapshots,
    /// The placement, the copies and the parameters that the snapshots were taken with.
    snapshot_settings: (Placement, u32, BTreeMap<String, ParameterValue>),
    /// The time that the instances have been sent to, which during a seek is on the way to `time`.
    reached: f32,
    pub(super) instances: Vec<Instance>,
    /// Seconds in one of the effect's steps.
    step: f32,
    /// The target of a seek whose last part has not begun.
    pending_seek: Option<f32>,
    /// Seconds to play in the next frame even if paused.
    pending_step: f32,
    /// Seconds since every instance finished.
    since_finished: f32,
}

impl PreviewPlayer {
    pub fn new(gpu: &Gpu, placement: Placement, seed: u32) -> Result<Self> {
        let mut particles = Particles::new(&gpu.device, &gpu.queue)?;
        particles.set_memory_budget(Some(BUDGET));
        Ok(Self {
            particles,
            paused: false,
            looping: true,
            loop_range: None,
            parameters: BTreeMap::new(),
            snapshots: Snapshots::default(),
            snapshot_settings: Default::default(),
            reached: 0.0,
            ends: true,
            speed: 1.0,
            copies: 1,
            placement,
            spacing: 1.0,
            time: 0.0,
            length: DEFAULT_LENGTH,
            seeking: false,
            seed,
            effect: None,
            instances: Vec::new(),
            step: Stepping::STANDARD,
            pending_seek: None,
            pending_step: 0.0,
            since_finished: 0.0,
        })
    }

    /// Removes the effect, and what the user has set for it.
    pub fn clear(&mut self) -> Result<(), Error> {
        self.effect.take().into_iter().try_for_each(|old| self.particles.remove(old))?;
        self.particles.trim_memory();
        self.instances.clear();
        self.parameters.clear();
        self.ends = true;
        (self.copies, self.time, self.reached, self.loop_range) = (1, 0.0, 0.0, None);
        (self.paused, self.seeking, self.pending_seek, self.since_finished) =
            (false, false, None, 0.0);
        Ok(())
    }

    /// Plays an effect from its start, or a new version of the one that is playing from the same time.
    pub fn install(&mut self, effect: &Effect, built: BuiltEffect) -> Result<(), Error> {
        (self.step, self.snapshots) =
            (effect.stepping.length().unwrap_or(Stepping::STANDARD), Snapshots::default());
        let (Some(id), Some(&first)) = (self.effect, self.instances.first()) else {
            self.effect = Some(self.particles.install(built)?);
            return self.add_copies();
        };
        let before = self.particles.time(first)?;
        self.particles.install_replacing(id, built)?;
        // While playing, particles carry on if they can. When paused, the effect is replayed so that the whole edit shows.
        if self.paused || self.seeking || self.particles.time(first)? < before {
            self.seek(self.time.min(LONGEST_REPLAY));
        }
        Ok(())
    }

    /// Sets the timeline's length from the time at which the effect ends, if it does.
    pub fn set_end(&mut self, end: Option<f32>) {
        // An endless effect keeps the length that the user may have given it.
        let kept = if self.ends { DEFAULT_LENGTH } else { self.length };
        (self.length, self.ends) = (end.unwrap_or(kept).max(self.step), end.is_some());
    }

    /// Makes a host's call for every instance.
    pub fn call(
        &mut self,
        call: impl Fn(&mut Particles, Instance) -> Result<(), Error>,
    ) -> Result<(), Error> {
        (self.snapshots.is_replayable, self.since_finished) = (false, 0.0);
        self.instances.iter().try_for_each(|instance| call(&mut self.particles, *instance))
    }

    /// Sets the user's values. One whose parameter has gone, or has another type now, is dropped.
    fn apply_parameters(&mut self) {
        let particles = &mut self.particles;
        let mut set = |instance, name: &str, value| match value {
            ParameterValue::Number(number) => particles.set_parameter(instance, name, number),
            ParameterValue::Point(vector) | ParameterValue::Direction(vector) => {
                particles.set_vector_parameter(instance, name, vector)
            }
            ParameterValue::Colour(colour) => {
                particles.set_colour_parameter(instance, name, colour)
            }
            ParameterValue::Transform { position, rotation, scale } => particles
                .set_transform_parameter(
                    instance,
                    name,
                    Transform { translation: position, rotation: rotation_of(rotation), scale },
                ),
            _ => Ok(()),
        };
        self.parameters.retain(|name, value| {
            self.instances.iter().all(|instance| set(*instance, name, *value).is_ok())
        });
    }

    /// Sets the parameters once, and then no longer in every frame, so that a later edit of a default shows.
    pub fn reset_parameters(&mut self, defaults: Vec<(String, ParameterValue)>) {
        self.parameters = defaults.into_iter().collect();
        self.apply_parameters();
        self.parameters.clear();
    }

    /// Sends the instances up to `LONGEST_SEEK` towards `target`, from a snapshot or from the start if that is the shorter or the only way.
    fn advance_seek(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: f32,
    ) -> Result<(), Error> {
        let can_go_on = self.snapshots.is_replayable && self.reached <= target;
        match self.snapshots.before(target) {
            Some((time, snapshot)) if !can_go_on || *time > self.reached => {
                self.particles.restore(encoder, snapshot)?;
                self.reached = *time;
            }
            None if !can_go_on => {
                self.instances.iter().try_for_each(|instance| self.particles.restart(*instance))?;
                self.reached = 0.0;
            }
            _ => {}
        }
        (self.reached, self.snapshots.is_replayable) =
            (target.min(self.reached + LONGEST_SEEK), true);
        self.pending_seek.take_if(|_| self.reached == target);
        for (&instance, nth) in self.instances.iter().zip(0..) {
            let transform = self.transform(nth);
            self.particles.teleport(instance, transform)?;
            self.particles.seek(instance, self.reached)?;
        }
        Ok(())
    }

    pub fn seek(&mut self, time: f32) {
        (self.time, self.pending_seek, self.since_finished) = (time, Some(time), 0.0);
    }

    /// Pauses, and moves one step forwards or backwards.
    pub fn take_step(&mut self, forwards: bool) {
        self.paused = true;
        match forwards {
            true if self.step <= limits::CATCH_UP => self.pending_step = self.step,
            true => self.seek(self.time + self.step),
            false => self.seek((self.time - self.step).max(0.0)),
        }
    }

    /// Instances stand in square rings about the first.
    fn ring(nth: u32) -> u32 {
        nth.isqrt().div_ceil(2)
    }

    /// The distance from the first instance to the sides of the outermost ring.
    pub fn reach(&self) -> f32 {
        Self::ring(self.copies.saturating_sub(1)) as f32 * self.spacing
    }

    /// Where the `nth` instance is now.
    pub fn transform(&self, nth: u32) -> Transform {
        let ring = Self::ring(nth) as i32;
        let along = nth as i32 - (2 * ring - 1).pow(2);
        let (side, offset) = (along / (2 * ring).max(1), along % (2 * ring).max(1) + 1 - ring);
        let (x, z) = match side {
            _ if nth == 0 => (0, 0),
            0 => (ring, offset),
            1 => (-offset, ring),
            2 => (-ring, -offset),
            _ => (offset, -ring),
        };
        let place: Vec3 = vec3(x as f32, 0.0, z as f32) * self.spacing;
        let transform = { self.placement }.advance(self.time);
        Transform { translation: transform.translation + place, ..transform }
    }

    /// Spawns or kills instances until there are `copies`. If a spawn fails, `copies` is lowered to match.
    pub fn add_copies(&mut self) -> Result<(), Error> {
        let Some(effect) = self.effect else { return Ok(()) };
        let spare = self.instances.split_off(self.instances.len().min(self.copies as usize));
        spare.into_iter().try_for_each(|instance| self.particles.kill(instance))?;
        for nth in self.instances.len() as u32..self.copies {
            let transform = self.transform(nth);
            let spawned =
                self.particles.spawn_seeded(effect, transform, self.seed.wrapping_add(nth));
            let instance = spawned.inspect_err(|_| self.copies = nth)?;
            self.instances.push(instance);
            if self.time > 0.0 {
                self.particles.seek(instance, self.time.min(DEFAULT_LENGTH))?;
            }
        }
        // Limit the steps in an update, so that the window stays responsive during a long seek.
        self.particles.set_catch_up((limits::STEPS_PER_UPDATE / self.copies.max(1)).clamp(8, 128))
    }

    /// Records the update for a frame that took `elapsed` seconds of wall time.
    pub fn update(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        elapsed: f32,
    ) -> Result<(), Error> {
        let Some(&first) = self.instances.first() else { return Ok(()) };
        // Time lost to a slow frame is dropped, since catching up would make the next frame slower still.
        let running = if self.paused { 0.0 } else { elapsed.min(0.1) * self.speed };
        let mut dt = (running + std::mem::take(&mut self.pending_step)).min(limits::CATCH_UP);

        self.particles.take_finished();
        let finished = |instance: &Instance| self.particles.is_finished(*instance) == Ok(true);
        if self.pending_seek.is_none() && self.instances.iter().all(finished) {
            (self.since_finished, dt) = (self.since_finished + dt, 0.0);
            if self.looping && self.since_finished > LOOP_PAUSE {
                self.length = self.time.max(self.step);
                self.seek(self.loop_range.map_or(0.0, |[start, _]| start));
            }
        }
        let is_playing = !self.paused && self.pending_seek.is_none();
        if let Some([start, _]) =
            self.loop_range.filter(|[_, end]| self.looping && is_playing && self.time >= *end)
        {
            self.seek(start);
        }
        let settings = (self.placement, self.copies, self.parameters.clone());
        if settings != self.snapshot_settings {
            // A paused picture shows a parameter's whole effect, as it does an edit's.
            if self.paused && settings.2 != self.snapshot_settings.2 {
                self.seek(self.time.min(LONGEST_REPLAY));
            }
            (self.snapshots, self.snapshot_settings) = (Snapshots::default(), settings);
        }
        let is_seeking = self.seeking || self.pending_seek.is_some();
        if let Some(target) = self.pending_seek
            && !(self.particles.is_catching_up(first)? && self.snapshots.is_replayable)
        {
            self.advance_seek(encoder, target.min(*limits::TIMELINE.end()))?;
        }
        self.apply_parameters();
        for (&instance, nth) in self.instances.iter().zip(0..) {
            let transform = self.transform(nth);
            self.particles.set_transform(instance, transform)?;
        }
        self.particles.update(encoder, if is_seeking { 0.0 } else { dt })?;

        let is_catching_up = self.particles.is_catching_up(first)?;
        self.seeking = is_catching_up || self.pending_seek.is_some();
        if !self.seeking {
            self.time = self.particles.time(first)? as f32;
            self.reached = self.time;
        }
        if !is_catching_up {
            self.snapshots.offer(encoder, &mut self.particles, self.reached)?;
        }

        Ok(())
    }

    pub fn is_moving(&self) -> bool {
        let catching_up = |last: &Instance| self.particles.is_catching_up(*last) == Ok(true);
        !self.paused
            || self.seeking
            || self.pending_seek.is_some()
            || self.instances.last().is_some_and(catching_up)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use motes::effect::{Billboard, Emission, Emitter, Sorting, Template};

    use super::*;

    #[test]
    fn time_and_seed_are_kept_through_seeks_steps_edits_and_copies() {
        let gpu = Gpu::open().unwrap();
        let (mut emitter, mut template) = (Emitter::default(), Template::default());
        (emitter.emission, emitter.angle, template.life) =
            (Emission::Rate(60.0.into()), 90.0.into(), 100.0.into());
        let mut effect = Effect::new("", vec![template], vec![emitter]);
        let mut player = PreviewPlayer::new(&gpu, Placement::default(), 7).unwrap();
        let install = |player: &mut PreviewPlayer, effect: &Effect| {
            player
                .install(effect, player.particles.effect_builder().build(effect).unwrap())
                .unwrap()
        };
        install(&mut player, &effect);
        let settle = |player: &mut PreviewPlayer| {
            while {
                gpu.submit(|encoder| player.update(encoder, 0.1)).unwrap();
                player.is_moving()
            } {}
            let read =
                gpu.submit(|encoder| player.particles.read_particles(encoder, player.instances[0]));
            read.unwrap().wait().unwrap().iter().map(|p| p.position).collect::<Vec<_>>()
        };

        player.paused = true;
        player.seek(5.0);
        let at_five = settle(&mut player);
        assert_eq!((at_five.len(), player.time), (300, 5.0));
        player.take_step(true);
        assert_eq!(settle(&mut player).len(), 301);
        player.take_step(false);
        assert_eq!(settle(&mut player), at_five);

        // Back from a minute, the seek starts at a snapshot, and so ends in one update.
        player.seek(60.0);
        assert_eq!(settle(&mut player).len(), 3600);
        player.seek(5.0);
        gpu.submit(|encoder| player.update(encoder, 0.1)).unwrap();
        assert!(!player.is_moving());
        assert_eq!(settle(&mut player), at_five);

        // Sorting needs other storage, so the engine starts the instance again.
        let mut sorted = Billboard::default();
        sorted.sorting = Sorting::Depth;
        effect.templates[0].renderers = vec![sorted.into()];
        player.paused = false;
        install(&mut player, &effect);
        player.paused = true;
        assert_eq!(settle(&mut player), at_five);

        player.copies = 25;
        player.add_copies().unwrap();
        settle(&mut player);
        assert_eq!(
            gpu.submit(|encoder| player.particles.read_counts(encoder)).wait().unwrap().live,
            25 * 300
        );
        let places: HashSet<_> =
            (0..25).map(|nth| player.transform(nth).translation.as_ivec3()).collect();
        assert!(places.len() == 25 && places.iter().all(|place| place.abs().max_element() <= 2));
    }
}
