//! The host's colliders, depth, height map and points, and weather.

use motes::effect::Vertex;
use motes::glam::camera::rh::proj::directx;
use motes::glam::{Quat, Vec2, Vec3, vec2, vec3};
use motes::wgpu::{self, util::DeviceExt};
use motes::*;

use crate::support::*;

const H: f32 = 1.0 / 64.0;

fn meeting(scene: &str, emitter: &str) -> Effect {
    ron(&format!(
        "templates: [(life: 9, affectors: [CollideScene({scene})])], emitters: [(emission: Burst(1), {emitter})]"
    ))
}

#[test]
fn a_particle_bounces_off_the_hosts_collider_until_that_is_removed() {
    on_both(&meeting("radius: 0.25", "speed: 8"), H, |run| {
        let ceiling = run
            .add_collider("shape: Box(size: (9, 0.5, 9)), position: (0, 1.5, 0), restitution: 0.5");
        let p = run.at(16)[0];
        assert_near3(p.position.with_x(p.velocity.y), vec3(-4.0, 0.5, 0.0), 1e-4);
        call!(run, remove_collider(ceiling)).and(call!(run, restart(run.instance))).unwrap();
        assert_eq!(
            (
                run.at(32)[0].position.y,
                call!(run, move_collider(ceiling, Vec3::ZERO, Quat::IDENTITY))
            ),
            (2.0, Err(Error::StaleHandle))
        );
    });
}

#[test]
fn a_moving_collider_bats_a_resting_particle_away_at_any_frame_rate() {
    for rate in [15, 64, 144] {
        on_both(&meeting("", "speed: 0"), H, |run| {
            let bat = run.add_collider(
                "shape: Box(size: (0.01, 2, 2)), position: (-3.3, 0, 0), restitution: 0.5",
            );
            for frame in 1..=rate {
                call!(
                    run,
                    move_collider(
                        bat,
                        Vec3::X * (-3.3 + 20.0 * frame as f32 / rate as f32),
                        Quat::IDENTITY
                    )
                )
                .unwrap();
                run.update(1.0 / rate as f32);
            }
            // (1 + restitution) times the bat's speed.
            assert_near3(run.now()[0].velocity, Vec3::X * 30.0, 1e-2);
        });
    }
}

#[test]
fn a_turning_collider_gives_the_speed_of_its_surface() {
    on_both(&meeting("", "speed: 0, position: (2, 0.1, 0)"), H, |run| {
        let paddle =
            run.add_collider("shape: Box(size: (6, 0.01, 1)), restitution: 1, friction: 0");
        for frame in 1..=12 {
            call!(
                run,
                move_collider(paddle, Vec3::ZERO, Quat::from_rotation_z(0.5 * frame as f32 * H))
            )
            .unwrap();
            run.play_to(frame);
        }
        assert_near(run.now()[0].velocity.length(), 2.0 * 0.5 * 2.0, 0.02);
    });
}

fn set_depth(run: &mut Run, depth: f32, samples: u32, camera: &Camera) {
    match &mut run.backend {
        Backend::Cpu(reference) => {
            reference.set_scene_depth(Some((&[depth; 256], camera))).unwrap()
        }
        Backend::Gpu(particles) => {
            particles.set_scene_depth(Some((&depth_texture(depth, samples), camera))).unwrap()
        }
    }
}

#[test]
fn particles_bounce_off_what_the_depth_texture_shows_with_any_projection() {
    let reversed = directx::perspective_infinite_reverse(1.0, 1.0, 0.5);
    for (projection, samples) in [
        (flat_camera().projection, 1),
        (directx::perspective(1.0, 1.0, 1.0, 50.0), 4),
        (reversed, 1),
    ] {
        let camera = Camera::new(flat_camera().view, projection, [16, 16]);
        let wall = (projection * camera.view).project_point3(Vec3::Z * -2.0).z;
        let thrown = |from: f32| {
            meeting(
                "depth: true, restitution: 0.25, friction: 0",
                &format!(
                    "position: (0, 0, {from}), speed: 50, aim: Along(direction: (0.3, 0, -4))"
                ),
            )
        };
        let velocity = vec3(0.3, 0.0, -4.0).normalize() * 50.0;
        on_both(&thrown(0.0), H, |run| {
            set_depth(run, wall, samples, &camera);
            assert_near3(run.at(5)[0].velocity, velocity * vec3(1.0, 1.0, -0.25), 0.05);
            // The far plane is no surface.
            set_depth(run, f32::from(projection != reversed), samples, &camera);
            call!(run, restart(run.instance)).unwrap();
            assert_near3(run.at(60)[0].velocity, velocity, 1e-4);
        });
        on_both(&thrown(-3.0), H, |run| {
            set_depth(run, wall, samples, &camera);
            assert_near3(run.at(5)[0].velocity, velocity, 1e-4);
        });
    }
}

fn set_heights(run: &mut Run, map: &HeightMap) {
    match &mut run.backend {
        Backend::Cpu(reference) => reference.set_height_map(Some(map)),
        Backend::Gpu(particles) => particles.set_height_map(Some(map)).unwrap(),
    }
}

#[test]
fn rain_splashes_on_a_roof_and_never_falls_under_it() {
    // The roof is at 3, over x from 0 to 4 and z from −4 to 0. The wind blows under it.
    let heights: Vec<_> =
        (0..64).map(|cell| if cell % 8 >= 4 && cell / 8 < 4 { 3.0 } else { 0.0 }).collect();
    let map = HeightMap::new(Vec2::splat(-4.0), Vec2::splat(4.0), 8, heights).unwrap();
    let effect = ron(
        "templates: [(affectors: [CollideScene(heights: true, thickness: 0.01)], triggers: [(when: Collision, actions: [Expire, Notify])])],
         emitters: [(emission: Rate(2000), position: (-1, 6, 0), shape: Rectangle(width: 5, depth: 7), aim: Along(direction: (0.2, -1, 0)), speed: 20)]",
    );
    let roofed = |at: Vec3| at.x > 0.0 && at.z < 0.0;
    on_both(&effect, H, |run| {
        set_heights(run, &map);
        let splashes = run.events_to(40);
        assert!(run.at(40).iter().all(|p| !roofed(p.position) || p.position.y > 2.98));
        let on_roof = splashes.iter().filter(|splash| splash.position.y > 1.0).count();
        assert!(on_roof > 100 && splashes.len() > on_roof + 300, "{on_roof} of {}", splashes.len());
        for splash in splashes {
            assert_near3(
                splash.normal.with_x(splash.position.y),
                vec3(if roofed(splash.position) { 3.0 } else { 0.0 }, 1.0, 0.0),
                1e-3,
            );
        }
    });
    assert!(
        HeightMap::new(Vec2::ZERO, Vec2::ONE, 2, [0.0; 3]).is_err()
            && HeightMap::new(Vec2::ZERO, vec2(0.0, 1.0), 1, [0.0]).is_err()
    );
}

#[test]
fn a_depth_texture_drawn_from_above_is_a_height_map() {
    let mut particles = engine();
    let id = particles
        .add(&meeting("heights: true, restitution: 0", "position: (0, 8, 0), speed: -40"))
        .unwrap();
    let mut above = Camera::look_at(Vec3::Y * 10.0, Vec3::ZERO, [16, 16]);
    above.projection = flat_camera().projection;
    particles.set_height_texture(&depth_texture(0.25, 1), &above).unwrap();
    let instance = particles.spawn(id, Transform::IDENTITY).unwrap();
    advance(&mut particles, 0.25);
    assert_near3(read(&mut particles, instance)[0].position, Vec3::Y * 5.0, 1e-3);
    assert!(
        particles.set_height_texture(&attachment(wgpu::TextureFormat::Rgba8Unorm), &above).is_err()
    );
}

#[test]
fn a_volume_follows_the_camera_and_leaves_what_is_still_within_it_in_place() {
    let effect = ron(
        "templates: [(life: 9, speed: 0, affectors: [Wrap(size: (10, 10, 10), offset: (0, 2, 0))])], emitters: [(emission: Burst(4000), shape: Box(size: (10, 10, 10)))]",
    );
    on_both(&effect, H, |run| {
        let camera = vec3(1003.0, 0.0, -40.0);
        call!(run, set_camera(Some(camera))).unwrap();
        let first = run.at(1);
        for axis in 0..3 {
            assert_moments(
                first.iter().map(|p| p.position[axis]),
                (camera + Vec3::Y * 2.0)[axis],
                100.0 / 12.0,
            );
        }
        call!(run, set_camera(Some(camera + Vec3::X))).unwrap();
        for (before, after) in first.iter().zip(run.at(2)) {
            assert_near3(
                after.position,
                before.position + Vec3::X * if before.position.x < 999.0 { 10.0 } else { 0.0 },
                1e-3,
            );
        }
    });
}

fn supply(run: &mut Run, instance: Instance, points: [Vec3; 2]) {
    let vertices = points.map(|point| Vertex::new(point, Vec3::X, Vec2::ZERO));
    match &mut run.backend {
        Backend::Cpu(reference) => reference.set_points(instance, &vertices).unwrap(),
        Backend::Gpu(particles) => {
            let words = vertices.map(|vertex| {
                [
                    9.0,
                    vertex.position.x,
                    vertex.position.y,
                    vertex.position.z,
                    9.0,
                    vertex.normal.x,
                    0.0,
                    0.0f32,
                ]
            });
            let contents: Vec<_> =
                words.as_flattened().iter().flat_map(|word| word.to_le_bytes()).collect();
            let buffer = GPU.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents: &contents,
                usage: wgpu::BufferUsages::COPY_SRC,
            });
            for wrong in [
                Points::new(&buffer, 3, 32),
                Points::new(&buffer, 2, 30),
                Points::new(&buffer, 2, 32).with_normals(24),
            ] {
                assert!(matches!(
                    particles.set_points(instance, Some(&wrong)),
                    Err(Error::InvalidArgument(_))
                ));
            }
            particles
                .set_points(
                    instance,
                    Some(&Points::new(&buffer, 2, 32).starting_at(4).with_normals(16)),
                )
                .unwrap();
        }
    }
}

#[test]
fn each_instance_emits_from_its_own_points() {
    let effect = ron(
        "templates: [(order: EmitFirst)], emitters: [(emission: Rate(6400), shape: Supplied, aim: Normal, speed: 1e-6), (emission: Burst(1), shape: Points(points: [(7, 7, 7)]), speed: 0)]",
    );
    on_both(&effect, H, |run| {
        assert_eq!(run.teleport(uneven_transform()).at(2).len(), 1);
        let other = call!(run, spawn(run.effect, Transform::IDENTITY)).unwrap();
        supply(run, other, [Vec3::splat(50.0); 2]);
        let points = [vec3(1.0, 2.0, 3.0), vec3(-4.0, 0.0, 1.0)];
        supply(run, run.instance, points);
        let particles = run.at(3);
        let on = points.map(|point| {
            particles
                .iter()
                .filter(|p| p.position.abs_diff_eq(to_world(uneven_transform(), point), 1e-4))
                .count()
        });
        assert!(on[0] > 30 && on[1] > 30 && on[0] + on[1] == 100, "{on:?}");
        assert_near3(
            particles[0].velocity.normalize(),
            uneven_transform().rotation * Vec3::X,
            1e-4,
        );
    });
}

#[test]
fn the_hosts_buffer_is_read_anew_in_each_update() {
    let mut particles = engine();
    let id =
        particles.add(&ron("emitters: [(emission: Rate(60), shape: Supplied, speed: 0)]")).unwrap();
    let usage = wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
    let buffer = GPU.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 12,
        usage,
        mapped_at_creation: false,
    });
    let instance = particles.spawn(id, Transform::IDENTITY).unwrap();
    particles.set_points(instance, Some(&Points::new(&buffer, 1, 12))).unwrap();
    for x in [1f32, 2.0, 3.0] {
        GPU.queue.write_buffer(&buffer, 0, &x.to_le_bytes());
        advance(&mut particles, 1.0 / 60.0);
    }
    particles.set_points(instance, None).unwrap();
    advance(&mut particles, 0.1);
    assert!(read(&mut particles, instance).iter().map(|p| p.position.x).eq([1.0, 2.0, 3.0]));
}
