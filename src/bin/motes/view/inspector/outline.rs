//! The outline: an effect's parts as a tree, in which they are selected, added, muted, copied and reordered.

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Align, Button, Layout, PopupCloseBehavior, RichText, Sense, Stroke, Ui};
use indicatif::HumanCount;
use motes::Effect;
use motes::effect::{Affector, Emitter, Force, Renderer, Trigger};

use super::derived::variant_menu;
use super::form::{Edit, remembered};
use super::model::{Described, Info};
use crate::view::editing::{Document, List, Mutes, PartCounts, PartIndex, links, parts};

/// The indent of a template's own parts, in points.
const INDENT: f32 = 18.0;

/// What the user can ask of the selected part, from its menu or with a key.
#[derive(Clone, Copy, PartialEq)]
pub enum PartCommand {
    Duplicate,
    Copy,
    Remove,
}

fn or_else(name: &str, otherwise: &str) -> String {
    if name.is_empty() { otherwise } else { name }.to_owned()
}

pub fn emitter_title(emitter: &Emitter) -> String {
    or_else(&emitter.name, &or_else(&emitter.template, "emitter"))
}

pub fn title(effect: &Effect, (list, at): PartIndex) -> String {
    match list {
        List::Templates => or_else(&effect.templates[at].name, "template"),
        List::Emitters => emitter_title(&effect.emitters[at]),
        List::Fields => or_else(&effect.fields[at].name, effect.fields[at].force.info().name),
        List::Affectors(template) => match &effect.templates[template].affectors[at] {
            Affector::Named { name, affector, .. } => format!("{} {name}", affector.info().name),
            affector => affector.info().name.into(),
        },
        List::Renderers(template) => effect.templates[template].renderers[at].info().name.into(),
        List::Triggers(template) => {
            let trigger = &effect.templates[template].triggers[at];
            or_else(&trigger.name, trigger.when.info().name)
        }
    }
}

struct Outline<'a> {
    document: &'a mut Document,
    counts: &'a PartCounts,
    command: Option<PartCommand>,
}

/// Shows the outline, and returns what the user asked of the selected part.
pub fn show(ui: &mut Ui, document: &mut Document, counts: &PartCounts) -> Option<PartCommand> {
    ui.spacing_mut().item_spacing.y = 1.0;
    let whole =
        Button::selectable(document.selection().is_none(), RichText::new(&document.name).strong());
    if ui
        .add(
            whole.right_text("settings").truncate().min_size(egui::vec2(ui.available_width(), 0.0)),
        )
        .clicked()
    {
        document.selected = None;
    }
    let mut outline = Outline { document, counts, command: None };
    outline.list(ui, List::Templates, "Templates", &[]);
    outline.list(ui, List::Emitters, "Emitters", &[]);
    outline.list(ui, List::Fields, "Fields", Force::INFO.children);
    outline.command
}

impl Outline<'_> {
    /// `kinds` are the variants that can be added, if there are several kinds of part.
    fn list(&mut self, ui: &mut Ui, list: List, heading: &str, kinds: &'static [Info]) {
        let is_inner = !matches!(list, List::Templates | List::Emitters | List::Fields);
        let indent = if is_inner { INDENT } else { 0.0 };
        ui.add_space(if is_inner { 0.0 } else { 5.0 });
        let row = ui.horizontal(|ui| {
            ui.add_space(indent);
            ui.label(if is_inner {
                RichText::new(heading).weak()
            } else {
                RichText::new(heading).strong()
            });
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.push_id(list, |ui| add_button(ui, kinds)).inner
            })
            .inner
        });
        if let Some(kind) = row.inner {
            self.add(list, kind);
        }
        for at in 0..links::names(&self.document.effect, list).len() {
            let row = |ui: &mut Ui| {
                let is_open = list == List::Templates && self.fold_button(ui, at);
                self.row(ui, (list, at), indent);
                is_open
            };
            if ui.push_id((list, at), |ui| ui.horizontal(row).inner).inner {
                self.list(ui, List::Affectors(at), "Affectors", Affector::INFO.children);
                self.list(ui, List::Renderers(at), "Renderers", Renderer::INFO.children);
                self.list(ui, List::Triggers(at), "Triggers", &[]);
            }
        }
    }

    /// Returns whether a template's own parts are shown. It opens when the selection enters it, and closes only on request, so
    /// that no row moves from under the pointer.
    fn fold_button(&self, ui: &mut Ui, template: usize) -> bool {
        let has_selection = self.document.selected.and_then(parts::template_of) == Some(template);
        remembered(ui, "open", |ui, (is_open, had_selection): &mut (bool, bool)| {
            *is_open |= !std::mem::replace(had_selection, has_selection) && has_selection;
            let (_, arrow) = ui.allocate_exact_size(egui::vec2(10.0, 14.0), Sense::click());
            egui::collapsing_header::paint_default_icon(ui, f32::from(*is_open), &arrow);
            ui.add_space(-ui.spacing().item_spacing.x - 4.0);
            *is_open ^= arrow.clicked();
            *is_open
        })
    }

    fn add(&mut self, list: List, kind: Option<&Info>) {
        let Document { effect, selected, .. } = self.document;
        match (list, kind) {
            (List::Templates, _) => links::add_template(effect),
            (List::Emitters, _) => {
                let template = selected
                    .and_then(parts::template_of)
                    .unwrap_or(effect.templates.len().saturating_sub(1));
                links::add_emitter(effect, template);
            }
            (List::Fields, Some(kind)) => {
                links::add_field(effect, &kind.name.to_lowercase(), kind.starting_value())
            }
            (List::Affectors(at), Some(kind)) => {
                let (template, mut affector) = (&mut effect.templates[at], kind.starting_value());
                // A new flipbook plays the whole sheet.
                if let (Affector::Flipbook { count, .. }, Some(Renderer::Billboard(billboard))) =
                    (&mut affector, template.renderers.first())
                {
                    *count = billboard.sheet[0].saturating_mul(billboard.sheet[1]).max(1);
                }
                template.affectors.push(affector);
            }
            (List::Renderers(at), Some(kind)) => {
                effect.templates[at].renderers.push(kind.starting_value())
            }
            (List::Triggers(at), _) => effect.templates[at].triggers.push(Trigger::fresh()),
            (_, None) => return,
        }
        *selected = Some(parts::last(effect, list));
    }

    fn row(&mut self, ui: &mut Ui, part: PartIndex, indent: f32) {
        let count = self
            .counts
            .of(&self.document.effect, part)
            .map_or(String::new(), |count| HumanCount(count.into()).to_string());
        let Document { effect, mutes, selected, .. } = self.document;
        ui.add_space(indent + 4.0);
        ui.spacing_mut().item_spacing.x = 0.0;
        let response = ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            switches(ui, part, mutes);
            let text = RichText::new(title(effect, part));
            let text = if mutes.silences(part) { text.weak().strikethrough() } else { text };
            let button = Button::selectable(*selected == Some(part), text)
                .right_text(RichText::new(count).weak());
            let button = button
                .truncate()
                .sense(Sense::click_and_drag())
                .min_size(egui::vec2(ui.available_width(), 0.0));
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(button)).inner
        });
        let response = response.inner;
        if response.clicked() || response.secondary_clicked() {
            *selected = Some(part);
        }
        response.context_menu(|ui| {
            for (command, label, key) in [
                (PartCommand::Duplicate, "Duplicate", "Ctrl+D"),
                (PartCommand::Copy, "Copy", "Ctrl+C"),
                (PartCommand::Remove, "Remove", "Delete"),
            ] {
                if ui.add(Button::new(label).shortcut_text(key)).clicked() {
                    self.command = Some(command);
                }
            }
        });

        response.dnd_set_drag_payload(part);
        let Some(dragged) = response
            .dnd_hover_payload::<PartIndex>()
            .filter(|dragged| dragged.0 == part.0 && **dragged != part)
        else {
            return;
        };
        let edge = if dragged.1 < part.1 { response.rect.bottom() } else { response.rect.top() };
        ui.painter().hline(
            response.rect.x_range(),
            edge,
            Stroke::new(2.0, ui.visuals().hyperlink_color),
        );
        if response.dnd_release_payload::<PartIndex>().is_some() && parts::exists(effect, *dragged)
        {
            (*selected, *mutes) =
                (Some(parts::reorder(effect, *dragged, part.1)), Mutes::default());
        }
    }
}

/// Returns `Some` if the user asked for a new part, with the kind that was picked if there are several.
fn add_button(ui: &mut Ui, kinds: &'static [Info]) -> Option<Option<&'static Info>> {
    let button = Button::new("+ Add").small();
    if kinds.is_empty() {
        return ui.add(button).clicked().then_some(None);
    }
    let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let (_, menu) =
        MenuButton::from_button(button).config(config).ui(ui, |ui| variant_menu(ui, kinds, ""));
    menu?.inner.map(Some)
}

fn switches(ui: &mut Ui, part: PartIndex, mutes: &mut Mutes) {
    let is_solo = mutes.solo == Some(part);
    if ui
        .selectable_label(is_solo, "S")
        .on_hover_text("Solo: mute the others in this list")
        .clicked()
    {
        mutes.solo = (!is_solo).then_some(part);
    }
    let mute = ui
        .selectable_label(mutes.muted.contains(&part), "M")
        .on_hover_text("Mute it. This is not saved");
    if mute.clicked() && !mutes.muted.remove(&part) {
        mutes.muted.insert(part);
    }
}
