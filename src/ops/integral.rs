//! The integral over time of a field's `flow` or `frequency`. Twin: `shaders/ops/fields.wgsl`.

use glam::{Vec4, vec4};

use super::arguments::Read;
use super::attributes::{attribute_at, set_attribute_at};
use super::value::linear_value;
use super::{Argument, CompileError, Context, Purpose, Scalar, Values};
use crate::abi::{Attributes, Particle};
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
    /// The rate changes differently for each particle, so each keeps its own sum, at this place among its attributes.
    PerParticle { rate: Scalar, place: u32 },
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
        let variation = compiled.variation();
        if variation.with_particle_state || (variation.over_time && variation.between_particles) {
            let place = values.scope.attributes.spare_place(values.spare_numbers);
            values.spare_numbers += 1;
            return Ok(Self::PerParticle {
                rate: compiled.clone(),
                place: place.map_err(|error| error.at("force"))?,
            });
        } else if !variation.over_time {
            return Ok(Self::Steady(compiled.clone()));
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

    /// The attributes that the integral is kept in.
    pub fn writes(&self) -> Attributes {
        match self {
            Self::PerParticle { place, .. } => Attributes::declared(place / 4),
            _ => Attributes::NONE,
        }
    }

    /// Returns the integral `seconds` after the instance started. It must be called once in each step.
    pub fn until(&self, p: &mut Particle, cx: &Context, seconds: f32) -> f32 {
        match self {
            Self::Steady(rate) => rate.read(p, cx) * seconds,
            Self::Summed(sum) => sum.read(p, cx),
            Self::PerParticle { rate, place } => {
                particle_integral(p, cx, rate.read(p, cx), *place, seconds)
            }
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
            Self::PerParticle { rate, place } => {
                format!("particle_integral(p, cx, {}, {place}u)", rate.wgsl(constants))
            }
            Self::Table { span, within } => {
                format!("integral({}, {})", span.wgsl(constants), within.wgsl_header(constants))
            }
        }
    }
}

fn particle_integral(p: &mut Particle, cx: &Context, rate: f32, place: u32, seconds: f32) -> f32 {
    let earlier = match p.is_unstepped(cx.globals.order) {
        true => rate * (seconds - cx.dt),
        false => attribute_at(p.declared(), place).x,
    };
    let sum = rate * cx.dt + earlier;
    set_attribute_at(p.declared_mut(), place, 1, Vec4::splat(sum));
    sum
}
