// Stages that set a particle's orientation. Twin: src/reference/turning.rs.

fn turn_by(p: ptr<function, Particle>, angles: vec3f) {
    (*p).orientation = euler(angles);
}

fn turn_between(p: ptr<function, Particle>, m: Moment, start: vec4f, end: vec4f, draw: u32) {
    (*p).orientation = unit_turn(start + (end - start) * random(m.key, draw));
}

fn turn_any_way(p: ptr<function, Particle>, m: Moment, draw: u32) {
    (*p).orientation = unit_turn(vec4f(cube_point(m.key, draw), random(m.key, draw + 3u) * 2.0 - 1.0));
}

fn birth_tumble(p: ptr<function, Particle>, axis: vec3f, speed: f32) {
    (*p).tumble = vec4f(unit(axis), speed);
}

fn tumble(p: ptr<function, Particle>, m: Moment, speed: f32) {
    let turn = about((*p).tumble.xyz, turns(no_fma(speed * m.dt)));
    (*p).orientation = unit_turn(product(turn, (*p).orientation));
}
