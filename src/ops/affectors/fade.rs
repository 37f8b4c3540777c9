//! For scripts: Ogre's colour faders, which add a rate and clamp.
//! Twin: `shaders/ops/affectors/fade.wgsl`.

use crate::effect::{Colour, Numbers};
use crate::ops::prelude::*;

pub(super) fn lower(ops: &mut Builder, rate: &Numbers, late: Option<&(f32, Numbers)>) -> Lowered {
    // Clamping once is the same as clamping in every step, if the colour starts within range.
    let mut births = ops.template.colours.iter().copied().flat_map(Colour::extremes);
    let is_steady = late.is_none() && rate.as_fixed().is_some();
    let is_linear = is_steady && births.all(|colour| colour == colour.saturate());
    let replay = if is_linear { Replay::Linear } else { Replay::Never };
    let (late_seconds, late_rate) = late.map_or((0.0, rate), |(seconds, rate)| (*seconds, rate));
    let [rate, late_rate] = [rate, late_rate].map(|rate| ops.numbers_aside(rate));
    rate.fits("rate", &[4]).and(late_rate.fits("late", &[4]))?;
    ops.each_step(op!(fade(rate, late_rate, late_seconds)).writes(COLOUR).replay(replay))
}

fn fade(p: &mut Particle, cx: &Context, rate: Vec4, late_rate: Vec4, late_seconds: f32) {
    let rate = if p.life_left(cx.globals.order) > late_seconds { rate } else { late_rate };
    p.colour = (p.colour + rate * cx.dt).clamp(Vec4::ZERO, Vec4::ONE);
}
