// Moves particles along the Lorenz attractor. The equations have Z up and motes has Y up, so those
// two axes are swapped. `step.numbers` holds σ, ρ and β.
fn affect(p: ptr<function, Particle>, step: Step) {
    let at = (*p).position.xzy;
    let flow = vec3f(
        step.numbers[0] * (at.y - at.x),
        at.x * (step.numbers[1] - at.z) - at.y,
        at.x * at.y - step.numbers[2] * at.z,
    );
    (*p).velocity = flow.xzy * 0.3;
    (*p).colour = vec4f(mix(vec3f(0.1, 0.3, 1.0), vec3f(1.0, 0.4, 0.1), saturate(length(flow) / 200.0)), 0.3);
}
