//! The engine's views.

use wgpu::{CommandEncoder, RenderPass};

use super::Particles;
use crate::error::Error;
use crate::gpu::check_device;
use crate::instances::{Camera, EffectId};
use crate::render::{Drawn, Expanded, Selection, SimulationRef, Target, View};

/// Drawing.
impl Particles {
    /// Makes a view for render passes with these attachments. This builds pipelines.
    ///
    /// # Errors
    /// [`Error::DeviceLost`], or [`Error::InvalidArgument`] for a target that the device cannot blend to.
    pub fn view(&mut self, target: Target) -> Result<View, Error> {
        check_device(&self.gpu.device)?;
        self.renderer.view(self.controls.instances.engine, target)
    }

    /// Gives one of the host's textures to every material that has a texture called `name`, in the effects that are
    /// added later too. With `None`, those materials show their own again. A name that begins with `host:` needs no file.
    ///
    /// The view must be 2D. It is sampled as it is, with whatever mipmaps it has. Give an sRGB or a floating-point one to a view
    /// that blends in linear light. This builds no pipeline, so it suits any frame, before `prepare`.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] unless its texture is 2D, has one layer and one sample, and can be bound and filtered.
    pub fn set_texture(
        &mut self,
        name: &str,
        view: Option<&wgpu::TextureView>,
    ) -> Result<(), Error> {
        self.renderer.host_textures.set(&self.gpu.device, name, view)
    }

    /// Records the culling, expansion and sorting of the last update's particles, as `camera` sees them.
    ///
    /// # Errors
    /// [`Error::DeviceLost`], [`Error::StaleHandle`] for another engine's view, or [`Error::InvalidArgument`]
    /// for a camera that is not finite, or a scene depth that is not set.
    pub fn prepare(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        camera: &Camera,
    ) -> Result<(), Error> {
        self.check_view(view).and(check_device(&self.gpu.device))?;
        let gpu = &mut self.gpu.record(encoder);
        self.simulation.convert(gpu);
        let sim = SimulationRef::new(&self.simulation, &self.controls);
        self.renderer.prepare(gpu, sim, view, camera, self.seconds)
    }

    /// Draws a view's large soft particles at its [resolution](Target::with_resolution), in passes of its own. Call it after
    /// `prepare`, once the scene's depth and any shadow map are drawn. The next `draw` puts the result into your picture.
    /// It records nothing at full resolution, and without this call everything is drawn at that.
    ///
    /// # Errors
    /// [`Error::DeviceLost`], or [`Error::StaleHandle`] for another engine's view.
    pub fn draw_reduced(&self, encoder: &mut CommandEncoder, view: &mut View) -> Result<(), Error> {
        self.check_view(view).and(check_device(&self.gpu.device))?;
        self.renderer.draw_reduced(encoder, view, self.seconds)
    }

    /// Draws what was last prepared for `view` from far to near, in a pass that matches its [`Target`]. This changes the
    /// pass's pipeline, bind groups and index buffer.
    ///
    /// # Errors
    /// [`Error::StaleHandle`] for another engine's view.
    pub fn draw(&self, pass: &mut RenderPass, view: &View) -> Result<(), Error> {
        self.draw_only(pass, view, Selection::ALL)
    }

    /// As [`Particles::draw`], for a part of the view, so that the host can put its own draws between.
    ///
    /// # Errors
    /// [`Error::StaleHandle`] for another engine's view or an instance that has gone, or
    /// [`Error::InvalidArgument`] for an instance or a range of depths that the view's target does not allow.
    pub fn draw_only(
        &self,
        pass: &mut RenderPass,
        view: &View,
        selection: Selection,
    ) -> Result<(), Error> {
        self.check_selection(view, selection)?;
        self.renderer.draw(pass, view, selection, Drawn::Picture, self.seconds)
    }

    /// Whether a selection has any renderer that was playing when `view` was last prepared. If not, the host need not begin
    /// a pass for it. Only the selection's phase, layers and effect count.
    pub fn has_draws(&self, view: &View, selection: Selection) -> bool {
        self.check_view(view).is_ok() && self.renderer.has_draws(view, selection)
    }

    /// Bends `picture` by the particles that [distort](crate::effect::Modifier::Distort). Call it after the pass in which `view`
    /// was drawn, with that pass's colour, resolved if it is multisampled. It records nothing while no such particles play.
    ///
    /// # Errors
    /// [`Error::DeviceLost`], [`Error::StaleHandle`] for another engine's view, or [`Error::InvalidArgument`]. The picture must have the
    /// target's format, the viewport's size or room for it at the camera's [offset](Camera::offset), one sample, one layer, and the usages `COPY_SRC` and `RENDER_ATTACHMENT`. A target with a depth
    /// attachment needs a [scene depth](Target::with_scene_depth).
    pub fn distort(
        &self,
        encoder: &mut CommandEncoder,
        view: &mut View,
        picture: &wgpu::TextureView,
    ) -> Result<(), Error> {
        self.check_view(view).and(check_device(&self.gpu.device))?;
        self.renderer.distort(encoder, view, picture, self.seconds)
    }

    /// What a host needs to build its own pipeline for the `renderer`-th renderer of an effect's `template`-th
    /// template. To stop motes from drawing it as well, give the renderer a material with no passes. Call this before
    /// `prepare`, which may otherwise [splat](crate::Splats::WhereSafe) the renderer.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], or [`Error::InvalidArgument`] for a light or an index that is too large.
    pub fn expanded(
        &self,
        effect: EffectId,
        template: usize,
        renderer: usize,
    ) -> Result<Expanded, Error> {
        self.controls
            .instances
            .effect(effect)
            .and(self.renderer.expanded(effect, template, renderer))
    }

    /// Draws one renderer with the pipeline that the host has set. This changes bind group 0 and the index buffer.
    ///
    /// # Errors
    /// As [`Particles::draw_only`], and [`Error::StaleHandle`] if its effect has been replaced or removed.
    pub fn draw_expanded(
        &self,
        pass: &mut RenderPass,
        view: &View,
        expanded: &Expanded,
        selection: Selection,
    ) -> Result<(), Error> {
        self.controls
            .instances
            .effect(expanded.effect)
            .and(self.check_selection(view, selection))?;
        self.renderer.draw(pass, view, selection, Drawn::Host(expanded), self.seconds)
    }

    fn check_selection(&self, view: &View, selection: Selection) -> Result<(), Error> {
        selection
            .instance
            .map_or(Ok(()), |instance| self.controls.instances.get(instance).map(drop))
            .and(self.check_view(view))
    }

    pub(super) fn check_view(&self, view: &View) -> Result<(), Error> {
        if view.engine == self.controls.instances.engine { Ok(()) } else { Err(Error::StaleHandle) }
    }
}
