//! Resolves the names by which a system's components refer to each other. An unknown name gets a warning, and the
//! component that uses it does nothing.

use super::emitter::{self, Master, ParticleKind};
use super::observer::{Handler, Observer};
use super::technique::TechniqueDraft;
use crate::diagnostics::suggestion;
use crate::effect::{Action, Affector, Cargo, Inherited, Part, Spawn, Switch, Trigger, When};
use crate::formats::report::Report;
use crate::formats::source::Word;

type ComponentNames = fn(&TechniqueDraft) -> Vec<&str>;

const EMITTERS: ComponentNames =
    |draft| draft.emitters.iter().map(|emitter| &emitter.name[..]).collect();
const AFFECTORS: ComponentNames =
    |draft| draft.template.affectors.iter().map(Affector::name).collect();
const OBSERVERS: ComponentNames =
    |draft| draft.observers.iter().map(|observer| &observer.trigger.name[..]).collect();
const TECHNIQUES: ComponentNames = |draft| vec![&draft.name];

struct ReferenceResolver<'a> {
    drafts: &'a mut [TechniqueDraft],
    report: &'a Report,
}

pub(super) fn connect(drafts: &mut [TechniqueDraft], smooth_lod: bool, report: &Report) {
    let mut resolver = ReferenceResolver { drafts, report };
    for technique in 0..resolver.drafts.len() {
        resolver.connect_emitted(technique);
        for observer in resolver.drafts[technique].observers.clone() {
            let trigger = resolver.trigger(technique, observer);
            resolver.drafts[technique].template.triggers.push(trigger);
        }
    }
    for technique in 0..resolver.drafts.len() {
        for (index, master) in std::mem::take(&mut resolver.drafts[technique].masters) {
            resolver.connect_slave(technique, index, &master);
        }
    }
    let actions = drafts
        .iter()
        .flat_map(|draft| &draft.template.triggers)
        .flat_map(|trigger| &trigger.actions);
    let switched: Vec<_> = actions
        .filter_map(|action| match action {
            Action::Switch(Switch { part: Part::Template(name), .. }) => Some(name.clone()),
            _ => None,
        })
        .collect();
    for TechniqueDraft { template, .. } in drafts {
        let can_be_off =
            !template.enabled || template.distances.is_some() || switched.contains(&template.name);
        template.freezes = can_be_off && !smooth_lod;
    }
}

impl ReferenceResolver<'_> {
    /// The index of the first `searched` technique that has a component with this name, and that component's index.
    fn find(
        &self,
        searched: impl Iterator<Item = usize> + Clone,
        kind: &str,
        names: ComponentNames,
        name: &Word,
        outcome: &str,
    ) -> Option<(usize, usize)> {
        let wanted = name.name();
        let within = |at: usize| {
            Some((at, names(&self.drafts[at]).iter().position(|known| *known == wanted)?))
        };
        let found = searched.clone().find_map(within).filter(|_| !wanted.is_empty());
        if found.is_none() {
            let hint = suggestion(&wanted, searched.flat_map(|at| names(&self.drafts[at])));
            self.report.warn(name, format!("no {kind} is named {name}, so {outcome}{hint}"));
        }
        found
    }

    /// Whether technique `start` is technique `end`, or emits it directly or indirectly.
    fn leads_to(&self, start: usize, end: usize) -> bool {
        let (mut found, mut next) = (vec![&self.drafts[start].template.name], 0);
        while let Some(&name) = found.get(next) {
            let emitters = self
                .drafts
                .iter()
                .filter(|draft| draft.template.name == *name)
                .flat_map(|draft| &draft.emitters);
            for carried in emitters.flat_map(|emitter| &emitter.carries).flat_map(Cargo::templates)
            {
                found.extend((!found.contains(&carried)).then_some(carried));
            }
            next += 1;
        }
        found.contains(&&self.drafts[end].template.name)
    }

    fn connect_emitted(&mut self, technique: usize) {
        let (emitted, all) = (self.drafts[technique].emitted.clone(), 0..self.drafts.len());
        for (index, (kind, name)) in emitted.iter().enumerate() {
            let Some(name) = name else { continue };
            let mut prototypes: Vec<_> = emitted
                .iter()
                .filter(|emitted_item| emitted_item.0 == *kind)
                .flat_map(|emitted_item| &emitted_item.1)
                .map(Word::name)
                .collect();
            prototypes.sort_unstable();
            prototypes.dedup();
            let quota = self.drafts[technique].quotas[*kind as usize];
            let (capacity, outcome) =
                (quota / prototypes.len() as u32, "this emitter emits nothing");
            let found = match kind {
                ParticleKind::Emitter => {
                    self.find(technique..technique + 1, "emitter", EMITTERS, name, outcome)
                }
                ParticleKind::Affector => {
                    self.find(technique..technique + 1, "affector", AFFECTORS, name, outcome)
                }
                ParticleKind::Technique => {
                    self.find(all.clone(), "technique", TECHNIQUES, name, outcome)
                }
                ParticleKind::System | ParticleKind::Visual => Some((technique, 0)),
            };
            let problem = found.and_then(|(at, _)| match kind {
                _ if capacity == 0 => Some(format!("a quota of {quota} leaves no room for {name}")),
                ParticleKind::Technique if self.leads_to(at, technique) => {
                    Some(format!("{name} would emit itself"))
                }
                _ => None,
            });
            problem.iter().for_each(|why| self.report.warn(name, format!("{why}, so {outcome}")));
            let found = found.filter(|_| problem.is_none());
            let Some((holder, _)) = found else {
                emitter::disable(&mut self.drafts[technique].emitters[index]);
                continue;
            };
            let template = self.drafts[holder].template.name.clone();
            let draft = &mut self.drafts[technique];
            draft.template.shows_carriers = false;
            let emitter = &mut draft.emitters[index];
            match kind {
                ParticleKind::Emitter => {
                    (emitter.emits, draft.template.carrier_capacity) =
                        (Some(name.name()), Some(quota))
                }
                ParticleKind::Affector => {
                    emitter.carries =
                        Some(Cargo::Affector { name: name.name(), capacity: Some(capacity) })
                }
                ParticleKind::Technique => {
                    emitter.carries =
                        Some(Cargo::Template { name: template, capacity: Some(capacity) })
                }
                ParticleKind::System | ParticleKind::Visual => {
                    draft.systems.push((index, name.clone(), capacity))
                }
            }
        }
    }

    fn trigger(
        &mut self,
        technique: usize,
        Observer { trigger, kind, handlers }: Observer,
    ) -> Trigger {
        let except =
            self.drafts[technique].names(|_, emitted| kind.is_some_and(|kind| kind != emitted));
        let actions: Vec<_> =
            handlers.into_iter().filter_map(|handler| self.action(technique, handler)).collect();
        let needs_particles = actions
            .iter()
            .any(|action| action.needs_particle() || matches!(action, Action::Spawn(_)));
        let when = match trigger.when {
            // This fires in the same steps, and need not look at each particle.
            When::During(test) if except.is_empty() && !needs_particles => When::Time(test),
            when => when,
        };
        Trigger { when, except, actions, ..trigger }
    }

    /// A handler looks for its target in its own technique first, and then in all techniques.
    fn action(&mut self, technique: usize, handler: Handler) -> Option<Action> {
        const OUTCOME: &str = "this handler does nothing";
        let warn_unusable = |name: &Word, why: &str| {
            self.report.warn(name, format!("{name} {why}, so {OUTCOME}"));
            None
        };
        let find = |kind, names, name| {
            let searched = [technique].into_iter().chain(0..self.drafts.len());
            let (at, index) = self.find(searched, kind, names, name, OUTCOME)?;
            let unreachable = self.drafts[at].carried
                && !self.drafts[technique].carried
                && !matches!(handler, Handler::Affect(..));
            if unreachable {
                return warn_unusable(
                    name,
                    "is emitted, and no handler reaches the copies from outside",
                );
            }
            Some((at, index))
        };
        let elsewhere = |at: usize| {
            if at == technique { String::new() } else { self.drafts[at].template.name.clone() }
        };
        Some(match &handler {
            Handler::Plain(action) => action.clone(),
            Handler::Place(name, spawn) => {
                let (at, index) = find("emitter", EMITTERS, name)?;
                let mut handlers = self
                    .drafts
                    .iter()
                    .flat_map(|draft| &draft.observers)
                    .flat_map(|observer| &observer.handlers);
                let enabled = handlers.any(|handler| matches!(handler, Handler::Enable(Part::Emitter(target), _, true) if *target == name.name()));
                let (emitter, template) = (&self.drafts[at].emitters[index], elsewhere(at));
                if !(emitter.starts_on || emitter.pause.is_some() || emitter.redraws || enabled) {
                    warn_unusable(name, "is never enabled")?;
                }
                Action::Spawn(Spawn { emitter: name.name(), template, ..spawn.clone() })
            }
            Handler::Enable(part, name, on) => {
                let (part, at) = match part {
                    Part::Emitter(_) => {
                        (Part::Emitter(name.name()), find("emitter", EMITTERS, name)?.0)
                    }
                    Part::Affector(_) => {
                        (Part::Affector(name.name()), find("affector", AFFECTORS, name)?.0)
                    }
                    Part::Trigger(_) => {
                        (Part::Trigger(name.name()), find("observer", OBSERVERS, name)?.0)
                    }
                    Part::Template(_) => {
                        // Levels of detail override handlers.
                        let template =
                            &self.drafts[find("technique", TECHNIQUES, name)?.0].template;
                        (
                            Part::Template(
                                template.distances.is_none().then(|| template.name.clone())?,
                            ),
                            technique,
                        )
                    }
                };
                Action::Switch(Switch { part, template: elsewhere(at), on: *on })
            }
            Handler::Affect(name, prepares) => {
                let (at, index) = find("affector", AFFECTORS, name)?;
                let affector = &self.drafts[at].template.affectors[index];
                let prepared = matches!(
                    affector.plain(),
                    Affector::Accelerate { .. } | Affector::Sway { .. } | Affector::Vortex { .. }
                );
                if prepared && !prepares && !affector.starts_on() {
                    warn_unusable(name, "is disabled and there is no `pre_post true`")?;
                } else if at != technique {
                    // `Action::Apply` finds only the template's own affectors, so add a copy under a unique name.
                    let alias = format!("{}#{}", self.drafts[at].template.name, name.name());
                    let copy = affector.plain().clone().named(&alias, false);
                    let affectors = &mut self.drafts[technique].template.affectors;
                    affectors.extend((!affectors.contains(&copy)).then_some(copy));
                    return Some(Action::Apply(alias));
                }
                Action::Apply(name.name())
            }
        })
    }

    /// Adds a trigger to the master's template, which spawns from the Slave emitter at each birth.
    fn connect_slave(&mut self, technique: usize, index: usize, master: &Master) -> Option<()> {
        let outcome = "this emitter emits nothing";
        let (at, _) =
            self.find(0..self.drafts.len(), "technique", TECHNIQUES, &master.technique, outcome)?;
        let only = match &master.emitter {
            Some(name) => Some(
                self.find(at..at + 1, "emitter", EMITTERS, name, outcome).map(|_| name.name())?,
            ),
            None => None,
        };
        let spawn = Spawn {
            template: self.drafts[technique].template.name.clone(),
            inherit: vec![Inherited::Position, Inherited::ScaledVelocity],
            ..Spawn::new(self.drafts[technique].ensure_name(index), 1)
        };
        let except = self.drafts[at]
            .names(|emitter, _| only.as_ref().is_some_and(|only| *only != emitter.name));
        self.drafts[at]
            .template
            .triggers
            .push(Trigger { except, ..Trigger::new(When::Birth, vec![Action::Spawn(spawn)]) });
        Some(())
    }
}
