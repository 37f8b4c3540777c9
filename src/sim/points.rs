//! Points that the host has in a buffer of its own, and its poses. Both follow a pool's own grids.

use std::collections::HashMap;

use wgpu::{Buffer, BufferUsages, Device};

use super::Allocator;
use super::pool::Pool;
use crate::abi::NONE;
use crate::compile::CompiledTemplate;
use crate::error::{Error, check_limit};
use crate::gpu::{GrowableBuffer, Recorder, storage};
use crate::instances::{Instance, Instances};

/// Vertices in the host's buffer, for [`Shape::Supplied`](crate::effect::Shape::Supplied). They are in the
/// instance's space. Each update copies them, so record any skinning before the update.
#[derive(Clone, Debug, PartialEq)]
pub struct Points {
    buffer: Buffer,
    count: u32,
    stride: u32,
    offset: u64,
    normal: Option<u32>,
}

impl Points {
    /// `count` positions of three `f32`s, `stride` bytes apart, from the start of a buffer that can be copied from.
    pub fn new(buffer: &Buffer, count: u32, stride: u32) -> Self {
        Self { buffer: buffer.clone(), count, stride, offset: 0, normal: None }
    }

    /// With the first position at this byte.
    #[must_use]
    pub fn starting_at(self, offset: u64) -> Self {
        Self { offset, ..self }
    }

    /// With a normal of three `f32`s `offset` bytes after each position.
    #[must_use]
    pub fn with_normals(self, offset: u32) -> Self {
        Self { normal: Some(offset), ..self }
    }

    /// Bytes from the first position to the end of what is read.
    fn bytes(&self) -> u64 {
        self.count.checked_sub(1).map_or(0, |last| {
            u64::from(last) * u64::from(self.stride) + u64::from(self.normal.unwrap_or(0)) + 12
        })
    }

    fn check(&self) -> Result<(), Error> {
        let aligned = [self.stride.into(), self.offset, self.normal.unwrap_or(0).into()]
            .iter()
            .all(|bytes| bytes.is_multiple_of(4));
        if !self.buffer.usage().contains(BufferUsages::COPY_SRC) {
            Err(Error::InvalidArgument("the points' buffer lacks `COPY_SRC`"))
        } else if !aligned || self.offset.saturating_add(self.bytes()) > self.buffer.size() {
            Err(Error::InvalidArgument(
                "the points are not at multiples of 4 bytes, or run past their buffer's end",
            ))
        } else {
            Ok(())
        }
    }
}

/// What is put in the grids for one instance.
enum Supply<'a> {
    Pose(Vec<glam::Vec4>),
    Points(&'a Points),
}

fn uses_points(template: &CompiledTemplate) -> bool {
    template.emitter_descs.iter().any(|desc| desc.supplied != 0)
}

/// The points that the host has set for each instance.
#[derive(Clone, Default)]
pub(crate) struct SuppliedPoints(HashMap<Instance, Points>);

impl SuppliedPoints {
    pub fn set(
        &mut self,
        device: &Device,
        instances: &mut Instances,
        instance: Instance,
        points: Option<&Points>,
    ) -> Result<(), Error> {
        let state = instances.get(instance)?;
        let Some(points) = points else {
            self.0.remove(&instance);
            return instances.data_mut(instance).map(|data| data.points = 0);
        };
        points.check()?;
        // The total is checked only when it grows, so that setting points in every frame is cheap.
        if self.0.get(&instance).is_none_or(|old| old.bytes() < points.bytes()) {
            let others =
                instances.of_effect(state.effect_id).filter(|(other, _)| other.handle != instance);
            let others: u64 =
                others.filter_map(|(other, _)| self.0.get(&other.handle)).map(Points::bytes).sum();
            let grids =
                state.effect.templates.iter().map(|template| size_of_val(&template.grids[..]));
            let needed = others + grids.max().unwrap_or(0) as u64 + points.bytes();
            let allowed = GrowableBuffer::max_bytes(device);
            let what = "the buffer of points for all of an effect's instances, in bytes,";
            check_limit(needed, allowed, || what.into())?;
        }
        self.0.insert(instance, points.clone());
        Ok(())
    }

    /// Copies each instance's pose and points into its pools' grid buffers, after the templates' own grids.
    /// Returns whether any of those buffers was replaced.
    pub(super) fn upload(
        &mut self,
        gpu: &mut Recorder,
        instances: &mut Instances,
        allocator: &Allocator,
        pools: &mut [Option<Pool>],
    ) -> bool {
        let (mut totals, mut copies, mut replaced) = (HashMap::new(), Vec::new(), false);
        self.0.retain(|instance, _| instances.get(*instance).is_ok());
        // Poses come first, because they are read in whole rows.
        let has_poses = instances.effects().any(|(_, effect)| effect.host_joints > 0);
        let posed = instances
            .iter()
            .take_while(|_| has_poses)
            .map(|(state, _)| (state.handle, state.effect_id, state.pose_rows()));
        for (instance, id, rows) in posed.collect::<Vec<_>>() {
            let total = totals.entry(id).or_insert(0);
            instances.data[instance.index()].first_joint =
                if rows.is_empty() { 0 } else { (*total / 16) as u32 + 1 };
            let offset = std::mem::replace(total, *total + size_of_val(&rows[..]) as u64);
            copies.extend((!rows.is_empty()).then_some((id, offset, Supply::Pose(rows))));
        }
        for (instance, points) in &self.0 {
            let Ok(id) = instances.get(*instance).map(|state| state.effect_id) else { continue };
            let (total, Ok(data)) = (totals.entry(id).or_insert(0), instances.data_mut(*instance))
            else {
                continue;
            };
            (data.first_point, data.points) = ((*total / 4) as u32, points.count);
            data.point_stride = points.stride / 4;
            data.point_normal = points.normal.map_or(NONE, |bytes| bytes / 4);
            copies.extend((points.count > 0).then_some((id, *total, Supply::Points(points))));
            *total += points.bytes();
        }
        for (id, offset, supply) in copies {
            for &index in &allocator.effect_pools[&id] {
                let template = &allocator.pool(index).template;
                let is_used = match supply {
                    Supply::Pose(_) => template.host_joints > 0,
                    Supply::Points(_) => uses_points(template),
                };
                let Some(pool) = pools[index].as_mut().filter(|_| is_used) else {
                    continue;
                };
                let grids: &[u8] = bytemuck::cast_slice(&template.grids);
                let (needed, most) = (grids.len() as u64 + totals[&id], allocator.max_binding);
                if pool.grids.size() < needed.next_multiple_of(16).min(most) {
                    let mut contents = grids.to_vec();
                    contents.resize(needed.next_power_of_two().clamp(16, most) as usize, 0);
                    (pool.grids, replaced) = (storage(gpu.device, "motes points", &contents), true);
                }
                // The copy is clipped, because a replacement effect may have larger grids than `set` saw.
                let start = (grids.len() as u64 + offset).min(most);
                match &supply {
                    Supply::Pose(rows) => {
                        let bytes: &[u8] = bytemuck::cast_slice(rows);
                        gpu.write_at(
                            &pool.grids,
                            start,
                            &bytes[..bytes.len().min((most - start) as usize)],
                        );
                    }
                    Supply::Points(points) => {
                        let size = points.bytes().min(most - start);
                        gpu.encoder.copy_buffer_to_buffer(
                            &points.buffer,
                            points.offset,
                            &pool.grids,
                            start,
                            size,
                        );
                    }
                }
            }
        }
        replaced
    }
}
