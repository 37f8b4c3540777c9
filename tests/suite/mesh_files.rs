//! Reading Ogre's meshes, glTF and OBJ.

use std::path::Path;

use motes::effect::Vertex;
use motes::glam::{Mat4, Vec2, Vec3, vec2, vec3};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(name)).unwrap()
}

/// The triangles of the mesh that is the first of `files`, or the warning about it.
fn triangles(files: &[(&str, &[u8])]) -> Result<Vec<[Vertex; 3]>, String> {
    let effect = format!(r#"(version: 1, emitters: [(shape: Mesh(mesh: "{}"))])"#, files[0].0);
    let library = library(&[files, &[("a.ron", effect.as_bytes())]].concat());
    let mut loaded = library.load(None).map_err(|error| error.to_string())?;
    if let Some(warning) = loaded.diagnostics.pop() {
        return Err(warning.message);
    }
    let surface = loaded.effect.meshes_mut().next().unwrap().surface.clone().unwrap();
    Ok(surface.triangles().iter().map(|t| t.map(|at| surface.vertices()[at as usize])).collect())
}

#[track_caller]
fn assert_positions(found: Result<Vec<[Vertex; 3]>, String>, expected: &[[Vec3; 3]]) {
    let found = found.unwrap();
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.as_flattened().iter().zip(expected.as_flattened()) {
        assert_near3(found.position, *expected, 1e-5);
    }
}

/// Vertex `i` of `tests/meshes/write.cpp`.
fn written_vertex(i: u16) -> Vertex {
    let (x, y) = (f32::from(i), f32::from(i * i % 7));
    let normal = vec3(0.48, if i % 2 == 1 { -0.6 } else { 0.6 }, -0.64);
    Vertex::new(vec3(x, y, -0.5 * x), normal, vec2(x / 16.0, 1.0 - x / 32.0))
}

/// Its strip, whose second triangle is turned back and whose joint is left out, its fan, and its two lists.
const WRITTEN: [[u16; 3]; 7] =
    [[5, 6, 7], [7, 6, 8], [9, 10, 11], [12, 13, 14], [12, 14, 15], [0, 1, 2], [2, 1, 3]];

#[test]
fn every_version_and_byte_order_of_ogres_meshes_gives_the_triangles_that_were_written() {
    for name in ["1.30", "1.40", "1.41", "1.8", "1.100", "packed"] {
        for order in ["little", "big"] {
            println!("{name}-{order}");
            let bytes = fixture(&format!("meshes/{name}-{order}.mesh"));
            let found = triangles(&[("a.mesh", &bytes)]).unwrap();
            assert_eq!(found.len(), WRITTEN.len());
            for (found, &i) in found.as_flattened().iter().zip(WRITTEN.as_flattened()) {
                let expected = written_vertex(i);
                assert_eq!((found.position, found.uv), (expected.position, expected.uv));
                // Ogre truncates a packed normal to 511ths.
                let tolerance = if name == "packed" { 1.0 / 511.0 } else { 1e-6 };
                assert_near3(found.normal, expected.normal, tolerance);
            }
        }
    }
}

#[test]
fn every_type_of_vertex_element_is_decoded() {
    let floats = [(0.5, 0.0), (0.5, -2.0), (0.25, -3.0), (0.75, -4.0)];
    let integers = [(3e2, -5.0), (4e4, 6.0), (7e4, -7.0), (8e4, 8.0), (1e2, -9.0), (2e2, 10.0)];
    let normalised = [(1.0, -1.0), (1.0, 0.2), (-1.0, 1.0 / 7.0), (0.2, 1.0)];
    for order in ["little", "big"] {
        let found = triangles(&[("a.mesh", &fixture(&format!("meshes/types-{order}.mesh")))]);
        let uvs: Vec<(f32, f32)> = found.unwrap().iter().map(|t| t[2].uv.into()).collect();
        assert_eq!(uvs, [&floats[..], &integers, &normalised].concat(), "{order}");
    }
}

#[test]
fn a_script_emits_from_an_ogre_mesh_and_draws_it() {
    let script = lines(
        "system A { technique { renderer Entity { mesh_name Thing.mesh }
            emitter MeshSurface { mesh_name Thing.mesh|mesh_surface_distribution vertex
                force_emission true|emission_rate 400|velocity 0 } } }",
    );
    let (mesh, export) = (fixture("meshes/1.8-little.mesh"), fixture("faults/meshes/mixed.obj"));
    let mut effect =
        load_clean(&[("a.pu", &script), ("thing.obj", &export), ("thing.mesh", &mesh)]);
    let counts = effect.meshes_mut().map(|mesh| mesh.surface.as_ref().unwrap().triangles().len());
    assert_eq!(counts.collect::<Vec<_>>(), [WRITTEN.len(); 2]);
    on_both(&effect, 0.01, |run| {
        let particles = run.at(1);
        assert_eq!(particles.len(), 400);
        for particle in particles {
            let i = particle.position.x.round() as u16;
            assert!(WRITTEN.as_flattened().contains(&i));
            assert_near3(particle.position, written_vertex(i).position, 1e-5);
        }
    });
}

#[test]
fn an_ogre_mesh_may_have_wrong_chunk_lengths_but_not_another_version() {
    let mut bytes = fixture("meshes/1.41-little.mesh");
    let submesh = bytes.windows(10).position(|name| name == b"BaseWhite\n").unwrap();
    bytes[submesh - 4..submesh].fill(0);
    assert_eq!(triangles(&[("a.mesh", &bytes)]).unwrap().len(), WRITTEN.len());

    let later = b"\0\x10[MeshSerializer_v2.1 R2]\n";
    assert!(triangles(&[("a.mesh", later)]).unwrap_err().contains("its version is 2.1 R2"));
    let exported = triangles(&[("a.mesh", later), ("a.obj", &fixture("faults/meshes/mixed.obj"))]);
    assert_eq!(exported.unwrap().len(), 4);
}

const UNIT: [Vec3; 3] = [Vec3::ZERO, Vec3::X, Vec3::Y];

/// A glTF file of one triangle, with `changes` set at their JSON pointers. Its accessors are:
///
/// 0. The positions `UNIT`.
/// 1. Joints 0 and 1, for each corner.
/// 2. Their weights: only joint 0, only joint 1, and a half of each.
/// 3. A sparse offset of (0, 2, 0) for the last corner.
/// 4. Two matrices: the identity, and a move down by 1.
/// 5. `UNIT` as padded shorts.
/// 6. Texture coordinates as normalised bytes.
fn gltf(changes: &[(&str, Value)]) -> Result<Vec<[Vertex; 3]>, String> {
    let floats = |numbers: &[f32]| numbers.iter().flat_map(|x| x.to_le_bytes()).collect::<Vec<_>>();
    let down = Mat4::from_translation(Vec3::NEG_Y);
    let views = [
        floats(UNIT.map(|corner| corner.to_array()).as_flattened()),
        [0, 1, 0, 0].repeat(3),
        floats(&[1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.5, 0.5, 0.0, 0.0]),
        [floats(&[0.0, 2.0, 0.0]), vec![2, 0, 0, 0]].concat(),
        floats([Mat4::IDENTITY, down].map(|m| m.to_cols_array()).as_flattened()),
        [0i16, 0, 0, 9, 1, 0, 0, 9, 0, 1, 0, 9].map(i16::to_le_bytes).concat(),
        vec![0, 0, 255, 0, 0, 51],
    ];
    let view = |nth: usize| {
        let offset: usize = views[..nth].iter().map(Vec::len).sum();
        json!({"buffer": 0, "byteOffset": offset, "byteLength": views[nth].len()})
    };
    fn accessor(view: usize, component: u32, kind: &str, count: u32) -> Value {
        json!({"bufferView": view, "componentType": component, "type": kind, "count": count})
    }
    let sparse = json!({"count": 1, "values": {"bufferView": 3},
        "indices": {"bufferView": 3, "byteOffset": 12, "componentType": 5121}});
    let mut file = json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}}]}],
        "buffers": [{"uri": "a.bin", "byteLength": views.concat().len()}, {"uri": "unused.bin", "byteLength": 1}],
        "bufferViews": (0..views.len()).map(view).collect::<Vec<_>>(),
        "accessors": [accessor(0, 5126, "VEC3", 3), accessor(1, 5121, "VEC4", 3), accessor(2, 5126, "VEC4", 3),
            {"componentType": 5126, "type": "VEC3", "count": 3, "sparse": sparse},
            accessor(4, 5126, "MAT4", 2), accessor(5, 5122, "VEC3", 3), accessor(6, 5121, "VEC2", 3)],
    });
    file["bufferViews"][5]["byteStride"] = 8.into();
    file["accessors"][6]["normalized"] = true.into();
    for (pointer, value) in changes {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        file.pointer_mut(parent).unwrap()[key] = value.clone();
    }
    triangles(&[("a.gltf", file.to_string().as_bytes()), ("a.bin", &views.concat())])
}

#[test]
fn a_skinned_mesh_follows_its_joints_and_not_its_node() {
    assert_positions(triangles(&[("a.gltf", &fixture("faults/meshes/skin.gltf"))]), &[UNIT]);

    // Joint 1 takes (x, y, z) to 3 · ((x, y − 1, z) + (0, 0, 1)), and joint 0 takes it to 3 · (x, y, z).
    let nodes = json!([{"mesh": 0, "skin": 0, "translation": [50, 0, 0]},
        {"scale": [3, 3, 3], "children": [2]}, {"translation": [0, 0, 1]}]);
    let skins = json!([{"joints": [1, 2], "inverseBindMatrices": 4}]);
    let posed = [Vec3::ZERO, vec3(3.0, -3.0, 3.0), vec3(0.0, 1.5, 1.5)];
    assert_positions(gltf(&[("/nodes", nodes), ("/skins", skins)]), &[posed]);
}

#[test]
fn morph_targets_have_the_nodes_weights_or_else_the_meshs() {
    let mut changes = vec![("/meshes/0/primitives/0/targets", json!([{"POSITION": 3}]))];
    assert_positions(gltf(&changes), &[UNIT]);
    changes.push(("/meshes/0/weights", json!([0.5])));
    assert_positions(gltf(&changes), &[[Vec3::ZERO, Vec3::X, Vec3::Y * 2.0]]);
    changes.push(("/nodes/0/weights", json!([2])));
    assert_positions(gltf(&changes), &[[Vec3::ZERO, Vec3::X, Vec3::Y * 5.0]]);
}

#[test]
fn a_gltf_scene_may_have_instances_mirrors_and_hidden_nodes() {
    let instances = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}});
    let copies = UNIT.map(|offset| UNIT.map(|corner| corner + offset));
    assert_positions(gltf(&[("/nodes/0/extensions", instances)]), &copies);

    let nodes = json!([{"mesh": 0, "scale": [-1, 1, 1], "children": [1]},
        {"children": [2], "extensions": {"KHR_node_visibility": {"visible": false}}}, {"mesh": 0}]);
    assert_positions(gltf(&[("/nodes", nodes)]), &[[Vec3::Y, Vec3::NEG_X, Vec3::ZERO]]);
}

#[test]
fn quantised_attributes_are_read() {
    let transform = json!({"KHR_texture_transform": {"scale": [2, 5], "offset": [0.5, 0]}});
    let texture = json!({"baseColorTexture": {"index": 0, "extensions": transform}});
    let primitive = json!({"attributes": {"POSITION": 5, "TEXCOORD_0": 6}, "material": 0});
    let found = gltf(&[
        ("/extensionsRequired", json!(["KHR_mesh_quantization"])),
        ("/meshes/0/primitives", json!([primitive])),
        ("/materials", json!([{"pbrMetallicRoughness": texture}])),
    ]);
    let uvs = found.as_ref().unwrap()[0].map(|corner| corner.uv);
    assert_eq!(uvs, [vec2(0.5, 0.0), vec2(2.5, 0.0), vec2(0.5, 1.0)]);
    assert_positions(found, &[UNIT]);
}

#[test]
fn what_does_not_affect_geometry_never_refuses_a_gltf_file() {
    for name in ["lights", "custom"] {
        let bytes = fixture(&format!("faults/meshes/{name}.gltf"));
        assert_positions(triangles(&[("a.gltf", &bytes)]), &[UNIT]);
    }
    let pointer = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {}}});
    let lines = json!({"attributes": {"POSITION": 0}, "mode": 1});
    for change in [
        ("/extensionsRequired", json!(["KHR_animation_pointer", "KHR_audio", "EXT_texture_avif"])),
        ("/animations", json!([{"channels": [{"sampler": 0, "target": pointer}], "samplers": []}])),
        ("/textures", json!([{"extensions": {"EXT_texture_webp": {"source": 0}}}])),
        ("/scenes", json!([{"nodes": [0]}, {"name": "empty"}])),
        ("/scenes", json!([])),
        ("/nodes", json!([{"mesh": 0.0, "extras": {"scale": 1.0}}])),
        ("/nodes/0/extras", json!("a note")),
        ("/meshes/0/extras", json!([1, 2])),
        (
            "/meshes/0/primitives",
            json!([{"attributes": {"_A": 0, "_B": 1}}, lines, {"attributes": {"POSITION": 0}}]),
        ),
    ] {
        println!("{change:?}");
        assert_positions(gltf(&[change]), &[UNIT]);
    }
}

#[test]
fn a_gltf_file_that_cannot_be_used_gets_one_short_line() {
    let endless = json!({"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 3}}});
    for (changes, mention) in [
        (vec![("/extensionsRequired", json!(["KHR_draco_mesh_compression"]))], "compressed"),
        (vec![("/nodes", json!("x".repeat(5000)))], "in line 1"),
        (vec![("/nodes/0/children", json!([0]))], "tree"),
        (vec![("/nodes/0/skin", json!(3))], "names nothing"),
        (vec![("/accessors/0/count", json!(6))], "too few"),
        (vec![("/accessors/0/count", json!(4_000_000_000u32))], "limit of 500000"),
        (vec![("/nodes/0/extensions", endless), ("/accessors/3/count", json!(1u64 << 40))], "MiB"),
    ] {
        let message = gltf(&changes).unwrap_err();
        assert!(message.contains(mention) && message.len() < 160, "{message}");
    }
}

#[test]
fn each_face_of_an_obj_file_has_or_lacks_its_own_attributes() {
    let found = triangles(&[("a.obj", &fixture("faults/meshes/mixed.obj"))]).unwrap();
    assert_eq!(found.len(), 4);
    for corner in found.as_flattened() {
        let Vec3 { x, y, .. } = corner.position;
        let right = vec2(if x == 2.0 { 1.0 } else { 0.0 }, (1.0 - y) / 2.0);
        assert_eq!(corner.uv, if x > 0.0 { right } else { Vec2::ZERO });
    }

    let text = "f 1 2 3|v 0 0 0|v 1 0 0|v 0 1 0|vn 1 0 0|vn -1.#IND00 -1.#IND00 -1.#IND00|f 1//1 2//-2 3//1|f 1//2 2//2 3//2";
    let found = triangles(&[("a.obj", &lines(text))]).unwrap();
    let normals: Vec<_> = found.iter().map(|corners| corners.map(|at| at.normal)).collect();
    assert_eq!(normals, [[Vec3::Z; 3], [Vec3::X; 3], [Vec3::Z; 3]]);
}

#[test]
fn a_face_with_too_many_corners_is_refused() {
    let face = |corners: usize| format!("f{}\n", " 1 2 3 4".repeat(corners / 4));
    for (faces, line) in [(face(100_000), 1), (face(10_000).repeat(3), 3)] {
        let message = triangles(&[("a.obj", faces.as_bytes())]).unwrap_err();
        assert!(message.contains(&format!("16384 corners in line {line}")), "{message}");
    }
}

const SAMPLES: [&str; 5] = [
    "meshes/1.30-big.mesh",
    "meshes/packed-little.mesh",
    "meshes/types-little.mesh",
    "faults/meshes/skin.gltf",
    "faults/meshes/mixed.obj",
];

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_damaged_mesh_gives_finite_triangles_or_a_message(
        sample in prop::sample::select(&SAMPLES[..]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(&b"\0\x01\x7f\xff\n-019"[..])), 1..4),
        kept in 0.0..4.0f64,
    ) {
        let mut bytes = fixture(sample);
        edits.iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = *byte);
        bytes.truncate((bytes.len() as f64 * kept) as usize);
        match triangles(&[(sample, &bytes)]) {
            Ok(found) => prop_assert!(found.as_flattened().iter().all(|at| at.position.is_finite())),
            Err(message) => prop_assert!(message.contains("a sphere stands in") || message.contains("a.ron:"), "{}", message),
        }
    }
}
