//! Compares what the two back ends hold after a step.

use std::collections::{HashMap, HashSet};
use std::fmt::Debug;
use std::sync::Arc;

use glam::Vec4;

use super::magnitudes::{COMPARED_AS_FIELDS, FIELDS, Magnitudes, PopulationMagnitudes, of_vectors};
use super::{Difference, TOLERANCE};
use crate::abi::attribute::{PARENT_POPULATION, PARENT_SLOT};
use crate::abi::{Attributes, InspectedQuad, InstanceData, InstanceFrame, Particle, ViewUniform};
use crate::compile::{CompiledTemplate, Geometry};
use crate::effect::{Sorting, Space};
use crate::reference::{Expander, Expansion, Trails};
use crate::{Event, Instance, ParticleLight, Quad};

/// These say where the GPU keeps a parent, which the reference does in another way.
const NOT_COMPARED: Attributes = Attributes::union(&[PARENT_POPULATION, PARENT_SLOT]);

/// One population, as it was read from the GPU.
pub(super) struct GpuPopulation<'a> {
    template_index: usize,
    /// A renderer's records are packed in the order of their populations' first pages.
    pub first_page: u32,
    pub instance: InstanceData,
    /// The trails that the reference's rules give for the GPU's particles.
    trails: &'a Trails,
    ranked: bool,
    stored: Attributes,
    /// Whether the template has expressions. Their rounding differs among drivers, and it can reach a life or a cell's blend.
    has_expressions: bool,
    frame: InstanceFrame,
    /// In the order of their records.
    particles: Vec<Particle>,
}

impl<'a> GpuPopulation<'a> {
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
            instance: InstanceData::default(),
            trails,
            ranked: template.ranked(),
            stored: template.layout.stored(),
            has_expressions: template.has_expressions,
            frame,
            particles,
        }
    }

    /// Gives the reference's particles the motion that they have on the GPU, and whatever an expression may feed back.
    pub fn copy_motion_to(&self, to: &mut [Particle]) {
        let by_identity: HashMap<_, _> = self.particles.iter().map(|p| (p.identity(), p)).collect();
        for (gpu, cpu) in to.iter_mut().filter_map(|p| Some((by_identity.get(&p.identity())?, p))) {
            (cpu.position, cpu.velocity, cpu.drift, cpu.shake) =
                (gpu.position, gpu.velocity, gpu.drift, gpu.shake);
            (cpu.world_drift, cpu.world_shake) = (gpu.world_drift, gpu.world_shake);
            (cpu.orientation, cpu.parent_position, cpu.rest_position) =
                (gpu.orientation, gpu.parent_position, gpu.rest_position);
            (cpu.birth_position, cpu.distance) = (gpu.birth_position, gpu.distance);
            (cpu.lifetime, cpu.timer) = (gpu.lifetime, gpu.timer);
            cpu.declared_mut().copy_from_slice(gpu.declared());
        }
    }
}

/// An instance of the reference, a template, an emitter's index in the effect, and a birth number.
type EventParticle = (Instance, usize, (usize, u32));

/// The running totals of a case, and the checks that add to them.
#[derive(Default)]
pub(super) struct Comparison {
    pub particles: u64,
    pub max_error: f32,
    /// The largest value that has been compared, by template and field. No magnitude counts for more.
    ceilings: HashMap<(usize, &'static str), f32>,
    /// The magnitudes of the particles that events may name, which are kept after those have died.
    event_magnitudes: HashMap<EventParticle, Magnitudes>,
}

impl Comparison {
    /// Keeps the magnitudes of a population's particles, for the events that they may raise.
    pub fn keep_for_events(
        &mut self,
        instance: Instance,
        template: &CompiledTemplate,
        population: &PopulationMagnitudes,
    ) {
        for &((emitter, number), magnitudes) in &population.0 {
            let particle = (template.emitter_indices[emitter as usize], number);
            // An event does not say which of a template's populations it is from.
            let kept = self.event_magnitudes.entry((instance, template.index, particle));
            let kept = kept.or_insert(magnitudes);
            *kept = std::array::from_fn(|field| kept[field].max(magnitudes[field]));
        }
    }

    pub fn particles(
        &mut self,
        population: &GpuPopulation,
        expected: &[Particle],
        magnitudes: &PopulationMagnitudes,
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
        let ceilings = FIELDS.map(|field| {
            self.ceiling(template_index, field.name, expected.iter().map(field.value))
        });

        for (rank, cpu) in expected.iter().enumerate() {
            let gpu = by_identity.get(&cpu.identity()).ok_or_else(|| only_in("in the reference"));
            gpu.and_then(|gpu| {
                if population.ranked {
                    exactly("birth order", gpu.rank as usize, rank)?;
                }
                self.particle(gpu, cpu, population, &magnitudes.0[rank].1, &ceilings)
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
        population: &GpuPopulation,
        magnitudes: &Magnitudes,
        ceilings: &Magnitudes,
    ) -> Result<(), Difference> {
        let number =
            |comparison: &mut Self, name, found: f32, wanted: f32, magnitude: f32| match population
                .has_expressions
            {
                true => comparison.field(
                    name,
                    Vec4::X * found,
                    Vec4::X * wanted,
                    Vec4::splat(magnitude),
                ),
                false => exactly(name, found, wanted),
            };
        number(self, "timer", gpu.timer, cpu.timer, cpu.lifetime)?;
        exactly("lingering", gpu.lingering != 0, cpu.lingering != 0)?;
        // Nothing is shown of a dead particle but its trail.
        if cpu.lingering != 0 {
            return Ok(());
        }
        number(self, "life", gpu.lifetime, cpu.lifetime, cpu.lifetime)?;
        exactly("cell", (gpu.cell, gpu.next_cell), (cpu.cell, cpu.next_cell))?;
        number(self, "cell", gpu.blend, cpu.blend, 1.0)?;
        exactly("spawn_tint", gpu.spawn_tint, cpu.spawn_tint)?;
        for ((field, magnitude), ceiling) in FIELDS.iter().zip(magnitudes).zip(ceilings) {
            let [found, wanted] = [gpu, cpu].map(field.value);
            self.field(field.name, found, wanted, magnitude.min(*ceiling))?;
        }
        // Any other stored attribute may have been worked out from the position and the velocity.
        let motion = magnitudes[0].max(magnitudes[1]);
        for row in (population.stored - COMPARED_AS_FIELDS - NOT_COMPARED).rows() {
            let [found, wanted] = [gpu, cpu].map(|p| row.read(p));
            if row.is_float() {
                let [found, wanted] =
                    [found, wanted].map(|words| Vec4::from(words.map(f32::from_bits)));
                self.field(
                    row.name,
                    found,
                    wanted,
                    motion.max(of_vectors([wanted.truncate()])).max(wanted.abs()),
                )?;
            } else {
                exactly(row.name, found, wanted)?;
            }
        }
        Ok(())
    }

    /// Compares quads and lights with those that the reference makes from the GPU's particles. `drawn` has each
    /// renderer's quads, in draw order.
    pub fn quads(
        &mut self,
        templates: &[Arc<CompiledTemplate>],
        populations: &[GpuPopulation],
        view_uniform: &ViewUniform,
        drawn: &[Vec<InspectedQuad>],
        lights: &[ParticleLight],
    ) -> Result<(), Difference> {
        let (mut renderers, instance_data) = (Vec::new(), &InstanceData::default());
        for (template_index, template) in templates.iter().enumerate() {
            let expander = |renderer| {
                (template_index, Expander { template, renderer, view_uniform, instance_data })
            };
            renderers.extend(template.renderers.iter().map(expander));
        }
        renderers.sort_by_key(|(_, expander)| expander.renderer.precedence());
        let mut packed: Vec<_> = populations.iter().collect();
        packed.sort_by_key(|population| population.first_page);
        let particles_of = |template_index: usize| {
            let matching =
                packed.iter().filter(move |population| population.template_index == template_index);
            matching
                .flat_map(|population| population.particles.iter().map(move |p| (population, p)))
        };
        let mut expected = Vec::new();
        for (template_index, expander) in &renderers {
            let Geometry::Light(light) = &expander.renderer.geometry else { continue };
            expected.extend(particles_of(*template_index).map(|(population, p)| {
                Expander { instance_data: &population.instance, ..*expander }.light(
                    light,
                    p,
                    &population.frame,
                )
            }));
        }
        self.lights(lights, &expected)?;
        renderers.retain(|(_, expander)| !expander.renderer.is_light());
        let expand = |(template_index, expander): (usize, _)| {
            let populations =
                packed.iter().filter(|population| population.template_index == template_index);
            let expected = populations.flat_map(|population| {
                let expander = Expander { instance_data: &population.instance, ..expander };
                expander.expand(&population.particles, population.trails, &population.frame)
            });
            (template_index, expander, expected.collect::<Vec<_>>())
        };
        // A view may skip a renderer that shows nothing.
        let mut expected: Vec<_> = renderers.into_iter().map(expand).collect();
        expected.retain(|(.., records)| records.iter().any(|record| !record.quads.is_empty()));
        let drawn = drawn.iter().filter(|quads| quads.iter().any(|quad| quad.hidden == 0));
        exactly("renderer count", drawn.clone().count(), expected.len())?;
        for ((template_index, expander, expected), drawn) in expected.iter().zip(drawn) {
            (self.renderer(*template_index, expander, expected, drawn))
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
        for (found, wanted) in found.iter().zip(wanted) {
            let mut magnitudes = rows(wanted).map(Vec4::abs);
            magnitudes[0] = of_vectors([wanted.position]).with_w(wanted.range.abs());
            for ((a, b), magnitude) in rows(found).into_iter().zip(rows(wanted)).zip(magnitudes) {
                self.field("light", a, b, magnitude)?;
            }
        }
        Ok(())
    }

    /// The two back ends have different instance handles, so those are not compared.
    pub fn events(&mut self, found: &[Event], wanted: &[Event]) -> Result<(), Difference> {
        let exact = |e: &Event| (e.template, e.trigger, e.step, e.particle, e.stops);
        exactly("event count", found.len(), wanted.len())?;
        found.iter().zip(wanted).try_for_each(|(a, b)| exactly("event", exact(a), exact(b)))?;
        let rows = |e: &Event| {
            let [position, velocity, size, normal] =
                [e.position, e.velocity, e.size, e.normal].map(|v| v.extend(0.0));
            [position, velocity, e.colour, size, normal]
        };
        let ceiling = self.ceiling(0, "event", wanted.iter().flat_map(rows));
        for (found, wanted) in found.iter().zip(wanted) {
            let mut magnitudes = rows(wanted).map(Vec4::abs);
            [magnitudes[0], magnitudes[1]] =
                [wanted.position, wanted.velocity].map(|vector| of_vectors([vector]));
            // An event's values carry the errors that its particle has gathered.
            let key = wanted.particle.map(|particle| (wanted.instance, wanted.template, particle));
            if let Some(past) = key.and_then(|key| self.event_magnitudes.get(&key)) {
                (0..4).for_each(|field| magnitudes[field] = magnitudes[field].max(past[field]));
            }
            for ((a, b), magnitude) in rows(found).into_iter().zip(rows(wanted)).zip(magnitudes) {
                self.field("event", a, b, magnitude.min(ceiling))?;
            }
        }
        Ok(())
    }

    fn renderer(
        &mut self,
        template_index: usize,
        expander: &Expander,
        expected: &[Expansion],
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
        let corners = quads().flat_map(|quad| quad.corners).map(|corner| corner.extend(0.0));
        let uvs = quads().flat_map(|quad| quad.uvs).map(|uv| (uv, uv).into());
        let depths = expected.iter().map(|record| Vec4::X * record.sort_distance);
        let corner_ceiling = self.ceiling(template_index, "corner", corners);
        let uv_ceiling = self.ceiling(template_index, "uv", uvs);
        let depth_ceiling = self.ceiling(template_index, "depth", depths).x;

        let mut previous = (f32::INFINITY, 0);
        for (nth, found) in drawn.chunks(each).enumerate() {
            let InspectedQuad { record, hidden, .. } = found[0];
            let blame = |difference: Difference| Difference {
                particle: Some(record),
                ..difference.within(format!("record {record}, drawn in place {nth}"))
            };
            let Expansion { quads, sort_distance, .. } = &expected[record as usize];
            exactly("hidden", hidden != 0, quads.is_empty()).map_err(blame)?;
            if quads.is_empty() {
                continue;
            }
            let found = found.iter().map(InspectedQuad::quad);
            self.record(found, quads, corner_ceiling, uv_ceiling).map_err(blame)?;
            // In world space both back ends compute identical sort keys.
            let in_order = match expander.template.space {
                Space::Local => {
                    // A depth is a sum over the particle's coordinates, which may cancel.
                    let magnitude = of_vectors(quads[0].corners).x.max(sort_distance.abs());
                    *sort_distance <= previous.0 + TOLERANCE * (1.0 + magnitude.min(depth_ceiling))
                }
                _ => (-sort_distance, record) > (-previous.0, previous.1),
            };
            if sorted && !in_order {
                return Err(blame(Difference::new(
                    "draw order",
                    "it should be drawn earlier".into(),
                )));
            }
            previous = (*sort_distance, record);
        }
        Ok(())
    }

    /// Compares the quads of one particle. Both back ends make them from the same state, so the particle's past
    /// plays no part. But the joints of a trail or a beam are blended from points all along it, so magnitudes are
    /// taken over all of its quads.
    fn record(
        &mut self,
        found: impl Iterator<Item = Quad>,
        wanted: &[Quad],
        corner_ceiling: Vec4,
        uv_ceiling: Vec4,
    ) -> Result<(), Difference> {
        let extent = of_vectors(wanted.iter().flat_map(|quad| quad.corners)).min(corner_ceiling);
        let uvs = wanted.iter().flat_map(|quad| quad.uvs).map(|uv| uv.extend(0.0));
        let uvs = of_vectors(uvs).min(uv_ceiling);
        let brightest = wanted.iter().flat_map(|quad| quad.colours).fold(Vec4::ZERO, Vec4::max);
        for (found, wanted) in found.zip(wanted) {
            for corner in 0..4 {
                let [a, b] = [&found, wanted].map(|quad| quad.corners[corner].extend(0.0));
                self.field("corner", a, b, extent)?;
                let [a, b] =
                    [&found, wanted].map(|quad| (quad.uvs[corner], quad.next_uvs[corner]).into());
                self.field("uv", a, b, uvs)?;
                // Records hold colours as half floats, which WGSL may round either way.
                let [a, b] = [&found, wanted].map(|quad| quad.colours[corner]);
                let rounded = a.clamp(b - b / 1024.0, b + b / 1024.0);
                self.field("colour", a, rounded, brightest.min(Vec4::splat(b.max_element())))?;
            }
            self.field("cell blend", Vec4::X * found.blend, Vec4::X * wanted.blend, Vec4::ZERO)?;
        }
        Ok(())
    }

    /// Raises the ceiling of a template's field to the largest component of `values`, and returns it.
    fn ceiling(
        &mut self,
        template_index: usize,
        field: &'static str,
        values: impl Iterator<Item = Vec4>,
    ) -> Vec4 {
        let ceiling = self.ceilings.entry((template_index, field)).or_default();
        *ceiling = values.fold(*ceiling, |largest, value| largest.max(value.abs().max_element()));
        Vec4::splat(*ceiling)
    }

    /// Holds each component to [`TOLERANCE`] times one plus its magnitude.
    fn field(
        &mut self,
        name: &'static str,
        found: Vec4,
        wanted: Vec4,
        magnitude: Vec4,
    ) -> Result<(), Difference> {
        let finite = found.is_finite() && wanted.is_finite();
        let error = if finite {
            ((found - wanted).abs() / (1.0 + magnitude)).max_element()
        } else {
            f32::MAX
        };
        self.max_error = self.max_error.max(error);
        if error <= TOLERANCE {
            return Ok(());
        }
        // Most fields have three components, padded with a 0 that the message leaves out.
        let length = if found.w == 0.0 && wanted.w == 0.0 { 3 } else { 4 };
        Err(unequal(name, &found.to_array()[..length], &wanted.to_array()[..length]))
    }
}

/// Compares with no tolerance, as is right for whatever decides counts and cells.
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

#[cfg(test)]
mod tests {
    use bytemuck::Zeroable;
    use glam::{Vec2, Vec3, vec4};

    use super::*;
    use crate::effect::Emitter;
    use crate::{Effect, Reference, Transform};

    /// Ten times the tolerance of a value near 0, and a hundredth of that of a value near 1,000.
    const ERROR: f32 = 1e-3;

    #[test]
    fn a_small_quad_and_a_dim_channel_are_held_to_their_own_magnitudes() {
        let quad = |x: f32, green: f32| Quad {
            corners: [Vec3::X * x; 4],
            colours: [vec4(1000.0, green, 0.0, 1.0); 4],
            uvs: [Vec2::ZERO; 4],
            next_uvs: [Vec2::ZERO; 4],
            blend: 0.0,
        };
        let differing = |found: Quad, wanted: Quad| {
            let ceiling = Vec4::splat(1000.0);
            let result =
                Comparison::default().record([found].into_iter(), &[wanted], ceiling, ceiling);
            result.err().map(|difference| difference.field)
        };
        assert_eq!(differing(quad(1000.0 + ERROR, 0.0), quad(1000.0, 0.0)), None);
        assert_eq!(differing(quad(ERROR, 0.0), quad(0.0, 0.0)), Some("corner"));
        assert_eq!(differing(quad(0.0, ERROR), quad(0.0, 0.0)), Some("colour"));
    }

    #[test]
    fn a_lights_range_does_not_loosen_its_position() {
        let light = |x, range| ParticleLight { position: Vec3::X * x, range, ..Zeroable::zeroed() };
        let agrees = |found| Comparison::default().lights(&[found], &[light(0.0, 1000.0)]).is_ok();
        assert!(agrees(light(0.0, 1000.0 + ERROR)));
        assert!(!agrees(light(ERROR, 1000.0)));
    }

    #[test]
    fn an_event_is_held_to_the_magnitudes_of_its_own_particle() {
        let effect = Effect::new("", Vec::new(), vec![Emitter::default()]);
        let mut reference = Reference::new();
        let id = reference.add(&effect).unwrap();
        let instance = reference.spawn(id, Transform::IDENTITY).unwrap();
        let event = |number, x| Event {
            instance,
            template: 0,
            trigger: 0,
            step: 0,
            particle: Some((0, number)),
            position: Vec3::X * x,
            velocity: Vec3::ZERO,
            normal: Vec3::ZERO,
            colour: Vec4::ONE,
            size: Vec3::ONE,
            stops: false,
        };
        // Particle 0 stays far out, 1 comes back from there, and 2 never leaves the origin.
        let (mut comparison, mut magnitudes) =
            (Comparison::default(), PopulationMagnitudes::default());
        for places in [[1000.0, 1000.0, 0.0], [1000.0, 0.0, 0.0]] {
            let particle =
                |(number, x)| Particle { number, position: Vec3::X * x, ..Particle::default() };
            magnitudes.observe(&(0..).zip(places).map(particle).collect::<Vec<_>>(), 0.0);
        }
        let compiled = crate::compile::compile(&effect).unwrap();
        comparison.keep_for_events(instance, &compiled.templates[0], &magnitudes);
        let agreements = [1, 2].map(|number| {
            let [found, wanted] = [ERROR, 0.0].map(|x| [event(0, 1000.0), event(number, x)]);
            comparison.events(&found, &wanted).is_ok()
        });
        assert_eq!(agreements, [true, false]);
    }
}
