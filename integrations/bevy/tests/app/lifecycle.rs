//! An instance follows its entity from its spawn to its despawn.

use std::any::TypeId;

use bevy::asset::ReflectHandle;
use bevy::camera::visibility::RenderLayers;

use crate::support::*;

/// Ten particles over half a second, each of which reports its death a quarter of a second later.
const ONE_SHOT: &str = r#"(version: 2,
    templates: [(name: "spark", life: 0.25, speed: 0, colour: (1, 0.5, 0), triggers: [(name: "gone", when: Death, actions: [Notify])])],
    emitters: [(name: "main", emission: Rate(20), duration: 0.51)])"#;

#[test]
fn a_one_shot_that_is_spawned_before_its_asset_plays_whole_and_despawns_itself() {
    let mut game = Game::new();
    game.write("one-shot.ron", ONE_SHOT);
    let late = game.world().resource::<Assets<EffectAsset>>().reserve_handle();
    let entity = game.spawn((
        ParticleEffect(late.clone()),
        DespawnWhenFinished,
        Transform::from_xyz(1.0, 2.0, 3.0),
    ));
    game.command(entity, |entity| {
        _ = entity.burst(Burst::new(3).from_emitter("main").at(Vec3::X * 50.0))
    });
    game.run(60);
    assert!(game.seen::<EffectStarted>().is_empty());

    let loaded = game.load("one-shot.ron");
    game.until("the file loads", |game| {
        game.world().resource::<Assets<EffectAsset>>().contains(&loaded.0)
    });
    let mut assets = game.world_mut().resource_mut::<Assets<EffectAsset>>();
    let asset = assets.get(&loaded.0).unwrap().clone();
    assets.insert(&late, asset).unwrap();
    game.until("the entity is despawned", |game| game.world().get_entity(entity).is_err());

    let deaths = game.seen::<EffectTriggered>();
    let count_at =
        |position: Vec3| deaths.iter().filter(|death| death.position == position).count();
    assert_eq!(
        (deaths.len(), count_at(vec3(1.0, 2.0, 3.0)), count_at(Vec3::X * 50.0)),
        (13, 10, 3)
    );
    let EffectTriggered { entity: source, template, trigger, color, .. } = &deaths[0];
    assert_eq!(
        (*source, &template[..], &trigger[..], *color),
        (entity, "spark", "gone", Color::linear_rgb(1.0, 0.5, 0.0))
    );
    assert_eq!(game.seen::<EffectFinished>(), [EffectFinished { entity }]);
    let messages = game.world().resource::<Messages<EffectFinished>>();
    assert_eq!(
        messages.get_cursor().read(messages).collect::<Vec<_>>(),
        [&EffectFinished { entity }]
    );

    let missing = game.load("missing.ron");
    let doomed = game.spawn((missing, DespawnWhenFinished));
    game.until("a one-shot that cannot play is despawned", |game| {
        game.world().get_entity(doomed).is_err()
    });
    assert_eq!(game.stats().instances, 0);
}

#[test]
fn an_instance_follows_its_transform_its_visibility_and_its_settings() {
    let mut game = Game::new();
    let camera = game.camera_3d();
    let text = format!(
        r#"(version: 2, parameters: [(name: "paint", default: Colour(1, 1, 1, 1)), (name: "goal", default: Point(0, 0, 0))],
            templates: [(life: 9999, speed: 0, size: 2, space: Local, renderers: [{PLAIN}],
                         affectors: [Set(attribute: "colour", to: (parameter: "paint")), Home(target: (parameter: "goal"), arrival: 0)])],
            emitters: [(emission: Burst(1))])"#
    );
    let parent = game.spawn((
        Transform::from_xyz(4.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(90f32.to_radians())),
        Visibility::default(),
    ));
    let entity = game.play(
        &text,
        (ChildOf(parent), Transform::from_xyz(6.0, 0.0, 0.0).with_scale(Vec3::splat(2.0))),
    );
    let picture = game.picture();
    assert_eq!((picture.centre(), picture.lit().len()), (vec2(4.0, 6.0), 16));

    game.insert(
        entity,
        (
            EffectTint(Color::linear_rgb(1.0, 0.5, 0.0)),
            EffectSize(1.5),
            EffectParameters::default().with("paint", Color::linear_rgb(0.5, 1.0, 1.0)),
        ),
    );
    let picture = game.picture();
    picture.expect(4, 6, [0.5, 0.5, 0.0]);
    assert_eq!(picture.lit().len(), 36);

    let goal = game.spawn(Transform::from_xyz(-9.0, -7.0, 0.0));
    game.insert(entity, EffectParameters::default().with("goal", goal).with("misspelt-name", 1.0));
    assert_eq!(game.picture().centre(), vec2(-9.0, -7.0));
    game.insert(goal, Transform::from_xyz(-3.0, 5.0, 0.0));
    assert_eq!(game.picture().centre(), vec2(-3.0, 5.0));
    assert_eq!(times_logged("no parameter is named `misspelt-name`"), 1);

    game.world_mut().entity_mut(entity).remove::<EffectTint>();
    game.picture().expect(-3, 5, [0.5, 1.0, 1.0]);

    // Each of these shows in the very next frame.
    game.insert(parent, Visibility::Hidden);
    assert_eq!(game.next_picture().lit(), []);
    game.insert(parent, Visibility::Visible);
    assert_eq!(game.next_picture().lit().len(), 36);
    game.insert(entity, RenderLayers::from_layers(&[200]));
    assert_eq!(game.next_picture().lit(), []);
    game.insert(camera, RenderLayers::from_layers(&[3, 200]));
    assert_eq!(game.next_picture().lit().len(), 36);
    game.world_mut().entity_mut(entity).remove::<ParticleEffect>();
    assert_eq!(game.next_picture().lit(), []);
}

#[test]
fn an_instance_keeps_virtual_time_and_obeys_its_playback() {
    let mut game = Game::new();
    game.camera_3d();
    game.set_paused(true);
    // The particle rises by one pixel in a frame.
    let text = format!(
        "(version: 2, templates: [(life: 9, speed: 60, size: 2, renderers: [{PLAIN}])], emitters: [(emission: Burst(1), position: (0, -14, 0))])"
    );
    let entity = game.play(&text, Playback { prewarm: 2.0 / 60.0, ..default() });
    assert_eq!(game.picture().centre().y, -12.0);
    game.set_paused(false);
    let height_after = |game: &mut Game, frames: u32| {
        game.run(frames - 1);
        game.next_picture().centre().y
    };
    assert_eq!(height_after(&mut game, 4), -8.0);
    game.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(0.5);
    assert_eq!(height_after(&mut game, 4), -6.0);
    game.insert(entity, Playback { speed: 4.0, ..default() });
    assert_eq!(height_after(&mut game, 4), 2.0);
    game.insert(entity, Playback { paused: true, ..default() });
    assert_eq!(height_after(&mut game, 4), 2.0);
    game.command(entity, |entity| _ = entity.seek(5.0 / 60.0));
    assert_eq!(height_after(&mut game, 4), -9.0);
}

#[test]
fn rates_switches_and_fading_decide_which_particles_are_born_and_which_finish() {
    let mut game = Game::new();
    let endless = ONE_SHOT.replace("Rate(20), duration: 0.51", "Rate(60)");
    let deaths_in = |game: &mut Game, frames: u32| {
        let before = game.seen::<EffectTriggered>().len();
        game.run(frames);
        game.seen::<EffectTriggered>().len() - before
    };
    let steady_deaths = |game: &mut Game| {
        game.run(25);
        deaths_in(game, 20)
    };
    let entity = game.play(&endless, EffectRate(2.0));
    assert_eq!(steady_deaths(&mut game), 40);
    game.command(entity, |entity| _ = entity.switch_emitter("main", false));
    assert_eq!(steady_deaths(&mut game), 0);
    game.command(entity, |entity| _ = entity.switch_emitter("main", true));
    game.insert(entity, Playback { emitting: false, ..default() });
    assert_eq!(steady_deaths(&mut game), 0);
    game.insert(entity, (Playback::default(), EffectRate(1.0)));
    assert_eq!(steady_deaths(&mut game), 20);
    game.world_mut().despawn(entity);
    game.run(2);
    assert_eq!((game.stats().instances, deaths_in(&mut game, 30)), (0, 0));

    // The entity has the only handle, and is paused, but its 15 living particles still finish.
    let entity = game.play(&endless, FadeOnDespawn);
    game.run(25);
    game.insert(entity, Playback { paused: true, ..default() });
    game.run(5);
    game.world_mut().despawn(entity);
    assert_eq!(deaths_in(&mut game, 30), 15);
    game.until("all is freed", |game| (game.stats().instances, game.stats().effects) == (0, 0));
}

#[test]
fn a_rocket_can_burst_and_ask_to_fade_in_the_frame_that_despawns_it() {
    let mut game = Game::new();
    let rocket = game.play(&ONE_SHOT.replace("Rate(20)", "Rate(0)"), ());
    game.command(rocket, |rocket| rocket.burst(Burst::new(7)).insert(FadeOnDespawn).despawn());
    game.run(30);
    assert_eq!(game.seen::<EffectTriggered>().len(), 7);
}

#[test]
fn an_effect_that_sleeps_does_so_only_out_of_view() {
    let mut game = Game::new();
    let camera = game.camera_3d();
    let text = ONE_SHOT
        .replace("Rate(20), duration: 0.51", "Rate(60)")
        .replace("version: 2,", "version: 2, sleeps_after: 0.1,");
    game.play(&text, ());
    for (x, deaths) in [(0.0, 20), (100.0, 0), (0.0, 20)] {
        game.insert(camera, Transform::from_xyz(x, 0.0, 50.0));
        game.run(30);
        let before = game.seen::<EffectTriggered>().len();
        game.run(20);
        assert_eq!(game.seen::<EffectTriggered>().len() - before, deaths, "from {x}");
    }
}

#[test]
fn the_components_work_in_templates_and_in_cloned_entities() {
    let mut game = Game::new();
    let template = ParticleEffectTemplate("fire.ron".into());
    let effect = game.world_mut().spawn_empty().build_template(&template).unwrap();
    assert_eq!(effect.0.path().unwrap().to_string(), "fire.ron");
    let registry = game.world().resource::<AppTypeRegistry>().clone();
    assert!(
        registry
            .read()
            .get_type_data::<ReflectHandle>(TypeId::of::<Handle<EffectAsset>>())
            .is_some()
    );

    let original = game.spawn(());
    game.insert(original, EffectParameters::default().with("goal", original));
    let clone = game.world_mut().entity_mut(original).clone_and_spawn();
    assert_eq!(game.world().get::<EffectParameters>(clone).unwrap()["goal"], clone.into());
}

#[test]
fn thousands_of_random_spawns_and_despawns_leave_nothing_behind() {
    let mut game = Game::with_threads(true);
    game.camera_3d();
    game.unlit(Vec2::splat(9.0), Color::srgba(0.0, 0.0, 0.0, 0.5), Vec3::ZERO);
    let smoke = format!(
        "(version: 2, templates: [(life: 0.1, affectors: [CollideScene()], renderers: [{PLAIN}])], emitters: [(emission: Rate(99))])"
    );
    let effects = [ONE_SHOT, &smoke].map(|text| game.effect(text));
    game.picture();
    let (mut random, mut peaks, mut spawns) = (fastrand::Rng::with_seed(1), Vec::new(), 0);
    for _ in 0..3 {
        let (mut entities, mut peak) = (Vec::new(), 0);
        for _ in 0..50 {
            for _ in 0..24 {
                let place = Transform::from_translation(Vec3::from_array(
                    [(); 3].map(|()| random.f32() * 20.0 - 10.0),
                ));
                let entity = game.spawn((effects[random.usize(..2)].clone(), place));
                match random.u8(..12) {
                    0..3 => game.insert(entity, FadeOnDespawn),
                    3 => game.insert(entity, DespawnWhenFinished),
                    4 => game.insert(entity, (Visibility::Hidden, FadeOnDespawn)),
                    5 => game.insert(entity, ParticleCollider::new(Sphere::new(1.0))),
                    6 => game.command(entity, |entity| {
                        _ = entity.burst(Burst::new(5)).teleport().replay()
                    }),
                    _ => {}
                }
                entities.push(entity);
                spawns += 1;
            }
            let changed = entities[random.usize(..entities.len())];
            _ = game
                .world_mut()
                .get_entity_mut(changed)
                .map(|mut entity| _ = entity.insert(effects[0].clone()));
            while entities.len() > 150 {
                _ = game
                    .world_mut()
                    .try_despawn(entities.swap_remove(random.usize(..entities.len())));
            }
            game.run(1);
            peak = game.stats().gpu_bytes.max(peak);
        }
        assert!(game.stats().instances >= 100);
        entities.into_iter().for_each(|entity| _ = game.world_mut().try_despawn(entity));
        game.until("every instance has gone", |game| game.stats().instances == 0);
        peaks.push(peak);
    }
    assert!(spawns > 3000 && game.seen::<EffectStarted>().len() > 3000);
    // Pools grow by half, so a later round may need one more step than the first.
    assert!(peaks[2] <= peaks[0] * 3 / 2, "{peaks:?}");
    drop(effects);
    game.until("the effects are freed", |game| game.stats().effects == 0);
    assert_eq!(game.picture().lit(), []);
    assert_eq!(times_logged("the handle is stale"), 0);
}
