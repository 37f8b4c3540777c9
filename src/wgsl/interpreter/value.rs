//! The values that interpreted WGSL works with.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use naga::ScalarKind;

/// A scalar or a vector. A boolean is 0 or 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lanes {
    pub kind: ScalarKind,
    /// 1 for a scalar.
    pub len: u8,
    pub bits: [u32; 4],
}

impl Lanes {
    pub fn from_fn(kind: ScalarKind, len: u8, mut lane: impl FnMut(usize) -> u32) -> Self {
        Self {
            kind,
            len,
            bits: std::array::from_fn(|nth| if nth < len.into() { lane(nth) } else { 0 }),
        }
    }

    pub fn floats(len: u8, lane: impl Fn(usize) -> f32) -> Self {
        Self::from_fn(ScalarKind::Float, len, |nth| lane(nth).to_bits())
    }

    pub fn scalar(kind: ScalarKind, bits: u32) -> Self {
        Self { kind, len: 1, bits: [bits, 0, 0, 0] }
    }

    /// The bits of one lane. A scalar has the same in every lane, as WGSL's mixed operations need.
    pub fn lane(&self, nth: usize) -> u32 {
        self.bits[if self.len == 1 { 0 } else { nth }]
    }

    pub fn float(&self, nth: usize) -> f32 {
        f32::from_bits(self.lane(nth))
    }

    /// The lanes as floats, with zeros after the last.
    pub fn to_vec4(self) -> Vec4 {
        self.bits.map(f32::from_bits).into()
    }

    pub fn from_vec4(len: u8, vector: Vec4) -> Self {
        Self::floats(len, |nth| vector[nth])
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) enum WgslValue {
    /// What an expression has before it is evaluated, and what a function with no result returns.
    #[default]
    Nothing,
    Lanes(Lanes),
    /// A struct's members, an array's elements or a matrix's columns. Copies share them until one is written.
    Composite(Arc<[WgslValue]>),
    /// A variable's index in the interpreter's stack, and the indices that lead to a part of it.
    Pointer(usize, Vec<u32>),
}

impl WgslValue {
    pub fn composite(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::Composite(parts.into_iter().collect())
    }

    /// The first `size` numbers of `row`, as a scalar or a vector.
    pub fn floats(size: u32, row: Vec4) -> Self {
        Lanes::from_vec4(size as u8, row).into()
    }

    /// The scalar or the vector. Validated code asks this of no other value.
    pub fn lanes(&self) -> Lanes {
        match self {
            Self::Lanes(lanes) => *lanes,
            _ => Lanes::scalar(ScalarKind::Uint, 0),
        }
    }

    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Composite(parts) => parts,
            _ => &[],
        }
    }

    /// Follows `path` to a part. An index that is too large takes the last, as wgpu makes a GPU do.
    pub fn part(&self, path: &[u32]) -> Self {
        match (self, path.split_first()) {
            (Self::Composite(parts), Some((&index, rest))) => {
                parts[clamped(index, parts.len())].part(rest)
            }
            (Self::Lanes(lanes), Some((&index, _))) => {
                Lanes::scalar(lanes.kind, lanes.bits[clamped(index, lanes.len.into())]).into()
            }
            (Self::Pointer(variable, start), _) => Self::Pointer(*variable, [start, path].concat()),
            _ => self.clone(),
        }
    }

    /// Writes the part at `path`, and returns how many shared parts had to be copied first.
    pub fn set_part(&mut self, path: &[u32], value: Self) -> usize {
        match (self, path.split_first()) {
            (Self::Composite(parts), Some((&index, rest))) => {
                let (copied, index) = (
                    if Arc::strong_count(parts) > 1 { parts.len() } else { 0 },
                    clamped(index, parts.len()),
                );
                copied + Arc::make_mut(parts)[index].set_part(rest, value)
            }
            (Self::Lanes(lanes), Some((&index, _))) => {
                lanes.bits[clamped(index, lanes.len.into())] = value.lanes().bits[0];
                0
            }
            (whole, _) => {
                *whole = value;
                0
            }
        }
    }
}

fn clamped(index: u32, len: usize) -> usize {
    (index as usize).min(len - 1)
}

impl From<Lanes> for WgslValue {
    fn from(lanes: Lanes) -> Self {
        Self::Lanes(lanes)
    }
}

impl From<f32> for WgslValue {
    fn from(number: f32) -> Self {
        Lanes::scalar(ScalarKind::Float, number.to_bits()).into()
    }
}

impl From<Vec3> for WgslValue {
    fn from(vector: Vec3) -> Self {
        Lanes::from_vec4(3, vector.extend(0.0)).into()
    }
}

impl From<Vec4> for WgslValue {
    fn from(vector: Vec4) -> Self {
        Lanes::from_vec4(4, vector).into()
    }
}
