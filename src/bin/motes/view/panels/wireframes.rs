//! Lines over the picture, for the first instance's shapes, fields and colliders, and for all bounds.

use egui::{Color32, Ui};
use motes::effect::{
    Affector, Aim, Anchor, Emitter, Field, Force, MeshSurface, Region, Shape, Solid, Space, Value,
    Vector, Volume, VolumeGrid,
};
use motes::glam::{Mat4, Vec3, vec3};
use motes::{Effect, Transform};

use super::gizmos::Gizmos;
use crate::view::editing::{List, PartIndex, poses::rotation_of};
use crate::view::preview::Preview;

const SHAPES: Color32 = Color32::from_rgb(255, 210, 80);
const FIELDS: Color32 = Color32::from_rgb(90, 200, 255);
const COLLIDERS: Color32 = Color32::from_rgb(120, 230, 130);
const BOUNDS: Color32 = Color32::from_rgb(200, 150, 230);

#[derive(Clone, Copy, Default)]
pub struct Wireframes {
    shapes: bool,
    fields: bool,
    colliders: bool,
    pub bounds: bool,
}

impl Wireframes {
    pub fn choose(&mut self, ui: &mut Ui) {
        for (shown, name, colour) in [
            (&mut self.shapes, "Emitters' shapes", SHAPES),
            (&mut self.fields, "Fields", FIELDS),
            (&mut self.colliders, "Colliders", COLLIDERS),
            (&mut self.bounds, "Bounds", BOUNDS),
        ] {
            ui.checkbox(shown, egui::RichText::new(name).color(colour));
        }
    }

    /// The selected part is drawn whatever is chosen. `effect` is the edited one, which the playing one may lag behind.
    pub fn draw(
        self,
        gizmos: &Gizmos,
        preview: &Preview,
        effect: &Effect,
        selected: Option<PartIndex>,
    ) {
        // The edited effect only names its volumes, and a volume's box comes with its grid.
        let mut effect = effect.clone();
        for volume in effect.volumes_mut() {
            let loaded = preview.volumes.iter().find(|loaded| loaded.name == volume.name);
            volume.grid = loaded.and_then(|loaded| loaded.grid.clone());
        }
        let clock = CurveTime(preview.player.time * effect.time_scale).along(effect.timeline);
        let Transform { translation, rotation, scale } = preview.player.transform(0);
        let instance =
            Mat4::from_scale_rotation_translation(scale, rotation.normalize(), translation);
        // The length at which directions and infinite planes are drawn.
        let reach = preview.orbit.distance * 0.12;

        let is_shown = |all: bool, part: PartIndex| all || selected == Some(part);
        for at in
            (0..effect.emitters.len()).filter(|at| is_shown(self.shapes, (List::Emitters, *at)))
        {
            // Only the playing effect has its meshes loaded.
            let emitter = preview
                .effect
                .emitters
                .get(at)
                .filter(|_| !preview.is_loading())
                .unwrap_or(&effect.emitters[at]);
            shape(&gizmos.with_colour(SHAPES).within(instance), emitter, clock, reach);
        }
        for (_, field) in effect
            .fields
            .iter()
            .enumerate()
            .filter(|(at, _)| is_shown(self.fields, (List::Fields, *at)))
        {
            let anchor = match field.anchor {
                Anchor::Owner | Anchor::Instance => instance,
                Anchor::Position => Mat4::from_translation(translation),
                _ => Mat4::IDENTITY,
            };
            let clock = if field.timeline.is_some() {
                CurveTime(preview.player.time).along(field.timeline)
            } else {
                clock
            };
            force(&gizmos.with_colour(FIELDS).within(anchor), field, clock, reach);
        }
        let collider_gizmos = gizmos.with_colour(COLLIDERS);
        for (index, template) in effect.templates.iter().enumerate() {
            // A collider's centre is in the instance, but in a script's space it keeps the world's axes.
            let is_local = matches!(template.space, Space::Local | Space::World);
            let space = collider_gizmos.within(if is_local { instance } else { Mat4::IDENTITY });
            let centre =
                |point: Vec3| if is_local { point } else { instance.transform_point3(point) };
            for (_, mut affector) in template
                .affectors
                .iter()
                .enumerate()
                .filter(|(at, _)| is_shown(self.colliders, (List::Affectors(index), *at)))
            {
                while let Affector::Named { affector: inner, .. } = affector {
                    affector = inner;
                }
                match *affector {
                    Affector::Collide(ref collider) => {
                        let (space, position) = match collider.in_world {
                            true => (&collider_gizmos, collider.position),
                            false => (&space, centre(collider.position)),
                        };
                        solid(
                            &space.within(pose(position, collider.rotation)),
                            &collider.shape,
                            reach,
                        );
                    }
                    Affector::Rebound(ref collider) => {
                        solid(&space.moved(centre(collider.position)), &collider.shape, reach)
                    }
                    Affector::Deflect { ref point, ref normal, .. } => {
                        if let Some((point, normal)) = point.as_fixed().zip(normal.as_fixed()) {
                            solid(&space.moved(point), &Solid::Plane { normal }, reach)
                        }
                    }
                    _ => {}
                }
            }
        }
        for bounds in preview.stats.bounds.iter().filter(|_| self.bounds) {
            gizmos
                .with_colour(BOUNDS)
                .moved(bounds.min.midpoint(bounds.max))
                .cuboid(bounds.max - bounds.min);
        }
    }
}

/// The time on the system's clock, at which curves are evaluated.
#[derive(Clone, Copy)]
struct CurveTime(f32);

impl CurveTime {
    fn along(self, timeline: Option<motes::effect::Timeline>) -> Self {
        Self(timeline.map_or(self.0, |timeline| {
            if timeline.looping { self.0 % timeline.length } else { self.0.min(timeline.length) }
        }))
    }

    fn number(self, value: &Value) -> f32 {
        value.at(self.0)
    }

    fn vector(self, Vector(x, y, z): &Vector) -> Vec3 {
        [x, y, z].map(|value| self.number(value)).into()
    }
}

fn pose(position: Vec3, degrees: Vec3) -> Mat4 {
    Mat4::from_rotation_translation(rotation_of(degrees), position)
}

fn shape(gizmos: &Gizmos, emitter: &Emitter, clock: CurveTime, reach: f32) {
    let gizmos =
        gizmos.within(pose(clock.vector(&emitter.position), clock.vector(&emitter.rotation)));
    gizmos.dot(Vec3::ZERO);
    if let Aim::Along { direction, .. } = &emitter.aim {
        let direction = clock.vector(direction);
        let (across, along) = clock.number(&emitter.angle).to_radians().sin_cos();
        gizmos.arrow(direction.normalize_or_zero() * reach);
        gizmos.towards(direction).cone(across * reach * 0.7, along * reach * 0.7);
    }

    let (gizmos, number) =
        (gizmos.within(Mat4::from_mat3(emitter.axes)), |value| clock.number(value));
    let about_z = gizmos.towards(Vec3::Z);
    match &emitter.shape {
        Shape::Rectangle { width, depth, thickness } => {
            gizmos.cuboid([width, thickness, depth].map(number).into())
        }
        Shape::Ring { radius, inner_radius, thickness } => {
            [radius, inner_radius]
                .into_iter()
                .for_each(|radius| gizmos.cylinder(number(radius), number(thickness)));
        }
        Shape::Cone { radius, height, .. } => gizmos.cone(number(radius), number(height)),
        Shape::Sphere { radius, .. } | Shape::RoundedCube { radius } => {
            gizmos.sphere(number(radius), 1.0)
        }
        Shape::Hemisphere { radius, .. } => gizmos.sphere(number(radius), 0.5),
        Shape::Box { size } => gizmos.cuboid(clock.vector(size)),
        Shape::Line { end, .. } => gizmos.line(Vec3::ZERO, clock.vector(end)),
        Shape::Dial { radius, .. } => gizmos.cylinder(number(radius), 0.0),
        Shape::Points { points, .. } => gizmos.dots(points.iter().copied()),
        Shape::Image { height, .. } => gizmos.cuboid(vec3(1.0, 1.0, 0.0) * number(height)),
        Shape::Cloud { points, .. } => {
            gizmos.dots(points.points.iter().map(|point| point.position))
        }
        Shape::Volume { distances, scale } => {
            volume(&gizmos, distances, Vec3::splat(number(scale)))
        }
        Shape::Surface(MeshSurface { mesh, .. })
        | Shape::Mesh { mesh, .. }
        | Shape::Vertices { mesh, .. } => match &mesh.surface {
            Some(surface) => gizmos.dots(surface.vertices().iter().map(|vertex| vertex.position)),
            None => gizmos.cuboid(Vec3::ONE),
        },
        Shape::Cylinder => about_z.cylinder(1.0, 2.0),
        Shape::Tube { inner } => {
            about_z.cylinder(1.0, 2.0);
            gizmos.within(Mat4::from_scale(inner.extend(1.0))).towards(Vec3::Z).cylinder(1.0, 2.0);
        }
        Shape::Shell { inner } => {
            [Vec3::ONE, *inner]
                .into_iter()
                .for_each(|size| gizmos.within(Mat4::from_scale(size)).sphere(1.0, 1.0));
        }
        _ => {}
    }
}

fn force(gizmos: &Gizmos, field: &Field, clock: CurveTime, reach: f32) {
    let gizmos = gizmos.within(pose(clock.vector(&field.position), clock.vector(&field.rotation)));
    gizmos.dot(Vec3::ZERO);
    let axle = |axis: Vec3| {
        gizmos.arrow(axis.normalize_or_zero() * reach);
        gizmos.towards(axis).cylinder(reach / 2.0, 0.0);
    };
    match &field.force {
        Force::Gravity { acceleration } | Force::Wind { acceleration, .. } => {
            gizmos.arrow(clock.vector(acceleration).normalize_or_zero() * reach);
        }
        Force::Cyclone { .. } => axle(Vec3::Y),
        Force::Rotation { axis, .. } => axle(clock.vector(axis)),
        Force::Attractor { radius, .. } => gizmos.sphere(clock.number(radius), 1.0),
        Force::Vectors { size, .. } => gizmos.cuboid(clock.vector(size)),
        Force::VectorField { vectors, scale, .. } => volume(&gizmos, vectors, clock.vector(scale)),
        _ => {}
    }
    // The fainter outline is where the field has fallen to zero.
    for (gizmos, more) in [
        (gizmos.with_colour(FIELDS.gamma_multiply(0.35)), clock.number(&field.falloff)),
        (gizmos, 0.0),
    ] {
        match &field.region {
            Some(Region::Sphere { radius }) => gizmos.sphere(clock.number(radius) + more, 1.0),
            Some(Region::Box { size }) => gizmos.cuboid(clock.vector(size) + 2.0 * more),
            Some(Region::Cylinder { radius, height }) => {
                gizmos.cylinder(clock.number(radius) + more, clock.number(height) + 2.0 * more);
            }
            _ => {}
        }
    }
}

fn solid(gizmos: &Gizmos, solid: &Solid, reach: f32) {
    match *solid {
        Solid::Plane { normal } => {
            gizmos.arrow(normal.normalize_or_zero() * reach / 2.0);
            gizmos.towards(normal).cuboid(vec3(4.0, 0.0, 4.0) * reach);
        }
        Solid::Sphere { radius } => gizmos.sphere(radius, 1.0),
        Solid::Box { size } => gizmos.cuboid(size),
        Solid::Capsule { radius, length } => {
            gizmos.cylinder(radius, length);
            for end in [Vec3::Y, Vec3::NEG_Y] {
                gizmos.moved(end * length / 2.0).towards(end).sphere(radius, 0.5);
            }
        }
        Solid::Volume { ref distances, scale } => volume(gizmos, distances, Vec3::splat(scale)),
        _ => {}
    }
}

/// Draws a volume's box. One with no grid of its own fills about a unit cube.
fn volume(gizmos: &Gizmos, volume: &Volume, scale: Vec3) {
    let [low, high] =
        volume.grid.as_ref().map_or(VolumeGrid::unit_bounds([1; 3]), |grid| grid.bounds());
    gizmos.moved(low.midpoint(high) * scale).cuboid((high - low) * scale);
}
