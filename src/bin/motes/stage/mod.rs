//! The preview scene, which gives an effect what a game would: a floor, a sun with shadows, and a depth to fade against.

use motes::effect::{ColourSpace, Material, Renderer};
use motes::glam::camera::rh::proj::directx;
use motes::glam::{Mat4, Vec3, Vec4, vec3};
use motes::wgpu::{self, BindingResource, BufferUsages, CommandEncoder, RenderPass, TextureView};
use motes::{
    Camera, Effect, Error, Gpu, Lighting, ParticleLight, Particles, SunShadow, Target, View,
};

use crate::args::number_in;
use crate::framebuffer::{DEPTH, FullscreenPass, HDR, depth_pass, texture};

/// Texels along a side of the shadow map.
const SHADOW_SIDE: u32 = 1024;
/// The light renderers that light the stage, and the bytes that `stage.wgsl` takes of each one's buffer.
const LIGHT_LISTS: u64 = 4;
const LIGHT_LIST_BYTES: u64 = 16 + 16 * size_of::<ParticleLight>() as u64;
/// The rows of the uniform before those lists.
const ROWS: usize = 18;

#[derive(clap::Args)]
pub struct StageArgs {
    /// A scene with a floor, a step, a figure, a sun and shadows [default: none, unless a native effect is lit or soft,
    /// distorts or has decals; then night if it has lights, and otherwise day]
    #[arg(long, value_name = "STAGE")]
    stage: Option<StageChoice>,
    /// The size of the stage's unit. Its figure is 1.8 units tall
    #[arg(long, value_name = "S", default_value_t = 1.0, value_parser = number_in(1e-3, 1e6))]
    pub stage_scale: f32,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum StageChoice {
    #[default]
    None,
    Day,
    Night,
}

impl StageArgs {
    /// `has_background` is whether the user has asked for a background colour instead.
    pub fn choose(&self, effect: &Effect, has_background: bool) -> StageChoice {
        let uses_scene = |renderer: &Renderer| {
            let uses = |material: &Material| {
                material.is_lit() || material.soft.is_some() || material.distorts()
            };
            matches!(renderer, Renderer::Decal(_)) || renderer.material().is_some_and(uses)
        };
        let mut renderers = effect.templates.iter().flat_map(|template| &template.renderers);
        let is_needed = effect.colour_space == ColourSpace::Linear
            && !has_background
            && renderers.clone().any(uses_scene);
        self.stage.unwrap_or(match is_needed {
            false => StageChoice::None,
            true if renderers.any(|renderer| matches!(renderer, Renderer::Light(_))) => {
                StageChoice::Night
            }
            true => StageChoice::Day,
        })
    }
}

impl StageChoice {
    /// Without a stage, the light is white and adds up to 1 on the sun's side.
    pub fn lighting(self) -> Lighting {
        let (ambient, sunlight) = match self {
            Self::None => (Vec3::splat(0.25), Vec3::splat(0.75)),
            Self::Day => (vec3(0.26, 0.32, 0.44), vec3(1.55, 1.42, 1.22)),
            Self::Night => (vec3(0.05, 0.065, 0.11), vec3(0.28, 0.35, 0.52)),
        };
        Lighting::new(ambient, vec3(-0.62, 0.68, 0.39).normalize(), sunlight)
    }

    /// The sky's linear colours at the zenith and at the horizon.
    fn sky(self) -> [Vec3; 2] {
        match self {
            Self::Day => [vec3(0.08, 0.2, 0.58), vec3(0.3, 0.43, 0.62)],
            _ => [vec3(0.003, 0.005, 0.014), vec3(0.016, 0.022, 0.04)],
        }
    }
}

/// Where the stage stands.
#[derive(Clone, Copy)]
pub struct StageLayout {
    /// The point of the floor below the effect.
    pub origin: Vec3,
    /// The middle of the effect, and a radius that holds it.
    pub centre: Vec3,
    pub radius: f32,
    pub scale: f32,
}

impl Default for StageLayout {
    fn default() -> Self {
        Self { origin: Vec3::ZERO, centre: Vec3::ZERO, radius: 1.0, scale: 1.0 }
    }
}

pub struct Stage {
    choice: StageChoice,
    /// These have the picture's camera and then the sun's.
    passes: [FullscreenPass; 2],
    uniforms: [wgpu::Buffer; 2],
    shadow_view: View,
    shadow_map: TextureView,
}

impl Stage {
    /// Returns `None` for [`StageChoice::None`].
    pub fn new(
        gpu: &Gpu,
        particles: &mut Particles,
        choice: StageChoice,
    ) -> Result<Option<Self>, Error> {
        if choice == StageChoice::None {
            return Ok(None);
        }
        let (device, wgsl) = (&gpu.device, include_str!("stage.wgsl"));
        let uniform = wgpu::BufferDescriptor {
            label: Some("stage"),
            size: size_of::<[Vec4; ROWS]>() as u64 + LIGHT_LISTS * LIGHT_LIST_BYTES,
            usage: BufferUsages::UNIFORM | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        };
        Ok(Some(Self {
            choice,
            passes: [("draw_stage", Some(HDR)), ("draw_stage_shadow", None)]
                .map(|(entry, colour)| FullscreenPass::with_depth(device, wgsl, entry, colour)),
            uniforms: [(); 2].map(|()| device.create_buffer(&uniform)),
            shadow_view: particles.view(Target::shadow_map(DEPTH))?,
            shadow_map: texture(device, DEPTH, [SHADOW_SIDE; 2]),
        }))
    }

    /// Draws the shadow map, and prepares `view` with the stage's light.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        encoder: &mut CommandEncoder,
        (particles, view): (&mut Particles, &mut View),
        camera: &Camera,
        layout: StageLayout,
    ) -> Result<(), Error> {
        let (lighting, [zenith, horizon]) = (self.choice.lighting(), self.choice.sky());
        let spread = (layout.radius * 0.6 / layout.scale).max(1.0);
        let reach = layout.radius.max(spread * layout.scale * 2.0 + 1.5 * layout.scale) * 1.3;
        let mut sun = Camera::look_at(
            layout.centre + lighting.direction * reach * 2.0,
            layout.centre,
            [SHADOW_SIDE; 2],
        );
        sun.projection = directx::orthographic(-reach, reach, -reach, reach, 0.0, reach * 6.0);
        let mut shadow = SunShadow::new(self.shadow_map.texture(), sun.projection * sun.view);
        shadow.bias = 6.0 * reach / SHADOW_SIDE as f32;
        for (uniform, camera) in self.uniforms.iter().zip([camera, &sun]) {
            let to_clip = camera.projection * camera.view;
            let matrices = [to_clip, to_clip.as_dmat4().inverse().as_mat4(), shadow.to_clip];
            let rest = [
                layout.origin.extend(layout.scale),
                lighting.direction.extend(shadow.bias),
                lighting.colour.extend(spread),
                lighting.ambient.extend(reach * 7.0),
                zenith.extend(0.0),
                horizon.extend(0.0),
            ];
            let bytes =
                [bytemuck::cast_slice::<Mat4, u8>(&matrices), bytemuck::cast_slice(&rest)].concat();
            gpu.queue.write_buffer(uniform, 0, &bytes);
        }

        particles.prepare(encoder, &mut self.shadow_view, &sun)?;
        let mut pass = depth_pass(encoder, &self.shadow_map);
        self.passes[1].draw(&mut pass, &[self.uniforms[1].as_entire_binding()]);
        particles.draw(&mut pass, &self.shadow_view)?;
        drop(pass);

        view.set_sun_shadow(Some(shadow))?;
        particles.prepare(encoder, view, camera)?;
        let first_list = size_of::<[Vec4; ROWS]>() as u64;
        encoder.clear_buffer(&self.uniforms[0], first_list, None);
        for (lights, nth) in view.lights().zip(0..LIGHT_LISTS) {
            let bytes = LIGHT_LIST_BYTES.min(lights.size());
            encoder.copy_buffer_to_buffer(
                lights,
                0,
                &self.uniforms[0],
                first_list + nth * LIGHT_LIST_BYTES,
                bytes,
            );
        }
        Ok(())
    }

    /// Draws the stage's colour and depth.
    pub fn draw(&self, pass: &mut RenderPass) {
        self.passes[0].draw(
            pass,
            &[self.uniforms[0].as_entire_binding(), BindingResource::TextureView(&self.shadow_map)],
        );
    }
}
