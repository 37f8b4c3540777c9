//! Twin of `shaders/shared/beacons.wgsl`, `shaders/publish.wgsl` and `shaders/grid.wgsl`.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3, Vec3, Vec4, uvec3};

use super::random::{hash, random};
use super::{Particle, Step};
use crate::{effect::StepOrder, limits, twin::twin};

twin! {
    /// A particle as the last step left it. Its twin says what the fields mean.
    #[derive(Default, Pod, Zeroable)]
    struct Sight {
        position: Vec3,
        mass: f32,
        velocity: Vec3,
        radius: f32,
        ahead: Vec3,
        key: u32,
        emitter: u32,
        rank: u32,
        lot: f32,
        present: u32,
    }
}

/// One unit's particles as a round starts, if any others need to see them.
#[derive(Default)]
pub(super) struct Beacons {
    /// By their keys.
    pub sights: HashMap<u32, Sight>,
    /// Those that carry something, oldest first.
    pub carriers: Vec<Sight>,
    pub centre: Option<Vec3>,
    /// Cells per unit, and the number of buckets.
    grid: Vec4,
    /// Each bucket's sample, and how many particles each of those stands for.
    buckets: HashMap<u32, (Vec<Sight>, f32)>,
}

impl Beacons {
    pub fn publish(particles: &[Particle], Step { program, frame, round, .. }: Step) -> Self {
        let mut beacons = Self::default();
        if !program.sights.shows {
            return beacons;
        }
        let seconds = if program.order == StepOrder::Timed { frame.length } else { 0.0 };
        let sight = |(p, rank): (&Particle, u32)| Sight {
            position: p.position,
            mass: p.mass,
            velocity: p.velocity,
            radius: (p.size * p.size_factor).abs().max_element() * 0.5,
            ahead: p.travel(program) * seconds + p.position,
            key: p.key,
            emitter: p.emitter,
            rank,
            lot: random(p.key, !frame.taken.wrapping_add(round)),
            present: 1,
        };
        let all: Vec<_> =
            particles.iter().zip(0..).filter(|(p, _)| p.remnant == 0).map(sight).collect();
        let sum: DVec3 = all.iter().map(|sight| sight.position.as_dvec3()).sum();
        beacons.centre = (!all.is_empty()).then(|| (sum / all.len() as f64).as_vec3());
        beacons.sights.extend(all.iter().map(|sight| (sight.key, *sight)));
        beacons.carriers.extend(all.iter().filter(|sight| program.carries(sight.emitter)));
        if let Some(at) = program.sights.grid {
            beacons.grid = program.constants[at as usize];
            beacons.enlist(all);
        }
        beacons
    }

    fn enlist(&mut self, all: Vec<Sight>) {
        for sight in all {
            let bucket = self.bucket_of(self.cell_of(sight.position));
            self.buckets.entry(bucket).or_default().0.push(sight);
        }
        for (sample, weight) in self.buckets.values_mut() {
            let (crowd, most) = (sample.len() as f32, limits::CROWD as f32);
            sample.retain(|sight| sight.lot * crowd < most);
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
    pub fn around(&self, position: Vec3) -> impl Iterator<Item = (&Sight, f32)> {
        let middle = self.cell_of(position);
        let cells = (0..27).map(move |nth| middle + IVec3::new(nth % 3, nth / 3 % 3, nth / 9) - 1);
        let buckets =
            cells.filter_map(|cell| Some((cell, self.buckets.get(&self.bucket_of(cell))?)));
        buckets.flat_map(move |(cell, (sample, weight))| {
            let own = sample.iter().filter(move |sight| self.cell_of(sight.position) == cell);
            own.map(|sight| (sight, *weight))
        })
    }
}
