//! Sets an attribute, or changes it at a rate.
//! Twin: `shaders/ops/affectors/set.wgsl`.

use std::sync::Arc;

use crate::abi::Attributes;
use crate::diagnostics::suggestion;
use crate::effect::Numbers;
use crate::ops::attributes::{attribute_at, set_attribute_at};
use crate::ops::inputs::Input;
use crate::ops::prelude::*;
use crate::ops::{Argument, CompileError, Op, Read};

/// Something of a particle that users can write. A spin is in radians.
#[derive(Clone, Copy, Debug)]
pub(super) enum Writable {
    Position,
    Velocity,
    /// The first `size` channels of the colour.
    Colour {
        size: u32,
    },
    /// The same channels of both the colour and the birth colour, so that a `Colour` affector multiplies the result.
    ColourAndBirthColour {
        size: u32,
    },
    Size,
    Spin,
    Mass,
    Attribute {
        place: u32,
        size: u32,
    },
}

const BUILT_IN: [(&str, Writable); 6] = [
    ("position", Writable::Position),
    ("velocity", Writable::Velocity),
    ("colour", Writable::Colour { size: 4 }),
    ("size", Writable::Size),
    ("spin", Writable::Spin),
    ("mass", Writable::Mass),
];

impl Writable {
    pub fn find(name: &str, ops: &Builder) -> Option<Self> {
        match ops.scope.attributes.find(name) {
            Some(Input::Attribute { place, size }) => Some(Self::Attribute { place, size }),
            _ => BUILT_IN.iter().find(|(known, _)| *known == name).map(|(_, writable)| *writable),
        }
    }

    pub fn writes(self, at_birth: bool) -> Attributes {
        match self {
            Self::Position => POSITION | DRIFT.only_if(!at_birth),
            Self::Velocity => VELOCITY,
            Self::Colour { .. } => COLOUR | BIRTH_COLOUR.only_if(at_birth),
            Self::ColourAndBirthColour { .. } => COLOUR | BIRTH_COLOUR,
            Self::Size => SIZE,
            Self::Spin => SPIN,
            Self::Mass => MASS,
            Self::Attribute { place, .. } => Attributes::declared(place / 4),
        }
    }

    /// The name of the WGSL function that writes it, and that function's last arguments.
    pub fn function(self) -> (&'static str, Vec<u32>) {
        match self {
            Self::Position => ("assign_position", Vec::new()),
            Self::Velocity => ("assign_velocity", Vec::new()),
            Self::Colour { size } => ("assign_colour", vec![size]),
            Self::ColourAndBirthColour { size } => ("assign_colour_and_birth_colour", vec![size]),
            Self::Size => ("assign_size", Vec::new()),
            Self::Spin => ("assign_spin", Vec::new()),
            Self::Mass => ("assign_mass", Vec::new()),
            Self::Attribute { place, size } => ("assign_attribute", vec![place, size]),
        }
    }

    /// Sets it to `value`, or with `is_rate` adds `value` times the step's length.
    pub fn assign(self, p: &mut Particle, cx: &Context, value: Vec4, is_rate: bool) {
        let (globals, at_birth) = (cx.globals, cx.globals.birth.is_some());
        let assigned = |old: Vec4| if is_rate { old + value * cx.dt } else { value };
        let change = |seen: Vec3| {
            let change = if is_rate { value.truncate() * cx.dt } else { value.truncate() - seen };
            if at_birth { change } else { globals.effect_vector(change) }
        };
        match self {
            Self::Position => {
                let shift = change(globals.authored_position(p.position));
                p.position += shift;
                p.drift += shift * if at_birth { 0.0 } else { globals.frame.rate };
            }
            Self::Velocity => p.velocity += change(globals.authored_motion(p.velocity)),
            Self::Colour { size } => {
                let colour = assigned(p.colour);
                set_attribute_at(std::slice::from_mut(&mut p.colour), 0, size, colour);
                p.birth_colour = if at_birth { p.colour } else { p.birth_colour };
            }
            Self::ColourAndBirthColour { size } => {
                for colour in [&mut p.colour, &mut p.birth_colour] {
                    let value = assigned(*colour);
                    set_attribute_at(std::slice::from_mut(colour), 0, size, value);
                }
            }
            Self::Size => p.size = assigned(p.size.extend(0.0)).truncate(),
            Self::Spin => p.spin = assigned(Vec4::splat(p.spin)).x,
            Self::Mass => p.mass = assigned(Vec4::splat(p.mass)).x,
            Self::Attribute { place, size } => {
                let value = assigned(attribute_at(p.declared(), place));
                set_attribute_at(p.declared_mut(), place, size, value);
            }
        }
    }
}

pub(super) fn lower(ops: &mut Builder, name: &str, numbers: &Numbers, is_rate: bool) -> Lowered {
    let mut writable = Writable::find(name, ops).ok_or_else(|| {
        let declared = ops.scope.attributes.stored().map(|attribute| &attribute.name[..]);
        let hint = suggestion(name, declared.chain(BUILT_IN.map(|(name, _)| name)));
        CompileError::from(format!("`{name}` is not an attribute that can be set{hint}"))
            .at("attribute")
    })?;
    let factor = if matches!(writable, Writable::Spin) { 1f32.to_radians() } else { 1.0 };
    if matches!(writable, Writable::Colour { .. }) && super::colour::is_tinted(ops) {
        (writable, ops.scope.reads_birth_colour) =
            (Writable::ColourAndBirthColour { size: 4 }, true);
    }
    let value =
        ops.numbers(&Numbers(numbers.0.iter().map(|value| value.clone().scaled(factor)).collect()));
    ops.scope.reads_birth_colour = false;
    ops.end_part()?;
    match &mut writable {
        Writable::Position | Writable::Velocity | Writable::Size => value.fits(name, &[3])?,
        Writable::Spin | Writable::Mass => value.fits(name, &[1])?,
        Writable::Attribute { size, .. } => value.fits(name, &[*size])?,
        Writable::Colour { size } | Writable::ColourAndBirthColour { size } => {
            *size = value.fits(name, &[4, 3]).map(|()| value.size().max(3))?
        }
    }
    ops.needs.steers_by_position |= matches!(writable, Writable::Position) && !is_rate;
    let (function, last) = writable.function();
    let mut arguments: Vec<Arc<dyn Argument>> = vec![Arc::new(value.clone()), Arc::new(is_rate)];
    arguments.extend(last.into_iter().map(|number| Arc::new(number) as _));
    let op = Op::new(function, arguments, move |p, cx| {
        writable.assign(p, cx, value.read(p, cx), is_rate)
    });
    ops.each_step(op.writes(writable.writes(false)).chaotic(true))
}
