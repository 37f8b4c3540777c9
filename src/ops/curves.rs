//! Compiles the keys of a curve into rows of segments, which `shaders/ops/value.wgsl` searches.

use glam::{Vec2, Vec4, vec4};

use super::{Scalar, Values};
use crate::abi::{CurveKind, ScalarDesc};
use crate::effect::{Curve, Keyframes, in_order};

impl Values {
    /// Keyframes have the rows of a spline.
    pub(super) fn keyframes(&mut self, curve: &Keyframes) -> Scalar {
        self.check(curve.keys.iter().flat_map(|key| {
            [key.at, key.value, key.slope_in.unwrap_or(0.0), key.slope_out.unwrap_or(0.0)]
        }));
        let segments = curve.segments();
        let rows = segments.iter().flat_map(|segment| {
            [
                vec4(
                    segment.start,
                    if segment.width > 0.0 { segment.width.recip() } else { 0.0 },
                    0.0,
                    0.0,
                ),
                segment.coefficients,
            ]
        });
        curve_of(CurveKind::Spline, segments.len(), rows.collect())
    }

    /// One row for each segment: its start, its end, its first value and its slope.
    pub(super) fn linear(&mut self, curve: &Curve) -> Scalar {
        self.check(curve.points.iter().flat_map(|&(x, y)| [x, y]));
        let points: Vec<_> = curve.points.iter().map(|&(x, y)| (x, Vec4::splat(y))).collect();
        let row = |s: Segment| vec4(s.start, s.end, s.value.x, s.slope.x);
        let rows: Vec<_> = segments(&points, Vec4::ZERO).into_iter().map(row).collect();
        curve_of(CurveKind::Linear, rows.len(), rows)
    }

    /// Each segment has two rows: its start and inverse width, and its cubic's coefficients, lowest power first. The
    /// ends of a `closed` spline have the same tangent. A spline takes no random draw.
    pub fn spline(&mut self, curve: &Curve, closed: bool) -> Scalar {
        self.check(curve.points.iter().flat_map(|&(x, y)| [x, y]));
        let points = in_order(&curve.points);
        let is_wide = |segment: &usize| points[segment + 1].0 - points[*segment].0 >= NARROWEST;
        let segments = 0..points.len().saturating_sub(1);
        // A key's slope is that of the line between its neighbours. Beyond an end or a jump, the curve counts as flat.
        let slope = |before: Option<usize>, after: Option<usize>| {
            let [before, after] = [before, after].map(|segment| {
                let segment =
                    segment.filter(|segment| segments.contains(segment) && is_wide(segment))?;
                Some(Vec2::from(points[segment + 1]) - Vec2::from(points[segment]))
            });
            let flat = before.or(after).unwrap_or(Vec2::X).with_y(0.0);
            let chord = before.unwrap_or(flat) + after.unwrap_or(flat);
            chord.y / chord.x
        };
        let held = |(x, y): (f32, f32)| [vec4(x, 0.0, 0.0, 0.0), Vec4::X * y];
        let cubic = |segment: usize| {
            let ((start, value), (end, next)) = (points[segment], points[segment + 1]);
            let before = segment.checked_sub(1).or(closed.then_some(segments.end - 1));
            let after = if closed { (segment + 1) % segments.end } else { segment + 1 };
            let (width, rise) = (end - start, next - value);
            let [from, to] = [slope(before, Some(segment)), slope(Some(segment), Some(after))]
                .map(|slope| slope * width);
            [
                vec4(start, width.recip(), 0.0, 0.0),
                vec4(value, from, 3.0 * rise - 2.0 * from - to, from + to - 2.0 * rise),
            ]
        };
        let mut rows: Vec<_> = segments.clone().filter(is_wide).map(cubic).collect();
        if !segments.is_empty() && !is_wide(&0) {
            rows.insert(0, held(points[0]));
        }
        if segments.clone().next_back().is_none_or(|last| !is_wide(&last)) {
            rows.push(held(points.last().copied().unwrap_or_default()));
        }
        curve_of(CurveKind::Spline, rows.len(), rows.concat())
    }
}

fn curve_of(kind: CurveKind, count: usize, segments: Vec<Vec4>) -> Scalar {
    let numbers = Vec4::Y * count as f32;
    Scalar {
        desc: ScalarDesc { kind, numbers, ..Default::default() },
        segments: segments.into(),
        computed: None,
    }
}

/// Points closer than this make a jump, which keeps slopes finite.
const NARROWEST: f32 = 1e-12;

pub(super) struct Segment {
    pub start: f32,
    pub end: f32,
    pub value: Vec4,
    pub slope: Vec4,
}

/// Returns at least one segment. Each segment's value is clamped beyond its ends.
pub(super) fn segments(points: &[(f32, Vec4)], otherwise: Vec4) -> Vec<Segment> {
    let flat = |(x, value)| Segment { start: x, end: x, value, slope: Vec4::ZERO };
    let points = in_order(points);
    if points.len() < 2 {
        return vec![flat(points.first().copied().unwrap_or((0.0, otherwise)))];
    }
    let mut segments = Vec::new();
    for (index, pair) in points.windows(2).enumerate() {
        let ((start, value), (end, next)) = (pair[0], pair[1]);
        if end - start >= NARROWEST {
            segments.push(Segment { start, end, value, slope: (next - value) / (end - start) });
            continue;
        }
        // Between two lines a jump needs no segment. At either end it needs a flat one.
        if index == 0 {
            segments.push(flat(pair[0]));
        }
        if index + 2 == points.len() {
            segments.push(flat(pair[1]));
        }
    }
    segments
}
