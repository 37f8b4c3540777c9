//! Twin of `shaders/shared/value.wgsl`.

use glam::{Vec2Swizzles, Vec3, Vec4, vec2};

use crate::abi::{CurveKind, Parameters, ScalarDesc};
use crate::compile::{Keys, Pair, Triple};
use crate::effect::Clock;
use crate::math::{random, sign, sine};

/// What a stage may know of the step that it runs in.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Moment {
    /// Seconds to advance by.
    pub dt: f32,
    /// Seconds since the instance started.
    pub time: f32,
    /// The particle's age as curves see it, in seconds and as a fraction of its life.
    pub age: f32,
    pub life: f32,
    /// For draws that are made anew in each step.
    pub key: u32,
    /// For those that are made once for each particle.
    pub own: u32,
}

impl Moment {
    /// The input of a curve on the [`Clock`] with this number.
    fn input(&self, clock: u32) -> f32 {
        match clock {
            _ if clock == Clock::Life as u32 => self.life,
            _ if clock == Clock::Age as u32 => self.age,
            _ if clock == Clock::System as u32 => self.time,
            _ => random(self.own, 0x7fff_ffff),
        }
    }
}

/// A number on the system's clock, at `time`.
pub(crate) fn number_at(table: &[Vec4], number: ScalarDesc, time: f32) -> f32 {
    Constants(table, &Parameters::default()).number(number, &Moment { time, ..Moment::default() })
}

/// A template's table of constants, and an instance's parameters.
#[derive(Clone, Copy)]
pub(super) struct Constants<'a>(pub &'a [Vec4], pub &'a Parameters);

impl Constants<'_> {
    pub fn get(self, at: u32) -> Vec4 {
        self.0[at as usize]
    }

    #[inline(always)]
    pub fn number(self, number: ScalarDesc, m: &Moment) -> f32 {
        if matches!(number.form, CurveKind::Fixed) && number.dial == 0 {
            self.get(number.at).x
        } else {
            self.varying(number, m)
        }
    }

    fn varying(self, number: ScalarDesc, m: &Moment) -> f32 {
        let parameter = |dial: Vec4| self.1[dial.z as usize].clamp(dial.x, dial.y);
        self.undialled(number, m)
            * if number.dial == 0 { 1.0 } else { parameter(self.get(number.dial)) }
    }

    fn undialled(self, number: ScalarDesc, m: &Moment) -> f32 {
        let ScalarDesc { at, count, .. } = number;
        let x = m.input(number.clock);
        let key = if number.clock == Clock::Random as u32 { m.own } else { m.key };
        match number.form {
            CurveKind::Absent => 0.0,
            CurveKind::Fixed => self.get(at).x,
            CurveKind::Random => self.get(at).y * random(key, number.draw) + self.get(at).x,
            CurveKind::Linear => self.linear_value(at, count, x),
            CurveKind::Spline => self.spline_value(at, count, x),
            CurveKind::Sine => self.wave_value(at, x, |sine| sine),
            CurveKind::Square => self.wave_value(at, x, sign),
        }
    }

    #[inline(always)]
    pub fn pair(self, pair: Pair, m: &Moment) -> Vec3 {
        match pair {
            Pair::Both(both) => Vec3::splat(self.number(both, m)),
            Pair::Each(width, height) => vec2(self.number(width, m), self.number(height, m)).xyx(),
            Pair::Solid(sides) => self.triple(sides, m),
        }
    }

    pub fn triple(self, triple: Triple, m: &Moment) -> Vec3 {
        triple.map(|number| self.number(number, m)).into()
    }

    #[inline(always)]
    pub fn gradient(self, keys: Keys, m: &Moment) -> Vec4 {
        let x = m.input(keys.clock);
        let segment = self.find_segment(keys.at, keys.count, 3, x);
        let span = self.get(segment);
        self.get(segment + 1) + self.get(segment + 2) * (x.max(span.x).min(span.y) - span.x)
    }

    /// The last of `count` segments that starts at or before `x`, or else the first.
    #[inline(always)]
    fn find_segment(self, at: u32, count: u32, stride: u32, x: f32) -> u32 {
        let mut segments = (1..count).map(|index| at + index * stride);
        segments.rfind(|&segment| self.get(segment).x <= x).unwrap_or(at)
    }

    pub fn linear_value(self, at: u32, count: u32, x: f32) -> f32 {
        let segment = self.get(self.find_segment(at, count, 1, x));
        segment.w * (x.max(segment.x).min(segment.y) - segment.x) + segment.z
    }

    pub fn spline_value(self, at: u32, count: u32, x: f32) -> f32 {
        let along = (x * self.get(at).x).clamp(0.0, count as f32);
        let index = (along as u32).min(count - 1);
        let t = along - index as f32;
        let cubic = self.get(at + 1 + index);
        ((cubic.w * t + cubic.z) * t + cubic.y) * t + cubic.x
    }

    fn wave_value(self, at: u32, x: f32, form: impl Fn(f32) -> f32) -> f32 {
        let wave = self.get(at);
        wave.w * form(sine(wave.x * x + wave.y)) + wave.z
    }
}
