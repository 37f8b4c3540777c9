//! The built-in meshes. All but the figure are computed, and are about 1 across.

use std::f32::consts::{PI, TAU};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3, vec2, vec3};

use super::mesh::{MeshDetail, decode_mesh};
use crate::effect::{Surface, Vertex};
use crate::on_demand::{CodePart, OnDemand};

type IndexedMesh = (Vec<Vertex>, Vec<[u32; 3]>);
type MeshGenerator = fn() -> IndexedMesh;

const SOLIDS: [(&str, MeshGenerator); 5] = [
    ("motes:box", cube),
    ("motes:sphere", sphere),
    ("motes:globe", || globe(32, 64)),
    ("motes:rock", rock),
    ("motes:dart", dart),
];

/// A skinned figure with animations. It is built in so that a copy of the gallery's `dissolve` plays from any folder.
const FIGURE: &str = "motes:figure";

pub(super) const SOLID_COUNT: usize = SOLIDS.len() + 1;

/// The built-in mesh called `name`.
pub(crate) fn builtin_mesh(name: &str) -> Option<Arc<Surface>> {
    static BUILT: [OnceLock<Option<Arc<Surface>>>; SOLID_COUNT] =
        [const { OnceLock::new() }; SOLID_COUNT];
    let index = builtin_mesh_names().position(|known| known == name)?;
    let built = match SOLIDS.get(index) {
        Some((_, generate)) => BUILT[index].get_or_init(|| {
            let (vertices, triangles) = generate();
            Surface::new(vertices, triangles).map(Arc::new)
        }),
        None => BUILT[index].get_or_init(DECODE_FIGURE.get().ok()?),
    };
    built.clone()
}

pub(crate) const DECODE_FIGURE: OnDemand<fn() -> Option<Arc<Surface>>> =
    OnDemand::new(CodePart::Meshes, "figure", || {
        let (path, bytes) =
            (Path::new("figure.gltf"), include_bytes!("../../../effects/figure.gltf"));
        decode_mesh(path, bytes, MeshDetail::Full, &|name| Err(name.into())).ok().map(Arc::new)
    });

pub(crate) fn builtin_mesh_names<'a>() -> impl Iterator<Item = &'a str> {
    SOLIDS.iter().map(|(name, _)| *name).chain([FIGURE])
}

impl crate::effect::Mesh {
    /// The names of the meshes that need no file.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        builtin_mesh_names()
    }
}

/// The sphere that replaces a missing mesh. Emitters use a mesh unscaled, so this has the radius of Particle
/// Universe's default sphere.
pub(crate) fn placeholder_surface() -> Option<Arc<Surface>> {
    static BUILT: OnceLock<Option<Arc<Surface>>> = OnceLock::new();
    let build = || {
        let (mut vertices, triangles) = sphere();
        vertices.iter_mut().for_each(|vertex| vertex.position *= 20.0);
        Surface::new(vertices, triangles).map(Arc::new)
    };
    BUILT.get_or_init(build).clone()
}

/// The faces of a box, each with its corners in the order of a [`Quad`](crate::Quad)'s.
pub(crate) fn box_corners([low, high]: [Vec3; 2]) -> Vec<Vertex> {
    let faces = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
    let face = |normal: Vec3| {
        let up = if normal.y == 0.0 { Vec3::Y } else { Vec3::NEG_Z * normal.y };
        [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|uv| {
            let position = normal * 0.5 + up.cross(normal) * (uv.x - 0.5) + up * (0.5 - uv.y);
            Vertex::new(low.midpoint(high) + position * (high - low), normal, uv)
        })
    };
    faces.into_iter().flat_map(face).collect()
}

fn cube() -> IndexedMesh {
    let halves = |face: u32| [[0, 2, 1], [1, 2, 3]].map(|half| half.map(|at| face * 4 + at));
    (box_corners([-0.5, 0.5].map(Vec3::splat)), (0..6).flat_map(halves).collect())
}

fn globe(rings: u32, segments: u32) -> IndexedMesh {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for (ring, segment) in (0..=rings).flat_map(|ring| (0..=segments).map(move |s| (ring, s))) {
        let uv = vec2(segment as f32 / segments as f32, ring as f32 / rings as f32);
        let (down, around) = (Vec2::from_angle(uv.y * PI), Vec2::from_angle(uv.x * TAU));
        let normal = vec3(down.y * around.y, down.x, down.y * around.x);
        let (at, below) = (vertices.len() as u32, vertices.len() as u32 + segments + 1);
        vertices.push(Vertex::new(normal * 0.5, normal, uv));
        if segment < segments && ring < rings {
            triangles.extend((ring > 0).then_some([at, below, at + 1]));
            triangles.extend((ring + 1 < rings).then_some([at + 1, below, below + 1]));
        }
    }
    (vertices, triangles)
}

fn sphere() -> IndexedMesh {
    globe(16, 16)
}

/// Gives each triangle separate vertices, so that it is shaded flat.
fn faceted(corners: impl Iterator<Item = Vec3>) -> IndexedMesh {
    let vertex = |at: Vec3| Vertex::new(at, Vec3::ZERO, vec2(at.x, at.z) + 0.5);
    let vertices: Vec<_> = corners.map(vertex).collect();
    let triangles = (0..vertices.len() as u32 / 3).map(|nth| [0, 1, 2].map(|at| nth * 3 + at));
    let triangles = triangles.collect();
    (vertices, triangles)
}

fn rock() -> IndexedMesh {
    let (vertices, triangles) = globe(3, 5);
    let dented = |&index: &u32| {
        let at = vertices[index as usize].position;
        let lump = (at.dot(vec3(17.0, 9.0, 23.0)) + 1.0).sin();
        at * (1.0 + 0.25 * lump) + vec3(at.y * 0.3, 0.0, at.x * at.y)
    };
    faceted(triangles.as_flattened().iter().map(dented))
}

/// A pair of swept wings that points along +X.
fn dart() -> IndexedMesh {
    let (nose, back, belly) = (Vec3::X * 0.5, vec3(-0.2, 0.1, 0.0), vec3(-0.2, -0.12, 0.0));
    let [left, right] = [-0.45, 0.45].map(|z| vec3(-0.5, 0.04, z));
    let above = [nose, left, back, nose, back, right, back, left, belly];
    faceted(above.into_iter().chain([nose, belly, left, nose, right, belly, back, belly, right]))
}
