// Where a path meets a solid. Twin: src/ops/colliders.rs.
//
// A particle's height above a collider is worked out exactly. It is a small difference of large coordinates, and the
// drift of a contact is that height over the step's length, which would magnify its rounding errors.

import package::abi::{COLLIDER_BOX, COLLIDER_CAPSULE, COLLIDER_PLANE, COLLIDER_SPHERE, COLLIDER_VOLUME, SPACE_WORLD};
import package::abi::bindings::{constant, this_round};
import package::abi::current::current_frame;
import package::abi::frame::{mirror_of, orientation_to_world};
import package::generated::{MEETS_CAPSULES, MEETS_VOLUMES, PLACES_BY_PARAMETER, SPACE};
import package::math::exact::{compose_exactly, dot3, mad, magnitude, no_fma, no_fma3, normalise_exactly, rotate_exactly};
import package::math::vector::{UP, conjugate, normalise, rotate};
import package::ops::inputs::parameter_row;
import package::ops::origin::{instance_point, origin};

struct Collider {
    centre: vec3f,
    kind: u32,
    // A plane's unit normal, a sphere's radius three times, half a box's extents, a capsule's radius, half-length and
    // radius, or a volume's scale.
    size: vec3f,
    // Whether the solid is the outside of the shape, so that it contains particles.
    hollow: bool,
    rotation: vec4f,
    bounce: f32,
    friction: f32,
    // The radius of the particles.
    radius: f32,
    // How deep in the solid a particle may start and still be pushed out.
    leeway: f32,
    // The velocity of the collider's surface at the particle's position.
    velocity: vec3f,
    // For how many steps' time it has moved since the last step. A tick of the host can be longer than a step.
    swept_steps: f32,
    // The first row of a volume in the template's grids.
    volume: u32,
}

// `rows` are as the twin's `collider_rows` lays them out.
fn unpack_collider(rows: array<vec4f, 4>) -> Collider {
    let surface = rows[3];
    return Collider(
        rows[0].xyz, u32(rows[0].w) % 8u, rows[1].xyz, u32(rows[1].w) % 2u == 1u, rows[2],
        surface.x, surface.y, surface.z, 0.0, vec3f(0.0), 1.0, u32(rows[1].w) / 2u,
    );
}

// Loads one of an effect's own colliders, whose rows start at `at`, as it was written.
fn load_collider(at: u32) -> Collider {
    return unpack_collider(array(constant(at), constant(at + 1u), constant(at + 2u), constant(at + 3u)));
}

// Loads one of an effect's own colliders in simulation space.
fn collider_at(at: u32) -> Collider {
    return placed_collider(load_collider(at), at);
}

// Takes a collider from the instance or the world, as its rows say, into simulation space.
fn placed_collider(loaded: Collider, at: u32) -> Collider {
    var c = loaded;
    let in_world = constant(at + 3u).w != 0.0;
    let code = u32(constant(at).w);
    if PLACES_BY_PARAMETER && code >= 16u {
        let first = code / 16u - 1u;
        if (code & 8u) != 0u {
            c.centre = rotate_exactly(parameter_row(first + 3u), no_fma3(c.centre * parameter_row(first + 7u).xyz));
            c.rotation = compose_exactly(parameter_row(first + 3u), c.rotation);
        }
        c.centre = no_fma3(c.centre + parameter_row(first).xyz);
    }
    c.centre = select(instance_point(c.centre), no_fma3(c.centre + current_frame.world_zero), in_world);
    if SPACE == SPACE_WORLD && !in_world {
        var pose = current_frame;
        pose.rotation = origin.rotation;
        if c.kind == COLLIDER_PLANE {
            // A normal takes the inverse of the scale.
            let scale = pose.scale;
            let stretch = abs(no_fma3(scale.yzx * scale.zxy)) * mirror_of(pose);
            c.size = normalise_exactly(no_fma3(rotate_exactly(c.rotation, c.size) * stretch));
            c.rotation = pose.rotation;
        } else {
            let sides = magnitude(no_fma3(rotate_exactly(c.rotation, vec3f(1.0, 0.0, 0.0)) * pose.scale));
            let heights = magnitude(no_fma3(rotate_exactly(c.rotation, UP) * pose.scale));
            let depths = magnitude(no_fma3(rotate_exactly(c.rotation, vec3f(0.0, 0.0, 1.0)) * pose.scale));
            let is_round = c.kind == COLLIDER_SPHERE || (MEETS_CAPSULES && c.kind == COLLIDER_CAPSULE);
            c.size = no_fma3(c.size * select(vec3f(sides, heights, depths), vec3f(pose.mean_scale), is_round));
            if MEETS_VOLUMES && c.kind == COLLIDER_VOLUME {
                c.size *= mirror_of(pose);
            }
            c.rotation = orientation_to_world(pose, c.rotation);
        }
        c.radius = no_fma(c.radius * pose.mean_scale);
    }
    return c;
}

// Gives one of an effect's colliders the motion of its instance in this step, as a particle that starts the step at
// `start` meets it. That velocity holds for the whole step, so that a particle which has come to rest on it stays so.
fn moving_collider(placed: Collider, at: u32, start: vec3f) -> Collider {
    var c = placed;
    if SPACE == SPACE_WORLD && constant(at + 3u).w == 0.0 {
        let frame = current_frame;
        let path = (frame.end - frame.start) / (frame.path_steps * frame.length);
        // The first step must also push what the instance ran into since the last one, even if it has stopped by now.
        let skipped = frame.skipped_velocity * f32(this_round.index == 0u);
        c.velocity = select(path, skipped, all(frame.end == frame.start)) + cross(frame.turning, start - origin.translation);
        // The instance may also have moved during the part of the last step that ran ahead of its frame.
        c.leeway = (length(c.velocity) + length(frame.velocity)) * (2.0 * frame.length + frame.skipped_seconds);
        let steps = frame.skipped_seconds * frame.rate;
        let swept = select(max(steps + min(frame.path_steps, 1.0), 1.0), steps, all(frame.end == frame.start));
        c.swept_steps = select(1.0, swept, any(skipped != vec3f(0.0)));
    }
    return c;
}

// The axis on which `v` is least. Ties go to X, and then to Y.
fn least_axis(v: vec3f) -> vec3f {
    if v.x <= v.y && v.x <= v.z {
        return vec3f(1.0, 0.0, 0.0);
    }
    return select(vec3f(0.0, 0.0, 1.0), UP, v.y <= v.z);
}

struct Hit {
    // The fraction of the path that comes before the hit. A value above 1 means a miss.
    t: f32,
    // How deep in the solid the path starts, because of rounding errors.
    depth: f32,
    normal: vec3f,
}

const MISS = Hit(2.0, 0.0, vec3f(0.0));

fn hit_plane(c: Collider, q: vec3f, travel: vec3f) -> Hit {
    let height = dot3(c.size, q) - c.radius;
    return Hit(max(height, 0.0) / max(-dot(c.size, travel), 1e-30), -height, c.size);
}

fn hit_sphere(c: Collider, q: vec3f, travel: vec3f) -> Hit {
    let side = select(1.0, -1.0, c.hollow);
    let radius = mad(c.radius, side, c.size.x);
    let height = (magnitude(q) - radius) * side;
    let excess = max(height, 0.0) * side * (length(q) + radius);
    let outwards = dot(q, travel);
    let square = outwards * outwards - dot(travel, travel) * excess;
    let root = sqrt(max(square, 0.0));
    let t = select(excess / max(root - outwards, 1e-30), (root - outwards) / dot(travel, travel), c.hollow);
    return Hit(select(t, 2.0, square < 0.0), -height, normalise(q + travel * min(t, 1.0)) * side);
}

fn hit_box(c: Collider, q: vec3f, travel: vec3f) -> Hit {
    let way = select(vec3f(1.0), vec3f(-1.0), travel < vec3f(0.0));
    let speed = max(abs(travel), vec3f(1e-20));
    let half = no_fma3(c.size + select(c.radius, -c.radius, c.hollow));
    let leaves = (half - q * way) / speed;
    if c.hollow {
        let axis = least_axis(leaves);
        return Hit(max(dot(leaves, axis), 0.0), dot(q * way - half, axis), -way * axis);
    }
    let enters = (-half - q * way) / speed;
    let axis = least_axis(-enters);
    let t = max(dot(enters, axis), 0.0);
    // A particle that is past the middle is on its way out, as after a bounce off a thin box.
    let crosses = t < dot(leaves, least_axis(leaves)) && dot(q * way, axis) < 0.0;
    return Hit(select(2.0, t, crosses), dot(half + q * way, axis), -way * axis);
}

// Seen along its axis, a capsule's side is a sphere. A path that meets that beyond either end meets the end's sphere instead.
fn hit_capsule(c: Collider, q: vec3f, travel: vec3f) -> Hit {
    let across = vec3f(travel.x, 0.0, travel.z);
    var side = hit_sphere(c, vec3f(q.x, 0.0, q.z), across);
    side.t = select(side.t, 2.0, c.hollow && dot(across, across) < 1e-30);
    let height = q.y + travel.y * min(side.t, 1.0);
    if abs(height) < c.size.y {
        return side;
    }
    let way = select(1.0, -1.0, height < 0.0);
    // From within, the path must first come to the end, where it is inside that sphere.
    let lead = select(0.0, (way * c.size.y - q.y) / travel.y, c.hollow && q.y * way < c.size.y);
    var cap = hit_sphere(c, no_fma3(no_fma3(q + travel * lead) - UP * (way * c.size.y)), travel);
    cap.t += lead;
    return cap;
}

// The start of a path, relative to a collider that moves by `surface_travel` during it.
fn start_within(c: Collider, start: vec3f, surface_travel: vec3f) -> vec3f {
    return rotate_exactly(conjugate(c.rotation), no_fma3(no_fma3(start + surface_travel) - c.centre));
}

// The collider moves by `surface_travel` during the path, and `c` is where it ends. A particle that is well within a
// solid, having been born there, is let out. This is for all solids but volumes.
fn first_hit(c: Collider, start: vec3f, whole_travel: vec3f, surface_travel: vec3f) -> Hit {
    let q = start_within(c, start, surface_travel);
    let travel = rotate(conjugate(c.rotation), whole_travel - surface_travel);
    var hit = MISS;
    switch c.kind {
        case COLLIDER_PLANE: { hit = hit_plane(c, q, travel); }
        case COLLIDER_SPHERE: { hit = hit_sphere(c, q, travel); }
        default: { hit = hit_box(c, q, travel); }
    }
    if MEETS_CAPSULES && c.kind == COLLIDER_CAPSULE {
        hit = hit_capsule(c, q, travel);
    }
    let buried = !c.hollow && hit.depth > c.leeway + 1e-3 + length(start) * 1e-5;
    // A particle that slides on the surface, or rides with it, approaches it only by rounding errors.
    if buried || dot(travel, hit.normal) >= -1e-5 * (length(travel) + length(surface_travel)) {
        return MISS;
    }
    return Hit(hit.t, max(hit.depth, 0.0), rotate(c.rotation, hit.normal));
}

// A hit, and the collider that it is on.
struct Contact {
    hit: Hit,
    collider: Collider,
}

// The search for the next contact on a particle's path.
struct ContactSearch {
    // The earliest that has been found so far.
    next: Contact,
    // The bounce that the path starts from, if there has been one in this step.
    last: Contact,
}

// A path that starts on one face of a solid box cannot enter by another, though it may seem to lie just inside that one.
fn is_other_face(last: Contact, c: Collider, hit: Hit) -> bool {
    let left = last.collider;
    let same = all(left.centre == c.centre) && all(left.size == c.size) && all(left.rotation == c.rotation);
    return same && c.kind == COLLIDER_BOX && !c.hollow && dot(last.hit.normal, hit.normal) < 0.5;
}

// Notes a hit on `c` if it is the earliest. The path takes `seconds`, and `c` is the collider at their end.
fn consider(search: ptr<function, ContactSearch>, c: Collider, start: vec3f, travel: vec3f, seconds: f32) {
    let hit = first_hit(c, start, travel, no_fma3(c.velocity * (seconds * c.swept_steps)));
    if hit.t < search.next.hit.t && !is_other_face(search.last, c, hit) {
        search.next = Contact(hit, c);
    }
}
