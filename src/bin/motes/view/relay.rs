//! Carries the preview's pictures to the window, where the preview has a device of its own.

use anyhow::Result;
use motes::effect::Image;
use motes::{Gpu, Readback, wgpu};

use crate::framebuffer::{ENCODED, texture};

pub struct PictureRelay {
    from: Gpu,
    to: Gpu,
    pending: Option<Readback<Image>>,
    /// The latest picture, on the window's device.
    pub picture: Option<wgpu::TextureView>,
}

impl PictureRelay {
    pub fn new(from: &Gpu, to: &Gpu) -> Self {
        Self { from: from.clone(), to: to.clone(), pending: None, picture: None }
    }

    /// Whether the preview's device is still at work. Until it is done, a call to it could block.
    pub fn is_busy(&self) -> bool {
        self.pending.is_some()
    }

    pub fn request(&mut self, picture: &wgpu::TextureView) -> Result<()> {
        self.pending = Some(self.from.request_image(picture.texture())?);
        Ok(())
    }

    /// Takes in the picture that was asked for, if it has arrived.
    pub fn receive(&mut self) -> Result<()> {
        self.from.device.poll(wgpu::PollType::Poll)?;
        let Some(image) = self.pending.as_mut().map_or(Ok(None), Readback::try_take)? else {
            return Ok(());
        };
        self.pending = None;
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
