// Reads and writes every field. `normalise` is also the name of one of motes's own functions.

const GROWTH = vec3f(0.5, 0.25, 1.0);

fn normalise(step: Step) -> f32 {
    return step.dt * (step.numbers[0] + step.numbers[1]);
}

fn affect(p: ptr<function, Particle>, step: Step) {
    (*p).velocity += (step.origin - (*p).position + step.random.xyz) * normalise(step);
    (*p).position.y += step.time * step.dt;
    (*p).colour = step.traits * step.life;
    for (var axis = 0; axis < 3; axis++) {
        (*p).size[axis] += GROWTH[axis] * step.dt;
    }
    (*p).spin = step.age;
}
