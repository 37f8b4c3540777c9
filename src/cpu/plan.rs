//! Twin of `shaders/plan.wgsl`.

use std::collections::{HashMap, HashSet};

use super::value::{Constants, Moment};
use super::{Owner, Particle, Step, child_key, exact::magnitude, schedule::Source};
use crate::compile::{NONE, Program};
use crate::effect::Sharing;

/// Leaves this step's births in the sources, and returns how many more were refused.
pub(super) fn plan(owner: &mut Owner, step: Step) -> u32 {
    let Step { program, frame, round } = step;
    let number = frame.taken.wrapping_add(round);
    let time = frame.time_after(round + 1);
    if number == 0 {
        start_emitters(owner, program);
    } else if frame.opens_lap(round) {
        restart_emitters(owner, program, number);
    }
    retire_carriers(owner, program);
    let asked = gather_requests(
        owner,
        step,
        &Moment { dt: frame.length, time, key: number, ..Moment::default() },
    );
    asked - grant(owner, program, asked, time)
}

fn start_source(program: &Program, emitter: u32, key: u32, time: f32) -> Source {
    let m = Moment { time, key, own: key, ..Moment::default() };
    Source::start(&program.schedules[emitter as usize], Constants(&program.constants), emitter, &m)
}

fn start_emitters(owner: &mut Owner, program: &Program) {
    let start = |emitter| start_source(program, emitter, child_key(owner.seed, emitter), 0.0);
    owner.sources = (0..program.schedules.len() as u32).map(start).collect();
}

fn restart_emitters(owner: &mut Owner, program: &Program, number: u32) {
    for (source, schedule) in owner.sources.iter_mut().zip(&program.schedules) {
        let m =
            Moment { key: child_key(source.key, !number), own: source.key, ..Moment::default() };
        source.wind_up(schedule, Constants(&program.constants), &m);
    }
}

/// Before a step: tells the sources on carriers how fast they are going.
pub(super) fn pace_carriers(owner: &mut Owner, program: &Program) {
    let speeds = carriers(owner, program).map(|p| (p.identity(), magnitude(p.travel(program))));
    let speeds: HashMap<_, _> = speeds.collect();
    for source in &mut owner.sources {
        source.speed = source.carrier.and_then(|id| speeds.get(&id).copied()).unwrap_or_default();
    }
}

fn retire_carriers(owner: &mut Owner, program: &Program) {
    if owner.sources.len() > program.schedules.len() {
        let alive: HashSet<_> = carriers(owner, program).map(Particle::identity).collect();
        owner.sources.retain(|source| source.carrier.is_none_or(|id| alive.contains(&id)));
    }
}

/// The particles that carry emitters.
pub(super) fn carriers<'a>(
    owner: &'a Owner,
    program: &'a Program,
) -> impl Iterator<Item = &'a Particle> {
    let particles = if program.capacity.carriers > 0 { &owner.particles[..] } else { &[] };
    particles
        .iter()
        .filter(|p| p.remnant == 0 && program.schedules[p.emitter as usize].emits != NONE)
}

fn gather_requests(owner: &mut Owner, Step { program, frame, round }: Step, m: &Moment) -> u32 {
    let on_carriers = if frame.retired != 0 { 0.0 } else { m.dt };
    let left = frame.period - frame.seconds_after(round);
    let own = if frame.phase_step != 0 { on_carriers } else { on_carriers.min(left) };
    let mut total = 0;
    for source in &mut owner.sources {
        let schedule = &program.schedules[source.emitter as usize];
        let allowed = match source.carrier {
            Some(_) => on_carriers,
            None if schedule.emitted != 0 => continue,
            None => {
                source.speed = frame.speed;
                own
            }
        };
        source.births = source.request(schedule, Constants(&program.constants), m, allowed);
        total = (total + source.births).min(1 << 30);
    }
    total
}

/// Cuts the requests to what the quotas allow, and returns the number of births.
fn grant(owner: &mut Owner, program: &Program, asked: u32, time: f32) -> u32 {
    let sources = &mut owner.sources;
    let mut carried = vec![0; program.schedules.len()];
    let copies = &sources[program.schedules.len()..];
    copies.iter().for_each(|source| carried[source.emitter as usize] += 1);
    let live = owner.particles.len() as u32;
    let mut room = owner.quota.saturating_sub(live - copies.len() as u32);
    let vacant = (owner.quota + program.capacity.carriers).saturating_sub(live);
    let short = program.sharing == Sharing::Proportional && asked > room;
    let share = if short { (f64::from(room) / f64::from(asked)) as f32 } else { 1.0 };

    let mut granted = 0;
    for row in 0..sources.len() {
        let emitter = sources[row].emitter;
        let emits = program.schedules[emitter as usize].emits;
        let Source { born: first_number, key, .. } = sources[emitter as usize];
        let mut births = (sources[row].births as f32 * share) as u32;
        sources[row].intended = births;
        births = births.min(vacant - granted);
        if emits == NONE {
            births = births.min(room);
            room -= births;
        } else {
            births = births.min(program.capacity.carrier_quota - carried[emits as usize]);
            carried[emits as usize] += births;
            for number in (0..births).map(|nth| first_number.wrapping_add(nth)) {
                let mut source = start_source(program, emits, child_key(key, number), time);
                source.carrier = Some((emitter, number));
                sources.push(source);
            }
        }
        sources[row].births = births;
        sources[row].made = sources[row].made.wrapping_add(births);
        sources[row].first_number = first_number;
        sources[emitter as usize].born = first_number.wrapping_add(births);
        granted += births;
    }
    granted
}
