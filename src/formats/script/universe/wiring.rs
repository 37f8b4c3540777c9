//! Follows the names by which a system's parts refer to each other. One that leads nowhere gets a
//! warning, and whatever has it does nothing.

use super::emitter::{self, Kind, Master};
use super::observer::{Handler, Observer};
use super::technique::Draft;
use crate::diagnostics::suggestion;
use crate::effect::{Action, Affector, Cargo, Inherited, Part, Spawn, Switch, Trigger, When};
use crate::formats::report::Report;
use crate::formats::source::Word;

type Names = fn(&Draft) -> Vec<&str>;

const EMITTERS: Names = |draft| draft.emitters.iter().map(|emitter| &emitter.name[..]).collect();
const AFFECTORS: Names = |draft| draft.template.affectors.iter().map(Affector::name).collect();
const OBSERVERS: Names = |draft| draft.observers.iter().map(|own| &own.trigger.name[..]).collect();
const TECHNIQUES: Names = |draft| vec![&draft.name];

struct Wiring<'a> {
    drafts: &'a mut [Draft],
    report: &'a Report,
}

pub(super) fn connect(drafts: &mut [Draft], smooth_lod: bool, report: &Report) {
    let mut wiring = Wiring { drafts, report };
    for own in 0..wiring.drafts.len() {
        wiring.load_carriers(own);
        for observer in wiring.drafts[own].observers.clone() {
            let trigger = wiring.trigger(own, observer);
            wiring.drafts[own].template.triggers.push(trigger);
        }
    }
    for own in 0..wiring.drafts.len() {
        for (index, master) in std::mem::take(&mut wiring.drafts[own].masters) {
            wiring.enslave(own, index, &master);
        }
    }
    let actions =
        drafts.iter().flat_map(|draft| &draft.template.triggers).flat_map(|own| &own.actions);
    let switched: Vec<_> = actions
        .filter_map(|action| match action {
            Action::Switch(Switch { part: Part::Template(name), .. }) => Some(name.clone()),
            _ => None,
        })
        .collect();
    for Draft { template, .. } in drafts {
        let can_be_off =
            !template.enabled || template.distances.is_some() || switched.contains(&template.name);
        template.freezes = can_be_off && !smooth_lod;
    }
}

impl Wiring<'_> {
    /// The first of the `searched` techniques with a part of this name, and that part's index.
    fn find(
        &self,
        searched: impl Iterator<Item = usize> + Clone,
        kind: &str,
        names: Names,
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

    /// Whether one technique is another, or emits it however indirectly.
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

    fn load_carriers(&mut self, own: usize) {
        let (loads, all) = (self.drafts[own].loads.clone(), 0..self.drafts.len());
        for (index, (kind, name)) in loads.iter().enumerate() {
            let Some(name) = name else { continue };
            let mut prototypes: Vec<_> = loads
                .iter()
                .filter(|load| load.0 == *kind)
                .flat_map(|load| &load.1)
                .map(Word::name)
                .collect();
            prototypes.sort_unstable();
            prototypes.dedup();
            let quota = self.drafts[own].quotas[*kind as usize];
            let (capacity, outcome) =
                (quota / prototypes.len() as u32, "this emitter emits nothing");
            let found = match kind {
                Kind::Emitter => self.find(own..own + 1, "emitter", EMITTERS, name, outcome),
                Kind::Affector => self.find(own..own + 1, "affector", AFFECTORS, name, outcome),
                Kind::Technique => self.find(all.clone(), "technique", TECHNIQUES, name, outcome),
                Kind::System | Kind::Visual => Some((own, 0)),
            };
            let obstacle = found.and_then(|(at, _)| match kind {
                _ if capacity == 0 => Some(format!("a quota of {quota} leaves no room for {name}")),
                Kind::Technique if self.leads_to(at, own) => {
                    Some(format!("{name} would emit itself"))
                }
                _ => None,
            });
            obstacle.iter().for_each(|why| self.report.warn(name, format!("{why}, so {outcome}")));
            let found = found.filter(|_| obstacle.is_none());
            let Some((holder, _)) = found else {
                emitter::silence(&mut self.drafts[own].emitters[index]);
                continue;
            };
            let template = self.drafts[holder].template.name.clone();
            let draft = &mut self.drafts[own];
            draft.template.shows_carriers = false;
            let emitter = &mut draft.emitters[index];
            match kind {
                Kind::Emitter => {
                    (emitter.emits, draft.template.carrier_capacity) =
                        (Some(name.name()), Some(quota))
                }
                Kind::Affector => {
                    emitter.carries = Some(Cargo::Affector { name: name.name(), capacity })
                }
                Kind::Technique => {
                    emitter.carries = Some(Cargo::Template { name: template, capacity })
                }
                Kind::System | Kind::Visual => draft.systems.push((index, name.clone(), capacity)),
            }
        }
    }

    fn trigger(&mut self, own: usize, Observer { trigger, kind, handlers }: Observer) -> Trigger {
        let except = self.drafts[own].names(|_, own| kind.is_some_and(|kind| kind != own));
        let actions: Vec<_> =
            handlers.into_iter().filter_map(|handler| self.action(own, handler)).collect();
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

    /// Handlers look in their own technique, and then in all.
    fn action(&mut self, own: usize, handler: Handler) -> Option<Action> {
        const IDLE: &str = "this handler does nothing";
        let idle = |name: &Word, why: &str| {
            self.report.warn(name, format!("{name} {why}, so {IDLE}"));
            None
        };
        let find = |kind, names, name| {
            let searched = [own].into_iter().chain(0..self.drafts.len());
            let (at, index) = self.find(searched, kind, names, name, IDLE)?;
            let copies_only = self.drafts[at].carried
                && !self.drafts[own].carried
                && !matches!(handler, Handler::Affect(..));
            if copies_only {
                return idle(name, "is emitted, and no handler reaches the copies from outside");
            }
            Some((at, index))
        };
        let elsewhere = |at: usize| {
            if at == own { String::new() } else { self.drafts[at].template.name.clone() }
        };
        Some(match &handler {
            Handler::Plain(action) => action.clone(),
            Handler::Place(name, spawn) => {
                let (at, index) = find("emitter", EMITTERS, name)?;
                let mut handlers = self
                    .drafts
                    .iter()
                    .flat_map(|draft| &draft.observers)
                    .flat_map(|own| &own.handlers);
                let enabled = handlers.any(|own| matches!(own, Handler::Enable(Part::Emitter(own), _, true) if *own == name.name()));
                let (emitter, template) = (&self.drafts[at].emitters[index], elsewhere(at));
                if !(emitter.starts_on || emitter.pause.is_some() || emitter.redraws || enabled) {
                    idle(name, "is never enabled")?;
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
                            own,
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
                    idle(name, "is disabled and there is no `pre_post true`")?;
                } else if at != own {
                    // A template applies only its own, so it gets a copy under a name that hides no other.
                    let alias = format!("{}#{}", self.drafts[at].template.name, name.name());
                    let copy = affector.plain().clone().named(&alias, false);
                    let affectors = &mut self.drafts[own].template.affectors;
                    affectors.extend((!affectors.contains(&copy)).then_some(copy));
                    return Some(Action::Apply(alias));
                }
                Action::Apply(name.name())
            }
        })
    }

    /// A Slave emitter is spawned through at each of its master's births.
    fn enslave(&mut self, own: usize, index: usize, master: &Master) -> Option<()> {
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
            template: self.drafts[own].template.name.clone(),
            inherit: vec![Inherited::Position, Inherited::ScaledVelocity],
            ..Spawn::new(self.drafts[own].christen(index), 1)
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
