//! What an effect lets the host give each instance.

use glam::{Mat4, Vec3, Vec4};

use super::Controls;
use crate::error::Error;
use crate::instances::check::{require, unknown_name};
use crate::instances::joints::SkeletonPose;
use crate::instances::{EffectId, Instance, Transform};
use crate::limits;
use crate::ops::{ParameterKind, transform_numbers};

/// Parameters and poses. Each takes effect in the next update.
impl Controls {
    /// Sets a number of one instance. A use of it that has a range clamps the value to that.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], [`Error::UnknownName`], or [`Error::InvalidArgument`] if the value is not finite or the
    /// parameter has another type.
    pub fn set_parameter(
        &mut self,
        instance: Instance,
        name: &str,
        value: f32,
    ) -> Result<(), Error> {
        self.set_numbers(instance, name, &[ParameterKind::Number], &[value])
    }

    /// Sets a `Point` or a `Direction`. It is in the instance's space, unless its
    /// [declaration](crate::effect::ParameterDeclaration) says `in_world`.
    ///
    /// # Errors
    /// As [`set_parameter`](Self::set_parameter).
    pub fn set_vector_parameter(
        &mut self,
        instance: Instance,
        name: &str,
        value: Vec3,
    ) -> Result<(), Error> {
        self.set_numbers(
            instance,
            name,
            &[ParameterKind::Point, ParameterKind::Direction],
            value.as_ref(),
        )
    }

    /// Sets a `Colour`.
    ///
    /// # Errors
    /// As [`set_parameter`](Self::set_parameter).
    pub fn set_colour_parameter(
        &mut self,
        instance: Instance,
        name: &str,
        value: Vec4,
    ) -> Result<(), Error> {
        self.set_numbers(instance, name, &[ParameterKind::Colour], value.as_ref())
    }

    /// Sets a `Transform`, in the same space as a point.
    ///
    /// # Errors
    /// As [`set_parameter`](Self::set_parameter).
    pub fn set_transform_parameter(
        &mut self,
        instance: Instance,
        name: &str,
        value: Transform,
    ) -> Result<(), Error> {
        let Transform { translation, rotation, scale } = value.checked()?;
        self.set_numbers(
            instance,
            name,
            &[ParameterKind::Transform],
            &transform_numbers(translation, rotation, scale),
        )
    }

    fn set_numbers(
        &mut self,
        instance: Instance,
        name: &str,
        kinds: &[ParameterKind],
        numbers: &[f32],
    ) -> Result<(), Error> {
        let table = &self.instances.get(instance)?.effect.parameters;
        let place = table
            .find(name)
            .ok_or_else(|| {
                unknown_name("parameter", name, table.slots.iter().map(|slot| &slot.name))
            })?
            .place;
        require(kinds.contains(&place.kind), "the parameter has another type")?;
        require(numbers.iter().all(|number| number.is_finite()), "the value is not finite")?;
        self.instances
            .data_mut(instance)
            .map(|data| data.parameters[place.range()].copy_from_slice(numbers))
    }

    /// The names and defaults of an effect's parameters that are numbers. [`Effect::parameters`](crate::Effect::parameters)
    /// has those of the other types.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn parameters(&self, effect: EffectId) -> Result<impl Iterator<Item = (&str, f32)>, Error> {
        let slots = self.instances.effect(effect)?.parameters.slots.iter();
        Ok(slots
            .filter(|slot| slot.place.kind == ParameterKind::Number)
            .map(|slot| (&slot.name[..], slot.default[0])))
    }

    /// The name of each attribute of an effect's `template`-th template, and where its numbers are in
    /// [`ParticleState::attributes`](crate::ParticleState::attributes).
    ///
    /// # Errors
    /// [`Error::StaleHandle`], or [`Error::InvalidArgument`] for an index that is too large.
    pub fn attributes(
        &self,
        effect: EffectId,
        template: usize,
    ) -> Result<impl Iterator<Item = (&str, std::ops::Range<usize>)>, Error> {
        let template = self.instances.effect(effect)?.templates.get(template);
        let table = &template
            .ok_or(Error::InvalidArgument("the effect has no template with that index"))?
            .attributes;
        Ok(table.0.iter().scan(0, |end, attribute| {
            let start = std::mem::replace(end, *end + attribute.input.size() as usize);
            Some((&attribute.name[..], start..*end))
        }))
    }

    /// Poses the meshes that an instance emits from with [`Posing::Host`](crate::effect::Posing::Host). Each matrix takes
    /// a vertex from the bind pose to the mesh's space, as for skinning it. A glTF file's joints are those of its skins in
    /// order, and then the nodes of its other meshes. Call this in every frame: the surface's velocity is its change.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], or [`Error::InvalidArgument`] if a matrix is not finite, there are too few, or no mesh
    /// takes them.
    pub fn set_pose(&mut self, instance: Instance, joints: &[Mat4]) -> Result<(), Error> {
        let state = self.instances.get_mut(instance)?;
        require(state.effect.host_joints > 0, "the effect has no `Surface` with `pose: Host`")?;
        require(
            joints.len() >= state.effect.host_joints,
            "the pose has fewer joints than the mesh",
        )?;
        require(joints.iter().all(Mat4::is_finite), "a joint's matrix is not finite")?;
        let pose = joints[..joints.len().min(limits::JOINTS)].into();
        match &mut state.pose {
            Some(known) => known.target = pose,
            None => state.pose = Some(SkeletonPose::at_rest(pose)),
        }
        Ok(())
    }
}
