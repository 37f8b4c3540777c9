//! For scripts: strings a step's births out along their paths, so that they do not clump.
//! Twin: `shaders/ops/birth/spread_batch.wgsl`.

use crate::ops::Globals;
use crate::ops::prelude::*;

pub(crate) fn spread_batch(p: &mut Particle, globals: &Globals, nth: u32, batch_size: u32) {
    let seconds = globals.velocity_scale * globals.frame.length;
    p.position += p.velocity * (seconds * (nth % batch_size) as f32 / batch_size as f32);
}
