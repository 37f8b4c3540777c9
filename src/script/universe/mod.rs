//! Particle Universe's `.pu` vocabulary.

mod affector;
mod dynamic;
mod emitter;
mod motion;
mod shape;

use glam::{Vec2, Vec3};

use super::{Assets, Format, Node, Report, Word, block::Block, common, line::Line};
use crate::effect::{
    Affector, Billboard, Clock, ColourSpace, Effect, Emitter, Follow, Size, Space, StepOrder,
    Stepping, Template, Timeline, WarmUp,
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
            "nonvisible_update_timeout",
            "lod_distances",
            "smooth_lod",
            "main_camera_name",
            "use_alias",
        ]);
        let mut effect = Effect { colour_space: ColourSpace::Encoded, ..timing(system) };
        let shared = System {
            scale: system.vector("scale").unwrap_or(Vec3::ONE),
            velocity_scale: system.number("scale_velocity").unwrap_or(1.0),
            keep_local: system.flag("keep_local").unwrap_or(false),
            curve_clock,
        };
        // One too many is enough for the limit to be reported.
        for node in system.blocks("technique").take(limits::PARTS + 1) {
            let name = template_name(node, &effect.templates);
            let (template, emitters) =
                system.inner(node, |block| technique(block, name, assets, shared));
            effect.templates.push(template);
            effect.emitters.extend(emitters);
        }
        effect
    })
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
        // The interval is in the system's own seconds.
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
        warm_up: warm_up.flatten(),
        ..Effect::default()
    }
}

/// A technique need not have a name of its own, but a template must.
fn template_name(technique: &Node, earlier: &[Template]) -> String {
    let mut name = technique.values.first().map(Word::name).unwrap_or_default();
    while name.is_empty() || earlier.iter().any(|template| template.name == name) {
        name += &format!("#{}", earlier.len() + 1);
    }
    name
}

/// What a system passes on to its techniques.
#[derive(Clone, Copy)]
struct System {
    scale: Vec3,
    velocity_scale: f32,
    keep_local: bool,
    curve_clock: Option<Clock>,
}

/// What a technique passes on to its parts. The position is scaled, and the size is not.
struct Defaults {
    system: System,
    template: String,
    position: Vec3,
    size: Vec2,
    follows: Option<Follow>,
}

fn technique(
    block: &Block,
    name: String,
    assets: &dyn Assets,
    system: System,
) -> (Template, Vec<Emitter>) {
    block.harmless(&[
        "default_particle_depth",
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
        "camera_dependency",
        "observer",
        "behaviour",
        "extern",
        "use_alias",
    ]);
    let sides = ["default_particle_width", "default_particle_height"];
    let position = block.vector("position").unwrap_or_default() * system.scale;
    let own = block.flag("keep_local").unwrap_or(false).then_some(Follow::Point(position));
    let defaults = Defaults {
        system,
        follows: own.or(system.keep_local.then_some(Follow::Instance)),
        template: name.clone(),
        position,
        size: sides.map(|key| block.number(key).unwrap_or(50.0)).into(),
    };
    let mut emitters = emitter::read_all(block, &defaults);
    let carriers = block.count("emitted_emitter_quota", limits::CARRIER_QUOTA).unwrap_or(50);
    let carries = emitters.iter().any(|emitter| emitter.emits.is_some());
    let mut affectors = affector::read_all(block, &defaults);
    affectors.extend(block.number("max_velocity").map(Affector::LimitSpeed));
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
        size: emitter::scaled(
            Size::Each(defaults.size.x.into(), defaults.size.y.into()),
            system.scale,
        ),
        carrier_capacity: carries.then_some(carriers),
        shows_carriers: !carries,
        velocity_scale: system.velocity_scale,
        capacity: Some(block.count("visual_particle_quota", limits::QUOTA).unwrap_or(500)),
        order: StepOrder::EmitFirst,
        space: Space::WorldUnscaled,
        affectors,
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
