//! The cells of a sheet: when each is taken, and where it lies.

use anyhow::Result;
use image::{Rgba, RgbaImage};

#[derive(Clone, Copy)]
pub struct Cells {
    /// Columns and rows.
    pub grid: [u32; 2],
    /// The pixels of one cell.
    pub size: [u32; 2],
    /// The cells cover `duration` seconds from `start`.
    pub start: f32,
    pub duration: f32,
    /// How long before the end of its span each cell is taken, as a share of that span.
    pub lead: f32,
    /// The number of further frames that are faded into the first cells, so that the sheet loops.
    pub overlap: u32,
}

impl Cells {
    pub fn count(&self) -> u32 {
        self.grid[0] * self.grid[1]
    }

    /// The seconds at which the frames are taken.
    pub fn times(self) -> impl Iterator<Item = f64> {
        let interval = f64::from(self.duration) / f64::from(self.count());
        (1..=self.count() + self.overlap).map(move |frame| {
            f64::from(self.start) + interval * f64::from(frame as f32 - self.lead)
        })
    }

    /// Returns each cell's pixels, in rows from the top. `measure` gives those of the frame at a time.
    pub fn capture<T: Copy>(
        &self,
        mut measure: impl FnMut(f64) -> Result<Vec<T>>,
        lerp: fn(T, T, f32) -> T,
    ) -> Result<Vec<Vec<T>>> {
        let progress = crate::progress::bar((self.count() + self.overlap) as usize, "frames");
        let mut cells: Vec<Vec<T>> = Vec::new();
        for (time, frame) in self.times().zip(0u32..) {
            let pixels = measure(time)?;
            crate::progress::advance(&progress);
            let Some(cell) = frame.checked_sub(self.count()) else {
                cells.push(pixels);
                continue;
            };
            let early_weight = (cell + 1) as f32 / (self.overlap + 1) as f32;
            for (early, late) in cells[cell as usize].iter_mut().zip(pixels) {
                *early = lerp(late, *early, early_weight);
            }
        }
        Ok(cells)
    }

    pub fn sheet_size(&self) -> [u32; 2] {
        [0, 1].map(|axis| self.grid[axis] * self.size[axis])
    }

    /// Returns the pixel of `cells` that lies at a place on the sheet.
    pub fn pixel<T: Copy>(&self, cells: &[Vec<T>], x: u32, y: u32) -> T {
        let [width, height] = self.size;
        cells[(y / height * self.grid[0] + x / width) as usize]
            [(y % height * width + x % width) as usize]
    }

    pub fn sheet<T: Copy>(&self, cells: &[Vec<T>], texel: impl Fn(T) -> Rgba<u8>) -> RgbaImage {
        let [width, height] = self.sheet_size();
        RgbaImage::from_fn(width, height, |x, y| texel(self.pixel(cells, x, y)))
    }
}
