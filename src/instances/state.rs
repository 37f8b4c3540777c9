//! One instance's state on the CPU.

use std::sync::Arc;

use glam::{DVec3, Vec3, Vec4};

use super::capacity::CapacityDemand;
use super::clock::StepClock;
use super::joints::SkeletonPose;
use super::path::{Elapsed, MotionPath};
use super::{Detail, EffectId, Instance, Transform};
use crate::abi::{Attachments, Correction, EmitterOverrides, InstanceData, InstanceFrame};
use crate::compile::{CompiledEffect, CompiledTemplate, HostActivity};
use crate::limits;

/// This is `pub` only because [`Storage`](super::Storage) names it. The crate does not export it.
#[derive(Clone)]
pub struct InstanceState {
    pub(crate) handle: Instance,
    pub(crate) effect_id: EffectId,
    pub(crate) effect: Arc<CompiledEffect>,
    pub(crate) seed: u32,
    /// One for each of the effect's emitters. Empty until the host sets any.
    pub(crate) overrides: Vec<EmitterOverrides>,
    /// One for each template. Empty until the host sets any.
    pub(super) quotas: Vec<u32>,
    /// One for each template. Empty until the host sets any.
    pub(super) attachments: Vec<Attachments>,
    pub(super) pose: Option<SkeletonPose>,
    /// The recent bursts, replays, travel and peak rates that decide how many slots it needs.
    pub(super) demand: CapacityDemand,
    pub(super) path: MotionPath,
    pub(super) clock: StepClock,
    /// For each step value that is an integral, its sum after each of the latest steps.
    pub(super) integrals: Vec<Vec<f64>>,
    /// Whether it has had an update since it started.
    updated: bool,
    pub(super) paused: bool,
    pub(super) time_scale: f32,
    /// Seconds from its start for which it emits, unless it is stopped sooner.
    pub(super) emit_seconds: f64,
    pub(super) stopped: bool,
    /// Whether it had finished when its particles were lost. Its emitters then stay silent until the host starts them.
    pub(super) stays_finished: bool,
    /// Whether it is removed once it has finished.
    pub(super) auto_remove: bool,
    pub(super) progress: Progress,
    /// Bits for the templates that had yet to finish in the GPU's last valid report. Any call that may make one emit
    /// again sets them all.
    pub busy: u32,
    /// The first update whose report can show that it has finished. This is `None` from
    /// [`InstanceState::revive`] until it next steps or is stopped.
    pub(super) first_valid_report: Option<u64>,
    /// Seconds for which it has been out of sight, if it is.
    pub(super) unseen_seconds: Option<f32>,
    /// Whether there were world fields at its last step.
    had_fields: bool,
    /// The last value of [`InstanceFrame::world_fields`].
    world_fields: u32,
}

/// How many particles, carriers and events a population has room for.
#[derive(Clone, Copy, Default)]
pub(crate) struct Room {
    pub slots: u32,
    pub carriers: u32,
    pub events: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    Running,
    Finished,
    /// Finished, and `take_finished` has returned it.
    Reported,
}

/// The inputs of an update that all instances share.
#[derive(Clone, Copy)]
pub(super) struct FrameGlobals {
    /// The update's number, counting from 1.
    pub update: u64,
    pub interpolate: bool,
    pub has_fields: bool,
    pub camera: Option<Vec3>,
    /// The sum of all the host's shifts of the world.
    pub world_shift: DVec3,
    pub quality: f32,
    pub detail: Detail,
    /// The most steps of a warm-up or a seek in one update.
    pub catch_up_steps: u32,
}

impl FrameGlobals {
    /// The factor on all births.
    pub fn births(&self) -> f32 {
        self.quality * self.detail.count
    }

    /// The value of [`InstanceFrame::distance`] for an instance at `position`.
    pub fn camera_distance(&self, position: Vec3) -> f32 {
        self.camera.map_or(-1.0, |camera| camera.distance(position).min(limits::MAGNITUDE))
    }

    /// Whether the two differ only in what an instance's timing holds.
    pub fn has_same_settings(&self, other: &Self) -> bool {
        let settings =
            |all: &Self| (all.has_fields, all.world_shift, all.births(), all.detail.size);
        settings(self) == settings(other)
    }
}

impl InstanceState {
    pub(super) fn new(
        handle: Instance,
        effect_id: EffectId,
        effect: Arc<CompiledEffect>,
        transform: Transform,
        seed: u32,
    ) -> Self {
        Self {
            handle,
            effect_id,
            effect,
            seed,
            overrides: Vec::new(),
            quotas: Vec::new(),
            attachments: Vec::new(),
            pose: None,
            demand: CapacityDemand::default(),
            clock: StepClock::default(),
            integrals: Vec::new(),
            path: MotionPath::new(transform),
            updated: false,
            paused: false,
            time_scale: 1.0,
            emit_seconds: f64::INFINITY,
            stopped: false,
            stays_finished: false,
            auto_remove: false,
            progress: Progress::Running,
            busy: u32::MAX,
            first_valid_report: None,
            unseen_seconds: None,
            had_fields: false,
            world_fields: 0,
        }
    }

    pub(crate) fn quota(&self, template: &CompiledTemplate) -> u32 {
        self.quotas.get(template.index).copied().unwrap_or(template.capacity.quota)
    }

    /// The room that each population of a template needs.
    pub(crate) fn room(&self, template: &CompiledTemplate) -> Room {
        self.room_with(template, self.demand.load(template.index))
    }

    pub(super) fn room_with(&self, template: &CompiledTemplate, activity: HostActivity) -> Room {
        let slots = template.capacity.slots(self.quota(template), activity);
        Room {
            // The grid keeps its buckets with the slots, however low the host sets the capacity.
            slots: slots.max(template.config.buckets),
            carriers: template.capacity.carrier_rows(activity),
            events: template.triggers.event_rows(slots, activity),
        }
    }

    pub(crate) fn attachments(&self, template: &CompiledTemplate) -> Attachments {
        self.attachments.get(template.index).copied().unwrap_or_default()
    }

    /// Places the attached affectors called `name`. `place` is a position with a w of 1, or zero for none.
    pub(super) fn attach(&mut self, name: &str, place: Vec4) {
        self.attachments.resize(self.effect.templates.len(), Default::default());
        for (template, places) in self.effect.templates.iter().zip(&mut self.attachments) {
            if let Some(index) = template.attached.iter().position(|attached| attached == name) {
                places[index] = place;
            }
        }
    }

    /// Marks it as unfinished, after a call that may make it emit again.
    pub(super) fn revive(&mut self) {
        (self.progress, self.first_valid_report, self.busy) = (Progress::Running, None, u32::MAX);
    }

    pub(super) fn rewind(&mut self) {
        (self.clock, self.stopped, self.stays_finished, self.had_fields, self.updated) =
            Default::default();
        self.revive();
    }

    /// Starts again because its particles are lost. If it has stopped or finished, it stays so.
    pub(super) fn lose_particles(&mut self) {
        let Self { stopped, stays_finished, progress, .. } = *self;
        self.rewind();
        (self.stopped, self.stays_finished, self.progress) =
            (stopped, stays_finished || progress != Progress::Running, progress);
    }

    /// Schedules the next steps of a warm-up or a seek, or no steps if there is neither.
    pub(super) fn catch_up(&mut self, data: &mut InstanceData, globals: FrameGlobals) {
        (data.frame.due, data.correction) = (0, Correction::default());
        let timing = self.clock.catch_up(&self.effect, globals.catch_up_steps, globals.interpolate);
        if let Some(timing) = timing.filter(|timing| timing.due > 0) {
            self.write_frame(data, timing, 0.0, 0.0, globals);
            if !self.clock.is_behind(self.effect.warm_up) {
                self.first_valid_report.get_or_insert(globals.update);
            }
        }
    }

    /// Schedules the steps for `dt` seconds of frame time.
    pub(super) fn advance(&mut self, data: &mut InstanceData, dt: f32, globals: FrameGlobals) {
        self.unseen_seconds = self.unseen_seconds.map(|seconds| seconds + dt);
        let unseen = self.unseen_seconds.zip(self.effect.sleeps_after);
        // An instance that is to be removed must not sleep, or it would never finish.
        let asleep = unseen.is_some_and(|(seconds, most)| seconds > most) && !self.auto_remove;
        let still = self.paused || self.time_scale == 0.0 || asleep;
        // Frame time does not count during a warm-up or a seek.
        let catching_up = self.clock.catch_up(&self.effect, 0, globals.interpolate);
        if !std::mem::replace(&mut self.updated, true) {
            self.path.jump(self.path.transform());
        }
        let last_lead = self.clock.lead();
        let scale = if still { 0.0 } else { self.time_scale };
        let timing = catching_up.unwrap_or_else(|| {
            self.clock.advance(self.effect.stepping, dt, scale, globals.interpolate)
        });
        let dt = if still || catching_up.is_some() { 0.0 } else { dt };
        self.write_frame(data, timing, dt, last_lead, globals);
        if data.frame.due > 0 || (self.stopped && catching_up.is_none()) {
            self.first_valid_report.get_or_insert(globals.update);
        }
    }

    /// Fills in `data` from the clock's `timing`, which is in the host's seconds and not yet the effect's.
    /// `dt` is 0 if the instance's time stands still. `last_lead` is the clock's lead before the update.
    fn write_frame(
        &mut self,
        data: &mut InstanceData,
        timing: InstanceFrame,
        dt: f32,
        last_lead: f32,
        globals: FrameGlobals,
    ) {
        let (effect, position) = (&*self.effect, self.path.transform().translation);
        let leads = [last_lead, self.clock.lead()].map(|lead| lead * effect.time_scale);
        let elapsed = Elapsed { dt, scale: self.time_scale * effect.time_scale, leads };
        let (frame, correction) = self.path.follow(timing.scaled(effect.time_scale), elapsed);
        let frame = self.clock.on_timeline(frame, effect.timeline);
        self.demand.add_steps(&frame, correction.travelled, effect);
        if frame.due > 0 {
            // After the last world field has gone, one more pass removes the offsets that it left.
            self.world_fields = match (self.had_fields, globals.has_fields) {
                (true, _) => InstanceFrame::FIELDS_GO_ON,
                (false, true) => InstanceFrame::FIELDS_START,
                (false, false) => 0,
            };
            self.had_fields = globals.has_fields;
        }
        data.frame = InstanceFrame {
            world_fields: self.world_fields,
            distance: globals.camera_distance(position),
            substeps: effect.substeps(frame.length),
            world_zero: (globals.world_shift - self.path.origin).as_vec3(),
            ..frame
        };
        data.emits_for = if self.stopped || self.stays_finished {
            0
        } else {
            self.clock.steps_until(self.emit_seconds, &timing)
        };
        data.camera = self.path.to_simulation(globals.camera.unwrap_or(position));
        (data.correction, data.quality, data.size_gain) =
            (correction, globals.births(), globals.detail.size);
        let may_settle = self.auto_remove && self.emit_seconds.is_infinite();
        data.has_settled = (may_settle && self.path.motion.is_at_rest()).into();
        data.stops_children = effect.spawn_graph.endless.into();
    }
}
