//! Brings back what the host hears of an update: events if it has subscribed, and what has finished.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use wgpu::CommandEncoder;

use super::readback::{rows_in, staging};
use super::{Readback, Simulation, Table, Uploader};
use crate::Events;
use crate::abi::{HostEvent, bytes};
use crate::compile::CompiledTemplate;
use crate::instances::Host;

type Decode = dyn FnOnce(&[u8]) -> Post + Send;

/// What one update has to tell.
enum Post {
    /// With how many more found no room, and the template that each pool then had.
    Notices(Vec<HostEvent>, u64, Vec<Option<Arc<CompiledTemplate>>>),
    /// The update's number, and whether each seat was busy.
    Survey(u64, Vec<u32>),
}

#[derive(Default)]
pub(crate) struct Outbox {
    /// The most events from one update. With 0, nobody listens.
    pub capacity: u32,
    /// Whether this update has collected any.
    open: bool,
    /// What is in flight. The mutex is never locked, and only lets an engine be shared between threads.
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
        Self::HEADER + bytes::<HostEvent>(self.capacity)
    }
}

impl Simulation {
    /// Makes the table ready for a round, and returns whether it has anything to collect.
    pub(super) fn open_outbox(
        &mut self,
        encoder: &mut CommandEncoder,
        uploader: &mut Uploader,
    ) -> bool {
        let notifies = || {
            self.playing()
                .flat_map(|(_, lot, _)| &lot.template.triggers.rules)
                .any(|rule| rule.notifies != 0)
        };
        let wanted = self.outbox.capacity > 0 && notifies();
        if wanted && !std::mem::replace(&mut self.outbox.open, true) {
            uploader.write(encoder, &self.tables.outbox.buffer, 0, &[0, self.outbox.capacity]);
        }
        wanted
    }

    /// After an update's survey.
    pub fn send(&mut self, encoder: &mut CommandEncoder, host: &Host) {
        let mut post = |table: &Table, bytes: u64, decode: Box<Decode>| {
            let staged = staging(&self.device, bytes);
            encoder.copy_buffer_to_buffer(&table.buffer, 0, &staged, 0, bytes);
            Readback::new(&self.device, encoder, vec![staged], |buffers| decode(buffers[0]))
        };
        if std::mem::take(&mut self.outbox.open) {
            let templates =
                self.ledger.lots.iter().map(|lot| Some(lot.as_ref()?.template.clone())).collect();
            let decode = |bytes: &[u8]| {
                let (header, rest) = bytes.split_at(Outbox::HEADER as usize);
                let count = rows_in::<u32>(header).next().unwrap_or_default() as usize;
                let notices: Vec<_> = rows_in(rest).take(count).collect();
                let lost = count - notices.len();
                Post::Notices(notices, lost as u64, templates)
            };
            let notices = post(&self.tables.outbox, self.outbox.bytes(), Box::new(decode));
            self.outbox.awaited().push_back(notices);
        }
        if host.playing().next().is_some() {
            let (update, bytes) = (host.updates, bytes::<u32>(host.seats.len() as u64));
            let survey = post(
                &self.tables.busy,
                bytes,
                Box::new(move |bytes| Post::Survey(update, rows_in(bytes).collect())),
            );
            self.outbox.awaited().push_back(survey);
        }
    }

    /// Takes in the updates that have come back.
    pub fn receive(&mut self, host: &mut Host) {
        while let Some(oldest) = self.outbox.awaited().front_mut() {
            match oldest.try_take() {
                Ok(None) => return,
                Ok(Some(Post::Notices(notices, lost, templates))) => {
                    self.outbox.arrived.add(notices, lost, |notice| {
                        Some((
                            host.handle(notice.instance, notice.generation),
                            templates.get(notice.pool as usize)?.as_deref()?,
                        ))
                    })
                }
                Ok(Some(Post::Survey(update, busy))) => {
                    host.conclude(&mut self.ledger, update, &busy)
                }
                // The encoder was dropped or the device lost, which `update` reports.
                Err(_) => {}
            }
            self.outbox.awaited().pop_front();
        }
    }
}
