//! Keeps particles in a box about the camera, for weather.
//! Twin: `shaders/ops/affectors/wrap.wgsl`.

use super::collide::{refuse_carrying, refuse_local_space};
use crate::effect::Renderer;
use crate::ops::prelude::*;

pub(super) fn lower(ops: &mut Builder, size: &Vector, offset: &Vector) -> Lowered {
    refuse_carrying(ops)?;
    refuse_local_space(ops)?;
    if ops.template.model.renderers.iter().any(|renderer| matches!(renderer, Renderer::Trail(_))) {
        return Err("a trail cannot follow a `Wrap`".into());
    }
    let [size, offset] = [size, offset].map(|vector| ops.vector_aside(vector).per_particle());
    let op = ops.admit_op(op!(wrap(size, offset)).writes(POSITION | REST_POSITION).chaotic(true));
    // Wrapping comes first, so that a particle is tested against the height map where it ends up.
    ops.lists.after_move.insert(0, op);
    Ok(())
}

fn wrap(p: &mut Particle, cx: &Context, size: Vec3, offset: Vec3) {
    let size = size.abs();
    let inverse = size.map(|side| if side > 1e-9 { reciprocal(side) } else { 0.0 });
    let scale = cx.globals.effect_scale();
    let centre = offset * scale + cx.globals.inputs.instance_data.camera;
    let away = (p.position - centre) * cx.globals.frame.inverse_effect_scale(cx.globals.space);
    let shift = (away * inverse).map(f32::round_ties_even) * size * scale;
    p.position -= shift;
    p.rest_position -= shift;
}
