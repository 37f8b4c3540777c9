//! The fields that the host adds, which act across effects.

use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};

use super::colliders::Solid;
use super::{FieldId, Transform};
use crate::abi::{FieldState, GpuCollider};
use crate::compile::WorldField;
use crate::{Error, effect, limits};

#[derive(Clone)]
struct Placed {
    id: FieldId,
    /// The lowest number that no other has. It sets its random numbers apart.
    ordinal: usize,
    field: Arc<WorldField>,
    translation: Vec3,
    rotation: Quat,
    /// From its adding to the end of the last update.
    seconds: f64,
}

#[derive(Clone)]
pub(crate) struct World {
    pub(super) engine: u32,
    pub(super) serials: u64,
    pub(super) solids: Vec<Solid>,
    /// In the order of adding.
    fields: Vec<Placed>,
    /// Every field's grid, one after another.
    grids: Arc<[Vec4]>,
    /// Changes whenever `grids` does.
    pub grids_version: u64,
    /// Seconds in the last update.
    dt: f64,
}

/// The host's fields and colliders in one round.
pub(crate) struct WorldForces<'a> {
    pub fields: Vec<FieldState>,
    pub grids: &'a [Vec4],
    pub colliders: Vec<GpuCollider>,
}

impl World {
    pub(super) fn new(engine: u32) -> Self {
        let (solids, fields, grids) = Default::default();
        Self { engine, serials: 0, solids, fields, grids, grids_version: 0, dt: 0.0 }
    }

    pub(super) fn restore(&mut self, earlier: &Self) {
        let grids_version =
            self.grids_version + u64::from(!Arc::ptr_eq(&self.grids, &earlier.grids));
        *self = Self { serials: self.serials, grids_version, ..earlier.clone() };
    }

    /// Whether there are no fields.
    pub fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }

    pub fn grids(&self) -> &[Vec4] {
        &self.grids
    }

    pub fn add(&mut self, field: &effect::Field) -> Result<FieldId, Error> {
        let vacant = |ordinal: &usize| self.fields.iter().all(|placed| placed.ordinal != *ordinal);
        let Some(ordinal) = (0..limits::WORLD_FIELDS).find(vacant) else {
            return Err(invalid(field, format!("an engine takes {} fields", limits::WORLD_FIELDS)));
        };
        let field = self.compile(field, ordinal, 0)?;
        self.serials += 1;
        let (id, regrid) =
            (FieldId { engine: self.engine, serial: self.serials }, !field.grid.is_empty());
        let (translation, rotation) = (Vec3::ZERO, Quat::IDENTITY);
        self.fields.push(Placed { id, ordinal, field, translation, rotation, seconds: 0.0 });
        self.gather_grids(regrid);
        Ok(id)
    }

    pub fn replace(&mut self, id: FieldId, field: &effect::Field) -> Result<(), Error> {
        let index = self.find(id)?;
        let old = &self.fields[index];
        let field = self.compile(field, old.ordinal, old.field.grid.len())?;
        let regrid = field.grid != old.field.grid;
        self.fields[index].field = field;
        self.gather_grids(regrid);
        Ok(())
    }

    pub fn place(&mut self, id: FieldId, translation: Vec3, rotation: Quat) -> Result<(), Error> {
        let index = self.find(id)?;
        let transform = Transform { rotation, ..Transform::at(translation) }.checked()?;
        let placed = &mut self.fields[index];
        (placed.translation, placed.rotation) = (translation, transform.rotation);
        Ok(())
    }

    pub fn remove(&mut self, id: FieldId) -> Result<(), Error> {
        let placed = self.fields.remove(self.find(id)?);
        self.gather_grids(!placed.field.grid.is_empty());
        Ok(())
    }

    pub(super) fn advance(&mut self, dt: f32) {
        self.dt = dt.min(limits::CATCH_UP).into();
        self.fields.iter_mut().for_each(|placed| placed.seconds += self.dt);
        self.solids.iter_mut().for_each(Solid::advance);
    }

    /// The fields in a round of the last update. Rounds count as standard steps, so that how many
    /// there are, which other instances decide, changes nothing.
    pub fn weather(&self, round: u32) -> WorldForces<'_> {
        let to_come =
            (self.dt - f64::from(round + 1) * f64::from(effect::Stepping::STANDARD)).max(0.0);
        let mut first_vector = 0;
        let fields = self.fields.iter().map(|placed| {
            let WorldField { felt, constants, grid } = &*placed.field;
            let own = FieldState::of_world(felt, constants, (placed.seconds - to_come) as f32);
            let field = FieldState {
                position: placed.translation + placed.rotation * own.position,
                rotation: placed.rotation * own.rotation,
                turned: own.turned | u32::from(placed.rotation != Quat::IDENTITY),
                first_vector,
                ..own
            };
            first_vector += grid.len() as u32;
            field
        });
        let colliders =
            self.solids.iter().map(|solid| solid.collider(to_come as f32, self.dt as f32));
        WorldForces { fields: fields.collect(), grids: &self.grids, colliders: colliders.collect() }
    }

    fn find(&self, id: FieldId) -> Result<usize, Error> {
        self.fields.iter().position(|placed| placed.id == id).ok_or(Error::StaleHandle)
    }

    /// `freed` grid points go when this one comes.
    fn compile(
        &self,
        field: &effect::Field,
        ordinal: usize,
        freed: usize,
    ) -> Result<Arc<WorldField>, Error> {
        let compiled = WorldField::new(field, ordinal).map_err(|f| invalid(field, f.reason))?;
        if self.grids.len() - freed + compiled.grid.len() > limits::GRID_POINTS {
            return Err(invalid(
                field,
                format!("an engine takes {} grid points", limits::GRID_POINTS),
            ));
        }
        Ok(compiled.into())
    }

    fn gather_grids(&mut self, changed: bool) {
        if changed {
            self.grids = self.fields.iter().flat_map(|placed| placed.field.grid.clone()).collect();
            self.grids_version += 1;
        }
    }
}

fn invalid(field: &effect::Field, reason: String) -> Error {
    Error::InvalidField { field: field.name.clone(), reason }
}
