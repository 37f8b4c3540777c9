//! The ops with which an emitter makes a particle.

pub(super) mod appearance;
mod launch;
pub(super) mod orientation;
pub(super) mod place;
mod schedule;
mod spread_batch;

pub(crate) use spread_batch::spread_batch;

use super::builder::{Builder, Lowered};
use super::{attributes, shapes};
use crate::effect::{Colour, Emitter, Orientation, Size, Template, Value, Vector};

/// What a particle starts with: its emitter's values, or its template's where the emitter has none.
pub(crate) struct BirthValues<'a> {
    pub life: &'a Value,
    pub speed: &'a Value,
    pub size: &'a Size,
    pub colour: &'a Colour,
    pub spin: &'a Value,
    pub mass: &'a Value,
    pub orientation: Option<&'a Orientation>,
    pub cell: [u32; 2],
}

impl<'a> BirthValues<'a> {
    pub fn new(emitter: &'a Emitter, template: &'a Template) -> Self {
        Self {
            life: emitter.life.as_ref().unwrap_or(&template.life),
            speed: emitter.speed.as_ref().unwrap_or(&template.speed),
            size: emitter.size.as_ref().unwrap_or(&template.size),
            colour: emitter.colour.as_ref().unwrap_or(&template.colour),
            spin: emitter.spin.as_ref().unwrap_or(&template.spin),
            mass: emitter.mass.as_ref().unwrap_or(&template.mass),
            orientation: emitter.orientation.as_ref().or(template.orientation.as_ref()),
            cell: emitter.cell.unwrap_or(template.cell),
        }
    }
}

/// `centre` is the emitter's place in its instance. The order of these calls decides which random numbers each
/// value gets, so changing it would change the particles of saved effects.
pub(crate) fn lower(
    ops: &mut Builder,
    emitter: &Emitter,
    centre: &Vector,
    values: &BirthValues,
) -> Lowered {
    let centre = ops.vector(centre);
    place::lower(ops, emitter, &centre)?;
    launch::lower(ops, emitter, values);
    appearance::lower(ops, values)?;
    let angles = launch::lower_extras(ops, emitter, values, &centre);
    values.orientation.iter().for_each(|orientation| orientation::lower(ops, orientation));
    shapes::surface::lower_tracking(ops, emitter, &centre, &angles)?;
    ops.end_part()?;
    attributes::lower(ops, emitter)?;
    ops.lists.birth = schedule::schedule(std::mem::take(&mut ops.lists.birth))?;
    Ok(())
}
