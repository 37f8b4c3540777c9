//! Twin of `shaders/fields.wgsl`.

use glam::{Quat, Vec3, Vec3Swizzles, Vec4, vec3};

use super::forces::exert;
use super::value::{Constants, Moment};
use crate::abi::{FieldState, InstanceFrame, Particle};
use crate::compile::{Bound, CompiledField, CompiledTemplate};
use crate::effect::{Anchor, Space};
use crate::math::{euler, rotate};

/// What fields do to a particle in a step.
#[derive(Clone, Copy, Default)]
pub(super) struct Change {
    pub push: Vec3,
    pub shift: Vec3,
    pub shake: Vec3,
}

impl Change {
    fn map(self, f: impl Fn(Vec3) -> Vec3) -> Self {
        Self { push: f(self.push), shift: f(self.shift), shake: f(self.shake) }
    }
}

/// A particle in the world's axes, before the step.
pub(super) struct Body {
    origin: Vec3,
    position: Vec3,
    velocity: Vec3,
    change: Change,
}

impl FieldState {
    /// Reads one of the host's fields, `seconds` after it was added.
    pub fn of_world(felt: &CompiledField, constants: &[Vec4], seconds: f32) -> Self {
        let m = Moment { time: seconds, ..Moment::default() };
        Self::read(felt, Constants(constants, &Default::default()), &m, seconds)
    }

    /// What `src/sim/calls.rs` writes as a constructor.
    pub(super) fn read(
        felt: &CompiledField,
        constants: Constants,
        m: &Moment,
        seconds: f32,
    ) -> Self {
        let m = &felt.timeline.map_or(*m, |at| on_timeline(m, constants.get(at), seconds));
        let triple = |triple| constants.triple(triple, m);
        Self {
            rotation: felt.angles.map_or(Quat::IDENTITY, |angles| euler(triple(angles))),
            position: triple(felt.position),
            strength: constants.number(felt.strength, m),
            vector: felt.sums.map_or(triple(felt.vector), |sums| {
                let steady = triple(felt.vector) * seconds;
                [0, 1, 2]
                    .map(|axis| {
                        sums[axis].map_or(steady[axis], |at| integral(constants, at, seconds))
                    })
                    .into()
            }),
            law: felt.law as u32,
            numbers: triple(felt.numbers),
            carries: felt.carries.into(),
            extent: triple(felt.extent),
            bound: felt.bound as u32,
            points: felt.points,
            first_vector: felt.first_vector,
            falloff: constants.number(felt.falloff, m),
            spare: 0,
            anchor: felt.anchor as u32,
            turned: felt.angles.is_some().into(),
            channels: felt.channels,
            draw: felt.draw,
            padding: [0; 2],
        }
    }

    fn unturned(&self, v: Vec3) -> Vec3 {
        if self.turned != 0 { rotate(self.rotation.conjugate(), v) } else { v }
    }

    fn to_field(self, pose: &InstanceFrame, v: Vec3) -> Vec3 {
        self.unturned(if self.anchor == Anchor::Instance as u32 {
            pose.vector_to_local(v)
        } else {
            v
        })
    }

    fn to_world(self, pose: &InstanceFrame, v: Vec3) -> Vec3 {
        let v = if self.turned != 0 { rotate(self.rotation, v) } else { v };
        if self.anchor == Anchor::Instance as u32 { pose.vector_to_world(v) } else { v }
    }
}

fn on_timeline(m: &Moment, timeline: Vec4, seconds: f32) -> Moment {
    let time = (seconds * timeline.y).floor() * -timeline.x + seconds;
    Moment { time: time.clamp(0.0, timeline.x), ..*m }
}

fn integral(constants: Constants, at: u32, seconds: f32) -> f32 {
    let span = constants.get(at);
    let laps = (seconds * span.y).floor();
    let within = laps * -span.x + seconds;
    let sum =
        laps * span.z + constants.linear_value(at + 1, CompiledField::INTEGRAL_PIECES, within);
    (within - span.x).max(0.0) * span.w + sum
}

/// 1 inside a region, and 0 from `falloff` outside it.
pub(super) fn weight(bound: u32, extent: Vec3, falloff: f32, p: Vec3) -> f32 {
    let boxed = p.abs() - extent.abs();
    let excess = match bound {
        _ if bound == Bound::None as u32 => return 1.0,
        _ if bound == Bound::Sphere as u32 => Vec3::X * (p.length() - extent.x.abs()),
        _ if bound == Bound::Cylinder as u32 => {
            vec3(p.xz().length() - extent.x.abs(), boxed.y, 0.0)
        }
        _ => boxed,
    };
    let width = falloff.max(extent.length() * 1e-3).max(1e-9);
    (1.0 - excess.max(Vec3::ZERO).length() / width).clamp(0.0, 1.0)
}

impl Body {
    /// `shake` is what the same fields gave the particle in the last step.
    pub fn of(p: &Particle, shake: Vec3, space: Space, pose: &InstanceFrame) -> Self {
        let (position, change) = (p.position - shake, Change::default());
        if space != Space::Local {
            return Self { origin: Vec3::ZERO, position, velocity: p.velocity, change };
        }
        let [position, velocity] = [position, p.velocity].map(|v| pose.vector_to_world(v));
        Self { origin: pose.translation, position, velocity, change }
    }

    pub fn feel(&mut self, m: &Moment, pose: &InstanceFrame, field: &FieldState, grids: &[Vec4]) {
        let anchored = field.anchor != Anchor::World as u32;
        let origin = self.origin - if anchored { pose.translation } else { Vec3::ZERO };
        let p = field.to_field(pose, origin + self.position + self.change.shift)
            - field.unturned(field.position);
        let v = field.to_field(pose, self.velocity + self.change.push);
        let strength = field.strength * weight(field.bound, field.extent, field.falloff, p);
        let change =
            exert(field, grids, m, pose.length, p, v, strength).map(|v| field.to_world(pose, v));
        self.change.push += change.push;
        self.change.shift += change.shift;
        self.change.shake += change.shake;
    }

    /// Gives a particle what its fields have done, and returns its drift and its new shake.
    pub fn settle(
        &self,
        p: &mut Particle,
        shake: Vec3,
        template: &CompiledTemplate,
        m: &Moment,
        pose: &InstanceFrame,
    ) -> (Vec3, Vec3) {
        let mut change = self.change;
        if template.space == Space::Local {
            change = change.map(|v| pose.vector_to_local(v));
        }
        let moves = f32::from(!p.stays_put(template.order));
        let moved = (change.shift + change.shake - shake) * moves;
        p.velocity += change.push;
        p.position += moved;
        (moved / m.dt.max(1e-9), change.shake * moves)
    }
}
