//! Buffers that change their size.

use std::ops::Deref;

use wgpu::util::DeviceExt;
use wgpu::{Buffer, BufferUsages, CommandEncoder};

use super::{Device, Owned};

/// The least size of a buffer. A binding must hold at least one row, and no row is longer than this.
pub(crate) const MIN_BUFFER_BYTES: u64 = 1024;

/// A storage buffer that is replaced when it needs another size. Bind groups must then be remade, so
/// the methods that may replace it return whether they did.
pub(crate) struct GrowableBuffer {
    buffer: Owned<Buffer>,
    label: String,
}

impl Deref for GrowableBuffer {
    type Target = Buffer;

    fn deref(&self) -> &Buffer {
        &self.buffer
    }
}

impl GrowableBuffer {
    /// A buffer of zeros, of the least size.
    pub fn new(device: &Device, name: &str) -> Self {
        Self::with_size(device, name, 0)
    }

    pub fn with_size(device: &Device, name: &str, bytes: u64) -> Self {
        Self::with_usage(device, name, bytes, BufferUsages::empty())
    }

    /// `usage` is in addition to storage and copies.
    pub fn with_usage(device: &Device, name: &str, bytes: u64, usage: BufferUsages) -> Self {
        let label = format!("motes {name}");
        let usage = usage | BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        Self { buffer: create(device, &label, bytes, usage), label }
    }

    /// The most bytes that one can have on this device.
    pub fn max_bytes(device: &wgpu::Device) -> u64 {
        let limits = device.limits();
        // Shaders count bytes in 32 bits.
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31)
    }

    /// Replaces the buffer with `bytes` of zeros, and returns the old one.
    pub fn replace(&mut self, device: &Device, bytes: u64) -> Owned<Buffer> {
        let new = create(device, &self.label, bytes, self.usage());
        std::mem::replace(&mut self.buffer, new)
    }

    /// Makes it at least `bytes` long. Growing loses the contents.
    pub fn grow(&mut self, device: &Device, bytes: u64) -> bool {
        bytes > self.size() && self.set_size(device, bytes)
    }

    /// Makes it exactly `bytes` long. A change of size loses the contents.
    pub fn set_size(&mut self, device: &Device, bytes: u64) -> bool {
        let differs = bytes.max(MIN_BUFFER_BYTES) != self.size();
        if differs {
            self.replace(device, bytes);
        }
        differs
    }

    /// Makes it exactly `bytes` long, and keeps the contents that fit.
    pub fn resize(&mut self, device: &Device, encoder: &mut CommandEncoder, bytes: u64) -> bool {
        let old = self.buffer.clone();
        let differs = self.set_size(device, bytes);
        if differs {
            encoder.copy_buffer_to_buffer(&old, 0, self, 0, old.size().min(self.size()));
        }
        differs
    }

    /// Takes the size and the contents of `other`.
    pub fn copy_from(&mut self, device: &Device, encoder: &mut CommandEncoder, other: &Buffer) {
        self.set_size(device, other.size());
        encoder.copy_buffer_to_buffer(other, 0, self, 0, other.size());
    }

    /// A new buffer with the contents that this one has at this point in the encoder.
    pub fn duplicate(&self, device: &Device, encoder: &mut CommandEncoder) -> Owned<Buffer> {
        let copy = create(device, &format!("{} copy", self.label), self.size(), self.usage());
        encoder.copy_buffer_to_buffer(self, 0, &copy, 0, self.size());
        copy
    }
}

fn create(device: &Device, label: &str, bytes: u64, usage: BufferUsages) -> Owned<Buffer> {
    device.own(device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size: bytes.max(MIN_BUFFER_BYTES),
        usage,
        mapped_at_creation: false,
    }))
}

/// A buffer that starts with `contents`.
pub(crate) fn filled(
    device: &Device,
    label: &str,
    contents: &[u8],
    usage: BufferUsages,
) -> Owned<Buffer> {
    let descriptor = wgpu::util::BufferInitDescriptor { label: Some(label), contents, usage };
    device.own(device.create_buffer_init(&descriptor))
}

/// A storage buffer that starts with `contents`.
pub(crate) fn storage(device: &Device, label: &str, contents: &[u8]) -> Owned<Buffer> {
    // A binding cannot be empty.
    let contents = if contents.is_empty() { &[0; 16] } else { contents };
    filled(device, label, contents, BufferUsages::STORAGE | BufferUsages::COPY_DST)
}

/// A uniform buffer that starts with `contents`.
pub(crate) fn uniform(device: &Device, label: &str, contents: &[u8]) -> Owned<Buffer> {
    filled(device, label, contents, BufferUsages::UNIFORM | BufferUsages::COPY_DST)
}
