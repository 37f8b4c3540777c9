//! What both engines report.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::abi::{InspectedQuad, InstanceFrame, Particle};
use crate::compile::CompiledEffect;
use crate::effect::Space;

/// One particle after its last step. Its colour and size include the factors of its burst or emitter
/// settings, but not its instance's tint and size.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParticleState {
    /// The index of its template in the effect.
    pub template: usize,
    /// Which copy of the template it is in, if the template is [carried](crate::effect::Cargo), or else 0.
    pub copy: usize,
    /// The index of its emitter in the effect.
    pub emitter: usize,
    /// How many particles that emitter had emitted before it.
    pub number: u32,
    /// Whether it carries an emitter, or anything else.
    pub carrier: bool,
    /// In the world, or for a template in [`Local`](Space::Local) space, in the instance's space.
    pub position: Vec3,
    /// Units per second, in the same space.
    pub velocity: Vec3,
    /// RGBA, in the effect's [`ColourSpace`](crate::effect::ColourSpace).
    pub colour: Vec4,
    /// Full width and height.
    pub size: Vec2,
    /// Its size along Z, for meshes and collisions.
    pub depth: f32,
    /// How its mesh is turned.
    pub orientation: Quat,
    /// Its rotation as a billboard, in radians.
    pub spin: f32,
    /// Its cell of the renderer's sheet.
    pub cell: u32,
    /// Seconds of its life used.
    pub age: f32,
    /// Seconds of its life in all.
    pub lifetime: f32,
    /// The numbers of its template's attributes, one after another, and then zeros.
    /// [`Controls::attributes`](crate::Controls::attributes) says where each is.
    pub attributes: [f32; crate::limits::ATTRIBUTE_NUMBERS],
}

impl ParticleState {
    /// The living particles of an effect's populations, in order of template, copy, emitter and birth.
    pub(crate) fn list<'a>(
        effect: &CompiledEffect,
        frame: &InstanceFrame,
        populations: impl Iterator<Item = &'a [Particle]>,
    ) -> Vec<Self> {
        let mut states = Vec::new();
        for ((index, copy), particles) in effect.copies().into_iter().zip(populations) {
            let template = &effect.templates[index];
            let origin = if template.space == Space::Local { Vec3::ZERO } else { frame.origin };
            let size_of = |p: &Particle| {
                p.size * p.size_factor * p.spawn_tint.size() * frame.effect_scale(template.space)
            };
            states.extend(particles.iter().filter(|p| p.lingering == 0).map(|p| Self {
                template: index,
                copy,
                emitter: template.emitter_indices[p.emitter as usize],
                number: p.number,
                carrier: template.carries(p.emitter),
                position: origin + p.position,
                velocity: p.velocity,
                colour: p.colour * p.spawn_tint.tint(),
                size: size_of(p).truncate(),
                depth: size_of(p).z,
                orientation: p.orientation,
                spin: p.spin + p.spin_offset,
                cell: p.cell,
                age: if p.awaits_step != 0 { 0.0 } else { p.age(template.order) },
                lifetime: p.lifetime,
                attributes: template.attributes.report(p, origin),
            }));
        }
        states.sort_unstable_by_key(|state| {
            (state.template, state.copy, state.emitter, state.number)
        });
        states
    }
}

/// A particle of a template with a [`Light`](crate::effect::Light), in the world. This is also its
/// layout in [`View::lights`](crate::View::lights).
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[non_exhaustive]
pub struct ParticleLight {
    /// Where it is.
    pub position: Vec3,
    /// How far it reaches.
    pub range: f32,
    /// Its unit velocity, or zero.
    pub direction: Vec3,
    /// The cosine of half a spot light's inner angle. For a point light, −1.
    pub inner_cosine: f32,
    /// The particle's colour, encoded for the view's target, times the light's power.
    pub colour: Vec3,
    /// The cosine of half the outer angle.
    pub outer_cosine: f32,
    /// The colour of highlights.
    pub specular: Vec3,
    /// The exponent of its falloff between the two angles.
    pub spot_exponent: f32,
    /// The light is divided by `x + y · d + z · d²` at a distance `d`.
    pub attenuation: Vec3,
    /// 1, or 0 while it is hidden or between flashes. Both colours are then black.
    pub lit: f32,
}

/// A billboard, a part of a strip, or a face of the box that holds a mesh. Its corners
/// are top left, top right, bottom left and bottom right. A trail's top is towards its head.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quad {
    /// In world space.
    pub corners: [Vec3; 4],
    /// Texture coordinates, with v running down.
    pub uvs: [Vec2; 4],
    /// The texture coordinates of the cell that the picture is fading into.
    pub next_uvs: [Vec2; 4],
    /// How far the fade has gone, from 0 to 1.
    pub blend: f32,
    /// RGBA, as it is blended.
    pub colours: [Vec4; 4],
}

impl Quad {
    /// Whether it is a collapsed segment that its trail does not use at present.
    pub(crate) fn is_spare(&self) -> bool {
        self.corners[..2] == self.corners[2..]
    }
}

/// A box along the world's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// Its least corner.
    pub min: Vec3,
    /// Its greatest corner.
    pub max: Vec3,
}

/// Totals over all of an engine's instances.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Particles alive, including carriers, and trails that have outlived their particles.
    pub live: u64,
    /// Births that quotas have refused so far.
    pub dropped: u64,
    /// Events that triggers' [capacities](crate::effect::Trigger::capacity) have refused so far.
    pub lost_events: u64,
}

impl InspectedQuad {
    pub fn quad(&self) -> Quad {
        Quad {
            corners: self.positions.map(Vec4::truncate),
            uvs: self.uvs.map(|uv| uv.xy()),
            next_uvs: self.uvs.map(|uv| uv.zw()),
            blend: self.blend,
            colours: self.colours,
        }
    }
}
