//! Reads Ogre's binary `.mesh` files: the full level of detail, in the pose that the mesh was bound in.
//!
//! A file is a run of chunks, each an identifier, a length and some fields, followed by the chunks inside it. Ogre
//! ignores the lengths and exporters often get them wrong, so they are ignored here too.

use std::collections::HashMap;

use glam::{DVec2, DVec3};

use super::array::{ComponentType, StridedArray};
use super::builder::{MeshBuilder, Topology, check_triangle_count};
use crate::effect::Vertex;

/// These versions differ only in levels of detail, edge lists and animation.
const VERSIONS: [&str; 5] = ["1.30", "1.40", "1.41", "1.8", "1.100"];

const MESH: u32 = 0x3000;
const SUBMESH: u32 = 0x4000;
const SUBMESH_OPERATION: u32 = 0x4010;
const SUBMESH_BONE_ASSIGNMENT: u32 = 0x4100;
const SUBMESH_TEXTURE_ALIAS: u32 = 0x4200;
const GEOMETRY: u32 = 0x5000;
const VERTEX_DECLARATION: u32 = 0x5100;
const VERTEX_ELEMENT: u32 = 0x5110;
const VERTEX_BUFFER: u32 = 0x5200;
const VERTEX_BUFFER_DATA: u32 = 0x5210;
const SKELETON_LINK: u32 = 0x6000;
const BONE_ASSIGNMENT: u32 = 0x7000;
const BOUNDS: u32 = 0x9000;
const NAME_TABLE: u32 = 0xa000;
const NAME: u32 = 0xa100;

const POSITION: u32 = 1;
const NORMAL: u32 = 4;
const TEXTURE_COORDINATES: u32 = 7;

const CUT_SHORT: &str = "it is cut short";

pub(super) fn read(bytes: &[u8]) -> Result<MeshBuilder, String> {
    let mut file = ChunkReader::after_header(bytes)?;
    let (mut shared, mut submeshes) = (VertexData::default(), Vec::new());
    // Any other chunk refers to submeshes, and so comes after them all.
    let known = [MESH, GEOMETRY, SUBMESH, SKELETON_LINK, BONE_ASSIGNMENT, BOUNDS, NAME_TABLE, NAME];
    while let Some(chunk) = file.enter(&known) {
        match chunk {
            MESH => _ = file.take(1)?,
            GEOMETRY => shared = VertexData::read(&mut file)?,
            SUBMESH => submeshes.push(Submesh::read(&mut file)?),
            SKELETON_LINK => _ = file.string()?,
            BONE_ASSIGNMENT => _ = file.take(10)?,
            BOUNDS => _ = file.take(28)?,
            NAME => _ = (file.take(2)?, file.string()?),
            _ => {}
        }
    }

    let (mut mesh, mut of_shared) = (MeshBuilder::default(), Vec::new());
    for submesh in &submeshes {
        match &submesh.vertices {
            Some(own) => own.add_to(&mut mesh, &submesh.triangles(own)?)?,
            None => of_shared.extend(submesh.triangles(&shared)?),
        }
        check_triangle_count(of_shared.len())?;
    }
    shared.add_to(&mut mesh, &of_shared)?;
    Ok(mesh)
}

#[derive(Clone, Copy)]
struct ChunkReader<'a> {
    rest: &'a [u8],
    big_endian: bool,
}

impl<'a> ChunkReader<'a> {
    fn after_header(bytes: &'a [u8]) -> Result<Self, String> {
        let mut file = match bytes {
            [0x00, 0x10, rest @ ..] => Self { rest, big_endian: false },
            [0x10, 0x00, rest @ ..] => Self { rest, big_endian: true },
            _ => return Err("it is not one of Ogre's binary meshes".into()),
        };
        let header = String::from_utf8_lossy(file.string()?);
        let version = header.trim_start_matches("[MeshSerializer_v").trim_end_matches(']');
        if !VERSIONS.contains(&version) {
            return Err(format!("its version is {version:.20}, and only 1.30 to 1.100 are read"));
        }
        Ok(file)
    }

    fn take(&mut self, length: usize) -> Result<&'a [u8], &'static str> {
        self.rest.split_off(..length).ok_or(CUT_SHORT)
    }

    fn array(
        &mut self,
        component: ComponentType,
        count: usize,
    ) -> Result<StridedArray<'a>, &'static str> {
        let bytes = self.take(count.saturating_mul(component.size()))?;
        Ok(StridedArray {
            big_endian: self.big_endian,
            ..StridedArray::packed(bytes, component, 1)
        })
    }

    fn integer(&mut self, component: ComponentType) -> Result<u32, &'static str> {
        self.array(component, 1)?.get(0).map(|[number]| number as u32).ok_or(CUT_SHORT)
    }

    fn short(&mut self) -> Result<u32, &'static str> {
        self.integer(ComponentType::U16)
    }

    fn flag(&mut self) -> Result<bool, &'static str> {
        Ok(self.take(1)? != [0])
    }

    fn string(&mut self) -> Result<&'a [u8], &'static str> {
        let length = self.rest.iter().position(|&byte| byte == b'\n').ok_or(CUT_SHORT)?;
        Ok(self.take(length + 1)?.trim_ascii_end())
    }

    /// If the next chunk is one of `wanted`, moves on to its fields and returns its identifier.
    fn enter(&mut self, wanted: &[u32]) -> Option<u32> {
        let mut ahead = *self;
        let chunk = ahead.short().ok().filter(|chunk| wanted.contains(chunk))?;
        ahead.take(4).ok()?;
        *self = ahead;
        Some(chunk)
    }
}

struct Submesh<'a> {
    indices: StridedArray<'a>,
    /// `None` if the submesh uses the mesh's shared vertices.
    vertices: Option<VertexData<'a>>,
    /// Ogre's `OperationType`.
    operation: u32,
}

impl<'a> Submesh<'a> {
    fn read(file: &mut ChunkReader<'a>) -> Result<Self, String> {
        let (_material, shares) = (file.string()?, file.flag()?);
        let count = file.integer(ComponentType::U32)? as usize;
        let component = if file.flag()? { ComponentType::U32 } else { ComponentType::U16 };
        let mut submesh =
            Self { indices: file.array(component, count)?, vertices: None, operation: 4 };
        if !shares {
            file.enter(&[GEOMETRY]).ok_or("a submesh has no vertices")?;
            submesh.vertices = Some(VertexData::read(file)?);
        }
        let inner = [SUBMESH_OPERATION, SUBMESH_BONE_ASSIGNMENT, SUBMESH_TEXTURE_ALIAS];
        while let Some(chunk) = file.enter(&inner) {
            match chunk {
                SUBMESH_OPERATION => submesh.operation = file.short()?,
                SUBMESH_BONE_ASSIGNMENT => _ = file.take(10)?,
                _ => _ = (file.string()?, file.string()?),
            }
        }
        Ok(submesh)
    }

    fn triangles(&self, vertices: &VertexData) -> Result<Vec<[u32; 3]>, String> {
        // With adjacency, every second index is a neighbour's.
        const ADJACENCY: u32 = 64;
        let step = if self.operation & ADJACENCY == 0 { 1 } else { 2 };
        let topology = match self.operation & !ADJACENCY {
            4 => Topology::List,
            5 => Topology::Strip,
            6 => Topology::Fan,
            _ => return Ok(Vec::new()),
        };
        match self.indices.bytes.len() / self.indices.stride {
            0 => topology.triangles(vertices.count / step, |nth| Ok((nth * step) as u32)),
            count => topology.triangles(count / step, |nth| {
                Ok(self.indices.get(nth * step).map(|[index]| index as u32).ok_or(CUT_SHORT)?)
            }),
        }
    }
}

#[derive(Default)]
struct VertexData<'a> {
    count: usize,
    /// The buffer, the type and the offset of the first element with each semantic.
    elements: HashMap<u32, [u32; 3]>,
    /// Each buffer's stride and bytes.
    buffers: HashMap<u32, (usize, &'a [u8])>,
    big_endian: bool,
}

impl<'a> VertexData<'a> {
    fn read(file: &mut ChunkReader<'a>) -> Result<Self, String> {
        let count = file.integer(ComponentType::U32)? as usize;
        let mut data = Self { count, big_endian: file.big_endian, ..Self::default() };
        while let Some(chunk) = file.enter(&[VERTEX_DECLARATION, VERTEX_ELEMENT, VERTEX_BUFFER]) {
            if chunk == VERTEX_ELEMENT {
                let [buffer, kind, semantic, offset, set] = [(); 5].map(|()| file.short());
                if set? == 0 {
                    data.elements.entry(semantic?).or_insert([buffer?, kind?, offset?]);
                }
            } else if chunk == VERTEX_BUFFER {
                let (buffer, stride) = (file.short()?, file.short()? as usize);
                file.enter(&[VERTEX_BUFFER_DATA]).ok_or("a vertex buffer has no data")?;
                data.buffers.insert(buffer, (stride, file.take(count.saturating_mul(stride))?));
            }
        }
        Ok(data)
    }

    fn element(&self, semantic: u32) -> Result<Option<StridedArray<'a>>, String> {
        use ComponentType::*;
        let Some(&[buffer, kind, offset]) = self.elements.get(&semantic) else { return Ok(None) };
        // These are the values of Ogre's `VertexElementType`.
        let (component, components, normalised) = match kind {
            0..=3 => (F32, kind + 1, false),
            5..=8 => (I16, kind - 4, false),
            9 => (U8, 4, false),
            12..=15 => (F64, kind - 11, false),
            16..=19 => (U16, kind - 15, false),
            20..=23 => (I32, kind - 19, false),
            24..=27 => (U32, kind - 23, false),
            28 | 29 => (I8, 4, kind == 29),
            4 | 10 | 11 | 30 => (U8, 4, true),
            31 | 32 => (I16, 2 * (kind - 30), true),
            33 | 34 => (U16, 2 * (kind - 32), true),
            35 => (I10, 3, true),
            36..=39 => (F16, kind - 35, false),
            _ => return Err(format!("a vertex element has the unknown type {kind}")),
        };
        let &(stride, bytes) = self.buffers.get(&buffer).ok_or("a vertex buffer is missing")?;
        Ok(Some(StridedArray {
            bytes: bytes.get(offset as usize..).unwrap_or_default(),
            stride,
            component,
            components: components as usize,
            normalised,
            // Ogre does not swap the bytes of its newer types when it writes a big-endian file.
            big_endian: self.big_endian && kind < 28,
        }))
    }

    fn add_to(&self, mesh: &mut MeshBuilder, triangles: &[[u32; 3]]) -> Result<(), String> {
        if triangles.is_empty() {
            return Ok(());
        }
        let positions = self.element(POSITION)?.ok_or("its vertices have no positions")?;
        let (normals, uvs) = (self.element(NORMAL)?, self.element(TEXTURE_COORDINATES)?);
        let vertex = |index| {
            let normal = normals.map_or(Some([0.0; 3]), |normals| normals.get(index))?;
            let uv = uvs.map_or(Some([0.0; 2]), |uvs| uvs.get(index))?;
            let [position, normal] =
                [positions.get(index)?, normal].map(|vector| DVec3::from(vector).as_vec3());
            Some(Vertex::new(position, normal, DVec2::from(uv).as_vec2()))
        };
        mesh.add(triangles, |index| vertex(index).ok_or_else(|| "a triangle lacks a vertex".into()))
    }
}
