//! Reads Ogre's `.particle` scripts, as of Ogre 14.5.2. A system becomes one template, with `StepOrder::EmitLast`.

mod affector;
mod emitter;

use super::{Assets, Format, SyntaxNode, block::Block, common, line::Line};
use crate::effect::{Billboard, ColourSpace, Effect, Sharing, Size, Space, StepOrder, Template};
use crate::formats::report::Report;

pub(crate) fn system(node: &SyntaxNode, assets: &dyn Assets, report: &Report) -> Effect {
    Block::read(node, Format::Particle, report, |system| {
        // Ogre ignores a quota of 0.
        let quota = |key| system.get(&[key], |line| line.quota().filter(|n| *n > 0));
        let [width, height] =
            ["particle_width", "particle_height"].map(|key| system.number(key).unwrap_or(100.0));
        let local = system.flag("local_space").unwrap_or(false);
        let renderer = renderer(system, assets);
        let cells = renderer.sheet[0] * renderer.sheet[1];
        let affector = |node| affector::read(system, node, cells, assets);
        let emitters = emitter::read_all(system);
        let carries = emitters.iter().any(|emitter| emitter.emits.is_some());
        let carriers = quota("emit_emitter_quota").unwrap_or(3);
        let template = Template {
            size: Size::Each(width.into(), height.into()),
            capacity: Some(quota("quota").unwrap_or(10)),
            carrier_capacity: carries.then_some(carriers),
            sharing: Sharing::Proportional,
            order: StepOrder::EmitLast,
            space: if local { Space::Local } else { Space::WorldAxes },

            affectors: system.blocks("affector").filter_map(affector).collect(),
            renderers: vec![renderer.into()],
            ..Template::default()
        };
        Effect {
            templates: vec![template],
            emitters,
            stepping: common::stepping(system),
            sleeps_after: common::sleeps_after(system),
            colour_space: ColourSpace::Encoded,
            ..Effect::default()
        }
    })
}

fn renderer(system: &Block, assets: &dyn Assets) -> Billboard {
    system.get(&["renderer"], |line| line.lenient().choice(&[("billboard", ())]));
    let sheet = system.get(&["texture_sheet_size"], |line| line.counts(255));
    let [rows, columns] = sheet.unwrap_or([1, 1]).map(|side| side.max(1));
    Billboard {
        material: assets.material(system.get(&["material"], Line::text).as_ref(), system.report),
        sheet: [columns, rows],
        cull_each: system.flag("cull_each").unwrap_or(false),
        ..common::billboard(system, system.flag("sorted").unwrap_or(false), false)
    }
}
