// A newborn's direction, speed, life and mass, in the instance's space.
// Twin: src/ops/birth/launch.rs.

import package::abi::Particle;
import package::math::exact::{no_fma, turns};
import package::math::random::random;
import package::math::vector::{axis_angle, circle_point, from_euler, normalise, perpendicular, rotate};
import package::ops::value::EvalContext;

// Aims along `axis`, or along the shape's normal, which the velocity holds until the launch.
fn aim_along(p: ptr<function, Particle>, cx: EvalContext, axis: vec3f, by_normal: bool) {
    p.heading = select(axis, p.velocity, by_normal);
}

// Until an aim op has run, `heading` holds the position of the emitter's carrier, or zero.
fn aim_away_from(p: ptr<function, Particle>, cx: EvalContext, point: vec3f) {
    p.heading = normalise(p.heading + p.position - point);
}

// +Y turned about X by `angle`, and then about Y by up to a quarter turn either way.
fn aim_scattered(p: ptr<function, Particle>, cx: EvalContext, angle: f32, draw: u32) {
    let pitch = circle_point(turns(angle));
    let yaw = circle_point((random(cx.step_key, draw) - 0.5) * 0.5);
    p.heading = vec3f(pitch.y * yaw.y, pitch.x, pitch.y * yaw.x);
}

// Tilts the heading by up to `angle`: evenly over the `cap` of a sphere, to the very `rim` of the cone, or else
// evenly by angle. The tilt is about `up` turned by a random azimuth.
fn spread_heading(
    p: ptr<function, Particle>, cx: EvalContext, angle: f32, cap: bool, rim: bool, up: vec3f, has_up: bool, draw: u32,
) {
    let share = random(cx.step_key, draw);
    let widest = select(select(no_fma(angle * share), angle, rim), min(abs(angle), 3.1415927), cap);
    // The sine and the cosine of half the tilt. A cap's area grows with the square of that sine.
    var tilt = circle_point(turns(widest) * 0.5).yx;
    let square = min(no_fma(no_fma(tilt.x * tilt.x) * share), 1.0);
    tilt = select(tilt, sqrt(vec2f(square, 1.0 - square)), cap);
    let azimuth = axis_angle(p.heading, random(cx.step_key, draw + 1u));
    let pivot = rotate(azimuth, select(perpendicular(p.heading), up, has_up));
    p.heading = rotate(vec4f(pivot * tilt.x, tilt.y), p.heading);
}

fn launch(p: ptr<function, Particle>, cx: EvalContext, speed: f32) {
    p.velocity = p.heading * speed;
}

fn start_life(p: ptr<function, Particle>, cx: EvalContext, life: f32) {
    p.lifetime = max(life, 0.0);
}

fn set_inertia(p: ptr<function, Particle>, cx: EvalContext, inherited_share: f32, mass: f32) {
    p.inherited_share = inherited_share;
    p.mass = mass;
}

// Turns a launched particle by its emitter's rotation, in radians.
fn turn_with_emitter(p: ptr<function, Particle>, cx: EvalContext, centre: vec3f, angles: vec3f) {
    let turn = from_euler(angles);
    p.position = centre + rotate(turn, p.position - centre);
    p.rest_position = centre + rotate(turn, p.rest_position - centre);
    p.heading = rotate(turn, p.heading);
    p.birth_normal = rotate(turn, p.birth_normal);
    p.velocity = rotate(turn, p.velocity);
}
