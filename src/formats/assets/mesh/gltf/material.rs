//! Reads the base colours of a glTF file's materials, for particles to take.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec4, vec2};
use gltf::json::Value;
use gltf::json::mesh::Primitive;

use super::document::GltfDocument;
use crate::effect::Image;
use crate::formats::assets::{Conversion, decode};
use crate::limits;

/// This bounds the time that decoding takes.
const MOST_TEXTURES: usize = 64;

pub(super) struct BaseColour {
    pub factor: Vec4,
    /// An index into the [`BaseTextures`].
    pub texture: Option<u16>,
    /// The set of texture coordinates, and their transform.
    pub set: u32,
    pub transform: Affine2,
}

#[derive(Default)]
pub(super) struct BaseTextures {
    pub images: Vec<Arc<Image>>,
    /// The index in `images` of each of the file's images that has been read.
    known: HashMap<u64, u16>,
}

/// The `KHR_texture_transform` of a reference to a texture.
pub(super) fn texture_transform(texture: &Value) -> Affine2 {
    let settings = &texture["extensions"]["KHR_texture_transform"];
    let pair = |name: &str| {
        Some(vec2(settings[name][0].as_f64()? as f32, settings[name][1].as_f64()? as f32))
    };
    let angle = -settings["rotation"].as_f64().unwrap_or(0.0) as f32;
    Affine2::from_scale_angle_translation(
        pair("scale").unwrap_or(Vec2::ONE),
        angle,
        pair("offset").unwrap_or_default(),
    )
}

/// A primitive's `pbrMetallicRoughness`, which is null if it has none.
pub(super) fn metallic_roughness<'a>(
    document: &'a GltfDocument,
    primitive: &Primitive,
) -> &'a Value {
    let material = primitive.material.and_then(|index| document.json.materials.get(index.value()));
    material.map_or(&Value::Null, |material| &material["pbrMetallicRoughness"])
}

impl BaseTextures {
    pub fn base_colour(
        &mut self,
        document: &GltfDocument,
        primitive: &Primitive,
    ) -> Result<BaseColour, String> {
        let material = metallic_roughness(document, primitive);
        let (factor, reference) = (&material["baseColorFactor"], &material["baseColorTexture"]);
        let texture = reference["index"]
            .as_u64()
            .and_then(|index| document.json.textures.get(index as usize));
        // A texture with no `source` is in a format that only an extension has.
        let source = texture.and_then(|texture| texture["source"].as_u64());
        Ok(BaseColour {
            factor: [0, 1, 2, 3]
                .map(|channel| factor[channel].as_f64().unwrap_or(1.0) as f32)
                .into(),
            texture: source.map(|source| self.read(document, source)).transpose()?,
            set: reference["texCoord"].as_u64().unwrap_or(0) as u32,
            transform: texture_transform(reference),
        })
    }

    fn read(&mut self, document: &GltfDocument, source: u64) -> Result<u16, String> {
        if let Some(index) = self.known.get(&source) {
            return Ok(*index);
        } else if self.images.len() == MOST_TEXTURES {
            return Err(format!(
                "it has more than the limit of {MOST_TEXTURES} base colour textures"
            ));
        }
        let bytes = document.image_bytes(
            document.json.images.get(source as usize).ok_or("a texture lacks its image")?,
        )?;
        let image = decode(Path::new(""), &bytes, Conversion::Raw)
            .map_err(|error| format!("image {source}: {error}"))?;
        self.images.push(image.shrunk(limits::EMITTING_IMAGE_SIDE).into());
        self.known.insert(source, self.images.len() as u16 - 1);
        Ok(self.images.len() as u16 - 1)
    }
}
