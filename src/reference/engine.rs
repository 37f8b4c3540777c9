//! The reference stepper as a host sees it.

use crate::abi::{CollisionMap, HostEvent, InstanceData, InstanceFrame, ViewUniform};
use crate::compile::{CompiledEffect, CompiledRenderer, CompiledTemplate, Geometry, compile};
use crate::effect::Vertex;
use crate::instances::{Backend, Host, Playing, check_frame_time, check_subscription};
use crate::math::child_key;
use crate::reference::{CollisionMapData, Expander, Inputs, Outcome, Population};
use crate::snapshot::Kept;
use crate::{
    Camera, Counts, Effect, EffectId, Error, Events, HeightMap, Instance, ParticleLight,
    ParticleState, Quad, Snapshot,
};

/// Plays effects on the CPU, with the same results as [`Particles`](crate::Particles).
///
/// It is the standard that the GPU is held to, and serves wherever there is no GPU. It has no memory budget
/// and no device, so it never gives their errors, and it knows at once what has finished.
pub struct Reference {
    host: Host,
    units: Units,
    surfaces: [Option<CollisionMapData>; 2],
    /// The most events from one update.
    subscription: u32,
    events: Events,
}

#[derive(Clone, Default)]
pub(crate) struct Units {
    /// For each seat.
    populations: Vec<Vec<Population>>,
    points: Vec<Vec<Vertex>>,
    outcome: Outcome,
}

impl Backend for Units {
    fn house(&mut self, playing: &Playing) -> Result<(), Error> {
        let seats = self.populations.len().max(playing.handle.index() + 1);
        self.populations.resize(seats, Vec::new());
        self.points.resize(seats, Vec::new());
        if self.populations[playing.handle.index()].is_empty() {
            self.clear(playing);
        }
        Ok(())
    }

    fn retune(&mut self, playing: &Playing) {
        for (population, template) in
            self.populations[playing.handle.index()].iter_mut().zip(playing.effect.unit_templates())
        {
            (population.quota, population.attachments) =
                (playing.quota(template), playing.attachments(template));
        }
    }

    fn clear(&mut self, playing: &Playing) {
        let templates = playing.effect.unit_templates().zip(0..);
        self.populations[playing.handle.index()] = templates
            .map(|(template, unit)| Population::new(template, child_key(playing.seed, unit)))
            .collect();
        self.retune(playing);
    }

    fn evict(&mut self, playing: &Playing) {
        (self.populations[playing.handle.index()], self.points[playing.handle.index()]) =
            Default::default();
    }

    fn allow_fields(&mut self) -> Result<(), Error> {
        Ok(())
    }
}

/// A unit with the frame that it is shown in, and its instance's seat.
type Shown<'a> = (&'a Population, InstanceFrame, &'a InstanceData);

impl Default for Reference {
    fn default() -> Self {
        Self::new()
    }
}

impl Reference {
    /// An engine with no effects.
    pub fn new() -> Self {
        let (units, surfaces, subscription, events) = Default::default();
        Self { host: Host::new(), units, surfaces, subscription, events }
    }

    /// Makes an effect ready to spawn.
    ///
    /// # Errors
    /// [`Error::InvalidEffect`], which it also is if a custom affector has no twin.
    pub fn add(&mut self, effect: &Effect) -> Result<EffectId, Error> {
        let (compiled, id) = (with_twins(effect)?, self.host.new_effect());
        self.host.set_effect(&mut self.units, id, compiled).map(|()| id)
    }

    /// As [`Particles::replace`](crate::Particles::replace).
    ///
    /// # Errors
    /// [`Error::StaleHandle`], or as [`Reference::add`].
    pub fn replace(&mut self, id: EffectId, effect: &Effect) -> Result<(), Error> {
        let compiled = self.host.effect(id).and(with_twins(effect))?;
        if !self.host.carries_over(id, &compiled) {
            self.host
                .instances_of(id)
                .into_iter()
                .for_each(|instance| self.units.populations[instance.index()].clear());
        }
        self.host.set_effect(&mut self.units, id, compiled)
    }

    /// Removes an effect with all its instances.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn remove(&mut self, id: EffectId) -> Result<(), Error> {
        self.host.remove_effect(&mut self.units, id)
    }

    /// As [`Particles::set_points`](crate::Particles::set_points), from vertices' positions and normals.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn set_points(&mut self, instance: Instance, points: &[Vertex]) -> Result<(), Error> {
        self.host.get(instance)?;
        self.host.seats[instance.index()].points = points.len() as u32;
        self.units.points[instance.index()] = points.to_vec();
        Ok(())
    }

    /// As [`Particles::set_scene_depth`](crate::Particles::set_scene_depth), from a depth for each pixel of
    /// the camera's viewport, in rows from the top.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] for another number of depths, or a camera that cannot be inverted.
    pub fn set_scene_depth(&mut self, depths: Option<(&[f32], &Camera)>) -> Result<(), Error> {
        let surfaces = |(depths, camera): (&[f32], &Camera)| match camera.viewport.map(u64::from) {
            [width, height] if width * height == depths.len() as u64 => {
                Ok(CollisionMapData(CollisionMap::seen_by(camera, camera.viewport)?, depths.into()))
            }
            _ => {
                Err(Error::InvalidArgument("there is not one depth for each pixel of the viewport"))
            }
        };
        depths
            .map(surfaces)
            .transpose()
            .map(|surfaces| self.surfaces[CollisionMap::DEPTHS] = surfaces)
    }

    /// As [`Particles::set_height_map`](crate::Particles::set_height_map).
    pub fn set_height_map(&mut self, map: Option<&HeightMap>) {
        self.surfaces[CollisionMap::HEIGHTS] =
            map.map(|map| CollisionMapData(map.collision_map(), map.heights.clone()));
    }

    /// As [`Particles::subscribe`](crate::Particles::subscribe), with the same errors.
    pub fn subscribe(&mut self, capacity: u32) -> Result<(), Error> {
        check_subscription(capacity).map(|()| self.subscription = capacity)
    }

    /// As [`Particles::take_events`](crate::Particles::take_events), but an update's are there at once.
    pub fn take_events(&mut self) -> Events {
        std::mem::take(&mut self.events)
    }

    /// Nothing is ever on its way.
    fn receive(&mut self) {}

    /// As [`Particles::snapshot`](crate::Particles::snapshot).
    pub fn snapshot(&self) -> Snapshot {
        Snapshot { host: self.host.clone(), particles: Kept::OnCpu(self.units.clone().into()) }
    }

    /// As [`Particles::restore`](crate::Particles::restore).
    ///
    /// # Errors
    /// [`Error::StaleHandle`] if it is another engine's, or an effect that was playing has been replaced or removed.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        let Kept::OnCpu(units) = &snapshot.particles else { return Err(Error::StaleHandle) };
        self.host.restore(&snapshot.host).map(|()| self.units.clone_from(units))
    }

    /// Advances every instance by `dt` seconds.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] if `dt` is negative or not finite.
    pub fn update(&mut self, dt: f32) -> Result<(), Error> {
        check_frame_time(dt)?;
        let rounds = self.host.catch_up();
        self.step(rounds, &[]);
        let (rounds, bursts) = (self.host.advance(&mut self.units, dt), self.host.take_bursts());
        self.step(rounds, &bursts);
        self.deliver();
        let mut busy = vec![0; self.host.seats.len()];
        for (playing, &seat) in self.host.playing() {
            let (index, inputs) = (
                playing.handle.index(),
                Inputs { seat, overrides: &playing.overrides, ..Inputs::default() },
            );
            busy[index] =
                super::is_busy(&self.units.populations[index], &playing.effect, &inputs).into();
        }
        self.host.conclude(&mut self.units, self.host.updates, &busy);
        Ok(())
    }

    fn step(&mut self, rounds: u32, mut bursts: &[crate::instances::BurstRequest]) {
        let Units { populations, points, outcome } = &mut self.units;
        let weather: Vec<_> = (0..rounds).map(|round| self.host.world.weather(round)).collect();
        for (playing, &seat) in self.host.playing() {
            let (instance, effect, earlier) =
                (playing.handle, &*playing.effect, outcome.notices.len());
            let (units, points) = (&mut populations[instance.index()], &points[instance.index()]);
            let surfaces = self.surfaces.each_ref().map(Option::as_ref);
            let inputs = Inputs {
                seat,
                overrides: &playing.overrides,
                points,
                surfaces,
                ..Inputs::default()
            };
            let own;
            (own, bursts) =
                bursts.split_at(bursts.partition_point(|request| request.instance == instance));
            super::burst(units, effect, &inputs, own, outcome);
            for (round, weather) in (0..seat.frame.due).zip(&weather) {
                super::step(
                    units,
                    effect,
                    &Inputs { colliders: &weather.colliders, ..inputs },
                    round,
                    weather,
                    outcome,
                );
            }
            for notice in &mut outcome.notices[earlier..] {
                (notice.instance, notice.generation) =
                    (instance.index() as u32, instance.generation());
            }
        }
    }

    /// Hands this update's notices to the subscription, if there is one.
    fn deliver(&mut self) {
        let mut notices = std::mem::take(&mut self.units.outcome.notices);
        let lost = notices.drain(notices.len().min(self.subscription as usize)..).count();
        let source = |notice: &HostEvent| {
            let playing =
                self.host.get(self.host.handle(notice.instance, notice.generation)).ok()?;
            Some((playing.handle, playing.effect.unit_templates().nth(notice.population as usize)?))
        };
        self.events.add(notices, if self.subscription == 0 { 0 } else { lost as u64 }, source);
    }

    /// Totals over all instances.
    pub fn counts(&self) -> Counts {
        let live = self
            .units
            .populations
            .iter()
            .flatten()
            .map(|population| population.particles.len() as u64)
            .sum();
        Counts {
            live,
            dropped: self.units.outcome.dropped,
            lost_events: self.units.outcome.lost_events,
        }
    }

    /// An instance's particles, in order of template, copy, emitter and birth.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn particles(&self, instance: Instance) -> Result<Vec<ParticleState>, Error> {
        let effect = &self.host.get(instance)?.effect;
        Ok(ParticleState::list(
            effect,
            self.units.populations[instance.index()].iter().map(|unit| &unit.particles[..]),
        ))
    }

    /// Every instance's quads in draw order, with the colours for a target that is not sRGB.
    /// Positions are interpolated as on the GPU; the rest is as of the last step.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] for a camera that is not finite.
    pub fn quads(&self, camera: &Camera) -> Result<Vec<Quad>, Error> {
        let view_uniform = &ViewUniform::new(camera, false)?;
        let expand = |(template, renderer, units): (_, &CompiledRenderer, Vec<Shown>)| {
            let mut records = Vec::new();
            for (Population { particles, trails, .. }, frame, seat) in units {
                let expander = Expander { template, renderer, view_uniform, seat };
                records.extend(particles.iter().map(|p| expander.expand(p, trails, &frame)));
            }
            super::Record::in_order(records, renderer)
        };
        Ok(self.renderers().into_iter().flat_map(expand).collect())
    }

    /// Every instance's lights, as [`Particles::read_lights`](crate::Particles::read_lights) gives
    /// them for a target that is not sRGB.
    pub fn lights(&self) -> Vec<ParticleLight> {
        let (view_uniform, mut lights) = (&bytemuck::Zeroable::zeroed(), Vec::new());
        for (template, renderer, units) in self.renderers() {
            let Geometry::Light(at) = renderer.geometry else { continue };
            for (unit, frame, seat) in units {
                let expander = Expander { template, renderer, view_uniform, seat };
                lights.extend(unit.particles.iter().map(|p| expander.lamp(at, p, &frame)));
            }
        }
        lights
    }

    /// Every renderer in draw order, with the units that it shows.
    fn renderers(&self) -> Vec<(&CompiledTemplate, &CompiledRenderer, Vec<Shown<'_>>)> {
        let mut renderers = Vec::new();
        for (id, effect) in self.host.effects() {
            for template in &effect.templates {
                let mut units = Vec::new();
                for (playing, seat) in self.host.playing().filter(|(playing, _)| playing.id == id) {
                    let own = self.units.populations[playing.handle.index()]
                        .iter()
                        .zip(&effect.units)
                        .filter(|unit| *unit.1 == template.index);
                    units.extend(own.map(|(unit, _)| {
                        (unit, unit.state.shown_frame(&seat.frame, &template.config), seat)
                    }));
                }
                renderers.extend(
                    template
                        .renderers
                        .iter()
                        .map(|renderer| (&**template, renderer, units.clone())),
                );
            }
        }
        renderers.sort_by_key(|(_, renderer, _)| renderer.precedence());
        renderers
    }

    /// An instance's units, for the conformance check to read and overwrite.
    pub(crate) fn units(&mut self, instance: Instance) -> Result<&mut [Population], Error> {
        self.host.get(instance)?;
        Ok(&mut self.units.populations[instance.index()])
    }
}

crate::controls::with_controls!(Reference, units);

fn with_twins(effect: &Effect) -> Result<CompiledEffect, Error> {
    let compiled = compile(effect)?;
    let twinless = |template: &CompiledTemplate| {
        template.customs.iter().find(|own| own.twin.is_none()).map(|own| own.index + 1)
    };
    match compiled
        .templates
        .iter()
        .find_map(|template| Some((template.index + 1, twinless(template)?)))
    {
        Some((template, affector)) => Err(Error::InvalidEffect {
            effect: effect.name.clone(),
            reason: format!(
                "template {template}: affector {affector} is custom code, and has no Rust twin for the reference stepper"
            ),
        }),
        None => Ok(compiled),
    }
}
