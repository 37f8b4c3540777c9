//! Moves the carried copies of templates along with their carriers. Twin: `shaders/sim/update_children.wgsl`.

use super::{Neighbours, Population};
use crate::abi::{
    ChildClock, EmitterDesc, FollowKind, NeighbourEntry, ParticleEvent, PopulationState, SpawnTint,
};
use crate::compile::CompiledTemplate;

/// The populations of one of a carrier group's copies. `later` holds the populations after the carriers' own, and
/// `group` describes the group's first emitter.
fn copy_populations<'a>(
    later: &'a mut [Population],
    group: &EmitterDesc,
    copy: u32,
) -> &'a mut [Population] {
    let first = group.first_copy - 1 + copy * group.copy_stride;
    &mut later[first as usize..][..group.copy_populations as usize]
}

/// Starts the first free copy and returns its index, if there is one.
fn attach_child(
    parent: &PopulationState,
    later: &mut [Population],
    group: &EmitterDesc,
    carrier: &NeighbourEntry,
    spawn_tint: SpawnTint,
) -> Option<u32> {
    let copy = (0..group.carrier_quota)
        .find(|&copy| copy_populations(later, group, copy)[0].state.carrier_state == 0)?;
    let state = PopulationState {
        key: carrier.key,
        spawn_tint,
        arrival: carrier.position,
        clock: if group.own_clock != 0 {
            ChildClock { runs: 1, ..ChildClock::default() }
        } else {
            parent.clock
        },
        ..PopulationState::default()
    };
    copy_populations(later, group, copy).iter_mut().for_each(|child| child.state = state);
    Some(copy)
}

/// Moves the copies that `population` carries along with their carriers.
pub(super) fn update_children(
    population: &mut Population,
    later: &mut [Population],
    neighbours: &Neighbours,
    template: &CompiledTemplate,
) {
    for group in template.emitter_descs.iter().filter(|group| group.copy_populations != 0) {
        for copy in 0..group.carrier_quota {
            for child in copy_populations(later, group, copy) {
                child.state.carrier_state = child.state.carrier_state.saturating_sub(1);
            }
        }
    }
    for spawner in population.spawners.iter_mut().filter(|spawner| spawner.carrier.is_some()) {
        let group = &template.emitter_descs[spawner.carrier_group as usize];
        let carrier = neighbours.entries.get(&spawner.key);
        let Some(carrier) = carrier.filter(|_| group.copy_populations != 0) else {
            continue;
        };
        spawner.copy = spawner.copy.or_else(|| {
            let p = population.particles.iter().find(|p| Some(p.identity()) == spawner.carrier)?;
            attach_child(&population.state, later, group, carrier, p.spawn_tint)
        });
        let follows =
            template.emitter_descs[carrier.emitter as usize].follows != FollowKind::Nothing;
        let jumped = follows && population.state.followers_jumped != 0;
        for Population { state, .. } in
            spawner.copy.map_or(&mut [][..], |copy| copy_populations(later, group, copy))
        {
            if jumped {
                state.arrival = carrier.position;
            }
            (state.carrier_state, state.destination) = (PopulationState::ON_CARRIER, carrier.ahead);
        }
    }
}

/// Copies each carrier's attributes to the populations that it carries. Twin: `shaders/sim/pass_to_children.wgsl`.
pub(super) fn pass_to_children(
    population: &Population,
    later: &mut [Population],
    neighbours: &Neighbours,
    template: &CompiledTemplate,
) {
    for spawner in
        population.spawners.iter().filter(|spawner| neighbours.entries.contains_key(&spawner.key))
    {
        let carrier =
            || population.particles.iter().find(|p| Some(p.identity()) == spawner.carrier);
        let Some((copy, carrier)) = spawner.copy.and_then(|copy| Some((copy, carrier()?))) else {
            continue;
        };
        let mut event = ParticleEvent::default();
        template.attributes.pass_on(carrier, &mut event);
        let group = &template.emitter_descs[spawner.carrier_group as usize];
        copy_populations(later, group, copy)
            .iter_mut()
            .for_each(|child| child.from_carrier = event);
    }
}
