//! Where a path meets the surface of a distance field. Twin: `shaders/ops/volume_collider.wgsl`.

use glam::Vec3;

use super::colliders::{Hit, PlacedCollider};
use super::volume::LoadedVolume;
use crate::math::reciprocal;

impl PlacedCollider {
    pub fn hit_volume(&self, volume: &LoadedVolume, q: Vec3, travel: Vec3) -> Option<Hit> {
        const MOST_MARCHES: u32 = 1024;
        let inverse = self.size.map(reciprocal);
        let (q, travel, greatest) = (q * inverse, travel * inverse, inverse.abs().max_element());
        let (side, radius, cell) =
            (if self.hollow { -1.0 } else { 1.0 }, self.radius * greatest, volume.cell_size);
        let height_at = |t: f32| volume.distance(travel * t + q) * side - radius;
        let (mut near, mut last) = (0.0, 1.0);
        if !self.hollow {
            let way = Vec3::select(travel.cmplt(Vec3::ZERO), Vec3::NEG_ONE, Vec3::ONE);
            let (speed, half) = (travel.abs().max(Vec3::splat(1e-20)), volume.half_size());
            let (offset, reach) = ((q - volume.low - half) * way, half + radius + cell);
            (near, last) = (
                ((-reach - offset) / speed).max_element().max(0.0),
                ((reach - offset) / speed).min_element().min(1.0),
            );
        }
        if near > last {
            return None;
        }
        let (mut above, skin, length) = (height_at(near), 0.02 * cell, travel.length().max(1e-20));
        if !self.hollow && above < -cell - self.leeway * greatest {
            return None;
        }
        let level = (above - skin).min(0.0);
        let mut t = near;
        if level == 0.0 || travel.dot(volume.normal(travel * near + q)) * side >= -0.02 * length {
            let (mut far, mut below) = (near, above);
            for _ in 0..MOST_MARCHES {
                (near, above) = (far, below);
                far = (near + (0.7 * above).max(0.5 * cell) / length).min(last);
                below = height_at(far);
                if below < level || far >= last {
                    break;
                }
            }
            if below >= level {
                return None;
            }
            for _ in 0..8 {
                let middle = (near + far) * 0.5;
                let height = height_at(middle);
                if height < level {
                    (far, below) = (middle, height)
                } else {
                    (near, above) = (middle, height)
                }
            }
            t = near + (far - near) * (above - level) / (above - below);
            above = level;
        }
        let normal = volume.normal(travel * t + q) * inverse * side;
        let stretch = normal.length().max(1e-20);
        Some(Hit {
            t,
            depth: (-above).max(0.0) / stretch.max(0.25 * inverse.abs().min_element()),
            normal: normal / stretch,
        })
    }
}
