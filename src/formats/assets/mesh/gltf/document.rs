//! The parts of a glTF file that motes uses, and the numbers that its accessors hold.
//!
//! `gltf::Document` is not used. It refuses valid files for their materials, animations and extensions, and its
//! readers take neither quantised nor zero-filled accessors.

use std::cell::{Cell, OnceCell};

use glam::Vec4;
use gltf::json::accessor::ComponentType as GltfComponent;
use gltf::json::{self, Index, Value, validation::Checked};
use serde::Deserialize;

use crate::formats::assets::mesh::ReadSibling;
use crate::formats::assets::mesh::array::{ComponentType, StridedArray};
use crate::formats::source::decode_text;
use crate::limits;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct GltfJson {
    pub extensions_required: Vec<String>,
    pub scene: usize,
    pub scenes: Vec<GltfScene>,
    pub nodes: Vec<json::Node>,
    pub meshes: Vec<json::Mesh>,
    pub skins: Vec<json::Skin>,
    pub materials: Vec<Value>,
    pub textures: Vec<Value>,
    pub images: Vec<Value>,
    pub animations: Vec<Value>,
    accessors: Vec<json::Accessor>,
    buffer_views: Vec<json::buffer::View>,
    buffers: Vec<json::Buffer>,
}

impl GltfJson {
    fn parse(text: &str) -> Result<Self, String> {
        // glTF allows `1.0` for an integer, and serde does not. The first error is the one that has a line.
        let lenient = |first| {
            let rewritten = json::deserialize::from_str(text).map(|mut value| {
                make_integers(&mut value);
                value
            });
            rewritten.and_then(json::deserialize::from_value).map_err(|_| first)
        };
        json::deserialize::from_str(text).or_else(lenient).map_err(|error: json::Error| {
            let message = error.to_string();
            let cause = message.rsplit_once(" at line").map_or("", |(cause, _)| cause);
            format!("{cause:.80} in line {}", error.line())
        })
    }
}

/// Turns each number that is whole and not negative into an integer.
fn make_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_integers),
        Value::Object(fields) => fields.values_mut().for_each(make_integers),
        _ => {
            if let Some(whole) = value.as_f64().filter(|number| *number as u32 as f64 == *number) {
                *value = (whole as u32).into();
            }
        }
    }
}

#[derive(Deserialize)]
pub(super) struct GltfScene {
    #[serde(default)]
    pub nodes: Vec<Index<json::Node>>,
}

pub(super) struct GltfDocument<'a> {
    pub json: GltfJson,
    /// Each buffer is read on first use, since some hold only images or animations.
    buffers: Vec<OnceCell<Result<Vec<u8>, String>>>,
    sibling: ReadSibling<'a>,
    /// The bytes that may still be read. A small file can name the same data over and over.
    allowance: Cell<usize>,
}

/// The item that an index in the file names.
pub(super) fn item<T>(all: &[T], index: Index<T>) -> Result<&T, String> {
    all.get(index.value()).ok_or_else(|| format!("the index {index} in it names nothing"))
}

fn valid<T>(checked: Checked<T>) -> Option<T> {
    if let Checked::Valid(value) = checked { Some(value) } else { None }
}

impl<'a> GltfDocument<'a> {
    /// A buffer counts once as it is loaded, and again as its numbers are read.
    const ALLOWANCE: usize = 2 * limits::MESH_BYTES;

    pub fn parse(bytes: &[u8], sibling: ReadSibling<'a>) -> Result<Self, String> {
        let (text, blob) = match bytes {
            // `Glb` would overflow on a length that is less than the header's own.
            [b'g', b'l', b'T', b'F', _, _, _, _, ..12, 0, 0, 0, ..] => {
                return Err("its header is damaged".into());
            }
            [b'g', b'l', b'T', b'F', ..] => {
                let glb = gltf::Glb::from_slice(bytes).map_err(|error| error.to_string())?;
                (glb.json, glb.bin)
            }
            _ => (bytes.into(), None),
        };
        let json = GltfJson::parse(&decode_text(&text))?;
        let mut buffers = vec![OnceCell::new(); json.buffers.len()];
        if let (Some(blob), [json::Buffer { uri: None, .. }, ..]) = (blob, &json.buffers[..]) {
            buffers[0] = Ok(blob.into_owned()).into();
        }
        Ok(Self { json, buffers, sibling, allowance: Cell::new(Self::ALLOWANCE) })
    }

    pub fn spend(&self, bytes: usize) -> Result<(), String> {
        let left = self.allowance.get().checked_sub(bytes).ok_or_else(|| {
            format!("with every copy counted, it is beyond {} MiB", Self::ALLOWANCE >> 20)
        })?;
        self.allowance.set(left);
        Ok(())
    }

    /// The bytes of an image, which has a `uri` or a `bufferView`.
    pub fn image_bytes(&self, image: &Value) -> Result<Vec<u8>, String> {
        match (image["uri"].as_str(), image["bufferView"].as_u64()) {
            (Some(uri), _) => self.read_uri(uri),
            (_, Some(view)) => {
                let bytes = self
                    .array((Index::new(view as u32), 0), Some(GltfComponent::U8), 1, false)?
                    .bytes;
                self.spend(bytes.len()).map(|()| bytes.to_vec())
            }
            _ => Err("an image has no data".into()),
        }
    }

    /// Returns a function that reads an accessor of three or four components. `last` stands in for a missing fourth.
    pub fn vectors(
        &self,
        index: Index<json::Accessor>,
        last: f32,
    ) -> Result<impl Fn(usize) -> Result<Vec4, String>, String> {
        let accessor =
            self.accessor::<4>(index).map(Ok).or_else(|_| self.accessor::<3>(index).map(Err))?;
        Ok(move |nth| match &accessor {
            Ok(four) => four.floats(nth).map(Vec4::from),
            Err(three) => three.floats(nth).map(|[x, y, z]| Vec4::new(x, y, z, last)),
        })
    }

    fn read_uri(&self, uri: &str) -> Result<Vec<u8>, String> {
        let bytes = if uri.starts_with("data:") {
            let data = gltf::buffer::Data::from_source(gltf::buffer::Source::Uri(uri), None);
            data.map_err(|error| error.to_string())?.0
        } else {
            (self.sibling)(&urlencoding::decode(uri).map_err(|error| error.to_string())?)?
        };
        self.spend(bytes.len()).map(|()| bytes)
    }

    /// The elements that start `offset` bytes into a buffer view.
    fn array(
        &self,
        (view, offset): (Index<json::buffer::View>, u64),
        component: Option<GltfComponent>,
        components: usize,
        normalised: bool,
    ) -> Result<StridedArray<'_>, String> {
        let view = item(&self.json.buffer_views, view)?;
        let buffer = item(&self.json.buffers, view.buffer)?;
        let bytes = self.buffers[view.buffer.value()]
            .get_or_init(|| self.read_uri(buffer.uri.as_deref().ok_or("a buffer has no data")?));
        let bytes = bytes.as_ref().map_err(String::clone)?;
        let [start, length, offset] =
            [view.byte_offset.map_or(0, |start| start.0), view.byte_length.0, offset]
                .map(|number| usize::try_from(number).unwrap_or(usize::MAX));
        let bytes = bytes.get(start..).and_then(|rest| rest.get(offset..length));
        let component = match component {
            Some(GltfComponent::I8) => ComponentType::I8,
            Some(GltfComponent::U8) => ComponentType::U8,
            Some(GltfComponent::I16) => ComponentType::I16,
            Some(GltfComponent::U16) => ComponentType::U16,
            Some(GltfComponent::U32) => ComponentType::U32,
            Some(GltfComponent::F32) => ComponentType::F32,
            None => return Err("an accessor has an unknown component type".into()),
        };
        let bytes = bytes.ok_or("a buffer is too short")?;
        let packed = StridedArray::packed(bytes, component, components);
        let stride = view.byte_stride.map_or(packed.stride, |stride| stride.0.max(packed.stride));
        Ok(StridedArray { stride, normalised, ..packed })
    }

    /// The accessor at `index`, whose elements must have `N` components.
    pub fn accessor<const N: usize>(
        &self,
        index: Index<json::Accessor>,
    ) -> Result<GltfAccessor<'_, N>, String> {
        self.spend(64)?;
        let accessor = item(&self.json.accessors, index)?;
        if valid(accessor.type_).is_none_or(|kind| kind.multiplicity() != N) {
            return Err(format!("accessor {index} does not have {N} component(s)"));
        }
        let component = valid(accessor.component_type).map(|kind| kind.0);
        let values = |place| self.array(place, component, N, accessor.normalized);
        let offset = accessor.byte_offset.map_or(0, |offset| offset.0);
        let sparse = accessor.sparse.as_ref().map(|sparse| {
            let json::accessor::sparse::Sparse { indices, values: changed, count, .. } = sparse;
            let kind = valid(indices.component_type).map(|kind| kind.0);
            let indices =
                self.array((indices.buffer_view, indices.byte_offset.0), kind, 1, false)?;
            self.spend((count.0 as usize).saturating_mul(16))?;
            let indices = (0..count.0 as usize).map(|nth| indices.get(nth).map(|[at]| at as usize));
            let indices = indices.collect::<Option<_>>().ok_or("a buffer is too short")?;
            Ok::<_, String>((indices, values((changed.buffer_view, changed.byte_offset.0))?))
        });
        Ok(GltfAccessor {
            document: self,
            count: usize::try_from(accessor.count.0).unwrap_or(usize::MAX),
            dense: accessor.buffer_view.map(|view| values((view, offset))).transpose()?,
            sparse: sparse.transpose()?,
        })
    }
}

pub(super) struct GltfAccessor<'a, const N: usize> {
    document: &'a GltfDocument<'a>,
    pub count: usize,
    /// `None` stands for zeros.
    dense: Option<StridedArray<'a>>,
    /// The elements that differ from `dense`: their indices in rising order, and their values.
    sparse: Option<(Vec<usize>, StridedArray<'a>)>,
}

impl<const N: usize> GltfAccessor<'_, N> {
    fn exact(&self, index: usize) -> Result<[f64; N], String> {
        self.document.spend(16)?;
        let changed = (self.sparse.as_ref())
            .and_then(|(indices, values)| Some((values, indices.binary_search(&index).ok()?)));
        let numbers = match (changed, self.dense) {
            _ if index >= self.count => None,
            (Some((values, nth)), _) => values.get(nth),
            (None, Some(dense)) => dense.get(index),
            (None, None) => Some([0.0; N]),
        };
        numbers.ok_or_else(|| "an accessor has too few elements".into())
    }

    pub fn floats(&self, index: usize) -> Result<[f32; N], String> {
        Ok(self.exact(index)?.map(|number| number as f32))
    }

    pub fn integers(&self, index: usize) -> Result<[u32; N], String> {
        Ok(self.exact(index)?.map(|number| number as u32))
    }
}
