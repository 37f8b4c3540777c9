//! Effects as assets, and their loader.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bevy::asset::io::{AssetReaderError, ErasedAssetReader, Reader};
use bevy::asset::{AssetLoader, AssetPath, AssetServerMode, LoadContext, ReadAssetBytesError};
use bevy::prelude::*;
use bevy::tasks::futures_lite::StreamExt;
use motes::{AsyncFiles, Attempt, Effect, Library, LoadError, LoadOptions, Loaded};

/// An effect with its textures and meshes. Changing it changes its instances as they play.
#[derive(Asset, Reflect, Clone, Debug)]
#[reflect(opaque, Clone, Debug)]
pub struct EffectAsset {
    effect: Arc<Effect>,
    /// Whether this stands for a script's first system, which has errors while others in the script have none.
    is_broken: bool,
    /// For a labelled system, its file. Bevy watches a file's dependencies only while that file's own asset is loaded.
    file: Option<Handle<EffectAsset>>,
}

impl EffectAsset {
    /// Makes an asset of an effect that was built in Rust.
    pub fn new(effect: Effect) -> Self {
        Self { effect: effect.into(), is_broken: false, file: None }
    }

    /// Loads the effect of motes' gallery with this name, such as `campfire` or `explosion`.
    ///
    /// # Errors
    /// [`LoadError::NoSuchSystem`], which lists the names.
    pub fn from_gallery(name: &str) -> Result<Self, LoadError> {
        Library::builtin().effect(name).map(Self::new)
    }

    /// Returns the effect.
    pub fn effect(&self) -> &Effect {
        &self.effect
    }

    /// Returns the effect, to be edited.
    pub fn effect_mut(&mut self) -> &mut Effect {
        Arc::make_mut(&mut self.effect)
    }

    /// For a labelled system, the asset of its whole file.
    pub(crate) fn file(&self) -> Option<AssetId<Self>> {
        self.file.as_ref().map(Handle::id)
    }

    /// The effect, if it can be played. Each edit gives another `Arc`.
    pub(crate) fn playable(&self) -> Option<&Arc<Effect>> {
        (!self.is_broken).then_some(&self.effect)
    }
}

impl From<Effect> for EffectAsset {
    fn from(effect: Effect) -> Self {
        Self::new(effect)
    }
}

/// Loads `.ron`, `.particle` and `.pu` files. Each system of a script is a labelled asset, as in `fx.pu#Sparks`, and the
/// file itself is its first system.
///
/// The loader does not claim the extension `.ron`, since Bevy also chooses a loader by the type of the handle. Name a file
/// `*.motes.ron` if it is to be found by `load_folder` or `load_untyped`.
#[derive(TypePath)]
pub struct EffectLoader {
    /// A load context cannot list a folder.
    server: AssetServer,
}

impl FromWorld for EffectLoader {
    fn from_world(world: &mut World) -> Self {
        Self { server: world.resource::<AssetServer>().clone() }
    }
}

impl AssetLoader for EffectLoader {
    type Asset = EffectAsset;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<EffectAsset> {
        let script = context.path().without_label().into_owned();
        let (mut files, mut contents) = (AsyncFiles::new(script.path()), Vec::new());
        reader.read_to_end(&mut contents).await?;
        files.supply(script.path(), Ok(contents));
        let systems = loop {
            match files.attempt(&LoadOptions::default(), load_systems)? {
                Attempt::Done(systems) => break systems?,
                Attempt::NeedsListing => files.supply_listing(self.list_source(&script).await?),
                Attempt::NeedsFiles(paths) => {
                    for path in paths {
                        let contents = self.read(&script, &path, context).await;
                        files.supply(path, contents);
                    }
                }
            }
        };

        let mut first = None;
        for (name, system) in systems {
            let asset = match system {
                Ok(Loaded { effect, diagnostics, .. }) => {
                    diagnostics.iter().for_each(|diagnostic| warn!("{diagnostic}"));
                    let asset = EffectAsset::new(effect);
                    let file = self.server.get_handle(&script);
                    context.add_labeled_asset(name, EffectAsset { file, ..asset.clone() });
                    asset
                }
                Err(error) => {
                    error!("{error}");
                    EffectAsset { effect: Arc::default(), is_broken: true, file: None }
                }
            };
            first.get_or_insert(asset);
        }
        Ok(first.ok_or("the file has no particle system")?)
    }

    fn extensions(&self) -> &[&str] {
        &["motes.ron", "particle", "pu"]
    }
}

impl EffectLoader {
    /// The reader of the script's source.
    fn reader(&self, script: &AssetPath<'_>) -> io::Result<&dyn ErasedAssetReader> {
        let source =
            self.server.get_source(script.source().clone_owned()).map_err(io::Error::other)?;
        match self.server.mode() {
            AssetServerMode::Unprocessed => Ok(source.reader()),
            AssetServerMode::Processed => source.processed_reader().map_err(io::Error::other),
        }
    }

    /// Reads a file that the script needs, so that a change to it reloads the script. Another particle script is no such
    /// dependency: two can search each other for a name, and Bevy would follow that cycle for ever.
    async fn read(
        &self,
        script: &AssetPath<'_>,
        path: &Path,
        context: &mut LoadContext<'_>,
    ) -> io::Result<Vec<u8>> {
        let name = path.to_string_lossy().to_lowercase();
        if [".ron", ".particle", ".pu"].iter().any(|extension| name.ends_with(extension)) {
            let mut contents = Vec::new();
            self.reader(script)?
                .read(path)
                .await
                .map_err(as_io_error)?
                .read_to_end(&mut contents)
                .await?;
            return Ok(contents);
        }
        let file = AssetPath::from_path(path).with_source(script.source().clone_owned());
        context.read_asset_bytes(file).await.map_err(|error| match error {
            ReadAssetBytesError::AssetReaderError(error) => as_io_error(error),
            other => io::Error::other(other),
        })
    }

    /// Lists every file of the script's source. A source that cannot be listed, such as a web server, has none.
    async fn list_source(&self, script: &AssetPath<'_>) -> io::Result<Vec<PathBuf>> {
        let reader = self.reader(script)?;
        let (mut folders, mut files) = (vec![PathBuf::new()], Vec::new());
        while let Some(folder) = folders.pop() {
            let Ok(mut entries) = reader.read_directory(&folder).await else { continue };
            while let Some(path) = entries.next().await {
                let is_folder = reader.is_directory(&path).await.unwrap_or(false);
                if is_folder { &mut folders } else { &mut files }.push(path);
            }
        }
        Ok(files)
    }
}

type NamedSystem = (String, Result<Loaded, LoadError>);

/// Loads each of a script's systems. It fails only if none can be played.
fn load_systems(library: &Library) -> Result<Vec<NamedSystem>, LoadError> {
    let names = library.names();
    let systems: Vec<_> =
        names.iter().map(|name| (name.to_string(), library.load(Some(name)))).collect();
    if systems.iter().all(|(_, system)| system.is_err()) {
        library.load(names.first().copied())?;
    }
    Ok(systems)
}

fn as_io_error(error: AssetReaderError) -> io::Error {
    match error {
        AssetReaderError::NotFound(_) => io::ErrorKind::NotFound.into(),
        other => io::Error::other(other),
    }
}
