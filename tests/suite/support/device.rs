//! Where tests get their devices, engines and conformance runners. Compiling shaders is most of the suite's time, so
//! all of these are shared as far as they can be.

use std::ops::Deref;
use std::sync::{LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};

use motes::conform::Runner;
use motes::{Gpu, Particles, Pipelines, limits};

/// Lavapipe compiles a device's shaders on one thread, while every test that uses the device waits. Two devices keep
/// two cores busy, and each finds in Mesa's shader cache what the other has compiled.
const DEVICE_COUNT: usize = 2;

static DEVICES: [LazyLock<Gpu>; DEVICE_COUNT] = [const { LazyLock::new(open_gpu) }; DEVICE_COUNT];

/// How many running tests have each device.
static USERS: Mutex<[usize; DEVICE_COUNT]> = Mutex::new([0; DEVICE_COUNT]);

/// The index of a test's device, which is the least busy when the test first needs one.
struct DeviceIndex(usize);

impl DeviceIndex {
    fn least_busy() -> Self {
        let mut users = lock(&USERS);
        let index = (0..DEVICE_COUNT).min_by_key(|&index| users[index]).unwrap();
        users[index] += 1;
        Self(index)
    }

    fn current() -> usize {
        thread_local!(static INDEX: DeviceIndex = DeviceIndex::least_busy());
        INDEX.with(|index| index.0)
    }
}

impl Drop for DeviceIndex {
    fn drop(&mut self) {
        lock(&USERS)[self.0] -= 1;
    }
}

/// The running test's device. That is chosen by thread, so pass `&*GPU` to any thread that a test starts.
pub static GPU: CurrentGpu = CurrentGpu;

pub struct CurrentGpu;

impl Deref for CurrentGpu {
    type Target = Gpu;

    fn deref(&self) -> &Gpu {
        &DEVICES[DeviceIndex::current()]
    }
}

/// A test that fails while it holds a lock must not fail the others.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A new device, for a test that destroys it. With no adapter, this panics with what to install.
pub fn open_gpu() -> Gpu {
    Gpu::open().unwrap_or_else(|error| panic!("{error}"))
}

/// A new engine with no effects, which shares pipelines with other tests' engines.
pub fn engine() -> Particles {
    static PIPELINES: [OnceLock<Pipelines>; DEVICE_COUNT] =
        [const { OnceLock::new() }; DEVICE_COUNT];
    let pipelines =
        PIPELINES[DeviceIndex::current()].get_or_init(|| Pipelines::new(&GPU.device, &GPU.queue));
    Particles::with_pipelines(pipelines).unwrap()
}

/// A new engine that shares nothing, for a test that counts or times pipelines.
pub fn cold_engine() -> Particles {
    Particles::new(&GPU.device, &GPU.queue).unwrap()
}

/// An engine that the tests on a device take turns with, so that its pipelines are built once.
pub fn shared_engine() -> MutexGuard<'static, Particles> {
    static ENGINES: [LazyLock<Mutex<Particles>>; DEVICE_COUNT] =
        [const { LazyLock::new(|| Mutex::new(engine())) }; DEVICE_COUNT];
    let mut particles = lock(&ENGINES[DeviceIndex::current()]);
    particles.set_interpolation(false);
    particles.set_camera(None).unwrap();
    particles.subscribe(0).unwrap();
    particles.set_quality(1.0).and(particles.set_catch_up(limits::STEPS_PER_UPDATE)).unwrap();
    particles.set_detail(1.0).unwrap();
    particles.set_height_map(None).and(particles.set_scene_depth(None)).unwrap();
    particles
}

/// A conformance runner that the tests on a device take turns with.
pub fn runner() -> MutexGuard<'static, Runner> {
    static RUNNERS: [LazyLock<Mutex<Runner>>; DEVICE_COUNT] =
        [const { LazyLock::new(|| Mutex::new(Runner::new(&GPU).unwrap())) }; DEVICE_COUNT];
    lock(&RUNNERS[DeviceIndex::current()])
}
