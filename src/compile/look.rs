//! A renderer becomes a checked material, and the geometry that it is drawn on.

use super::billboard::Billboard;
use super::{
    Fault, Sprite, Strip, at_most, constants::Constants, fault::in_range, technique::Technique,
};
use crate::effect::{
    Address, Blend, BlendFactor, BlendOperation, ColourSpace, Material, Pass, Renderer, Sorting,
};
use crate::{assets, limits, script::suggestion};

#[derive(Debug)]
pub(crate) struct Look {
    /// Every texture of it has its image.
    pub material: Material,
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
}

impl Look {
    pub(super) fn all(
        technique: &Technique,
        constants: &mut Constants,
    ) -> Result<Vec<Self>, Fault> {
        let renderers = &technique.template.renderers;
        at_most("the number of renderers", renderers.len(), limits::PARTS)?;
        let trails = renderers.iter().filter(|renderer| matches!(renderer, Renderer::Trail(_)));
        at_most("the number of trails", trails.count(), 1)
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
        let mut material = renderer.material().clone();
        at_most("the number of passes", material.passes.len(), limits::PARTS)?;
        material.passes.iter_mut().try_for_each(complete).map_err(|fault| fault.at("material"))?;

        let linear = technique.effect.colour_space == ColourSpace::Linear;
        let (layer, sorting, billboard, geometry) = match renderer {
            Renderer::Billboard(own) => {
                let sprite = Sprite::new(own, technique);
                (own.layer, own.sorting, Billboard::new(own, linear)?, Geometry::Sprite(sprite))
            }
            Renderer::Trail(own) => {
                let strip = Strip::new(own, constants)?;
                if strip.tiles {
                    let layers = material.passes.iter_mut().flat_map(|pass| &mut pass.layers);
                    layers.for_each(|layer| layer.address[0] = Address::Wrap);
                }
                let unused = Billboard::new(&Default::default(), linear)?;
                (own.layer, own.sorting, unused, Geometry::Strip(strip))
            }
        };
        let needs_birth_order = sorting != Sorting::None || material.passes.iter().any(order_shows);
        Ok(Self { material, layer, sorting, billboard, geometry, needs_birth_order })
    }

    pub fn sprite(&self) -> Option<&Sprite> {
        match &self.geometry {
            Geometry::Sprite(sprite) => Some(sprite),
            Geometry::Strip(_) => None,
        }
    }

    /// vec4s in a particle's record.
    pub fn record_length(&self) -> u32 {
        match &self.geometry {
            Geometry::Sprite(sprite) => 2 + u32::from(sprite.own_axes) + u32::from(sprite.sheet),
            Geometry::Strip(strip) => 3 * (strip.quads() + 1),
        }
    }

    /// Quads that are drawn for each particle.
    pub fn quads_each(&self) -> u32 {
        match &self.geometry {
            Geometry::Sprite(_) => 1,
            Geometry::Strip(strip) => strip.quads(),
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
