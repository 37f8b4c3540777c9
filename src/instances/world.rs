//! The fields and colliders that the host adds, which act on all effects.

use std::sync::Arc;

use glam::{DVec3, Vec4};

use super::colliders::MovingCollider;
use super::fields::WorldFields;
use super::{ColliderId, FieldId};
use crate::abi::{FieldState, GpuCollider};
use crate::effect::Stepping;
use crate::error::Error;
use crate::limits;
use crate::ops::CompiledField;

#[derive(Clone)]
pub(crate) struct World {
    engine: u32,
    last_serial: u64,
    pub fields: WorldFields,
    pub(super) colliders: Vec<(ColliderId, MovingCollider)>,
    /// Seconds in the last update.
    dt: f64,
    /// The sum of all the host's shifts of the world.
    pub shift: DVec3,
}

/// The world's fields and colliders in one round.
pub(crate) struct WorldForces<'a> {
    pub fields: Vec<FieldState>,
    /// What each of those is a reading of.
    pub sources: Vec<&'a CompiledField>,
    pub grids: &'a [Vec4],
    pub colliders: Vec<GpuCollider>,
}

impl World {
    pub(super) fn new(engine: u32) -> Self {
        Self {
            engine,
            last_serial: 0,
            fields: WorldFields::default(),
            colliders: Vec::new(),
            dt: 0.0,
            shift: DVec3::ZERO,
        }
    }

    pub(super) fn new_field_id(&mut self) -> FieldId {
        self.last_serial += 1;
        FieldId { engine: self.engine, serial: self.last_serial }
    }

    pub(super) fn new_collider_id(&mut self) -> ColliderId {
        self.last_serial += 1;
        ColliderId { engine: self.engine, serial: self.last_serial }
    }

    pub(super) fn collider_index(&self, id: ColliderId) -> Result<usize, Error> {
        self.colliders.iter().position(|(known, _)| *known == id).ok_or(Error::StaleHandle)
    }

    /// Returns to an `earlier` clone. Serial numbers and the grids' version keep counting upwards.
    pub(super) fn restore(&mut self, earlier: &Self) {
        let changed = !Arc::ptr_eq(&self.fields.grids, &earlier.fields.grids);
        let grids_version = self.fields.grids_version + u64::from(changed);
        *self = Self { last_serial: self.last_serial, ..earlier.clone() };
        self.fields.grids_version = grids_version;
    }

    pub(super) fn advance(&mut self, dt: f32) {
        self.dt = dt.min(limits::CATCH_UP).into();
        self.fields.advance(self.dt);
        self.colliders.iter_mut().for_each(|(_, collider)| collider.advance(dt));
    }

    /// The world in one round of the last update. For the fields' clocks, each round is one standard step, so that
    /// an instance's result does not depend on how many rounds other instances need.
    pub fn forces(&self, round: u32) -> WorldForces<'_> {
        let remaining = (self.dt - f64::from(round + 1) * f64::from(Stepping::STANDARD)).max(0.0);
        let colliders = self.colliders.iter().map(|(_, collider)| collider.state());
        WorldForces {
            fields: self.fields.at(remaining),
            sources: self.fields.compiled(),
            grids: &self.fields.grids,
            colliders: colliders.collect(),
        }
    }
}
