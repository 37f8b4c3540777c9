//! What several ops do to a particle. Twin: `shaders/ops/particle.wgsl`.

use glam::Vec3;

use super::{EvalContext, Globals};
use crate::abi::attribute::{CONTACT, CONTACT_NORMAL, DRIFT, FLAGS, POSITION, REST_POSITION};
use crate::abi::{Attributes, InstanceFrame, Particle, flags};
use crate::effect::Space;
use crate::math::{child_key, normalise};

/// What [`Particle::note_collision`] writes.
pub(super) const COLLISION: Attributes = Attributes::union(&[CONTACT, CONTACT_NORMAL, FLAGS]);
/// What [`Particle::displace`] writes.
pub(super) const DISPLACEMENT: Attributes = Attributes::union(&[POSITION, REST_POSITION, DRIFT]);

impl Particle {
    /// Returns the key for the particle's random numbers in the step that follows `steps` steps of this update.
    pub fn step_key(&self, frame: &InstanceFrame, steps: u32) -> u32 {
        child_key(self.key, !frame.taken.wrapping_add(steps))
    }

    /// Notes the first collision of a step.
    pub(super) fn note_collision(&mut self, contact: Vec3, normal: Vec3) {
        if !self.has(flags::COLLIDED) {
            (self.contact, self.normal, self.flags) =
                (contact, normal, self.flags | flags::COLLIDED);
        }
    }

    /// Moves the particle without changing its velocity. The drift lets drawing and carriers follow that motion.
    pub(super) fn displace(&mut self, cx: &EvalContext, shift: Vec3) {
        self.position += shift;
        self.rest_position += shift;
        self.drift += shift / cx.dt.max(1e-9);
    }

    /// Returns the particle's velocity in the last step, including its drift.
    pub fn total_velocity(&self, velocity_scale: f32) -> Vec3 {
        if self.has(flags::FROZEN) {
            Vec3::ZERO
        } else {
            self.velocity * velocity_scale + self.drift + self.world_drift
        }
    }

    /// A particle at rest keeps its last direction, so that its quad does not snap round.
    pub fn track_travel(&mut self, globals: &Globals, pose: &InstanceFrame) {
        let mut travel = self.total_velocity(globals.velocity_scale);
        if globals.space == Space::Local {
            travel = pose.vector_to_world(travel) + pose.velocity_of(self.position);
        }
        self.travel_speed = travel.length();
        if self.travel_speed > 1e-4 {
            self.travel_direction = normalise(travel);
        }
    }
}
