//! Twin of `shaders/nudge.wgsl`.

use glam::Vec3;

use super::{Owner, Step, fields::Body};
use crate::host::Weather;

pub(super) fn nudge(owner: &mut Owner, step: Step, weather: &Weather) {
    let Step { program, frame, round, .. } = step;
    let was_nudged =
        std::mem::replace(&mut owner.nudged, frame.nudged != 0 && program.channels != 0);
    if !owner.nudged {
        // The GPU just stops reading what it has stored.
        if was_nudged {
            owner.particles.iter_mut().for_each(|p| p.nudged_drift = Vec3::ZERO);
        }
        return;
    }
    for p in owner.particles.iter_mut().filter(|p| p.remnant == 0) {
        let m = p.coming_moment(step);
        let pose = frame.pose_within(round, frame.length - m.dt);
        let mut body = Body::of(p, p.nudged_shake, program.space, &pose);
        for field in weather.fields.iter().filter(|field| field.channels & program.channels != 0) {
            body.feel(&m, &pose, field, weather.grids);
        }
        (p.nudged_drift, p.nudged_shake) = body.settle(p, p.nudged_shake, program, &m, &pose);
    }
}
