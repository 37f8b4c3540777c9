//! Trails.

use motes::glam::{Vec3, Vec3Swizzles, vec3};
use motes::{Camera, Effect, Quad, Transform};

use crate::support::*;

const DT: f32 = 1.0 / 64.0;

/// One particle that goes along +X at 4 units a second.
fn comet(template: &str, trail: &str) -> Effect {
    ron(&format!(
        "templates: [(speed: 4, {template} renderers: [Trail({trail})])],
         emitters: [(emission: Burst(1), aim: Along(direction: (1, 0, 0)))]"
    ))
}

fn camera() -> Camera {
    Camera::look_at(Vec3::Z * 1000.0, Vec3::ZERO, [1, 1])
}

/// The middles of a quad's top and bottom edges.
fn ends(quad: &Quad) -> [Vec3; 2] {
    [(quad.corners[0] + quad.corners[1]) / 2.0, (quad.corners[2] + quad.corners[3]) / 2.0]
}

/// Where one trail's joints are along X, from its head back.
fn joints(quads: &[Quad]) -> Vec<f32> {
    let head = quads.first().map(|quad| ends(quad)[0].x);
    head.into_iter().chain(quads.iter().map(|quad| ends(quad)[1].x)).collect()
}

#[track_caller]
fn assert_joints(quads: &[Quad], expected: &[f32]) {
    let found = joints(quads);
    assert_eq!(found.len(), expected.len(), "{found:?}");
    found.iter().zip(expected).for_each(|(a, b)| assert_near(*a, *b, 1e-3));
}

#[test]
fn nodes_are_added_by_distance_whatever_the_step() {
    for rate in [4, 64] {
        on_both(
            &comet("size: 0.5,", "spacing: 0.7, life: 5, width: 3"),
            1.0 / rate as f32,
            |run| {
                let quads = run.play_to(rate * 3 / 4).quads(&camera());
                assert_joints(&quads, &[3.0, 2.8, 2.1, 1.4, 0.7, 0.0]);
                quads.iter().for_each(|quad| {
                    assert_near((quad.corners[0] - quad.corners[1]).y.abs(), 1.5, 1e-4)
                });
            },
        );
    }
}

#[test]
fn each_segment_has_its_own_life_and_fades_after_its_particle_has_died() {
    on_both(&comet("", "spacing: 0.7, life: 0.5"), DT, |run| {
        for (frame, expected) in
            [(48, &[3.0, 2.8, 2.1, 1.4, 1.0][..]), (80, &[4.0, 3.5, 3.0]), (97, &[])]
        {
            let quads = run.play_to(frame).quads(&camera());
            assert_joints(&quads, expected);
            for quad in quads {
                let age = frame as f32 * DT - ends(&quad)[0].x / 4.0;
                assert_near(quad.colours[0].w, 1.0 - age / 0.5, 1e-3);
            }
            assert_eq!(run.at(frame).len(), usize::from(frame <= 64));
        }
    });
    on_both(&comet("", "lingers: false"), DT, |run| {
        assert_eq!(run.play_to(65).quads(&camera()), [])
    });
}

#[test]
fn a_full_trail_shortens_smoothly_and_still_fades_to_its_tail() {
    on_both(&comet("", "spacing: 0.7, nodes: 3, life: 9"), DT, |run| {
        let quads = run.play_to(48).quads(&camera());
        assert_joints(&quads, &[3.0, 2.8, 2.1, 1.6]);
        assert_near(quads[2].colours[2].w, 0.0, 1e-3);
    });
}

#[test]
fn a_trail_keeps_the_colour_and_width_that_its_particle_had_there() {
    let template =
        "affectors: [Colour(clock: Life, linear: [(0, (1, 1, 1, 1)), (1, (1, 1, 1, 0))]),
                                Size(clock: Life, linear: [(0, 1), (1, 5)])],";
    on_both(&comet(template, "life: 9, colour: (clock: Life, linear: [])"), DT, |run| {
        for quad in run.play_to(70).quads(&camera()) {
            let x = ends(&quad)[0].x;
            assert_near(quad.colours[0].w, 1.0 - x / 4.0, 1e-3);
            assert_near(quad.corners[0].distance(quad.corners[1]), 1.0 + x, 1e-3);
        }
    });
}

#[test]
fn the_texture_stretches_or_tiles() {
    for (mapping, u) in
        [("Stretch", (|x| (3.0 - x) / 2.0) as fn(f32) -> f32), ("Tile(0.8)", |x| -x / 0.8)]
    {
        on_both(&comet("", &format!("spacing: 0.7, mapping: {mapping}")), DT, |run| {
            let quads = run.play_to(48).quads(&camera());
            let repeats =
                if mapping == "Stretch" { 0.0 } else { (quads[0].uvs[0].x - u(3.0)).round() };
            for quad in quads {
                assert_near(quad.uvs[2].x, u(ends(&quad)[1].x) + repeats, 1e-3);
                assert_eq!([quad.uvs[2].y, quad.uvs[3].y], [0.0, 1.0]);
            }
        });
    }
}

#[test]
fn bends_have_no_gaps_and_smoothness_rounds_them() {
    let camera = Camera::look_at(vec3(0.0, 50.0, 1.0), Vec3::ZERO, [1, 1]);
    let worst_radius = |smoothness: u32, run_on_gpu| {
        let effect = ron(&format!(
            r#"templates: [(speed: 0, size: 0.2, renderers: [Trail(spacing: 0.7, life: 9, smoothness: {smoothness})])],
               emitters: [(emission: Burst(1), position: (1, 0, 0), fields: ["f"])],
               fields: [(name: "f", force: Rotation(speed: 330))]"#
        ));
        let quads = Run::new(&effect, DT, run_on_gpu).play_to(60).quads(&camera);
        assert!(quads.len() > 7 * smoothness as usize);
        quads.windows(2).for_each(|pair| assert_eq!(pair[0].corners[2..], pair[1].corners[..2]));
        // The segments at either end have no neighbour to bend towards.
        let inner = &quads[2 * smoothness as usize..quads.len() - smoothness as usize];
        let middles = inner.iter().map(|quad| ends(quad).iter().sum::<Vec3>() / 2.0);
        middles.map(|middle| (middle.xz().length() - 1.0).abs()).fold(0.0, f32::max)
    };
    for on_gpu in [false, true] {
        assert_near(worst_radius(1, on_gpu), 1.0 - 0.35f32.cos(), 0.002);
        assert_near(worst_radius(6, on_gpu), 0.0, 0.005);
    }
}

#[test]
fn a_thousand_trails_that_reuse_slots_never_join_or_touch_the_origin() {
    let effect =
        ron("templates: [(life: (min: 0.1, max: 0.5), speed: (min: 1, max: 9), size: 0.01,
                                   renderers: [Trail(life: 0.2, nodes: 8), Billboard(layer: 1)])],
                      emitters: [(emission: Rate(2000), shape: Rectangle(width: 50, depth: 50))]");
    on_both(&effect, DT, |run| {
        run.teleport(Transform::at(Vec3::X * 100.0));
        let living = run.at(192).len();
        let quads = run.quads(&camera());
        // Each particle goes straight up, so a quad that joined two trails would lean.
        let strips = &quads[..quads.len() - living];
        assert!(living > 500 && strips.len() > 3000);
        for [top, bottom] in strips.iter().map(ends) {
            assert!(top.xz().distance(bottom.xz()) < 1e-4 && top.x > 74.0, "{top} {bottom}");
            assert!(
                bottom.y > -1e-4 && (0.0..0.2501).contains(&(top.y - bottom.y)),
                "{top} {bottom}"
            );
        }
    });
}

#[test]
fn the_head_follows_the_frame_time_between_steps() {
    let mut effect = comet("", "");
    effect.stepping = motes::effect::Stepping::Fixed(0.05);
    on_both(&effect, 0.007, |run| {
        call!(run, set_interpolation(true));
        for frame in 1..30 {
            assert_near(
                joints(&run.play_to(frame).quads(&camera()))[0],
                0.028 * frame as f32,
                1e-4,
            );
        }
    });
}

#[test]
fn a_trail_is_drawn_with_its_colours_blended_along_it() {
    let effect = ron("colour_space: Encoded,
        templates: [(speed: 960, size: 4, renderers: [Trail(spacing: 8, life: 0.016666668, material: (passes: [()]))])],
        emitters: [(emission: Burst(1), position: (-8, 0, 0), aim: Along(direction: (1, 0, 0)))]");
    let picture = Offscreen::new().render(&effect);
    assert_eq!(picture.lit(), 16 * 4);
    (0..16).for_each(|x| picture.expect([x, 8], [(x as f32 + 0.5) / 16.0; 3]));
}
