//! A twelve-particle explosion whose colour keys are in seconds, against values worked out by hand.

use motes::effect::{Clock, Emission, Stepping};
use motes::glam::Vec3;
use motes::{Effect, Library, LoadOptions, Memory, ParticleState, Reference, Severity, Transform};

use crate::support::*;

/// `rate · duration` is exactly 12. The birth size is random in real use, and 1 here.
const SCRIPT: &str = "system Blast { technique { material PU/Nucleus
    renderer billboard { billboard_type oriented_self }
    emitter Point { duration 0.1|emission_rate 120|time_to_live 1.5|velocity 1.8|angle 360
                    all_particle_dimensions 1|color 0.8 0.8 0.8 }
    affector Scale { xyz_scale dyn_curved_linear { control_point 0 60|control_point 0.3 0.6|control_point 1 0 } }
    affector Color { color_operation multiply
                     time_color 0 1 1 1|time_color 0.3 0.5 0.5 0.5|time_color 1.5 0.4 0.4 0.4 0.2 } } }";

fn load(curve_clock: Option<Clock>) -> motes::Loaded {
    let mut options = LoadOptions::default();
    options.curve_clock = curve_clock;
    Library::from_resources(Memory::default().with("a.pu", lines(SCRIPT)), &options)
        .load(None)
        .unwrap()
}

/// Each row is a frame, and then growth, grey and alpha for the first and the last pair born.
fn expect(effect: &Effect, rows: [(u32, [[f32; 2]; 3]); 4]) {
    on_both(effect, 1.0 / 60.0, |run| {
        for (frame, [growth, grey, alpha]) in rows {
            let particles = run.at(frame);
            assert_eq!(particles.len(), 12);
            for (which, p) in [particles[0], particles[11]].iter().enumerate() {
                assert_near(p.size.x, 1.0 + growth[which], 0.001);
                assert_eq!(p.size.x, p.size.y);
                assert_near(p.colour.x, grey[which], 0.001);
                assert_near(p.colour.w, alpha[which], 0.001);
            }
            assert_near(particles[0].position.length(), 1.8 * (frame - 1) as f32 / 60.0, 0.001);
        }
        assert_eq!(run.at(90).len(), 12);
        assert_eq!(run.at(96).len(), 0);
    });
}

#[test]
fn a_colour_key_beyond_one_puts_the_curves_on_the_system_clock() {
    let loaded = load(None);
    assert_eq!(loaded.diagnostics.iter().map(|d| d.severity).collect::<Vec<_>>(), [Severity::Note]);
    assert_eq!(loaded.effect, load(Some(Clock::System)).effect);
    let rows = [
        (6, [[4.845, 0.670], [0.667; 2], [1.0; 2]]),
        (18, [[8.595, 4.420], [0.400; 2], [1.0; 2]]),
        (45, [[8.775, 4.600], [0.370; 2], [0.700; 2]]),
        (84, [[8.800, 4.625], [0.327; 2], [0.267; 2]]),
    ];
    expect(&loaded.effect, rows);
}

#[test]
fn the_life_clock_can_be_asked_for() {
    let rows = [
        (6, [[5.450, 1.000], [0.726, 0.800], [1.0; 2]]),
        (18, [[12.390, 10.140], [0.548, 0.622], [1.0; 2]]),
        (45, [[14.286, 14.248], [0.387, 0.391], [0.874, 0.911]]),
        (84, [[14.447, 14.440], [0.359, 0.362], [0.585, 0.622]]),
    ];
    expect(&load(Some(Clock::Life)).effect, rows);
}

#[test]
fn the_classic_explosion_is_the_system_clock_reading_with_jitter_and_turning() {
    let mut effect = Library::builtin().effect("explosion-classic").unwrap();
    on_both(&effect, 1.0 / 60.0, |run| {
        let sizes: Vec<_> = run.at(6).iter().map(|p| p.size.x).collect();
        let [first, last] = [sizes[0] - 4.845, sizes[11] - 0.670];
        assert!((0.6..2.4).contains(&first) && (0.6..2.4).contains(&last));
        for (frame, growth, grey, alpha) in
            [(18, [8.595, 4.420], 0.4, 1.0), (84, [8.8, 4.625], 0.327, 0.267)]
        {
            let particles = run.at(frame);
            assert_eq!(particles.len(), 12);
            assert_near(particles[0].size.x, first + growth[0], 0.001);
            assert_near(particles[11].size.y, last + growth[1], 0.001);
            assert!(particles[5].colour.abs_diff_eq(Vec3::splat(grey).extend(alpha), 0.001));
        }
    });

    effect.emitters[0].emission = Emission::Burst(4000.0.into());
    on_both(&effect, 1.0 / 60.0, |run| {
        let [born, next, later] = [1, 2, 61].map(|frame| run.at(frame));
        // The bounds allow 0.031 for the offsets that spread one step's births along their paths.
        assert!(
            born.iter()
                .all(|p| p.position.z.abs() < 0.031 && p.position.abs().max_element() < 0.831)
        );
        assert_moments(born.iter().map(|p| p.position.x), 0.0, 1.6 * 1.6 / 12.0);
        let turn = |a: &ParticleState, b: &ParticleState| {
            a.velocity.truncate().angle_to(b.velocity.truncate())
        };
        let turns = || {
            born.iter()
                .zip(&next)
                .zip(&later)
                .filter(|((a, _), _)| a.velocity.truncate().length() > 0.5)
        };
        // Sixty draws of U(0, 10) / 60 / 2π radians, all with one sign.
        let each = 10.0 / 60.0 / std::f32::consts::TAU;
        assert_moments(turns().map(|((a, _), c)| turn(a, c).abs()), 30.0 * each, 5.0 * each * each);
        assert_moments(turns().map(|((a, _), c)| turn(a, c).signum()), 0.0, 1.0);
        assert!(
            turns().all(|((a, b), c)| turn(a, b).abs() < 1e-3 || turn(a, b) * turn(a, c) > 0.0)
        );
        assert!(turns().all(|((a, _), c)| a.velocity.z == c.velocity.z));
    });
}

#[test]
fn there_are_twelve_at_every_step_rate() {
    let (mut gpu, mut cpu, mut effect) = (engine(), Reference::new(), load(None).effect);
    let mut instances = Vec::new();
    for rate in 10..=240 {
        effect.stepping = Stepping::Fixed(1.0 / rate as f32);
        let ids = (gpu.add(&effect).unwrap(), cpu.add(&effect).unwrap());
        let at = Transform::IDENTITY;
        instances.push((rate, gpu.spawn(ids.0, at).unwrap(), cpu.spawn(ids.1, at).unwrap()));
    }
    advance(&mut gpu, 0.25);
    cpu.update(0.25).unwrap();
    for (rate, on_gpu, on_cpu) in instances {
        assert_eq!(cpu.particles(on_cpu).unwrap().len(), 12, "{rate} Hz on the CPU");
        assert_eq!(read(&mut gpu, on_gpu).len(), 12, "{rate} Hz on the GPU");
    }
}
