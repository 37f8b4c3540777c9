//! The numbers that an effect lets the host set.

use std::cell::RefCell;
use std::rc::Rc;

use super::{CompileError, at_most, bounded, in_range};
use crate::effect::{Parameter, Value};
use crate::limits;

/// Each parameter's name and default, in the order of first use. All parts of an effect share one list.
#[derive(Clone, Default)]
pub(crate) struct ParameterNames(Rc<RefCell<Vec<(String, f32)>>>);

impl ParameterNames {
    /// Checks one use of a parameter, and returns the parameter's index.
    pub fn admit(&self, parameter: &Parameter) -> Result<usize, CompileError> {
        let Parameter { ref name, default, min, max, ref times } = *parameter;
        let locate = |error: CompileError| {
            CompileError::from(format!("parameter `{name}`: {}", error.reason))
        };
        in_range([min, max]).and(bounded("default", default, min..=max)).map_err(locate)?;
        if matches!(times, Value::Parameter(_)) {
            return Err(locate("its `times` cannot be another parameter".into()));
        }
        let mut known = self.0.borrow_mut();
        match known.iter().position(|(known_name, _)| known_name == name) {
            Some(index) if known[index].1 == default => Ok(index),
            Some(index) => Err(locate(
                format!("its `default` is {default} here, and {} elsewhere", known[index].1).into(),
            )),
            None => {
                at_most("the number of parameters", known.len() + 1, limits::PARAMETERS)?;
                known.push((name.clone(), default));
                Ok(known.len() - 1)
            }
        }
    }

    pub fn finish(self) -> Vec<(String, f32)> {
        self.0.take()
    }
}
