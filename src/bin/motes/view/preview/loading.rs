//! Builds effects for the preview on another thread.

use anyhow::Result;
use motes::effect::{Material, Pass};
use motes::glam::{Vec4, vec4};
use motes::{BuiltEffect, Effect, Target};

use super::{Orbit, Preview, Stats};
use crate::auto_frame::AutoFrame;
use crate::framebuffer::{DEPTH, TargetConfig};
use crate::platform::{Job, pause};
use crate::{stage::StageChoice, view::workspace::EffectUpdate};

/// The seconds of an effect that the automatic camera frames.
pub const FRAMED_SECONDS: f32 = 10.0;
/// What each layer adds in the overdraw view. Red is full at 16 layers, green at 64 and blue at 255.
const OVERDRAW_STEP: Vec4 = vec4(1.0 / 16.0, 1.0 / 64.0, 1.0 / 255.0, 1.0);

#[derive(Default)]
pub struct Loading {
    /// The latest update, if its build has not begun.
    queued: Option<EffectUpdate>,
    building: Job<Result<Build>>,
    /// Finds when the effect ends.
    measuring: Job<Result<Option<f32>>>,
    is_length_stale: bool,
    /// Whether the latest build was for the overdraw view.
    shows_overdraw: bool,
    /// The stage that the latest build was for.
    pub(super) stage: StageChoice,
}

struct Build {
    effect: Effect,
    built: BuiltEffect,
    /// Only a new system is framed.
    auto_frame: Option<AutoFrame>,
}

impl Preview<'_> {
    /// Asks for a new or edited effect to be played. An edited one plays on as it was until then.
    pub fn load(&mut self, mut update: EffectUpdate) {
        update.is_new_system |=
            self.loading.queued.as_ref().is_some_and(|queued| queued.is_new_system);
        self.loading.queued = Some(update);
    }

    pub fn is_loading(&self) -> bool {
        self.loading.building.is_busy() || self.loading.queued.is_some()
    }

    /// Installs a finished build, and begins the next. With `waits`, this blocks until that is installed too.
    pub fn continue_loading(&mut self, waits: bool) -> Result<()> {
        self.install(waits)?;
        if (self.overdraw, self.shown_stage()) != (self.loading.shows_overdraw, self.loading.stage)
            && !self.is_loading()
        {
            self.load(EffectUpdate { effect: self.effect.clone(), is_new_system: false });
        }
        if let Some(update) = self.loading.queued.take_if(|_| !self.loading.building.is_busy()) {
            self.begin(update)?;
        }
        self.install(waits)
    }

    fn begin(&mut self, EffectUpdate { mut effect, is_new_system }: EffectUpdate) -> Result<()> {
        // The window moves among effects, so one that lacks a parameter of `--set` still plays.
        if let (Err(error), true) =
            (self.args.playback.set_parameters(&mut [&mut effect]), is_new_system)
        {
            crate::output::print_message(error.to_string());
        }
        if is_new_system {
            self.player.clear()?;
            self.stats = Stats::default();

            (self.stage, self.effect) = (self.args.staging.choose(&effect, false), effect.clone());
        }
        self.loading.stage = self.shown_stage();
        if is_new_system {
            self.update_targets()?;
        }
        let config = TargetConfig::new(&effect, &self.args.drawing, self.loading.stage);
        let is_new_config = self.targets.as_ref().is_none_or(|targets| targets.config != config);
        let (builder, playback, overdraw) =
            (self.player.particles.effect_builder(), self.args.playback.clone(), self.overdraw);
        self.loading.shows_overdraw = overdraw;
        self.loading.building = Job::start_async(async move || {
            let shown = if overdraw { &counting_overdraw(effect.clone()) } else { &effect };
            // An edit or a stage may need views that are made only when this is installed.
            let shadows = (config.stage != StageChoice::None).then(|| Target::shadow_map(DEPTH));
            for target in shadows.into_iter().chain([config.target()]).filter(|_| is_new_config) {
                builder.build_for_target(shown, target)?;
            }
            let built = builder.build_with_pauses(shown, pause).await?;
            let auto_frame = match is_new_system {
                true => {
                    Some(AutoFrame::with_pauses(&effect, &playback, FRAMED_SECONDS, pause).await?)
                }
                false => None,
            };
            Ok(Build { effect, built, auto_frame })
        });
        Ok(())
    }

    fn install(&mut self, waits: bool) -> Result<()> {
        let is_wanted = self.loading.queued.as_ref().is_none_or(|queued| !queued.is_new_system);
        let Some(build) = self.loading.building.take(waits).filter(|_| is_wanted) else {
            return Ok(());
        };
        let Build { effect, built, auto_frame } = build?;
        self.player.install(&effect, built)?;
        self.loading.is_length_stale = true;
        if let Some(auto_frame) = auto_frame {
            let (eye, target) = self.args.camera_args.place(|| Ok(auto_frame.frame(self.size)))?;
            self.orbit = Orbit::new(eye, target);
            self.layout = auto_frame.stage_layout(self.args.staging.stage_scale);
            (self.player.spacing, self.player.placement) =
                (auto_frame.width(), self.args.playback.placement());
            self.player.set_end(auto_frame.end);
            self.player.seek(0.0);
            self.loading.is_length_stale = self.loading.measuring.is_busy();
        }
        self.effect = effect;
        self.volumes = self.effect.volumes_mut().map(|volume| volume.clone()).collect();
        self.update_targets()
    }

    /// Makes the timeline's length follow the edits. Call this only between drags, so that no track moves under the pointer.
    pub fn update_length(&mut self) {
        let loading = &mut self.loading;
        if let Some(Ok(end)) = loading.measuring.take(false).filter(|_| !loading.is_length_stale) {
            self.player.set_end(end);
        }
        if !loading.measuring.is_busy() && std::mem::take(&mut loading.is_length_stale) {
            let (effect, playback) = (self.effect.clone(), self.args.playback.clone());
            loading.measuring = Job::start_async(async move || {
                Ok(AutoFrame::with_pauses(&effect, &playback, FRAMED_SECONDS, pause).await?.end)
            });
        }
    }
}

/// The effect with every pass adding one flat colour, so that brightness counts the layers that cover a pixel.
fn counting_overdraw(mut effect: Effect) -> Effect {
    for material in effect.materials_mut() {
        let counting = |pass: &Pass| {
            let mut flat = Pass::default();
            (flat.colour, flat.cull, flat.point) = (Some(OVERDRAW_STEP), pass.cull, pass.point);
            flat
        };
        let passes = material.passes.iter().map(counting).collect();
        *material = Material::default();
        material.passes = passes;
    }
    effect
}
