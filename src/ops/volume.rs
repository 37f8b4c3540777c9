//! Samples distance fields and vector fields. Twin: `shaders/ops/volume.wgsl`.

use glam::{UVec3, Vec3, Vec4};

use super::{CompileError, Globals, Values, at_most};
use crate::effect::{Volume, VolumeGrid};
use crate::formats::assets;
use crate::limits;
use crate::math::{cube_corners, magnitude, reciprocal};

/// The rows before a volume's samples: its least corner and its host's slot, its cells per unit, and its cells.
const HEADER_ROWS: usize = 3;
/// The distance in a host's texture that is not set.
const FAR: f32 = 1e6;

impl Values {
    /// The names of the host's textures that the template uses, in the order of their slots.
    pub fn host_volumes(&self) -> impl Iterator<Item = &String> {
        self.volumes.iter().filter(|(volume, _)| volume.is_hosts()).map(|(volume, _)| &volume.name)
    }
}

/// Appends a volume of `vectors` or of distances to a template's grids, and returns its first row.
pub(super) fn add(
    volume: &Volume,
    vectors: bool,
    values: &mut Values,
    grids: &mut Vec<Vec4>,
) -> Result<u32, CompileError> {
    let name = &volume.name;
    let grid = volume.grid.clone().or_else(|| assets::builtin_distances(name));
    match &grid {
        None if !volume.is_hosts() => {
            return Err(format!("the volume `{name}` has no samples, and is not built in").into());
        }
        Some(grid) if grid.has_vectors() != vectors => {
            let (found, wanted) =
                if vectors { ("distances", "vectors") } else { ("vectors", "distances") };
            return Err(format!("`{name}` has {found}, and {wanted} are needed here").into());
        }
        _ => {}
    }
    if let Some((_, first)) = values.volumes.iter().find(|(known, _)| known == volume) {
        return Ok(*first);
    }
    let first = grids.len();
    if let Some(grid) = grid {
        let (cells, [low, high]) = (UVec3::from(grid.cells()).as_vec3(), grid.bounds());
        let rows = grid.numbers().chunks(if vectors { 3 } else { 4 });
        at_most("the number of points", first + HEADER_ROWS + rows.len(), limits::GRID_POINTS)?;
        grids.extend([low, cells / (high - low), cells].map(|row| row.extend(0.0)));
        grids.extend(rows.map(|numbers| {
            Vec4::from(std::array::from_fn(|lane| numbers.get(lane).copied().unwrap_or(0.0)))
        }));
    } else {
        let count = values.host_volumes().count() + 1;
        at_most("the number of the host's volumes", count, limits::HOST_VOLUMES)?;
        grids.extend([Vec4::W * count as f32, Vec4::ONE, Vec4::ONE]);
    }
    values.volumes.push((volume.clone(), first as u32));
    Ok(first as u32)
}

pub(super) struct LoadedVolume<'a> {
    pub low: Vec3,
    /// Cells per unit.
    pub density: Vec3,
    pub cells: UVec3,
    /// The shortest side of a cell.
    pub cell_size: f32,
    samples: Samples<'a>,
}

enum Samples<'a> {
    Rows(&'a [Vec4]),
    Host(Option<&'a VolumeGrid>),
}

impl<'a> LoadedVolume<'a> {
    pub fn load(first: u32, grids: &'a [Vec4], globals: &Globals<'a>) -> Self {
        let (header, rows) = grids[first as usize..].split_at(HEADER_ROWS);
        let (mut low, mut density, mut cells) =
            (header[0].truncate(), header[1].truncate(), header[2].truncate().as_uvec3());
        let mut samples = Samples::Rows(rows);
        if let Some(name) =
            (header[0].w as usize).checked_sub(1).map(|slot| &globals.host_volumes[slot])
        {
            let grid = globals
                .inputs
                .volumes
                .iter()
                .find(|(known, _)| known == name)
                .map(|(_, grid)| &**grid);
            cells = grid.map_or(UVec3::ONE, |grid| grid.cells().into());
            density = Vec3::splat(cells.max_element() as f32);
            low = cells.as_vec3() * (-0.5 * reciprocal(density.x));
            samples = Samples::Host(grid);
        }
        Self { low, density, cells, cell_size: reciprocal(density.max_element()), samples }
    }

    pub fn half_size(&self) -> Vec3 {
        self.cells.as_vec3() * 0.5 / self.density
    }

    fn index(&self, cell: UVec3) -> usize {
        (cell.x + self.cells.x * (cell.y + self.cells.y * cell.z)) as usize
    }

    /// A texel of the host's, whose missing channels are 0.
    fn host_texel(grid: Option<&VolumeGrid>, index: usize) -> Vec3 {
        match grid {
            Some(grid) if grid.has_vectors() => Vec3::from_slice(&grid.numbers()[3 * index..]),
            Some(grid) => Vec3::X * grid.numbers()[index],
            None => Vec3::ZERO,
        }
    }

    pub fn cell_distance(&self, cell: UVec3) -> f32 {
        match self.samples {
            Samples::Rows(rows) => rows[self.index(cell) / 4][self.index(cell) % 4],
            Samples::Host(_) if self.cells == UVec3::ONE => FAR,
            Samples::Host(grid) => Self::host_texel(grid, self.index(cell)).x,
        }
    }

    /// The eight cells about a point with their weights, and how far the point is beyond the outermost cells' centres.
    fn blend(&self, point: Vec3) -> (impl Iterator<Item = (UVec3, f32)>, Vec3) {
        let place = (point - self.low) * self.density - 0.5;
        let last = self.cells - 1;
        let inside = place.max(Vec3::ZERO).min(last.as_vec3());
        let t = inside - inside.floor();
        let term = move |corner: UVec3| {
            let w = Vec3::select(corner.cmpeq(UVec3::ONE), t, 1.0 - t);
            ((inside.as_uvec3() + corner).min(last), w.x * w.y * w.z)
        };
        (cube_corners().map(term), place - inside)
    }

    pub fn vector(&self, point: Vec3) -> Vec3 {
        let vector = |cell| match self.samples {
            Samples::Rows(rows) => rows[self.index(cell)].truncate(),
            Samples::Host(grid) => Self::host_texel(grid, self.index(cell)),
        };
        self.blend(point).0.map(|(cell, weight)| vector(cell) * weight).sum()
    }

    pub fn distance(&self, point: Vec3) -> f32 {
        let (terms, beyond) = self.blend(point);
        terms.fold(magnitude(beyond) * self.cell_size, |sum, (cell, weight)| {
            self.cell_distance(cell) * weight + sum
        })
    }

    pub fn normal(&self, point: Vec3) -> Vec3 {
        let ways = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let rise = ways.fold(Vec3::ZERO, |sum, way| {
            way * self.distance(way * (0.5 * self.cell_size) + point) + sum
        });
        let gradient = rise * self.density.max_element();
        gradient * reciprocal(magnitude(gradient).max(0.25))
    }
}
