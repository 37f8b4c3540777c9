//! The storage of a segment's columns, which is a whole buffer or a range of one that several pools share.

use std::ops::Range;
use std::sync::Arc;

use wgpu::{BufferBinding, BufferSize, BufferSlice, COPY_BUFFER_ALIGNMENT};

use crate::gpu::{Device, GrowableBuffer, MIN_BUFFER_BYTES, NamedBuffer, Recorder};

/// Equal columns, one after another. A page fills a multiple of 1,024 bytes, so every range can be bound.
pub(super) struct ColumnBuffer {
    buffer: Arc<GrowableBuffer>,
    range: Range<u64>,
    name: String,
}

impl ColumnBuffer {
    /// Zeros, in a buffer of their own.
    pub fn new(device: &Device, name: &str, bytes: u64) -> Self {
        let buffer = GrowableBuffer::with_size(device, name, bytes);
        Self { range: 0..buffer.size(), buffer: buffer.into(), name: name.into() }
    }

    /// Moves the parts into one buffer that holds nothing else, unless they are in one already.
    pub fn pack(gpu: &mut Recorder, name: &str, parts: &mut [&mut Self]) {
        let bytes = parts.iter().map(|part| part.size()).sum();
        let is_packed = |part: &&mut Self| {
            Arc::ptr_eq(&part.buffer, &parts[0].buffer) && part.buffer.size() == bytes
        };
        if parts.iter().all(is_packed) {
            return;
        }
        let (buffer, mut start) = (Arc::new(GrowableBuffer::with_size(gpu.device, name, bytes)), 0);
        for part in parts {
            let size = part.size();
            gpu.encoder.copy_buffer_to_buffer(&part.buffer, part.range.start, &buffer, start, size);
            (part.buffer, part.range) = (buffer.clone(), start..start + size);
            start += size;
        }
    }

    /// Gives the columns a buffer of their own, if they share one.
    pub fn unpack(&mut self, gpu: &mut Recorder) {
        if self.size() != self.buffer.size() {
            *self = self.duplicate(gpu);
        }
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

    /// Replaces it with `bytes` of zeros.
    pub fn clear_to_size(&mut self, device: &Device, bytes: u64) {
        *self = Self::new(device, &self.name, bytes);
    }

    /// Makes it `bytes` long. Each of its `columns` keeps the contents that fit.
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
        if self.size() != other.size() {
            self.clear_to_size(gpu.device, other.size());
        }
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
pub(super) fn column_bytes(range: BufferSlice, columns: u64) -> u64 {
    range.size() / columns / COPY_BUFFER_ALIGNMENT * COPY_BUFFER_ALIGNMENT
}
