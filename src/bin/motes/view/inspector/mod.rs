//! Edits every part of an effect: the outline lists the parts, and the inspector shows the selected one.

mod colours;
mod curve;
mod derived;
mod form;
mod gradient;
#[cfg(test)]
mod manual_tables;
mod materials;
mod model;
pub mod outline;
mod plain;
mod plot;
#[cfg(test)]
mod tests;
mod textures;
mod values;

use egui::{Label, RichText, Ui};
use motes::Effect;
use motes::effect::{Emitter, Field, ParameterValue, Renderer, Template};

use super::editing::{List, PartIndex, links};
use super::workspace::Workspace;
use derived::field_rows;
use form::{Edit, Form, FormContext, pick};
use model::Described;
pub use textures::Textures;

pub fn show(ui: &mut Ui, workspace: &mut Workspace, textures: &Textures) {
    let document = &mut workspace.document;
    ui.add_space(4.0);
    let selected = document.selection();
    let title =
        selected.map_or(document.name.clone(), |part| outline::title(&document.effect, part));
    ui.add(Label::new(RichText::new(title).heading().strong()).wrap());
    let origin = match (&document.file, document.own_file()) {
        (_, Some(file)) if document.is_new => format!("{}, which is not saved yet", file.display()),
        (_, Some(file)) => file.display().to_string(),
        (Some(script), None) => format!("{}, which is saved only as a .ron copy", script.display()),
        (None, None) => "From the gallery. Save it to make it your own.".into(),
    };
    if selected.is_none() {
        ui.add(Label::new(RichText::new(origin).weak()).wrap());
    }
    ui.add_space(4.0);
    let context =
        FormContext::new(&document.effect, textures, workspace.notices.edit_error.as_deref());
    let renames = ui.push_id((document.source, &document.name), |ui| {
        edit(ui, &mut document.effect, selected, &context)
    });
    document.attribute_names.add(renames.inner);
    ui.add_space(40.0);
}

/// The control for a parameter's value, as a host would set it. Its type stays.
pub fn parameter(
    ui: &mut Ui,
    name: &str,
    value: &mut ParameterValue,
    effect: &Effect,
    textures: &Textures,
) {
    let context = FormContext::new(effect, textures, None);
    let form = Form::new(&context);
    ui.label(name);
    ui.push_id(name, |ui| match value {
        ParameterValue::Colour(colour) => drop(ui.horizontal_wrapped(|ui| form.colour(ui, colour))),
        _ => value
            .fields_mut()
            .into_iter()
            .for_each(|field| drop(ui.horizontal(|ui| field.line(ui, form)))),
    });
}

/// Returns the old and the new name of any attribute that was renamed.
fn edit(
    ui: &mut Ui,
    effect: &mut Effect,
    selected: Option<PartIndex>,
    context: &FormContext,
) -> Vec<[String; 2]> {
    let (form, before) = (Form::new(context), effect.clone());
    ui.push_id(selected, |ui| match selected {
        None => field_rows(ui, form, effect, &["name", "templates", "emitters", "fields"]),
        Some((List::Templates, at)) => template(ui, form.within(Template::INFO), effect, at),
        Some((List::Emitters, at)) => emitter(ui, form.within(Emitter::INFO), effect, at),
        Some(part @ (List::Fields, at)) => {
            name_row(ui, form.within(Field::INFO), effect, part);
            field_rows(ui, form, &mut effect.fields[at], &["name"]);
        }
        Some((List::Affectors(template), at)) => {
            part(ui, form, &mut effect.templates[template].affectors[at])
        }
        Some((List::Triggers(template), at)) => {
            effect.templates[template].triggers[at].rows(ui, form)
        }
        Some((List::Renderers(template), at)) => {
            renderer(ui, form, &mut effect.templates[template].renderers[at])
        }
    });
    links::follow_renames(&before, effect);
    links::renamed_attributes(&before, effect)
}

fn part(ui: &mut Ui, form: Form, part: &mut impl Described) {
    ui.horizontal(|ui| part.line(ui, form));
    part.rows(ui, form);
}

/// Picking a built-in texture for a billboard also sets its sheet.
fn renderer(ui: &mut Ui, form: Form, renderer: &mut Renderer) {
    let Renderer::Billboard(billboard) = renderer else { return part(ui, form, renderer) };
    let (sheet, before) = (billboard.sheet, billboard.material.textures_mut().next().cloned());
    part(ui, Form { sheet, ..form }, renderer);
    if let Renderer::Billboard(billboard) = renderer {
        let picked = billboard
            .material
            .textures_mut()
            .next()
            .filter(|texture| Some(&**texture) != before.as_ref());
        billboard.sheet =
            picked.and_then(|texture| texture.built_in_sheet()).unwrap_or(billboard.sheet);
    }
}

fn name_row(ui: &mut Ui, form: Form, effect: &mut Effect, part: PartIndex) {
    let old = links::names(effect, part.0).swap_remove(part.1);
    let mut name = old.clone();
    form.row(ui, "name", &mut name);
    if name != old {
        links::rename(effect, part, name);
    }
}

fn template(ui: &mut Ui, form: Form, effect: &mut Effect, at: usize) {
    name_row(ui, form, effect, (List::Templates, at));
    let overrides = overrides(effect, at);
    let form = Form { notes: &overrides, ..form };
    field_rows(
        ui,
        form,
        &mut effect.templates[at],
        &["name", "affectors", "triggers", "renderers"],
    );
}

/// Each field of a template that some of its emitters replace, with a note that says which.
fn overrides(effect: &Effect, template: usize) -> Vec<(&'static str, String)> {
    let mut notes = Vec::new();
    for mut emitter in links::emitters_of(effect, template).cloned() {
        let (name, mut unset) = (outline::emitter_title(&emitter), Emitter::default());
        for ((field, value), unset) in
            Emitter::INFO.children.iter().zip(emitter.fields_mut()).zip(unset.fields_mut())
        {
            let is_shared = field.name != "name"
                && Template::INFO.children.iter().any(|own| own.name == field.name);
            if is_shared && !value.equals(&*unset) {
                notes.push((field.name, format!("The emitter {name} overrides this")));
            }
        }
    }
    notes
}

fn emitter(ui: &mut Ui, form: Form, effect: &mut Effect, at: usize) {
    name_row(ui, form, effect, (List::Emitters, at));
    let Effect { templates, fields, emitters, .. } = effect;
    let emitter = &mut emitters[at];
    if templates.len() > 1 {
        let names = templates.iter().map(|template| &template.name[..]);
        if let Some(index) = form.labelled(ui, "template", |ui| pick(ui, &emitter.template, names))
        {
            emitter.template = templates[index].name.clone();
        }
    }
    for (Field { name, .. }, nth) in fields.iter().zip(0..) {
        let mut felt = emitter.fields.contains(name);
        if form.labelled(ui, if nth == 0 { "fields" } else { "" }, |ui| {
            ui.checkbox(&mut felt, name).changed()
        }) {
            emitter.fields.retain(|other| other != name);
            emitter.fields.extend(felt.then(|| name.clone()));
        }
    }
    field_rows(ui, form, emitter, &["name", "template", "fields"]);
}
