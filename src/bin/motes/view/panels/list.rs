//! The searchable list of systems.

use egui::{Button, CollapsingHeader, RichText, ScrollArea, TextEdit, Ui};

use crate::view::workspace::{OpenLibrary, Request, Workspace};

/// The systems whose names contain every word of `search`, ignoring case.
fn matches<'a>(source: &'a OpenLibrary, search: &str) -> Vec<&'a str> {
    let (mut names, search) = (source.names(), search.to_lowercase());
    names.retain(|name| search.split_whitespace().all(|word| name.to_lowercase().contains(word)));
    names
}

fn is_chosen(workspace: &Workspace, source: usize, name: &str) -> bool {
    if let Some(selection) = workspace.reading.selection() {
        return selection == (source, name);
    }
    match &workspace.pending {
        Some((pending, Some(pending_name))) => *pending == source && pending_name == name,
        _ => workspace.document.source == source && workspace.document.name == name,
    }
}

/// Chooses the next or the previous system in the list.
pub fn skip(workspace: &mut Workspace, search: &str, by: isize) {
    let each =
        |(at, source)| matches(source, search).into_iter().map(move |name| (at, name.to_owned()));
    let all: Vec<_> = workspace.sources.iter().enumerate().flat_map(each).collect();
    let chosen = all.iter().position(|(source, name)| is_chosen(workspace, *source, name));
    let next = chosen.map_or(0, |at| (at as isize + by).rem_euclid(all.len() as isize) as usize);
    if let Some((source, name)) = all.get(next) {
        workspace.request(Request::Select(*source, name.clone()));
    }
}

pub fn show(ui: &mut Ui, workspace: &mut Workspace, search: &mut String, height: f32) {
    let field =
        ui.add(TextEdit::singleline(search).hint_text("🔍 Search").desired_width(f32::INFINITY));
    if field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter)) {
        skip(workspace, search, 0);
    }
    let mut clicked = None;
    ScrollArea::vertical().id_salt("effects").max_height(height).auto_shrink([false, true]).show(
        ui,
        |ui| {
            for (at, source) in workspace.sources.iter().enumerate() {
                let names = matches(source, search);
                let title = RichText::new(format!("{} ({})", source.title(), names.len())).strong();
                CollapsingHeader::new(title).id_salt(at).default_open(true).show(ui, |ui| {
                    ui.spacing_mut().item_spacing.y = 0.0;
                    for name in names {
                        clicked = entry(ui, workspace, at, name)
                            .then(|| (at, name.to_owned()))
                            .or(clicked.take());
                    }
                });
            }
        },
    );
    if let Some((source, name)) = clicked {
        workspace.request(Request::Select(source, name));
    }
}

/// Shows one system's row, and returns whether it was clicked.
fn entry(ui: &mut Ui, workspace: &Workspace, source: usize, name: &str) -> bool {
    let edited =
        workspace.edited().any(|document| document.source == source && document.name == name);
    let chosen = is_chosen(workspace, source, name);
    let label = format!("{}{name}", if edited { "• " } else { "" });
    let button = Button::selectable(chosen, label).right_text("").truncate();
    let response = ui.add(button.min_size(egui::vec2(ui.available_width(), 0.0)));
    // Scroll to a newly chosen system once, since a key may have chosen one that is out of view.
    let last_chosen = egui::Id::unique("chosen system");
    if chosen && ui.data(|data| data.get_temp(last_chosen)) != Some(response.id) {
        ui.data_mut(|data| data.insert_temp(last_chosen, response.id));
        response.scroll_to_me(None);
    }
    response.clicked()
}
