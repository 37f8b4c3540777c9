//! How particles see each other. Twin: `shaders/ops/neighbours.wgsl`.

use std::collections::HashMap;

use glam::{IVec3, Vec3, uvec3};

use crate::abi::{NeighbourEntry, TemplateConfig};
use crate::limits;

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
    /// Each bucket's sample of particles.
    buckets: Vec<Vec<NeighbourEntry>>,
}

impl Neighbours {
    /// Each entry comes with a random number from 0 to 1. A crowded bucket keeps the entries with low ones.
    /// Twin: `shaders/sim/neighbour_grid.wgsl`.
    pub fn build_grid(&mut self, config: TemplateConfig, all: &[(NeighbourEntry, f32)]) {
        self.config = config;
        let bucket_of =
            |(entry, _): &(NeighbourEntry, f32)| self.bucket_of(self.grid_cell(entry.position));
        let buckets: Vec<_> = all.iter().map(bucket_of).collect();
        let mut crowds = vec![0u32; config.buckets as usize];
        buckets.iter().for_each(|&bucket| crowds[bucket] += 1);
        self.buckets = vec![Vec::new(); crowds.len()];
        for (&(entry, priority), bucket) in all.iter().zip(buckets) {
            let (crowd, most) = (crowds[bucket] as f32, limits::CROWD as f32);
            if priority * crowd < most {
                self.buckets[bucket]
                    .push(NeighbourEntry { weight: (crowd / most).max(1.0), ..entry });
            }
        }
    }

    fn grid_cell(&self, position: Vec3) -> IVec3 {
        (position * self.config.cells_per_unit)
            .clamp(Vec3::splat(-1e9), Vec3::splat(1e9))
            .floor()
            .as_ivec3()
    }

    fn bucket_of(&self, cell: IVec3) -> usize {
        // A population that has had no round has no grid yet.
        let buckets = self.config.buckets.max(crate::abi::PAGE);
        let [y, z] =
            [0xc13f_a9a9_u32, 0x91e1_0da5].map(|share| share >> (buckets.leading_zeros() + 1) | 1);
        let terms = cell.as_uvec3().wrapping_mul(uvec3(1, y, z));
        (terms.x.wrapping_add(terms.y).wrapping_add(terms.z) & (buckets - 1)) as usize
    }

    /// The sampled particles of the 27 cells around a point, and of any far cells that share their buckets.
    pub fn around(&self, position: Vec3) -> impl Iterator<Item = &NeighbourEntry> {
        cells_around(self.grid_cell(position))
            .filter_map(|cell| self.buckets.get(self.bucket_of(cell)))
            .flatten()
    }
}

fn cells_around(middle: IVec3) -> impl Iterator<Item = IVec3> {
    (0..27).map(move |nth| middle + IVec3::new(nth % 3, nth / 3 % 3, nth / 9) - 1)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    /// A search would count a neighbour twice if two of its cells shared a bucket. The hash is linear, so one search
    /// stands for all.
    fn expect_separate_buckets(cells: HashSet<IVec3>, fewest_buckets: u32) {
        for power in fewest_buckets.ilog2()..=24 {
            let config = TemplateConfig { buckets: 1 << power, ..Default::default() };
            let grid = Neighbours { config, ..Default::default() };
            let buckets: HashSet<_> = cells.iter().map(|cell| grid.bucket_of(*cell)).collect();
            assert_eq!(buckets.len(), cells.len(), "with 2^{power} buckets");
        }
    }

    #[test]
    fn the_cells_around_a_point_never_share_a_bucket() {
        let cells: HashSet<_> = cells_around(IVec3::ZERO).collect();
        assert_eq!(cells.len(), 27);
        expect_separate_buckets(cells, crate::abi::PAGE);
    }

    #[test]
    fn the_cells_of_a_shared_search_never_share_a_bucket() {
        use crate::abi::{FEWEST_SHARED_BUCKETS, WIDEST_SHARED_SEARCH};
        let middles = 0..=WIDEST_SHARED_SEARCH as i32;
        let cells = middles.flat_map(|x| cells_around(IVec3::X * x));
        expect_separate_buckets(cells.collect(), FEWEST_SHARED_BUCKETS);
    }
}
