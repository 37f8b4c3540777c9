//! Gives each of an effect's parameters its place among an instance's numbers.

use glam::{Quat, Vec3};

use super::{CompileError, Scalar, at_most, bounded, in_range};
use super::{Context, EvalContext, Globals, Inputs, Read};
use crate::abi::{InstanceData, Particle};
use crate::effect::{Parameter, ParameterDeclaration, ParameterValue, Space, Timeline, Value};
use crate::limits;
use crate::math::from_euler;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ParameterKind {
    Number,
    Point,
    Direction,
    Colour,
    /// An origin, a quaternion and a scale.
    Transform,
}

impl ParameterKind {
    pub fn numbers(self) -> usize {
        match self {
            Self::Number => 1,
            Self::Point | Self::Direction => 3,
            Self::Colour => 4,
            Self::Transform => 10,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ParameterPlace {
    /// The index of the parameter's first number.
    pub first: usize,
    pub kind: ParameterKind,
    pub in_world: bool,
}

impl ParameterPlace {
    pub fn range(self) -> std::ops::Range<usize> {
        self.first..self.first + self.kind.numbers()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct ParameterSlot {
    pub name: String,
    pub place: ParameterPlace,
    pub default: Vec<f32>,
    /// Whether the effect's `parameters` list it. Otherwise it is a number that only its uses name.
    is_declared: bool,
    pub in_expressions: bool,
}

/// A number that the host's CPU works out for each step, and passes on as a parameter.
#[derive(Clone, Debug)]
pub(crate) struct StepValue {
    authored: Value,
    pub purpose: Purpose,
    /// The index of the number that receives it.
    pub at: usize,
    pub scalar: Scalar,
}

impl StepValue {
    pub fn read(&self, data: &InstanceData, eval: EvalContext, space: Space) -> f32 {
        let inputs = &Inputs { instance_data: *data, ..Inputs::default() };
        let cx = &Context { eval, globals: &Globals::at_frame(&data.frame, inputs, space) };
        self.scalar.read(&Particle::default(), cx).clamp(-limits::MAGNITUDE, limits::MAGNITUDE)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Purpose {
    /// An emitter's amount, time or followed point. The kernels that read those serve all effects, so they cannot run their
    /// code. Counts also do not depend on a driver's rounding this way.
    Timer,
    /// The integral of a field's rate since the instance started, which needs a running sum. `timeline` is the field's own.
    Integral { timeline: Option<Timeline>, space: Space },
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ParameterTable {
    pub slots: Vec<ParameterSlot>,
    pub step_values: Vec<StepValue>,
    numbers: usize,
}

/// The numbers that a transform is stored as.
pub(crate) fn transform_numbers(translation: Vec3, rotation: Quat, scale: Vec3) -> Vec<f32> {
    [&translation.to_array()[..], &rotation.to_array(), &scale.to_array()].concat()
}

impl ParameterTable {
    pub fn new(declarations: &[ParameterDeclaration]) -> Result<Self, CompileError> {
        let mut table = Self::default();
        for (index, declaration) in declarations.iter().enumerate() {
            table
                .declare(declaration)
                .map_err(|error| error.within("parameter", index, &declaration.name))?;
        }
        Ok(table)
    }

    fn declare(
        &mut self,
        ParameterDeclaration { name, default, in_world, in_expressions }: &ParameterDeclaration,
    ) -> Result<(), CompileError> {
        let (kind, default) = match *default {
            ParameterValue::Number(number) => (ParameterKind::Number, vec![number]),
            ParameterValue::Point(point) => (ParameterKind::Point, point.to_array().into()),
            ParameterValue::Direction(direction) => {
                (ParameterKind::Direction, direction.to_array().into())
            }
            ParameterValue::Colour(colour) => (ParameterKind::Colour, colour.to_array().into()),
            ParameterValue::Transform { position, rotation, scale } => {
                in_range(rotation.to_array())?;
                (
                    ParameterKind::Transform,
                    transform_numbers(
                        position,
                        from_euler(rotation.map(f32::to_radians)).normalize(),
                        scale,
                    ),
                )
            }
        };
        in_range(default.iter().copied())?;
        if name.is_empty() || self.find(name).is_some() {
            return Err(
                CompileError::from("it needs a name that no other parameter has").at("name")
            );
        } else if *in_world && matches!(kind, ParameterKind::Number | ParameterKind::Colour) {
            return Err(CompileError::from(
                "only a point, a direction or a transform can be `in_world`",
            )
            .at("in_world"));
        }
        let place =
            ParameterPlace { first: self.allocate(kind.numbers())?, kind, in_world: *in_world };
        self.slots.push(ParameterSlot {
            name: name.clone(),
            place,
            default,
            is_declared: true,
            in_expressions: *in_expressions,
        });
        Ok(())
    }

    fn allocate(&mut self, count: usize) -> Result<usize, CompileError> {
        at_most("the count of numbers in parameters", self.numbers + count, limits::PARAMETERS)?;
        self.numbers += count;
        Ok(self.numbers - count)
    }

    pub fn find(&self, name: &str) -> Option<&ParameterSlot> {
        self.slots.iter().find(|slot| slot.name == name)
    }

    pub(super) fn declared(&self, name: &str) -> Option<ParameterPlace> {
        self.find(name).filter(|slot| slot.in_expressions).map(|slot| slot.place)
    }

    /// Checks one use of a number, and returns the number's index.
    pub(super) fn admit(&mut self, parameter: &Parameter) -> Result<usize, CompileError> {
        let Parameter { ref name, default, min, max, ref times } = *parameter;
        let locate = |error: CompileError| {
            CompileError::from(format!("parameter `{name}`: {}", error.reason))
        };
        in_range([min, max]).and(bounded("default", default, min..=max)).map_err(locate)?;
        if matches!(times, Value::Parameter(_)) {
            return Err(locate("its `times` cannot be another parameter".into()));
        }
        match self.find(name) {
            Some(slot) if slot.place.kind != ParameterKind::Number => {
                Err(locate("it is not declared as a number".into()))
            }
            Some(slot) if slot.is_declared || slot.default == [default] => Ok(slot.place.first),
            Some(slot) => Err(locate(
                format!("its `default` is {default} here, and {} elsewhere", slot.default[0])
                    .into(),
            )),
            None => {
                let place = ParameterPlace {
                    first: self.allocate(1)?,
                    kind: ParameterKind::Number,
                    in_world: false,
                };
                self.slots.push(ParameterSlot {
                    name: name.clone(),
                    place,
                    default: vec![default],
                    is_declared: false,
                    in_expressions: false,
                });
                Ok(place.first)
            }
        }
    }

    /// Returns the index of the number that receives a [`StepValue`]. Equal values share one.
    pub(super) fn admit_step_value(
        &mut self,
        authored: &Value,
        purpose: Purpose,
        scalar: Scalar,
    ) -> Result<usize, CompileError> {
        let is_equal = |known: &&StepValue| known.authored == *authored && known.purpose == purpose;
        if let Some(known) = self.step_values.iter().find(is_equal) {
            return Ok(known.at);
        }
        let at = self.allocate(1)?;
        self.step_values.push(StepValue { authored: authored.clone(), purpose, at, scalar });
        Ok(at)
    }
}
