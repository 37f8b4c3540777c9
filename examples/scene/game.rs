//! The game, which makes all the calls to motes.

use motes::effect::{Collider, Solid};
use motes::glam::{Quat, Vec2, Vec3, camera::rh::proj::directx, vec2, vec3};
use motes::{
    Camera, ColliderId, EffectId, Fog, FogFalloff, Gpu, Library, Lighting, LoadOptions, Memory,
    Particles, Phase, PointLight, Selection, SunShadow, Target, Transform, View, wgpu,
};

use crate::Result;
use crate::renderer::{self, Block, Renderer};

/// Where the camera starts, and how fast it orbits, in radians per second.
const EYE: Vec3 = vec3(0.0, 6.5, 10.0);
const ORBIT: f32 = 0.2;

/// The ground, two walls, and a crate that slides to and fro.
const BLOCKS: [Block; 4] = [
    Block {
        centre: vec3(0.0, -0.5, 0.0),
        size: vec3(400.0, 1.0, 400.0),
        colour: vec3(0.25, 0.27, 0.22),
    },
    Block {
        centre: vec3(-4.0, 1.5, -1.0),
        size: vec3(1.0, 3.0, 5.0),
        colour: vec3(0.6, 0.55, 0.5),
    },
    Block { centre: vec3(3.0, 1.0, -3.0), size: vec3(5.0, 2.0, 1.0), colour: vec3(0.6, 0.55, 0.5) },
    Block { centre: vec3(1.0, 0.6, 3.0), size: vec3(1.2, 1.2, 1.2), colour: vec3(0.6, 0.25, 0.1) },
];

pub struct Game {
    renderer: Renderer,
    particles: Particles,
    view: View,
    /// The particles as the sun sees them.
    shadow_view: View,
    blast: EffectId,
    blocks: [Block; 4],
    colliders: Vec<ColliderId>,
    camera: Camera,
    seconds: f32,
}

impl Game {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Result<Self> {
        let mut particles = Particles::new(&gpu.device, &gpu.queue)?;
        let target = Target::new(format)
            .with_samples(renderer::SAMPLES)
            .with_reversed_depth(renderer::DEPTH);
        let mut view = particles.view(target.with_scene_depth(renderer::SAMPLES).with_fog())?;
        view.set_lighting(Some(Lighting::new(
            renderer::AMBIENT,
            renderer::SUN,
            renderer::SUNLIGHT,
        )))?;
        view.set_lights(&[PointLight::new(renderer::LAMP, renderer::LAMPLIGHT, 30.0)])?;
        view.set_fog(Some(Fog::new(
            renderer::FOG,
            FogFalloff::Exponential(renderer::FOG_DENSITY),
        )))?;

        let renderer = Renderer::new(&gpu.device, format);
        let sun = renderer::sun_camera();
        let mut shadow = SunShadow::new(&renderer.shadow_map, sun.projection * sun.view);
        shadow.reversed_depth = true;
        view.set_sun_shadow(Some(shadow))?;
        let shadow_view = particles
            .view(Target::shadow_map(renderer::DEPTH).with_reversed_depth(renderer::DEPTH))?;

        let files = Memory::default()
            .with("blast.ron", include_bytes!("blast.ron"))
            .with("shower.ron", include_bytes!("shower.ron"))
            .with("pavilion.obj", include_bytes!("pavilion.obj"));
        let library = Library::from_resources(files, &LoadOptions::default());
        let shower = particles.add(&library.effect("shower")?)?;
        particles.spawn(shower, Transform::at(vec3(4.5, 0.0, 0.5)))?;
        let blast = particles.add(&library.effect("blast")?)?;
        particles.fire(blast, Transform::IDENTITY, None)?;
        // These overlap each other and the explosions. The view draws them all from far to near.
        for (name, position) in [("campfire", vec3(1.0, 0.0, 0.5)), ("snow", Vec3::ZERO)] {
            let effect = particles.add(&Library::builtin().effect(name)?)?;
            particles.spawn(effect, Transform::at(position))?;
        }

        let mut colliders = Vec::new();
        for Block { centre, size, .. } in BLOCKS {
            let mut collider = Collider::default();
            (collider.shape, collider.position, collider.friction) =
                (Solid::Box { size }, centre, 0.6);
            colliders.push(particles.add_collider(&collider)?);
        }
        let camera = Camera::look_at(EYE, Vec3::Y, [1, 1]);
        Ok(Self {
            renderer,
            particles,
            view,
            shadow_view,
            blast,
            blocks: BLOCKS,
            colliders,
            camera,
            seconds: 0.0,
        })
    }

    pub fn resize(&mut self, gpu: &Gpu, size: [u32; 2]) -> Result<()> {
        let projection =
            directx::perspective_infinite_reverse(0.8, size[0] as f32 / size[1] as f32, 0.1);
        self.camera = Camera::new(self.camera.view, projection, size);
        self.renderer.resize(&gpu.device, size);
        // The view fades smoke near the depth buffer.
        Ok(self.view.set_scene_depth(&self.renderer.depth)?)
    }

    /// Sets off an explosion on the ground under a pixel.
    pub fn click(&mut self, pixel: Vec2) -> Result<()> {
        let clip = (pixel / Vec2::from(self.camera.viewport.map(|side| side as f32)) - 0.5)
            * vec2(2.0, -2.0);
        let eye = self.camera.view.inverse().w_axis.truncate();
        let ray =
            (self.camera.projection * self.camera.view).inverse().project_point3(clip.extend(0.1))
                - eye;
        if ray.y < 0.0 {
            self.particles.fire(self.blast, Transform::at(eye - ray * (eye.y / ray.y)), None)?;
        }
        Ok(())
    }

    pub fn frame(&mut self, gpu: &Gpu, output: &wgpu::Texture, dt: f32) -> Result<()> {
        self.seconds += dt;
        self.blocks[3].centre.x = 1.0 + 3.0 * (0.7 * self.seconds).sin();
        self.particles.move_collider(self.colliders[3], self.blocks[3].centre, Quat::IDENTITY)?;

        // Sparks bounce off the last frame's depth, so this takes the camera before it moves on.
        self.particles.set_scene_depth(Some((&self.renderer.depth, &self.camera)))?;
        let eye = Quat::from_rotation_y(ORBIT * self.seconds) * EYE;
        self.camera.view = Camera::look_at(eye, Vec3::Y, self.camera.viewport).view;

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.particles.update(&mut encoder, dt)?;
        self.particles.prepare(&mut encoder, &mut self.view, &self.camera)?;
        self.particles.prepare(&mut encoder, &mut self.shadow_view, &renderer::sun_camera())?;

        self.renderer.begin_frame(&gpu.queue, &self.camera, &self.blocks);
        let mut pass = self.renderer.shadow_pass(&mut encoder);
        self.particles.draw(&mut pass, &self.shadow_view)?;
        drop(pass);
        let mut pass = self.renderer.opaque_pass(&mut encoder);
        self.particles.draw_only(&mut pass, &self.view, Selection::ALL.phase(Phase::Opaque))?;
        drop(pass);
        let output = output.create_view(&Default::default());
        let mut pass = self.renderer.blended_pass(&mut encoder, &output);
        self.particles.draw_only(&mut pass, &self.view, Selection::ALL.phase(Phase::Blended))?;
        drop(pass);
        self.particles.distort(&mut encoder, &mut self.view, &output)?;
        gpu.queue.submit([encoder.finish()]);
        Ok(())
    }
}
