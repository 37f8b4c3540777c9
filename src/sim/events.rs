//! Reads back what each update reports: the events of triggers, and which instances have finished.

use std::collections::VecDeque;
use std::sync::Arc;

use wgpu::Buffer;

use super::tables::Tables;
use super::{Allocator, PoolInfo};
use crate::abi::{HostEvent, bytes};
use crate::compile::CompiledTemplate;
use crate::gpu::{Readback, Recorder, rows_in, staging};
use crate::instances::{Events, Instances};
use crate::limits;

enum UpdateReport {
    Events {
        events: Vec<HostEvent>,
        /// How many more did not fit.
        lost: u64,
        /// The template that each pool had during the update.
        templates: Vec<Option<Arc<CompiledTemplate>>>,
    },
    /// For each instance, by index, bits for the templates that had particles or could still emit after an update.
    Busy { update: u64, flags: Vec<u32> },
}

#[derive(Default)]
pub(crate) struct EventQueue {
    /// The most events from one update that the host has asked for, if it has.
    pub subscription: Option<u32>,
    /// The most events from this update, or 0 if it collects none.
    capacity: u32,
    /// Whether this update has started to collect events.
    collecting: bool,
    /// Oldest first.
    in_flight: VecDeque<Readback<UpdateReport>>,
    pub arrived: Events,
}

impl EventQueue {
    /// Bytes before the first event in the buffer: the count and the capacity, padded.
    const HEADER: u64 = 16;

    pub(super) fn buffer_bytes(&self) -> u64 {
        Self::HEADER + bytes::<HostEvent>(self.capacity)
    }

    /// Decides how many events this update has room for, unless it is already collecting. It has at least `rounds` steps.
    pub(super) fn choose_capacity(&mut self, allocator: &Allocator, rounds: u32) {
        let notifies = |info: &PoolInfo| info.users > 0 && info.template.triggers.notifies();
        let in_a_step = || -> u64 {
            let populations =
                allocator.instances.iter().flatten().flat_map(|alloc| &alloc.populations);
            let notifying = populations.filter(|alloc| notifies(allocator.pool(alloc.pool)));
            notifying.map(|alloc| u64::from(alloc.rows.events + alloc.rows.triggers)).sum()
        };
        if !self.collecting && rounds > 0 {
            let needed =
                || (in_a_step() * u64::from(rounds + 1)).min(limits::NOTICES.into()) as u32;
            let is_wanted = allocator.pools.iter().flatten().any(notifies);
            self.capacity = if is_wanted { self.subscription.unwrap_or_else(needed) } else { 0 };
        }
    }

    /// Returns whether this update's steps must collect events, and empties the buffer before the first.
    pub(super) fn start_collecting(&mut self, gpu: &mut Recorder, tables: &Tables) -> bool {
        if self.capacity > 0 && !std::mem::replace(&mut self.collecting, true) {
            gpu.write(&tables.host_events, 0, &[0, self.capacity]);
        }
        self.collecting
    }

    /// Follows the steps of a seek or a warm-up. The room that was chosen for them has none to spare for the frame's own
    /// steps, so those get room of their own. A subscription is for the whole update.
    pub fn end_catch_up(&mut self, gpu: &mut Recorder, tables: &Tables, allocator: &Allocator) {
        if self.subscription.is_none() {
            self.request_events(gpu, tables, allocator);
        }
    }

    /// Asks for the reports of the update that has just been recorded.
    pub fn request(
        &mut self,
        gpu: &mut Recorder,
        tables: &Tables,
        instances: &Instances,
        allocator: &Allocator,
    ) {
        self.request_events(gpu, tables, allocator);
        if instances.iter().next().is_some() {
            let (update, size) =
                (instances.update_number(), bytes::<u32>(instances.data.len() as u64));
            let decode =
                move |bytes: &[u8]| UpdateReport::Busy { update, flags: rows_in(bytes).collect() };
            self.read(gpu, &tables.busy, size, decode);
        }
    }

    fn request_events(&mut self, gpu: &mut Recorder, tables: &Tables, allocator: &Allocator) {
        if std::mem::take(&mut self.collecting) {
            let templates =
                allocator.pools.iter().map(|info| Some(info.as_ref()?.template.clone())).collect();
            self.read(gpu, &tables.host_events, self.buffer_bytes(), |bytes| {
                let (header, rest) = bytes.split_at(Self::HEADER as usize);
                let count = rows_in::<u32>(header).next().unwrap_or_default() as usize;
                let events: Vec<_> = rows_in(rest).take(count).collect();
                UpdateReport::Events { lost: (count - events.len()) as u64, events, templates }
            });
        }
    }

    fn read(
        &mut self,
        gpu: &mut Recorder,
        buffer: &Buffer,
        size: u64,
        decode: impl FnOnce(&[u8]) -> UpdateReport + Send + Sync + 'static,
    ) {
        let staged = staging(gpu.device, size);
        gpu.encoder.copy_buffer_to_buffer(buffer, 0, &staged, 0, size);
        let readback =
            Readback::new(gpu.device, gpu.encoder, vec![staged], |buffers| decode(buffers[0]));
        self.in_flight.push_back(readback);
    }

    /// Applies the reports that have arrived, in order.
    pub fn receive(&mut self, instances: &mut Instances, allocator: &mut Allocator) {
        let in_flight = &mut self.in_flight;
        while let Some(oldest) = in_flight.front_mut() {
            match oldest.try_take() {
                Ok(None) => return,
                Ok(Some(UpdateReport::Events { events, lost, templates })) => {
                    self.arrived.add(events, lost, |event| {
                        let template = templates.get(event.pool as usize)?.as_deref()?;
                        Some((instances.handle(event.instance, event.generation), template))
                    })
                }
                Ok(Some(UpdateReport::Busy { update, flags })) => {
                    instances.mark_finished(allocator, update, &flags)
                }
                // The encoder was dropped or the device lost, which `update` reports.
                Err(_) => {}
            }
            in_flight.pop_front();
        }
    }
}
