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

pub(super) fn lower(ops: &mut Builder, points: &[Vec3]) -> Lowered {
    if points.len() < 2 {
        return Ok(());
    }
    let (last, closed) = ((points.len() - 1) as f32, points.first() == points.last());
    let path = Path([0, 1, 2].map(|axis| {
        let evenly = points.iter().zip(0..).map(|(point, nth)| (nth as f32 / last, point[axis]));
        ops.spline(&Curve { clock: Clock::Life, points: evenly.collect() }, closed)
    }));
    ops.each_step(op!(follow_path(path)).writes(DISPLACEMENT))
}

fn follow_path(p: &mut Particle, cx: &Context, path: &[Scalar; 3]) {
    let path_point = |x| Vec3::from(path.each_ref().map(|axis| axis.at(x)));
    let share = ratio(cx.dt.min(p.lifetime), p.lifetime);
    let start = if cx.globals.order.affects_before_ageing() { cx.life } else { cx.life - share };
    p.displace(cx, cx.globals.effect_vector(path_point(start + share) - path_point(start)));
}
