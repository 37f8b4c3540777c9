//! Gives an instance its entity's components and commands.

use bevy::prelude::*;
use motes::effect::ParameterValue;
use motes::{Controls, EmitterRef, Error};

use super::instances::{EffectEntityItem, PlayingInstance};
use super::log::ErrorLog;
use super::meshes::Meshes;
use crate::commands::EffectCommand;
use crate::convert::{to_colour, to_transform, to_vec3};
use crate::{Burst, Parameter, Playback};

impl PlayingInstance {
    /// Applies the components that have changed, or with `all` every one, and then the commands. An instance that is given
    /// nothing rests, which costs the engine less.
    pub(super) fn apply(
        &mut self,
        controls: &mut Controls,
        log: &mut ErrorLog,
        effect_entity: &mut EffectEntityItem,
        meshes: &Meshes,
        all: bool,
    ) {
        let (instance, space) = (self.instance, self.installed.effect.colour_space);
        let mut check = |result: Result<(), Error>| _ = log.check(effect_entity.entity, result);
        if effect_entity.transform.is_changed() {
            check(controls.set_transform(instance, to_transform(*effect_entity.transform)));
        }
        if all || effect_entity.playback.is_changed() {
            check(self.set_playback(controls, &effect_entity.playback));
        }
        if all || effect_entity.tint.is_changed() {
            check(controls.set_tint(instance, to_colour(effect_entity.tint.0, space)));
        }
        if all || effect_entity.rate.is_changed() {
            check(controls.set_rate(instance, effect_entity.rate.0));
        }
        if all || effect_entity.size.is_changed() {
            check(controls.set_size(instance, effect_entity.size.0));
        }
        for (name, value) in effect_entity.parameters.iter() {
            if all || effect_entity.parameters.is_changed() || matches!(value, Parameter::Entity(_))
            {
                check(self.set_parameter(controls, name, *value, &effect_entity.transform, meshes));
            }
        }
        let source = effect_entity.mesh.filter(|_| self.key.mesh.is_some());
        if let Some(pose) = source.and_then(|mesh| meshes.pose(mesh.0, &effect_entity.transform)) {
            check(controls.set_pose(instance, &pose));
        }
        for command in effect_entity.commands.bypass_change_detection().0.drain(..) {
            check(self.run(controls, command, &effect_entity.transform));
        }
    }

    fn set_playback(&mut self, controls: &mut Controls, playback: &Playback) -> Result<(), Error> {
        match (std::mem::replace(&mut self.is_emitting, playback.emitting), playback.emitting) {
            (true, false) => controls.stop(self.instance)?,
            (false, true) => controls.replay(self.instance)?,
            _ => {}
        }
        controls.set_paused(self.instance, playback.paused)?;
        controls.set_time_scale(self.instance, playback.speed)
    }

    fn set_parameter(
        &self,
        controls: &mut Controls,
        name: &str,
        value: Parameter,
        own: &GlobalTransform,
        meshes: &Meshes,
    ) -> Result<(), Error> {
        let (instance, effect) = (self.instance, &self.installed.effect);
        match value {
            Parameter::Number(number) => controls.set_parameter(instance, name, number),
            Parameter::Vector(vector) => {
                controls.set_vector_parameter(instance, name, to_vec3(vector))
            }
            Parameter::Color(color) => {
                controls.set_colour_parameter(instance, name, to_colour(color, effect.colour_space))
            }
            Parameter::Transform(transform) => {
                controls.set_transform_parameter(instance, name, to_transform(transform))
            }
            Parameter::Entity(entity) => {
                // The parameter keeps its last value once the entity has gone.
                let Ok(&target) = meshes.transforms.get(entity) else { return Ok(()) };
                let declared = effect.parameters.iter().find(|declared| declared.name == name);
                let target = match declared.is_some_and(|declared| declared.in_world) {
                    true => to_transform(target),
                    false => to_transform(own.affine().inverse() * target.affine()),
                };
                match declared.map(|declared| &declared.default) {
                    Some(ParameterValue::Transform { .. }) => {
                        controls.set_transform_parameter(instance, name, target)
                    }
                    _ => controls.set_vector_parameter(instance, name, target.translation),
                }
            }
        }
    }

    pub(super) fn run(
        &self,
        controls: &mut Controls,
        command: EffectCommand,
        transform: &GlobalTransform,
    ) -> Result<(), Error> {
        let instance = self.instance;
        match command {
            EffectCommand::Burst(Burst { count, emitter, position, direction, velocity, tint }) => {
                let mut burst = motes::Burst::new(count)
                    .tinted(to_colour(tint, self.installed.effect.colour_space));
                (burst.position, burst.direction, burst.velocity) =
                    (position.map(to_vec3), direction.map(to_vec3), to_vec3(velocity));
                controls.burst(
                    instance,
                    emitter.as_deref().map_or(EmitterRef::from(0), EmitterRef::from),
                    burst,
                )
            }
            EffectCommand::Teleport => controls.teleport(instance, to_transform(*transform)),
            EffectCommand::SwitchEmitter(name, on) => {
                controls.switch_emitter(instance, &name[..], on)
            }
            EffectCommand::Seek(seconds) => {
                controls.seek(instance, seconds).and(self.keep_stopped(controls))
            }
            EffectCommand::Restart => controls.restart(instance).and(self.keep_stopped(controls)),
            EffectCommand::Replay => controls.replay(instance).and(self.keep_stopped(controls)),
        }
    }

    /// Starting again switches the emitters on, but [`Playback::emitting`] has the last word.
    fn keep_stopped(&self, controls: &mut Controls) -> Result<(), Error> {
        if self.is_emitting { Ok(()) } else { controls.stop(self.instance) }
    }
}
