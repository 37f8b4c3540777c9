//! Reads the numbers in a binary vertex or index buffer.

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ComponentType {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    F16,
    F32,
    F64,
    /// Three signed components of 10 bits in one 32-bit word, lowest first.
    I10,
}

impl ComponentType {
    /// The bytes that are read for one component.
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 | Self::I10 => 4,
            Self::F64 => 8,
        }
    }
}

/// Elements that start `stride` bytes apart, each with the same number of components.
#[derive(Clone, Copy)]
pub(crate) struct StridedArray<'a> {
    pub bytes: &'a [u8],
    pub stride: usize,
    pub component: ComponentType,
    pub components: usize,
    /// Whether the greatest integer stands for 1.
    pub normalised: bool,
    pub big_endian: bool,
}

impl<'a> StridedArray<'a> {
    /// Little-endian numbers with no gaps between them.
    pub fn packed(bytes: &'a [u8], component: ComponentType, components: usize) -> Self {
        let stride = component.size() * components;
        Self { bytes, stride, component, components, normalised: false, big_endian: false }
    }

    /// The first `N` components of an element, and 0 for those that it lacks. `None` if the bytes end too soon.
    pub fn get<const N: usize>(&self, index: usize) -> Option<[f64; N]> {
        let (element, mut numbers) = (self.bytes.get(index.checked_mul(self.stride)?..)?, [0.0; N]);
        for (nth, number) in numbers.iter_mut().enumerate().take(self.components) {
            *number = self.number(element, nth)?;
        }
        Some(numbers)
    }

    fn number(&self, element: &[u8], nth: usize) -> Option<f64> {
        use ComponentType::*;
        let size = self.component.size();
        let start = if self.component == I10 { 0 } else { nth * size };
        let mut bytes = [0; 8];
        bytes[..size].copy_from_slice(element.get(start..start + size)?);
        if self.big_endian {
            bytes[..size].reverse();
        }
        let bits = u64::from_le_bytes(bytes);
        let (integer, greatest): (i64, u32) = match self.component {
            I8 => ((bits as i8).into(), 0x7f),
            U8 => (bits as i64, 0xff),
            I16 => ((bits as i16).into(), 0x7fff),
            U16 => (bits as i64, 0xffff),
            I32 => ((bits as i32).into(), 0x7fff_ffff),
            U32 => (bits as i64, 0xffff_ffff),
            I10 => (((bits >> (10 * nth) << 54) as i64) >> 54, 0x1ff),
            F16 => return Some(half::f16::from_bits(bits as u16).to_f64()),
            F32 => return Some(f32::from_bits(bits as u32).into()),
            F64 => return Some(f64::from_bits(bits)),
        };
        let integer = integer as f64;
        Some(if self.normalised { (integer / f64::from(greatest)).max(-1.0) } else { integer })
    }
}
