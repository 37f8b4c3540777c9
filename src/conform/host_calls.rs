//! The calls that a host makes while a case plays. Each goes to both back ends.

use glam::camera::rh::proj::directx;
use glam::{Mat4, Quat, Vec2, Vec3, Vec4, uvec3, vec3, vec4};
use wgpu::util::DeviceExt;

use super::run::CaseRun;
use crate::effect::{Collider, Solid, Vertex, VolumeGrid};
use crate::effect::{Effect, Renderer};
use crate::gpu::float_texture;
use crate::ops::{ParameterKind, ParameterSlot};
use crate::{Burst, Camera, EmitterSettings, Error, HeightMap, Points, Transform};
use crate::{EffectId, Instance};

/// Calls a method on both back ends. `$handles` is a pair of first arguments: the GPU's, then the reference's.
macro_rules! both {
    ($run:expr, $method:ident($handles:expr $(, $argument:expr)*)) => {
        $run.particles.$method($handles.0 $(, $argument)*).and($run.reference.$method($handles.1 $(, $argument)*))
    };
}

impl CaseRun<'_> {
    /// Supplies the scene, parameters and points that the effect reads, before a step.
    pub(super) fn supply_inputs(&mut self, transform: Transform, step: u32) -> Result<(), Error> {
        let templates = || self.effect.templates.iter();
        let supplied = templates()
            .flat_map(|template| &template.emitter_descs)
            .any(|emitter| emitter.supplied != 0);
        if templates().any(|template| template.ops.sweep.scene.is_some()) {
            self.set_scene(transform.translation, step)?;
        }
        if step == 1 {
            self.set_volumes()?;
        }
        for instance in self.instances.clone() {
            if step % 20 == 10 {
                self.set_parameters(instance, transform, (step % 7) as f32 * 0.5)?;
            }
            if self.effect.host_joints > 0 && step > 2 {
                let joint = |nth: usize| {
                    let angle = (step as f32 * 0.05 + nth as f32).sin();
                    Mat4::from_rotation_translation(Quat::from_rotation_z(angle), Vec3::X * angle)
                };
                let pose: Vec<_> = (0..self.effect.host_joints).map(joint).collect();
                both!(self, set_pose(instance, &pose))?;
            }
            if supplied && step % 16 == 4 {
                let vertex = |nth: u32| {
                    Vertex::new(
                        vec3(nth as f32, step as f32 * 0.01, 1.0),
                        vec3(1.0, nth as f32, -2.0),
                        Vec2::ZERO,
                    )
                };
                let vertices: Vec<_> = (0..step % 11 + 1).map(vertex).collect();
                let rows: Vec<_> = vertices
                    .iter()
                    .map(|vertex| [vertex.position, Vec3::ZERO, vertex.normal])
                    .collect();
                let (contents, usage) = (bytemuck::cast_slice(&rows), wgpu::BufferUsages::COPY_SRC);
                let buffer =
                    self.gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                        label: Some("motes case"),
                        contents,
                        usage,
                    });
                self.particles.set_points(
                    instance.0,
                    Some(&Points::new(&buffer, rows.len() as u32, 36).with_normals(24)),
                )?;
                self.reference.set_points(instance.1, &vertices)?;
            }
        }
        Ok(())
    }

    /// Sets each parameter to `factor` times its default. One that is in the world moves with the instance.
    fn set_parameters(
        &mut self,
        instance: (Instance, Instance),
        transform: Transform,
        factor: f32,
    ) -> Result<(), Error> {
        for ParameterSlot { name, place, default, .. } in &self.effect.parameters.slots {
            let origin = if place.in_world { transform.translation } else { Vec3::ZERO };
            let vector = || Vec3::from_slice(default) * factor;
            match place.kind {
                ParameterKind::Number => {
                    both!(self, set_parameter(instance, name, default[0] * factor))
                }
                ParameterKind::Point => {
                    both!(self, set_vector_parameter(instance, name, origin + vector()))
                }
                ParameterKind::Direction => {
                    both!(self, set_vector_parameter(instance, name, vector()))
                }
                ParameterKind::Colour => both!(
                    self,
                    set_colour_parameter(instance, name, Vec4::from_slice(default) * factor)
                ),
                ParameterKind::Transform => {
                    let value = Transform {
                        translation: origin + vector(),
                        rotation: Quat::from_rotation_z(factor),
                        ..Transform::IDENTITY
                    };
                    both!(self, set_transform_parameter(instance, name, value))
                }
            }?;
        }
        Ok(())
    }

    /// Gives each of the host's volumes a texture. Its first channel is the distance to a sphere, and the others swirl.
    fn set_volumes(&mut self) -> Result<(), Error> {
        const SIDE: u32 = 8;
        let texel = |nth: u32| {
            let centre = (uvec3(nth % SIDE, nth / SIDE % SIDE, nth / SIDE / SIDE).as_vec3() + 0.5)
                / SIDE as f32
                - 0.5;
            vec4(centre.length() - 0.3, centre.z, -centre.y, 0.0)
        };
        for name in self.effect.templates.iter().flat_map(|template| &template.host_volumes) {
            let texels: Vec<_> = (0..SIDE.pow(3)).map(texel).collect();
            let descriptor = wgpu::TextureDescriptor {
                label: Some("motes case"),
                size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: SIDE },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D3,
                format: wgpu::TextureFormat::Rgba32Float,
                usage: wgpu::TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
            };
            let texture = self.gpu.device.create_texture_with_data(
                &self.gpu.queue,
                &descriptor,
                Default::default(),
                bytemuck::cast_slice(&texels),
            );
            self.particles.set_volume(name, Some(&texture))?;
            let numbers = texels.iter().flat_map(|texel| texel.truncate().to_array()).collect();
            self.reference.set_volume(
                name,
                VolumeGrid::new([SIDE; 3], VolumeGrid::unit_bounds([SIDE; 3]), numbers)
                    .map(Into::into),
            );
        }
        Ok(())
    }

    /// Sets a sloping wall on the +X side of where the instance starts, sloping ground below, and two moving colliders.
    fn set_scene(&mut self, origin: Vec3, step: u32) -> Result<(), Error> {
        if self.colliders.is_empty() {
            let mut camera = Camera::look_at(origin - Vec3::X * 4.0, origin, [8, 8]);
            camera.projection = directx::orthographic(-16.0, 16.0, -16.0, 16.0, 0.0, 16.0);
            let slope = |base: f32, per_cell: f32| {
                (0..64)
                    .map(|cell| base + (cell % 8 + cell / 8) as f32 * per_cell)
                    .collect::<Vec<_>>()
            };
            let (depths, centre) = (slope(0.25, 1.0 / 64.0), Vec2::new(origin.x, origin.z));
            self.particles.set_scene_depth(Some((
                &float_texture(&self.gpu.device, &self.gpu.queue, [8, 8], &depths),
                &camera,
            )))?;
            self.reference.set_scene_depth(Some((&depths, &camera)))?;
            let heights =
                HeightMap::new(centre - 16.0, centre + 16.0, 8, slope(origin.y - 5.0, 0.5))?;
            self.particles.set_height_map(Some(&heights))?;
            self.reference.set_height_map(Some(&heights));
            for shape in [Solid::Sphere { radius: 0.75 }, Solid::Box { size: vec3(3.0, 0.25, 1.0) }]
            {
                let collider =
                    Collider { shape, position: origin + Vec3::Y * 1.5, ..Collider::default() };
                self.colliders.push((
                    self.particles.add_collider(&collider)?,
                    self.reference.add_collider(&collider)?,
                ));
            }
        }
        for (collider, turn_per_step) in self.colliders.clone().into_iter().zip([0.05, -0.08]) {
            let turn = Quat::from_rotation_z(step as f32 * turn_per_step);
            both!(self, move_collider(collider, origin + turn * Vec3::Y * 1.5, turn))?;
        }
        Ok(())
    }

    /// Uses each control in turn, before a step.
    pub(super) fn use_controls(&mut self, transform: Transform, step: u32) -> Result<(), Error> {
        let emitter = step as usize / 2 % self.effect.emitter_names.len().max(1);
        let settings = EmitterSettings {
            rate: 1.5,
            speed: 0.5,
            life: 1.25,
            size: 2.0,
            tint: vec4(0.25, 3.0, 1.0, 0.5),
            rotation: Quat::from_rotation_x(1.0),
            offset: Vec3::ONE,
        };
        let found = self.effect.find_emitter(emitter);
        let can_burst = found.is_some_and(|(template, _)| template.config.carried == 0);
        let quality = if (40..60).contains(&step) { 0.4 } else { 1.0 };
        self.particles.set_quality(quality).and(self.reference.set_quality(quality))?;
        let detail = if (50..70).contains(&step) { 0.3 } else { 1.0 };
        self.particles.set_detail(detail).and(self.reference.set_detail(detail))?;
        for instance in self.instances.clone() {
            if can_burst && step % 7 == 1 && step < 70 {
                let aimed =
                    Burst::new(2).at(transform.translation + Vec3::X).towards(vec3(1.0, 2.0, 0.0));
                both!(self, burst(instance, emitter, Burst::new(1)))?;
                both!(self, burst(instance, emitter, aimed.tinted(vec4(2.0, 0.5, 0.0, 1.0))))?;
            }
            match step {
                10..20 => both!(self, set_emitter(instance, emitter, settings))?,
                22..28 => both!(self, switch_emitter(instance, emitter, false))?,
                30 => both!(self, set_rate(instance, 1.5))
                    .and(both!(self, set_size(instance, 0.5)))?,
                32..38 => both!(self, switch_emitter(instance, emitter, true))?,
                44 => both!(self, set_tint(instance, vec4(0.5, 1.0, 2.0, 0.75)))?,
                50 | 70 => both!(self, stop(instance))?,
                60 => both!(self, replay(instance))?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Replaces each engine's effect with one whose trails have another node, and then puts it back. That converts the
    /// GPU's particles to another layout twice.
    pub(super) fn convert_and_back(
        &mut self,
        ids: (EffectId, EffectId),
        effects: [&Effect; 2],
    ) -> Result<(), Error> {
        let mut edited = effects[0].clone();
        for renderer in edited.templates.iter_mut().flat_map(|template| &mut template.renderers) {
            if let Renderer::Trail(trail) = renderer {
                trail.nodes += 1;
            }
        }
        both!(self, replace(ids, &edited))?;
        self.particles.replace(ids.0, effects[0]).and(self.reference.replace(ids.1, effects[1]))
    }
}
