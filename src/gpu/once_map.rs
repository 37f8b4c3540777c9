//! The map that lets threads share a cache of pipelines.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock};

use crate::sync::lock;

/// A map that builds each value once. The map is unlocked during a build, so a thread waits only if it
/// asks for the very value that another thread is building.
pub(super) struct OnceMap<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K: Eq + Hash, V: Clone> OnceMap<K, V> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    pub fn get_or_build(&self, key: K, build: impl FnOnce() -> V) -> V {
        let cell = lock(&self.0).entry(key).or_default().clone();
        cell.get_or_init(build).clone()
    }

    /// The values that have been built so far.
    pub fn values(&self) -> Vec<V> {
        lock(&self.0).values().filter_map(|cell| cell.get().cloned()).collect()
    }

    pub fn len(&self) -> usize {
        lock(&self.0).len()
    }
}
