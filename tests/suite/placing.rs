//! An effect is the same wherever and however its instance is placed.

use motes::glam::{Quat, Vec3, vec3};
use motes::{Camera, Effect, Library, Reference, Transform};

use crate::support::*;

const DT: f32 = 1.0 / 64.0;
/// Pixels along a side of a picture.
const SIDE: usize = 16;

fn placements() -> [Transform; 4] {
    let rotation = uneven_transform().rotation;
    [
        Transform::at(vec3(100.0, 20.0, 0.0)),
        Transform { rotation, ..Transform::IDENTITY },
        Transform { scale: Vec3::splat(3.0), ..Transform::IDENTITY },
        Transform { translation: vec3(-7.0, 900.0, 2.0), rotation, scale: vec3(-0.5, 0.5, 0.5) },
    ]
}

/// Checks that each placement gives the particles of an instance at the origin, transformed.
fn assert_same_everywhere(effect: &Effect, frames: u32, on_gpu: bool) {
    let mut run = Run::new(effect, DT, on_gpu);
    let expected = run.at(frames);
    assert!(!expected.is_empty());
    for transform in placements() {
        call!(run, restart(run.instance)).unwrap();
        run.teleport(transform);
        (0..frames).for_each(|_| _ = run.update(DT));
        let (found, scale) = (run.now(), transform.scale.y);
        assert_eq!(found.len(), expected.len(), "{} at {transform:?}", effect.name);
        for (found, expected) in found.iter().zip(&expected) {
            if effect.templates[found.template].space == motes::effect::Space::Local {
                assert_near3(found.position, expected.position, 2e-3);
                continue;
            }
            let velocity = transform.rotation * (transform.scale * expected.velocity);
            assert_near3(found.position, to_world(transform, expected.position), 2e-3 * scale);
            assert_near3(found.velocity, velocity, 1e-2 * scale);
            assert_near(found.size.x, expected.size.x * scale, 1e-5);
        }
    }
}

#[test]
fn every_kind_of_part_goes_with_its_instance() {
    let affectors = "Accelerate(acceleration: (1, -9, 2)), Thrust(acceleration: 2), LimitSpeed(3), \
        Steer(axis: (1, 2, 0), speed: 90), Vortex(axis: (0, 1, 1), speed: 50), Jitter(randomness: 3), \
        FollowPath(points: [(0, 0, 0), (1, 1, 0), (0, 2, 1)]), Kick(deviation: (1, 0, 2), interval: 0.2), \
        Gravitate(position: (3, 0, 0), gravity: 2), Sway(acceleration: (1, 0, 0), speed: (90, 180))";
    let colliders = "Accelerate(acceleration: (0, -9, 0)), Deflect(point: (0, 1, 0), normal: (0, -1, 0)), \
        Collide(position: (0, -0.2, 0), rotation: (0, 0, 10), radius: 0.05), \
        Collide(shape: Box(size: (0.2, 3, 1)), position: (1.3, 0, 0), rotation: (0, 20, 0)), \
        Collide(shape: Sphere(radius: 0.3), position: (0.3, 0.5, 0))";
    let fields = "(name: \"a\", force: Rotation(speed: 80)), (name: \"b\", force: Attractor(acceleration: 3)), \
        (name: \"c\", force: Cyclone(speed: 1, swirl: 2), region: Sphere(radius: 2), falloff: 1)";
    let effect = ron(&format!(
        r#"templates: [(name: "a", affectors: [{affectors}]), (name: "b", affectors: [{colliders}]),
            (name: "c", affectors: [Crowd(Avoid(radius: 0.2, strength: 2)), Chain(length: 0.3)],
             triggers: [(when: Position(y: Above(0.7)), actions: [Expire]), (when: Speed(Above(4)), actions: [Expire])])],
        emitters: [(template: "a", emission: Rate(20), position: (1, 0, 0), speed: 2, angle: 40),
            (template: "b", emission: Rate(20), position: (1, 0, 0), speed: 4, angle: 40),
            (template: "c", emission: Rate(20), position: (1, 0, 0), angle: 40, fields: ["a", "b", "c"])],
        fields: [{fields}]"#
    ));
    [false, true].into_iter().for_each(|on_gpu| assert_same_everywhere(&effect, 48, on_gpu));
}

#[test]
fn the_gallery_is_the_same_everywhere() {
    let gallery = Library::builtin();
    // Weather belongs to the world.
    for name in gallery.names().into_iter().filter(|name| !["rain", "snow"].contains(name)) {
        let mut effect = gallery.effect(name).unwrap();
        effect.warm_up = None;
        effect.templates.iter_mut().for_each(|template| template.capacity = Some(200));
        assert_same_everywhere(&effect, 24, false);
    }
}

#[test]
fn what_is_drawn_goes_with_its_instance() {
    let renderers =
        "Model(), Billboard(facing: AcrossDirection, direction: (1, 1, 0), up: (0, 0, 1))";
    let effect = ron(&format!(
        "templates: [(size: (width: 1, height: 2, depth: 3), orientation: Angles(10, 20, 30), \
         affectors: [Tumble(axis: (1, 2, 3), speed: 90)], renderers: [{renderers}])], emitters: [(emission: Burst(1))]"
    ));
    on_both(&effect, DT, |run| {
        let camera = Camera::look_at(Vec3::Z * 9.0, Vec3::ZERO, [64, 64]);
        let expected = run.play_to(16).quads(&camera);
        for transform in placements() {
            call!(run, restart(run.instance)).unwrap();
            run.teleport(transform).update(0.25);
            for (found, expected) in run.quads(&camera).iter().zip(&expected) {
                for corner in expected.corners.map(|corner| to_world(transform, corner)) {
                    assert!(
                        found.corners.iter().any(|found| found.distance(corner) < 1e-3),
                        "{transform:?}"
                    );
                }
            }
        }
    });
}

#[test]
fn a_mirror_turns_launches_round_in_both_formats() {
    for version in [1, 2] {
        let emitter = "emission: Burst(1), position: (1, 0, 0), aim: Along(direction: (1, 0, 0)), speed: 2, life: 5";
        let effect = load_clean(&[(
            "a.ron",
            format!("(version: {version}, emitters: [({emitter})])").as_bytes(),
        )]);
        on_both(&effect, DT, |run| {
            let p = run
                .teleport(Transform { scale: vec3(-1.0, 1.0, 1.0), ..Transform::IDENTITY })
                .at(64)[0];
            assert_eq!((p.position.x, p.velocity.x), (-3.0, -2.0));
        });
    }
}

#[test]
fn a_mirrored_mesh_is_lit_as_it_is_otherwise() {
    let model = r#"Model(mesh: "motes:sphere", axes: Local, light: (1, 0, 0))"#;
    for (space, by_size) in [("Local", false), ("World", false), ("World", true)] {
        let [plain, mirrored] = [1.0, -1.0].map(|mirror| {
            let (x, width) = if by_size { (1.0, 6.0 * mirror) } else { (mirror, 6.0) };
            let effect = ron(&format!(
                "templates: [(speed: 0, size: (width: {width}, height: 6, depth: 6), space: {space}, renderers: [{model}])],
                 emitters: [(emission: Burst(1))]"
            ));
            let mut particles = engine();
            let (id, mut view) =
                (particles.add(&effect).unwrap(), particles.view(plain_target()).unwrap());
            particles
                .spawn(id, Transform { scale: vec3(x, 1.0, 1.0), ..Transform::IDENTITY })
                .unwrap();
            advance(&mut particles, 0.1);
            draw_all(&mut particles, &mut view, &flat_camera())
        });
        assert!(plain.at(SIDE / 2 + 1, SIDE / 2).x > plain.at(SIDE / 2 - 2, SIDE / 2).x + 0.1);
        for x in SIDE / 2 - 2..SIDE / 2 + 2 {
            assert!(
                mirrored.at(x, SIDE / 2).abs_diff_eq(plain.at(x, SIDE / 2), 0.02),
                "{space}, column {x}"
            );
        }
    }
}

#[test]
fn a_world_anchor_stays_in_the_world() {
    let effect = r#"templates: [(speed: 0)], emitters: [(emission: Burst(1), fields: ["g"])],
        fields: [(name: "g", force: Gravity(acceleration: (0, -8, 0)), anchor: World)]"#;
    on_both(&ron(effect), DT, |run| {
        assert_near3(run.teleport(placements()[3]).at(16)[0].velocity, Vec3::NEG_Y * 2.0, 1e-5);
    });
}

const SLOW: &str = "templates: [(life: 9, size: 0.5)], emitters: [(emission: Burst(1), speed: 0.05, aim: Along(direction: (1, 0, 0)))]";

#[test]
fn slow_particles_move_far_from_the_origin() {
    on_both(&ron(SLOW), DT, |run| {
        // At 20 km, an `f32` resolves 2 mm.
        assert_near(
            run.teleport(Transform::at(Vec3::X * 2e4)).at(128)[0].position.x - 2e4,
            0.1,
            1e-3,
        );
    });
}

#[test]
fn a_picture_is_the_same_a_thousand_kilometres_out() {
    let effect = ron(
        "templates: [(life: 9, size: 2.7, speed: 5)], emitters: [(emission: Rate(30), angle: 180)]",
    );
    let [near, far] = [0.0, 1e6].map(|distance| {
        let (mut particles, place) = (engine(), vec3(distance, -distance, 0.0));
        let (id, mut view) = (
            particles.add(&effect).unwrap(),
            particles.view(plain_target().with_culling()).unwrap(),
        );
        particles.spawn(id, Transform::at(place)).unwrap();
        (0..4).for_each(|_| advance(&mut particles, 0.21));
        let mut camera = flat_camera();
        camera.view *= motes::glam::Mat4::from_translation(-place);
        draw_all(&mut particles, &mut view, &camera)
    });
    assert!(near.lit() > 10);
    for (x, y) in (0..SIDE).flat_map(|x| (0..SIDE).map(move |y| (x, y))) {
        assert!(far.at(x, y).abs_diff_eq(near.at(x, y), 0.01), "({x}, {y})");
    }
}

#[test]
fn particles_trails_and_cargo_stay_put_when_the_origin_follows_their_instance() {
    let effect = ron(r#"templates: [
        (name: "rocket", life: 0.4, renderers: [Trail()], triggers: [(when: Death, actions: [Spawn(emitter: "spark")])]),
        (name: "spark", life: 9, speed: 0), (name: "smoke", life: 9, speed: 0)],
        emitters: [(template: "rocket", emission: Rate(16), carries: Template(name: "smoke")),
            (name: "spark", template: "spark", emission: Rate(0)), (template: "smoke", emission: Rate(64))]"#);
    on_both(&effect, DT, |run| {
        run.velocity = Vec3::X * 320.0;
        // A rocket is born every 20 units and rises straight up, so all that comes from it stays above that place.
        let is_above_a_birth = |x: f32| (x / 20.0 - (x / 20.0).round()).abs() < 0.05;
        let particles = run.at(64);
        assert!((0..3).all(|template| particles.iter().any(|p| p.template == template)));
        assert!(particles.iter().all(|p| is_above_a_birth(p.position.x)));
        assert!(run.centres().iter().all(|centre| is_above_a_birth(centre.x)));
        let sparks = run.of(1, 64);
        sparks
            .iter()
            .zip(1..)
            .for_each(|(p, nth)| assert_near(p.position.x, nth as f32 * 20.0, 1e-3));
    });
}

#[test]
fn shifting_the_world_moves_everything_and_changes_nothing() {
    let effect = ron(
        r#"templates: [(life: 9, speed: 3, affectors: [CollideScene(heights: true), Collide(position: (0, 0, -1), in_world: true, shape: Plane(normal: (0, 0, 1)))])],
        emitters: [(emission: Rate(64), angle: 180, inherit_velocity: 1, fields: ["a"])],
        fields: [(name: "a", force: Attractor(acceleration: 2), position: (1, 1, 0), anchor: World)]"#,
    );
    let heights = motes::HeightMap::new([-9.0; 2].into(), [9.0; 2].into(), 2, [-0.5; 4]).unwrap();
    macro_rules! play {
        ($engine:expr, $offset:expr, $update:expr, $read:expr) => {{
            let mut engine = $engine;
            let id = engine.add(&effect).unwrap();
            let instance = engine.spawn(id, Transform::IDENTITY).unwrap();
            let _ = engine.set_height_map(Some(&heights));
            let field = engine
                .add_field(&ron("emitters: [()], fields: [(force: Rotation(speed: 40))]").fields[0])
                .unwrap();
            engine.move_field(field, Vec3::X, Quat::IDENTITY).unwrap();
            let mut ceiling = motes::effect::Collider::default();
            (ceiling.position, ceiling.rotation) = (Vec3::Y, Vec3::X * 180.0);
            engine.add_collider(&ceiling).unwrap();
            $update(&mut engine);
            engine.shift_world($offset).unwrap();
            (0..3).for_each(|_| $update(&mut engine));
            $read(&mut engine, instance)
        }};
    }
    let offset = vec3(-300.0, 40.0, 0.5);
    let on_cpu = |offset| {
        play!(
            Reference::new(),
            offset,
            |e: &mut Reference| e.update(0.25).unwrap(),
            |e: &mut Reference, i| e.particles(i).unwrap()
        )
    };
    let on_gpu = play!(engine(), offset, |e| advance(e, 0.25), read);
    let expected = on_cpu(Vec3::ZERO);
    for found in [on_cpu(offset), on_gpu] {
        assert_eq!(found.len(), 64);
        found
            .iter()
            .zip(&expected)
            .for_each(|(found, p)| assert_near3(found.position, p.position + offset, 2e-3));
    }
}

#[test]
fn a_spline_passes_through_its_keys_at_their_times() {
    let effect = "templates: [(affectors: [Size(clock: Life, spline: [(0, 0), (0.125, 1), (0.5, 0.3), (0.5, 2), (1, 0)])])], \
                  emitters: [(emission: Burst(1))]";
    on_both(&ron(effect), 0.125, |run| {
        assert_eq!([1, 4].map(|frame| run.at(frame)[0].size.x), [1.0, 2.0]);
        // The last segment has no neighbours, so both its slopes are half its own, and it is symmetrical.
        assert_near(run.at(6)[0].size.x, 1.0, 1e-6);
    });
}
