//! Plays a case on both back ends, step by step.

use glam::{Quat, Vec3, vec3};

use super::compare::{Comparison, GpuPopulation, exactly};
use super::magnitudes::PopulationMagnitudes;
use super::{Case, Failure, PixelCheck, Runner, emits_by_distance, order, pixels};
use crate::abi::ViewUniform;
use crate::compile::{CompiledEffect, CompiledTemplate, compile};
use crate::effect::Field;
use crate::ops::Inputs;
use crate::reference::{Step, Trails};
use crate::{
    Camera, ColliderId, Effect, Error, FieldId, Gpu, Instance, Particles, Reference, Target,
    Transform, View,
};

/// The most events from one step that are compared.
const MOST_EVENTS: u32 = 4096;

impl Runner {
    /// Plays a case, and compares a sample of its steps. With `every_step_until`, it compares every step up to that
    /// one, and then returns.
    pub(super) async fn play(
        &mut self,
        case: &Case,
        reference_effect: &Effect,
        comparison: &mut Comparison,
        every_step_until: Option<u32>,
    ) -> Result<(), Failure> {
        self.particles = Particles::with_pipelines(self.particles.pipelines())?;
        let mut run = CaseRun {
            // Each renderer's own order is compared exactly. `kernel/order` checks the order among instances.
            view: self.particles.view(
                Target::new(wgpu::TextureFormat::Rgba8UnormSrgb)
                    .with_slices(0)
                    .with_splats(crate::Splats::Never),
            )?,
            gpu: &self.gpu,
            particles: &mut self.particles,
            reference: Reference::new(),
            effect: compile(&case.effect)?,
            instances: Vec::new(),
            trails: Vec::new(),
            magnitudes: Vec::new(),
            fields: Vec::new(),
            colliders: Vec::new(),
            chaotic: false,
        };
        run.chaotic = !case.fields.is_empty()
            || run.effect.templates.iter().any(|template| template.is_chaotic());
        let effects = (run.particles.add(&case.effect)?, run.reference.add(reference_effect)?);
        if case.fuses {
            run.particles.effect_builder().fuse_kernels()?;
        }
        run.particles.set_interpolation(case.has_slow_tick);
        run.reference.set_interpolation(case.has_slow_tick);
        run.particles.subscribe(MOST_EVENTS)?;
        run.reference.subscribe(MOST_EVENTS)?;
        let large = run.effect.templates.iter().any(|template| {
            template.capacity.slots(template.capacity.quota, Default::default()) > 100_000
        });
        // A trail records every step, so the reference must read back every step to make the same trail. It must do so
        // too if a rounding error could decide a trigger, because the two runs would then diverge for good, and
        // if a carrier's distance decides births.
        let has_chaotic_trigger = |template: &CompiledTemplate| {
            run.chaotic && !template.triggers.trigger_descs.is_empty()
        };
        let every_step = run.effect.templates.iter().any(|template| {
            let follows_carrier = template.config.carried != 0 && emits_by_distance(template);
            template.has_strip_columns()
                || has_chaotic_trigger(template)
                || template.measures_carriers()
                || follows_carrier
        });
        let stride = match (every_step_until, large, run.chaotic) {
            (None, true, _) => 64,
            (None, false, false) => 8,
            _ => 1,
        };

        let (mut step, mut transform) = (0, case.transform);
        while step < case.steps || (comparison.particles == 0 && step < 2 * case.steps) {
            if step % 3 == 0 && step / 3 < case.instances {
                let seed = case.seed.wrapping_add(step / 3);
                run.instances.push((
                    run.particles.spawn_seeded(effects.0, transform, seed)?,
                    run.reference.spawn_seeded(effects.1, transform, seed)?,
                ));
                run.trails.push(vec![Trails::default(); run.effect.populations.len()]);
                run.magnitudes.push(vec![Default::default(); run.effect.populations.len()]);
            }
            let has_fields = (4..case.steps.saturating_sub(8)).contains(&step);
            run.set_fields(if has_fields { &case.fields } else { &[] })?;
            step += 1;
            let uneven = 1.0 / (40 + step % 7 * 10) as f32;
            let dt = case.effect.stepping.length().unwrap_or(uneven)
                * if case.has_slow_tick { 0.71 } else { 1.0 };
            let seconds = if case.has_slow_tick { 3.0 * dt * f32::from(step % 3 == 0) } else { dt };
            transform.translation += case.velocity * seconds;
            transform.rotation = Quat::from_rotation_y(case.turning * seconds) * transform.rotation;
            run.supply_inputs(transform, step)?;
            if case.meddles {
                run.use_controls(transform, step)?;
                if step == 35 {
                    run.convert_and_back(effects, [&case.effect, reference_effect])?;
                }
            }
            run.step(transform, dt, step)?;
            run.observe_magnitudes(comparison, dt)?;
            let first_particles = comparison.particles == 0 && run.reference.counts().live > 0;
            let sampled = |step: u32| step.is_multiple_of(stride) || step == case.steps;
            if first_particles || sampled(step) {
                run.read(step, Some(comparison)).await?;
            } else if every_step || (run.chaotic && sampled(step + 1)) {
                run.read(step, None).await?;
            }
            if every_step_until == Some(step) {
                return Ok(());
            }
        }
        let compared = match case.pixels {
            Some(PixelCheck::Coverage) => {
                pixels::compare(run.gpu, run.particles, &run.reference).await?
            }
            Some(PixelCheck::Order) => {
                order::compare(
                    run.gpu,
                    run.particles,
                    &mut run.reference,
                    [&case.effect, reference_effect],
                )
                .await?
            }
            None => Ok(()),
        };
        compared.map_err(|difference| difference.at(step))?;
        if comparison.particles == 0 { Err(Failure::Empty(step)) } else { Ok(()) }
    }
}

/// A case in progress.
pub(super) struct CaseRun<'a> {
    pub gpu: &'a Gpu,
    pub particles: &'a mut Particles,
    view: View,
    pub reference: Reference,
    pub effect: CompiledEffect,
    /// Each instance's handles, on the GPU and in the reference.
    pub instances: Vec<(Instance, Instance)>,
    fields: Vec<(FieldId, FieldId)>,
    pub colliders: Vec<(ColliderId, ColliderId)>,
    /// The trails that the GPU's particles should have left, by instance and then by population.
    trails: Vec<Vec<Trails>>,
    /// The peak magnitudes that scale the tolerance, by instance and then by population.
    magnitudes: Vec<Vec<PopulationMagnitudes>>,
    /// Whether rounding errors can grow from step to step. If so, each compared step starts from the GPU's state.
    chaotic: bool,
}

impl CaseRun<'_> {
    fn set_fields(&mut self, fields: &[Field]) -> Result<(), Error> {
        for (on_gpu, on_cpu) in self.fields.split_off(fields.len().min(self.fields.len())) {
            self.particles.remove_field(on_gpu)?;
            self.reference.remove_field(on_cpu)?;
        }
        for field in &fields[self.fields.len()..] {
            self.fields.push((self.particles.add_field(field)?, self.reference.add_field(field)?));
        }
        Ok(())
    }

    fn step(&mut self, transform: Transform, dt: f32, step: u32) -> Result<(), Error> {
        // The camera moves away through any levels of detail, and then jumps back.
        let camera = Some(transform.translation + Vec3::Z * (step % 120).pow(2) as f32 * 0.125);
        self.particles.set_camera(camera)?;
        self.reference.set_camera(camera)?;
        let attached =
            (step % 60 < 50).then(|| transform.translation + vec3(step as f32 * 0.01, 1.0, 0.0));
        for &(on_gpu, on_cpu) in &self.instances {
            self.particles.set_transform(on_gpu, transform)?;
            self.reference.set_transform(on_cpu, transform)?;
            for name in self.effect.population_templates().flat_map(|template| &template.attached) {
                self.particles.attach(on_gpu, name, attached)?;
                self.reference.attach(on_cpu, name, attached)?;
            }
        }
        // The reference goes first, since it refuses a loop of custom code that would hang the GPU.
        self.reference.update(dt)?;
        self.gpu.submit(|encoder| self.particles.update(encoder, dt))
    }

    /// Records the magnitudes of the reference's particles. It runs in every step, because a value may peak between two
    /// comparisons.
    fn observe_magnitudes(&mut self, comparison: &mut Comparison, dt: f32) -> Result<(), Error> {
        for (&(_, on_cpu), magnitudes) in self.instances.iter().zip(&mut self.magnitudes) {
            let populations =
                self.reference.populations(on_cpu)?.iter().zip(self.effect.population_templates());
            for ((population, template), magnitudes) in populations.zip(magnitudes) {
                magnitudes
                    .observe(&population.particles, f32::from(template.steers_by_position) / dt);
                if !template.triggers.trigger_descs.is_empty() {
                    comparison.keep_for_events(on_cpu, template, magnitudes);
                }
            }
        }
        Ok(())
    }

    /// Reads the GPU's particles back, and updates the reference's trails and chaotic motion from them. With a
    /// `comparison`, it also compares the two back ends.
    async fn read(
        &mut self,
        step: u32,
        mut comparison: Option<&mut Comparison>,
    ) -> Result<(), Failure> {
        let mut populations = Vec::new();
        let instances = self.instances.iter().zip(&mut self.trails);
        for (index, (&(on_gpu, on_cpu), trails)) in instances.enumerate() {
            let read = self.gpu.submit(|encoder| self.particles.read_slots(encoder, on_gpu))?;
            let read = read.wait_async().await?;
            let (instance, first_pages) = self.particles.placement(on_gpu);
            let (frame, inputs) = (instance.frame, &Inputs::default());
            let from_gpu = read.into_iter().zip(first_pages);
            let from_cpu = self
                .reference
                .populations(on_cpu)?
                .iter_mut()
                .zip(self.effect.population_templates());
            let histories = trails.iter_mut().zip(&self.magnitudes[index]);
            for (((particles, first_page), (reference, template)), (trails, magnitudes)) in
                from_gpu.zip(from_cpu).zip(histories)
            {
                if reference.stepped {
                    let frame = &reference.state.frame_of(&frame, &template.config, 0, 0.0);
                    trails.update(&particles, Step { template, frame, round: 0, inputs });
                }
                let mut population = GpuPopulation::new(
                    template,
                    reference.state.shown_frame(&frame, &template.config),
                    trails,
                    particles,
                );
                (population.first_page, population.instance) = (first_page, instance);
                let expected = &mut reference.particles;
                if let Some(comparison) = &mut comparison {
                    (comparison.particles(&population, expected, magnitudes)).map_err(
                        |difference| difference.within(format!("instance {index}")).at(step),
                    )?;
                }
                if self.chaotic {
                    population.copy_motion_to(expected);
                }
                populations.push(population);
            }
        }
        let Some(comparison) = comparison else { return Ok(()) };

        let camera = Camera::look_at(vec3(30.0, 40.0, 120.0), vec3(5.0, 10.0, 0.0), [640, 480]);
        let (quads, lights) = self.gpu.submit(|encoder| {
            self.particles.prepare(encoder, &mut self.view, &camera)?;
            Ok::<_, Error>((
                self.particles.read_records(encoder, &self.view)?,
                self.particles.read_lights(encoder, &self.view)?,
            ))
        })?;
        let view_uniform = ViewUniform::new(&camera, true, None)?;
        let (quads, lights) = (quads.wait_async().await?, lights.wait_async().await?);
        self.particles.take_finished();
        for &(on_gpu, on_cpu) in &self.instances {
            let found = self.particles.is_finished(on_gpu)?;
            let expected = self.reference.is_finished(on_cpu)?;
            exactly("finished", found, expected).map_err(|difference| difference.at(step))?;
        }
        (comparison.quads(&self.effect.templates, &populations, &view_uniform, &quads, &lights))
            .and_then(|()| {
                comparison
                    .events(&self.particles.take_events().list, &self.reference.take_events().list)
            })
            .map_err(|difference| difference.at(step))
    }
}
