//! Moves, turns and sizes emitters, fields, colliders and targets, for the handles in the picture.

use motes::Effect;
use motes::effect::{
    Affector, Anchor, Emitter, Field, Force, ParameterValue, Region, Shape, Solid, Value, Vector,
};
use motes::glam::{EulerRot, Mat3, Quat, Vec3};

use super::{List, PartIndex};

#[derive(Clone, Copy)]
pub struct Pose {
    pub position: Vec3,
    /// `None` for a part that cannot be turned or sized, such as a target.
    pub rotation: Option<Quat>,
    /// Whether the pose is in the world, and not in the instance.
    pub in_world: bool,
}

#[derive(Clone, Copy)]
pub enum PoseChange {
    Move(Vec3),
    Turn(Quat),
    /// A factor for each of the part's own axes.
    Size(Vec3),
}

/// `degrees` turn about X, then Y, then Z.
pub fn rotation_of(degrees: Vec3) -> Quat {
    let [x, y, z] = degrees.to_array().map(f32::to_radians);
    Quat::from_euler(EulerRot::ZYX, z, y, x)
}

/// A part's pose, unless it has none or its position varies.
pub fn pose(effect: &Effect, part: PartIndex) -> Option<Pose> {
    let mut found = None;
    edit(&mut effect.clone(), part, Vec3::ONE, |pose| found = Some(*pose));
    found
}

pub fn change(effect: &mut Effect, part: PartIndex, change: PoseChange) {
    let factors = if let PoseChange::Size(factors) = change { factors } else { Vec3::ONE };
    edit(effect, part, factors, |pose| match change {
        PoseChange::Move(by) => pose.position += by,
        PoseChange::Turn(by) => pose.rotation = pose.rotation.map(|rotation| by * rotation),
        PoseChange::Size(_) => {}
    });
}

/// Rounds to three decimals, so that the saved file has short numbers.
fn tidy(number: f32) -> f32 {
    (number * 1e3).round() / 1e3 + 0.0
}

/// Lets `change` edit a part's pose, and multiplies the part's size by `factors`.
fn edit(
    effect: &mut Effect,
    (list, at): PartIndex,
    factors: Vec3,
    change: impl FnOnce(&mut Pose),
) -> Option<()> {
    let is_sized = factors != Vec3::ONE;
    match list {
        List::Emitters => {
            let emitter = &mut effect.emitters[at];
            edit_vectors(&mut emitter.position, Some(&mut emitter.rotation), false, change)?;
            is_sized.then(|| size_shape(emitter, factors))
        }
        List::Fields => {
            let field = &mut effect.fields[at];
            edit_vectors(
                &mut field.position,
                Some(&mut field.rotation),
                field.anchor == Anchor::World,
                change,
            )?;
            is_sized.then(|| size_field(field, factors))
        }
        List::Affectors(template) => {
            let mut affector = &mut effect.templates[template].affectors[at];
            while let Affector::Named { affector: inner, .. } = affector {
                affector = inner;
            }
            match affector {
                Affector::Collide(collider) if collider.parameter.is_none() => {
                    edit_numbers(
                        &mut collider.position,
                        Some(&mut collider.rotation),
                        collider.in_world,
                        change,
                    );
                    is_sized.then(|| size_solid(&mut collider.shape, factors))
                }
                Affector::AttractToSurface(surface) => {
                    edit_vectors(
                        &mut surface.position,
                        Some(&mut surface.rotation),
                        false,
                        change,
                    )?;
                    is_sized.then(|| scale(&mut surface.scale, factors.element_product()))
                }
                Affector::Home(homing) => {
                    // A target that is a parameter is moved by moving that parameter's default.
                    let name = homing.target.as_expression();
                    let Some(declared) = effect
                        .parameters
                        .iter_mut()
                        .find(|declared| Some(&declared.name[..]) == name)
                    else {
                        return edit_vectors(&mut homing.target, None, false, change);
                    };
                    let ParameterValue::Point(point) = &mut declared.default else { return None };
                    edit_numbers(point, None, declared.in_world, change);
                    None
                }
                _ => None,
            }
        }
        _ => None,
    }
}

fn edit_numbers(
    position: &mut Vec3,
    degrees: Option<&mut Vec3>,
    in_world: bool,
    change: impl FnOnce(&mut Pose),
) {
    let before = Pose {
        position: *position,
        rotation: degrees.as_deref().copied().map(rotation_of),
        in_world,
    };
    let mut pose = before;
    change(&mut pose);
    *position = Vec3::select(pose.position.cmpeq(*position), *position, pose.position.map(tidy));
    if let Some((degrees, rotation)) =
        degrees.zip(pose.rotation).filter(|_| pose.rotation != before.rotation)
    {
        let (z, y, x) = rotation.to_euler(EulerRot::ZYX);
        *degrees = Vec3::new(x, y, z).map(|angle| (angle.to_degrees() * 10.0).round() / 10.0 + 0.0);
    }
}

fn edit_vectors(
    position: &mut Vector,
    rotation: Option<&mut Vector>,
    in_world: bool,
    change: impl FnOnce(&mut Pose),
) -> Option<()> {
    let (mut point, mut degrees) =
        (position.as_fixed()?, rotation.as_deref().and_then(Vector::as_fixed));
    edit_numbers(&mut point, degrees.as_mut(), in_world, change);
    *position = point.into();
    rotation.zip(degrees).into_iter().for_each(|(rotation, degrees)| *rotation = degrees.into());
    Some(())
}

fn scale(value: &mut Value, factor: f32) {
    *value = match value.clone().scaled(factor) {
        Value::Fixed(number) if factor != 1.0 => tidy(number).into(),
        scaled => scaled,
    };
}

fn scale_each<const N: usize>(values: [&mut Value; N], factors: [f32; N]) {
    values.into_iter().zip(factors).for_each(|(value, factor)| scale(value, factor));
}

fn size_shape(emitter: &mut Emitter, factors: Vec3) {
    let (radial, whole) = (factors.x * factors.z, factors.element_product());
    match &mut emitter.shape {
        Shape::Point => {}
        Shape::Rectangle { width, depth, thickness } => {
            scale_each([width, thickness, depth], factors.into())
        }
        Shape::Ring { radius, inner_radius, thickness } => {
            scale_each([radius, inner_radius, thickness], [radial, radial, factors.y])
        }
        Shape::Cone { radius, height, .. } => scale_each([radius, height], [radial, factors.y]),
        Shape::Sphere { radius: size, .. }
        | Shape::Hemisphere { radius: size, .. }
        | Shape::Dial { radius: size, .. }
        | Shape::Image { height: size, .. }
        | Shape::Volume { scale: size, .. } => scale(size, whole),
        Shape::Box { size: Vector(x, y, z) } | Shape::Line { end: Vector(x, y, z), .. } => {
            scale_each([x, y, z], factors.into())
        }
        _ => {
            emitter.axes = Mat3::from_cols_array(
                &(Mat3::from_diagonal(factors) * emitter.axes).to_cols_array().map(tidy),
            )
        }
    }
}

fn size_field(field: &mut Field, factors: Vec3) {
    match (&mut field.region, &mut field.force) {
        (Some(Region::Sphere { radius }), _) | (None, Force::Attractor { radius, .. }) => {
            scale(radius, factors.element_product())
        }
        (Some(Region::Cylinder { radius, height }), _) => {
            scale_each([radius, height], [factors.x * factors.z, factors.y])
        }
        (Some(Region::Box { size: Vector(x, y, z) }), _)
        | (
            None,
            Force::Vectors { size: Vector(x, y, z), .. }
            | Force::VectorField { scale: Vector(x, y, z), .. },
        ) => scale_each([x, y, z], factors.into()),
        _ => {}
    }
}

fn size_solid(solid: &mut Solid, factors: Vec3) {
    match solid {
        Solid::Sphere { radius: size } | Solid::Volume { scale: size, .. } => {
            *size = tidy(*size * factors.element_product())
        }
        Solid::Box { size } => *size = (*size * factors).map(tidy),
        Solid::Capsule { radius, length } => {
            (*radius, *length) = (tidy(*radius * factors.x * factors.z), tidy(*length * factors.y))
        }
        _ => {}
    }
}
