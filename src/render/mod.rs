//! Views, materials, sorting and drawing.

mod batch;
mod material;
mod mesh;
mod sort;
mod state;
mod target;
mod texture;
mod view;

use std::sync::Arc;

#[cfg(test)]
pub(crate) use material::Shading;
pub use target::Target;
pub use view::{Phase, View};

use crate::Error;
use crate::compile::{Geometry, Look, Program};
use crate::gpu::{Kernel, Pipelines, Pool, rows::QUADS_PER_BLOCK, source, uniform};
use material::{Materials, ShadedPass};
use mesh::MeshBuffers;
use sort::SortKernels;

/// Everything for drawing that does not depend on a camera.
pub(crate) struct Painter {
    indices: wgpu::Buffer,
    materials: Materials,
    /// Those that views have been made for.
    targets: Vec<Target>,
    drawables: Vec<Drawable>,
}

/// One renderer of one technique.
pub(crate) struct Drawable {
    pool: usize,
    program: Arc<Program>,
    look: usize,
    billboard: wgpu::Buffer,
    mesh: Option<MeshBuffers>,
    expand: Kernel,
    sort: Option<SortKernels>,
    /// For each of the painter's targets, the material's passes.
    passes: Vec<Vec<ShadedPass>>,
}

impl Drawable {
    fn look(&self) -> &Look {
        &self.program.looks[self.look]
    }
}

impl Painter {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let quad = |quad: u32| [0, 2, 1, 1, 2, 3].map(|corner| (quad * 4 + corner) as u16);
        let indices: Vec<u16> = (0..QUADS_PER_BLOCK).flat_map(quad).collect();
        Self {
            indices: mesh::index_buffer(device, &indices),
            materials: Materials::new(device, queue),
            targets: Vec::new(),
            drawables: Vec::new(),
        }
    }

    /// Builds what it takes to draw some pools to every target so far, or else nothing.
    pub fn add(&mut self, pipelines: &mut Pipelines, pools: &[Pool]) -> Result<(), Error> {
        let mut drawables = Vec::new();
        for pool in pools {
            for (index, look) in pool.program.looks.iter().enumerate() {
                self.materials.check(&look.material)?;
                let billboard = bytemuck::bytes_of(&look.billboard);
                let passes = self.targets.iter().map(|t| self.materials.build(pipelines, look, t));
                let passes = passes.collect::<Result<_, _>>()?;
                drawables.push(Drawable {
                    pool: pool.index as usize,
                    program: pool.program.clone(),
                    look: index,
                    mesh: match &look.geometry {
                        Geometry::Figure(figure) => {
                            Some(MeshBuffers::new(&pipelines.device, &figure.surface))
                        }
                        _ => None,
                    },
                    passes,
                    billboard: uniform(&pipelines.device, "motes billboard", billboard),
                    expand: pipelines.kernel(&source::expand(&pool.program, look), "expand")?,
                    sort: SortKernels::for_look(pipelines, look)?,
                });
            }
        }
        self.drawables.append(&mut drawables);
        Ok(())
    }

    /// Builds what it takes to draw every effect so far to `target`, and returns its index.
    fn add_target(&mut self, pipelines: &mut Pipelines, target: Target) -> Result<usize, Error> {
        if let Some(index) = self.targets.iter().position(|known| *known == target) {
            return Ok(index);
        }
        target.check(&pipelines.device)?;
        let build = |drawable: &Drawable| self.materials.build(pipelines, drawable.look(), &target);
        let built: Vec<_> = self.drawables.iter().map(build).collect::<Result<_, _>>()?;
        for (drawable, passes) in self.drawables.iter_mut().zip(built) {
            drawable.passes.push(passes);
        }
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
        self.indices.size() + self.drawables.iter().map(each).sum::<u64>()
    }
}
