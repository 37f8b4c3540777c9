//! Arithmetic, hashing, vectors and colour. Each file but `colour.rs` has a twin in `shaders/math`.

mod colour;
mod exact;
mod random;
mod vector;

pub(crate) use colour::*;
pub(crate) use exact::*;
pub(crate) use random::*;
pub(crate) use vector::*;
