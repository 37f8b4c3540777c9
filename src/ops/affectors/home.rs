//! Steers a particle so that it reaches a target at a given age.
//! Twin: `shaders/ops/affectors/home.wgsl`.

use crate::abi::InstanceFrame;
use crate::effect::{Homing, When};
use crate::ops::prelude::*;

pub(super) fn lower(ops: &mut Builder, homing: &Homing) -> Lowered {
    let never = Value::from(limits::MAGNITUDE);
    let [arrival, until] =
        [&homing.arrival, &homing.until].map(|age| age.clone().unwrap_or(never.clone()));
    let goal = ops.vector(&homing.target).per_particle();
    let ages = ops.vector(&Vector(homing.start.clone(), arrival, until)).per_particle();
    at_most("the number of `Home` affectors", ops.needs.homings + 1, u32::BITS)?;
    let (settles, bit) = (homing.settles, 1u32 << ops.needs.homings);
    (ops.needs.homings, ops.needs.steers_by_position) = (ops.needs.homings + 1, true);
    // Without a trigger that reads them, the flags are not stored, and nor need the arrivals be.
    let is_watched =
        ops.template.model.triggers.iter().any(|trigger| trigger.when == When::Arrival);
    let bit = bit * u32::from(is_watched);
    let op = op!(home(goal, ages, settles, bit)).reads(ARRIVALS.only_if(is_watched));
    ops.each_step(
        op.writes(POSITION | VELOCITY | (ARRIVALS | FLAGS).only_if(is_watched)).chaotic(true),
    )
}

fn home(p: &mut Particle, cx: &Context, goal: Vec3, ages: Vec3, settles: bool, bit: u32) {
    let (globals, frame, [start, arrival, until]) = (cx.globals, cx.globals.frame, ages.to_array());
    if cx.age < start || cx.age - cx.dt >= until || p.stays_put(globals.order) {
        return;
    }
    let left = arrival.min(p.lifetime - frame.length) - cx.age;
    let way = globals.effect_zero() + globals.effect_vector(goal) - p.position;
    let scaled = way / globals.velocity_scale.max(1e-9);
    if left <= frame.length * InstanceFrame::SLACK {
        p.velocity = scaled * frame.rate;
        p.position += way * (1.0 - cx.dt * frame.rate);
        p.flags |= flags::ARRIVED * u32::from(!p.arrivals & bit != 0);
        p.arrivals |= bit;
        return;
    }
    let (seconds, step) = (left + cx.dt, frame.length);
    let acceleration = match settles {
        true => {
            (6.0 * scaled - p.velocity * (4.0 * seconds + 2.0 * step))
                / ((seconds + step) * (seconds + 2.0 * step))
        }
        false => 2.0 * (scaled - p.velocity * seconds) / (seconds * (seconds + step)),
    };
    p.velocity += acceleration * cx.dt;
}
