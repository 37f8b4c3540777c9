//! The surface of a mesh that may be skinned, and the place that each particle keeps on its emitter's shape.
//! Twin: `shaders/ops/shapes/surface.wgsl`.

mod rows;

use glam::{Mat3, Vec2, Vec3Swizzles, Vec4Swizzles, vec2};

pub(crate) use rows::joint_rows;

use super::set_sample;
use crate::abi::Attributes;
use crate::effect::{Emitter, MeshSurface, Posing};
use crate::ops::prelude::*;
use crate::ops::texels::unpack_texel;
use crate::ops::{CompileError, Op, Predicate, Scalars, surface};

/// Where a particle's place on its shape now is. The ops that write only these are dropped if nothing reads them.
pub(crate) const TRACKED: Attributes =
    Attributes::union(&[SURFACE_POSITION, SURFACE_NORMAL, SURFACE_VELOCITY]);

const STILL: u32 = 0;
const ANIMATED: u32 = 1;
const HOSTED: u32 = 2;

/// What an op needs to find a place on a mesh: its first row, what poses it, and its animation's start and speed.
#[derive(Debug)]
pub(crate) struct SurfaceArguments(u32, u32, Scalars);

pub(super) fn lower(
    ops: &mut Builder,
    draw: u32,
    settings: &MeshSurface,
) -> Result<Op, CompileError> {
    let (surface, decodes) = (surface::of(&settings.mesh)?, ops.template.is_linear);
    let rows =
        rows::lay_out(&surface, &settings.pose, decodes).map_err(|error| error.at("pose"))?;
    at_most("the number of points", ops.grids.len() + rows.len(), limits::GRID_POINTS)?;
    let first = Count(ops.grids.len() as u32);
    ops.grids.extend(rows);
    let (posing, playing) = match settings.pose.clone() {
        Posing::Still => (STILL, Scalars::Fixed(Vec3::ZERO)),
        Posing::Animation { start, speed, .. } => {
            (ANIMATED, ops.vector(&Vector(start, speed, Value::default())).per_particle())
        }
        Posing::Host => {
            ops.needs.host_joints = ops.needs.host_joints.max(surface.joint_count());
            (HOSTED, Scalars::Fixed(Vec3::ZERO))
        }
    };
    ops.needs.colours_births = settings.coloured;
    ops.needs.surface = Some(SurfaceArguments(first.0, posing, playing.clone()));
    Ok(op!(sample_surface(draw, first, posing, playing, decodes))
        .writes(SURFACE_TRIANGLE | SURFACE_WEIGHTS | SURFACE_COLOUR | SURFACE_U | SURFACE_V))
}

/// Adds the ops that follow from an emitter's shape, once the particle has been placed, launched and coloured.
pub(in crate::ops) fn lower_tracking(
    ops: &mut Builder,
    emitter: &Emitter,
    centre: &Scalars,
    angles: &Scalars,
) -> Lowered {
    if std::mem::take(&mut ops.needs.colours_births) {
        ops.at_birth(
            op!(tint_by_surface()).reads(SURFACE_COLOUR | COLOUR).writes(COLOUR | BIRTH_COLOUR),
        );
    }
    let Some(SurfaceArguments(first, posing, playing)) = ops.needs.surface.take() else {
        ops.at_birth(op!(note_surface()).reads(POSITION | BIRTH_NORMAL).writes(TRACKED));
        return Ok(());
    };
    let (first, centre, angles) =
        (Count(first), centre.clone().per_particle(), angles.clone().per_particle());
    let handedness = crate::ops::birth::place::handedness(emitter.axes);
    let axes = Rows([0, 1, 2].map(|axis| emitter.axes.col(axis).extend(handedness)).into());
    let op = op!(track_surface(first, posing, playing, centre, axes, angles))
        .reads(SURFACE_TRIANGLE | SURFACE_WEIGHTS | SURFACE_ANCHOR)
        .writes(TRACKED);
    ops.at_birth(op.clone());
    if posing != STILL && emitter.inherit_velocity != Value::default() {
        ops.at_birth(
            op!(inherit_surface_velocity())
                .reads(SURFACE_VELOCITY | INHERITED_SHARE | VELOCITY)
                .writes(VELOCITY),
        );
    }
    let others = !(1 << ops.emitter) & (u64::MAX >> (64 - ops.template.speeds.len().max(1)));
    ops.predicate = Predicate { excluded: others, ..Predicate::default() };
    let added = ops.each_step(op);
    ops.predicate = Predicate::default();
    added
}

/// A place on a mesh in its current pose.
#[derive(Default)]
struct SurfacePoint {
    position: Vec3,
    normal: Vec3,
    velocity: Vec3,
}

/// The two poses that the current one lies between.
struct PosePair<'a> {
    earlier: &'a [Vec4],
    later: &'a [Vec4],
    /// Rows from one joint to the next.
    stride: usize,
    blend: f32,
    /// The change of `blend` per second.
    rate: f32,
}

fn pose_pair<'a>(
    cx: &Context<'a>,
    mesh: &'a [Vec4],
    posing: u32,
    playing: Vec3,
) -> Option<PosePair<'a>> {
    let (frame, inputs) = (cx.globals.frame, cx.globals.inputs);
    if posing == ANIMATED {
        let (frames, length) = (mesh[1], 3 * mesh[0].z as usize);
        let unwrapped = (playing.y * cx.time + playing.x) * frames.z;
        let wrapped = (unwrapped * frames.w).floor() * (1.0 - frames.y) + unwrapped;
        let place = wrapped.max(0.0).min(frames.y - 1.0);
        let index = place.floor().min(frames.y - 2.0);
        let earlier = &mesh[frames.x as usize + index as usize * length..];
        let rate = if place == wrapped || frames.w != 0.0 { frames.z * playing.y } else { 0.0 };
        return Some(PosePair {
            earlier,
            later: &earlier[length..],
            stride: 3,
            blend: place - index,
            rate,
        });
    }
    let later = inputs.pose.get(3..).filter(|_| posing == HOSTED)?;
    let steps = frame.due.saturating_sub(cx.globals.round + 1);
    let (seconds, rate) = (
        frame.time_after(cx.globals.round + 1) - cx.time + steps as f32 * frame.length,
        inputs.instance_data.pose_rate,
    );
    Some(PosePair { earlier: inputs.pose, later, stride: 6, blend: 1.0 - seconds * rate, rate })
}

/// The rows of each corner of a particle's triangle, with the corner's weight.
fn corners<'a>(p: &Particle, mesh: &'a [Vec4], posing: u32) -> [(&'a [Vec4], f32); 3] {
    let (triangle, stride) =
        (mesh[2 + 2 * p.surface_triangle as usize], if posing == STILL { 3 } else { 5 });
    [0, 1, 2].map(|corner| {
        (
            &mesh[mesh[0].y as usize + triangle[corner] as usize * stride..],
            p.surface_weights[corner],
        )
    })
}

fn surface_point(
    p: &Particle,
    cx: &Context,
    first: u32,
    posing: u32,
    playing: Vec3,
) -> SurfacePoint {
    let mesh = &cx.globals.grids[first as usize..];
    let (pair, mut point) = (pose_pair(cx, mesh, posing, playing), SurfacePoint::default());
    for (vertex, share) in corners(p, mesh, posing) {
        let (mut position, mut normal) = (vertex[0].xyz(), vertex[1].xyz());
        if let Some(pair) = pair.as_ref().filter(|_| vertex[4] != Vec4::ZERO) {
            let weighted = |pose: &[Vec4], row: usize| {
                (0..4)
                    .map(|nth| pose[vertex[3][nth] as usize * pair.stride + row] * vertex[4][nth])
                    .sum::<Vec4>()
            };
            let change =
                [0, 1, 2].map(|row| weighted(pair.later, row) - weighted(pair.earlier, row));
            let matrix =
                [0, 1, 2].map(|row| weighted(pair.earlier, row) + change[row] * pair.blend);
            let [x, y, z] = matrix.map(Vec4::truncate);
            point.velocity +=
                Vec3::from(change.map(|row| row.dot(position.extend(1.0)))) * (pair.rate * share);
            position = matrix.map(|row| row.dot(position.extend(1.0))).into();
            normal = normalise(
                Vec3::from([y.cross(z), z.cross(x), x.cross(y)].map(|row| row.dot(normal)))
                    * sign(x.dot(y.cross(z))),
            );
        }
        point.position += position * share;
        point.normal += normal * share;
    }
    point
}

fn sample_surface(
    p: &mut Particle,
    cx: &Context,
    draw: u32,
    first: u32,
    posing: u32,
    playing: Vec3,
    decodes: bool,
) {
    let (mesh, u) = (&cx.globals.grids[first as usize..], random3(cx.step_key, draw));
    let triangles = &mesh[2..].as_chunks::<2>().0[..mesh[0].x as usize];
    p.surface_triangle = triangles.partition_point(|rows| rows[0].w <= u.x) as u32 - 1;
    let shares = if u.y + u.z > 1.0 { 1.0 - u.yz() } else { u.yz() };
    p.surface_weights = vec4(1.0 - shares.x - shares.y, shares.x, shares.y, 0.0);
    let (mut uv, mut colour) = (Vec2::ZERO, Vec4::ZERO);
    for (vertex, share) in corners(p, mesh, posing) {
        uv += vec2(vertex[0].w, vertex[1].w) * share;
        colour += vertex[2] * share;
    }
    let texture = triangles[p.surface_triangle as usize][1];
    if texture.y != 0.0 {
        let texel = ((uv - uv.floor()) * texture.yz()).as_uvec2().min(texture.yz().as_uvec2() - 1);
        let index = (texel.x + texel.y * texture.y as u32) as usize;
        colour *=
            unpack_texel(mesh[texture.x as usize + index / 4][index % 4], decodes).extend(1.0);
    }
    (p.surface_u, p.surface_v, p.surface_colour) = (uv.x, uv.y, colour);
    let point = surface_point(p, cx, first, posing, playing);
    set_sample(p, point.position, point.normal);
}

#[expect(clippy::too_many_arguments, reason = "it mirrors its twin")]
fn track_surface(
    p: &mut Particle,
    cx: &Context,
    first: u32,
    posing: u32,
    playing: Vec3,
    centre: Vec3,
    axes: &[Vec4],
    angles: Vec3,
) {
    let (point, turn, [x, y, z]) = (
        surface_point(p, cx, first, posing, playing),
        from_euler(angles),
        [0, 1, 2].map(|axis| axes[axis].truncate()),
    );
    p.surface_position = p.surface_anchor.truncate()
        + centre
        + rotate(turn, Mat3::from_cols(x, y, z) * point.position);
    p.surface_normal = rotate(
        turn,
        normalise(Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * point.normal) * axes[0].w,
    );
    p.surface_velocity = rotate(turn, Mat3::from_cols(x, y, z) * point.velocity);
}

fn note_surface(p: &mut Particle, _: &Context) {
    (p.surface_position, p.surface_normal, p.surface_velocity) =
        (p.position, p.birth_normal, Vec3::ZERO);
}

fn tint_by_surface(p: &mut Particle, _: &Context) {
    p.colour *= p.surface_colour;
    p.birth_colour = p.colour;
}

fn inherit_surface_velocity(p: &mut Particle, _: &Context) {
    p.velocity += p.surface_velocity * p.inherited_share;
}
