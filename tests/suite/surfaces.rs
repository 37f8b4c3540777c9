//! Births on skinned meshes, images and point clouds.

use std::f32::consts::FRAC_PI_2;

use motes::glam::{Mat4, Quat, Vec3, Vec4, vec3, vec4};
use motes::{Effect, Library, ParticleState};

use crate::support::*;

/// A unit square in the XY plane, of one large triangle and two small ones. Its UV is its position, and its texture is
/// red on the left and sRGB 188, which is a half, of green on the right. The top edge follows a joint, which is bound at
/// (0, 1, 0) and moves by 2 along Z in a second.
fn skinned_square(body: &str) -> Effect {
    let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0], [0.9, 1.0]];
    let floats: [Vec<f32>; 6] = [
        corners.iter().flat_map(|&[x, y]| [x, y, 0.0]).collect(),
        corners.concat(),
        corners.iter().flat_map(|&[_, y]| [1.0 - y, y, 0.0, 0.0]).collect(),
        [Mat4::IDENTITY, Mat4::from_translation(-Vec3::Y)]
            .map(|matrix| matrix.to_cols_array())
            .concat(),
        vec![0.0, 1.0],
        vec![0.0, 1.0, 0.0, 0.0, 1.0, 2.0],
    ];
    let mut bytes: Vec<u8> =
        floats.concat().iter().flat_map(|number| number.to_le_bytes()).collect();
    bytes.extend([0, 1, 0, 0].repeat(5));
    bytes.extend([0, 1, 2, 0, 2, 4, 0, 4, 3]);
    let mut offset = 0;
    let arrays = [
        ("VEC3", 5, 12),
        ("VEC2", 5, 8),
        ("VEC4", 5, 16),
        ("MAT4", 2, 64),
        ("SCALAR", 2, 4),
        ("VEC3", 2, 12),
        ("VEC4", 5, 4),
        ("SCALAR", 9, 1),
    ];
    let accessors = arrays.iter().enumerate().map(|(nth, (kind, count, size))| {
        offset += count * size;
        serde_json::json!({"bufferView": 0, "byteOffset": offset - count * size, "type": kind, "count": count, "componentType": if nth < 6 { 5126 } else { 5121 }})
    });
    let gltf = serde_json::json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"mesh": 0, "skin": 0}, {"children": [2]}, {"translation": [0, 1, 0]}],
        "skins": [{"joints": [1, 2], "inverseBindMatrices": 3}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1, "WEIGHTS_0": 2, "JOINTS_0": 6}, "indices": 7, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0.25, 1, 1, 1], "baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "a.png"}],
        "animations": [{"name": "lean", "samplers": [{"input": 4, "output": 5}], "channels": [{"sampler": 0, "target": {"node": 2, "path": "translation"}}]}],
        "accessors": accessors.collect::<Vec<_>>(),
        "bufferViews": [{"buffer": 0, "byteLength": bytes.len()}],
        "buffers": [{"uri": "a.bin", "byteLength": bytes.len()}],
    });
    let texture = png(16, &[[[255, 0, 0, 255]; 8], [[0, 188, 0, 255]; 8]].concat());
    load_clean(&[
        ("a.ron", format!("(version: 2, {body})").as_bytes()),
        ("a.gltf", gltf.to_string().as_bytes()),
        ("a.bin", &bytes),
        ("a.png", &texture),
    ])
}

#[test]
fn births_on_a_skinned_mesh_are_even_and_take_its_colour_uv_and_velocity() {
    let effect = skinned_square(
        r#"
        templates: [(life: 9, speed: 0, attributes: [(name: "uv", start: (expr: "surface_uv"))])],
        emitters: [(emission: Burst(4000), shape: Surface(mesh: "a.gltf", pose: Animation(name: "lean", start: 0.25)), inherit_velocity: 1)]"#,
    );
    on_both(&effect, 0.125, |run| {
        let particles = run.at(2);
        assert_moments(particles.iter().map(|p| p.position.x), 0.5, 1.0 / 12.0);
        assert_moments(particles.iter().map(|p| p.position.y), 0.5, 1.0 / 12.0);
        for p in particles {
            let [u, v, ..] = p.attributes;
            assert_near3(p.velocity, Vec3::Z * 2.0 * v, 1e-3);
            assert_near3(p.position, vec3(u, v, 2.0 * v * 0.5), 1e-3);
            let colour =
                if u < 0.5 { vec4(0.25, 0.0, 0.0, 1.0) } else { vec4(0.0, 0.503, 0.0, 1.0) };
            assert!(
                (u - 0.25).abs().min((u - 0.75).abs()) > 0.2 || p.colour.abs_diff_eq(colour, 1e-3),
                "{p:?}"
            );
        }
    });
}

#[test]
fn particles_stay_bound_to_a_pose_that_the_host_gives() {
    let effect = skinned_square(
        r#"
        templates: [(life: 9, attributes: [(name: "birth_position"), (name: "normal", start: (0, 0, 0))],
            affectors: [Home(target: (expr: "surface_position"), arrival: 0), Set(attribute: "normal", to: (expr: "surface_normal"))])],
        emitters: [(emission: Burst(50), shape: Surface(mesh: "a.gltf", pose: Host))]"#,
    );
    on_both(&effect, 0.125, |run| {
        run.play_to(2);
        let pose =
            Mat4::from_rotation_translation(Quat::from_rotation_y(FRAC_PI_2), vec3(3.0, 0.0, 1.0));
        assert!(call!(run, set_pose(run.instance, &[pose])).is_err());
        call!(run, set_pose(run.instance, &[pose; 2])).unwrap();
        for p in run.at(4) {
            assert_near3(p.position, pose.transform_point3(Vec3::from_slice(&p.attributes)), 1e-4);
            assert_near3(Vec3::from_slice(&p.attributes[3..]), Vec3::X, 1e-4);
        }
    });
}

#[test]
fn a_spawned_particles_place_is_where_its_parent_was() {
    let effect = ron(r#"
        templates: [(speed: 0, affectors: [Home(target: (expr: "surface_position"), arrival: 0)])],
        emitters: [
            (emission: Burst(1), position: (50, 0, 0), emits: "mesh"),
            (emission: Burst(1), position: (50, 0, 0), emits: "ball"),
            (name: "mesh", emission: Burst(9), shape: Surface(mesh: "motes:box")),
            (name: "ball", emission: Burst(9), shape: Sphere(radius: 0.5)),
        ]"#);
    on_both(&effect, 0.125, |run| {
        let bound = run.teleport(uneven_transform()).of(0, 4);
        assert_eq!(bound.len(), 18);
        bound.iter().for_each(|p| {
            assert_near3(p.position, to_world(uneven_transform(), Vec3::X * 50.0), 1.3)
        });
    });
}

#[test]
fn the_gallerys_figure_crumbles_and_forms_again_in_another_pose() {
    let mut effect = Library::builtin().effect("dissolve").unwrap();
    *effect.emitters[0].emission.amount_mut() = 200.0.into();
    // The particles of this copy never leave the figure.
    let mut bound = effect.clone();
    bound.templates[0].affectors = ron(r#"templates: [(affectors: [Home(target: (expr: "surface_position"), arrival: 0)])], emitters: [(shape: Surface())]"#).templates.remove(0).affectors;
    let mean_gap = |a: &[ParticleState], b: &[ParticleState]| {
        a.iter().zip(b).map(|(a, b)| a.position.distance(b.position)).sum::<f32>() / 200.0
    };
    let mut figure = Run::new(&bound, 0.05, false);
    let poses = [4, 58, 110].map(|frame| figure.at(frame));
    assert!(mean_gap(&poses[0], &poses[2]) > 0.1);
    on_both(&effect, 0.05, |run| {
        let gaps: Vec<_> = [4, 58, 110]
            .iter()
            .zip(&poses)
            .map(|(&frame, pose)| mean_gap(&run.at(frame), pose))
            .collect();
        assert!(gaps[0] < 1e-4 && gaps[1] > 0.3 && gaps[2] < 1e-4, "{gaps:?}");
    });
}

#[test]
fn an_image_emits_by_its_alpha_with_its_colours() {
    let image = png(
        4,
        &[
            [255, 0, 0, 255],
            [9, 9, 9, 0],
            [9, 9, 9, 0],
            [9, 9, 9, 0],
            [9, 9, 9, 0],
            [9, 9, 9, 0],
            [9, 9, 9, 0],
            [0, 188, 0, 85],
        ],
    );
    let text = br#"(version: 2, templates: [(speed: 0)], emitters: [(emission: Burst(4000), shape: Image(texture: "a.png", height: 2))])"#;
    on_both(&load_clean(&[("a.ron", text), ("a.png", &image)]), 0.125, |run| {
        let particles = run.at(1);
        assert_moments(particles.iter().map(|p| f32::from(p.position.x < 0.0)), 0.75, 0.75 * 0.25);
        for p in particles {
            let (centre, colour) = if p.position.x < 0.0 {
                (vec3(-1.5, 0.5, 0.0), Vec3::X)
            } else {
                (vec3(1.5, -0.5, 0.0), Vec3::Y * 0.503)
            };
            assert_near3(p.position, centre, 0.5001);
            assert_near3(p.colour.truncate(), colour, 1e-3);
        }
    });
}

const CLOUD: &[u8] = br#"(version: 2, templates: [(speed: 0)], emitters: [(emission: Burst(2), shape: Cloud(points: "a.ply"))])"#;

fn ply(format: &str, count: u64, body: &[u8]) -> Vec<u8> {
    let header = format!(
        "ply|format {format} 1.0|comment a scan|element vertex {count}|property float x|property float y|property double z|\
         property uchar red|property uchar green|property uchar blue|element face 0|property list uchar int vertex_indices|end_header|"
    );
    [&lines(&header), body].concat()
}

#[test]
fn a_cloud_is_the_same_in_each_encoding() {
    let points = [(1.0f32, 2.0f32, 3.0f64, [255, 0, 0]), (-4.0, 0.5, 6.0, [0, 0, 255])];
    let little = points.map(|(x, y, z, rgb)| {
        [&x.to_le_bytes()[..], &y.to_le_bytes(), &z.to_le_bytes(), &rgb].concat()
    });
    let big = points.map(|(x, y, z, rgb)| {
        [&x.to_be_bytes()[..], &y.to_be_bytes(), &z.to_be_bytes(), &rgb].concat()
    });
    let text = ply("ascii", 2, b"1 2 3 255 0 0\n-4 5e-1 6 0 0 255\n");
    let from_windows =
        format!("\u{feff}{}", String::from_utf8_lossy(&text).replace('\n', "\r\n")).into_bytes();
    let with_returns = String::from_utf8_lossy(&text).replace('\n', "\r").into_bytes();
    for file in [
        text,
        from_windows,
        with_returns,
        ply("binary_little_endian", 2, &little.concat()),
        ply("binary_big_endian", 2, &big.concat()),
    ] {
        on_both(&load_clean(&[("a.ron", CLOUD), ("a.ply", &file)]), 0.125, |run| {
            let mut found: Vec<_> =
                run.at(1).iter().map(|p| (p.position, p.colour.round())).collect();
            found.sort_by(|a, b| a.0.z.total_cmp(&b.0.z));
            assert_eq!(
                found,
                [
                    (vec3(1.0, 2.0, 3.0), Vec4::X + Vec4::W),
                    (vec3(-4.0, 0.5, 6.0), Vec4::Z + Vec4::W)
                ]
            );
        });
    }
}

#[test]
fn a_bad_cloud_gets_an_error_that_names_it() {
    for (file, words) in [
        (b"solid cube".to_vec(), "`ply`"),
        (ply("ascii", 1, b"1 2 x 0 0 0"), "`x` is not a number in line 14"),
        (ply("binary_little_endian", 1 << 60, &[0; 99]), "ends before"),
        (ply("ascii", 0, b""), "no vertices"),
    ] {
        let error =
            library(&[("a.ron", CLOUD), ("a.ply", &file)]).load(None).unwrap_err().to_string();
        assert!(error.contains("a.ply") && error.contains(words), "{error}");
    }
}
