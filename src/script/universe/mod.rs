//! Particle Universe's `.pu` vocabulary.

mod affector;
mod dynamic;
mod emitter;

use glam::{Vec2, Vec3};

use super::{Assets, Format, Node, Report, Word, block::Block, common, line::Line};
use crate::effect::{
    Billboard, Clock, ColourSpace, Effect, Emitter, Size, Space, StepOrder, Template,
};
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
        let stepping = common::stepping(system);
        let mut effect =
            Effect { stepping, colour_space: ColourSpace::Encoded, ..Effect::default() };
        // One too many is enough for the limit to be reported.
        for node in system.blocks("technique").take(limits::PARTS + 1) {
            let name = template_name(node, &effect.templates);
            let (template, emitters) =
                system.inner(node, |block| technique(block, name, assets, curve_clock));
            effect.templates.push(template);
            effect.emitters.extend(emitters);
        }
        effect
    })
}

/// A technique need not have a name of its own, but a template must.
fn template_name(technique: &Node, earlier: &[Template]) -> String {
    let mut name = technique.values.first().map(Word::name).unwrap_or_default();
    while name.is_empty() || earlier.iter().any(|template| template.name == name) {
        name += &format!("#{}", earlier.len() + 1);
    }
    name
}

/// What a technique passes on to its emitters.
struct Defaults {
    template: String,
    position: Vec3,
    size: Vec2,
}

fn technique(
    block: &Block,
    name: String,
    assets: &dyn Assets,
    curve_clock: Option<Clock>,
) -> (Template, Vec<Emitter>) {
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
        template: name.clone(),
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
    let renderers = renderer.map(|renderer| Billboard {
        material: assets.material(material.as_ref(), block.report),
        ..renderer
    });
    let template = Template {
        name,
        life: 3.0.into(),
        speed: 100.0.into(),
        size: Size::Each(defaults.size.x.into(), defaults.size.y.into()),
        capacity: Some(block.count("visual_particle_quota", limits::QUOTA).unwrap_or(500)),
        order: StepOrder::EmitFirst,
        space: Space::WorldUnscaled,
        affectors: affector::read_all(block, curve_clock),
        renderers: renderers.into_iter().map(Into::into).collect(),
        ..Template::default()
    };
    (template, emitters)
}

fn renderer(technique: &Block, node: &Node) -> Option<Billboard> {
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
        Some(Billboard {
            // Queue 50 is where everything is drawn by default.
            layer: block.count("render_queue_group", 255).map_or(0, |group| group as i32 - 50),
            sheet: sides.map(|key| block.count(key, 255).unwrap_or(1)),
            ..common::billboard(block, block.flag("sorting").unwrap_or(false), true)
        })
    })
}

/// The name after a part's type.
fn part_name(node: &Node) -> String {
    node.values.get(1).map(Word::name).unwrap_or_default()
}
