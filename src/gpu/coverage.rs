//! For tests: records which WGSL functions the GPU really runs in compute kernels.

use std::cell::Cell;

use wgpu::{Buffer, BufferUsages};

use super::{Device, Gpu, NamedBuffer, Readback, rows_in, stage, whole};
use crate::wgsl::functions;

thread_local! {
    /// A word for each of [`functions`], while this thread is recording.
    static CALLED: Cell<Option<&'static Buffer>> = const { Cell::new(None) };
}

/// Makes each function set its word first.
pub(super) fn instrument(mut source: String) -> String {
    if CALLED.get().is_none() {
        return source;
    }
    for (index, (name, _)) in functions().enumerate() {
        if let Some(start) = source.find(&format!("fn {name}(")) {
            let body = start + source[start..].find('{').unwrap() + 1;
            source.insert_str(body, &format!("functions_called[{index}] = 1u;"));
        }
    }
    source + "@group(0) @binding(99) var<storage, read_write> functions_called: array<u32>;"
}

pub(super) fn binding<'a>() -> Option<NamedBuffer<'a>> {
    CALLED.get().map(|buffer| whole("functions_called", buffer))
}

/// The names and modules of the functions that are run by none of the kernels that `work` builds.
pub(crate) fn functions_not_run(
    gpu: &Gpu,
    work: impl FnOnce(),
) -> Vec<(&'static str, &'static str)> {
    let buffer = Box::leak(Box::new(gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 4 * functions().count() as u64,
        usage: BufferUsages::STORAGE | BufferUsages::COPY_SRC,
        mapped_at_creation: false,
    })));
    CALLED.set(Some(buffer));
    work();
    let buffer = CALLED.take().unwrap();
    let readback = gpu.submit(|encoder| {
        let staged = vec![stage(&gpu.device, encoder, buffer)];
        Readback::new(&Device::new(&gpu.device, &gpu.queue), encoder, staged, |bytes| {
            rows_in::<u32>(bytes[0]).collect::<Vec<_>>()
        })
    });
    let words = functions().zip(readback.wait().unwrap());
    words.filter(|(_, called)| *called == 0).map(|(function, _)| function).collect()
}
