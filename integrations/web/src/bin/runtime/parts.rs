//! Downloads the parts of motes that are not in the first download. `motes-bindgen` makes a module of each function here.

use motes::parts::{self, CodePart};
use wasm_bindgen::prelude::*;
use wasm_split_helpers::{SplitLoaderError, wasm_split};

use crate::values::Result;

/// The parts that a call lacked.
#[wasm_bindgen]
pub struct MissingParts(Vec<CodePart>);

#[wasm_bindgen]
impl MissingParts {
    /// Returns nothing if no call has lacked a part since this was last called.
    pub fn take() -> Option<MissingParts> {
        Some(Self(parts::take_missing())).filter(|missing| !missing.0.is_empty())
    }

    pub async fn download(self) -> Result {
        for part in self.0 {
            match part {
                CodePart::Scripts => link_scripts().await?,
                CodePart::Images => link_images().await?,
                CodePart::Meshes => link_meshes().await?,
                CodePart::Wgsl => link_wgsl().await?,
                CodePart::OldFiles => link_old_files().await?,
            }
        }
        Ok(())
    }
}

#[wasm_split(scripts, fallible)]
fn link_scripts() -> std::result::Result<(), SplitLoaderError> {
    parts::link_scripts();
    Ok(())
}

#[wasm_split(images, fallible)]
fn link_images() -> std::result::Result<(), SplitLoaderError> {
    parts::link_images();
    Ok(())
}

#[wasm_split(meshes, fallible)]
fn link_meshes() -> std::result::Result<(), SplitLoaderError> {
    parts::link_meshes();
    Ok(())
}

#[wasm_split(wgsl, fallible)]
fn link_wgsl() -> std::result::Result<(), SplitLoaderError> {
    parts::link_wgsl();
    Ok(())
}

#[wasm_split(old_files, fallible)]
fn link_old_files() -> std::result::Result<(), SplitLoaderError> {
    parts::link_old_files();
    Ok(())
}
