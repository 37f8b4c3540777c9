//! Snapshots along the timeline, from which a seek has only a short way to play.

use motes::{Error, Particles, Snapshot, wgpu};

/// The GPU memory in bytes that the snapshots may take, and their greatest number.
const BUDGET: u64 = 512 << 20;
const MOST: u64 = 64;
/// The least seconds between snapshots. The interval doubles whenever they fill their budget.
const SHORTEST_INTERVAL: f32 = 0.5;

#[derive(Default)]
pub struct Snapshots {
    /// Each with its time, in order.
    taken: Vec<(f32, Snapshot)>,
    doublings: i32,
    /// Whether the particles are what playing from the start would give. An edit or a host's call ends that.
    pub is_replayable: bool,
}

impl Snapshots {
    /// The latest snapshot that is not after `time`.
    pub fn before(&self, time: f32) -> Option<&(f32, Snapshot)> {
        self.taken.iter().rfind(|(at, _)| *at <= time)
    }

    /// Takes a snapshot if none is near `time`.
    pub fn offer(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        particles: &mut Particles,
        time: f32,
    ) -> Result<(), Error> {
        let (interval, most) = (
            SHORTEST_INTERVAL * 2f32.powi(self.doublings),
            (BUDGET / particles.usage().gpu_bytes.max(1)).min(MOST),
        );
        let mut times = self.taken.iter().map(|(at, _)| *at).chain([0.0]);
        if !self.is_replayable || most < 2 || times.any(|at| (at - time).abs() < interval) {
            return Ok(());
        }
        self.taken.insert(
            self.taken.partition_point(|(at, _)| *at < time),
            (time, particles.snapshot(encoder)?),
        );
        if self.taken.len() as u64 > most {
            self.taken = std::mem::take(&mut self.taken).into_iter().skip(1).step_by(2).collect();
            self.doublings += 1;
        }
        Ok(())
    }
}
