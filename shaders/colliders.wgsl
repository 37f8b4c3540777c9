// Planes, spheres and boxes that particles run into. Twin: src/reference/colliders.rs.

// Four constants, as src/compile/collider.rs lays them out.
struct Collider {
    centre: vec3f,
    body: u32,
    // A plane's unit normal, a sphere's radius three times, or half a box's extents.
    size: vec3f,
    // Whether the outside is what is solid.
    hollow: bool,
    rotation: vec4f,
    bounce: f32,
    friction: f32,
    // The particles'.
    radius: f32,
    // How far in it a particle may start, and still be pushed out.
    leeway: f32,
    // Of its surface, where the particle is.
    velocity: vec3f,
}

fn collider_at(pose: InstanceFrame, at: u32) -> Collider {
    let place = constant(at);
    let shape = constant(at + 1u);
    let surface = constant(at + 3u);
    let centre = select(site_of(pose, place.xyz), place.xyz, surface.w != 0.0);
    let rotation = constant(at + 2u);
    return Collider(centre, u32(place.w), shape.xyz, shape.w != 0.0, rotation, surface.x, surface.y, surface.z, 0.0, vec3f(0.0));
}

// The axis on which `v` is least. Ties go to X, and then to Y.
fn least_axis(v: vec3f) -> vec3f {
    if v.x <= v.y && v.x <= v.z {
        return vec3f(1.0, 0.0, 0.0);
    }
    return select(vec3f(0.0, 0.0, 1.0), UP, v.y <= v.z);
}

// Whether a box at `q` from the centre is in the solid, as Particle Universe tests it.
fn overlaps(c: Collider, q: vec3f, half: vec3f, sized: bool) -> bool {
    if c.body == BODY_PLANE {
        let height = dot3(c.size, q);
        return select(height <= 0.0, abs(height) <= dot3(abs(c.size), half), sized);
    }
    let gap = max(no_fma3(abs(q) - half), vec3f(0.0));
    let within = select(all(gap <= c.size), dot3(gap, gap) <= no_fma(c.size.x * c.size.x), c.body == BODY_SPHERE);
    return within != c.hollow;
}

// Particle Universe's response, which has no point of contact.
fn rebound(p: ptr<function, Particle>, m: Moment, c: Collider, sized: bool, response: u32, draw: u32) {
    let ahead = no_fma3((*p).velocity * no_fma(velocity_scale() * m.dt));
    let half = select(vec3f(0.0), abs((*p).size) * 0.5, sized);
    var q = no_fma3((*p).position - c.centre);
    if overlaps(c, q, half, sized) {
        (*p).position -= ahead;
    } else {
        q = no_fma3(q + ahead);
        if !overlaps(c, q, half, sized) {
            return;
        }
    }
    let kept = select(1.0, -1.0, random(m.key, draw) < 0.5) * (1.0 - c.friction);
    (*p).spin_speed *= kept;
    (*p).tumble.w *= kept;
    var normal = select(unit(q), c.size, c.body == BODY_PLANE);
    if c.body == BODY_BOX {
        normal = least_axis(no_fma3(c.size - abs(q)));
    }
    let v = (*p).velocity;
    strike(p, (*p).position, select(normal, -normal, dot3(v, normal) > 0.0));
    if response == RESPONSE_BOUNCE {
        (*p).velocity = c.bounce * (v - normal * (2.0 * dot(v, normal)));
    } else if response == RESPONSE_FLOW {
        switch c.body {
            case BODY_PLANE: { (*p).position += normal * length(v) * m.dt; }
            case BODY_SPHERE: { (*p).position = c.centre + normal * c.size.x; }
            default: { (*p).velocity = v * (1.0 - normal) * (1.0 - c.friction); }
        }
    }
}

struct Hit {
    // The share of the travel that comes before it. Above 1 there is none.
    t: f32,
    // How far in the solid the travel starts, through rounding.
    depth: f32,
    normal: vec3f,
}

const MISS = Hit(2.0, 0.0, vec3f(0.0));

fn hit_plane(c: Collider, q: vec3f, travel: vec3f) -> Hit {
    let height = dot(c.size, q) - c.radius;
    return Hit(max(height, 0.0) / max(-dot(c.size, travel), 1e-30), -height, c.size);
}

fn hit_sphere(c: Collider, q: vec3f, travel: vec3f) -> Hit {
    let side = select(1.0, -1.0, c.hollow);
    let radius = c.size.x + c.radius * side;
    let height = (length(q) - radius) * side;
    let excess = max(height, 0.0) * side * (length(q) + radius);
    let outwards = dot(q, travel);
    let square = outwards * outwards - dot(travel, travel) * excess;
    let root = sqrt(max(square, 0.0));
    let t = select(excess / max(root - outwards, 1e-30), (root - outwards) / dot(travel, travel), c.hollow);
    return Hit(select(t, 2.0, square < 0.0), -height, unit(q + travel * min(t, 1.0)) * side);
}

fn hit_box(c: Collider, q: vec3f, travel: vec3f) -> Hit {
    let way = select(vec3f(1.0), vec3f(-1.0), travel < vec3f(0.0));
    let speed = max(abs(travel), vec3f(1e-20));
    let half = c.size + select(c.radius, -c.radius, c.hollow);
    let leaves = (half - q * way) / speed;
    if c.hollow {
        let axis = least_axis(leaves);
        return Hit(max(dot(leaves, axis), 0.0), dot(q * way - half, axis), -way * axis);
    }
    let enters = (-half - q * way) / speed;
    let axis = least_axis(-enters);
    let t = max(dot(enters, axis), 0.0);
    // What is past the middle is on its way out, as after a bounce off a thin box.
    let crosses = t < dot(leaves, least_axis(leaves)) && dot(q * way, axis) < 0.0;
    return Hit(select(2.0, t, crosses), dot(half + q * way, axis), -way * axis);
}

// A particle that is well within a solid, having been born there, is let out.
fn first_hit(c: Collider, start: vec3f, whole_travel: vec3f) -> Hit {
    let q = rotate(conjugate(c.rotation), start - c.centre);
    let travel = rotate(conjugate(c.rotation), whole_travel);
    var hit = MISS;
    switch c.body {
        case BODY_PLANE: { hit = hit_plane(c, q, travel); }
        case BODY_SPHERE: { hit = hit_sphere(c, q, travel); }
        default: { hit = hit_box(c, q, travel); }
    }
    let buried = !c.hollow && hit.depth > c.leeway + 1e-3 + length(start) * 1e-5;
    if buried || dot(travel, hit.normal) >= -1e-5 * length(travel) {
        return MISS;
    }
    return Hit(hit.t, max(hit.depth, 0.0), rotate(c.rotation, hit.normal));
}

// The first thing that a travel meets, so far.
struct Encounter {
    hit: Hit,
    collider: Collider,
}

// The travel takes `seconds`, at the end of which the collider is where it says.
fn consider(first: ptr<function, Encounter>, c: Collider, start: vec3f, travel: vec3f, seconds: f32) {
    let hit = first_hit(c, start + c.velocity * seconds, travel - c.velocity * seconds);
    if hit.t < (*first).hit.t {
        *first = Encounter(hit, c);
    }
}

// Turns back what goes into a surface. Friction takes from the rest in proportion, as Coulomb's does.
fn respond(v: vec3f, normal: vec3f, bounce: f32, friction: f32) -> vec3f {
    let push = max(-dot(v, normal), 0.0) * (1.0 + bounce);
    let sliding = v - normal * dot(v, normal);
    return v + normal * push - sliding * min(friction * push / max(length(sliding), 1e-20), 1.0);
}

const BOUNCES = 4u;

// Takes a particle that has just moved from `before` along that way again, against those of
// `count` colliders that are `felt`. The next bit is for the host's scene.
fn sweep(p: ptr<function, Particle>, m: Moment, pose: InstanceFrame, before: Particle, at: u32, count: u32, felt: vec2u) {
    let seconds = m.dt * velocity_scale();
    let gained = (*p).velocity - before.velocity;
    var start = before.position;
    var carried = (*p).drift * m.dt;
    var travel = (*p).velocity * seconds + carried;
    var used = 0.0;
    var bounces = 0u;
    for (; bounces < BOUNCES && (bounces == 0u || any(travel != vec3f(0.0))); bounces++) {
        var first = Encounter(MISS, Collider());
        for (var nth = 0u; nth < count; nth++) {
            if is_set(felt, nth) {
                consider(&first, collider_at(pose, at + nth * 4u), start, travel, 0.0);
            }
        }
        if is_set(felt, count) {
            consider_scene(&first, start, travel, (1.0 - used) * m.dt, m.dt);
        }
        let hit = first.hit;
        let c = first.collider;
        if hit.t > 1.0 {
            break;
        }
        start += travel * hit.t + hit.normal * hit.depth;
        used += (1.0 - used) * hit.t;
        carried = respond(carried * (1.0 - hit.t), hit.normal, 0.0, 0.0);
        // What has only a step or two of falling behind it comes to rest, and does not jitter.
        let surface = c.velocity / max(velocity_scale(), 1e-9);
        let rests = dot((*p).velocity - surface, hit.normal) >= 2.5 * min(dot(gained, hit.normal), 0.0);
        if !rests || !has(before, TOUCHING) {
            strike(p, start - hit.normal * c.radius, hit.normal);
        }
        (*p).flags |= TOUCHING;
        (*p).tumble.w *= saturate(1.0 - c.friction);
        // The velocity is that of the step's middle. Bouncing that of the very moment makes the
        // height of a bounce independent of the step's length.
        let lag = select(gained, vec3f(0.0), rests);
        let leaving = surface + respond((*p).velocity - surface + lag * (used - 0.5), hit.normal, select(c.bounce, 0.0, rests), c.friction);
        (*p).velocity = leaving - lag * (used - 0.5);
        travel = (leaving + lag * (1.0 - used) * 0.5) * (1.0 - used) * seconds + carried;
    }
    if bounces > 0u {
        (*p).position = start + select(travel, vec3f(0.0), bounces == BOUNCES);
        // So that a frame between steps shows it on the straight way, and not in the solid.
        (*p).drift = ((*p).position - before.position) / max(m.dt, 1e-9) - (*p).velocity * velocity_scale();
    }
}
