//! Turns Bevy's meshes into surfaces that particles are emitted from, and poses them.

use std::sync::Arc;

use bevy::asset::UntypedAssetId;
use bevy::ecs::system::SystemParam;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::mesh::{MeshAccessError, PrimitiveTopology, VertexAttributeValues};
use bevy::prelude::*;
use motes::Effect;
use motes::effect::{self as model, MeshSurface, Posing, Shape, Surface, Vertex};

use crate::convert::to_mat4;

/// A mesh, and the material that colours it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct MeshKey {
    mesh: AssetId<Mesh>,
    material: Option<UntypedAssetId>,
    is_skinned: bool,
}

impl MeshKey {
    /// Whether an instance that emits from this can play on when its entity has `other`. It keeps its first material's colours.
    pub(super) fn serves_for(self, other: Self) -> bool {
        (self.mesh, self.is_skinned) == (other.mesh, other.is_skinned)
            && (self.material.is_some() || other.material.is_none())
    }
}

/// A copy of a mesh and of its material's colours, for another thread to work on.
pub(super) struct MeshSource {
    mesh: Mesh,
    is_skinned: bool,
    base_colour: LinearRgba,
    texture: Option<Image>,
}

type MeshEntity = (Option<&'static Mesh3d>, Option<&'static Mesh2d>, Option<&'static SkinnedMesh>);

/// The main world's meshes, and the entities that show them.
#[derive(SystemParam)]
pub(super) struct Meshes<'w, 's> {
    entities: Query<'w, 's, MeshEntity>,
    pub transforms: Query<'w, 's, &'static GlobalTransform>,
    meshes: Res<'w, Assets<Mesh>>,
    inverse_binds: Res<'w, Assets<SkinnedMeshInverseBindposes>>,
    changes: MessageReader<'w, 's, AssetEvent<Mesh>>,
    materials: Materials<'w, 's>,
}

impl Meshes<'_, '_> {
    /// Returns `None` if the entity has no mesh. The material counts only if `effect` takes its colours.
    pub fn key_of(&self, entity: Entity, effect: Option<&Effect>) -> Option<MeshKey> {
        let (mesh_3d, mesh_2d, skin) = self.entities.get(entity).ok()?;
        let mesh = mesh_3d.map(|mesh| mesh.id()).or(mesh_2d.map(|mesh| mesh.id()))?;
        let mut shapes =
            effect.iter().flat_map(|effect| &effect.emitters).map(|emitter| &emitter.shape);
        let is_coloured =
            shapes.any(|shape| matches!(shape, Shape::Surface(surface) if surface.coloured));
        let material = self.materials.id_of(entity).filter(|_| is_coloured);
        Some(MeshKey { mesh, material, is_skinned: skin.is_some() })
    }

    pub fn has_entity(&self, entity: Entity) -> bool {
        self.entities.contains(entity)
    }

    pub fn contains(&self, key: MeshKey) -> bool {
        self.meshes.contains(key.mesh)
            && key.material.is_none_or(|material| self.materials.contains(material))
    }

    /// Returns `None` until the mesh and its material have loaded.
    pub fn read(&self, key: MeshKey) -> Option<MeshSource> {
        let mesh = self.meshes.get(key.mesh)?;
        let (base_colour, texture) = key
            .material
            .map_or(Some((LinearRgba::WHITE, None)), |id| self.materials.colours(id))?;
        Some(MeshSource { mesh: mesh.clone(), is_skinned: key.is_skinned, base_colour, texture })
    }

    /// Returns a test for the meshes that have been edited or reloaded since the last call.
    pub fn take_changes(&mut self) -> impl Fn(MeshKey) -> bool + use<> {
        let changes: Vec<_> = self.changes.read().copied().collect();
        move |key| changes.iter().any(|change| change.is_modified(key.mesh))
    }

    /// The matrices that take the entity's vertices to the space of an `instance`. A mesh with no skin has one joint, which is
    /// its entity.
    pub fn pose(
        &self,
        entity: Entity,
        instance: &GlobalTransform,
    ) -> Option<Vec<motes::glam::Mat4>> {
        let to_instance = Mat4::from(instance.affine().inverse());
        let joint = |entity: Entity, inverse_bind: Mat4| {
            let matrix = to_instance * self.transforms.get(entity).ok()?.to_matrix() * inverse_bind;
            matrix.is_finite().then(|| to_mat4(matrix))
        };
        let (.., Some(skin)) = self.entities.get(entity).ok()? else {
            return Some(vec![joint(entity, Mat4::IDENTITY)?]);
        };
        let inverse_binds = self.inverse_binds.get(&skin.inverse_bindposes)?;
        skin.joints
            .iter()
            .zip(inverse_binds.iter())
            .map(|(entity, inverse_bind)| joint(*entity, *inverse_bind))
            .collect()
    }
}

#[cfg(feature = "pbr")]
#[derive(SystemParam)]
struct Materials<'w, 's> {
    entities: Query<'w, 's, &'static MeshMaterial3d<StandardMaterial>>,
    materials: Option<Res<'w, Assets<StandardMaterial>>>,
    images: Res<'w, Assets<Image>>,
    server: Res<'w, AssetServer>,
}

#[cfg(feature = "pbr")]
impl Materials<'_, '_> {
    fn id_of(&self, entity: Entity) -> Option<UntypedAssetId> {
        self.entities.get(entity).ok().map(|material| material.id().untyped())
    }

    fn get(&self, id: UntypedAssetId) -> Option<&StandardMaterial> {
        self.materials.as_ref()?.get(id.typed())
    }

    fn contains(&self, id: UntypedAssetId) -> bool {
        self.get(id).is_some()
    }

    /// Returns the base colour and its texture, once those have loaded.
    fn colours(&self, id: UntypedAssetId) -> Option<(LinearRgba, Option<Image>)> {
        let material = self.get(id)?;
        let texture = material.base_color_texture.as_ref();
        let is_loading =
            texture.is_some_and(|texture| self.server.load_state(texture).is_loading());
        (!is_loading).then(|| {
            (
                material.base_color.into(),
                texture.and_then(|texture| self.images.get(texture)).cloned(),
            )
        })
    }
}

/// Without Bevy's PBR crate, no mesh has a material to read.
#[cfg(not(feature = "pbr"))]
#[derive(SystemParam)]
struct Materials<'w, 's>(std::marker::PhantomData<(&'w (), &'s ())>);

#[cfg(not(feature = "pbr"))]
impl Materials<'_, '_> {
    fn id_of(&self, _: Entity) -> Option<UntypedAssetId> {
        None
    }

    fn contains(&self, _: UntypedAssetId) -> bool {
        false
    }

    fn colours(&self, _: UntypedAssetId) -> Option<(LinearRgba, Option<Image>)> {
        None
    }
}

impl MeshSource {
    /// Returns a copy of `effect` whose emitters take this mesh in place of their own.
    pub fn emitting(&self, effect: &Effect) -> Result<Effect, String> {
        let mesh = model::Mesh::new("host:mesh", self.surface()?.into());
        let (mut effect, mut replaced) = (effect.clone(), false);
        for emitter in &mut effect.emitters {
            let coloured = match &emitter.shape {
                Shape::Surface(own) => own.coloured,
                Shape::Mesh { .. } | Shape::Vertices { .. } => false,
                _ => continue,
            };
            let mut surface = MeshSurface::default();
            (surface.mesh, surface.pose, surface.coloured) = (mesh.clone(), Posing::Host, coloured);
            (emitter.shape, replaced) = (Shape::Surface(surface), true);
        }
        replaced
            .then_some(effect)
            .ok_or("`EmitFromMesh` needs an emitter with `shape: Surface()`".into())
    }

    fn surface(&self) -> Result<Surface, String> {
        if self.mesh.primitive_topology() != PrimitiveTopology::TriangleList {
            return Err("`EmitFromMesh` needs a mesh that is a triangle list".into());
        }
        let unreadable = |error| {
            format!("`EmitFromMesh` needs a mesh with `RenderAssetUsages::MAIN_WORLD`: {error}")
        };
        let vertices = self.vertices().map_err(unreadable)?;
        let indices: Vec<_> = match self.mesh.try_indices_option().map_err(unreadable)? {
            Some(indices) => indices.iter().map(|index| index as u32).collect(),
            None => (0..vertices.len() as u32).collect(),
        };
        let surface = Surface::new(vertices, indices.as_chunks().0.to_vec())
            .ok_or("the mesh of `EmitFromMesh` has no triangles, an index out of range, or a number that is not finite")?;
        Ok(match self.texture.as_ref().and_then(srgb_image) {
            Some(image) => surface.with_texture(Arc::new(image)),
            None => surface,
        })
    }

    fn vertices(&self) -> Result<Vec<Vertex>, MeshAccessError> {
        use VertexAttributeValues::{Float32x2, Float32x3, Float32x4, Uint16x4};
        let attribute = |id| self.mesh.try_attribute_option(id);
        let Some(Float32x3(positions)) = attribute(Mesh::ATTRIBUTE_POSITION)? else {
            return Ok(Vec::new());
        };
        let base_colour = motes::glam::Vec4::from(self.base_colour.to_f32_array());
        let rigid = |position: &[f32; 3]| {
            let mut vertex = Vertex::default();
            (vertex.position, vertex.colour, vertex.weights) =
                ((*position).into(), base_colour, motes::glam::Vec4::X);
            vertex
        };
        let mut vertices: Vec<_> = positions.iter().map(rigid).collect();
        if let Some(Float32x3(normals)) = attribute(Mesh::ATTRIBUTE_NORMAL)? {
            vertices
                .iter_mut()
                .zip(normals)
                .for_each(|(vertex, normal)| vertex.normal = (*normal).into());
        }
        if let Some(Float32x2(uvs)) = attribute(Mesh::ATTRIBUTE_UV_0)? {
            vertices.iter_mut().zip(uvs).for_each(|(vertex, uv)| vertex.uv = (*uv).into());
        }
        if let Some(Float32x4(colours)) = attribute(Mesh::ATTRIBUTE_COLOR)? {
            vertices
                .iter_mut()
                .zip(colours)
                .for_each(|(vertex, colour)| vertex.colour *= motes::glam::Vec4::from(*colour));
        }
        if let (true, Some(Uint16x4(joints)), Some(Float32x4(weights))) = (
            self.is_skinned,
            attribute(Mesh::ATTRIBUTE_JOINT_INDEX)?,
            attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT)?,
        ) {
            for (vertex, (joints, weights)) in vertices.iter_mut().zip(joints.iter().zip(weights)) {
                (vertex.joints, vertex.weights) = (*joints, (*weights).into());
            }
        }
        Ok(vertices)
    }
}

/// Returns `None` for an image that is compressed, or has no data in the main world.
fn srgb_image(image: &Image) -> Option<model::Image> {
    let (width, height) = (image.width(), image.height());
    let pixels = (0..height).flat_map(|y| (0..width).map(move |x| image.get_color_at(x, y).ok()));
    let bytes: Option<Vec<_>> = pixels.map(|pixel| Some(pixel?.to_srgba().to_u8_array())).collect();
    model::Image::new(width, height, bytes?.into_flattened())
}
