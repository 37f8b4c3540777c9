//! Textures and ways of blending.

use egui::Ui;
use motes::effect::{Blending, Layer, Material, Pass, Texture};

use super::form::{Edit, Form, pick, remembered};
use super::model::{self, Described, Info};

/// The side of the picture of a material's texture, in points.
const THUMBNAIL: f32 = 96.0;

impl Edit for Texture {
    fn fresh() -> Self {
        Self::named("motes:disc")
    }

    fn line(&mut self, ui: &mut Ui, form: Form) {
        if let Some(name) = form.context.textures.slot(ui, &self.name) {
            *self = Self::named(name);
        }
    }
}

/// A copy of `pass` with the blend, depth and alpha-test state that `blending` sets.
fn blended(pass: &Pass, blending: Blending) -> Pass {
    let (usual, mut pass) = (Material::sprite("", blending).passes.remove(0), pass.clone());
    (pass.blend, pass.alpha_blend) = (usual.blend, usual.alpha_blend);
    (pass.depth_write, pass.alpha_test) = (usual.depth_write, usual.alpha_test);
    pass
}

/// A material shows only its first pass's texture and blending, until the user asks for the rest.
impl Edit for Material {
    fn fresh() -> Self {
        Self::default()
    }

    fn line(&mut self, ui: &mut Ui, form: Form) {
        let Some(pass) = self.passes.first_mut() else { return };
        if let Some(texture) = pass.layers.first_mut().and_then(|layer| layer.frames.first_mut()) {
            texture.line(ui, form);
        } else if let Some(name) = form.context.textures.slot(ui, "no texture") {
            pass.layers = vec![Layer::new(vec![Texture::named(name)])];
        }
    }

    fn rows(&mut self, ui: &mut Ui, form: Form) {
        let layer = self.passes.first_mut().and_then(|pass| pass.layers.first_mut());
        if let Some(texture) = layer.and_then(|layer| layer.frames.first_mut()) {
            form.labelled(ui, "", |ui| {
                let (square, slot) =
                    ui.allocate_exact_size(egui::Vec2::splat(THUMBNAIL), egui::Sense::hover());
                form.context.textures.paint(ui, square, &texture.name, form.sheet);
                form.context
                    .textures
                    .take_dropped(&slot)
                    .into_iter()
                    .for_each(|name| *texture = Texture::named(name));
            });
        }
        remembered(ui, "all", |ui, all| {
            form.within(&model::MATERIALFORM).labelled(ui, "blend", |ui| {
                if let Some(pass) = self.passes.first_mut() {
                    let modes = Blending::INFO.children;
                    let is_current = |mode: &&Info| {
                        let usual = blended(pass, mode.starting_value());
                        (usual.blend, usual.depth_write) == (pass.blend, pass.depth_write)
                    };
                    let current = modes.iter().find(is_current).map_or("Other", |mode| mode.name);
                    if let Some(index) = pick(ui, current, modes.iter().map(|mode| mode.name)) {
                        *pass = blended(pass, modes[index].starting_value());
                    }
                }
                ui.toggle_value(all, "…").on_hover_text("Show every pass and layer");
            });
            let form = form.within(&model::MATERIAL);
            form.row(ui, "soft", &mut self.soft);
            form.row(ui, "modifiers", &mut self.modifiers);
            if *all {
                form.row(ui, "passes", &mut self.passes);
            }
        });
    }
}
