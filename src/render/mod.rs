//! Views, materials, sorting and drawing.

mod attachments;
mod batch;
mod bounds;
mod compress;
mod distortion;
mod draw;
mod drawable;
mod indices;
mod inspect;
mod layouts;
mod lighting;
mod material;
mod merged;
mod mesh;
mod mipmaps;
mod order;
mod outline;
mod plan;
mod precompile;
mod prepare;
mod reduced;
mod schedule;
mod selection;
pub(crate) mod shaders;
mod sort;
mod splat;
mod state;
mod target;
mod texture;
mod view;

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;

use crate::error::Error;
use crate::gpu::{Kernel, Pipelines};
use crate::instances::{Controls, EffectId, Instances};
use crate::sim::{Allocator, PoolInfo, Simulation};

pub(crate) use compress::COMPRESS_MIPMAPS;
pub(crate) use draw::Drawn;
pub use draw::Expanded;
pub(crate) use drawable::{Drawable, DrawableBuilder};
use indices::QuadIndices;
pub use lighting::SunShadow;
pub use reduced::Resolution;
pub use selection::{Phase, Selection};
pub use splat::Splats;
#[cfg(test)]
pub(crate) use target::Output;
pub use target::Target;
use texture::HostTextures;
pub use view::View;
use view::ViewResources;

/// Everything for drawing that does not depend on a camera.
pub(crate) struct ParticleRenderer {
    pub builder: DrawableBuilder,
    quad_indices: QuadIndices,
    size_draws: Kernel,
    pub host_textures: HostTextures,
    /// Keyed by a serial number that is never reused, so that a view can tell when one has gone.
    drawables: BTreeMap<u64, Drawable>,
    last_serial: u64,
    /// Whether the host has ever asked to draw a renderer with a pipeline of its own, for which it needs every quad.
    has_host_pipelines: AtomicBool,
    /// Whether the instances' bounds have been measured since the last update.
    pub bounds_are_current: bool,
}

/// The simulation as the last update left it.
#[derive(Clone, Copy)]
pub(crate) struct SimulationRef<'a> {
    pub simulation: &'a Simulation,
    pub allocator: &'a Allocator,
    pub instances: &'a Instances,
}

impl<'a> SimulationRef<'a> {
    pub fn new(simulation: &'a Simulation, controls: &'a Controls<Allocator>) -> Self {
        Self { simulation, allocator: &controls.storage, instances: &controls.instances }
    }

    fn pool_info(&self, drawable: &Drawable) -> &PoolInfo {
        self.allocator.pool(drawable.pool)
    }
}

impl ParticleRenderer {
    pub fn new(pipelines: &Pipelines) -> Result<Self, Error> {
        Ok(Self {
            builder: DrawableBuilder::new(pipelines),
            quad_indices: QuadIndices::new(pipelines.device()),
            size_draws: pipelines.kernel(&shaders::sizing(), "size_draws")?,
            host_textures: HostTextures::default(),
            drawables: BTreeMap::new(),
            last_serial: 0,
            has_host_pipelines: AtomicBool::new(false),
            bounds_are_current: false,
        })
    }

    /// Replaces an effect's drawables. `pools` has the pool index of each of its templates.
    pub fn install(&mut self, id: EffectId, drawables: Vec<Drawable>, pools: &[usize]) {
        self.drawables.retain(|_, drawable| drawable.effect != Some(id));
        for mut drawable in drawables {
            (drawable.effect, drawable.pool) = (Some(id), pools[drawable.template.index]);
            self.last_serial += 1;
            self.drawables.insert(self.last_serial, drawable);
        }
        self.bounds_are_current = false;
    }

    /// Makes a view, and builds the pipelines that draw the installed effects to its target.
    pub fn view(&mut self, engine: u32, target: Target) -> Result<View, Error> {
        let index = self.builder.add_target(target, self.drawables.values_mut())?;
        View::new(&self.builder, engine, target, index)
    }

    /// The indices of the pools that a view can expand in a merged dispatch.
    pub fn pools_with_merged_expansion(&self) -> Vec<usize> {
        let is_merged = |drawable: &&Drawable| {
            (0..drawable.targets.len()).any(|index| drawable.has_merged_expansion(index))
        };
        self.drawables.values().filter(is_merged).map(|drawable| drawable.pool).collect()
    }

    pub fn texture_bytes(&self) -> u64 {
        self.builder.textures.bytes()
    }

    pub fn bytes(&self) -> u64 {
        self.quad_indices.bytes() + self.drawables.values().map(Drawable::bytes).sum::<u64>()
    }
}
