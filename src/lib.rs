//! A GPU particle engine that any wgpu program can embed.
//!
//! Load an [`Effect`] from a [`Library`] of `.ron` files and Ogre or Particle Universe scripts, or
//! build one from the [`effect`] model.
//! Add it to [`Particles`], spawn instances, and in each frame update,
//! prepare and draw:
//!
//! ```no_run
//! # fn host(device: &wgpu::Device, queue: &wgpu::Queue, format: wgpu::TextureFormat,
//! #         mut encoder: wgpu::CommandEncoder, mut pass: wgpu::RenderPass, camera: motes::Camera)
//! #         -> Result<(), Box<dyn std::error::Error>> {
//! use motes::{Library, Particles, Target, Transform};
//!
//! let effect = Library::open("effects")?.effect("explosion")?;
//! let mut particles = Particles::new(device, queue)?;
//! let mut view = particles.view(Target::new(format))?;
//! let explosion = particles.add(&effect)?;
//! particles.spawn(explosion, Transform::IDENTITY)?;
//!
//! // In each frame:
//! particles.update(&mut encoder, 1.0 / 60.0)?;
//! particles.prepare(&mut encoder, &mut view, &camera)?;
//! particles.draw(&mut pass, &view)?;
//! # Ok(())
//! # }
//! ```
//!
//! [`Reference`] plays the same effects on the CPU, and [`conform`] compares the two.

mod abi;
mod compile;
pub mod conform;
mod diagnostics;
pub mod effect;
mod engine;
mod error;
mod formats;
mod gpu;
mod instances;
mod library;
pub mod limits;
mod math;
mod on_demand;
mod ops;
pub mod parts;
mod reference;
mod render;
mod sim;
mod sync;
mod wgsl;

/// The versions that this crate's types come from. A host's `wgpu` must be the same.
pub use {glam, ron, wgpu};

/// The manual's Rust is compiled by the documentation tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/integration.md")]
#[doc = include_str!("../docs/scene.md")]
#[doc = include_str!("../docs/custom-code.md")]
#[doc = include_str!("../docs/expressions.md")]
#[doc = include_str!("../docs/surfaces.md")]
mod manual {}

pub use abi::Tuning;
pub use diagnostics::{Diagnostic, Severity};
pub use effect::Effect;
pub use engine::{BuiltEffect, EffectBuilder, Particles, Reference, Snapshot, Usage};
pub use error::Error;
pub use formats::assets::{Folders, Memory, Resources};
pub use formats::ron::ron_options;
pub use gpu::{Gpu, PassTime, Pipelines, Readback};
pub use instances::{
    Bounds, Burst, Camera, ColliderId, Controls, Counts, EffectId, EmitterRef, EmitterSettings,
    Event, Events, FieldId,
};
pub use instances::{
    Fog, FogFalloff, HeightMap, Instance, Lighting, ParticleLight, ParticleState, PointLight, Quad,
    Transform,
};
pub use library::{AsyncFiles, Attempt, Checked, Library, LoadError, LoadOptions, Loaded};
pub use render::{Expanded, Phase, Resolution, Selection, Splats, SunShadow, Target, View};
pub use sim::Points;
