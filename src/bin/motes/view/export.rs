//! Exports an animation or a flipbook. A child process runs `motes render` or `motes bake`, so the window plays on, and a
//! cancelled export leaves no partial file.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use motes::Transform;

use super::{preview::Preview, workspace::Workspace};
use crate::files::{self, InputFiles};
use crate::output::{PROGRESS_PREFIX, PROGRESS_VARIABLE};
use crate::platform::Job;

#[derive(Clone, Copy)]
pub struct ExportSettings {
    pub is_flipbook: bool,
    /// The pixels of a frame, or of a flipbook's cell.
    pub size: [u32; 2],
    pub seconds: f32,
    pub fps: u32,
    pub grid: [u32; 2],
    pub loops: bool,
}

pub struct Export {
    child: Child,
    pub path: PathBuf,
    /// The bits of the share that is done.
    share: Arc<AtomicU32>,
    /// What the child prints: its messages, and a flipbook's effect.
    messages: Job<String>,
    printed: Job<String>,
    /// Holds the edited effect while the child reads it.
    _folder: tempfile::TempDir,
}

/// Where the effect that plays a flipbook is saved.
pub fn flipbook_effect_path(sheet: &Path) -> PathBuf {
    sheet
        .with_file_name(format!("{}-flipbook.ron", sheet.file_stem().unwrap_or_default().display()))
}

impl Export {
    /// An animation has the preview's camera, stage and path. A flipbook is fitted to its cells.
    pub fn start(
        settings: ExportSettings,
        path: PathBuf,
        workspace: &Workspace,
        preview: &Preview,
    ) -> Result<Self> {
        let ExportSettings {
            is_flipbook,
            size: [width, height],
            seconds,
            fps,
            grid: [columns, rows],
            loops,
        } = settings;
        let outputs =
            is_flipbook.then(|| flipbook_effect_path(&path)).into_iter().chain([path.clone()]);
        outputs.into_iter().try_for_each(|path| files::check_output(&path, &workspace.inputs()))?;
        let folder = tempfile::tempdir()?;
        let source = folder.path().join("effect.ron");
        let mut effect = workspace.document.relocated(&source, workspace.library())?.effect;
        for (file, wgsl) in workspace.document.renamed_code(&mut effect, &source) {
            std::fs::write(file, wgsl)?;
        }
        // As in the window, a parameter of `--set` that this effect lacks is passed over.
        _ = preview.args.playback.set_parameters(&mut [&mut effect]);
        std::fs::write(&source, effect.to_ron()?)?;

        let mut flags =
            format!("--size={width}x{height} --duration={seconds} --seed={}", preview.player.seed);
        if is_flipbook {
            flags += &format!(" --grid={columns}x{rows}{}", if loops { " --loop" } else { "" });
        } else {
            let placement = &preview.player.placement;
            let Transform { translation, rotation, scale } = placement.transform;
            let (axis, angle) = rotation.to_axis_angle();
            let [eye, target, position, axis, scale, velocity] = [
                preview.orbit.eye(),
                preview.orbit.target,
                translation,
                axis,
                scale,
                placement.velocity,
            ]
            .map(|p| format!("{},{},{}", p.x, p.y, p.z));
            flags += &format!(
                " --node-position={position} --node-rotation={},{axis}",
                angle.to_degrees()
            );
            flags += &format!(" --node-scale={scale} --node-velocity={velocity}");
            flags += &format!(" --stage-scale={}", preview.args.staging.stage_scale);
            flags += &format!(
                " --fps={fps} --eye={eye} --target={target} --stage={}",
                flag_value(preview.stage)
            );
            flags += if preview.bloom { " --bloom" } else { "" };
            if let Some(shape) = placement.path {
                flags +=
                    &format!(" --path={} --path-size={}", flag_value(shape), placement.path_size);
            }
        }
        let mut command = Command::new(std::env::current_exe()?);
        command
            .arg(if is_flipbook { "bake" } else { "render" })
            .arg(source)
            .arg("--output")
            .arg(&path)
            .args(flags.split(' '));
        let mut child = command
            .env(PROGRESS_VARIABLE, "1")
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;

        let (mut stdout, stderr) =
            child.stdout.take().zip(child.stderr.take()).context("the export has no output")?;
        let share = Arc::new(AtomicU32::new(0));
        let reported = share.clone();
        let message =
            move |line: String| match line.strip_prefix(PROGRESS_PREFIX).map(str::parse::<f32>) {
                Some(Ok(share)) => {
                    reported.store(share.to_bits(), Ordering::Relaxed);
                    String::new()
                }
                _ => line + "\n",
            };
        let messages = Job::start(move || {
            BufReader::new(stderr).lines().map_while(Result::ok).map(message).collect()
        });
        let printed =
            Job::start(move || std::io::read_to_string(stdout.by_ref()).unwrap_or_default());
        Ok(Self { child, path, share, messages, printed, _folder: folder })
    }

    pub fn share(&self) -> f32 {
        f32::from_bits(self.share.load(Ordering::Relaxed))
    }

    /// Returns whether the export has ended.
    pub fn finish(&mut self, inputs: impl FnOnce() -> InputFiles) -> Result<bool> {
        let Some(status) = self.child.try_wait()? else { return Ok(false) };
        if !status.success() {
            let messages = self.messages.take(true).unwrap_or_default();
            bail!("the export failed: {}", messages.trim().trim_start_matches("error: "));
        }
        if let Some(effect) = self.printed.take(true).filter(|effect| !effect.is_empty()) {
            files::write(&flipbook_effect_path(&self.path), &inputs(), |file| {
                Ok(file.write_all(effect.as_bytes())?)
            })?;
        }
        Ok(true)
    }
}

impl Drop for Export {
    /// Cancels an export that is still running.
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn flag_value(value: impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}
