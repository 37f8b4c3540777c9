//! Buffers that change their size.

use wgpu::util::DeviceExt;
use wgpu::{Buffer, BufferUsages, CommandEncoder, Device};

use crate::Error;

/// A binding must hold at least one row, and no row is longer than this.
const SMALLEST: u64 = 512;

/// A storage buffer that is replaced when it needs another size. Bind groups must then be remade.
pub(crate) struct Table {
    pub buffer: Buffer,
    label: String,
}

impl Table {
    /// A small table of zeros, which can also be used as `usage`.
    pub fn new(device: &Device, label: impl Into<String>, usage: BufferUsages) -> Self {
        let label = label.into();
        let usage = usage | BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        Self { buffer: create(device, &label, 0, usage), label }
    }

    /// The most bytes that a table can have on this device.
    pub fn largest(device: &Device) -> u64 {
        let limits = device.limits();
        // Shaders count bytes in 32 bits.
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31)
    }

    /// Starts afresh with `bytes` of zeros, and returns the old buffer.
    pub fn replace(&mut self, device: &Device, bytes: u64) -> Buffer {
        let new = create(device, &self.label, bytes, self.buffer.usage());
        std::mem::replace(&mut self.buffer, new)
    }

    /// Makes room for `bytes`, with no care for the contents. Returns whether it had to.
    pub fn make_room(&mut self, device: &Device, bytes: u64) -> bool {
        let short = bytes > self.buffer.size();
        if short {
            self.replace(device, bytes);
        }
        short
    }

    /// Makes it just so large, with no care for the contents. Returns whether it was not.
    pub fn fit(&mut self, device: &Device, bytes: u64) -> bool {
        let differs = bytes.max(SMALLEST) != self.buffer.size();
        if differs {
            self.replace(device, bytes);
        }
        differs
    }

    /// The same, keeping what there is room for.
    pub fn resize(&mut self, device: &Device, encoder: &mut CommandEncoder, bytes: u64) -> bool {
        self.resize_columns(device, encoder, bytes, 1)
    }

    /// The same, for one that is cut into so many equal `columns`, each of which keeps its start.
    pub fn resize_columns(
        &mut self,
        device: &Device,
        encoder: &mut CommandEncoder,
        bytes: u64,
        columns: u64,
    ) -> bool {
        let old = self.buffer.clone();
        if !self.fit(device, bytes) {
            return false;
        }
        let [from, to] = [&old, &self.buffer].map(|buffer| column_bytes(buffer, columns));
        for nth in 0..columns {
            encoder.copy_buffer_to_buffer(&old, nth * from, &self.buffer, nth * to, from.min(to));
        }
        true
    }

    /// Takes the size and the contents of another.
    pub fn copy_from(&mut self, device: &Device, encoder: &mut CommandEncoder, other: &Self) {
        self.fit(device, other.buffer.size());
        encoder.copy_buffer_to_buffer(&other.buffer, 0, &self.buffer, 0, other.buffer.size());
    }

    /// One with its contents, as of this point in the encoder.
    pub fn duplicate(&self, device: &Device, encoder: &mut CommandEncoder) -> Self {
        let mut copy = Self::new(device, format!("{} copy", self.label), BufferUsages::empty());
        copy.copy_from(device, encoder, self);
        copy
    }
}

/// Of each of a table's equal `columns`. Only a new, empty table has any bytes left over.
pub(super) fn column_bytes(buffer: &Buffer, columns: u64) -> u64 {
    buffer.size() / columns / wgpu::COPY_BUFFER_ALIGNMENT * wgpu::COPY_BUFFER_ALIGNMENT
}

fn create(device: &Device, label: &str, bytes: u64, usage: BufferUsages) -> Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size: bytes.max(SMALLEST),
        usage,
        mapped_at_creation: false,
    })
}

/// A storage buffer that starts with `contents`.
pub(crate) fn storage(device: &Device, label: &str, contents: &[u8]) -> Buffer {
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some(label),
        // A binding cannot be empty.
        contents: if contents.is_empty() { &[0; 16] } else { contents },
        usage: BufferUsages::STORAGE | BufferUsages::COPY_DST,
    })
}

/// A uniform buffer that starts with `contents`.
pub(crate) fn uniform(device: &Device, label: &str, contents: &[u8]) -> Buffer {
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some(label),
        contents,
        usage: BufferUsages::UNIFORM | BufferUsages::COPY_DST,
    })
}

/// A lost device can map nothing. Asking it to leaves the host's own callback for the loss in place.
pub(crate) fn check_device(device: &Device) -> Result<(), Error> {
    let descriptor = wgpu::BufferDescriptor {
        label: Some("motes probe"),
        size: 4,
        usage: BufferUsages::MAP_WRITE,
        mapped_at_creation: true,
    };
    device.create_buffer(&descriptor).get_mapped_range(..).map(drop).map_err(|_| Error::DeviceLost)
}
