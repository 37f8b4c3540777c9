//! Flags that several commands share, and the parsers of their values.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ValueEnum;
use motes::effect::Clock;
use motes::glam::{Quat, Vec3};
use motes::{Camera, Effect, Library, LoadError, LoadOptions, Severity, Splats, Transform, limits};

use crate::{files::Inputs, output};

/// A command line that parses but makes no sense.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

/// How scripts are read.
#[derive(clap::Args)]
pub struct Loading {
    /// A folder to search for materials, textures and imports; may be repeated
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

impl Loading {
    /// With no path, the built-in effects.
    pub fn open(&self, path: Option<&Path>) -> Result<Library, LoadError> {
        let mut options = LoadOptions::default();
        options.resources.clone_from(&self.resources);
        options.curve_clock = self.curve_clock.map(|clock| match clock {
            CurveClock::Life => Clock::Life,
            CurveClock::System => Clock::System,
        });
        path.map_or_else(|| Ok(Library::builtin()), |path| Library::open_with(path, &options))
    }

    /// Every system by its name, with its effect unless it has errors. A file in which no system can be made out
    /// stands for itself. Warnings are for `motes check` to give.
    pub fn all(&self, path: Option<&Path>, say_errors: bool) -> Result<(Vec<NamedEffect>, Inputs)> {
        let (library, mut all) = (self.open(path)?, Vec::new());
        for mut file in library.check() {
            file.diagnostics.retain(|diagnostic| diagnostic.severity == Severity::Error);
            if say_errors {
                output::diagnostics(&file.diagnostics);
            }
            if file.systems.is_empty() && !file.diagnostics.is_empty() {
                all.push((file.path.display().to_string(), None));
            }
            all.extend(file.systems);
        }
        Ok((all, Inputs::of(&library, path)))
    }
}

/// Which system is played, and how.
#[derive(clap::Args)]
pub struct Playing {
    /// Which system; optional when there is only one
    #[arg(long, value_name = "NAME")]
    pub system: Option<String>,
    #[command(flatten)]
    pub loading: Loading,
    /// Decides every random number
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u32,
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
}

/// An instance's place and motion.
#[derive(Clone, Copy, Default)]
pub struct Node {
    pub transform: Transform,
    pub velocity: Vec3,
}

impl Node {
    pub fn advance(&mut self, dt: f32) -> Transform {
        self.transform.translation += self.velocity * dt;
        self.transform
    }
}

impl Playing {
    /// Loads the system and prints its warnings. With no path, the explosion.
    pub fn effect(&self, path: Option<&Path>) -> Result<(Effect, Inputs)> {
        let name = self.system.as_deref().or(path.is_none().then_some("explosion"));
        let library = self.loading.open(path)?;
        let loaded = library.load(name)?;
        output::diagnostics(&loaded.diagnostics);
        Ok((loaded.effect, Inputs::of(&library, path)))
    }

    pub fn node(&self) -> Node {
        self.node_or(Node::default())
    }

    /// `default`, with whatever the flags say instead.
    pub fn node_or(&self, default: Node) -> Node {
        let transform = Transform {
            translation: self.node_position.unwrap_or(default.transform.translation),
            rotation: self.node_rotation.unwrap_or(default.transform.rotation),
            scale: self.node_scale.unwrap_or(default.transform.scale),
        };
        Node { transform, velocity: self.node_velocity.unwrap_or(default.velocity) }
    }
}

/// A camera, whose field of view is 45° vertically.
#[derive(clap::Args)]
pub struct Looking {
    /// Where the camera is [default: where it frames the effect]
    #[arg(long, value_name = "x,y,z", value_parser = vector, allow_hyphen_values = true)]
    pub eye: Option<Vec3>,
    /// What it looks at [default: the middle of the effect]
    #[arg(long, value_name = "x,y,z", value_parser = vector, allow_hyphen_values = true)]
    pub target: Option<Vec3>,
}

impl Looking {
    /// The eye and the target. `frame` is asked only for what the flags leave open.
    pub fn place(&self, frame: impl FnOnce() -> Result<(Vec3, Vec3)>) -> Result<(Vec3, Vec3)> {
        let (eye, target) = match (self.eye, self.target) {
            (Some(eye), Some(target)) => (eye, target),
            (eye, target) => {
                frame().map(|framed| (eye.unwrap_or(framed.0), target.unwrap_or(framed.1)))?
            }
        };
        if eye == target {
            return Err(Usage("--eye and --target are the same point".into()).into());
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
pub enum Backend {
    Gpu,
    Cpu,
}

#[derive(clap::Args)]
pub struct Splatting {
    /// Whether small additive particles are added up in a compute pass
    #[arg(long, default_value = "auto")]
    splat: Splat,
}

impl Splatting {
    pub fn splats(&self) -> Splats {
        match self.splat {
            Splat::Auto => Splats::Auto,
            Splat::On => Splats::Always,
            Splat::Off => Splats::Never,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Splat {
    /// Where they are many
    Auto,
    /// Even where they are few, and up to a larger size
    On,
    /// All are drawn as quads
    Off,
}

pub fn numbers<const N: usize>(text: &str) -> Result<[f32; N], String> {
    let parse = |item: &str| {
        let number = item.trim().parse().ok().filter(|n: &f32| n.abs() <= limits::MAGNITUDE);
        number.ok_or(format!("`{item}` is not a number within ±{:e}", limits::MAGNITUDE))
    };
    let numbers = text.split(',').map(parse).collect::<Result<Vec<_>, _>>()?;
    numbers.try_into().map_err(|_| match N {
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
