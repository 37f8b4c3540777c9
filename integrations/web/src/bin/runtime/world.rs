//! The controls that act on every effect.

use motes::HeightMap;
use wasm_bindgen::prelude::*;

use crate::engine::Engine;
use crate::values::{self, HostTexture, Result};
use crate::view::ViewCamera;

/// Reads a field or a collider. `js/ron.ts` wrote the text, so an error's position would mean nothing to the user.
fn parse<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    Ok(motes::ron_options().from_str(text).map_err(|error| error.code)?)
}

#[wasm_bindgen]
impl Engine {
    pub fn add_field(&mut self, field: &str) -> Result<u32> {
        Ok(self.fields.add(self.particles.add_field(&parse(field)?)?))
    }

    pub fn set_field(&mut self, id: u32, field: &str) -> Result {
        Ok(self.particles.set_field(self.fields.get(id)?, &parse(field)?)?)
    }

    pub fn move_field(&mut self, id: u32, transform: &[f32]) -> Result {
        let transform = values::transform(transform)?;
        Ok(self.particles.move_field(
            self.fields.get(id)?,
            transform.translation,
            transform.rotation,
        )?)
    }

    pub fn remove_field(&mut self, id: u32) -> Result {
        Ok(self.particles.remove_field(self.fields.remove(id)?)?)
    }

    pub fn add_collider(&mut self, collider: &str) -> Result<u32> {
        Ok(self.colliders.add(self.particles.add_collider(&parse(collider)?)?))
    }

    pub fn set_collider(&mut self, id: u32, collider: &str) -> Result {
        Ok(self.particles.set_collider(self.colliders.get(id)?, &parse(collider)?)?)
    }

    pub fn move_collider(&mut self, id: u32, transform: &[f32]) -> Result {
        let transform = values::transform(transform)?;
        Ok(self.particles.move_collider(
            self.colliders.get(id)?,
            transform.translation,
            transform.rotation,
        )?)
    }

    pub fn remove_collider(&mut self, id: u32) -> Result {
        Ok(self.particles.remove_collider(self.colliders.remove(id)?)?)
    }

    pub fn set_quality(&mut self, quality: f32) -> Result {
        Ok(self.particles.set_quality(quality)?)
    }

    pub fn set_detail(&mut self, level: f32) -> Result {
        Ok(self.particles.set_detail(level)?)
    }

    pub fn set_interpolation(&mut self, interpolates: bool) {
        self.particles.set_interpolation(interpolates);
    }

    pub fn set_catch_up(&mut self, steps: u32) -> Result {
        Ok(self.particles.set_catch_up(steps)?)
    }

    pub fn set_camera(&mut self, position: Option<Vec<f32>>) -> Result {
        Ok(self.particles.set_camera(values::optional_vector(position)?)?)
    }

    pub fn shift_world(&mut self, offset: &[f32]) -> Result {
        Ok(self.particles.shift_world(values::vector(offset)?)?)
    }

    pub fn set_texture(&mut self, name: &str, texture: Option<HostTexture>) -> Result {
        let texture =
            texture.map(|texture| values::texture(&self.gpu.device, texture)).transpose()?;
        Ok(self.particles.set_texture(
            name,
            texture.map(|texture| texture.create_view(&Default::default())).as_ref(),
        )?)
    }

    pub fn set_volume(&mut self, name: &str, texture: Option<HostTexture>) -> Result {
        let texture =
            texture.map(|texture| values::texture(&self.gpu.device, texture)).transpose()?;
        Ok(self.particles.set_volume(name, texture.as_ref())?)
    }

    pub fn set_height_texture(&mut self, depth: HostTexture, camera: ViewCamera) -> Result {
        let depth = values::texture(&self.gpu.device, depth)?;
        Ok(self.particles.set_height_texture(&depth, &camera.camera)?)
    }

    pub fn subscribe(&mut self, capacity: u32) -> Result {
        Ok(self.particles.subscribe(capacity)?)
    }

    /// `corners` are the least x and z, and then the greatest. With no `heights`, there is no map.
    pub fn set_height_map(
        &mut self,
        corners: &[f32],
        columns: u32,
        heights: Option<Vec<f32>>,
    ) -> Result {
        let Some(heights) = heights else { return Ok(self.particles.set_height_map(None)?) };
        let [x, z, far_x, far_z] = values::exactly(corners)?;
        let map = HeightMap::new([x, z].into(), [far_x, far_z].into(), columns, heights)?;
        Ok(self.particles.set_height_map(Some(&map))?)
    }
}
