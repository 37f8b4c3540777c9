//! The host's device, as the engines that share it see it.

use std::ops::Deref;
use std::sync::Arc;

use wgpu::Queue;

use super::deletion::{DeletionQueue, Owned, Resource};
use crate::abi::Tuning;
use crate::error::Error;

/// A `wgpu::Device` that notices when it is lost, and destroys the resources that motes frees.
#[derive(Clone)]
pub(crate) struct Device {
    device: wgpu::Device,
    deletions: DeletionQueue,
    loss: Arc<LossWatch>,
    pub tuning: Tuning,
}

impl Deref for Device {
    type Target = wgpu::Device;

    fn deref(&self) -> &wgpu::Device {
        &self.device
    }
}

impl Device {
    pub fn new(device: &wgpu::Device, queue: &Queue) -> Self {
        let loss = Arc::new(LossWatch::new(device, queue));
        let tuning = match std::env::var("MOTES_TUNING").as_deref() {
            Ok("software") => Tuning::Software,
            Ok("hardware") => Tuning::Hardware,
            _ if device.adapter_info().device_type == wgpu::DeviceType::Cpu => Tuning::Software,
            _ => Tuning::Hardware,
        };
        Self { device: device.clone(), deletions: DeletionQueue::default(), loss, tuning }
    }

    /// Takes charge of a buffer or a texture, so that dropping it frees its memory.
    pub fn own<T: Clone + Into<Resource>>(&self, resource: T) -> Owned<T> {
        self.deletions.own(resource)
    }

    /// A callback for `on_submitted_work_done`. Nothing that is freed from now on is destroyed until the callback
    /// has run or been dropped, so every encoder or pass that uses an [`Owned`] resource needs one.
    pub fn hold_deletions(&self) -> impl FnOnce() + Send + 'static {
        let hold = self.deletions.hold();
        // A browser runs the callback on this thread, but wgpu still asks that it be `Send`.
        #[cfg(target_arch = "wasm32")]
        let hold = send_wrapper::SendWrapper::new(hold);
        move || drop(hold)
    }
}

pub(crate) fn check_device(device: &Device) -> Result<(), Error> {
    if device.loss.is_lost() { Err(Error::DeviceLost) } else { Ok(()) }
}

/// Notices a lost device without taking the host's device-lost callback.
struct LossWatch {
    /// A native device has only one such callback, but its queue refuses a write to this buffer once it is lost.
    #[cfg(not(target_arch = "wasm32"))]
    write: (Queue, wgpu::Buffer),
    /// A browser accepts every call on a lost device, but runs any number of callbacks.
    #[cfg(target_arch = "wasm32")]
    reason: Arc<std::sync::OnceLock<wgpu::DeviceLostReason>>,
}

#[cfg(not(target_arch = "wasm32"))]
impl LossWatch {
    const SIZE: wgpu::BufferSize = wgpu::BufferSize::new(wgpu::COPY_BUFFER_ALIGNMENT).unwrap();

    fn new(device: &wgpu::Device, queue: &Queue) -> Self {
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("motes loss watch"),
            size: Self::SIZE.get(),
            usage: wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        Self { write: (queue.clone(), buffer) }
    }

    fn is_lost(&self) -> bool {
        let (queue, buffer) = &self.write;
        queue.write_buffer_with(buffer, 0, Self::SIZE).is_none()
    }
}

#[cfg(target_arch = "wasm32")]
impl LossWatch {
    fn new(device: &wgpu::Device, _: &Queue) -> Self {
        let watch = Self { reason: Arc::default() };
        let lost = watch.reason.clone();
        device.set_device_lost_callback(move |reason, _| _ = lost.set(reason));
        watch
    }

    fn is_lost(&self) -> bool {
        self.reason.get().is_some()
    }
}
