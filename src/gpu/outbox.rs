//! Brings events back to a host that has subscribed.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use wgpu::CommandEncoder;

use super::readback::{rows_in, staging};
use super::{Readback, Simulation, Uploader, rows::bytes};
use crate::{Events, Instance, cpu::Notice};

/// One update's notices, and how many more found no room.
type Post = (Vec<Notice>, u64);

#[derive(Default)]
pub(crate) struct Outbox {
    /// The most events from one update. With 0, nobody listens.
    pub capacity: u32,
    /// Whether this update has collected any.
    open: bool,
    /// The updates in flight. The mutex is never locked, and only lets an engine be shared between threads.
    awaited: Mutex<VecDeque<Readback<Post>>>,
    pub arrived: Events,
}

impl Outbox {
    /// Bytes before the first notice: the count and the capacity, padded.
    const HEADER: u64 = 16;

    fn awaited(&mut self) -> &mut VecDeque<Readback<Post>> {
        self.awaited.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn bytes(&self) -> u64 {
        Self::HEADER + bytes::<Notice>(self.capacity)
    }
}

impl Simulation {
    /// Makes the table ready for a round, and returns whether it has anything to collect.
    pub(super) fn open_outbox(
        &mut self,
        encoder: &mut CommandEncoder,
        uploader: &mut Uploader,
    ) -> bool {
        let rules = self
            .pools
            .iter()
            .filter(|pool| pool.is_occupied())
            .flat_map(|pool| &pool.program.triggers.rules);
        let wanted = self.outbox.capacity > 0 && { rules }.any(|rule| rule.notifies != 0);
        if wanted && !std::mem::replace(&mut self.outbox.open, true) {
            uploader.write(encoder, &self.tables.outbox.buffer, 0, &[0, self.outbox.capacity]);
        }
        wanted
    }

    /// Ends an update.
    pub fn send_events(&mut self, encoder: &mut CommandEncoder) {
        if std::mem::take(&mut self.outbox.open) {
            let staged = staging(&self.device, self.outbox.bytes());
            encoder.copy_buffer_to_buffer(&self.tables.outbox.buffer, 0, &staged, 0, staged.size());
            self.outbox.awaited().push_back(Readback::new(
                &self.device,
                encoder,
                vec![staged],
                |buffers| {
                    let (header, rest) = buffers[0].split_at(Outbox::HEADER as usize);
                    let count = rows_in::<u32>(header).next().unwrap_or_default() as usize;
                    let notices: Vec<_> = rows_in(rest).take(count).collect();
                    let lost = count - notices.len();
                    (notices, lost as u64)
                },
            ));
        }
    }

    /// Takes in the updates that have come back. `handle` makes one from an index and a generation.
    pub fn receive_events(&mut self, handle: impl Fn(u32, u32) -> Instance) {
        while let Some(oldest) = self.outbox.awaited().front_mut() {
            match oldest.try_take() {
                Ok(None) => return,
                Ok(Some((notices, lost))) => self.outbox.arrived.add(notices, lost, |notice| {
                    (
                        handle(notice.instance, notice.generation),
                        &self.pools[notice.pool as usize].program,
                    )
                }),
                // The encoder was dropped, which `update` reports, so those events never happened.
                Err(_) => {}
            }
            self.outbox.awaited().pop_front();
        }
    }
}
