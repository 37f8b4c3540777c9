//! The names that a template's values can use.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use super::inputs::{BUILT_INS, Dependence, Input};
use super::{AttributeTable, ParameterTable};
use crate::effect::Space;

#[derive(Clone, Default)]
pub(crate) struct Scope {
    /// All parts of an effect share one table, which grows as they name further numbers.
    pub parameters: Rc<RefCell<ParameterTable>>,
    pub attributes: Arc<AttributeTable>,
    /// The space in which the values see what is in the world.
    pub space: Space,
    /// If the value that is being compiled is read with no particle, this says what it is.
    pub without_particle: Option<&'static str>,
    /// Whether `colour` stands for `birth_colour`. An expression would otherwise read what a `Colour` affector made of its own
    /// last result.
    pub reads_birth_colour: bool,
}

impl Scope {
    /// The same names, with a table of parameters that the effect does not see.
    pub fn detached(&self) -> Self {
        Self { parameters: Rc::new(RefCell::clone(&self.parameters)), ..self.clone() }
    }

    /// Returns the input called `name`, or the reason why it cannot be read here.
    pub(super) fn find(&self, name: &str) -> Option<Result<Input, String>> {
        let name = if name == "colour" && self.reads_birth_colour { "birth_colour" } else { name };
        let parameter = || self.parameters.borrow().declared(name).map(Input::Parameter);
        // A parameter hides a built-in name, so that adding one to motes changes no effect.
        let input =
            self.attributes.find(name).or_else(parameter).or_else(|| Input::built_in(name))?;
        Some(match self.without_particle {
            Some(what) if input.dependence() == Dependence::Particle => {
                Err(format!("{what} cannot read a particle's `{name}`"))
            }
            _ => Ok(input),
        })
    }

    pub(super) fn names(&self) -> Vec<String> {
        let parameters = self.parameters.borrow();
        let declared = self.attributes.0.iter().map(|attribute| &attribute.name).chain(
            parameters.slots.iter().filter(|slot| slot.in_expressions).map(|slot| &slot.name),
        );
        BUILT_INS.iter().map(|known| known.name.to_owned()).chain(declared.cloned()).collect()
    }

    /// The inputs that belong to a particle, which custom code can have as fields.
    pub(super) fn particle_inputs(&self) -> impl Iterator<Item = (String, Input)> {
        let built_in = BUILT_INS
            .iter()
            .enumerate()
            .map(|(index, known)| (known.name.to_owned(), Input::BuiltIn(index)));
        let declared =
            self.attributes.stored().map(|attribute| (attribute.name.clone(), attribute.input));
        let is_wanted = |(name, input): &(String, Input)| {
            (input.dependence() == Dependence::Particle || name == "seed")
                && self.attributes.stored().all(|attribute| attribute.name != *name)
        };
        built_in.filter(is_wanted).chain(declared)
    }
}
