//! How particles see each other. Twin: `shaders/ops/neighbours.wgsl`.

use std::collections::HashMap;

use glam::{IVec3, Vec3, uvec3};

use crate::abi::{NeighbourEntry, TemplateConfig};
use crate::limits;
use crate::math::hash;

/// One population's particles as a round starts, if any others need to see them.
#[derive(Default)]
pub(crate) struct Neighbours {
    /// Each particle's entry, by the particle's key.
    pub entries: HashMap<u32, NeighbourEntry>,
    /// The particles that carry something, oldest first.
    pub carriers: Vec<NeighbourEntry>,
    /// The mean position of all the particles.
    pub centre: Option<Vec3>,
    config: TemplateConfig,
    /// Each bucket's sample of particles, and how many particles each sampled one stands for.
    buckets: HashMap<u32, (Vec<NeighbourEntry>, f32)>,
}

impl Neighbours {
    /// Twin: `shaders/sim/neighbour_grid.wgsl`.
    pub fn build_grid(&mut self, config: TemplateConfig, all: Vec<NeighbourEntry>) {
        self.config = config;
        for entry in all {
            let bucket = self.bucket_of(self.grid_cell(entry.position));
            self.buckets.entry(bucket).or_default().0.push(entry);
        }
        for (sample, weight) in self.buckets.values_mut() {
            let (crowd, most) = (sample.len() as f32, limits::CROWD as f32);
            sample.retain(|entry| entry.priority * crowd < most);
            *weight = (crowd / most).max(1.0);
        }
    }

    fn grid_cell(&self, position: Vec3) -> IVec3 {
        (position * self.config.cells_per_unit)
            .clamp(Vec3::splat(-1e9), Vec3::splat(1e9))
            .floor()
            .as_ivec3()
    }

    fn bucket_of(&self, cell: IVec3) -> u32 {
        let id = cell.as_uvec3().wrapping_mul(uvec3(0x8da6_b343, 0xd816_3841, 0xcb1a_b31f));
        hash(id.x.wrapping_add(id.y).wrapping_add(id.z)) % self.config.buckets
    }

    /// The listed particles of the 27 cells around a point, each with how many it stands for.
    pub fn around(&self, position: Vec3) -> impl Iterator<Item = (&NeighbourEntry, f32)> {
        let middle = self.grid_cell(position);
        let cells = (0..27).map(move |nth| middle + IVec3::new(nth % 3, nth / 3 % 3, nth / 9) - 1);
        let buckets =
            cells.filter_map(|cell| Some((cell, self.buckets.get(&self.bucket_of(cell))?)));
        buckets.flat_map(move |(cell, (sample, weight))| {
            let in_cell = sample.iter().filter(move |entry| self.grid_cell(entry.position) == cell);
            in_cell.map(|entry| (entry, *weight))
        })
    }
}
