//! Changes an effect's collider over time, or from particle to particle.
//! Twin: `shaders/ops/collider_variation.wgsl`.

use glam::{Vec3, Vec3Swizzles, Vec4};

use super::colliders::PlacedCollider;
use super::{Argument, CompiledExpression, Context, EvalContext, Read, Scalar, Scalars, Values};
use crate::abi::{ColliderKind, Particle};
use crate::effect::ColliderVariation;
use crate::math::{compose_exactly, from_euler, rotate};
use crate::wgsl::Constants;

/// A compiled [`ColliderVariation`].
#[derive(Debug)]
pub(crate) struct CompiledVariation {
    /// The offset, the angles in radians, and the scale.
    vectors: [Scalars; 3],
    /// The restitution, the friction and the radius.
    numbers: [Scalar; 3],
}

impl CompiledVariation {
    pub(super) fn new(variation: &ColliderVariation, values: &mut Values) -> Self {
        let ColliderVariation { offset, rotation, scale, restitution, friction, radius } =
            variation;
        let vectors = [values.vector(offset), values.angles(rotation), values.vector(scale)];
        let compiled = Self {
            vectors: vectors.map(Scalars::per_particle),
            numbers: [restitution, friction, radius]
                .map(|value| values.scalar(value).per_particle()),
        };
        values.admit(&compiled);
        compiled
    }

    fn varied(&self, loaded: PlacedCollider, p: &Particle, cx: &Context) -> PlacedCollider {
        let [offset, angles, scale] = self.vectors.each_ref().map(|vector| vector.read(p, cx));
        let [restitution, friction, radius] =
            self.numbers.each_ref().map(|number| number.read(p, cx));
        PlacedCollider {
            centre: loaded.centre + offset,
            rotation: compose_exactly(from_euler(angles), loaded.rotation),
            size: loaded.size * size_factors(loaded.kind, scale),
            bounce: loaded.bounce * restitution,
            friction: loaded.friction * friction,
            radius: loaded.radius + radius,
            ..loaded
        }
    }

    /// The collider with these `rows`, as a particle that starts the step at `start` meets it.
    pub(super) fn collider(
        &self,
        rows: &[Vec4],
        p: &Particle,
        cx: &Context,
        start: Vec3,
    ) -> PlacedCollider {
        let (loaded, globals) = (PlacedCollider::unpack(rows), cx.globals);
        let mut c = self.varied(loaded, p, cx).placed(rows, globals).moving(rows, globals, start);

        let ends = [&Context { eval: step_start(cx.eval), globals }, cx];
        let axes = PlacedCollider { kind: ColliderKind::Box, ..loaded };
        let [old_axes, new_axes] = ends.map(|cx| self.varied(axes, p, cx).placed(rows, globals));
        let [_, _, scale] = &self.vectors;
        let [old_size, new_size] = ends.map(|cx| size_factors(loaded.kind, scale.read(p, cx)));
        let growth = (new_size - old_size) / old_size.max(new_size * 0.5);
        let mut travel = new_axes.centre - old_axes.centre;
        if old_axes.rotation != new_axes.rotation || growth != Vec3::ZERO {
            let local = rotate(old_axes.rotation.conjugate(), start - old_axes.centre);
            travel += rotate(new_axes.rotation, local + local * growth)
                - rotate(old_axes.rotation, local);
        }
        c.velocity += travel / cx.dt.max(1e-9);
        c.leeway += 2.0 * travel.length();
        c
    }

    fn arguments(&self) -> impl Iterator<Item = &dyn Argument> {
        let vectors = self.vectors.iter().map(|vector| vector as &dyn Argument);
        vectors.chain(self.numbers.iter().map(|number| number as &dyn Argument))
    }
}

/// Gives a `VariationState`.
impl Argument for CompiledVariation {
    fn wgsl(&self, constants: &mut Constants) -> String {
        let members: Vec<_> = self.arguments().map(|argument| argument.wgsl(constants)).collect();
        format!("VariationState({})", members.join(", "))
    }

    fn expressions(&self) -> Vec<&CompiledExpression> {
        self.arguments().flat_map(Argument::expressions).collect()
    }
}

fn size_factors(kind: ColliderKind, scale: Vec3) -> Vec3 {
    let factors = match kind {
        ColliderKind::Plane => Vec3::ONE,
        ColliderKind::Sphere => scale.xxx(),
        ColliderKind::Capsule => scale.xyx(),
        ColliderKind::Box | ColliderKind::Volume => scale,
    };
    factors.abs().max(Vec3::splat(1e-6))
}

fn step_start(cx: EvalContext) -> EvalContext {
    let age = (cx.age - cx.dt).max(0.0);
    let life = if cx.age > 0.0 { cx.life * age / cx.age } else { cx.life };
    EvalContext { time: cx.time - cx.dt, age, life, ..cx }
}
