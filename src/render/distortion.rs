//! Bends the host's picture by the particles that distort. `docs/architecture.md` explains the passes.

use wgpu::{
    BindGroup, BindingResource, CommandEncoder, RenderPass, RenderPipeline, TextureFormat,
    TextureUsages, TextureView,
};

use super::layouts::{SCENE_DEPTH, buffer, texture};
use super::state::fullscreen_state;
use super::{Drawn, ParticleRenderer, Selection, Target, View, shaders};
use crate::error::Error;
use crate::gpu::{Device, Owned, Pipelines, texture_size};

/// Holds each pixel's shift in red and green, and the nearness of its nearest distortion in alpha.
pub(super) const SHIFTS: TextureFormat = TextureFormat::Rgba16Float;

const VIEW_UNIFORM: u32 = 12;
/// The bindings of the shifts, of the picture's copy and of the nearer particles.
const TEXTURES: [u32; 3] = [78, 79, 80];

pub(super) struct DistortionPipelines {
    /// Present if the target has a depth attachment, without which no particle can be told to be nearer.
    write_depth: Option<RenderPipeline>,
    apply: RenderPipeline,
}

impl DistortionPipelines {
    pub fn new(pipelines: &Pipelines, target: &Target) -> Result<Self, Error> {
        let shader = shaders::distortion(target.scene_samples, target.format.components() == 4);
        let build = |entry, target: &Target, textures: &[u32], scene_samples: Option<u32>| {
            let mut entries = vec![buffer(("view_uniform", VIEW_UNIFORM, false))];
            entries.extend(textures.iter().map(|&binding| texture(binding, false, false)));
            entries.extend(scene_samples.map(|samples| texture(SCENE_DEPTH, false, samples > 1)));
            let descriptor = wgpu::BindGroupLayoutDescriptor {
                label: Some("motes distortion"),
                entries: &entries,
            };
            let layout = pipelines.device().create_bind_group_layout(&descriptor);
            pipelines.render_pipeline(&shader, &fullscreen_state(entry, target), &[Some(&layout)])
        };
        Ok(Self {
            write_depth: target
                .depth
                .map(|_| build("write_distortion_depth", target, &TEXTURES[..1], None))
                .transpose()?,
            apply: build(
                "apply_distortion",
                &Target::new(target.format),
                &TEXTURES,
                target.scene_samples,
            )?,
        })
    }
}

/// The textures that a view needs to distort, each as large as its viewport.
pub(super) struct DistortionTextures {
    shifts: TextureView,
    picture: TextureView,
    /// The particles in front of the distortion, over nothing.
    nearer: TextureView,
    /// Where those are drawn if the target is multisampled, and the depth that they are tested against.
    nearer_samples: Option<TextureView>,
    depth: Option<TextureView>,
    owned: Vec<Owned<wgpu::Texture>>,
}

impl DistortionTextures {
    fn new(device: &Device, target: &Target, [width, height]: [u32; 2]) -> Self {
        let mut owned = Vec::new();
        let mut make = |format, sample_count, usage| {
            let texture = device.own(device.create_texture(&wgpu::TextureDescriptor {
                label: Some("motes distortion"),
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage,
                view_formats: &[],
            }));
            let view = texture.create_view(&Default::default());
            owned.push(texture);
            view
        };
        let (drawn, read) = (TextureUsages::RENDER_ATTACHMENT, TextureUsages::TEXTURE_BINDING);
        Self {
            shifts: make(SHIFTS, 1, drawn | read),
            picture: make(target.format, 1, TextureUsages::COPY_DST | read),
            nearer: make(target.format, 1, drawn | read),
            nearer_samples: (target.samples > 1)
                .then(|| make(target.format, target.samples, drawn)),
            depth: target.depth.map(|format| make(format, target.samples, drawn)),
            owned,
        }
    }

    pub fn bytes(&self) -> u64 {
        let bytes = |texture: &Owned<wgpu::Texture>| {
            texture.format().theoretical_memory_footprint(texture.size())
                * u64::from(texture.sample_count())
        };
        self.owned.iter().map(bytes).sum()
    }
}

impl ParticleRenderer {
    /// Frees a view's textures once they no longer fit it, or no effect has a use for them.
    pub(super) fn free_unused_distortion(&self, view: &mut View) {
        let viewport = [view.camera.width as u32, view.camera.height as u32];
        view.distortion.take_if(|textures| {
            texture_size(textures.shifts.texture()) != viewport
                || !self.drawables.values().any(|drawable| drawable.renderer().material.distorts())
        });
    }

    /// `seconds` is the time that animated textures show.
    pub fn distort(
        &self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        picture: &TextureView,
        seconds: f64,
    ) -> Result<(), Error> {
        let (device, size) = (self.builder.pipelines.device(), texture_size(picture.texture()));
        check(view, picture.texture())?;
        let mut playing = view.prepared.iter().filter_map(|serial| self.drawables.get(serial));
        let Some(pipelines) =
            playing.find_map(|drawable| drawable.targets[view.target_index].distortion.as_ref())
        else {
            return Ok(());
        };
        view.distortion.get_or_insert_with(|| DistortionTextures::new(device, &view.target, size));
        let (view, Some(textures)) = (&*view, &view.distortion) else { return Ok(()) };
        let group = |pipeline: &RenderPipeline,
                     views: &[&TextureView],
                     scene_depth: Option<&TextureView>|
         -> BindGroup {
            let views = TEXTURES
                .into_iter()
                .zip(views.iter().copied())
                .chain(scene_depth.map(|depth| (SCENE_DEPTH, depth)));
            let resources =
                views.map(|(binding, view)| (binding, BindingResource::TextureView(view)));
            let entries = resources.chain([(VIEW_UNIFORM, view.uniform.as_entire_binding())]);
            device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some("motes distortion"),
                layout: &pipeline.get_bind_group_layout(0),
                entries: &Vec::from_iter(
                    entries.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }),
                ),
            })
        };
        let cover = |pass: &mut RenderPass, pipeline: &RenderPipeline, group: BindGroup| {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.draw(0..3, 0..1);
        };
        let clear = wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT);

        let mut pass = begin(encoder, &textures.shifts, clear, None, None);
        self.draw(&mut pass, view, Selection::ALL, Drawn::Distortion, seconds)?;
        drop(pass);
        if let Some(write_depth) = &pipelines.write_depth {
            let resolved = textures.nearer_samples.as_ref().map(|_| &textures.nearer);
            let colour = textures.nearer_samples.as_ref().unwrap_or(&textures.nearer);
            let mut pass = begin(encoder, colour, clear, resolved, textures.depth.as_ref());
            cover(&mut pass, write_depth, group(write_depth, &[&textures.shifts], None));
            self.draw(&mut pass, view, Selection::ALL, Drawn::DepthTested, seconds)?;
        }
        let (original, copy) = (picture.texture(), textures.picture.texture());
        encoder.copy_texture_to_texture(
            original.as_image_copy(),
            copy.as_image_copy(),
            copy.size(),
        );
        let inputs = [&textures.shifts, &textures.picture, &textures.nearer];
        let mut pass = begin(encoder, picture, wgpu::LoadOp::Load, None, None);
        cover(
            &mut pass,
            &pipelines.apply,
            group(&pipelines.apply, &inputs, view.scene_depth.as_ref()),
        );
        Ok(())
    }
}

fn check(view: &View, picture: &wgpu::Texture) -> Result<(), Error> {
    let (target, viewport) = (&view.target, [view.camera.width as u32, view.camera.height as u32]);
    let reason = if target.depth.is_some() && target.scene_samples.is_none() {
        "distortion needs a target made `with_scene_depth`, to leave nearer things alone"
    } else if picture.format().remove_srgb_suffix() != target.format.remove_srgb_suffix()
        || picture.sample_count() != 1
    {
        "the picture does not have the target's format and one sample"
    } else if picture.depth_or_array_layers() > 1 {
        "the picture has several layers"
    } else if !picture.usage().contains(TextureUsages::COPY_SRC | TextureUsages::RENDER_ATTACHMENT)
    {
        "the picture needs the usages `COPY_SRC` and `RENDER_ATTACHMENT`"
    } else if texture_size(picture) != viewport {
        "the picture is not as large as the viewport of the view's last camera"
    } else {
        return Ok(());
    };
    Err(Error::InvalidArgument(reason))
}

fn begin<'a>(
    encoder: &'a mut CommandEncoder,
    view: &TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
    resolve_target: Option<&TextureView>,
    depth: Option<&TextureView>,
) -> RenderPass<'a> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    let depth_ops =
        Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Discard });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("motes distortion"),
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target,
            ops,
        })],
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops,
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
