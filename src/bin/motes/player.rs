//! Plays one instance of an effect, on the GPU or on the CPU.

use anyhow::Result;
use motes::{
    Camera, Effect, Gpu, Instance, ParticleState, Particles, Quad, Reference, Target, View,
};

use crate::placement::Placement;

pub trait Player {
    /// Moves the instance, and then plays a frame of `dt` seconds.
    fn frame(&mut self, dt: f32) -> Result<()>;
    fn particles(&mut self) -> Result<Vec<ParticleState>>;
    fn quads(&mut self, camera: &Camera) -> Result<Vec<Quad>>;
}

/// Splits a frame into updates that are short enough for the engine to drop none of their steps.
fn split_frame(dt: f32, step: Option<f32>) -> impl Iterator<Item = f32> {
    let most = |step: f32| {
        (step * (motes::limits::STEPS_PER_UPDATE / 2) as f32).min(motes::limits::CATCH_UP).max(step)
    };
    let count = (dt / step.map_or(motes::limits::CATCH_UP, most)).ceil().max(1.0);
    std::iter::repeat_n(dt / count, count as usize)
}

pub struct GpuPlayer {
    pub gpu: Gpu,
    pub particles: Particles,
    pub view: View,
    instance: Instance,
    placement: Placement,
    step: Option<f32>,
    frames: u32,
}

impl GpuPlayer {
    pub fn new(
        gpu: Gpu,
        target: Target,
        effect: &Effect,
        placement: Placement,
        seed: u32,
    ) -> Result<Self> {
        let mut particles = Particles::new(&gpu.device, &gpu.queue)?;
        let view = particles.view(target)?;
        let id = particles.add(effect)?;
        let instance = particles.spawn_seeded(id, { placement }.advance(0.0), seed)?;
        Ok(Self {
            gpu,
            particles,
            view,
            instance,
            placement,
            step: effect.stepping.length(),
            frames: 0,
        })
    }
}

impl Player for GpuPlayer {
    fn frame(&mut self, dt: f32) -> Result<()> {
        self.particles.set_transform(self.instance, self.placement.advance(dt))?;
        for piece in split_frame(dt, self.step) {
            self.gpu.submit(|encoder| self.particles.update(encoder, piece))?;
            // Without a wait now and then, queued work would pile up in memory.
            self.frames += 1;
            if self.frames.is_multiple_of(16) {
                self.gpu.wait()?;
            }
        }
        Ok(())
    }

    fn particles(&mut self) -> Result<Vec<ParticleState>> {
        Ok(self
            .gpu
            .submit(|encoder| self.particles.read_particles(encoder, self.instance))?
            .wait()?)
    }

    fn quads(&mut self, camera: &Camera) -> Result<Vec<Quad>> {
        let quads = self.gpu.submit(|encoder| {
            self.particles.prepare(encoder, &mut self.view, camera)?;
            self.particles.read_quads(encoder, &self.view)
        });
        Ok(quads?.wait()?)
    }
}

pub struct CpuPlayer {
    pub reference: Reference,
    instance: Instance,
    placement: Placement,
    step: Option<f32>,
}

impl CpuPlayer {
    pub fn new(effect: &Effect, placement: Placement, seed: u32) -> Result<Self> {
        let mut reference = Reference::new();
        reference.set_interpolation(false);
        let id = reference.add(effect)?;
        let instance = reference.spawn_seeded(id, { placement }.advance(0.0), seed)?;
        Ok(Self { reference, instance, placement, step: effect.stepping.length() })
    }
}

impl Player for CpuPlayer {
    fn frame(&mut self, dt: f32) -> Result<()> {
        self.reference.set_transform(self.instance, self.placement.advance(dt))?;
        Ok(split_frame(dt, self.step).try_for_each(|piece| self.reference.update(piece))?)
    }

    fn particles(&mut self) -> Result<Vec<ParticleState>> {
        Ok(self.reference.particles(self.instance)?)
    }

    fn quads(&mut self, camera: &Camera) -> Result<Vec<Quad>> {
        Ok(self.reference.quads(camera)?)
    }
}
