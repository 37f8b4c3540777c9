//! Textures and ways of blending.

use egui::Ui;
use motes::effect::{Blending, Layer, Material, Pass, Texture};

use super::form::{Edit, Form, pick, remembered};
use super::model::{self, Described, Info};

impl Edit for Texture {
    fn fresh() -> Self {
        Self::named("motes:disc")
    }

    fn line(&mut self, ui: &mut Ui, form: Form) {
        let shown = self.name.rsplit('/').next().unwrap_or_default();
        if let Some(index) = pick(ui, shown, form.textures.iter().copied()) {
            *self = Self::named(form.textures[index]);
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
        } else if let Some(index) = pick(ui, "no texture", form.textures.iter().copied()) {
            pass.layers = vec![Layer::new(vec![Texture::named(form.textures[index])])];
        }
    }

    fn rows(&mut self, ui: &mut Ui, form: Form) {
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
            form.row(ui, "modifiers", &mut self.modifiers);
            if *all {
                form.row(ui, "soft", &mut self.soft);
                form.row(ui, "passes", &mut self.passes);
            }
        });
    }
}
