//! Results that come back from the GPU some time after they were asked for.

use std::sync::mpsc::{Receiver, RecvTimeoutError, TryRecvError, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytemuck::Pod;
use futures_channel::oneshot;
use wgpu::{Buffer, BufferAsyncError, BufferUsages, CommandEncoder};

use super::{Device, Owned};
use crate::error::Error;
use crate::sync::lock;

/// A result that is ready once its encoder has been submitted and the GPU has run it.
#[must_use]
pub struct Readback<T> {
    device: wgpu::Device,
    buffers: Vec<Buffer>,
    /// The same buffers, in a browser. Elsewhere dropping them is enough, and destroying one in every frame would
    /// wait for any thread that is blocked in `Device::poll`.
    owned: Vec<Owned<Buffer>>,
    /// The mutex makes the readback `Sync`.
    mapped: Mutex<MapResults>,
    unmapped: usize,
    /// Closes once every buffer has reported, or its encoder has been dropped.
    reported: oneshot::Receiver<()>,
    decode: Option<DecodeMapped<T>>,
}

type MapResults = Receiver<Result<(), BufferAsyncError>>;
type DecodeMapped<T> = Box<dyn FnOnce(&[&[u8]]) -> T + Send + Sync>;

/// A buffer that can be copied to, and that a [`Readback`] can map.
pub(crate) fn staging(device: &wgpu::Device, size: u64) -> Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("motes readback"),
        size,
        usage: BufferUsages::MAP_READ | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}

/// Copies `source` to a [`staging`] buffer.
pub(crate) fn stage(
    device: &wgpu::Device,
    encoder: &mut CommandEncoder,
    source: &Buffer,
) -> Buffer {
    let staging = staging(device, source.size());
    encoder.copy_buffer_to_buffer(source, 0, &staging, 0, source.size());
    staging
}

/// The rows in mapped bytes, which may not be aligned for them.
pub(crate) fn rows_in<R: Pod>(bytes: &[u8]) -> impl Iterator<Item = R> {
    bytes.chunks_exact(size_of::<R>()).map(bytemuck::pod_read_unaligned)
}

impl<T: 'static> Readback<T> {
    /// Maps staged `buffers` when `encoder` is submitted, to be decoded when all are ready.
    pub(crate) fn new(
        device: &Device,
        encoder: &CommandEncoder,
        buffers: Vec<Buffer>,
        decode: impl FnOnce(&[&[u8]]) -> T + Send + Sync + 'static,
    ) -> Self {
        let ((sender, mapped), (closer, reported)) = (channel(), oneshot::channel());
        let senders = Arc::new((sender, closer));
        for buffer in &buffers {
            let senders = senders.clone();
            // Nobody listens if the readback was dropped.
            let report = move |result| drop(senders.0.send(result));
            encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., report);
        }
        encoder.on_submitted_work_done(device.hold_deletions());
        let owned = buffers.iter().filter(|_| cfg!(target_arch = "wasm32"));
        Self {
            device: wgpu::Device::clone(device),
            owned: owned.map(|buffer| device.own(buffer.clone())).collect(),
            mapped: Mutex::new(mapped),
            unmapped: buffers.len(),
            reported,
            buffers,
            decode: Some(Box::new(decode)),
        }
    }

    pub(crate) fn map<U>(self, f: impl FnOnce(T) -> U + Send + Sync + 'static) -> Readback<U> {
        let Self { device, buffers, owned, mapped, unmapped, reported, decode } = self;
        let decode =
            decode.map(|decode| Box::new(|bytes: &[&[u8]]| f(decode(bytes))) as DecodeMapped<U>);
        Readback { device, buffers, owned, mapped, unmapped, reported, decode }
    }

    /// The result, if it has arrived. This never blocks. Results arrive when the host submits
    /// more work or polls the device.
    ///
    /// # Errors
    /// [`Error::Readback`] if the encoder was dropped, the device was lost, or the result has
    /// been taken already.
    pub fn try_take(&mut self) -> Result<Option<T>, Error> {
        self.take_with(|mapped| mapped.try_recv())
    }

    /// Blocks until the GPU has done all submitted work. For tools and tests, not for frames.
    ///
    /// # Errors
    /// As [`Readback::try_take`], and also if the encoder has not been submitted. [`Error::InvalidArgument`] in a browser.
    pub fn wait(mut self) -> Result<T, Error> {
        check_can_block()?;
        self.device.poll(wgpu::PollType::wait_indefinitely()).map_err(failed)?;
        // Another thread that polls this device may still be running our callbacks.
        let with_timeout = |mapped: &MapResults| {
            mapped.recv_timeout(Duration::from_secs(10)).map_err(|error| match error {
                RecvTimeoutError::Timeout => TryRecvError::Empty,
                RecvTimeoutError::Disconnected => TryRecvError::Disconnected,
            })
        };
        self.take_with(with_timeout)?.ok_or(failed("the encoder was not submitted"))
    }

    /// As [`Readback::wait`], but in a browser it lets the page run until the result has arrived.
    ///
    /// # Errors
    /// As [`Readback::try_take`].
    pub async fn wait_async(mut self) -> Result<T, Error> {
        if CAN_BLOCK {
            return self.wait();
        }
        _ = (&mut self.reported).await;
        self.try_take()?.ok_or(failed("the encoder was not submitted"))
    }

    fn take_with(
        &mut self,
        receive: impl Fn(&MapResults) -> Result<Result<(), BufferAsyncError>, TryRecvError>,
    ) -> Result<Option<T>, Error> {
        while self.unmapped > 0 {
            match receive(&lock(&self.mapped)) {
                Ok(result) => result.map_err(failed)?,
                Err(TryRecvError::Empty) => return Ok(None),
                Err(TryRecvError::Disconnected) => {
                    return Err(failed("the encoder was dropped"));
                }
            }
            self.unmapped -= 1;
        }
        let decode = self.decode.take().ok_or(failed("the result was taken already"))?;
        let (buffers, _owned) =
            (std::mem::take(&mut self.buffers), std::mem::take(&mut self.owned));
        let views: Result<Vec<_>, _> = buffers.iter().map(|b| b.get_mapped_range(..)).collect();
        let views = views.map_err(failed)?;
        Ok(Some(decode(&views.iter().map(|view| &view[..]).collect::<Vec<_>>())))
    }
}

/// A browser delivers results only while no code of the page runs.
pub(super) const CAN_BLOCK: bool = !cfg!(target_arch = "wasm32");

pub(super) fn check_can_block() -> Result<(), Error> {
    CAN_BLOCK.then_some(()).ok_or(Error::InvalidArgument(
        "a browser cannot block, so use the asynchronous form of this method",
    ))
}

pub(super) fn failed(cause: impl ToString) -> Error {
    Error::Readback(cause.to_string())
}
