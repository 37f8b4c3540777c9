// The surface of a mesh that may be skinned, and the place that each particle keeps on its emitter's shape.
// Twin: src/ops/shapes/surface.rs. Its `rows.rs` has the layout of a mesh.

import package::abi::{Particle, NONE};
import package::abi::bindings::{constant, grids, instances, pool, this_round};
import package::abi::current::{current_frame, current_instance};
import package::abi::frame::time_after;
import package::math::exact::{mad, no_fma};
import package::math::random::random3;
import package::math::vector::{from_euler, normalise, rotate};
import package::ops::birth::place::set_sample;
import package::ops::shapes::mesh::find_by_chance;
import package::ops::texels::unpack_texel;
import package::ops::value::EvalContext;

// What poses a mesh.
const STILL = 0u;
const ANIMATED = 1u;
const HOSTED = 2u;

// A place on a mesh in its current pose.
struct SurfacePoint {
    position: vec3f,
    normal: vec3f,
    velocity: vec3f,
}

// The first rows of the two poses that the current one lies between. `earlier` is NONE if there is no pose.
struct PosePair {
    earlier: u32,
    later: u32,
    // Rows from one joint to the next.
    stride: u32,
    blend: f32,
    // The change of `blend` per second.
    rate: f32,
}

// `playing` holds an animation's start and speed. The velocity jumps between frames, so the frame is found exactly.
fn pose_pair(cx: EvalContext, first: u32, posing: u32, playing: vec3f) -> PosePair {
    if posing == ANIMATED {
        let frames = grids[first + 1u];
        let rows = 3u * u32(grids[first].z);
        let unwrapped = no_fma(mad(playing.y, cx.time, playing.x) * frames.z);
        let wrapped = mad(floor(no_fma(unwrapped * frames.w)), 1.0 - frames.y, unwrapped);
        let place = clamp(wrapped, 0.0, frames.y - 1.0);
        let index = min(floor(place), frames.y - 2.0);
        let earlier = first + u32(frames.x) + u32(index) * rows;
        let rate = select(0.0, frames.z * playing.y, place == wrapped || frames.w != 0.0);
        return PosePair(earlier, earlier + rows, 3u, place - index, rate);
    }
    let instance = &instances[current_instance];
    if posing != HOSTED || instance.first_joint == 0u {
        return PosePair(NONE, NONE, 0u, 0.0, 0.0);
    }
    // Each joint has its rows of the host's pose before the last, and then those of the last. That one is reached as the
    // update's last step ends.
    let earlier = pool.first_point / 4u + instance.first_joint - 1u;
    let steps = max(current_frame.due, this_round.index + 1u) - (this_round.index + 1u);
    let seconds = no_fma(time_after(current_frame, this_round.index + 1u) - cx.time) + f32(steps) * current_frame.length;
    return PosePair(earlier, earlier + 3u, 6u, 1.0 - seconds * instance.pose_rate, instance.pose_rate);
}

// The first row of a corner of the particle's triangle.
fn corner_row(p: ptr<function, Particle>, first: u32, posing: u32, corner: u32) -> u32 {
    return first + u32(grids[first].y) + u32(grids[first + 2u + 2u * p.surface_triangle][corner]) * select(5u, 3u, posing == STILL);
}

// A joint's matrix, transposed.
fn joint_matrix(row: u32) -> mat3x4f {
    return mat3x4f(grids[row], grids[row + 1u], grids[row + 2u]);
}

fn surface_point(p: ptr<function, Particle>, cx: EvalContext, first: u32, posing: u32, playing: vec3f) -> SurfacePoint {
    let pair = pose_pair(cx, first, posing, playing);
    var point = SurfacePoint();
    for (var corner = 0u; corner < 3u; corner++) {
        let row = corner_row(p, first, posing, corner);
        let share = p.surface_weights[corner];
        var position = grids[row].xyz;
        var normal = grids[row + 1u].xyz;
        if pair.earlier != NONE && any(grids[row + 4u] != vec4f(0.0)) {
            var earlier = mat3x4f();
            var later = mat3x4f();
            for (var nth = 0u; nth < 4u; nth++) {
                let joint = u32(grids[row + 3u][nth]) * pair.stride;
                earlier += joint_matrix(pair.earlier + joint) * grids[row + 4u][nth];
                later += joint_matrix(pair.later + joint) * grids[row + 4u][nth];
            }
            let change = later - earlier;
            let matrix = earlier + change * pair.blend;
            point.velocity += vec4f(position, 1.0) * change * (pair.rate * share);
            position = vec4f(position, 1.0) * matrix;
            // A normal takes the inverse transpose, which is the cofactors over the determinant.
            let x = matrix[0].xyz;
            let y = matrix[1].xyz;
            let z = matrix[2].xyz;
            normal = normalise(normal * mat3x3f(cross(y, z), cross(z, x), cross(x, y)) * sign(dot(x, cross(y, z))));
        }
        point.position += position * share;
        point.normal += normal * share;
    }
    return point;
}

fn sample_surface(
    p: ptr<function, Particle>, cx: EvalContext, draw: u32, first: u32, posing: u32, playing: vec3f, decodes: bool,
) {
    let u = random3(cx.step_key, draw);
    let triangle = find_by_chance(first + 2u, u32(grids[first].x), 2u, u.x);
    p.surface_triangle = (triangle - first - 2u) / 2u;
    let shares = select(u.yz, 1.0 - u.yz, no_fma(u.y + u.z) > 1.0);
    p.surface_weights = vec4f(no_fma(no_fma(1.0 - shares.x) - shares.y), shares, 0.0);
    // The texture coordinates choose a texel, so they are exact.
    var uv = vec2f(0.0);
    p.surface_colour = vec4f(0.0);
    for (var corner = 0u; corner < 3u; corner++) {
        let row = corner_row(p, first, posing, corner);
        let share = p.surface_weights[corner];
        uv = vec2f(mad(grids[row].w, share, uv.x), mad(grids[row + 1u].w, share, uv.y));
        p.surface_colour += grids[row + 2u] * share;
    }
    p.surface_u = uv.x;
    p.surface_v = uv.y;
    let texture = grids[triangle + 1u];
    if texture.y != 0.0 {
        let wrapped = vec2f(no_fma(uv.x - floor(uv.x)), no_fma(uv.y - floor(uv.y)));
        let texel = min(vec2u(wrapped * texture.yz), vec2u(texture.yz) - 1u);
        let index = texel.x + texel.y * u32(texture.y);
        p.surface_colour *= vec4f(unpack_texel(grids[first + u32(texture.x) + index / 4u][index % 4u], decodes), 1.0);
    }
    let point = surface_point(p, cx, first, posing, playing);
    set_sample(p, point.position, point.normal);
}

// Finds the particle's place on the mesh in the instance's space. `axes` is the place of the emitter's axes, each with
// their handedness in `w`.
fn track_surface(
    p: ptr<function, Particle>, cx: EvalContext, first: u32, posing: u32, playing: vec3f, centre: vec3f, axes: u32, angles: vec3f,
) {
    let point = surface_point(p, cx, first, posing, playing);
    let turn = from_euler(angles);
    let x = constant(axes).xyz;
    let y = constant(axes + 1u).xyz;
    let z = constant(axes + 2u).xyz;
    p.surface_position = p.surface_anchor.xyz + centre + rotate(turn, mat3x3f(x, y, z) * point.position);
    p.surface_normal = rotate(turn, normalise(mat3x3f(cross(y, z), cross(z, x), cross(x, y)) * point.normal) * constant(axes).w);
    p.surface_velocity = rotate(turn, mat3x3f(x, y, z) * point.velocity);
}

// On any other shape, a particle's place is where it was born.
fn note_surface(p: ptr<function, Particle>, cx: EvalContext) {
    p.surface_position = p.position;
    p.surface_normal = p.birth_normal;
    p.surface_velocity = vec3f(0.0);
}

fn tint_by_surface(p: ptr<function, Particle>, cx: EvalContext) {
    p.colour *= p.surface_colour;
    p.birth_colour = p.colour;
}

fn inherit_surface_velocity(p: ptr<function, Particle>, cx: EvalContext) {
    p.velocity += p.surface_velocity * p.inherited_share;
}
