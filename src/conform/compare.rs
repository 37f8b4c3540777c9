//! Compares what the two back ends hold after a step.

use std::collections::{HashMap, HashSet};
use std::fmt::Debug;
use std::sync::Arc;

use glam::Vec4;

use super::{Difference, TOLERANCE};
use crate::abi::{InspectedQuad, InstanceData, InstanceFrame, Particle, ViewUniform};
use crate::compile::{CompiledTemplate, Geometry};
use crate::effect::{Sorting, Space};
use crate::reference::{Expander, Record, Trails};
use crate::{Event, ParticleLight, Quad};

/// One unit, as the GPU has it.
pub(super) struct Population<'a> {
    template_index: usize,
    /// Records are packed in the order of this.
    pub first_page: u32,
    pub seat: InstanceData,
    /// Laid by the reference's rules, behind the GPU's particles.
    trails: &'a Trails,
    ranked: bool,
    frame: InstanceFrame,
    /// In the order of their records.
    particles: Vec<Particle>,
}

impl<'a> Population<'a> {
    pub fn new(
        template: &CompiledTemplate,
        frame: InstanceFrame,
        trails: &'a Trails,
        mut particles: Vec<Particle>,
    ) -> Self {
        if template.ranked() {
            particles.sort_by_key(|particle| particle.rank);
        }
        Self {
            template_index: template.index,
            first_page: 0,
            seat: InstanceData::default(),
            trails,
            ranked: template.ranked(),
            frame,
            particles,
        }
    }

    /// Gives the reference's particles the motion that they have on the GPU.
    pub fn lend_motion(&self, to: &mut [Particle]) {
        let by_identity: HashMap<_, _> = self.particles.iter().map(|p| (p.identity(), p)).collect();
        for (gpu, cpu) in to.iter_mut().filter_map(|p| Some((by_identity.get(&p.identity())?, p))) {
            (cpu.position, cpu.velocity, cpu.drift, cpu.shake) =
                (gpu.position, gpu.velocity, gpu.drift, gpu.shake);
            (cpu.world_drift, cpu.world_shake) = (gpu.world_drift, gpu.world_shake);
            (cpu.orientation, cpu.anchor, cpu.base) = (gpu.orientation, gpu.anchor, gpu.base);
        }
    }
}

#[derive(Default)]
pub(super) struct Comparison {
    pub particles: u64,
    pub max_error: f32,
    /// The largest magnitude so far, by template and field.
    scales: HashMap<(usize, &'static str), f32>,
}

type Field = (&'static str, fn(&Particle) -> Vec4);

const FIELDS: [Field; 9] = [
    ("position", |p| p.position.extend(0.0)),
    ("velocity", |p| p.velocity.extend(0.0)),
    ("colour", |p| p.colour),
    ("size", |p| (p.size * p.size_factor).extend(0.0)),
    ("orientation", |p| p.orientation.into()),
    ("spin", |p| Vec4::X * (p.spin + p.spin_offset)),
    ("drift", |p| (p.drift + p.world_drift).extend(0.0)),
    ("shake", |p| (p.shake + p.world_shake).extend(0.0)),
    ("velocity through the world", |p| (p.course * p.pace).extend(0.0)),
];

impl Comparison {
    pub fn particles(
        &mut self,
        population: &Population,
        expected: &[Particle],
    ) -> Result<(), Difference> {
        let template_index = population.template_index;
        let by_identity: HashMap<_, _> =
            population.particles.iter().map(|p| (p.identity(), p)).collect();
        let blame = |p: &Particle, difference: Difference| {
            let (emitter, number) = p.identity();
            let place = format!("template {template_index}, emitter {emitter}, particle {number}");
            Difference { particle: Some(number), ..difference.within(place) }
        };
        let (found, wanted) = (population.particles.len(), expected.len());
        let only_in = |side: &str| {
            let counts = format!("the GPU has {found} particles, and the reference {wanted}");
            Difference::new("existence", format!("it is only {side}; {counts}"))
        };
        if found > wanted {
            let mut known: HashSet<_> = expected.iter().map(Particle::identity).collect();
            let extra = population.particles.iter().filter(|p| !known.remove(&p.identity()));
            if let Some(first) = extra.min_by_key(|p| p.identity()) {
                return Err(blame(first, only_in("on the GPU")));
            }
        }
        let scales =
            FIELDS.map(|(name, read)| self.scale(template_index, name, expected.iter().map(read)));

        for (rank, cpu) in expected.iter().enumerate() {
            let gpu = by_identity.get(&cpu.identity()).ok_or_else(|| only_in("in the reference"));
            gpu.and_then(|gpu| {
                if population.ranked {
                    exactly("birth order", gpu.rank as usize, rank)?;
                }
                self.particle(gpu, cpu, scales)
            })
            .map_err(|difference| blame(cpu, difference))?;
            self.particles += 1;
        }
        Ok(())
    }

    fn particle(
        &mut self,
        gpu: &Particle,
        cpu: &Particle,
        scales: [f32; FIELDS.len()],
    ) -> Result<(), Difference> {
        exactly("timer", gpu.timer, cpu.timer)?;
        exactly("lingering", gpu.lingering != 0, cpu.lingering != 0)?;
        // Nothing is shown of a dead particle but its trail.
        if cpu.lingering != 0 {
            return Ok(());
        }
        exactly("life", gpu.lifetime, cpu.lifetime)?;
        let cells = |p: &Particle| (p.cell, p.next_cell, p.blend);
        exactly("cell", cells(gpu), cells(cpu))?;
        exactly("spawn_tint", gpu.spawn_tint, cpu.spawn_tint)?;
        let mut fields = FIELDS.into_iter().zip(scales);
        fields.try_for_each(|((name, read), scale)| self.field(name, read(gpu), read(cpu), scale))
    }

    /// `drawn` has each renderer's quads, in draw order.
    pub fn quads(
        &mut self,
        templates: &[Arc<CompiledTemplate>],
        populations: &[Population],
        view_uniform: &ViewUniform,
        drawn: &[Vec<InspectedQuad>],
        lights: &[ParticleLight],
    ) -> Result<(), Difference> {
        let (mut renderers, seat) = (Vec::new(), &InstanceData::default());
        for (template_index, template) in templates.iter().enumerate() {
            let expander =
                |renderer| (template_index, Expander { template, renderer, view_uniform, seat });
            renderers.extend(template.renderers.iter().map(expander));
        }
        renderers.sort_by_key(|(_, expander)| expander.renderer.precedence());
        renderers.retain(|(template_index, _)| {
            populations.iter().any(|own| own.template_index == *template_index)
        });
        let units = |template_index: usize| {
            let mut own: Vec<_> =
                populations.iter().filter(|own| own.template_index == template_index).collect();
            own.sort_by_key(|own| own.first_page);
            own.into_iter().flat_map(|own| own.particles.iter().map(move |p| (own, p)))
        };
        let mut expected = Vec::new();
        for (template_index, expander) in &renderers {
            let Geometry::Light(at) = expander.renderer.geometry else { continue };
            expected.extend(
                units(*template_index).map(|(own, p)| {
                    Expander { seat: &own.seat, ..*expander }.lamp(at, p, &own.frame)
                }),
            );
        }
        self.lights(lights, &expected)?;
        renderers.retain(|(_, expander)| !expander.renderer.is_light());
        exactly("renderer count", drawn.len(), renderers.len())?;
        for ((template_index, expander), drawn) in renderers.into_iter().zip(drawn) {
            let expected: Vec<_> = units(template_index)
                .map(|(own, p)| {
                    Expander { seat: &own.seat, ..expander }.expand(p, own.trails, &own.frame)
                })
                .collect();
            (self.renderer(template_index, &expander, &expected, drawn))
                .map_err(|difference| difference.within(format!("template {template_index}")))?;
        }
        Ok(())
    }

    fn lights(
        &mut self,
        found: &[ParticleLight],
        wanted: &[ParticleLight],
    ) -> Result<(), Difference> {
        exactly("light count", found.len(), wanted.len())?;
        let rows =
            |light: &ParticleLight| bytemuck::cast::<_, [[f32; 4]; 5]>(*light).map(Vec4::from);
        let mut pairs = found.iter().flat_map(rows).zip(wanted.iter().flat_map(rows));
        pairs.try_for_each(|(a, b)| self.field("light", a, b, b.abs().max_element()))
    }

    /// The handles of the two back ends differ, so only their order is compared.
    pub fn events(&mut self, found: &[Event], wanted: &[Event]) -> Result<(), Difference> {
        let exact = |e: &Event| (e.template, e.trigger, e.step, e.particle, e.stops);
        exactly("event count", found.len(), wanted.len())?;
        found.iter().zip(wanted).try_for_each(|(a, b)| exactly("event", exact(a), exact(b)))?;
        let rows = |e: &Event| {
            [e.position, e.velocity, e.normal, e.size]
                .map(|v| v.extend(0.0))
                .into_iter()
                .chain([e.colour])
        };
        let scale = self.scale(0, "event", wanted.iter().flat_map(rows));
        let mut pairs = found.iter().flat_map(rows).zip(wanted.iter().flat_map(rows));
        pairs.try_for_each(|(a, b)| self.field("event", a, b, scale))
    }

    fn renderer(
        &mut self,
        template_index: usize,
        expander: &Expander,
        expected: &[Record],
        drawn: &[InspectedQuad],
    ) -> Result<(), Difference> {
        let (each, sorted) =
            (expander.renderer.quads_each() as usize, expander.renderer.sorting != Sorting::None);
        let mut records: Vec<_> = drawn.iter().step_by(each).map(|c| c.record as usize).collect();
        if sorted {
            records.sort_unstable();
        }
        if !records.into_iter().eq(0..expected.len()) {
            let (found, wanted) = (drawn.len(), expected.len());
            let message = format!("the {found} quads are not {each} for each of {wanted}");
            return Err(Difference::new("quad count", message));
        }
        let quads = || expected.iter().flat_map(|record| &record.quads);
        let extent = self.scale(
            template_index,
            "corner",
            quads().flat_map(|q| q.corners).map(|c| c.extend(0.0)),
        );
        let uvs =
            self.scale(template_index, "uv", quads().flat_map(|q| q.uvs).map(|uv| (uv, uv).into()));
        let depth =
            self.scale(template_index, "depth", expected.iter().map(|r| Vec4::X * r.remoteness));

        let mut previous = (f32::INFINITY, 0);
        for (nth, found) in drawn.chunks(each).enumerate() {
            let InspectedQuad { record, hidden, .. } = found[0];
            let blame = |difference: Difference| Difference {
                particle: Some(record),
                ..difference.within(format!("record {record}, drawn in place {nth}"))
            };
            let Record { quads, remoteness } = &expected[record as usize];
            exactly("hidden", hidden != 0, quads.is_empty()).map_err(blame)?;
            if quads.is_empty() {
                continue;
            }
            for (found, wanted) in found.iter().zip(quads) {
                self.quad(&found.quad(), wanted, extent, uvs).map_err(blame)?;
            }
            // In world space both back ends have the very same keys.
            let in_order = match expander.template.space {
                Space::Local => *remoteness <= previous.0 + TOLERANCE * (1.0 + depth),
                _ => (-remoteness, record) > (-previous.0, previous.1),
            };
            if sorted && !in_order {
                return Err(blame(Difference::new(
                    "draw order",
                    "it should be drawn earlier".into(),
                )));
            }
            previous = (*remoteness, record);
        }
        Ok(())
    }

    /// `extent` and `uvs` are the scales of corners and of texture coordinates.
    fn quad(
        &mut self,
        found: &Quad,
        wanted: &Quad,
        extent: f32,
        uvs: f32,
    ) -> Result<(), Difference> {
        for corner in 0..4 {
            let [a, b] = [found, wanted].map(|quad| quad.corners[corner].extend(0.0));
            self.field("corner", a, b, extent)?;
            let [a, b] =
                [found, wanted].map(|quad| (quad.uvs[corner], quad.next_uvs[corner]).into());
            self.field("uv", a, b, uvs)?;
            // Records hold colours as halves, which WGSL may round either way.
            let [a, b] = [found, wanted].map(|quad| quad.colours[corner]);
            self.field("colour", a, a.clamp(b - b / 1024.0, b + b / 1024.0), b.max_element())?;
        }
        self.field("cell blend", Vec4::X * found.blend, Vec4::X * wanted.blend, 0.0)
    }

    fn scale(
        &mut self,
        template_index: usize,
        field: &'static str,
        values: impl Iterator<Item = Vec4>,
    ) -> f32 {
        let scale = self.scales.entry((template_index, field)).or_default();
        *scale = values.fold(*scale, |scale, value| scale.max(value.abs().max_element()));
        *scale
    }

    fn field(
        &mut self,
        name: &'static str,
        found: Vec4,
        wanted: Vec4,
        scale: f32,
    ) -> Result<(), Difference> {
        let finite = found.is_finite() && wanted.is_finite();
        let error =
            if finite { (found - wanted).abs().max_element() / (1.0 + scale) } else { f32::MAX };
        self.max_error = self.max_error.max(error);
        if error <= TOLERANCE {
            return Ok(());
        }
        // Most fields have three numbers, and a 0 to fill up.
        let length = if found.w == 0.0 && wanted.w == 0.0 { 3 } else { 4 };
        Err(unequal(name, &found.to_array()[..length], &wanted.to_array()[..length]))
    }
}

/// What decides counts and cells has no tolerance.
pub(super) fn exactly<T: PartialEq + Debug>(
    field: &'static str,
    found: T,
    wanted: T,
) -> Result<(), Difference> {
    if found == wanted { Ok(()) } else { Err(unequal(field, found, wanted)) }
}

fn unequal<T: Debug>(field: &'static str, found: T, wanted: T) -> Difference {
    Difference::new(field, format!("{field} is {found:?}, not {wanted:?}"))
}
