// Affectors that change where a particle goes. Twin: src/reference/motion.rs.

fn accelerate(p: ptr<function, Particle>, m: Moment, acceleration: vec3f, strength: f32) {
    (*p).velocity = mad3(acceleration, no_fma(strength * m.dt), (*p).velocity);
}

fn average(p: ptr<function, Particle>, velocity: vec3f) {
    (*p).velocity = no_fma3(((*p).velocity + velocity) * 0.5);
}

fn jet(p: ptr<function, Particle>, m: Moment, acceleration: f32, from_rest: bool) {
    let at_rest = from_rest && all((*p).velocity == vec3f(0.0));
    let along = select((*p).velocity, (*p).heading, at_rest);
    (*p).velocity = mad3(along, no_fma(acceleration * m.dt), (*p).velocity);
}

fn thrust(p: ptr<function, Particle>, m: Moment, acceleration: f32, stop_at_flip: bool) {
    let change = no_fma(acceleration * m.dt);
    if !stop_at_flip || magnitude((*p).velocity) >= -change {
        (*p).velocity += unit((*p).velocity) * change;
    }
}

fn limit_speed(p: ptr<function, Particle>, most: f32) {
    if length((*p).velocity) > most && !stays_put(*p) {
        (*p).velocity = unit((*p).velocity) * most;
    }
}

// `settings` holds the randomness and the chance.
fn jitter(p: ptr<function, Particle>, m: Moment, settings: vec4f, keep_speed: bool, draw: u32) {
    let speed_squared = dot3((*p).velocity, (*p).velocity);
    if random(m.key, draw) < settings.y && speed_squared >= 1e-12 {
        let kick = no_fma3(cube_point(m.key, draw + 1u));
        let velocity = mad3(kick, no_fma(settings.x * m.dt), (*p).velocity);
        (*p).velocity = select(velocity, unit(velocity) * sqrt(speed_squared), keep_speed);
    }
}

fn steer(p: ptr<function, Particle>, m: Moment, axis: vec3f, speed: f32, random_sign: bool, draw: u32) {
    let sign = select(1.0, -1.0, random_sign && random(m.own, draw) < 0.5);
    (*p).velocity += swing(about(axis, turns(no_fma(speed * m.dt)) * sign), (*p).velocity);
}

// `plane` holds the unit normal and the plane's distance from the origin along it.
fn deflect(p: ptr<function, Particle>, m: Moment, plane: vec4f, bounce: f32) {
    let height = no_fma(dot3(plane.xyz, (*p).position) - plane.w);
    let travel = no_fma3((*p).velocity * m.dt);
    let approach = dot3(plane.xyz, travel);
    if height > 0.0 && height <= -approach {
        let reached = height / -approach;
        (*p).position += travel * (reached - bounce * (1.0 - reached));
        (*p).velocity = bounce * reflect((*p).velocity, plane.xyz);
    }
}
