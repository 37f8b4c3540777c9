//! The short forms that values, colours and materials have in a file. Each is told by its shape:
//! `2`, `(min: 1, max: 3)`, `(clock: Life, linear: [(0, 1), (1, 3)])`.

use std::fmt;

use glam::{Vec3, Vec4};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Blending, Clock, Colour, Curve, Effect, Gradient, Material, Pass, Recolour, Size};
use super::{Parameter, Shader, Soft, Texture, Value, Wave, Waveform, record};

/// Always written as the present version.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub(crate) struct Version;

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        let latest = Effect::FORMAT_VERSION;
        match version {
            0 => Err("format versions start at 1".into()),
            _ if version > latest => Err(format!(
                "format version {version} needs a later motes: this one reads {latest}"
            )),
            _ => Ok(Self),
        }
    }
}

impl From<Version> for u32 {
    fn from(_: Version) -> Self {
        Effect::FORMAT_VERSION
    }
}

record! {
    struct Number {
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

impl Number {
    /// `None` for a plain number.
    fn of(value: &Value) -> Option<Self> {
        let mut number = Self { clock: value.clock(), ..Self::default() };
        match value {
            Value::Fixed(_) => return None,
            Value::Parameter(own) => {
                let Parameter { name, default, min, max, times } = (**own).clone();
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
        // Comparing as text lets a NaN through, to be refused with the other numbers.
        let whole = |value: &Value| format!("{:?}", Self::of(value)) == format!("{:?}", Some(self));
        value
            .filter(whole)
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

/// RGBA, whose alpha may be left out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(transparent)]
struct Rgba(Vec4);

record! {
    struct Colours {
        min: Option<Rgba> = None,
        max: Option<Rgba> = None,
        clock: Option<Clock> = None,
        linear: Option<Vec<(f32, Rgba)>> = None,
    }
}

const GRADIENT_FORM: &str = "a gradient such as `(clock: Life, linear: [(0, (1, 1, 1)), ...])`";

impl Colours {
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
    struct Shading {
        name: String = String::new(),
        texture: Option<String> = None,
        blend: Option<Blending> = None,
        lit: bool = false,
        shader: Option<Shader> = None,
        passes: Option<Vec<Pass>> = None,
        soft: Option<Soft> = None,
    }
}

impl Shading {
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
    struct Picture {
        name: String = String::new(),
        recolour: Option<Recolour> = None,
    }
}

/// The shapes that a `T` may be written in. `F` holds the named fields of the last.
struct Forms<T, F> {
    expected: &'static str,
    number: Option<fn(f32) -> T>,
    text: Option<fn(&str) -> T>,
    colour: Option<fn(Vec4) -> T>,
    fields: fn(F) -> Result<T, String>,
}

impl<T, F> Forms<T, F> {
    fn new(expected: &'static str, fields: fn(F) -> Result<T, String>) -> Self {
        Self { expected, number: None, text: None, colour: None, fields }
    }

    fn refusal<E: Error>(&self) -> E {
        E::custom(format_args!("expected {}", self.expected))
    }
}

impl<'de, T, F: Deserialize<'de>> Visitor<'de> for Forms<T, F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.expected)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<T, E> {
        self.number.map(|read| read(number as f32)).ok_or_else(|| self.refusal())
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<T, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<T, E> {
        self.visit_f64(number as f64)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<T, E> {
        self.text.map(|read| read(text)).ok_or_else(|| self.refusal())
    }

    fn visit_unit<E: Error>(self) -> Result<T, E> {
        Err(self.refusal())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<T, A::Error> {
        let read = self.colour.ok_or_else(|| self.refusal())?;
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

macro_rules! read_as {
    ($($type:ty: $forms:expr;)*) => {$(
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_any($forms)
            }
        }
    )*};
}

read_as! {
    Value: Forms { number: Some(Value::Fixed), ..Forms::new(NUMBER_FORMS, |n: Number| n.value()) };
    Size: Forms {
        number: Some(Size::from),
        ..Forms::new("a number, `(min: 1, max: 2)`, `(width: 1, height: 2)` or a curve", Number::size)
    };
    Rgba: Forms {
        colour: Some(Rgba),
        ..Forms::new("`(red, green, blue, alpha)`", |_: Colours| Err("expected numbers".into()))
    };
    Colour: Forms {
        colour: Some(Colour::Fixed),
        ..Forms::new("`(red, green, blue, alpha)`, `(min: .., max: ..)` or a gradient", Colours::colour)
    };
    Gradient: Forms::new(GRADIENT_FORM, Colours::gradient);
    Material: Forms::new("a material such as `(texture: \"smoke.png\", blend: Alpha)`", Shading::material);
    Texture: Forms {
        text: Some(|name| Texture::named(name)),
        ..Forms::new("an image's name in quotes", |Picture { name, recolour }| {
            Ok(Texture { recolour, ..Texture::named(name) })
        })
    };
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match Number::of(self) {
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
                Number { width, height, ..Number::default() }.serialize(serializer)
            }
            Self::Solid(width, height, depth) => {
                let [width, height, depth] = [width, height, depth].map(Some);
                Number { width, height, depth, ..Number::default() }.serialize(serializer)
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
                Colours { min, max, ..Colours::default() }.serialize(serializer)
            }
        }
    }
}

impl Serialize for Gradient {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let linear = Some(self.keys.iter().map(|&(input, colour)| (input, Rgba(colour))).collect());
        Colours { clock: Some(self.clock), linear, ..Colours::default() }.serialize(serializer)
    }
}

impl Serialize for Material {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let named = Shading { name: self.name.clone(), soft: self.soft, ..Shading::default() };
        let shading = match self.as_sprite() {
            Some((texture, blend)) => {
                let (lit, shader) = (self.passes[0].lit, self.passes[0].shader.clone());
                Shading { texture: Some(texture.into()), blend: Some(blend), lit, shader, ..named }
            }
            None => Shading { passes: Some(self.passes.clone()), ..named },
        };
        shading.serialize(serializer)
    }
}

impl Serialize for Texture {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.recolour {
            None => serializer.serialize_str(&self.name),
            recolour => Picture { name: self.name.clone(), recolour }.serialize(serializer),
        }
    }
}
