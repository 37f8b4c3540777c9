//! Draws the particles for each of Bevy's cameras.

mod core_2d;
mod core_3d;
mod depth_ranges;
#[cfg(feature = "pbr")]
mod lighting;
mod phase;
#[cfg(feature = "pbr")]
mod shadows;
mod taa;
mod views;

use bevy::core_pipeline::core_2d::Transparent2d;
use bevy::core_pipeline::core_3d::{Transparent3d, main_opaque_pass_3d, main_transparent_pass_3d};
use bevy::core_pipeline::{Core2d, Core2dSystems, Core3d, Core3dSystems};
use bevy::prelude::*;
use bevy::render::render_phase::{DrawFunctions, sort_phase_system};
use bevy::render::renderer::{RenderContext, ViewQuery};
use bevy::render::view::ViewTarget;
use bevy::render::{GpuResourceAppExt, Render, RenderSystems};

use crate::engine::Engine;
use views::Views;

/// All systems that need the [`Engine`].
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct Drawing;

pub(crate) fn add_systems(render_app: &mut SubApp) {
    render_app.world().resource::<DrawFunctions<Transparent3d>>().write().add(phase::DrawParticles);
    render_app.world().resource::<DrawFunctions<Transparent2d>>().write().add(phase::DrawParticles);
    let has_engine = || Drawing.run_if(resource_exists::<Engine>);
    render_app
        .init_gpu_resource::<Views>()
        .configure_sets(Render, has_engine())
        .configure_sets(Core3d, has_engine())
        .configure_sets(Core2d, has_engine());

    let in_each_frame = (
        core_3d::allow_depth_copies.in_set(RenderSystems::PrepareViews),
        views::make_views.in_set(RenderSystems::Queue),
        core_3d::queue.after(sort_phase_system::<Transparent3d>).in_set(RenderSystems::PhaseSort),
        core_2d::queue.after(sort_phase_system::<Transparent2d>).in_set(RenderSystems::PhaseSort),
        (phase::remove_items::<Transparent3d>, phase::remove_items::<Transparent2d>)
            .in_set(RenderSystems::Cleanup),
    );
    let for_3d_cameras = (
        core_3d::prepare_and_draw_opaque
            .after(main_opaque_pass_3d)
            .before(main_transparent_pass_3d)
            .in_set(Core3dSystems::MainPass)
            .in_set(core_3d::OpaqueParticles),
        (distort, taa::save_picture)
            .chain()
            .after(Core3dSystems::MainPass)
            .before(Core3dSystems::EarlyPostProcess),
        taa::restore_particles
            .after(Core3dSystems::EarlyPostProcess)
            .before(Core3dSystems::PostProcess),
    );
    let for_2d_cameras = (
        core_2d::prepare.before(Core2dSystems::MainPass),
        distort
            .after(Core2dSystems::MainPass)
            .before(Core2dSystems::EarlyPostProcess)
            .before(Core2dSystems::PostProcess),
    );
    render_app
        .add_systems(Render, in_each_frame.in_set(Drawing))
        .add_systems(Core3d, for_3d_cameras.in_set(Drawing))
        .add_systems(Core2d, for_2d_cameras.in_set(Drawing));

    #[cfg(feature = "pbr")]
    {
        use bevy::pbr::{LATE_SHADOW_PASS, main_transmissive_pass_3d, per_view_shadow_pass};
        let lighting =
            (shadows::cast.after(per_view_shadow_pass::<LATE_SHADOW_PASS>), lighting::light_view);
        render_app
            .add_systems(Core3d, lighting.before(Core3dSystems::MainPass).in_set(Drawing))
            // Glass must refract the opaque particles.
            .configure_sets(Core3d, core_3d::OpaqueParticles.before(main_transmissive_pass_3d));
    }
}

/// Bends the picture by the particles that distort.
fn distort(
    camera: ViewQuery<&ViewTarget>,
    mut engine: ResMut<Engine>,
    mut views: ResMut<Views>,
    mut context: RenderContext,
) {
    let Some((view, _)) =
        views.cameras.get_mut(&camera.entity()).and_then(views::CameraViews::prepared)
    else {
        return;
    };
    let result = engine.particles.distort(
        context.command_encoder(),
        view,
        camera.into_inner().main_texture_view(),
    );
    engine.log.check("particles cannot distort the picture", result);
}
