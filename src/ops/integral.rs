//! The integral over time of a field's `flow` or `frequency`. Twin: `integral` in `shaders/ops/fields.wgsl`.

use glam::{Vec4, vec4};

use super::arguments::Read;
use super::value::linear_value;
use super::{Argument, CompileError, Context, Purpose, Scalar, Values};
use crate::abi::Particle;
use crate::effect::{Clock, Curve, Timeline, Value};
use crate::limits;
use crate::wgsl::Constants;

#[derive(Clone, Debug)]
pub(super) enum Integral {
    /// The rate never changes for a particle.
    Steady(Scalar),
    /// The rate is a curve or a wave.
    Table {
        /// A span of seconds, its repeats per second or 0, the integral over it, and the rate after it.
        span: Vec4,
        /// The integral up to each time within the span.
        within: Scalar,
    },
    /// The rate is not known in advance, so the CPU adds it up for each instance. This reads the sum.
    Summed(Scalar),
}

impl Integral {
    /// The number of straight segments in a table.
    const PIECES: u32 = 64;

    /// `compiled` is the compiled `rate`. The timelines are the field's `own` and the effect's.
    pub fn of(
        rate: &Value,
        compiled: &Scalar,
        [own, effects]: [Option<Timeline>; 2],
        values: &mut Values,
    ) -> Result<Self, CompileError> {
        let refuse = |what| {
            Err(CompileError::from(format!("a `flow` or a `frequency` cannot {what}")).at("force"))
        };
        let variation = compiled.variation();
        if variation.with_particle_state {
            return refuse(
                "follow Life or Age, read a particle's state, or be drawn anew in each step",
            );
        } else if !variation.over_time {
            return Ok(Self::Steady(compiled.clone()));
        } else if variation.between_particles {
            return refuse("both change over time and differ between particles");
        } else if compiled.has_parameter() || compiled.computed.is_some() {
            let purpose = Purpose::Integral { timeline: own, space: values.scope.space };
            return Ok(Self::Summed(values.step_value(rate, purpose, compiled.clone())));
        }
        let (span, repeats) = match (own.or(effects), rate) {
            (Some(timeline), _) => (timeline.length, timeline.looping),
            (None, Value::Wave(wave)) => (wave.frequency.abs().recip(), true),
            (None, Value::Linear(curve) | Value::Spline(curve)) => {
                let (first, last) =
                    curve.points.iter().fold((0f32, 0f32), |(a, b), p| (a.min(p.0), b.max(p.0)));
                (last - first, false)
            }
            (None, Value::Keys(curve)) => {
                (curve.keys.iter().map(|key| key.at).fold(0.0, f32::max), false)
            }
            (None, _) => return Ok(Self::Steady(compiled.clone())),
        };
        let span = span.clamp(*limits::TIMELINE.start(), *limits::TIMELINE.end());
        let (piece, mut total) = (span / Self::PIECES as f32, 0.0);
        let mut points = vec![(0.0, 0.0)];
        for index in 0..Self::PIECES {
            let middles = (0..8).map(|nth| (index as f32 + (nth as f32 + 0.5) / 8.0) * piece);
            total += middles.map(|time| compiled.at(time)).sum::<f32>() * piece / 8.0;
            points.push(((index + 1) as f32 * piece, total));
        }
        let within = values.scalar(&Value::Linear(Curve { clock: Clock::System, points }));
        Ok(Self::Table {
            span: vec4(span, f32::from(repeats) / span, total, compiled.at(span)),
            within,
        })
    }

    /// Returns the integral `seconds` after the instance started.
    pub fn until(&self, p: &Particle, cx: &Context, seconds: f32) -> f32 {
        match self {
            Self::Steady(rate) => rate.read(p, cx) * seconds,
            Self::Summed(sum) => sum.read(p, cx),
            Self::Table { span, within } => {
                let repeats = (seconds * span.y).floor();
                let rest = repeats * -span.x + seconds;
                let sum = repeats * span.z + linear_value(&within.segments, rest);
                (rest - span.x).max(0.0) * span.w + sum
            }
        }
    }

    pub fn wgsl(&self, constants: &mut Constants) -> String {
        match self {
            Self::Steady(rate) => format!("no_fma({} * field_seconds())", rate.wgsl(constants)),
            Self::Summed(sum) => sum.wgsl(constants),
            Self::Table { span, within } => {
                format!("integral({}, {})", span.wgsl(constants), within.wgsl_header(constants))
            }
        }
    }
}
