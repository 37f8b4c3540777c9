//! Replacing an effect keeps all that it can.

use motes::glam::Vec3;
use motes::{Effect, Error, Reference, Transform};
use regex_lite::Regex;

use crate::support::*;

const DT: f32 = 1.0 / 60.0;

fn replace(run: &mut Run, effect: &Effect) {
    call!(run, replace(run.effect, effect)).unwrap();
}

#[test]
fn changing_a_number_keeps_particles_with_their_events_and_cargo() {
    let effect = |[rate, length, step, scale, warm_up]: [f32; 5]| {
        ron(&format!(
            r#"timeline: (length: {length}, looping: true), stepping: Fixed({step}), time_scale: {scale}, warm_up: (seconds: {warm_up}),
            templates: [(name: "a", triggers: [(when: Death, actions: [Spawn(emitter: "b")])]), (name: "b", life: 9), (name: "c", life: 9)],
            emitters: [(template: "a", emission: Rate({rate}), carries: Template(name: "c")),
                (name: "b", template: "b", emission: Rate(0)), (template: "c", emission: Rate(10))]"#
        ))
    };
    let before = [100.0, 4.0, DT, 1.0, 0.1];
    for (index, factor) in [(0, 1.1), (0, 0.2), (0, 3.0), (1, 2.0), (2, 0.5), (3, 2.0), (4, 9.0)] {
        on_both(&effect(before), DT, |run| {
            let (mut after, old) = (before, run.at(70));
            after[index] *= factor;
            replace(run, &effect(after));
            assert_eq!(run.update(0.0).now(), old, "number {index}");
            // Each particle of the first template that has died has spawned one of the second, a step later.
            let deaths = run.at(80)[0].number as usize;
            assert!((deaths - 4..=deaths).contains(&run.of(1, 80).len()), "number {index}");
            let age = old.iter().find(|p| p.template == 1).unwrap().age + 10.0 * DT * after[3];
            assert_near(run.of(1, 80)[0].age, age, 1e-4);
        });
    }
}

#[test]
fn an_edit_that_changes_what_is_stored_keeps_the_particles_and_their_trails() {
    let effect = |life, nodes| {
        ron(&format!(
            "templates: [(life: {life}, speed: 6, affectors: [Rotate(speed: 90)], renderers: [Trail(spacing: 0.5, nodes: {nodes}, life: 9)])], \
             emitters: [(emission: Burst(70))]"
        ))
    };
    // The spin is derived in a short life, and stored in a long one.
    on_both(&effect(5, 4), DT, |run| {
        for (frame, life, nodes, length) in [(62, 500, 9, 1.5), (122, 5, 3, 1.0)] {
            run.play_to(frame);
            replace(run, &effect(life, nodes));
            let (particles, height) = (run.at(frame + 1), (frame + 1) as f32 * 0.1);
            assert_eq!(particles.len(), 70);
            particles
                .iter()
                .for_each(|p| assert_near(p.spin.to_degrees(), (frame + 1) as f32 * 1.5, 1e-2));
            let quads =
                run.quads(&motes::Camera::look_at(Vec3::Z * 50.0, Default::default(), [64, 64]));
            let tail = quads
                .iter()
                .flat_map(|quad| quad.corners)
                .map(|corner| corner.y)
                .fold(f32::MAX, f32::min);
            assert!((length - 0.01..length + 0.5).contains(&(height - tail)), "{}", height - tail);
        }
    });
}

#[test]
fn changing_any_number_of_the_gallery_keeps_the_particles() {
    let (number, mut restarts) = (Regex::new(r"\b\d+(\.\d+)?\b").unwrap(), Vec::new());
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/effects")).unwrap() {
        let path = entry.unwrap().path();
        let Ok(text) = std::fs::read_to_string(&path) else { continue };
        let load = |text: &str| {
            library(&[("a.ron", text.as_bytes())]).load(None).ok().map(|loaded| loaded.effect)
        };
        let Some(effect) = load(&text).filter(|_| path.extension().unwrap() == "ron") else {
            continue;
        };
        let mut reference = Reference::new();
        let id = reference.add(&effect).unwrap();
        let instance = reference.spawn(id, Transform::IDENTITY).unwrap();
        reference.seek(instance, 5.0).unwrap();
        for found in number.find_iter(&text).skip(1) {
            let changed = found.as_str().parse::<f32>().unwrap() * 2.0 + 1.0;
            let edited = format!("{}{changed}{}", &text[..found.start()], &text[found.end()..]);
            // An edit may make the effect invalid. A restart would cancel the seek.
            if load(&edited).is_some_and(|edited| reference.replace(id, &edited).is_ok()) {
                if !reference.is_catching_up(instance).unwrap() {
                    restarts.push(format!(
                        "{path:?}: {}",
                        &edited[found.start().saturating_sub(30)..found.end()]
                    ));
                }
                reference.replace(id, &effect).unwrap();
                reference.seek(instance, 5.0).unwrap();
            }
        }
    }
    assert!(restarts.is_empty(), "{restarts:#?}");
}

#[test]
fn what_has_finished_stays_finished() {
    let one_shot = |affectors| {
        ron(&format!(
            "templates: [(life: 0.1, affectors: [{affectors}])], emitters: [(emission: Burst(5))]"
        ))
    };
    on_both(&one_shot(""), DT, |run| {
        assert_eq!(run.play_to(12).finished(), [run.instance]);
        replace(run, &one_shot("Tumble(speed: 1)"));
        assert!(run.at(13).is_empty() && run.finished().is_empty());
        if let Backend::Gpu(particles) = &mut run.backend {
            particles
                .update(&mut GPU.device.create_command_encoder(&Default::default()), DT)
                .unwrap();
            assert_eq!(
                GPU.submit(|encoder| particles.update(encoder, DT)),
                Err(Error::EncoderDropped)
            );
        }
        assert!(run.at(14).is_empty() && call!(run, is_finished(run.instance)).unwrap());
        call!(run, replay(run.instance)).unwrap();
        assert_eq!(run.at(15).len(), 5);
        run.play_to(30).finished();
        replace(run, &one_shot(""));
        call!(run, seek(run.instance, 0.05)).unwrap();
        assert_eq!(run.update(0.0).now().len(), 5);
    });
}

#[test]
fn a_snapshot_outlasts_an_edit_of_numbers() {
    let effect = |rate| {
        ron(&format!(
            r#"stepping: Fixed(0.125), templates: [(name: "a", life: 9), (name: "b")],
            emitters: [(template: "a", emission: Rate({rate}), carries: Template(name: "b")), (template: "b")]"#
        ))
    };
    on_both(&effect(8), 0.125, |run| {
        let (saved, snapshot) = (run.at(8), run.snapshot());
        for rate in [8, 16] {
            replace(run, &effect(rate));
            run.update(0.25).restore(&snapshot).unwrap();
            assert_eq!(run.now(), saved);
            assert_eq!(run.update(0.25).now().iter().filter(|p| p.carrier).count(), 8 + rate / 4);
        }
    });
}

#[test]
fn an_endless_effect_that_is_out_of_range_has_not_finished() {
    let effect = |affectors| {
        ron(&format!(
            "templates: [(distances: (0, 10), affectors: [{affectors}])], emitters: [(emission: Rate(60))]"
        ))
    };
    on_both(&effect(""), DT, |run| {
        call!(run, set_camera(Some(Vec3::X * 50.0))).unwrap();
        assert!(run.play_to(5).finished().is_empty());
        replace(run, &effect("Tumble(speed: 1)"));
        call!(run, set_camera(None)).unwrap();
        assert_eq!(run.at(15).len(), 10);
    });
}

#[test]
fn an_edit_makes_room_for_the_old_particles_and_their_offspring() {
    let effect = |rate, life, children| {
        ron(&format!(
            r#"templates: [(name: "a", life: {life}, triggers: [(when: Death, actions: [Spawn(emitter: "b", count: {children})])]),
                (name: "b", life: 0.5)],
            emitters: [(template: "a", emission: Rate({rate})), (name: "b", template: "b", emission: Rate(0))]"#
        ))
    };
    for edited in [effect(4000, 0.25, 1), effect(8, 2.0, 20)] {
        on_both(&effect(500, 2.0, 1), DT, |run| {
            replace(run.play_to(120), &edited);
            assert_eq!(run.play_to(200).counts().dropped, 0);
        });
    }
}

#[test]
fn an_edit_keeps_the_copies_that_the_hosts_rate_needs() {
    let effect = |affectors| {
        ron(&format!(
            r#"templates: [(name: "a", life: 9), (name: "b", affectors: [{affectors}])],
            emitters: [(template: "a", emission: Burst(2), carries: Template(name: "b")), (template: "b")]"#
        ))
    };
    on_both(&effect(""), DT, |run| {
        call!(run, set_rate(run.instance, 10.0)).unwrap();
        replace(run, &effect("Tumble(speed: 1)"));
        assert_eq!(run.at(2).iter().filter(|p| p.carrier).count(), 20);
    });
}

#[test]
fn an_effect_can_go_before_its_particles_have_been_converted() {
    let with_nodes = |nodes| {
        ron(&format!(
            "templates: [(renderers: [Trail(nodes: {nodes})])], emitters: [(emission: Burst(5))]"
        ))
    };
    let other = ron(
        r#"templates: [(name: "a"), (name: "b")], emitters: [(template: "b", emission: Burst(7))]"#,
    );
    for removes in [true, false] {
        let mut particles = engine();
        let id = particles.add(&with_nodes(3)).unwrap();
        particles.spawn(id, Transform::IDENTITY).unwrap();
        advance(&mut particles, DT);
        particles.replace(id, &with_nodes(8)).unwrap();
        if removes { particles.remove(id) } else { particles.replace(id, &other) }.unwrap();
        advance(&mut particles, DT);
        assert_eq!(counts(&particles).live, if removes { 0 } else { 7 });
    }
}

#[test]
fn a_conversion_in_a_dropped_encoder_is_reported() {
    let with_nodes = |nodes| {
        ron(&format!(
            "templates: [(renderers: [Trail(nodes: {nodes})])], emitters: [(emission: Burst(5))]"
        ))
    };
    let mut particles = engine();
    let id = particles.add(&with_nodes(3)).unwrap();
    let instance = particles.spawn(id, Transform::IDENTITY).unwrap();
    advance(&mut particles, DT);
    particles.replace(id, &with_nodes(8)).unwrap();
    let mut encoder = GPU.device.create_command_encoder(&Default::default());
    drop(particles.read_particles(&mut encoder, instance).unwrap());
    drop(encoder);
    assert_eq!(GPU.submit(|encoder| particles.update(encoder, DT)), Err(Error::EncoderDropped));
}
