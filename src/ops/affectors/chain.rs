//! Affectors that need the next older particle, and so have kernels of their own.
//! Twin: `shaders/ops/affectors/chain.wgsl`.

use crate::ops::prelude::*;
use glam::Quat;

use crate::abi::Attributes;
use crate::ops::arguments::Read;
use crate::ops::{ActsFrom, Argument, CompiledExpression, Globals, Predicate, Scalars};

#[derive(Clone, Debug)]
pub(crate) struct ChainOp {
    pub kind: ChainKind,
    pub predicate: Predicate,
}

#[derive(Clone, Debug)]
pub(crate) enum ChainKind {
    /// Holds the length of a link, and the length at which the link breaks.
    Pull(Box<Scalars>),
    Align {
        resize: bool,
    },
}

impl ChainOp {
    /// The attributes that the chain's expressions read.
    pub fn reads(&self) -> Attributes {
        let ChainKind::Pull(lengths) = &self.kind else { return Attributes::NONE };
        lengths.expressions().into_iter().map(CompiledExpression::reads).collect()
    }

    pub fn writes(&self) -> Attributes {
        match self.kind {
            ChainKind::Pull(_) => POSITION | DRIFT,
            ChainKind::Align { resize } => ORIENTATION | SIZE.only_if(resize),
        }
    }

    pub fn pulls(&self) -> bool {
        matches!(self.kind, ChainKind::Pull(_))
    }
}

pub(super) fn lower(ops: &mut Builder, length: &Value, breaks_at: Option<&Value>) -> Lowered {
    let breaks_at = breaks_at.cloned().unwrap_or(limits::MAGNITUDE.into());
    let lengths = ops.vector_aside(&Vector(length.clone(), breaks_at, 0.0.into())).per_particle();
    ops.admit(&lengths);
    add(ops, ChainKind::Pull(lengths.into()), 0)
}

pub(super) fn lower_align(ops: &mut Builder, resize: bool) -> Lowered {
    add(ops, ChainKind::Align { resize }, ops.template.carriers)
}

/// The chain skips the `excluded` emitters' particles, and the particles that carry it.
fn add(ops: &mut Builder, kind: ChainKind, excluded: u64) -> Lowered {
    let carriers = match ops.predicate.acts_from {
        ActsFrom::Instance => 0,
        ActsFrom::Carriers(emitters) => emitters,
        ActsFrom::Attached { .. } => {
            return Err("a `Chain` or an `Align` cannot be attached".into());
        }
    };
    let predicate =
        Predicate { excluded: ops.predicate.excluded | excluded | carriers, ..ops.predicate };
    ops.lists.chains.push(ChainOp { kind, predicate });
    Ok(())
}

/// All chains are pulled before anything is aligned. `particles` are oldest first.
pub(crate) fn run_chains(chains: &[ChainOp], particles: &mut [Particle], globals: &Globals) {
    let (pulls, aligns) =
        (chains.iter().filter(|op| op.pulls()), chains.iter().filter(|op| !op.pulls()));
    for ChainOp { kind, predicate } in pulls.chain(aligns) {
        if let ActsFrom::Carriers(emitters) = predicate.acts_from
            && !globals
                .neighbours()
                .carriers
                .iter()
                .any(|carrier| emitters >> carrier.emitter & 1 != 0)
        {
            continue;
        }
        let mut leader = None;
        for p in
            particles.iter_mut().filter(|p| p.lingering == 0 && predicate.admits(p, &globals.state))
        {
            match (kind, leader) {
                (ChainKind::Pull(lengths), Some(leader)) => {
                    let cx = Context { eval: p.context(globals, globals.frame.length), globals };
                    follow_leader(p, globals, leader, lengths.read(p, &cx))
                }
                (ChainKind::Pull(_), None) => {}
                (&ChainKind::Align { resize }, _) => {
                    align_to_leader(p, globals, leader.unwrap_or(p.position), resize)
                }
            }
            leader = Some(p.position);
        }
    }
}

fn follow_leader(p: &mut Particle, globals: &Globals, leader: Vec3, authored: Vec3) {
    let lengths = authored.max(Vec3::ZERO) * globals.effect_scale();
    let offset = p.position - leader;
    let gap = magnitude(offset);
    if gap > lengths.x && gap < lengths.y && !p.has(flags::FROZEN) {
        let pulled = offset * ratio(lengths.x, gap) + leader;
        p.drift += (pulled - p.position) / globals.frame.length;
        p.position = pulled;
    }
}

fn align_to_leader(p: &mut Particle, globals: &Globals, leader: Vec3, resize: bool) {
    let offset = leader - p.position;
    p.orientation = Quat::from_vec4(normalise(offset).extend(p.orientation.w));
    if resize {
        p.size.y = offset.length() * globals.frame.inverse_effect_scale(globals.space);
    }
}
