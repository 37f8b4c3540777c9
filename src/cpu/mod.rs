//! The reference stepper. It mirrors the shaders function by function in plain Rust, but keeps
//! whole particles in a list, oldest first, with no pages, masks or derived attributes.

mod act;
mod appearance;
mod beacons;
mod beam;
mod bequest;
mod chain;
mod colliders;
mod crowd;
mod custom;
mod emit;
mod escort;
mod events;
mod exact;
mod expand;
mod facing;
mod fields;
mod figure;
mod forces;
mod govern;
mod judge;
mod launch;
mod motion;
mod noise;
mod nudge;
mod particle;
mod plan;
mod queue;
mod random;
mod scene;
mod schedule;
mod shapes;
mod sprite;
mod stages;
mod state;
mod steering;
mod step;
mod strip;
mod survey;
mod trail;
mod turning;
mod update;
mod value;
mod vector;
mod watch;

use glam::Vec4;

pub(crate) use beacons::Sight;
pub(crate) use events::{Event, Notice, Tally};
pub(crate) use exact::ratio;
pub(crate) use expand::{Expander, Record, linear_to_srgb, srgb_to_linear};
pub(crate) use fields::Field;
pub(crate) use particle::{Identity, Particle, flags};
pub(crate) use random::child_key;
pub(crate) use scene::Surfaces;
pub(crate) use state::{OwnClock, State};
pub(crate) use step::{Inputs, Step};
pub(crate) use trail::Trails;
pub(crate) use value::number_at;
pub(crate) use vector::{perpendicular, rotate, unit};

use crate::compile::{Compiled, Gate, Program};
use crate::host::{Request, Weather};
use crate::{effect::StepOrder, limits};
use beacons::Beacons;
use {queue::Queue, schedule::Source};

/// Where the host has attached a unit's affectors, with a `w` of 1 if it has.
pub(crate) type Attachments = [Vec4; limits::STATEFUL_AFFECTORS];

/// One unit: one copy of one technique of an instance.
#[derive(Clone, Default)]
pub(crate) struct Owner {
    seed: u32,
    /// Most particles at once, carriers aside.
    pub quota: u32,
    pub attachments: Attachments,
    pub state: State,
    /// One for each emitter, and then one for each carrier, oldest first.
    sources: Vec<Source>,
    /// The births that triggers have asked for, with their events.
    inlets: Vec<(Source, Vec<Event>)>,
    /// What each of its own triggers did in the last step.
    mailboxes: Vec<(Tally, Vec<Event>)>,
    pub particles: Queue,
    pub trails: Trails,
    /// Whether it took the last step that its instance did.
    pub stepped: bool,
    /// In its last step.
    births: u32,
    /// Whether its last step had no particle, not even one that died in it.
    empty: bool,
    /// Whether the host's fields acted in the last step.
    nudged: bool,
}

/// What a unit's stages can see beside their particle.
struct Scene<'a> {
    unit: usize,
    state: State,
    attachments: Attachments,
    /// Those of each of its instance's units.
    beacons: &'a [Beacons],
}

impl Scene<'_> {
    fn own(&self) -> &Beacons {
        &self.beacons[self.unit]
    }

    fn admits(&self, gate: &Gate, p: &Particle) -> bool {
        let is_on = |(index, starts_on): (u32, bool)| {
            (self.state.flipped_affectors >> index & 1 != 0) != starts_on
        };
        gate.spared >> p.emitter & 1 == 0
            && p.flags & gate.flagged == gate.flagged
            && gate.switch.is_none_or(is_on)
    }
}

/// What steps leave for the host.
#[derive(Clone, Default)]
pub(crate) struct Outcome {
    pub dropped: u64,
    pub lost_events: u64,
    /// Each has its unit's index for an `owner`.
    pub notices: Vec<Notice>,
}

/// Takes the `round`-th step of an update for all the units of an instance.
pub(crate) fn step(
    units: &mut [Owner],
    effect: &Compiled,
    inputs: &Inputs,
    round: u32,
    weather: &Weather,
    outcome: &mut Outcome,
) {
    let frame = &inputs.seat.frame;
    for extra in 0..=frame.extras {
        let steps = || {
            effect.unit_programs().map(|program| Step { program, frame, round, inputs }).enumerate()
        };
        let due = || steps().filter(|(_, step)| extra == 0 || step.program.regime.tempo.paced != 0);
        let mut beacons: Vec<_> = steps().map(|_| Beacons::default()).collect();
        for (unit, step) in due() {
            let frame = &units[unit].state.frame_of(frame, &step.program.regime, round, 0.0);
            beacons[unit] = Beacons::publish(&units[unit].particles, Step { frame, ..step });
        }
        for (unit, step) in due() {
            let (earlier, later) = units.split_at_mut(unit + 1);
            escort::escort(&mut earlier[unit], later, &beacons[unit], step.program);
        }
        for (unit, step) in due() {
            govern::govern(&mut units[unit], &beacons[unit], step, extra);
            units[unit].step(unit, step, &beacons, weather, outcome);
        }
        for (unit, step) in due() {
            if units[unit].state.clock.rests == 0 {
                judge::obey(units, unit, step.program);
            }
        }
    }
}

/// Makes the host's bursts for the units of an instance, before an update's steps.
pub(crate) fn burst(
    units: &mut [Owner],
    effect: &Compiled,
    inputs: &Inputs,
    requests: &[Request],
    outcome: &mut Outcome,
) {
    let inputs = &Inputs { bursting: true, ..*inputs };
    for requests in requests.chunk_by(|a, b| a.unit == b.unit) {
        let (unit, owner) = (requests[0].unit, &mut units[requests[0].unit]);
        let program = &*effect.programs[effect.units[unit]];
        let frame = owner.state.frame_of(&inputs.seat.frame, &program.regime, 0, 0.0);
        let frame = &crate::host::Frame {
            start: frame.translation,
            start_rotation: frame.rotation,
            ..frame
        };
        let step = Step { program, frame, round: 0, inputs };
        let inlets = requests.iter().map(|request| (Source::burst(request), vec![request.event]));
        let waiting = std::mem::replace(&mut owner.inlets, inlets.collect());
        outcome.dropped += u64::from(plan::plan_bursts(owner, step));
        emit::emit(
            owner,
            step,
            &Scene { unit, state: owner.state, attachments: owner.attachments, beacons: &[] },
        );
        owner.trails.lay(&owner.particles, step);
        owner.inlets = waiting;
    }
}

/// Whether an instance has yet to finish, after an update.
pub(crate) fn is_busy(units: &[Owner], effect: &Compiled, inputs: &Inputs) -> bool {
    let steps = effect.unit_programs().map(|program| Step {
        program,
        frame: &inputs.seat.frame,
        round: 0,
        inputs,
    });
    units.iter().zip(steps).any(|(owner, step)| survey::is_busy(owner, step))
}

impl Owner {
    pub fn new(program: &Program, seed: u32) -> Self {
        let mailboxes = vec![Default::default(); program.triggers.rules.len()];
        Self { seed, quota: program.capacity.quota, mailboxes, empty: true, ..Self::default() }
    }

    /// Each copy has random numbers of its own.
    fn seed(&self, program: &Program) -> u32 {
        if program.regime.carried != 0 { child_key(self.seed, self.state.key) } else { self.seed }
    }

    /// `instance` has the instance's frame.
    fn step(
        &mut self,
        unit: usize,
        instance: Step,
        beacons: &[Beacons],
        weather: &Weather,
        outcome: &mut Outcome,
    ) {
        let Step { program, round, .. } = instance;
        // Planning changes the state, and the frame with it.
        let look_round = |own: &Self| {
            let scene = Scene { unit, state: own.state, attachments: own.attachments, beacons };
            (own.state.frame_of(instance.frame, &program.regime, round, 0.0), scene)
        };
        let (frame, scene) = &look_round(self);
        let step = Step { frame, ..instance };
        self.stepped = round < frame.due;
        if !self.stepped {
            if self.state.clock.rests == 0 {
                judge::judge(self, &[], step);
            }
            return;
        }
        if program.paces_carriers() {
            plan::pace_carriers(self, program);
        }
        if program.order == StepOrder::EmitLast {
            nudge::nudge(self, step, weather);
            update::update(self, step, scene);
        }
        outcome.dropped += u64::from(plan::plan(self, step));

        let (frame, scene) = &look_round(self);
        let step = Step { frame, ..instance };
        emit::emit(self, step, scene);
        if program.order != StepOrder::EmitLast {
            nudge::nudge(self, step, weather);
            let marked = update::update(self, step, scene);
            outcome.lost_events += u64::from(judge::judge(self, &marked, step));
            act::act(self, marked, step, scene);
            outcome.notices.extend(
                judge::collect(self, step, instance.frame)
                    .map(|notice| Notice { owner: unit as u32, ..notice }),
            );
        }
        chain::run(&mut self.particles, step, scene);
        self.trails.lay(&self.particles, step);
    }
}
