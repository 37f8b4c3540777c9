//! Twin of `shaders/custom.wgsl`.

use glam::Vec3;

use super::Step;
use super::value::Moment;
use crate::abi::Particle;
use crate::effect::{CustomParticle, CustomStep};
use crate::limits;
use crate::math::{random, random3};

/// `index` is the affector's in its template.
pub(super) fn affect(
    p: &mut Particle,
    m: &Moment,
    step: Step,
    index: usize,
    numbers: [f32; limits::CUSTOM_NUMBERS],
    draw: u32,
) {
    let own = step.template.customs.iter().find(|own| own.index == index);
    // An effect with no twin is not let in.
    let Some(twin) = own.and_then(|own| own.twin.as_ref()) else { return };
    let (
        Particle { position, velocity, colour, size, spin, .. },
        Moment { dt, time, age, life, .. },
    ) = (*p, *m);
    let [random, traits] =
        [m.key, m.own].map(|key| random3(key, draw).extend(random(key, draw + 3)));
    let mut changed = CustomParticle { position, velocity, colour, size, spin };
    twin.0(
        &mut changed,
        &CustomStep {
            dt,
            time,
            age,
            life,
            origin: step.site_of(Vec3::ZERO),
            random,
            traits,
            numbers,
        },
    );
    (p.position, p.drift) =
        (changed.position, p.drift + (changed.position - position) * step.frame.rate);
    (p.velocity, p.colour, p.size, p.spin) =
        (changed.velocity, changed.colour, changed.size, changed.spin);
}
