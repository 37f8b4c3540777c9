//! Draws the particles alone to a canvas, as the editor shows them: blended in floating point, with bloom.

use motes::{Camera, wgpu};
use wasm_bindgen::prelude::*;

use crate::engine::Engine;
use crate::framebuffer::{Bloom, DEPTH, FullscreenPass, HDR, attach, depth_attachment, texture};
use crate::values::{self, HostTexture, Result};
use crate::view::{Attachments, View};

#[wasm_bindgen]
pub struct CanvasPasses {
    attachments: Option<Attachments>,
    bloom: Option<Bloom>,
    encode: FullscreenPass,
}

#[wasm_bindgen]
impl CanvasPasses {
    #[wasm_bindgen(constructor)]
    pub fn new(engine: &Engine, format: &str, has_bloom: bool) -> Result<CanvasPasses> {
        let (device, wgsl) = (
            &engine.gpu.device,
            include_str!("../../../../../src/bin/motes/framebuffer/encode_srgb.wgsl"),
        );
        let encode = FullscreenPass::new(device, wgsl, "encode", values::format(format)?, false);
        Ok(Self { attachments: None, bloom: has_bloom.then(|| Bloom::new(device)), encode })
    }

    /// `background` is a linear colour.
    pub fn draw(
        &mut self,
        engine: &mut Engine,
        view: &mut View,
        canvas: HostTexture,
        eye: &[f32],
        target: &[f32],
        background: &[f32],
    ) -> Result {
        let gpu = engine.gpu.clone();
        let canvas = values::texture(&gpu.device, canvas)?;
        let (size, background) = ([canvas.width(), canvas.height()], values::vector(background)?);
        let camera = Camera::look_at(values::vector(eye)?, values::vector(target)?, size);
        if let Some(old) =
            self.attachments.take_if(|old| old.colour.texture().size() != canvas.size())
        {
            [old.colour, old.depth].iter().for_each(|view| view.texture().destroy());
        }
        let attachments = self.attachments.get_or_insert_with(|| {
            self.bloom.iter_mut().for_each(|bloom| bloom.resize(&gpu.device, size));
            Attachments {
                colour: texture(&gpu.device, HDR, size),
                resolved: None,
                scissor: None,
                depth: texture(&gpu.device, DEPTH, size),
            }
        });
        gpu.submit(|encoder| {
            encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                label: Some("motes background"),
                color_attachments: &[attach(&attachments.colour, Some(background))],
                depth_stencil_attachment: Some(depth_attachment(&attachments.depth, true)),
                ..Default::default()
            });
            view.record(engine, encoder, attachments, &camera, false)?;
            self.bloom.iter().for_each(|bloom| bloom.run(encoder, &attachments.colour));
            self.encode.run(
                encoder,
                &[wgpu::BindingResource::TextureView(&attachments.colour)],
                &canvas.create_view(&Default::default()),
            );
            Ok(())
        })
    }
}
