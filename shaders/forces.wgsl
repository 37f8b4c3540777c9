// What each kind of field does, in the field's own space. Twin: src/reference/forces.rs.

fn exert(field: FieldState, m: Moment, step_length: f32, p: vec3f, v: vec3f, strength: f32) -> Change {
    let dt = m.dt * strength;
    let n = field.numbers;
    var change = Change();
    switch field.law {
        case LAW_GRAVITY: { change.push = field.vector * dt; }
        case LAW_WIND: { change.push = (field.vector + n.x * cube_point(m.key, field.draw)) * dt; }
        case LAW_CYCLONE: { change.shift = cyclone(p, n * dt); }
        case LAW_ROTATION: { change.shift = swing(about(unit(field.vector), turns(n.x * dt)), p); }
        case LAW_SHAKE: { change.shake = shake(m, n.y, field.vector.x, field.draw) * n.x * strength; }
        case LAW_WALK: { change.shift = walk(m, step_length, field.draw) * n.x * dt; }
        case LAW_DRAG: { change.push = v * (exp(min(-n.x * dt, 1.0)) - 1.0); }
        case LAW_ATTRACTOR: { change.push = attraction(p, n.y, n.z) * n.x * dt; }
        case LAW_CURL: {
            let at = (p - field.vector) / max(abs(n.y), 1e-6);
            change.push = curl(at, field.draw) * n.x * dt;
        }
        default: { change.push = grid_vector(field, p) * dt; }
    }
    if field.carries != 0u {
        return Change(vec3f(0.0), change.push, vec3f(0.0));
    }
    return change;
}

// `travel` is the distance inwards, around and up. Turning keeps the radius, as a tangent would not.
fn cyclone(p: vec3f, travel: vec3f) -> vec3f {
    let radius = length(p.xz);
    let inwards = min(travel.x, radius);
    let outwards = unit(level(p.xz));
    let angle = travel.y / max(radius - inwards * 0.5, 1e-4);
    let around = swing(about(UP, turns(angle)), outwards) * (radius - inwards);
    return around - outwards * inwards + UP * travel.z;
}

// Eases from one random point of the unit ball to the next, of which `passed` have gone by. A
// newborn starts at the centre.
fn shake(m: Moment, frequency: f32, passed: f32, draw: u32) -> vec3f {
    let key = child_key(m.own, draw);
    let along = min(no_fma(abs(passed) + random(m.own, draw + 1u)), 1e9);
    let knot = u32(along);
    let last = ball_point(child_key(key, knot), 0u);
    let next = ball_point(child_key(key, knot + 1u), 0u);
    let point = last + (next - last) * smoothstep(0.0, 1.0, along - f32(knot));
    return point * saturate(m.age * max(abs(frequency), 1.0));
}

// A velocity that gives each axis a variance of 1 a second. It is that of a whole step even in a
// newborn's first moment, which would otherwise have no bound.
fn walk(m: Moment, step_length: f32, draw: u32) -> vec3f {
    return cube_point(m.key, draw) * sqrt(3.0 / step_length);
}

fn attraction(p: vec3f, exponent: f32, radius: f32) -> vec3f {
    let square = max(dot(p, p) + radius * radius, 1e-8);
    return -p * exp2(min(log2(square) * -0.5 * (1.0 + exponent), 40.0));
}

// Each corner of a unit cell has a random vector `a` and a smooth weight `w`. This is the curl of
// the sum of w (a x d), where `d` leads from the corner to `p`, so it has no divergence.
fn curl(p: vec3f, seed: u32) -> vec3f {
    let cell = floor(clamp(p, vec3f(-1e9), vec3f(1e9)));
    let t = saturate(p - cell);
    let ease = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    let slope = 30.0 * t * t * (t - 1.0) * (t - 1.0);
    var sum = vec3f(0.0);
    for (var index = 0u; index < 8u; index++) {
        let corner = cube_corner(index);
        let id = (bitcast<vec3u>(vec3i(cell)) + corner) * vec3u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu);
        let bits = vec3u(hash(id.x + id.y + id.z + seed)) >> vec3u(0u, 10u, 20u);
        let a = vec3f(bits & vec3u(1023u)) * (2.0 / 1023.0) - 1.0;
        let far = corner == vec3u(1u);
        let w = select(1.0 - ease, ease, far);
        let gradient = select(-slope, slope, far) * w.yzx * w.zxy;
        sum += cross(gradient, cross(a, t - vec3f(corner))) + 2.0 * w.x * w.y * w.z * a;
    }
    return sum * CURL_SCALE;
}

// Makes the root mean square of the curl's length 1, by integrating over a cell.
const CURL_SCALE = 0.8267;

fn cube_corner(index: u32) -> vec3u {
    return (vec3u(index) >> vec3u(0u, 1u, 2u)) & vec3u(1u);
}

fn grid_vector(field: FieldState, p: vec3f) -> vec3f {
    let size = max(abs(field.vector), vec3f(1e-6));
    let last = field.points - 1u;
    let at = saturate(p / size + 0.5) * vec3f(last);
    let cell = vec3u(at);
    let t = at - vec3f(cell);
    var sum = vec3f(0.0);
    for (var index = 0u; index < 8u; index++) {
        let corner = cube_corner(index);
        let point = min(cell + corner, last);
        let w = select(1.0 - t, t, corner == vec3u(1u));
        let row = point.x + field.points.x * (point.y + field.points.y * point.z);
        sum += grids[field.first_vector + row].xyz * w.x * w.y * w.z;
    }
    return sum * weight(BOUND_BOX, size * 0.5, 0.0, p);
}
