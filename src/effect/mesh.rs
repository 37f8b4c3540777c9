//! Meshes, which are drawn or emitted from.

use std::path::PathBuf;
use std::{fmt, sync::Arc};

use glam::{Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::record::{one, record, yes};
use super::{Image, Skeleton, Value};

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
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vertex {
    /// The position, in the mesh's own space.
    pub position: Vec3,
    /// The normal, which may have any length. If it is zero, it is computed from the triangles
    /// around the vertex.
    pub normal: Vec3,
    /// The texture coordinates, with v running down.
    pub uv: Vec2,
    /// Linear RGBA, for the particles that are born on a [`MeshSurface`].
    pub colour: Vec4,
    /// The indices of the joints that move the vertex.
    pub joints: [u16; 4],
    /// The joints' weights, which add up to 1. With zeros, the vertex never moves.
    pub weights: Vec4,
    pub(crate) bind: Option<[Vec3; 2]>,
    pub(crate) texture: Option<u16>,
}

impl Vertex {
    /// Makes a white vertex with no joints.
    pub fn new(position: Vec3, normal: Vec3, uv: Vec2) -> Self {
        Self {
            position,
            normal,
            uv,
            colour: Vec4::ONE,
            joints: [0; 4],
            weights: Vec4::ZERO,
            bind: None,
            texture: None,
        }
    }

    /// The position and the normal that joint matrices apply to. They differ from the vertex's own if a file's default
    /// pose is not its bind pose.
    pub(crate) fn in_bind_pose(&self) -> [Vec3; 2] {
        let [position, normal] = self.bind.unwrap_or([self.position, self.normal]);
        [position, normal.normalize_or(self.normal)]
    }
}

impl Default for Vertex {
    fn default() -> Self {
        Self::new(Vec3::ZERO, Vec3::ZERO, Vec2::ZERO)
    }
}

/// A surface is a mesh's triangles. A triangle's corners run anticlockwise as seen from its front.
#[derive(Clone, PartialEq)]
pub struct Surface {
    vertices: Vec<Vertex>,
    triangles: Vec<[u32; 3]>,
    pub(crate) textures: Vec<Arc<Image>>,
    pub(crate) skeleton: Skeleton,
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
        Some(Self { vertices, triangles, textures: Vec::new(), skeleton: Skeleton::default() })
    }

    /// Gives all the triangles an sRGB texture, which multiplies their vertices' colours.
    #[must_use]
    pub fn with_texture(mut self, image: Arc<Image>) -> Self {
        self.vertices.iter_mut().for_each(|vertex| vertex.texture = Some(0));
        Self { textures: vec![image], ..self }
    }

    /// Returns how many joint matrices a pose of the surface has.
    pub fn joint_count(&self) -> usize {
        let weighted = self
            .vertices
            .iter()
            .flat_map(|vertex| vertex.joints.into_iter().zip(vertex.weights.to_array()));
        weighted
            .filter(|(_, weight)| *weight != 0.0)
            .map(|(joint, _)| usize::from(joint) + 1)
            .max()
            .unwrap_or(0)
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

record! {
    /// A mesh surface spreads particles evenly by area over a mesh that may be skinned. Expressions
    /// can read each particle's place on it in the current pose, and the emitter's
    /// [`inherit_velocity`](super::Emitter::inherit_velocity) takes its motion too.
    pub struct MeshSurface {
        /// The mesh. Its areas are those of its default pose.
        mesh: Mesh = Mesh::named("motes:sphere"),
        /// What moves the mesh's joints.
        pose: Posing = Posing::Still,
        /// Whether the mesh's colour multiplies the particles' colour at birth. That is its vertices'
        /// colour, times a glTF material's base colour and texture.
        coloured: bool = true,
    }
}

/// The posing is what moves a mesh's joints.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Posing {
    /// The mesh stays in its default pose.
    #[default]
    Still,
    /// One of a glTF file's animations plays, at `start + speed · time` seconds for the `time` of
    /// the `System` clock. Morph targets keep their default weights.
    Animation {
        /// The animation's name. If it is empty, the first animation plays.
        #[serde(default)]
        name: String,
        /// The seconds into the animation at which it starts.
        #[serde(default)]
        start: Value,
        /// How fast the animation plays. With 0, `start` chooses a pose.
        #[serde(default = "one")]
        speed: Value,
        /// Whether the animation repeats. Otherwise its last pose holds.
        #[serde(default = "yes")]
        looping: bool,
    },
    /// The host gives the joints' matrices to [`Controls::set_pose`](crate::Controls::set_pose).
    Host,
}
