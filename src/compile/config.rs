//! Works out what a template needs besides its particles: population state that changes, and access to other particles.

use glam::Vec4;

use super::resolve::ResolvedTemplate;
use super::{Capacity, HostActivity};
use crate::abi::{PAGE, TemplateConfig};
use crate::effect::{Action, Space};
use crate::limits;
use crate::ops::{CompileError, Needs, OpLists, at_most, bounded};

/// The fewest particles of a [numerous](TemplateConfig::numerous) template. A single flash is never thinned, so it must not grow.
const NUMEROUS: u32 = 16;

impl TemplateConfig {
    /// Appends the speeds of the template's oscillators to `constants`.
    pub(super) fn new(
        resolved: &ResolvedTemplate,
        needs: &Needs,
        neighbours: &NeighbourConfig,
        capacity: &Capacity,
        constants: &mut Vec<Vec4>,
    ) -> Result<Self, CompileError> {
        let ResolvedTemplate { effect, authored, emitters, carried, .. } = resolved;
        let (near, far) = authored.distances.unwrap_or((0.0, -1.0));
        if authored.distances.is_some() {
            bounded("distances", near, 0.0..=limits::MAGNITUDE)?;
            bounded("distances", far, near..=f32::INFINITY)?;
        }
        let (first_oscillator, oscillators, attached) =
            (constants.len(), needs.oscillators.len(), resolved.attached().count());
        constants.extend(needs.oscillators.values());
        at_most("the number of affectors that sway", oscillators, limits::STATEFUL_AFFECTORS)?;
        at_most("the number of attached affectors", attached, limits::STATEFUL_AFFECTORS)?;
        let mut triggers = effect.templates.iter().flat_map(|template| &template.triggers);
        let stateful = *carried
            || !authored.enabled
            || authored.distances.is_some()
            || !authored.triggers.is_empty()
            || needs.state
            || oscillators > 0
            || attached > 0
            || neighbours.reads
            || neighbours.chained
            || resolved.incoming().next().is_some()
            || triggers.any(|trigger| trigger.actions.contains(&Action::Stop))
            || emitters
                .iter()
                .any(|emitter| emitter.authored.redraws || emitter.authored.carries.is_some());
        let slots = capacity.slots(capacity.quota, HostActivity::default()).clamp(PAGE, 1 << 24);
        Ok(Self {
            stateful: stateful.into(),
            carried: (*carried).into(),
            starts_off: (!authored.enabled).into(),
            freezes: authored.freezes.into(),
            near,
            far: far.min(f32::MAX),
            first_oscillator: first_oscillator as u32,
            oscillators: oscillators as u32,
            velocity_scale: authored.velocity_scale,
            linger_seconds: resolved
                .trail()
                .filter(|trail| trail.lingers)
                .map_or(0.0, |trail| trail.life.max(f32::MIN_POSITIVE)),
            cells_per_unit: needs.neighbour_radius.map_or(0.0, f32::recip),
            buckets: if neighbours.grid { 1 << slots.ilog2() } else { 0 },
            summed_radii: needs.summed_radii,
            numerous: (capacity.usual_slots() >= NUMEROUS).into(),
            timing: resolved.timing,
        })
    }
}

/// How a template uses neighbour slots, which hold the copies of particles that other particles read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NeighbourConfig {
    /// Whether the template's particles are copied to its neighbour slots as each step starts.
    pub shows: bool,
    /// Whether the template's particles read the neighbour slots of any template.
    pub reads: bool,
    /// Whether the template's particles are sorted into the neighbour grid.
    pub grid: bool,
    /// Whether an op needs the mean position of the population's particles.
    pub centre: bool,
    /// Whether a particle needs the next older one.
    pub chained: bool,
    /// Whether the grid is the only use of neighbour slots by the template or of its particles.
    pub only_grid: bool,
}

impl NeighbourConfig {
    pub(super) fn new(
        resolved: &ResolvedTemplate,
        needs: &Needs,
        lists: &OpLists,
    ) -> Result<Self, CompileError> {
        let carries = resolved.emitters.iter().any(|emitter| emitter.authored.carries.is_some());
        if resolved.authored.space == Space::Local
            && (carries || resolved.attached().next().is_some())
        {
            return Err(CompileError::from("in local space, nothing can be carried or attached")
                .at("space"));
        }
        let (grid, centre) = (needs.neighbour_radius.is_some(), needs.centre);
        let reads_others = resolved.resolved_affectors().any(|affector| affector.carriers != 0)
            || resolved.emitters.iter().any(|emitter| emitter.follows_parent());
        let is_read = centre || carries || resolved.followed;
        Ok(Self {
            shows: grid || is_read,
            reads: grid || centre || reads_others,
            only_grid: grid && !is_read && !reads_others && lists.chains.is_empty(),
            grid,
            centre,
            chained: !lists.chains.is_empty(),
        })
    }

    /// Whether the template's pool has neighbour slots.
    pub fn neighbour_slots(&self) -> bool {
        self.shows || self.chained
    }
}
