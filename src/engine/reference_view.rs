//! What the reference stepper would draw.

use super::Reference;
use crate::abi::{InstanceData, InstanceFrame, ViewUniform};
use crate::compile::{CompiledRenderer, CompiledTemplate, Geometry, Rank};
use crate::effect::Sorting;
use crate::error::Error;
use crate::instances::{Camera, ParticleLight, Quad};
use crate::math::dot3;
use crate::reference::{Expander, OrderEntry, Population, far_to_near};

struct DrawnRenderer<'a> {
    template: &'a CompiledTemplate,
    renderer: &'a CompiledRenderer,
    rank: Option<Rank>,
    populations: Vec<DrawnPopulation<'a>>,
}

#[derive(Clone, Copy)]
struct DrawnPopulation<'a> {
    population: &'a Population,
    /// The frame that it is drawn in.
    frame: InstanceFrame,
    /// Its instance's data and index.
    data: &'a InstanceData,
    instance: usize,
}

/// Quads and lights.
impl Reference {
    /// Every instance's quads: renderer by renderer, each in the order that it draws them. They are as for a target
    /// that is not sRGB and has no depth attachment.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] for a camera that is not finite.
    pub fn quads(&self, camera: &Camera) -> Result<Vec<Quad>, Error> {
        let mut quads = self.painted_quads(camera)?;
        quads.sort_by_key(|(batch, ..)| *batch);
        Ok(quads.into_iter().map(|(.., quad)| quad).collect())
    }

    /// Every quad in the order that a view draws them, after its renderer's place among the view's, and that renderer.
    pub(crate) fn painted_quads(
        &self,
        camera: &Camera,
    ) -> Result<Vec<(usize, &CompiledRenderer, Quad)>, Error> {
        let view_uniform = &ViewUniform::new(camera, false, None)?;
        let (renderers, mut entries, mut unordered) = (self.renderers(), Vec::new(), Vec::new());
        let playing =
            renderers.iter().filter(|drawn| drawn.rank.is_some() && !drawn.populations.is_empty());
        let shows_order = CompiledRenderer::order_shows_among(playing.map(|drawn| drawn.renderer));
        for (batch, &DrawnRenderer { template, renderer, rank, ref populations }) in
            renderers.iter().enumerate()
        {
            let rank = rank.filter(|_| shows_order || renderer.sorting != Sorting::None);
            for &DrawnPopulation { population, ref frame, data, instance } in populations {
                let expander = Expander { template, renderer, view_uniform, instance_data: data };
                let position = data.frame.origin - view_uniform.origin + data.frame.translation;
                let origin = dot3(position - view_uniform.eye, view_uniform.forward);
                for record in expander.expand(&population.particles, &population.trails, frame) {
                    match rank {
                        Some(rank) => entries.push(OrderEntry {
                            renderer,
                            batch,
                            rank,
                            instance,
                            origin,
                            record,
                        }),
                        None => unordered.push((batch, renderer, record)),
                    }
                }
            }
        }
        let ordered = if shows_order {
            far_to_near(entries, view_uniform)
        } else {
            entries.sort_by(|a, b| b.record.sort_distance.total_cmp(&a.record.sort_distance));
            entries
        };
        unordered
            .extend(ordered.into_iter().map(|entry| (entry.batch, entry.renderer, entry.record)));
        let quads = unordered.into_iter().flat_map(|(batch, renderer, record)| {
            record.quads.into_iter().map(move |quad| (batch, renderer, quad))
        });
        Ok(quads
            .filter(|(_, renderer, quad)| renderer.billboard().is_some() || !quad.is_spare())
            .collect())
    }

    /// Every instance's lights, as [`Particles::read_lights`](crate::Particles::read_lights) gives
    /// them for a target that is not sRGB.
    pub fn lights(&self) -> Vec<ParticleLight> {
        let (view_uniform, mut lights) = (&bytemuck::Zeroable::zeroed(), Vec::new());
        for DrawnRenderer { template, renderer, populations, .. } in self.renderers() {
            let Geometry::Light(light) = &renderer.geometry else { continue };
            for DrawnPopulation { population, frame, data, .. } in populations {
                let expander = Expander { template, renderer, view_uniform, instance_data: data };
                lights
                    .extend(population.particles.iter().map(|p| expander.light(light, p, &frame)));
            }
        }
        lights
    }

    /// Every renderer by layer, with the populations that it draws.
    fn renderers(&self) -> Vec<DrawnRenderer<'_>> {
        let mut renderers = Vec::new();
        for (id, effect) in self.controls.instances.effects() {
            for (template, ranks) in effect.templates.iter().zip(effect.ranks(false)) {
                let mut drawn = Vec::new();
                for (state, data) in self.controls.instances.of_effect(id) {
                    let populations = &self.controls.storage.populations[state.handle.index()];
                    for (population, _) in populations
                        .iter()
                        .zip(&effect.populations)
                        .filter(|(_, index)| **index == template.index)
                    {
                        let frame = population.state.shown_frame(&data.frame, &template.config);
                        drawn.push(DrawnPopulation {
                            population,
                            frame,
                            data,
                            instance: state.handle.index(),
                        });
                    }
                }
                for (renderer, rank) in template.renderers.iter().zip(ranks) {
                    renderers.push(DrawnRenderer {
                        template,
                        renderer,
                        rank,
                        populations: drawn.clone(),
                    });
                }
            }
        }
        renderers.sort_by_key(|drawn| drawn.renderer.precedence());
        renderers
    }
}
