//! The user's own WGSL.

use std::path::PathBuf;
use std::{fmt, sync::Arc};

use glam::{Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::{Value, record};
use crate::limits;

/// Code is the user's own WGSL. A `.ron` file holds only the name of its `.wgsl` file.
///
/// The WGSL may declare functions, constants and structs under any names. It may not declare
/// bindings, module variables, overrides or entry points.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
#[non_exhaustive]
pub struct Code {
    /// The name of the `.wgsl` file. Errors give this name with their line.
    pub name: String,
    /// Where a [`Library`](crate::Library) found the file.
    pub path: Option<PathBuf>,
    /// The WGSL itself, which a library fills in.
    pub text: Option<Arc<str>>,
}

impl Code {
    /// Makes code from the host's own WGSL.
    pub fn new(name: impl Into<String>, text: impl Into<Arc<str>>) -> Self {
        Self { name: name.into(), path: None, text: Some(text.into()) }
    }
}

impl From<String> for Code {
    fn from(name: String) -> Self {
        Self { name, ..Self::default() }
    }
}

impl From<Code> for String {
    fn from(code: Code) -> Self {
        code.name
    }
}

/// A custom affector calls the user's `fn affect(p: ptr<function, Particle>, step: Step)` in each step,
/// and `fn on_birth` with the same parameters at birth. It needs at least one of them. Those two
/// structs have the fields of [`CustomParticle`] and [`CustomStep`].
/// Example: `(code: "affector.wgsl")`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Custom {
    /// The WGSL that has the function.
    pub code: Code,
    /// Up to [8](limits::CUSTOM_NUMBERS) values for the function. A random value is drawn once for
    /// each particle.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub numbers: Vec<Value>,
    /// `affect` in Rust. Without it, a [`Reference`](crate::Reference) interprets the WGSL,
    /// which is slower.
    /// A file cannot hold it.
    #[serde(skip)]
    pub twin: Option<Twin>,
}

impl Custom {
    /// Makes a custom affector that has no twin.
    pub fn new(code: Code, numbers: Vec<Value>) -> Self {
        Self { code, numbers, twin: None }
    }

    /// Adds a function that does on the CPU what `affect` does on the GPU.
    #[must_use]
    pub fn with_twin(
        self,
        twin: impl Fn(&mut CustomParticle, &CustomStep) + Send + Sync + 'static,
    ) -> Self {
        Self { twin: Some(Twin(Arc::new(twin))), ..self }
    }
}

type TwinFunction = dyn Fn(&mut CustomParticle, &CustomStep) + Send + Sync;

/// The Rust function that [`Custom::with_twin`] stores. A twin equals only its own clones.
#[derive(Clone)]
pub struct Twin(pub(crate) Arc<TwinFunction>);

impl PartialEq for Twin {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Twin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Twin")
    }
}

/// The parts of a particle that a custom affector can change. Vectors are in the instance's space,
/// unless the template's [`Space`](super::Space) keeps the world's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CustomParticle {
    /// The position before this step's move.
    pub position: Vec3,
    /// The velocity, in units per second.
    pub velocity: Vec3,
    /// The colour, as RGBA.
    pub colour: Vec4,
    /// The width, height and depth.
    pub size: Vec3,
    /// The spin, in radians.
    pub spin: f32,
    /// Setting this to `false` makes the particle die in its next step.
    pub alive: bool,
    /// The template's [attributes](super::Template::attributes) in their order, padded with zeros. In
    /// WGSL, each is a field with its own name.
    pub attributes: [Vec4; limits::ATTRIBUTES],
}

/// The inputs that a custom affector can read.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CustomStep {
    /// The seconds to advance by.
    pub dt: f32,
    /// The time on the [`System`](super::Clock::System) clock, in seconds.
    pub time: f32,
    /// The particle's age, in seconds.
    pub age: f32,
    /// The fraction of its life that the particle has used.
    pub life: f32,
    /// The position of the instance, or of the particle that carries the affector.
    pub origin: Vec3,
    /// Four random numbers from 0 to 1, which are drawn again in each step.
    pub random: Vec4,
    /// Four random numbers from 0 to 1, which are drawn once for each particle.
    pub traits: Vec4,
    /// The values of [`Custom::numbers`], padded with zeros.
    pub numbers: [f32; limits::CUSTOM_NUMBERS],
}

record! {
    /// A shader takes the colour of a pass's fragments from the user's
    /// `fn shade(in: Fragment) -> vec4f`, before lighting, fog and the alpha test.
    /// `docs/custom-code.md` has the fields of `Fragment`, among which are the attributes.
    pub struct Shader {
        /// The WGSL that has the function.
        code: Code = Code::default(),
        /// Up to [8](limits::CUSTOM_NUMBERS) numbers for the function.
        numbers: Vec<f32> = Vec::new(),
    }
}

impl Shader {
    /// Makes a shader that calls `code` with `numbers`.
    pub fn new(code: Code, numbers: Vec<f32>) -> Self {
        Self { code, numbers }
    }
}
