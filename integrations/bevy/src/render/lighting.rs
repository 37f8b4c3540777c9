//! Gives a camera's view Bevy's lights, sun shadow and fog.
//!
//! motes multiplies a particle's colour by the light. Bevy's lights are physical, and a white matte surface shows
//! `illuminance · exposure / π`, so each is scaled by that.

use std::f32::consts::PI;

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::math::FloatOrd;
use bevy::pbr::{
    ExtractedDirectionalLight, ExtractedPointLight, LightEntity, ViewLightEntities,
    ViewShadowBindings,
};
use bevy::prelude::*;
use bevy::render::camera::ExtractedCamera;
use bevy::render::renderer::ViewQuery;
use bevy::render::view::ExtractedView;
use motes::{Error, Fog, Lighting, SunShadow, View, glam, limits};

use super::views::{Views, camera_of};
use crate::convert::to_vec3;
use crate::engine::Engine;

#[derive(QueryData)]
pub(super) struct LitCamera {
    camera: &'static ExtractedCamera,
    view: &'static ExtractedView,
    layers: Option<&'static RenderLayers>,
    ambient: Option<&'static AmbientLight>,
    fog: Option<&'static DistanceFog>,
    shadows: Option<(&'static ViewLightEntities, &'static ViewShadowBindings)>,
}

impl LitCameraItem<'_, '_> {
    fn sees(&self, layers: Option<&RenderLayers>) -> bool {
        layers.unwrap_or_default().intersects(self.layers.unwrap_or_default())
    }
}

#[derive(SystemParam)]
pub(super) struct Lights<'w, 's> {
    ambient: Option<Res<'w, GlobalAmbientLight>>,
    directional:
        Query<'w, 's, (Entity, &'static ExtractedDirectionalLight, Option<&'static RenderLayers>)>,
    points: Query<'w, 's, (&'static ExtractedPointLight, Option<&'static RenderLayers>)>,
    cascades: Query<'w, 's, (&'static LightEntity, &'static ExtractedView)>,
}

pub(super) fn light_view(
    camera: ViewQuery<LitCamera>,
    lights: Lights,
    mut engine: ResMut<Engine>,
    mut views: ResMut<Views>,
) {
    let shown = views.with_draws(camera.entity());
    let Some(view) = shown.and_then(|views| views.colour.view.as_mut()) else { return };
    let camera = camera.into_inner();
    let (lighting, sun) = lights.lighting(&camera);
    let results = [
        view.set_lighting(Some(lighting)),
        view.set_lights(&lights.strongest_points(&camera)),
        lights.set_shadow(view, &camera, sun),
        view.set_fog(camera.fog.and_then(fog)),
    ];
    results.into_iter().for_each(|result| _ = engine.log.check("particles cannot be lit", result));
}

fn light_colour(colour: impl Into<LinearRgba>, factor: f32) -> glam::Vec3 {
    to_vec3(colour.into().to_vec3() * factor).max(glam::Vec3::ZERO)
}

impl Lights<'_, '_> {
    /// The brightest directional light is the sun, whose entity this also returns. Any others add to the ambient light.
    fn lighting(&self, camera: &LitCameraItem) -> (Lighting, Option<Entity>) {
        let exposure = camera.camera.exposure;
        let own = camera.ambient.map(|ambient| (ambient.color, ambient.brightness));
        let (colour, brightness) = own
            .or(self.ambient.as_ref().map(|ambient| (ambient.color, ambient.brightness)))
            .unwrap_or_default();
        let mut lighting = Lighting::new(
            light_colour(colour, brightness * exposure),
            glam::Vec3::Y,
            glam::Vec3::ZERO,
        );

        let seen = self.directional.iter().filter(|(.., layers)| camera.sees(*layers));
        let mut seen: Vec<_> = seen
            .map(|(entity, light, _)| {
                (entity, light, light_colour(light.color, light.illuminance * exposure / PI))
            })
            .collect();
        seen.sort_by_key(|(entity, _, colour)| (FloatOrd(colour.element_sum()), *entity));
        let Some((sun, light, colour)) = seen.pop() else { return (lighting, None) };
        (lighting.direction, lighting.colour) = (to_vec3(*light.transform.back()), colour);
        // Half of a light is what a billboard takes on average.
        lighting.ambient += seen.iter().map(|(.., colour)| *colour).sum::<glam::Vec3>() / 2.0;
        (lighting, Some(sun))
    }

    /// As many point and spot lights as a view takes: those that are strongest for their distance from the camera.
    fn strongest_points(&self, camera: &LitCameraItem) -> Vec<motes::PointLight> {
        let convert = |light: &ExtractedPointLight| {
            let colour = light_colour(light.color, light.intensity * camera.camera.exposure / PI);
            let point =
                motes::PointLight::new(to_vec3(light.transform.translation()), colour, light.range);
            // Bevy's angles are from the axis, and those of motes are the whole cone's.
            let spot = |(inner, outer): (f32, f32)| {
                point.with_spot(
                    to_vec3(*light.transform.forward()),
                    2.0 * inner.min(outer),
                    2.0 * outer,
                )
            };
            light.spot_light_angles.map_or(point, spot)
        };
        let seen =
            self.points.iter().filter(|(light, layers)| light.range > 0.0 && camera.sees(*layers));
        let mut lights: Vec<_> = seen.map(|(light, _)| convert(light)).collect();
        let eye = to_vec3(camera.view.world_from_view.translation());
        lights.sort_by_cached_key(|light| {
            FloatOrd(-light.colour.element_sum() / (1.0 + light.position.distance_squared(eye)))
        });
        lights.truncate(limits::HOST_LIGHTS);
        lights
    }

    fn set_shadow(
        &self,
        view: &mut View,
        camera: &LitCameraItem,
        sun: Option<Entity>,
    ) -> Result<(), Error> {
        let Some((shadow_views, bindings)) = camera.shadows else {
            return view.set_sun_shadow(None);
        };
        // A camera's cascades take the layers of the texture in turn, light by light.
        let all = shadow_views.lights.iter().filter_map(|entity| {
            match self.cascades.get(*entity).ok()? {
                (LightEntity::Directional { light_entity, .. }, cascade) => {
                    Some((*light_entity, camera_of(cascade)))
                }
                _ => None,
            }
        });
        let of_sun =
            all.zip(0..).filter(|((light, _), _)| Some(*light) == sun).take(limits::CASCADES);
        let (matrices, layers): (Vec<_>, Vec<u32>) =
            of_sun.map(|((_, cascade), layer)| (cascade.projection * cascade.view, layer)).unzip();
        let Some((first, further)) = matrices.split_first() else {
            return view.set_sun_shadow(None);
        };
        let map = &bindings.directional_light_depth_texture;
        let mut shadow = SunShadow::new(map, *first);
        let texel_width = 2.0 / (map.width() as f32 * first.row(0).truncate().length());
        (shadow.layer, shadow.further_cascades, shadow.reversed_depth, shadow.bias) =
            (layers[0], further, true, 3.0 * texel_width);
        view.set_sun_shadow(Some(shadow))
    }
}

/// The fog of motes has no alpha and one density, so a translucent fog becomes a thinner one, and an atmosphere a grey one.
fn fog(fog: &DistanceFog) -> Option<Fog> {
    let (mut colour, alpha) = (light_colour(fog.color, 1.0), fog.color.alpha().min(1.0));
    let falloff = match fog.falloff {
        FogFalloff::Linear { start, end } => {
            motes::FogFalloff::Linear(start, start + (end - start).max(1e-3) / alpha)
        }
        FogFalloff::Exponential { density } => motes::FogFalloff::Exponential(density * alpha),
        FogFalloff::ExponentialSquared { density } => {
            motes::FogFalloff::ExponentialSquared(density * alpha.sqrt())
        }
        FogFalloff::Atmospheric { extinction, inscattering } => {
            let density = extinction.element_sum() / 3.0;
            colour *= to_vec3(inscattering / density.max(1e-9)).min(glam::Vec3::ONE);
            motes::FogFalloff::Exponential(density * alpha)
        }
    };
    (alpha > 0.0).then(|| Fog::new(colour, falloff))
}
