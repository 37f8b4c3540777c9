//! Parameters with types, targets and regions.

use motes::glam::camera::{lh, rh};
use motes::glam::{Quat, Vec3, vec2, vec3, vec4};
use motes::{Camera, Error, Library, Transform};

use crate::support::*;

#[test]
fn a_point_is_in_the_instance_or_the_world_whatever_the_templates_space() {
    let point = vec3(1.0, -2.0, 3.0);
    for (in_world, space) in
        [(false, "World"), (true, "World"), (true, "Local"), (true, "WorldAxes")]
    {
        let effect = ron(&format!(
            r#"parameters: [(name: "at", default: Point(0, 0, 0), in_world: {in_world})],
               templates: [(name: "born", space: {space}, speed: 0), (name: "drawn", space: {space}, affectors: [Home(target: (parameter: "at"), arrival: 0.25)])],
               emitters: [(template: "born", emission: Burst(1), position: (parameter: "at")), (template: "drawn", emission: Burst(1))]"#
        ));
        on_both(&effect, 0.125, |run| {
            run.teleport(uneven_transform());
            call!(run, set_vector_parameter(run.instance, "at", point)).unwrap();
            assert_eq!(run.at(2).len(), 2);
            for p in run.at(2) {
                let found = if space == "Local" {
                    to_world(uneven_transform(), p.position)
                } else {
                    p.position
                };
                assert_near3(
                    found,
                    if in_world { point } else { to_world(uneven_transform(), point) },
                    1e-4,
                );
            }
        });
    }
}

#[test]
fn directions_colours_and_transforms_stand_where_constants_do() {
    let effect = ron(r#"
        parameters: [(name: "wind", default: Direction(0, 0, 0)), (name: "tint", default: Colour(1, 1, 1)), (name: "hand", default: Transform())],
        templates: [(life: 9, speed: 2, colour: (parameter: "tint"))],
        emitters: [(emission: Burst(1), position: (parameter: "hand"), rotation: (parameter: "hand"), fields: ["f"])],
        fields: [(name: "f", force: Gravity(acceleration: (parameter: "wind")))]"#);
    on_both(&effect, 0.125, |run| {
        let (hand, wind, tint) = (
            Transform { scale: Vec3::ONE, ..uneven_transform() },
            vec3(1.0, 2.0, 3.0),
            vec4(0.5, 2.0, 0.0, 0.25),
        );
        call!(run, set_transform_parameter(run.instance, "hand", hand)).unwrap();
        call!(run, set_vector_parameter(run.instance, "wind", wind)).unwrap();
        call!(run, set_colour_parameter(run.instance, "tint", tint)).unwrap();
        assert!(matches!(
            call!(run, set_parameter(run.instance, "tint", 1.0)),
            Err(Error::InvalidArgument(_))
        ));
        let (p, launch) = (run.at(8)[0], hand.rotation * Vec3::Y * 2.0);
        assert_near3(p.velocity, launch + wind, 1e-4);
        // Each of the eight steps accelerates, and then moves.
        assert_near3(p.position, hand.translation + launch + wind * (8.0 * 9.0 / 2.0) / 64.0, 1e-4);
        assert_eq!(p.colour, tint);
    });
}

#[test]
fn a_particle_reaches_a_moving_target_on_time_and_says_so_once() {
    for settles in [false, true] {
        let effect = ron(&format!(
            r#"parameters: [(name: "goal", default: Point(4, 0, 0))],
               templates: [(life: 9, speed: 3, affectors: [Home(target: (parameter: "goal"), arrival: 1, settles: {settles})],
                            triggers: [(when: Arrival, actions: [Notify])])],
               emitters: [(emission: Burst(1))]"#
        ));
        on_both(&effect, 1.0 / 64.0, |run| {
            // Half way, a parabola has covered a quarter of the way, and a cubic that ends at rest has covered half.
            let halfway =
                if settles { vec3(2.0, 3.0 / 8.0, 0.0) } else { vec3(1.0, 3.0 / 4.0, 0.0) };
            assert_near3(run.at(32)[0].position, halfway, 0.04);
            call!(run, set_vector_parameter(run.instance, "goal", vec3(4.0, 0.0, 2.0))).unwrap();
            assert!(run.events_to(63).is_empty());
            let events = run.events_to(80);
            assert_eq!(events.len(), 1);
            assert_near3(events[0].position, vec3(4.0, 0.0, 2.0), 1e-4);
            assert_near3(run.now()[0].position, vec3(4.0, 0.0, 2.0), 1e-4);
        });
    }
}

#[test]
fn a_trigger_holds_inside_a_region() {
    let effect = ron(r#"
        templates: [(life: 9, triggers: [(when: Inside(region: Box(size: (0.5, 9, 9)), position: (0, 1.05, 0), rotation: (0, 0, 90)), actions: [Notify])])],
        emitters: [(emission: Burst(1))]"#);
    on_both(&effect, 0.125, |run| {
        let heights: Vec<_> = run.events_to(16).iter().map(|event| event.position.y).collect();
        assert_eq!(heights, [0.875, 1.0, 1.125, 1.25]);
    });
}

#[test]
fn a_collider_goes_where_its_parameter_is() {
    let effect = ron(r#"
        parameters: [(name: "shield", default: Transform())],
        templates: [(life: 9, affectors: [Collide(parameter: "shield", position: (0, -1, 0), restitution: 1, friction: 0)])],
        emitters: [(emission: Burst(1))]"#);
    on_both(&effect, 0.125, |run| {
        // Upside down at a height of 0.5, the floor is a ceiling at 1.5.
        let rotation = Quat::from_rotation_z(std::f32::consts::PI);
        call!(
            run,
            set_transform_parameter(
                run.instance,
                "shield",
                Transform { rotation, ..Transform::at(Vec3::Y * 0.5) }
            )
        )
        .unwrap();
        assert_near3(run.at(16)[0].position, Vec3::Y, 1e-3);
    });
}

#[test]
fn coins_fly_from_the_world_to_a_place_on_the_screen() {
    let (eye, pixel) = (vec3(3.0, 4.0, 9.0), vec2(600.0, 40.0));
    let cameras = [
        Camera::look_at(eye, Vec3::ZERO, [640, 480]),
        Camera::new(
            lh::view::look_at_mat4(eye, Vec3::ZERO, Vec3::Y),
            lh::proj::directx::perspective(1.0, 4.0 / 3.0, 0.1, 99.0),
            [640, 480],
        ),
        Camera::new(
            rh::view::look_at_mat4(eye, Vec3::ZERO, Vec3::Y),
            rh::proj::directx::orthographic(-4.0, 4.0, -3.0, 3.0, 0.0, 99.0),
            [640, 480],
        ),
    ];
    let assert_at_pixel = |camera: &Camera, point: Vec3| {
        let clip = (camera.projection * camera.view).project_point3(point);
        let depth = (point - eye).dot(-eye.normalize());
        assert_near3(
            vec3((clip.x + 1.0) * 320.0, (1.0 - clip.y) * 240.0, depth),
            pixel.extend(5.0),
            0.02,
        );
    };
    cameras.iter().for_each(|camera| assert_at_pixel(camera, camera.point_at(pixel, 5.0)));
    on_both(&Library::builtin().effect("coins").unwrap(), 1.0 / 30.0, |run| {
        run.teleport(Transform::at(vec3(-2.0, 0.0, 1.0)));
        call!(run, set_vector_parameter(run.instance, "counter", cameras[0].point_at(pixel, 5.0)))
            .unwrap();
        let coins = run.of(0, 20).len();
        let events = run.events_to(85);
        assert!(coins > 40 && events.len() == coins, "{coins} {}", events.len());
        events.iter().for_each(|event| assert_at_pixel(&cameras[0], event.position));
    });
}

#[test]
fn an_affectors_vector_can_be_a_parameter() {
    let affectors = [
        "Tumble(axis: #, speed: 90)",
        "FollowPath(points: [(0, 0, 0), #, (2, 0, 1), #])",
        "Wrap(size: #, offset: #)",
        "Sway(acceleration: #, speed: (90, 90))",
        "Average(velocity: #)",
        "Deflect(point: #, normal: #)",
        "Gravitate(position: #, gravity: 3)",
        "Vortex(position: #, axis: #, speed: 90)",
        "Kick(deviation: #, interval: 0.2)",
        "Crackle(along: #, deviation: 0.2, interval: 0.1)",
    ];
    let with = |vector: &str| {
        ron(&format!(
            r#"parameters: [(name: "v", default: Direction(9, 9, 9))],
               templates: [(life: 1, speed: 4, affectors: [{}], renderers: [Model()])], emitters: [(emission: Burst(9), angle: 180)]"#,
            affectors.join(", ").replace('#', vector)
        ))
    };
    let expected = Run::new(&with("(-0.5, -1, -0.75)"), 0.125, false).at(4);
    on_both(&with(r#"(parameter: "v")"#), 0.125, |run| {
        call!(run, set_vector_parameter(run.instance, "v", vec3(-0.5, -1.0, -0.75))).unwrap();
        assert_eq!(run.at(4).len(), 9);
        for (found, expected) in run.at(4).iter().zip(&expected) {
            assert_near3(found.position, expected.position, 1e-4);
            assert_near3(found.velocity, expected.velocity, 1e-4);
            assert!(found.orientation.abs_diff_eq(expected.orientation, 1e-4));
        }
    });
}

#[test]
fn another_default_changes_no_name_in_an_expression() {
    let mut effect = ron(
        r#"templates: [(speed: (parameter: "speed", default: 1, max: 3, times: 4), size: 1, affectors: [Size(expr: "speed + heat")],
            attributes: [(name: "heat", start: (parameter: "heat", default: 1, max: 3))])], emitters: [(emission: Burst(1))]"#,
    );
    effect.set_default("speed", &[2.0]).and(effect.set_default("heat", &[3.0])).unwrap();
    on_both(&effect, 1.0 / 60.0, |run| assert_near(run.at(2)[0].size.x, 2.0 * 4.0 + 3.0, 1e-4));
}
