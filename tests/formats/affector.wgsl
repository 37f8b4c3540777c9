// All that a custom affector of format version 1 can use. This file must load for ever, unchanged.
fn affect(p: ptr<function, Particle>, step: Step) {
    (*p).position += step.origin * step.dt * step.time;
    (*p).velocity *= step.age * step.life;
    (*p).colour = step.random * step.traits;
    (*p).size = vec3f(step.numbers[7]);
    (*p).spin = 0.0;
}
