//! Twin of `shaders/sim/update_children.wgsl`.

use super::{Neighbours, Population};
use crate::abi::{ChildClock, EmitterDesc, NeighbourEntry, PopulationState, SpawnTint};
use crate::compile::CompiledTemplate;

/// The units of one of the copies that a hold's carriers can have. `later` follow the carriers' own.
fn copy_populations<'a>(
    later: &'a mut [Population],
    carrier_group: &EmitterDesc,
    copy: u32,
) -> &'a mut [Population] {
    let first = carrier_group.first_copy - 1 + copy * carrier_group.copy_stride;
    &mut later[first as usize..][..carrier_group.copy_populations as usize]
}

fn attach_child(
    own: &PopulationState,
    later: &mut [Population],
    carrier_group: &EmitterDesc,
    carrier: &NeighbourEntry,
    spawn_tint: SpawnTint,
) -> Option<u32> {
    let copy = (0..carrier_group.carrier_quota)
        .find(|&copy| copy_populations(later, carrier_group, copy)[0].state.carrier_state == 0)?;
    let state = PopulationState {
        key: carrier.key,
        spawn_tint,
        arrival: carrier.position,
        clock: if carrier_group.own_clock != 0 {
            ChildClock { runs: 1, ..ChildClock::default() }
        } else {
            own.clock
        },
        ..PopulationState::default()
    };
    copy_populations(later, carrier_group, copy)
        .iter_mut()
        .for_each(|population| population.state = state);
    Some(copy)
}

/// Takes the copies that `population` carries along with their carriers.
pub(super) fn update_children(
    population: &mut Population,
    later: &mut [Population],
    neighbour_slots: &Neighbours,
    template: &CompiledTemplate,
) {
    for carrier_group in
        template.emitter_descs.iter().filter(|carrier_group| carrier_group.copy_populations != 0)
    {
        for copy in 0..carrier_group.carrier_quota {
            for population in copy_populations(later, carrier_group, copy) {
                population.state.carrier_state = population.state.carrier_state.saturating_sub(1);
            }
        }
    }
    for spawner in population.spawners.iter_mut().filter(|spawner| spawner.carrier.is_some()) {
        let carrier_group = &template.emitter_descs[spawner.carrier_group as usize];
        let Some(carrier) = neighbour_slots
            .entries
            .get(&spawner.key)
            .filter(|_| carrier_group.copy_populations != 0)
        else {
            continue;
        };
        spawner.copy = spawner.copy.or_else(|| {
            let own =
                population.particles.iter().find(|p| Some(p.identity()) == spawner.carrier)?;
            attach_child(&population.state, later, carrier_group, carrier, own.spawn_tint)
        });
        for Population { state, .. } in
            spawner.copy.map_or(&mut [][..], |copy| copy_populations(later, carrier_group, copy))
        {
            (state.carrier_state, state.goal) = (PopulationState::ON_CARRIER, carrier.ahead);
        }
    }
}
