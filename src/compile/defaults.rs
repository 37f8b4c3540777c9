//! Changes the defaults of an effect's parameters.

use glam::{Vec3, Vec4};

use super::compile;
use crate::Error;
use crate::diagnostics::suggestion;
use crate::effect::{Effect, ParameterDeclaration, ParameterValue};

impl Effect {
    /// Gives a parameter another default, as `motes --set` does. A number takes one of `numbers`, a point or a direction
    /// three, and a colour three or four. A transform takes its position, then perhaps its angles, and then perhaps its
    /// scale.
    ///
    /// # Errors
    /// [`Error::InvalidEffect`], [`Error::UnknownName`], or [`Error::InvalidArgument`] for another count of numbers.
    pub fn set_default(&mut self, name: &str, numbers: &[f32]) -> Result<(), Error> {
        use ParameterValue::*;
        let declared = self.parameters.iter().position(|declared| declared.name == name);
        if declared.is_none() {
            let table = compile(self)?.parameters;
            let hint = || suggestion(name, table.slots.iter().map(|slot| &slot.name[..]));
            table.find(name).ok_or_else(|| Error::UnknownName {
                kind: "parameter",
                name: name.into(),
                hint: hint(),
            })?;
        }
        let vector = |nth: usize, otherwise: Vec3| {
            numbers.get(3 * nth..3 * nth + 3).map_or(otherwise, Vec3::from_slice)
        };
        let default = match (
            declared.map_or(Number(0.0), |index| self.parameters[index].default),
            numbers.len(),
        ) {
            (Number(_), 1) => Number(numbers[0]),
            (Point(old), 3) => Point(vector(0, old)),
            (Direction(old), 3) => Direction(vector(0, old)),
            (Colour(_), 3) => Colour(Vec3::from_slice(numbers).extend(1.0)),
            (Colour(_), 4) => Colour(Vec4::from_slice(numbers)),
            (Transform { position, rotation, scale }, 3 | 6 | 9) => Transform {
                position: vector(0, position),
                rotation: vector(1, rotation),
                scale: vector(2, scale),
            },
            (Number(_), _) => return Err(Error::InvalidArgument("the parameter takes one number")),
            (Point(_) | Direction(_), _) => {
                return Err(Error::InvalidArgument("the parameter takes three numbers"));
            }
            (Colour(_), _) => {
                return Err(Error::InvalidArgument("the parameter takes three or four numbers"));
            }
            (Transform { .. }, _) => {
                return Err(Error::InvalidArgument(
                    "the parameter takes three, six or nine numbers",
                ));
            }
        };
        match declared {
            Some(index) => self.parameters[index].default = default,
            // Expressions could not read it before, so they must not now.
            None => self.parameters.push(ParameterDeclaration {
                in_expressions: false,
                ..ParameterDeclaration::new(name, default)
            }),
        }
        Ok(())
    }
}
