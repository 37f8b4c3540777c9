//! Carries the preview's pictures to the window, where the preview has a device of its own.

use anyhow::Result;
use motes::effect::Image;
use motes::{Error, Gpu, wgpu};

use crate::framebuffer::{ENCODED, texture};
use crate::platform::Job;

pub struct PictureRelay {
    from: Gpu,
    to: Gpu,
    /// Reads the picture back. Even submitting that copy waits for the frame before it, so it has a thread.
    reading: Job<Result<Image, Error>>,
    /// The latest picture, on the window's device.
    pub picture: Option<wgpu::TextureView>,
}

impl PictureRelay {
    pub fn new(from: &Gpu, to: &Gpu) -> Self {
        Self { from: from.clone(), to: to.clone(), reading: Job::default(), picture: None }
    }

    /// Whether the preview's device is still at work. Until it is done, a call to it could block.
    pub fn is_busy(&self) -> bool {
        self.reading.is_busy()
    }

    pub fn request(&mut self, picture: &wgpu::TextureView) {
        let (gpu, texture) = (self.from.clone(), picture.texture().clone());
        self.reading = Job::start(move || gpu.read_image(&texture));
    }

    /// Takes in the picture that was asked for, if it has arrived.
    pub fn receive(&mut self) -> Result<()> {
        let Some(image) = self.reading.take(false).transpose()? else { return Ok(()) };
        self.picture.take_if(|old| [old.texture().width(), old.texture().height()] != image.size());
        let target = self
            .picture
            .get_or_insert_with(|| texture(&self.to.device, ENCODED, image.size()))
            .texture();
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(4 * target.width()),
            ..Default::default()
        };
        self.to.queue.write_texture(target.as_image_copy(), image.rgba(), layout, target.size());
        Ok(())
    }
}
