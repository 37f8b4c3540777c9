//! `.pu` renderers.

use glam::{Vec3, Vec4};

use crate::effect::{
    Axes, Beam, Billboard, Clock, Fit, Gradient, Light, Mapping, Material, Mesh, Model, Pointing,
    Renderer, Soft, Sorting, Trail,
};
use crate::formats::script::{Assets, SyntaxNode, block::Block, common, line::Line};
use crate::limits;

const TYPES: [&str; 7] = ["Billboard", "Box", "Sphere", "Entity", "Beam", "RibbonTrail", "Light"];

/// Whether a technique's renderer is `Entity`, which draws a mesh that the script names.
pub(super) fn is_entity(technique: &SyntaxNode) -> bool {
    let last = technique.children.iter().flatten().rfind(|node| node.keyword.is("renderer"));
    last.and_then(|node| node.values.first()).is_some_and(|kind| kind.key() == "entity")
}

/// A technique's last renderer. For a ribbon trail, also the default width of its particles.
pub(super) fn read(
    technique: &Block,
    assets: &dyn Assets,
    scale: Vec3,
) -> Option<(Renderer, Option<f32>)> {
    let name = technique.get(&["material"], Line::text);
    let read = |node| {
        let kind = technique.type_of(node, &TYPES)?;
        let material = || assets.material(name.as_ref(), technique.report);
        Some(technique.inner(node, |block| renderer(block, kind, material, assets, scale)))
    };
    technique.blocks("renderer").map(read).last().flatten()
}

fn renderer(
    block: &Block,
    kind: &str,
    material: impl Fn() -> Material,
    assets: &dyn Assets,
    scale: Vec3,
) -> (Renderer, Option<f32>) {
    let soft = soft(block);
    let material = || Material { soft, ..material() };
    // Queue 50 is where everything is drawn by default.
    let layer = block.count("render_queue_group", 255).map_or(0, |group| group as i32 - 50);
    let sorted = block.flag("sorting").unwrap_or(false);
    let sorting = match kind {
        _ if !sorted => Sorting::None,
        "Box" | "Sphere" => Sorting::Depth,
        _ => Sorting::Distance,
    };
    let sheet = ["texture_coords_columns", "texture_coords_rows"]
        .map(|key| block.count(key, 255).unwrap_or(1));
    let cells = cells(block);
    let renderer = match kind {
        "Billboard" => Billboard {
            material: material(),
            layer,
            sheet,
            cells,
            ..common::billboard(block, sorted, true)
        }
        .into(),
        "Light" => light(block).into(),
        "Beam" => Beam { layer, sorting, ..beam(block, material(), scale) }.into(),
        "RibbonTrail" => {
            let width = block.number("ribbontrail_width").unwrap_or(5.0) * scale.x;
            return (
                Trail { material: material(), layer, sorting, ..ribbon(block, scale) }.into(),
                Some(width),
            );
        }
        _ => Model { layer, sorting, ..model(block, kind, material(), assets) }.into(),
    };
    (renderer, None)
}

fn soft(renderer: &Block) -> Option<Soft> {
    // This only hides fragments behind the scene, which have faded to nothing anyway.
    renderer.ignore(&["soft_particles_delta"]);
    let number =
        |key, least, most| renderer.get(&[key], |line| line.lenient().number_in(least..=most));
    let scale = number("soft_particles_scale", 1e-9, 1e9).unwrap_or(1.0);
    let contrast = number("soft_particles_contrast_power", 1e-3, 100.0).unwrap_or(0.8);
    let soft = Soft { distance: scale.recip(), relative: true, contrast: Some(contrast) };
    (renderer.flag("use_soft_particles") == Some(true)).then_some(soft)
}

fn cells(renderer: &Block) -> Vec<Vec4> {
    let defined = |set: &Block| {
        set.lines(&["texture_coords_define"])
            .into_iter()
            .filter_map(Line::numbers)
            .map(Vec4::from)
            .collect::<Vec<_>>()
    };
    renderer.blocks("texture_coords_set").flat_map(|node| renderer.inner(node, defined)).collect()
}

fn model(block: &Block, kind: &str, material: Material, assets: &dyn Assets) -> Model {
    // Only a material with lighting on sets a pass's `colour`.
    let lit = material.passes.iter().any(|pass| pass.colour.is_some());
    let model = Model {
        material,
        light: if lit { Model::default().light } else { Vec3::ZERO.into() },
        ..Model::default()
    };
    if kind != "Entity" {
        let (mesh, fit) =
            if kind == "Box" { ("motes:box", Fit::Scale) } else { ("motes:sphere", Fit::Width) };
        return Model { mesh: Mesh::named(mesh), fit, ..model };
    }
    let pointings = [
        ("ent_oriented_shape", Pointing::Orientation),
        ("ent_oriented_self", Pointing::Forwards),
        ("ent_oriented_self_mirrored", Pointing::Backwards),
    ];
    let pointing =
        block.get(&["entity_orientation_type"], |line| line.lenient().choice(&pointings));
    Model {
        mesh: super::shape::mesh(block, &["mesh_name", "entity_renderer_mesh_name"], assets),
        fit: Fit::Bounds,
        pointing: pointing.unwrap_or(Pointing::Orientation),
        axes: Axes::Local,
        coloured: false,
        ..model
    }
}

fn beam(block: &Block, mut material: Material, scale: Vec3) -> Beam {
    let count = |keys: &[&'static str]| block.get(keys, |line| line.count(limits::TRAIL_QUADS));
    if block.get(&["use_vertex_colours", "beam_vertex_colours"], Line::flag) == Some(true) {
        material.passes.iter_mut().for_each(|pass| pass.layers.clear());
    }
    let directions = [("tcd_v", true), ("tcd_u", false)];
    Beam {
        material,
        quads: count(&["max_elements", "beam_max_elements"]).unwrap_or(10).max(3) - 1,
        knots: count(&["number_of_segments", "beam_number_segments"]).unwrap_or(2),
        deviation: block.number("beam_deviation").unwrap_or(300.0) * scale,
        interval: block
            .get(&["update_interval", "beam_update_interval"], Line::number)
            .unwrap_or(0.1),
        jumps: block.flag("beam_jump_segments").unwrap_or(false),
        transposed: block
            .get(&["beam_texcoord_direction"], |line| line.lenient().choice(&directions))
            .unwrap_or(true),
        ..Beam::default()
    }
}

fn ribbon(block: &Block, scale: Vec3) -> Trail {
    let flag = |keys: &[&'static str]| block.get(keys, Line::flag).unwrap_or(true);
    let colour = |keys: &[&'static str], default| {
        block.get(keys, Line::colour).unwrap_or(Vec4::splat(default))
    };
    let nodes = block
        .get(&["max_elements", "ribbontrail_max_elements"], |line| line.count(u32::MAX))
        .unwrap_or(10);
    // More nodes would make no visible difference to a trail of the same length.
    let nodes = nodes.clamp(2, limits::TRAIL_QUADS);
    let coloured = flag(&["use_vertex_colours", "ribbontrail_vertex_colours"]);
    let random = flag(&["random_initial_colour", "ribbontrail_random_initial_colour"]);
    let initial = colour(&["initial_colour", "ribbontrail_initial_colour"], 1.0);
    let fade = colour(&["colour_change", "ribbontrail_colour_change"], 0.5);
    Trail {
        spacing: (block.number("ribbontrail_length").unwrap_or(400.0) * scale.y / nodes as f32)
            .max(1e-4),
        nodes,
        life: 1e6,
        lingers: false,
        colour: Gradient {
            clock: Clock::Life,
            keys: vec![(0.0, if coloured && !random { initial } else { Vec4::ONE })],
        }
        .into(),
        inherit_colour: false,
        random_colour: coloured && random,
        fade: if coloured { fade } else { Vec4::ZERO },
        mapping: Mapping::Across,
        ..Trail::default()
    }
}

fn light(block: &Block) -> Light {
    block.ignore(&["light_renderer_queue_group"]);
    let number = |key, default| block.number(key).unwrap_or(default);
    let kinds = [("point", false), ("spot", true)];
    let is_spot = block.get(&["light_renderer_light_type"], |line| line.lenient().choice(&kinds));
    let spot = (
        block.number("light_renderer_spot_inner").map_or(30.0, f32::to_degrees),
        block.number("light_renderer_spot_outer").map_or(40.0, f32::to_degrees),
        number("light_renderer_falloff", 1.0),
    );
    Light {
        power: number("light_renderer_powerscale", 1.0),
        specular: block.colour("light_renderer_specular").unwrap_or_default().truncate().into(),
        range: number("light_renderer_att_range", 100_000.0).into(),
        attenuation: Vec3::new(
            number("light_renderer_att_constant", 1.0),
            number("light_renderer_att_linear", 0.0),
            number("light_renderer_att_quadratic", 0.0),
        ),
        spot: (is_spot == Some(true)).then_some(spot),
        flash_period: number("flash_frequency", 0.0).max(0.0),
        flash_length: Some(number("flash_length", 0.0))
            .filter(|_| block.flag("flash_random") != Some(true)),
    }
}
