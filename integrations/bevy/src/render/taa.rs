//! Keeps particles out of temporal anti-aliasing, which would smear and dim them because they have no motion vectors.
//!
//! Bevy's filter takes no reactive mask. The picture is therefore saved before it, and blended back by the mask after it.

use bevy::core_pipeline::core_3d::CORE_3D_DEPTH_FORMAT;
use bevy::prelude::*;
use bevy::render::renderer::{RenderContext, ViewQuery};
use bevy::render::view::{ViewDepthStencilTexture, ViewTarget};
use motes::{Error, Target, wgpu};

use super::views::{CameraPlace, ScreenTexture, Views};
use crate::engine::Engine;

const MASK_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R8Unorm;
const LABEL: Option<&str> = Some("motes temporal anti-aliasing");

pub(super) fn mask_target() -> Target {
    Target::reactive_mask(MASK_FORMAT).with_reversed_depth(CORE_3D_DEPTH_FORMAT).with_masks()
}

#[derive(Default)]
pub(super) struct TaaResources {
    picture: ScreenTexture,
    mask: ScreenTexture,
    /// The views of those two, if they have been drawn in this frame.
    inputs: Option<[wgpu::TextureView; 2]>,
    pipeline: Option<(wgpu::TextureFormat, wgpu::RenderPipeline)>,
}

impl TaaResources {
    pub fn bytes(&self) -> u64 {
        self.picture.bytes() + self.mask.bytes()
    }
}

/// Copies the picture, and draws the mask.
pub(super) fn save_picture(
    camera: ViewQuery<(CameraPlace, &ViewTarget, &ViewDepthStencilTexture)>,
    engine: ResMut<Engine>,
    mut views: ResMut<Views>,
    mut context: RenderContext,
) {
    let Some(views) = views.cameras.get_mut(&camera.entity()) else { return };
    let (Some(view), Some(seen_from)) = (&mut views.reactive_mask.view, &views.camera) else {
        return;
    };
    let ((place, target, depth), Engine { particles, log, .. }) =
        (camera.into_inner(), engine.into_inner());
    let device = context.render_device().clone();
    let picture = views.taa.picture.copy(&device, context.command_encoder(), target.main_texture());
    let [picture, mask] = [picture, views.taa.mask.get(&device, picture, MASK_FORMAT, 1)]
        .map(|texture| texture.create_view(&default()));
    let mut record = || -> Result<(), Error> {
        view.set_mask(views.mask)?;
        particles.prepare(context.command_encoder(), view, seen_from)?;
        let attachment = wgpu::RenderPassColorAttachment {
            view: &mask,
            depth_slice: None,
            resolve_target: None,
            ops: default(),
        };
        let mut pass = context.begin_tracked_render_pass(wgpu::RenderPassDescriptor {
            label: LABEL,
            color_attachments: &[Some(attachment)],
            depth_stencil_attachment: Some(depth.get_attachment(wgpu::StoreOp::Store)),
            ..default()
        });
        pass.set_camera_viewport(&place.viewport());
        particles.draw(pass.wgpu_pass(), view)
    };
    views.taa.inputs = log.check("particles cannot be masked", record()).map(|()| [picture, mask]);
}

pub(super) fn restore_particles(
    camera: ViewQuery<&ViewTarget>,
    mut views: ResMut<Views>,
    mut context: RenderContext,
) {
    let Some(taa) = views.cameras.get_mut(&camera.entity()).map(|views| &mut views.taa) else {
        return;
    };
    let Some(inputs) = taa.inputs.take() else { return };
    let (target, device) = (camera.into_inner(), context.render_device().wgpu_device());
    let format = target.main_texture_format();
    taa.pipeline.take_if(|(built_for, _)| *built_for != format);
    let (_, pipeline) =
        taa.pipeline.get_or_insert_with(|| (format, build_pipeline(device, format)));
    let entry = |binding: u32| wgpu::BindGroupEntry {
        binding,
        resource: wgpu::BindingResource::TextureView(&inputs[binding as usize]),
    };
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: LABEL,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[0, 1].map(entry),
    });
    let mut pass = context.command_encoder().begin_render_pass(&wgpu::RenderPassDescriptor {
        label: LABEL,
        color_attachments: &[Some(target.get_unsampled_color_attachment())],
        ..default()
    });
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.draw(0..3, 0..1);
}

fn build_pipeline(device: &wgpu::Device, format: wgpu::TextureFormat) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::include_wgsl!("taa.wgsl"));
    let target = wgpu::ColorTargetState {
        format,
        blend: Some(wgpu::BlendState::ALPHA_BLENDING),
        write_mask: wgpu::ColorWrites::COLOR,
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: LABEL,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: default(),
            targets: &[Some(target)],
        }),
        primitive: default(),
        depth_stencil: None,
        multisample: default(),
        multiview_mask: None,
        cache: None,
    })
}
