//! Loads the images of materials.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use super::AssetCache;
use crate::diagnostics::Severity;
use crate::effect::{Image, Material, Modifier, Pass, Texture};
use crate::formats::assets::{self, Conversion, ImageError};
use crate::formats::report::Report;
use crate::formats::source::Word;
use crate::limits;

impl AssetCache {
    /// Loads the images of a `.ron` file's pass. `word` finds where the file at `referrer` has a name.
    fn load_pass(
        &self,
        pass: &mut Pass,
        holds_data: bool,
        word: impl Fn(&str) -> Word,
        referrer: &Path,
        report: &Report,
    ) {
        for nth in 0..pass.layers.len() {
            let conversion = match &pass.layers[nth] {
                layer if layer.raw || holds_data => Conversion::Raw,
                layer if pass.weighs_by_alpha(layer) => Conversion::StraightSrgb,
                _ => Conversion::Srgb,
            };
            for texture in &mut pass.layers[nth].frames {
                let name = texture.name.clone();
                self.load_texture(texture, conversion, || word(&name), referrer, report);
            }
            assets::fill_missing_images(&mut pass.layers[nth], pass.blend);
        }
    }

    /// Loads the textures of a material's passes and modifiers. One that is missing is replaced.
    pub fn load_material(
        &self,
        material: &mut Material,
        word: impl Fn(&str) -> Word,
        referrer: &Path,
        report: &Report,
    ) {
        let holds_data = material.has_data_layers();
        material
            .passes
            .iter_mut()
            .for_each(|pass| self.load_pass(pass, holds_data, &word, referrer, report));
        for modifier in &mut material.modifiers {
            let conversion = if matches!(modifier, Modifier::Overlay(_)) {
                Conversion::StraightSrgb
            } else {
                Conversion::Raw
            };
            for texture in modifier.textures_mut() {
                let name = texture.name.clone();
                self.load_texture(texture, conversion, || word(&name), referrer, report);
                if texture.image.is_none() && assets::generated(&name).is_none() {
                    texture.image = assets::generated("motes:noise");
                }
            }
        }
    }

    /// Loads a texture's image, unless it is built in and not recoloured. `word` is where the file at `referrer`
    /// names it.
    pub(super) fn load_texture(
        &self,
        texture: &mut Texture,
        conversion: Conversion,
        word: impl Fn() -> Word,
        referrer: &Path,
        report: &Report,
    ) {
        let name = &texture.name;
        let mut image = assets::generated(name);
        if image.is_some() && texture.recolour.is_none() {
            return;
        } else if image.is_none() {
            texture.path = self.locate(name, referrer);
        }
        if let Some(path) = &texture.path {
            // A recolouring says for itself what the stored values mean.
            image = self
                .decode(path, texture.recolour.map_or(conversion, |_| Conversion::Raw))
                .map_err(|error| {
                    let too_large = matches!(error, ImageError::TooLarge(_));
                    let severity = if too_large { Severity::Error } else { Severity::Warning };
                    report.add(
                        severity,
                        &word(),
                        format!("cannot use the image {}: {error}", path.display()),
                    );
                })
                .ok();
        } else if image.is_none() && report.has_room(Severity::Warning) {
            let (word, known) = (word(), assets::generated_names().chain(self.index.names()));
            let hint = self.index.hint(name, known);
            let name = if name == word.text() { word.to_string() } else { format!("`{name}`") };
            report.warn(&word, format!("cannot find the image {name}{hint}"));
        }
        texture.image = match (image, texture.recolour) {
            (Some(image), Some(recolour)) => Some(Arc::new(assets::recolour(&image, recolour))),
            (image, _) => image,
        };
    }

    pub(super) fn decode(
        &self,
        path: &Path,
        conversion: Conversion,
    ) -> Result<Arc<Image>, ImageError> {
        self.images.get((path.to_owned(), conversion), || {
            let bytes = self.index.read(path, limits::IMAGE_BYTES).map_err(|e| match e.kind() {
                ErrorKind::FileTooLarge => ImageError::TooLarge(e.to_string()),
                _ => ImageError::Unreadable(e.to_string()),
            })?;
            assets::decode(path, &bytes, conversion).map(Arc::new)
        })
    }
}
