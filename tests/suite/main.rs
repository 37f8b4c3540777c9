//! Every test that needs only this repository. They are one binary, so that they share a device.

mod cli;
mod conformance;
mod diagnostics;
mod drawing;
mod explosion;
mod grammar;
mod instances;
mod limits;
mod materials;
mod ogre;
mod ogre_cases;
mod resources;
mod support;
mod universe;
