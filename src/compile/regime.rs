//! What a technique needs beyond its own particles: a state that changes, and a sight of others.

use bytemuck::{Pod, Zeroable};
use glam::vec4;

use super::constants::Constants;
use super::{
    Capacity, Fault, Load, Tempo, at_most, bounded, fault::in_range, technique::Technique,
};
use crate::effect::{Action, Affector, Crowd, Space};
use crate::{limits, twin::twin};

twin! {
    /// How a unit's frame follows from its instance's.
    #[derive(Default, Pod, Zeroable)]
    struct Regime {
        /// Whether it has any use for its [`State`](crate::cpu::State).
        governed: u32,
        carried: u32,
        starts_off: u32,
        freezes: u32,
        /// A level of detail's distances. `far` is negative if it is none.
        near: f32,
        far: f32,
        /// The constants with the speeds of the affectors that sway.
        first_swing: u32,
        swings: u32,
        tempo: Tempo,
    }
}

impl Regime {
    pub(super) fn new(
        technique: &Technique,
        sights: &Sights,
        constants: &mut Constants,
    ) -> Result<Self, Fault> {
        let Technique { effect, template, members, carried, .. } = technique;
        let (near, far) = template.distances.unwrap_or((0.0, -1.0));
        if template.distances.is_some() {
            bounded("distances", near, 0.0..=limits::MAGNITUDE)?;
            bounded("distances", far, near..=f32::INFINITY)?;
        }
        let (first_swing, mut swings) = (constants.vectors([]), 0);
        for affector in technique.affectors() {
            let Affector::Sway { speed: (least, most), .. } = *affector else { continue };
            let speeds = vec4(least, most - least, 0.0, 0.0) / 360.0;
            constants.for_part(0, |constants| Ok(constants.vectors([speeds])))?;
            swings += 1;
        }
        let attached = technique.attached().count();
        at_most("the number of affectors that sway", swings as usize, limits::STATEFUL_AFFECTORS)?;
        at_most("the number of attached affectors", attached, limits::STATEFUL_AFFECTORS)?;
        let mut triggers = effect.templates.iter().flat_map(|template| &template.triggers);
        let governed = *carried
            || !template.enabled
            || template.distances.is_some()
            || !template.triggers.is_empty()
            || swings > 0
            || attached > 0
            || sights.reads
            || sights.chained
            || technique.incoming().next().is_some()
            || triggers.any(|trigger| trigger.actions.contains(&Action::Stop))
            || technique.affectors().any(|affector| matches!(affector, Affector::Noise(_)))
            || members.iter().any(|m| m.emitter.redraws || m.emitter.carries.is_some());
        Ok(Self {
            governed: governed.into(),
            carried: (*carried).into(),
            starts_off: (!template.enabled).into(),
            freezes: template.freezes.into(),
            near,
            far: far.min(f32::MAX),
            first_swing,
            swings,
            tempo: technique.tempo,
        })
    }
}

/// What is done with the technique's *beacons*, in which others see its particles.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sights {
    /// Whether its particles are shown there as each step starts.
    pub shows: bool,
    /// Whether its own read any, of whichever technique.
    pub reads: bool,
    /// The constant with the neighbour grid's cells per unit, and its number of buckets.
    pub grid: Option<u32>,
    /// Whether the mean position of all is needed.
    pub centre: bool,
    /// Whether a particle needs the next older one.
    pub chained: bool,
}

impl Sights {
    pub(super) fn new(
        technique: &Technique,
        capacity: &Capacity,
        constants: &mut Constants,
    ) -> Result<Self, Fault> {
        let (mut cell, mut centre) = (None, false);
        for role in technique.roles() {
            let Affector::Crowd(crowd) = role.plain else { continue };
            match reach(crowd, technique).map_err(|fault| role.blame(fault))? {
                Some(reach) => cell = Some(reach.max(cell.unwrap_or(1e-6))),
                None => centre = true,
            }
        }
        let any = |wanted: fn(&Affector) -> bool| technique.affectors().any(wanted);
        let slots = capacity.slots(capacity.quota, Load::default());
        if any(|affector| matches!(affector, Affector::Chain { .. })) {
            let most = if capacity.travels() { capacity.quota } else { slots };
            at_most("the capacity of a template with a `Chain`", most, limits::CHAIN_QUOTA)?;
        }
        let posted = technique.roles().any(|role| role.carriers != 0);
        let carries = technique.members.iter().any(|member| member.emitter.carries.is_some());
        let placed = carries || technique.attached().next().is_some();
        if technique.template.space == Space::Local && placed {
            return Err(
                Fault::from("in local space, nothing can be carried or attached").at("space")
            );
        }
        let buckets = slots.clamp(1, 1 << 24) as f32;
        let crowded = cell.is_some() || centre;
        Ok(Self {
            shows: crowded || carries || technique.followed,
            reads: crowded || posted || technique.members.iter().any(|m| m.follows_parent()),
            grid: cell.map(|cell: f32| constants.vectors([vec4(cell.recip(), buckets, 0.0, 0.0)])),
            centre,
            chained: any(|affector| {
                matches!(affector, Affector::Chain { .. } | Affector::Align { .. })
            }),
        })
    }

    /// Whether its pool has beacons.
    pub fn beacons(&self) -> bool {
        self.shows || self.chained
    }
}

/// How far off another particle can be and still matter, unless all do.
pub(super) fn reach(crowd: &Crowd, technique: &Technique) -> Result<Option<f32>, Fault> {
    let reach = match *crowd {
        Crowd::Gather { radius: None, .. } => return Ok(None),
        Crowd::Gather { radius: Some(radius), .. }
        | Crowd::Avoid { radius, .. }
        | Crowd::Match { radius, .. } => radius,
        Crowd::Bump { scale, range, .. } => {
            let sides = technique.members.iter().flat_map(|member| member.size.values());
            let widest = sides.map(|side| side.bounds()).fold(0f32, |a, b| a.max(-b.0).max(b.1));
            let touching = (!technique.changes_size()).then_some(widest * scale);
            let least = touching.into_iter().chain(range).reduce(f32::min);
            least.ok_or("sizes change, so `Bump` needs a `range`")?
        }
    };
    in_range([reach]).map(|()| Some(reach.max(1e-6)))
}
