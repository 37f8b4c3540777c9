//! The forms that colours have in a file: `(1, 0.5, 0)`, `(min: (1, 0, 0), max: (1, 1, 0))`, a gradient or an expression.

use glam::{Vec3, Vec4};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::serde_forms::{FormVisitor, deserialize_with};
use super::value_forms::NO_CLOCK;
use super::{Clock, Colour, Gradient, Ramp, SplitGradient, record};

/// An RGBA colour whose alpha may be left out of a file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(transparent)]
struct Rgba(Vec4);

/// Reads a colour whose alpha may be left out.
pub(super) fn rgba<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec4, D::Error> {
    Rgba::deserialize(deserializer).map(|colour| colour.0)
}

record! {
    /// Every field that a colour can have in a file.
    struct ColourForm {
        expr: Option<String> = None,
        parameter: Option<String> = None,
        min: Option<Colour> = None,
        max: Option<Colour> = None,
        clock: Option<Clock> = None,
        input: Option<String> = None,
        linear: Option<Vec<(f32, Rgba)>> = None,
        colours: Option<Vec<(f32, Vec3)>> = None,
        alphas: Option<Vec<(f32, f32)>> = None,
    }
}

const GRADIENT_FORM: &str = "a gradient such as `(clock: Life, linear: [(0, (1, 1, 1)), ...])`";

impl ColourForm {
    /// Returns the fields that `colour` is written with, or its numbers if it is fixed.
    fn of(colour: &Colour) -> Result<Self, Vec4> {
        let (blank, clock) = (Self::default(), colour.clock());
        Ok(match colour.clone() {
            Colour::Fixed(colour) => return Err(colour),
            Colour::Random { min, max } => {
                Self { min: Some(min.into()), max: Some(max.into()), ..blank }
            }
            Colour::Blend { min, max } => Self { min: Some(*min), max: Some(*max), ..blank },
            Colour::Gradient(Gradient { keys, .. }) => Self {
                clock,
                linear: Some(
                    keys.into_iter().map(|(input, colour)| (input, Rgba(colour))).collect(),
                ),
                ..blank
            },
            Colour::Split(SplitGradient { colours, alphas, .. }) => {
                Self { clock, colours: Some(colours), alphas: Some(alphas), ..blank }
            }
            Colour::Driven { input, gradient } => {
                Self { input: Some(input), clock: None, ..Self::of(&gradient)? }
            }
            Colour::Expression(text) => Self { expr: Some(text), ..blank },
        })
    }

    fn colour(self) -> Result<Colour, String> {
        let Self { expr, parameter, min, max, clock, input, linear, colours, alphas } = self;
        let is_split = colours.is_some() || alphas.is_some();
        let has_keys = is_split || linear.is_some();
        let has_input = clock.is_some() || input.is_some();
        match (expr, parameter, min, max) {
            (Some(text), None, None, None) | (None, Some(text), None, None)
                if !has_keys && !has_input =>
            {
                Ok(Colour::Expression(text))
            }
            (None, None, Some(min), Some(max)) if !has_keys && !has_input => Ok(match (min, max) {
                (Colour::Fixed(min), Colour::Fixed(max)) => Colour::Random { min, max },
                (min, max) => Colour::Blend { min: min.into(), max: max.into() },
            }),
            (None, None, None, None)
                if is_split != linear.is_some() && (clock.is_none() || input.is_none()) =>
            {
                let clock = clock.or(has_input.then(Clock::default)).ok_or(NO_CLOCK)?;
                let gradient = match linear {
                    Some(keys) => Gradient {
                        clock,
                        keys: keys.into_iter().map(|(input, colour)| (input, colour.0)).collect(),
                    }
                    .into(),
                    None => Colour::Split(SplitGradient {
                        clock,
                        colours: colours.unwrap_or_default(),
                        alphas: alphas.unwrap_or_default(),
                    }),
                };
                Ok(match input {
                    Some(input) => Colour::Driven { input, gradient: gradient.into() },
                    None => gradient,
                })
            }
            _ => Err(format!("these fields do not make one colour: write {GRADIENT_FORM}")),
        }
    }

    fn gradient(self) -> Result<Gradient, String> {
        match self.colour()? {
            Colour::Gradient(gradient) => Ok(gradient),
            _ => Err(format!("expected {GRADIENT_FORM}")),
        }
    }
}

deserialize_with! {
    Rgba: FormVisitor {
        colour: Some(Rgba),
        ..FormVisitor::new("`(red, green, blue, alpha)`", |_: ColourForm| Err("expected numbers".into()))
    };
    Colour: FormVisitor {
        colour: Some(Colour::Fixed),
        ..FormVisitor::new("`(red, green, blue, alpha)`, `(min: .., max: ..)` or a gradient", ColourForm::colour)
    };
    Gradient: FormVisitor::new(GRADIENT_FORM, ColourForm::gradient);
}

impl<'de> Deserialize<'de> for Ramp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let keys = Vec::<(f32, Rgba)>::deserialize(deserializer)?;
        Ok(Self { keys: keys.into_iter().map(|(input, colour)| (input, colour.0)).collect() })
    }
}

impl Serialize for Ramp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.keys.serialize(serializer)
    }
}

impl Serialize for Colour {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match ColourForm::of(self) {
            Ok(form) => form.serialize(serializer),
            Err(fixed) => fixed.serialize(serializer),
        }
    }
}

impl Serialize for Gradient {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Colour::from(self.clone()).serialize(serializer)
    }
}
