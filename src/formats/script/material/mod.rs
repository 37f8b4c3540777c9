//! Reads Ogre's `.material` scripts, as far as they affect unlit, fixed-function quads.

mod blend;
mod technique;
mod texture;

use std::collections::HashMap;

use glam::Vec4;

use super::{Assets, Format, SyntaxNode, block::Block, line::Line};
use crate::effect::{Compare, Cull, Material, Pass, PointSize};
use crate::formats::report::Report;
use crate::formats::source::Word;
use crate::limits;

const PROGRAMS: [&str; 3] = ["vertex_program_ref", "fragment_program_ref", "geometry_program_ref"];

const COMPARISONS: [(&str, Compare); 8] = [
    ("always_fail", Compare::Never),
    ("always_pass", Compare::Always),
    ("less", Compare::Less),
    ("less_equal", Compare::LessEqual),
    ("equal", Compare::Equal),
    ("not_equal", Compare::NotEqual),
    ("greater_equal", Compare::GreaterEqual),
    ("greater", Compare::Greater),
];

/// What a texture unit needs from outside its pass.
struct TextureLookup<'a> {
    assets: &'a dyn Assets,
    /// The file names from `set_texture_alias`, by alias.
    aliases: HashMap<String, &'a Word>,
}

pub(crate) fn material(node: &SyntaxNode, assets: &dyn Assets, report: &Report) -> Material {
    Block::read(node, Format::Material, report, |material| {
        material.ignore(&[
            "receive_shadows",
            "transparency_casts_shadows",
            "lod_distances",
            "lod_values",
            "lod_strategy",
        ]);
        let mut textures = TextureLookup { assets, aliases: HashMap::new() };
        for line in material.lines(&["set_texture_alias"]) {
            match line.values {
                // The first alias wins, so a base's overrides its child's.
                [alias, file] => drop(textures.aliases.entry(alias.name()).or_insert(file)),
                _ => drop(line.reject::<()>(line.keyword, "expected an alias and a file")),
            }
        }
        let chosen = technique::choose(material.blocks("technique").collect());
        let mut passes = chosen.map_or(Vec::new(), |node| {
            material.inner(node, |technique| passes(technique, &textures))
        });
        if passes.is_empty() {
            report.warn(&node.keyword, "this material has no pass, so it is plain white");
            let empty = SyntaxNode { children: None, ..node.clone() };
            passes.push(Block::read(&empty, Format::Material, report, |b| pass(b, &textures)));
        }
        Material { passes, ..Material::default() }
    })
}

fn passes(technique: &Block, textures: &TextureLookup) -> Vec<Pass> {
    technique.ignore(&[
        "scheme",
        "lod_index",
        "shadow_caster_material",
        "shadow_receiver_material",
        "gpu_vendor_rule",
        "gpu_device_rule",
    ]);
    // One too many is enough for the limit to be reported.
    let nodes = technique.blocks("pass").take(limits::PARTS + 1);
    nodes.map(|node| technique.inner(node, |block| pass(block, textures))).collect()
}

fn pass(block: &Block, textures: &TextureLookup) -> Pass {
    block.ignore(&[
        "specular",
        "shading",
        "cull_software",
        "max_lights",
        "start_light",
        "normalise_normals",
        "light_scissor",
        "light_clip_planes",
        "illumination_stage",
        "transparent_sorting",
        "polygon_mode_overrideable",
        "rtshader_system",
        "shadow_caster_vertex_program_ref",
        "shadow_receiver_vertex_program_ref",
        "shadow_receiver_fragment_program_ref",
    ]);
    block.unsupported(&PROGRAMS);
    block.unsupported(&[
        "polygon_mode",
        "depth_bias",
        "colour_write",
        "alpha_to_coverage",
        "iteration",
    ]);

    let [blend, alpha_blend] = blend::read(block);
    let culls = [("clockwise", Cull::Back), ("anticlockwise", Cull::Front), ("none", Cull::None)];
    let depth_test = block.get(&["depth_func"], |line| line.choice(&COMPARISONS));
    let depth_check = block.flag("depth_check").unwrap_or(true);
    let alpha_test = block.get(&["alpha_rejection"], |line| {
        let reference = line.only(1..usize::MAX).map_or(Some(0), |number| number.count(255))?;
        Some((line.only(0..1)?.choice(&COMPARISONS)?, reference as f32 / 255.0))
    });
    Pass {
        colour: fixed_colour(block),
        layers: texture::layers(block, textures, blend),
        blend,
        alpha_blend,
        depth_test: if depth_check {
            depth_test.unwrap_or(Compare::LessEqual)
        } else {
            Compare::Always
        },
        // Without the test, graphics APIs write no depth either.
        depth_write: block.flag("depth_write").unwrap_or(true) && depth_check,
        alpha_test: alpha_test.unwrap_or((Compare::Always, 0.0)),
        cull: block.get(&["cull_hardware"], |line| line.choice(&culls)).unwrap_or(Cull::Back),
        point: point_size(block),
        // Only the flag is read: a pass that overrides the fog gets none.
        fogged: !block.get(&["fog_override"], |line| line.only(0..1)?.flag()).unwrap_or(false),
        ..Pass::default()
    }
}

/// The colour that replaces the particle's, if any. There are no lights, so a lit pass uses its diffuse colour,
/// unless one of its terms is `vertexcolour`.
fn fixed_colour(block: &Block) -> Option<Vec4> {
    let term = |line: Line| match line.values[0].key().as_str() {
        "vertexcolour" => Some(None),
        _ => line.colour().map(Some),
    };
    let terms = [&["diffuse"][..], &["ambient"], &["emissive", "self_illumination"]];
    let terms = terms.map(|keys| block.get(keys, term).unwrap_or(Some(Vec4::ONE)));
    let lit = block.flag("lighting").unwrap_or(true);
    terms[0].filter(|_| lit && !terms.contains(&None))
}

fn point_size(block: &Block) -> PointSize {
    let attenuation = block.get(&["point_size_attenuation"], |line| {
        let terms = line.only(1..usize::MAX).map_or(Some([0.0, 1.0, 0.0]), Line::numbers)?;
        Some(line.only(0..1)?.flag()?.then_some(terms))
    });
    PointSize {
        size: block.number("point_size").unwrap_or(1.0),
        attenuation: attenuation.flatten(),
        min: block.number("point_size_min").unwrap_or(0.0),
        max: block.number("point_size_max").filter(|max| *max > 0.0),
        sprite: block.flag("point_sprites").unwrap_or(false),
    }
}
