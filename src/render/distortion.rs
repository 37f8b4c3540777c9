//! Bends the host's picture by the particles that distort. `docs/architecture.md` explains the passes.

use wgpu::{BindGroup, CommandEncoder, RenderPipeline, TextureFormat, TextureUsages, TextureView};

use super::attachments::{ScreenTextures, begin_pass, draw_fullscreen};
use super::layouts::{SCENE_DEPTH, VIEW_UNIFORM, fullscreen_layout, texture_group};
use super::state::fullscreen_state;
use super::{Drawn, ParticleRenderer, Selection, Target, View, shaders};
use crate::error::Error;
use crate::gpu::{Device, Pipelines, texture_size};

/// Holds each pixel's shift in red and green, and the nearness of its nearest distortion in alpha.
pub(super) const SHIFTS: TextureFormat = TextureFormat::Rgba16Float;

const LABEL: &str = "motes distortion";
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
            let layout = fullscreen_layout(pipelines.device(), textures, scene_samples);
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

/// The textures that a view needs to distort, each as large as the host's picture.
pub(super) struct DistortionTextures {
    shifts: TextureView,
    picture: TextureView,
    /// The particles in front of the distortion, over nothing.
    nearer: TextureView,
    /// Where those are drawn if the target is multisampled, and the depth that they are tested against.
    nearer_samples: Option<TextureView>,
    depth: Option<TextureView>,
    attachments: ScreenTextures,
}

impl DistortionTextures {
    fn new(device: &Device, target: &Target, size: [u32; 2]) -> Self {
        let mut attachments = ScreenTextures::new(LABEL);
        let mut make = |format, samples| attachments.add(device, format, size, samples);
        Self {
            shifts: make(SHIFTS, 1),
            picture: make(target.format, 1),
            nearer: make(target.format, 1),
            nearer_samples: (target.samples > 1).then(|| make(target.format, target.samples)),
            depth: target.depth.map(|format| make(format, target.samples)),
            attachments,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.attachments.bytes()
    }
}

impl ParticleRenderer {
    /// Frees a view's textures once no effect has a use for them.
    pub(super) fn free_unused_distortion(&self, view: &mut View) {
        view.distortion.take_if(|_| {
            !self.drawables.values().any(|drawable| drawable.renderer().material.distorts())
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
        view.distortion.take_if(|textures| texture_size(textures.shifts.texture()) != size);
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
            texture_group(
                device,
                &pipeline.get_bind_group_layout(0),
                Some((VIEW_UNIFORM, &view.uniform)),
                views,
            )
        };

        let clear = wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT);
        let (corner, camera) = (view.camera.offset.as_vec2(), &view.camera);
        let set_viewport = |pass: &mut wgpu::RenderPass| {
            pass.set_viewport(corner.x, corner.y, camera.width, camera.height, 0.0, 1.0);
        };

        let mut pass = begin_pass(encoder, LABEL, (&textures.shifts, None), clear, None);
        set_viewport(&mut pass);
        self.draw(&mut pass, view, Selection::ALL, Drawn::Distortion, seconds)?;
        drop(pass);
        if let Some(write_depth) = &pipelines.write_depth {
            let resolved = textures.nearer_samples.as_ref().map(|_| &textures.nearer);
            let colour = textures.nearer_samples.as_ref().unwrap_or(&textures.nearer);
            let mut pass =
                begin_pass(encoder, LABEL, (colour, resolved), clear, textures.depth.as_ref());
            set_viewport(&mut pass);
            draw_fullscreen(&mut pass, write_depth, &group(write_depth, &[&textures.shifts], None));
            self.draw(&mut pass, view, Selection::ALL, Drawn::DepthTested, seconds)?;
        }
        let (original, copy) = (picture.texture(), textures.picture.texture());
        encoder.copy_texture_to_texture(
            original.as_image_copy(),
            copy.as_image_copy(),
            copy.size(),
        );
        let inputs = [&textures.shifts, &textures.picture, &textures.nearer];
        let mut pass = begin_pass(encoder, LABEL, (picture, None), wgpu::LoadOp::Load, None);
        set_viewport(&mut pass);
        draw_fullscreen(
            &mut pass,
            &pipelines.apply,
            &group(&pipelines.apply, &inputs, view.scene_depth.as_ref()),
        );
        Ok(())
    }
}

fn check(view: &View, picture: &wgpu::Texture) -> Result<(), Error> {
    let target = &view.target;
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
    } else if !view.last_camera.is_some_and(|camera| camera.lies_within(texture_size(picture))) {
        "the picture is not as large as the viewport of the view's last camera, and has no room for it at its offset"
    } else {
        return Ok(());
    };
    Err(Error::InvalidArgument(reason))
}
