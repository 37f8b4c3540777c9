//! Copies particles for their neighbours to read. Twin: `shaders/sim/write_neighbours.wgsl`.

use glam::DVec3;

use super::Step;
use crate::abi::{NeighbourEntry, Particle};
use crate::math::random;
use crate::ops::Neighbours;

pub(super) fn write_neighbours(
    particles: &[Particle],
    Step { template, frame, round, .. }: Step,
) -> Neighbours {
    let mut neighbours = Neighbours::default();
    if !template.neighbours.shows {
        return neighbours;
    }
    let seconds = if template.order.is_timed() { frame.length } else { 0.0 };
    let entry = |(p, rank): (&Particle, u32)| NeighbourEntry {
        position: p.position,
        mass: p.mass,
        velocity: p.velocity,
        radius: (p.size * p.size_factor).abs().max_element()
            * 0.5
            * frame.effect_scale(template.space),
        ahead: p.total_velocity(template.config.velocity_scale) * seconds + p.position,
        key: p.key,
        emitter: p.emitter,
        rank,
        weight: 0.0,
        present: 1,
    };
    let all: Vec<_> =
        particles.iter().zip(0..).filter(|(p, _)| p.lingering == 0).map(entry).collect();
    let sum: DVec3 = all.iter().map(|entry| entry.position.as_dvec3()).sum();
    neighbours.centre = (!all.is_empty()).then(|| (sum / all.len() as f64).as_vec3());
    neighbours.entries.extend(all.iter().map(|entry| (entry.key, *entry)));
    neighbours.carriers.extend(all.iter().filter(|entry| template.carries(entry.emitter)));
    if template.neighbours.grid {
        let mut config = template.config;
        config.cells_per_unit *= frame.inverse_effect_scale(template.space);
        let priority = |key| random(key, !frame.taken.wrapping_add(round));
        let all: Vec<_> = all.into_iter().map(|entry| (entry, priority(entry.key))).collect();
        neighbours.build_grid(config, &all);
    }
    neighbours
}
