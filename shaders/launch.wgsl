// A newborn's direction, speed and life, in the instance's space. Twin: src/reference/launch.rs.

// Each spread gives the sine and cosine of half the angle by which a particle leaves the axis.

fn rim_tilt(angle: f32) -> vec2f {
    return circle(turns(angle) * 0.5).yx;
}

fn angle_tilt(angle: f32, key: u32, draw: u32) -> vec2f {
    return rim_tilt(no_fma(angle * random(key, draw)));
}

// A cap's area grows with the squared sine of half its angle.
fn cap_tilt(angle: f32, key: u32, draw: u32) -> vec2f {
    let edge = rim_tilt(min(abs(angle), 3.1415927)).x;
    let square = min(no_fma(no_fma(edge * edge) * random(key, draw)), 1.0);
    return sqrt(vec2f(square, 1.0 - square));
}

fn aim(p: ptr<function, Particle>, axis: vec3f, up: vec3f, tilt: vec2f, azimuth: f32) {
    let pivot = rotate(about(axis, azimuth), up);
    (*p).heading = rotate(vec4f(pivot * tilt.x, tilt.y), axis);
}

fn aim_about(p: ptr<function, Particle>, axis: vec3f, tilt: vec2f, azimuth: f32) {
    aim(p, axis, perpendicular(axis), tilt, azimuth);
}

// Until the aim, `heading` holds where the emitter's carrier is, or zero.
fn away_from(p: Particle, origin: vec3f) -> vec3f {
    return unit(p.heading + p.position - origin);
}

// +Y turned about X by `angle`, and then about Y by up to a quarter turn either way.
fn scattered(angle: f32, key: u32, draw: u32) -> vec3f {
    let pitch = circle(turns(angle));
    let yaw = circle((random(key, draw) - 0.5) * 0.5);
    return vec3f(pitch.y * yaw.y, pitch.x, pitch.y * yaw.x);
}

fn launch(p: ptr<function, Particle>, speed: f32, life: f32) {
    (*p).velocity = (*p).heading * speed;
    (*p).lifetime = max(life, 0.0);
}

// Turns a launched particle with its emitter.
fn swivel(p: ptr<function, Particle>, centre: vec3f, angles: vec3f) {
    let turn = euler(angles);
    (*p).position = centre + rotate(turn, (*p).position - centre);
    (*p).base = centre + rotate(turn, (*p).base - centre);
    (*p).heading = rotate(turn, (*p).heading);
    (*p).velocity = rotate(turn, (*p).velocity);
}

fn inherit(p: ptr<function, Particle>, share: f32) {
    (*p).inherits = share;
}

fn weigh(p: ptr<function, Particle>, mass: f32) {
    (*p).mass = mass;
}
