//! Points that the host has in a buffer of its own.

use std::collections::HashMap;

use wgpu::{Buffer, BufferUsages, CommandEncoder};

use super::{Simulation, Table, storage};
use crate::abi::NONE;
use crate::compile::CompiledTemplate;
use crate::instances::Host;
use crate::{Error, Instance};

/// Vertices in the host's buffer, for [`Shape::Supplied`](crate::effect::Shape::Supplied). They are in the
/// instance's space. Each update copies them, so whatever skins them must come before it.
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

    /// With a normal of three `f32`s so many bytes after each position.
    #[must_use]
    pub fn with_normals(self, offset: u32) -> Self {
        Self { normal: Some(offset), ..self }
    }

    /// From the first position to the end of what is read.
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

fn is_supplied(template: &CompiledTemplate) -> bool {
    template.emitter_descs.iter().any(|schedule| schedule.supplied != 0)
}

impl Simulation {
    pub fn set_points(
        &mut self,
        host: &mut Host,
        instance: Instance,
        points: Option<&Points>,
    ) -> Result<(), Error> {
        let playing = host.get(instance)?;
        let Some(points) = points else {
            self.points.remove(&instance);
            host.seats[instance.index()].points = 0;
            return Ok(());
        };
        points.check()?;
        // Setting the same buffer in every frame must not mean looking at all the others.
        if self.points.get(&instance).is_none_or(|old| old.bytes() < points.bytes()) {
            let others = self.points.iter().filter(|(own, _)| {
                **own != instance && host.get(**own).is_ok_and(|own| own.id == playing.id)
            });
            let grids = playing
                .effect
                .templates
                .iter()
                .map(|template| size_of_val(&template.grids[..]) as u64)
                .max()
                .unwrap_or(0);
            let (needed, allowed) = (
                others.map(|(_, own)| own.bytes()).sum::<u64>() + grids + points.bytes(),
                Table::largest(&self.device),
            );
            if needed > allowed {
                return Err(Error::DeviceLimit {
                    what: "the buffer of points for all of an effect's instances, in bytes,".into(),
                    needed,
                    allowed,
                });
            }
        }
        self.points.insert(instance, points.clone());
        Ok(())
    }

    /// Copies each instance's points to the grids of its pools. Returns whether any of those was replaced.
    pub(super) fn supply_points(&mut self, encoder: &mut CommandEncoder, host: &mut Host) -> bool {
        self.points.retain(|instance, _| host.get(*instance).is_ok());
        let (mut totals, mut copies, mut replaced) = (HashMap::new(), Vec::new(), false);
        for (instance, points) in &self.points {
            let Ok(id) = host.get(*instance).map(|playing| playing.id) else { continue };
            let (total, seat) = (totals.entry(id).or_insert(0), &mut host.seats[instance.index()]);
            (seat.first_point, seat.points) = ((*total / 4) as u32, points.count);
            (seat.point_stride, seat.point_normal) =
                (points.stride / 4, points.normal.map_or(NONE, |bytes| bytes / 4));
            copies.push((id, *total, points));
            *total += points.bytes();
        }
        for (id, offset, points) in copies {
            for &index in &self.ledger.lodgings[&id] {
                let template = &self.ledger.lot(index).template;
                let Some(pool) = self.pools[index]
                    .as_mut()
                    .filter(|_| is_supplied(template) && points.count > 0)
                else {
                    continue;
                };
                let (own, largest): (&[u8], _) =
                    (bytemuck::cast_slice(&template.grids), Table::largest(&self.device));
                if pool.grids.size()
                    < (own.len() as u64 + totals[&id]).next_multiple_of(16).min(largest)
                {
                    let mut contents = own.to_vec();
                    contents.resize(
                        (own.len() as u64 + totals[&id]).next_power_of_two().clamp(16, largest)
                            as usize,
                        0,
                    );
                    (pool.grids, replaced) =
                        (storage(&self.device, "motes points", &contents), true);
                }
                // An effect that has replaced another may have less room left.
                let target = own.len() as u64 + offset;
                encoder.copy_buffer_to_buffer(
                    &points.buffer,
                    points.offset,
                    &pool.grids,
                    target.min(largest),
                    points.bytes().min(largest.saturating_sub(target)),
                );
            }
        }
        replaced
    }
}
