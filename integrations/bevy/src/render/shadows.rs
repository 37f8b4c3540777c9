//! Draws particles into the shadow maps of Bevy's directional lights.

use bevy::pbr::{CORE_3D_SHADOW_MAP_FORMAT, ShadowView, ViewLightEntities};
use bevy::prelude::*;
use bevy::render::render_resource::{RenderPassDescriptor, StoreOp};
use bevy::render::renderer::{RenderContext, ViewQuery};
use bevy::render::view::ExtractedView;
use motes::{Error, Selection, Target};

use super::views::{Views, camera_of};
use crate::engine::Engine;

pub(super) fn target() -> Target {
    Target::shadow_map(CORE_3D_SHADOW_MAP_FORMAT)
        .with_reversed_depth(CORE_3D_SHADOW_MAP_FORMAT)
        .with_masks()
}

pub(super) fn cast(
    camera: ViewQuery<&ViewLightEntities>,
    cascades: Query<(&ShadowView, &ExtractedView)>,
    engine: ResMut<Engine>,
    mut views: ResMut<Views>,
    mut context: RenderContext,
) {
    let shown = views.with_draws(camera.entity());
    let (Some(mask), Some(view)) = (shown.map(|views| views.mask), &mut views.shadows.view) else {
        return;
    };
    let (lights, Engine { particles, log, .. }) =
        (&camera.into_inner().lights, engine.into_inner());
    let mut record = || -> Result<(), Error> {
        view.set_mask(mask)?;
        for (map, sun) in lights.iter().filter_map(|light| cascades.get(*light).ok()) {
            particles.prepare(context.command_encoder(), view, &camera_of(sun))?;
            if !particles.has_draws(view, Selection::ALL) {
                break;
            }
            let descriptor = RenderPassDescriptor {
                label: Some("motes shadows"),
                depth_stencil_attachment: Some(map.depth_attachment.get_attachment(StoreOp::Store)),
                ..default()
            };
            particles.draw(&mut context.command_encoder().begin_render_pass(&descriptor), view)?;
        }
        Ok(())
    };
    log.check("particles cannot cast shadows", record());
}
