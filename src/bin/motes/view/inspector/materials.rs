//! Textures and ways of blending.

use egui::Ui;
use motes::effect::{Blending, Layer, Material, Pass, Texture};

use super::form::{Choice, Edit, Form, pick, remembered, sample};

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

/// `pass`, with all that a way of blending decides.
fn blended(pass: &Pass, blending: Blending) -> Pass {
    let (usual, mut pass) = (Material::sprite("", blending).passes.remove(0), pass.clone());
    (pass.blend, pass.alpha_blend) = (usual.blend, usual.alpha_blend);
    (pass.depth_write, pass.alpha_test) = (usual.depth_write, usual.alpha_test);
    pass
}

/// The first pass's texture and blending stand for the material, until the rest is asked for.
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
        let form = Form { record: "Material", ..form };
        remembered(ui, "all", |ui, all| {
            form.labelled(ui, "blend", |ui| {
                if let Some(pass) = self.passes.first_mut() {
                    let names = || Blending::SAMPLES.iter().map(|own| own.0);
                    let is_it = |name: &&str| {
                        let usual = blended(pass, sample(name));
                        (usual.blend, usual.depth_write) == (pass.blend, pass.depth_write)
                    };
                    if let Some(index) = pick(ui, names().find(is_it).unwrap_or("Other"), names()) {
                        *pass = blended(pass, sample(Blending::SAMPLES[index].1));
                    }
                }
                ui.toggle_value(all, "…").on_hover_text("Show every pass and layer");
            });
            if *all {
                form.row(ui, "soft", &mut self.soft);
                form.row(ui, "passes", &mut self.passes);
            }
        });
    }
}
