//! A device for programs that have none of their own: tools, tests and examples.

use wgpu::{Adapter, CommandEncoder, Device, DeviceType, DownlevelFlags, Limits, Queue, Surface};

use super::readback::{CAN_BLOCK, Readback, check_can_block, failed, staging};
use crate::effect::Image;
use crate::error::Error;

/// An adapter with its device and queue. A host that has its own device does not need this.
///
/// `WGPU_BACKEND` and `WGPU_ADAPTER_NAME` choose the adapter; otherwise the fastest kind is taken. In a browser, the methods that
/// block return [`Error::InvalidArgument`], and each has a form that does not block.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gpu {
    /// The adapter that was chosen.
    pub adapter: Adapter,
    /// Its device.
    pub device: Device,
    /// Its queue.
    pub queue: Queue,
}

impl Gpu {
    /// Opens a headless device with WebGPU's default limits. This blocks.
    ///
    /// # Errors
    /// [`Error::NoAdapter`], whose message says what to install.
    pub fn open() -> Result<Self, Error> {
        Self::open_with(&Self::instance(), None, |_| Limits::default())
    }

    /// A headless instance with the back ends that the environment allows.
    pub fn instance() -> wgpu::Instance {
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
    }

    /// Opens a device that can present to `surface`, with limits chosen from the adapter's. Its only features are
    /// `TIMESTAMP_QUERY` and `TEXTURE_COMPRESSION_BC`, if the adapter has those. This blocks.
    ///
    /// # Errors
    /// [`Error::NoAdapter`], whose message says what to install.
    pub fn open_with(
        instance: &wgpu::Instance,
        surface: Option<&Surface>,
        limits: impl FnOnce(Limits) -> Limits,
    ) -> Result<Self, Error> {
        check_can_block()?;
        pollster::block_on(Self::open_async(instance, surface, limits))
    }

    /// As [`Gpu::open_with`], without blocking.
    ///
    /// # Errors
    /// [`Error::NoAdapter`].
    pub async fn open_async(
        instance: &wgpu::Instance,
        surface: Option<&Surface<'_>>,
        limits: impl FnOnce(Limits) -> Limits,
    ) -> Result<Self, Error> {
        let adapter = choose(instance, surface).await?;
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("motes"),
            required_features: adapter.features()
                & (wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::TEXTURE_COMPRESSION_BC),
            required_limits: limits(adapter.limits()).or_worse_values_from(&adapter.limits()),
            ..Default::default()
        };
        let (device, queue) = adapter
            .request_device(&descriptor)
            .await
            .map_err(|error| Error::NoAdapter(error.to_string()))?;
        Ok(Self { adapter, device, queue })
    }

    /// Lets `record` fill a new encoder, and submits that.
    pub fn submit<T>(&self, record: impl FnOnce(&mut CommandEncoder) -> T) -> T {
        let descriptor = wgpu::CommandEncoderDescriptor { label: Some("motes") };
        let mut encoder = self.device.create_command_encoder(&descriptor);
        let result = record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        result
    }

    /// Blocks until all submitted work is done.
    ///
    /// # Errors
    /// [`Error::Readback`] if the device was lost.
    pub fn wait(&self) -> Result<(), Error> {
        check_can_block()?;
        let polled = self.device.poll(wgpu::PollType::wait_indefinitely());
        polled.map(drop).map_err(failed)
    }

    /// As [`Gpu::wait`], but in a browser it lets the page run until the work is done.
    ///
    /// # Errors
    /// As [`Gpu::wait`].
    pub async fn wait_async(&self) -> Result<(), Error> {
        if CAN_BLOCK {
            return self.wait();
        }
        let (sender, done) = futures_channel::oneshot::channel();
        self.queue.on_submitted_work_done(move || _ = sender.send(()));
        done.await.map_err(failed)
    }

    /// Reads a texture back, once all submitted work is done. This blocks.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] unless the texture is 8-bit RGBA or BGRA and can be copied from;
    /// [`Error::Readback`] if the device was lost.
    pub fn read_image(&self, texture: &wgpu::Texture) -> Result<Image, Error> {
        self.request_image(texture)?.wait()
    }

    /// As [`Gpu::read_image`], without blocking.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`], as for that.
    pub fn request_image(&self, texture: &wgpu::Texture) -> Result<Readback<Image>, Error> {
        use wgpu::TextureFormat::{Bgra8Unorm, Rgba8Unorm};
        let (format, width, height) =
            (texture.format().remove_srgb_suffix(), texture.width(), texture.height());
        if !matches!(format, Rgba8Unorm | Bgra8Unorm) {
            return Err(Error::InvalidArgument("the texture is not 8-bit RGBA"));
        }
        Ok(self.request_texels(texture)?.map(move |mut rgba| {
            if format == Bgra8Unorm {
                rgba.chunks_mut(4).for_each(|pixel| pixel.swap(0, 2));
            }
            Image::new(width, height, rgba).expect("a texture has at least one texel")
        }))
    }

    /// Reads the bytes of a texture's texels back, in rows from the top. This blocks.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] unless the texture has uncompressed colours and one sample, and can be copied from;
    /// [`Error::Readback`] if the device was lost.
    pub fn read_texels(&self, texture: &wgpu::Texture) -> Result<Vec<u8>, Error> {
        self.request_texels(texture)?.wait()
    }

    fn request_texels(&self, texture: &wgpu::Texture) -> Result<Readback<Vec<u8>>, Error> {
        let format = texture.format();
        let can_copy =
            texture.usage().contains(wgpu::TextureUsages::COPY_SRC) && texture.sample_count() == 1;
        let is_plain = format.has_color_aspect() && !format.is_compressed();
        let Some(texel_bytes) = format.block_copy_size(None).filter(|_| can_copy && is_plain)
        else {
            return Err(Error::InvalidArgument("the texture's texels cannot be copied"));
        };
        let (width, height) = (texture.width(), texture.height());
        let row_bytes = width * texel_bytes;
        let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        Ok(self.submit(|encoder| {
            let buffer = staging(&self.device, u64::from(stride) * u64::from(height));
            let layout =
                wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
            let target = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
            let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
            encoder.copy_texture_to_buffer(texture.as_image_copy(), target, size);
            Readback::new(
                &super::Device::new(&self.device, &self.queue),
                encoder,
                vec![buffer],
                move |buffers| {
                    let rows =
                        buffers[0].chunks(stride as usize).map(|row| &row[..row_bytes as usize]);
                    rows.collect::<Vec<_>>().concat()
                },
            )
        }))
    }
}

async fn choose(
    instance: &wgpu::Instance,
    surface: Option<&Surface<'_>>,
) -> Result<Adapter, Error> {
    let needed = DownlevelFlags::COMPUTE_SHADERS
        | DownlevelFlags::INDIRECT_EXECUTION
        | DownlevelFlags::VERTEX_STORAGE;
    let mut adapters = if cfg!(target_arch = "wasm32") {
        // A browser lists no adapters, and gives its slower one unless it is asked.
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        Vec::from_iter(instance.request_adapter(&options).await)
    } else {
        instance.enumerate_adapters(wgpu::Backends::all()).await
    };
    adapters.retain(|adapter| {
        adapter.get_downlevel_capabilities().flags.contains(needed)
            && surface.is_none_or(|surface| adapter.is_surface_supported(surface))
    });
    adapters.sort_by_key(|adapter| {
        let info = adapter.get_info();
        let kinds = [DeviceType::DiscreteGpu, DeviceType::IntegratedGpu, DeviceType::VirtualGpu];
        let kind = kinds.iter().position(|kind| *kind == info.device_type).unwrap_or(kinds.len());
        (info.device_type == DeviceType::Cpu, info.backend == wgpu::Backend::Gl, kind)
    });

    let wanted = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default();
    let names: Vec<_> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
    match names.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase())) {
        Some(index) => Ok(adapters.swap_remove(index)),
        None if names.is_empty() => Err(Error::NoAdapter("none can run compute shaders".into())),
        None => Err(Error::NoAdapter(format!(
            "WGPU_ADAPTER_NAME is `{wanted}`, which matches none of: {}",
            names.join(", ")
        ))),
    }
}
