//! The textures that can be picked, with their thumbnails, and the slot that shows one.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{
    Button, Color32, ColorImage, PopupCloseBehavior, Rect, ScrollArea, Sense, TextEdit,
    TextureHandle, Ui, Vec2, pos2,
};
use image::{RgbaImage, imageops};
use motes::effect::{Blending, Material, Template};
use motes::{Effect, Library};

use super::form::remembered;
use crate::args::LoadArgs;
use crate::platform::{Job, disk};
use crate::view::workspace::{Workspace, load_as_saved};

/// A thumbnail's longer side, in pixels.
const THUMBNAIL_PIXELS: u32 = 192;
/// The side of a thumbnail in the picker, in points, and how many are in a row.
const TILE: f32 = 72.0;
const TILES_IN_ROW: usize = 5;
/// For this many frames, only the slot under the pointer takes a dropped image. After that, the first slot does.
const AIMING_FRAMES: u8 = 3;

#[derive(Default)]
pub struct Textures {
    pub names: Vec<String>,
    /// The library, and the count of reloads, that the names and the thumbnails are for.
    version: Option<(usize, u32)>,
    /// A thumbnail is `None` until it has been made, and if its image does not load.
    thumbnails: HashMap<String, Option<TextureHandle>>,
    /// The names that were shown in the last frame with no thumbnail.
    wanted: RefCell<Vec<String>>,
    making: Job<Vec<(String, Option<RgbaImage>)>>,
    /// The name of an image that was dropped on the window, and the frames since then.
    dropped: RefCell<Option<(String, u8)>>,
}

impl Textures {
    /// Call this before each frame.
    pub fn update(&mut self, context: &egui::Context, workspace: &mut Workspace) {
        let version = Some((workspace.document.source, workspace.reloads));
        let made = self.making.take(false).unwrap_or_default();
        if self.version == version {
            let upload = |name: &str, image: RgbaImage| {
                let size = [image.width(), image.height()].map(|side| side as usize);
                context.load_texture(
                    name,
                    ColorImage::from_rgba_unmultiplied(size, &image),
                    Default::default(),
                )
            };
            self.thumbnails.extend(
                made.into_iter()
                    .map(|(name, image)| (name.clone(), image.map(|image| upload(&name, image)))),
            );
        } else {
            self.names = workspace.library().textures().into_iter().map(String::from).collect();
            self.thumbnails.clear();
            self.version = version.filter(|_| !self.making.is_busy());
        }
        let mut wanted = self.wanted.take();
        wanted.retain(|name| !self.thumbnails.contains_key(name));
        wanted.truncate(TILES_IN_ROW);
        if !wanted.is_empty() && !self.making.is_busy() {
            let (loading, file) = (workspace.loading.clone(), workspace.document.file.clone());
            self.making = Job::start(move || thumbnails(&loading, file, wanted));
        }
        let dropped = self.dropped.get_mut();
        dropped.iter_mut().for_each(|(_, frames)| *frames += 1);
        if dropped.take_if(|(_, frames)| *frames > AIMING_FRAMES + 1).is_some() {
            workspace
                .notices
                .set_status("Select a renderer, and then drop the image on its texture.");
        }
        if dropped.is_some() || self.making.is_busy() {
            context.request_repaint();
        }
    }

    pub fn drop_image(&mut self, name: String) {
        *self.dropped.get_mut() = Some((name, 0));
    }

    /// A button that opens the picker. Returns the name that the user picks, or drops on it.
    pub fn slot(&self, ui: &mut Ui, current: &str) -> Option<String> {
        let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let button = Button::new(current.rsplit('/').next().unwrap_or_default()).right_text("⏷");
        let (button, menu) =
            MenuButton::from_button(button).config(config).ui(ui, |ui| self.picker(ui, current));
        menu.and_then(|menu| menu.inner).or_else(|| self.take_dropped(&button))
    }

    pub fn take_dropped(&self, slot: &egui::Response) -> Option<String> {
        let dropped = self
            .dropped
            .borrow_mut()
            .take_if(|(_, frames)| slot.contains_pointer() || *frames > AIMING_FRAMES);
        dropped.map(|(name, _)| name)
    }

    fn picker(&self, ui: &mut Ui, current: &str) -> Option<String> {
        let search = remembered(ui, "search", |ui, search: &mut String| {
            ui.add(TextEdit::singleline(search).hint_text("🔍 Search")).request_focus();
            search.trim().to_lowercase()
        });
        let names: Vec<_> =
            self.names.iter().filter(|name| name.to_lowercase().contains(&search)).collect();
        let mut picked = names
            .first()
            .copied()
            .filter(|_| ui.input(|input| input.key_pressed(egui::Key::Enter)));
        let rows: Vec<_> = names.chunks(TILES_IN_ROW).collect();
        ui.set_min_width((TILE + ui.spacing().item_spacing.x) * TILES_IN_ROW as f32);
        let area = ScrollArea::vertical().max_height(400.0).min_scrolled_height(400.0);
        area.show_rows(ui, TILE + 16.0, rows.len(), |ui, shown| {
            for row in &rows[shown] {
                ui.horizontal(|ui| {
                    row.iter().for_each(|name| {
                        picked = picked.or(self.tile(ui, name, *name == current).then_some(*name))
                    })
                });
            }
        });
        let picked = picked?.clone();
        remembered(ui, "search", |_, search: &mut String| search.clear());
        ui.close();
        Some(picked)
    }

    /// Returns whether it was clicked.
    fn tile(&self, ui: &mut Ui, name: &str, is_current: bool) -> bool {
        let (rect, response) =
            ui.allocate_exact_size(egui::vec2(TILE, TILE + 16.0), Sense::click());
        let square = Rect::from_min_size(rect.min, Vec2::splat(TILE));
        self.paint(ui, square, name, [1; 2]);
        let visuals = ui.style().interact_selectable(&response, is_current);
        if is_current || response.hovered() {
            ui.painter().rect_stroke(square, 0.0, visuals.fg_stroke, egui::StrokeKind::Inside);
        }
        let (label, font) = (name.trim_start_matches("motes:"), egui::FontId::proportional(10.5));
        ui.painter_at(rect).text(
            rect.left_bottom(),
            egui::Align2::LEFT_BOTTOM,
            label,
            font,
            visuals.text_color(),
        );
        response.on_hover_text(name).clicked()
    }

    /// Draws a texture within a square, under the grid of a `sheet`.
    pub fn paint(&self, ui: &Ui, square: Rect, name: &str, sheet: [u32; 2]) {
        ui.painter().rect_filled(square, 0.0, Color32::from_gray(14));
        let Some(thumbnail) = self.thumbnails.get(name) else {
            return self.wanted.borrow_mut().push(name.into());
        };
        let Some(texture) = thumbnail else { return };
        let rect = Rect::from_center_size(
            square.center(),
            texture.resolution_vec2() * (square.width() / texture.resolution_vec2().max_elem()),
        );
        ui.painter().image(
            texture.id(),
            rect,
            Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
            Color32::WHITE,
        );
        let (stroke, shares) =
            ((1.0, ui.visuals().warn_fg_color.gamma_multiply(0.7)), |cells: u32| {
                (1..cells.min(64)).map(move |nth| nth as f32 / cells as f32)
            });
        shares(sheet[0]).for_each(|share| {
            _ = ui.painter().vline(egui::lerp(rect.x_range(), share), rect.y_range(), stroke)
        });
        shares(sheet[1]).for_each(|share| {
            _ = ui.painter().hline(rect.x_range(), egui::lerp(rect.y_range(), share), stroke)
        });
    }
}

/// Loads each texture as an effect in `file` would, and makes it small.
fn thumbnails(
    loading: &LoadArgs,
    file: Option<PathBuf>,
    names: Vec<String>,
) -> Vec<(String, Option<RgbaImage>)> {
    let library = match &file {
        Some(file) => {
            disk::open_empty_library(&crate::files::folder_of(file), &loading.options()).ok()
        }
        None => Some(Library::builtin()),
    };
    let thumbnail = |name: &str| {
        let mut effect = Effect::new("", vec![Template::default()], vec![Default::default()]);
        *effect.materials_mut().next()? = Material::sprite(name, Blending::Add);
        let mut loaded =
            load_as_saved(file.as_deref(), &effect, &Default::default(), library.as_ref()?).ok()?;
        let texture = loaded.effect.materials_mut().next()?.textures_mut().next()?;
        let image = texture.image.take().or_else(|| texture.built_in_image())?;
        let [width, height] = image.size();
        let [small_width, small_height] = [width, height]
            .map(|side| (side * THUMBNAIL_PIXELS / width.max(height).max(THUMBNAIL_PIXELS)).max(1));
        Some(imageops::thumbnail(
            &RgbaImage::from_raw(width, height, image.rgba().into())?,
            small_width,
            small_height,
        ))
    };
    names.into_iter().map(|name| (name.clone(), thumbnail(&name))).collect()
}
