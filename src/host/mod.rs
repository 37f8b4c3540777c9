//! Handles, clocks and transforms: what the GPU engine and the reference stepper share.

mod camera;
mod clock;
mod events;
mod frame;
mod output;
mod path;
mod world;

use std::sync::atomic::{AtomicU32, Ordering};

use glam::{Vec3, Vec4};

pub use camera::Camera;
pub(crate) use camera::Viewpoint;
pub(crate) use events::check_subscription;
pub use events::{Event, Events};
pub(crate) use frame::Frame;
pub use frame::Transform;
pub use output::{Counts, ParticleLight, ParticleState, Quad};

pub use world::FieldId;
pub(crate) use world::{Weather, World};

use crate::{
    Error,
    compile::{Compiled, Program},
    limits,
};
use clock::Clock;
use path::{Odometer, Path};

/// An effect that has been added to an engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EffectId {
    engine: u32,
    index: u32,
}

/// One playing copy of an effect. Once that is gone, using the handle is an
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
    pub(crate) fn generation(self) -> u32 {
        self.generation
    }

    pub(crate) fn index(self) -> usize {
        self.index as usize
    }
}

/// An instance's state on the host. `parts` is whatever its back end keeps for it.
pub(crate) struct Playing<T> {
    pub effect: EffectId,
    pub parts: T,
    path: Path,
    odometer: Odometer,
    clock: Clock,
    /// Once it is retired, the seconds of steps after which nothing of it is left.
    remaining: Option<f64>,
    /// Whether the host had fields at its last step.
    felt_fields: bool,
    nudged: u32,
    /// Seconds for which the host has had it out of sight.
    unseen: Option<f32>,
    /// From the camera, or negative if there is none.
    distance: f32,
}

impl<T> Playing<T> {
    /// At least the distance that it has travelled in the life of any particle that it has.
    pub fn travelled(&self) -> f64 {
        self.odometer.total()
    }

    fn advance(&mut self, effect: &Compiled, dt: f32, interpolate: bool, fields: bool) -> Frame {
        self.unseen = self.unseen.map(|seconds| seconds + dt);
        let long_unseen =
            self.unseen.zip(effect.sleeps_after).is_some_and(|(seconds, most)| seconds > most);
        // One that is retired must play on, or it would never be removed.
        let dt = if long_unseen && self.remaining.is_none() {
            self.path = Path::new(self.path.transform);
            0.0
        } else {
            dt
        };
        // Frame time does not count until the warm-up is over.
        let idle = self.clock.warm(effect.warm_up, 0);
        let timing = idle.unwrap_or_else(|| self.clock.advance(effect.stepping, dt, interpolate));
        self.complete(timing, effect, dt, fields)
    }

    /// Adds all that is not timing to a frame, which is in the host's seconds.
    fn complete(&mut self, timing: Frame, effect: &Compiled, dt: f32, fields: bool) -> Frame {
        let frame = self.path.follow(timing, dt, self.clock.lead()).scaled(effect.time_scale);
        let frame = self.clock.on_timeline(frame, effect.timeline);
        self.odometer.add(&frame, effect.longest_stay);
        if let Some(remaining) = &mut self.remaining {
            *remaining -= f64::from(frame.due) * f64::from(frame.length);
        }
        if frame.due > 0 {
            // After the last field has gone, one more pass takes its shake away.
            self.nudged = if self.felt_fields { 2 } else { fields.into() };
            self.felt_fields = fields;
        }
        Frame {
            retired: self.remaining.is_some().into(),
            nudged: self.nudged,
            distance: self.distance,
            extras: effect.extras(frame.length),
            ..frame
        }
    }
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
    pub world: World,
    camera: Option<Vec3>,
}

impl<T> Host<T> {
    pub fn new() -> Self {
        static ENGINES: AtomicU32 = AtomicU32::new(0);
        let engine = ENGINES.fetch_add(1, Ordering::Relaxed);
        Self {
            engine,
            world: World::new(engine),
            effects: Vec::new(),
            seats: Vec::new(),
            vacant: Vec::new(),
            frames: Vec::new(),
            seeds: 0,
            interpolate: true,
            camera: None,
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

    /// Seats an instance, if `parts` can make what it needs from its effect and its handle.
    pub fn spawn(
        &mut self,
        effect: EffectId,
        transform: Transform,
        parts: impl FnOnce(&Compiled, Instance) -> Result<T, Error>,
    ) -> Result<Instance, Error> {
        let transform = transform.checked()?;
        let index = self.vacant.last().copied().unwrap_or(self.seats.len() as u32);
        let instance =
            self.handle(index, self.seats.get(index as usize).map_or(0, |seat| seat.generation));
        let parts = parts(self.effect(effect)?, instance)?;
        if self.vacant.pop().is_none() {
            self.seats.push(Seat { generation: 0, playing: None });
            self.frames.push(Frame::default());
        }
        self.seats[index as usize].playing = Some(Playing {
            effect,
            parts,
            path: Path::new(transform),
            odometer: Odometer::default(),
            clock: Clock::default(),
            remaining: None,
            felt_fields: false,
            nudged: 0,
            unseen: None,
            distance: -1.0,
        });
        Ok(instance)
    }

    pub fn handle(&self, index: u32, generation: u32) -> Instance {
        Instance { engine: self.engine, index, generation }
    }

    pub fn set_camera(&mut self, position: Option<Vec3>) -> Result<(), Error> {
        self.camera = finite(position)?;
        Ok(())
    }

    pub fn set_in_sight(&mut self, instance: Instance, in_sight: bool) -> Result<(), Error> {
        let unseen = &mut self.get_mut(instance)?.unseen;
        *unseen = (!in_sight).then_some(unseen.unwrap_or(0.0));
        Ok(())
    }

    /// For the arguments of `attach`: each unit with the affector and its place there, and its row.
    pub fn attachments(
        &self,
        instance: Instance,
        name: &str,
        position: Option<Vec3>,
    ) -> Result<(Vec<(usize, usize)>, Vec4), Error> {
        let programs = self.effect(self.get(instance)?.effect)?.unit_programs().enumerate();
        let place = |(unit, program): (usize, &Program)| {
            Some((unit, program.attached.iter().position(|known| known == name)?))
        };
        match programs.filter_map(place).collect::<Vec<_>>() {
            places if places.is_empty() => {
                Err(Error::InvalidArgument("the effect has no attached affector with that name"))
            }
            places => {
                Ok((places, finite(position)?.map_or(Vec4::ZERO, |position| position.extend(1.0))))
            }
        }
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
        self.get_mut(instance)?.path.transform = transform.checked()?;
        Ok(())
    }

    pub fn teleport(&mut self, instance: Instance, transform: Transform) -> Result<(), Error> {
        self.get_mut(instance)?.path = Path::new(transform.checked()?);
        Ok(())
    }

    /// Checks the arguments of `set_capacity`.
    pub fn check_capacity(
        &self,
        instance: Instance,
        template: usize,
        capacity: u32,
    ) -> Result<(), Error> {
        if template >= self.effect(self.get(instance)?.effect)?.programs.len() {
            return Err(Error::InvalidArgument("the effect has no template with that index"));
        } else if capacity > limits::QUOTA {
            return Err(Error::InvalidArgument("the capacity is beyond `limits::QUOTA`"));
        }
        Ok(())
    }

    pub fn retire(&mut self, instance: Instance) -> Result<(), Error> {
        let stay = self.effect(self.get(instance)?.effect)?.longest_stay;
        self.get_mut(instance)?.remaining.get_or_insert(stay);
        Ok(())
    }

    /// The retired instances that have nothing left, for the back end to kill.
    pub fn spent(&self) -> Vec<Instance> {
        let spent = |seat: &Seat<T>| {
            seat.playing.as_ref().and_then(|p| p.remaining).is_some_and(|left| left <= 0.0)
        };
        let seats = self.seats.iter().zip(0..).filter(|(seat, _)| spent(seat));
        seats.map(|(seat, index)| self.handle(index, seat.generation)).collect()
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

    /// Starts an update. Gives the instances that are warming up their next steps and the rest none,
    /// and returns the most steps that any has due.
    /// If that is not 0, they must be taken before [`Host::advance`].
    pub fn warm(&mut self) -> u32 {
        let mut rounds = 0;
        for (seat, frame) in self.seats.iter_mut().zip(&mut self.frames) {
            let Some(playing) = &mut seat.playing else { continue };
            let effect = &self.effects[playing.effect.index()];
            frame.due = 0;
            let offset = self.camera.map(|camera| camera - playing.path.transform.translation);
            playing.distance = offset.map_or(-1.0, |offset| offset.length().min(limits::MAGNITUDE));
            if let Some(timing) = playing.clock.warm(effect.warm_up, limits::STEPS_PER_UPDATE) {
                playing.path = Path::new(playing.path.transform);
                *frame = playing.complete(timing, effect, 0.0, !self.world.is_empty());
                rounds = rounds.max(frame.due);
            }
        }
        rounds
    }

    /// Advances every clock by `dt` seconds, and returns the most steps that any has due.
    pub fn advance(&mut self, dt: f32) -> u32 {
        self.world.advance(dt);
        let mut rounds = 0;
        for (seat, frame) in self.seats.iter_mut().zip(&mut self.frames) {
            let Some(playing) = &mut seat.playing else { continue };
            let effect = &self.effects[playing.effect.index()];
            *frame = playing.advance(effect, dt, self.interpolate, !self.world.is_empty());
            rounds = rounds.max(frame.due);
        }
        rounds
    }

    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    /// Every instance, with its frame.
    pub fn playing(&self) -> impl Iterator<Item = (&Playing<T>, &Frame)> {
        let seats = self.seats.iter().zip(&self.frames);
        seats.filter_map(|(seat, frame)| Some((seat.playing.as_ref()?, frame)))
    }

    /// Every instance with its handle, its effect and its frame; and beside them the host's fields.
    pub fn playing_mut(
        &mut self,
    ) -> (impl Iterator<Item = (Instance, &mut Playing<T>, &Compiled, &Frame)>, &World) {
        let (effects, engine) = (&self.effects, self.engine);
        let seats = self.seats.iter_mut().zip(&self.frames).zip(0..);
        let all = seats.filter_map(move |((seat, frame), index)| {
            let (instance, playing) =
                (Instance { engine, index, generation: seat.generation }, seat.playing.as_mut()?);
            let effect = &effects[playing.effect.index()];
            Some((instance, playing, effect, frame))
        });
        (all, &self.world)
    }

    /// Every effect, in the order of adding.
    pub fn effects(&self) -> &[Compiled] {
        &self.effects
    }
}

fn finite(position: Option<Vec3>) -> Result<Option<Vec3>, Error> {
    match position.is_none_or(Vec3::is_finite) {
        true => Ok(position),
        false => Err(Error::InvalidArgument("the position is not finite")),
    }
}

pub(crate) fn check_frame_time(dt: f32) -> Result<(), Error> {
    match (0.0..f32::INFINITY).contains(&dt) {
        true => Ok(()),
        false => Err(Error::InvalidArgument("the frame time is negative or not finite")),
    }
}
