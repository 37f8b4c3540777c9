// Multiplies a particle's size, by a value or by the camera's distance.
// Twin: src/ops/affectors/size.rs.

import package::abi::Particle;
import package::abi::current::current_frame;
import package::abi::frame::falloff;
import package::ops::value::EvalContext;

fn scale_size(p: ptr<function, Particle>, cx: EvalContext, factor: vec3f, first: bool) {
    p.size_factor = select(p.size_factor, vec3f(1.0), first) * factor;
}

fn recede(p: ptr<function, Particle>, cx: EvalContext, falloffs: vec3f, first: bool) {
    let frame = current_frame;
    scale_size(p, cx, vec3f(falloff(frame, falloffs.x), falloff(frame, falloffs.y), falloff(frame, falloffs.z)), first);
}
