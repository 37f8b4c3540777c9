//! The short forms that values, colours and materials have in a file. The reader tells them
//! apart by shape: `2`, `(min: 1, max: 3)`, `(clock: Life, linear: [(0, 1), (1, 3)])`.

use std::fmt;

use glam::{Vec3, Vec4};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Blending, Clock, Colour, Curve, Effect, Gradient, Material, Pass, Recolour, Size};
use super::{Parameter, Shader, Soft, Texture, Value, Wave, Waveform, record};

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
    /// Every field that a value or a size can have in a file.
    struct ValueForm {
        parameter: Option<String> = None,
        default: Option<f32> = None,
        min: Option<f32> = None,
        max: Option<f32> = None,
        times: Option<Value> = None,
        clock: Option<Clock> = None,
        linear: Option<Vec<(f32, f32)>> = None,
        spline: Option<Vec<(f32, f32)>> = None,
        wave: Option<Waveform> = None,
        frequency: f32 = 1.0,
        phase: f32 = 0.0,
        base: f32 = 0.0,
        amplitude: f32 = 1.0,
        width: Option<Value> = None,
        height: Option<Value> = None,
        depth: Option<Value> = None,
    }
}

const NUMBER_FORMS: &str = "a number, `(min: 1, max: 2)`, or a curve such as \
                            `(clock: System, linear: [(0, 1), (1, 2)])`";
const NO_CLOCK: &str = "a curve must name its `clock`: Life, Age, System or Random";

impl ValueForm {
    /// Returns the fields that `value` is written with, or `None` if it is a plain number.
    fn of(value: &Value) -> Option<Self> {
        let mut number = Self { clock: value.clock(), ..Self::default() };
        match value {
            Value::Fixed(_) => return None,
            Value::Parameter(parameter) => {
                let Parameter { name, default, min, max, times } = (**parameter).clone();
                number = Self {
                    parameter: Some(name),
                    default: Some(default),
                    min: Some(min),
                    max: Some(max),
                    times: Some(times).filter(|times| *times != 1.0.into()),
                    ..Self::default()
                };
            }
            Value::Random { min, max } => (number.min, number.max) = (Some(*min), Some(*max)),
            Value::Linear(curve) => number.linear = Some(curve.points.clone()),
            Value::Spline(curve) => number.spline = Some(curve.points.clone()),
            &Value::Wave(Wave { form, frequency, phase, base, amplitude, .. }) => {
                number = Self { wave: Some(form), frequency, phase, base, amplitude, ..number };
            }
        }
        Some(number)
    }

    fn parameter(&self, name: &str) -> Result<Value, String> {
        let rest = Self {
            parameter: None,
            default: None,
            min: None,
            max: None,
            times: None,
            ..self.clone()
        };
        let (default, max) = self.default.zip(self.max).filter(|_| rest == Self::default()).ok_or(
            "a `parameter` has a `default` and a `max`, and at most `min` and `times` beside them",
        )?;
        let (min, times) = (self.min.unwrap_or(0.0), self.times.clone().unwrap_or(1.0.into()));
        Ok(Value::Parameter(Parameter { name: name.into(), default, min, max, times }.into()))
    }

    fn value(&self) -> Result<Value, String> {
        if let Some(name) = &self.parameter {
            return self.parameter(name);
        }
        let Self { min, max, frequency, phase, base, amplitude, .. } = *self;
        let clock = || self.clock.ok_or(NO_CLOCK);
        let value = match (min.zip(max), self.linear.clone(), self.spline.clone(), self.wave) {
            (Some((min, max)), ..) => Some(Value::Random { min, max }),
            (_, Some(points), ..) => Some(Value::Linear(Curve { clock: clock()?, points })),
            (_, _, Some(points), _) => Some(Value::Spline(Curve { clock: clock()?, points })),
            (.., Some(form)) => {
                Some(Value::Wave(Wave { clock: clock()?, form, frequency, phase, base, amplitude }))
            }
            _ => None,
        };
        // Comparing as text lets a NaN through, so that the later check of all numbers reports it.
        let uses_every_field =
            |value: &Value| format!("{:?}", Self::of(value)) == format!("{:?}", Some(self));
        value
            .filter(uses_every_field)
            .map(super::migration::value)
            .ok_or(format!("these fields do not make one value: write {NUMBER_FORMS}"))
    }

    fn size(self) -> Result<Size, String> {
        let rest = Self { width: None, height: None, depth: None, ..self.clone() };
        match (self.width, self.height) {
            (None, None) if self.depth.is_none() => rest.value().map(Size::Both),
            (Some(width), Some(height)) if rest == Self::default() => Ok(match self.depth {
                Some(depth) => Size::Solid(width, height, depth),
                None => Size::Each(width, height),
            }),
            _ => Err("give both `width` and `height`, and at most `depth` beside them".into()),
        }
    }
}

/// An RGBA colour whose alpha may be left out of a file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(transparent)]
struct Rgba(Vec4);

record! {
    /// Every field that a random colour or a gradient can have in a file.
    struct ColourForm {
        min: Option<Rgba> = None,
        max: Option<Rgba> = None,
        clock: Option<Clock> = None,
        linear: Option<Vec<(f32, Rgba)>> = None,
    }
}

const GRADIENT_FORM: &str = "a gradient such as `(clock: Life, linear: [(0, (1, 1, 1)), ...])`";

impl ColourForm {
    fn colour(self) -> Result<Colour, String> {
        match self {
            Self { min: Some(min), max: Some(max), clock: None, linear: None } => {
                Ok(Colour::Random { min: min.0, max: max.0 })
            }
            keys => keys.gradient().map(Colour::Gradient),
        }
    }

    fn gradient(self) -> Result<Gradient, String> {
        let Self { min: None, max: None, clock, linear: Some(keys) } = self else {
            return Err(format!("these fields do not make one colour: write {GRADIENT_FORM}"));
        };
        let keys = keys.into_iter().map(|(input, colour)| (input, colour.0)).collect();
        Ok(Gradient { clock: clock.ok_or(NO_CLOCK)?, keys })
    }
}

record! {
    /// In a file, these fields can stand in for `passes`. They make one pass, which draws a texture
    /// times the particle's colour.
    struct MaterialForm {
        name: String = String::new(),
        /// The name of a built-in texture, or of a PNG, JPEG, TGA, BMP or DDS file. The default is
        /// `"motes:disc"`.
        texture: Option<String> = None,
        /// How the particles are blended with what is behind them. The default is `Add`.
        blend: Option<Blending> = None,
        /// Sets the pass's `lit`, which is `false` by default.
        lit: bool = false,
        /// Sets the pass's `shader`, which is `None` by default.
        shader: Option<Shader> = None,
        passes: Option<Vec<Pass>> = None,
        soft: Option<Soft> = None,
    }
}

impl MaterialForm {
    fn material(self) -> Result<Material, String> {
        let Self { name, texture, blend, lit, shader, passes, soft } = self;
        match passes {
            Some(_) if texture.is_some() || blend.is_some() || lit || shader.is_some() => {
                Err("a material has either `passes`, or `texture`, `blend`, `lit` and `shader`"
                    .into())
            }
            Some(passes) => Ok(Material { name, passes, soft }),
            None => {
                let texture = texture.unwrap_or(Material::DISC.into());
                let mut sprite = Material::sprite(texture, blend.unwrap_or_default());
                (sprite.passes[0].lit, sprite.passes[0].shader) = (lit, shader);
                Ok(Material { name, soft, ..sprite })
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

/// Reads a `T` from whichever form the file has: a number, a string, a colour, or the fields of
/// `F`.
struct FormVisitor<T, F> {
    expected: &'static str,
    number: Option<fn(f32) -> T>,
    text: Option<fn(&str) -> T>,
    colour: Option<fn(Vec4) -> T>,
    fields: fn(F) -> Result<T, String>,
}

impl<T, F> FormVisitor<T, F> {
    fn new(expected: &'static str, fields: fn(F) -> Result<T, String>) -> Self {
        Self { expected, number: None, text: None, colour: None, fields }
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

deserialize_with! {
    Value: FormVisitor { number: Some(Value::Fixed), ..FormVisitor::new(NUMBER_FORMS, |n: ValueForm| n.value()) };
    Size: FormVisitor {
        number: Some(Size::from),
        ..FormVisitor::new("a number, `(min: 1, max: 2)`, `(width: 1, height: 2)` or a curve", ValueForm::size)
    };
    Rgba: FormVisitor {
        colour: Some(Rgba),
        ..FormVisitor::new("`(red, green, blue, alpha)`", |_: ColourForm| Err("expected numbers".into()))
    };
    Colour: FormVisitor {
        colour: Some(Colour::Fixed),
        ..FormVisitor::new("`(red, green, blue, alpha)`, `(min: .., max: ..)` or a gradient", ColourForm::colour)
    };
    Gradient: FormVisitor::new(GRADIENT_FORM, ColourForm::gradient);
    Material: FormVisitor::new("a material such as `(texture: \"smoke.png\", blend: Alpha)`", MaterialForm::material);
    Texture: FormVisitor {
        text: Some(|name| Texture::named(name)),
        ..FormVisitor::new("an image's name in quotes", |TextureForm { name, recolour }| {
            Ok(Texture { recolour, ..Texture::named(name) })
        })
    };
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match ValueForm::of(self) {
            Some(number) => number.serialize(serializer),
            None => serializer.serialize_f32(self.bounds().0),
        }
    }
}

impl Serialize for Size {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.clone() {
            Self::Both(value) => value.serialize(serializer),
            Self::Each(width, height) => {
                let (width, height) = (Some(width), Some(height));
                ValueForm { width, height, ..ValueForm::default() }.serialize(serializer)
            }
            Self::Solid(width, height, depth) => {
                let [width, height, depth] = [width, height, depth].map(Some);
                ValueForm { width, height, depth, ..ValueForm::default() }.serialize(serializer)
            }
        }
    }
}

impl Serialize for Colour {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Fixed(colour) => colour.serialize(serializer),
            Self::Gradient(gradient) => gradient.serialize(serializer),
            Self::Random { min, max } => {
                let (min, max) = (Some(Rgba(*min)), Some(Rgba(*max)));
                ColourForm { min, max, ..ColourForm::default() }.serialize(serializer)
            }
        }
    }
}

impl Serialize for Gradient {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let linear = Some(self.keys.iter().map(|&(input, colour)| (input, Rgba(colour))).collect());
        ColourForm { clock: Some(self.clock), linear, ..ColourForm::default() }
            .serialize(serializer)
    }
}

impl Serialize for Material {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let named =
            MaterialForm { name: self.name.clone(), soft: self.soft, ..MaterialForm::default() };
        let form = match self.as_sprite() {
            Some((texture, blend)) => {
                let (lit, shader) = (self.passes[0].lit, self.passes[0].shader.clone());
                MaterialForm {
                    texture: Some(texture.into()),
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
