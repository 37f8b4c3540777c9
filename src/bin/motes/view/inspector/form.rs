//! How any value of the model is laid out: a label and a line, with perhaps more rows beneath.

use egui::{ComboBox, Label, RichText, Ui};
use motes::Effect;
use motes::effect::{ColourSpace, Value};

use super::derived::explain;
use super::model::Info;
use super::textures::Textures;
use crate::view::editing::{List, links};

/// The width of a label, in points.
const LABEL: f32 = 104.0;
/// The indent of each level, in points.
const INDENT: f32 = 9.0;

/// What the widgets know of the effect as a whole.
pub struct FormContext<'a> {
    pub textures: &'a Textures,
    /// Whether the numbers in colours are sRGB.
    pub encoded: bool,
    /// Why the edited effect cannot be played, if it cannot.
    pub error: Option<&'a str>,
    /// The fields and variants whose strings name a part, each with the names that there are.
    names: [(&'static [&'static str], Vec<String>); 6],
}

impl<'a> FormContext<'a> {
    pub fn new(effect: &Effect, textures: &'a Textures, error: Option<&'a str>) -> Self {
        let in_templates = |list: fn(usize) -> List| {
            (0..effect.templates.len()).flat_map(|at| links::names(effect, list(at))).collect()
        };
        let attributes = effect
            .templates
            .iter()
            .flat_map(|template| &template.attributes)
            .map(|attribute| &attribute.name[..]);
        let attributes = attributes
            .chain(["position", "velocity", "colour", "size", "spin", "mass"])
            .map(String::from);
        let mut names: [(&[&str], Vec<_>); 6] = [
            (&["emitter", "Emitter", "emits", "except"], links::names(effect, List::Emitters)),
            (&["template", "Template", "templates"], links::names(effect, List::Templates)),
            (&["Affector", "Apply"], in_templates(List::Affectors)),
            (&["Trigger"], in_templates(List::Triggers)),
            (&["attribute"], attributes.collect()),
            (
                &["parameter"],
                effect.parameters.iter().map(|declared| declared.name.clone()).collect(),
            ),
        ];
        names.iter_mut().for_each(|(_, names)| names.retain(|name| !name.is_empty()));
        Self { textures, encoded: effect.colour_space == ColourSpace::Encoded, error, names }
    }
}

#[derive(Clone, Copy)]
pub struct Form<'a> {
    pub context: &'a FormContext<'a>,
    /// The names that a string here can be.
    pub suggestions: &'a [String],
    /// Remarks to show under the fields of these names.
    pub notes: &'a [(&'static str, String)],
    /// The columns and rows of the sheet that the renderer's textures are.
    pub sheet: [u32; 2],
    /// For one of a blend's two values, the other.
    pub counterpart: Option<&'a Value>,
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

impl<'a> Form<'a> {
    pub fn new(context: &'a FormContext) -> Self {
        Self {
            context,
            suggestions: &[],
            notes: &[],
            sheet: [1; 2],
            counterpart: None,
            fields: &[],
            depth: 0,
        }
    }

    pub fn row(self, ui: &mut Ui, label: &str, value: &mut dyn Edit) {
        let form = self.naming(label);
        ui.push_id(label, |ui| {
            self.labelled(ui, label, |ui| value.line(ui, form));
            for (_, note) in self.notes.iter().filter(|(name, _)| *name == label) {
                self.labelled(ui, "", |ui| {
                    ui.add(
                        Label::new(RichText::new(note).color(ui.visuals().warn_fg_color))
                            .truncate(),
                    )
                });
            }
            value.rows(ui, form.deeper());
        });
    }

    /// The form for the value of a field or a variant with this name.
    pub fn naming(self, name: &str) -> Self {
        let names = self.context.names.iter().find(|(fields, _)| fields.contains(&name));
        Self { suggestions: names.map_or(&[], |(_, names)| names), ..self }
    }

    /// The form for the fields of the struct or the variant that `info` describes.
    pub fn within(self, info: &Info) -> Self {
        Self { fields: info.children, ..self }
    }

    pub fn deeper(self) -> Self {
        Self { fields: &[], notes: &[], depth: self.depth + 1, ..self }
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
