//! The particles' part in the passes of a `Camera2d`.
//!
//! An instance is flat, as a sprite is. Its entity's Z decides its place, however far its particles spread along that axis.

use bevy::core_pipeline::core_2d::Transparent2d;
use bevy::math::FloatOrd;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_phase::{DrawFunctions, PhaseItemExtraIndex, ViewSortedRenderPhases};
use bevy::render::render_resource::{CachedRenderPipelineId, TextureFormat};
use bevy::render::renderer::{RenderContext, ViewQuery};
use bevy::render::view::ViewTarget;
use motes::{Error, Selection};

use super::phase::{DrawParticles, ParticleDraw, insert_items, item_key};
use super::views::{CameraPlace, Views};
use crate::engine::{Engine, PlayingInstance};

/// Puts the instances among each camera's sprites and transparent meshes.
pub(super) fn queue(
    engine: Res<Engine>,
    mut views: ResMut<Views>,
    mut phases: ResMut<ViewSortedRenderPhases<Transparent2d>>,
    functions: Res<DrawFunctions<Transparent2d>>,
    cameras: Query<(Entity, CameraPlace), With<Camera2d>>,
) {
    let draw_function = functions.read().id::<DrawParticles>();
    for (entity, place) in &cameras {
        let Some(views) = views.cameras.get_mut(&entity) else { continue };
        views.draws.clear();
        let Some(phase) = phases.get_mut(&place.view.retained_view_entity) else { continue };
        let clip_from_world =
            place.view.clip_from_view * Mat4::from(place.view.world_from_view.affine().inverse());
        let mut items = Vec::new();
        for (position, selection) in
            selections(engine.instances.iter().filter(|playing| playing.mask & views.mask != 0))
        {
            let depth = clip_from_world.project_point3(position).z;
            if !(0.0..=1.0).contains(&depth) {
                continue;
            }
            let item = Transparent2d {
                sort_key: FloatOrd(position.z),
                entity: item_key(items.len()),
                pipeline: CachedRenderPipelineId::INVALID,
                draw_function,
                batch_range: 0..1,
                extracted_index: usize::MAX,
                extra_index: PhaseItemExtraIndex::None,
                indexed: false,
            };
            items.push((
                phase.items.partition_point(|_, other| other.sort_key <= item.sort_key),
                item,
            ));
            // The bias keeps an instance over an opaque mesh with the same Z, however that depth was rounded.
            let depth = (depth + 2.0 * f32::EPSILON).min(1.0);
            views
                .draws
                .push(ParticleDraw { selection, flattened: Some((depth, place.viewport())) });
        }
        insert_items(phase, items.into_iter());
    }
}

/// Lists the draws from back to front, each with a position. An effect whose instances all have one Z needs only one.
fn selections<'a>(shown: impl Iterator<Item = &'a PlayingInstance>) -> Vec<(Vec3, Selection)> {
    let mut shown: Vec<_> = shown.collect();
    shown.sort_unstable_by_key(|playing| {
        (FloatOrd(playing.position.z), playing.installed.id, playing.instance)
    });
    let mut counts = HashMap::new();
    shown.iter().for_each(|playing| *counts.entry(playing.installed.id).or_insert(0) += 1);
    let mut selections = Vec::new();
    for run in
        shown.chunk_by(|a, b| (a.position.z, a.installed.id) == (b.position.z, b.installed.id))
    {
        let effect = Selection::ALL.effect(run[0].installed.id);
        if run.len() == counts[&run[0].installed.id] {
            selections.push((run[0].position, effect));
        } else {
            selections.extend(
                run.iter().map(|playing| (playing.position, effect.instance(playing.instance))),
            );
        }
    }
    selections
}

pub(super) fn prepare(
    camera: ViewQuery<(CameraPlace, &ViewTarget)>,
    engine: ResMut<Engine>,
    mut views: ResMut<Views>,
    mut context: RenderContext,
) {
    let Some(views) = views.with_draws(camera.entity()) else {
        return;
    };
    let Some(view) = &mut views.colour.view else { return };
    let ((place, target), Engine { particles, log, .. }) =
        (camera.into_inner(), engine.into_inner());
    let mut camera = place.camera();
    if camera.projection.w_axis.w == 1.0 {
        // An orthographic camera's planes must not cut an effect that is scaled up to pixels.
        camera.projection.z_axis.z *= 1e-2;
        camera.projection.w_axis.z = 0.5;
    }
    let mut record = || -> Result<(), Error> {
        // A new texture holds zeros, which is the far plane.
        let blank = views.scene_depth.get(
            context.render_device(),
            target.main_texture(),
            TextureFormat::R32Float,
            1,
        );
        view.set_mask(views.mask).and(view.set_scene_depth(blank))?;
        particles.prepare(context.command_encoder(), view, &camera)
    };
    views.camera = log.check("particles cannot be drawn", record()).map(|()| camera);
}
