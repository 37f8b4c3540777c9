//! Checks a material's passes and modifiers, and gives them their built-in images.

use super::modifiers::{BaseTexture, CompiledModifiers};
use super::{CompileError, Geometry};
use crate::diagnostics::suggestion;
use crate::effect::{Address, Glow, GradientMap, Material, Modifier, Pass, Texture, Value};
use crate::formats::assets;
use crate::limits;
use crate::ops::{FragmentInputs, Values, at_most, in_range};

/// Checks a pass, and gives its built-in textures their images.
pub(super) fn prepare_pass(pass: &mut Pass) -> Result<(), CompileError> {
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
        layer.frames.iter_mut().try_for_each(fill_image)?;
    }
    Ok(())
}

/// Gives a built-in texture its image.
pub(super) fn fill_image(Texture { name, image, .. }: &mut Texture) -> Result<(), CompileError> {
    if image.is_none() {
        *image = Some(assets::generated(name).ok_or_else(|| {
            let hint = suggestion(name, assets::generated_names());
            format!("the texture `{name}` has no image, and is not built in{hint}")
        })?);
    }
    Ok(())
}

/// This also gives the passes the state that the modifiers need.
pub(super) fn compile_modifiers(
    material: &mut Material,
    geometry: &Geometry,
    inputs: &mut FragmentInputs,
    values: &mut Values,
) -> Result<CompiledModifiers, CompileError> {
    let billboard = match geometry {
        Geometry::Billboard(billboard) => Some(billboard),
        _ => None,
    };
    let is_sheet = billboard.is_some_and(|billboard| billboard.sheet && !billboard.points);
    let without_border =
        |address| if address == Address::Border { Address::Clamp } else { address };
    let is_negative = |value: &Value| matches!(value, Value::Fixed(number) if *number < 0.0);
    for (index, modifier) in material.modifiers.iter().enumerate() {
        let refuse = |reason: &str| Err(CompileError::from(reason).within("modifier", index, ""));
        match modifier {
            Modifier::Uv(mapping) => material
                .passes
                .iter_mut()
                .flat_map(|pass| &mut pass.layers)
                .for_each(|layer| layer.address = mapping.address.map(without_border)),
            Modifier::Distort(_) => material.passes.iter_mut().for_each(|pass| {
                *pass = Pass {
                    layers: std::mem::take(&mut pass.layers),
                    shader: pass.shader.take(),
                    cull: pass.cull,
                    ..Pass::default()
                }
            }),
            Modifier::SelfShadow(_) if billboard.is_none() => {
                return refuse("only billboards can shade each other");
            }
            Modifier::MotionVectors(_) if !is_sheet => {
                return refuse("motion vectors need a billboard with a `sheet`");
            }
            Modifier::GradientMap(GradientMap { gradient, .. })
            | Modifier::Glow(Glow { gradient: Some(gradient), .. })
                if gradient.keys.is_empty() =>
            {
                return refuse("the gradient has no keys");
            }
            Modifier::Erode(erosion)
                if is_negative(&erosion.softness) || is_negative(&erosion.edge_width) =>
            {
                return refuse("`softness` and `edge_width` cannot be negative");
            }
            Modifier::Fresnel(fresnel) if is_negative(&fresnel.power) => {
                return refuse("`power` cannot be negative");
            }
            _ => {}
        }
    }
    let first_layer = material.passes.iter().flat_map(|pass| &pass.layers).next();
    let base = BaseTexture {
        address: first_layer.map_or([Address::Wrap; 2], |layer| layer.address),
        is_sheet,
        blends_frames: billboard.is_some_and(|billboard| billboard.blends_frames),
    };
    CompiledModifiers::new(&material.modifiers, base, inputs, values)
}
