//! Declares a struct once, for Rust and for WGSL.

use std::fmt::Write;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Quat, UVec2, UVec3, UVec4, Vec2, Vec3, Vec4};

/// Declares a `repr(C)` struct, and the WGSL struct of the same name. The fields must be in an order that gives them
/// the same offsets in both languages, which a test checks.
macro_rules! gpu_struct {
    (
        $(#[$attribute:meta])*
        struct $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty,)* }
    ) => {
        $(#[$attribute])*
        #[repr(C)]
        #[derive(Clone, Copy, Debug)]
        pub(crate) struct $name { $($(#[$doc])* pub $field: $type,)* }

        impl $crate::abi::WgslType for $name {
            fn wgsl_name() -> String {
                stringify!($name).into()
            }
        }

        impl $name {
            pub(crate) const LAYOUT: $crate::abi::StructLayout = $crate::abi::StructLayout {
                name: stringify!($name),
                size: size_of::<$name>(),
                fields: &[$((
                    stringify!($field),
                    std::mem::offset_of!($name, $field),
                    <$type as $crate::abi::WgslType>::wgsl_name,
                )),*],
            };
        }
    };
}
pub(crate) use gpu_struct;

/// A field's name, its offset in bytes, and a function that returns its WGSL type.
type FieldLayout = (&'static str, usize, fn() -> String);

pub(crate) struct StructLayout {
    pub name: &'static str,
    #[cfg_attr(not(test), expect(dead_code, reason = "a test compares it with naga's"))]
    pub size: usize,
    pub fields: &'static [FieldLayout],
}

impl StructLayout {
    pub(super) fn declaration(&self) -> String {
        let mut text = format!("struct {} {{\n", self.name);
        for (name, _, wgsl_name) in self.fields {
            _ = writeln!(text, "    {name}: {},", wgsl_name());
        }
        text + "}\n"
    }
}

/// A Rust type that has the same bytes as a WGSL one.
pub(crate) trait WgslType {
    fn wgsl_name() -> String;
}

/// A `u32` that shaders change with atomic operations.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct Atomic(pub u32);

macro_rules! wgsl_types {
    ($($type:ty => $name:literal),* $(,)?) => {
        $(impl WgslType for $type {
            fn wgsl_name() -> String {
                $name.into()
            }
        })*
    };
}

wgsl_types! {
    u32 => "u32", f32 => "f32", Atomic => "atomic<u32>", u64 => "vec2u", UVec2 => "vec2u", UVec3 => "vec3u", UVec4 => "vec4u",
    Vec2 => "vec2f", Vec3 => "vec3f", Vec4 => "vec4f", Quat => "vec4f", Mat4 => "mat4x4f",
    super::SpawnTint => "vec2u", super::CurveKind => "u32", super::EmissionMode => "u32",
    super::TriggerScope => "u32", super::CompareOp => "u32", super::ActionKind => "u32", super::FollowKind => "u32",
    super::Listing => "u32", super::Placing => "u32",
}

impl<T: WgslType, const N: usize> WgslType for [T; N] {
    fn wgsl_name() -> String {
        format!("array<{}, {N}>", T::wgsl_name())
    }
}
