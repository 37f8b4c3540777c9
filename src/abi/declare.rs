//! Structs that Rust and WGSL share.

/// Declares a `repr(C)` struct that has a namesake in WGSL. It lists its fields' offsets, which
/// a test compares with naga's.
macro_rules! gpu_struct {
    (
        $(#[$attribute:meta])*
        struct $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty,)* }
    ) => {
        $(#[$attribute])*
        #[repr(C)]
        #[derive(Clone, Copy, Debug)]
        pub(crate) struct $name { $($(#[$doc])* pub $field: $type,)* }

        #[cfg(test)]
        impl $name {
            pub(crate) const LAYOUT: $crate::abi::StructLayout = $crate::abi::StructLayout {
                name: stringify!($name),
                size: size_of::<$name>(),
                fields: &[$((stringify!($field), std::mem::offset_of!($name, $field))),*],
            };
        }
    };
}
pub(crate) use gpu_struct;

#[cfg(test)]
pub(crate) struct StructLayout {
    pub name: &'static str,
    pub size: usize,
    pub fields: &'static [(&'static str, usize)],
}
