//! The particles' part in the passes of a `Camera3d`.

use std::ops::Bound;

use bevy::core_pipeline::core_3d::{Transparent3d, TransparentSortingInfo3d};
use bevy::prelude::*;
use bevy::render::render_phase::{DrawFunctions, PhaseItemExtraIndex, ViewSortedRenderPhases};
use bevy::render::render_resource::{
    CachedRenderPipelineId, RenderPassDescriptor, StoreOp, TextureUsages,
};
use bevy::render::renderer::{RenderContext, ViewQuery};
use bevy::render::view::{ExtractedView, ViewDepthStencilTexture, ViewTarget};
use motes::{Bounds, Error, Phase, Selection};

use super::depth_ranges::{InstanceDepths, choose_gaps};
use super::phase::{DrawParticles, ParticleDraw, insert_items, item_key};
use super::views::{CameraPlace, CameraViews, Views};
use crate::convert::from_vec3;
use crate::engine::Engine;

/// The system that prepares a camera's view, and draws the particles that write depth.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct OpaqueParticles;

/// Particles read a copy of the depth that the opaque pass leaves. That is cheaper than a prepass, and has every material.
pub(super) fn allow_depth_copies(mut cameras: Query<&mut Camera3d>) {
    for mut camera in &mut cameras {
        camera.depth_texture_usages.0 |= TextureUsages::COPY_SRC.bits();
    }
}

/// Puts the blended particles among each camera's transparent meshes.
pub(super) fn queue(
    mut engine: ResMut<Engine>,
    mut views: ResMut<Views>,
    mut phases: ResMut<ViewSortedRenderPhases<Transparent3d>>,
    functions: Res<DrawFunctions<Transparent3d>>,
    cameras: Query<(Entity, &ExtractedView), With<Camera3d>>,
) {
    let draw_function = functions.read().id::<DrawParticles>();
    for (entity, camera) in &cameras {
        let Some(CameraViews { colour, mask, settings, draws, .. }) =
            views.cameras.get_mut(&entity)
        else {
            continue;
        };
        draws.clear();
        let (Some(view), Some(phase)) =
            (&mut colour.view, phases.get_mut(&camera.retained_view_entity))
        else {
            continue;
        };
        let meshes: Vec<_> = phase.items.values().map(|item| -item.distance).collect();
        let shown = engine.instances.iter().filter(|playing| playing.mask & *mask != 0);
        let depths = shown.map(|playing| {
            instance_depths(camera, playing.position, engine.bounds.boxes.get(&playing.instance))
        });
        let gaps = choose_gaps(&meshes, depths, settings.places as usize);
        engine.bounds.are_wanted |= !meshes.is_empty() && !gaps.is_empty();

        view.set_uses_depth_ranges(gaps.len() > 1);
        let blended = Selection::ALL.phase(Phase::Blended);
        draws.extend(gaps.iter().map(|&(_, range)| ParticleDraw {
            selection: if range == (Bound::Unbounded, Bound::Unbounded) {
                blended
            } else {
                blended.depths(range)
            },
            flattened: None,
        }));
        let item = |nth| Transparent3d {
            sorting_info: TransparentSortingInfo3d::AlwaysOnTop,
            distance: 0.0,
            pipeline: CachedRenderPipelineId::INVALID,
            entity: item_key(nth),
            draw_function,
            batch_range: 0..1,
            extra_index: PhaseItemExtraIndex::None,
            indexed: false,
        };
        insert_items(phase, gaps.iter().enumerate().map(|(nth, (gap, _))| (*gap, item(nth))));
    }
}

fn instance_depths(
    camera: &ExtractedView,
    position: Vec3,
    bounds: Option<&Bounds>,
) -> InstanceDepths {
    let (eye, forward) = (camera.world_from_view.translation(), *camera.world_from_view.forward());
    let origin = (position - eye).dot(forward);
    let Some(bounds) = bounds else {
        return InstanceDepths { nearest: origin, origin, furthest: origin };
    };
    let (min, max) = (from_vec3(bounds.min), from_vec3(bounds.max));
    let (centre, reach) =
        ((min.midpoint(max) - eye).dot(forward), (max - min).dot(forward.abs()) / 2.0);
    InstanceDepths {
        nearest: origin.min(centre - reach),
        origin,
        furthest: origin.max(centre + reach),
    }
}

pub(super) fn prepare_and_draw_opaque(
    camera: ViewQuery<(CameraPlace, &ViewTarget, &ViewDepthStencilTexture)>,
    engine: ResMut<Engine>,
    mut views: ResMut<Views>,
    mut context: RenderContext,
) {
    let Some(views) = views.with_draws(camera.entity()) else {
        return;
    };
    let Some(view) = &mut views.colour.view else { return };
    let ((place, target, depth), Engine { particles, cameras, log, has_scene_depth, .. }) =
        (camera.into_inner(), engine.into_inner());
    let (camera, device) = (place.camera(), context.render_device().clone());
    let mut record = || -> Result<(), Error> {
        let scene_depth =
            views.scene_depth.copy(&device, context.command_encoder(), depth.texture());
        view.set_mask(views.mask).and(view.set_scene_depth(scene_depth))?;
        particles.prepare(context.command_encoder(), view, &camera)?;

        let opaque = Selection::ALL.phase(Phase::Opaque);
        let has_opaque = particles.has_draws(view, opaque);
        // The next update collides with this frame's depth, which it takes to fill the texture.
        let fills_target = camera.viewport == [scene_depth.width(), scene_depth.height()];
        if fills_target && cameras.main == Some(*place.view.retained_view_entity.main_entity) {
            let scene_alone = match has_opaque {
                true => {
                    views.collision_depth.copy(&device, context.command_encoder(), depth.texture())
                }
                false => scene_depth,
            };
            particles.set_scene_depth(Some((scene_alone, &camera)))?;
            *has_scene_depth = true;
        }
        if has_opaque {
            let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
                label: Some("motes opaque particles"),
                color_attachments: &[Some(target.get_color_attachment())],
                depth_stencil_attachment: Some(depth.get_attachment(StoreOp::Store)),
                ..default()
            });
            pass.set_camera_viewport(&place.viewport());
            particles.draw_only(pass.wgpu_pass(), view, opaque)?;
            drop(pass);
            // The depth is copied again, so that soft particles also fade against the opaque ones just drawn.
            views.scene_depth.copy(&device, context.command_encoder(), depth.texture());
        }
        particles.draw_reduced(context.command_encoder(), view)
    };
    views.camera = log.check("particles cannot be drawn", record()).map(|()| camera);
}
