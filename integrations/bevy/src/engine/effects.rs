//! Builds effects and the pipelines of new targets on other threads, and installs them.

use std::sync::Arc;

use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task};
use motes::{BuiltEffect, Effect, EffectId, Particles, Target, View};

use super::log::ErrorLog;
use super::meshes::{MeshKey, MeshSource};
use crate::EffectAsset;

/// An effect is built once for itself, and once for each of Bevy's meshes that it emits from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct EffectKey {
    pub asset: AssetId<EffectAsset>,
    pub mesh: Option<MeshKey>,
}

/// One version of an effect that the engine can play.
#[derive(Clone)]
pub(crate) struct InstalledEffect {
    pub id: EffectId,
    pub effect: Arc<Effect>,
}

pub(super) enum Readiness<'a> {
    Ready(&'a InstalledEffect),
    Waiting,
    Failed,
}

/// A built effect with its model, or the reason that it cannot be played.
type Build = Result<(BuiltEffect, Arc<Effect>), String>;

struct EffectEntry {
    /// The asset's latest version.
    source: Arc<Effect>,
    mesh: Option<Arc<MeshSource>>,
    /// Whether no build has started for the latest version.
    is_stale: bool,
    /// Whether the mesh has been edited since it was read.
    is_mesh_stale: bool,
    /// Whether the asset is loaded only for the sake of a labelled system in its file. It is then not built.
    is_idle: bool,
    /// The frames until an effect that nothing plays yet is built. A script's unused systems are assets for a frame or two.
    delay: u32,
    task: Option<Task<Build>>,
    /// The last version that could be played.
    installed: Option<InstalledEffect>,
}

enum TargetState {
    Building(Task<()>),
    Ready,
    Refused,
}

#[derive(Default)]
pub(crate) struct Effects {
    entries: HashMap<EffectKey, EffectEntry>,
    targets: HashMap<Target, TargetState>,
    /// Whether an effect has been removed since the views last looked.
    pub has_removed: bool,
    /// Whether an effect or a target has been added since the kernels were last fused.
    has_new_kernels: bool,
    fusing: Option<Task<()>>,
}

impl Effects {
    /// Notes the assets that are new or changed, and removes the effects of those that have gone.
    pub(super) fn follow_assets(
        &mut self,
        particles: &mut Particles,
        assets: &Assets<EffectAsset>,
        needs_mesh: impl Fn(EffectKey, MeshKey) -> bool,
    ) {
        let is_gone = |key: &EffectKey| {
            !assets.contains(key.asset) || key.mesh.is_some_and(|mesh| !needs_mesh(*key, mesh))
        };
        for installed in
            self.entries.extract_if(|key, _| is_gone(key)).filter_map(|(_, entry)| entry.installed)
        {
            particles.remove(installed.id).expect("only this removes effects");
            self.has_removed = true;
        }
        for (asset, source) in assets.iter().filter_map(|(id, asset)| Some((id, asset.playable()?)))
        {
            self.entries
                .entry(EffectKey { asset, mesh: None })
                .or_insert_with(|| EffectEntry::new(source, None));
        }
        let files: HashSet<_> = assets.iter().filter_map(|(_, asset)| asset.file()).collect();
        for (key, entry) in &mut self.entries {
            entry.is_idle = files.contains(&key.asset);
            let source = assets.get(key.asset).and_then(EffectAsset::playable);
            if let Some(source) = source.filter(|source| !Arc::ptr_eq(source, &entry.source)) {
                (entry.source, entry.is_stale) = (source.clone(), true);
            }
        }
    }

    /// Builds again the effects whose meshes have changed. A mesh that changes in every frame is read once for each build.
    pub(super) fn follow_meshes(
        &mut self,
        has_changed: impl Fn(MeshKey) -> bool,
        read: impl Fn(MeshKey) -> Option<MeshSource>,
    ) {
        for (key, entry) in &mut self.entries {
            entry.is_mesh_stale |= key.mesh.is_some_and(&has_changed);
            if entry.is_mesh_stale
                && entry.task.is_none()
                && let Some(mesh) = key.mesh.and_then(&read)
            {
                (entry.mesh, entry.is_stale, entry.is_mesh_stale) =
                    (Some(mesh.into()), true, false);
            }
        }
    }

    /// Asks for an effect that an entity is to play. `read` gives the key's mesh, once that has loaded.
    pub(super) fn request(
        &mut self,
        key: EffectKey,
        read: impl FnOnce(MeshKey) -> Option<MeshSource>,
    ) -> Readiness<'_> {
        if !self.entries.contains_key(&key) {
            let plain = self.entries.get(&EffectKey { mesh: None, ..key });
            let Some(entry) = plain
                .and_then(|plain| Some(EffectEntry::new(&plain.source, Some(read(key.mesh?)?))))
            else {
                return Readiness::Waiting;
            };
            self.entries.insert(key, entry);
        }
        let entry = self.entries.get_mut(&key).expect("it was just found or added");
        (entry.delay, entry.is_idle) = (0, false);
        match &entry.installed {
            Some(installed) => Readiness::Ready(installed),
            None if entry.is_stale || entry.task.is_some() => Readiness::Waiting,
            None => Readiness::Failed,
        }
    }

    /// Makes a view, or returns `None` while the effects' pipelines for its target are being built.
    pub fn view(
        &mut self,
        particles: &mut Particles,
        log: &mut ErrorLog,
        target: Target,
    ) -> Option<View> {
        let state = self.targets.entry(target).or_insert_with(|| {
            let started = self
                .entries
                .values()
                .filter(|entry| entry.task.is_some() || entry.installed.is_some());
            let effects: Vec<_> = started
                .map(|entry| {
                    entry
                        .installed
                        .as_ref()
                        .map_or(&entry.source, |installed| &installed.effect)
                        .clone()
                })
                .collect();
            if effects.is_empty() {
                return TargetState::Ready;
            }
            let builder = particles.effect_builder();
            // Making the view meets any error again, and reports it.
            let build = async move {
                effects.iter().for_each(|effect| _ = builder.build_for_target(effect, target))
            };
            TargetState::Building(AsyncComputeTaskPool::get().spawn(build))
        });
        let TargetState::Ready = state else { return None };
        let view = log.check("a camera cannot show particles", particles.view(target));
        if view.is_none() {
            *state = TargetState::Refused;
        }
        view
    }

    /// Installs what has been built, and starts the builds that are due. Call it after the frame's views have been asked for,
    /// since an effect is built for the targets that exist when its build starts.
    pub fn advance(&mut self, particles: &mut Particles, log: &mut ErrorLog) {
        for (target, state) in &mut self.targets {
            if let TargetState::Building(task) = state
                && check_ready(task).is_some()
            {
                let view = log.check("a camera cannot show particles", particles.view(*target));
                *state = if view.is_some() { TargetState::Ready } else { TargetState::Refused };
                self.has_new_kernels = true;
            }
        }
        self.fusing.take_if(|task| check_ready(task).is_some());
        if self.building_targets() > 0 {
            return;
        }
        for entry in self.entries.values_mut() {
            if let Some(built) = entry.task.as_mut().and_then(check_ready) {
                (entry.task, self.has_new_kernels) = (None, true);
                if let Err(error) =
                    built.and_then(|(built, effect)| entry.install(particles, built, effect))
                {
                    log.report(&entry.source.name, error);
                }
            }
            entry.delay = entry.delay.saturating_sub(1);
            if entry.is_stale && !entry.is_idle && entry.delay == 0 && entry.task.is_none() {
                entry.start_build(particles);
            }
        }
    }

    /// Starts to fuse any new kernels, once nothing else is being built.
    pub(super) fn fuse_kernels(&mut self, particles: &Particles) {
        if self.has_new_kernels && self.building() == 0 {
            let builder = particles.effect_builder();
            // It fails only on a lost device, which the next update reports.
            let fuse = async move { _ = builder.fuse_kernels() };
            (self.fusing, self.has_new_kernels) =
                (Some(AsyncComputeTaskPool::get().spawn(fuse)), false);
        }
    }

    pub(super) fn installed(&self) -> usize {
        self.entries.values().filter(|entry| entry.installed.is_some()).count()
    }

    /// The effects that cannot be played yet, the targets that cannot be drawn to yet, and one more while kernels are being fused.
    pub(super) fn building(&self) -> usize {
        let is_due =
            |entry: &EffectEntry| (entry.is_stale && !entry.is_idle) || entry.task.is_some();
        self.entries.values().filter(|entry| entry.installed.is_none() && is_due(entry)).count()
            + self.building_targets()
            + usize::from(self.fusing.is_some())
    }

    pub(super) fn building_targets(&self) -> usize {
        self.targets.values().filter(|state| matches!(state, TargetState::Building(_))).count()
    }
}

impl EffectEntry {
    fn new(source: &Arc<Effect>, mesh: Option<MeshSource>) -> Self {
        Self {
            source: source.clone(),
            mesh: mesh.map(Arc::new),
            is_stale: true,
            is_mesh_stale: false,
            is_idle: false,
            delay: 3,
            task: None,
            installed: None,
        }
    }

    fn start_build(&mut self, particles: &Particles) {
        let (builder, source, mesh) =
            (particles.effect_builder(), self.source.clone(), self.mesh.clone());
        let build = async move {
            let effect = match mesh {
                Some(mesh) => Arc::new(mesh.emitting(&source)?),
                None => source,
            };
            Ok((builder.build(&effect).map_err(|error| error.to_string())?, effect))
        };
        (self.task, self.is_stale) = (Some(AsyncComputeTaskPool::get().spawn(build)), false);
    }

    fn install(
        &mut self,
        particles: &mut Particles,
        built: BuiltEffect,
        effect: Arc<Effect>,
    ) -> Result<(), String> {
        let id = match &self.installed {
            Some(old) => particles.install_replacing(old.id, built).map(|()| old.id),
            None => particles.install(built),
        };
        self.installed =
            Some(InstalledEffect { id: id.map_err(|error| error.to_string())?, effect });
        Ok(())
    }
}
