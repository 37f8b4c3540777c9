//! Reads counts, bounds, lights and particles back from the GPU, as rows of numbers.

use js_sys::{Array, Float64Array, Promise};
use motes::{ParticleLight, ParticleState, Readback};
use wasm_bindgen::prelude::*;

use crate::engine::Engine;
use crate::values::{Exception, Result};
use crate::view::View;

/// Resolves to the numbers that `flatten` makes of the result.
fn promise<T: 'static>(
    readback: Readback<T>,
    flatten: impl FnOnce(T) -> Vec<f64> + 'static,
) -> Promise {
    wasm_bindgen_futures::future_to_promise(async {
        let result = readback.wait_async().await.map_err(Exception::from)?;
        Ok(Float64Array::from(&flatten(result)[..]).into())
    })
}

fn particle_row(state: &ParticleState) -> impl Iterator<Item = f64> {
    let parts: [&[f32]; 6] = [
        &[state.template as f32, state.age, state.lifetime, state.spin],
        state.position.as_ref(),
        state.velocity.as_ref(),
        state.colour.as_ref(),
        state.size.as_ref(),
        &state.attributes,
    ];
    parts.concat().into_iter().map(f64::from)
}

fn light_row(light: &ParticleLight) -> impl Iterator<Item = f64> {
    let is_spot = light.inner_cosine > -1.0;
    let angles = [light.inner_cosine, light.outer_cosine]
        .map(|cosine| if is_spot { 2.0 * cosine.acos() } else { 0.0 });
    let colour = light.colour / light.attenuation.element_sum();
    let parts: [&[f32]; 5] = [
        light.position.as_ref(),
        colour.as_ref(),
        &[light.range],
        light.direction.as_ref(),
        &angles,
    ];
    parts.concat().into_iter().map(f64::from)
}

#[wasm_bindgen]
impl Engine {
    /// Resolves to the particles that are alive, the births that were dropped and the events that were lost.
    #[wasm_bindgen(unchecked_return_type = "Promise<Float64Array>")]
    pub fn read_counts(&self) -> Promise {
        let readback = self.gpu.submit(|encoder| self.particles.read_counts(encoder));
        promise(readback, |counts| {
            [counts.live, counts.dropped, counts.lost_events].map(|count| count as f64).into()
        })
    }

    /// Resolves to the live particles of each of an effect's templates.
    #[wasm_bindgen(unchecked_return_type = "Promise<Float64Array>")]
    pub fn read_template_counts(&self, effect: u32) -> Result<Promise> {
        let effect = self.effects.get(effect)?;
        let readback =
            self.gpu.submit(|encoder| self.particles.read_template_counts(encoder, effect))?;
        Ok(promise(readback, |counts| counts.into_iter().map(f64::from).collect()))
    }

    /// Resolves to 12 numbers for each light that is lit, as [`View::set_lights`] takes them.
    #[wasm_bindgen(unchecked_return_type = "Promise<Float64Array>")]
    pub fn read_lights(&self, view: &View) -> Result<Promise> {
        let readback =
            self.gpu.submit(|encoder| self.particles.read_lights(encoder, &view.view))?;
        Ok(promise(readback, |lights| {
            lights.iter().filter(|light| light.lit != 0.0).flat_map(light_row).collect()
        }))
    }

    /// Resolves to 7 numbers for each instance that draws anything: its number, and its least and greatest corners.
    #[wasm_bindgen(unchecked_return_type = "Promise<Float64Array>")]
    pub fn read_bounds(&mut self) -> Result<Promise> {
        let (readback, numbers) = (
            self.gpu.submit(|encoder| self.particles.read_bounds(encoder))?,
            self.numbers_if(true),
        );
        Ok(promise(readback, move |all| {
            let mut rows = Vec::new();
            for (instance, bounds) in all {
                let Some(&number) = numbers.get(&instance) else { continue };
                rows.push(number.into());
                rows.extend(
                    [bounds.min, bounds.max].iter().flat_map(|corner| corner.as_dvec3().to_array()),
                );
            }
            rows
        }))
    }

    /// Resolves to a row for each particle: its template, age, lifetime and spin, and then its position, velocity, colour,
    /// size and attributes. Carriers are left out.
    #[wasm_bindgen(unchecked_return_type = "Promise<Float64Array>")]
    pub fn read_particles(&mut self, instance: u32) -> Result<Promise> {
        let instance = self.instances.get(instance)?;
        let readback =
            self.gpu.submit(|encoder| self.particles.read_particles(encoder, instance))?;
        Ok(promise(readback, |states| {
            states.iter().filter(|state| !state.carrier).flat_map(particle_row).collect()
        }))
    }

    /// The name of each of a template's attributes, and where its numbers start and end among a particle's.
    #[wasm_bindgen(unchecked_return_type = "[string, number, number][]")]
    pub fn attributes(&self, effect: u32, template: usize) -> Result<Array> {
        let attributes = self.particles.attributes(self.effects.get(effect)?, template)?;
        Ok(attributes
            .map(|(name, place)| Array::of3(&name.into(), &place.start.into(), &place.end.into()))
            .collect())
    }
}
