//! The real window, on a display of its own, with xdotool for a user.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use super::*;

/// Three squares that stand still, in a colour that nothing else in the window has.
const EFFECT: &str = r#"// A comment.
(
    version: 2,
    templates: [(life: 1000, speed: 0, colour: (1, 0, 1), renderers: [Billboard(material: (passes: [(blend: (source: One, target: Zero))]))])],
    emitters: [(emission: Burst(3), shape: Dial(step: 120))],
)"#;
const MAGENTA: [u8; 3] = [255, 0, 255];
const CYAN: [u8; 3] = [0, 255, 255];

struct Desktop {
    _server: Running,
    name: String,
    folder: tempfile::TempDir,
}

impl Desktop {
    fn new() -> Self {
        let (folder, mut server) = (tempfile::tempdir().unwrap(), Command::new("Xvfb"));
        server
            .args("-displayfd 1 -screen 0 1000x600x24 -nolisten tcp -noreset -fbdir".split(' '))
            .arg(folder.path());
        let mut server = Running(
            server
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()
                .expect("`scripts/test` installs Xvfb"),
        );
        let number =
            BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { _server: server, name: format!(":{number}"), folder }
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .env("XDG_STATE_HOME", self.folder.path())
            .env("DISPLAY", &self.name)
            .env_remove("WAYLAND_DISPLAY");
        command
    }

    /// Does something to the window, and returns what xdotool prints.
    fn act(&self, action: &str) -> String {
        finish(self.command("xdotool"), Path::new("."), &format!("search --name ^motes: {action}"))
            .stdout
    }

    fn press(&self, key: &str) {
        self.act("windowfocus --sync");
        finish(self.command("xdotool"), Path::new("."), &format!("key {key}"));
    }

    #[track_caller]
    fn await_title(&self, end: &str) {
        wait_for(end, || self.act("getwindowname").trim().ends_with(end).then_some(()));
    }

    /// Pixels of a colour on the screen. Xvfb keeps that as an XWD file, which ends in rows of BGRX.
    fn count(&self, [r, g, b]: [u8; 3]) -> usize {
        let file = fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        file.rchunks(4).take(1000 * 600).filter(|pixel| pixel[..3] == [b, g, r]).count()
    }

    /// Waits until the count of a colour is above 0, is the same twice running, and passes `is_right`.
    #[track_caller]
    fn await_colour(&self, colour: [u8; 3], is_right: impl Fn(usize) -> bool) -> usize {
        let mut last = 0;
        wait_for("the particles", || {
            let now = self.count(colour);
            (std::mem::replace(&mut last, now) == now && now > 0 && is_right(now)).then_some(now)
        })
    }
}

#[test]
fn the_window_plays_resizes_reloads_and_quits() {
    let (desktop, folder) = (Desktop::new(), tempfile::tempdir().unwrap());
    let (file, log) = (folder.path().join("a.ron"), folder.path().join("log"));
    fs::write(&file, EFFECT).unwrap();
    let mut command = desktop.command(MOTES);
    command.args(["view", "--size", "960x540"]).arg(&file).stderr(fs::File::create(&log).unwrap());
    let mut viewer = Running(command.current_dir(folder.path()).spawn().unwrap());
    desktop.await_title("a (3 particles)");
    let full = desktop.await_colour(MAGENTA, |count| count > 2000);

    desktop.act("windowsize %1 420 300");
    desktop.await_colour(MAGENTA, |count| count < full / 2);
    // X has no window of no area. These are the nearest: one pixel, and a window that is not on the screen.
    for action in ["windowsize %1 1 1", "windowsize %1 900 1", "windowunmap"] {
        desktop.act(action);
        std::thread::sleep(std::time::Duration::from_millis(300));
    }
    desktop.act("windowmap --sync %1 windowsize %1 960 540");
    desktop.await_colour(MAGENTA, |count| count == full);

    // The camera stays where the user has put it, so the new colour covers as many pixels as the old.
    desktop.act("mousemove --window %1 300 100 click 5 click 5 mousemove 999 599");
    desktop.await_colour(MAGENTA, |count| count < full);
    desktop.press("space");
    desktop.await_title("(3 particles, paused)");
    std::thread::sleep(std::time::Duration::from_millis(1500));
    let zoomed = desktop.await_colour(MAGENTA, |count| count < full);
    fs::write(&file, EFFECT.replace("(1, 0, 1)", "(0, 1, 1)")).unwrap();
    desktop.await_colour(CYAN, |count| count == zoomed);

    fs::write(&file, EFFECT.replace("emitters", "emiters")).unwrap();
    desktop.await_title("(3 particles, paused, has errors)");
    assert!(fs::read_to_string(&log).unwrap().contains("a.ron:5:5") && desktop.count(CYAN) > 0);
    fs::write(&file, EFFECT.replace("Burst(3)", "Burst(2)")).unwrap();
    desktop.await_title("(2 particles, paused)");

    // Undoing the reload is an edit, so quitting asks first.
    desktop.press("ctrl+z");
    desktop.await_title("(3 particles, paused, edited)");
    let undimmed = desktop.await_colour(CYAN, |_| true);
    desktop.press("ctrl+q");
    wait_for("a dialog to dim the window", || (desktop.count(CYAN) == 0).then_some(()));
    desktop.press("Escape");
    desktop.await_colour(CYAN, |count| count == undimmed);
    desktop.press("ctrl+s");
    desktop.await_title("(3 particles, paused)");
    assert_eq!(fs::read_to_string(&file).unwrap(), EFFECT.replace("(1, 0, 1)", "(0, 1, 1)"));

    desktop.press("ctrl+e");
    wait_for("a dialog to dim the window", || (desktop.count(CYAN) == 0).then_some(()));
    desktop.press("Return");
    let exported = wait_for("the export", || image::open(folder.path().join("a.gif")).ok());
    assert_eq!(exported.into_rgba8().dimensions(), (640, 480));
    // The file appears just before the export ends, and until then quitting asks first.
    let status = wait_for("the end", || {
        ["ctrl+q", "Escape"].into_iter().for_each(|key| desktop.press(key));
        viewer.0.try_wait().unwrap()
    });
    assert!(status.success());
    assert!(!fs::read_to_string(&log).unwrap().contains("panicked"));
}

#[test]
fn with_no_file_it_shows_the_explosion() {
    let _turn = explosion_turn();
    let (desktop, folder) = (Desktop::new(), tempfile::tempdir().unwrap());
    let done = finish(
        desktop.command(MOTES),
        folder.path(),
        "view --size 320x240 --frames 20 --screenshot shot.png",
    );
    assert_eq!(done.status, 0, "{}", done.stderr);
    let shot = image::open(folder.path().join("shot.png")).unwrap().into_rgba8();
    assert!(shot.dimensions() == (320, 240) && fiery_pixels(&shot) > 400);

    // Without `--frames`, the window draws its stage while the effect is still being built.
    let mut viewer =
        Running(desktop.command(MOTES).args(["view", "--size", "320x240"]).spawn().unwrap());
    wait_for("the explosion to play", || {
        assert_eq!(viewer.0.try_wait().unwrap(), None);
        let title = desktop.act("getwindowname");
        (title.contains("explosion (") && !title.contains("(0 particles")).then_some(())
    });
}
