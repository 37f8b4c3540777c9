//! Pausing, time scales, seeking and snapshots.

use motes::glam::{Quat, Vec3};
use motes::*;

use crate::support::*;

const H: f32 = 1.0 / 64.0;

/// An effect with trails, carriers, a carried template, and spawn events pending in every step.
fn busy() -> Effect {
    ron(r#"templates: [
               (name: "shell", life: (min: 0.1, max: 0.3), affectors: [Jitter(randomness: 9)], renderers: [Trail(spacing: 0.05)], triggers: [(actions: [Spawn(emitter: "star", count: 3)])]),
               (name: "star", life: 0.2, renderers: [Billboard(sorting: Depth)]),
               (name: "rider", life: 0.1),
           ],
           emitters: [
               (template: "shell", emission: Rate(150), angle: 60, speed: 4),
               (name: "star", template: "star", emission: Rate(0), angle: 180),
               (template: "star", emission: Rate(9), carries: Template(name: "rider", capacity: 3)),
               (template: "rider", emission: Rate(70), angle: 90, follows: Instance),
           ]"#)
}

fn state(run: &mut Run) -> (Vec<ParticleState>, Vec<Quad>) {
    (run.now(), run.quads(&flat_camera()))
}

#[test]
fn a_paused_instance_stands_still_and_leaves_no_streak() {
    on_both(&ron("emitters: [(emission: Rate(640), speed: 0)]"), H, |run| {
        let before = run.at(4);
        call!(run, set_paused(run.instance, true)).unwrap();
        run.transform.translation = Vec3::X * 9.0;
        assert_eq!((run.at(20), run.quads(&flat_camera()).len()), (before, 40));
        call!(run, set_paused(run.instance, false)).unwrap();
        assert!(run.at(21)[40..].iter().map(|p| p.position.x).eq([9.0; 10]));
        assert_eq!(call!(run, time(run.instance)), Ok(5.0 / 64.0));
    });
}

#[test]
fn a_time_scale_goes_through_the_same_states() {
    on_both(&busy(), H, |run| {
        let expected = state(run.play_to(24));
        let mut frame = 24;
        for (scale, frames) in [(0.25, 96), (3.0, 8)] {
            call!(run, restart(run.instance))
                .and(call!(run, set_time_scale(run.instance, scale)))
                .unwrap();
            frame += frames;
            assert!(state(run.play_to(frame)) == expected, "at {scale}");
        }
    });
}

#[test]
fn the_same_inputs_between_steps_give_the_same_bytes_at_any_frame_rate() {
    let mut particles = engine();
    let paced = conform::suite()
        .unwrap()
        .into_iter()
        .find(|case| case.name == "native/paced")
        .unwrap()
        .effect;
    for effect in [busy(), paced] {
        let id = particles.add(&effect).unwrap();
        let mut play = |rate: u32| {
            let instance = particles.spawn_seeded(id, uneven_transform(), 7).unwrap();
            for sixth in 0..3 {
                particles.burst(instance, 0, Burst::new(4).at(Vec3::X * sixth as f32)).unwrap();
                particles
                    .teleport(
                        instance,
                        Transform {
                            rotation: Quat::from_rotation_x(sixth as f32),
                            ..uneven_transform()
                        },
                    )
                    .unwrap();
                GPU.submit(|encoder| {
                    (0..rate / 6)
                        .for_each(|_| particles.update(encoder, 1.0 / rate as f32).unwrap())
                });
            }
            (read(&mut particles, instance), particles.kill(instance))
        };
        let standard = play(60);
        assert!(
            standard.0.len() > 50 && [6, 24, 144].into_iter().all(|rate| play(rate) == standard)
        );
    }
}

#[test]
fn seeking_playing_and_restoring_reach_the_same_state() {
    on_both(&busy(), H, |run| {
        let (halfway, snapshot) = (state(run.play_to(20)), run.snapshot());
        let played = state(run.play_to(40));
        assert!(played.0.len() > 100 && played != halfway);
        for _ in 0..2 {
            run.restore(&snapshot).unwrap();
            assert!(state(run) == halfway);
            (0..20).for_each(|_| _ = run.update(H));
            assert!(state(run) == played);
        }
        for (steps, expected) in [(20.0, &halfway), (40.0, &played)] {
            call!(run, seek(run.instance, steps * H)).unwrap();
            assert!(state(run.update(0.0)) == *expected, "step {steps}");
        }
    });
}

#[test]
fn a_long_seek_is_spread_over_updates_within_the_budget() {
    let mut particles = engine();
    let id = particles.add(&ron("emitters: [(life: 999)]")).unwrap();
    let instance = particles.spawn(id, Transform::IDENTITY).unwrap();
    (0..2).for_each(|_| advance(&mut particles, 1.0 / 60.0));
    let per_step = particles.usage().dispatches;
    particles.set_catch_up(50).and(particles.seek(instance, 600.0)).unwrap();
    for update in 1..=3 {
        advance(&mut particles, 1.0 / 60.0);
        assert!(
            particles.usage().dispatches <= 50 * per_step
                && particles.is_catching_up(instance) == Ok(true)
        );
        assert_near(
            particles.time(instance).unwrap() as f32,
            (2 + 50 * update) as f32 / 60.0,
            1e-4,
        );
    }
    particles.seek(instance, 3.05).unwrap();
    advance(&mut particles, 0.0);
    assert_eq!(
        (particles.is_catching_up(instance), read(&mut particles, instance).len()),
        (Ok(false), 30)
    );
}

#[test]
fn a_snapshot_brings_back_its_instances_and_its_world_and_takes_later_ones_away() {
    on_both(&busy(), H, |run| {
        let field = run.add_field("(force: Brownian(amplitude: 1))");
        run.play_to(12);
        call!(run, burst(run.instance, 0, Burst::new(2))).unwrap();
        let snapshot = run.snapshot();
        let go_on = |run: &mut Run| {
            let later = call!(run, spawn(run.effect, uneven_transform())).unwrap();
            (0..9).for_each(|_| _ = run.update(H));
            (later, state(run))
        };
        let (later, expected) = go_on(run);
        call!(run, remove_field(field)).and(call!(run, kill(run.instance))).unwrap();
        // These make the pools grow and move.
        let other = call!(run, add(&ron("emitters: [()]"))).unwrap();
        (0..40).for_each(|nth| {
            _ = call!(run, spawn(if nth % 2 == 0 { other } else { run.effect }, uneven_transform()))
                .unwrap()
        });
        run.update(H).restore(&snapshot).unwrap();
        let (again, found) = go_on(run);
        assert!(found == expected && again != later && !call!(run, is_playing(later)));
        let mut equal = busy();
        equal.stepping = motes::effect::Stepping::Fixed(H);
        call!(run, remove(other)).and(call!(run, replace(run.effect, &equal))).unwrap();
        assert_eq!(run.restore(&snapshot), Ok(()));
        assert!(go_on(run).1 == expected);
        call!(run, replace(run.effect, &ron("emitters: [()]"))).unwrap();
        assert_eq!(run.restore(&snapshot), Err(Error::StaleHandle));
    });
}

#[test]
fn a_snapshot_that_was_never_made_or_is_anothers_is_refused() {
    let mut particles = engine();
    let unmade =
        particles.snapshot(&mut GPU.device.create_command_encoder(&Default::default())).unwrap();
    let foreign = GPU.submit(|encoder| engine().snapshot(encoder)).unwrap();
    let results = [unmade, foreign, Reference::new().snapshot()]
        .map(|snapshot| GPU.submit(|encoder| particles.restore(encoder, &snapshot)));
    assert!(matches!(
        results,
        [Err(Error::InvalidArgument(_)), Err(Error::StaleHandle), Err(Error::StaleHandle)]
    ));
}

#[test]
fn instances_with_no_seed_given_differ() {
    on_both(&ron("emitters: [(emission: Burst(1), angle: 180)]"), H, |run| {
        let instances =
            [(); 2].map(|()| call!(run, spawn(run.effect, Transform::IDENTITY)).unwrap());
        let [first, second] = instances.map(|instance| {
            run.instance = instance;
            run.at(1)[0].velocity
        });
        assert_ne!(first, second);
    });
}

#[test]
fn seeking_to_the_time_that_is_reached_does_not_start_again() {
    on_both(&ron("stepping: Variable, emitters: [(emission: Burst(1), life: 9)]"), H, |run| {
        call!(run, set_paused(run.instance, true))
            .and(call!(run, seek(run.instance, 1.0)))
            .unwrap();
        run.play_to(4);
        call!(run, set_catch_up(1)).and(call!(run, seek(run.instance, 1.0))).unwrap();
        assert!((run.at(5)[0].age - 1.0).abs() < 1e-4);
    });
}
