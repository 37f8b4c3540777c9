//! Every test that needs only this repository. They are one binary, so that they share a device.

mod appearance;
mod cli;
mod colliders;
mod conformance;
mod diagnostics;
mod drawing;
mod emission;
mod explosion;
mod fields;
mod gallery;
mod grammar;
mod instances;
mod limits;
mod materials;
mod native;
mod ogre;
mod ogre_cases;
mod resources;
mod shapes;
mod support;
mod trails;
mod universe;
mod universe_motion;
