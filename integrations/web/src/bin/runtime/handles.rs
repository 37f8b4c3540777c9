//! Numbers by which JavaScript refers to the engine's handles.

use std::collections::BTreeMap;

use motes::Error;

/// A number is never used twice, so one that has been removed stays stale.
#[derive(Clone)]
pub struct Handles<T> {
    by_number: BTreeMap<u32, T>,
    last: u32,
}

impl<T> Default for Handles<T> {
    fn default() -> Self {
        Self { by_number: BTreeMap::new(), last: 0 }
    }
}

impl<T: Copy> Handles<T> {
    pub fn add(&mut self, handle: T) -> u32 {
        self.last += 1;
        self.by_number.insert(self.last, handle);
        self.last
    }

    pub fn get(&self, number: u32) -> Result<T, Error> {
        self.by_number.get(&number).copied().ok_or(Error::StaleHandle)
    }

    pub fn remove(&mut self, number: u32) -> Result<T, Error> {
        self.by_number.remove(&number).ok_or(Error::StaleHandle)
    }

    /// Brings back the handles that an `earlier` clone has, under their old numbers.
    pub fn restore(&mut self, earlier: &Self) {
        self.by_number.extend(earlier.iter());
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, T)> {
        self.by_number.iter().map(|(number, handle)| (*number, *handle))
    }
}
