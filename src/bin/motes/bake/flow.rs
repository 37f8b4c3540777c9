//! Finds how the picture moves from one cell to the next.
//!
//! The method is Horn and Schunck's ("Determining Optical Flow", 1981), from coarse to fine. Unlike the particles'
//! velocities, it also sees growth, spin and animated textures.

use std::ops::{Add, Mul};

use motes::glam::{UVec2, Vec2, Vec4, vec2};

/// The weight of smoothness against matching the pictures.
const SMOOTHNESS: f32 = 0.01;
/// At each scale, the second picture is warped this often, and the flow is relaxed this often after each.
const WARPS: u32 = 3;
const SWEEPS: u32 = 12;
/// The longest motion, as a share of the picture. A longer one is taken for a change that is not motion.
const LONGEST: f32 = 0.25;

struct Plane<T> {
    size: UVec2,
    values: Vec<T>,
}

impl<T: Copy + Add<Output = T> + Mul<f32, Output = T>> Plane<T> {
    fn from_fn(size: UVec2, value: impl Fn(Vec2) -> T) -> Self {
        let place = |nth: u32| vec2((nth % size.x) as f32, (nth / size.x) as f32);
        Self { size, values: (0..size.x * size.y).map(|nth| value(place(nth))).collect() }
    }

    /// Interpolates between the pixels, whose centres are at whole numbers.
    fn at(&self, place: Vec2) -> T {
        let place = place.clamp(Vec2::ZERO, (self.size - 1).as_vec2());
        let (low, share) = (place.as_uvec2(), place.fract());
        let high = (low + 1).min(self.size - 1);
        let row = |y: u32| {
            let [left, right] =
                [low.x, high.x].map(|x| self.values[(y * self.size.x + x) as usize]);
            left * (1.0 - share.x) + right * share.x
        };
        row(low.y) * (1.0 - share.y) + row(high.y) * share.y
    }

    fn halved(&self) -> Self {
        Self::from_fn((self.size + 1) / 2, |place| self.at(place * 2.0 + 0.5))
    }
}

/// Returns how many pixels to the right and downwards each pixel of `from` has moved in `to`.
pub fn optical_flow(size: [u32; 2], from: Vec<Vec4>, to: Vec<Vec4>) -> Vec<Vec2> {
    let (size, count) = (UVec2::from(size), from.len());
    let [Some(from), Some(to)] =
        [from, to].map(|values| Some(Plane { size, values: levelled(values)? }))
    else {
        return vec![Vec2::ZERO; count];
    };
    let longest = size.as_vec2() * LONGEST;
    flow_between(&from, &to)
        .values
        .into_iter()
        .map(|moved| moved.clamp(-longest, longest))
        .collect()
}

/// Scales a picture so that its typical pixel is 1, since fading would otherwise look like shrinking. Returns `None`
/// if it is blank.
fn levelled(values: Vec<Vec4>) -> Option<Vec<Vec4>> {
    let levels = || values.iter().map(|value| value.max_element());
    let typical = levels().map(|level| level * level).sum::<f32>() / levels().sum::<f32>();
    (typical > 0.0).then(|| values.iter().map(|value| value / typical).collect())
}

fn flow_between(from: &Plane<Vec4>, to: &Plane<Vec4>) -> Plane<Vec2> {
    let size = from.size;
    let coarse = (size.min_element() > 8).then(|| flow_between(&from.halved(), &to.halved()));
    let enlarged =
        |place: Vec2| coarse.as_ref().map_or(Vec2::ZERO, |flow| flow.at((place - 0.5) / 2.0) * 2.0);
    let mut flow = Plane::from_fn(size, enlarged);
    let [width, height] = [size.x as usize, size.y as usize];
    for _ in 0..WARPS {
        // To first order, the pictures match where `x_slope · flow.x + y_slope · flow.y + rest` is 0.
        let linearise = |(nth, &guess): (usize, &Vec2)| {
            let place = vec2((nth % width) as f32, (nth / width) as f32);
            let slope = |step: Vec2| {
                let moved = place + guess;
                (to.at(moved + step) - to.at(moved - step) + from.at(place + step)
                    - from.at(place - step))
                    / 4.0
            };
            let (x_slope, y_slope) = (slope(Vec2::X), slope(Vec2::Y));
            let rest =
                to.at(place + guess) - from.values[nth] - x_slope * guess.x - y_slope * guess.y;
            (x_slope, y_slope, rest)
        };
        let terms: Vec<_> = flow.values.iter().enumerate().map(linearise).collect();
        for _ in 0..SWEEPS {
            for (nth, &(x_slope, y_slope, rest)) in terms.iter().enumerate() {
                let (x, y) = (nth % width, nth / width);
                let neighbours = [
                    nth - usize::from(x > 0),
                    nth + usize::from(x + 1 < width),
                    nth - width * usize::from(y > 0),
                    nth + width * usize::from(y + 1 < height),
                ];
                let mean = neighbours.iter().map(|&other| flow.values[other]).sum::<Vec2>() / 4.0;
                let solve = |slope: Vec4, others: Vec4, mean: f32| {
                    (SMOOTHNESS * mean - slope.dot(others)) / (SMOOTHNESS + slope.length_squared())
                };
                let moved = &mut flow.values[nth];
                moved.x = solve(x_slope, rest + y_slope * moved.y, mean.x);
                moved.y = solve(y_slope, rest + x_slope * moved.x, mean.y);
            }
        }
    }
    flow
}
