//! Uniform buffers for the kernels' tables of constants.
//!
//! A shader declares its table with the greatest length, so that a longer curve needs no other pipeline. Its binding
//! must then be that long too, but only the start of it is read. Bindings therefore overlap, and each table takes
//! only its own rows.

use std::sync::{Arc, Mutex};

use glam::Vec4;
use wgpu::{Buffer, BufferBinding, BufferSize, BufferUsages, Queue};

use super::{Device, Owned};
use crate::abi::UNIFORM_STRIDE;
use crate::error::{Error, check_limit};
use crate::limits;
use crate::sync::lock;

const BINDING_BYTES: u64 = (limits::CONSTANTS * size_of::<Vec4>()) as u64;

/// One table. Its buffer is freed with the last table in it.
#[derive(Clone)]
pub(super) struct ConstantTable {
    buffer: Arc<Owned<Buffer>>,
    offset: u64,
}

impl ConstantTable {
    pub fn binding(&self) -> BufferBinding<'_> {
        BufferBinding {
            buffer: &self.buffer,
            offset: self.offset,
            size: BufferSize::new(BINDING_BYTES),
        }
    }
}

/// Where the next table goes.
#[derive(Default)]
pub(super) struct ConstantAllocator(Mutex<Option<ConstantTable>>);

impl ConstantAllocator {
    pub fn upload(
        &self,
        device: &Device,
        queue: &Queue,
        rows: &[Vec4],
    ) -> Result<ConstantTable, Error> {
        let bytes: &[u8] = bytemuck::cast_slice(rows);
        let what = || "a template's table of constants, in bytes,".into();
        check_limit(bytes.len() as u64, BINDING_BYTES, what)?;
        let mut next = lock(&self.0);
        let table =
            next.take().filter(|table| table.offset <= BINDING_BYTES).unwrap_or_else(|| {
                ConstantTable {
                    buffer: Arc::new(device.own(device.create_buffer(&wgpu::BufferDescriptor {
                        label: Some("motes constants"),
                        size: 2 * BINDING_BYTES,
                        usage: BufferUsages::UNIFORM | BufferUsages::COPY_DST,
                        mapped_at_creation: false,
                    }))),
                    offset: 0,
                }
            });
        queue.write_buffer(&table.buffer, table.offset, bytes);
        let offset = table.offset + (bytes.len() as u64).next_multiple_of(UNIFORM_STRIDE);
        *next = Some(ConstantTable { offset, ..table.clone() });
        Ok(table)
    }
}
