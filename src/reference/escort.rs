//! Twin of `shaders/escort.wgsl`.

use super::Population;
use super::neighbour_slots::Neighbours;
use crate::abi::{ChildClock, EmitterDesc, NeighbourEntry, PopulationState, SpawnTint};
use crate::compile::CompiledTemplate;

/// The units of one of the copies that a hold's carriers can have. `later` follow the carriers' own.
fn copy_units<'a>(
    later: &'a mut [Population],
    hold: &EmitterDesc,
    copy: u32,
) -> &'a mut [Population] {
    let first = hold.first_copy - 1 + copy * hold.copy_stride;
    &mut later[first as usize..][..hold.copy_units as usize]
}

fn mount(
    own: &PopulationState,
    later: &mut [Population],
    hold: &EmitterDesc,
    carrier: &NeighbourEntry,
    spawn_tint: SpawnTint,
) -> Option<u32> {
    let copy =
        (0..hold.hold_quota).find(|&copy| copy_units(later, hold, copy)[0].state.riding == 0)?;
    let state = PopulationState {
        key: carrier.key,
        spawn_tint,
        arrival: carrier.position,
        clock: if hold.own_clock != 0 {
            ChildClock { runs: 1, ..ChildClock::default() }
        } else {
            own.clock
        },
        ..PopulationState::default()
    };
    copy_units(later, hold, copy).iter_mut().for_each(|unit| unit.state = state);
    Some(copy)
}

/// Takes the copies that `population` carries along with their carriers.
pub(super) fn escort(
    population: &mut Population,
    later: &mut [Population],
    neighbour_slots: &Neighbours,
    template: &CompiledTemplate,
) {
    for hold in template.emitter_descs.iter().filter(|hold| hold.copy_units != 0) {
        for copy in 0..hold.hold_quota {
            for unit in copy_units(later, hold, copy) {
                unit.state.riding = unit.state.riding.saturating_sub(1);
            }
        }
    }
    for source in population.sources.iter_mut().filter(|source| source.carrier.is_some()) {
        let hold = &template.emitter_descs[source.hold as usize];
        let Some(carrier) =
            neighbour_slots.neighbours.get(&source.key).filter(|_| hold.copy_units != 0)
        else {
            continue;
        };
        source.copy = source.copy.or_else(|| {
            let own = population.particles.iter().find(|p| Some(p.identity()) == source.carrier)?;
            mount(&population.state, later, hold, carrier, own.spawn_tint)
        });
        for Population { state, .. } in
            source.copy.map_or(&mut [][..], |copy| copy_units(later, hold, copy))
        {
            (state.riding, state.goal) = (PopulationState::RIDING, carrier.ahead);
        }
    }
}
