//! Turns a particle's position, velocity and orientation about an axis of the instance.
//! Twin: `shaders/ops/affectors/vortex.wgsl`.

use crate::effect::Renderer;
use crate::ops::particle::DISPLACEMENT;
use crate::ops::prelude::*;

pub(super) fn lower(ops: &mut Builder, position: &Vector, axis: &Vector, speed: &Value) -> Lowered {
    let (position, axis, speed) =
        (ops.vector_aside(position), ops.unit_vector(axis), ops.angle(speed));
    // The orientation is not worth storing for this alone, unless a renderer shows it.
    let shown = ops.template.model.renderers.iter().any(Renderer::shows_orientation);
    let writes = DISPLACEMENT | VELOCITY | ORIENTATION.only_if(shown);
    ops.each_step(op!(vortex(position, axis, speed)).writes(writes).chaotic(true))
}

fn vortex(p: &mut Particle, cx: &Context, centre: Vec3, axis: Vec3, speed: f32) {
    if p.has(flags::FROZEN) {
        return;
    }
    let globals = cx.globals;
    let turn = axis_angle(
        globals.instance_direction(globals.mirrored_effect_axis(axis)),
        turns(speed * globals.origin.nearness * cx.dt),
    );
    p.displace(cx, rotation_delta(turn, p.position - globals.instance_point(centre)));
    p.velocity += rotation_delta(turn, p.velocity);
    if globals.stored.contains(ORIENTATION) {
        p.orientation = turn * p.orientation;
    }
}
