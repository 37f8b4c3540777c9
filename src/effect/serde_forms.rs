//! The short forms that materials and textures have in a file, and the reader that tells such forms apart by shape.

use std::fmt;

use glam::{Vec3, Vec4};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{
    Blending, Effect, Material, Modifier, Pass, Recolour, Shader, Soft, Texture, Value, record,
};

/// The `version` field of a file, which is always written as the current format version.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub(crate) struct Version(pub u32);

impl Default for Version {
    fn default() -> Self {
        Self(Effect::FORMAT_VERSION)
    }
}

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        let latest = Effect::FORMAT_VERSION;
        match version {
            0 => Err("format versions start at 1".into()),
            _ if version > latest => Err(format!(
                "format version {version} needs a later motes: this one reads {latest}"
            )),
            _ => Ok(Self(version)),
        }
    }
}

impl From<Version> for u32 {
    fn from(version: Version) -> Self {
        version.0
    }
}

record! {
    /// In a file, these fields can stand in for `passes`. They make one pass, which draws a texture
    /// times the particle's colour.
    struct MaterialForm {
        name: String = String::new(),
        /// The texture. The default is `"motes:disc"`.
        texture: Option<Texture> = None,
        /// How the particles are blended with what is behind them. The default is `Add`.
        blend: Option<Blending> = None,
        /// Sets the pass's `lit`, which is `false` by default.
        lit: bool = false,
        /// Sets the pass's `shader`, which is `None` by default.
        shader: Option<Shader> = None,
        passes: Option<Vec<Pass>> = None,
        soft: Option<Soft> = None,
        modifiers: Vec<Modifier> = Vec::new(),
    }
}

impl MaterialForm {
    fn material(self) -> Result<Material, String> {
        let Self { name, texture, blend, lit, shader, passes, soft, modifiers } = self;
        match passes {
            Some(_) if texture.is_some() || blend.is_some() || lit || shader.is_some() => {
                Err("a material has either `passes`, or `texture`, `blend`, `lit` and `shader`"
                    .into())
            }
            Some(passes) => Ok(Material { name, passes, soft, modifiers }),
            None => {
                let mut sprite = Material::sprite(Material::DISC, blend.unwrap_or_default());
                if let Some(texture) = texture {
                    sprite.passes[0].layers[0].frames[0] = texture;
                }
                (sprite.passes[0].lit, sprite.passes[0].shader) = (lit, shader);
                Ok(Material { name, soft, modifiers, ..sprite })
            }
        }
    }
}

record! {
    /// The fields of a texture that is not written as a bare name.
    struct TextureForm {
        name: String = String::new(),
        recolour: Option<Recolour> = None,
    }
}

/// Reads a `T` from whichever form the file has: a number, a string, a colour, a list of values, or the fields of
/// `F`.
pub(super) struct FormVisitor<T, F> {
    pub expected: &'static str,
    pub number: Option<fn(f32) -> T>,
    pub text: Option<fn(&str) -> T>,
    pub colour: Option<fn(Vec4) -> T>,
    pub values: Option<FormReader<Vec<Value>, T>>,
    pub fields: FormReader<F, T>,
}

type FormReader<From, To> = fn(From) -> Result<To, String>;

impl<T, F> FormVisitor<T, F> {
    pub fn new(expected: &'static str, fields: FormReader<F, T>) -> Self {
        Self { expected, number: None, text: None, colour: None, values: None, fields }
    }

    fn unexpected<E: Error>(&self) -> E {
        E::custom(format_args!("expected {}", self.expected))
    }
}

impl<'de, T, F: Deserialize<'de>> Visitor<'de> for FormVisitor<T, F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.expected)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<T, E> {
        self.number.map(|read| read(number as f32)).ok_or_else(|| self.unexpected())
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<T, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<T, E> {
        self.visit_f64(number as f64)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<T, E> {
        self.text.map(|read| read(text)).ok_or_else(|| self.unexpected())
    }

    fn visit_unit<E: Error>(self) -> Result<T, E> {
        Err(self.unexpected())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<T, A::Error> {
        if let Some(read) = self.values {
            return read(Vec::deserialize(SeqAccessDeserializer::new(seq))?).map_err(Error::custom);
        }
        let read = self.colour.ok_or_else(|| self.unexpected())?;
        match Vec::<f32>::deserialize(SeqAccessDeserializer::new(seq))?[..] {
            [r, g, b] => Ok(read(Vec3::new(r, g, b).extend(1.0))),
            [r, g, b, a] => Ok(read(Vec4::new(r, g, b, a))),
            _ => Err(Error::custom("a colour has three or four numbers")),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        (self.fields)(F::deserialize(MapAccessDeserializer::new(map))?).map_err(Error::custom)
    }
}

macro_rules! deserialize_with {
    ($($type:ty: $forms:expr;)*) => {$(
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_any($forms)
            }
        }
    )*};
}

pub(super) use deserialize_with;

deserialize_with! {
    Material: FormVisitor::new("a material such as `(texture: \"smoke.png\", blend: Alpha)`", MaterialForm::material);
    Texture: FormVisitor {
        text: Some(|name| Texture::named(name)),
        ..FormVisitor::new("an image's name in quotes", |TextureForm { name, recolour }| {
            Ok(Texture { recolour, ..Texture::named(name) })
        })
    };
}

impl Serialize for Material {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let named = MaterialForm {
            name: self.name.clone(),
            soft: self.soft,
            modifiers: self.modifiers.clone(),
            ..MaterialForm::default()
        };
        let form = match self.as_sprite() {
            Some((texture, blend)) => {
                let (lit, shader) = (self.passes[0].lit, self.passes[0].shader.clone());
                MaterialForm {
                    texture: Some(texture.clone()),
                    blend: Some(blend),
                    lit,
                    shader,
                    ..named
                }
            }
            None => MaterialForm { passes: Some(self.passes.clone()), ..named },
        };
        form.serialize(serializer)
    }
}

impl Serialize for Texture {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.recolour {
            None => serializer.serialize_str(&self.name),
            recolour => TextureForm { name: self.name.clone(), recolour }.serialize(serializer),
        }
    }
}
