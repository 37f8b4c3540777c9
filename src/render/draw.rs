//! Draws what a view has prepared, or a part of it.

use super::shaders;
use std::ops::{Bound, RangeBounds};

use wgpu::{BindGroupLayout, IndexFormat, RenderPass};

use super::{Drawable, ParticleRenderer, View};
use crate::error::Error;
use crate::instances::{EffectId, Instance};

/// A part of what a view draws. A render pass that has the scene's depth both attached and
/// [set for reading](View::set_scene_depth) must not write it, and so can draw only [`Phase::Blended`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// The materials that write depth.
    Opaque,
    /// The materials that do not write depth.
    Blended,
}

/// What to draw of a view. Each condition narrows it further.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Selection {
    phase: Option<Phase>,
    layers: (Bound<i32>, Bound<i32>),
    effect: Option<EffectId>,
    pub(crate) instance: Option<Instance>,
}

impl Selection {
    /// Everything.
    pub const ALL: Self = Self {
        phase: None,
        layers: (Bound::Unbounded, Bound::Unbounded),
        effect: None,
        instance: None,
    };

    /// Only one phase.
    #[must_use]
    pub fn phase(self, phase: Phase) -> Self {
        Self { phase: Some(phase), ..self }
    }

    /// Only the renderers whose `layer` is in a range.
    #[must_use]
    pub fn layers(self, layers: impl RangeBounds<i32>) -> Self {
        Self { layers: (layers.start_bound().cloned(), layers.end_bound().cloned()), ..self }
    }

    /// Only the instances of one effect.
    #[must_use]
    pub fn effect(self, effect: EffectId) -> Self {
        Self { effect: Some(effect), ..self }
    }

    /// Only one instance. The view's target needs [`with_separate_instances`](crate::Target::with_separate_instances).
    #[must_use]
    pub fn instance(self, instance: Instance) -> Self {
        Self { instance: Some(instance), ..self }
    }

    fn has(&self, drawable: &Drawable) -> bool {
        let renderer = drawable.renderer();
        self.phase.is_none_or(|phase| (phase == Phase::Opaque) == renderer.writes_depth())
            && self.layers.contains(&renderer.layer)
            && self.effect.is_none_or(|effect| Some(effect) == drawable.effect)
    }
}

/// One renderer's quads or meshes, for the host to draw with a pipeline of its own.
/// [`Particles::expanded`](crate::Particles::expanded) makes it.
#[derive(Clone, Debug)]
pub struct Expanded {
    pub(crate) effect: EffectId,
    serial: u64,
    wgsl: String,
    layout: BindGroupLayout,
}

impl Expanded {
    /// WGSL to include in the host's shader. Every name in it begins with `motes_`. It has bind group 0, and
    /// `fn motes_vertex(vertex_index: u32, instance_index: u32) -> motes_Vertex`, whose fields are
    /// `clip: vec4f`, `position: vec3f` and `centre: vec3f` in the world, `colour: vec4f` and `uv: vec2f`.
    pub fn wgsl(&self) -> &str {
        &self.wgsl
    }

    /// The layout of group 0. The pipeline draws a triangle list, and has no vertex buffers.
    pub fn layout(&self) -> &BindGroupLayout {
        &self.layout
    }
}

impl ParticleRenderer {
    pub fn expanded(
        &self,
        effect: EffectId,
        template: usize,
        renderer: usize,
    ) -> Result<Expanded, Error> {
        let wanted = |(_, drawable): &(_, &Drawable)| {
            (drawable.effect, drawable.template.index, drawable.renderer_index)
                == (Some(effect), template, renderer)
                && !drawable.renderer().is_light()
        };
        let (&serial, drawable) =
            self.drawables.iter().find(wanted).ok_or(Error::InvalidArgument(
                "the effect has no such renderer, or it is a light",
            ))?;
        Ok(Expanded {
            effect,
            serial,
            wgsl: shaders::for_host(drawable.renderer())?,
            layout: self.builder.layouts.host.clone(),
        })
    }

    /// With `only`, this draws one renderer with the host's pipeline. `seconds` is the time that animated
    /// textures show. Effects that have been removed since `prepare` are left out.
    pub fn draw(
        &self,
        pass: &mut RenderPass,
        view: &View,
        selection: Selection,
        only: Option<&Expanded>,
        seconds: f64,
    ) -> Result<(), Error> {
        if selection.instance.is_some() && !view.target.separate_instances {
            return Err(Error::InvalidArgument(
                "the view's target was made without `Target::with_separate_instances`",
            ));
        } else if only.is_some_and(|only| !self.drawables.contains_key(&only.serial)) {
            return Err(Error::StaleHandle);
        }
        pass.on_submitted_work_done(self.builder.pipelines.device().hold_deletions());
        for serial in
            view.prepared.iter().filter(|serial| only.is_none_or(|only| only.serial == **serial))
        {
            let Some(drawable) =
                self.drawables.get(serial).filter(|drawable| selection.has(drawable))
            else {
                continue;
            };
            let batches = || {
                view.batches[serial].iter().map(|batch| (batch, batch.rows_of(selection.instance)))
            };
            if batches().all(|(_, rows)| rows.is_empty()) {
                continue;
            }
            match &drawable.mesh {
                Some(mesh) => pass.set_index_buffer(mesh.indices.slice(..), IndexFormat::Uint32),
                None => pass.set_index_buffer(self.quad_indices.slice(..), IndexFormat::Uint16),
            }
            if only.is_some() {
                batches().for_each(|(batch, rows)| batch.draw(pass, None, rows));
                continue;
            }
            let pipelines = &drawable.targets[view.target_index];
            for (nth, material_pass) in pipelines.passes.iter().enumerate() {
                material_pass.select(pass, seconds);
                batches().for_each(|(batch, rows)| batch.draw(pass, Some(nth), rows));
            }
            if let (Some(accum), Some(splat)) = (view.accums.get(serial), &pipelines.splat) {
                accum.composite(pass, splat);
            }
        }
        Ok(())
    }
}
