//! Finding meshes, and emitting from them.

use std::sync::Arc;

use motes::effect::{Mesh, Shape, Surface, Vertex};
use motes::glam::{Vec2, Vec3, vec3};
use motes::{Effect, Library};

use crate::support::*;

/// Two right triangles that face +Z: one of area 0.5 at z = 0, and one of area 4.5 at z = 1.
const OBJ: &[u8] = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nv 3 0 1\nv 0 3 1\nf 1 2 3\nf 4 5 6\n";

/// One triangle, in a node that moves it.
const GLTF: &str = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0, "translation": [0, 0, 5]}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "buffers": [{"uri": "my%20data.bin", "byteLength": 36}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}]}"#;

fn script(emitter: &str) -> Vec<u8> {
    lines(&format!(
        "system A {{ technique {{ visual_particle_quota 9000|emitter {emitter}|mesh_name thing.mesh }} }} }}"
    ))
}

fn surface(settings: &str) -> Effect {
    let emitter = format!(
        "MeshSurface {{ force_emission true|emission_rate 9000|angle 0|velocity 1e-5|auto_direction true|{settings}"
    );
    load_clean(&[("a.pu", &script(&emitter)), ("models/Thing.OBJ", OBJ)])
}

fn mesh_of(library: &Library) -> (Mesh, Vec<String>) {
    let mut loaded = library.load(None).unwrap();
    let mesh = loaded.effect.meshes_mut().next().unwrap().clone();
    (mesh, loaded.diagnostics.into_iter().map(|diagnostic| diagnostic.message).collect())
}

#[test]
fn a_surface_is_sampled_by_area_or_by_triangle() {
    // The smaller triangle's index is 0 unless a normal draw is beyond 4.
    for (distribution, large) in
        [("homogeneous", 0.9), ("heterogeneous_2", 0.5), ("heterogeneous_1", 6e-5)]
    {
        on_both(
            &surface(&format!("mesh_surface_scale 2 1 1|mesh_surface_distribution {distribution}")),
            0.01,
            |run| {
                let particles = run.at(1);
                let share = particles.iter().map(|p| p.position.z).sum::<f32>() / 9000.0;
                assert_near(share, large, 5.0 * (large * (1.0 - large) / 9000.0f32).sqrt() + 1e-3);
                particles.iter().for_each(|p| assert_near3(p.velocity * 1e5, Vec3::Z, 1e-4));
                // In a unit right triangle, a coordinate has mean 1/3 and variance 1/18.
                let x = particles.iter().map(|p| p.position.x / (2.0 + 4.0 * p.position.z));
                assert_moments(x, 1.0 / 3.0, 1.0 / 18.0);
            },
        );
    }
}

#[test]
fn a_surface_is_sampled_on_its_edges_or_at_its_corners() {
    for (distribution, zeros) in [("edge", 1), ("vertex", 2)] {
        on_both(&surface(&format!("mesh_surface_distribution {distribution}")), 0.01, |run| {
            let within = |p: &motes::ParticleState| {
                p.position.truncate() / (1.0 + 2.0 * p.position.z.round())
            };
            let points: Vec<_> = run.at(1).iter().map(within).collect();
            let sides = |at: &Vec2| {
                [at.x, at.y, 1.0 - at.x - at.y].iter().filter(|share| share.abs() < 1e-5).count()
            };
            assert!(points.iter().all(|at| sides(at) >= zeros));
            assert_moments(
                points.iter().map(|at| at.x),
                1.0 / 3.0,
                if zeros == 1 { 1.0 / 9.0 } else { 2.0 / 9.0 },
            );
        });
    }
}

#[test]
fn vertices_are_walked_once_in_hops() {
    let emitter = "Vertex { emission_rate 100|velocity 0|step 2|number_of_segments 2";
    on_both(&load_clean(&[("a.pu", &script(emitter)), ("thing.obj", OBJ)]), 0.01, |run| {
        let (second, third) = (Vec3::Y, vec3(3.0, 0.0, 1.0));
        let found: Vec<_> = run.at(20).iter().map(|p| p.position).collect();
        assert_eq!(
            found,
            [Vec3::ZERO, second / 2.0, second, second, second.midpoint(third), third]
        );
    });
}

#[test]
fn a_gltf_file_is_read_with_its_buffer_and_its_nodes() {
    let data = [0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes).concat();
    let files = [
        ("a.pu", &script("Vertex {")[..]),
        ("thing.gltf", GLTF.as_bytes()),
        ("my data.bin", &data),
    ];
    let (mesh, messages) = mesh_of(&library(&files));
    let corners: Vec<_> = mesh
        .surface
        .unwrap()
        .vertices()
        .iter()
        .map(|v| (v.position - Vec3::Z * 5.0, v.normal))
        .collect();
    assert_eq!(
        (corners, messages),
        ([Vec3::ZERO, Vec3::X, Vec3::Y].map(|at| (at, Vec3::Z)).into(), vec![])
    );
    assert!(mesh_of(&library(&files[..2])).1[0].contains("cannot find `my data.bin`"));
}

#[test]
fn a_mesh_that_is_missing_or_broken_has_a_stand_in_and_a_warning() {
    let script = script("MeshSurface {");
    let cut = (0..GLTF.len()).step_by(7).map(|end| ("thing.gltf", &GLTF.as_bytes()[..end]));
    for file in [
        ("thing.mesh", &b"\0\x10[MeshSerializer"[..]),
        ("thing.obj", b"v 0 0 0\nf 1 2 9"),
        ("thing.obj", b""),
        ("thing.glb", b"glTF"),
    ]
    .into_iter()
    .chain(cut)
    {
        let (mesh, messages) = mesh_of(&library(&[("a.pu", &script), file]));
        assert!(
            mesh.surface.is_some() && messages[0].contains("a sphere stands in"),
            "{messages:?}"
        );
    }
}

#[test]
fn the_host_can_give_its_own_triangles() {
    let corners = [Vec3::X, Vec3::Y, Vec3::Z].map(|at| Vertex::new(at, Vec3::ZERO, Vec2::ZERO));
    assert!(Surface::new(corners.into(), vec![[0, 1, 3]]).is_none());
    let mesh = Mesh::new("own", Arc::new(Surface::new(corners.into(), vec![[0, 1, 2]]).unwrap()));
    let mut effect = ron("emitters: [(emission: Burst(50), speed: 0)]");
    effect.emitters[0].shape = Shape::Mesh { mesh, sampling: Default::default() };
    on_both(&effect, 0.01, |run| {
        assert_eq!(
            run.at(1).iter().filter(|p| (p.position.element_sum() - 1.0).abs() < 1e-6).count(),
            50
        );
    });
}

#[test]
fn no_wrong_number_in_a_gltf_file_is_a_panic() {
    let (script, mut refused) = (script("Vertex {"), 0);
    let whole = GLTF.replace(r#""POSITION": 0}"#, r#""POSITION": 0, "NORMAL": 0}, "mode": 4"#);
    for number in whole.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty()) {
        let at = number.as_ptr() as usize - whole.as_ptr() as usize;
        for wrong in ["0", "1", "7", "5122", "5125", "4000000000"] {
            let text = format!("{}{wrong}{}", &whole[..at], &whole[at + number.len()..]);
            refused += mesh_of(&library(&[
                ("a.pu", &script),
                ("thing.gltf", text.as_bytes()),
                ("my data.bin", &[0; 36]),
            ]))
            .1
            .len();
        }
    }
    assert!(refused > 30);
}

#[test]
fn an_obj_file_may_have_concave_faces_and_whatever_exporters_add() {
    // An L of area 3.
    let text = "\u{feff}mtllib|g|v 2 1 0 # corner|v 1 1 0 1|v 1 2 0 1 0 0 1|v 0 2 0|v 0 0 0|v 2 0 0|vt 0.5|usemtl|f 1 2 3 \\|4 5 -1 # all|";
    for end in ["\n", "\r\n", "\r"] {
        let (mesh, messages) = mesh_of(&library(&[
            ("a.pu", &script("Vertex {")),
            ("thing.obj", text.replace('|', end).as_bytes()),
        ]));
        let surface = mesh.surface.unwrap();
        let corners = surface
            .triangles()
            .iter()
            .map(|triangle| triangle.map(|at| surface.vertices()[at as usize].position));
        let areas: Vec<_> = corners.map(|[a, b, c]| (b - a).cross(c - a).z / 2.0).collect();
        assert!(
            messages.is_empty()
                && areas.iter().all(|area| *area > 0.0)
                && areas.iter().sum::<f32>() == 3.0
        );
    }
    let broken = library(&[
        ("a.pu", &script("Vertex {")),
        ("thing.obj", b"# a\nv 0 0 0\nv 1 x 0\nv 0 1 0\n"),
    ]);
    assert!(mesh_of(&broken).1[0].contains("in line 3"));
}
