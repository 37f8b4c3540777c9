// Ogre and Particle Universe make a step's births together, and string them out along their paths so
// that they do not clump. Twin: src/ops/birth/spread_batch.rs.

import package::abi::Particle;
import package::abi::bindings::pool;
import package::abi::current::current_frame;
import package::math::exact::mad3;

fn spread_batch(p: ptr<function, Particle>, nth: u32, batch_size: u32) {
    let seconds = pool.config.velocity_scale * current_frame.length;
    p.position = mad3(p.velocity, seconds * f32(nth % batch_size) / f32(batch_size), p.position);
}
