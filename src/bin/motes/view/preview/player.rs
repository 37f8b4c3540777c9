//! Plays copies of one effect, with pausing, looping and seeking.

use anyhow::Result;
use motes::effect::Stepping;
use motes::glam::{Vec3, vec3};
use motes::{Effect, EffectId, Error, Gpu, Instance, Particles, Transform, limits, wgpu};

use crate::placement::Placement;

/// Seconds between the end of an effect and its next start.
const LOOP_PAUSE: f32 = 0.5;
/// The most seconds that are played again to keep the time through an edit.
const LONGEST_REPLAY: f32 = 120.0;
/// The timeline's initial length in seconds, for an effect that does not end.
const DEFAULT_LENGTH: f32 = 10.0;
/// The memory budget in bytes, which keeps the Instances slider from taking all of a GPU's memory.
const BUDGET: u64 = 4 << 30;

pub struct PreviewPlayer {
    pub particles: Particles,
    pub paused: bool,
    pub looping: bool,
    pub speed: f32,
    /// How many instances are wanted. `add_copies` applies a change.
    pub copies: u32,
    /// The first instance's placement at time 0.
    pub placement: Placement,
    /// The distance between neighbouring instances.
    pub spacing: f32,
    /// The current time in seconds, or during a seek its target.
    pub time: f32,
    /// The timeline's length in seconds.
    pub length: f32,
    /// Whether a seek is under way. Its intermediate steps are not drawn.
    pub seeking: bool,
    seed: u32,
    effect: Option<EffectId>,
    instances: Vec<Instance>,
    /// Seconds in one of the effect's steps.
    step: f32,
    /// A time to seek once the present seek is over.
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

    /// Plays a new effect from its start. `end` is the time at which the effect ends, if it does.
    pub fn start(&mut self, effect: &Effect, end: Option<f32>) -> Result<(), Error> {
        let id = self.particles.add(effect)?;
        self.effect.replace(id).into_iter().try_for_each(|old| self.particles.remove(old))?;
        self.particles.trim_memory();
        self.instances.clear();
        self.step = effect.stepping.length().unwrap_or(Stepping::STANDARD);
        (self.copies, self.time, self.length) = (1, 0.0, end.unwrap_or(DEFAULT_LENGTH));
        (self.paused, self.seeking, self.pending_seek, self.since_finished) =
            (false, false, None, 0.0);
        self.add_copies()
    }

    /// Plays a new version of the effect from the same time.
    pub fn replace(&mut self, effect: &Effect) -> Result<(), Error> {
        let (Some(id), Some(&first)) = (self.effect, self.instances.first()) else {
            return self.start(effect, None);
        };
        let before = self.particles.time(first)?;
        self.particles.replace(id, effect)?;
        self.step = effect.stepping.length().unwrap_or(Stepping::STANDARD);
        // While playing, particles carry on if they can. When paused, the effect is replayed so that the whole edit
        // shows.
        if self.paused || self.seeking || self.particles.time(first)? < before {
            self.instances.iter().try_for_each(|instance| self.particles.restart(*instance))?;
            self.seeking = false;
            self.seek(self.time.min(LONGEST_REPLAY));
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
                self.seek(0.0);
            }
        }
        let pending_seek = self.pending_seek.take_if(|_| !self.seeking);
        for (&instance, nth) in self.instances.iter().zip(0..) {
            let transform = self.transform(nth);
            if let Some(pending_seek) = pending_seek {
                self.particles.teleport(instance, transform)?;
                self.particles.seek(instance, pending_seek.min(*limits::TIMELINE.end()))?;
            }
            self.particles.set_transform(instance, transform)?;
        }
        self.particles
            .update(encoder, if pending_seek.is_some() || self.seeking { 0.0 } else { dt })?;

        self.seeking = self.particles.is_catching_up(first)?;
        if !self.seeking && self.pending_seek.is_none() {
            self.time = self.particles.time(first)? as f32;
        }
        // The timeline grows only once the effect is clearly past its expected end.
        if self.time > self.length + 1.0 {
            self.length = (self.time * 2.0).round();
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
        player.start(&effect, None).unwrap();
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

        // Sorting needs other storage, so the engine starts the instance again.
        let mut sorted = Billboard::default();
        sorted.sorting = Sorting::Depth;
        effect.templates[0].renderers = vec![sorted.into()];
        player.paused = false;
        player.replace(&effect).unwrap();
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
