//! Twin of `shaders/escort.wgsl`.

use super::beacons::{Beacons, Sight};
use super::{OwnClock, Owner, State};
use crate::compile::{Program, Schedule};
use crate::host::Dye;

/// The units of one of the copies that a hold's carriers can have. `later` follow the carriers' own.
fn copy_units<'a>(later: &'a mut [Owner], hold: &Schedule, copy: u32) -> &'a mut [Owner] {
    let first = hold.first_copy - 1 + copy * hold.copy_stride;
    &mut later[first as usize..][..hold.copy_units as usize]
}

fn mount(
    own: &State,
    later: &mut [Owner],
    hold: &Schedule,
    carrier: &Sight,
    dye: Dye,
) -> Option<u32> {
    let copy =
        (0..hold.hold_quota).find(|&copy| copy_units(later, hold, copy)[0].state.riding == 0)?;
    let state = State {
        key: carrier.key,
        dye,
        arrival: carrier.position,
        clock: if hold.own_clock != 0 {
            OwnClock { runs: 1, ..OwnClock::default() }
        } else {
            own.clock
        },
        ..State::default()
    };
    copy_units(later, hold, copy).iter_mut().for_each(|unit| unit.state = state);
    Some(copy)
}

/// Takes the copies that `owner` carries along with their carriers.
pub(super) fn escort(owner: &mut Owner, later: &mut [Owner], beacons: &Beacons, program: &Program) {
    for hold in program.schedules.iter().filter(|hold| hold.copy_units != 0) {
        for copy in 0..hold.hold_quota {
            for unit in copy_units(later, hold, copy) {
                unit.state.riding = unit.state.riding.saturating_sub(1);
            }
        }
    }
    for source in owner.sources.iter_mut().filter(|source| source.carrier.is_some()) {
        let hold = &program.schedules[source.hold as usize];
        let Some(carrier) = beacons.sights.get(&source.key).filter(|_| hold.copy_units != 0) else {
            continue;
        };
        source.copy = source.copy.or_else(|| {
            let own = owner.particles.iter().find(|p| Some(p.identity()) == source.carrier)?;
            mount(&owner.state, later, hold, carrier, own.dye)
        });
        for Owner { state, .. } in
            source.copy.map_or(&mut [][..], |copy| copy_units(later, hold, copy))
        {
            (state.riding, state.goal) = (State::RIDING, carrier.ahead);
        }
    }
}
