//! What the page does for the editor. `site/host.ts` has these.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../host.ts")]
extern "C" {
    /// Keeps a file for the next visit. With no `contents`, it is forgotten. `modified` is in milliseconds since 1970.
    #[wasm_bindgen(js_name = storeFile)]
    pub fn store_file(path: &str, contents: Option<Vec<u8>>, modified: f64);

    pub fn download(name: &str, contents: Vec<u8>);

    /// Has the device build motes' pipelines in the background.
    #[wasm_bindgen(js_name = adoptDevice)]
    pub fn adopt_device(device: JsValue);

    /// Waits for the pipelines that are being built.
    #[wasm_bindgen(js_name = finishPipelines)]
    pub async fn finish_pipelines();

    /// Lets the page draw and take input.
    pub async fn pause();

    /// Tells the page which effect is open. One of the gallery has no path.
    #[wasm_bindgen(js_name = documentChanged)]
    pub fn document_changed(path: Option<String>, name: &str);

    #[wasm_bindgen(js_name = showFailure)]
    pub fn show_failure(message: &str);
}

pub fn exception(error: impl Into<anyhow::Error>) -> JsError {
    JsError::new(crate::output::describe(&error.into()).trim_start_matches("error: "))
}
