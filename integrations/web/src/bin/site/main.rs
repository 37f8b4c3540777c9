//! The site's WebAssembly: the editor, the conformance suite and the benchmarks, from the code of the `motes` command.

mod editor;
mod host;
mod platform;
mod suites;

/// The site uses only a part of each of these.
#[path = "../../../../../src/bin/motes"]
#[allow(dead_code, unused_imports)]
mod command {
    pub mod args;
    pub mod auto_frame;
    pub mod bench;
    pub mod device;
    pub mod files;
    pub mod framebuffer;
    pub mod output;
    pub mod placement;
    pub mod player;
    pub mod relocate;
    #[path = "conform/report.rs"]
    pub mod report;
    pub mod stage;
    pub mod view;
}

use command::*;
use motes::parts;

fn main() {
    console_error_panic_hook::set_once();
    // The site shares the runtime's build of motes, but is one download.
    parts::link_scripts();
    parts::link_images();
    parts::link_meshes();
    parts::link_wgsl();
    parts::link_old_files();
}
