//! Keeps a motes view for each of Bevy's cameras.

use bevy::camera::{MainPassResolutionOverride, Viewport};
use bevy::core_pipeline::core_2d::CORE_2D_DEPTH_FORMAT;
use bevy::core_pipeline::core_3d::CORE_3D_DEPTH_FORMAT;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use bevy::render::camera::{ExtractedCamera, TemporalJitter};
use bevy::render::renderer::RenderDevice;
use bevy::render::view::ExtractedView;
use motes::{Resolution, Splats, Target, View, wgpu};

use super::phase::ParticleDraw;
use super::taa::TaaResources;
use crate::convert::to_mat4;
use crate::engine::Engine;
use crate::{ParticleCamera, ParticleResolution};

/// A view that is made again whenever another target is wanted.
#[derive(Default)]
pub(super) struct ViewSlot {
    target: Option<Target>,
    /// `None` while no target is wanted, or its pipelines are being built.
    pub view: Option<View>,
}

impl ViewSlot {
    fn want(&mut self, engine: &mut Engine, target: Option<Target>) {
        if std::mem::replace(&mut self.target, target) != target || self.view.is_none() {
            self.view = target.and_then(|target| {
                engine.effects.view(&mut engine.particles, &mut engine.log, target)
            });
        }
        let usage = self.view.as_ref().map(View::usage).unwrap_or_default();
        engine.view_bytes += usage.gpu_bytes + usage.screen_bytes;
    }
}

/// All that draws the particles for one camera.
#[derive(Default)]
pub(super) struct CameraViews {
    pub colour: ViewSlot,
    pub reactive_mask: ViewSlot,
    pub mask: u32,
    pub settings: ParticleCamera,
    /// What the colour view was prepared with in this frame. It is `None` if there was nothing to show.
    pub camera: Option<motes::Camera>,
    /// What each of the camera's items in the transparent phase draws.
    pub draws: Vec<ParticleDraw>,
    /// The depth of the opaque scene. The pass that draws particles cannot also read its own attachment.
    pub scene_depth: ScreenTexture,
    /// The same without the opaque particles, which must not strike their own images.
    pub collision_depth: ScreenTexture,
    pub taa: TaaResources,
}

impl CameraViews {
    /// The colour view and its camera, if the view has been prepared in this frame.
    pub fn prepared(&mut self) -> Option<(&mut View, motes::Camera)> {
        self.colour.view.as_mut().zip(self.camera)
    }
}

#[derive(Resource, Default)]
pub(super) struct Views {
    /// By the cameras' entities in the render world.
    pub cameras: EntityHashMap<CameraViews>,
    /// One view serves every cascade of every camera in turn.
    pub shadows: ViewSlot,
}

impl Views {
    /// A camera's views, if it has particles to draw in this frame.
    pub fn with_draws(&mut self, camera: Entity) -> Option<&mut CameraViews> {
        self.cameras.get_mut(&camera).filter(|views| !views.draws.is_empty())
    }
}

/// A texture that is made again whenever another size or format is wanted.
#[derive(Default)]
pub(super) struct ScreenTexture(Option<wgpu::Texture>);

impl ScreenTexture {
    pub fn bytes(&self) -> u64 {
        self.0.as_ref().map_or(0, |texture| {
            texture.format().theoretical_memory_footprint(texture.size())
                * u64::from(texture.sample_count())
        })
    }

    /// Returns a texture of the size of `like`. It can be drawn to, copied to and bound.
    pub fn get(
        &mut self,
        device: &RenderDevice,
        like: &wgpu::Texture,
        format: wgpu::TextureFormat,
        sample_count: u32,
    ) -> &wgpu::Texture {
        use wgpu::TextureUsages as Usages;
        self.0.take_if(|old| {
            (old.size(), old.format(), old.sample_count()) != (like.size(), format, sample_count)
        });
        self.0.get_or_insert_with(|| {
            device.wgpu_device().create_texture(&wgpu::TextureDescriptor {
                label: Some("motes screen texture"),
                size: like.size(),
                mip_level_count: 1,
                sample_count,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: Usages::RENDER_ATTACHMENT | Usages::COPY_DST | Usages::TEXTURE_BINDING,
                view_formats: &[],
            })
        })
    }

    /// Records a copy of `source`, and returns that.
    pub fn copy(
        &mut self,
        device: &RenderDevice,
        encoder: &mut wgpu::CommandEncoder,
        source: &wgpu::Texture,
    ) -> &wgpu::Texture {
        let copy = self.get(device, source, source.format(), source.sample_count());
        encoder.copy_texture_to_texture(
            source.as_image_copy(),
            copy.as_image_copy(),
            source.size(),
        );
        copy
    }
}

/// Where one of Bevy's cameras looks, and where in its target it draws.
#[derive(QueryData)]
pub(super) struct CameraPlace {
    pub view: &'static ExtractedView,
    camera: &'static ExtractedCamera,
    resolution_override: Option<&'static MainPassResolutionOverride>,
}

impl CameraPlaceItem<'_, '_> {
    pub fn viewport(&self) -> Viewport {
        Viewport::from_viewport_and_override(
            self.camera.viewport.as_ref(),
            self.resolution_override,
        )
        .unwrap_or(Viewport { physical_size: self.view.viewport.zw(), ..default() })
    }

    /// The camera has no jitter, since particles are kept out of temporal anti-aliasing.
    pub fn camera(&self) -> motes::Camera {
        let Viewport { physical_position, physical_size, .. } = self.viewport();
        let camera = camera_of(self.view);
        motes::Camera::new(camera.view, camera.projection, physical_size.into())
            .with_offset(physical_position.into())
    }
}

pub(super) fn camera_of(view: &ExtractedView) -> motes::Camera {
    let view_from_world = Mat4::from(view.world_from_view.affine().inverse());
    motes::Camera::new(
        to_mat4(view_from_world),
        to_mat4(view.clip_from_view),
        view.viewport.zw().into(),
    )
}

#[cfg(feature = "pbr")]
type Fog = Has<DistanceFog>;
/// No camera has this, since there is no fog without Bevy's PBR crate.
#[cfg(not(feature = "pbr"))]
type Fog = Has<crate::ParticleEffect>;

/// What decides a camera's targets.
#[derive(QueryData)]
pub(super) struct CameraKind {
    entity: Entity,
    view: &'static ExtractedView,
    msaa: &'static Msaa,
    is_3d: Has<Camera3d>,
    has_fog: Fog,
    has_jitter: Has<TemporalJitter>,
    is_upscaled: Has<MainPassResolutionOverride>,
}

impl CameraKindItem<'_, '_> {
    fn colour_target(&self, settings: ParticleCamera, detail: f32) -> Target {
        let target =
            Target::new(self.view.target_format).with_samples(self.msaa.samples()).with_masks();
        if !self.is_3d {
            // Each instance takes its own place among the sprites. Only distortion reads the scene's depth, which is blank.
            return target
                .with_reversed_depth(CORE_2D_DEPTH_FORMAT)
                .with_scene_depth(1)
                .with_separate_instances();
        }
        let target = target
            .with_reversed_depth(CORE_3D_DEPTH_FORMAT)
            .with_scene_depth(self.msaa.samples())
            .with_depth_ranges()
            .with_cascades()
            .with_splats(if settings.splats { Splats::Auto } else { Splats::Never });
        let target = if self.has_fog { target.with_fog() } else { target };
        let target = if settings.culling { target.with_culling() } else { target };
        match settings.resolution {
            ParticleResolution::Full if detail >= 1.0 => target,
            ParticleResolution::Full => target.with_resolution(Resolution::Full),
            ParticleResolution::Half => target.with_resolution(Resolution::Half),
            ParticleResolution::Quarter => target.with_resolution(Resolution::Quarter),
        }
    }

    fn has_taa(&self) -> bool {
        self.is_3d && self.has_jitter && !self.is_upscaled && self.msaa.samples() == 1
    }
}

type DrawingCamera = (With<ExtractedCamera>, Or<(With<Camera3d>, With<Camera2d>)>);

pub(super) fn make_views(
    engine: ResMut<Engine>,
    mut views: ResMut<Views>,
    cameras: Query<CameraKind, DrawingCamera>,
    #[cfg(feature = "pbr")] suns: Query<&bevy::pbr::ExtractedDirectionalLight>,
) {
    let engine = engine.into_inner();
    engine.view_bytes = 0;
    // A view frees a removed effect's buffers when it is next prepared, which one with nothing to show is not.
    let has_removed = std::mem::take(&mut engine.effects.has_removed);
    views.cameras.retain(|entity, views| {
        cameras.contains(*entity) && !(has_removed && views.draws.is_empty())
    });
    if has_removed {
        views.shadows = default();
    }
    for camera in &cameras {
        let Some(&active) =
            engine.cameras.active.get(&*camera.view.retained_view_entity.main_entity)
        else {
            continue;
        };
        let views = views.cameras.entry(camera.entity).or_default();
        (views.mask, views.settings, views.camera) = (active.mask, active.settings, None);
        views.colour.want(engine, Some(camera.colour_target(active.settings, engine.detail)));
        views.reactive_mask.want(engine, camera.has_taa().then(super::taa::mask_target));
        if !camera.has_taa() {
            views.taa = default();
        }
        engine.view_bytes +=
            views.scene_depth.bytes() + views.collision_depth.bytes() + views.taa.bytes();
    }
    #[cfg(feature = "pbr")]
    views
        .shadows
        .want(engine, suns.iter().any(|sun| sun.shadow_maps_enabled).then(super::shadows::target));
    engine.effects.advance(&mut engine.particles, &mut engine.log);
}
