//! The particles' items in Bevy's transparent phases, and the function that draws them.

use bevy::camera::Viewport;
use bevy::prelude::*;
use bevy::render::render_phase::{
    Draw, DrawError, PhaseItem, SortedPhaseItem, SortedRenderPhase, TrackedRenderPass,
    ViewSortedRenderPhases,
};
use bevy::render::sync_world::MainEntity;

use motes::Selection;

use super::views::Views;
use crate::engine::Engine;

/// What one item draws.
pub(super) struct ParticleDraw {
    pub selection: Selection,
    /// If all its fragments are to have one depth: that depth, and the camera's own viewport.
    pub flattened: Option<(f32, Viewport)>,
}

/// The key of a camera's `nth` item. Its render entity only carries that number.
pub(super) fn item_key(nth: usize) -> (Entity, MainEntity) {
    (Entity::from_raw_u32(nth as u32).unwrap_or(Entity::PLACEHOLDER), main_entity())
}

/// Marks the particles' items. It is neither a mesh's entity nor the placeholder, which Bevy's gizmos have.
fn main_entity() -> MainEntity {
    Entity::from_raw_u32(u32::MAX - 2).expect("only the last index is reserved").into()
}

/// Adds items to a phase that is already sorted. Each comes with the number of Bevy's items that go before it, and those
/// numbers do not fall.
pub(super) fn insert_items<I: SortedPhaseItem>(
    phase: &mut SortedRenderPhase<I>,
    items: impl Iterator<Item = (usize, I)>,
) {
    let mut items = items.peekable();
    if items.peek().is_none() {
        return;
    }
    let others: Vec<_> = phase.items.drain(..).map(|(_, item)| item).collect();
    for (index, other) in others.into_iter().enumerate() {
        while let Some((_, item)) = items.next_if(|(place, _)| *place <= index) {
            phase.add_retained(item);
        }
        phase.add_retained(other);
    }
    items.for_each(|(_, item)| phase.add_retained(item));
}

/// Bevy removes transient items by swapping, which would reorder its own that are equally far. This keeps their order.
pub(super) fn remove_items<I: SortedPhaseItem>(mut phases: ResMut<ViewSortedRenderPhases<I>>) {
    for phase in phases.values_mut() {
        phase.items.retain(|(_, entity), _| *entity != main_entity());
    }
}

pub(super) struct DrawParticles;

impl<I: PhaseItem> Draw<I> for DrawParticles {
    fn draw<'w>(
        &mut self,
        world: &'w World,
        pass: &mut TrackedRenderPass<'w>,
        camera: Entity,
        item: &I,
    ) -> Result<(), DrawError> {
        let views =
            world.resource::<Views>().cameras.get(&camera).filter(|views| views.camera.is_some());
        let Some((view, draws)) =
            views.and_then(|views| Some((views.colour.view.as_ref()?, &views.draws)))
        else {
            return Ok(());
        };
        let ParticleDraw { selection, flattened } = &draws[item.entity().index_u32() as usize];
        if let Some((depth, viewport)) = flattened {
            pass.set_camera_viewport(&Viewport { depth: *depth..*depth, ..viewport.clone() });
        }
        let result =
            world.resource::<Engine>().particles.draw_only(pass.wgpu_pass(), view, *selection);
        if let Some((_, viewport)) = flattened {
            pass.set_camera_viewport(viewport);
        }
        // An error must not end the phase, which has Bevy's own items too.
        result.unwrap_or_else(|error| error_once!("particles cannot be drawn: {error}"));
        Ok(())
    }
}
