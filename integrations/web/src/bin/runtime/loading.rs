//! Loads an effect from files that JavaScript fetches, and builds it.

use std::io;
use std::path::PathBuf;

use motes::{AsyncFiles, Attempt, BuiltEffect, EffectBuilder, LoadOptions, Loaded, Severity};
use wasm_bindgen::prelude::*;

use crate::values::Result;

#[wasm_bindgen(raw_module = "../pause.js")]
extern "C" {
    async fn pause();
}

#[wasm_bindgen]
pub struct Files {
    files: AsyncFiles,
    listing: Vec<PathBuf>,
    loaded: Option<Loaded>,
}

#[wasm_bindgen]
impl Files {
    #[wasm_bindgen(constructor)]
    pub fn new(script: &str, listing: Vec<String>) -> Files {
        Self {
            files: AsyncFiles::new(script),
            listing: listing.into_iter().map(PathBuf::from).collect(),
            loaded: None,
        }
    }

    /// With no `contents`, there is no such file.
    pub fn supply(&mut self, path: &str, contents: Option<Vec<u8>>) {
        self.files.supply(path, contents.ok_or(io::ErrorKind::NotFound.into()));
    }

    /// Returns the files that are still needed. With none, the effect has loaded.
    pub fn attempt(&mut self, system: Option<String>) -> Result<Vec<String>> {
        loop {
            match self
                .files
                .attempt(&LoadOptions::default(), |library| library.load(system.as_deref()))?
            {
                Attempt::NeedsListing => self.files.supply_listing(self.listing.clone()),
                Attempt::NeedsFiles(paths) => {
                    return Ok(paths.iter().map(|path| path.display().to_string()).collect());
                }
                Attempt::Done(loaded) => {
                    self.loaded = Some(loaded?);
                    return Ok(Vec::new());
                }
            }
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        let all = self.loaded.iter().flat_map(|loaded| &loaded.diagnostics);
        all.filter(|diagnostic| diagnostic.severity > Severity::Note)
            .map(ToString::to_string)
            .collect()
    }

    pub fn name(&self) -> String {
        self.loaded.as_ref().map(|loaded| loaded.effect.name.clone()).unwrap_or_default()
    }

    /// Has an array for each template: its name, and then those of its triggers.
    #[wasm_bindgen(unchecked_return_type = "string[][]")]
    pub fn templates(&self) -> js_sys::Array {
        let names = |template: &motes::effect::Template| {
            let triggers = template.triggers.iter().map(|trigger| &trigger.name);
            js_sys::Array::from_iter(
                [&template.name].into_iter().chain(triggers).map(JsValue::from),
            )
        };
        self.loaded.iter().flat_map(|loaded| &loaded.effect.templates).map(names).collect()
    }
}

#[wasm_bindgen]
pub struct Builder(pub(crate) EffectBuilder);

#[wasm_bindgen]
pub struct Built(pub(crate) BuiltEffect);

#[wasm_bindgen]
impl Builder {
    pub async fn build(self, files: Files) -> Result<Built> {
        let effect = files.loaded.ok_or("the effect has not loaded")?.effect;
        Ok(Built(self.0.build_with_pauses(&effect, pause).await?))
    }
}
