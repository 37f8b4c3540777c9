//! The names that expressions and custom code can read. Twin: `shaders/ops/inputs.wgsl`.

use glam::{Mat4, Quat, Vec3, Vec4, vec4};

use super::attributes::attribute_at;
use super::parameters::{ParameterKind, ParameterPlace};
use super::{Context, Globals};
use crate::abi::attribute::*;
use crate::abi::{Attributes, Particle};
use crate::effect::Space;
use crate::math::{child_key, normalise, random4, rotate};
use crate::wgsl::WgslValue;

/// Something that has a name in an expression.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Input {
    /// An index into [`BUILT_INS`].
    BuiltIn(usize),
    /// A declared attribute, whose first number is at `place` in the particle's declared rows.
    Attribute {
        place: u32,
        size: u32,
    },
    Parameter(ParameterPlace),
}

/// What an input depends on. Each kind allows less than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Dependence {
    /// Only on the particle's age and its own random numbers, so that its birth can be replayed.
    Repeatable,
    /// Also on the present moment, so that only its last step can be replayed.
    Present,
    /// On the step itself, or on where the instance is in it.
    Step,
    /// On the particle's state, which only some values have.
    Particle,
}

/// The ways in which a value can vary.
#[derive(Clone, Copy, Default)]
pub(super) struct Variation {
    /// Alike for all of an instance's particles.
    pub over_time: bool,
    /// By numbers that each particle keeps for life.
    pub between_particles: bool,
    /// In both ways at once, as a particle's age does.
    pub with_particle_state: bool,
}

impl Variation {
    pub fn or(self, other: Self) -> Self {
        Self {
            over_time: self.over_time || other.over_time,
            between_particles: self.between_particles || other.between_particles,
            with_particle_state: self.with_particle_state || other.with_particle_state,
        }
    }
}

pub(crate) struct BuiltIn {
    pub name: &'static str,
    size: u32,
    dependence: Dependence,
    reads: Attributes,
    /// WGSL in which `p` and `cx` are in scope, and `DRAW` stands for the value's random draw.
    wgsl: &'static str,
    read: fn(&Particle, &Context, u32) -> Vec4,
}

/// A row's Rust gives an `f32`, a `Vec3` or a `Vec4`.
macro_rules! built_ins {
    (|$p:ident, $cx:ident, $draw:ident| $($name:ident: $size:literal, $dependence:ident, $reads:expr, $wgsl:literal, $read:expr;)*) => {
        #[allow(unused_variables, reason = "most inputs need only one of the three")]
        pub(crate) const BUILT_INS: &[BuiltIn] = &[$(BuiltIn {
            name: stringify!($name),
            size: $size,
            dependence: Dependence::$dependence,
            reads: $reads,
            wgsl: $wgsl,
            read: |$p, $cx, $draw| IntoRow::row($read),
        }),*];
    };
}

const NOTHING: Attributes = Attributes::NONE;

built_ins! { |p, cx, draw|
    age: 1, Repeatable, NOTHING, "cx.age", cx.age;
    life: 1, Repeatable, NOTHING, "cx.life", cx.life;
    seed: 1, Repeatable, NOTHING, "particle_random(cx)", cx.particle_random();
    traits: 4, Repeatable, NOTHING, "random_row(cx.particle_key, DRAW)", random_row(cx.particle_key, draw);
    time: 1, Present, NOTHING, "cx.time", cx.time;
    dt: 1, Step, NOTHING, "cx.dt", cx.dt;
    random: 4, Step, NOTHING, "random_row(cx.step_key, DRAW)", random_row(cx.step_key, draw);
    camera: 3, Step, NOTHING, "authored_camera()", cx.globals.authored_point(cx.globals.inputs.instance_data.camera);
    position: 3, Particle, POSITION, "authored_position(p.position)", cx.globals.authored_position(p.position);
    velocity: 3, Particle, VELOCITY, "authored_motion(p.velocity)", cx.globals.authored_motion(p.velocity);
    speed: 1, Particle, VELOCITY, "length(authored_motion(p.velocity))", cx.globals.authored_motion(p.velocity).length();
    colour: 4, Particle, COLOUR, "p.colour", p.colour;
    birth_colour: 4, Particle, BIRTH_COLOUR, "p.birth_colour", p.birth_colour;
    size: 3, Particle, SIZE, "p.size", p.size;
    spin: 1, Particle, SPIN, "degrees(p.spin)", p.spin.to_degrees();
    spin_radians: 1, Particle, SPIN, "p.spin", p.spin;
    mass: 1, Particle, MASS, "p.mass", p.mass;
    lifetime: 1, Particle, LIFETIME, "p.lifetime", p.lifetime;
    index: 1, Particle, NOTHING, "f32(p.number)", p.number as f32;
    distance: 1, Particle, DISTANCE, "p.distance", p.distance;
    birth_position: 3, Particle, Attributes::union(&[BIRTH_POSITION, POSITION]), "authored_birth_position(p)", cx.globals.authored_birth_position(p);
    birth_normal: 3, Particle, BIRTH_NORMAL, "normalise(authored_motion(p.birth_normal))", normalise(cx.globals.authored_motion(p.birth_normal));
    surface_position: 3, Particle, SURFACE_POSITION, "authored_instance_point(p.surface_position)", cx.globals.authored_instance_point(p.surface_position);
    surface_normal: 3, Particle, SURFACE_NORMAL, "authored_instance_vector(p.surface_normal)", cx.globals.authored_instance_vector(p.surface_normal);
    surface_velocity: 3, Particle, SURFACE_VELOCITY, "authored_instance_vector(p.surface_velocity)", cx.globals.authored_instance_vector(p.surface_velocity);
    surface_colour: 4, Particle, SURFACE_COLOUR, "p.surface_colour", p.surface_colour;
    surface_uv: 2, Particle, Attributes::union(&[SURFACE_U, SURFACE_V]), "vec2f(p.surface_u, p.surface_v)", vec4(p.surface_u, p.surface_v, 0.0, 0.0);
}

/// Pads a value to four numbers with zeros.
trait IntoRow {
    fn row(self) -> Vec4;
}

impl IntoRow for f32 {
    fn row(self) -> Vec4 {
        Vec4::ZERO.with_x(self)
    }
}

impl IntoRow for Vec3 {
    fn row(self) -> Vec4 {
        self.extend(0.0)
    }
}

impl IntoRow for Vec4 {
    fn row(self) -> Vec4 {
        self
    }
}

fn random_row(key: u32, draw: u32) -> Vec4 {
    random4(child_key(key, draw), 0)
}

/// The WGSL type of one to four numbers.
pub(super) fn type_of_size(size: u32) -> &'static str {
    ["f32", "vec2f", "vec3f", "vec4f"][size as usize - 1]
}

/// The swizzle of `size` numbers from the lane of `place` on.
pub(super) fn swizzle(place: u32, size: u32) -> &'static str {
    &"xyzw"[place as usize % 4..][..size as usize]
}

/// Pads WGSL that gives `size` numbers to a `vec4f`.
pub(super) fn padded(wgsl: &str, size: u32) -> String {
    format!("vec4f({wgsl}{})", ", 0.0".repeat(4 - size as usize))
}

impl Input {
    pub fn built_in(name: &str) -> Option<Self> {
        BUILT_INS.iter().position(|known| known.name == name).map(Self::BuiltIn)
    }

    /// How many numbers the input has. A transform counts as its first column.
    pub fn size(self) -> u32 {
        match self {
            Self::BuiltIn(index) => BUILT_INS[index].size,
            Self::Attribute { size, .. } => size,
            Self::Parameter(parameter) => parameter.kind.numbers().min(4) as u32,
        }
    }

    pub fn dependence(self) -> Dependence {
        match self {
            Self::BuiltIn(index) => BUILT_INS[index].dependence,
            Self::Attribute { .. } => Dependence::Particle,
            Self::Parameter(ParameterPlace { in_world: true, .. }) => Dependence::Step,
            Self::Parameter(_) => Dependence::Present,
        }
    }

    pub(super) fn variation(self) -> Variation {
        let is_any_of =
            |names: &[&str]| names.iter().any(|name| Self::built_in(name) == Some(self));
        let over_time = matches!(self, Self::Parameter(_)) || is_any_of(&["time", "dt", "camera"]);
        let between_particles = is_any_of(&["seed", "traits", "index"]);
        Variation {
            over_time,
            between_particles,
            with_particle_state: !over_time && !between_particles,
        }
    }

    pub fn reads(self) -> Attributes {
        match self {
            Self::BuiltIn(index) => BUILT_INS[index].reads,
            Self::Attribute { place, .. } => Attributes::declared(place / 4),
            Self::Parameter(_) => NOTHING,
        }
    }

    pub(super) fn wgsl_type(self) -> &'static str {
        match self {
            Self::Parameter(ParameterPlace { kind: ParameterKind::Transform, .. }) => "mat4x4f",
            _ => type_of_size(self.size()),
        }
    }

    /// Returns the WGSL that reads the input, where `p` and `cx` are in scope.
    pub fn wgsl(self, draw: u32) -> String {
        match self {
            Self::BuiltIn(index) => BUILT_INS[index].wgsl.replace("DRAW", &format!("{draw}u")),
            Self::Attribute { place, size } => {
                format!("p.declared_{}.{}", place / 4, swizzle(place, size))
            }
            Self::Parameter(ParameterPlace { first, kind, in_world }) => match (kind, in_world) {
                (ParameterKind::Transform, _) => {
                    format!("transform_parameter({first}u, {in_world})")
                }
                (ParameterKind::Point, true) => {
                    format!("authored_world_point(parameter_row({first}u).xyz)")
                }
                (ParameterKind::Direction, true) => {
                    format!("authored_vector(parameter_row({first}u).xyz)")
                }
                _ => format!("parameter_row({first}u).{}", swizzle(0, self.size())),
            },
        }
    }

    /// Reads any input but a transform. The numbers beyond its size mean nothing.
    pub(super) fn read_row(self, p: &Particle, cx: &Context, draw: u32) -> Vec4 {
        match self {
            Self::BuiltIn(index) => (BUILT_INS[index].read)(p, cx, draw),
            Self::Attribute { place, .. } => attribute_at(p.declared(), place),
            Self::Parameter(ParameterPlace { first, kind, in_world }) => {
                let row = cx.globals.parameter_row(first);
                match (kind, in_world) {
                    (ParameterKind::Point, true) => {
                        cx.globals.authored_world_point(row.truncate()).row()
                    }
                    (ParameterKind::Direction, true) => {
                        cx.globals.authored_vector(row.truncate()).row()
                    }
                    _ => row,
                }
            }
        }
    }

    pub(super) fn read(self, p: &Particle, cx: &Context, draw: u32) -> WgslValue {
        match self {
            Self::Parameter(ParameterPlace { first, kind: ParameterKind::Transform, in_world }) => {
                let matrix = cx.globals.transform_parameter(first, in_world);
                WgslValue::composite([0, 1, 2, 3].map(|column| matrix.col(column).into()))
            }
            _ => WgslValue::floats(self.size(), self.read_row(p, cx, draw)),
        }
    }
}

/// These convert to the space that the author's numbers are in. At birth that is the emitter's instance or parent, and the
/// particle has not left it yet.
impl Globals<'_> {
    /// Converts a position of the particle's own.
    pub(super) fn authored_position(&self, position: Vec3) -> Vec3 {
        if self.birth.is_some() { position } else { self.in_effect_space(position) }
    }

    /// Converts a vector of the particle's own.
    pub(super) fn authored_motion(&self, v: Vec3) -> Vec3 {
        if self.birth.is_some() { v } else { self.in_effect_axes(v) }
    }

    fn authored_birth_position(&self, p: &Particle) -> Vec3 {
        if self.birth.is_some() { p.position } else { self.in_effect_space(p.birth_position) }
    }

    fn keeps_instance_axes(&self) -> bool {
        self.birth.is_some() || matches!(self.space, Space::World | Space::Local)
    }

    fn authored_instance_point(&self, point: Vec3) -> Vec3 {
        if self.keeps_instance_axes() {
            point
        } else {
            self.in_effect_space(self.instance_point(point))
        }
    }

    fn authored_instance_vector(&self, v: Vec3) -> Vec3 {
        if self.keeps_instance_axes() { v } else { self.instance_direction(v) }
    }

    /// Converts a point of simulation space.
    fn authored_point(&self, point: Vec3) -> Vec3 {
        let point =
            if self.space == Space::Local { self.frame.point_to_local(point) } else { point };
        self.birth
            .map_or_else(|| self.in_effect_space(point), |birth| birth.pose.point_to_local(point))
    }

    /// Converts a vector of the world.
    fn authored_vector(&self, v: Vec3) -> Vec3 {
        let v = if self.space == Space::Local { self.frame.vector_to_local(v) } else { v };
        self.birth.map_or_else(|| self.in_effect_axes(v), |birth| birth.pose.vector_to_local(v))
    }

    fn authored_world_point(&self, point: Vec3) -> Vec3 {
        self.authored_point(point - self.frame.origin)
    }

    pub(super) fn parameter_row(&self, first: usize) -> Vec4 {
        let parameters = &self.inputs.instance_data.parameters;
        [0, 1, 2, 3].map(|lane| parameters[(first + lane).min(parameters.len() - 1)]).into()
    }

    fn transform_parameter(&self, first: usize, in_world: bool) -> Mat4 {
        let [origin, rotation, scale] = [0, 3, 7].map(|offset| self.parameter_row(first + offset));
        let [x, y, z] = Vec3::AXES.map(|axis| {
            let turned = rotate(Quat::from_vec4(rotation), axis * scale.truncate());
            if in_world { self.authored_vector(turned) } else { turned }.row()
        });
        let origin =
            if in_world { self.authored_world_point(origin.truncate()) } else { origin.truncate() };
        Mat4::from_cols(x, y, z, origin.extend(1.0))
    }
}
