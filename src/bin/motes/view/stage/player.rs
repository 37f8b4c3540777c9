//! Copies of one effect, and their time.

use anyhow::Result;
use motes::effect::Stepping;
use motes::glam::{Vec3, vec3};
use motes::{Effect, EffectId, Error, Gpu, Instance, Particles, Transform, limits, wgpu};

use crate::args::Node;

/// Seconds between the end of an effect and its next start.
const INTERMISSION: f32 = 0.5;
/// The most seconds that are played again to keep the time through an edit.
const LONGEST_REPLAY: f32 = 120.0;
/// Seconds on the timeline of an effect that does not end, until it has played for longer.
const USUAL_LENGTH: f32 = 10.0;
/// Bytes, which keep the slider of instances from taking all of a GPU's memory.
const BUDGET: u64 = 4 << 30;

pub struct Player {
    pub particles: Particles,
    pub paused: bool,
    pub looping: bool,
    pub speed: f32,
    /// How many instances there are to be.
    pub copies: u32,
    /// The first instance's place at time 0.
    pub node: Node,
    /// Between neighbouring instances.
    pub spacing: f32,
    /// Seconds played, or being sought.
    pub time: f32,
    /// Seconds on the timeline.
    pub length: f32,
    /// Whether a seek is under way, whose steps are not worth showing.
    pub seeking: bool,
    seed: u32,
    effect: Option<EffectId>,
    instances: Vec<Instance>,
    /// Seconds in one of the effect's steps.
    step: f32,
    /// A time to seek once the present seek is over.
    goal: Option<f32>,
    /// Seconds to play in the next frame, although it is paused.
    nudge: f32,
    /// Seconds since it finished.
    rested: f32,
}

impl Player {
    pub fn new(gpu: &Gpu, node: Node, seed: u32) -> Result<Self> {
        let mut particles = Particles::new(&gpu.device, &gpu.queue)?;
        particles.set_memory_budget(Some(BUDGET));
        Ok(Self {
            particles,
            paused: false,
            looping: true,
            speed: 1.0,
            copies: 1,
            node,
            spacing: 1.0,
            time: 0.0,
            length: USUAL_LENGTH,
            seeking: false,
            seed,
            effect: None,
            instances: Vec::new(),
            step: Stepping::STANDARD,
            goal: None,
            nudge: 0.0,
            rested: 0.0,
        })
    }

    /// Plays another effect from its start. `end` is when that is over, if it ever is.
    pub fn start(&mut self, effect: &Effect, end: Option<f32>) -> Result<(), Error> {
        let id = self.particles.add(effect)?;
        self.effect.replace(id).into_iter().try_for_each(|old| self.particles.remove(old))?;
        self.particles.trim_memory();
        self.instances.clear();
        self.step = effect.stepping.length().unwrap_or(Stepping::STANDARD);
        (self.copies, self.time, self.length) = (1, 0.0, end.unwrap_or(USUAL_LENGTH));
        (self.paused, self.seeking, self.goal, self.rested) = (false, false, None, 0.0);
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
        // While it plays, its particles carry on if they can. A still picture must show the whole edit.
        if self.paused || self.seeking || self.particles.time(first)? < before {
            self.instances.iter().try_for_each(|instance| self.particles.restart(*instance))?;
            self.seeking = false;
            self.seek(self.time.min(LONGEST_REPLAY));
        }
        Ok(())
    }

    pub fn seek(&mut self, time: f32) {
        (self.time, self.goal, self.rested) = (time, Some(time), 0.0);
    }

    /// Pauses, a step later or earlier.
    pub fn take_step(&mut self, forwards: bool) {
        self.paused = true;
        match forwards {
            true if self.step <= limits::CATCH_UP => self.nudge = self.step,
            true => self.seek(self.time + self.step),
            false => self.seek((self.time - self.step).max(0.0)),
        }
    }

    /// Instances stand in square rings about the first.
    fn ring(nth: u32) -> u32 {
        nth.isqrt().div_ceil(2)
    }

    /// From the first instance to the sides of the outermost ring.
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
        let transform = { self.node }.advance(self.time);
        Transform { translation: transform.translation + place, ..transform }
    }

    /// Brings the instances into line with `copies`, or else that with them.
    pub fn add_copies(&mut self) -> Result<(), Error> {
        let Some(effect) = self.effect else { return Ok(()) };
        let spare = self.instances.split_off(self.instances.len().min(self.copies as usize));
        spare.into_iter().try_for_each(|instance| self.particles.kill(instance))?;
        for nth in self.instances.len() as u32..self.copies {
            let spawned = self.particles.spawn_seeded(
                effect,
                self.transform(nth),
                self.seed.wrapping_add(nth),
            );
            let instance = spawned.inspect_err(|_| self.copies = nth)?;
            self.instances.push(instance);
            if self.time > 0.0 {
                self.particles.seek(instance, self.time.min(USUAL_LENGTH))?;
            }
        }
        // So that the window stays lively through a long seek.
        self.particles.set_catch_up((limits::STEPS_PER_UPDATE / self.copies.max(1)).clamp(8, 128))
    }

    /// Records a frame of `elapsed` seconds on the wall.
    pub fn update(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        elapsed: f32,
    ) -> Result<(), Error> {
        let Some(&first) = self.instances.first() else { return Ok(()) };
        // A slow frame is not made up, or it would make the next one slower.
        let running = if self.paused { 0.0 } else { elapsed.min(0.1) * self.speed };
        let mut dt = (running + std::mem::take(&mut self.nudge)).min(limits::CATCH_UP);

        self.particles.take_finished();
        let finished = |instance: &Instance| self.particles.is_finished(*instance) == Ok(true);
        if self.goal.is_none() && self.instances.iter().all(finished) {
            (self.rested, dt) = (self.rested + dt, 0.0);
            if self.looping && self.rested > INTERMISSION {
                self.length = self.time.max(self.step);
                self.seek(0.0);
            }
        }
        let goal = self.goal.take_if(|_| !self.seeking);
        for (&instance, nth) in self.instances.iter().zip(0..) {
            if let Some(goal) = goal {
                self.particles.teleport(instance, self.transform(nth))?;
                self.particles.seek(instance, goal.min(*limits::TIMELINE.end()))?;
            }
            self.particles.set_transform(instance, self.transform(nth))?;
        }
        self.particles.update(encoder, if goal.is_some() || self.seeking { 0.0 } else { dt })?;

        self.seeking = self.particles.is_catching_up(first)?;
        if !self.seeking && self.goal.is_none() {
            self.time = self.particles.time(first)? as f32;
        }
        // One that ends about when it was expected to keeps its timeline.
        if self.time > self.length + 1.0 {
            self.length = (self.time * 2.0).round();
        }
        Ok(())
    }

    pub fn is_moving(&self) -> bool {
        let catching_up = |last: &Instance| self.particles.is_catching_up(*last) == Ok(true);
        !self.paused
            || self.seeking
            || self.goal.is_some()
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
        let mut player = Player::new(&gpu, Node::default(), 7).unwrap();
        player.start(&effect, None).unwrap();
        let settle = |player: &mut Player| {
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
