// Where a particle appears. Each shape gives a point within -1 to 1. Twin: src/cpu/shapes.rs.

// Constants from `at` on: the emitter's position, its three axes, and the shape's inner size.
fn place(p: ptr<function, Particle>, at: u32, point: vec3f) {
    let axes = mat3x3f(constant(at + 1u).xyz, constant(at + 2u).xyz, constant(at + 3u).xyz);
    (*p).position = constant(at).xyz + axes * point;
}

fn circle(angle: f32) -> vec2f {
    return vec2f(cosine(angle), sine(angle));
}

fn box_point(key: u32, draw: u32) -> vec3f {
    return random3(key, draw) * 2.0 - 1.0;
}

fn cylinder_point(key: u32, draw: u32) -> vec3f {
    let u = random3(key, draw);
    return vec3f(circle(u.x) * sqrt(u.y), u.z * 2.0 - 1.0);
}

fn ellipsoid_point(key: u32, draw: u32) -> vec3f {
    let height = random(key, draw);
    let across = 2.0 * sqrt(height * (1.0 - height));
    // The largest of three draws is distributed as the cube root of one.
    let u = random3(key, draw + 2u);
    let radius = max(u.x, max(u.y, u.z));
    return vec3f(circle(random(key, draw + 1u)) * across, height * 2.0 - 1.0) * radius;
}

fn ring_point(key: u32, draw: u32, inner: vec3f) -> vec3f {
    let u = random3(key, draw);
    let radii = inner.xy + (1.0 - inner.xy) * u.xy;
    return vec3f(circle(random(key, draw + 3u)) * radii, u.z * 2.0 - 1.0);
}

fn hollow_ellipsoid_point(key: u32, draw: u32, inner: vec3f) -> vec3f {
    let radii = inner + (1.0 - inner) * random3(key, draw);
    let latitude = circle(random(key, draw + 3u) * 0.5);
    return vec3f(circle(random(key, draw + 4u)) * latitude.y, latitude.x) * radii;
}
