//! Distance fields and vector fields, sampled on a grid.

use std::path::PathBuf;
use std::{fmt, sync::Arc};

use glam::{UVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::limits;

/// A volume is a signed distance field or a vector field. A `.ron` file holds only its name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
#[non_exhaustive]
pub struct Volume {
    /// The name of an `.sdf`, `.vf` or `.fga` file, or of a mesh to bake. A name that begins with
    /// `host:` is a texture from [`Particles::set_volume`](crate::Particles::set_volume).
    pub name: String,
    /// Where a [`Library`](crate::Library) found the file.
    pub path: Option<PathBuf>,
    /// The samples, which a library fills in. A built-in mesh and a host's texture need none.
    pub grid: Option<Arc<VolumeGrid>>,
}

impl Volume {
    /// Refers to a built-in mesh, to a host's texture, or to a file for a library to find.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), path: None, grid: None }
    }

    /// Makes a volume from the host's own samples.
    pub fn new(name: impl Into<String>, grid: Arc<VolumeGrid>) -> Self {
        Self { grid: Some(grid), ..Self::named(name) }
    }

    pub(crate) fn is_hosts(&self) -> bool {
        self.grid.is_none() && self.name.starts_with("host:")
    }
}

impl From<String> for Volume {
    fn from(name: String) -> Self {
        Self::named(name)
    }
}

impl From<Volume> for String {
    fn from(volume: Volume) -> Self {
        volume.name
    }
}

/// A grid of cells that fill a box, with a distance or a vector at the centre of each. X runs
/// fastest and Z slowest. A distance is negative inside the solid.
#[derive(Clone, PartialEq)]
pub struct VolumeGrid {
    cells: UVec3,
    bounds: [Vec3; 2],
    numbers: Vec<f32>,
}

impl VolumeGrid {
    /// Makes a grid in the box between two corners, from one number for each cell or from three.
    /// Returns `None` for another count, a box with no volume, or a number beyond
    /// [`MAGNITUDE`](limits::MAGNITUDE).
    pub fn new(cells: [u32; 3], bounds: [Vec3; 2], numbers: Vec<f32>) -> Option<Self> {
        let count: u128 = cells.map(u128::from).iter().product();
        let corners = bounds.iter().flat_map(Vec3::to_array);
        let is_valid = count > 0
            && [count, 3 * count].contains(&(numbers.len() as u128))
            && (bounds[1] - bounds[0]).min_element() > 1e-9
            && corners
                .chain(numbers.iter().copied())
                .all(|number| number.abs() <= limits::MAGNITUDE);
        is_valid.then_some(Self { cells: cells.into(), bounds, numbers })
    }

    /// The box of a grid that has none of its own: its cells are cubes, its longest side is 1, and
    /// its centre is the origin.
    pub fn unit_bounds(cells: [u32; 3]) -> [Vec3; 2] {
        let sides = UVec3::from(cells).as_vec3();
        [-0.5, 0.5].map(|half| sides * half / sides.max_element())
    }

    /// Returns the number of cells along X, Y and Z.
    pub fn cells(&self) -> [u32; 3] {
        self.cells.into()
    }

    /// Returns the least and the greatest corner of the box.
    pub fn bounds(&self) -> [Vec3; 2] {
        self.bounds
    }

    /// Returns all the cells' numbers.
    pub fn numbers(&self) -> &[f32] {
        &self.numbers
    }

    /// Returns whether each cell has a vector. Otherwise it has a distance.
    pub fn has_vectors(&self) -> bool {
        self.numbers.len() > self.cells.element_product() as usize
    }
}

impl fmt::Debug for VolumeGrid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "VolumeGrid({} cells)", self.cells)
    }
}
