//! Storage that is a whole buffer, or a range of one that several small pools or batches share.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec4;
use wgpu::{Buffer, BufferBinding, BufferSize, BufferSlice, COPY_BUFFER_ALIGNMENT};

use super::{Device, GrowableBuffer, MIN_BUFFER_BYTES, NamedBuffer, Recorder};

/// A segment's columns, or a batch's records. A page of either fills a multiple of 1,024 bytes, so every packed range can be bound.
pub(crate) struct BufferRange {
    buffer: Arc<GrowableBuffer>,
    range: Range<u64>,
    name: String,
}

impl BufferRange {
    /// Zeros, in a buffer of their own.
    pub fn new(device: &Device, name: &str, bytes: u64) -> Self {
        let buffer = GrowableBuffer::with_size(device, name, bytes);
        Self { range: 0..buffer.size(), buffer: buffer.into(), name: name.into() }
    }

    /// Moves the parts into one buffer that holds nothing else, unless they are in one already. Returns whether they moved.
    pub fn pack(gpu: &mut Recorder, name: &str, parts: &mut [&mut Self]) -> bool {
        let bytes = parts.iter().map(|part| part.size()).sum();
        let is_in_place = |part: &&mut Self| {
            Arc::ptr_eq(&part.buffer, &parts[0].buffer) && part.buffer.size() == bytes
        };
        if parts.iter().all(is_in_place) {
            return false;
        }
        let (buffer, mut start) = (Arc::new(GrowableBuffer::with_size(gpu.device, name, bytes)), 0);
        for part in parts {
            let size = part.size();
            gpu.encoder.copy_buffer_to_buffer(&part.buffer, part.range.start, &buffer, start, size);
            (part.buffer, part.range) = (buffer.clone(), start..start + size);
            start += size;
        }
        true
    }

    /// Gives it a buffer of its own, if it shares one. Returns whether it moved.
    pub fn unpack(&mut self, gpu: &mut Recorder) -> bool {
        let was_packed = self.is_packed();
        if was_packed {
            *self = self.duplicate(gpu);
        }
        was_packed
    }

    /// Whether it is only a part of its buffer.
    pub fn is_packed(&self) -> bool {
        self.size() != self.buffer.size()
    }

    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    /// Where it starts in its buffer, in rows of 16 bytes.
    pub fn first_row(&self) -> u32 {
        (self.range.start / size_of::<Vec4>() as u64) as u32
    }

    pub fn size(&self) -> u64 {
        self.range.end - self.range.start
    }

    pub fn slice(&self) -> BufferSlice<'_> {
        self.buffer.slice(self.range.clone())
    }

    /// Binds the range to the WGSL variable `name`.
    pub fn binding(&self, name: &'static str) -> NamedBuffer<'_> {
        let (offset, size) = (self.range.start, BufferSize::new(self.size()));
        (name, BufferBinding { buffer: &self.buffer, offset, size })
    }

    /// Makes it `bytes` long, and returns whether that changed its size. A change loses the contents.
    pub fn set_size(&mut self, device: &Device, bytes: u64) -> bool {
        let differs = bytes.max(MIN_BUFFER_BYTES) != self.size();
        if differs {
            *self = Self::new(device, &self.name, bytes);
        }
        differs
    }

    /// Makes it `bytes` long. Each of its equal `columns` keeps the contents that fit.
    pub fn resize(&mut self, gpu: &mut Recorder, bytes: u64, columns: u64) {
        if bytes.max(MIN_BUFFER_BYTES) == self.size() {
            return;
        }
        let new = Self::new(gpu.device, &self.name, bytes);
        let [from, to] = [&*self, &new].map(|buffer| column_bytes(buffer.slice(), columns));
        for nth in 0..columns {
            let source = self.range.start + nth * from;
            gpu.encoder.copy_buffer_to_buffer(
                &self.buffer,
                source,
                &new.buffer,
                nth * to,
                from.min(to),
            );
        }
        *self = new;
    }

    /// Takes the size and the contents of `other`, which must be in another buffer.
    pub fn copy_from(&mut self, gpu: &mut Recorder, other: &Self) {
        self.set_size(gpu.device, other.size());
        let (from, to) = (other.range.start, self.range.start);
        gpu.encoder.copy_buffer_to_buffer(&other.buffer, from, &self.buffer, to, other.size());
    }

    /// A buffer of its own, with the contents that this one has at this point in the encoder.
    pub fn duplicate(&self, gpu: &mut Recorder) -> Self {
        let mut copy = Self::new(gpu.device, &self.name, self.size());
        copy.copy_from(gpu, self);
        copy
    }
}

/// Bytes in each of a range's equal `columns`. Only an empty buffer of the least size has any left over.
pub(crate) fn column_bytes(range: BufferSlice, columns: u64) -> u64 {
    range.size() / columns / COPY_BUFFER_ALIGNMENT * COPY_BUFFER_ALIGNMENT
}
