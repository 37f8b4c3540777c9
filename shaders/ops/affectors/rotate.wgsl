// Spins a particle at a speed.
// Twin: src/ops/affectors/rotate.rs.

import package::abi::Particle;
import package::math::exact::mad;
import package::ops::value::EvalContext;

fn start_spin_speed(p: ptr<function, Particle>, cx: EvalContext, speed: f32) {
    p.spin_speed = speed;
}

fn spin_at(p: ptr<function, Particle>, cx: EvalContext, speed: f32) {
    p.spin = mad(speed, cx.dt, p.spin);
}

fn spin_at_own_speed(p: ptr<function, Particle>, cx: EvalContext) {
    spin_at(p, cx, p.spin_speed);
}
