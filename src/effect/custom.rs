//! The user's own WGSL.

use std::path::PathBuf;
use std::{fmt, sync::Arc};

use glam::{Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::{Value, record};
use crate::limits;

/// WGSL, and the name that it is asked for by. A file holds only the name.
///
/// It may declare functions, constants and structs, under any names. It may not declare bindings,
/// module variables, overrides or entry points.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
#[non_exhaustive]
pub struct Code {
    /// A `.wgsl` file. Errors give this name with their line.
    pub name: String,
    /// Where a [`Library`](crate::Library) found the file.
    pub path: Option<PathBuf>,
    /// A library fills this in.
    pub text: Option<Arc<str>>,
}

impl Code {
    /// The host's own text.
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

/// An affector that calls the user's `fn affect(p: ptr<function, Particle>, step: Step)`. Those two
/// structs have the fields of [`CustomParticle`] and [`CustomStep`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Custom {
    /// What has the function.
    pub code: Code,
    /// Up to [`CUSTOM_NUMBERS`](limits::CUSTOM_NUMBERS). A random one is drawn once for each particle.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub numbers: Vec<Value>,
    /// Without this, a [`Reference`](crate::Reference) refuses the effect. A file cannot hold it.
    #[serde(skip)]
    pub twin: Option<Twin>,
}

impl Custom {
    /// One with no twin.
    pub fn new(code: Code, numbers: Vec<Value>) -> Self {
        Self { code, numbers, twin: None }
    }

    /// With a function that does on the CPU what `affect` does.
    #[must_use]
    pub fn with_twin(
        self,
        twin: impl Fn(&mut CustomParticle, &CustomStep) + Send + Sync + 'static,
    ) -> Self {
        Self { twin: Some(Twin(Arc::new(twin))), ..self }
    }
}

type TwinFunction = dyn Fn(&mut CustomParticle, &CustomStep) + Send + Sync;

/// What [`Custom::with_twin`] makes. It equals only its clones.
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

/// What a custom affector can change. Vectors are in the template's [`Space`](super::Space).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CustomParticle {
    /// Before this step's move.
    pub position: Vec3,
    /// Units per second.
    pub velocity: Vec3,
    /// RGBA.
    pub colour: Vec4,
    /// Width, height and depth.
    pub size: Vec3,
    /// In radians.
    pub spin: f32,
}

/// What a custom affector can read.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CustomStep {
    /// Seconds to advance by.
    pub dt: f32,
    /// The [system's clock](super::Clock::System).
    pub time: f32,
    /// The particle's age in seconds.
    pub age: f32,
    /// The fraction of its life that it has used.
    pub life: f32,
    /// Where the instance is, or whatever carries the affector.
    pub origin: Vec3,
    /// From 0 to 1, drawn anew in each step.
    pub random: Vec4,
    /// From 0 to 1, drawn once for each particle.
    pub traits: Vec4,
    /// [`Custom::numbers`], and then zeros.
    pub numbers: [f32; limits::CUSTOM_NUMBERS],
}

record! {
    /// Gives a pass's fragments the colour from the user's `fn shade(in: Fragment) -> vec4f`, before
    /// lighting, fog and the alpha test. `docs/custom-code.md` has the fields of `Fragment`.
    pub struct Shader {
        /// What has the function.
        code: Code = Code::default(),
        /// Up to [`CUSTOM_NUMBERS`](limits::CUSTOM_NUMBERS).
        numbers: Vec<f32> = Vec::new(),
    }
}

impl Shader {
    /// One with these fields.
    pub fn new(code: Code, numbers: Vec<f32>) -> Self {
        Self { code, numbers }
    }
}
