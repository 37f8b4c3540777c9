// Collides with the host's colliders, depth texture and height map. Twin: src/ops/affectors/collide_scene.rs.

import package::abi::{Particle, BURIED, COLLIDER_PLANE, DEPTHS, HEIGHTS, SLACK};
import package::abi::bindings::{colliders, collision_maps, scene_depths, scene_heights, this_round};
import package::abi::current::current_frame;
import package::generated::{MEETS_COLLIDERS, MEETS_DEPTHS, MEETS_HEIGHTS, scene_surface};
import package::math::exact::{compose_exactly, cross_exactly, dot3, mad, mad3, no_fma, no_fma3, reciprocal, turns};
import package::math::vector::{NO_ROTATION, axis_angle, normalise};
import package::ops::colliders::{Collider, Contact, ContactSearch, consider, first_hit, unpack_collider};
import package::ops::origin::effect_scale;
import package::ops::value::EvalContext;

// The origin of a map, in simulation space.
fn map_origin(which: u32) -> vec3f {
    return no_fma3(collision_maps[which].origin - current_frame.origin);
}

// Returns a texel's position in simulation space. `w` is 0 if the texel is blank or outside the map.
fn surface_of(which: u32, texel: vec2f) -> vec4f {
    let map = collision_maps[which];
    if any(texel < vec2f(0.0)) || any(texel >= map.size) {
        return vec4f(0.0);
    }
    var depth = 0.0;
    if which == DEPTHS {
        depth = textureLoad(scene_depths, vec2u(texel), 0).x;
    } else {
        depth = textureLoad(scene_heights, vec2u(texel), 0).x;
    }
    let x = mad(no_fma(texel.x + 0.5), 2.0 * reciprocal(map.size.x), -1.0);
    let y = mad(no_fma(texel.y + 0.5), -2.0 * reciprocal(map.size.y), 1.0);
    let m = map.from_clip;
    let point = mad3(m[0].xyz, x, mad3(m[1].xyz, y, mad3(m[2].xyz, depth, m[3].xyz)));
    let w = mad(m[0].w, x, mad(m[1].w, y, mad(m[2].w, depth, m[3].w)));
    return select(vec4f(mad3(point, reciprocal(w), map_origin(which)), 1.0), vec4f(0.0), any(map.blank == vec2f(depth)));
}

fn texel_at(which: u32, point: vec3f) -> vec2f {
    let clip = collision_maps[which].to_clip * vec4f(point - map_origin(which), 1.0);
    let uv = clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5;
    return select(floor(uv * collision_maps[which].size), vec2f(-1.0), clip.w <= 0.0);
}

// Returns the surface's tangent along `way`, from the nearer of two neighbouring texels, since the other may be across
// an edge. It is zero if both are blank.
fn slope(which: u32, texel: vec2f, centre: vec3f, way: vec2f) -> vec3f {
    let next = surface_of(which, texel + way);
    let last = surface_of(which, texel - way);
    let ahead = no_fma3(next.xyz - centre);
    let behind = no_fma3(centre - last.xyz);
    let backwards = next.w == 0.0 || (last.w != 0.0 && dot3(behind, behind) < dot3(ahead, ahead));
    return select(ahead, behind * last.w, backwards);
}

// Returns the surface's tangent plane at the texel that a point projects to. Its normal is zero if the texel is blank.
// `surface` holds the restitution, the friction, the radius and the thickness.
fn plane_at(which: u32, point: vec3f, surface: vec4f) -> Collider {
    let texel = texel_at(which, point);
    let centre = surface_of(which, texel);
    if centre.w == 0.0 {
        return Collider();
    }
    let eye = collision_maps[which].eye.xyz - (centre.xyz - map_origin(which)) * collision_maps[which].eye.w;
    let along_x = slope(which, texel, centre.xyz, vec2f(1.0, 0.0));
    let across = cross_exactly(along_x, slope(which, texel, centre.xyz, vec2f(0.0, 1.0)));
    let normal = normalise(select(across * sign(dot(across, eye)), eye, all(across == vec3f(0.0))));
    return Collider(
        centre.xyz, COLLIDER_PLANE, normal, false, NO_ROTATION, surface.x, surface.y, surface.z * effect_scale(), surface.w,
        vec3f(0.0), 1.0, 0u,
    );
}

fn consider_collision_map(search: ptr<function, ContactSearch>, which: u32, surface: vec4f, start: vec3f, travel: vec3f) {
    let plane = plane_at(which, start + travel, surface);
    let hit = first_hit(plane, start, travel, vec3f(0.0));
    if hit.t <= min(search.next.hit.t, 1.0) {
        // The path may cross the plane at a point that is not on the real surface.
        let there = surface_of(which, texel_at(which, start + travel * hit.t));
        if there.w != 0.0 && abs(dot(there.xyz - plane.centre, plane.size)) <= plane.leeway {
            search.next = Contact(hit, plane);
        }
    }
}

// Notes any earlier hit on the host's scene. The path takes the last `seconds` of a step, which
// the particle began at `step_start`.
@if(MEETS_SCENE) fn consider_scene(
    search: ptr<function, ContactSearch>, p: ptr<function, Particle>, cx: EvalContext, step_start: vec3f, start: vec3f,
    travel: vec3f, seconds: f32,
) {
    let surface = scene_surface(p, cx);
    for (var nth = 0u; nth < this_round.colliders && MEETS_COLLIDERS; nth++) {
        var c = unpack_collider(colliders[nth].rows);
        let frame = current_frame;
        // The collider is where the host put it as this update's last step ends, and earlier steps trace it back.
        let to_end = no_fma(frame.host_step * f32(frame.due - 1u - this_round.index));
        let stopped = no_fma(colliders[nth].stopped_for - to_end);
        let back = clamp(-stopped, 0.0, colliders[nth].moved_for);
        // The host's seconds of this step in which it moves.
        let moving = max(min(frame.host_step - max(stopped, 0.0), colliders[nth].moved_for - back), 0.0);
        let turning = colliders[nth].turning;
        let arm = step_start + (frame.origin - c.centre);
        let velocity = (colliders[nth].velocity + cross(turning, arm)) * f32(moving > 0.0);
        c.centre = mad3(colliders[nth].velocity, -back, no_fma3(c.centre - frame.origin));
        c.rotation = compose_exactly(axis_angle(normalise(turning), turns(-length(turning) * back)), c.rotation);
        c.velocity = velocity * frame.pace;
        // Frames, ticks and steps are out of phase, so the collider may have moved further than one step's distance.
        c.leeway = length(velocity) * (2.0 * frame.host_step + colliders[nth].tick);
        c.radius = mad(surface.z, effect_scale(), c.radius);
        // The step that first sees a slow tick sweeps all of it. So does one that stands for a long frame's lost time.
        let sees_tick = to_end == 0.0 && colliders[nth].unchanged_for < frame.host_step * (f32(frame.due) - SLACK);
        let swept = max(moving, min(colliders[nth].tick, colliders[nth].moved_for) * f32(sees_tick));
        c.swept_steps = swept / max(frame.pace * frame.length, 1e-20);
        consider(search, c, start, travel, seconds);
    }
    if MEETS_DEPTHS {
        consider_collision_map(search, DEPTHS, surface, start, travel);
    }
    if MEETS_HEIGHTS {
        consider_collision_map(search, HEIGHTS, surface, start, travel);
    }
}

@if(!MEETS_SCENE) fn consider_scene(
    search: ptr<function, ContactSearch>, p: ptr<function, Particle>, cx: EvalContext, step_start: vec3f, start: vec3f,
    travel: vec3f, seconds: f32,
) {}

// Removes a particle that is well under the height map.
fn bury(p: ptr<function, Particle>, cx: EvalContext, surface: vec4f) {
    let plane = plane_at(HEIGHTS, p.position, surface);
    p.flags |= select(0u, BURIED, dot(plane.centre - p.position, plane.size) > plane.leeway);
}
