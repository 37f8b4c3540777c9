//! What the host does to one instance, or to all. `src/controls.rs` says what each means.

use glam::{Vec3, Vec4};

use super::path::Path;
use super::playing::End;
use super::{
    Backend, EffectId, FieldId, Host, Instance, Transform, check_factor, check_tint, finite,
    unknown,
};
use crate::abi::InstanceData;
use crate::effect::Field;
use crate::{Error, limits};

impl Host {
    fn seat(&mut self, instance: Instance) -> Result<&mut InstanceData, Error> {
        self.get(instance)?;
        Ok(&mut self.seats[instance.index()])
    }

    pub fn fire(
        &mut self,
        backend: &mut impl Backend,
        id: EffectId,
        transform: Transform,
        seconds: Option<f32>,
    ) -> Result<Instance, Error> {
        seconds.map_or(Ok(()), check_time)?;
        let instance = self.spawn(backend, id, transform, None)?;
        let playing = self.get_mut(instance)?;
        (playing.forgotten, playing.emission) = (true, seconds.map_or(f64::INFINITY, f64::from));
        Ok(instance)
    }

    pub fn stop(&mut self, instance: Instance, forget: bool) -> Result<(), Error> {
        let playing = self.get_mut(instance)?;
        (playing.stopped, playing.forgotten) = (true, playing.forgotten || forget);
        Ok(())
    }

    pub fn is_finished(&self, instance: Instance) -> Result<bool, Error> {
        Ok(self.get(instance)?.end != End::ToCome)
    }

    pub fn restart(&mut self, backend: &mut impl Backend, instance: Instance) -> Result<(), Error> {
        let playing = self.get_mut(instance)?;
        playing.rewind();
        backend.clear(playing);
        self.bursts.retain(|request| request.instance != instance);
        Ok(())
    }

    pub fn replay(&mut self, backend: &mut impl Backend, instance: Instance) -> Result<(), Error> {
        self.change(backend, instance, |playing| {
            if playing.clock.replay() {
                playing.demand.add_replay();
            }
            playing.stopped = false;
            playing.stir();
        })
    }

    pub fn seek(
        &mut self,
        backend: &mut impl Backend,
        instance: Instance,
        seconds: f32,
    ) -> Result<(), Error> {
        check_time(seconds)?;
        let playing = self.get(instance)?;
        if playing.clock.is_past(playing.effect.stepping, seconds.into(), self.interpolate) {
            self.restart(backend, instance)?;
        }
        self.get_mut(instance)?.clock.seek(seconds.into());
        Ok(())
    }

    pub fn time(&self, instance: Instance) -> Result<f64, Error> {
        Ok(self.get(instance)?.clock.time())
    }

    pub fn is_catching_up(&self, instance: Instance) -> Result<bool, Error> {
        self.get(instance).map(|playing| playing.clock.is_behind(playing.effect.warm_up))
    }

    pub fn set_catch_up(&mut self, steps: u32) -> Result<(), Error> {
        if !(1..=limits::STEPS_PER_UPDATE).contains(&steps) {
            return Err(Error::InvalidArgument(
                "the steps are not from 1 to `limits::STEPS_PER_UPDATE`",
            ));
        }
        self.catch_up = steps;
        Ok(())
    }

    pub fn set_paused(&mut self, instance: Instance, paused: bool) -> Result<(), Error> {
        self.get_mut(instance).map(|playing| playing.paused = paused)
    }

    pub fn set_time_scale(&mut self, instance: Instance, scale: f32) -> Result<(), Error> {
        check_factor(scale).and(self.get_mut(instance)).map(|playing| playing.time_scale = scale)
    }

    pub fn set_transform(&mut self, instance: Instance, transform: Transform) -> Result<(), Error> {
        self.get_mut(instance)?.path.transform = transform.checked()?;
        Ok(())
    }

    pub fn teleport(&mut self, instance: Instance, transform: Transform) -> Result<(), Error> {
        self.get_mut(instance)?.path = Path::new(transform.checked()?);
        Ok(())
    }

    pub fn set_tint(&mut self, instance: Instance, tint: Vec4) -> Result<(), Error> {
        check_tint(tint).and(self.seat(instance)).map(|seat| seat.tint = tint)
    }

    pub fn set_size(&mut self, instance: Instance, size: f32) -> Result<(), Error> {
        check_factor(size).and(self.seat(instance)).map(|seat| seat.size = size)
    }

    pub fn set_rate(
        &mut self,
        backend: &mut impl Backend,
        instance: Instance,
        rate: f32,
    ) -> Result<(), Error> {
        check_factor(rate)?;
        if rate > self.seat(instance)?.rate.max(1.0) {
            self.change(backend, instance, |playing| playing.demand.add_rate(rate))?;
        }
        self.seat(instance).map(|seat| seat.rate = rate)
    }

    pub fn set_parameter(
        &mut self,
        instance: Instance,
        name: &str,
        value: f32,
    ) -> Result<(), Error> {
        let known = &self.get(instance)?.effect.parameters;
        let index = known
            .iter()
            .position(|own| own.0 == name)
            .ok_or_else(|| unknown("parameter", name, known.iter().map(|own| &own.0)))?;
        if !value.is_finite() {
            return Err(Error::InvalidArgument("the value is not finite"));
        }
        self.seat(instance).map(|seat| seat.parameters[index] = value)
    }

    pub fn set_quality(&mut self, quality: f32) -> Result<(), Error> {
        if !(0.0..=1.0).contains(&quality) {
            return Err(Error::InvalidArgument("the quality is not from 0 to 1"));
        }
        self.quality = quality;
        Ok(())
    }

    pub fn set_capacity(
        &mut self,
        backend: &mut impl Backend,
        instance: Instance,
        template: usize,
        capacity: u32,
    ) -> Result<(), Error> {
        let compiled = self.get(instance)?.effect.templates.get(template);
        let compiled =
            compiled.ok_or(Error::InvalidArgument("the effect has no template with that index"))?;
        if capacity > limits::QUOTA {
            return Err(Error::InvalidArgument("the capacity is beyond `limits::QUOTA`"));
        } else if capacity > limits::CHAIN_QUOTA && compiled.pulls_chains() {
            return Err(Error::InvalidArgument("the capacity is beyond `limits::CHAIN_QUOTA`"));
        }
        self.change(backend, instance, |playing| {
            playing.quotas =
                playing.effect.templates.iter().map(|template| playing.quota(template)).collect();
            playing.quotas[template] = capacity;
        })?;
        self.get(instance).map(|playing| backend.retune(playing))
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

    pub fn attach(
        &mut self,
        backend: &mut impl Backend,
        instance: Instance,
        name: &str,
        position: Option<Vec3>,
    ) -> Result<(), Error> {
        let row = finite(position)?.map_or(Vec4::ZERO, |position| position.extend(1.0));
        let playing = self.get_mut(instance)?;
        let known = || playing.effect.templates.iter().flat_map(|template| &template.attached);
        if !known().any(|own| own == name) {
            return Err(unknown("attached affector", name, known()));
        }
        playing.attach(name, row);
        backend.retune(playing);
        Ok(())
    }

    pub fn add_field(
        &mut self,
        backend: &mut impl Backend,
        field: &Field,
    ) -> Result<FieldId, Error> {
        let id = self.world.add(field)?;
        backend.allow_fields().map(|()| id).inspect_err(|_| drop(self.world.remove(id)))
    }
}

fn check_time(seconds: f32) -> Result<(), Error> {
    match (0.0..=*limits::TIMELINE.end()).contains(&seconds) {
        true => Ok(()),
        false => Err(Error::InvalidArgument("the time is negative, or beyond `limits::TIMELINE`")),
    }
}
