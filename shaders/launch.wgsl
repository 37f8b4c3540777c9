// A newborn's direction, speed and life, in the instance's space. Twin: src/cpu/launch.rs.

// Each spread gives the sine and cosine of half the angle by which a particle leaves the axis.

fn rim_tilt(angle: f32) -> vec2f {
    return circle(turns(angle) * 0.5).yx;
}

fn angle_tilt(angle: f32, key: u32, draw: u32) -> vec2f {
    return rim_tilt(lone(angle * random(key, draw)));
}

// A cap's area grows with the squared sine of half its angle.
fn cap_tilt(angle: f32, key: u32, draw: u32) -> vec2f {
    let edge = rim_tilt(min(abs(angle), 3.1415927)).x;
    let square = min(lone(lone(edge * edge) * random(key, draw)), 1.0);
    return sqrt(vec2f(square, 1.0 - square));
}

fn aim(p: ptr<function, Particle>, axis: vec3f, up: vec3f, tilt: vec2f, azimuth: f32) {
    let pivot = rotate(about(axis, azimuth), up);
    (*p).heading = rotate(vec4f(pivot * tilt.x, tilt.y), axis);
}

// Until now `heading` has held where the emitter's carrier is, or zero.
fn aim_away(p: ptr<function, Particle>, origin: vec3f, tilt: vec2f, azimuth: f32) {
    let axis = unit((*p).heading + (*p).position - origin);
    aim(p, axis, perpendicular(axis), tilt, azimuth);
}

fn launch(p: ptr<function, Particle>, speed: f32, life: f32) {
    (*p).velocity = (*p).heading * speed;
    (*p).lifetime = max(life, 0.0);
    (*p).ttl = (*p).lifetime;
}
