//! The description of the effect model, which `build/describe.rs` generates from the model's
//! declarations and doc comments.

use std::any::Any;

use motes::ron_options;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::form::Edit;
pub use generated::*;

#[allow(dead_code, reason = "only the manual needs the types that have widgets of their own")]
#[allow(unreachable_patterns, reason = "only most of the model's enums are non-exhaustive")]
mod generated {
    use motes::effect;

    #[cfg(test)]
    use super::super::manual_tables::{DefaultTexts, default_texts};
    use super::{Described, Info, Kind, Property};

    include!(concat!(env!("OUT_DIR"), "/model.rs"));
}

/// Describes a type, a variant or a field.
pub struct Info {
    /// Empty for a field of a tuple variant.
    pub name: &'static str,
    /// The doc comment as one paragraph, without its links and its example.
    pub doc: &'static str,
    /// The RON text after `Example:` in the doc comment, or else empty.
    pub example: &'static str,
    /// Whether the field is marked `#[advanced]`.
    pub advanced: bool,
    /// Whether a line of the doc comment starts with `Script option.`
    pub for_scripts: bool,
    pub kind: Kind,
    /// An enum's variants, or the fields of a struct or a variant.
    pub children: &'static [Info],
}

#[derive(PartialEq)]
pub enum Kind {
    Struct,
    Enum,
    Variant,
    Field { rust_type: &'static str, required: bool },
}

impl Info {
    /// The RON text of a new value: the example, or else the value with every default.
    pub fn starting_text(&self) -> String {
        match self.kind {
            _ if !self.example.is_empty() => self.example.into(),
            Kind::Enum => self.children[0].starting_text(),
            Kind::Variant if self.children.is_empty() => self.name.into(),
            Kind::Variant => format!("{}()", self.name),
            _ => "()".into(),
        }
    }

    /// A new value of the type or the variant that this describes.
    pub fn starting_value<T: DeserializeOwned>(&self) -> T {
        let text = self.starting_text();
        ron_options().from_str(&text).unwrap_or_else(|error| {
            panic!("`{}` needs a valid `Example:` in its doc comment: {text}: {error}", self.name)
        })
    }

    pub fn tooltip(&self) -> String {
        self.doc.replace('`', "")
    }
}

/// A struct or an enum of the model whose widgets follow from its description.
pub trait Described: DeserializeOwned {
    const INFO: &'static Info;

    /// The position of the value's variant in its enum, or 0 for a struct.
    fn variant_index(&self) -> usize;

    /// The value's fields, in the order of [`Described::info`]'s children.
    fn fields_mut(&mut self) -> Vec<&mut dyn Property>;

    /// The description of the value's variant, or of the struct.
    fn info(&self) -> &'static Info {
        match Self::INFO.kind {
            Kind::Enum => &Self::INFO.children[self.variant_index()],
            _ => Self::INFO,
        }
    }
}

/// The value of a field, of any type.
pub trait Property: Edit + Any {
    fn equals(&self, other: &dyn Any) -> bool;

    #[cfg(test)]
    fn to_ron(&self) -> String;
}

impl<T: Edit + Any + PartialEq + Serialize> Property for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    #[cfg(test)]
    fn to_ron(&self) -> String {
        let one_line = ron::ser::PrettyConfig::new().compact_structs(true).compact_arrays(true);
        ron_options().to_string_pretty(self, one_line).unwrap()
    }
}
