//! Ogre's `.particle` vocabulary, as of Ogre 14.5.2. A system is one technique that emits last.

mod affector;
mod emitter;

use glam::Vec2;

use super::{Assets, Format, Node, Report, Severity, block::Block, common, line::Line};
use crate::effect::{ColourSpace, Effect, Renderer, Sharing, Space, StepOrder, Technique};
use crate::limits;

pub(crate) fn system(node: &Node, assets: &dyn Assets, report: &Report) -> Effect {
    Block::read(node, Format::Particle, report, |system| {
        for line in system.lines(&["nonvisible_update_timeout"]) {
            if line.number().is_some_and(|seconds| seconds > 0.0) {
                report.add(Severity::Note, line.keyword, "systems go on playing out of view");
            }
        }
        // Ogre passes over a quota of 0.
        let quota = |key, most| system.get(&[key], |line| line.count(most).filter(|n| *n > 0));
        let size =
            ["particle_width", "particle_height"].map(|key| system.number(key).unwrap_or(100.0));
        let local = system.flag("local_space").unwrap_or(false);
        let renderer = renderer(system, assets);
        let cells = renderer.sheet[0] * renderer.sheet[1];
        let affector = |node| affector::read(system, node, cells, assets);
        let technique = Technique {
            quota: quota("quota", limits::QUOTA).unwrap_or(10),
            carrier_quota: quota("emit_emitter_quota", limits::CARRIER_QUOTA).unwrap_or(3),
            sharing: Sharing::Proportional,
            order: StepOrder::EmitLast,
            space: if local { Space::Local } else { Space::World },
            emitters: emitter::read_all(system, Vec2::from(size)),
            affectors: system.blocks("affector").filter_map(affector).collect(),
            renderers: vec![renderer],
            ..Technique::default()
        };
        Effect {
            techniques: vec![technique],
            stepping: common::stepping(system),
            colour_space: ColourSpace::Encoded,
            ..Effect::default()
        }
    })
}

fn renderer(system: &Block, assets: &dyn Assets) -> Renderer {
    system.get(&["renderer"], |line| line.lenient().choice(&[("billboard", ())]));
    let sheet = system.get(&["texture_sheet_size"], |line| line.counts(255));
    let [rows, columns] = sheet.unwrap_or([1, 1]).map(|side| side.max(1));
    Renderer {
        material: assets.material(system.get(&["material"], Line::text).as_ref(), system.report),
        sheet: [columns, rows],
        cull_each: system.flag("cull_each").unwrap_or(false),
        ..common::renderer(system, system.flag("sorted").unwrap_or(false), false)
    }
}
