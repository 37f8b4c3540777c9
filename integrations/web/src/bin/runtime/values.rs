//! Converts JavaScript's values and errors.

use motes::glam::{Mat4, Quat, Vec3, Vec4};
use motes::{Transform, wgpu};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../error.js")]
extern "C" {
    type MotesError;

    #[wasm_bindgen(constructor)]
    fn new(message: &str) -> MotesError;
}

/// What JavaScript catches as a `MotesError`.
pub struct Exception(String);

pub type Result<T = ()> = std::result::Result<T, Exception>;

impl<E: std::fmt::Display> From<E> for Exception {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

impl From<Exception> for JsValue {
    fn from(exception: Exception) -> Self {
        MotesError::new(&exception.0).into()
    }
}

pub fn exactly<const N: usize>(numbers: &[f32]) -> Result<[f32; N]> {
    Ok(numbers
        .try_into()
        .map_err(|_| format!("expected {N} numbers, but there are {}", numbers.len()))?)
}

pub fn vector(numbers: &[f32]) -> Result<Vec3> {
    exactly(numbers).map(Vec3::from)
}

pub fn optional_vector(numbers: Option<Vec<f32>>) -> Result<Option<Vec3>> {
    numbers.as_deref().map(vector).transpose()
}

/// Three numbers are an opaque colour.
pub fn colour(numbers: &[f32]) -> Result<Vec4> {
    vector(numbers).map(|rgb| rgb.extend(1.0)).or_else(|_| exactly(numbers).map(Vec4::from))
}

pub fn rotation(numbers: &[f32]) -> Result<Quat> {
    exactly(numbers).map(Quat::from_array)
}

pub fn matrix(numbers: &[f32]) -> Result<Mat4> {
    Ok(Mat4::from_cols_array(&exactly(numbers)?))
}

/// The numbers are a position, a quaternion and a scale.
pub fn transform(numbers: &[f32]) -> Result<Transform> {
    let numbers = exactly::<10>(numbers)?;
    Ok(Transform {
        translation: vector(&numbers[..3])?,
        rotation: rotation(&numbers[3..7])?,
        scale: vector(&numbers[7..])?,
    })
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "GPUTexture")]
    pub type HostTexture;

    #[wasm_bindgen(method, getter)]
    fn width(this: &HostTexture) -> u32;
    #[wasm_bindgen(method, getter)]
    fn height(this: &HostTexture) -> u32;
    #[wasm_bindgen(method, getter, js_name = depthOrArrayLayers)]
    fn depth_or_array_layers(this: &HostTexture) -> u32;
    #[wasm_bindgen(method, getter, js_name = mipLevelCount)]
    fn mip_level_count(this: &HostTexture) -> u32;
    #[wasm_bindgen(method, getter, js_name = sampleCount)]
    fn sample_count(this: &HostTexture) -> u32;
    #[wasm_bindgen(method, getter)]
    fn dimension(this: &HostTexture) -> String;
    #[wasm_bindgen(method, getter)]
    fn format(this: &HostTexture) -> String;
    #[wasm_bindgen(method, getter)]
    fn usage(this: &HostTexture) -> u32;
}

/// Wraps a texture that JavaScript owns.
pub fn texture(device: &wgpu::Device, texture: HostTexture) -> Result<wgpu::Texture> {
    let (width, height, depth_or_array_layers) =
        (texture.width(), texture.height(), texture.depth_or_array_layers());
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers },
        mip_level_count: texture.mip_level_count(),
        sample_count: texture.sample_count(),
        dimension: if texture.dimension() == "3d" {
            wgpu::TextureDimension::D3
        } else {
            wgpu::TextureDimension::D2
        },
        format: format(&texture.format())?,
        usage: wgpu::TextureUsages::from_bits_truncate(texture.usage()),
        view_formats: &[],
    };
    Ok(device.create_texture_from_webgpu_handle(texture.unchecked_into(), &descriptor, None))
}

pub fn format(name: &str) -> Result<wgpu::TextureFormat> {
    use wgpu::TextureFormat::*;
    Ok(match name {
        "r8unorm" => R8Unorm,
        "r16float" => R16Float,
        "r32float" => R32Float,
        "rgba8unorm" => Rgba8Unorm,
        "rgba8unorm-srgb" => Rgba8UnormSrgb,
        "bgra8unorm" => Bgra8Unorm,
        "bgra8unorm-srgb" => Bgra8UnormSrgb,
        "rgb10a2unorm" => Rgb10a2Unorm,
        "rg11b10ufloat" => Rg11b10Ufloat,
        "rgba16float" => Rgba16Float,
        "rgba32float" => Rgba32Float,
        "depth16unorm" => Depth16Unorm,
        "depth24plus" => Depth24Plus,
        "depth24plus-stencil8" => Depth24PlusStencil8,
        "depth32float" => Depth32Float,
        "depth32float-stencil8" => Depth32FloatStencil8,
        _ => return Err(format!("motes cannot use a texture with the format `{name}`").into()),
    })
}
