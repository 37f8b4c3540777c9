//! What an op's CPU function can see beside its particle. Twin: `shaders/ops/origin.wgsl`.

use std::ops::Deref;
use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};

use super::affectors::collide_scene::CollisionMapData;
use super::{EvalContext, Neighbours};
use crate::abi::{
    Attachments, Attributes, EmitterOverrides, GpuCollider, InstanceData, InstanceFrame,
    ParticleEvent, PopulationState,
};
use crate::effect::{Space, StepOrder, Vertex, VolumeGrid};
use crate::math::rotate;
use crate::math::{blend_exactly, ratio};

/// An op's `cx`: the fields of its [`EvalContext`], as in WGSL, and the globals.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub eval: EvalContext,
    pub globals: &'a Globals<'a>,
}

impl Deref for Context<'_> {
    type Target = EvalContext;

    fn deref(&self) -> &EvalContext {
        &self.eval
    }
}

/// What the host gives one instance in one round.
#[derive(Clone, Copy, Default)]
pub(crate) struct Inputs<'a> {
    pub instance_data: InstanceData,
    /// One for each of the effect's emitters, or none.
    pub overrides: &'a [EmitterOverrides],
    pub points: &'a [Vertex],
    /// The rows of the host's pose, or none. `shaders/ops/shapes/surface.wgsl` has their layout.
    pub pose: &'a [Vec4],
    /// What stands in for the host's 3D textures, by name.
    pub volumes: &'a [(String, Arc<VolumeGrid>)],
    pub colliders: &'a [GpuCollider],
    /// The depth texture, and the height map.
    pub surfaces: [Option<&'a CollisionMapData>; 2],
    /// Whether the round takes no step, and only makes births.
    pub stepless: bool,
}

/// What a shader has in its bindings and its module-scope variables, for one population in one round.
#[derive(Clone, Copy)]
pub(crate) struct Globals<'a> {
    pub frame: &'a InstanceFrame,
    /// Steps of this update before this one.
    pub round: u32,
    pub inputs: &'a Inputs<'a>,
    pub space: Space,
    pub order: StepOrder,
    pub velocity_scale: f32,
    /// The attributes that the GPU stores.
    pub stored: Attributes,
    pub grids: &'a [Vec4],
    pub state: PopulationState,
    pub attachments: Attachments,
    /// The neighbours of each of the instance's populations, and the index of this population among them.
    pub all_neighbours: &'a [Neighbours],
    pub population: usize,
    pub origin: Origin,
    /// The names of the host's textures that the template uses as volumes.
    pub host_volumes: &'a [String],
    /// Present at birth, if the template has expressions, attributes or custom code.
    pub birth: Option<&'a Birth>,
}

/// What is known of a birth beside its particle.
#[derive(Default)]
pub(crate) struct Birth {
    /// The transform that will take the newborn to the space that it moves in.
    pub pose: InstanceFrame,
    /// The attributes that the particle's parent passes on.
    pub parent: ParticleEvent,
}

/// The place that an op acts from: the population's transform as the step ends, unless the op is carried or attached.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    pub translation: Vec3,
    pub rotation: Quat,
    /// The carrier's mass, or 1.
    pub mass: f32,
    /// Falls from 1 to 0 over the range of an attached affector.
    pub nearness: f32,
}

impl Origin {
    /// Where a population is as the step of this `round` ends.
    pub fn after(frame: &InstanceFrame, round: u32) -> Self {
        let steps =
            (round.wrapping_add(1).wrapping_sub(frame.path_offset) as f32).min(frame.path_steps);
        let share = ratio(steps, frame.path_steps);
        Self {
            translation: (frame.end - frame.start) * share + frame.start,
            rotation: blend_exactly(frame.start_rotation, frame.end_rotation, share),
            mass: 1.0,
            nearness: 1.0,
        }
    }
}

impl<'a> Globals<'a> {
    /// What a value sees that is read outside any population's step, with the instance where `frame` has it.
    pub fn at_frame(frame: &'a InstanceFrame, inputs: &'a Inputs<'a>, space: Space) -> Self {
        Self {
            frame,
            round: 0,
            inputs,
            space,
            order: StepOrder::Timed,
            velocity_scale: 1.0,
            stored: Attributes::NONE,
            grids: &[],
            state: Default::default(),
            attachments: Default::default(),
            all_neighbours: &[],
            population: 0,
            origin: Origin {
                translation: frame.translation,
                rotation: frame.rotation,
                mass: 1.0,
                nearness: 1.0,
            },
            host_volumes: &[],
            birth: None,
        }
    }

    pub fn neighbours(&self) -> &Neighbours {
        &self.all_neighbours[self.population]
    }

    /// A point of the instance, in the space that particles move in.
    pub fn instance_point(&self, point: Vec3) -> Vec3 {
        let scaled = match self.space {
            Space::Local => return point,
            Space::World | Space::WorldAxes => point * self.frame.scale,
            Space::WorldUnscaled => point,
        };
        self.origin.translation + rotate(self.origin.rotation, scaled)
    }

    /// A direction of the instance, in the space that particles move in.
    pub fn instance_direction(&self, direction: Vec3) -> Vec3 {
        if self.space == Space::Local { direction } else { rotate(self.origin.rotation, direction) }
    }
}

/// These convert what an effect's author has written to and from the space that particles move in. In `World` space
/// the author's numbers are the instance's. In the other spaces they need no turning or scaling.
impl Globals<'_> {
    /// The length of one of the effect's units.
    pub fn effect_scale(&self) -> f32 {
        self.frame.effect_scale(self.space)
    }

    pub fn effect_vector(&self, v: Vec3) -> Vec3 {
        if self.space == Space::World {
            rotate(self.origin.rotation, v * self.frame.scale)
        } else {
            v
        }
    }

    /// An axis of rotation, mirrored with the instance but not yet turned with it.
    pub fn mirrored_effect_axis(&self, axis: Vec3) -> Vec3 {
        if self.space == Space::World { self.frame.mirrored_axis(axis) } else { axis }
    }

    pub fn in_effect_axes(&self, v: Vec3) -> Vec3 {
        if self.space != Space::World {
            return v;
        }
        InstanceFrame { rotation: self.origin.rotation, ..*self.frame }.vector_to_local(v)
    }

    /// The point that the effect's coordinates are measured from.
    pub fn effect_zero(&self) -> Vec3 {
        match self.space {
            Space::World => self.origin.translation,
            Space::Local => Vec3::ZERO,
            _ => self.frame.world_zero,
        }
    }

    pub fn in_effect_space(&self, position: Vec3) -> Vec3 {
        self.in_effect_axes(position - self.effect_zero())
    }
}
