//! Follows an effect's names. A template with the emitters that name it is a *template*: one
//! population of particles, with one pool and one set of kernels.

use std::rc::Rc;
use std::sync::LazyLock;

use super::links::{ActionEdge, ActionTarget};
use super::{CompileError, at_most, links, timing};
use crate::abi::ChildTiming;
use crate::diagnostics::suggestion;
use crate::effect::{
    Action, Affector, Cargo, Colour, Effect, Emitter, Follow, Inherited, Orientation, Renderer,
    Size, Space, Template, Trail, Value,
};
use crate::limits;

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
    links: Rc<[ActionEdge<'a>]>,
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
    pub fn blame(&self, fault: CompileError) -> CompileError {
        fault.within("affector", self.index, self.named.name())
    }

    /// Whether it needs each particle's next older one.
    pub fn is_chain(&self) -> bool {
        matches!(self.plain, Affector::Chain { .. } | Affector::Align { .. })
    }

    /// Whether it acts on a particle in every step or in none.
    pub fn is_steady(&self) -> bool {
        !self.switched && !self.applied && self.carriers == 0 && self.named.attachment().is_none()
    }
}

/// An emitter, with the template's values where it has none of its own.
pub(super) struct ResolvedEmitter<'a> {
    /// Among the effect's emitters.
    pub index: usize,
    pub emitter: &'a Emitter,
    pub life: &'a Value,
    pub speed: &'a Value,
    pub size: &'a Size,
    pub colour: &'a Colour,
    pub spin: &'a Value,
    pub mass: &'a Value,
    pub orientation: Option<&'a Orientation>,
    pub cell: [u32; 2],
    /// The member that its particles carry.
    pub emits: Option<usize>,
    /// If its particles are carriers, the first member that carries the same. They share a quota.
    pub hold: Option<usize>,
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
            links: Rc::default(),
        };
        let mut all: Vec<_> = templates.iter().enumerate().map(start).collect();
        for (index, emitter) in effect.emitters.iter().enumerate() {
            let blame = |fault: CompileError| fault.within("emitter", index, &emitter.name);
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
        timing::assign(&mut all)?;
        let links: Rc<[_]> = links::resolve(&all)?.into();
        for link in links.iter() {
            let ActionTarget::Spawn(member, _) = link.wire else { continue };
            let member = &all[link.target].members[member];
            let local = [link.source, link.target].map(|at| all[at].model.space == Space::Local);
            if member.follows_parent() && local[0] != local[1] {
                let fault = CompileError::from("only one of it and its parents is in local space");
                return Err(member.blame(fault.at("follows")));
            }
            all[link.source].followed |= member.follows_parent();
        }
        all.iter_mut().for_each(|resolved| resolved.links = links.clone());
        Ok(all)
    }

    /// A fault of its template, as the effect sees it.
    pub fn blame(&self, fault: CompileError) -> CompileError {
        match self.effect.templates.is_empty() {
            true => CompileError {
                path: vec!["emitters".into()],
                reason: format!("the default template: {}", fault.reason),
            },
            false => fault.within("template", self.index, &self.model.name),
        }
    }

    fn admit(&mut self, index: usize, emitter: &'a Emitter) {
        let template = self.model;
        self.members.push(ResolvedEmitter {
            index,
            emitter,
            life: emitter.life.as_ref().unwrap_or(&template.life),
            speed: emitter.speed.as_ref().unwrap_or(&template.speed),
            size: emitter.size.as_ref().unwrap_or(&template.size),
            colour: emitter.colour.as_ref().unwrap_or(&template.colour),
            spin: emitter.spin.as_ref().unwrap_or(&template.spin),
            mass: emitter.mass.as_ref().unwrap_or(&template.mass),
            cell: emitter.cell.unwrap_or(template.cell),
            orientation: emitter.orientation.as_ref().or(template.orientation.as_ref()),
            emits: None,
            hold: None,
            emitted: false,
        });
    }

    fn link_carriers(&mut self) -> Result<(), CompileError> {
        if let Some(extra) = self.members.get(limits::PARTS) {
            at_most("the number of emitters of a template", self.members.len(), limits::PARTS)
                .map_err(|fault| extra.blame(fault))?;
        }
        at_most("the number of affectors", self.model.affectors.len(), limits::PARTS)
            .map_err(|fault| self.blame(fault))?;
        let affectors: Vec<_> = self.model.affectors.iter().map(Affector::name).collect();
        let emitters: Vec<_> = self.members.iter().map(|member| member.emitter).collect();
        let names: Vec<_> = emitters.iter().map(|emitter| &emitter.name[..]).collect();
        for member in &mut self.members {
            let own = member.emitter;
            if own.emits.is_some() && own.carries.is_some() {
                return Err(member
                    .blame(CompileError::from("it has both `emits` and `carries`").at("carries")));
            } else if let Some(name) = own.carries.as_ref().and_then(Cargo::affector) {
                find("affector of its template", name, &affectors)
                    .map_err(|fault| member.blame(fault.at("carries")))?;
            }
            let load = |e: &'a Emitter| {
                (
                    e.emits.as_ref(),
                    e.carries.as_ref().map(|cargo| (cargo.affector(), cargo.templates())),
                )
            };
            let alike = emitters.iter().position(|other| load(other) == load(own));
            member.hold = alike.filter(|_| load(own) != (None, None));
            let find = |name: &String| find("emitter of its template", name, &names);
            let emits = member.emitter.emits.as_ref().map(find).transpose();
            member.emits = emits.map_err(|fault| member.blame(fault.at("emits")))?;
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

    pub fn links(&self) -> &[ActionEdge<'a>] {
        &self.links
    }

    /// The actions that reach it.
    pub fn incoming(&self) -> impl Iterator<Item = &ActionEdge<'a>> {
        self.links.iter().filter(|link| link.target == self.index)
    }

    /// Those of its own triggers.
    pub fn actions(&self) -> impl Iterator<Item = &'a Action> + use<'a> {
        self.model.triggers.iter().flat_map(|trigger| &trigger.actions)
    }

    /// Whether any of its particles is born with a value of its parent's that is `wanted`.
    pub fn inherits(&self, wanted: impl Fn(Inherited) -> bool) -> bool {
        self.incoming().any(|link| {
            matches!(link.wire, ActionTarget::Spawn(_, spawn) if spawn.inherit.iter().any(|v| wanted(*v)))
        })
    }

    pub fn roles(&self) -> impl Iterator<Item = ResolvedAffector<'a>> {
        let affectors = &self.model.affectors;
        let role = move |(index, named): (usize, &'a Affector)| {
            let is_it = |name: &str| affectors.iter().position(|a| a.name() == name) == Some(index);
            let switched = self
                .incoming()
                .any(|link| matches!(link.wire, ActionTarget::Affector(at, _) if at == index));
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
        affectors.iter().enumerate().map(role).filter(|role| role.runs || role.applied)
    }

    /// Those that can come to act.
    pub fn affectors(&self) -> impl Iterator<Item = &'a Affector> {
        self.roles().map(|role| role.plain)
    }

    /// The affectors that the host attaches, in the order of their places in a unit's row.
    pub fn attached(&self) -> impl Iterator<Item = (usize, &'a Affector)> + use<'a> {
        self.model.affectors.iter().enumerate().filter(|(_, a)| a.attachment().is_some())
    }

    /// Whether a particle can have another size than one that its emitter gives.
    pub fn changes_size(&self) -> bool {
        use Affector::{Align, Custom, Grow, Recede, Size};
        self.affectors().any(|a| {
            matches!(a, Grow { .. } | Custom(_) | Size(_) | Recede { .. } | Align { resize: true })
        }) || self
            .inherits(|v| matches!(v, Inherited::Width | Inherited::Height | Inherited::Depth))
    }

    /// Whether a particle can be turned at all.
    pub fn oriented(&self) -> bool {
        let shown = self.model.renderers.iter().any(|r| matches!(r, Renderer::Model(_)));
        self.members.iter().any(|member| member.orientation.is_some())
            || self.inherits(|value| value == Inherited::Orientation)
            || self.affectors().any(|affector| match affector {
                Affector::Tumble { .. } | Affector::Align { .. } => true,
                Affector::Vortex { .. } => shown,
                _ => false,
            })
    }

    pub fn trail(&self) -> Option<&'a Trail> {
        self.model.renderers.iter().find_map(|renderer| match renderer {
            Renderer::Trail(trail) => Some(trail),
            _ => None,
        })
    }

    /// Seconds that the longest-lived particle lives.
    pub fn longest_life(&self) -> f32 {
        self.members.iter().map(|member| member.life.bounds().1).fold(0.0, f32::max)
    }
}

impl ResolvedEmitter<'_> {
    pub fn follows_parent(&self) -> bool {
        matches!(self.emitter.follows, Some(Follow::Parent | Follow::Master))
    }

    pub fn blame(&self, fault: CompileError) -> CompileError {
        fault.within("emitter", self.index, &self.emitter.name)
    }
}

fn distinct<'a>(
    kind: &str,
    names: impl ExactSizeIterator<Item = &'a str>,
) -> Result<Vec<&'a str>, CompileError> {
    at_most(&format!("the number of {kind}s"), names.len(), limits::PARTS)
        .map_err(|fault| fault.at(&format!("{kind}s")))?;
    let names: Vec<_> = names.collect();
    match (0..names.len()).find(|&index| names[..index].contains(&names[index])) {
        Some(index) => {
            let fault = CompileError::from(format!("an earlier {kind} has the same name"));
            Err(fault.at("name").within(kind, index, names[index]))
        }
        None => Ok(names),
    }
}

pub(super) fn find(kind: &str, name: &str, names: &[&str]) -> Result<usize, CompileError> {
    names.iter().position(|known| *known == name).ok_or_else(|| {
        format!("no {kind} is named `{name}`{}", suggestion(name, names.iter().copied())).into()
    })
}
