//! A list of an effect's parts, each of which can be opened, muted, soloed, moved or removed.

use egui::collapsing_header::CollapsingState;
use egui::{Align, Label, Layout, RichText, ScrollArea, Sense, Ui};

use super::derived::variant_menu;
use super::form::width_left;
use super::model::Info;
use crate::view::workspace::{List, Mutes};

pub enum Request {
    /// Holds the variant that was picked, if the list offers several.
    Add(Option<&'static Info>),
    Remove(usize),
}

pub struct Parts<'a> {
    pub title: &'a str,
    pub list: List,
    /// The variants that can be added. Empty if there is only one kind of part.
    pub kinds: &'static [Info],
}

impl Parts<'_> {
    pub fn show<T>(
        &self,
        ui: &mut Ui,
        parts: &mut [T],
        mutes: &mut Mutes,
        name: impl Fn(&T) -> String,
        mut body: impl FnMut(&mut Ui, &mut T, usize, &mut Mutes),
    ) -> Option<Request> {
        let mut request = self.heading(ui);
        let mut raised = None;
        let open = parts.len() == 1;
        for (nth, part) in parts.iter_mut().enumerate() {
            ui.push_id((self.list, nth), |ui| {
                let mut clicked = false;
                let state = CollapsingState::load_with_default_open(
                    ui.ctx(),
                    ui.scope_id().with("open"),
                    open,
                );
                let mut header = state.show_header(ui, |ui| {
                    let size = egui::vec2(width_left(ui), ui.available_height());
                    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
                        ui.spacing_mut().item_spacing.x = 2.0;
                        if ui.small_button("🗙").on_hover_text("Remove it").clicked() {
                            request = Some(Request::Remove(nth));
                        }
                        switches(ui, (self.list, nth), mutes);
                        if nth > 0 && ui.small_button("⏶").on_hover_text("Move it up").clicked() {
                            raised = Some(nth);
                        }
                        let text = RichText::new(name(part));
                        let text = if mutes.silences((self.list, nth)) {
                            text.weak().strikethrough()
                        } else {
                            text.strong()
                        };
                        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                            clicked = ui
                                .add(
                                    Label::new(text)
                                        .truncate()
                                        .selectable(false)
                                        .sense(Sense::click()),
                                )
                                .clicked();
                        });
                    });
                });
                if clicked {
                    header.toggle();
                }
                header.body(|ui| body(ui, part, nth, mutes));
            });
        }
        if let Some(nth) = raised {
            parts.swap(nth - 1, nth);
            *mutes = Mutes::default();
        }
        request
    }

    fn heading(&self, ui: &mut Ui) -> Option<Request> {
        let outermost = matches!(self.list, List::Templates | List::Emitters | List::Fields);
        if outermost {
            ui.separator();
        }
        let row = ui.horizontal(|ui| {
            ui.label(RichText::new(self.title).strong().size(if outermost { 15.0 } else { 12.5 }));
            if self.kinds.is_empty() {
                return ui.button("+ Add").clicked().then_some(None);
            }
            let offer =
                |ui: &mut Ui| variant_menu(ui, self.kinds, |ui, name| ui.button(name)).map(Some);
            ui.menu_button("+ Add", |ui| {
                ScrollArea::vertical().max_height(420.0).show(ui, offer).inner
            })
            .inner
            .flatten()
        });
        row.inner.map(Request::Add)
    }
}

fn switches(ui: &mut Ui, part: (List, usize), mutes: &mut Mutes) {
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
