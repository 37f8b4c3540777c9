//! Point clouds, which are emitted from.

use std::path::PathBuf;
use std::{fmt, sync::Arc};

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// A point cloud is a set of coloured points. A `.ron` file holds only its name.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
#[non_exhaustive]
pub struct PointCloud {
    /// The name of a `.ply` file.
    pub name: String,
    /// Where a [`Library`](crate::Library) found the file.
    pub path: Option<PathBuf>,
    /// The points, which a library fills in.
    pub points: Arc<[CloudPoint]>,
}

/// One point of a [`PointCloud`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CloudPoint {
    /// The position, in the cloud's own space.
    pub position: Vec3,
    /// The normal, which may have any length.
    pub normal: Vec3,
    /// Red, green and blue in sRGB, and alpha.
    pub colour: [u8; 4],
}

impl PointCloud {
    /// Makes a cloud from the host's own points.
    pub fn new(name: impl Into<String>, points: impl Into<Arc<[CloudPoint]>>) -> Self {
        Self { name: name.into(), path: None, points: points.into() }
    }
}

impl From<String> for PointCloud {
    fn from(name: String) -> Self {
        Self::new(name, [])
    }
}

impl From<PointCloud> for String {
    fn from(cloud: PointCloud) -> Self {
        cloud.name
    }
}

impl fmt::Debug for PointCloud {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PointCloud({:?}, {} points)", self.name, self.points.len())
    }
}
