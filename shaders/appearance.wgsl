// Stages that set a particle's colour, size, spin and cell. Twin: src/cpu/appearance.rs.

fn birth_colour(p: ptr<function, Particle>, m: Moment, start: vec4f, end: vec4f, draw: u32) {
    let u = vec4f(random3(m.key, draw), random(m.key, draw + 3u));
    (*p).colour = start + (end - start) * u;
    (*p).birth_colour = (*p).colour;
}

fn plain_colour(p: ptr<function, Particle>, colour: vec4f) {
    (*p).colour = colour;
    (*p).birth_colour = colour;
}

fn tint(p: ptr<function, Particle>, colour: vec4f, multiply: bool) {
    (*p).colour = select(colour, colour * (*p).birth_colour, multiply);
}

fn fade(p: ptr<function, Particle>, m: Moment, rate: vec4f, late_rate: vec4f, late: f32) {
    (*p).colour = saturate((*p).colour + select(late_rate, rate, (*p).ttl > late) * m.dt);
}

fn birth_size(p: ptr<function, Particle>, size: vec2f) {
    (*p).size = size;
}

fn resize(p: ptr<function, Particle>, factor: f32) {
    (*p).size = vec2f(lone((*p).size.x * factor), lone((*p).size.y * factor));
}

fn scale(p: ptr<function, Particle>, m: Moment, rate: vec2f, strength: f32, to_zero: bool) {
    let dt = lone(strength * m.dt);
    let size = vec2f(mad(rate.x, dt, (*p).size.x), mad(rate.y, dt, (*p).size.y));
    (*p).size = select(select((*p).size, vec2f(0.0), to_zero), size, size > vec2f(0.0));
}

fn birth_spin(p: ptr<function, Particle>, angle: f32, speed: f32) {
    (*p).spin = angle;
    (*p).spin_speed = speed;
}

fn spin(p: ptr<function, Particle>, m: Moment, speed: f32) {
    (*p).spin = mad(speed, m.dt, (*p).spin);
}

// `cells` holds the first cell and how many there are.
fn birth_cell(p: ptr<function, Particle>, m: Moment, cells: vec4f, draw: u32) {
    (*p).cell = u32(cells.x) + u32(min(random(m.key, draw) * cells.y, cells.y - 1.0));
}

// `book` holds the first cell, how many there are, and cycles per second and per life.
fn flipbook(p: ptr<function, Particle>, m: Moment, book: vec4f, random_start: bool, draw: u32) {
    let start = select(0.0, floor(random((*p).key, draw) * book.y), random_start);
    // Both terms may be rounded down, which would hold a cell back at its very first moment.
    let cycles = mad(m.age, book.z, mad(m.life, book.w, 1.0 / 1048576.0));
    (*p).cell = u32(book.x) + u32(min(mad(cycles, book.y, start), 1e9)) % u32(book.y);
}
