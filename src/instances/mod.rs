//! Handles, clocks and controls: the state that the GPU engine and the reference stepper share.
//! Nothing here uses wgpu.

mod camera;
mod capacity;
mod check;
mod clock;
mod colliders;
mod collision_map;
mod controls;
mod detail;
mod effects;
mod emitters;
mod environment;
mod events;
mod fields;
mod handles;
mod joints;
mod motion;
mod output;
mod parameters;
mod path;
mod pose;
mod registry;
mod resting;
mod state;
mod storage;
mod transform;
mod update;
mod world;

pub use camera::Camera;
pub(crate) use check::{check_frame_time, check_subscription};
pub use collision_map::HeightMap;
pub use controls::Controls;
pub(crate) use detail::Detail;
pub(crate) use emitters::BurstRequest;
pub use emitters::{Burst, EmitterRef, EmitterSettings};
pub use environment::{Fog, FogFalloff, Lighting, PointLight};
pub use events::{Event, Events};
pub use handles::{ColliderId, EffectId, FieldId, Instance};
pub use output::{Bounds, Counts, ParticleLight, ParticleState, Quad};
pub(crate) use registry::Instances;
pub(crate) use state::{InstanceState, Room};
pub(crate) use storage::Storage;
pub use transform::Transform;
pub(crate) use world::WorldForces;
