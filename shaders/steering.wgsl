// Affectors that depend on where the instance is, or that move a particle themselves.
// Twin: src/reference/steering.rs.

// A point of the instance, in the space that particles move in.
fn site_of(pose: InstanceFrame, point: vec3f) -> vec3f {
    let scaled = select(point, point * pose.scale, SPACE == SPACE_WORLD);
    return select(pose.translation + rotate(pose.rotation, scaled), point, SPACE == SPACE_LOCAL);
}

// Its `nearness` is negative beyond the range, and where the host has attached nothing.
fn attached_post(base: Post, p: Particle, index: u32, range: f32) -> Post {
    let place = populations[base.population].attachments[index];
    var post = base;
    post.pose.translation = place.xyz;
    post.nearness = select(-1.0, no_fma(range - magnitude(no_fma3(p.position - place.xyz))) / range, place.w != 0.0);
    return post;
}

// Moves a particle other than through its velocity.
fn carry(p: ptr<function, Particle>, m: Moment, shift: vec3f) {
    (*p).position += shift;
    (*p).base += shift;
    (*p).drift += shift / max(m.dt, 1e-9);
}

fn gravitate(p: ptr<function, Particle>, m: Moment, centre: vec3f, gravity: f32) {
    let towards = centre - (*p).position;
    let square = dot(towards, towards);
    if square > 1e-12 {
        (*p).velocity += towards * (gravity * (*p).mass * m.dt / square);
    }
}

fn vortex(p: ptr<function, Particle>, m: Moment, pose: InstanceFrame, at: u32, speed: f32) {
    if has(*p, FROZEN) {
        return;
    }
    let own_axis = constant(at + 1u).xyz;
    let axis = select(rotate(pose.rotation, own_axis), own_axis, SPACE == SPACE_LOCAL);
    let turn = about(axis, turns(no_fma(speed * m.dt)));
    carry(p, m, swing(turn, (*p).position - site_of(pose, constant(at).xyz)));
    (*p).velocity += swing(turn, (*p).velocity);
    (*p).orientation = product(turn, (*p).orientation);
}

fn sway(p: ptr<function, Particle>, m: Moment, post: Post, acceleration: vec3f, nth: u32) {
    accelerate(p, m, acceleration, sine(populations[post.population].state.swings[nth]));
}

// The constants hold the line and the deviation, and then the drift and ticks per second.
fn crackle(p: ptr<function, Particle>, m: Moment, pose: InstanceFrame, at: u32, draw: u32) {
    let line = constant(at);
    let settings = constant(at + 1u);
    if (*p).rank != 0u && ticks(pose, this_round.index, settings.y) && random(m.key, draw + 3u) < 0.5 {
        let side = aside(line.xyz, m.key, draw) * line.w * random(m.key, draw + 4u);
        let place = (*p).base + select(rotate(pose.rotation, side), side, SPACE == SPACE_LOCAL);
        (*p).position += (place - (*p).position) * settings.x;
    }
}

// Three splines of `count` segments follow each other from `at` on.
fn path_point(at: u32, count: u32, x: f32) -> vec3f {
    let each = count + 1u;
    let y = spline_value(at + each, count, x);
    return vec3f(spline_value(at, count, x), y, spline_value(at + 2u * each, count, x));
}

fn follow_path(p: ptr<function, Particle>, m: Moment, at: u32, count: u32) {
    let share = ratio(min(m.dt, (*p).lifetime), (*p).lifetime);
    let start = select(no_fma(m.life - share), m.life, ORDER == ORDER_EMIT_FIRST);
    carry(p, m, path_point(at, count, no_fma(start + share)) - path_point(at, count, start));
}

// `settings` holds the deviation, and ticks per second.
fn kick(p: ptr<function, Particle>, m: Moment, pose: InstanceFrame, settings: vec4f, moves: bool, draw: u32) {
    if ticks(pose, this_round.index, settings.w) {
        let change = no_fma3(cube_point(m.key, draw) * settings.xyz);
        (*p).position += select(vec3f(0.0), change, moves);
        (*p).velocity += select(change, vec3f(0.0), moves);
    }
}

// Carries a particle as far as a point of the instance has moved in this step: `anchor`, or if it
// `turns` with the instance, the one where it is.
fn keep_up(p: ptr<function, Particle>, m: Moment, pose: InstanceFrame, anchor: vec3f, turns: bool) {
    let before = pose_within(pose, this_round.index, pose.length - m.dt);
    let arm = select(rotate(before.rotation, anchor), (*p).position - before.translation, turns);
    let turned = any(pose.start_rotation != pose.end_rotation);
    let around = swing(product(pose.rotation, conjugate(before.rotation)), arm);
    let along = (pose.end - pose.start) * (m.dt / (pose.path_steps * pose.length));
    if !stays_put(*p) && SPACE != SPACE_LOCAL {
        carry(p, m, along + select(vec3f(0.0), around, turned));
    }
}

// The constants hold the box's size, its inverse and its offset.
fn wrap(p: ptr<function, Particle>, at: u32) {
    let away = no_fma3((*p).position - no_fma3(instances[current_instance].camera + constant(at + 2u).xyz));
    let shift = no_fma3(round(no_fma3(away * constant(at + 1u).xyz)) * constant(at).xyz);
    (*p).position -= shift;
    (*p).base -= shift;
}
