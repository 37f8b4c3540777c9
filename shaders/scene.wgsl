// The host's colliders, depth texture and height map. Twin: src/reference/scene.rs.

struct GpuCollider {
    // As src/compile/collider.rs lays them out.
    rows: array<vec4f, 4>,
    // Units and radians per second.
    velocity: vec4f,
    turning: vec4f,
}

// What a texture of depths stands for.
struct CollisionMap {
    to_clip: mat4x4f,
    from_clip: mat4x4f,
    // Where it is seen from, or with a `w` of 0, the way there.
    eye: vec4f,
    // In texels, and 0 if there is none.
    size: vec2f,
    // The two values that stand for no surface.
    blank: vec2f,
}

@group(0) @binding(23) var<uniform> colliders: array<GpuCollider, WORLD_COLLIDERS>;
@group(0) @binding(24) var<uniform> collision_maps: array<CollisionMap, 2>;
@group(0) @binding(25) var scene_depths: texture_2d<f32>;
@group(0) @binding(26) var scene_heights: texture_2d<f32>;

const DEPTHS = 0u;
const HEIGHTS = 1u;

// A texel's point in the world, with a `w` of 0 if it has none.
fn surface_of(which: u32, texel: vec2f) -> vec4f {
    let collision_map = collision_maps[which];
    if any(texel < vec2f(0.0)) || any(texel >= collision_map.size) {
        return vec4f(0.0);
    }
    var depth = 0.0;
    if which == DEPTHS {
        depth = textureLoad(scene_depths, vec2u(texel), 0).x;
    } else {
        depth = textureLoad(scene_heights, vec2u(texel), 0).x;
    }
    let point = collision_map.from_clip * vec4f(((texel + 0.5) / collision_map.size - 0.5) * vec2f(2.0, -2.0), depth, 1.0);
    return select(vec4f(point.xyz / point.w, 1.0), vec4f(0.0), any(collision_map.blank == vec2f(depth)));
}

fn texel_at(which: u32, point: vec3f) -> vec2f {
    let clip = collision_maps[which].to_clip * vec4f(point, 1.0);
    return select(floor((clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * collision_maps[which].size), vec2f(-1.0), clip.w <= 0.0);
}

// Towards the nearer of two neighbours, since the other may be across an edge. Zero if it has neither.
fn slope(which: u32, texel: vec2f, centre: vec3f, way: vec2f) -> vec3f {
    let next = surface_of(which, texel + way);
    let last = surface_of(which, texel - way);
    let backwards = next.w == 0.0 || (last.w != 0.0 && distance(last.xyz, centre) < distance(next.xyz, centre));
    return select(next.xyz - centre, (centre - last.xyz) * last.w, backwards);
}

// The plane of the surface in line with a point. Its normal is zero if there is none.
fn plane_at(which: u32, point: vec3f, at: u32) -> Collider {
    let texel = texel_at(which, point);
    let centre = surface_of(which, texel);
    if centre.w == 0.0 {
        return Collider();
    }
    let eye = collision_maps[which].eye.xyz - centre.xyz * collision_maps[which].eye.w;
    let across = cross(slope(which, texel, centre.xyz, vec2f(1.0, 0.0)), slope(which, texel, centre.xyz, vec2f(0.0, 1.0)));
    let normal = unit(select(across * sign(dot(across, eye)), eye, all(across == vec3f(0.0))));
    let surface = constant(at);
    return Collider(centre.xyz, BODY_PLANE, normal, false, UNTURNED, surface.x, surface.y, surface.z, surface.w, vec3f(0.0));
}

fn consider_collision_map(first: ptr<function, Encounter>, which: u32, start: vec3f, travel: vec3f) {
    let plane = plane_at(which, start + travel, SCENE_AT);
    let hit = first_hit(plane, start, travel);
    if hit.t <= min((*first).hit.t, 1.0) {
        // The travel may cross the plane where the surface is not.
        let there = surface_of(which, texel_at(which, start + travel * hit.t));
        if there.w != 0.0 && abs(dot(there.xyz - plane.centre, plane.size)) <= plane.leeway {
            *first = Encounter(hit, plane);
        }
    }
}

// The travel takes the last `seconds` of a step of length `dt`.
fn consider_scene(first: ptr<function, Encounter>, start: vec3f, travel: vec3f, seconds: f32, dt: f32) {
    for (var nth = 0u; nth < this_round.colliders && MEETS_COLLIDERS; nth++) {
        let rows = colliders[nth].rows;
        let velocity = colliders[nth].velocity.xyz + cross(colliders[nth].turning.xyz, start - rows[0].xyz);
        // Frames and steps are out of phase, so it may have come up to two steps' way further.
        let leeway = length(velocity) * 2.0 * dt;
        let radius = rows[3].z + constant(SCENE_AT).z;
        let c = Collider(rows[0].xyz, u32(rows[0].w), rows[1].xyz, rows[1].w != 0.0, rows[2], rows[3].x, rows[3].y, radius, leeway, velocity);
        consider(first, c, start, travel, seconds);
    }
    if MEETS_DEPTHS {
        consider_collision_map(first, DEPTHS, start, travel);
    }
    if MEETS_HEIGHTS {
        consider_collision_map(first, HEIGHTS, start, travel);
    }
}

fn shelter(p: ptr<function, Particle>, at: u32) {
    let plane = plane_at(HEIGHTS, (*p).position, at);
    (*p).flags |= select(0u, BURIED, dot(plane.centre - (*p).position, plane.size) > plane.leeway);
}
