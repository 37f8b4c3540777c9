//! Follows an effect's names. A template with the emitters that name it is a *template*: one
//! population of particles, with one pool and one set of kernels.

use std::rc::Rc;
use std::sync::LazyLock;

use super::action_edges::{ActionEdge, ActionTarget};
use super::{CompileError, action_edges, timing};
use crate::abi::ChildTiming;
use crate::diagnostics::suggestion;
use crate::effect::{
    Action, Affector, Cargo, Effect, Emitter, Follow, Inherited, Renderer, Space, Template, Trail,
};
use crate::limits;
use crate::ops::birth::BirthValues;
use crate::ops::{TemplateInfo, at_most};

pub(super) struct ResolvedTemplate<'a> {
    pub effect: &'a Effect,
    pub model: &'a Template,
    pub members: Vec<ResolvedEmitter<'a>>,
    /// Among the effect's.
    pub index: usize,
    /// Whether it runs only on carriers.
    pub carried: bool,
    pub timing: ChildTiming,
    /// Whether any particle keeps up with one of its own.
    pub followed: bool,
    /// All of the effect's.
    action_edges: Rc<[ActionEdge<'a>]>,
}

/// An affector that can come to act.
pub(super) struct ResolvedAffector<'a> {
    pub index: usize,
    pub named: &'a Affector,
    pub plain: &'a Affector,
    /// Whether it may act in a step, and not only when a trigger applies it.
    pub runs: bool,
    pub switched: bool,
    pub applied: bool,
    /// A bit for each member whose particles carry it.
    pub carriers: u64,
}

impl ResolvedAffector<'_> {
    pub fn locate(&self, error: CompileError) -> CompileError {
        error.within("affector", self.index, self.named.name())
    }

    /// Whether it needs each particle's next older one.
    pub fn is_chain(&self) -> bool {
        matches!(self.plain, Affector::Chain { .. } | Affector::Align { .. })
    }
}

/// An emitter, with the template's values where it has none of its own.
pub(super) struct ResolvedEmitter<'a> {
    /// Among the effect's emitters.
    pub index: usize,
    pub emitter: &'a Emitter,
    pub values: BirthValues<'a>,
    /// The member that its particles carry.
    pub emits: Option<usize>,
    /// If its particles are carriers, the first member that carries the same. They share a quota.
    pub carrier_group: Option<usize>,
    /// Whether it runs only on carriers.
    pub emitted: bool,
}

impl<'a> ResolvedTemplate<'a> {
    /// One for each template.
    pub fn all(effect: &'a Effect) -> Result<Vec<Self>, CompileError> {
        static DEFAULT: LazyLock<[Template; 1]> = LazyLock::new(Default::default);
        let implied = effect.templates.is_empty() && !effect.emitters.is_empty();
        let templates = if implied { &DEFAULT[..] } else { &effect.templates };
        let names = distinct("template", templates.iter().map(|template| &template.name[..]))?;
        let fields = distinct("field", effect.fields.iter().map(|field| &field.name[..]))?;

        let cargoes = effect.emitters.iter().filter_map(|emitter| emitter.carries.as_ref());
        let start = |(index, template): (usize, &'a Template)| Self {
            effect,
            model: template,
            members: Vec::new(),
            index,
            carried: cargoes.clone().any(|cargo| cargo.templates().contains(&template.name)),
            timing: ChildTiming::default(),
            followed: false,
            action_edges: Rc::default(),
        };
        let mut all: Vec<_> = templates.iter().enumerate().map(start).collect();
        for (index, emitter) in effect.emitters.iter().enumerate() {
            let locate = |error: CompileError| error.within("emitter", index, &emitter.name);
            for (nth, name) in emitter.fields.iter().enumerate() {
                find("field", name, &fields)
                    .map_err(|error| locate(error.at(&nth.to_string()).at("fields")))?;
            }
            let template = match (&emitter.template[..], names.len()) {
                ("", 1) => Ok(0),
                ("", _) if !names.contains(&"") => Err("it must name its `template`".into()),
                (name, _) => find("template", name, &names),
            };
            all[template.map_err(|error| locate(error.at("template")))?].admit(index, emitter);
        }
        all.iter_mut().try_for_each(Self::link_carriers)?;
        timing::assign(&mut all)?;
        let action_edges: Rc<[_]> = action_edges::resolve(&all)?.into();
        for edge in action_edges.iter() {
            let ActionTarget::Spawn(member, _) = edge.part else { continue };
            let member = &all[edge.target].members[member];
            let local = [edge.source, edge.target].map(|at| all[at].model.space == Space::Local);
            if member.follows_parent() && local[0] != local[1] {
                let error = CompileError::from("only one of it and its parents is in local space");
                return Err(member.locate(error.at("follows")));
            }
            all[edge.source].followed |= member.follows_parent();
        }
        all.iter_mut().for_each(|resolved| resolved.action_edges = action_edges.clone());
        Ok(all)
    }

    /// A error of its template, as the effect sees it.
    pub fn locate(&self, error: CompileError) -> CompileError {
        match self.effect.templates.is_empty() {
            true => CompileError {
                path: vec!["emitters".into()],
                reason: format!("the default template: {}", error.reason),
            },
            false => error.within("template", self.index, &self.model.name),
        }
    }

    fn admit(&mut self, index: usize, emitter: &'a Emitter) {
        self.members.push(ResolvedEmitter {
            index,
            emitter,
            values: BirthValues::new(emitter, self.model),
            emits: None,
            carrier_group: None,
            emitted: false,
        });
    }

    fn link_carriers(&mut self) -> Result<(), CompileError> {
        if let Some(extra) = self.members.get(limits::PARTS) {
            at_most("the number of emitters of a template", self.members.len(), limits::PARTS)
                .map_err(|error| extra.locate(error))?;
        }
        at_most("the number of affectors", self.model.affectors.len(), limits::PARTS)
            .map_err(|error| self.locate(error))?;
        let affectors: Vec<_> = self.model.affectors.iter().map(Affector::name).collect();
        let emitters: Vec<_> = self.members.iter().map(|member| member.emitter).collect();
        let names: Vec<_> = emitters.iter().map(|emitter| &emitter.name[..]).collect();
        for member in &mut self.members {
            let own = member.emitter;
            if own.emits.is_some() && own.carries.is_some() {
                return Err(member.locate(
                    CompileError::from("it has both `emits` and `carries`").at("carries"),
                ));
            } else if let Some(name) = own.carries.as_ref().and_then(Cargo::affector) {
                find("affector of its template", name, &affectors)
                    .map_err(|error| member.locate(error.at("carries")))?;
            }
            let load = |e: &'a Emitter| {
                (
                    e.emits.as_ref(),
                    e.carries.as_ref().map(|cargo| (cargo.affector(), cargo.templates())),
                )
            };
            let alike = emitters.iter().position(|other| load(other) == load(own));
            member.carrier_group = alike.filter(|_| load(own) != (None, None));
            let find = |name: &String| find("emitter of its template", name, &names);
            let emits = member.emitter.emits.as_ref().map(find).transpose();
            member.emits = emits.map_err(|error| member.locate(error.at("emits")))?;
            // Its namesakes are silenced too, though only the first is ever copied.
            member.emitted =
                emitters.iter().any(|e| e.emits.as_ref() == Some(&member.emitter.name));
            self.followed |= member.emitted && member.follows_parent();
        }
        Ok(())
    }

    /// A bit for each member that is `wanted`.
    pub fn mask(&self, wanted: impl Fn(&ResolvedEmitter) -> bool) -> u64 {
        self.members.iter().enumerate().map(|(bit, member)| u64::from(wanted(member)) << bit).sum()
    }

    /// The shortest and the longest that its steps are, in its own seconds, unless they vary.
    pub fn steps(&self) -> Option<(f32, f32)> {
        let (Effect { stepping, warm_up, time_scale, .. }, timing) = (self.effect, self.timing);
        let (shortest, longest) = if timing.step > 0.0 {
            (timing.step, timing.step)
        } else {
            let usual = stepping.length()?;
            let (warm, scale) =
                (warm_up.map_or(usual, |warm_up| warm_up.step), time_scale * timing.scale);
            (usual.min(warm) * scale, usual.max(warm) * scale)
        };
        let warm = if timing.warm_steps > 0 { timing.warm_step } else { shortest };
        Some((shortest.min(warm), longest.max(warm)))
    }

    /// A bit for each member with one of these names.
    pub fn named<'b>(&self, names: impl IntoIterator<Item = &'b String>) -> u64 {
        let each = names.into_iter().map(|name| self.mask(|member| member.emitter.name == *name));
        each.fold(0, |all, bits| all | bits)
    }

    /// The actions that reach it.
    pub fn incoming(&self) -> impl Iterator<Item = &ActionEdge<'a>> {
        self.action_edges.iter().filter(|edge| edge.target == self.index)
    }

    /// Those of its own triggers.
    pub fn actions(&self) -> impl Iterator<Item = &'a Action> + use<'a> {
        self.model.triggers.iter().flat_map(|trigger| &trigger.actions)
    }

    /// What its particles take from their parents.
    pub fn inherited(&self) -> impl Iterator<Item = Inherited> {
        self.incoming().flat_map(|edge| match edge.part {
            ActionTarget::Spawn(_, spawn) => spawn.inherit.iter().copied(),
            _ => [].iter().copied(),
        })
    }

    /// What its ops may ask about it.
    pub fn info(&self, changes_size: bool) -> TemplateInfo<'a> {
        let values = || self.members.iter().map(|member| &member.values);
        TemplateInfo {
            model: self.model,
            affectors: self
                .resolved_affectors()
                .map(|affector| (affector.index, affector.plain))
                .collect(),
            speeds: values().map(|values| values.speed).collect(),
            sizes: values().map(|values| values.size).collect(),
            colours: values().map(|values| values.colour).collect(),
            carriers: self.mask(|member| member.carrier_group.is_some()),
            longest_life: self.longest_life(),
            changes_size,
        }
    }

    /// The affectors that can come to act.
    pub fn resolved_affectors(&self) -> impl Iterator<Item = ResolvedAffector<'a>> {
        let affectors = &self.model.affectors;
        let resolved_affector = move |(index, named): (usize, &'a Affector)| {
            let is_it = |name: &str| affectors.iter().position(|a| a.name() == name) == Some(index);
            let switched = self
                .incoming()
                .any(|edge| matches!(edge.part, ActionTarget::Affector(at, _) if at == index));
            let carried = |m: &ResolvedEmitter| {
                m.emitter.carries.as_ref().and_then(Cargo::affector).is_some_and(is_it)
            };
            ResolvedAffector {
                index,
                named,
                plain: named.plain(),
                runs: switched || named.starts_on(),
                switched,
                applied: self.actions().any(|a| matches!(a, Action::Apply(name) if is_it(name))),
                carriers: self.mask(carried),
            }
        };
        affectors
            .iter()
            .enumerate()
            .map(resolved_affector)
            .filter(|resolved_affector| resolved_affector.runs || resolved_affector.applied)
    }

    /// The affectors that the host attaches, in the order of their places in a unit's row.
    pub fn attached(&self) -> impl Iterator<Item = (usize, &'a Affector)> + use<'a> {
        self.model.affectors.iter().enumerate().filter(|(_, a)| a.attachment().is_some())
    }

    pub fn trail(&self) -> Option<&'a Trail> {
        self.model.renderers.iter().find_map(|renderer| match renderer {
            Renderer::Trail(trail) => Some(trail),
            _ => None,
        })
    }

    /// Seconds that the longest-lived particle lives.
    pub fn longest_life(&self) -> f32 {
        self.members.iter().map(|member| member.values.life.bounds().1).fold(0.0, f32::max)
    }
}

impl ResolvedEmitter<'_> {
    pub fn follows_parent(&self) -> bool {
        matches!(self.emitter.follows, Some(Follow::Parent | Follow::Master))
    }

    pub fn locate(&self, error: CompileError) -> CompileError {
        error.within("emitter", self.index, &self.emitter.name)
    }
}

fn distinct<'a>(
    kind: &str,
    names: impl ExactSizeIterator<Item = &'a str>,
) -> Result<Vec<&'a str>, CompileError> {
    at_most(&format!("the number of {kind}s"), names.len(), limits::PARTS)
        .map_err(|error| error.at(&format!("{kind}s")))?;
    let names: Vec<_> = names.collect();
    match (0..names.len()).find(|&index| names[..index].contains(&names[index])) {
        Some(index) => {
            let error = CompileError::from(format!("an earlier {kind} has the same name"));
            Err(error.at("name").within(kind, index, names[index]))
        }
        None => Ok(names),
    }
}

pub(super) fn find(kind: &str, name: &str, names: &[&str]) -> Result<usize, CompileError> {
    names.iter().position(|known| *known == name).ok_or_else(|| {
        format!("no {kind} is named `{name}`{}", suggestion(name, names.iter().copied())).into()
    })
}
