// What comes before and after the call of a custom affector. Twin: src/reference/custom.rs.

fn custom_particle(p: Particle) -> CustomParticle {
    return CustomParticle(p.position, p.velocity, p.colour, p.size, p.spin);
}

fn custom_step(m: Moment, pose: InstanceFrame, numbers: array<f32, 8>, draw: u32) -> CustomStep {
    let anew = vec4f(random3(m.key, draw), random(m.key, draw + 3u));
    let traits = vec4f(random3(m.own, draw), random(m.own, draw + 3u));
    return CustomStep(m.dt, m.time, m.age, m.life, site_of(pose, vec3f(0.0)), anew, traits, numbers);
}

// A move is spread over the whole step: over a newborn's sliver of it, rounding would look like speed.
fn take_back(p: ptr<function, Particle>, pose: InstanceFrame, changed: CustomParticle) {
    (*p).drift += (changed.position - (*p).position) * pose.rate;
    (*p).position = changed.position;
    (*p).velocity = changed.velocity;
    (*p).colour = changed.colour;
    (*p).size = changed.size;
    (*p).spin = changed.spin;
}
