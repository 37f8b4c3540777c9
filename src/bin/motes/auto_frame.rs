//! Plays an effect ahead on the CPU, to learn how long it lasts and where to look at it from.

use anyhow::{Context, Result};
use motes::effect::{Renderer, Stepping, Timeline};
use motes::glam::{Vec3, vec3};
use motes::{Camera, Effect, Quad, limits::MAGNITUDE};

use crate::args::PlaybackArgs;
use crate::player::{CpuPlayer, Player};
use crate::stage::StageLayout;

pub struct AutoFrame {
    /// Seconds until the effect ends, if it does.
    pub end: Option<f32>,
    /// The first time, in seconds, at which it has nearly its most particles.
    pub fullest: f32,
    /// A sample of the corners of its quads, from all times.
    points: Vec<Vec3>,
    /// The middles of the same quads.
    middles: Vec<Vec3>,
    /// The corners of its largest quads. They are few, but the picture must hold them all.
    outline: Vec<Vec3>,
    /// Where the instance starts.
    start: Vec3,
    has_decals: bool,
}

/// The direction from the target to the eye: a little from above and from the side, so that flat effects show.
const VIEW_DIRECTION: Vec3 = vec3(0.3, 0.35, 1.0);
/// Seconds between samples.
const INTERVAL: f32 = 0.1;
/// The least and the most seconds that are played.
const SPAN: (f32, f32) = (6.0, 30.0);
/// Larger effects are thinned to fewer particles than this.
const MOST_PARTICLES: u32 = 20_000;
/// The same for an effect with expressions or custom WGSL, which the CPU runs slowly.
const MOST_INTERPRETED: u32 = 1000;
/// An emitter is thinned to no fewer than `share` of this many particles, so that small ones survive the first rounds.
const FEW_PARTICLES: f32 = 1024.0;
/// The most times that an effect is played, each with a sixteenth of the last one's share.
const THINNINGS: i32 = 6;

impl AutoFrame {
    /// `shown` is how many seconds of the effect will be shown.
    pub fn new(effect: &Effect, playback: &PlaybackArgs, shown: f32) -> Result<Self> {
        pollster::block_on(Self::with_pauses(effect, playback, shown, async || {}))
    }

    /// For showing the whole of an effect that ends, and `otherwise` seconds of one that does not.
    pub fn to_the_end(effect: &Effect, playback: &PlaybackArgs, otherwise: f32) -> Result<Self> {
        let short = Self::new(effect, playback, otherwise)?;
        if short.end.is_some() || effect.timeline.is_some_and(|timeline| timeline.looping) {
            return Ok(short);
        }
        let long = Self::new(effect, playback, SPAN.1)?;
        Ok(if long.end.is_some() { long } else { short })
    }

    /// As [`AutoFrame::new`], but awaits `pause` after each frame that it plays.
    pub async fn with_pauses(
        effect: &Effect,
        playback: &PlaybackArgs,
        shown: f32,
        mut pause: impl AsyncFnMut(),
    ) -> Result<Self> {
        let mut effect = effect.clone();
        // The effect's extent hardly depends on the step's length, and short steps are slow.
        if effect.stepping.length().is_some_and(|step| step < Stepping::STANDARD) {
            effect.stepping = Stepping::Standard;
        }
        let most = if effect.is_interpreted() { MOST_INTERPRETED } else { MOST_PARTICLES };
        for share in (0..THINNINGS).map(|round| 16_f32.powi(-round)) {
            let mut thinned = effect.clone();
            for capacity in thinned.templates.iter_mut().filter_map(|t| t.capacity.as_mut()) {
                *capacity = ((*capacity as f32 * share).ceil() as u32).min(2 * most);
            }
            for amount in thinned.emitters.iter_mut().map(|e| e.emission.amount_mut()) {
                // An emitter of a few particles is thinned last, since each of them may matter.
                let least_share = share * FEW_PARTICLES / amount.at(0.5).max(1.0);
                *amount = amount.clone().scaled(least_share.clamp(share, 1.0));
            }
            if let Some(auto_frame) =
                Self::play(&thinned, playback, shown, most, &mut pause).await?
            {
                return Ok(auto_frame);
            }
        }
        // Thinning does not reach what triggers spawn, but a capacity does.
        for template in &mut effect.templates {
            template.capacity = Some(template.capacity.map_or(most, |capacity| capacity.min(most)));
        }
        let played = Self::play(&effect, playback, shown, u32::MAX, &mut pause).await?;
        played.context("the effect has too many particles to frame; give --eye and --target")
    }

    /// Plays the effect and samples it. Returns `None` if it has more particles than `limit`.
    async fn play(
        effect: &Effect,
        playback: &PlaybackArgs,
        shown: f32,
        limit: u32,
        pause: &mut impl AsyncFnMut(),
    ) -> Result<Option<Self>> {
        let placement = playback.placement();
        let mut player = CpuPlayer::new(effect, placement, playback.seed)?;
        let camera = Camera::look_at(VIEW_DIRECTION * 1e4, Vec3::ZERO, [1, 1]);
        let (mut counts, mut points, mut outline) = (Vec::new(), Vec::new(), Vec::new());
        let mut middles = Vec::new();
        let samples = |seconds: f32| (seconds / INTERVAL).ceil() as usize;
        let wanted = samples(shown.clamp(SPAN.0, SPAN.1));
        // Play on for an effect that has shown nothing yet.
        while counts.len() < wanted || (points.is_empty() && counts.len() < samples(SPAN.1)) {
            let mut most = 0;
            for _ in 0..6 {
                player.frame(INTERVAL / 6.0)?;
                pause().await;
                let live = player.reference.counts().live;
                if live > limit.into() {
                    return Ok(None);
                }
                // A moving effect is framed only over the part of its path that is shown.
                let matters = placement.velocity == Vec3::ZERO || counts.len() < samples(shown);
                if most == 0 && live > 0 && (matters || points.is_empty()) {
                    let mut quads = player.quads(&camera)?;
                    let is_large = largeness_test(&quads);
                    // Small quads add up, so they count even if each is faint.
                    let shows = |quad: &Quad| {
                        let faintest = if is_large(quad) { 0.04 } else { 0.005 };
                        quad.colours.iter().any(|colour| colour.w > faintest)
                    };
                    if quads.iter().any(shows) {
                        quads.retain(shows);
                    }
                    outline.extend(
                        quads
                            .iter()
                            .filter(|quad| is_large(quad))
                            .take(100)
                            .flat_map(inset_corners),
                    );
                    let some = quads.iter().step_by(quads.len() / 500 + 1);
                    middles
                        .extend(some.clone().map(|quad| quad.corners[0].midpoint(quad.corners[3])));
                    points.extend(
                        some.flat_map(|quad| quad.corners).filter(|p| p.length() < MAGNITUDE),
                    );
                }
                most = most.max(live);
            }
            counts.push(most);
        }

        let seconds = |sample: usize| (sample + 1) as f32 * INTERVAL;
        let last = counts.iter().rposition(|count| *count > 0);
        let end = last.filter(|last| last + samples(1.0) < counts.len()).map(seconds);
        let peak = counts.iter().copied().max().unwrap_or(0);
        let is_full = |count: &&u64| *count * 10 >= peak * 9;
        let first = counts.iter().position(|count| is_full(&count)).unwrap_or(0);
        let fullest = match effect.timeline {
            // A lap may be short and then leave nothing, so this is the middle of its full part.
            Some(Timeline { looping: true, .. })
                if counts[first..].iter().any(|count| count * 2 < peak) =>
            {
                seconds(
                    first
                        + counts[first..].iter().take_while(is_full).count().saturating_sub(1) / 2,
                )
            }
            // A burst is at its fullest before it has spread.
            _ => seconds(first).max(end.map_or(1.0, |end| end / 4.0)),
        };
        let mut renderers = effect.templates.iter().flat_map(|template| &template.renderers);
        let has_decals = renderers.any(|renderer| matches!(renderer, Renderer::Decal(_)));
        Ok(Some(Self {
            end,
            fullest,
            points,
            middles,
            outline,
            start: placement.transform.translation,
            has_decals,
        }))
    }

    /// An eye and a target from which nearly all of the effect fits a picture of this size.
    pub fn frame(&self, [width, height]: [u32; 2]) -> (Vec3, Vec3) {
        let back = VIEW_DIRECTION.normalize();
        if self.points.is_empty() {
            return (back * 10.0, Vec3::ZERO);
        }
        let right = Vec3::Y.cross(back).normalize();
        let up = back.cross(right);
        let middle = |axis: Vec3| {
            axis * (self.greatest(|point| point.dot(axis))
                - self.greatest(|point| -point.dot(axis)))
                / 2.0
        };
        let target = middle(right) + middle(up) + middle(back);
        let tan_up = (Camera::FIELD_OF_VIEW / 2.0).tan();
        let tan_right = tan_up * width as f32 / height as f32;
        let distance = self.greatest(|point| {
            let offset = point - target;
            offset.dot(back)
                + (offset.dot(right).abs() / tan_right).max(offset.dot(up).abs() / tan_up)
        });
        // The eye must be far enough from the target for an `f32` to tell them apart.
        (target + back * (distance * 1.1).max(1e-3 + target.length() * 1e-4), target)
    }

    /// How far apart two instances must stand to be clear of each other.
    #[cfg(feature = "viewer")]
    pub fn width(&self) -> f32 {
        if self.points.is_empty() {
            return 1.0;
        }
        let extent = |axis: Vec3| {
            quantile(&self.points, 0.99, |p| p.dot(axis))
                - quantile(&self.points, 0.01, |p| p.dot(axis))
        };
        extent(Vec3::X).max(extent(Vec3::Z)).max(extent(Vec3::Y) / 4.0)
    }

    /// Where a stage stands below the effect. Its floor is at the instance, unless much of the effect is below that and
    /// it has no decals.
    pub fn stage_layout(&self, scale: f32) -> StageLayout {
        let (eye, centre) = self.frame([1, 1]);
        let radius = eye.distance(centre) * (Camera::FIELD_OF_VIEW / 2.0).sin();
        let floats = !self.has_decals
            && !self.points.is_empty()
            && quantile(&self.middles, 0.3, |point| point.y) < self.start.y - radius * 0.1;
        let floor =
            if floats { quantile(&self.points, 0.01, |point| point.y) } else { self.start.y };
        StageLayout { origin: self.start.with_y(floor), centre, radius, scale }
    }

    /// The greatest value of `measure` over the effect, apart from a few small strays.
    fn greatest(&self, measure: impl Fn(Vec3) -> f32) -> f32 {
        self.outline
            .iter()
            .map(|point| measure(*point))
            .fold(quantile(&self.points, 0.998, &measure), f32::max)
    }
}

fn quantile(points: &[Vec3], fraction: f32, measure: impl Fn(Vec3) -> f32) -> f32 {
    let mut values: Vec<_> = points.iter().map(|point| measure(*point)).collect();
    let index = ((values.len() - 1) as f32 * fraction).round() as usize;
    *values.select_nth_unstable_by(index, f32::total_cmp).1
}

/// Returns a test of whether a quad is at least a tenth as wide as all of `quads` together.
fn largeness_test(quads: &[Quad]) -> impl Fn(&Quad) -> bool + use<> {
    let corners = || quads.iter().flat_map(|quad| quad.corners);
    let whole =
        (corners().fold(Vec3::MIN, Vec3::max) - corners().fold(Vec3::MAX, Vec3::min)).length();
    move |quad| whole < MAGNITUDE && quad.corners[0].distance(quad.corners[3]) > whole * 0.1
}

/// The corners are drawn in a little, since textures seldom fill them.
fn inset_corners(quad: &Quad) -> [Vec3; 4] {
    quad.corners.map(|corner| corner.lerp(quad.corners[0].midpoint(quad.corners[3]), 0.2))
}
