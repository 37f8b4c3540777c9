//! The shapes that particles are born in.
//!
//! A shape's op calls `set_sample` with a point and a normal in the emitter's own space. It may compile up to three
//! values, and has five random draws from `draw` on.

mod cloud;
mod cone;
mod cuboid;
mod cylinder;
mod dial;
mod image;
mod line;
mod mesh;
mod points;
mod ring;
mod rounded_cube;
mod shell;
mod sphere;
mod supplied;
pub(crate) mod surface;
mod volume;

use glam::Vec3;

use super::{Builder, CompileError, Op};
use crate::abi::Particle;
use crate::abi::attribute::{POSITION, VELOCITY};
use crate::effect::Shape;

/// Draws for a shape's values, and then for its sample.
const VALUE_DRAWS: u32 = 3;
const SAMPLE_DRAWS: u32 = 5;

#[rustfmt::skip]
pub(super) fn lower(ops: &mut Builder, shape: &Shape) -> Result<Op, CompileError> {
    let draw = ops.draws(0) + VALUE_DRAWS;
    let op = match shape {
        Shape::Box { size } => cuboid::lower_box(ops, draw, size),
        Shape::Cloud { points, in_order, coloured } => cloud::lower(ops, draw, points, *in_order, *coloured)?,
        Shape::Cone { radius, height, volume } => cone::lower(ops, draw, radius, height, *volume),
        Shape::Cylinder => cylinder::lower(draw),
        Shape::Dial { radius, start, step } => dial::lower(ops, radius, *start, *step),
        Shape::Hemisphere { radius, volume } => sphere::lower(ops, draw, radius, *volume, true),
        Shape::Image { texture, height, coloured } => image::lower(ops, draw, texture, height, *coloured)?,
        Shape::Line { end, deviation, walk } => line::lower(ops, draw, end, *deviation, *walk)?,
        Shape::Mesh { mesh, sampling } => mesh::lower(ops, draw, mesh, *sampling)?,
        Shape::Point => sphere::lower_point(ops, draw),
        Shape::Points { points, in_order } => points::lower(ops, draw, points, *in_order)?,
        Shape::Rectangle { width, depth, thickness } => cuboid::lower_rectangle(ops, draw, [width, thickness, depth]),
        Shape::Ring { radius, inner_radius, thickness } => ring::lower(ops, draw, radius, inner_radius, thickness),
        Shape::RoundedCube { radius } => rounded_cube::lower(ops, draw, radius),
        Shape::Shell { inner } => shell::lower(draw, *inner),
        Shape::Sphere { radius, volume } => sphere::lower(ops, draw, radius, *volume, false),
        Shape::Supplied => supplied::lower(ops, draw),
        Shape::Surface(settings) => surface::lower(ops, draw, settings)?,
        Shape::Tube { inner } => cylinder::lower_tube(draw, *inner),
        Shape::Vertices { mesh, step, segments } => points::lower_vertices(ops, draw, mesh, *step, *segments)?,
        Shape::Volume { distances, scale } => volume::lower(ops, draw, distances, scale)?,
    };
    let unused = draw.checked_sub(ops.draws(0)).ok_or("a shape has at most three values")?;
    ops.draws(unused + SAMPLE_DRAWS);
    let writes = op.writes | POSITION | VELOCITY;
Ok(op.writes(writes))
}

/// Until the launch, the velocity holds the normal, which may have any length. Twin: `shaders/ops/birth/place.wgsl`.
fn set_sample(p: &mut Particle, point: Vec3, normal: Vec3) {
    (p.position, p.velocity) = (point, normal);
}
