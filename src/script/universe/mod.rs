//! Particle Universe's `.pu` vocabulary.

mod affector;
mod dynamic;
mod emitter;

use glam::{Vec2, Vec3};

use super::{Assets, Format, Node, Report, Word, block::Block, common, line::Line};
use crate::effect::{Clock, ColourSpace, Effect, Renderer, Sharing, Space, StepOrder, Technique};
use crate::limits;

/// `curve_clock` overrides the choice of clock for Colour and Scale curves.
pub(crate) fn system(
    node: &Node,
    assets: &dyn Assets,
    curve_clock: Option<Clock>,
    report: &Report,
) -> Effect {
    Block::read(node, Format::Universe, report, |system| {
        system.harmless(&["category", "tight_bounding_box"]);
        system.unsupported(&[
            "fixed_timeout",
            "nonvisible_update_timeout",
            "fast_forward",
            "scale",
            "scale_velocity",
            "scale_time",
            "keep_local",
            "lod_distances",
            "smooth_lod",
            "main_camera_name",
            "use_alias",
        ]);
        let read = |node| system.inner(node, |block| technique(block, assets, curve_clock));
        Effect {
            techniques: system.blocks("technique").map(read).collect(),
            stepping: common::stepping(system),
            colour_space: ColourSpace::Encoded,
            ..Effect::default()
        }
    })
}

/// What a technique passes on to its emitters.
struct Defaults {
    position: Vec3,
    size: Vec2,
}

fn technique(block: &Block, assets: &dyn Assets, curve_clock: Option<Clock>) -> Technique {
    block.harmless(&[
        "default_particle_depth",
        "emitted_emitter_quota",
        "emitted_technique_quota",
        "emitted_affector_quota",
        "emitted_system_quota",
        "spatial_hashing_cell_dimension",
        "spatial_hashing_cell_overlap",
        "spatial_hashtable_size",
        "spatial_hashing_update_interval",
    ]);
    block.unsupported(&[
        "lod_index",
        "max_velocity",
        "keep_local",
        "camera_dependency",
        "observer",
        "behaviour",
        "extern",
        "use_alias",
    ]);
    let sides = ["default_particle_width", "default_particle_height"];
    let defaults = Defaults {
        position: block.vector("position").unwrap_or_default(),
        size: sides.map(|key| block.number(key).unwrap_or(50.0)).into(),
    };
    let emitters = block.blocks("emitter").filter_map(|node| emitter::read(block, node, &defaults));
    let mut emitters: Vec<_> = emitters.collect();
    if block.flag("enabled") == Some(false) {
        emitters.clear();
    }

    let material = block.get(&["material"], Line::text);
    // The last renderer wins.
    let renderer = block.blocks("renderer").map(|node| renderer(block, node)).last().flatten();
    let renderers = renderer.map(|renderer| Renderer {
        material: assets.material(material.as_ref(), block.report),
        ..renderer
    });
    Technique {
        name: block.node.values.first().map(Word::name).unwrap_or_default(),
        quota: block.count("visual_particle_quota", limits::QUOTA).unwrap_or(500),
        sharing: Sharing::InOrder,
        order: StepOrder::EmitFirst,
        space: Space::WorldUnscaled,
        emitters,
        affectors: affector::read_all(block, curve_clock),
        renderers: renderers.into_iter().collect(),
        ..Technique::default()
    }
}

fn renderer(technique: &Block, node: &Node) -> Option<Renderer> {
    let unsupported = ["Box", "Sphere", "Entity", "Beam", "RibbonTrail", "Light"];
    technique.type_of(node, &["Billboard"], &unsupported)?;
    technique.inner(node, |block| {
        block.unsupported(&[
            "texture_coords_set",
            "use_soft_particles",
            "soft_particles_contrast_power",
            "soft_particles_scale",
            "soft_particles_delta",
        ]);
        let sides = ["texture_coords_columns", "texture_coords_rows"];
        Some(Renderer {
            // Queue 50 is where everything is drawn by default.
            layer: block.count("render_queue_group", 255).map_or(0, |group| group as i32 - 50),
            sheet: sides.map(|key| block.count(key, 255).unwrap_or(1)),
            ..common::renderer(block, block.flag("sorting").unwrap_or(false), true)
        })
    })
}

/// The name after a part's type.
fn part_name(node: &Node) -> String {
    node.values.get(1).map(Word::name).unwrap_or_default()
}
