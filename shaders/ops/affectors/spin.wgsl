// Adds a value to the spin that is drawn.
// Twin: src/ops/affectors/spin.rs.

import package::abi::Particle;
import package::ops::value::EvalContext;

// The `first` such op of a step resets the sum.
fn offset_spin(p: ptr<function, Particle>, cx: EvalContext, angle: f32, first: bool) {
    p.spin_offset = select(p.spin_offset, 0.0, first) + angle;
}
