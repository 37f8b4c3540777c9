//! Numbers, text, options, lists and tuples.

use std::sync::Arc;

use egui::{DragValue, TextEdit, Ui};
use motes::effect::{Affector, Code, Mesh, PointCloud, Volume};
use motes::glam::{Mat3, Quat, Vec2, Vec3, Vec4};
use motes::limits::MAGNITUDE;

use super::form::{Edit, Form, pick, remembered, width_left};

/// A longer list shows only its length.
const LONGEST_LIST: usize = 64;

/// A widget for a number. A larger number changes faster as it is dragged.
pub fn number(value: &mut f32) -> DragValue<'_> {
    let speed = (value.abs() * 0.01).max(0.002);
    let short = |number: f64, _| {
        let decimals = (3.0 - number.abs().log10().floor()).clamp(0.0, 6.0) as i32;
        ((number * 10f64.powi(decimals)).round() / 10f64.powi(decimals)).to_string()
    };
    let read = |text: &str| {
        text.trim().replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
    };
    let drag = DragValue::new(value)
        .speed(speed)
        .range(-MAGNITUDE..=MAGNITUDE)
        .clamp_existing_to_range(false);
    drag.custom_formatter(short).custom_parser(read).update_while_editing(false)
}

/// Implements [`Edit`] for values that fit on their line.
macro_rules! lines {
    ($($type:ty = $fresh:expr, |$value:ident, $ui:ident, $form:pat_param| $line:expr;)*) => {$(
        impl Edit for $type {
            fn fresh() -> Self {
                $fresh
            }

            fn line(&mut self, $ui: &mut Ui, $form: Form) {
                let $value = self;
                $line;
            }
        }
    )*};
}

lines! {
    f32 = 1.0, |value, ui, _| ui.add(number(value));
    u32 = 1, |value, ui, _| ui.add(DragValue::new(value).speed(0.1).update_while_editing(false));
    i32 = 0, |value, ui, _| ui.add(DragValue::new(value).speed(0.1).update_while_editing(false));
    bool = true, |value, ui, _| ui.checkbox(value, "");

    String = String::new(), |value, ui, form| name(ui, value, form.suggestions);
    Vec2 = Vec2::ZERO, |value, ui, form| value.as_mut().line(ui, form);
    Vec3 = Vec3::Y, |value, ui, form| value.as_mut().line(ui, form);
    Vec4 = Vec4::ONE, |value, ui, form| value.as_mut().line(ui, form);
    Quat = Quat::IDENTITY, |value, ui, form| {
        let mut numbers = value.to_array();
        numbers.line(ui, form);
        *value = Quat::from_array(numbers);
    };
    Mesh = Mesh::named("motes:box"), |value, ui, _| name(ui, &mut value.name, &built_in_meshes());
    Volume = Volume::named("motes:rock"), |value, ui, _| name(ui, &mut value.name, &built_in_meshes());
    PointCloud = String::new().into(), |value, ui, _| text(ui, &mut value.name);
    Code = Code::default(), |value, ui, _| text(ui, &mut value.name);
}

fn built_in_meshes() -> Vec<String> {
    Mesh::built_in_names().map(String::from).collect()
}

/// A text box, with a list of the `known` names if there are any.
fn name(ui: &mut Ui, value: &mut String, known: &[String]) {
    text(ui, value);
    if !known.is_empty()
        && let Some(index) = pick(ui, "", known.iter().map(String::as_str))
    {
        value.clone_from(&known[index]);
    }
}

/// A row with a box for WGSL. It changes `value` with each key, so that the effect is checked as the text is typed.
pub fn expression(ui: &mut Ui, form: Form, value: &mut String) {
    let row = ui.horizontal(|ui| {
        form.indent(ui);
        let width = width_left(ui);
        ui.add(TextEdit::singleline(value).font(egui::TextStyle::Monospace).desired_width(width))
    });
    let field = row.inner;
    if let Some(error) = form.context.error.filter(|_| field.has_focus()) {
        let red = egui::Color32::LIGHT_RED;
        ui.painter().rect_stroke(field.rect, 2.0, (1.5, red), egui::StrokeKind::Outside);
        field.show_tooltip_text(egui::RichText::new(error).color(red));
    }
}

/// A text box that changes `value` only when typing ends, so that a half-typed name is never used.
fn text(ui: &mut Ui, value: &mut String) {
    remembered(ui, &format!("{:?}", ui.next_auto_id()), |ui, typed: &mut Option<String>| {
        let field = ui.add(
            TextEdit::singleline(typed.get_or_insert_with(|| value.clone())).desired_width(140.0),
        );
        if !field.has_focus() {
            let done =
                field.lost_focus() && !ui.input(|input| input.key_pressed(egui::Key::Escape));
            typed.take().filter(|_| done).into_iter().for_each(|typed| *value = typed);
        }
    });
}

impl Edit for Mat3 {
    fn fresh() -> Self {
        Self::IDENTITY
    }

    fn rows(&mut self, ui: &mut Ui, form: Form) {
        ["x", "y", "z"]
            .into_iter()
            .zip(0..)
            .for_each(|(name, axis)| form.row(ui, name, self.col_mut(axis)));
    }
}

/// Shows the rows of one of several items that share a line. An item with no rows takes no room.
fn item_rows(ui: &mut Ui, form: Form, nth: usize, item: &mut dyn Edit) {
    let mut child = ui.new_child(egui::UiBuilder::new().id_salt(nth));
    item.rows(&mut child, form);
    if child.min_rect().height() > 0.0 {
        ui.advance_cursor_after_rect(child.min_rect());
    }
}

impl<T: Edit, const N: usize> Edit for [T; N] {
    fn fresh() -> Self {
        std::array::from_fn(|_| T::fresh())
    }

    fn line(&mut self, ui: &mut Ui, form: Form) {
        self.iter_mut().for_each(|item| item.line(ui, form));
    }

    fn rows(&mut self, ui: &mut Ui, form: Form) {
        self.iter_mut().enumerate().for_each(|(nth, item)| item_rows(ui, form, nth, item));
    }
}

macro_rules! tuples {
    ($(($($type:ident $nth:tt),*))*) => {$(
        impl<$($type: Edit),*> Edit for ($($type),*) {
            fn fresh() -> Self {
                ($($type::fresh()),*)
            }

            fn line(&mut self, ui: &mut Ui, form: Form) {
                $(self.$nth.line(ui, form);)*
            }

            fn rows(&mut self, ui: &mut Ui, form: Form) {
                $(item_rows(ui, form, $nth, &mut self.$nth);)*
            }
        }
    )*};
}

tuples!((A 0, B 1)(A 0, B 1, C 2));

impl Edit for Box<Affector> {
    fn fresh() -> Self {
        Affector::fresh().into()
    }

    fn line(&mut self, ui: &mut Ui, form: Form) {
        (**self).line(ui, form);
    }

    fn rows(&mut self, ui: &mut Ui, form: Form) {
        (**self).rows(ui, form);
    }
}

impl<T: Edit> Edit for Option<T> {
    fn fresh() -> Self {
        None
    }

    fn line(&mut self, ui: &mut Ui, form: Form) {
        if ui.checkbox(&mut self.is_some(), "").changed() {
            *self = self.is_none().then(T::fresh);
        }
        self.iter_mut().for_each(|value| value.line(ui, form));
    }

    fn rows(&mut self, ui: &mut Ui, form: Form) {
        self.iter_mut().for_each(|value| value.rows(ui, form));
    }
}

impl<T: Edit> Edit for Vec<T> {
    fn fresh() -> Self {
        Self::new()
    }

    fn line(&mut self, ui: &mut Ui, _: Form) {
        if self.len() > LONGEST_LIST {
            ui.weak(format!("{} items", self.len()));
        } else if ui.small_button("+").on_hover_text("Add one").clicked() {
            self.push(T::fresh());
        }
    }

    fn rows(&mut self, ui: &mut Ui, form: Form) {
        if self.len() > LONGEST_LIST {
            return;
        }
        let (mut nth, mut raised) = (0, None);
        self.retain_mut(|item| {
            nth += 1;
            let row = ui.push_id(nth, |ui| {
                let removed = form.labelled(ui, &nth.to_string(), |ui| {
                    let removed = ui.small_button("🗙").on_hover_text("Remove it").clicked();
                    if nth > 1 && ui.small_button("⏶").on_hover_text("Move it up").clicked() {
                        raised = Some(nth - 1);
                    }
                    item.line(ui, form);
                    removed
                });
                item.rows(ui, form.deeper());
                removed
            });
            !row.inner
        });
        raised.into_iter().for_each(|at| self.swap(at - 1, at));
    }
}

impl Edit for Arc<[Vec3]> {
    fn fresh() -> Self {
        Arc::new([Vec3::ZERO])
    }

    fn line(&mut self, ui: &mut Ui, form: Form) {
        if self.len() > LONGEST_LIST {
            ui.weak(format!("{} items", self.len()));
            return;
        }
        let mut points = self.to_vec();
        points.line(ui, form);
        *self = points.into();
    }

    fn rows(&mut self, ui: &mut Ui, form: Form) {
        if self.len() > LONGEST_LIST {
            return;
        }
        let mut points = self.to_vec();
        points.rows(ui, form);
        *self = points.into();
    }
}
