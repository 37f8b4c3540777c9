//! Twin of `shaders/shared/neighbour_slots.wgsl`, `shaders/publish.wgsl` and `shaders/grid.wgsl`.

use std::collections::HashMap;

use glam::{DVec3, IVec3, Vec3, Vec4, uvec3};

use super::Step;
use crate::abi::{NeighbourEntry, Particle};
use crate::effect::StepOrder;
use crate::limits;
use crate::math::{hash, random};

/// One unit's particles as a round starts, if any others need to see them.
#[derive(Default)]
pub(super) struct Neighbours {
    /// By their keys.
    pub neighbours: HashMap<u32, NeighbourEntry>,
    /// Those that carry something, oldest first.
    pub carriers: Vec<NeighbourEntry>,
    pub centre: Option<Vec3>,
    /// Cells per unit, and the number of buckets.
    grid: Vec4,
    /// Each bucket's sample, and how many particles each of those stands for.
    buckets: HashMap<u32, (Vec<NeighbourEntry>, f32)>,
}

impl Neighbours {
    pub fn publish(particles: &[Particle], Step { template, frame, round, .. }: Step) -> Self {
        let mut neighbour_slots = Self::default();
        if !template.neighbours.shows {
            return neighbour_slots;
        }
        let seconds = if template.order == StepOrder::Timed { frame.length } else { 0.0 };
        let entry = |(p, rank): (&Particle, u32)| NeighbourEntry {
            position: p.position,
            mass: p.mass,
            velocity: p.velocity,
            radius: (p.size * p.size_factor).abs().max_element() * 0.5,
            ahead: p.travel(template) * seconds + p.position,
            key: p.key,
            emitter: p.emitter,
            rank,
            lot: random(p.key, !frame.taken.wrapping_add(round)),
            present: 1,
        };
        let all: Vec<_> =
            particles.iter().zip(0..).filter(|(p, _)| p.lingering == 0).map(entry).collect();
        let sum: DVec3 = all.iter().map(|entry| entry.position.as_dvec3()).sum();
        neighbour_slots.centre = (!all.is_empty()).then(|| (sum / all.len() as f64).as_vec3());
        neighbour_slots.neighbours.extend(all.iter().map(|entry| (entry.key, *entry)));
        neighbour_slots.carriers.extend(all.iter().filter(|entry| template.carries(entry.emitter)));
        if let Some(at) = template.neighbours.grid {
            neighbour_slots.grid = template.constants[at as usize];
            neighbour_slots.enlist(all);
        }
        neighbour_slots
    }

    fn enlist(&mut self, all: Vec<NeighbourEntry>) {
        for entry in all {
            let bucket = self.bucket_of(self.cell_of(entry.position));
            self.buckets.entry(bucket).or_default().0.push(entry);
        }
        for (sample, weight) in self.buckets.values_mut() {
            let (crowd, most) = (sample.len() as f32, limits::CROWD as f32);
            sample.retain(|entry| entry.lot * crowd < most);
            *weight = (crowd / most).max(1.0);
        }
    }

    fn cell_of(&self, position: Vec3) -> IVec3 {
        (position * self.grid.x).clamp(Vec3::splat(-1e9), Vec3::splat(1e9)).floor().as_ivec3()
    }

    fn bucket_of(&self, cell: IVec3) -> u32 {
        let id = cell.as_uvec3().wrapping_mul(uvec3(0x8da6_b343, 0xd816_3841, 0xcb1a_b31f));
        hash(id.x.wrapping_add(id.y).wrapping_add(id.z)) % self.grid.y as u32
    }

    /// The listed particles of the 27 cells around a point, each with how many it stands for.
    pub fn around(&self, position: Vec3) -> impl Iterator<Item = (&NeighbourEntry, f32)> {
        let middle = self.cell_of(position);
        let cells = (0..27).map(move |nth| middle + IVec3::new(nth % 3, nth / 3 % 3, nth / 9) - 1);
        let buckets =
            cells.filter_map(|cell| Some((cell, self.buckets.get(&self.bucket_of(cell))?)));
        buckets.flat_map(move |(cell, (sample, weight))| {
            let own = sample.iter().filter(move |entry| self.cell_of(entry.position) == cell);
            own.map(|entry| (entry, *weight))
        })
    }
}
