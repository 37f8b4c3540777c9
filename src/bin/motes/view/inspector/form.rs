//! How any value of the model is laid out: a label and a line, with perhaps more rows beneath.

use egui::{ComboBox, Label, Ui};

use super::derived::explain;
use super::model::Info;

/// The width of a label, in points.
const LABEL: f32 = 104.0;
/// The indent of each level, in points.
const INDENT: f32 = 9.0;

#[derive(Clone, Copy)]
pub struct Form<'a> {
    pub textures: &'a [&'a str],
    /// Whether the numbers in colours are sRGB.
    pub encoded: bool,
    /// The fields of the value that is being shown, which give the labels their tooltips.
    pub fields: &'static [Info],
    pub depth: u8,
}

/// A value that the inspector has widgets for.
pub trait Edit {
    /// The value that a new list item, or an option that is switched on, starts as.
    fn fresh() -> Self
    where
        Self: Sized;
    /// Shows the widgets that go beside the value's label.
    fn line(&mut self, _: &mut Ui, _: Form) {}
    /// Shows the rows that go beneath the label.
    fn rows(&mut self, _: &mut Ui, _: Form) {}
}

impl Form<'_> {
    pub fn row(self, ui: &mut Ui, label: &str, value: &mut dyn Edit) {
        ui.push_id(label, |ui| {
            self.labelled(ui, label, |ui| value.line(ui, self));
            value.rows(ui, self.deeper());
        });
    }

    /// The form for the fields of the struct or the variant that `info` describes.
    pub fn within(self, info: &Info) -> Self {
        Self { fields: info.children, ..self }
    }

    pub fn deeper(self) -> Self {
        Self { fields: &[], depth: self.depth + 1, ..self }
    }

    pub fn indent(self, ui: &mut Ui) -> f32 {
        let indent = f32::from(self.depth) * INDENT;
        ui.add_space(indent);
        indent
    }

    pub fn labelled<R>(self, ui: &mut Ui, label: &str, line: impl FnOnce(&mut Ui) -> R) -> R {
        let row = ui.horizontal(|ui| {
            let width = (LABEL - self.indent(ui)).max(LABEL / 2.0);
            ui.allocate_ui(egui::vec2(width, ui.available_height()), |ui| {
                ui.set_width(width);
                let text = ui.add(Label::new(label.replace('_', " ")).truncate().selectable(false));
                let field = self.fields.iter().find(|field| field.name == label);
                field.map(|field| explain(text, field))
            });
            ui.spacing_mut().item_spacing.x = 3.0;
            line(ui)
        });
        row.inner
    }
}

/// The width from the cursor to the panel's edge, even if a wide row has stretched the panel.
pub fn width_left(ui: &Ui) -> f32 {
    (ui.clip_rect().right() - ui.cursor().left() - 14.0).max(100.0)
}

/// Calls `show` with state that is kept between frames under `name`.
pub fn remembered<T: Clone + Default + Send + Sync + 'static, R>(
    ui: &mut Ui,
    name: &str,
    show: impl FnOnce(&mut Ui, &mut T) -> R,
) -> R {
    let id = ui.scope_id().with(name);
    let mut value = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    let result = show(ui, &mut value);
    ui.data_mut(|data| data.insert_temp(id, value));
    result
}

/// A drop-down list. Returns the index of another label than `current`, if one was picked.
pub fn pick<'a>(
    ui: &mut Ui,
    current: &str,
    labels: impl IntoIterator<Item = &'a str>,
) -> Option<usize> {
    let list =
        ComboBox::from_id_salt(ui.next_auto_id()).selected_text(current).width(0.0).height(420.0);
    let picked = list.show_ui(ui, |ui| {
        let clicked = |(_, label): &(_, &str)| {
            ui.selectable_label(*label == current, *label).clicked() && *label != current
        };
        labels.into_iter().enumerate().filter(clicked).last().map(|(index, _)| index)
    });
    picked.inner.flatten()
}
