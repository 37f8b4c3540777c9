//! The controls of instances.

use motes::{Burst, EmitterRef, EmitterSettings, Points, wgpu};
use wasm_bindgen::prelude::*;

use crate::engine::Engine;
use crate::values::{self, Result};

/// An emitter is given by its name, or else by its index.
fn emitter(name: &Option<String>, index: usize) -> EmitterRef<'_> {
    name.as_deref().map_or(index.into(), EmitterRef::from)
}

#[wasm_bindgen]
impl Engine {
    pub fn spawn(&mut self, effect: u32, transform: &[f32], seed: Option<u32>) -> Result<u32> {
        let (effect, transform) = (self.effects.get(effect)?, values::transform(transform)?);
        Ok(self.instances.add(match seed {
            Some(seed) => self.particles.spawn_seeded(effect, transform, seed),
            None => self.particles.spawn(effect, transform),
        }?))
    }

    pub fn fire(&mut self, effect: u32, transform: &[f32], seconds: Option<f32>) -> Result<u32> {
        Ok(self.instances.add(self.particles.fire(
            self.effects.get(effect)?,
            values::transform(transform)?,
            seconds,
        )?))
    }

    pub fn stop(&mut self, instance: u32) -> Result {
        Ok(self.particles.stop(self.instances.get(instance)?)?)
    }

    pub fn retire(&mut self, instance: u32) -> Result {
        Ok(self.particles.retire(self.instances.get(instance)?)?)
    }

    pub fn kill(&mut self, instance: u32) -> Result {
        Ok(self.particles.kill(self.instances.get(instance)?)?)
    }

    pub fn restart(&mut self, instance: u32) -> Result {
        Ok(self.particles.restart(self.instances.get(instance)?)?)
    }

    pub fn replay(&mut self, instance: u32) -> Result {
        Ok(self.particles.replay(self.instances.get(instance)?)?)
    }

    pub fn is_playing(&self, instance: u32) -> bool {
        self.instances.get(instance).is_ok_and(|instance| self.particles.is_playing(instance))
    }

    pub fn is_finished(&self, instance: u32) -> Result<bool> {
        Ok(self.particles.is_finished(self.instances.get(instance)?)?)
    }

    pub fn is_catching_up(&self, instance: u32) -> Result<bool> {
        Ok(self.particles.is_catching_up(self.instances.get(instance)?)?)
    }

    pub fn time(&self, instance: u32) -> Result<f64> {
        Ok(self.particles.time(self.instances.get(instance)?)?)
    }

    pub fn seek(&mut self, instance: u32, seconds: f32) -> Result {
        Ok(self.particles.seek(self.instances.get(instance)?, seconds)?)
    }

    pub fn set_paused(&mut self, instance: u32, paused: bool) -> Result {
        Ok(self.particles.set_paused(self.instances.get(instance)?, paused)?)
    }

    pub fn set_time_scale(&mut self, instance: u32, scale: f32) -> Result {
        Ok(self.particles.set_time_scale(self.instances.get(instance)?, scale)?)
    }

    pub fn set_transform(&mut self, instance: u32, transform: &[f32]) -> Result {
        Ok(self
            .particles
            .set_transform(self.instances.get(instance)?, values::transform(transform)?)?)
    }

    pub fn teleport(&mut self, instance: u32, transform: &[f32]) -> Result {
        Ok(self.particles.teleport(self.instances.get(instance)?, values::transform(transform)?)?)
    }

    pub fn set_velocity(&mut self, instance: u32, velocity: Option<Vec<f32>>) -> Result {
        Ok(self
            .particles
            .set_velocity(self.instances.get(instance)?, values::optional_vector(velocity)?)?)
    }

    pub fn set_tint(&mut self, instance: u32, tint: &[f32]) -> Result {
        Ok(self.particles.set_tint(self.instances.get(instance)?, values::colour(tint)?)?)
    }

    pub fn set_size(&mut self, instance: u32, size: f32) -> Result {
        Ok(self.particles.set_size(self.instances.get(instance)?, size)?)
    }

    pub fn set_rate(&mut self, instance: u32, rate: f32) -> Result {
        Ok(self.particles.set_rate(self.instances.get(instance)?, rate)?)
    }

    pub fn set_view_mask(&mut self, instance: u32, mask: u32) -> Result {
        Ok(self.particles.set_view_mask(self.instances.get(instance)?, mask)?)
    }

    pub fn set_in_sight(&mut self, instance: u32, in_sight: bool) -> Result {
        Ok(self.particles.set_in_sight(self.instances.get(instance)?, in_sight)?)
    }

    pub fn set_capacity(&mut self, instance: u32, template: usize, capacity: u32) -> Result {
        Ok(self.particles.set_capacity(self.instances.get(instance)?, template, capacity)?)
    }

    pub fn attach(&mut self, instance: u32, affector: &str, position: Option<Vec<f32>>) -> Result {
        Ok(self.particles.attach(
            self.instances.get(instance)?,
            affector,
            values::optional_vector(position)?,
        )?)
    }

    pub fn set_pose(&mut self, instance: u32, joints: &[f32]) -> Result {
        let joints = joints.chunks(16).map(values::matrix).collect::<Result<Vec<_>>>()?;
        Ok(self.particles.set_pose(self.instances.get(instance)?, &joints)?)
    }

    /// `numbers` are each point's position, followed by its normal if the points have those.
    pub fn set_points(&mut self, instance: u32, numbers: &[f32], has_normals: bool) -> Result {
        const VECTOR_BYTES: u32 = 12;
        let (handle, bytes) = (self.instances.get(instance)?, bytemuck::cast_slice(numbers));
        let stride = VECTOR_BYTES * if has_normals { 2 } else { 1 };
        if !bytes.len().is_multiple_of(stride as usize) {
            return Err(format!(
                "each point has {} numbers, but there are {}",
                stride / 4,
                numbers.len()
            )
            .into());
        }
        let (size, allowed) = (bytes.len() as u64, self.gpu.device.limits().max_buffer_size);
        if size > allowed {
            return Err(
                format!("the points take {size} bytes, but this device allows {allowed}").into()
            );
        }
        let reused = self.points.get(&instance).filter(|buffer| buffer.size() >= size).cloned();
        let buffer = reused.unwrap_or_else(|| {
            self.gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("motes points"),
                size,
                usage: wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        });
        let points = Points::new(&buffer, bytes.len() as u32 / stride, stride);
        let points = if has_normals { points.with_normals(VECTOR_BYTES) } else { points };
        self.particles.set_points(handle, (size > 0).then_some(&points))?;
        self.gpu.queue.write_buffer(&buffer, 0, bytes);
        self.points.insert(instance, buffer);
        Ok(())
    }

    pub fn set_parameter(&mut self, instance: u32, name: &str, value: f32) -> Result {
        Ok(self.particles.set_parameter(self.instances.get(instance)?, name, value)?)
    }

    pub fn set_vector_parameter(&mut self, instance: u32, name: &str, value: &[f32]) -> Result {
        Ok(self.particles.set_vector_parameter(
            self.instances.get(instance)?,
            name,
            values::vector(value)?,
        )?)
    }

    pub fn set_colour_parameter(&mut self, instance: u32, name: &str, value: &[f32]) -> Result {
        Ok(self.particles.set_colour_parameter(
            self.instances.get(instance)?,
            name,
            values::colour(value)?,
        )?)
    }

    pub fn set_transform_parameter(&mut self, instance: u32, name: &str, value: &[f32]) -> Result {
        Ok(self.particles.set_transform_parameter(
            self.instances.get(instance)?,
            name,
            values::transform(value)?,
        )?)
    }

    pub fn switch_emitter(
        &mut self,
        instance: u32,
        name: Option<String>,
        index: usize,
        on: bool,
    ) -> Result {
        Ok(self.particles.switch_emitter(
            self.instances.get(instance)?,
            emitter(&name, index),
            on,
        )?)
    }

    /// `factors` are those of the rate, the speed, the life and the size. The scale of `placement` is not used.
    pub fn set_emitter(
        &mut self,
        instance: u32,
        name: Option<String>,
        index: usize,
        factors: &[f32],
        tint: &[f32],
        placement: &[f32],
    ) -> Result {
        let (mut settings, placement) = (EmitterSettings::default(), values::transform(placement)?);
        [settings.rate, settings.speed, settings.life, settings.size] = values::exactly(factors)?;
        (settings.tint, settings.rotation, settings.offset) =
            (values::colour(tint)?, placement.rotation, placement.translation);
        Ok(self.particles.set_emitter(
            self.instances.get(instance)?,
            emitter(&name, index),
            settings,
        )?)
    }

    pub fn burst(
        &mut self,
        instance: u32,
        name: Option<String>,
        index: usize,
        burst: BurstRequest,
    ) -> Result {
        Ok(self.particles.burst(self.instances.get(instance)?, emitter(&name, index), burst.0)?)
    }
}

#[wasm_bindgen]
pub struct BurstRequest(Burst);

#[wasm_bindgen]
impl BurstRequest {
    #[wasm_bindgen(constructor)]
    pub fn new(
        count: u32,
        position: Option<Vec<f32>>,
        direction: Option<Vec<f32>>,
        velocity: &[f32],
        tint: &[f32],
    ) -> Result<BurstRequest> {
        let mut burst = Burst::new(count).tinted(values::colour(tint)?);
        (burst.position, burst.direction, burst.velocity) = (
            values::optional_vector(position)?,
            values::optional_vector(direction)?,
            values::vector(velocity)?,
        );
        Ok(Self(burst))
    }
}
