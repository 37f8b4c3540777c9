//! Meshes, beams, ribbons, lights, listed cells and soft particles.

use motes::glam::{Quat, Vec3, vec2, vec3};
use motes::{Camera, Effect, Quad, Transform};

use crate::support::*;

const H: f32 = 1.0 / 64.0;

/// One particle that goes up at 8 units a second.
fn shown(renderer: &str, emitter: &str) -> Effect {
    pu(&format!(
        "renderer {renderer}|emitter Point {{ force_emission true|emission_rate 1|angle 0|velocity 8|{emitter} }}"
    ))
}

fn front() -> Camera {
    Camera::look_at(Vec3::Z * 1e4, Vec3::ZERO, [1, 1])
}

/// Where a mesh's X, Y and Z lead, from the faces of its box.
fn axes(faces: &[Quad]) -> [Vec3; 3] {
    let middle = |face: usize| faces[face].corners.iter().sum::<Vec3>() / 4.0;
    [0, 2, 4].map(|face| middle(face) - middle(face + 1))
}

#[track_caller]
fn expect_axes(run: &mut Run, expected: [Vec3; 3]) {
    axes(&run.quads(&front()))
        .into_iter()
        .zip(expected)
        .for_each(|(a, b)| assert_near3(a, b, 1e-4));
}

const SOLID: &str = "particle_width 2|particle_height 4|particle_depth 6|orientation 1 0 0 1";

#[test]
fn boxes_and_spheres_take_the_particles_size_and_orientation() {
    on_both(&shown("Box { }", SOLID), H, |run| {
        expect_axes(
            run.teleport(uneven_transform()).play_to(1),
            [Vec3::Y * 2.0, Vec3::X * -4.0, Vec3::Z * 6.0],
        )
    });
    on_both(&shown("Sphere { }", SOLID), H, |run| {
        expect_axes(run.play_to(1), [Vec3::Y, -Vec3::X, Vec3::Z].map(|axis| axis * 2.0))
    });
}

#[test]
fn an_entity_is_stretched_to_the_particles_size_and_turned_with_the_node() {
    let entity = |kind: &str, emitter: &str| {
        let technique = format!("renderer Entity {{ mesh_name a.mesh|entity_orientation_type {kind} }}
                                 emitter Point {{ force_emission true|emission_rate 1|angle 0|{SOLID}|{emitter} }}");
        let script = lines(&format!("system A {{ technique {{ {technique} }} }}"));
        load_clean(&[("a.pu", &script), ("a.obj", b"v 0 0 0\nv 2 0 2\nv 0 2 0\nf 1 2 3")])
    };
    on_both(&entity("ent_oriented_shape", ""), H, |run| {
        let expected = [Vec3::Y * 2.0, Vec3::X * -4.0, Vec3::Z * 6.0]
            .map(|axis| uneven_transform().rotation * axis);
        expect_axes(run.teleport(uneven_transform()).play_to(1), expected);
    });
    on_both(&entity("ent_oriented_self", "direction 0 0 1"), H, |run| {
        expect_axes(run.play_to(1), [Vec3::Z * 2.0, Vec3::Y * 4.0, Vec3::X * -6.0])
    });
    on_both(&entity("ent_oriented_self_mirrored", "direction 1 0 0"), H, |run| {
        expect_axes(run.play_to(1), [Vec3::X * -2.0, Vec3::Y * 4.0, Vec3::Z * -6.0])
    });
}

#[test]
fn the_fronts_of_meshes_and_beams_are_drawn() {
    let mut offscreen = Offscreen::new();
    let solid = |model: &str| {
        ron(&format!(
            "colour_space: Encoded, templates: [(speed: 0, size: 8, colour: (1, 0.5, 0), renderers: [Model({model})])], emitters: [(emission: Burst(1))]"
        ))
    };
    let picture = offscreen.render(&solid("light: (0, 0, 0.5)"));
    assert_eq!(picture.lit(), 64);
    picture.expect([8, 8], [1.0, 0.5, 0.0]);
    let ambient = 0.5f32.powf(1.0 / 2.2);
    offscreen
        .render(&solid(r#"mesh: "motes:sphere", light: (0, 0, -0.5)"#))
        .expect([8, 8], [ambient, ambient / 2.0, 0.0]);
    for mesh in ["rock", "dart"] {
        let mut effect = solid(&format!(r#"mesh: "motes:{mesh}", light: (0, 0, 1)"#));
        effect.templates[0].orientation =
            Some(motes::effect::Orientation::Angles(vec3(90.0, 0.0, 0.0).into()));
        assert!(offscreen.render(&effect).at(8, 7).x > 0.7, "{mesh}");
    }
    assert_eq!(
        offscreen
            .render(&shown(
                "Beam { beam_deviation 0|beam_jump_segments true }",
                "position 6 0 0|particle_width 2"
            ))
            .lit(),
        12
    );
    let ribbon = "renderer RibbonTrail { ribbontrail_width 2|random_initial_colour false|colour_change 0 0 0 0 }|emitter Point { force_emission true|emission_rate 1|angle 0|velocity 360 }";
    assert_eq!(
        offscreen
            .render(&pu_system(&format!("fast_forward 0.01 0.01|technique {{ {ribbon} }}")))
            .lit(),
        12
    );
}

fn spine(quads: &[Quad]) -> Vec<Vec3> {
    let tops = quads.iter().map(|quad| quad.corners[0].midpoint(quad.corners[1]));
    tops.chain(quads.last().map(|quad| quad.corners[2].midpoint(quad.corners[3]))).collect()
}

#[test]
fn a_beam_runs_from_the_system_through_its_knots_to_the_particle() {
    let beam = |more: &str| {
        shown(
            &format!("Beam {{ max_elements 7|number_of_segments 2|beam_deviation 5|{more} }}"),
            "position 0 30 0|velocity 0|particle_width 2",
        )
    };
    on_both(&beam("beam_jump_segments true|update_interval 0.125"), H, |run| {
        let quads = run.teleport(Transform::at(Vec3::X)).play_to(1).quads(&front());
        let joints: Vec<_> = spine(&quads).iter().map(|joint| joint - Vec3::X).collect();
        assert_eq!((joints.len(), quads[0].uvs[1]), (7, vec2(1.0, 0.0)));
        assert_near(quads[2].corners[0].distance(quads[2].corners[1]), 2.0, 1e-4);
        for (nth, deviation) in [(0, 0.0), (2, 5.0), (4, 5.0), (6, 0.0)] {
            assert_near(joints[nth].y, 5.0 * nth as f32, 1e-4);
            assert_near(joints[nth].with_y(0.0).length(), deviation, 1e-4);
        }
        // Catmull-Rom's weights halfway between two points.
        assert_near3(
            joints[3],
            (9.0 * (joints[2] + joints[4]) - joints[0] - joints[6]) / 16.0,
            1e-4,
        );
        assert_eq!([8, 9].map(|frame| run.play_to(frame).quads(&front()) == quads), [true, false]);
    });
    on_both(&beam("update_interval 9|beam_texcoord_direction tcd_u"), H, |run| {
        let quads = run.play_to(32).quads(&front());
        assert_near(spine(&quads)[2].y, 10.0 * (1.0 - (1.0 - H).powi(32)), 1e-4);
        assert_eq!(quads[0].uvs[1], vec2(0.0, 1.0));
    });
}

#[test]
fn a_ribbon_has_its_own_length_width_and_fading_colour() {
    let settings = "max_elements 5|ribbontrail_length 2.5|ribbontrail_width 3|random_initial_colour false|initial_colour 1 0.5 0 1|colour_change 2 4 0 1";
    on_both(
        &shown(&format!("RibbonTrail {{ {settings} }}"), "colour 0 0 1|time_to_live 1"),
        H,
        |run| {
            let quads = run.play_to(43).quads(&front());
            let (joints, tail) = (spine(&quads), quads.last().unwrap());
            assert_near(joints[0].y, 5.25, 1e-4);
            // The head is one of the ribbon's five points, and the tail has shortened by as much as the head has grown.
            assert_near(joints.last().unwrap().y, 3.25, 1e-4);
            assert_near(tail.corners[2].distance(tail.corners[3]), 3.0, 1e-4);
            assert!(tail.colours[3].abs_diff_eq([0.5, 0.0, 0.0, 0.75].into(), 1e-4));
            assert_eq!(tail.uvs, [0.0, 1.0, 0.0, 1.0].map(|u| vec2(u, 0.0)));
            assert_eq!(run.play_to(65).quads(&front()), []);
        },
    );
}

#[test]
fn lights_reach_the_host_and_flash() {
    let settings = "light_renderer_light_type spot|light_renderer_spot_outer 2|light_renderer_powerscale 2|light_renderer_att_linear 3
                    light_renderer_att_range 50|light_renderer_specular 1 0 1|flash_frequency 0.25|flash_length 0.1";
    on_both(&shown(&format!("Light {{ {settings} }}"), "colour 1 0.5 0"), H, |run| {
        let rotation = Quat::from_rotation_z(1.0);
        let [light] =
            run.teleport(Transform { rotation, ..Transform::IDENTITY }).play_to(5).lights()[..]
        else {
            panic!()
        };
        assert_near3(light.position, rotation * Vec3::Y * 0.5, 1e-5);
        assert_near3(light.direction, rotation * Vec3::Y, 1e-5);
        assert_near3(
            vec3(light.inner_cosine, light.outer_cosine, light.range),
            vec3(15f32.to_radians().cos(), 1f32.cos(), 50.0),
            1e-5,
        );
        assert_eq!(
            [light.colour, light.specular, light.attenuation],
            [vec3(2.0, 1.0, 0.0), vec3(1.0, 0.0, 1.0), vec3(1.0, 3.0, 0.0)]
        );
        assert_eq!(
            [6, 7, 15, 17].map(|frame| run.play_to(frame).lights()[0].colour.x),
            [2.0, 0.0, 0.0, 2.0]
        );
        assert_eq!(run.quads(&front()), []);
    });
}

#[test]
fn listed_cells_win_over_the_grid() {
    let set = "texture_coords_rows 9|texture_coords_set { texture_coords_define 0 0 1 1|texture_coords_define 0.5 0.25 0.25 0.5 }";
    on_both(&shown(&format!("Billboard {{ {set} }}"), "texture_coords 7"), H, |run| {
        assert_eq!(
            run.play_to(1).quads(&front())[0].uvs,
            [vec2(0.5, 0.25), vec2(0.75, 0.25), vec2(0.5, 0.75), vec2(0.75, 0.75)]
        );
    });
}

#[test]
fn soft_particles_fade_as_they_near_the_scene() {
    let native = ron("colour_space: Encoded, emitters: [(emission: Burst(1))],
                      templates: [(speed: 0, size: 8, renderers: [Billboard(material: (passes: [()], soft: (distance: 4)))])]");
    let script = lines("material M { technique { pass { lighting off|scene_blend add|depth_write off } } }
        system A { technique { material M|emitter Point { force_emission true|emission_rate 1|velocity 0 }
        renderer Billboard { use_soft_particles true|soft_particles_scale 2 } } }");
    let (script, mut offscreen) = (load_clean(&[("a.pu", &script)]), Offscreen::new());
    offscreen.render(&native).expect([8, 8], [1.0; 3]);
    // The scene is a twentieth of the depth range behind the particles, which is one unit.
    for (reversed, depth) in [(false, 0.55), (true, 0.45)] {
        (offscreen.reversed_depth, offscreen.cleared_depth, offscreen.scene_depth) =
            (reversed, depth, Some(depth));
        offscreen.render(&native).expect([8, 8], [0.25; 3]);
        offscreen.render(&script).expect([8, 8], [1.0 - (-2.0 * 0.2f32.powf(0.8)).exp2(); 3]);
    }
}
