//! Reads glTF and OBJ files. Their materials are not used.

use std::path::Path;

use glam::{Mat3, Mat4, Vec2, Vec3, vec2};
use gltf::accessor::{DataType::*, Dimensions};
use gltf::{Semantic, mesh::Mode};

use crate::effect::{Surface, Vertex};
use crate::limits;

pub(crate) const MESH_EXTENSIONS: [&str; 3] = ["glb", "gltf", "obj"];

#[derive(Default)]
struct MeshBuilder {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
}

impl MeshBuilder {
    fn add(&mut self, vertices: Vec<Vertex>, indices: Vec<u32>) -> Result<(), String> {
        if self.indices.len() + indices.len() > 3 * limits::TRIANGLES {
            return Err(format!("it has more than the limit of {} triangles", limits::TRIANGLES));
        }
        // Unused vertices are dropped, so that a stray one does not stretch the bounds.
        let mut used = indices.clone();
        used.sort_unstable();
        used.dedup();
        let first = self.vertices.len();
        for &index in &used {
            let vertex = vertices.get(index as usize).ok_or("a triangle lacks a vertex")?;
            self.vertices.push(*vertex);
        }
        let place = |&index: &u32| (first + used.partition_point(|&other| other < index)) as u32;
        self.indices.extend(indices[..indices.len() / 3 * 3].iter().map(place));
        Ok(())
    }
}

/// `sibling` reads a file that the mesh refers to, such as a glTF buffer.
pub(crate) fn decode_mesh(
    path: &Path,
    bytes: &[u8],
    sibling: impl Fn(&str) -> Result<Vec<u8>, String>,
) -> Result<Surface, String> {
    let is_obj = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("obj"));
    let MeshBuilder { vertices, indices } =
        if is_obj { obj(bytes)? } else { gltf(bytes, sibling)? };
    Surface::new(vertices, indices.as_chunks().0.to_vec())
        .ok_or("it has no triangles, or a number that is not finite".into())
}

/// Keeps only the geometry in a line of an OBJ file, since `tobj` rejects much of the rest.
fn geometry_of(line: &str) -> String {
    let words: Vec<_> = line.split('#').next().unwrap_or_default().split_whitespace().collect();
    match words[..] {
        ["v", x, y, z, ..] => format!("v {x} {y} {z}\n"),
        ["vt", u] => format!("vt {u} 0\n"),
        ["v" | "vt" | "vn" | "f", ..] => words.join(" ") + "\n",
        _ => "\n".into(),
    }
}

/// Triangulates a polygon, which may be concave, and keeps its winding.
fn triangulated(polygon: &[u32], positions: &[[f32; 3]]) -> Vec<u32> {
    if polygon.len() == 3 {
        return polygon.to_vec();
    }
    let corners: Vec<_> = polygon.iter().map(|&index| positions[index as usize]).collect();
    let (mut flat, mut triangles) = (Vec::new(), Vec::<usize>::new());
    if earcut::utils3d::project3d_to_2d(&corners, corners.len(), &mut flat) {
        earcut::Earcut::new().earcut(flat, &[], &mut triangles);
    }
    triangles.into_iter().map(|corner| polygon[corner]).collect()
}

fn obj(bytes: &[u8]) -> Result<MeshBuilder, String> {
    let text = encoding_rs::UTF_8
        .decode(bytes)
        .0
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace("\\\n", " ");
    let text: String = text.split('\n').map(geometry_of).collect();
    let options = tobj::LoadOptions { triangulate: false, ..tobj::GPU_LOAD_OPTIONS };
    let mut unread = text.as_bytes();
    let loaded = tobj::load_obj_buf(&mut unread, &options, |_| Ok(Default::default()));
    let (models, _) =
        loaded.map_err(|error| match text[..text.len() - unread.len()].lines().count() {
            _ if unread.is_empty() => error.to_string(),
            line => format!("{error} in line {line}"),
        })?;
    let mut all = MeshBuilder::default();
    for tobj::Model { mesh, .. } in models {
        let vertex = |(index, position): (usize, &[f32; 3])| {
            let normal = mesh.normals.as_chunks().0.get(index).map_or(Vec3::ZERO, |n| (*n).into());
            let uv = mesh.texcoords.as_chunks().0.get(index);
            Vertex::new(
                (*position).into(),
                normal,
                uv.map_or(Vec2::ZERO, |[u, v]| vec2(*u, 1.0 - v)),
            )
        };
        let vertices = mesh.positions.as_chunks().0.iter().enumerate().map(vertex).collect();
        // `face_arities` is empty when every face is a triangle.
        let mut rest = &mesh.indices[..];
        let arities =
            mesh.face_arities.iter().map(|arity| *arity as usize).chain(std::iter::repeat(3));
        let polygons = arities.map_while(|arity| rest.split_off(..arity));
        all.add(
            vertices,
            polygons
                .flat_map(|polygon| triangulated(polygon, mesh.positions.as_chunks().0))
                .collect(),
        )?;
    }
    Ok(all)
}

fn gltf(
    bytes: &[u8],
    sibling: impl Fn(&str) -> Result<Vec<u8>, String>,
) -> Result<MeshBuilder, String> {
    let gltf::Gltf { document, mut blob } = gltf::Gltf::from_slice_without_validation(
        bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes),
    )
    .map_err(|error| error.to_string())?;
    let mut json = document.into_json();
    json.extensions_required
        .retain(|name| !name.contains("_material") && !name.contains("_texture"));
    // `gltf`'s validation indexes these accessors before it checks their range, and would panic.
    let primitives = json.meshes.iter().flat_map(|mesh| &mesh.primitives);
    if primitives
        .flat_map(|primitive| primitive.attributes.values())
        .any(|at| at.value() >= json.accessors.len())
    {
        return Err("a part names an accessor that there is not".into());
    }
    let document = gltf::Document::from_json(json).map_err(|error| error.to_string())?;
    let buffer = |buffer: gltf::Buffer| match buffer.source() {
        gltf::buffer::Source::Uri(uri) if !uri.starts_with("data:") => {
            sibling(&urlencoding::decode(uri).map_err(|error| error.to_string())?)
        }
        source => gltf::buffer::Data::from_source_and_blob(source, None, &mut blob)
            .map(|data| data.0)
            .map_err(|error| error.to_string()),
    };
    let buffers: Vec<_> = document.buffers().map(buffer).collect::<Result<_, _>>()?;

    let scene = document.default_scene().or(document.scenes().next()).ok_or("it has no scene")?;
    let mut nodes: Vec<_> = scene.nodes().map(|node| (node, Mat4::IDENTITY)).collect();
    let (mut all, mut next) = (MeshBuilder::default(), 0);
    while let Some((node, parent)) = nodes.get(next).cloned() {
        if next >= document.nodes().len() {
            return Err("its nodes do not form a tree".into());
        }
        let to_scene = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            if matches!(primitive.mode(), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)
            {
                add_primitive(&mut all, &primitive, &buffers, to_scene)?;
            }
        }
        nodes.extend(node.children().map(|child| (child, to_scene)));
        next += 1;
    }
    Ok(all)
}

fn add_primitive(
    all: &mut MeshBuilder,
    primitive: &gltf::Primitive,
    buffers: &[Vec<u8>],
    to_scene: Mat4,
) -> Result<(), String> {
    let accessors = primitive.attributes().map(|(_, accessor)| accessor).chain(primitive.indices());
    if accessors.into_iter().any(|a| !(1..=3 * limits::TRIANGLES).contains(&a.count())) {
        return Err(format!("a part is empty, or beyond {} triangles", limits::TRIANGLES));
    }
    let formats = [
        (primitive.get(&Semantic::Positions), Dimensions::Vec3, &[F32][..]),
        (primitive.get(&Semantic::Normals), Dimensions::Vec3, &[F32]),
        (primitive.get(&Semantic::TexCoords(0)), Dimensions::Vec2, &[F32, U16, U8]),
        (primitive.indices(), Dimensions::Scalar, &[U32, U16, U8]),
    ];
    for (accessor, dimensions, types) in formats {
        // `gltf`'s readers panic on any other layout.
        let readable = |accessor: gltf::Accessor| {
            let stride = accessor.view().and_then(|view| view.stride()).unwrap_or(accessor.size());
            accessor.dimensions() == dimensions
                && types.contains(&accessor.data_type())
                && stride >= accessor.size()
                && accessor.sparse().is_none_or(|sparse| sparse.count() > 0)
        };
        if !accessor.is_none_or(readable) {
            return Err(
                "a part is quantised, or has numbers of a kind that glTF does not allow".into()
            );
        }
    }
    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(Vec::as_slice));
    let mut normals = reader.read_normals().into_iter().flatten();
    let mut uvs = reader.read_tex_coords(0).into_iter().flat_map(|uvs| uvs.into_f32());
    let turn = Mat3::from_mat4(to_scene).inverse().transpose();
    let vertex = |position: [f32; 3]| {
        let normal = (turn * Vec3::from(normals.next().unwrap_or_default())).normalize_or_zero();
        let uv = uvs.next().unwrap_or_default().into();
        Vertex::new(to_scene.transform_point3(position.into()), normal, uv)
    };
    let positions = reader.read_positions().ok_or("a part's positions are missing")?;
    let vertices: Vec<_> = positions.map(vertex).collect();
    let mut indices: Vec<u32> = match reader.read_indices() {
        Some(indices) => indices.into_u32().collect(),
        None if primitive.indices().is_some() => return Err("a part's indices are missing".into()),
        None => (0..vertices.len() as u32).collect(),
    };
    let windows = indices.windows(3);
    indices = match primitive.mode() {
        Mode::TriangleStrip => windows
            .enumerate()
            .flat_map(|(nth, corners)| [corners[nth % 2], corners[1 - nth % 2], corners[2]])
            .collect(),
        Mode::TriangleFan => {
            windows.flat_map(|corners| [indices[0], corners[1], corners[2]]).collect()
        }
        _ => indices,
    };
    if to_scene.determinant() < 0.0 {
        indices.chunks_mut(3).for_each(<[u32]>::reverse);
    }
    all.add(vertices, indices)
}
