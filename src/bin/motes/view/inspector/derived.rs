//! The widgets of the structs and enums that need none of their own.

use egui::{
    CollapsingHeader, ComboBox, Key, PopupCloseBehavior, Response, ScrollArea, TextEdit, Ui,
};

use super::form::{Edit, Form, remembered};
use super::model::{Described, Info, Kind};

/// The heading above the variants and fields that only scripts need.
const FOR_SCRIPTS: &str = "For scripts";
/// A menu of more variants than this can be searched.
const LONGEST_UNSEARCHED: usize = 8;
/// The headings of the affectors' menu. An affector that is not named here moves particles, and goes under the last.
const GROUPS: [(&str, &[&str]); 5] = [
    ("Appearance", &["Colour", "Size", "Spin", "Rotate", "Tumble", "Frame", "Flipbook", "Recede"]),
    ("Collision", &["Collide", "CollideScene", "Wrap"]),
    ("Neighbours", &["Crowd", "Chain", "Align"]),
    ("Data and code", &["Set", "Change", "Custom", "Named"]),
    ("Motion", &[]),
];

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
        let list = list
            .width(0.0)
            .height(f32::INFINITY)
            .close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let list = list.show_ui(ui, |ui| variant_menu(ui, T::INFO.children, current.name));
        explain(list.response, current);
        if let Some(picked) = list.inner.flatten().filter(|picked| picked.name != current.name) {
            *self = picked.starting_value();
        }
        if is_newtype(self.info()) {
            let form = form.naming(self.info().name);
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

/// Shows the variants, with the script options folded away at the end. Returns the one that is picked, and then closes the menu.
pub fn variant_menu(
    ui: &mut Ui,
    variants: &'static [Info],
    current: &str,
) -> Option<&'static Info> {
    let search = remembered(ui, "search", |ui, (search, last_pass): &mut (String, u64)| {
        let pass = ui.ctx().cumulative_pass_nr();
        if std::mem::replace(last_pass, pass) + 1 < pass {
            search.clear();
        }
        if variants.len() > LONGEST_UNSEARCHED {
            ui.add(TextEdit::singleline(search).hint_text("🔍 Search").desired_width(150.0))
                .request_focus();
        }
        search.trim().to_lowercase()
    });
    let mut picked = None;
    let mut entry = |ui: &mut Ui, variant: &'static Info| {
        if explain(ui.selectable_label(variant.name == current, variant.name), variant).clicked() {
            picked = Some(variant);
        }
    };
    let (found, (for_scripts, usual)): (_, (Vec<_>, Vec<_>)) =
        (matching(variants, &search), variants.iter().partition(|variant| variant.for_scripts));
    ScrollArea::vertical().max_height(400.0).min_scrolled_height(400.0).show(ui, |ui| {
        if !search.is_empty() {
            return found.iter().for_each(|variant| entry(ui, variant));
        }
        let is_grouped = variants.iter().any(|variant| variant.name == GROUPS[0].1[0])
            && variants.len() > LONGEST_UNSEARCHED;
        let group_of = |variant: &Info| {
            GROUPS.iter().position(|(_, names)| is_grouped && names.contains(&variant.name))
        };
        for (nth, (heading, _)) in GROUPS.iter().enumerate() {
            is_grouped.then(|| ui.weak(*heading));
            usual
                .iter()
                .filter(|variant| group_of(variant).unwrap_or(GROUPS.len() - 1) == nth)
                .for_each(|variant| entry(ui, variant));
        }
        if !for_scripts.is_empty() {
            let heading = CollapsingHeader::new(FOR_SCRIPTS)
                .default_open(for_scripts.iter().any(|variant| variant.name == current));
            heading.show_unindented(ui, |ui| {
                for_scripts.iter().for_each(|variant| entry(ui, variant))
            });
        }
    });
    let entered = found
        .first()
        .copied()
        .filter(|_| !search.is_empty() && ui.input(|input| input.key_pressed(Key::Enter)));
    picked.or(entered).inspect(|_| ui.close())
}

/// The variants whose names or doc comments have `search`, which is in lower case, from the best match on.
fn matching(variants: &'static [Info], search: &str) -> Vec<&'static Info> {
    let rank = |variant: &Info| {
        let name = variant.name.to_lowercase();
        [
            name == search,
            name.starts_with(search),
            name.contains(search),
            variant.doc.to_lowercase().contains(search),
        ]
        .iter()
        .position(|holds| *holds)
    };
    let mut found: Vec<_> = variants.iter().filter(|variant| rank(variant).is_some()).collect();
    found.sort_by_key(|variant| (rank(variant), variant.for_scripts));
    found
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
            let has_note = form.notes.iter().any(|(name, _)| *name == field.name);
            if !changed.contains(&position) && (has_note || !value.equals(&*defaults[position])) {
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
