//! Draws the particles into a scene's colour and depth.

use motes::{
    Camera, Fog, FogFalloff, Lighting, Phase, PointLight, Resolution, Selection, Target, wgpu,
};
use wasm_bindgen::prelude::*;

use crate::engine::Engine;
use crate::values::{self, HostTexture, Result};

#[wasm_bindgen]
pub struct View {
    pub(crate) view: motes::View,
    /// Particles read a copy of the depth, since a pass cannot read its own attachment.
    scene_depth: TextureCopy,
    /// The same without the opaque particles, which must not strike their own images.
    collision_depth: TextureCopy,
}

/// The textures that one frame is drawn to.
pub struct Attachments {
    pub colour: wgpu::TextureView,
    pub resolved: Option<wgpu::TextureView>,
    pub depth: wgpu::TextureView,
    /// The left, the top, the width and the height of what may be drawn to.
    pub scissor: Option<[u32; 4]>,
}

#[wasm_bindgen]
impl View {
    /// One shading of a large soft particle covers a square with a side of `reduction` pixels.
    #[wasm_bindgen(constructor)]
    pub fn new(
        engine: &mut Engine,
        colour: &str,
        depth: &str,
        samples: u32,
        is_reversed: bool,
        reduction: Option<u32>,
    ) -> Result<View> {
        let (target, depth) = (Target::new(values::format(colour)?), values::format(depth)?);
        let target =
            if is_reversed { target.with_reversed_depth(depth) } else { target.with_depth(depth) };
        let target = target.with_samples(samples).with_scene_depth(samples).with_masks().with_fog();
        let target = match reduction {
            None => target,
            Some(1) => target.with_resolution(Resolution::Full),
            Some(2) => target.with_resolution(Resolution::Half),
            Some(4) => target.with_resolution(Resolution::Quarter),
            Some(_) => return Err("the reduction must be 1, 2 or 4".into()),
        };
        Ok(Self {
            view: engine.particles.view(target)?,
            scene_depth: TextureCopy(None),
            collision_depth: TextureCopy(None),
        })
    }

    pub fn set_mask(&mut self, mask: u32) -> Result {
        Ok(self.view.set_mask(mask)?)
    }

    pub fn set_lighting(&mut self, ambient: &[f32], direction: &[f32], colour: &[f32]) -> Result {
        Ok(self.view.set_lighting(Some(Lighting::new(
            values::vector(ambient)?,
            values::vector(direction)?,
            values::vector(colour)?,
        )))?)
    }

    /// Each light is 12 numbers: its position, colour, range, direction, and inner and outer angles. A point light's outer angle is 0.
    pub fn set_lights(&mut self, rows: &[f32]) -> Result {
        let light = |row: &[f32]| {
            let [.., range, _, _, _, inner, outer] = values::exactly::<12>(row)?;
            let point =
                PointLight::new(values::vector(&row[..3])?, values::vector(&row[3..6])?, range);
            Ok(if outer > 0.0 {
                point.with_spot(values::vector(&row[7..10])?, inner, outer)
            } else {
                point
            })
        };
        Ok(self.view.set_lights(&rows.chunks(12).map(light).collect::<Result<Vec<_>>>()?)?)
    }

    /// `falloff` has a linear fog's two distances, or a density. With neither, there is no fog.
    pub fn set_fog(&mut self, colour: &[f32], falloff: &[f32], is_squared: bool) -> Result {
        let falloff = match *falloff {
            [near, far] => FogFalloff::Linear(near, far),
            [density] if is_squared => FogFalloff::ExponentialSquared(density),
            [density] => FogFalloff::Exponential(density),
            _ => return Ok(self.view.set_fog(None)?),
        };
        Ok(self.view.set_fog(Some(Fog::new(values::vector(colour)?, falloff)))?)
    }

    pub fn draw(
        &mut self,
        engine: &mut Engine,
        colour: HostTexture,
        resolved: Option<HostTexture>,
        depth: HostTexture,
        camera: ViewCamera,
        collides: bool,
    ) -> Result {
        let gpu = engine.gpu.clone();
        let view_of = |texture| -> Result<_> {
            let first_level =
                wgpu::TextureViewDescriptor { mip_level_count: Some(1), ..Default::default() };
            Ok(values::texture(&gpu.device, texture)?.create_view(&first_level))
        };
        let attachments = Attachments {
            colour: view_of(colour)?,
            resolved: resolved.map(view_of).transpose()?,
            depth: view_of(depth)?,
            scissor: camera.scissor,
        };
        gpu.submit(|encoder| self.record(engine, encoder, &attachments, &camera.camera, collides))
    }

    /// Frees the view. The engine must forget a depth that it was given from here.
    pub fn dispose(self, engine: &mut Engine) -> Result {
        Ok(engine.particles.set_scene_depth(None)?)
    }
}

impl View {
    /// With `collides`, later updates let particles strike this depth.
    pub fn record(
        &mut self,
        engine: &mut Engine,
        encoder: &mut wgpu::CommandEncoder,
        attachments: &Attachments,
        camera: &Camera,
        collides: bool,
    ) -> Result {
        let (Self { view, scene_depth, collision_depth }, Engine { gpu, particles, .. }) =
            (self, engine);
        let depth = attachments.depth.texture();
        view.set_scene_depth(scene_depth.record(&gpu.device, encoder, depth)?)?;
        particles.prepare(encoder, view, camera)?;
        if collides {
            let copy = collision_depth.record(&gpu.device, encoder, depth)?;
            particles.set_scene_depth(
                (camera.viewport == [depth.width(), depth.height()]).then_some((copy, camera)),
            )?;
        }
        let opaque = Selection::ALL.phase(Phase::Opaque);
        if particles.has_draws(view, opaque) {
            particles.draw_only(&mut attachments.begin_pass(encoder, camera), view, opaque)?;
            // The depth is copied again, so that soft particles also fade against the opaque ones just drawn.
            scene_depth.record(&gpu.device, encoder, depth)?;
        }
        particles.draw_reduced(encoder, view)?;
        particles.draw_only(
            &mut attachments.begin_pass(encoder, camera),
            view,
            Selection::ALL.phase(Phase::Blended),
        )?;
        Ok(particles.distort(
            encoder,
            view,
            attachments.resolved.as_ref().unwrap_or(&attachments.colour),
        )?)
    }
}

impl Attachments {
    fn begin_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        camera: &Camera,
    ) -> wgpu::RenderPass<'a> {
        fn kept<T>() -> wgpu::Operations<T> {
            wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store }
        }
        let colour = wgpu::RenderPassColorAttachment {
            view: &self.colour,
            depth_slice: None,
            resolve_target: self.resolved.as_ref(),
            ops: kept(),
        };
        let stencil_ops = self.depth.texture().format().has_stencil_aspect().then(kept);
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("motes particles"),
            color_attachments: &[Some(colour)],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(kept()),
                stencil_ops,
            }),
            ..Default::default()
        });
        let ([x, y], [width, height]) = (camera.offset.unwrap_or_default(), camera.viewport);
        pass.set_viewport(x as f32, y as f32, width as f32, height as f32, 0.0, 1.0);
        if let Some([x, y, width, height]) = self.scissor {
            pass.set_scissor_rect(x, y, width, height);
        }
        pass
    }
}

#[wasm_bindgen]
pub struct ViewCamera {
    pub(crate) camera: Camera,
    scissor: Option<[u32; 4]>,
}

#[wasm_bindgen]
impl ViewCamera {
    /// `viewport` and `scissor` are the left, the top, the width and the height, in pixels.
    #[wasm_bindgen(constructor)]
    pub fn new(
        view: &[f32],
        projection: &[f32],
        viewport: &[f32],
        scissor: Option<Vec<f32>>,
    ) -> Result<ViewCamera> {
        let rectangle = |numbers: &[f32]| {
            values::exactly::<4>(numbers).map(|sides| sides.map(|pixels| pixels as u32))
        };
        let [x, y, width, height] = rectangle(viewport)?;
        let camera =
            Camera::new(values::matrix(view)?, values::matrix(projection)?, [width, height])
                .with_offset([x, y]);
        Ok(Self { camera, scissor: scissor.as_deref().map(rectangle).transpose()? })
    }
}

/// A copy of a texture, which is made again when that has another size.
struct TextureCopy(Option<wgpu::Texture>);

impl TextureCopy {
    fn record(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        source: &wgpu::Texture,
    ) -> Result<&wgpu::Texture> {
        use wgpu::TextureUsages as Usages;
        if !source.usage().contains(Usages::COPY_SRC) {
            return Err("the depth texture needs the usage `COPY_SRC`".into());
        }
        self.0.take_if(|old| old.size() != source.size()).iter().for_each(wgpu::Texture::destroy);
        let copy = self.0.get_or_insert_with(|| {
            device.create_texture(&wgpu::TextureDescriptor {
                label: Some("motes scene depth"),
                size: source.size(),
                mip_level_count: 1,
                sample_count: source.sample_count(),
                dimension: wgpu::TextureDimension::D2,
                format: source.format(),
                usage: Usages::RENDER_ATTACHMENT | Usages::COPY_DST | Usages::TEXTURE_BINDING,
                view_formats: &[],
            })
        });
        encoder.copy_texture_to_texture(
            source.as_image_copy(),
            copy.as_image_copy(),
            source.size(),
        );
        Ok(copy)
    }
}

impl Drop for TextureCopy {
    fn drop(&mut self) {
        self.0.iter().for_each(wgpu::Texture::destroy);
    }
}
