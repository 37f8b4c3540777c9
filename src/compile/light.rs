//! Compiles a light renderer into its constants.

use glam::{Vec4, vec4};

use super::{CompileError, bounded};
use crate::effect::Light;
use crate::limits;
use crate::ops::{Rows, Scalar, Scalars, Values};

#[derive(Clone, Debug)]
pub(crate) struct CompiledLight {
    pub range: Scalar,
    pub specular: Scalars,
    /// Three rows of constants:
    /// 1. The cone's exponent, the cosines of half its inner and outer angles, and the power.
    /// 2. The attenuation.
    /// 3. Flash periods per second, and the fraction of a period that is lit, or −1 to light whole periods at random.
    pub rows: [Vec4; 3],
}

impl CompiledLight {
    pub(super) fn new(light: &Light, values: &mut Values) -> Result<Self, CompileError> {
        bounded("flash_period", light.flash_period, 0.0..=limits::MAGNITUDE)?;
        let (inner, outer, exponent) = light.spot.unwrap_or((360.0, 360.0, 1.0));
        let [inner, outer] = [inner, outer].map(|angle| (angle / 2.0).to_radians().cos());
        let period = light.flash_period;
        let rate = if period > 0.0 { period.max(limits::SHORTEST_STEP).recip() } else { 0.0 };
        let lit = light.flash_length.map_or(-1.0, |length| (length * rate).max(0.0));
        let rows = [
            vec4(exponent, inner, outer, light.power),
            light.attenuation.extend(0.0),
            vec4(rate, lit, 0.0, 0.0),
        ];
        let range = values.scalar(&light.range).per_particle();
        let specular = values.vector_aside(&light.specular).per_particle();
        values.admit(&Rows(rows.into()));
        values.admit(&range);
        values.admit(&specular);
        values.end_part().map(|()| Self { range, specular, rows })
    }
}
