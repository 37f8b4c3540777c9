//! Triangles, for drawing and for emission.

use std::path::PathBuf;
use std::{fmt, sync::Arc};

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

/// Triangles, and the name that they are asked for by. A file holds only the name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
#[non_exhaustive]
pub struct Mesh {
    /// A glTF or OBJ file, or a built-in mesh such as `motes:box`.
    pub name: String,
    /// Where a [`Library`](crate::Library) found the file.
    pub path: Option<PathBuf>,
    /// A library fills this in, and a built-in mesh needs none.
    pub surface: Option<Arc<Surface>>,
}

impl Mesh {
    /// A built-in mesh, or one for a library to find.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), path: None, surface: None }
    }

    /// The host's own triangles.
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

/// A corner of triangles.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Vertex {
    /// In the mesh's own space.
    pub position: Vec3,
    /// Of any length. With zero, that of the triangles around it.
    pub normal: Vec3,
    /// With v running down.
    pub uv: Vec2,
}

impl Vertex {
    /// A vertex with these fields.
    pub fn new(position: Vec3, normal: Vec3, uv: Vec2) -> Self {
        Self { position, normal, uv }
    }
}

/// Triangles whose fronts run anticlockwise.
#[derive(Clone, PartialEq)]
pub struct Surface {
    vertices: Vec<Vertex>,
    triangles: Vec<[u32; 3]>,
}

impl Surface {
    /// `None` if there are no triangles, one names a vertex that there is not, or a number is not
    /// finite.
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

    /// With unit normals.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// Indices into the vertices.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The least and the greatest corner of the box that holds it.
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

/// Where on a mesh particles appear.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Sampling {
    /// Uniformly by area.
    #[default]
    Area,
    /// Every triangle is as likely.
    Triangles,
    /// Particle Universe's: the smaller a triangle, the likelier.
    SmallTriangles,
    /// On an edge of any triangle.
    Edges,
    /// At a corner of any triangle, with that corner's normal.
    Corners,
}
