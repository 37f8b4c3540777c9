//! The effects that come with motes.

use super::{Library, LoadOptions};
use crate::formats::assets::embedded;

impl Library {
    /// The gallery: the effects that come with motes.
    pub fn builtin() -> Self {
        let files = embedded!("../../effects/":
            "explosion.ron", "bubbles.ron", "campfire.ron", "coins.ron", "debris.ron", "dissolve.ron",
            "explosion-classic.ron", "fireball.ron", "fireworks.ron", "flock.ron", "fountain.ron", "galaxy.ron", "heal.ron",
            "leaves.ron", "lightning.ron", "magic-circle.ron", "muzzle-flash.ron", "portal.ron", "rain.ron", "shield.ron",
            "slash.ron", "smoke-column.ron", "snow.ron", "sparks.ron", "swarm.ron", "tornado.ron", "waterfall.ron"
        );
        Self {
            origin: "the gallery".into(),
            ..Self::from_resources(files, &LoadOptions::default())
        }
    }
}
