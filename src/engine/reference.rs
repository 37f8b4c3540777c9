//! The reference stepper as a host sees it.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use glam::DVec3;

use super::snapshot::{Snapshot, SnapshotData};
use crate::abi::{CollisionMap, HostEvent};
use crate::compile::compile;
use crate::effect::{Effect, Vertex, VolumeGrid};
use crate::error::Error;
use crate::instances::{
    Camera, Controls, Counts, EffectId, Events, HeightMap, Instance, ParticleState,
    check_frame_time, check_subscription,
};
use crate::limits;
use crate::ops::affectors::collide_scene::CollisionMapData;
use crate::reference::{CpuSimulation, Population};

/// Plays effects on the CPU, with the same results as [`Particles`](crate::Particles).
///
/// The GPU engine is tested against it, and it serves wherever there is no GPU. It has no memory budget
/// and no device, so it never gives their errors, and it knows at once when an instance has finished.
///
/// The engine dereferences to [`Controls`], which has [`spawn`](Controls::spawn) and the other methods
/// that control instances.
pub struct Reference {
    pub(super) controls: Controls<CpuSimulation>,
    /// Each map, with the world's shift when the host gave it.
    collision_maps: [Option<(CollisionMapData, DVec3)>; 2],
    /// What stands in for the host's 3D textures, by name.
    volumes: Vec<(String, Arc<VolumeGrid>)>,
    /// The most events from one update.
    event_capacity: u32,
    events: Events,
}

impl Deref for Reference {
    type Target = Controls;

    fn deref(&self) -> &Controls {
        &self.controls
    }
}

impl DerefMut for Reference {
    fn deref_mut(&mut self) -> &mut Controls {
        &mut self.controls
    }
}

impl Default for Reference {
    fn default() -> Self {
        Self::new()
    }
}

impl Reference {
    /// An engine with no effects.
    pub fn new() -> Self {
        let (collision_maps, events) = Default::default();
        Self {
            controls: Controls::new(CpuSimulation::default()),
            collision_maps,
            volumes: Vec::new(),
            event_capacity: limits::NOTICES,
            events,
        }
    }

    /// Makes an effect ready to spawn.
    ///
    /// # Errors
    /// [`Error::InvalidEffect`].
    pub fn add(&mut self, effect: &Effect) -> Result<EffectId, Error> {
        let Controls { instances, storage } = &mut self.controls;
        let (compiled, id) = (compile(effect)?, instances.new_effect_id());
        instances.set_effect(storage, id, compiled, false).map(|()| id)
    }

    /// As [`Particles::replace`](crate::Particles::replace).
    ///
    /// # Errors
    /// [`Error::StaleHandle`], or as [`Reference::add`].
    pub fn replace(&mut self, id: EffectId, effect: &Effect) -> Result<(), Error> {
        let Controls { instances, storage } = &mut self.controls;
        let compiled = instances.effect(id).and(compile(effect))?;
        let keeps_particles = instances.keeps_particles(id, &compiled);
        if !keeps_particles {
            for instance in instances.handles_of(id) {
                storage.populations[instance.index()].clear();
            }
        }
        instances.set_effect(storage, id, compiled, keeps_particles)
    }

    /// Removes an effect with all its instances.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn remove(&mut self, id: EffectId) -> Result<(), Error> {
        self.controls.instances.remove_effect(&mut self.controls.storage, id)
    }

    /// As [`Particles::set_points`](crate::Particles::set_points), from vertices' positions and normals.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn set_points(&mut self, instance: Instance, points: &[Vertex]) -> Result<(), Error> {
        self.controls.instances.data_mut(instance)?.points = points.len() as u32;
        self.controls.storage.points[instance.index()] = points.to_vec();
        Ok(())
    }

    /// As [`Particles::set_scene_depth`](crate::Particles::set_scene_depth), from a depth for each pixel of
    /// the camera's viewport, in rows from the top.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] for another number of depths, or a camera that cannot be inverted.
    pub fn set_scene_depth(&mut self, depths: Option<(&[f32], &Camera)>) -> Result<(), Error> {
        self.collision_maps[CollisionMap::DEPTHS] = match depths {
            Some((depths, camera)) => {
                let [width, height] = camera.viewport.map(u64::from);
                if width * height != depths.len() as u64 {
                    return Err(Error::InvalidArgument(
                        "there is not one depth for each pixel of the viewport",
                    ));
                }
                let map = CollisionMap::seen_by(camera, camera.viewport)?;
                Some((CollisionMapData(map, depths.into()), self.instances.world.shift))
            }
            None => None,
        };
        Ok(())
    }

    /// As [`Particles::set_height_map`](crate::Particles::set_height_map).
    pub fn set_height_map(&mut self, map: Option<&HeightMap>) {
        self.collision_maps[CollisionMap::HEIGHTS] = map.map(|map| {
            (CollisionMapData(map.collision_map(), map.heights.clone()), self.instances.world.shift)
        });
    }

    /// As [`Particles::set_volume`](crate::Particles::set_volume), from a grid whose own bounds are not used.
    pub fn set_volume(&mut self, name: &str, grid: Option<Arc<VolumeGrid>>) {
        self.volumes.retain(|(known, _)| known != name);
        self.volumes.extend(grid.map(|grid| (name.into(), grid)));
    }

    /// As [`Particles::subscribe`](crate::Particles::subscribe), with the same errors.
    pub fn subscribe(&mut self, capacity: u32) -> Result<(), Error> {
        check_subscription(capacity).map(|()| self.event_capacity = capacity)
    }

    /// As [`Particles::take_events`](crate::Particles::take_events), but an update's events are there at once.
    pub fn take_events(&mut self) -> Events {
        std::mem::take(&mut self.events)
    }

    /// As [`Particles::snapshot`](crate::Particles::snapshot).
    pub fn snapshot(&self) -> Snapshot {
        let Controls { instances, storage } = &self.controls;
        Snapshot { instances: instances.clone(), data: SnapshotData::Cpu(storage.clone().into()) }
    }

    /// As [`Particles::restore`](crate::Particles::restore).
    ///
    /// # Errors
    /// [`Error::StaleHandle`], as there.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        let SnapshotData::Cpu(saved) = &snapshot.data else { return Err(Error::StaleHandle) };
        let Controls { instances, storage } = &mut self.controls;
        instances.restore(&snapshot.instances)?;
        storage.clone_from(saved);
        instances.adopt_effects(storage);
        Ok(())
    }

    /// Advances every instance by `dt` seconds.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] if `dt` is negative or not finite. [`Error::InvalidEffect`] if an effect's custom code
    /// has gone past [`CODE_OPERATIONS`](limits::CODE_OPERATIONS), until that effect is replaced or removed.
    pub fn update(&mut self, dt: f32) -> Result<(), Error> {
        check_frame_time(dt)?;
        let Controls { instances, storage: simulation } = &mut self.controls;
        let maps = self.collision_maps.clone().map(|map| {
            map.map(|(CollisionMapData(map, depths), shift)| {
                CollisionMapData(map.shifted(instances.world.shift - shift), depths)
            })
        });
        let rounds = instances.catch_up();
        if rounds > 0 {
            simulation.step(instances, &maps, &self.volumes, &[], rounds);
        }
        let (rounds, bursts) = (instances.advance(simulation, dt), instances.take_bursts());
        simulation.step(instances, &maps, &self.volumes, &bursts, rounds);

        let mut events = std::mem::take(&mut simulation.outcome.events);
        let excess = events.drain(events.len().min(self.event_capacity as usize)..).count();
        let origin = |event: &HostEvent| {
            let state = instances.get(instances.handle(event.instance, event.generation)).ok()?;
            Some((
                state.handle,
                state.effect.population_templates().nth(event.population as usize)?,
            ))
        };
        // If the host has asked for no events, none counts as lost.
        self.events.add(events, if self.event_capacity == 0 { 0 } else { excess as u64 }, origin);

        let busy = simulation.busy_flags(instances);
        instances.mark_finished(simulation, instances.update_number(), &busy);
        for template in instances.effects().flat_map(|(_, effect)| &effect.templates) {
            if let Some(reason) = template.customs.iter().find_map(|custom| custom.error.get()) {
                return Err(Error::InvalidEffect {
                    effect: template.label.clone(),
                    reason: reason.clone(),
                });
            }
        }
        Ok(())
    }

    /// Totals over all instances.
    pub fn counts(&self) -> Counts {
        let CpuSimulation { populations, outcome, .. } = &self.controls.storage;
        let live = self.controls.instances.iter().flat_map(|(state, _)| {
            let populations =
                populations[state.handle.index()].iter().zip(state.effect.population_templates());
            populations.map(|(population, template)| {
                (population.particles.len() - population.dead_count(template)) as u64
            })
        });
        Counts { live: live.sum(), dropped: outcome.dropped, lost_events: outcome.lost_events }
    }

    /// An instance's particles, in order of template, copy, emitter and birth.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn particles(&self, instance: Instance) -> Result<Vec<ParticleState>, Error> {
        let effect = &self.controls.instances.get(instance)?.effect;
        Ok(ParticleState::list(
            effect,
            &self.controls.instances.data[instance.index()].frame,
            self.controls.storage.populations[instance.index()]
                .iter()
                .map(|population| &population.particles[..]),
        ))
    }

    /// An instance's populations, for the conformance check to read and overwrite.
    pub(crate) fn populations(&mut self, instance: Instance) -> Result<&mut [Population], Error> {
        self.controls.instances.get(instance)?;
        Ok(&mut self.controls.storage.populations[instance.index()])
    }
}
