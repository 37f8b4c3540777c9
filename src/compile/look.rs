//! A renderer becomes a checked material, and the geometry that it is drawn on.

use super::billboard::Billboard;
use super::{
    Contract, Fault, Figure, Ray, Sprite, Strip, at_most, bounded, constants::Constants,
    fault::in_range, model, technique::Technique,
};
use crate::diagnostics::suggestion;
use crate::effect::{
    Address, Blend, BlendFactor, BlendOperation, ColourSpace, Mapping, Material, Pass, Renderer,
    Soft, Sorting,
};
use crate::formats::assets;
use crate::limits;

#[derive(Debug)]
pub(crate) struct Look {
    /// Every texture of it has its image.
    pub material: Material,
    /// For each pass, its custom fragment function as it joins a shader.
    pub shaders: Vec<Option<String>>,
    pub layer: i32,
    pub sorting: Sorting,
    pub billboard: Billboard,
    pub geometry: Geometry,
    pub needs_birth_order: bool,
}

#[derive(Debug)]
pub(crate) enum Geometry {
    Sprite(Sprite),
    Strip(Strip),
    Ray(Ray),
    Figure(Figure),
    /// With its first constant.
    Lamp(u32),
}

impl Look {
    pub(super) fn all(
        technique: &Technique,
        constants: &mut Constants,
    ) -> Result<Vec<Self>, Fault> {
        let renderers = &technique.template.renderers;
        at_most("the number of renderers", renderers.len(), limits::PARTS)?;
        let trails = renderers
            .iter()
            .filter(|renderer| matches!(renderer, Renderer::Trail(_) | Renderer::Beam(_)));
        at_most("the number of trails and beams", trails.count(), 1)
            .map_err(|fault| fault.at("renderers"))?;
        let look = |(index, renderer)| {
            Self::new(renderer, technique, constants).map_err(|f| f.within("renderer", index, ""))
        };
        renderers.iter().enumerate().map(look).collect()
    }

    fn new(
        renderer: &Renderer,
        technique: &Technique,
        constants: &mut Constants,
    ) -> Result<Self, Fault> {
        let mut material = renderer
            .material()
            .cloned()
            .unwrap_or(Material { passes: Vec::new(), ..Material::default() });
        at_most("the number of passes", material.passes.len(), limits::PARTS)?;
        material.passes.iter_mut().try_for_each(complete).map_err(|fault| fault.at("material"))?;
        let link = |pass: &Pass| {
            pass.shader.as_ref().map(|own| Contract::FRAGMENT.link(&own.code, "own_")).transpose()
        };
        let shaders = material
            .passes
            .iter()
            .map(link)
            .collect::<Result<_, _>>()
            .map_err(|fault| fault.at("material"))?;
        if let Some(Soft { distance, contrast, .. }) = material.soft {
            bounded("distance", distance, 1e-9..=limits::MAGNITUDE)
                .and(bounded("contrast", contrast.unwrap_or(1.0), 1e-3..=100.0))
                .map_err(|fault| fault.at("soft").at("material"))?;
        }

        let linear = technique.effect.colour_space == ColourSpace::Linear;
        let unused = Billboard::new(&Default::default(), linear)?;
        let (layer, sorting, billboard, geometry) = match renderer {
            Renderer::Billboard(own) => {
                let sprite = Sprite::new(own, technique);
                (own.layer, own.sorting, Billboard::new(own, linear)?, Geometry::Sprite(sprite))
            }
            Renderer::Trail(own) => {
                let strip = Strip::new(own, constants)?;
                if matches!(own.mapping, Mapping::Tile(_)) {
                    let layers = material.passes.iter_mut().flat_map(|pass| &mut pass.layers);
                    layers.for_each(|layer| layer.address[0] = Address::Wrap);
                }
                (own.layer, own.sorting, unused, Geometry::Strip(strip))
            }
            Renderer::Beam(own) => {
                (own.layer, own.sorting, unused, Geometry::Ray(Ray::new(own, constants)?))
            }
            Renderer::Model(own) => {
                in_range(own.light.to_array())?;
                let lit = Billboard { direction: own.light, ..unused };
                (own.layer, own.sorting, lit, Geometry::Figure(Figure::new(own, constants)?))
            }
            Renderer::Light(own) => {
                (0, Sorting::None, unused, Geometry::Lamp(model::lamp(own, constants)?))
            }
        };
        let needs_birth_order = matches!(geometry, Geometry::Lamp(_))
            || sorting != Sorting::None
            || material.passes.iter().any(order_shows);
        Ok(Self { material, shaders, layer, sorting, billboard, geometry, needs_birth_order })
    }

    pub fn sprite(&self) -> Option<&Sprite> {
        match &self.geometry {
            Geometry::Sprite(sprite) => Some(sprite),
            _ => None,
        }
    }

    /// vec4s in a particle's record.
    pub fn record_length(&self) -> u32 {
        match &self.geometry {
            Geometry::Sprite(sprite) => 2 + u32::from(sprite.own_axes) + u32::from(sprite.sheet),
            Geometry::Strip(_) | Geometry::Ray(_) => 3 * (self.quads_each() + 1),
            Geometry::Figure(_) => 4,
            Geometry::Lamp(_) => 5,
        }
    }

    /// vec4s that each particle keeps for it.
    pub fn columns(&self) -> u32 {
        match &self.geometry {
            Geometry::Strip(strip) => strip.columns(),
            Geometry::Ray(ray) => 1 + 2 * ray.knots,
            _ => 0,
        }
    }

    /// Whether it belongs to [`Phase::Opaque`](crate::Phase::Opaque).
    pub fn writes_depth(&self) -> bool {
        self.material.passes.iter().any(|pass| pass.depth_write)
    }

    pub fn is_lamp(&self) -> bool {
        matches!(self.geometry, Geometry::Lamp(_))
    }

    /// Whether nothing of it shows while its instance's bounds are out of view. A point's size is in pixels.
    pub fn is_bounded(&self) -> bool {
        !self.is_lamp() && !self.sprite().is_some_and(|sprite| sprite.points)
    }

    /// Quads that are drawn for each particle. A mesh is reported as the faces of its box.
    pub fn quads_each(&self) -> u32 {
        match &self.geometry {
            Geometry::Sprite(_) => 1,
            Geometry::Strip(strip) => strip.quads(),
            Geometry::Ray(ray) => ray.quads,
            Geometry::Figure(_) => 6,
            Geometry::Lamp(_) => 0,
        }
    }

    /// Renderers are drawn in the order of this.
    pub fn precedence(&self) -> (i32, bool) {
        (self.layer, self.material.passes.first().is_some_and(|pass| pass.blend != Blend::REPLACE))
    }
}

/// Checks a pass, and gives its built-in textures their images.
fn complete(pass: &mut Pass) -> Result<(), Fault> {
    at_most("the number of textures in a pass", pass.layers.len(), limits::TEXTURE_LAYERS)?;
    if let Some(shader) = &pass.shader {
        at_most("the count of a shader's `numbers`", shader.numbers.len(), limits::CUSTOM_NUMBERS)?;
        in_range(shader.numbers.iter().copied())?;
    }
    let point = pass.point;
    in_range([pass.alpha_test.1, point.size, point.min, point.max.unwrap_or(0.0)])?;
    in_range(point.attenuation.unwrap_or_default())?;
    in_range(pass.colour.unwrap_or_default().to_array())?;
    for layer in &mut pass.layers {
        in_range(layer.border.to_array().into_iter().chain([layer.period]))?;
        at_most("the number of frames", layer.frames.len(), limits::TEXTURE_FRAMES)?;
        if layer.frames.is_empty() {
            return Err("a texture layer has no frames".into());
        }
        for texture in layer.frames.iter_mut().filter(|texture| texture.image.is_none()) {
            let name = &texture.name;
            texture.image = Some(assets::generated(name).ok_or_else(|| {
                let hint = suggestion(name, assets::generated_names());
                format!("the texture `{name}` has no image, and is not built in{hint}")
            })?);
        }
    }
    Ok(())
}

/// Whether the picture depends on which of two overlapping quads is drawn first.
fn order_shows(pass: &Pass) -> bool {
    use BlendFactor::*;
    use BlendOperation::*;
    let commutes = |blend: Blend| {
        matches!(
            (blend.operation, blend.source, blend.target),
            (Min | Max, ..)
                | (Add | ReverseSubtract, Zero | One | SourceAlpha | SourceColour, One)
                | (Add, TargetColour, Zero)
                | (Add, Zero, SourceColour)
        )
    };
    pass.depth_write || !commutes(pass.blend) || !commutes(pass.alpha_blend)
}
