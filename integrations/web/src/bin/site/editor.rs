//! Runs the editor on a canvas, and lets the page give it files and take an effect to share.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use clap::Parser;
use motes::Gpu;
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;
use winit::application::ApplicationHandler;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::web::EventLoopExtWebSys;
use winit::window::WindowId;

use crate::device::request_gpu;
use crate::host::{self, exception};
use crate::platform::{disk, window};
use crate::view::{App, Recovery, ViewArgs, Workspace};
use crate::{files, output};

#[wasm_bindgen(js_name = addFile)]
pub fn add_file(path: &str, contents: Vec<u8>, modified: f64) {
    disk::add(Path::new(path), contents, modified);
}

#[wasm_bindgen(js_name = forgetFile)]
pub fn forget_file(path: &str) {
    disk::forget(Path::new(path));
}

#[wasm_bindgen(js_name = readFile)]
pub fn read_file(path: &str) -> Option<Vec<u8>> {
    disk::read(Path::new(path)).ok()
}

#[wasm_bindgen]
pub struct Editor(Rc<RefCell<App<'static>>>);

#[wasm_bindgen]
impl Editor {
    /// Opens the effect with this name in the file at `path`, or in the gallery. If that fails, it opens the gallery and shows why.
    pub async fn start(
        canvas: HtmlCanvasElement,
        path: Option<String>,
        name: Option<String>,
    ) -> Result<Editor, JsError> {
        let instance = Gpu::instance();
        let gpu = request_gpu(&instance, None).await.map_err(exception)?;
        host::adopt_device(gpu.device.as_webgpu().cloned().into());
        window::PREPARED.set(Some((canvas, instance, gpu)));

        let args: &ViewArgs = Box::leak(Box::new(ViewArgs::parse_from(["view"])));
        let open = |path: Option<&str>, name| {
            Workspace::new(
                &args.playback.loading,
                path.map(Path::new),
                name,
                Recovery::new(Some(disk::STATE_FOLDER.into())),
            )
        };
        let mut workspace = match open(path.as_deref(), name.as_deref()) {
            Ok(workspace) => workspace,
            Err(error) => {
                let mut gallery = open(None, None).map_err(exception)?;
                gallery.notices.set_load_error(output::describe(&error));
                gallery
            }
        };
        workspace.waits = false;
        let mut app = App::new(args, workspace);
        app.quits_on_error = false;
        let app = Rc::new(RefCell::new(app));
        EventLoop::new()?.spawn_app(PageEvents { app: app.clone(), shown: None });
        Ok(Self(app))
    }

    /// Opens a file or a folder that has been added. An image goes to a texture's slot.
    #[wasm_bindgen(js_name = dropFile)]
    pub fn drop_file(&self, path: &str) {
        self.0.borrow_mut().drop_file(Path::new(path));
    }

    /// Returns the open effect with its edits, and then each file that it uses. Paths are relative to one folder.
    #[wasm_bindgen(js_name = exportFiles, unchecked_return_type = "[string, Uint8Array<ArrayBuffer>][]")]
    pub fn export_files(&self) -> Result<js_sys::Array, JsError> {
        let entry = |(path, contents): &(PathBuf, Vec<u8>)| {
            let path = path.strip_prefix("/").unwrap_or(path).to_string_lossy();
            js_sys::Array::of2(&path.as_ref().into(), &js_sys::Uint8Array::from(&contents[..]))
        };
        Ok(shared_files(&self.0.borrow().workspace).map_err(exception)?.iter().map(entry).collect())
    }
}

fn shared_files(workspace: &Workspace) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let document = &workspace.document;
    let path = document
        .own_file()
        .map_or_else(|| Path::new("/").join(document.file_name("ron")), files::resolve);
    let saved = document.saved_as(&path, workspace.library())?;
    anyhow::ensure!(
        saved.code.is_empty(),
        "save the effect first, so that its code has the attributes' new names"
    );
    // A library that is opened afresh reads only what this effect needs.
    let library = disk::open_empty_library(&files::folder_of(&path), &workspace.loading.options())?;
    library.load_ron(&path, &saved.ron)?;
    let used = library
        .files_read()
        .into_iter()
        .filter_map(|file| Some((files::resolve(&file), disk::read(&file).ok()?)));
    Ok([(path, saved.ron.into_bytes())].into_iter().chain(used).collect())
}

/// Passes the canvas's events to the editor, and tells the page what came of them.
struct PageEvents {
    app: Rc<RefCell<App<'static>>>,
    /// The file and the name that the page was last told of.
    shown: Option<(Option<PathBuf>, String)>,
}

impl PageEvents {
    fn handle(&mut self, event: impl FnOnce(&mut App)) {
        let app = &mut *self.app.borrow_mut();
        event(app);
        app.failure.take().iter().for_each(|error| host::show_failure(&format!("{error:#}")));
        let (file, name) = (&app.workspace.document.file, &app.workspace.document.name);
        if self.shown.as_ref().is_none_or(|shown| (&shown.0, &shown.1) != (file, name)) {
            host::document_changed(file.as_ref().map(|file| file.display().to_string()), name);
            self.shown = Some((file.clone(), name.clone()));
            // A new effect gets its file at once, so that Open lists it in a later visit.
            if let Some((file, text)) = file
                .as_ref()
                .zip(app.workspace.document.text.as_ref())
                .filter(|(file, _)| !files::exists(file))
            {
                _ = disk::write_state(file, text);
            }
        }
    }
}

impl ApplicationHandler for PageEvents {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.handle(|app| app.resumed(events));
    }

    fn new_events(&mut self, events: &ActiveEventLoop, cause: StartCause) {
        self.handle(|app| app.new_events(events, cause));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        self.handle(|app| app.window_event(events, id, event));
    }
}
