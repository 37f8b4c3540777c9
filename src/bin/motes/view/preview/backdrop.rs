//! Runs `backdrop.wgsl`.

use motes::glam::{Vec3, Vec4};
use motes::wgpu::{self, BufferUsages, TextureView};
use motes::{Camera, Gpu};

use super::Orbit;
use crate::framebuffer::{FullscreenPass, HDR};

pub struct Backdrop {
    pass: FullscreenPass,
    uniform: wgpu::Buffer,
}

/// The side of the grid's smallest squares, and their opacity. They fade as the next size takes over.
pub fn grid_scale(orbit: &Orbit) -> (f32, f32) {
    let decades = (orbit.distance / 4.0).log10();
    (10f32.powf(decades.floor()), 1.0 - (decades - decades.floor()).powi(2))
}

impl Backdrop {
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        Self {
            pass: FullscreenPass::new(
                device,
                include_str!("backdrop.wgsl"),
                "draw_backdrop",
                format,
                false,
            ),
            uniform: device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("backdrop"),
                size: size_of::<[Vec4; 5]>() as u64,
                usage: BufferUsages::UNIFORM | BufferUsages::COPY_DST,
                mapped_at_creation: false,
            }),
        }
    }

    /// `colour` is sRGB.
    pub fn draw(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        target: &TextureView,
        orbit: &Orbit,
        colour: Vec3,
    ) {
        let (texture, [right, up, back]) = (target.texture(), orbit.axes());
        let tan_up = (Camera::FIELD_OF_VIEW / 2.0).tan();
        let tan_right = tan_up * texture.width() as f32 / texture.height() as f32;
        let (side, strength) = grid_scale(orbit);
        let rows = [
            orbit.eye().extend(side),
            (-back).extend(orbit.distance * 3.0 + orbit.eye().y.abs()),
            (right * tan_right).extend(strength),
            (up * tan_up).extend(0.0),
            colour.extend((texture.format() == HDR).into()),
        ];
        gpu.queue.write_buffer(&self.uniform, 0, bytemuck::cast_slice(&rows));
        self.pass.run(encoder, &[self.uniform.as_entire_binding()], target);
    }
}
