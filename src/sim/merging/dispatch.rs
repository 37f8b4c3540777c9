//! Sorts pools into merged dispatches, and holds the tables that each of those binds.

use glam::Vec4;
use wgpu::{Buffer, BufferBinding, BufferSize, BufferUsages};

use super::kernels::{MergeCandidate, MergedKernel};
use crate::abi::{MERGED_POOLS, MergedPool, NONE, PoolRow, bytes};
use crate::gpu::{
    BoundKernel, BufferRange, Device, GrowableBuffer, KernelPass, NamedBuffer, Recorder, whole,
};
use crate::limits;
use crate::sim::pool::PoolSegment;
use crate::sim::tables::Tables;

/// The most bytes that are packed into one buffer. They are all copied whenever one of the pools grows.
pub(crate) fn most_packed_bytes(device: &Device) -> u64 {
    GrowableBuffer::max_bytes(device).min(32 << 20)
}

/// A small pool's part in a merged dispatch.
pub(crate) struct MergedMember<'a> {
    segment: &'a PoolSegment,
    merged: &'a MergedKernel,
    constants: &'a [Vec4],
}

impl<'a> MergedMember<'a> {
    /// Returns `None` if the pool is not small, or its kernel has no merged variant.
    pub fn new(segment: &'a PoolSegment, candidate: &'a MergeCandidate) -> Option<Self> {
        let merged = candidate.merged.get().filter(|_| segment.is_small())?;
        Some(Self { segment, merged, constants: &candidate.constants })
    }

    /// The whole buffers that have its columns and its world motion.
    fn buffers(&self) -> [&'a Buffer; 2] {
        self.segment.buffers().map(BufferRange::buffer)
    }
}

/// Sorts members into dispatches, and leaves out those that would be alone. Each member has a tag of the caller's
/// choice, and two members share a dispatch only if `can_share` accepts their tags.
pub(crate) fn group_members<'a, T>(
    members: impl IntoIterator<Item = (MergedMember<'a>, T)>,
    can_share: impl Fn(&T, &T) -> bool,
) -> Vec<Vec<(MergedMember<'a>, T)>> {
    let mut groups: Vec<Vec<(MergedMember, T)>> = Vec::new();
    for (member, tag) in members {
        let has_room = |group: &&mut Vec<(MergedMember, T)>| {
            let (first, first_tag) = &group[0];
            let constants = || group.iter().map(|(other, _)| other.constants.len()).sum::<usize>();
            first.merged.kernel.pipeline() == member.merged.kernel.pipeline()
                && are_in_one_window(first.segment.row, member.segment.row)
                && first.buffers() == member.buffers()
                && can_share(first_tag, &tag)
                && group.len() < MERGED_POOLS as usize
                && constants() + member.constants.len() <= limits::CONSTANTS
        };
        match groups.iter_mut().find(has_room) {
            Some(group) => group.push((member, tag)),
            None => groups.push(vec![(member, tag)]),
        }
    }
    groups.retain(|group| group.len() > 1);
    groups
}

pub(crate) struct MergedDispatch {
    members: GrowableBuffer,
    constants: GrowableBuffer,
    /// One for each page of each pool.
    workgroups: u32,
    bound: Option<BoundKernel>,
}

impl MergedDispatch {
    /// A dispatch with no members.
    pub fn new(device: &Device) -> Self {
        let table = |name| GrowableBuffer::with_usage(device, name, 0, BufferUsages::UNIFORM);
        Self {
            members: table("merged pools"),
            constants: table("merged constants"),
            workgroups: 0,
            bound: None,
        }
    }

    /// Writes the tables for one of the groups that [`group_members`] gives. If it is a new group,
    /// [`MergedDispatch::bind`] must follow.
    pub fn upload<T>(&mut self, gpu: &mut Recorder, members: &[(MergedMember, T)]) {
        let (rows, constants);
        (rows, constants, self.workgroups) = member_rows(members.iter().map(|(member, _)| member));
        // The shader declares its table of constants with the greatest length.
        if members[0].0.merged.kernel.binds("shared_constants") {
            self.constants.grow(gpu.device, bytes::<Vec4>(limits::CONSTANTS as u64));
            gpu.write(&self.constants, 0, &constants);
        }
        self.members.grow(gpu.device, size_of_val(&rows) as u64);
        gpu.write(&self.members, 0, &rows);
    }

    /// Binds the kernel of the group that has this `first` member. The kernel may also bind the `others`.
    pub fn bind(
        &mut self,
        device: &Device,
        tables: &Tables,
        first: &MergedMember,
        others: &[NamedBuffer],
    ) {
        let [columns, world_motion] = first.buffers();
        let mut buffers = [&tables.shared()[..], others].concat();
        buffers.extend([
            table_window::<PoolRow>("merged_pool_rows", &tables.pools, first.segment.row),
            whole("merged_pools", &self.members),
            whole("shared_constants", &self.constants),
            whole("columns", columns),
            whole("world_motion", world_motion),
            whole("emitter_descs", &tables.emitter_descs),
        ]);
        let textures = tables.collision_maps.textures();
        self.bound = Some(first.merged.kernel.bind_with(device, &buffers, &textures));
    }

    pub fn run(&self, pass: &mut KernelPass) {
        self.bound.iter().for_each(|kernel| pass.folded_groups(kernel, self.workgroups));
    }

    pub fn bytes(&self) -> u64 {
        self.members.size() + self.constants.size()
    }
}

/// The rows of `merged_pools` and of `shared_constants`, and the number of workgroups.
fn member_rows<'a>(
    members: impl Iterator<Item = &'a MergedMember<'a>>,
) -> ([MergedPool; MERGED_POOLS as usize], Vec<Vec4>, u32) {
    let mut rows = [MergedPool { first_group: NONE, ..Default::default() }; MERGED_POOLS as usize];
    let (mut constants, mut workgroups) = (Vec::new(), 0);
    for (row, member) in rows.iter_mut().zip(members) {
        let [first_column, first_world_motion] =
            member.segment.buffers().map(BufferRange::first_row);
        *row = MergedPool {
            first_group: workgroups,
            row: member.segment.row % MERGED_POOLS,
            fused_index: member.merged.fused_index,
            first_constant: constants.len() as u32,
            first_column,
            first_world_motion,
            ..Default::default()
        };
        constants.extend(member.constants);
        workgroups += member.segment.pages.len() as u32;
    }
    (rows, constants, workgroups)
}

/// A merged dispatch binds one *window* of a table: [`MERGED_POOLS`] rows, starting at a multiple of that number.
pub(crate) fn are_in_one_window(a: u32, b: u32) -> bool {
    a / MERGED_POOLS == b / MERGED_POOLS
}

/// Binds the window of a table that has this `row`.
pub(crate) fn table_window<'a, T>(
    name: &'static str,
    buffer: &'a Buffer,
    row: u32,
) -> NamedBuffer<'a> {
    let [offset, size] = [row - row % MERGED_POOLS, MERGED_POOLS].map(bytes::<T>);
    (name, BufferBinding { buffer, offset, size: BufferSize::new(size) })
}
