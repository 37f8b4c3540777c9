//! Twin of `shaders/update.wgsl`.

use super::{Owner, child_key, particle::moment_of, stages, value::Constants};
use crate::{compile::Program, effect::StepOrder, host::Frame};

pub(super) fn update(owner: &mut Owner, program: &Program, frame: &Frame, round: u32) {
    let time = frame.time_after(round + 1);
    let curve_lag = if program.order == StepOrder::EmitFirst { frame.length } else { 0.0 };
    owner.particles.retain_mut(|p| {
        if p.ttl < frame.length {
            return false;
        }
        p.ttl -= frame.length;
        let key = child_key(p.key, !frame.taken.wrapping_add(round));
        let m = moment_of(p, frame.length, time, curve_lag, key);
        stages::run(&program.step, Constants(&program.constants), p, &m);

        if p.fresh == 0 {
            p.position += p.velocity * frame.length;
        }
        p.unmoved = p.fresh;
        p.fresh = 0;
        true
    });
}
