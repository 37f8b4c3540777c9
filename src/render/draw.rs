//! Draws what a view has prepared, or a part of it.

use std::borrow::Cow;
use std::mem::offset_of;
use std::sync::atomic::Ordering;

use wgpu::{BindGroup, BindGroupLayout, Buffer, IndexFormat, RenderPass};

use super::batch::DrawBatch;
use super::material::MaterialPass;
use super::schedule::Schedule;
use super::splat::AccumBuffer;
use super::{Drawable, ParticleRenderer, Selection, Splats, View, ViewResources, shaders};
use crate::abi::{DrawRow, ViewUniform, bytes};
use crate::error::Error;
use crate::gpu::uniform;
use crate::instances::{EffectId, Instance};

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

/// What a call draws.
#[derive(Clone, Copy)]
pub(crate) enum Drawn<'a> {
    /// Every material that has a colour.
    Picture,
    /// The same without splats and decals, which no depth attachment can put in front of a distortion.
    DepthTested,
    /// The materials that distort.
    Distortion,
    /// The large soft quads, to a texture of a reduced resolution.
    Reduced,
    /// The pixels that all other particles touch.
    Marks,
    /// One renderer, with the host's pipeline.
    Host(&'a Expanded),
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
        self.has_host_pipelines.store(true, Ordering::Relaxed);
        Ok(Expanded {
            effect,
            serial,
            wgsl: shaders::for_host(drawable.renderer())?,
            layout: BindGroupLayout::clone(&self.builder.layouts.host),
        })
    }

    /// Whether a selection has any of the renderers that a view has prepared, apart from lights.
    pub fn has_draws(&self, view: &View, selection: Selection) -> bool {
        let mut prepared = view.prepared.iter().filter_map(|serial| self.drawables.get(serial));
        prepared.any(|drawable| selection.has(drawable) && !drawable.renderer().is_light())
    }

    /// `seconds` is the time that animated textures show. Effects that have been removed since `prepare` are left out.
    pub fn draw<'a>(
        &'a self,
        pass: &mut RenderPass,
        view: &'a View,
        selection: Selection,
        drawn: Drawn<'a>,
        seconds: f64,
    ) -> Result<(), Error> {
        selection.check(&view.target)?;
        if selection.depth_range().is_some() && !view.accums.is_empty() {
            return Err(Error::InvalidArgument(
                "the view was told that it would draw no ranges of depths",
            ));
        }
        let only = match drawn {
            Drawn::Host(expanded) => Some(expanded),
            _ => None,
        };
        if only.is_some_and(|only| !self.drawables.contains_key(&only.serial)) {
            return Err(Error::StaleHandle);
        }
        if view.target.splats == Splats::WhereSafe
            && only.is_some_and(|only| view.accums.contains_key(&only.serial))
        {
            return Err(Error::InvalidArgument(
                "the view has splatted this renderer, so call `expanded` before `prepare`",
            ));
        }
        let device = self.builder.pipelines.device();
        pass.on_submitted_work_done(device.hold_deletions());
        // A render pass cannot write to a buffer, so a range of depths takes a copy of the view's uniform.
        let ranged = selection.depth_range().map(|depths| {
            uniform(
                device,
                "motes view",
                bytemuck::bytes_of(&ViewUniform { depths, ..view.camera }),
            )
        });
        // The reduced particles are one picture, so a draw that wants only some of them draws those at full resolution.
        let mut reducible =
            view.prepared.iter().map(|serial| self.drawables.get(serial)).filter(|drawable| {
                drawable.is_none_or(|drawable| drawable.renderer().is_reducible())
            });
        let upsampled = view.reduced.as_ref().filter(|_| {
            matches!(drawn, Drawn::Picture)
                && reducible
                    .all(|drawable| drawable.is_some_and(|drawable| selection.has_whole(drawable)))
        });
        let redrawn =
            upsampled.and_then(|passes| passes.upsample(pass)).unwrap_or(&self.builder.all_redrawn);
        let select = |serial: &u64| {
            let drawable = self.drawables.get(serial).filter(|drawable| selection.has(drawable))?;
            let batches = &view.batches[serial];
            let has_rows =
                |instance| batches.iter().any(|batch| !batch.rows_of(instance).is_empty());
            let (renderer, distorts) =
                (drawable.renderer(), drawable.renderer().material.distorts());
            let is_wanted = match drawn {
                Drawn::Picture | Drawn::Marks => !distorts,
                Drawn::Reduced => renderer.is_reducible(),
                Drawn::DepthTested => !distorts && !renderer.is_decal(),
                Drawn::Distortion => distorts,
                Drawn::Host(only) => only.serial == *serial,
            };
            if !is_wanted || !selection.instance.is_none_or(has_rows) {
                return None;
            }
            let groups = |batch: &'a DrawBatch| match &ranged {
                Some(uniform) => batch
                    .draw_groups(self, drawable, ViewResources { uniform, ..view.resources() })
                    .into(),
                None => Cow::Borrowed(&batch.groups[..]),
            };
            let textures =
                |pass: &MaterialPass| pass.textures(&self.builder, &self.host_textures, seconds);
            let passes = &drawable.targets[view.target_index].passes;
            // The outlines are those of the effect's own texture, as its own material shows it.
            let is_own =
                only.is_none() && !passes.iter().any(|pass| pass.is_hosted(&self.host_textures));
            let quad_indices = match (batches.iter().any(|batch| batch.is_outlined), is_own) {
                (false, _) => &*self.quad_indices.quads,
                (true, false) => self.quad_indices.padded_quads(device),
                (true, true) => self.quad_indices.outlines(device),
            };
            Some(Selected {
                view,
                drawn,
                redrawn,
                drawable,
                instance: selection.instance,
                batches: batches.iter().map(|batch| (batch, groups(batch))).collect(),
                textures: passes.iter().map(textures).collect(),
                accum: view.accums.get(serial).filter(|_| matches!(drawn, Drawn::Picture)),
                quad_indices,
            })
        };
        let selected: Vec<_> = view.prepared.iter().map(select).collect();
        if only.is_some() {
            selected.iter().flatten().for_each(|renderer| renderer.draw_for_host(pass));
            return Ok(());
        }
        if matches!(drawn, Drawn::Marks) {
            selected.iter().flatten().for_each(|renderer| renderer.draw(pass, None));
            return Ok(());
        }
        let Schedule { slices, sequence, turns, .. } = &view.schedule;
        for (renderer, _) in selected.iter().zip(turns).filter(|(_, turns)| turns.is_empty()) {
            renderer.iter().for_each(|renderer| renderer.draw(pass, None));
        }
        let is_sliced = view.order.request.draws_each > 1;
        for slice in 0..*slices {
            for &(nth, turn) in sequence {
                let piece = is_sliced.then(|| slice * turns[nth].len() as u32 + turn);
                selected[nth].iter().for_each(|renderer| renderer.draw(pass, piece));
            }
        }
        Ok(())
    }
}

/// One renderer that a call draws, with its bind groups.
struct Selected<'a> {
    view: &'a View,
    drawn: Drawn<'a>,
    drawable: &'a Drawable,
    instance: Option<Instance>,
    /// Each batch with its [`DrawBatch::groups`].
    batches: Vec<(&'a DrawBatch, Cow<'a, [BindGroup]>)>,
    /// Group 1 for each pass of the material.
    textures: Vec<BindGroup>,
    /// Group 3, which says where a reducible renderer is drawn at full resolution.
    redrawn: &'a BindGroup,
    accum: Option<&'a AccumBuffer>,
    quad_indices: &'a Buffer,
}

impl Selected<'_> {
    /// Draws with the renderer's material. `piece` counts its turns through all slices, and `None` draws all of it.
    fn draw(&self, pass: &mut RenderPass, piece: Option<u32>) {
        let (pipelines, order) = (&self.drawable.targets[self.view.target_index], &self.view.order);
        self.set_indices(pass);
        for (nth, (material_pass, textures)) in
            pipelines.passes.iter().zip(&self.textures).enumerate()
        {
            let pipeline = match self.drawn {
                Drawn::Reduced => material_pass.reduced.as_ref(),
                Drawn::Marks => material_pass.marks.as_ref(),
                _ => Some(&material_pass.pipeline),
            };
            let Some(pipeline) = pipeline else { continue };
            pass.set_pipeline(pipeline);
            pass.set_bind_group(1, textures, &[]);
            if material_pass.reduced.is_some() {
                pass.set_bind_group(3, self.redrawn, &[]);
            }
            if material_pass.is_lit {
                pass.set_bind_group(2, &self.view.lighting.group, &[]);
            }
            self.draw_batches(pass, nth, piece);
        }
        let (Some(accum), Some(splat)) = (self.accum, &pipelines.splat) else { return };
        accum.select(pass, splat);
        match piece.zip(self.batches.first()) {
            Some((piece, (batch, _))) => {
                let row = bytes::<DrawRow>(order.slice_row(batch.row, piece));
                pass.draw_indirect(&order.draws, row + offset_of!(DrawRow, composite) as u64);
            }
            None => pass.draw(0..3, 0..1),
        }
    }

    fn draw_for_host(&self, pass: &mut RenderPass) {
        self.set_indices(pass);
        self.draw_batches(pass, self.textures.len(), None);
    }

    fn set_indices(&self, pass: &mut RenderPass) {
        match &self.drawable.mesh {
            Some(mesh) => pass.set_index_buffer(mesh.indices.slice(..), IndexFormat::Uint32),
            None => pass.set_index_buffer(self.quad_indices.slice(..), IndexFormat::Uint16),
        }
    }

    /// Draws with the pipeline that is set, and each batch's `nth` group.
    fn draw_batches(&self, pass: &mut RenderPass, nth: usize, piece: Option<u32>) {
        let order = &self.view.order;
        for (batch, groups) in &self.batches {
            let row = piece.map_or(batch.row, |piece| order.slice_row(batch.row, piece));
            let rows = self.instance.map_or(row..row + 1, |instance| batch.rows_of(instance));
            for offset in rows.map(bytes::<DrawRow>) {
                pass.set_bind_group(0, &groups[nth], &[offset as u32]);
                pass.draw_indexed_indirect(&order.draws, offset);
            }
        }
    }
}
