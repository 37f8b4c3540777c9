//! The window, its surface, and egui on it.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use motes::Gpu;
use motes::glam::Vec3;
use motes::wgpu::{
    self, CurrentSurfaceTexture, FilterMode, SurfaceTexture, TextureFormat, TextureView,
};

use winit::{event::WindowEvent, window::Window};

use crate::framebuffer::{self, ENCODED};

/// A window that the platform has opened, with a device that can draw to it.
pub struct OpenWindow {
    pub window: Arc<Window>,
    pub instance: wgpu::Instance,
    pub surface: wgpu::Surface<'static>,
    pub gpu: Gpu,
}

pub struct Screen {
    pub window: Arc<Window>,
    pub gpu: Gpu,
    /// Makes the surface again if it is lost.
    instance: wgpu::Instance,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    /// Whether the surface must be configured again.
    stale: bool,
    title: String,
    input: egui_winit::State,
    renderer: egui_wgpu::Renderer,
    /// egui's id for the preview's picture.
    picture: egui::TextureId,
}

/// A frame of the panels, ready to be painted.
pub struct UiFrame {
    shapes: Vec<egui::ClippedPrimitive>,
    pixels_per_point: f32,
    unused: Vec<egui::TextureId>,
}

impl Screen {
    pub fn new(OpenWindow { window, instance, surface, gpu }: OpenWindow) -> Result<Self> {
        let config = surface.get_default_config(&gpu.adapter, 1, 1);
        let mut config = config.context("the adapter cannot draw to the window")?;
        // egui blends encoded colours.
        let plain =
            |f: &TextureFormat| matches!(f, TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm);
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        config.format = formats.into_iter().find(plain).unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;

        let context = egui::Context::default();
        context.set_theme(egui::Theme::Dark);
        // A drag elsewhere ends the typing of a value, as a click does.
        context.options_mut(|options| {
            options.input_options.surrender_focus_on = egui::SurrenderFocusOn::Presses
        });
        context.global_style_mut(|style| {
            style.visuals.widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(175);
            style.interaction.selectable_labels = false;
        });
        let scale = Some(window.scale_factor() as f32);
        let input =
            egui_winit::State::new(context, egui::ViewportId::ROOT, &window, scale, None, None);
        let mut renderer = egui_wgpu::Renderer::new(&gpu.device, config.format, Default::default());
        let blank = framebuffer::texture(&gpu.device, ENCODED, [1, 1]);
        let picture = renderer.register_native_texture(&gpu.device, &blank, FilterMode::Nearest);
        window.request_redraw();
        Ok(Self {
            window,
            gpu,
            instance,
            surface,
            config,
            stale: true,
            title: String::new(),
            input,
            renderer,
            picture,
        })
    }

    pub fn take_event(&mut self, event: &WindowEvent) {
        if self.input.on_window_event(&self.window, event).repaint {
            self.window.request_redraw();
        }
    }

    pub fn is_animating(&self) -> bool {
        self.input.egui_ctx().requested_repaint_last_pass()
    }

    pub fn set_title(&mut self, title: String) {
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
    }

    fn size(&self) -> [u32; 2] {
        [self.config.width, self.config.height]
    }

    /// The next texture to draw to, unless this frame has to be skipped.
    pub fn acquire(&mut self) -> Result<Option<SurfaceTexture>> {
        let largest = self.gpu.device.limits().max_texture_dimension_2d;
        let Some(size) = drawable(self.window.inner_size().into(), largest) else {
            return Ok(None);
        };
        if std::mem::take(&mut self.stale) || size != self.size() {
            [self.config.width, self.config.height] = size;
            self.surface.configure(&self.gpu.device, &self.config);
        }
        let texture = self.surface.get_current_texture();
        use CurrentSurfaceTexture::*;
        self.stale = matches!(texture, Suboptimal(_) | Outdated | Lost);
        match texture {
            Success(texture) | Suboptimal(texture) => Ok(Some(texture)),
            Timeout | Occluded | Outdated => Ok(None),
            Lost => {
                let surface = self.instance.create_surface(self.window.clone());
                self.surface =
                    surface.context("the window's surface was lost, and cannot be made again")?;
                Ok(None)
            }
            Validation => bail!("the window's surface cannot be drawn to"),
        }
    }

    pub fn lay_out(&mut self, mut show: impl FnMut(&mut egui::Ui, egui::TextureId)) -> UiFrame {
        let context = self.input.egui_ctx().clone();
        let mut output =
            context.run_ui(self.input.take_egui_input(&self.window), |ui| show(ui, self.picture));
        self.input.handle_platform_output(&self.window, output.platform_output);
        for (id, changes) in output.textures_delta.set.drain() {
            for change in changes {
                self.renderer.update_texture(&self.gpu.device, &self.gpu.queue, id, &change);
            }
        }
        UiFrame {
            shapes: context.tessellate(output.shapes, output.pixels_per_point),
            pixels_per_point: output.pixels_per_point,
            unused: std::mem::take(&mut output.textures_delta.free).into_iter().collect(),
        }
    }

    pub fn present(
        &mut self,
        surface: SurfaceTexture,
        ui_frame: UiFrame,
        picture: Option<&TextureView>,
    ) {
        let Gpu { device, queue, .. } = &self.gpu;
        if let Some(picture) = picture {
            self.renderer.update_egui_texture_from_wgpu_texture(
                device,
                picture,
                FilterMode::Nearest,
                self.picture,
            );
        }
        let UiFrame { shapes, pixels_per_point, unused } = ui_frame;
        let screen = egui_wgpu::ScreenDescriptor { size_in_pixels: self.size(), pixels_per_point };
        self.gpu.submit(|encoder| {
            self.renderer.update_buffers(device, queue, encoder, &shapes, &screen);
            // Over black, the picture's alpha has no effect.
            let view = surface.texture.create_view(&Default::default());
            let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                label: Some("panels"),
                color_attachments: &[framebuffer::attach(&view, Some(Vec3::ZERO))],
                ..Default::default()
            });
            self.renderer.render(&mut pass.forget_lifetime(), &shapes, &screen);
        });
        unused.iter().for_each(|id| self.renderer.free_texture(id));
        self.window.pre_present_notify();
        queue.present(surface);
    }
}

/// The size of the surface for a window, which has none while it is minimised.
fn drawable(window: [u32; 2], largest: u32) -> Option<[u32; 2]> {
    (!window.contains(&0)).then(|| window.map(|side| side.min(largest)))
}

#[test]
fn a_window_with_no_area_is_not_drawn_to() {
    let sizes = [[0, 0], [640, 0], [1, 1], [9000, 2]].map(|size| drawable(size, 8192));
    assert_eq!(sizes, [None, None, Some([1, 1]), Some([8192, 2])]);
}
