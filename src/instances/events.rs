//! What triggers tell the host.

use glam::{Vec3, Vec4};

use super::Instance;
use crate::abi::{HostEvent, NONE};
use crate::compile::CompiledTemplate;
use crate::{Error, limits};

/// A trigger with [`Action::Notify`](crate::effect::Action::Notify) or
/// [`Action::Stop`](crate::effect::Action::Stop) has fired. Vectors are in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// It may have gone since.
    pub instance: Instance,
    /// The index of the trigger's template in the effect.
    pub template: usize,
    /// The index of the trigger in that.
    pub trigger: usize,
    /// Steps that the instance had taken before.
    pub step: u32,
    /// The index of the particle's emitter in the effect, and its birth number, if there is one.
    pub particle: Option<(usize, u32)>,
    /// Where the particle is, or for a collision, where it struck. With no particle, where the
    /// instance or the template's carrier is.
    pub position: Vec3,
    /// After any bounce.
    pub velocity: Vec3,
    /// For a collision, the unit normal of what it struck. Otherwise zero.
    pub normal: Vec3,
    /// The particle's, in the effect's [`ColourSpace`](crate::effect::ColourSpace).
    pub colour: Vec4,
    /// Its width, height and depth.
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
    /// Those that the subscription had no room for.
    pub lost: u64,
}

impl Events {
    /// Adds one update's. `source` gives a notice's instance and template.
    pub(crate) fn add<'a>(
        &mut self,
        notices: Vec<HostEvent>,
        lost: u64,
        source: impl Fn(&HostEvent) -> Option<(Instance, &'a CompiledTemplate)>,
    ) {
        let mut notices: Vec<_> =
            notices.into_iter().filter_map(|notice| Some((source(&notice)?, notice))).collect();
        notices.sort_unstable_by_key(|((_, template), n)| {
            (n.instance, n.step, template.index, n.population, n.trigger, n.turn)
        });
        let room = (limits::EVENTS as usize).saturating_sub(self.list.len());
        self.lost += lost + notices.len().saturating_sub(room) as u64;
        self.list.extend(notices.into_iter().take(room).map(|((instance, template), notice)| {
            let event = notice.event;
            Event {
                instance,
                template: template.index,
                trigger: notice.trigger as usize,
                step: notice.step,
                particle: (event.emitter != NONE)
                    .then(|| (template.emitter_indices[event.emitter as usize], event.number)),
                position: event.position,
                velocity: event.velocity,
                normal: event.normal,
                colour: event.colour * event.spawn_tint.tint(),
                size: event.size,
                stops: notice.stops != 0,
            }
        }));
    }
}

pub(crate) fn check_subscription(capacity: u32) -> Result<(), Error> {
    match capacity <= limits::NOTICES {
        true => Ok(()),
        false => Err(Error::InvalidArgument("the capacity is beyond `limits::NOTICES`")),
    }
}
