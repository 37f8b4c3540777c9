//! One call that a kernel makes for a particle, with its CPU twin.

use std::fmt;
use std::sync::Arc;

use super::inputs::{Dependence, Input};
use super::{Argument, CompiledExpression, Context, EvalContext, Globals, Origin, wgsl_mask};
use crate::abi::{Attributes, Particle, PopulationState};
use crate::math::magnitude;
use crate::wgsl::Constants;

/// Makes an [`Op`] that calls the function of this name, in WGSL and in Rust, as
/// `name(particle, context, arguments…)`. Each argument is a variable whose type is an [`Argument`].
macro_rules! op {
    ($function:ident($($argument:ident),*)) => {{
        #[allow(unused_imports, reason = "an op may have no arguments")]
        use $crate::ops::arguments::Read;
        $(let $argument = $argument.clone();)*
        $crate::ops::Op::new(
            stringify!($function),
            vec![$(std::sync::Arc::new($argument.clone())),*],
            move |p, cx| {
                $(let $argument = $argument.read(p, cx);)*
                $function(p, cx, $($argument),*)
            },
        )
    }};
}
pub(super) use op;

/// Particles, each with its own evaluation context.
pub(crate) type Batch<'a> = [(&'a mut Particle, EvalContext)];

type CpuFunction = dyn Fn(&mut Batch, &Globals) + Send + Sync;

#[derive(Clone)]
pub(crate) struct Op {
    /// The name of its WGSL function.
    pub function: Arc<str>,
    arguments: Vec<Arc<dyn Argument>>,
    run: Arc<CpuFunction>,
    /// The attributes whose earlier values affect the op's result. Core attributes other than the rank need not be
    /// listed, and nor need one that only feeds its own new value, unless the replay is [`Replay::Exact`].
    pub reads: Attributes,
    pub writes: Attributes,
    pub replay: Replay,
    /// Whether the op can turn a rounding error into a large one. If so, conformance starts each compared step from the
    /// same state on the CPU and the GPU.
    pub chaotic: bool,
    /// Whether this is the copy, run at birth, of an op that runs in every step.
    pub previews_step: bool,
    /// The declared attribute that the op starts, which may share its row with others.
    pub starts: Option<Input>,
    pub predicate: Predicate,
}

/// Whether an op's result can be worked out from the particle's birth and age, so that it need not be stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Replay {
    /// The result depends on what happened in earlier steps.
    Never,
    /// The result depends only on the clocks, the particle's own random numbers and what the op reads.
    Exact,
    /// The op adds a steady rate, so one step as long as the particle's age gives what many steps would.
    Linear,
}

/// For which particles an op runs, and from where.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Predicate {
    /// A bit for each emitter whose particles the op skips.
    pub excluded: u64,
    /// If triggers can switch the op: its affector's index, and whether that affector starts on.
    pub switch: Option<(u32, bool)>,
    pub acts_from: ActsFrom,
    /// Flags that a particle must have, for a chain that a trigger applies.
    pub flags: u32,
}

/// Where an op's [`Origin`] is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum ActsFrom {
    #[default]
    Instance,
    /// At each carrier from these emitters, in turn. A chain acts only once, provided that there is a carrier.
    Carriers(u64),
    /// At the `index`-th place that the host gives.
    Attached { index: u32, range: f32 },
}

impl Op {
    pub(super) fn new(
        function: impl Into<Arc<str>>,
        arguments: Vec<Arc<dyn Argument>>,
        run: impl Fn(&mut Particle, &Context) + Send + Sync + 'static,
    ) -> Self {
        let run = move |batch: &mut Batch, globals: &Globals| {
            batch.iter_mut().for_each(|(p, eval)| run(p, &Context { eval: *eval, globals }));
        };
        Self {
            function: function.into(),
            reads: arguments
                .iter()
                .flat_map(|argument| argument.expressions())
                .map(CompiledExpression::reads)
                .collect(),
            arguments,
            run: Arc::new(run),
            starts: None,
            writes: Attributes::NONE,
            replay: Replay::Never,
            chaotic: false,
            previews_step: false,
            predicate: Predicate::default(),
        }
    }

    pub(super) fn reads(self, reads: Attributes) -> Self {
        Self { reads: self.reads | reads, ..self }
    }

    pub(super) fn writes(self, writes: Attributes) -> Self {
        Self { writes, ..self }
    }

    /// An expression that depends on the step itself rules out any replay.
    pub(super) fn replay(self, replay: Replay) -> Self {
        let can_replay =
            self.expressions().all(|expression| expression.dependence() <= Dependence::Present);
        Self { replay: if can_replay { replay } else { Replay::Never }, ..self }
    }

    pub fn expressions(&self) -> impl Iterator<Item = &CompiledExpression> {
        self.arguments().flat_map(Argument::expressions)
    }

    pub(super) fn chaotic(self, chaotic: bool) -> Self {
        Self { chaotic, ..self }
    }

    pub(super) fn arguments(&self) -> impl Iterator<Item = &dyn Argument> {
        self.arguments.iter().map(Arc::as_ref)
    }

    /// Whether running the op later, when the time of birth is no longer known, gives what it gave at birth.
    pub fn is_repeatable(&self) -> bool {
        self.replay != Replay::Never
            && self.arguments().all(Argument::is_repeatable)
            && self
                .expressions()
                .all(|expression| expression.dependence() == Dependence::Repeatable)
    }

    /// Returns the WGSL statement that runs the op, where `p` and `cx` are in scope.
    pub fn wgsl(&self, constants: &mut Constants) -> String {
        let arguments: String =
            self.arguments().map(|argument| format!(", {}", argument.wgsl(constants))).collect();
        let call = format!("{}(p, cx{arguments});", self.function);
        let moved = |body: String| format!("let resting = origin;\n{body}\norigin = resting;");
        let body = match self.predicate.acts_from {
            _ if self.predicate == Predicate::default() => return call + "\n",
            ActsFrom::Instance => call,
            ActsFrom::Carriers(emitters) => moved(format!(
                "for (var nth = 0u; nth < carrier_count(); nth++) {{\n\
                 if carry_origin(p, nth_carrier(nth), {}) {{ {call} }}\n}}",
                wgsl_mask(emitters)
            )),
            ActsFrom::Attached { index, range } => moved(format!(
                "if attach_origin(p, {index}u, {}) {{ {call} }}",
                range.wgsl(constants)
            )),
        };
        format!("if {} {{\n{body}\n}}\n", self.predicate.wgsl())
    }

    fn run_where_admitted(&self, subject: &mut (&mut Particle, EvalContext), globals: &Globals) {
        if !self.predicate.admits(subject.0, &globals.state) {
            return;
        }
        let (key, position) = (subject.0.key, subject.0.position);
        let mut run_from =
            |origin| (self.run)(std::slice::from_mut(subject), &Globals { origin, ..*globals });
        match self.predicate.acts_from {
            ActsFrom::Instance => (self.run)(std::slice::from_mut(subject), globals),
            ActsFrom::Carriers(emitters) => {
                for carrier in &globals.neighbours().carriers {
                    if emitters >> carrier.emitter & 1 != 0 && carrier.key != key {
                        run_from(Origin {
                            translation: carrier.position,
                            mass: carrier.mass,
                            ..globals.origin
                        });
                    }
                }
            }
            ActsFrom::Attached { index, range } => {
                let place = globals.attachments[index as usize] - globals.frame.origin.extend(0.0);
                let range = range * globals.effect_scale();
                let nearness = (range - magnitude(position - place.truncate())) / range;
                if place.w != 0.0 && nearness >= 0.0 {
                    run_from(Origin { translation: place.truncate(), nearness, ..globals.origin });
                }
            }
        }
    }
}

impl fmt::Debug for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.wgsl(&mut Constants::default()))
    }
}

impl Predicate {
    /// Whether the predicate admits a particle either in every step or in none.
    pub fn is_steady(&self) -> bool {
        self.switch.is_none() && self.acts_from == ActsFrom::Instance
    }

    pub fn admits(&self, p: &Particle, state: &PopulationState) -> bool {
        let is_on = |(index, starts_on): (u32, bool)| {
            (state.flipped_affectors >> index & 1 != 0) != starts_on
        };
        self.excluded >> p.emitter & 1 == 0
            && p.flags & self.flags == self.flags
            && self.switch.is_none_or(is_on)
    }

    /// Returns the WGSL condition that the affector is switched on.
    pub fn wgsl_switch(&self) -> String {
        self.switch.map_or("true".into(), |(index, starts_on)| {
            format!("(is_set(populations[current_population].state.flipped_affectors, {index}u) != {starts_on})")
        })
    }

    /// Returns the WGSL condition that the predicate admits `p`, ignoring `flags`.
    pub fn wgsl(&self) -> String {
        match self.excluded {
            0 => self.wgsl_switch(),
            excluded => {
                format!("!is_set({}, p.emitter) && {}", wgsl_mask(excluded), self.wgsl_switch())
            }
        }
    }
}

/// Runs op by op, which is faster than particle by particle. The order makes no difference, since particles
/// see each other only as the last step left them.
pub(crate) fn run_ops(ops: &[Op], batch: &mut Batch, globals: &Globals) {
    for op in ops {
        if op.predicate == Predicate::default() {
            (op.run)(batch, globals);
        } else {
            batch.iter_mut().for_each(|subject| op.run_where_admitted(subject, globals));
        }
    }
}

pub(crate) fn run_ops_on(ops: &[Op], p: &mut Particle, eval: EvalContext, globals: &Globals) {
    run_ops(ops, &mut [(p, eval)], globals);
}
