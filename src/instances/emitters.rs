//! What the host asks of an instance's emitters: bursts, switches and settings.

use glam::{Quat, Vec3, Vec4};

use super::{Backend, Host, Instance, Transform, check_factor, check_tint, finite, unknown};
use crate::abi::{EmitterOverrides, GpuAction, NONE, ParticleEvent, SpawnTint};
use crate::compile::CompiledEffect;
use crate::effect::Inherited;
use crate::{Error, limits};

/// An emitter of an effect. `"name"` and `0` both become one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EmitterRef<'a> {
    /// Its index in [`Effect::emitters`](crate::Effect::emitters). A script's are in the order of its text.
    Index(usize),
    /// Every emitter with this name, or for a burst the first.
    Name(&'a str),
}

impl From<usize> for EmitterRef<'_> {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl<'a> From<&'a str> for EmitterRef<'a> {
    fn from(name: &'a str) -> Self {
        Self::Name(name)
    }
}

impl EmitterRef<'_> {
    /// At least one index.
    fn find(self, effect: &CompiledEffect) -> Result<Vec<usize>, Error> {
        let names = &effect.emitter_names;
        match self {
            Self::Index(index) if index < names.len() => Ok(vec![index]),
            Self::Index(_) => {
                Err(Error::InvalidArgument("the effect has no emitter with that index"))
            }
            Self::Name(name) => {
                Some((0..names.len()).filter(|&index| names[index] == name).collect::<Vec<_>>())
                    .filter(|found| !found.is_empty())
                    .ok_or_else(|| unknown("emitter", name, names.iter()))
            }
        }
    }
}

/// Births that the host asks for. Vectors are in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Burst {
    /// At most [`BIRTHS_PER_STEP`](limits::BIRTHS_PER_STEP).
    pub count: u32,
    /// What the emitter's position is measured from. `None` is where the instance has last been put.
    pub position: Option<Vec3>,
    /// What the instance's +Y is turned onto. `None` keeps its rotation.
    pub direction: Option<Vec3>,
    /// What the emitter's [`inherit_velocity`](crate::effect::Emitter::inherit_velocity) takes a share of.
    pub velocity: Vec3,
    /// Multiplies the colour that its particles and their offspring are drawn with, to 8 bits a channel.
    pub tint: Vec4,
}

impl Burst {
    /// So many particles, where the instance is.
    pub fn new(count: u32) -> Self {
        Self { count, position: None, direction: None, velocity: Vec3::ZERO, tint: Vec4::ONE }
    }

    /// With this [`position`](Self::position).
    #[must_use]
    pub fn at(self, position: Vec3) -> Self {
        Self { position: Some(position), ..self }
    }

    /// With this [`direction`](Self::direction).
    #[must_use]
    pub fn towards(self, direction: Vec3) -> Self {
        Self { direction: Some(direction), ..self }
    }

    /// With this [`tint`](Self::tint).
    #[must_use]
    pub fn tinted(self, tint: Vec4) -> Self {
        Self { tint, ..self }
    }
}

/// Changes to what one emitter of one instance makes from now on. The default changes nothing. Each
/// factor is from 0 to [`FACTOR`](limits::FACTOR).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EmitterSettings {
    /// Multiplies its rate or its bursts.
    pub rate: f32,
    /// Multiplies the speed at birth.
    pub speed: f32,
    /// Multiplies the life.
    pub life: f32,
    /// Multiplies the size that its particles are drawn at, to a thousandth.
    pub size: f32,
    /// As [`Burst::tint`], which takes its place where there are both.
    pub tint: Vec4,
    /// Turns it about the instance's origin.
    pub rotation: Quat,
    /// Then moves it, in the instance's space.
    pub offset: Vec3,
}

impl Default for EmitterSettings {
    fn default() -> Self {
        Self {
            rate: 1.0,
            speed: 1.0,
            life: 1.0,
            size: 1.0,
            tint: Vec4::ONE,
            rotation: Quat::IDENTITY,
            offset: Vec3::ZERO,
        }
    }
}

/// A [`Burst`] as the back ends take it: an event with no particle, and what to spawn for that.
#[derive(Clone, Copy)]
pub(crate) struct BurstRequest {
    pub instance: Instance,
    pub unit: usize,
    /// In its template.
    pub emitter: u32,
    pub count: u32,
    pub event: ParticleEvent,
}

impl BurstRequest {
    pub const INHERITS: u32 = 1 << GpuAction::AT_EVENT | 1 << Inherited::Normal as u32;
}

impl Host {
    pub fn burst(
        &mut self,
        backend: &mut impl Backend,
        instance: Instance,
        emitter: EmitterRef,
        burst: Burst,
    ) -> Result<(), Error> {
        let Burst { count, position, direction, velocity, tint } = burst;
        let playing = self.get(instance)?;
        let (id, effect, here) =
            (playing.id, playing.effect.clone(), playing.path.transform.translation);
        let index = emitter.find(&effect)?[0];
        let place = effect.place_of(index).filter(|(template, _)| template.config.carried == 0);
        let place = place.and_then(|(template, emitter)| {
            Some((effect.units.iter().position(|own| *own == template.index)?, emitter))
        });
        let (unit, emitter) = place.ok_or(Error::InvalidArgument(
            "the emitter's template is carried, so it cannot burst",
        ))?;
        [position, direction, Some(velocity)]
            .into_iter()
            .try_for_each(|vector| finite(vector).map(drop))?;
        check_tint(tint)?;
        if count > limits::BIRTHS_PER_STEP {
            return Err(Error::InvalidArgument("the count is beyond `limits::BIRTHS_PER_STEP`"));
        } else if self.bursts.len() >= limits::BURSTS {
            return Err(Error::InvalidArgument(
                "`limits::BURSTS` bursts are waiting for an update",
            ));
        } else if count == 0 {
            return Ok(());
        }
        let offspring = self
            .offspring
            .entry((id, index))
            .or_insert_with(|| effect.offspring(index).into())
            .clone();
        self.change(backend, instance, |playing| playing.demand.add_burst(count, &offspring))?;
        self.get_mut(instance)?.stir();
        let (spawn_tint, seat) = (SpawnTint::new(tint, 1.0), &mut self.seats[instance.index()]);
        (seat.tinted, seat.quality) =
            (seat.tinted | u32::from(spawn_tint != SpawnTint::default()), self.quality);
        let normal = direction.map_or(Vec3::ZERO, crate::math::unit);
        let event = ParticleEvent {
            position: position.unwrap_or(here),
            velocity,
            normal,
            spawn_tint,
            emitter: NONE,
            ..ParticleEvent::default()
        };
        self.bursts.push(BurstRequest {
            instance,
            unit,
            emitter,
            count: seat.thinned(count as f32) as u32,
            event,
        });
        Ok(())
    }

    /// Those since the last update, by instance and unit, and then in order.
    pub fn take_bursts(&mut self) -> Vec<BurstRequest> {
        let mut bursts = std::mem::take(&mut self.bursts);
        bursts.retain(|request| self.get(request.instance).is_ok());
        bursts.sort_by_key(|request| (request.instance, request.unit));
        bursts
    }

    pub fn switch_emitter(
        &mut self,
        backend: &mut impl Backend,
        instance: Instance,
        emitter: EmitterRef,
        on: bool,
    ) -> Result<(), Error> {
        self.tune(backend, instance, emitter, |overrides| {
            // Saying again what holds already must not start it again.
            overrides.switches +=
                u32::from(on && (overrides.muted != 0 || overrides.switches == 0));
            overrides.muted = (!on).into();
        })
    }

    pub fn set_emitter(
        &mut self,
        backend: &mut impl Backend,
        instance: Instance,
        emitter: EmitterRef,
        settings: EmitterSettings,
    ) -> Result<(), Error> {
        let EmitterSettings { rate, speed, life, size, tint, rotation, offset } = settings;
        [rate, speed, life, size].into_iter().try_for_each(check_factor).and(check_tint(tint))?;
        let (spawn_tint, Transform { rotation, .. }) = (
            SpawnTint::new(tint, size),
            Transform { rotation, ..Transform::at(offset) }.checked()?,
        );
        self.tune(backend, instance, emitter, |overrides| {
            *overrides =
                EmitterOverrides { rotation, offset, rate, spawn_tint, speed, life, ..*overrides }
        })?;
        self.seats[instance.index()].tinted |= u32::from(spawn_tint != SpawnTint::default());
        Ok(())
    }

    fn tune(
        &mut self,
        backend: &mut impl Backend,
        instance: Instance,
        emitter: EmitterRef,
        change: impl Fn(&mut EmitterOverrides),
    ) -> Result<(), Error> {
        let indices = emitter.find(&self.get(instance)?.effect)?;
        self.change(backend, instance, |playing| {
            playing
                .overrides
                .resize(playing.effect.emitter_names.len(), EmitterOverrides::default());
            for index in indices {
                let switches = playing.overrides[index].switches;
                change(&mut playing.overrides[index]);
                if playing.overrides[index].switches != switches {
                    playing.stir();
                    if !playing.effect.steady[index] && playing.clock.time() > 0.0 {
                        playing.demand.add_replay();
                    }
                }
            }
            playing.demand.add_overrides(&playing.effect, &playing.overrides);
        })?;
        backend.retune(self.get(instance)?);
        Ok(())
    }
}
