//! A material's passes become render pipelines and bind groups.

use std::sync::Arc;

use glam::{Vec4, uvec4};
use wgpu::{BindGroup, BindingResource, Device, RenderPipeline, TextureView};

use super::layouts::{texture_bindings, textures_layout};
use super::mipmaps::MipmapRules;
use super::reduced::steepness;
use super::shaders::Role;
use super::state::{pass_state, sampler};
use super::texture::{GpuImage, HostTextures};
use super::{DrawableBuilder, Target, shaders};
use crate::abi::{PassUniform, RendererUniform};
use crate::compile::{CompiledRenderer, Map};
use crate::effect::{BlendFactor, Compare, Filter, Layer, Pass, Soft};
use crate::error::{Error, check_limit};
use crate::formats::assets::generated_names;
use crate::gpu::{GroupLayout, Owned, uniform};
use crate::limits;

/// The names that shaders have for the results of [`MaterialPass::resources`].
pub(super) const LAYER_NAMES: [&str; 2 * limits::TEXTURE_LAYERS] =
    ["texture_0", "sampler_0", "texture_1", "sampler_1", "texture_2", "sampler_2"];

impl PassUniform {
    fn new(pass: &Pass, soft: Soft, modifiers: &[Vec4]) -> Self {
        let number = |nth: usize| {
            pass.shader.as_ref().and_then(|shader| shader.numbers.get(nth)).copied().unwrap_or(0.0)
        };
        Self {
            soft: Vec4::new(soft.distance, soft.contrast.unwrap_or(0.0), soft.relative.into(), 0.0),
            numbers: std::array::from_fn(|row| {
                Vec4::from([0, 1, 2, 3].map(|lane| number(4 * row + lane)))
            }),
            colour: pass.colour.unwrap_or(Vec4::ONE),
            borders: std::array::from_fn(|i| pass.layers.get(i).map_or(Vec4::ZERO, |l| l.border)),
            attenuation: pass.point.attenuation.unwrap_or_default().into(),
            alpha_reference: pass.alpha_test.1,
            point_size: pass.point.size,
            point_min: pass.point.min,
            point_max: pass.point.max.unwrap_or(f32::MAX),
            steepness: 0.0,
            modifiers: std::array::from_fn(|row| modifiers.get(row).copied().unwrap_or_default()),
        }
    }
}

/// One pass of a material, ready for one target.
pub(super) struct MaterialPass {
    pub pipeline: RenderPipeline,
    /// If the target can reduce its resolution: the pipelines for [`Role::Marks`] and, if the renderer is reducible, for
    /// [`Role::Reduced`]. The first pipeline then has [`Role::Redraws`].
    pub marks: Option<RenderPipeline>,
    pub reduced: Option<RenderPipeline>,
    /// The sample count of the scene's depth, if the pass reads that.
    pub scene_samples: Option<u32>,
    pub uniform: Owned<wgpu::Buffer>,
    /// Whether it reads its view's lights, from group 2.
    pub is_lit: bool,
    /// Its own layers, and then the modifiers' textures.
    layers: Vec<GpuLayer>,
    own_layers: usize,
    layout: GroupLayout,
    /// The bind group of the textures, unless one of them is animated.
    still_group: Option<BindGroup>,
}

impl Target {
    fn draw_config(&self, renderer: &CompiledRenderer) -> shaders::DrawConfig {
        shaders::DrawConfig {
            output: self.output,
            // A render pass cannot both write a depth texture and read it.
            scene_samples: self
                .scene_samples
                .filter(|_| renderer.reads_scene_depth && !renderer.writes_depth()),
            multisampled: self.samples > 1,
            fog: self.fog,
            depth_ranges: self.depth_ranges,
            cascades: self.cascades,
            linear: self.is_linear(),
            clamps: !self.is_float(),
            role: Role::Plain,
        }
    }
}

impl MaterialPass {
    /// Builds the `nth` pass of a renderer's material.
    pub fn new(
        builder: &DrawableBuilder,
        renderer: &CompiledRenderer,
        nth: usize,
        target: &Target,
    ) -> Result<Self, Error> {
        let (material, layouts) = (&renderer.material, &builder.layouts);
        let (pass, custom) = (&material.passes[nth], renderer.shaders[nth].as_deref());
        let (config, maps) = (target.draw_config(renderer), &renderer.modifiers.maps);
        let (scene_samples, is_lit) = (config.scene_samples, config.lights(renderer, pass));
        let layout = textures_layout(builder.pipelines.device(), pass.layers.len(), maps.len());
        let build = |role| {
            let mut groups = vec![
                Some(layouts.batch(scene_samples)),
                Some(&layout),
                is_lit.then_some(layouts.lighting(target.cascades)),
            ];
            groups.push((role == Role::Redraws).then_some(&layouts.redrawn));
            groups.truncate(groups.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
            let source =
                shaders::draw(renderer, (pass, custom), shaders::DrawConfig { role, ..config });
            builder.pipelines.render_pipeline(
                &source,
                &pass_state(pass, renderer, target, role),
                &groups,
            )
        };
        let is_reducible = target.can_reduce() && renderer.is_reducible();
        let contents = PassUniform {
            steepness: if is_reducible { steepness(renderer, pass) } else { 0.0 },
            ..PassUniform::new(pass, material.soft.unwrap_or_default(), &renderer.modifiers.rows)
        };
        let linear = target.is_linear();
        let layers = pass.layers.iter().map(|layer| {
            GpuLayer::new(builder, renderer, pass, layer, linear && !material.has_data_layers())
        });
        let label = format!("motes material {}", material.name);
        let mut built = Self {
            still_group: None,
            pipeline: build(if is_reducible { Role::Redraws } else { Role::Plain })?,
            marks: (target.can_reduce() && !material.distorts())
                .then(|| build(Role::Marks))
                .transpose()?,
            reduced: is_reducible.then(|| build(Role::Reduced)).transpose()?,
            scene_samples,
            uniform: uniform(builder.pipelines.device(), &label, bytemuck::bytes_of(&contents)),
            layers: layers
                .chain(maps.iter().map(|map| GpuLayer::of_map(builder, renderer, map, linear)))
                .collect(),
            own_layers: pass.layers.len(),
            is_lit,
            layout,
        };
        if built.layers.iter().all(|layer| layer.frames.len() == 1) {
            built.still_group = Some(built.textures(builder, &HostTextures::default(), 0.0));
        }
        Ok(built)
    }

    /// Each layer's texture at a time of `seconds`, and its sampler.
    pub fn resources<'a>(
        &'a self,
        host: &'a HostTextures,
        seconds: f64,
    ) -> impl Iterator<Item = BindingResource<'a>> {
        self.layers.iter().flat_map(move |layer| {
            [
                BindingResource::TextureView(layer.view_at(host, seconds)),
                BindingResource::Sampler(&layer.sampler),
            ]
        })
    }

    /// The bind group of the textures, as they are at a time of `seconds`.
    pub fn textures(
        &self,
        builder: &DrawableBuilder,
        host: &HostTextures,
        seconds: f64,
    ) -> BindGroup {
        self.still_group.clone().filter(|_| !self.is_hosted(host)).unwrap_or_else(|| {
            let bindings = texture_bindings(self.own_layers, self.layers.len() - self.own_layers)
                .flat_map(|texture| [texture, texture + 1]);
            let entry = |(resource, binding)| wgpu::BindGroupEntry { binding, resource };
            builder.pipelines.device().create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some("motes textures"),
                layout: &self.layout,
                entries: &Vec::from_iter(self.resources(host, seconds).zip(bindings).map(entry)),
            })
        })
    }

    /// Whether the host has replaced any of its textures.
    pub fn is_hosted(&self, host: &HostTextures) -> bool {
        self.layers.iter().any(|layer| host.get(&layer.frames[0].name).is_some())
    }
}

/// A texture layer, with each frame of its animation.
struct GpuLayer {
    frames: Vec<LayerFrame>,
    sampler: wgpu::Sampler,
    /// Seconds for all the frames.
    period: f64,
}

struct LayerFrame {
    name: String,
    texture: Arc<GpuImage>,
}

impl GpuLayer {
    fn new(
        builder: &DrawableBuilder,
        renderer: &CompiledRenderer,
        pass: &Pass,
        layer: &Layer,
        linear: bool,
    ) -> Self {
        let (test, reference) = pass.alpha_test;
        let cuts_out = matches!(test, Compare::Greater | Compare::GreaterEqual)
            && pass.blend.target == BlendFactor::Zero
            && !layer.raw;
        let rules = MipmapRules {
            least_alpha: cuts_out.then(|| {
                ((reference * 255.0).round() as u8)
                    .saturating_add((test == Compare::Greater).into())
            }),
            linear: linear && !layer.raw,
            weighs_by_alpha: pass.weighs_by_alpha(layer) && !layer.raw,
            ..MipmapRules::default()
        };
        let needs_premultiplied = !layer.raw
            && pass.blend.source == BlendFactor::One
            && pass.blend.target != BlendFactor::Zero
            && !renderer.material.has_data_layers();
        let cells = shaders::stays_in_cell(renderer, layer).then(|| sheet_cells(renderer));
        Self::with_rules(
            builder,
            layer,
            linear,
            cells,
            MipmapRules { premultiplies: needs_premultiplied, ..rules },
        )
    }

    fn of_map(
        builder: &DrawableBuilder,
        renderer: &CompiledRenderer,
        map: &Map,
        linear: bool,
    ) -> Self {
        let linear = linear && map.is_colour;
        let rules =
            MipmapRules { linear, weighs_by_alpha: map.is_colour, ..MipmapRules::default() };
        // A modifier blends a sheet's mipmaps itself.
        let mipmaps =
            map.layer.mipmaps.map(|filter| if map.is_sheet { Filter::Nearest } else { filter });
        Self::with_rules(
            builder,
            &Layer { mipmaps, ..map.layer.clone() },
            linear,
            map.is_sheet.then(|| sheet_cells(renderer)),
            rules,
        )
    }

    /// With `cells`, the layer is read within one of them at a time.
    fn with_rules(
        builder: &DrawableBuilder,
        layer: &Layer,
        linear: bool,
        cells: Option<Vec<Vec4>>,
        mut rules: MipmapRules,
    ) -> Self {
        let needs_premultiplied = rules.premultiplies;
        if let Some(cells) = cells {
            rules.cells = cells;
        }
        let sampler = builder.pipelines.device().create_sampler(&sampler(layer));
        let frames = layer.frames.iter().filter_map(|frame| {
            // A file may have been premultiplied by its author, but a built-in texture never is.
            rules.premultiplies =
                needs_premultiplied && generated_names().any(|name| name == frame.name);
            let texture = builder.textures.get(&frame.name, frame.image.as_ref()?, linear, &rules);
            Some(LayerFrame { name: frame.name.clone(), texture })
        });
        Self { frames: frames.collect(), sampler, period: layer.period.into() }
    }

    fn view_at<'a>(&'a self, host: &'a HostTextures, seconds: f64) -> &'a TextureView {
        let fraction = if self.period > 0.0 { (seconds / self.period).fract() } else { 0.0 };
        let frame =
            &self.frames[(fraction * self.frames.len() as f64) as usize % self.frames.len()];
        host.get(&frame.name).unwrap_or(&frame.texture.view)
    }
}

/// Each cell's `(u, v, width, height)`.
pub(super) fn sheet_cells(renderer: &CompiledRenderer) -> Vec<Vec4> {
    let RendererUniform { columns, rows, cells, .. } = &renderer.billboard;
    if renderer.billboard().is_some_and(|billboard| billboard.lists_cells) {
        return cells[..*columns as usize].to_vec();
    }
    let grid = uvec4(*columns, *rows, *columns, *rows).as_vec4();
    (0..columns * rows)
        .map(|nth| uvec4(nth % columns, nth / columns, 1, 1).as_vec4() / grid)
        .collect()
}

/// Refuses textures that are too large for the device.
pub(super) fn check_textures(device: &Device, renderer: &CompiledRenderer) -> Result<(), Error> {
    let allowed = device.limits().max_texture_dimension_2d.into();
    let maps = renderer.modifiers.maps.iter().map(|map| &map.layer);
    let layers = renderer.material.passes.iter().flat_map(|pass| &pass.layers).chain(maps);
    for texture in layers.flat_map(|layer| &layer.frames) {
        let [width, height] = texture.image.as_ref().map_or([1, 1], |image| image.size());
        let what = || format!("texture `{}`, in pixels along a side,", texture.name);
        check_limit(width.max(height).into(), allowed, what)?;
    }
    Ok(())
}
