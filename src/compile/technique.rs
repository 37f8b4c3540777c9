//! Follows an effect's names. A template with the emitters that name it is a *technique*: one
//! population of particles, with one pool and one set of kernels.

use std::sync::LazyLock;

use super::{Fault, at_most};
use crate::effect::{Affector, Colour, Effect, Emitter, Renderer, Size, Template, Trail, Value};
use crate::{limits, script::suggestion};

pub(super) struct Technique<'a> {
    pub effect: &'a Effect,
    pub template: &'a Template,
    pub members: Vec<Member<'a>>,
}

/// An emitter, with the template's values where it has none of its own.
pub(super) struct Member<'a> {
    /// Among the effect's emitters.
    pub index: usize,
    pub emitter: &'a Emitter,
    pub life: &'a Value,
    pub speed: &'a Value,
    pub size: &'a Size,
    pub colour: &'a Colour,
    pub spin: &'a Value,
    pub mass: &'a Value,
    pub cell: [u32; 2],
    /// The member that its particles carry.
    pub emits: Option<usize>,
    /// Whether it runs only on carriers.
    pub emitted: bool,
}

impl<'a> Technique<'a> {
    /// One for each template.
    pub fn all(effect: &'a Effect) -> Result<Vec<Self>, Fault> {
        static DEFAULT: LazyLock<[Template; 1]> = LazyLock::new(Default::default);
        let implied = effect.templates.is_empty() && !effect.emitters.is_empty();
        let templates = if implied { &DEFAULT[..] } else { &effect.templates };
        let names = distinct("template", templates.iter().map(|template| &template.name[..]))?;
        let fields = distinct("field", effect.fields.iter().map(|field| &field.name[..]))?;

        let start = |template| Self { effect, template, members: Vec::new() };
        let mut all: Vec<_> = templates.iter().map(start).collect();
        for (index, emitter) in effect.emitters.iter().enumerate() {
            let blame = |fault: Fault| fault.within("emitter", index, &emitter.name);
            for (nth, name) in emitter.fields.iter().enumerate() {
                find("field", name, &fields)
                    .map_err(|fault| blame(fault.at(&nth.to_string()).at("fields")))?;
            }
            let template = match (&emitter.template[..], names.len()) {
                ("", 1) => Ok(0),
                ("", _) if !names.contains(&"") => Err("it must name its `template`".into()),
                (name, _) => find("template", name, &names),
            };
            all[template.map_err(|fault| blame(fault.at("template")))?].admit(index, emitter);
        }
        all.iter_mut().try_for_each(Self::link_carriers)?;
        Ok(all)
    }

    fn admit(&mut self, index: usize, emitter: &'a Emitter) {
        let template = self.template;
        self.members.push(Member {
            index,
            emitter,
            life: emitter.life.as_ref().unwrap_or(&template.life),
            speed: emitter.speed.as_ref().unwrap_or(&template.speed),
            size: emitter.size.as_ref().unwrap_or(&template.size),
            colour: emitter.colour.as_ref().unwrap_or(&template.colour),
            spin: emitter.spin.as_ref().unwrap_or(&template.spin),
            mass: emitter.mass.as_ref().unwrap_or(&template.mass),
            cell: emitter.cell.unwrap_or(template.cell),
            emits: None,
            emitted: false,
        });
    }

    fn link_carriers(&mut self) -> Result<(), Fault> {
        if let Some(extra) = self.members.get(limits::PARTS) {
            at_most("the number of emitters of a template", self.members.len(), limits::PARTS)
                .map_err(|fault| extra.blame(fault))?;
        }
        let emitters: Vec<_> = self.members.iter().map(|member| member.emitter).collect();
        let names: Vec<_> = emitters.iter().map(|emitter| &emitter.name[..]).collect();
        for member in &mut self.members {
            let find = |name: &String| find("emitter of its template", name, &names);
            let emits = member.emitter.emits.as_ref().map(find).transpose();
            member.emits = emits.map_err(|fault| member.blame(fault.at("emits")))?;
            // Its namesakes are silenced too, though only the first is ever copied.
            member.emitted =
                emitters.iter().any(|e| e.emits.as_ref() == Some(&member.emitter.name));
        }
        Ok(())
    }

    /// A bit for each member that is `wanted`.
    pub fn mask(&self, wanted: impl Fn(&Member) -> bool) -> u64 {
        self.members.iter().enumerate().map(|(bit, member)| u64::from(wanted(member)) << bit).sum()
    }

    /// The shortest and the longest that its steps are, in its own seconds, unless they vary.
    pub fn steps(&self) -> Option<(f32, f32)> {
        let Effect { stepping, warm_up, time_scale, .. } = *self.effect;
        let usual = stepping.length()?;
        let warm = warm_up.map_or(usual, |warm_up| warm_up.step);
        Some((usual.min(warm) * time_scale, usual.max(warm) * time_scale))
    }

    /// Those that are enabled.
    pub fn affectors(&self) -> impl Iterator<Item = &'a Affector> + use<'a> {
        self.template.affectors.iter().filter_map(Affector::active)
    }

    pub fn trail(&self) -> Option<&'a Trail> {
        self.template.renderers.iter().find_map(|renderer| match renderer {
            Renderer::Trail(trail) => Some(trail),
            Renderer::Billboard(_) => None,
        })
    }

    /// Seconds that the longest-lived particle lives.
    pub fn longest_life(&self) -> f32 {
        self.members.iter().map(|member| member.life.bounds().1).fold(0.0, f32::max)
    }
}

impl Member<'_> {
    pub fn blame(&self, fault: Fault) -> Fault {
        fault.within("emitter", self.index, &self.emitter.name)
    }
}

fn distinct<'a>(
    kind: &str,
    names: impl ExactSizeIterator<Item = &'a str>,
) -> Result<Vec<&'a str>, Fault> {
    at_most(&format!("the number of {kind}s"), names.len(), limits::PARTS)
        .map_err(|fault| fault.at(&format!("{kind}s")))?;
    let names: Vec<_> = names.collect();
    match (0..names.len()).find(|&index| names[..index].contains(&names[index])) {
        Some(index) => {
            let fault = Fault::from(format!("an earlier {kind} has the same name"));
            Err(fault.at("name").within(kind, index, names[index]))
        }
        None => Ok(names),
    }
}

fn find(kind: &str, name: &str, names: &[&str]) -> Result<usize, Fault> {
    names.iter().position(|known| *known == name).ok_or_else(|| {
        format!("no {kind} is named `{name}`{}", suggestion(name, names.iter().copied())).into()
    })
}
