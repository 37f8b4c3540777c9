//! A colour and a depth attachment to draw particles to.
//!
//! A script's colours are blended as they are encoded, as in Ogre. Linear ones are blended in a
//! floating-point texture, as in a game with HDR, and then clamped and encoded.

use motes::effect::{ColourSpace, Compare};
use motes::glam::Vec3;
use motes::wgpu::{self, TextureFormat, TextureUsages, TextureView};
use motes::{Effect, Error, Particles, Splats, Target, View};

use crate::args::Splat;

const DEPTH: TextureFormat = TextureFormat::Depth32Float;
const LIGHT: TextureFormat = TextureFormat::Rgba16Float;

pub struct Canvas {
    pub colour: wgpu::Texture,
    depth: TextureView,
    light: TextureView,
    encode: (wgpu::RenderPipeline, wgpu::BindGroup),
}

/// How an effect is drawn.
#[derive(Clone, Copy)]
pub struct Style {
    pub space: ColourSpace,
    splats: Splats,
    has_depth: bool,
}

impl Style {
    pub fn new(effect: &Effect, splat: Splat) -> Self {
        let splats = match splat {
            Splat::Auto => Splats::Auto,
            Splat::On => Splats::Always,
            Splat::Off => Splats::Never,
        };
        let renderers = effect.templates.iter().flat_map(|template| &template.renderers);
        let mut passes = renderers
            .filter_map(|renderer| renderer.material())
            .flat_map(|material| &material.passes);
        // There is no scene here, so splats need no depth unless the effect itself does.
        let has_depth = splat == Splat::Off
            || passes.any(|pass| {
                pass.depth_write
                    || !matches!(
                        pass.depth_test,
                        Compare::Less | Compare::LessEqual | Compare::Always
                    )
            });
        Self { space: effect.colour_space, splats, has_depth }
    }

    /// For a canvas of this `format`.
    pub fn target(self, format: TextureFormat) -> Target {
        let target = Target::new(if self.space == ColourSpace::Linear { LIGHT } else { format })
            .with_splats(self.splats);
        if self.has_depth { target.with_depth(DEPTH) } else { target }
    }
}

/// What is drawn: a view that was made for the style's target, over an sRGB colour.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub particles: &'a Particles,
    pub view: &'a View,
    pub style: Style,
    pub background: Vec3,
}

impl Canvas {
    /// Offscreen.
    pub fn new(device: &wgpu::Device, format: TextureFormat, [width, height]: [u32; 2]) -> Self {
        let texture = |format, usage| {
            device.create_texture(&wgpu::TextureDescriptor {
                label: Some("canvas"),
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: usage | TextureUsages::RENDER_ATTACHMENT,
                view_formats: &[],
            })
        };
        let light = texture(LIGHT, TextureUsages::TEXTURE_BINDING).create_view(&Default::default());
        Self {
            colour: texture(format, TextureUsages::COPY_SRC),
            depth: texture(DEPTH, TextureUsages::empty()).create_view(&Default::default()),
            encode: encoding(device, &light, format),
            light,
        }
    }

    pub fn draw(&self, encoder: &mut wgpu::CommandEncoder, scene: Scene) -> Result<(), Error> {
        self.draw_to(&self.colour, encoder, scene)
    }

    /// To another texture of the canvas's size and format.
    pub fn draw_to(
        &self,
        texture: &wgpu::Texture,
        encoder: &mut wgpu::CommandEncoder,
        Scene { particles, view, style, background }: Scene,
    ) -> Result<(), Error> {
        let (output, depth) =
            (texture.create_view(&Default::default()), style.has_depth.then_some(&self.depth));
        if style.space != ColourSpace::Linear {
            return particles.draw(&mut begin(encoder, &output, depth, background), view);
        }
        let decode =
            |c: f32| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
        particles.draw(&mut begin(encoder, &self.light, depth, background.map(decode)), view)?;
        let mut pass = begin(encoder, &output, None, background);
        pass.set_pipeline(&self.encode.0);
        pass.set_bind_group(0, &self.encode.1, &[]);
        pass.draw(0..3, 0..1);
        Ok(())
    }
}

fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    view: &TextureView,
    depth: Option<&TextureView>,
    clear: Vec3,
) -> wgpu::RenderPass<'a> {
    let [r, g, b] = clear.to_array().map(f64::from);
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("canvas"),
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 }),
                store: wgpu::StoreOp::Store,
            },
        })],
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations {
                load: wgpu::LoadOp::Clear(1.0),
                store: wgpu::StoreOp::Discard,
            }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

fn encoding(
    device: &wgpu::Device,
    light: &TextureView,
    format: TextureFormat,
) -> (wgpu::RenderPipeline, wgpu::BindGroup) {
    let module = &device.create_shader_module(wgpu::include_wgsl!("encode.wgsl"));
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("encode"),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(if format.is_srgb() { "copy" } else { "encode" }),
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
    let resource = wgpu::BindingResource::TextureView(light);
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: Some("encode"),
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry { binding: 0, resource }],
    });
    (pipeline, group)
}
