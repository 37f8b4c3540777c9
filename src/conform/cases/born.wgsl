// Has a hook at birth, changes an attribute, and kills some particles.

fn on_birth(p: ptr<function, Particle>, step: Step) {
    (*p).charge += step.traits.x;
    (*p).velocity.y += 1.0;
    (*p).alive = step.traits.y < 0.9;
}

fn affect(p: ptr<function, Particle>, step: Step) {
    (*p).charge += step.dt;
    (*p).alive = step.traits.z < 0.5 || step.age < 0.19;
}
