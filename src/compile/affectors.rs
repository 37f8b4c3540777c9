//! Lowers a template's affectors in order, each with a predicate that says when it runs and on which particles.

use super::resolve::{ResolvedAffector, ResolvedTemplate};
use crate::abi::flags;
use crate::effect::{Affector, Follow};
use crate::limits;
use crate::ops::affectors::{self, follow};
use crate::ops::{ActsFrom, Builder, CompileError, Op, Predicate, actions, at_most, parts};

/// Adds the affectors' ops to the birth and step lists.
pub(super) fn lower(ops: &mut Builder, resolved: &ResolvedTemplate) -> Result<(), CompileError> {
    lower_follow(ops, resolved, &Follow::Master)?;
    // These come first, so that an affector which is on at a particle's birth has the last word.
    for affector in resolved.resolved_affectors().filter(ResolvedAffector::may_miss_births) {
        let excluded = resolved.mask_named(affector.authored.exceptions());
        ops.predicate = Predicate {
            excluded: if affector.applied { 0 } else { excluded },
            ..Predicate::default()
        };
        ops.begin_part(parts::FIRST_AFFECTOR + affector.index);
        affectors::lower_birth_state(ops, affector.plain);
        ops.end_part().map_err(|error| affector.locate(error))?;
    }
    for affector in resolved.resolved_affectors().filter(|affector| affector.runs) {
        let predicate = predicate(ops, &affector, resolved);
        lower_one(ops, &affector, parts::FIRST_AFFECTOR, predicate)
            .map_err(|error| affector.locate(error))?;
    }
    for affector in
        resolved.resolved_affectors().filter(|affector| affector.applied && affector.is_chain())
    {
        let predicate = chain_flag(&affector, resolved)
            .map(|flags| Predicate { flags, ..Predicate::default() });
        lower_one(ops, &affector, parts::FIRST_AFFECTOR, predicate)
            .map_err(|error| affector.locate(error))?;
    }
    let mut follows = vec![&Follow::Parent];
    for follow in resolved.emitters.iter().filter_map(|emitter| emitter.authored.follows.as_ref()) {
        follows.extend((*follow != Follow::Master && !follows.contains(&follow)).then_some(follow));
    }
    follows.into_iter().try_for_each(|follow| lower_follow(ops, resolved, follow))
}

/// Returns the step ops that `lower` adds, and leaves the builder's lists as they were. They have no predicate, because
/// a trigger chooses the particles that they run on.
pub(super) fn lower_separately(
    ops: &mut Builder,
    lower: impl FnOnce(&mut Builder) -> Result<(), CompileError>,
) -> Result<Vec<Op>, CompileError> {
    let saved = std::mem::take(&mut ops.lists);
    ops.predicate = Predicate::default();
    let lowered = lower(ops).and_then(|()| ops.end_part());
    let lists = std::mem::replace(&mut ops.lists, saved);
    lowered.map(|()| lists.step)
}

/// Lowers an `Apply` action, which runs one step of the named affector.
pub(super) fn lower_applied(
    ops: &mut Builder,
    resolved: &ResolvedTemplate,
    name: &str,
) -> Result<(), CompileError> {
    let Some(affector) =
        resolved.resolved_affectors().find(|affector| affector.authored.name() == name)
    else {
        return Ok(());
    };
    match affector.plain {
        Affector::Collide(_) | Affector::CollideScene(_) | Affector::Wrap { .. } => {
            Err("a `Collide`, a `CollideScene` or a `Wrap` cannot be applied".into())
        }
        Affector::AttractToSurface(_) => Err("an `AttractToSurface` cannot be applied".into()),
        _ if affector.is_chain() => actions::lower_flags(ops, chain_flag(&affector, resolved)?),
        _ => lower_one(ops, &affector, parts::FIRST_APPLIED, Ok(Predicate::default())),
    }
}

fn lower_one(
    ops: &mut Builder,
    affector: &ResolvedAffector,
    first_part: usize,
    predicate: Result<Predicate, CompileError>,
) -> Result<(), CompileError> {
    (ops.affector, ops.predicate) = (affector.index, predicate?);
    ops.begin_part(first_part + affector.index);
    affectors::lower(ops, affector.plain)?;
    ops.end_part()
}

/// Adds an op for the particles of the emitters that have this `follows` setting, if there are any.
fn lower_follow(
    ops: &mut Builder,
    resolved: &ResolvedTemplate,
    follow: &Follow,
) -> Result<(), CompileError> {
    let excluded = resolved.mask(|emitter| emitter.authored.follows.as_ref() != Some(follow));
    if excluded != resolved.mask(|_| true) {
        ops.predicate = Predicate { excluded, ..Predicate::default() };
        follow::lower(ops, follow)?;
    }
    ops.end_part()
}

fn predicate(
    ops: &mut Builder,
    affector: &ResolvedAffector,
    resolved: &ResolvedTemplate,
) -> Result<Predicate, CompileError> {
    let attached = resolved.attached().position(|(index, _)| index == affector.index);
    let acts_from = match attached.zip(affector.authored.attachment()) {
        Some(_) if affector.carriers != 0 => return Err("it is both carried and attached".into()),
        Some((index, attachment)) => {
            let range = attachment.range.unwrap_or(limits::MAGNITUDE).max(1e-9);
            ops.admit(&range);
            ActsFrom::Attached { index: index as u32, range }
        }
        None if affector.carriers != 0 => ActsFrom::Carriers(affector.carriers),
        None => ActsFrom::Instance,
    };
    let switch =
        affector.switched.then_some((affector.index as u32, affector.authored.starts_on()));
    Ok(Predicate {
        excluded: resolved.mask_named(affector.authored.exceptions()),
        switch,
        acts_from,
        flags: 0,
    })
}

/// The particle flag for a chain that a trigger applies. The trigger sets the flag, and the chain links the particles
/// that have it.
fn chain_flag(
    affector: &ResolvedAffector,
    resolved: &ResolvedTemplate,
) -> Result<u32, CompileError> {
    let earlier = resolved
        .resolved_affectors()
        .filter(|other| other.applied && other.is_chain() && other.index < affector.index);
    let (nth, spare_flags) = (earlier.count() as u32, flags::LINKED.leading_zeros() + 1);
    at_most("the number of chains that triggers apply", nth + 1, spare_flags)
        .map(|()| flags::LINKED << nth)
}
