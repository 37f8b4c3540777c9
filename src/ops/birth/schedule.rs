//! Orders an emitter's ops so that each expression runs after whatever sets what it reads.

use crate::abi::attribute::{HEADING, POSITION, REST_POSITION};
use crate::ops::{CompileError, Op};

/// Whether an op is one of those that place and aim a particle, which always run in the order given.
fn places(op: &Op) -> bool {
    op.writes.intersects(POSITION | HEADING | REST_POSITION)
}

/// Whether one of an op's expressions reads what `other` sets. Attributes that share a row are told apart.
fn expression_reads(op: &Op, other: &Op) -> bool {
    let mut inputs = op.expressions().flat_map(|expression| &expression.inputs);
    inputs.any(|input| {
        other.starts.map_or(input.reads().intersects(other.writes), |started| started == *input)
    })
}

fn must_follow(ops: &[Op], nth: usize, other_nth: usize) -> bool {
    let (op, other) = (&ops[nth], &ops[other_nth]);
    match (places(op), places(other)) {
        (true, true) => other_nth < nth,
        (true, false) => expression_reads(op, other),
        // What an op's own function reads has been set by an earlier op, or by one that places the particle.
        (false, is_placing) => {
            expression_reads(op, other)
                || ((other_nth < nth || is_placing)
                    && other.starts.is_none()
                    && op.reads.intersects(other.writes))
        }
    }
}

pub(super) fn schedule(ops: Vec<Op>) -> Result<Vec<Op>, CompileError> {
    if ops
        .iter()
        .all(|op| op.expressions().all(|expression| expression.reads() == Default::default()))
    {
        return Ok(ops);
    }
    let (mut waiting, mut ordered) = (Vec::from_iter(0..ops.len()), Vec::new());
    while !waiting.is_empty() {
        let is_ready = |&nth: &usize| waiting.iter().all(|&other| !must_follow(&ops, nth, other));
        let next = waiting
            .iter()
            .position(is_ready)
            .ok_or("a value at birth depends on itself, directly or through others")?;
        ordered.push(ops[waiting.remove(next)].clone());
    }
    Ok(ordered)
}
