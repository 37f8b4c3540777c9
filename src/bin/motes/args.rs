//! Flags that several commands share, and the parsers of their values.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ValueEnum;
use motes::effect::Clock;
use motes::glam::{Quat, Vec3};
use motes::{
    Camera, Effect, Library, LoadError, LoadOptions, Resolution, Severity, Splats, Transform,
    limits,
};

use crate::placement::{PathShape, Placement};
use crate::{files::InputFiles, output, platform::disk};

/// A command line that parses, but cannot be carried out. It gives exit status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UsageError(pub String);

/// The flags that decide how scripts are loaded.
#[derive(Clone, clap::Args)]
pub struct LoadArgs {
    /// A folder, zip archive or resources.cfg to search for materials, textures, meshes and
    /// imports; may be repeated
    #[arg(long, value_name = "DIR")]
    resources: Vec<PathBuf>,
    /// What the Colour and Scale curves of a .pu script run on [default: life, unless a colour
    /// key is beyond 1]
    #[arg(long, value_name = "CLOCK")]
    curve_clock: Option<CurveClock>,
}

#[derive(Clone, Copy, ValueEnum)]
enum CurveClock {
    Life,
    System,
}

/// A system's name, and its effect unless it has errors.
type NamedEffect = (String, Option<Effect>);

impl LoadArgs {
    /// Opens a file or a folder, or with no path the built-in effects.
    pub fn open(&self, path: Option<&Path>) -> Result<Library, LoadError> {
        path.map_or_else(
            || Ok(Library::builtin()),
            |path| disk::open_library(path, &self.options()),
        )
    }

    pub fn options(&self) -> LoadOptions {
        let mut options = LoadOptions::default();
        options.resources.clone_from(&self.resources);
        options.curve_clock = self.curve_clock.map(|clock| match clock {
            CurveClock::Life => Clock::Life,
            CurveClock::System => Clock::System,
        });
        options
    }

    /// Loads every system. A broken file with no recognisable system is listed under its path. Warnings are not
    /// printed: `motes check` does that.
    pub fn all(
        &self,
        path: Option<&Path>,
        print_errors: bool,
    ) -> Result<(Vec<NamedEffect>, InputFiles)> {
        let (library, mut all) = (self.open(path)?, Vec::new());
        for mut file in library.check() {
            file.diagnostics.retain(|diagnostic| diagnostic.severity == Severity::Error);
            if print_errors {
                output::diagnostics(&file.diagnostics);
            }
            if file.systems.is_empty() && !file.diagnostics.is_empty() {
                all.push((file.path.display().to_string(), None));
            }
            all.extend(file.systems);
        }
        Ok((all, InputFiles::of(&library, path)))
    }
}

/// The flags that decide which system is played, and how.
#[derive(Clone, clap::Args)]
pub struct PlaybackArgs {
    /// Which system; optional when there is only one
    #[arg(long, value_name = "NAME")]
    pub system: Option<String>,
    #[command(flatten)]
    pub loading: LoadArgs,
    /// Decides every random number
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u32,
    /// A parameter's value: a number, x,y,z or r,g,b,a; may be repeated
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = setting)]
    settings: Vec<(String, Vec<f32>)>,
    /// Where the instance stands
    #[arg(long, value_name = "x,y,z", value_parser = vector, allow_hyphen_values = true)]
    node_position: Option<Vec3>,
    /// How it is turned: degrees about an axis
    #[arg(long, value_name = "DEG,x,y,z", value_parser = rotation, allow_hyphen_values = true)]
    node_rotation: Option<Quat>,
    /// How it is scaled
    #[arg(long, value_name = "x,y,z", value_parser = vector, allow_hyphen_values = true)]
    node_scale: Option<Vec3>,
    /// How it moves before each frame, in units per second
    #[arg(long, value_name = "x,y,z", value_parser = vector, allow_hyphen_values = true)]
    node_velocity: Option<Vec3>,
    /// A path that it follows besides, once in two seconds
    #[arg(long = "path", value_name = "PATH")]
    path_shape: Option<PathShape>,
    /// The radius of the circle, or half the length of the line
    #[arg(long, value_name = "R", default_value_t = 2.0, value_parser = number_in(0.0, 1e6))]
    path_size: f32,
}

impl PlaybackArgs {
    /// Loads the system and prints its warnings. With no path, it loads the built-in explosion.
    pub fn effect(&self, path: Option<&Path>) -> Result<(Effect, InputFiles)> {
        let name = self.system.as_deref().or(path.is_none().then_some("explosion"));
        let library = self.loading.open(path)?;
        let mut loaded = library.load(name)?;
        output::diagnostics(&loaded.diagnostics);
        self.set_parameters(&mut [&mut loaded.effect])?;
        Ok((loaded.effect, InputFiles::of(&library, path)))
    }

    /// Applies each `--set` to those of `effects` that have its parameter. It is an error if none has, but the other
    /// settings still apply.
    pub fn set_parameters(&self, effects: &mut [&mut Effect]) -> Result<(), UsageError> {
        let set = |(name, numbers): &(String, Vec<f32>)| {
            let results: Vec<_> =
                effects.iter_mut().map(|effect| effect.set_default(name, numbers)).collect();
            let is_known = results.iter().any(Result::is_ok);
            let mut errors = results.into_iter().filter_map(Result::err);
            let error = errors
                .find(|error| !(is_known && matches!(error, motes::Error::UnknownName { .. })));
            error.map_or(Ok(()), |error| Err(UsageError(format!("--set {name}: {error}"))))
        };
        let results: Vec<_> = self.settings.iter().map(set).collect();
        results.into_iter().collect()
    }

    pub fn placement(&self) -> Placement {
        self.placement_or(Placement::default())
    }

    /// `default`, overridden by any `--node-*` flags.
    pub fn placement_or(&self, default: Placement) -> Placement {
        let transform = Transform {
            translation: self.node_position.unwrap_or(default.transform.translation),
            rotation: self.node_rotation.unwrap_or(default.transform.rotation),
            scale: self.node_scale.unwrap_or(default.transform.scale),
        };
        Placement {
            transform,
            velocity: self.node_velocity.unwrap_or(default.velocity),
            path: self.path_shape,
            path_size: self.path_size,
            seconds: 0.0,
        }
    }
}

/// The flags that place the camera, whose vertical field of view is 45°.
#[derive(clap::Args)]
pub struct CameraArgs {
    /// Where the camera is [default: where it frames the effect]
    #[arg(long, value_name = "x,y,z", value_parser = vector, allow_hyphen_values = true)]
    pub eye: Option<Vec3>,
    /// What it looks at [default: the middle of the effect]
    #[arg(long, value_name = "x,y,z", value_parser = vector, allow_hyphen_values = true)]
    pub target: Option<Vec3>,
}

impl CameraArgs {
    /// The eye and the target. `frame` is called only if a flag is missing, since it is slow.
    pub fn place(&self, frame: impl FnOnce() -> Result<(Vec3, Vec3)>) -> Result<(Vec3, Vec3)> {
        let (eye, target) = match (self.eye, self.target) {
            (Some(eye), Some(target)) => (eye, target),
            (eye, target) => {
                frame().map(|framed| (eye.unwrap_or(framed.0), target.unwrap_or(framed.1)))?
            }
        };
        if eye == target {
            return Err(UsageError("--eye and --target are the same point".into()).into());
        }
        Ok((eye, target))
    }

    pub fn camera(
        &self,
        size: [u32; 2],
        frame: impl FnOnce() -> Result<(Vec3, Vec3)>,
    ) -> Result<Camera> {
        self.place(frame).map(|(eye, target)| Camera::look_at(eye, target, size))
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum BackendChoice {
    Gpu,
    Cpu,
}

#[derive(clap::Args)]
pub struct DrawingArgs {
    /// Whether small additive particles are added up in a compute pass
    #[arg(long, default_value = "auto")]
    splat: SplatChoice,
    /// The resolution at which large soft particles are drawn
    #[arg(long, default_value = "full")]
    resolution: ResolutionChoice,
}

impl DrawingArgs {
    pub fn splats(&self) -> Splats {
        match self.splat {
            SplatChoice::Auto => Splats::Auto,
            SplatChoice::On => Splats::Always,
            SplatChoice::Off => Splats::Never,
        }
    }

    pub fn resolution(&self) -> Resolution {
        match self.resolution {
            ResolutionChoice::Full => Resolution::Full,
            ResolutionChoice::Half => Resolution::Half,
            ResolutionChoice::Quarter => Resolution::Quarter,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum ResolutionChoice {
    Full,
    Half,
    Quarter,
}

#[derive(Clone, Copy, ValueEnum)]
enum SplatChoice {
    /// Where they are many
    Auto,
    /// Even where they are few, and up to a larger size
    On,
    /// All are drawn as quads
    Off,
}

fn number_list(text: &str) -> Result<Vec<f32>, String> {
    let parse = |item: &str| {
        let number = item.trim().parse().ok().filter(|n: &f32| n.abs() <= limits::MAGNITUDE);
        number.ok_or(format!("`{item}` is not a number within ±{:e}", limits::MAGNITUDE))
    };
    text.split(',').map(parse).collect()
}

fn setting(text: &str) -> Result<(String, Vec<f32>), String> {
    let (name, value) =
        text.rsplit_once('=').ok_or("expected a name, `=` and a value, such as heat=2")?;
    Ok((
        name.trim().into(),
        number_list(value.trim().trim_start_matches('(').trim_end_matches(')'))?,
    ))
}

pub fn numbers<const N: usize>(text: &str) -> Result<[f32; N], String> {
    number_list(text)?.try_into().map_err(|_| match N {
        1 => "expected one number, with a point for its decimals".into(),
        _ => format!("expected {N} numbers with commas between them"),
    })
}

fn vector(text: &str) -> Result<Vec3, String> {
    numbers(text).map(Vec3::from)
}

fn rotation(text: &str) -> Result<Quat, String> {
    let [degrees, x, y, z] = numbers(text)?;
    match Vec3::new(x, y, z).try_normalize() {
        Some(axis) => Ok(Quat::from_axis_angle(axis, degrees.to_radians())),
        None if degrees == 0.0 => Ok(Quat::IDENTITY),
        None => Err("the axis is zero".into()),
    }
}

pub fn number_in(least: f32, most: f32) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| match numbers(text)? {
        [number] if (least..=most).contains(&number) => Ok(number),
        _ => Err(format!("expected a number from {least} to {most}")),
    }
}

pub fn size(text: &str) -> Result<[u32; 2], String> {
    let side =
        |side: &str| side.parse().ok().filter(|side| (1..=limits::IMAGE_SIDE).contains(side));
    let sides = text.split_once(['x', 'X']).and_then(|(w, h)| Some([side(w)?, side(h)?]));
    sides.ok_or(format!(
        "expected two whole numbers such as 64x48, each from 1 to {}",
        limits::IMAGE_SIDE
    ))
}
