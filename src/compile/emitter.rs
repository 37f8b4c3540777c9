//! Compiles an emitter into the description of its timers, and the ops that make a particle.

use glam::{Vec3, Vec4};

use super::resolve::ResolvedEmitter;
use crate::abi::FollowKind;
use crate::abi::{EmissionMode, EmitterDesc, NONE};
use crate::effect::Follow;
use crate::effect::{Clock, Emission, Emitter, Value, Vector, in_order};
use crate::limits;
use crate::ops::affectors::follow;
use crate::ops::affectors::size::falloff_setting;
use crate::ops::birth::{self, BirthValues};
use crate::ops::{Builder, CompileError, Op, Values, at_most, parts};

/// Checks the starting values that emitters take from their template, so that an error names the template and not an
/// emitter.
pub(super) fn check_template(ops: &Builder) -> Result<(), CompileError> {
    let (mut ops, emitter) =
        (Builder::new(ops.template, Values::new(ops.scope.detached())), Emitter::default());
    let template = ops.template.model;
    require_max("life", &template.life)?;
    ops.check([template.velocity_scale]);
    birth::lower(&mut ops, &emitter, &emitter.position, &BirthValues::new(&emitter, template))?;
    ops.end_part()
}

/// Refuses a value that decides the capacity, if it has an expression with no upper bound.
fn require_max(key: &str, value: &Value) -> Result<(), CompileError> {
    match value {
        Value::Expression(expression) if expression.max.is_none() => {
            Err(CompileError::from(format!(
                "an expression for `{key}` needs a `max` beside it, from which the capacity follows"
            ))
            .at(key))
        }
        Value::Expression(expression) => require_max(key, &expression.times),
        Value::Parameter(parameter) => require_max(key, &parameter.times),
        Value::Blend { min, max } => require_max(key, min).and(require_max(key, max)),
        _ => Ok(()),
    }
}

/// Lowers one emitter, and appends the segments of its timers' curves to `constants`.
pub(super) fn lower(
    ops: &mut Builder,
    resolved: &ResolvedEmitter,
    constants: &mut Vec<Vec4>,
) -> Result<(EmitterDesc, Vec<Op>), CompileError> {
    let (emitter, amount) = (resolved.authored, resolved.authored.emission.amount());
    require_max("emission", amount)?;
    require_max("life", resolved.values.life)?;
    at_most("the emission rate", amount.bounds().1.max(0.0), limits::RATE)
        .map_err(|error| error.at("emission"))?;
    ops.begin_part(parts::EMITTERS);
    let timing =
        [Some(amount), emitter.duration.as_ref(), emitter.pause.as_ref(), Some(&emitter.start)];
    let [amount_desc, duration, pause, start] = timing.map(|value| {
        let scalar = ops.timer_value(value);
        ops.admit(&scalar);
        scalar.describe(constants)
    });
    // An emitter that runs on carriers is centred on each carrier, so its own position is ignored.
    let centre = if resolved.emitted { &Vector::default() } else { &emitter.position };
    birth::lower(ops, emitter, centre, &resolved.values)?;
    let falloff = falloff_setting(emitter.falloff);
    ops.check([falloff]);
    let (follows, followed_point) = match &emitter.follows {
        Some(Follow::Instance) => (FollowKind::Transform, Vec3::ZERO),
        Some(Follow::Point(point)) => match point.as_fixed() {
            Some(fixed) => (FollowKind::Point, fixed),
            None => (FollowKind::VaryingPoint, follow::parameter_indices(ops, point)),
        },
        _ => (FollowKind::Nothing, Vec3::ZERO),
    };
    ops.end_part()?;

    let (least_stride, stride_range) = std::mem::take(&mut ops.needs.strides);

    let desc = EmitterDesc {
        amount: amount_desc,
        pause,
        duration,
        start,
        longest_duration: emitter.duration.as_ref().map_or(0.0, |duration| duration.bounds().1),
        mode: match emitter.emission {
            Emission::Rate(_) => EmissionMode::Rate,
            Emission::Burst(_) => EmissionMode::Burst,
            Emission::Distance(_) => EmissionMode::Distance,
            Emission::LaggedRate(_) => EmissionMode::LaggedRate,
            Emission::LaggedBurst(_) => EmissionMode::LaggedBurst,
            Emission::SingleBurst(_) => EmissionMode::SingleBurst,
        },
        starts_on: emitter.starts_on.into(),
        emitted: resolved.emitted.into(),
        emits: resolved.emits.map_or(NONE, |index| index as u32),
        limit: emitter.limit.unwrap_or(NONE).min(ops.needs.most_births.take().unwrap_or(NONE)),
        falloff,
        least_stride,
        stride_range,
        redraws: emitter.redraws.into(),
        carrier_group: resolved.carrier_group.map_or(NONE, |index| index as u32),
        carrier_quota: 0,
        first_copy: 0,
        copy_stride: 0,
        copy_populations: 0,
        own_clock: 0,
        quiet_after: quiet_after(amount),
        supplied: std::mem::take(&mut ops.needs.supplied_points).into(),
        copies: 0,
        padding: 0,
        followed_point,
        follows,
    };
    Ok((desc, std::mem::take(&mut ops.lists.birth)))
}

/// The time on the system's clock, in seconds, after which `amount` stays at or below 0. It is negative if `amount` is
/// never above 0, and `f32::MAX` if no such time is known.
fn quiet_after(amount: &Value) -> f32 {
    match amount {
        _ if amount.bounds().1 <= 0.0 => -1.0,
        Value::Parameter(parameter) if parameter.min >= 0.0 => quiet_after(&parameter.times),
        Value::Linear(curve) if curve.clock == Clock::System => {
            let points = in_order(&curve.points);
            let quiet_tail = points.iter().rev().take_while(|point| point.1 <= 0.0);
            quiet_tail.last().map_or(f32::MAX, |point| point.0)
        }
        Value::Keys(curve) if curve.clock == Clock::System => {
            let segments = curve.segments();
            let quiet_tail = segments
                .iter()
                .rev()
                .take_while(|segment| segment.hull().iter().all(|value| *value <= 0.0));
            quiet_tail.last().map_or(f32::MAX, |segment| segment.start)
        }
        _ => f32::MAX,
    }
}
