//! Carries a particle along a spline in its life.
//! Twin: `shaders/ops/affectors/follow_path.wgsl`.

use crate::effect::{Clock, Curve};
use crate::ops::arguments::{Argument, Read};
use crate::ops::prelude::*;
use crate::ops::{Scalar, particle::DISPLACEMENT};
use crate::wgsl::Constants;

/// A spline for each axis. WGSL gets the row of the first of their three headers.
#[derive(Clone)]
struct Path([Scalar; 3]);

impl Argument for Path {
    fn wgsl(&self, constants: &mut Constants) -> String {
        let headers =
            self.0.each_ref().map(|axis| constants.push_curve(axis.desc.numbers, &axis.segments));
        format!("{}u", headers[0])
    }
}

impl Read for Path {
    type Value<'a> = &'a [Scalar; 3];

    fn read(&self, _: &Particle, _: &Context) -> &[Scalar; 3] {
        &self.0
    }
}

/// A spline is linear in its points. So the fixed points make one path, and each other point adds a path of its own, which is
/// that point's weight along the spline times its present value.
pub(super) fn lower(ops: &mut Builder, points: &[Vector]) -> Lowered {
    if points.len() < 2 {
        return Ok(());
    }
    let (last, closed) = ((points.len() - 1) as f32, points.first() == points.last());
    let spline = |ops: &mut Builder, height: &dyn Fn(&Vector) -> f32| {
        let evenly = points.iter().zip(0..).map(|(point, nth)| (nth as f32 / last, height(point)));
        ops.spline(&Curve { clock: Clock::Life, points: evenly.collect() }, closed)
    };
    let path = Path(
        [0, 1, 2].map(|axis| spline(ops, &|point| point.as_fixed().unwrap_or_default()[axis])),
    );
    let factor = Vec3::ONE;
    ops.each_step(op!(follow_path(path, factor)).writes(DISPLACEMENT))?;
    for (nth, varying) in points.iter().enumerate() {
        if varying.as_fixed().is_none() && !points[..nth].contains(varying) {
            let weight = spline(ops, &|point| f32::from(point == varying));
            let (path, factor) =
                (Path([(); 3].map(|()| weight.clone())), ops.vector_aside(varying).per_particle());
            ops.each_step(op!(follow_path(path, factor)).writes(DISPLACEMENT))?;
        }
    }
    Ok(())
}

fn follow_path(p: &mut Particle, cx: &Context, path: &[Scalar; 3], factor: Vec3) {
    let path_point = |x| Vec3::from(path.each_ref().map(|axis| axis.at(x)));
    let share = ratio(cx.dt.min(p.lifetime), p.lifetime);
    let start = if cx.globals.order.affects_before_ageing() { cx.life } else { cx.life - share };
    let moved = (path_point(start + share) - path_point(start)) * factor;
    p.displace(cx, cx.globals.effect_vector(moved));
}
