//! Views, materials, sorting and drawing.

mod batch;
mod bounds;
mod draw;
mod layouts;
mod material;
mod mesh;
mod prepare;
mod sort;
mod splat;
mod state;
mod target;
mod texture;
mod view;

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::abi::QUADS_PER_BLOCK;
use crate::compile::{CompiledEffect, CompiledRenderer, CompiledTemplate, Geometry};
use crate::sim::{Kernel, Pipelines, source, uniform};
use crate::{EffectId, Error};
use bounds::Gauge;
use material::{Materials, ShadedPass};
use mesh::MeshBuffers;
use sort::SortKernels;

pub use draw::{Expanded, Phase, Selection};
pub use splat::Splats;
pub use target::Target;
pub use view::View;

/// Everything for drawing that does not depend on a camera.
pub(crate) struct Painter {
    indices: wgpu::Buffer,
    materials: Materials,
    size_draws: Kernel,
    /// Built once a view splats.
    size_fallback: Option<Kernel>,
    /// Those that views have been made for.
    targets: Vec<Target>,
    /// By a number that no other has had, so that a view knows when one has gone.
    drawables: BTreeMap<u64, Drawable>,
    serials: u64,
    /// Whether the bounds are those of the last update.
    pub measured: bool,
}

/// One renderer of one template.
pub(crate) struct Drawable {
    effect: EffectId,
    pool: usize,
    template: Arc<CompiledTemplate>,
    renderer: usize,
    billboard: wgpu::Buffer,
    mesh: Option<MeshBuffers>,
    expand: Kernel,
    sort: Option<SortKernels>,
    /// Built once a view culls, or the host asks for bounds.
    gauge: Option<Gauge>,
    /// For each of the painter's targets, the material's passes.
    passes: Vec<Vec<ShadedPass>>,
}

impl Drawable {
    fn renderer(&self) -> &CompiledRenderer {
        &self.template.renderers[self.renderer]
    }

    /// For an index into the painter's targets.
    fn splatter(&self, target: usize) -> Option<&splat::Splatter> {
        self.passes[target].first()?.splatter.as_ref()
    }
}

impl Painter {
    pub fn new(pipelines: &mut Pipelines, queue: &wgpu::Queue) -> Result<Self, Error> {
        let quad = |quad: u32| [0, 2, 1, 1, 2, 3].map(|corner| (quad * 4 + corner) as u16);
        let indices: Vec<u16> = (0..QUADS_PER_BLOCK).flat_map(quad).collect();
        Ok(Self {
            indices: mesh::index_buffer(&pipelines.device, &indices),
            materials: Materials::new(&pipelines.device, queue),
            size_draws: pipelines.kernel(&source::cull(), "size_draws")?,
            size_fallback: None,
            targets: Vec::new(),
            drawables: BTreeMap::new(),
            serials: 0,
            measured: false,
        })
    }

    /// Builds what it takes to draw an effect to every target so far. It is not drawn until it is installed.
    pub fn build(
        &mut self,
        pipelines: &mut Pipelines,
        id: EffectId,
        effect: &CompiledEffect,
    ) -> Result<Vec<Drawable>, Error> {
        let mut drawables = Vec::new();
        for template in &effect.templates {
            for (index, renderer) in template.renderers.iter().enumerate() {
                self.materials.check(&renderer.material)?;
                let passes = self
                    .targets
                    .iter()
                    .map(|t| self.materials.build(pipelines, template, renderer, t));
                let passes = passes.collect::<Result<_, _>>()?;
                let mut drawable = Drawable {
                    effect: id,
                    pool: 0,
                    template: template.clone(),
                    renderer: index,
                    mesh: match &renderer.geometry {
                        Geometry::Model(figure) => {
                            Some(MeshBuffers::new(&pipelines.device, &figure.surface))
                        }
                        _ => None,
                    },
                    passes,
                    billboard: uniform(
                        &pipelines.device,
                        "motes billboard",
                        bytemuck::bytes_of(&renderer.billboard),
                    ),
                    expand: pipelines.kernel(&source::expand(template, renderer), "expand")?,
                    sort: SortKernels::for_renderer(pipelines, renderer)?,
                    gauge: None,
                };
                if self.targets.iter().any(|target| target.culls) {
                    drawable.build_gauge(pipelines)?;
                }
                drawables.push(drawable);
            }
        }
        Ok(drawables)
    }

    /// These take the place of any that the effect had. `pools` has that of each of its templates.
    pub fn install(&mut self, id: EffectId, drawables: Vec<Drawable>, pools: &[usize]) {
        self.drawables.retain(|_, drawable| drawable.effect != id);
        for drawable in drawables {
            self.serials += 1;
            self.drawables.insert(
                self.serials,
                Drawable { pool: pools[drawable.template.index], ..drawable },
            );
        }
        let passes =
            self.drawables.values().flat_map(|drawable| &drawable.renderer().material.passes);
        let textures = passes.flat_map(|pass| &pass.layers).flat_map(|layer| &layer.frames);
        self.materials.textures.keep_only(textures.flat_map(|texture| &texture.image));
        self.measured = false;
    }

    /// Builds what it takes to draw every effect so far to `target`, and returns its index.
    fn add_target(&mut self, pipelines: &mut Pipelines, target: Target) -> Result<usize, Error> {
        if let Some(index) = self.targets.iter().position(|known| *known == target) {
            return Ok(index);
        }
        target.check(&pipelines.device)?;
        if target.culls {
            self.build_gauges(pipelines)?;
        }
        if target.splats != Splats::Never {
            self.size_fallback = Some(pipelines.kernel(&source::cull(), "size_fallback")?);
        }
        let build = |drawable: &Drawable| {
            self.materials.build(pipelines, &drawable.template, drawable.renderer(), &target)
        };
        let built: Vec<_> = self.drawables.values().map(build).collect::<Result<_, _>>()?;
        self.drawables
            .values_mut()
            .zip(built)
            .for_each(|(drawable, passes)| drawable.passes.push(passes));
        self.targets.push(target);
        Ok(self.targets.len() - 1)
    }

    pub fn pipeline_count(&self) -> usize {
        self.materials.pipeline_count()
    }

    pub fn bytes(&self) -> u64 {
        let each = |drawable: &Drawable| {
            let passes = drawable.passes.iter().flatten().map(|pass| pass.shading.size());
            let sort = drawable.sort.as_ref().map_or(0, SortKernels::bytes);
            let mesh =
                drawable.mesh.as_ref().map_or(0, |mesh| mesh.vertices.size() + mesh.indices.size());
            drawable.billboard.size() + mesh + sort + passes.sum::<u64>()
        };
        self.indices.size() + self.drawables.values().map(each).sum::<u64>()
    }
}
