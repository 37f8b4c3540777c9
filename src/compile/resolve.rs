//! Resolves the names in an effect, and gathers each template with the emitters that name it.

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
    pub authored: &'a Template,
    pub emitters: Vec<ResolvedEmitter<'a>>,
    /// The template's index in the effect.
    pub index: usize,
    /// Whether the template runs only on carriers.
    pub carried: bool,
    pub timing: ChildTiming,
    /// Whether any particle follows a particle of this template.
    pub followed: bool,
    /// The action edges of the whole effect.
    action_edges: Rc<[ActionEdge<'a>]>,
}

/// An affector that starts on, or that a trigger can switch or apply.
pub(super) struct ResolvedAffector<'a> {
    pub index: usize,
    pub authored: &'a Affector,
    /// The affector without the wrapper that gives it a name and other settings.
    pub plain: &'a Affector,
    /// Whether the affector may run in a step, and not only when a trigger applies it.
    pub runs: bool,
    pub switched: bool,
    pub applied: bool,
    /// A bit for each emitter whose particles carry the affector.
    pub carriers: u64,
}

impl ResolvedAffector<'_> {
    pub fn locate(&self, error: CompileError) -> CompileError {
        error.within("affector", self.index, self.authored.name())
    }

    /// Whether the affector can act on a particle at whose birth it did nothing.
    pub fn may_miss_births(&self) -> bool {
        self.switched || !self.runs || self.carriers != 0 || self.authored.attachment().is_some()
    }

    /// Whether the affector needs each particle's next older particle.
    pub fn is_chain(&self) -> bool {
        matches!(self.plain, Affector::Chain { .. } | Affector::Align { .. })
    }
}

/// An emitter, with the template's values where it has none of its own.
pub(super) struct ResolvedEmitter<'a> {
    /// The emitter's index in the effect.
    pub index: usize,
    pub authored: &'a Emitter,
    pub values: BirthValues<'a>,
    /// The index in the template of the emitter that this emitter's particles carry.
    pub emits: Option<usize>,
    /// If the emitter's particles are carriers, the index of the template's first emitter whose particles carry the
    /// same thing. Such emitters form a *carrier group*, and share a carrier quota.
    pub carrier_group: Option<usize>,
    /// Whether the emitter runs only on carriers.
    pub emitted: bool,
}

impl<'a> ResolvedTemplate<'a> {
    /// Resolves every template. An effect that has emitters but no templates gets a default template.
    pub fn resolve_all(effect: &'a Effect) -> Result<Vec<Self>, CompileError> {
        static DEFAULT: LazyLock<[Template; 1]> = LazyLock::new(Default::default);
        let implied = effect.templates.is_empty() && !effect.emitters.is_empty();
        let authored = if implied { &DEFAULT[..] } else { &effect.templates };
        let names = distinct("template", authored.iter().map(|template| &template.name[..]))?;
        let fields = distinct("field", effect.fields.iter().map(|field| &field.name[..]))?;

        let cargoes = effect.emitters.iter().filter_map(|emitter| emitter.carries.as_ref());
        let start = |(index, template): (usize, &'a Template)| Self {
            effect,
            authored: template,
            emitters: Vec::new(),
            index,
            carried: cargoes.clone().any(|cargo| cargo.templates().contains(&template.name)),
            timing: ChildTiming::default(),
            followed: false,
            action_edges: Rc::default(),
        };
        let mut templates: Vec<_> = authored.iter().enumerate().map(start).collect();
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
            templates[template.map_err(|error| locate(error.at("template")))?]
                .add_emitter(index, emitter);
        }
        templates.iter_mut().try_for_each(Self::link_carriers)?;
        timing::assign(&mut templates)?;
        let action_edges: Rc<[_]> = action_edges::resolve(&templates)?.into();
        for edge in action_edges.iter() {
            let ActionTarget::Spawn(index, _) = edge.part else { continue };
            let emitter = &templates[edge.target].emitters[index];
            let local = [edge.source, edge.target]
                .map(|index| templates[index].authored.space == Space::Local);
            if emitter.follows_parent() && local[0] != local[1] {
                let error = CompileError::from(
                    "its particles and their parents must both be in local space, or neither",
                );
                return Err(emitter.locate(error.at("follows")));
            }
            templates[edge.source].followed |= emitter.follows_parent();
        }
        templates.iter_mut().for_each(|resolved| resolved.action_edges = action_edges.clone());
        Ok(templates)
    }

    /// Prefixes an error's path with this template. The default template is not in the file, so its errors point at the
    /// emitters.
    pub fn locate(&self, error: CompileError) -> CompileError {
        // Upgrading a file of format 1 writes its default template out, with another space.
        let upgraded = Template { space: Space::WorldAxes, ..Template::default() };
        match self.effect.templates.is_empty() || self.effect.templates == [upgraded] {
            true => CompileError {
                path: vec!["emitters".into()],
                reason: format!("the default template: {}", error.reason),
                in_code: None,
            },
            false => error.within("template", self.index, &self.authored.name),
        }
    }

    fn add_emitter(&mut self, index: usize, emitter: &'a Emitter) {
        self.emitters.push(ResolvedEmitter {
            index,
            authored: emitter,
            values: BirthValues::new(emitter, self.authored),
            emits: None,
            carrier_group: None,
            emitted: false,
        });
    }

    fn link_carriers(&mut self) -> Result<(), CompileError> {
        if let Some(extra) = self.emitters.get(limits::PARTS) {
            at_most("the number of emitters of a template", self.emitters.len(), limits::PARTS)
                .map_err(|error| extra.locate(error))?;
        }
        at_most("the number of affectors", self.authored.affectors.len(), limits::PARTS)
            .map_err(|error| self.locate(error))?;
        let affectors: Vec<_> = self.authored.affectors.iter().map(Affector::name).collect();
        let siblings: Vec<_> = self.emitters.iter().map(|emitter| emitter.authored).collect();
        let names: Vec<_> = siblings.iter().map(|sibling| &sibling.name[..]).collect();
        let carried_by = |emitter: &'a Emitter| {
            let cargo = emitter.carries.as_ref();
            (emitter.emits.as_ref(), cargo.map(|cargo| (cargo.affector(), cargo.templates())))
        };
        for emitter in &mut self.emitters {
            let Emitter { name, emits, carries, .. } = emitter.authored;
            if emits.is_some() && carries.is_some() {
                let error = CompileError::from("it has both `emits` and `carries`");
                return Err(emitter.locate(error.at("carries")));
            } else if let Some(name) = carries.as_ref().and_then(Cargo::affector) {
                find("affector of its template", name, &affectors)
                    .map_err(|error| emitter.locate(error.at("carries")))?;
            }
            let carried = carried_by(emitter.authored);
            let first_alike = siblings.iter().position(|sibling| carried_by(sibling) == carried);
            emitter.carrier_group = first_alike.filter(|_| carried != (None, None));
            let find = |name: &String| find("emitter of its template", name, &names);
            let emits = emits.as_ref().map(find).transpose();
            emitter.emits = emits.map_err(|error| emitter.locate(error.at("emits")))?;
            // Every emitter with an emitted name stops running by itself, though carriers copy only the first.
            emitter.emitted = siblings.iter().any(|sibling| sibling.emits.as_ref() == Some(name));
            self.followed |= emitter.emitted && emitter.follows_parent();
        }
        Ok(())
    }

    /// A bit for each emitter that is `wanted`.
    pub fn mask(&self, wanted: impl Fn(&ResolvedEmitter) -> bool) -> u64 {
        self.emitters
            .iter()
            .enumerate()
            .map(|(bit, emitter)| u64::from(wanted(emitter)) << bit)
            .sum()
    }

    /// The template's shortest and longest step, in seconds of its own clock. `None` if steps vary with the frame time.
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

    /// A bit for each emitter with one of these names.
    pub fn mask_named<'b>(&self, names: impl IntoIterator<Item = &'b String>) -> u64 {
        let masks =
            names.into_iter().map(|name| self.mask(|emitter| emitter.authored.name == *name));
        masks.fold(0, |union, mask| union | mask)
    }

    /// The action edges whose target is this template.
    pub fn incoming(&self) -> impl Iterator<Item = &ActionEdge<'a>> {
        self.action_edges.iter().filter(|edge| edge.target == self.index)
    }

    /// The actions of this template's triggers.
    pub fn actions(&self) -> impl Iterator<Item = &'a Action> + use<'a> {
        self.authored.actions()
    }

    /// The values that this template's particles inherit from their parents.
    pub fn inherited(&self) -> impl Iterator<Item = Inherited> {
        self.incoming().flat_map(|edge| match edge.part {
            ActionTarget::Spawn(_, spawn) => spawn.inherit.iter().copied(),
            _ => [].iter().copied(),
        })
    }

    /// The facts about this template that lowering its ops needs.
    pub fn info(&self, changes_size: bool) -> TemplateInfo<'a> {
        let values = || self.emitters.iter().map(|emitter| &emitter.values);
        TemplateInfo {
            model: self.authored,
            affectors: self
                .resolved_affectors()
                .map(|affector| (affector.index, affector.plain))
                .collect(),
            speeds: values().map(|values| values.speed).collect(),
            sizes: values().map(|values| values.size).collect(),
            colours: values().map(|values| values.colour).collect(),
            carriers: self.mask(|emitter| emitter.carrier_group.is_some()),
            longest_life: self.longest_life(),
            changes_size,
            is_linear: self.effect.colour_space == crate::effect::ColourSpace::Linear,
        }
    }

    /// The affectors that start on, or that a trigger can switch or apply.
    pub fn resolved_affectors(&self) -> impl Iterator<Item = ResolvedAffector<'a>> {
        let affectors = &self.authored.affectors;
        let resolve = move |(index, authored): (usize, &'a Affector)| {
            let is_its_name =
                |name: &str| affectors.iter().position(|other| other.name() == name) == Some(index);
            let switched = self.incoming().any(
                |edge| matches!(edge.part, ActionTarget::Affector(target, _) if target == index),
            );
            let carried = |emitter: &ResolvedEmitter| {
                emitter.authored.carries.as_ref().and_then(Cargo::affector).is_some_and(is_its_name)
            };
            ResolvedAffector {
                index,
                authored,
                plain: authored.plain(),
                runs: switched || authored.starts_on(),
                switched,
                applied: self
                    .actions()
                    .any(|action| matches!(action, Action::Apply(name) if is_its_name(name))),
                carriers: self.mask(carried),
            }
        };
        let resolved = affectors.iter().enumerate().map(resolve);
        resolved.filter(|affector| affector.runs || affector.applied)
    }

    /// The affectors that the host attaches, with their indices, in the order that a population stores their positions.
    pub fn attached(&self) -> impl Iterator<Item = (usize, &'a Affector)> + use<'a> {
        self.authored
            .affectors
            .iter()
            .enumerate()
            .filter(|(_, affector)| affector.attachment().is_some())
    }

    /// The trail that outlives its particle the longest, or any if none does.
    pub fn trail(&self) -> Option<&'a Trail> {
        let trails = self.authored.renderers.iter().filter_map(|renderer| match renderer {
            Renderer::Trail(trail) => Some(trail),
            _ => None,
        });
        trails.max_by(|a, b| a.lingers.cmp(&b.lingers).then(a.life.total_cmp(&b.life)))
    }

    /// The longest life that a particle can be born with, in seconds.
    pub fn longest_life(&self) -> f32 {
        self.emitters.iter().map(|emitter| emitter.values.life.bounds().1).fold(0.0, f32::max)
    }
}

impl ResolvedEmitter<'_> {
    pub fn follows_parent(&self) -> bool {
        matches!(self.authored.follows, Some(Follow::Parent | Follow::Master))
    }

    pub fn locate(&self, error: CompileError) -> CompileError {
        error.within("emitter", self.index, &self.authored.name)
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

impl ResolvedTemplate<'_> {
    /// Whether a dead particle keeps its slot for one more step, so that a frame within its last step still shows it.
    /// One whose trail lingers keeps it for longer instead.
    pub fn lingers_for_a_step(&self) -> bool {
        let has_lingering_trail = self.trail().is_some_and(|trail| trail.lingers);
        self.authored.order.is_timed()
            && !self.authored.renderers.is_empty()
            && !has_lingering_trail
    }
}
