//! Effects as assets: their files, their dependencies and hot reloading.

use bevy::asset::{AssetLoader, LoadContext, io::Reader};

use crate::support::*;

fn until_colour(game: &mut Game, rgb: [f32; 3]) {
    game.until("the colour changes", |game| game.next_picture().at(0, 0) == Vec3::from(rgb));
}

#[test]
fn an_effect_and_its_texture_reload_and_a_bad_file_leaves_the_last_good_one_playing() {
    let mut game = Game::new();
    let text = |size| {
        square(size, "", r#"Billboard(material: (texture: "../art/paint.png", blend: Alpha))"#)
    };
    game.write("fx/reloaded.ron", text(4.0));
    game.write("art/paint.png", png(Color::srgb(1.0, 0.0, 0.0)));
    game.camera_3d();
    let effect = game.load("fx/reloaded.ron");
    let entity = game.spawn(effect);
    game.wait_for_start(entity);
    let picture = game.picture();
    picture.expect(0, 0, RED);
    assert_eq!(picture.lit().len(), 16);

    game.write("art/paint.png", png(Color::srgb(0.0, 1.0, 0.0)));
    until_colour(&mut game, GREEN);

    game.write("fx/reloaded.ron", "(\n    version: 2,\n    emiters: [],\n)");
    game.until("the error is logged", |_| times_logged("fx/reloaded.ron:3:5") > 0);
    game.picture().expect(0, 0, GREEN);

    game.write("fx/reloaded.ron", text(8.0));
    game.until("the size changes", |game| game.next_picture().lit().len() == 64);
    assert_eq!((game.seen::<EffectStarted>().len(), game.stats().effects), (1, 1));

    let handle = game.world().get::<ParticleEffect>(entity).unwrap().0.clone();
    game.world_mut()
        .resource_mut::<Assets<EffectAsset>>()
        .get_mut(&handle)
        .unwrap()
        .effect_mut()
        .templates[0]
        .size = 2.0.into();
    game.until("the edit shows", |game| game.next_picture().lit().len() == 4);

    let image = game.world_mut().add_asset(pixel(Color::srgb(0.0, 0.0, 1.0)));
    game.world_mut().resource_mut::<ParticleTextures>().insert("../art/paint.png".into(), image);
    until_colour(&mut game, BLUE);
    game.world_mut().resource_mut::<ParticleTextures>().clear();
    until_colour(&mut game, GREEN);
}

#[test]
fn scripts_find_their_materials_and_each_system_is_a_labelled_asset() {
    let mut game = Game::new();
    let ogre = |name: &str, material: &str| {
        format!(
            "particle_system {name}\n{{\nmaterial {material}\nparticle_width 4\nparticle_height 4\nquota 1\nemitter Point\n{{\nvelocity 0\ntime_to_live 999\nemission_rate 99\n}}\n}}\n"
        )
    };
    let material = |name: &str| {
        format!(
            "material {name}\n{{\ntechnique\n{{\npass\n{{\nlighting off\ntexture_unit\n{{\ntexture {name}.png\n}}\n}}\n}}\n}}\n"
        )
    };
    game.write("particles/two.particle", ogre("First", "Red") + &ogre("Second", "Green"));
    game.write("particles/one.pu", "system One { technique { material Red\n default_particle_width 4\n default_particle_height 4\n visual_particle_quota 1\n renderer Billboard {}\n emitter Point { velocity 0\n time_to_live 999\n emission_rate 99 } } }");
    game.write("materials/scripts/all.material", material("Red") + &material("Green"));
    game.write("materials/textures/RED.png", png(Color::srgb(1.0, 0.0, 0.0)));
    game.write("materials/textures/Green.png", png(Color::srgb(0.0, 1.0, 0.0)));
    game.camera_3d();
    let mut entities = Vec::new();
    for (path, x) in [
        ("particles/two.particle", -8.0),
        ("particles/two.particle#Second", 0.0),
        ("particles/one.pu", 8.0),
    ] {
        let effect = game.load(path);
        let entity = game.spawn((effect, Transform::from_xyz(x, 0.0, 0.0)));
        game.wait_for_start(entity);
        entities.push(entity);
    }
    let picture = game.picture();
    [(-8, RED), (0, GREEN), (8, RED)].into_iter().for_each(|(x, rgb)| picture.expect(x, 0, rgb));

    // A labelled system reloads though nothing else holds its file.
    game.world_mut().despawn(entities[0]);
    game.run(9);
    game.write(
        "materials/scripts/all.material",
        material("Red") + &material("Green").replace("Green.png", "Red.png"),
    );
    until_colour(&mut game, RED);

    // Both files now search each other for a missing material, which must not make their reloading a cycle.
    game.write("materials/scripts/all.material", material("Green"));
    game.until("both have reloaded", |_| times_logged("cannot find the material `Red`") >= 2);
    game.run(5);
    game.write(
        "particles/two.particle",
        ogre("First", "Red") + &ogre("Second", "Green") + "// Saved again.",
    );
    until_colour(&mut game, GREEN);
}

#[derive(Asset, TypePath)]
struct SavedGame;

#[derive(TypePath)]
struct SavedGameLoader;

impl AssetLoader for SavedGameLoader {
    type Asset = SavedGame;
    type Settings = ();
    type Error = BevyError;

    async fn load(&self, _: &mut dyn Reader, _: &(), _: &mut LoadContext<'_>) -> Result<SavedGame> {
        Ok(SavedGame)
    }

    fn extensions(&self) -> &[&str] {
        &["ron"]
    }
}

#[test]
fn another_plugin_keeps_its_ron_files_and_an_app_with_no_renderer_loads_effects() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["save.ron", "fire.ron", "fire.motes.ron"] {
        std::fs::write(folder.path().join(name), square(1.0, "", PLAIN)).unwrap();
    }
    let mut app = App::new();
    let assets = AssetPlugin { file_path: folder.path().display().to_string(), ..default() };
    app.add_plugins((MinimalPlugins, assets))
        .init_asset::<SavedGame>()
        .register_asset_loader(SavedGameLoader)
        .add_plugins(MotesPlugin);
    app.finish();
    let server = app.world().resource::<AssetServer>().clone();
    let typed: Handle<EffectAsset> = server.load("fire.ron");
    let untyped =
        ["save.ron", "fire.motes.ron"].map(|path| server.load_builder().load_untyped(path));
    while !(server.is_loaded(&typed) && untyped.iter().all(|handle| server.is_loaded(handle))) {
        assert!(
            !server.load_state(&typed).is_failed()
                && !untyped.iter().any(|handle| server.load_state(handle).is_failed())
        );
        app.update();
    }
    let loaded = app.world().resource::<Assets<bevy::asset::LoadedUntypedAsset>>();
    let types = untyped.map(|handle| loaded.get(&handle).unwrap().handle.type_id());
    assert_eq!(types, [std::any::TypeId::of::<SavedGame>(), std::any::TypeId::of::<EffectAsset>()]);

    let registry = app.world().resource::<AppTypeRegistry>().read();
    for name in [
        "ParticleEffect",
        "Playback",
        "EffectParameters",
        "EffectTint",
        "EffectRate",
        "EffectSize",
        "EmitFromMesh",
        "ForceField",
        "ParticleCollider",
        "ParticleCamera",
        "FadeOnDespawn",
        "DespawnWhenFinished",
    ] {
        assert!(
            registry.get_with_short_type_path(name).unwrap().contains::<ReflectComponent>(),
            "{name}"
        );
    }
}

#[test]
fn fusing_counts_as_building_and_changes_no_pixel() {
    let mut game = Game::new();
    game.camera_3d();
    let reddened = "affectors: [Colour(clock: Life, linear: [(0, (1, 0, 0)), (1, (1, 0, 0))])]";
    game.play(&square(4.0, "", PLAIN), Transform::from_xyz(-8.0, 0.0, 0.0));
    game.play(&square(4.0, reddened, PLAIN), Transform::from_xyz(8.0, 0.0, 0.0));
    game.until("all is built", |game| game.stats().building == 0);

    game.world_mut().insert_resource(bevy_motes::FuseParticleKernels);
    game.until("fusing starts", |game| game.stats().building == 1);
    game.until("fusing ends", |game| game.stats().building == 0);
    let picture = game.picture();
    picture.expect(-8, 0, Vec3::ONE);
    picture.expect(8, 0, RED);
    assert_eq!(picture.lit().len(), 2 * 16);
}
