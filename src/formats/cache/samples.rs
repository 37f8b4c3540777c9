//! Finds the volumes, point clouds and images that effects take places and forces from. Nothing can stand in for one of
//! these, so a file that is missing or broken is an error.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::AssetCache;
use crate::effect::{PointCloud, Texture, Volume, VolumeGrid};
use crate::formats::assets::{self, Conversion, MESH_EXTENSIONS, MeshDetail, VOLUME_EXTENSIONS};
use crate::limits;

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|found| extensions.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

impl AssetCache {
    /// Finds the file that `referrer` calls `name`, and reads a thing of this `kind` from it.
    fn load_with<T>(
        &self,
        kind: &str,
        name: &str,
        referrer: &Path,
        read: impl FnOnce(&Path) -> Result<T, String>,
    ) -> Result<(Option<PathBuf>, Option<T>), String> {
        let hint = || self.index.hint(name, self.index.names());
        let path = self
            .locate(name, referrer)
            .ok_or_else(|| format!("cannot find the {kind} `{name}`{}", hint()))?;
        let read = read(&path)
            .map_err(|why| format!("cannot use the {kind} {}: {why}", path.display()))?;
        Ok((Some(path), Some(read)))
    }

    fn large_file(&self, path: &Path) -> Result<Vec<u8>, String> {
        self.index.read(path, limits::MESH_BYTES).map_err(|error| error.to_string())
    }

    /// Loads a volume's samples, unless it is built in or the host's. A mesh is baked.
    pub fn load_volume(&self, volume: &mut Volume, referrer: &Path) -> Result<(), String> {
        if volume.is_hosts() || assets::builtin_mesh(&volume.name).is_some() {
            return Ok(());
        }
        let read = |path: &Path| match () {
            () if has_extension(path, &VOLUME_EXTENSIONS) => {
                assets::DECODE_VOLUME.get()?(path, &self.large_file(path)?)
            }
            () if has_extension(path, &MESH_EXTENSIONS) => VolumeGrid::bake(
                &*self.surface(path, MeshDetail::Shape)?,
                VolumeGrid::USUAL_RESOLUTION,
            )
            .map_err(|error| error.to_string()),
            () => Err("it is not an .sdf, .vf or .fga file, or a mesh".into()),
        };
        (volume.path, volume.grid) = self.load_with("volume", &volume.name, referrer, |path| {
            self.volumes.get(path.into(), || read(path).map(Arc::new))
        })?;
        Ok(())
    }

    pub fn load_cloud(&self, cloud: &mut PointCloud, referrer: &Path) -> Result<(), String> {
        let read = |path: &Path| {
            self.clouds.get(path.into(), || {
                assets::DECODE_PLY.get()?(&self.large_file(path)?).map(Arc::from)
            })
        };
        let (path, points) = self.load_with("point cloud", &cloud.name, referrer, read)?;
        (cloud.path, cloud.points) = (path, points.unwrap_or_default());
        Ok(())
    }

    /// Loads the image of an emitter's shape.
    pub fn load_emitting_image(
        &self,
        texture: &mut Texture,
        referrer: &Path,
    ) -> Result<(), String> {
        let conversion = texture.recolour.map_or(Conversion::StraightSrgb, |_| Conversion::Raw);
        let mut image = assets::generated(&texture.name);
        if image.is_none() {
            let read =
                |path: &Path| self.decode(path, conversion).map_err(|error| error.to_string());
            (texture.path, image) = self.load_with("image", &texture.name, referrer, read)?;
        } else if texture.recolour.is_none() {
            return Ok(());
        }
        texture.image = image.map(|image| {
            texture
                .recolour
                .map_or(image.clone(), |recolour| assets::recolour(&image, recolour).into())
        });
        Ok(())
    }
}
