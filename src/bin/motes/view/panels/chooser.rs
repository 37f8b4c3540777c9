//! A file chooser: a text field for the path, and a list of its folder's entries.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use egui::text::{CCursor, CCursorRange};
use egui::{ScrollArea, TextEdit, Ui};

use crate::{files, platform::disk, view::workspace::Workspace};

pub struct FileChooser {
    text: String,
    extensions: &'static [&'static str],
    /// The folder that `text` is in, and its entries. The names of folders end in a separator.
    listed: Option<(PathBuf, Vec<String>)>,
}

impl FileChooser {
    pub fn beside(workspace: &Workspace, name: &str, extensions: &'static [&'static str]) -> Self {
        let folder = files::folder_of(workspace.document.file.as_deref().unwrap_or(Path::new("")));
        let text = files::resolve(&folder).join(name).display().to_string();
        Self { text, extensions, listed: None }
    }

    pub fn path(&self) -> PathBuf {
        let home = self.text.trim().strip_prefix("~/").zip(std::env::home_dir());
        home.map_or(self.text.trim().into(), |(rest, home)| home.join(rest))
    }

    pub fn set_extension(&mut self, extension: &str) {
        self.text = self.path().with_extension(extension).display().to_string();
    }

    pub fn show(&mut self, ui: &mut Ui) {
        let mut field = TextEdit::singleline(&mut self.text).desired_width(f32::INFINITY).show(ui);
        if self.listed.is_none() {
            // The file's stem starts selected, so that typing replaces it.
            let start = self.text.rfind(MAIN_SEPARATOR).map_or(0, |at| at + 1);
            let end = self.text[start..].rfind('.').map_or(self.text.len(), |at| start + at);
            let [start, end] = [start, end].map(|at| CCursor::new(self.text[..at].chars().count()));
            field.state.cursor.set_char_range(Some(CCursorRange::two(start, end)));
            field.state.store(ui.ctx(), field.response.id);
            field.response.request_focus();
        }
        let path = self.path();
        let name = path.file_name().filter(|_| !disk::is_folder(&path)).unwrap_or_default();
        let folder = if name.is_empty() { path.clone() } else { files::folder_of(&path) };
        self.listed.take_if(|listed| listed.0 != folder);
        let (_, entries) =
            self.listed.get_or_insert_with(|| (folder.clone(), list(&folder, self.extensions)));

        ScrollArea::vertical()
            .max_height(260.0)
            .min_scrolled_height(260.0)
            .auto_shrink(false)
            .show(ui, |ui| {
                for entry in entries.iter() {
                    if ui.selectable_label(*name == **entry, entry).clicked() {
                        let chosen = files::resolve(&folder.join(entry));
                        // Keep the name of a new file when another folder is chosen.
                        let kept = if files::exists(&path) { Default::default() } else { name };
                        self.text =
                            if disk::is_folder(&chosen) { chosen.join(kept) } else { chosen }
                                .display()
                                .to_string();
                    }
                }
            });
    }
}

fn list(folder: &Path, extensions: &[&str]) -> Vec<String> {
    let shown = |path: PathBuf| {
        let name = path.file_name()?.to_str().filter(|name| !name.starts_with('.'))?.to_owned();
        let is_effect = extensions.iter().any(|extension| files::has_extension(&path, extension));
        if disk::is_folder(&path) {
            Some(format!("{name}{MAIN_SEPARATOR}"))
        } else {
            is_effect.then_some(name)
        }
    };
    let mut entries: Vec<_> = disk::list(folder).into_iter().filter_map(shown).collect();
    entries.sort_by_key(|name| (!name.ends_with(MAIN_SEPARATOR), name.to_lowercase()));
    entries.insert(0, format!("..{MAIN_SEPARATOR}"));
    entries
}
