//! For scripts: Particle Universe's sine force, whose phase all particles share.
//! Twin: `shaders/ops/affectors/sway.wgsl`.

use super::accelerate::accelerate;
use crate::effect::Affector;
use crate::ops::prelude::*;

pub(super) fn lower(
    ops: &mut Builder,
    acceleration: &Vector,
    (least, most): (f32, f32),
) -> Lowered {
    let is_earlier = |(index, affector): &&(usize, &Affector)| {
        *index < ops.affector && matches!(affector, Affector::Sway { .. })
    };
    let oscillator = ops.template.affectors.iter().filter(is_earlier).count() as u32;
    let speeds = vec4(least, most - least, 0.0, 0.0) / 360.0;
    ops.admit(&speeds);
    ops.needs.oscillators.insert(oscillator, speeds);
    let acceleration = ops.vector_aside(acceleration);
    ops.each_step(op!(sway(acceleration, oscillator)).writes(VELOCITY))
}

fn sway(p: &mut Particle, cx: &Context, acceleration: Vec3, oscillator: u32) {
    accelerate(p, cx, acceleration, sine(cx.globals.state.oscillators[oscillator as usize]));
}
