//! Declares the model's structs.

/// Declares a public struct with a default beside each field. A file may leave any field out, an
/// unknown field is an error, and fields that have their defaults are not written.
///
/// `#[advanced]` after a field's doc comment puts the field behind "more…" in the inspector.
macro_rules! record {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident $([$tag:ident: $tag_type:ty])? {
            $($(#[doc = $doc:literal])* $(#[advanced])? $field:ident: $type:ty = $default:expr,)*
        }
    ) => {
        #[derive(Clone, Debug, PartialEq, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        $(#[$attribute])*
        $visibility struct $name {
            $(pub(crate) $tag: $tag_type,)?
            $($(#[doc = $doc])* pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($tag: Default::default(),)? $($field: $default,)* }
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeStruct;
                let default = <Self as Default>::default();
                let count = 0 $(+ [stringify!($tag)].len())?
                    $(+ usize::from(self.$field != default.$field))*;
                let mut record = serializer.serialize_struct(stringify!($name), count)?;
                $(record.serialize_field(stringify!($tag), &self.$tag)?;)?
                $(if self.$field != default.$field {
                    record.serialize_field(stringify!($field), &self.$field)?;
                })*
                record.end()
            }
        }
    };
}
pub(super) use record;

/// A default for a field of an enum's variant, which serde can take only from a function.
pub(super) fn one<T: From<f32>>() -> T {
    1.0.into()
}

pub(super) fn yes() -> bool {
    true
}
