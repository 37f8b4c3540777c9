//! The conditions of triggers that are made of values. Twin: `shaders/ops/conditions.wgsl`.

use super::fields::{region_of, region_weight};
use super::{Argument, CompiledExpression, Context, Read, Scalar, Scalars, Values};
use crate::abi::{Attributes, Particle};
use crate::effect::{Region, Value, Vector};
use crate::math::{from_euler, rotate};
use crate::wgsl::Constants;

#[derive(Debug)]
pub(crate) enum ValueTest {
    NotZero(Scalar),
    /// A [`RegionKind`](crate::abi::RegionKind), with its half extents, its centre and its angles.
    Inside(u32, Box<[Scalars; 3]>),
}

impl ValueTest {
    pub fn not_zero(value: &Value, values: &mut Values) -> Self {
        Self::NotZero(values.scalar(value))
    }

    pub fn inside(
        region: &Region,
        position: &Vector,
        rotation: &Vector,
        values: &mut Values,
    ) -> Self {
        let (kind, extent) = region_of(Some(region.clone()));
        Self::Inside(
            kind as u32,
            [values.vector(&extent), values.vector(position), values.angles(rotation)]
                .map(Scalars::per_particle)
                .into(),
        )
    }

    pub fn reads(&self) -> Attributes {
        self.expressions().into_iter().map(CompiledExpression::reads).collect()
    }

    pub fn holds(&self, p: &Particle, cx: &Context) -> bool {
        match self {
            Self::NotZero(value) => value.read(p, cx) != 0.0,
            Self::Inside(kind, vectors) => {
                let [extent, centre, angles] = vectors.each_ref().map(|vector| vector.read(p, cx));
                let point = rotate(
                    from_euler(angles).conjugate(),
                    cx.globals.in_effect_space(p.position) - centre,
                );
                region_weight(*kind, extent, 0.0, point) == 1.0
            }
        }
    }
}

impl Argument for ValueTest {
    fn wgsl(&self, constants: &mut Constants) -> String {
        match self {
            Self::NotZero(value) => format!("({} != 0.0)", value.wgsl(constants)),
            Self::Inside(kind, vectors) => format!(
                "is_inside(p, {kind}u, {})",
                vectors.each_ref().map(|vector| vector.wgsl(constants)).join(", ")
            ),
        }
    }

    fn expressions(&self) -> Vec<&CompiledExpression> {
        match self {
            Self::NotZero(value) => value.expressions(),
            Self::Inside(_, vectors) => vectors.iter().flat_map(Scalars::expressions).collect(),
        }
    }
}
