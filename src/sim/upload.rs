//! Uploads through the host's encoder. `Queue::write_buffer` lands before the encoder runs, so
//! several rounds or views would all see only the last write.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::NoUninit;
use wgpu::{Buffer, BufferSize, CommandEncoder, Device, util::StagingBelt};

pub(crate) struct Uploader {
    device: Device,
    belt: StagingBelt,
    /// The belt does not say how much it holds.
    chunks: HashSet<Buffer>,
    watch: SubmitWatch,
}

impl Uploader {
    /// Longer uploads are split, so that every chunk can be used again.
    const CHUNK: usize = 64 << 10;

    pub fn new(device: &Device) -> Self {
        Self {
            device: device.clone(),
            belt: StagingBelt::new(device.clone(), Self::CHUNK as u64),
            chunks: HashSet::new(),
            watch: SubmitWatch::default(),
        }
    }

    /// Writes `rows` to `target`, from row `first` on.
    pub fn write<T: NoUninit>(
        &mut self,
        encoder: &mut CommandEncoder,
        target: &Buffer,
        first: u32,
        rows: &[T],
    ) {
        self.write_at(encoder, target, crate::abi::bytes::<T>(first), bytemuck::cast_slice(rows));
    }

    pub fn write_at(
        &mut self,
        encoder: &mut CommandEncoder,
        target: &Buffer,
        mut offset: u64,
        bytes: &[u8],
    ) {
        for piece in bytes.chunks(Self::CHUNK) {
            let Some(size) = BufferSize::new(piece.len() as u64) else { continue };
            let staged = self.belt.allocate(size, BufferSize::MIN);
            // Mapping fails only on a lost device, which the next update reports.
            if let Ok(mut mapped) = staged.get_mapped_range_mut() {
                mapped.copy_from_slice(piece);
            }
            encoder.copy_buffer_to_buffer(
                staged.buffer(),
                staged.offset(),
                target,
                offset,
                size.get(),
            );
            self.chunks.insert(staged.buffer().clone());
            offset += size.get();
        }
    }

    /// Must follow the last write, before the encoder is finished.
    pub fn finish(&mut self, encoder: &CommandEncoder) {
        self.belt.finish_and_recall_on_submit(encoder);
        // A dropped encoder never gives its chunks back, so they must not be held on to.
        if self.watch.take() {
            *self = Self::new(&self.device);
        }
        self.watch.watch(encoder);
    }

    pub fn bytes(&self) -> u64 {
        self.chunks.iter().map(Buffer::size).sum()
    }
}

/// Notices an encoder that is dropped instead of submitted.
#[derive(Default)]
pub(crate) struct SubmitWatch {
    dropped: Arc<AtomicBool>,
}

/// Rides on an encoder, and raises its flag unless it is disarmed first.
struct Tripwire(Option<Arc<AtomicBool>>);

impl Tripwire {
    fn disarm(mut self) {
        self.0 = None;
    }
}

impl Drop for Tripwire {
    fn drop(&mut self) {
        if let Some(flag) = &self.0 {
            flag.store(true, Ordering::Relaxed);
        }
    }
}

impl SubmitWatch {
    pub fn watch(&self, encoder: &CommandEncoder) {
        let tripwire = Tripwire(Some(self.dropped.clone()));
        encoder.on_submitted_work_done(move || tripwire.disarm());
    }

    /// Whether a watched encoder has been dropped.
    pub fn is_raised(&self) -> bool {
        self.dropped.load(Ordering::Relaxed)
    }

    /// Whether a watched encoder has been dropped since the last call.
    pub fn take(&self) -> bool {
        self.dropped.swap(false, Ordering::Relaxed)
    }
}
