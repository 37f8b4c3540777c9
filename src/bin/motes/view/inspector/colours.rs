//! Colours, which may exceed 1.

use egui::ecolor::{gamma_from_linear, linear_from_gamma};
use egui::{Color32, TextEdit, Ui};
use motes::effect::{Clock, Colour, Gradient, SplitGradient};
use motes::glam::{Vec3, Vec4};

use super::form::{Edit, Form, pick, remembered};
use super::gradient::reader;
use super::plain::{expression, number};

impl Form<'_> {
    pub fn to_linear(self, rgb: Vec3) -> Vec3 {
        if self.context.encoded { rgb.map(linear_from_gamma) } else { rgb }
    }

    /// Shows a picker and a hex code for the hue, a number for the intensity beyond 1, and a number for alpha.
    pub fn colour(self, ui: &mut Ui, colour: &mut Vec4) {
        let mut rgb = colour.truncate();
        self.rgb(ui, &mut rgb);
        *colour = rgb.extend(colour.w);
        ui.add(number(&mut colour.w).range(0.0..=1.0).speed(0.005).prefix("α "))
            .on_hover_text("Alpha");
    }

    pub fn rgb(self, ui: &mut Ui, rgb: &mut Vec3) {
        let mut strength = rgb.max_element().max(1.0);
        let hue = *rgb / strength;
        let mut picked = self.to_linear(hue.max(Vec3::ZERO)).to_array();
        ui.spacing_mut().interact_size.x = 26.0;
        if egui::color_picker::color_edit_button_rgb(ui, &mut picked).changed()
            | hex_code(ui, &mut picked)
        {
            let hue = Vec3::from(picked).map(|channel| {
                if self.context.encoded { gamma_from_linear(channel) } else { channel }
            });
            *rgb = tidy(hue * strength);
        }
        if !self.context.encoded {
            let drag = ui.add(number(&mut strength).range(1.0..=1000.0).prefix("×"));
            if drag.on_hover_text("The intensity. Beyond 1, the colour blooms").changed()
                && hue.max_element() > 0.0
            {
                *rgb = tidy(hue / hue.max_element() * strength);
            }
        }
    }
}

/// Rounds to four decimals, which is short in a file and still tells all hex codes apart.
fn tidy(rgb: Vec3) -> Vec3 {
    (rgb * 1e4).round() / 1e4
}

/// A box for a linear colour's sRGB code, with or without its `#`. Returns whether the user entered another.
fn hex_code(ui: &mut Ui, linear: &mut [f32; 3]) -> bool {
    let [r, g, b] = linear.map(egui::ecolor::gamma_u8_from_linear_f32);
    let code = format!("{r:02x}{g:02x}{b:02x}");
    remembered(ui, &format!("{:?}", ui.next_auto_id()), |ui, typed: &mut Option<String>| {
        let text = TextEdit::singleline(typed.get_or_insert_with(|| code.clone()))
            .font(egui::TextStyle::Monospace);
        let field = ui.add(text.desired_width(62.0)).on_hover_text("The sRGB hex code");
        let entered = typed
            .take_if(|_| !field.has_focus())
            .filter(|typed| field.lost_focus() && *typed != code);
        let colour = entered.and_then(|typed| {
            Color32::from_hex(&format!("#{}", typed.trim().trim_start_matches('#'))).ok()
        });
        colour
            .map(|colour| {
                *linear =
                    [colour.r(), colour.g(), colour.b()].map(egui::ecolor::linear_f32_from_gamma_u8)
            })
            .is_some()
    })
}

impl Edit for Colour {
    fn fresh() -> Self {
        Self::default()
    }

    fn line(&mut self, ui: &mut Ui, form: Form) {
        let (name, [first, last]) = match &*self {
            Self::Fixed(colour) => ("Fixed", [*colour; 2]),
            Self::Random { min, max } => ("Random", [*min, *max]),
            Self::Gradient(gradient) => ("Gradient", [0.0, 1.0].map(reader(gradient))),
            Self::Split(split) => ("Split", [0.0, 1.0].map(reader(&split.merged()))),
            Self::Blend { .. } => ("Blend", [Vec4::ONE; 2]),
            Self::Driven { .. } => ("Driven", [Vec4::ONE; 2]),
            _ => ("Expression", [Vec4::ONE; 2]),
        };
        // A colour may be read at birth, when the Life and Age clocks are 0.
        let gradient = match &*self {
            Self::Gradient(gradient) => gradient.clone(),
            Self::Split(split) => split.merged(),
            _ => Gradient { clock: Clock::Random, keys: vec![(0.0, first), (1.0, last)] },
        };
        match pick(
            ui,
            name,
            ["Fixed", "Random", "Gradient", "Split", "Blend", "Driven", "Expression"],
        ) {
            Some(0) => *self = first.into(),
            Some(1) => *self = Self::Random { min: first, max: last },
            Some(2) => *self = gradient.into(),
            Some(3) => {
                let (colours, alphas) = gradient
                    .keys
                    .iter()
                    .map(|&(at, colour)| ((at, colour.truncate()), (at, colour.w)))
                    .unzip();
                *self = Self::Split(SplitGradient { clock: gradient.clock, colours, alphas });
            }
            Some(4) => {
                *self = Self::Blend { min: Box::new(first.into()), max: Box::new(gradient.into()) }
            }
            Some(5) => {
                *self = Self::Driven { input: "speed".into(), gradient: Box::new(gradient.into()) }
            }
            Some(_) => {
                *self = Self::expression(format!("vec4f{:?}", <(f32, f32, f32, f32)>::from(first)))
            }
            None => {}
        }
        match self {
            Self::Fixed(colour) => form.colour(ui, colour),
            Self::Gradient(gradient) => gradient.line(ui, form),
            Self::Split(split) => split.clock.line(ui, form),

            _ => {}
        }
    }

    fn rows(&mut self, ui: &mut Ui, form: Form) {
        match self {
            Self::Random { min, max } => {
                form.labelled(ui, "min", |ui| form.colour(ui, min));
                form.labelled(ui, "max", |ui| form.colour(ui, max));
            }
            Self::Gradient(gradient) => gradient.rows(ui, form),
            Self::Split(split) => super::gradient::edit_split(ui, form, split),
            Self::Blend { min, max } => {
                form.row(ui, "min", &mut **min);
                form.row(ui, "max", &mut **max);
            }
            Self::Driven { input, gradient } => {
                expression(ui, form, input);
                gradient.rows(ui, form);
            }
            Self::Expression(text) => expression(ui, form, text),
            _ => {}
        }
    }
}
