//! A `.pu` technique becomes a template and its emitters.

use glam::Vec3;

use super::emitter::{self, Master, ParticleKind};
use super::{SystemSettings, affector, crowd, header_name, observer, part_name, renderer};
use crate::effect::{Affector, Emitter, Falloff, Follow, Renderer, Space, StepOrder, Template};
use crate::formats::script::{Assets, block::Block, line::Line};
use crate::formats::source::Word;
use crate::limits;

/// The settings of a technique that its components use. `position` includes the system's scale, and `size` does
/// not.
pub(super) struct TechniqueDefaults<'a> {
    pub system: &'a SystemSettings,
    pub assets: &'a dyn Assets,
    pub template: String,
    pub position: Vec3,
    pub size: Vec3,
    pub follows: Option<Follow>,
    pub hash: crowd::SpatialHashing,
    /// The names of its emitters.
    pub emitters: Vec<String>,
}

/// A technique whose references by name are not yet resolved.
pub(super) struct TechniqueDraft {
    /// The technique's name in the script, which may differ from the template's.
    pub name: String,
    pub template: Template,
    pub emitters: Vec<Emitter>,
    /// Whether another technique emits it.
    pub carried: bool,
    /// For each emitter, the kind of its particles and the name of what they carry.
    pub emitted: Vec<(ParticleKind, Option<Word>)>,
    /// The quota of each [`ParticleKind`].
    pub quotas: [u32; 5],
    /// The Slave emitters, by their indices.
    pub masters: Vec<(usize, Master)>,
    pub observers: Vec<observer::Observer>,
    /// For each emitter that emits a system: its index, the system's name and the most copies.
    pub systems: Vec<(usize, Word, u32)>,
}

impl TechniqueDraft {
    /// The name of an emitter, which is given one if it has none.
    pub fn ensure_name(&mut self, index: usize) -> String {
        let name = &mut self.emitters[index].name;
        if name.is_empty() {
            *name = format!("#{}", index + 1);
        }
        name.clone()
    }

    /// The names of the emitters that are `wanted`.
    pub fn names(&mut self, wanted: impl Fn(&Emitter, ParticleKind) -> bool) -> Vec<String> {
        let indices: Vec<_> = (0..self.emitters.len())
            .filter(|&at| wanted(&self.emitters[at], self.emitted[at].0))
            .collect();
        indices.into_iter().map(|index| self.ensure_name(index)).collect()
    }
}

const SIDES: [&str; 3] =
    ["default_particle_width", "default_particle_height", "default_particle_depth"];

pub(super) fn read(
    block: &Block,
    name: String,
    assets: &dyn Assets,
    system: &SystemSettings,
) -> TechniqueDraft {
    let carried = system.prototypes.contains(&header_name(block.node));
    // An emitted technique is at its carrier's position, and ignores `position`.
    let position = block.vector("position").filter(|_| !carried).unwrap_or_default() * system.scale;
    let (renderer, ribbon_width) = renderer::read(block, assets, system.scale).unzip();
    let turns = !matches!(renderer, Some(Renderer::Beam(_))) && !renderer::is_entity(block.node);
    let local = block.flag("keep_local").unwrap_or(false).then_some(Follow::Point(position.into()));
    let defaults = TechniqueDefaults {
        system,
        assets,
        follows: local.or(system.keep_local.then_some(if turns {
            Follow::Instance
        } else {
            Follow::Point(Vec3::ZERO.into())
        })),
        template: name.clone(),
        position,
        size: SIDES.map(|key| block.number(key).unwrap_or(50.0)).into(),
        hash: crowd::SpatialHashing::read(block),
        emitters: block.parts("emitter", limits::PARTS).map(part_name).collect(),
    };
    let mut affectors = affector::read_all(block, &defaults);
    affectors.extend(block.number("max_velocity").map(|most| Affector::LimitSpeed(most.into())));
    // A particle that grows uses its size, and not the ribbon's default width.
    let grows = affectors.iter().any(|affector| matches!(affector.plain(), Affector::Grow { .. }));
    let size =
        emitter::scaled(emitter::sized(defaults.size.to_array().map(Into::into)), system.scale);
    let lod_index = block.count("lod_index", u16::MAX.into()).unwrap_or(0) as usize;
    let distances = level(&system.lod_distances, lod_index);
    let quota = |key, default| block.get(&[key], Line::quota).unwrap_or(default);
    let quotas = [
        quota("visual_particle_quota", 500),
        quota("emitted_emitter_quota", 50),
        quota("emitted_affector_quota", 10),
        quota("emitted_technique_quota", 10),
        quota("emitted_system_quota", 10),
    ];
    let mut template = Template {
        name,
        life: 3.0.into(),
        speed: 100.0.into(),
        size: ribbon_width.flatten().filter(|_| !grows).map_or(size, Into::into),
        velocity_scale: system.velocity_scale,
        capacity: Some(quotas[ParticleKind::Visual as usize]),
        order: StepOrder::EmitFirst,
        space: Space::WorldUnscaled,
        enabled: block.flag("enabled").unwrap_or(true) || distances.is_some(),
        distances,
        affectors,
        renderers: renderer.into_iter().collect(),
        ..Template::default()
    };
    template.positive_tumble_axes = template.tumbles_about_random_axes();
    let mut draft = TechniqueDraft {
        name: header_name(block.node),
        template,
        emitters: Vec::new(),
        carried,
        emitted: Vec::new(),
        quotas,
        masters: Vec::new(),
        observers: observer::read_all(block, system),
        systems: Vec::new(),
    };
    emitter::read_all(block, &defaults, &mut draft);
    add_camera_dependency(block, &mut draft);
    draft
}

/// The range of camera distances for level of detail `index`, if the system has levels.
fn level(distances: &[f32], index: usize) -> Option<(f32, f32)> {
    let bounds = [&[0.0], distances, &[f32::MAX]].concat();
    let bounds = bounds.get(index..=index + 1).map_or((0.0, 0.0), |pair| (pair[0], pair[1]));
    (!distances.is_empty()).then_some(bounds)
}

/// The last of a block's `camera_dependency` blocks for each of `attributes`.
pub(super) fn falloffs<const N: usize>(
    block: &Block,
    attributes: [&'static str; N],
) -> [Option<Falloff>; N] {
    let mut falloffs = [None; N];
    for node in block.blocks("camera_dependency") {
        let Some(attribute) = block.type_of(node, &attributes) else { continue };
        let falloff = block.inner(node, |block| Falloff {
            distance: block.get(&["distance_threshold"], Line::number).unwrap_or(1e6),
            rises: block.flag("increase").unwrap_or(false),
        });
        attributes
            .iter()
            .zip(&mut falloffs)
            .filter(|(name, _)| **name == attribute)
            .for_each(|(_, slot)| *slot = Some(falloff));
    }
    falloffs
}

/// Adds the affector for `camera_dependency`. It applies only to particles of the default size.
fn add_camera_dependency(block: &Block, draft: &mut TechniqueDraft) {
    let [width, height, depth] = falloffs(block, SIDES);
    if width.or(height).or(depth).is_some() {
        let (except, affector) = (
            draft.names(|emitter, _| emitter.size.is_some()),
            Affector::Recede { width, height, depth }.into(),
        );
        draft.template.affectors.push(Affector::Named {
            name: String::new(),
            enabled: true,
            except,
            attached: None,
            affector,
        });
    }
}
