//! File formats: `.ron` effects, Ogre and Particle Universe scripts, images and meshes.
//!
//! `source` and `report` hold a file's text and the messages about it. `assets` finds and decodes images and meshes.
//! `script` and `ron` read effects, and `cache` loads what those effects name. Each imports only from those before it.

pub(crate) mod assets;
pub(crate) mod cache;
pub(crate) mod report;
pub(crate) mod ron;
pub(crate) mod script;
pub(crate) mod source;
