//! Numbers, vectors and sizes that may vary.

use egui::Ui;
use motes::effect::{Clock, Curve, Ease, Key, Keyframes, Numbers, Size, Value, Vector, Wave};

use super::form::{Edit, Form, pick, remembered};
use super::{curve, model, plain};

const FORMS: [&str; 10] = [
    "Fixed",
    "Random",
    "Linear",
    "Spline",
    "Wave",
    "Parameter",
    "Keys",
    "Blend",
    "Driven",
    "Expression",
];

fn form_of(value: &Value) -> usize {
    match value {
        Value::Random { .. } => 1,
        Value::Linear(_) => 2,
        Value::Spline(_) => 3,
        Value::Wave(_) => 4,
        Value::Parameter(_) => 5,
        Value::Keys(_) => 6,
        Value::Blend { .. } => 7,
        Value::Driven { .. } => 8,
        Value::Expression(_) => 9,
        _ => 0,
    }
}

/// Converts `value` to another of the [`FORMS`], changing it as little as possible.
fn reshaped(value: &Value, form: usize) -> Value {
    let level = value.at(0.5);
    let inner = match value {
        Value::Blend { max: inner, .. } | Value::Driven { curve: inner, .. } => inner,
        _ => value,
    };
    let (curve, shaped) = match curve::keys_of(inner) {
        Some((clock, keys)) => (
            Curve { clock, points: keys.iter().map(|key| (key.at, key.value)).collect() },
            inner.clone(),
        ),
        None => {
            let flat = Curve { clock: Clock::Life, points: vec![(0.0, level), (1.0, level)] };
            (flat.clone(), Value::Linear(flat))
        }
    };
    match form {
        0 => level.into(),
        1 => Value::Random { min: level * 0.75, max: level * 1.25 },
        2 => Value::Linear(curve),
        3 => Value::Spline(curve),
        4 => Value::Wave(Wave {
            clock: Clock::System,
            base: level,
            amplitude: level / 2.0,
            ..Wave::default()
        }),
        5 => Value::parameter("parameter", level, level.min(0.0)..=(level * 2.0).max(1.0)),
        6 if matches!(shaped, Value::Keys(_)) => shaped,
        6 => {
            let keys = curve.points.iter().map(|&(at, value)| Key::new(at, value, Ease::Smooth));
            Value::Keys(Keyframes { clock: curve.clock, keys: keys.collect() })
        }
        7 => Value::Blend { min: shaped.clone().scaled(0.75).into(), max: shaped.into() },
        8 => Value::Driven { input: "speed".into(), curve: shaped.into() },
        _ => Value::expression(format!("{level:?}")),
    }
}

impl Edit for Value {
    fn fresh() -> Self {
        1.0.into()
    }

    fn line(&mut self, ui: &mut Ui, form: Form) {
        if let Some(other) = pick(ui, FORMS[form_of(self)], FORMS) {
            *self = reshaped(self, other);
        }
        match self {
            Self::Fixed(number) => number.line(ui, form),
            Self::Random { min, max } => [min, max].into_iter().for_each(|end| end.line(ui, form)),
            Self::Linear(Curve { clock, .. })
            | Self::Spline(Curve { clock, .. })
            | Self::Keys(Keyframes { clock, .. })
            | Self::Wave(Wave { clock, .. }) => {
                clock.line(ui, form);
            }
            Self::Parameter(parameter) => parameter.name.line(ui, form.naming("parameter")),

            _ => {}
        }
    }

    fn rows(&mut self, ui: &mut Ui, form: Form) {
        match self {
            Self::Linear(_) | Self::Spline(_) | Self::Keys(_) => curve::edit(ui, form, self),
            Self::Blend { min, max } => {
                Form { counterpart: Some(max), ..form }.row(ui, "min", &mut **min);
                Form { counterpart: Some(min), ..form }.row(ui, "max", &mut **max);
            }
            Self::Driven { input, curve } => {
                plain::expression(ui, form, input);
                curve.rows(ui, form);
            }
            Self::Expression(expression) => {
                plain::expression(ui, form, &mut expression.text);
                let form = form.within(&model::EXPRESSION);
                form.row(ui, "min", &mut expression.min);
                form.row(ui, "max", &mut expression.max);
            }
            Self::Wave(wave) => {
                let form = form.within(&model::WAVE);
                form.row(ui, "form", &mut wave.form);
                form.row(ui, "base", &mut wave.base);
                form.row(ui, "amplitude", &mut wave.amplitude);
                form.row(ui, "frequency", &mut wave.frequency);
                form.row(ui, "phase", &mut wave.phase);
            }
            Self::Parameter(parameter) => {
                let form = form.within(&model::PARAMETER);
                form.row(ui, "default", &mut parameter.default);
                form.row(ui, "min", &mut parameter.min);
                form.row(ui, "max", &mut parameter.max);
                form.row(ui, "times", &mut parameter.times);
            }
            _ => {}
        }
    }
}

/// Whether the vector takes a row for each axis, because an axis varies or the user asked for it.
fn is_open(ui: &mut Ui, vector: &Vector) -> bool {
    [&vector.0, &vector.1, &vector.2].iter().any(|value| form_of(value) != 0)
        || remembered(ui, "open", |_, open| *open)
}

impl Edit for Vector {
    fn fresh() -> Self {
        Self::default()
    }

    fn line(&mut self, ui: &mut Ui, form: Form) {
        let is_expression = self.as_expression().is_some();
        if ui
            .selectable_label(is_expression, "ƒ")
            .on_hover_text("Write it as an expression")
            .clicked()
        {
            let [x, y, z] = [&self.0, &self.1, &self.2].map(|value| value.at(0.5));
            *self = match self.as_expression() {
                // What was only numbers stays those numbers.
                Some(text) => motes::ron_options()
                    .from_str(text.trim().trim_start_matches("vec3f"))
                    .unwrap_or_default(),
                None => Self::expression(format!("vec3f({x:?}, {y:?}, {z:?})")),
            };
        }
        if let Self(Value::Fixed(x), Value::Fixed(y), Value::Fixed(z)) = self {
            [x, y, z].into_iter().for_each(|number| number.line(ui, form));
            remembered(ui, "open", |ui, open| {
                ui.toggle_value(open, "…").on_hover_text("Let each of them vary")
            });
        }
    }

    fn rows(&mut self, ui: &mut Ui, form: Form) {
        if let Some(mut text) = self.as_expression().map(str::to_owned) {
            plain::expression(ui, form, &mut text);
            *self = Self::expression(text);
        } else if is_open(ui, self) {
            form.row(ui, "x", &mut self.0);
            form.row(ui, "y", &mut self.1);
            form.row(ui, "z", &mut self.2);
        }
    }
}

impl Edit for Numbers {
    fn fresh() -> Self {
        0.0.into()
    }

    fn line(&mut self, ui: &mut Ui, form: Form) {
        if let Some(last) = pick(ui, &format!("{}D", self.0.len()), ["1D", "2D", "3D", "4D"]) {
            self.0.resize(last + 1, Value::default());
        }
        if let [only] = &mut self.0[..] {
            only.line(ui, form);
        }
    }

    fn rows(&mut self, ui: &mut Ui, form: Form) {
        match &mut self.0[..] {
            [only] => only.rows(ui, form),
            values => ["x", "y", "z", "w"]
                .into_iter()
                .zip(values)
                .for_each(|(name, value)| form.row(ui, name, value)),
        }
    }
}

impl Edit for Size {
    fn fresh() -> Self {
        1.0.into()
    }

    fn line(&mut self, ui: &mut Ui, form: Form) {
        let (sides, width, height) = match self {
            Self::Both(both) => {
                both.line(ui, form);
                ("1D", &*both, &*both)
            }
            Self::Each(width, height) => ("2D", &*width, &*height),
            Self::Solid(width, height, _) => ("3D", &*width, &*height),
            _ => return,
        };
        let hint = "One number for all sides; a width and a height; or a depth too";
        let picked = ui.scope(|ui| pick(ui, sides, ["1D", "2D", "3D"]));
        picked.response.on_hover_text(hint);
        *self = match picked.inner {
            None => return,
            Some(0) => Self::Both(width.clone()),
            Some(1) => Self::Each(width.clone(), height.clone()),
            Some(_) => Self::Solid(width.clone(), height.clone(), width.clone()),
        };
    }

    fn rows(&mut self, ui: &mut Ui, form: Form) {
        let sides = match self {
            Self::Both(both) => return both.rows(ui, form),
            Self::Each(width, height) => vec![width, height],
            Self::Solid(width, height, depth) => vec![width, height, depth],
            _ => return,
        };
        ["width", "height", "depth"]
            .into_iter()
            .zip(sides)
            .for_each(|(name, side)| form.row(ui, name, side));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_curve_keeps_its_points_and_its_clock_in_every_form_of_curve() {
        let curve =
            Curve { clock: Clock::System, points: vec![(0.0, 1.0), (0.3, 4.0), (1.0, 2.0)] };
        let linear = Value::Linear(curve);
        for forms in [[6, 3], [6, 7], [6, 8], [7, 6], [8, 3]] {
            let changed = forms.iter().fold(linear.clone(), |value, &form| reshaped(&value, form));
            assert_eq!(reshaped(&changed, 2), linear, "{forms:?}");
        }
    }
}
