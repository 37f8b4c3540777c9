//! An instance's state on the host.

use std::sync::Arc;

use super::clock::Clock;
use super::demand::Demand;
use super::path::Path;
use super::{EffectId, Instance, Transform};
use crate::abi::{Attachments, EmitterOverrides, InstanceData, InstanceFrame};
use crate::compile::{CompiledEffect, CompiledTemplate};
use crate::limits;

#[derive(Clone)]
pub(crate) struct Playing {
    pub handle: Instance,
    pub id: EffectId,
    pub effect: Arc<CompiledEffect>,
    pub seed: u32,
    /// One for each of the effect's emitters, or none.
    pub overrides: Vec<EmitterOverrides>,
    /// One for each template, or none.
    pub(super) quotas: Vec<u32>,
    pub(super) attachments: Vec<Attachments>,
    pub(super) demand: Demand,
    pub(super) path: Path,
    pub(super) clock: Clock,
    pub(super) paused: bool,
    pub(super) time_scale: f32,
    /// Seconds from its start for which it emits, unless it is stopped sooner.
    pub(super) emission: f64,
    pub(super) stopped: bool,
    /// Whether it is removed once it has finished.
    pub(super) forgotten: bool,
    pub(super) end: End,
    /// The first update whose report of it still holds. `None` until it has stepped or stopped since it was stirred.
    pub(super) reported_from: Option<u64>,
    /// Seconds for which the host has had it out of sight.
    pub(super) unseen: Option<f32>,
    /// Whether the host had fields at its last step.
    felt_fields: bool,
    world_fields: u32,
}

/// Whether an instance has finished, and the host has been told.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    ToCome,
    Untold,
    Told,
}

/// What all instances share in an update.
#[derive(Clone, Copy)]
pub(super) struct Conditions {
    pub update: u64,
    pub interpolate: bool,
    pub fields: bool,
    pub camera: Option<glam::Vec3>,
    pub quality: f32,
    pub catch_up: u32,
}

impl Playing {
    pub(super) fn new(
        handle: Instance,
        id: EffectId,
        effect: Arc<CompiledEffect>,
        transform: Transform,
        seed: u32,
    ) -> Self {
        let (overrides, quotas, attachments, demand, clock) = Default::default();
        Self {
            handle,
            id,
            effect,
            seed,
            overrides,
            quotas,
            attachments,
            demand,
            clock,
            path: Path::new(transform),
            paused: false,
            time_scale: 1.0,
            emission: f64::INFINITY,
            stopped: false,
            forgotten: false,
            end: End::ToCome,
            reported_from: None,
            unseen: None,
            felt_fields: false,
            world_fields: 0,
        }
    }

    pub fn quota(&self, template: &CompiledTemplate) -> u32 {
        self.quotas.get(template.index).copied().unwrap_or(template.capacity.quota)
    }

    /// What each of a template's units needs.
    pub fn slots(&self, template: &CompiledTemplate) -> u32 {
        template.capacity.slots(self.quota(template), self.demand.load(template.index))
    }

    pub fn attachments(&self, template: &CompiledTemplate) -> Attachments {
        self.attachments.get(template.index).copied().unwrap_or_default()
    }

    pub(super) fn attach(&mut self, name: &str, row: glam::Vec4) {
        self.attachments.resize(self.effect.templates.len(), Default::default());
        for (template, rows) in self.effect.templates.iter().zip(&mut self.attachments) {
            if let Some(index) = template.attached.iter().position(|own| own == name) {
                rows[index] = row;
            }
        }
    }

    /// After a command that may bring it to life again.
    pub(super) fn stir(&mut self) {
        (self.end, self.reported_from) = (End::ToCome, None);
    }

    pub(super) fn rewind(&mut self) {
        (self.clock, self.stopped, self.felt_fields) = (Clock::default(), false, false);
        self.path = Path::new(self.path.transform);
        self.stir();
    }

    /// Gives it its next steps of a warm-up or a seek, or else none.
    pub(super) fn catch_up(&mut self, seat: &mut InstanceData, all: Conditions) {
        seat.frame.due = 0;
        if let Some(timing) = self.clock.catch_up(&self.effect, all.catch_up, all.interpolate) {
            self.path = Path::new(self.path.transform);
            self.complete(seat, timing, 0.0, all);
            if seat.frame.due > 0 && !self.clock.is_behind(self.effect.warm_up) {
                self.reported_from.get_or_insert(all.update);
            }
        }
    }

    pub(super) fn advance(&mut self, seat: &mut InstanceData, dt: f32, all: Conditions) {
        self.unseen = self.unseen.map(|seconds| seconds + dt);
        let long_unseen =
            self.unseen.zip(self.effect.sleeps_after).is_some_and(|(seconds, most)| seconds > most);
        // InstanceFrame time does not count until it has caught up.
        let idle = self.clock.catch_up(&self.effect, 0, all.interpolate);
        // One that is forgotten must play on, or it would never be removed.
        let still = self.paused || self.time_scale == 0.0 || (long_unseen && !self.forgotten);
        if still || idle.is_some() {
            self.path = Path::new(self.path.transform);
        }
        let scale = if still { 0.0 } else { self.time_scale };
        let timing = idle.unwrap_or_else(|| {
            self.clock.advance(self.effect.stepping, dt, scale, all.interpolate)
        });
        self.complete(seat, timing, dt * scale, all);
        if seat.frame.due > 0 || (self.stopped && idle.is_none()) {
            self.reported_from.get_or_insert(all.update);
        }
    }

    /// Adds all that is not timing to a frame, which is in the host's seconds.
    fn complete(
        &mut self,
        seat: &mut InstanceData,
        timing: InstanceFrame,
        dt: f32,
        all: Conditions,
    ) {
        let (effect, here) = (&*self.effect, self.path.transform.translation);
        let frame = self.path.follow(timing, dt, self.clock.lead()).scaled(effect.time_scale);
        let frame = self.clock.on_timeline(frame, effect.timeline);
        self.demand.add_steps(&frame, effect);
        if frame.due > 0 {
            // After the last field has gone, one more pass takes its shake away.
            self.world_fields = if self.felt_fields { 2 } else { all.fields.into() };
            self.felt_fields = all.fields;
        }
        let distance =
            all.camera.map_or(-1.0, |camera| camera.distance(here).min(limits::MAGNITUDE));
        seat.frame = InstanceFrame {
            world_fields: self.world_fields,
            distance,
            substeps: effect.substeps(frame.length),
            ..frame
        };
        seat.emits_for =
            if self.stopped { 0 } else { self.clock.steps_until(self.emission, &timing) };
        (seat.camera, seat.quality) = (all.camera.unwrap_or(here), all.quality);
        seat.stops_children = effect.spawn_graph.endless.into();
    }
}
