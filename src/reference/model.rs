//! Models and lights. Twin of `model.wgsl` and `light.wgsl` in `shaders/render/records`, and of
//! `shaders/render/draw/mesh.wgsl`.

use glam::{Mat3, Vec3, Vec4};

use super::Expander;
use crate::abi::{InstanceFrame, Particle};
use crate::compile::{CompiledLight, CompiledModel};
use crate::effect::{Pointing, Space, Vertex};
use crate::math::{
    child_key, circle_point, normalise, normalise_quat, random, rotate, rotation_arc, turns,
};
use crate::ops::Read;
use crate::{ParticleLight, Quad};

/// The random draw for a flash.
const FLASH: u32 = 0x7fff_ffe0;

impl Expander<'_> {
    /// Returns the faces of the mesh's bounding box. `p` must already be at the frame's time.
    pub(super) fn model(
        &self,
        model: &CompiledModel,
        p: &Particle,
        frame: &InstanceFrame,
    ) -> Vec<Quad> {
        if self.is_absent(p, frame) {
            return Vec::new();
        }
        let orientation = match model.pointing {
            Pointing::Orientation => normalise_quat(p.orientation.into()),
            Pointing::Forwards => rotation_arc(Vec3::X, p.velocity, Vec3::Y),
            Pointing::Backwards => rotation_arc(Vec3::X, -p.velocity, Vec3::Y),
            Pointing::Normal => rotation_arc(Vec3::Y, p.shown_normal(), Vec3::X),
        };
        let size = if model.by_width { Vec3::splat(p.size.x) } else { p.size };
        // With the world's axes, the orientation already has the instance's rotation, but a quaternion cannot mirror.
        let mirror = if self.template.space == Space::World { frame.mirror() } else { Vec3::ONE };
        let size =
            size * model.rows[0].truncate() * if model.local_axes { Vec3::ONE } else { mirror };
        let [x, y, z] = Vec3::AXES.map(|axis| match rotate(orientation, axis * size) {
            axis if self.template.space == Space::Local => frame.vector_to_world(axis),
            axis if model.local_axes => rotate(frame.rotation, axis * mirror),
            axis => axis,
        });
        let colour = self.tinted(p, if model.coloured { p.colour } else { Vec4::ONE });
        let light = match &model.varying_light {
            Some((light, _)) => self.with_context(p, frame, |cx| light.read(p, cx)),
            None => self.renderer.billboard.direction,
        };
        self.box_faces(
            &model.outline,
            self.in_world(p.position, frame),
            Mat3::from_cols(x, y, z),
            (colour, light),
            turns(p.spin),
        )
    }

    /// Returns the faces that have the corners of `outline`. `light` is the model's, and `spin` is the texture's, in turns.
    pub(super) fn box_faces(
        &self,
        outline: &[Vertex],
        centre: Vec3,
        axes: Mat3,
        (colour, light): (Vec4, Vec3),
        spin: f32,
    ) -> Vec<Quad> {
        let ([x, y, z], spin) = ([0, 1, 2].map(|nth| axes.col(nth)), circle_point(spin));
        let face = |corners: &[Vertex; 4]| {
            let normal =
                normalise(Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * corners[0].normal)
                    * if x.cross(y).dot(z) < 0.0 { -1.0 } else { 1.0 };
            let shade = (1.0 - light.length() + light.dot(normal).max(0.0)).max(0.0);
            let shade = if self.view_uniform.linear != 0 { shade } else { shade.powf(1.0 / 2.2) };
            let uvs = corners.map(|corner| spin.rotate(corner.uv - 0.5) + 0.5);
            Quad {
                corners: corners.map(|corner| centre + axes * corner.position),
                colours: [(colour.truncate() * shade).extend(colour.w); 4],
                uvs,
                next_uvs: uvs,
                blend: 0.0,
            }
        };
        outline.as_chunks().0.iter().map(face).collect()
    }

    fn is_lit(&self, p: &Particle, frame: &InstanceFrame, flashes: Vec4) -> bool {
        let periods = ((p.age(self.template.order) - frame.rewind).max(0.0) * flashes.x).min(1e9);
        match flashes.y {
            _ if flashes.x == 0.0 => true,
            ..0.0 => random(child_key(p.key, periods as u32), FLASH) < 0.5,
            share => periods.fract() < share,
        }
    }

    pub fn light(
        &self,
        light: &CompiledLight,
        p: &Particle,
        frame: &InstanceFrame,
    ) -> ParticleLight {
        let p = self.rewind_particle(*p, frame);
        let [cone_power, attenuation, flashes] = light.rows;
        let (range, specular) = self
            .with_context(&p, frame, |cx| (light.range.read(&p, cx), light.specular.read(&p, cx)));
        let local = self.template.space == Space::Local;
        let [scale, inverse] = [
            frame.effect_scale(self.template.space),
            frame.inverse_effect_scale(self.template.space),
        ];
        let lit = f32::from(!self.is_absent(&p, frame) && self.is_lit(&p, frame, flashes));
        ParticleLight {
            position: self.in_world(p.position, frame) + self.view_uniform.origin,
            range: range.max(0.0) * scale,
            direction: normalise(if local {
                frame.vector_to_world(p.velocity)
            } else {
                p.velocity
            }),
            inner_cosine: cone_power.y,
            colour: self.tinted(&p, p.colour).truncate() * cone_power.w * lit,
            outer_cosine: cone_power.z,
            specular: specular * lit,
            spot_exponent: cone_power.x,
            attenuation: attenuation.truncate() * Vec3::new(1.0, inverse, inverse * inverse),
            lit,
        }
    }
}
