//! The calls that a template's kernels are made of.

use super::{Attribute, Keys, Pair, Triple};
use crate::abi::ScalarDesc;
use crate::effect::{Cycle, Response, Spread};
use crate::limits;

/// A call of the WGSL function of the same name, and of its Rust twin. `at` is where its
/// constants start, and `draw` is the first of its random draws.
#[derive(Clone, Copy, Debug)]
#[rustfmt::skip]
pub(crate) enum Stage {
    Place { centre: Triple, at: u32, solid: Solid, size: Triple, volume: bool, draw: u32 },
    Aim { axis: Axis, spread: Spread, angle: ScalarDesc, draw: u32 },
    Launch { speed: ScalarDesc, life: ScalarDesc },
    Swivel { centre: Triple, angles: Triple },
    Inherit { share: ScalarDesc },
    Weigh { mass: ScalarDesc },
    /// `at` has the line's direction.
    Footing { centre: Triple, at: u32 },
    TurnBy { angles: Triple },
    TurnBetween { at: u32, draw: u32 },
    TurnAnyWay { draw: u32 },
    /// With no axis, a random one.
    BirthTumble { axis: Option<u32>, speed: ScalarDesc, draw: u32 },
    /// With no speed, the particle's own.
    Tumble { speed: Option<ScalarDesc> },
    Sway { at: u32, swing: u32 },
    Turbulence { at: u32 },
    Crackle { at: u32, draw: u32 },
    KeepUpWithParent { copies: bool },
    GatherAll { at: u32 },
    Flock { at: u32 },
    Bump { at: u32, impact: Blow, spared: u64 },
    /// These two run after the move, in kernels of their own.
    Chain { at: u32 },
    Align { resize: bool },
    /// And these two after it, in the same kernel.
    Wrap { at: u32 },
    Shelter { at: u32 },
    /// `index` is the affector's in its template.
    Custom { index: usize, numbers: [ScalarDesc; limits::CUSTOM_NUMBERS], draw: u32 },
    Flag { bits: u32 },
    ScaleLife { at: u32 },
    ScaleSpeed { at: u32 },
    Recede { at: u32, first: bool },
    /// At birth it only shows the first cell.
    Animate { at: u32, cycle: Cycle, random_start: bool, draw: u32, ticks: bool },
    Thrust { acceleration: ScalarDesc, stop_at_flip: bool },
    LimitSpeed { at: u32 },
    Gravitate { at: u32, gravity: ScalarDesc },
    Vortex { at: u32, speed: ScalarDesc },
    FollowPath { at: u32, count: u32 },
    Kick { at: u32, moves: bool, draw: u32 },
    KeepUp { at: u32, turns: bool },
    Rebound { at: u32, sized: bool, response: Response, draw: u32 },
    Accelerate { at: u32, strength: ScalarDesc },
    Average { at: u32 },
    Jet { acceleration: ScalarDesc, from_rest: bool },
    Jitter { at: u32, keep_speed: bool, draw: u32 },
    Steer { at: u32, speed: ScalarDesc, random_sign: bool, draw: u32 },
    Deflect { at: u32 },
    BirthColour { at: u32, draw: u32 },
    PlainColour { at: u32 },
    GradientColour { keys: Keys },
    Tint { keys: Keys, base: Base },
    Fade { at: u32 },
    BirthSize { size: Pair },
    Resize { factor: ScalarDesc },
    Grow { rate: Pair, strength: ScalarDesc, to_zero: bool },
    /// `first` starts the product or the sum afresh.
    SizeFactor { factor: Pair, first: bool },
    SpinOffset { angle: ScalarDesc, first: bool },
    /// What is `None` is left as it is.
    BirthSpin { angle: Option<ScalarDesc>, speed: Option<ScalarDesc> },
    /// With no speed, the particle's own.
    Spin { speed: Option<ScalarDesc> },
    BirthCell { at: u32, draw: u32 },
    Flipbook { at: u32, random_start: bool, draw: u32 },
    ShowFrame { frame: ScalarDesc },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Call {
    pub stage: Stage,
    pub gate: Gate,
}

/// For which particles a stage runs, and from where.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Gate {
    /// A bit for each emitter whose particles it leaves alone.
    pub spared: u64,
    /// If it can be switched: its affector's index, and whether that starts on.
    pub switch: Option<(u32, bool)>,
    pub post: Post,
    /// Flags that a particle must have, for a chain that a trigger applies.
    pub flagged: u32,
}

/// What a stage takes for the instance's position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Post {
    #[default]
    Instance,
    /// That of each carrier from these emitters, in turn. A chain acts once, if there is any.
    Carriers(u64),
    /// The `index`-th place that the host gives. `at` has the range.
    Attached { index: u32, at: u32 },
}

/// An [`Impact`](crate::effect::Impact) without its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Blow {
    Elastic,
    MeanSpeed,
    Angled,
}

impl From<Stage> for Call {
    fn from(stage: Stage) -> Self {
        Self { stage, gate: Gate::default() }
    }
}

/// A [`Shape`](crate::effect::Shape) without its numbers.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Solid {
    Point,
    Rectangle,
    Ring,
    Cone,
    Sphere,
    Hemisphere,
    Box,
    Cylinder,
    Tube,
    Shell,
    Line,
    Dial,
    Points,
    RoundedCube,
    Walk,
    Mesh,
    Supplied,
}

/// An [`Aim`](crate::effect::Aim) whose numbers have moved to the table.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Axis {
    Along { at: u32 },
    Scatter { angle: ScalarDesc, draw: u32 },
    Normal,
    AwayFrom { at: u32 },
}

/// What a gradient multiplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Base {
    White,
    BirthColour,
    Colour,
}

impl Stage {
    pub fn writes(&self) -> Attribute {
        match self {
            Self::Place { .. }
            | Self::Aim { .. }
            | Self::Launch { .. }
            | Self::Swivel { .. }
            | Self::Inherit { .. }
            | Self::Weigh { .. }
            | Self::Footing { .. }
            | Self::TurnBy { .. }
            | Self::TurnBetween { .. }
            | Self::TurnAnyWay { .. }
            | Self::BirthTumble { .. }
            | Self::Tumble { .. }
            | Self::Sway { .. }
            | Self::Turbulence { .. }
            | Self::Crackle { .. }
            | Self::KeepUpWithParent { .. }
            | Self::GatherAll { .. }
            | Self::Flock { .. }
            | Self::Bump { .. }
            | Self::Chain { .. }
            | Self::Align { .. }
            | Self::Wrap { .. }
            | Self::Shelter { .. }
            | Self::Custom { .. }
            | Self::Flag { .. }
            | Self::ScaleLife { .. }
            | Self::ScaleSpeed { .. }
            | Self::Thrust { .. }
            | Self::LimitSpeed { .. }
            | Self::Gravitate { .. }
            | Self::Vortex { .. }
            | Self::FollowPath { .. }
            | Self::Kick { .. }
            | Self::KeepUp { .. }
            | Self::Rebound { .. }
            | Self::Accelerate { .. }
            | Self::Average { .. }
            | Self::Jet { .. }
            | Self::Jitter { .. }
            | Self::Steer { .. }
            | Self::Deflect { .. } => Attribute::Motion,
            Self::BirthColour { .. }
            | Self::PlainColour { .. }
            | Self::GradientColour { .. }
            | Self::Tint { .. }
            | Self::Fade { .. } => Attribute::Colour,
            Self::BirthSize { .. } | Self::Resize { .. } | Self::Grow { .. } => Attribute::Size,
            Self::BirthSpin { .. } | Self::Spin { .. } => Attribute::Spin,
            Self::SizeFactor { .. }
            | Self::SpinOffset { .. }
            | Self::Recede { .. }
            | Self::Animate { .. }
            | Self::BirthCell { .. }
            | Self::Flipbook { .. }
            | Self::ShowFrame { .. } => Attribute::Finish,
        }
    }

    /// Whether it can turn a rounding error into a large one, so that long runs drift apart.
    pub fn is_chaotic(&self) -> bool {
        matches!(
            self,
            Self::Deflect { .. }
                | Self::Jitter { keep_speed: true, .. }
                | Self::Thrust { .. }
                | Self::Gravitate { .. }
                | Self::Vortex { .. }
                | Self::Rebound { .. }
                | Self::Turbulence { .. }
                | Self::Wrap { .. }
                | Self::Custom { .. }
                | Self::Chain { .. }
                | Self::Align { .. }
        )
    }

    /// Whether it carries a particle smoothly, other than through its velocity.
    pub fn displaces(&self) -> bool {
        matches!(
            self,
            Self::Vortex { .. }
                | Self::FollowPath { .. }
                | Self::KeepUp { .. }
                | Self::KeepUpWithParent { copies: false }
                | Self::Custom { .. }
                | Self::Chain { .. }
        )
    }
}
