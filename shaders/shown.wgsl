// A particle as it is shown, for expansion and for bounds. Twin: src/reference/expand.rs.

// What the present particle's colour and size are multiplied by.
var<private> own_tint: vec4f;
var<private> own_size: f32;

// What the host gives all particles of an instance.
struct Livery {
    tint: vec4f,
    size: f32,
    tinted: bool,
}

fn own_livery() -> Livery {
    return Livery(instances[current_instance].tint, instances[current_instance].size, instances[current_instance].tinted != 0u);
}

fn dress(slot: u32, livery: Livery) {
    own_tint = livery.tint;
    own_size = livery.size;
    if livery.tinted {
        own_tint *= spawn_tint_tint(load_spawn_tint(slot));
        own_size *= spawn_tint_size(load_spawn_tint(slot));
    }
}

fn tinted(colour: vec4f) -> vec4f {
    return for_target(colour * own_tint);
}

fn in_world(position: vec3f, frame: InstanceFrame) -> vec3f {
    return select(position, point_to_world(frame, position), SPACE == SPACE_LOCAL);
}

// The unit direction in which the camera sees a point.
fn gaze_at(point: vec3f) -> vec3f {
    return select(unit(point - view_uniform.eye), view_uniform.forward, view_uniform.orthographic != 0u);
}

// The particle at the frame's time: back along the last step's path, which a collider has approved.
fn rewound(slot: u32, frame: InstanceFrame) -> Particle {
    var p = whole_particle(slot, frame, frame.due, frame.rewind);
    p.position -= travel_of(p) * select(frame.rewind, 0.0, p.fresh != 0u || (p.unmoved != 0u && ORDER != ORDER_TIMED));
    p.size *= p.size_factor * own_size;
    p.spin += p.spin_offset;
    return p;
}

// Whether it is an unseen carrier, has died, or is born only after the frame's time.
fn is_absent(p: Particle, frame: InstanceFrame) -> bool {
    let unborn = ORDER == ORDER_TIMED && p.unmoved != 0u && p.fresh == 0u && p.timer < frame.rewind;
    return unborn || p.lingering != 0u || is_set(UNSEEN, p.emitter) || (STATEFUL && frame.hidden != 0u);
}

// The least and the greatest corner of a box.
alias Extent = mat2x3f;

const NOWHERE = Extent(vec3f(3e38), vec3f(-3e38));

// With a margin for rounding.
fn around(centre: vec3f, radius: f32) -> Extent {
    let reach = abs(centre) * 1e-5 + radius * 1.001;
    return Extent(centre - reach, centre + reach);
}

fn joined(a: Extent, b: Extent) -> Extent {
    return Extent(min(a[0], b[0]), max(a[1], b[1]));
}

// The most that the instance lengthens anything of its own.
fn greatest_scale(frame: InstanceFrame) -> f32 {
    return select(1.0, max(abs(frame.scale.x), max(abs(frame.scale.y), abs(frame.scale.z))), SPACE == SPACE_LOCAL);
}
