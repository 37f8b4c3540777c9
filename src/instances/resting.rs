//! The short update of an instance that stands still and that the host leaves alone.
//!
//! Only its timing changes. All that goes into that is copied to one small struct, so an update touches little memory and
//! uploads an [`InstanceTiming`] instead of the whole [`InstanceData`]. The results equal those of the full update, bit for bit.

use std::sync::Arc;

use glam::DVec3;

use super::clock::StepClock;
use super::path::{path_steps, significant_lead};
use super::state::{FrameGlobals, Progress};
use super::{EffectId, Instance, InstanceState, Transform};
use crate::abi::{InstanceData, InstanceFrame, InstanceTiming};
use crate::compile::CompiledEffect;

/// While an instance has one of these, the fields that it has copied are out of date in its [`InstanceState`].
#[derive(Clone)]
pub(super) struct RestingInstance {
    pub handle: Instance,
    pub transform: Transform,
    pub effect_id: EffectId,
    pub busy: u32,
    pub clock: StepClock,
    effect: Arc<CompiledEffect>,
    time_scale: f32,
    emit_seconds: f64,
    is_stopped: bool,
    origin: DVec3,
    unchanged_for: f32,
    unstepped_seconds: f32,
    /// The seconds into the period over which the host's calls are counted, and that period's length.
    period: [f64; 2],
}

impl RestingInstance {
    /// Returns `None` unless the update that has just written `data` shows that nothing but timing will change.
    pub fn new(state: &InstanceState, data: &InstanceData, globals: FrameGlobals) -> Option<Self> {
        let (effect, frame) = (&state.effect, &data.frame);
        let is_unmoved = state.path.has_settled(frame) && data.correction.kinds == 0;
        let is_running = frame.due > 0
            && frame.pace > 0.0
            && state.unseen_seconds.is_none()
            && !state.clock.is_behind(effect.warm_up);
        let has_no_inputs = || {
            data.points == 0
                && state.pose.is_none()
                && effect.parameters.step_values.is_empty()
                && frame.world_fields
                    == if globals.has_fields { InstanceFrame::FIELDS_GO_ON } else { 0 }
        };
        // A report that equals `busy` is skipped, so it must have nothing left to change or to remove.
        let is_reported = match state.progress {
            Progress::Running => state.busy != 0,
            Progress::Finished | Progress::Reported => state.busy == 0 && !state.auto_remove,
        };
        if !(is_unmoved && is_running && has_no_inputs() && is_reported) {
            return None;
        }
        Some(Self {
            period: state.demand.quiet_period(effect)?,
            handle: state.handle,
            transform: state.path.transform(),
            effect_id: state.effect_id,
            busy: state.busy,
            clock: state.clock,
            effect: effect.clone(),
            time_scale: state.time_scale,
            emit_seconds: state.emit_seconds,
            is_stopped: state.stopped || state.stays_finished,
            origin: state.path.origin,
            unchanged_for: state.path.motion.unchanged_for,
            unstepped_seconds: state.path.unstepped_seconds,
        })
    }

    /// Schedules the steps for `dt` seconds of frame time, or returns `None` if this update must be a full one.
    #[inline]
    pub fn advance(&mut self, dt: f32, globals: &FrameGlobals) -> Option<InstanceTiming> {
        let (effect, [seconds, period]) = (&*self.effect, &mut self.period);
        if dt == 0.0 || seconds >= period {
            return None;
        }
        let timing = self.clock.advance(effect.stepping, dt, self.time_scale, globals.interpolate);
        let frame = self.clock.on_timeline(timing.scaled(effect.time_scale), effect.timeline);
        let lead = significant_lead(self.clock.lead() * effect.time_scale, &frame);
        *seconds += f64::from(frame.due) * f64::from(frame.length);
        self.unchanged_for += dt;
        self.unstepped_seconds += dt;
        let host_seconds =
            if frame.due > 0 { std::mem::take(&mut self.unstepped_seconds) } else { 0.0 };
        let position = self.transform.translation;
        Some(InstanceTiming {
            camera: (globals.camera.unwrap_or(position).as_dvec3() - self.origin).as_vec3(),
            distance: globals.camera_distance(position),
            due: frame.due,
            length: frame.length,
            rate: frame.rate,
            taken: frame.taken,
            since_epoch: frame.since_epoch,
            epoch: frame.epoch,
            rewind: frame.rewind,
            phase: frame.phase,
            phase_step: frame.phase_step,
            starts_loop: frame.starts_loop,
            path_steps: path_steps(&frame, lead),
            host_step: host_seconds / frame.due.max(1) as f32,
            substeps: effect.substeps(frame.length),
            emits_for: if self.is_stopped {
                0
            } else {
                self.clock.steps_until(self.emit_seconds, &timing)
            },
            is_set: 1,
            padding: 0,
        })
    }

    /// Brings the instance's state up to date.
    pub fn wake(self, state: &mut InstanceState) {
        state.clock = self.clock;
        state.path.motion.unchanged_for = self.unchanged_for;
        state.path.unstepped_seconds = self.unstepped_seconds;
        state.demand.seconds = self.period[0];
    }
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3, vec3};

    use crate::instances::Controls;
    use crate::{Library, Reference, Transform};

    /// Makes one of a host's calls now and then, with long rests between.
    fn host_call(controls: &mut Controls, instance: crate::Instance, frame: u32) {
        let turned = Transform {
            rotation: Quat::from_rotation_z(0.7),
            ..Transform::at(vec3(90.0, 1.0, 2.0))
        };
        controls.set_camera(Some(Vec3::X * frame as f32)).unwrap();
        match frame {
            100..200 => controls.set_transform(instance, turned),
            200 => controls.set_time_scale(instance, 0.4),
            300 => controls.shift_world(Vec3::Y * 7.0),
            400 => controls.set_quality(0.5),
            500 | 520 => controls.set_paused(instance, frame == 500),
            600 => controls.seek(instance, 0.5),
            700..720 => controls.set_transform(instance, Transform::at(Vec3::Z * frame as f32)),
            800 => controls.stop(instance),
            _ => Ok(()),
        }
        .unwrap();
    }

    #[test]
    fn the_short_update_gives_the_bytes_of_the_full_one() {
        for settings in
            ["", "stepping: Variable,", "timeline: (length: 0.7, looping: true), time_scale: 2,"]
        {
            let text = format!(
                "(version: 2, {settings} templates: [()], emitters: [(emission: Rate(10))])"
            );
            let effect = Library::builtin().load_ron("resting.ron", &text).unwrap().effect;
            let [full, short] = [false, true].map(|allows_rest| {
                let mut reference = Reference::new();
                let id = reference.add(&effect).unwrap();
                let instance = reference.spawn(id, Transform::IDENTITY).unwrap();
                let (controls, mut rests): (&mut Controls, _) = (&mut reference, 0);
                controls.instances.allows_rest = allows_rest;
                let play = |frame: u32| {
                    host_call(controls, instance, frame);
                    controls.instances.catch_up();
                    controls
                        .instances
                        .advance(&mut controls.storage, (frame % 97 % 31) as f32 * 1e-3);
                    rests += controls.instances.timings[0].is_set;
                    let data = controls.instances.current_data(instance);
                    (format!("{data:?}"), controls.time(instance).unwrap())
                };
                (Vec::from_iter((0..900).map(play)), rests)
            });
            full.0.iter().zip(&short.0).for_each(|(full, short)| assert_eq!(full, short));
            assert!(full.1 == 0 && short.1 > 450, "{settings} rested for {} frames", short.1);
        }
    }
}
