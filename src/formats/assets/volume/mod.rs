//! Reads distance fields and vector fields: SDFGen's `.sdf`, Unity's `.vf` and Unreal's `.fga`.

mod bake;

use std::fmt::Write;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use glam::{UVec3, Vec3};

use super::solids::{SOLID_COUNT, builtin_mesh, builtin_mesh_names};
use crate::effect::VolumeGrid;
use crate::formats::source::SourceFile;
use crate::limits;
use crate::on_demand::{CodePart, OnDemand};

pub(crate) const VOLUME_EXTENSIONS: [&str; 3] = ["sdf", "vf", "fga"];

/// The distance field of the built-in mesh called `name`.
pub(crate) fn builtin_distances(name: &str) -> Option<Arc<VolumeGrid>> {
    static BAKED: [OnceLock<Option<Arc<VolumeGrid>>>; SOLID_COUNT] =
        [const { OnceLock::new() }; SOLID_COUNT];
    let mesh = builtin_mesh(name)?;
    let bake = || VolumeGrid::bake(&mesh, 32).ok().map(Arc::new);
    BAKED[builtin_mesh_names().position(|known| known == name)?].get_or_init(bake).clone()
}

type VolumeDecoder = fn(&Path, &[u8]) -> Result<VolumeGrid, String>;

pub(crate) const DECODE_VOLUME: OnDemand<VolumeDecoder> =
    OnDemand::new(CodePart::Meshes, "volume", decode_volume);

/// An error is one short line.
fn decode_volume(path: &Path, bytes: &[u8]) -> Result<VolumeGrid, String> {
    let grid = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("vf") => read_vf(bytes)?,
        Some("fga") => read_fga(NumberReader::new(&SourceFile::new(path, bytes).text))?,
        _ => read_sdf(NumberReader::new(&SourceFile::new(path, bytes).text))?,
    };
    grid.ok_or(format!(
        "its box has no volume, or a number in it is not within ±{:e}",
        limits::MAGNITUDE
    ))
}

/// The count of numbers in a grid with this many for each cell.
fn count_numbers(cells: [u32; 3], each: usize) -> Result<usize, String> {
    let (count, most) = (
        cells.map(u128::from).iter().product::<u128>(),
        limits::GRID_POINTS * if each == 1 { 4 } else { 1 },
    );
    match count {
        0 => Err("it has no cells".into()),
        _ if count > most as u128 => Err(format!("it has {count} cells, and the limit is {most}")),
        _ => Ok(count as usize * each),
    }
}

/// The words of a text that commas or spaces separate, each with its line.
struct NumberReader<'a>(Box<dyn Iterator<Item = (usize, &'a str)> + 'a>);

impl<'a> NumberReader<'a> {
    fn new(text: &'a str) -> Self {
        let words = |(line, number): (&'a str, usize)| {
            line.split(|c: char| c == ',' || c.is_whitespace())
                .filter(|word| !word.is_empty())
                .map(move |word| (number, word))
        };
        Self(Box::new(text.lines().zip(1..).flat_map(words)))
    }

    fn numbers(&mut self, count: usize) -> Result<Vec<f32>, String> {
        let number = |(line, word): (usize, &str)| {
            let number = word.parse().ok().filter(|number: &f32| number.is_finite());
            number.ok_or_else(|| format!("`{word:.40}` is not a number in line {line}"))
        };
        let numbers: Vec<_> = self.0.by_ref().take(count).map(number).collect::<Result<_, _>>()?;
        if numbers.len() < count {
            Err(format!("it ends {} number(s) too soon", count - numbers.len()))
        } else {
            Ok(numbers)
        }
    }

    fn vector(&mut self) -> Result<Vec3, String> {
        self.numbers(3).map(|numbers| Vec3::from_slice(&numbers))
    }

    /// Exporters write these counts with decimals.
    fn cells(&mut self) -> Result<[u32; 3], String> {
        let cells = self.vector()?;
        (cells.as_uvec3().as_vec3() == cells)
            .then_some(cells.as_uvec3().into())
            .ok_or("its first three numbers are not counts".into())
    }

    /// The grid's numbers, which must be the last.
    fn rest(mut self, cells: [u32; 3], each: usize) -> Result<Vec<f32>, String> {
        let numbers = self.numbers(count_numbers(cells, each)?)?;
        self.0.next().map_or(Ok(numbers), |(line, _)| {
            Err(format!("it has more numbers than cells, from line {line} on"))
        })
    }
}

/// The counts, the first sample's position, the side of a cell, and then the distances.
fn read_sdf(mut reader: NumberReader) -> Result<Option<VolumeGrid>, String> {
    let (cells, first, side) = (reader.cells()?, reader.vector()?, reader.numbers(1)?[0]);
    let low = first - side / 2.0;
    Ok(VolumeGrid::new(
        cells,
        [low, low + UVec3::from(cells).as_vec3() * side],
        reader.rest(cells, 1)?,
    ))
}

/// The counts, the least corner, the greatest corner, and then the vectors.
fn read_fga(mut reader: NumberReader) -> Result<Option<VolumeGrid>, String> {
    let (cells, bounds) = (reader.cells()?, [reader.vector()?, reader.vector()?]);
    Ok(VolumeGrid::new(cells, bounds, reader.rest(cells, 3)?))
}

/// Unity's space is left-handed, so Z is reversed.
fn read_vf(bytes: &[u8]) -> Result<Option<VolumeGrid>, String> {
    let (each, counts, data) = match bytes.split_first_chunk::<10>() {
        Some(([b'V', b'F', b'_', kind @ (b'F' | b'V'), counts @ ..], data)) => {
            (if *kind == b'V' { 3 } else { 1 }, counts, data)
        }
        _ => return Err("it does not begin with `VF_F` or `VF_V` and three counts".into()),
    };
    let cells = [0, 2, 4].map(|at| u16::from_le_bytes([counts[at], counts[at + 1]]).into());
    let count = count_numbers(cells, each)?;
    let words = data.as_chunks().0.get(..count).ok_or("it has fewer numbers than cells")?;
    let layers = words
        .chunks(count / cells[2] as usize)
        .rev()
        .flatten()
        .map(|word| f32::from_le_bytes(*word));
    let numbers = layers
        .enumerate()
        .map(|(nth, number)| if each == 3 && nth % 3 == 2 { -number } else { number });
    Ok(VolumeGrid::new(cells, VolumeGrid::unit_bounds(cells), numbers.collect()))
}

impl VolumeGrid {
    /// Returns the text of an `.sdf` file, or `None` unless the grid has distances in cells that are cubes.
    pub fn to_sdf(&self) -> Option<String> {
        let ([x, y, z], [low, high]) = (self.cells(), self.bounds());
        let sides = (high - low) / UVec3::from(self.cells()).as_vec3();
        if self.has_vectors() || sides.max_element() > sides.min_element() * 1.001 {
            return None;
        }
        let first = low + sides / 2.0;
        let mut text = format!("{x} {y} {z}\n{} {} {}\n{}\n", first.x, first.y, first.z, sides.x);
        self.numbers().iter().for_each(|distance| _ = writeln!(text, "{distance}"));
        Some(text)
    }
}
