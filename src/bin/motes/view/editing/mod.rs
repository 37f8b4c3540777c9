//! The edits that can be made to an effect. They need no window, no GPU and no files.

mod code;
mod counts;
mod document;
mod expressions;
pub mod links;
mod mutes;
pub mod parts;
pub mod poses;
#[cfg(test)]
mod tests;
pub mod tracks;

pub use code::AttributeNames;
pub use counts::PartCounts;
pub use document::Document;
pub use mutes::Mutes;
pub use parts::{List, PartIndex};
