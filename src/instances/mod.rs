//! Handles, clocks, transforms and commands: what the GPU engine and the reference stepper share.

mod camera;
mod clock;
mod colliders;
mod collision_map;
mod commands;
mod demand;
mod effects;
mod emitters;
mod environment;
mod events;
mod frame;
mod handles;
mod output;
mod path;
mod playing;
mod world;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use glam::{Vec3, Vec4};

use crate::abi::InstanceData;
use crate::compile::CompiledEffect;
use crate::diagnostics::suggestion;
use crate::{Error, limits};
use playing::{Conditions, End};

pub use camera::Camera;
pub use collision_map::HeightMap;
pub(crate) use emitters::BurstRequest;
pub use emitters::{Burst, EmitterRef, EmitterSettings};
pub use environment::{Fog, FogFalloff, Lighting};
pub(crate) use events::check_subscription;
pub use events::{Event, Events};
pub use frame::Transform;
pub use handles::{ColliderId, EffectId, FieldId, Instance};
pub use output::{Bounds, Counts, ParticleLight, ParticleState, Quad};
pub(crate) use playing::Playing;
pub(crate) use world::{World, WorldForces};

/// Where instances' particles are kept. None of these touches a GPU: that waits for the next update.
pub(crate) trait Backend {
    /// Gives an instance the room that it now needs, or else changes nothing. The first call admits it.
    fn house(&mut self, playing: &Playing) -> Result<(), Error>;
    /// Its quotas, attachments or tunings have changed.
    fn retune(&mut self, playing: &Playing);
    /// Takes it back to before its first step.
    fn clear(&mut self, playing: &Playing);
    fn evict(&mut self, playing: &Playing);
    /// Makes room for what the host's fields leave with each particle.
    fn allow_fields(&mut self) -> Result<(), Error>;
}

/// An engine's effects and instances.
#[derive(Clone)]
pub(crate) struct Host {
    engine: u32,
    /// Handles given out so far.
    serials: u32,
    effects: BTreeMap<EffectId, Arc<CompiledEffect>>,
    /// [`CompiledEffect::offspring`] of the emitters that have burst.
    offspring: HashMap<(EffectId, usize), Arc<[f64]>>,
    /// One of each for every seat.
    playing: Vec<Option<Playing>>,
    pub seats: Vec<InstanceData>,
    vacant: Vec<u32>,
    bursts: Vec<BurstRequest>,
    seeds: u32,
    /// Begun so far.
    pub updates: u64,
    pub interpolate: bool,
    pub world: World,
    camera: Option<Vec3>,
    quality: f32,
    catch_up: u32,
}

impl Host {
    pub fn new() -> Self {
        static ENGINES: AtomicU32 = AtomicU32::new(0);
        let engine = ENGINES.fetch_add(1, Ordering::Relaxed);
        let (effects, offspring, playing, seats, vacant, bursts) = Default::default();
        Self {
            engine,
            effects,
            offspring,
            playing,
            seats,
            vacant,
            bursts,
            serials: 0,
            seeds: 0,
            updates: 0,
            interpolate: true,
            world: World::new(engine),
            camera: None,
            quality: 1.0,
            catch_up: limits::STEPS_PER_UPDATE,
        }
    }

    /// Tells this engine's handles and views from those of others.
    pub fn engine(&self) -> u32 {
        self.engine
    }

    fn next_serial(&mut self) -> u32 {
        self.serials = self.serials.wrapping_add(1);
        self.serials
    }

    /// With no seed, it gets the next of 1, 2, 3 and so on.
    pub fn spawn(
        &mut self,
        backend: &mut impl Backend,
        id: EffectId,
        transform: Transform,
        seed: Option<u32>,
    ) -> Result<Instance, Error> {
        let (effect, transform) = (self.effect(id)?.clone(), transform.checked()?);
        let index = self.vacant.last().copied().unwrap_or(self.playing.len() as u32);
        let handle = Instance { engine: self.engine, index, generation: self.next_serial() };
        let playing =
            Playing::new(handle, id, effect, transform, seed.unwrap_or(self.seeds.wrapping_add(1)));
        backend.house(&playing)?;
        self.seeds = self.seeds.wrapping_add(seed.is_none().into());
        if self.vacant.pop().is_none() {
            self.playing.push(None);
            self.seats.push(InstanceData::default());
        }
        let defaults = playing.effect.parameters.iter().map(|(_, default)| *default);
        self.seats[handle.index()]
            .parameters
            .iter_mut()
            .zip(defaults)
            .for_each(|(own, default)| *own = default);
        self.playing[handle.index()] = Some(playing);
        Ok(handle)
    }

    pub fn kill(&mut self, backend: &mut impl Backend, instance: Instance) -> Result<(), Error> {
        backend.evict(self.get(instance)?);
        self.vacant.push(instance.index);
        (self.playing[instance.index()], self.seats[instance.index()]) = Default::default();
        Ok(())
    }

    pub fn handle(&self, index: u32, generation: u32) -> Instance {
        Instance { engine: self.engine, index, generation }
    }

    pub fn get(&self, instance: Instance) -> Result<&Playing, Error> {
        let playing = self.playing.get(instance.index()).and_then(Option::as_ref);
        playing.filter(|playing| playing.handle == instance).ok_or(Error::StaleHandle)
    }

    fn get_mut(&mut self, instance: Instance) -> Result<&mut Playing, Error> {
        let playing = self.playing.get_mut(instance.index()).and_then(Option::as_mut);
        playing.filter(|playing| playing.handle == instance).ok_or(Error::StaleHandle)
    }

    /// Changes an instance, if there is room for it as it then is.
    fn change(
        &mut self,
        backend: &mut impl Backend,
        instance: Instance,
        change: impl FnOnce(&mut Playing),
    ) -> Result<(), Error> {
        let playing = self.get_mut(instance)?;
        let mut changed = playing.clone();
        change(&mut changed);
        backend.house(&changed).map(|()| *playing = changed)
    }

    /// Every instance, with its seat.
    pub fn playing(&self) -> impl Iterator<Item = (&Playing, &InstanceData)> {
        self.playing
            .iter()
            .zip(&self.seats)
            .filter_map(|(playing, seat)| Some((playing.as_ref()?, seat)))
    }

    /// Runs `each` for every instance, and returns the most steps that any then has due.
    fn each(&mut self, mut each: impl FnMut(&mut Playing, &mut InstanceData, Conditions)) -> u32 {
        let Self { updates: update, interpolate, camera, quality, catch_up, .. } = *self;
        let all = Conditions {
            update,
            interpolate,
            fields: !self.world.is_empty(),
            camera,
            quality,
            catch_up,
        };
        let mut rounds = 0;
        for (playing, seat) in self.playing.iter_mut().zip(&mut self.seats) {
            playing.iter_mut().for_each(|playing| each(playing, seat, all));
            rounds = rounds.max(seat.frame.due);
        }
        rounds
    }

    /// Starts an update. Gives the instances that are warming up or seeking their next steps and the
    /// rest none, and returns the most steps that any has due. Those must be taken before [`Host::advance`].
    pub fn catch_up(&mut self) -> u32 {
        self.updates += 1;
        self.each(Playing::catch_up)
    }

    /// Advances every clock by `dt` seconds, and returns the most steps that any has due.
    pub fn advance(&mut self, backend: &mut impl Backend, dt: f32) -> u32 {
        self.world.advance(dt);
        self.each(|playing, seat, all| {
            playing.advance(seat, dt, all);
            if seat.frame.speed > 0.0
                && playing.effect.templates.iter().any(|own| own.capacity.travels())
            {
                // Where there is no room, births are dropped and counted.
                let _ = backend.house(playing);
            }
        })
    }

    /// Takes in which seats were `busy` after an update, and removes the forgotten that were not.
    pub fn conclude(&mut self, backend: &mut impl Backend, update: u64, busy: &[u32]) {
        let mut spent = Vec::new();
        for (playing, &busy) in self.playing.iter_mut().zip(busy) {
            let Some(playing) = playing
                .as_mut()
                .filter(|own| own.reported_from.is_some_and(|first| first <= update))
            else {
                continue;
            };
            match (busy, playing.end) {
                (1.., _) => playing.end = End::ToCome,
                _ if playing.forgotten => spent.push(playing.handle),
                (_, End::ToCome) => playing.end = End::Untold,
                _ => {}
            }
        }
        spent.into_iter().for_each(|instance| drop(self.kill(backend, instance)));
    }

    pub fn take_finished(&mut self) -> Vec<Instance> {
        let untold = self
            .playing
            .iter_mut()
            .flatten()
            .filter(|playing| playing.end == End::Untold && !playing.forgotten);
        untold
            .map(|playing| {
                playing.end = End::Told;
                playing.handle
            })
            .collect()
    }

    /// Starts every instance again. One that was stopped stays so.
    pub fn rewind_all(&mut self) {
        for playing in self.playing.iter_mut().flatten() {
            let stopped = playing.stopped;
            playing.rewind();
            playing.stopped = stopped;
        }
    }

    /// Takes the instances and the world of an `earlier` copy of itself, if it still has their effects.
    pub fn restore(&mut self, earlier: &Self) -> Result<(), Error> {
        let kept = |(own, _): (&Playing, _)| {
            self.effects.get(&own.id).is_some_and(|effect| Arc::ptr_eq(effect, &own.effect))
        };
        if earlier.engine != self.engine || !earlier.playing().all(kept) {
            return Err(Error::StaleHandle);
        }
        self.playing.clone_from(&earlier.playing);
        self.seats.clone_from(&earlier.seats);
        (self.vacant, self.bursts, self.seeds) =
            (earlier.vacant.clone(), earlier.bursts.clone(), earlier.seeds);
        (self.camera, self.quality) = (earlier.camera, earlier.quality);
        (self.interpolate, self.catch_up) = (earlier.interpolate, earlier.catch_up);
        self.world.restore(&earlier.world);
        // Reports that are on their way are of another past.
        for playing in self.playing.iter_mut().flatten() {
            playing.reported_from = playing.reported_from.map(|_| self.updates + 1);
        }
        Ok(())
    }
}

fn finite(vector: Option<Vec3>) -> Result<Option<Vec3>, Error> {
    match vector.is_none_or(|vector| vector.abs().cmple(Vec3::splat(limits::MAGNITUDE)).all()) {
        true => Ok(vector),
        false => {
            Err(Error::InvalidArgument("a vector is not finite, or is beyond `limits::MAGNITUDE`"))
        }
    }
}

fn check_factor(factor: f32) -> Result<(), Error> {
    match (0.0..=limits::FACTOR).contains(&factor) {
        true => Ok(()),
        false => Err(Error::InvalidArgument("a factor is not from 0 to `limits::FACTOR`")),
    }
}

fn check_tint(tint: Vec4) -> Result<(), Error> {
    match (0.0..=1.0).contains(&tint.w) {
        true => tint.to_array().into_iter().try_for_each(check_factor),
        false => Err(Error::InvalidArgument("a tint's alpha is not from 0 to 1")),
    }
}

fn unknown<'a>(kind: &'static str, name: &str, known: impl Iterator<Item = &'a String>) -> Error {
    Error::UnknownName {
        kind,
        name: name.into(),
        hint: suggestion(name, known.map(String::as_str)),
    }
}

pub(crate) fn check_frame_time(dt: f32) -> Result<(), Error> {
    match (0.0..f32::INFINITY).contains(&dt) {
        true => Ok(()),
        false => Err(Error::InvalidArgument("the frame time is negative or not finite")),
    }
}
