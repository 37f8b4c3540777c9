//! Meshes, which are drawn or emitted from.

use std::path::PathBuf;
use std::{fmt, sync::Arc};

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

/// A mesh is a set of triangles to draw or to emit from. A `.ron` file holds only its name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
#[non_exhaustive]
pub struct Mesh {
    /// The name of a glTF, OBJ or Ogre mesh file, or of a built-in mesh such as `motes:box`.
    pub name: String,
    /// Where a [`Library`](crate::Library) found the file.
    pub path: Option<PathBuf>,
    /// The triangles, which a library fills in. A built-in mesh needs none.
    pub surface: Option<Arc<Surface>>,
}

impl Mesh {
    /// Refers to a built-in mesh, or to a file for a library to find.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), path: None, surface: None }
    }

    /// Makes a mesh from the host's own triangles.
    pub fn new(name: impl Into<String>, surface: Arc<Surface>) -> Self {
        Self { surface: Some(surface), ..Self::named(name) }
    }
}

impl From<String> for Mesh {
    fn from(name: String) -> Self {
        Self::named(name)
    }
}

impl From<Mesh> for String {
    fn from(mesh: Mesh) -> Self {
        mesh.name
    }
}

/// A vertex is a corner of one or more triangles.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Vertex {
    /// The position, in the mesh's own space.
    pub position: Vec3,
    /// The normal, which may have any length. If it is zero, it is computed from the triangles
    /// around the vertex.
    pub normal: Vec3,
    /// The texture coordinates, with v running down.
    pub uv: Vec2,
}

impl Vertex {
    /// Makes a vertex.
    pub fn new(position: Vec3, normal: Vec3, uv: Vec2) -> Self {
        Self { position, normal, uv }
    }
}

/// A surface is a mesh's triangles. A triangle's corners run anticlockwise as seen from its front.
#[derive(Clone, PartialEq)]
pub struct Surface {
    vertices: Vec<Vertex>,
    triangles: Vec<[u32; 3]>,
}

impl Surface {
    /// Makes a surface. Returns `None` if there are no triangles, an index is out of range, or a
    /// number is not finite.
    pub fn new(mut vertices: Vec<Vertex>, triangles: Vec<[u32; 3]>) -> Option<Self> {
        let finite =
            |v: &Vertex| v.position.is_finite() && v.normal.is_finite() && v.uv.is_finite();
        let whole = triangles.as_flattened().iter().all(|&index| (index as usize) < vertices.len());
        if triangles.is_empty() || !whole || !vertices.iter().all(finite) {
            return None;
        }
        let mut around = vec![Vec3::ZERO; vertices.len()];
        for triangle in &triangles {
            let [a, b, c] = triangle.map(|index| vertices[index as usize].position);
            triangle.iter().for_each(|&index| around[index as usize] += (b - a).cross(c - a));
        }
        for (vertex, around) in vertices.iter_mut().zip(around) {
            vertex.normal = vertex.normal.normalize_or(around.normalize_or(Vec3::Y));
        }
        Some(Self { vertices, triangles })
    }

    /// Returns the vertices, whose normals have unit length.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// Returns each triangle's indices into the vertices.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// Returns the least and the greatest corner of the bounding box.
    pub(crate) fn bounds(&self) -> [Vec3; 2] {
        let widen =
            |[low, high]: [Vec3; 2], v: &Vertex| [low.min(v.position), high.max(v.position)];
        self.vertices.iter().fold([Vec3::MAX, Vec3::MIN], widen)
    }
}

impl fmt::Debug for Surface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Surface({} triangles)", self.triangles.len())
    }
}

/// The sampling chooses where on a mesh particles appear.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Sampling {
    /// Particles are spread uniformly by area.
    #[default]
    Area,
    /// Every triangle is equally likely.
    Triangles,
    /// Smaller triangles are likelier, as in Particle Universe.
    /// Script option.
    SmallTriangles,
    /// Particles appear on an edge of any triangle.
    Edges,
    /// Particles appear at a corner of any triangle, and take that corner's normal.
    Corners,
}
