//! Handles, clocks and transforms: what the GPU engine and the reference stepper share.

mod camera;
mod clock;
mod frame;
mod output;

use std::sync::atomic::{AtomicU32, Ordering};

pub use camera::Camera;
pub(crate) use camera::Viewpoint;
pub(crate) use frame::Frame;
pub use frame::Transform;
pub use output::{Counts, ParticleState, Quad};

use crate::{Error, compile::Compiled};
use clock::Clock;

/// An effect that has been added to an engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EffectId {
    engine: u32,
    index: u32,
}

/// One playing copy of an effect. Once that is killed, using the handle is an
/// [`Error::StaleHandle`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    engine: u32,
    index: u32,
    generation: u32,
}

impl EffectId {
    pub(crate) fn index(self) -> usize {
        self.index as usize
    }
}

impl Instance {
    pub(crate) fn index(self) -> usize {
        self.index as usize
    }
}

/// An instance's state on the host. `parts` is whatever its back end keeps for it.
pub(crate) struct Playing<T> {
    pub effect: EffectId,
    pub parts: T,
    transform: Transform,
    clock: Clock,
}

struct Seat<T> {
    generation: u32,
    playing: Option<Playing<T>>,
}

/// An engine's effects and instances.
pub(crate) struct Host<T> {
    engine: u32,
    effects: Vec<Compiled>,
    seats: Vec<Seat<T>>,
    vacant: Vec<u32>,
    /// One for each seat, as of the last [`Host::advance`].
    frames: Vec<Frame>,
    seeds: u32,
    pub interpolate: bool,
}

impl<T> Host<T> {
    pub fn new() -> Self {
        static ENGINES: AtomicU32 = AtomicU32::new(0);
        Self {
            engine: ENGINES.fetch_add(1, Ordering::Relaxed),
            effects: Vec::new(),
            seats: Vec::new(),
            vacant: Vec::new(),
            frames: Vec::new(),
            seeds: 0,
            interpolate: true,
        }
    }

    /// Tells this engine's handles and views from those of others.
    pub fn engine(&self) -> u32 {
        self.engine
    }

    pub fn add(&mut self, effect: Compiled) -> EffectId {
        self.effects.push(effect);
        EffectId { engine: self.engine, index: self.effects.len() as u32 - 1 }
    }

    pub fn effect(&self, id: EffectId) -> Result<&Compiled, Error> {
        self.effects.get(id.index()).filter(|_| id.engine == self.engine).ok_or(Error::StaleHandle)
    }

    /// A seed for an instance that was given none: 1, 2, 3 and so on.
    pub fn next_seed(&mut self) -> u32 {
        self.seeds = self.seeds.wrapping_add(1);
        self.seeds
    }

    /// Seats an instance, if `parts` can make what it needs from its effect and its index.
    pub fn spawn(
        &mut self,
        effect: EffectId,
        transform: Transform,
        parts: impl FnOnce(&Compiled, u32) -> Result<T, Error>,
    ) -> Result<Instance, Error> {
        let transform = transform.checked()?;
        let index = self.vacant.last().copied().unwrap_or(self.seats.len() as u32);
        let parts = parts(self.effect(effect)?, index)?;
        if self.vacant.pop().is_none() {
            self.seats.push(Seat { generation: 0, playing: None });
            self.frames.push(Frame::default());
        }
        let seat = &mut self.seats[index as usize];
        seat.playing = Some(Playing { effect, parts, transform, clock: Clock::default() });
        Ok(Instance { engine: self.engine, index, generation: seat.generation })
    }

    pub fn get(&self, instance: Instance) -> Result<&Playing<T>, Error> {
        let seat = self.seats.get(instance.index()).filter(|_| instance.engine == self.engine);
        let seat = seat.filter(|seat| seat.generation == instance.generation);
        seat.and_then(|seat| seat.playing.as_ref()).ok_or(Error::StaleHandle)
    }

    pub fn get_mut(&mut self, instance: Instance) -> Result<&mut Playing<T>, Error> {
        self.get(instance)?;
        self.seats[instance.index()].playing.as_mut().ok_or(Error::StaleHandle)
    }

    pub fn set_transform(&mut self, instance: Instance, transform: Transform) -> Result<(), Error> {
        self.get_mut(instance)?.transform = transform.checked()?;
        Ok(())
    }

    pub fn kill(&mut self, instance: Instance) -> Result<Playing<T>, Error> {
        self.get(instance)?;
        self.vacant.push(instance.index);
        self.frames[instance.index()] = Frame::default();
        let seat = &mut self.seats[instance.index()];
        seat.generation = seat.generation.wrapping_add(1);
        seat.playing.take().ok_or(Error::StaleHandle)
    }

    /// Sets every clock back to zero.
    pub fn restart_clocks(&mut self) {
        let playing = self.seats.iter_mut().filter_map(|seat| seat.playing.as_mut());
        playing.for_each(|playing| playing.clock = Clock::default());
    }

    /// Advances every clock by `dt` seconds, and returns the most steps that any has due.
    pub fn advance(&mut self, dt: f32) -> Result<u32, Error> {
        if !(0.0..f32::INFINITY).contains(&dt) {
            return Err(Error::InvalidArgument("the frame time is negative or not finite"));
        }
        let mut rounds = 0;
        for (seat, frame) in self.seats.iter_mut().zip(&mut self.frames) {
            let Some(playing) = &mut seat.playing else { continue };
            let stepping = self.effects[playing.effect.index()].stepping;
            let Transform { translation, rotation, scale } = playing.transform;
            let timing = playing.clock.advance(stepping, dt, self.interpolate);
            *frame = Frame { translation, rotation, scale, ..timing };
            rounds = rounds.max(frame.due);
        }
        Ok(rounds)
    }

    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    /// Every instance, with its frame.
    pub fn playing(&self) -> impl Iterator<Item = (&Playing<T>, &Frame)> {
        let seats = self.seats.iter().zip(&self.frames);
        seats.filter_map(|(seat, frame)| Some((seat.playing.as_ref()?, frame)))
    }

    /// Every instance's parts, with its effect and its frame.
    pub fn parts_mut(&mut self) -> impl Iterator<Item = (&mut T, &Compiled, &Frame)> {
        let effects = &self.effects;
        self.seats.iter_mut().zip(&self.frames).filter_map(move |(seat, frame)| {
            let playing = seat.playing.as_mut()?;
            Some((&mut playing.parts, &effects[playing.effect.index()], frame))
        })
    }

    /// Every effect, in the order of adding.
    pub fn effects(&self) -> &[Compiled] {
        &self.effects
    }
}
