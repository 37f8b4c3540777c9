// Stages that set a particle's colour, size, spin and cell. Twin: src/reference/appearance.rs.

fn birth_colour(p: ptr<function, Particle>, m: Moment, start: vec4f, end: vec4f, draw: u32) {
    let u = vec4f(random3(m.key, draw), random(m.key, draw + 3u));
    (*p).colour = start + (end - start) * u;
    (*p).birth_colour = (*p).colour;
}

fn plain_colour(p: ptr<function, Particle>, colour: vec4f) {
    (*p).colour = colour;
    (*p).birth_colour = colour;
}

fn tint(p: ptr<function, Particle>, colour: vec4f, base: vec4f) {
    (*p).colour = colour * base;
}

fn fade(p: ptr<function, Particle>, m: Moment, rate: vec4f, late_rate: vec4f, late: f32) {
    (*p).colour = saturate((*p).colour + select(late_rate, rate, life_left(*p) > late) * m.dt);
}

fn birth_size(p: ptr<function, Particle>, size: vec3f) {
    (*p).size = size;
}

fn resize(p: ptr<function, Particle>, factor: f32) {
    (*p).size = no_fma3((*p).size * factor);
}

fn grow(p: ptr<function, Particle>, m: Moment, rate: vec3f, strength: f32, to_zero: bool) {
    let size = mad3(rate, no_fma(strength * m.dt), (*p).size);
    (*p).size = select(select((*p).size, vec3f(0.0), to_zero), size, size > vec3f(0.0));
}

fn size_factor(p: ptr<function, Particle>, factor: vec3f, first: bool) {
    (*p).size_factor = select((*p).size_factor, vec3f(1.0), first) * factor;
}

fn recede(p: ptr<function, Particle>, pose: InstanceFrame, falloffs: vec3f, first: bool) {
    size_factor(p, vec3f(falloff(pose, falloffs.x), falloff(pose, falloffs.y), falloff(pose, falloffs.z)), first);
}

fn spin_offset(p: ptr<function, Particle>, angle: f32, first: bool) {
    (*p).spin_offset = select((*p).spin_offset, 0.0, first) + angle;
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
    (*p).next_cell = (*p).cell;
}

// `book` holds the first cell, how many there are, and cycles per second and per life.
fn flipbook(p: ptr<function, Particle>, m: Moment, book: vec4f, random_start: bool, draw: u32) {
    let start = select(0.0, floor(random((*p).key, draw) * book.y), random_start);
    // Both terms may be rounded down, which would hold a cell back at its very first moment.
    let cycles = mad(m.age, book.z, mad(m.life, book.w, 1.0 / 1048576.0));
    let frame = min(mad(cycles, book.y, start), 1e9);
    // One pass over a life ends on its last cell, and does not fade back into the first.
    let once = book.w != 0.0 && !random_start;
    let last = select(NONE, u32(book.y) - 1u, once);
    let shown = select(u32(frame), min(u32(frame), last), ORDER == ORDER_TIMED);
    (*p).cell = u32(book.x) + shown % u32(book.y);
    (*p).next_cell = u32(book.x) + min(shown + 1u, last) % u32(book.y);
    (*p).blend = fract(frame);
}

fn show_frame(p: ptr<function, Particle>, frame: f32) {
    let within = clamp(frame, 0.0, 65535.0);
    (*p).cell = u32(within);
    (*p).next_cell = (*p).cell + 1u;
    (*p).blend = fract(within);
}

// `book` holds the first cell, how many there are, and ticks per second or else per life.
fn tick(p: ptr<function, Particle>, m: Moment, pose: InstanceFrame, book: vec4f) {
    let own = mad(m.life, book.w, 1.0 / 1024.0) >= f32((*p).ticks + 1u);
    (*p).ticks += u32(select(own, ticks(pose, this_round.index + 1u, book.z), book.z != 0.0));
}

fn animate(p: ptr<function, Particle>, book: vec4f, cycle: u32, random_start: bool, draw: u32) {
    let count = u32(book.y);
    let drawn = child_key(child_key((*p).key, draw), select(0u, (*p).ticks, cycle == CYCLE_RANDOM)) % count;
    let start = select(0u, drawn, random_start || (cycle == CYCLE_RANDOM && (*p).ticks != 0u));
    let lap = select(count, max(2u * count - 2u, 1u), cycle == CYCLE_BOUNCE);
    let along = (start + select((*p).ticks, 0u, cycle == CYCLE_RANDOM)) % lap;
    (*p).cell = u32(book.x) + select(along, lap - along, along >= count);
    (*p).next_cell = (*p).cell;
}
