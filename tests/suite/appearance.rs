//! What native particles look like over time, and which way their quads face.

use motes::effect::Texture;
use motes::glam::{Quat, Vec3, Vec3Swizzles, vec2, vec3, vec4};
use motes::{Camera, Effect, Quad, Transform};

use crate::support::*;

const DT: f32 = 1.0 / 64.0;
const EYE: Vec3 = vec3(3.0, 4.0, 12.0);

fn camera() -> Camera {
    Camera::look_at(EYE, Vec3::ZERO, [64, 64])
}

fn single(template: &str) -> Effect {
    ron(&format!("templates: [({template})], emitters: [(emission: Burst(1))]"))
}

/// A quad's centre, and its full width and height as vectors.
fn axes(quad: &Quad) -> [Vec3; 3] {
    let [top_left, top_right, bottom_left, bottom_right] = quad.corners;
    [(top_left + bottom_right) / 2.0, top_right - top_left, top_left - bottom_left]
}

#[test]
fn colour_size_and_spin_follow_their_clocks_from_the_first_frame() {
    let effect = ron("templates: [(life: 2, size: 3, colour: (2, 1, 1), spin: 10, affectors: [
            Colour(clock: Life, linear: [(0, (1, 1, 1, 0)), (1, (0, 1, 1, 1))]),
            Colour(clock: System, linear: [(0, (1, 0, 1)), (4, (1, 4, 1))]),
            Size(width: (clock: Age, linear: [(0, 0), (2, 4)]), height: 2),
            Spin(clock: Life, linear: [(0, 0), (1, 80)]),
            Rotate(speed: 5)])],
        emitters: [(emission: Burst(1), start: 0.51)]");
    on_both(&effect, DT, |run| {
        for frame in [33, 34, 100] {
            let (p, time) = (run.at(frame)[0], frame as f32 * DT);
            let (age, life) = (time - 0.51, (time - 0.51) / 2.0);
            assert!(p.colour.abs_diff_eq(vec4(2.0 * (1.0 - life), time, 1.0, life), 1e-4), "{p:?}");
            assert!(p.size.abs_diff_eq(vec2(6.0 * age, 6.0), 1e-4), "{p:?}");
            assert_near(p.spin.to_degrees(), 10.0 + 80.0 * life + 5.0 * age, 1e-3);
        }
    });
}

#[test]
fn the_random_clock_is_one_number_for_each_particle() {
    let ramp = "(clock: Random, linear: [(0, 0), (1, 1)])";
    let effect = ron(&format!(
        "templates: [(speed: {ramp}, affectors: [Size(width: {ramp}, height: (min: 1, max: 2))])],
         emitters: [(emission: Burst(3000))]"
    ));
    on_both(&effect, DT, |run| {
        let [first, later] = [1, 9].map(|frame| run.at(frame));
        assert_moments(first.iter().map(|p| p.size.x), 0.5, 1.0 / 12.0);
        assert!(first.iter().zip(later).all(|(a, b)| a.size == b.size && a.size.x == b.velocity.y));
    });
}

#[test]
fn a_size_that_passes_through_zero_comes_back() {
    let effect = single(
        "life: 3, affectors: [Size(clock: Age, linear: [(0, 0), (0.5, 1), (1, 0), (1.5, 1)])]",
    );
    on_both(&effect, DT, |run| {
        for (frame, size) in [(32, 1.0), (64, 0.0), (96, 1.0)] {
            let [_, right, up] = axes(&run.play_to(frame).quads(&camera())[0]);
            assert_near(right.length() + up.length(), 2.0 * size, 1e-5);
        }
    });
}

#[test]
fn frames_fade_into_the_next_and_a_life_ends_on_the_last() {
    let sheet = "renderers: [Billboard(sheet: (2, 2), blend_frames: true)]";
    for (affector, frame, cells, blend) in [
        ("Flipbook(count: 4)", 20, [1, 2], 0.25),
        ("Flipbook(count: 4)", 56, [3, 3], 0.5),
        ("Flipbook(first: 1, count: 2, playback: Seconds(0.5))", 28, [2, 1], 0.75),
        ("Frame(clock: Life, linear: [(0, 3), (1, 0)])", 16, [2, 3], 0.25),
    ] {
        on_both(&single(&format!("affectors: [{affector}], {sheet}")), DT, |run| {
            let quad = run.play_to(frame).quads(&camera())[0];
            let corners = cells.map(|cell| vec2((cell % 2) as f32, (cell / 2) as f32) / 2.0);
            assert_eq!([quad.uvs[0], quad.next_uvs[0]], corners, "{affector}");
            assert_near(quad.blend, blend, 1e-4);
        });
    }
}

#[test]
fn a_blend_of_frames_is_drawn() {
    let mut effect = single(
        "speed: 0, size: 8, affectors: [Frame(0.25)], renderers: [Billboard(sheet: (2, 1))]",
    );
    let image = motes::effect::Image::new(2, 1, vec![255, 0, 0, 255, 0, 0, 255, 255]).unwrap();
    let layer = &mut billboard(&mut effect).material.passes[0].layers[0];
    (layer.frames[0], layer.magnify) =
        (Texture::new("two", image.into()), motes::effect::Filter::Nearest);
    let mut offscreen = Offscreen::new();
    offscreen.render(&effect).expect([8, 8], [1.0, 0.0, 0.0]);
    billboard(&mut effect).blend_frames = true;
    offscreen.render(&effect).expect([8, 8], [0.75, 0.0, 0.25]);
}

#[test]
fn a_quad_lies_along_its_whole_motion_through_the_world_and_stretches() {
    let effect = |space| {
        ron(&format!(
            r#"templates: [(space: {space}, size: (width: 0.5, height: 2), speed: 3,
                            renderers: [Billboard(facing: Motion, stretch: 0.1)])],
               emitters: [(emission: Burst(1), aim: Along(direction: (1, 0, 0)), fields: ["lift"])],
               fields: [(name: "lift", force: Cyclone(lift: 4))]"#
        ))
    };
    for (space, carried) in [("World", 0.0), ("Local", -2.0)] {
        on_both(&effect(space), DT, |run| {
            run.velocity = Vec3::Z * -2.0;
            let [centre, right, up] = axes(&run.play_to(9).quads(&camera())[0]);
            let motion = vec3(3.0, 4.0, carried);
            assert_near3(up, motion.normalize() * (2.0 + 0.1 * motion.length()), 1e-4);
            assert_near3(right, (centre - EYE).cross(motion).normalize() * 0.5, 1e-4);
        });
    }
}

#[test]
fn a_quad_does_not_snap_as_it_stops_or_crosses_the_view_axis() {
    let stopping = r#"emitters: [(emission: Burst(1), aim: Along(direction: (1, -1, 0)), fields: ["f"])],
                      fields: [(name: "f", force: Drag(rate: 100))]"#;
    // The particle stays near the origin, and its motion swings through the direction of the eye.
    let crossing = r#"emitters: [(emission: Burst(1), aim: Along(direction: (2, 4, 12)), speed: 0.0128062, fields: ["f"])],
                      fields: [(name: "f", force: Gravity(acceleration: (0.001, 0, 0)))]"#;
    let head_on = "emitters: [(emission: Burst(1), aim: Along(direction: (3, 4, 12)))]";
    for (motion, most) in [(stopping, 0.02), (crossing, 0.06), (head_on, 0.02)] {
        let effect = ron(&format!(
            "templates: [(life: 9, renderers: [Billboard(facing: Motion)])], {motion}"
        ));
        on_both(&effect, DT, |run| {
            let quads: Vec<_> =
                (1..=128).map(|frame| run.play_to(frame).quads(&camera())[0]).collect();
            for pair in quads.windows(2) {
                (0..4).for_each(|corner| {
                    assert_near3(pair[0].corners[corner], pair[1].corners[corner], most)
                });
            }
            let [_, right, up] = axes(&quads[127]);
            assert_near(right.cross(up).length(), 1.0, 1e-3);
        });
    }
}

#[test]
fn an_upright_quad_stands_on_the_up_axis_of_the_space_that_it_is_oriented_in() {
    let node = Transform { scale: Vec3::ONE, ..uneven_transform() };
    let (local_up, camera_right) = (node.rotation * Vec3::Y, (-EYE).cross(Vec3::Y).normalize());
    for (space, options, up) in [
        ("WorldAxes", "", Vec3::Y),
        ("Local", "axes: World", Vec3::Y),
        ("Local", "", local_up.with_z(0.0).normalize()),
        ("World", "", local_up.with_z(0.0).normalize()),
        ("World", "axes: Local, keep_z: true", local_up),
    ] {
        let effect = single(&format!(
            "space: {space}, speed: 0, renderers: [Billboard(facing: Upright, {options})]"
        ));
        on_both(&effect, DT, |run| {
            let found = axes(&run.teleport(node).play_to(1).quads(&camera())[0]);
            let eye = camera_right.cross(up).normalize();
            for (found, expected) in
                found.into_iter().zip([node.translation, up.cross(eye).normalize(), up])
            {
                assert_near3(found, expected, 1e-5);
            }
        });
    }
}

#[test]
fn an_upright_quad_keeps_its_size_where_its_formula_has_no_answer() {
    let effect = single("renderers: [Billboard(facing: Upright, axes: Local)]");
    for up in [Vec3::Z, Vec3::X] {
        on_both(&effect, DT, |run| {
            run.teleport(Transform {
                rotation: Quat::from_rotation_arc(Vec3::Y, up),
                ..Transform::IDENTITY
            });
            let camera = Camera::look_at(Vec3::Z * 5.0, Vec3::ZERO, [1, 1]);
            let [_, right, up] = axes(&run.play_to(1).quads(&camera)[0]);
            assert_near(right.cross(up).z.abs(), 1.0, 1e-4);
        });
    }
}

#[test]
fn a_leaf_stands_upright_in_the_world_with_a_yaw_of_its_own() {
    let effect = ron(
        "templates: [(space: Local, renderers: [Billboard(facing: Leaf)])], emitters: [(emission: Burst(3000))]",
    );
    on_both(&effect, DT, |run| {
        let first = run.play_to(1).quads(&camera());
        run.teleport(Transform { scale: Vec3::ONE, ..uneven_transform() });
        let later = run.play_to(5).quads(&Camera::look_at(Vec3::X, Vec3::ZERO, [1, 1]));
        for (a, b) in first.iter().map(axes).zip(later.iter().map(axes)) {
            assert_near3(b[2], Vec3::Y, 1e-5);
            assert_near3(b[1], a[1].with_y(0.0), 1e-5);
        }
        let yaws = first.iter().map(|quad| axes(quad)[1].xz().to_angle());
        assert_moments(yaws, 0.0, std::f32::consts::PI.powi(2) / 3.0);
    });
}

#[test]
fn moving_and_turning_the_instance_and_the_camera_together_changes_nothing() {
    let node = Transform {
        translation: vec3(300.0, -200.0, 100.0),
        scale: Vec3::ONE,
        ..uneven_transform()
    };
    let motion = motes::glam::Mat4::from_rotation_translation(node.rotation, node.translation);
    let moved = Camera::new(camera().view * motion.inverse(), camera().projection, [64, 64]);
    let shapes = [
        "Point",
        "Rectangle()",
        "Ring()",
        "Cone()",
        "Sphere()",
        "Hemisphere()",
        "Box(size: (1, 2, 3))",
    ];
    let emitters =
        shapes.map(|shape| format!(r#"(shape: {shape}, aim: Normal, angle: 30, fields: ["f"])"#));
    for space in ["World", "WorldUnscaled", "Local"] {
        let effect = ron(&format!(
            r#"templates: [(space: {space}, spin: 20, speed: 4, renderers: [
                   Billboard(), Billboard(facing: Motion), Billboard(facing: Upright, axes: Local, keep_z: true),
                   Billboard(facing: AcrossDirection, axes: Local), Trail(spacing: 9, width: 0.2)])],
               emitters: [{}], fields: [(name: "f", force: Cyclone(swirl: 1), anchor: Instance, position: (4, 0, 0))]"#,
            emitters.join(", ")
        ));
        let at_home = Run::new(&effect, DT, false).play_to(30).quads(&camera());
        on_both(&effect, DT, |run| {
            let away = run.teleport(node).play_to(30).quads(&moved);
            assert!(away.len() == at_home.len() && away.len() == 7 * 4 * 5);
            for (away, home) in away.iter().zip(&at_home) {
                (0..4).for_each(|c| {
                    assert_near3(away.corners[c], to_world(node, home.corners[c]), 0.005)
                });
            }
        });
    }
}

#[test]
fn a_local_quad_keeps_its_course_when_its_instance_stops_dead() {
    let mut effect = single("space: Local, speed: 0, renderers: [Billboard(facing: Motion)]");
    effect.stepping = motes::effect::Stepping::Fixed(1.0 / 60.0);
    on_both(&effect, 1.0 / 144.0, |run| {
        call!(run, set_interpolation(true));
        run.velocity = Vec3::X;
        run.play_to(20).velocity = Vec3::ZERO;
        assert_near3(axes(&run.play_to(40).quads(&camera())[0])[2], Vec3::X, 1e-4);
    });
}

#[test]
fn a_particle_that_lives_for_days_still_ages() {
    on_both(
        &single("life: 1e7, affectors: [Spin(clock: Age, linear: [(0, 0), (1, 90)])]"),
        DT,
        |run| {
            assert_near(run.at(32)[0].spin.to_degrees(), 45.0, 1e-3);
        },
    );
}
