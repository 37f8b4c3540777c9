//! The widgets of the structs and enums that need none of their own.

use egui::{ComboBox, Response, Ui};

use super::form::{Edit, Form, remembered};
use super::model::{Described, Info, Kind};

/// The heading above the variants and fields that only scripts need.
const FOR_SCRIPTS: &str = "For scripts";

impl<T: Described> Edit for T {
    fn fresh() -> Self {
        T::INFO.starting_value()
    }

    fn line(&mut self, ui: &mut Ui, form: Form) {
        if T::INFO.kind != Kind::Enum {
            return;
        }
        let current = self.info();
        let list = ComboBox::from_id_salt(ui.next_auto_id()).selected_text(current.name);
        let list = list.width(0.0).height(420.0).show_ui(ui, |ui| {
            variant_menu(ui, T::INFO.children, |ui, name| {
                ui.selectable_label(name == current.name, name)
            })
        });
        explain(list.response, current);
        if let Some(picked) = list.inner.flatten().filter(|picked| picked.name != current.name) {
            *self = picked.starting_value();
        }
        if is_newtype(self.info()) {
            self.fields_mut()[0].line(ui, form);
        }
    }

    fn rows(&mut self, ui: &mut Ui, form: Form) {
        if is_newtype(self.info()) {
            self.fields_mut()[0].rows(ui, form);
        } else {
            field_rows(ui, form, self, &[]);
        }
    }
}

/// Whether the variant holds one unnamed value, which then shares the variant's row.
fn is_newtype(info: &Info) -> bool {
    matches!(info.children, [Info { name: "", .. }])
}

/// Gives a widget the doc comment of `info` as its tooltip.
pub fn explain(widget: Response, info: &Info) -> Response {
    if info.doc.is_empty() {
        return widget;
    }
    widget.on_hover_ui(|ui| {
        ui.set_max_width(ui.spacing().tooltip_width);
        ui.label(info.tooltip());
    })
}

/// Shows an `entry` for each variant, with the script options last. Returns the one clicked.
pub fn variant_menu(
    ui: &mut Ui,
    variants: &'static [Info],
    entry: impl Fn(&mut Ui, &str) -> Response,
) -> Option<&'static Info> {
    let (for_scripts, usual): (Vec<_>, Vec<_>) =
        variants.iter().partition(|variant| variant.for_scripts);
    let mut clicked = None;
    for (position, &variant) in usual.iter().chain(&for_scripts).enumerate() {
        if position == usual.len() {
            ui.separator();
            ui.weak(FOR_SCRIPTS);
        }
        if explain(entry(ui, variant.name), variant).clicked() {
            clicked = Some(variant);
        }
    }
    clicked
}

/// Shows a row for each field of `value`, except those that the caller shows in its own way.
///
/// Advanced fields and script options come last. Each is hidden behind "more…" until it leaves its
/// default, and then stays, so that a row does not vanish while it is being dragged.
pub fn field_rows<T: Described>(ui: &mut Ui, form: Form, value: &mut T, except: &[&str]) {
    let (info, mut extras) = (value.info(), Vec::new());
    let form = form.within(info);
    for (position, (field, value)) in info.children.iter().zip(value.fields_mut()).enumerate() {
        if field.advanced || field.for_scripts {
            extras.push((position, field, value));
        } else if field.name.is_empty() {
            form.row(ui, &(position + 1).to_string(), value);
        } else if !except.contains(&field.name) {
            form.row(ui, field.name, value);
        }
    }
    if extras.is_empty() {
        return;
    }
    extras.sort_by_key(|(_, field, _)| field.for_scripts);
    let mut fresh: T = info.starting_value();
    let defaults = fresh.fields_mut();
    remembered(ui, info.name, |ui, (show_all, changed): &mut (bool, Vec<usize>)| {
        let mut headed = false;
        for (position, field, value) in extras {
            if !changed.contains(&position) && !value.equals(&*defaults[position]) {
                changed.push(position);
            }
            if *show_all && field.for_scripts && !std::mem::replace(&mut headed, true) {
                ui.horizontal(|ui| (form.indent(ui), ui.weak(FOR_SCRIPTS)));
            }
            if *show_all || changed.contains(&position) {
                form.row(ui, field.name, value);
            }
        }
        ui.horizontal(|ui| {
            form.indent(ui);
            *show_all ^= ui.link(if *show_all { "fewer" } else { "more…" }).clicked();
        });
    });
}
