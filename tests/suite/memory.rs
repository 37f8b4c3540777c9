//! Memory under churn and under a budget, pools beyond one binding, and a lost device.

use motes::effect::Stepping;
use motes::glam::{Vec3, vec3};
use motes::*;

use crate::support::*;

const DT: f32 = 1.0 / 60.0;

#[test]
fn ten_thousand_fired_instances_reach_a_plateau_and_the_last_is_as_the_first() {
    let mut particles = engine();
    let mut view = particles.view(plain_target()).unwrap();
    let id = particles
        .add(&ron("emitters: [(emission: Burst(9), life: 0.06, size: (min: 1, max: 1.01))]"))
        .unwrap();
    let mut seen = Vec::new();
    for _ in 0..100 {
        let fired: Vec<_> =
            (0..100).map(|_| particles.fire(id, Transform::IDENTITY, None).unwrap()).collect();
        advance(&mut particles, DT);
        GPU.submit(|encoder| particles.prepare(encoder, &mut view, &flat_camera())).unwrap();
        let last = read(&mut particles, fired[99]);
        assert!(last.len() == 9 && last.iter().all(|p| p.age == DT));
        seen.push((
            counts(&particles).live,
            particles.usage().reserved_bytes,
            particles.usage().gpu_bytes + view.usage().gpu_bytes,
        ));
    }
    assert!(
        seen[20].0 == 2700 && seen[20..].iter().all(|now| now.0 == 2700 && now.1 == seen[20].1),
        "{seen:?}"
    );
    assert!(seen[99].2 <= seen[20].2 + 200_000);
}

#[test]
fn dozens_of_effects_cost_the_same_dispatches_and_draws_for_300_instances_each_or_600() {
    let mut particles = engine();
    let mut view = particles.view(plain_target().with_culling()).unwrap();
    let effect = |rate| {
        ron(&format!(
            "templates: [(renderers: [Billboard(sorting: Depth)])], emitters: [(emission: Burst({rate}))]"
        ))
    };
    let ids: Vec<_> = (1..=24).map(|rate| particles.add(&effect(rate)).unwrap()).collect();
    let mut cost_with = |more: usize| {
        for &id in ids.iter().cycle().take(24 * more) {
            let instance = particles.spawn(id, Transform::IDENTITY).unwrap();
            particles.burst(instance, 0, Burst::new(1)).unwrap();
        }
        advance(&mut particles, DT);
        GPU.submit(|encoder| particles.prepare(encoder, &mut view, &flat_camera())).unwrap();
        (particles.usage().dispatches, view.usage().dispatches, view.usage().draws)
    };
    // Small pools have merged dispatches, and so cost fewer.
    let (small, large) = (cost_with(1), cost_with(299));
    assert!(small.0 < large.0 && (small.1 + 23, small.2) == (large.1, large.2));
    assert_eq!(large, cost_with(300));
    assert_eq!(counts(&particles).live, 600 * (300 + 24));
}

#[test]
fn removing_an_effect_frees_its_memory_and_trimming_frees_what_is_idle() {
    let mut particles = engine();
    let mut view = particles.view(plain_target()).unwrap();
    let mut held = |particles: &mut Particles| {
        advance(particles, DT);
        GPU.submit(|encoder| particles.prepare(encoder, &mut view, &flat_camera())).unwrap();
        (particles.usage().gpu_bytes + view.usage().gpu_bytes) / 1_000_000
    };
    let [large, small] = [100_000, 9].map(|count| {
        particles.add(&ron(&format!("emitters: [(emission: Burst({count}))]"))).unwrap()
    });
    let [first, bystander] =
        [large, small].map(|id| particles.spawn(id, Transform::IDENTITY).unwrap());
    assert_eq!(held(&mut particles), 8);
    particles.kill(first).unwrap();
    assert_eq!(held(&mut particles), 8);
    particles.trim_memory();
    assert_eq!(held(&mut particles), 0);
    particles.spawn(large, Transform::IDENTITY).unwrap();
    assert_eq!(held(&mut particles), 8);
    particles.remove(large).unwrap();
    assert_eq!(held(&mut particles), 0);
    assert_near(read(&mut particles, bystander)[8].age, 5.0 * DT, 1e-6);
}

#[test]
fn a_budget_refuses_what_would_pass_it_and_changes_nothing() {
    let mut particles = engine();
    let mut view = particles.view(plain_target()).unwrap();
    let effect = |count: u32| ron(&format!("emitters: [(emission: Burst({count}))]"));
    let [id, other] = [10_000, 20_000].map(|count| particles.add(&effect(count)).unwrap());
    particles.set_memory_budget(Some(3_000_000));
    let instances: Vec<_> =
        (0..9).map_while(|_| particles.spawn(id, Transform::IDENTITY).ok()).collect();
    let field = &ron("emitters: [()], fields: [()]").fields[0];
    for result in [
        particles.spawn(other, Transform::IDENTITY).map(drop),
        particles.burst(instances[0], 0, Burst::new(20_000)),
        particles.set_rate(instances[1], 3.0),
        particles.replace(id, &effect(20_000)),
        particles.add_field(field).map(drop),
    ] {
        assert!(
            matches!(result, Err(Error::MemoryBudget { needed: 3_000_001.., allowed: 3_000_000 })),
            "{result:?}"
        );
    }
    advance(&mut particles, DT);
    GPU.submit(|encoder| particles.prepare(encoder, &mut view, &flat_camera())).unwrap();
    assert_eq!(
        (instances.len(), counts(&particles).live, counts(&particles).dropped),
        (3, 30_000, 0)
    );
    let (usage, shown) = (particles.usage(), view.usage().gpu_bytes);
    assert!(
        usage.reserved_bytes <= 3_000_000
            && (usage.gpu_bytes + shown).abs_diff(usage.reserved_bytes) < 300_000
    );
    // Memory that an idle pool holds is given to another pool.
    instances.into_iter().for_each(|instance| particles.kill(instance).unwrap());
    particles.spawn(other, Transform::IDENTITY).unwrap();
    advance(&mut particles, DT);
    assert_eq!(counts(&particles).live, 20_000);
}

#[test]
fn an_overfilled_instance_counts_what_it_drops_and_leaves_its_neighbours_alone() {
    on_both(
        &ron("templates: [(capacity: 100)], emitters: [(emission: Burst(60), angle: 90)]"),
        DT,
        |run| {
            let greedy = call!(run, spawn(run.effect, Transform::IDENTITY)).unwrap();
            call!(run, burst(greedy, 0, Burst::new(1000))).unwrap();
            assert_eq!((run.at(2).len(), run.counts().live, run.counts().dropped), (60, 160, 960));
        },
    );
}

#[test]
#[ignore = "scripts/test --full runs it"]
fn sixteen_million_particles_live_and_are_drawn_at_default_limits() {
    let mut effect = library(&[("a.pu", include_bytes!("../../benches/workloads/fountain.pu"))])
        .effect("Fountain16M")
        .unwrap();
    // Long steps reach the same count far sooner, but their births need room beside the dying.
    (effect.stepping, effect.templates[0].capacity) = (Stepping::Fixed(0.25), Some(18_000_000));
    let mut particles = engine();
    let id = particles.add(&effect).unwrap();
    particles.spawn(id, Transform::IDENTITY).unwrap();
    (0..9).for_each(|_| advance(&mut particles, 0.25));
    assert_eq!((counts(&particles).live, counts(&particles).dropped), (16_000_000, 0));
    let mut view = particles.view(plain_target()).unwrap();
    let camera = Camera::look_at(vec3(0.0, 3.0, 14.0), vec3(0.0, 3.0, 0.0), [16, 16]);
    assert!(draw_all(&mut particles, &mut view, &camera).lit() > 30 && view.usage().draws > 1);
}

#[test]
fn instances_across_segments_are_stepped_moved_and_drawn_as_alone() {
    // A trail makes a slot so large that a binding holds about 10,000.
    let effect = ron(
        r#"templates: [(life: 9, renderers: [Trail(nodes: 256, smoothness: 1, spacing: 0.01)])], emitters: [(emission: Burst(10), angle: 90, limit: 4000), (emission: Burst(2), start: 0.03)]"#,
    );
    let mut particles = engine();
    let (id, mut view) =
        (particles.add(&effect).unwrap(), particles.view(plain_target().with_culling()).unwrap());
    let shaken = ron("emitters: [()], fields: [(force: Brownian(amplitude: 1))]");
    let mut play = |neighbours: usize| {
        // A field's clock starts when the field is added.
        let field = particles.add_field(&shaken.fields[0]).unwrap();
        let others: Vec<_> = (0..neighbours)
            .map(|_| particles.spawn(id, Transform::at(Vec3::X * 99.0)).unwrap())
            .collect();
        let instance = particles.spawn_seeded(id, Transform::IDENTITY, 1).unwrap();
        for count in [300, 900] {
            particles.burst(instance, 0, Burst::new(count)).unwrap();
            particles.spawn(id, Transform::at(Vec3::X * 99.0)).unwrap();
            advance(&mut particles, 2.0 * DT);
        }
        let found =
            (read(&mut particles, instance), draw_all(&mut particles, &mut view, &flat_camera()));
        others.into_iter().chain([instance]).for_each(|instance| particles.kill(instance).unwrap());
        particles.remove_field(field).unwrap();
        (found, view.usage().draws)
    };
    let (alone, draws) = play(0);
    assert!(alone.0.len() == 1212 && alone.1.lit() > 0 && draws == 1);
    for neighbours in [150, 158] {
        let ((states, picture), draws) = play(neighbours);
        assert_eq!((states == alone.0, picture == alone.1, draws), (true, true, 2), "{neighbours}");
    }
}

#[test]
fn a_lost_device_is_an_error_and_no_panic() {
    let gpu = open_gpu();
    let (mut particles, effect) =
        (Particles::new(&gpu.device, &gpu.queue).unwrap(), ron("emitters: [()]"));
    let (id, mut view) = (particles.add(&effect).unwrap(), particles.view(plain_target()).unwrap());
    particles.spawn(id, Transform::IDENTITY).unwrap();
    gpu.submit(|encoder| particles.update(encoder, DT)).unwrap();
    gpu.device.destroy();
    let encoder = &mut gpu.device.create_command_encoder(&Default::default());
    for result in [
        particles.update(encoder, DT),
        particles.prepare(encoder, &mut view, &flat_camera()),
        particles.add(&effect).map(drop),
        particles.view(plain_target()).map(drop),
        particles.snapshot(encoder).map(drop),
        Particles::new(&gpu.device, &gpu.queue).map(drop),
    ] {
        assert_eq!(result, Err(Error::DeviceLost));
    }
    assert_eq!(particles.take_finished(), []);
}
