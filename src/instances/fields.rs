//! World fields: the force fields that the host adds and moves.

use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};

use super::{FieldId, Transform};
use crate::abi::FieldState;
use crate::effect::Field;
use crate::error::Error;
use crate::limits;
use crate::math::same_hemisphere;
use crate::ops::{CompiledField, WorldField};

#[derive(Clone)]
struct PlacedField {
    id: FieldId,
    /// The lowest number that no other field had when this one was added. It seeds its random numbers.
    ordinal: usize,
    compiled: Arc<WorldField>,
    /// Where the host last put it.
    target: Transform,
    /// Where it was in the last two updates, oldest first, or `None` before its first.
    path: Option<[Transform; 2]>,
    /// Seconds from when it was added to the end of the last update.
    seconds: f64,
    /// The integrals of its rates, up to a time before the last update.
    sums: RateSums,
}

/// The integrals of a field's rates over a whole number of fixed intervals, so that they do not depend on the frame rate.
#[derive(Clone, Default)]
struct RateSums {
    intervals: u64,
    sums: Vec<f64>,
}

impl RateSums {
    /// An interval's length in seconds.
    const INTERVAL: f64 = 1.0 / 64.0;

    /// Adds the intervals that are over by `seconds`.
    fn advance_to(&mut self, field: &WorldField, seconds: f64) {
        self.sums.resize(field.rates.len(), 0.0);
        while (self.intervals + 1) as f64 * Self::INTERVAL <= seconds {
            self.add(field, Self::INTERVAL);
            self.intervals += 1;
        }
    }

    /// Adds the first `length` seconds of the next interval, at the rates of their middle.
    fn add(&mut self, field: &WorldField, length: f64) {
        let middle = self.intervals as f64 * Self::INTERVAL + length / 2.0;
        for (sum, rate) in self.sums.iter_mut().zip(field.rates_at(middle as f32)) {
            *sum += f64::from(rate) * length;
        }
    }

    fn until(mut self, field: &WorldField, seconds: f64) -> Vec<f64> {
        self.advance_to(field, seconds);
        self.add(field, seconds - self.intervals as f64 * Self::INTERVAL);
        self.sums
    }
}

#[derive(Clone, Default)]
pub(crate) struct WorldFields {
    /// In the order of adding.
    fields: Vec<PlacedField>,
    /// Every field's grid, one after another.
    pub grids: Arc<[Vec4]>,
    /// Changes whenever `grids` does.
    pub grids_version: u64,
}

impl WorldFields {
    pub(super) fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }

    pub(super) fn add(&mut self, id: FieldId, field: &Field) -> Result<(), Error> {
        let is_free = |ordinal: &usize| self.fields.iter().all(|placed| placed.ordinal != *ordinal);
        let Some(ordinal) = (0..limits::WORLD_FIELDS).find(is_free) else {
            return Err(invalid(field, format!("an engine takes {} fields", limits::WORLD_FIELDS)));
        };
        let compiled = self.compile(field, ordinal, 0)?;
        let (has_grid, target) = (!compiled.grid.is_empty(), Transform::IDENTITY);
        self.fields.push(PlacedField {
            id,
            ordinal,
            compiled,
            target,
            path: None,
            seconds: 0.0,
            sums: RateSums::default(),
        });
        self.join_grids(has_grid);
        Ok(())
    }

    pub(super) fn replace(&mut self, id: FieldId, field: &Field) -> Result<(), Error> {
        let index = self.find(id)?;
        let old = &self.fields[index];
        let compiled = self.compile(field, old.ordinal, old.compiled.grid.len())?;
        let grid_changed = compiled.grid != old.compiled.grid;
        self.fields[index].compiled = compiled;
        self.join_grids(grid_changed);
        Ok(())
    }

    pub(super) fn place(
        &mut self,
        id: FieldId,
        translation: Vec3,
        rotation: Quat,
    ) -> Result<(), Error> {
        let index = self.find(id)?;
        self.fields[index].target = Transform::rigid(translation, rotation)?;
        Ok(())
    }

    pub(super) fn remove(&mut self, id: FieldId) -> Result<(), Error> {
        let removed = self.fields.remove(self.find(id)?);
        self.join_grids(!removed.compiled.grid.is_empty());
        Ok(())
    }

    pub(super) fn advance(&mut self, dt: f64) {
        for placed in &mut self.fields {
            placed.sums.advance_to(&placed.compiled, placed.seconds);
            let last = placed.path.filter(|_| dt > 0.0).map_or(placed.target, |[_, last]| last);
            (placed.path, placed.seconds) = (Some([last, placed.target]), placed.seconds + dt);
        }
    }

    /// Moves the fields that are anchored to the world.
    pub(super) fn shift(&mut self, offset: Vec3) {
        let anchored = self.fields.iter_mut().filter(|placed| placed.compiled.is_in_world());
        for PlacedField { target, path, .. } in anchored {
            path.iter_mut().flatten().chain([target]).for_each(|place| place.translation += offset);
        }
    }

    /// The fields as they are `remaining` seconds before the end of the last update.
    pub(super) fn at(&self, remaining: f64) -> Vec<FieldState> {
        let mut first_vector = 0;
        let state = |placed: &PlacedField| {
            let [last, now] = placed.path.unwrap_or([placed.target; 2]);
            let seconds = placed.seconds - remaining;
            let sums = placed.sums.clone().until(&placed.compiled, seconds);
            let local = placed.compiled.state(seconds as f32, &sums);
            let state = FieldState {
                position: now.translation + now.rotation * local.position,
                rotation: now.rotation * local.rotation,
                last_position: last.translation + last.rotation * local.position,
                last_rotation: same_hemisphere(last.rotation, now.rotation) * local.rotation,
                moved: (last != now).into(),
                turned: local.turned
                    | u32::from([last.rotation, now.rotation] != [Quat::IDENTITY; 2]),
                first_vector,
                ..local
            };
            first_vector += placed.compiled.grid.len() as u32;
            state
        };
        self.fields.iter().map(state).collect()
    }

    /// The compiled fields, in the same order.
    pub(super) fn compiled(&self) -> Vec<&CompiledField> {
        self.fields.iter().map(|placed| &placed.compiled.field).collect()
    }

    fn find(&self, id: FieldId) -> Result<usize, Error> {
        self.fields.iter().position(|placed| placed.id == id).ok_or(Error::StaleHandle)
    }

    /// `freed` is the number of grid points in the field that this one replaces.
    fn compile(
        &self,
        field: &Field,
        ordinal: usize,
        freed: usize,
    ) -> Result<Arc<WorldField>, Error> {
        let compiled =
            WorldField::new(field, ordinal).map_err(|error| invalid(field, error.reason))?;
        if self.grids.len() - freed + compiled.grid.len() > limits::GRID_POINTS {
            let reason = format!("an engine takes {} grid points", limits::GRID_POINTS);
            return Err(invalid(field, reason));
        }
        Ok(compiled.into())
    }

    fn join_grids(&mut self, changed: bool) {
        if changed {
            self.grids =
                self.fields.iter().flat_map(|placed| placed.compiled.grid.clone()).collect();
            self.grids_version += 1;
        }
    }
}

fn invalid(field: &Field, reason: String) -> Error {
    Error::InvalidField { field: field.name.clone(), reason }
}
