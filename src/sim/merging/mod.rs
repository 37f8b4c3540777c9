//! Merged dispatches, in which one kernel serves the small pools of several templates.
//!
//! The pools' columns are packed into one buffer, and their constants into one table. Other kernels bind a pool's range
//! of that buffer, so they need not know.

mod dispatch;
mod kernels;
mod steps;

pub(crate) use dispatch::{
    MergedDispatch, MergedMember, are_in_one_window, group_members, most_packed_bytes, table_window,
};
pub(crate) use kernels::{KernelFamily, MergeCandidate, MergedKernels};
pub(super) use steps::{MergedStep, StepCandidates, StepKernel, merge, pack};
