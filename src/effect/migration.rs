//! Upgrades an effect that was saved in an earlier format, so that it plays as its author saw it.

use std::cell::Cell;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::{Anchor, Effect, Material, Renderer, Sorting, Space, Value};
use crate::on_demand::{CodePart, OnDemand};

thread_local! {
    /// Whether the values that are being read come from format 1.
    static READS_FORMAT_1: Cell<bool> = const { Cell::new(false) };
}

impl<'de> Deserialize<'de> for Effect {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // This calls the function that serde derives.
        let effect = Effect::deserialize(deserializer)?;
        if effect.version.0 == 1 {
            FROM_FORMAT_1.get().map_err(Error::custom)?(effect).map_err(Error::custom)
        } else {
            Ok(effect)
        }
    }
}

pub(crate) const FROM_FORMAT_1: OnDemand<fn(Effect) -> Result<Effect, ron::Error>> =
    OnDemand::new(CodePart::OldFiles, "format 1", from_format_1);

/// In format 1, only births went with the instance, cargo had room for 10 carriers, a spline's keys were spread
/// evenly, only a renderer that asked for it was sorted, and random axes of tumbling were all in one octant.
fn from_format_1(mut effect: Effect) -> Result<Effect, ron::Error> {
    effect.version = Default::default();
    if effect.templates.is_empty() && !effect.emitters.is_empty() {
        effect.templates.push(Default::default());
    }
    for template in effect.templates.iter_mut().filter(|template| template.space == Space::World) {
        template.space = Space::WorldAxes;
    }
    for template in &mut effect.templates {
        template.positive_tumble_axes = template.tumbles_about_random_axes();
    }
    let renderers = effect.templates.iter_mut().flat_map(|template| &mut template.renderers);
    let showing =
        renderers.filter(|renderer| renderer.material().is_some_and(Material::shows_order));
    for sorting in
        showing.filter_map(Renderer::sorting_mut).filter(|sorting| **sorting == Sorting::Auto)
    {
        *sorting = Sorting::None;
    }
    effect.fields.iter_mut().for_each(|field| field.anchor = field.anchor.or_owner(Anchor::World));
    for cargo in effect.emitters.iter_mut().filter_map(|emitter| emitter.carries.as_mut()) {
        cargo.capacity_mut().get_or_insert(10);
    }
    // Values occur all over the model. Writing the effect and reading it again visits every one.
    let options = ron::Options::default().without_recursion_limit();
    let text = options.to_string(&effect)?;
    READS_FORMAT_1.set(true);
    let read = options.from_str(&text);
    READS_FORMAT_1.set(false);
    Ok(read?)
}

/// Upgrades a value that has just been read, if it comes from format 1.
pub(super) fn value(value: Value) -> Value {
    match value {
        Value::Spline(curve) if READS_FORMAT_1.get() => Value::Spline(curve.spread_evenly()),
        other => other,
    }
}
