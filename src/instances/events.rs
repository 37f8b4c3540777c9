//! What triggers tell the host.

use glam::{Vec3, Vec4};

use super::Instance;
use crate::abi::{HostEvent, NONE};
use crate::compile::CompiledTemplate;
use crate::limits;

/// A trigger with [`Action::Notify`](crate::effect::Action::Notify) or
/// [`Action::Stop`](crate::effect::Action::Stop) has fired. Vectors are in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The instance whose trigger fired. It may have been removed since.
    pub instance: Instance,
    /// The index of the trigger's template in the effect.
    pub template: usize,
    /// The index of the trigger in its template.
    pub trigger: usize,
    /// Steps that the instance had taken before the event.
    pub step: u32,
    /// The index of the particle's emitter in the effect, and its birth number, if there is one.
    pub particle: Option<(usize, u32)>,
    /// Where the particle is, or for a collision, where it struck. With no particle, where the
    /// instance or the template's carrier is.
    pub position: Vec3,
    /// The particle's velocity, after any bounce.
    pub velocity: Vec3,
    /// For a collision, the unit normal of what it struck. Otherwise zero.
    pub normal: Vec3,
    /// The particle's colour, in the effect's [`ColourSpace`](crate::effect::ColourSpace).
    pub colour: Vec4,
    /// The particle's width, height and depth.
    pub size: Vec3,
    /// Whether the trigger has stopped its system.
    pub stops: bool,
}

/// The events that have arrived since the last were taken.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Events {
    /// In the order of update, instance, step, template, trigger and birth.
    pub list: Vec<Event>,
    /// How many events the subscription had no room for.
    pub lost: u64,
}

impl Events {
    /// Adds one update's events. `origin` finds the instance and template of each.
    pub(crate) fn add<'a>(
        &mut self,
        reported: Vec<HostEvent>,
        lost: u64,
        origin: impl Fn(&HostEvent) -> Option<(Instance, &'a CompiledTemplate)>,
    ) {
        let mut reported: Vec<_> =
            reported.into_iter().filter_map(|report| Some((origin(&report)?, report))).collect();
        reported.sort_unstable_by_key(|((_, template), e)| {
            (e.instance, e.step, template.index, e.population, e.trigger, e.event_index)
        });
        let room = (limits::EVENTS as usize).saturating_sub(self.list.len());
        self.lost += lost + reported.len().saturating_sub(room) as u64;
        self.list.extend(reported.into_iter().take(room).map(|((instance, template), report)| {
            let event = report.event;
            Event {
                instance,
                template: template.index,
                trigger: report.trigger as usize,
                step: report.step,
                particle: (event.emitter != NONE)
                    .then(|| (template.emitter_indices[event.emitter as usize], event.number)),
                position: event.position,
                velocity: event.velocity,
                normal: event.normal,
                colour: event.colour * event.spawn_tint.tint(),
                size: event.size,
                stops: report.stops != 0,
            }
        }));
    }
}
