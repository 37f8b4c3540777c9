//! Edits every part of an effect.

mod colours;
mod curve;
mod derived;
mod form;
mod links;
mod materials;
mod model;
mod parts;
mod plain;
#[cfg(test)]
mod reference;
#[cfg(test)]
mod tests;
mod values;

use egui::{Label, RichText, Ui};
use motes::Effect;
use motes::effect::{Affector, ColourSpace, Emitter, Field, Force, Renderer, Template, Trigger};

use super::workspace::{List, Mutes, Workspace};
use derived::field_rows;
use form::{Edit, Form, pick};
use model::{Described, Info};
use parts::{Parts, Request};

pub fn show(ui: &mut Ui, workspace: &mut Workspace) {
    let document = &mut workspace.document;
    ui.add_space(4.0);
    ui.add(Label::new(RichText::new(&document.name).heading().strong()).wrap());
    let origin = match (&document.file, document.own_file()) {
        (_, Some(file)) => file.display().to_string(),
        (Some(script), None) => format!("{}, which is saved only as a .ron copy", script.display()),
        (None, None) => "From the gallery. Save it to make it your own.".into(),
    };
    ui.add(Label::new(RichText::new(origin).weak()).wrap());
    ui.add_space(4.0);

    let textures = workspace.sources[document.source].library.textures();
    ui.push_id((document.source, &document.name), |ui| {
        edit(ui, &mut document.effect, &mut document.mutes, &textures)
    });
    ui.add_space(40.0);
}

fn edit(ui: &mut Ui, effect: &mut Effect, mutes: &mut Mutes, textures: &[&str]) {
    let form = Form {
        textures,
        encoded: effect.colour_space == ColourSpace::Encoded,
        fields: &[],
        depth: 0,
    };
    field_rows(ui, form, effect, &["name", "templates", "emitters", "fields"]);
    templates(ui, form, effect, mutes);
    emitters(ui, form, effect, mutes);
    fields(ui, form, effect, mutes);
}

/// Shows the row of a part's name, and returns the new name if the user changed it.
fn renamed(ui: &mut Ui, form: Form, old: &str) -> Option<String> {
    let mut name = old.to_owned();
    form.row(ui, "name", &mut name);
    (name != old).then_some(name)
}

fn or_else(name: &str, otherwise: &str) -> String {
    if name.is_empty() { otherwise } else { name }.to_owned()
}

fn templates(ui: &mut Ui, form: Form, effect: &mut Effect, mutes: &mut Mutes) {
    let (form, mut rename) = (form.within(Template::INFO), None);
    let parts = Parts { title: "Templates", list: List::Templates, kinds: &[] };
    let name = |template: &Template| or_else(&template.name, "template");
    let request = parts.show(ui, &mut effect.templates, mutes, name, |ui, template, at, mutes| {
        rename = renamed(ui, form, &template.name).map(|name| (at, name)).or(rename.take());
        field_rows(ui, form, template, &["name", "affectors", "triggers", "renderers"]);
        let affector = |affector: &Affector| match affector {
            Affector::Named { name, affector, .. } => format!("{} {name}", affector.info().name),
            _ => affector.info().name.into(),
        };
        let parts =
            Parts { title: "Affectors", list: List::Affectors(at), kinds: Affector::INFO.children };
        template_list(ui, form, parts, &mut template.affectors, mutes, affector);
        let parts =
            Parts { title: "Renderers", list: List::Renderers(at), kinds: Renderer::INFO.children };
        template_list(ui, form, parts, &mut template.renderers, mutes, |renderer| {
            renderer.info().name.into()
        });
        let parts = Parts { title: "Triggers", list: List::Triggers(at), kinds: &[] };
        template_list(ui, form, parts, &mut template.triggers, mutes, |trigger: &Trigger| {
            or_else(&trigger.name, trigger.when.info().name)
        });
    });
    rename.into_iter().for_each(|(at, name)| links::rename_template(effect, at, name));
    match request {
        Some(Request::Add(_)) => links::add_template(effect),
        Some(Request::Remove(at)) => links::remove_template(effect, at),
        None => {}
    }
}

/// Shows a template's affectors, renderers or triggers.
fn template_list<T: Described>(
    ui: &mut Ui,
    form: Form,
    parts: Parts,
    list: &mut Vec<T>,
    mutes: &mut Mutes,
    name: impl Fn(&T) -> String,
) {
    let body = |ui: &mut Ui, part: &mut T, _, _: &mut Mutes| {
        if !parts.kinds.is_empty() {
            ui.horizontal(|ui| part.line(ui, form));
        }
        part.rows(ui, form);
    };
    match parts.show(ui, list, mutes, name, body) {
        Some(Request::Add(kind)) => list.push(kind.map_or_else(T::fresh, Info::starting_value)),
        Some(Request::Remove(at)) => drop(list.remove(at)),
        None => {}
    }
}

fn emitters(ui: &mut Ui, form: Form, effect: &mut Effect, mutes: &mut Mutes) {
    let form = form.within(Emitter::INFO);
    let (templates, fields, mut rename) = (&effect.templates, &effect.fields, None);
    let parts = Parts { title: "Emitters", list: List::Emitters, kinds: &[] };
    let name = |emitter: &Emitter| or_else(&emitter.name, &or_else(&emitter.template, "emitter"));
    let request = parts.show(ui, &mut effect.emitters, mutes, name, |ui, emitter, at, _| {
        rename = renamed(ui, form, &emitter.name).map(|name| (at, name)).or(rename.take());
        if templates.len() > 1 {
            let names = templates.iter().map(|template| &template.name[..]);
            if let Some(index) =
                form.labelled(ui, "template", |ui| pick(ui, &emitter.template, names))
            {
                emitter.template = templates[index].name.clone();
            }
        }
        field_rows(ui, form, emitter, &["name", "template", "fields"]);
        for (Field { name, .. }, nth) in fields.iter().zip(0..) {
            let mut felt = emitter.fields.contains(name);
            if form.labelled(ui, if nth == 0 { "fields" } else { "" }, |ui| {
                ui.checkbox(&mut felt, name).changed()
            }) {
                emitter.fields.retain(|other| other != name);
                emitter.fields.extend(felt.then(|| name.clone()));
            }
        }
    });
    rename.into_iter().for_each(|(at, name)| links::rename_emitter(effect, at, name));
    match request {
        Some(Request::Add(_)) => links::add_emitter(effect),
        Some(Request::Remove(at)) => drop(effect.emitters.remove(at)),
        None => {}
    }
}

fn fields(ui: &mut Ui, form: Form, effect: &mut Effect, mutes: &mut Mutes) {
    let (form, mut rename) = (form.within(Field::INFO), None);
    let parts = Parts { title: "Fields", list: List::Fields, kinds: Force::INFO.children };
    let name = |field: &Field| or_else(&field.name, field.force.info().name);
    let request = parts.show(ui, &mut effect.fields, mutes, name, |ui, field, at, _| {
        rename = renamed(ui, form, &field.name).map(|name| (at, name)).or(rename.take());
        field_rows(ui, form, field, &["name"]);
    });
    rename.into_iter().for_each(|(at, name)| links::rename_field(effect, at, name));
    match request {
        Some(Request::Add(kind)) => {
            links::add_field(effect, kind.map_or_else(Force::fresh, Info::starting_value))
        }
        Some(Request::Remove(at)) => links::remove_field(effect, at),
        None => {}
    }
}
