//! What a template needs beyond its own particles: a state that changes, and a sight of others.

use glam::vec4;

use super::constants::Constants;
use super::fault::in_range;
use super::technique::ResolvedTemplate;
use super::{Capacity, CompileError, ExtraLoad, at_most, bounded};
use crate::abi::TemplateConfig;
use crate::effect::{Action, Affector, Crowd, Space};
use crate::limits;

impl TemplateConfig {
    pub(super) fn new(
        resolved: &ResolvedTemplate,
        neighbours: &NeighbourConfig,
        constants: &mut Constants,
    ) -> Result<Self, CompileError> {
        let ResolvedTemplate { effect, model: template, members, carried, .. } = resolved;
        let (near, far) = template.distances.unwrap_or((0.0, -1.0));
        if template.distances.is_some() {
            bounded("distances", near, 0.0..=limits::MAGNITUDE)?;
            bounded("distances", far, near..=f32::INFINITY)?;
        }
        let (first_swing, mut swings) = (constants.vectors([]), 0);
        for affector in resolved.affectors() {
            let Affector::Sway { speed: (least, most), .. } = *affector else { continue };
            let speeds = vec4(least, most - least, 0.0, 0.0) / 360.0;
            constants.for_part(0, |constants| Ok(constants.vectors([speeds])))?;
            swings += 1;
        }
        let attached = resolved.attached().count();
        at_most("the number of affectors that sway", swings as usize, limits::STATEFUL_AFFECTORS)?;
        at_most("the number of attached affectors", attached, limits::STATEFUL_AFFECTORS)?;
        let mut triggers = effect.templates.iter().flat_map(|template| &template.triggers);
        let stateful = *carried
            || !template.enabled
            || template.distances.is_some()
            || !template.triggers.is_empty()
            || swings > 0
            || attached > 0
            || neighbours.reads
            || neighbours.chained
            || resolved.incoming().next().is_some()
            || triggers.any(|trigger| trigger.actions.contains(&Action::Stop))
            || resolved.affectors().any(|affector| matches!(affector, Affector::Noise(_)))
            || members.iter().any(|m| m.emitter.redraws || m.emitter.carries.is_some());
        Ok(Self {
            stateful: stateful.into(),
            carried: (*carried).into(),
            starts_off: (!template.enabled).into(),
            freezes: template.freezes.into(),
            near,
            far: far.min(f32::MAX),
            first_swing,
            swings,
            timing: resolved.timing,
        })
    }
}

/// What is done with the template's *beacons*, in which others see its particles.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NeighbourConfig {
    /// Whether its particles are shown there as each step starts.
    pub shows: bool,
    /// Whether its own read any, of whichever template.
    pub reads: bool,
    /// The constant with the neighbour grid's cells per unit, and its number of buckets.
    pub grid: Option<u32>,
    /// Whether the mean position of all is needed.
    pub centre: bool,
    /// Whether a particle needs the next older one.
    pub chained: bool,
}

impl NeighbourConfig {
    pub(super) fn new(
        resolved: &ResolvedTemplate,
        capacity: &Capacity,
        constants: &mut Constants,
    ) -> Result<Self, CompileError> {
        let (mut cell, mut centre) = (None, false);
        for role in resolved.roles() {
            let Affector::Crowd(crowd) = role.plain else { continue };
            match reach(crowd, resolved).map_err(|fault| role.blame(fault))? {
                Some(reach) => cell = Some(reach.max(cell.unwrap_or(1e-6))),
                None => centre = true,
            }
        }
        let any = |wanted: fn(&Affector) -> bool| resolved.affectors().any(wanted);
        let slots = capacity.slots(capacity.quota, ExtraLoad::default());
        if any(|affector| matches!(affector, Affector::Chain { .. })) {
            let most = if capacity.travels() { capacity.quota } else { slots };
            at_most("the capacity of a template with a `Chain`", most, limits::CHAIN_QUOTA)?;
        }
        let posted = resolved.roles().any(|role| role.carriers != 0);
        let carries = resolved.members.iter().any(|member| member.emitter.carries.is_some());
        let placed = carries || resolved.attached().next().is_some();
        if resolved.model.space == Space::Local && placed {
            return Err(CompileError::from("in local space, nothing can be carried or attached")
                .at("space"));
        }
        let buckets = slots.clamp(1, 1 << 24) as f32;
        let crowded = cell.is_some() || centre;
        Ok(Self {
            shows: crowded || carries || resolved.followed,
            reads: crowded || posted || resolved.members.iter().any(|m| m.follows_parent()),
            grid: cell.map(|cell: f32| constants.vectors([vec4(cell.recip(), buckets, 0.0, 0.0)])),
            centre,
            chained: any(|affector| {
                matches!(affector, Affector::Chain { .. } | Affector::Align { .. })
            }),
        })
    }

    /// Whether its pool has beacons.
    pub fn neighbour_slots(&self) -> bool {
        self.shows || self.chained
    }
}

/// How far off another particle can be and still matter, unless all do.
pub(super) fn reach(
    crowd: &Crowd,
    resolved: &ResolvedTemplate,
) -> Result<Option<f32>, CompileError> {
    let reach = match *crowd {
        Crowd::Gather { radius: None, .. } => return Ok(None),
        Crowd::Gather { radius: Some(radius), .. }
        | Crowd::Avoid { radius, .. }
        | Crowd::Match { radius, .. } => radius,
        Crowd::Bump { scale, range, .. } => {
            let sides = resolved.members.iter().flat_map(|member| member.size.values());
            let widest = sides.map(|side| side.bounds()).fold(0f32, |a, b| a.max(-b.0).max(b.1));
            let touching = (!resolved.changes_size()).then_some(widest * scale);
            let least = touching.into_iter().chain(range).reduce(f32::min);
            least.ok_or("sizes change, so `Bump` needs a `range`")?
        }
    };
    in_range([reach]).map(|()| Some(reach.max(1e-6)))
}
