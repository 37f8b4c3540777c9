//! Vectors, sizes and lists of numbers, compiled.

use std::sync::Arc;

use glam::{Vec2Swizzles, Vec3, Vec4, vec2};

use super::arguments::Read;
use super::expression::ResultKind;
use super::{Argument, CompileError, CompiledExpression, Context, Scalar, Values};
use crate::abi::Particle;
use crate::effect::{Expression, Numbers, Size, Value, Vector};
use crate::math::normalise;
use crate::wgsl::Constants;

/// A compiled [`Vector`] or [`Size`].
#[derive(Clone, Debug)]
pub(crate) enum Scalars {
    Fixed(Vec3),
    /// One value for all three components.
    Splat(Scalar),
    /// A width and a height. The depth is the width.
    Pair([Scalar; 2]),
    Triple([Scalar; 3]),
    /// An expression, times a factor.
    Whole(Arc<CompiledExpression>, f32),
    /// Another vector, normalised.
    Unit(Box<Self>),
}

/// A compiled [`Numbers`]. A single number fills all four components.
#[derive(Clone, Debug)]
pub(crate) enum CompiledNumbers {
    Fixed(Vec4),
    Each(Vec<Scalar>),
    /// An expression, times a factor.
    Whole(Arc<CompiledExpression>, f32),
}

impl Values {
    pub fn vector(&mut self, vector: &Vector) -> Scalars {
        self.triple(vector, ResultKind::Vector, 1.0)
    }

    /// Three angles, in radians.
    pub fn angles(&mut self, degrees: &Vector) -> Scalars {
        self.triple(degrees, ResultKind::Angles, 1f32.to_radians())
    }

    fn triple(&mut self, vector: &Vector, kind: ResultKind, scale: f32) -> Scalars {
        let Some((text, factor)) = vector.scaled_expression() else {
            return Scalars::Triple(
                vector.values().map(|value| self.scalar(&value.clone().scaled(scale))),
            );
        };
        let draw = self.draws(3);
        self.expression(text, kind, draw).map_or(Scalars::Fixed(Vec3::ZERO), |expression| {
            Scalars::Whole(expression, factor * scale)
        })
    }

    /// As [`Values::scalar`], but it takes none of the part's draws.
    pub fn scalar_aside(&mut self, value: &Value) -> Scalar {
        self.aside(|values| values.scalar(value))
    }

    /// As [`Values::numbers`], but it takes none of the part's draws.
    pub(super) fn numbers_aside(&mut self, numbers: &Numbers) -> CompiledNumbers {
        match numbers.as_fixed() {
            Some(fixed) => CompiledNumbers::Fixed(fixed),
            None => self.aside(|values| values.numbers(numbers)),
        }
    }

    /// As [`Values::vector`], but it takes none of the part's draws.
    pub fn vector_aside(&mut self, vector: &Vector) -> Scalars {
        vector.as_fixed().map_or_else(|| self.aside(|values| values.vector(vector)), Scalars::Fixed)
    }

    /// As [`Values::vector_aside`], normalised.
    pub fn unit_vector(&mut self, vector: &Vector) -> Scalars {
        match self.vector_aside(vector) {
            Scalars::Fixed(fixed) => Scalars::Fixed(self.direction(fixed)),
            varying => Scalars::Unit(varying.into()),
        }
    }

    pub fn size(&mut self, size: &Size) -> Scalars {
        match size {
            Size::Both(value) => {
                let both = self.scalar(value);
                self.draws(1);
                Scalars::Splat(both)
            }
            Size::Each(width, height) => {
                Scalars::Pair([width, height].map(|side| self.scalar(side)))
            }
            Size::Solid(..) => Scalars::Triple(size.values().map(|side| self.scalar(side))),
        }
    }

    /// This always takes four draws.
    pub(super) fn numbers(&mut self, Numbers(values): &Numbers) -> CompiledNumbers {
        if !(1..=4).contains(&values.len()) {
            self.refuse("there must be one to four numbers".into());
        } else if let [Value::Expression(expression)] = &values[..]
            && let Expression {
                text,
                min: None,
                max: None,
                times: Value::Fixed(factor),
                axis: None,
            } = &**expression
        {
            let draw = self.draws(4);
            if let Some(expression) = self.expression(text, ResultKind::Numbers, draw) {
                return CompiledNumbers::Whole(expression, *factor);
            }
        }
        let mut each = [0, 1, 2, 3].map(|nth| self.optional(values.get(nth))).to_vec();
        each.truncate(values.len().max(1));
        CompiledNumbers::Each(each)
    }
}

impl Scalars {
    /// The values that the vector is made of, unless it is made in one piece.
    pub(super) fn components(&self) -> &[Scalar] {
        match self {
            Self::Splat(all) => std::slice::from_ref(all),
            Self::Pair(sides) => sides,
            Self::Triple(sides) => sides,
            Self::Unit(vector) => vector.components(),
            Self::Fixed(_) | Self::Whole(..) => &[],
        }
    }

    /// As [`Scalar::per_particle`].
    pub fn per_particle(self) -> Self {
        match self {
            Self::Splat(all) => Self::Splat(all.per_particle()),
            Self::Pair(sides) => Self::Pair(sides.map(Scalar::per_particle)),
            Self::Triple(sides) => Self::Triple(sides.map(Scalar::per_particle)),
            Self::Unit(vector) => Self::Unit(vector.per_particle().into()),
            Self::Fixed(_) | Self::Whole(..) => self,
        }
    }

    /// As [`Scalar::is_shared`].
    pub(super) fn is_shared(&self) -> bool {
        self.components().iter().all(Scalar::is_shared)
            && self.expressions().into_iter().all(CompiledExpression::is_shared)
    }
}

impl Argument for Scalars {
    fn wgsl(&self, constants: &mut Constants) -> String {
        let mut sides = || {
            self.components().iter().map(|side| side.wgsl(constants)).collect::<Vec<_>>().join(", ")
        };
        match self {
            Self::Splat(_) | Self::Triple(_) => format!("vec3f({})", sides()),
            Self::Pair(_) => format!("vec2f({}).xyx", sides()),
            Self::Fixed(vector) => vector.wgsl(constants),
            Self::Whole(expression, factor) => {
                format!("({}.xyz * {})", expression.wgsl(constants), factor.wgsl(constants))
            }
            Self::Unit(vector) => format!("normalise({})", vector.wgsl(constants)),
        }
    }

    fn unchecked(&self) -> Vec<f32> {
        if let Self::Fixed(vector) = self { vector.unchecked() } else { Vec::new() }
    }

    fn expressions(&self) -> Vec<&CompiledExpression> {
        match self {
            Self::Whole(expression, _) => vec![expression],
            Self::Unit(vector) => vector.expressions(),
            _ => self.components().iter().flat_map(Scalar::expressions).collect(),
        }
    }

    fn is_repeatable(&self) -> bool {
        self.components().iter().all(Scalar::is_repeatable)
    }
}

impl Read for Scalars {
    type Value<'a> = Vec3;

    #[inline(always)]
    fn read(&self, p: &Particle, cx: &Context) -> Vec3 {
        match self {
            Self::Fixed(vector) => *vector,
            Self::Splat(all) => Vec3::splat(all.read(p, cx)),
            Self::Pair([width, height]) => vec2(width.read(p, cx), height.read(p, cx)).xyx(),
            Self::Triple([x, y, z]) => Vec3::new(x.read(p, cx), y.read(p, cx), z.read(p, cx)),
            Self::Whole(expression, factor) => expression.read(p, cx).truncate() * factor,
            Self::Unit(vector) => read_normalised(vector, p, cx),
        }
    }
}

/// This is apart from `read`, which could not be inlined if it called itself.
#[inline(never)]
fn read_normalised(vector: &Scalars, p: &Particle, cx: &Context) -> Vec3 {
    normalise(vector.read(p, cx))
}

impl CompiledNumbers {
    pub fn size(&self) -> u32 {
        match self {
            Self::Fixed(_) => 4,
            Self::Each(values) => values.len() as u32,
            Self::Whole(expression, _) => expression.size,
        }
    }

    /// As [`Scalar::per_particle`].
    pub fn per_particle(self) -> Self {
        match self {
            Self::Each(values) => {
                Self::Each(values.into_iter().map(Scalar::per_particle).collect())
            }
            Self::Fixed(_) | Self::Whole(..) => self,
        }
    }

    /// Refuses numbers that are neither a single one nor as many as the attribute `name` can take.
    pub fn fits(&self, name: &str, sizes: &[u32]) -> Result<(), CompileError> {
        let size = self.size();
        if size == 1 || sizes.contains(&size) {
            return Ok(());
        }
        Err(format!("`{name}` has {} number(s), and this gives {size}", sizes[0]).into())
    }
}

impl Argument for CompiledNumbers {
    fn wgsl(&self, constants: &mut Constants) -> String {
        match self {
            Self::Fixed(numbers) => numbers.wgsl(constants),
            Self::Whole(expression, factor) => {
                format!("({} * {})", expression.wgsl(constants), factor.wgsl(constants))
            }
            Self::Each(values) => {
                let each =
                    values.iter().map(|value| value.wgsl(constants)).collect::<Vec<_>>().join(", ");
                if values.len() == 1 {
                    format!("vec4f({each})")
                } else {
                    super::inputs::padded(&each, self.size())
                }
            }
        }
    }

    fn unchecked(&self) -> Vec<f32> {
        match self {
            Self::Fixed(numbers) => numbers.unchecked(),
            Self::Whole(_, factor) => vec![*factor],
            Self::Each(_) => Vec::new(),
        }
    }

    fn expressions(&self) -> Vec<&CompiledExpression> {
        match self {
            Self::Fixed(_) => Vec::new(),
            Self::Whole(expression, _) => vec![expression],
            Self::Each(values) => values.iter().flat_map(Scalar::expressions).collect(),
        }
    }
}

impl Read for CompiledNumbers {
    type Value<'a> = Vec4;

    fn read(&self, p: &Particle, cx: &Context) -> Vec4 {
        match self {
            Self::Fixed(numbers) => *numbers,
            Self::Whole(expression, factor) => expression.read(p, cx) * factor,
            Self::Each(values) if values.len() == 1 => Vec4::splat(values[0].read(p, cx)),
            Self::Each(values) => [0, 1, 2, 3]
                .map(|nth| values.get(nth).map_or(0.0, |value| value.read(p, cx)))
                .into(),
        }
    }
}
