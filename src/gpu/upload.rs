//! Uploads through the host's encoder. `Queue::write_buffer` lands before the encoder runs, so
//! several rounds or views would all see only the last write.

use std::collections::HashMap;

use wgpu::{Buffer, BufferSize, CommandEncoder, util::StagingBelt};

use super::{Device, Owned, SubmitWatch};

pub(crate) struct Uploader {
    device: Device,
    belt: StagingBelt,
    /// The belt's buffers, kept here because the belt neither reports its size nor destroys them.
    chunks: HashMap<Buffer, Owned<Buffer>>,
    watch: SubmitWatch,
}

impl Uploader {
    /// Longer uploads are split, so that every chunk can be used again.
    const CHUNK: usize = 64 << 10;

    pub fn new(device: &Device) -> Self {
        Self {
            device: device.clone(),
            belt: StagingBelt::new(wgpu::Device::clone(device), Self::CHUNK as u64),
            chunks: HashMap::new(),
            watch: SubmitWatch::default(),
        }
    }

    pub fn write(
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
            let chunk = self.chunks.entry(staged.buffer().clone());
            chunk.or_insert_with_key(|buffer| self.device.own(buffer.clone()));
            offset += size.get();
        }
    }

    /// Must follow the last write, before the encoder is finished.
    pub fn finish(&mut self, encoder: &CommandEncoder) {
        self.belt.finish_and_recall_on_submit(encoder);
        // A dropped encoder never returns its chunks, so a new belt replaces the old one.
        if self.watch.take() {
            *self = Self::new(&self.device);
        }
        self.watch.watch(encoder);
    }

    pub fn bytes(&self) -> u64 {
        self.chunks.keys().map(Buffer::size).sum()
    }
}
