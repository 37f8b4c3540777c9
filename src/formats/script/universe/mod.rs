//! Reads Particle Universe's `.pu` scripts.

mod affector;
mod alias;
mod crowd;
mod dynamic;
mod emitter;
mod lint;
mod motion;
mod observer;
mod references;
mod renderer;
mod shape;
mod technique;

use std::collections::HashMap;

use glam::Vec3;

use super::{Assets, Format, SyntaxNode, block::Block, common};
use crate::effect::{
    Action, Cargo, Clock, ColourSpace, Effect, Pace, Stepping, Test, Timeline, Trigger, WarmUp,
    When,
};
use crate::formats::report::Report;
use crate::formats::source::Word;
use crate::limits;
use technique::TechniqueDraft;

/// `curve_clock` overrides the choice of clock for Colour and Scale curves.
pub(crate) fn system(
    node: &SyntaxNode,
    assets: &dyn Assets,
    curve_clock: Option<Clock>,
    report: &Report,
) -> Effect {
    Block::read(&alias::expand(node, assets, report), Format::Universe, report, |system| {
        let effect = Effect { colour_space: ColourSpace::Encoded, ..timing(system) };
        let step = effect.stepping.length().unwrap_or(Stepping::STANDARD) * effect.time_scale;
        let (chain, emitted) = (vec![(header_name(node), Pace::default())], HashMap::new());
        let mut builder = EffectAssembler { assets, curve_clock, report, effect, chain, emitted };
        builder.techniques(system, "", step);
        lint::warn_if_invisible(&builder.effect, node, report);
        builder.effect
    })
}

/// Builds an effect from a system and from the systems that it emits.
struct EffectAssembler<'a> {
    assets: &'a dyn Assets,
    curve_clock: Option<Clock>,
    report: &'a Report,
    effect: Effect,
    /// The system that is being read, and those that emit it.
    chain: Vec<(String, Pace)>,
    /// The templates and pace of each emitted system so far. The key is its name, after the names of the emitting
    /// systems that change its pace.
    emitted: HashMap<Vec<String>, (Vec<String>, Pace)>,
}

/// The settings of a system that its techniques use.
struct SystemSettings {
    scale: Vec3,
    velocity_scale: f32,
    keep_local: bool,
    curve_clock: Option<Clock>,
    lod_distances: Vec<f32>,
    /// The length of a step, in the system's scaled seconds.
    step: f32,
    /// The names of the techniques that others emit.
    prototypes: Vec<String>,
}

impl EffectAssembler<'_> {
    /// Adds a system's techniques, and returns the template names of those that are not emitted by another.
    fn techniques(&mut self, block: &Block, prefix: &str, step: f32) -> Vec<String> {
        block.ignore(&["category", "tight_bounding_box", "main_camera_name"]);
        // One too many is enough for the limit to be reported.
        let nodes: Vec<_> = block.blocks("technique").take(limits::PARTS + 1).collect();
        let system = SystemSettings {
            scale: block.vector("scale").unwrap_or(Vec3::ONE),
            velocity_scale: block.number("scale_velocity").unwrap_or(1.0),
            keep_local: block.flag("keep_local").unwrap_or(false),
            curve_clock: self.curve_clock,
            lod_distances: lod_distances(block),
            step,
            prototypes: nodes
                .iter()
                .flat_map(|node| emitter::prototypes(node, emitter::ParticleKind::Technique))
                .collect(),
        };
        let mut drafts: Vec<TechniqueDraft> = Vec::new();
        for node in nodes {
            // Technique names may be empty or repeated, but template names must be unique.
            let mut name = format!("{prefix}{}", header_name(node));
            let earlier =
                self.effect.templates.iter().chain(drafts.iter().map(|draft| &draft.template));
            while name == prefix || earlier.clone().any(|template| template.name == name) {
                name += &format!("#{}", drafts.len() + 1);
            }
            drafts.push(
                block.inner(node, |block| technique::read(block, name, self.assets, &system)),
            );
        }
        let smooth_lod = block.flag("smooth_lod").unwrap_or(false);
        references::connect(&mut drafts, smooth_lod, self.report);

        let (mut roots, mut wanted) = (Vec::new(), Vec::new());
        for TechniqueDraft { template, emitters, carried, systems, .. } in drafts {
            roots.extend((!carried).then(|| template.name.clone()));
            wanted.extend(systems.into_iter().map(|(index, name, capacity)| {
                (self.effect.emitters.len() + index, name, capacity)
            }));
            self.effect.templates.push(template);
            self.effect.emitters.extend(emitters);
        }
        for (index, name, capacity) in wanted {
            match self.emitted_system(&name, step).filter(|(templates, _)| !templates.is_empty()) {
                Some((templates, pace)) => {
                    self.effect.emitters[index].carries =
                        Some(Cargo::System { templates, capacity: Some(capacity), pace })
                }
                None => emitter::disable(&mut self.effect.emitters[index]),
            }
        }
        roots
    }

    /// The templates and pace of the emitted system that `word` names, which is read on first use. `step` is the
    /// emitting system's step.
    fn emitted_system(&mut self, word: &Word, step: f32) -> Option<(Vec<String>, Pace)> {
        let (name, report) = (word.name(), self.report);
        let paced =
            self.chain.iter().filter(|(_, pace)| !pace.is_plain()).map(|system| system.0.clone());
        let key: Vec<_> = paced.chain([name.clone()]).collect();
        if self.chain.iter().any(|system| system.0 == name) {
            report.warn(word, format!("{word} would emit itself, so this emitter emits nothing"));
            return None;
        } else if self.emitted.contains_key(&key) || self.effect.templates.len() > limits::PARTS {
            return self.emitted.get(&key).cloned();
        }
        let node =
            alias::expand(&self.assets.definition("system", word, report)?, self.assets, report);
        let read = Block::read(&node, Format::Universe, report, |system| {
            let Effect { timeline, time_scale, warm_up, stepping, .. } = timing(system);
            let fixed_step = stepping.length().filter(|_| stepping != Stepping::Standard);
            let pace = Pace { time_scale, step: fixed_step, warm_up };
            self.chain.push((name.clone(), pace));
            let templates = self.techniques(
                system,
                &format!("{name}/"),
                fixed_step.unwrap_or(step) * time_scale,
            );
            self.chain.pop();
            let first = self
                .effect
                .templates
                .iter_mut()
                .find(|template| templates.first() == Some(&template.name));
            if let Some((first, timeline)) = first.zip(timeline) {
                first
                    .triggers
                    .push(Trigger::new(When::Time(Test::At(timeline.length)), vec![Action::Stop]));
            }
            (templates, pace)
        });
        self.emitted.insert(key, read.clone());
        Some(read)
    }
}

fn timing(system: &Block) -> Effect {
    let time_scale =
        system.get(&["scale_time"], |line| line.number_in(limits::TIME_SCALE)).unwrap_or(1.0);
    let timeout =
        system.get(&["fixed_timeout"], |line| line.number_in(0.0..=*limits::TIMELINE.end()));
    let warm_up = system.get(&["fast_forward"], |line| match line.numbers()? {
        [seconds, _] if seconds <= 0.0 => Some(None),
        [_, step] if step <= 0.0 => line.reject(line.keyword, "its interval must be above 0"),
        [seconds, step] => Some(Some(WarmUp { seconds, step })),
    });
    Effect {
        // The interval is in the system's scaled seconds.
        stepping: match common::stepping(system) {
            Stepping::Fixed(interval) => Stepping::Fixed(interval / time_scale),
            other => other,
        },
        timeline: timeout.filter(|length| *length > 0.0).map(|length| Timeline {
            length: length.max(*limits::TIMELINE.start()),
            looping: false,
            clears: true,
        }),
        time_scale,
        sleeps_after: common::sleeps_after(system),
        warm_up: warm_up.flatten(),
        ..Effect::default()
    }
}

fn lod_distances(system: &Block) -> Vec<f32> {
    let lines = system.lines(&["lod_distances"]).into_iter();
    let each =
        lines.flat_map(|line| (0..line.values.len()).filter_map(move |at| line.only(at..at + 1)));
    let mut distances: Vec<f32> = Vec::new();
    for line in each {
        let least = distances.last().copied().unwrap_or(0.0);
        distances.extend(line.number_in(least..=limits::MAGNITUDE));
    }
    distances
}

/// The name of a system or a technique.
fn header_name(node: &SyntaxNode) -> String {
    node.values.first().map(Word::name).unwrap_or_default()
}

/// The name of an emitter, affector or observer, which follows its type.
fn part_name(node: &SyntaxNode) -> String {
    node.values.get(1).map(Word::name).unwrap_or_default()
}
