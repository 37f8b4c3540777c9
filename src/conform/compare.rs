//! Compares what the two back ends hold after a step.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec4;

use super::TOLERANCE;
use crate::compile::Program;
use crate::cpu::{Expander, Particle};
use crate::effect::{Sorting, Space};
use crate::gpu::rows::Corners;
use crate::host::{Frame, Viewpoint};

/// What differed.
type Difference = String;

/// One technique of one instance, as the GPU has it.
pub(super) struct Population {
    technique: usize,
    ranked: bool,
    frame: Frame,
    /// In the order of their records.
    particles: Vec<Particle>,
}

impl Population {
    pub fn new(
        technique: usize,
        program: &Program,
        frame: Frame,
        mut particles: Vec<Particle>,
    ) -> Self {
        if program.ranked() {
            particles.sort_by_key(|particle| particle.rank);
        }
        Self { technique, ranked: program.ranked(), frame, particles }
    }
}

#[derive(Default)]
pub(super) struct Comparison {
    pub particles: u64,
    pub max_error: f32,
    /// The largest magnitude so far, by technique and field.
    scales: HashMap<(usize, &'static str), f32>,
}

type Field = (&'static str, fn(&Particle) -> Vec4);

const FIELDS: [Field; 5] = [
    ("position", |p| p.position.extend(0.0)),
    ("velocity", |p| p.velocity.extend(0.0)),
    ("colour", |p| p.colour),
    ("size", |p| p.size.extend(0.0).extend(0.0)),
    ("spin", |p| Vec4::X * p.spin),
];

impl Comparison {
    /// With `adopt`, the reference then takes on the GPU's positions and velocities.
    pub fn particles(
        &mut self,
        population: &Population,
        expected: &mut [Particle],
        adopt: bool,
    ) -> Result<(), Difference> {
        let technique = population.technique;
        let (found, wanted) = (population.particles.len(), expected.len());
        if found != wanted {
            return Err(format!(
                "technique {technique}: the GPU has {found} particles, not {wanted}"
            ));
        }
        let by_identity: HashMap<_, _> =
            population.particles.iter().map(|p| (p.identity(), p)).collect();
        let scales =
            FIELDS.map(|(name, read)| self.scale(technique, name, expected.iter().map(read)));

        for (rank, cpu) in expected.iter_mut().enumerate() {
            let (emitter, number) = cpu.identity();
            let blame = |what: &str| {
                format!("technique {technique}, emitter {emitter}, particle {number}: {what}")
            };
            let gpu = by_identity.get(&cpu.identity()).ok_or_else(|| blame("not on the GPU"))?;
            // What decides counts and cells has no tolerance.
            let exact = |p: &Particle| (p.ttl, p.lifetime, p.cell);
            if exact(gpu) != exact(cpu) {
                let (found, wanted) = (exact(gpu), exact(cpu));
                return Err(blame(&format!(
                    "life left, life and cell are {found:?}, not {wanted:?}"
                )));
            }
            if population.ranked && gpu.rank as usize != rank {
                return Err(blame(&format!(
                    "its place in the birth order is {}, not {rank}",
                    gpu.rank
                )));
            }
            for ((name, read), scale) in FIELDS.into_iter().zip(scales) {
                self.field(name, read(gpu), read(cpu), scale).map_err(|what| blame(&what))?;
            }
            if adopt {
                (cpu.position, cpu.velocity) = (gpu.position, gpu.velocity);
            }
            self.particles += 1;
        }
        Ok(())
    }

    /// `drawn` has each renderer's quads, in draw order.
    pub fn quads(
        &mut self,
        programs: &[Arc<Program>],
        populations: &[Population],
        viewpoint: &Viewpoint,
        drawn: &[Vec<Corners>],
    ) -> Result<(), Difference> {
        let mut looks = Vec::new();
        for (technique, program) in programs.iter().enumerate() {
            let expander = |look| (technique, Expander { space: program.space, look, viewpoint });
            looks.extend(program.looks.iter().map(expander));
        }
        looks.sort_by_key(|(_, expander)| expander.look.precedence());
        if looks.len() != drawn.len() {
            return Err(format!("{} renderers were drawn, not {}", drawn.len(), looks.len()));
        }
        for ((technique, expander), drawn) in looks.into_iter().zip(drawn) {
            let own = populations.iter().filter(|population| population.technique == technique);
            let particles = own.flat_map(|own| own.particles.iter().map(|p| (p, &own.frame)));
            (self.renderer(technique, &expander, particles.collect(), drawn))
                .map_err(|what| format!("technique {technique}, {what}"))?;
        }
        Ok(())
    }

    fn renderer(
        &mut self,
        technique: usize,
        expander: &Expander,
        particles: Vec<(&Particle, &Frame)>,
        drawn: &[Corners],
    ) -> Result<(), Difference> {
        let mut records: Vec<_> = drawn.iter().map(|corners| corners.record as usize).collect();
        let sorted = expander.look.renderer.sorting != Sorting::None;
        if sorted {
            records.sort_unstable();
        }
        if !records.into_iter().eq(0..particles.len()) {
            return Err(format!(
                "the {} quads are not one for each of {}",
                drawn.len(),
                particles.len()
            ));
        }
        let expected: Vec<_> =
            particles.iter().map(|(p, frame)| expander.expand(p, frame)).collect();
        let visible = || expected.iter().flatten();
        let corners = visible().flat_map(|(quad, _)| quad.corners.map(|corner| corner.extend(0.0)));
        let extent = self.scale(technique, "corner", corners);
        let depth = self.scale(technique, "depth", visible().map(|(_, depth)| Vec4::X * *depth));

        let mut previous = (f32::INFINITY, 0);
        for (nth, corners) in drawn.iter().enumerate() {
            let blame = |what: String| format!("quad {nth}: {what}");
            let wanted = &expected[corners.record as usize];
            if wanted.is_none() != (corners.hidden != 0) {
                return Err(blame("it is culled on only one back end".into()));
            }
            let Some((wanted, remoteness)) = wanted else { continue };
            let found = corners.quad();
            for corner in 0..4 {
                let [a, b] = [found.corners, wanted.corners].map(|all| all[corner].extend(0.0));
                self.field("a corner", a, b, extent).map_err(blame)?;
                let [a, b] = [found.uvs, wanted.uvs].map(|all| all[corner].extend(0.0).extend(0.0));
                self.field("a corner's uv", a, b, 1.0).map_err(blame)?;
            }
            // Records hold colours as halves, which WGSL may round either way.
            let half_step = wanted.colour / 1024.0;
            let nearest = found.colour.clamp(wanted.colour - half_step, wanted.colour + half_step);
            self.field("colour", found.colour, nearest, wanted.colour.max_element())
                .map_err(blame)?;

            // In world space both back ends have the very same keys.
            let in_order = match expander.space {
                Space::Local => *remoteness <= previous.0 + TOLERANCE * (1.0 + depth),
                _ => (-remoteness, corners.record) > (-previous.0, previous.1),
            };
            if sorted && !in_order {
                return Err(blame("it should have been drawn earlier".into()));
            }
            previous = (*remoteness, corners.record);
        }
        Ok(())
    }

    fn scale(
        &mut self,
        technique: usize,
        field: &'static str,
        values: impl Iterator<Item = Vec4>,
    ) -> f32 {
        let scale = self.scales.entry((technique, field)).or_default();
        *scale = values.fold(*scale, |scale, value| scale.max(value.abs().max_element()));
        *scale
    }

    fn field(
        &mut self,
        name: &str,
        found: Vec4,
        wanted: Vec4,
        scale: f32,
    ) -> Result<(), Difference> {
        let finite = found.is_finite() && wanted.is_finite();
        let error =
            if finite { (found - wanted).abs().max_element() / (1.0 + scale) } else { f32::MAX };
        self.max_error = self.max_error.max(error);
        if error <= TOLERANCE { Ok(()) } else { Err(format!("{name} is {found}, not {wanted}")) }
    }
}
