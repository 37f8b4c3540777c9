//! Distance fields, vector fields and capsules.

use std::path::Path;
use std::sync::Arc;

use motes::Effect;
use motes::effect::{Surface, VolumeGrid};
use motes::glam::{Vec3, uvec3, vec3};
use motes::wgpu::{self, util::DeviceExt};

use crate::support::*;

/// A cube with a side of 2 about the origin.
const CUBE: &str = "v -1 -1 -1|v 1 -1 -1|v 1 1 -1|v -1 1 -1|v -1 -1 1|v 1 -1 1|v 1 1 1|v -1 1 1|\
                    f 1 4 3 2|f 5 6 7 8|f 1 2 6 5|f 4 8 7 3|f 1 5 8 4|f 2 3 7 6|";

fn cube_distance(point: Vec3) -> f32 {
    let excess = point.abs() - 1.0;
    excess.max(Vec3::ZERO).length() + excess.max_element().min(0.0)
}

fn with_file(name: &str, bytes: &[u8], body: &str) -> Effect {
    load_clean(&[("a.ron", format!("(version: 2, {body})").as_bytes()), (name, bytes)])
}

/// The centres of a grid's cells, in the order of its numbers.
fn centres([x, y, z]: [u32; 3], [low, high]: [Vec3; 2]) -> impl Iterator<Item = Vec3> {
    let cell = move |nth: u32| uvec3(nth % x, nth / x % y, nth / x / y).as_vec3();
    (0..x * y * z).map(move |nth| low + (high - low) * (cell(nth) + 0.5) / uvec3(x, y, z).as_vec3())
}

/// Gives both back ends a host's texture of 32³ texels.
fn set_volume(run: &mut Run, name: &str, texel: impl Fn(Vec3) -> Vec3) {
    let (cells, bounds) = ([32; 3], VolumeGrid::unit_bounds([32; 3]));
    let texels: Vec<_> = centres(cells, bounds).map(texel).collect();
    match &mut run.backend {
        Backend::Cpu(reference) => {
            let numbers = texels.iter().flat_map(Vec3::to_array).collect();
            reference.set_volume(name, VolumeGrid::new(cells, bounds, numbers).map(Arc::new));
        }
        Backend::Gpu(particles) => {
            let descriptor = wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d { width: 32, height: 32, depth_or_array_layers: 32 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D3,
                format: wgpu::TextureFormat::Rgba32Float,
                usage: wgpu::TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
            };
            let rows: Vec<_> = texels.iter().map(|texel| texel.extend(0.0)).collect();
            let texture = GPU.device.create_texture_with_data(
                &GPU.queue,
                &descriptor,
                Default::default(),
                bytemuck::cast_slice(&rows),
            );
            particles.set_volume(name, Some(&texture)).unwrap();
        }
    }
}

#[test]
fn a_baked_cube_has_a_cubes_distances_even_with_a_face_missing_or_turned_inside_out() {
    let inside_out = CUBE.replace("v -1", "v +").replace("v 1", "v -1").replace("v +", "v 1");
    for (text, is_whole) in
        [(CUBE.to_owned(), true), (inside_out, true), (CUBE.replace("f 1 2 6 5|", ""), false)]
    {
        let surface =
            Surface::decode(Path::new("a.obj"), &lines(&text), |_| unreachable!()).unwrap();
        let grid = VolumeGrid::bake(&surface, 16).unwrap();
        for (centre, &found) in centres(grid.cells(), grid.bounds()).zip(grid.numbers()) {
            if is_whole || centre.y > 0.0 {
                assert_near(found, cube_distance(centre), 0.02);
            }
        }
    }
}

#[test]
fn nothing_tunnels_through_a_baked_sheet_a_baked_solid_or_a_capsule() {
    let sheet = "v -3 0 -3|v 3 0 -3|v 3 0 3|v -3 0 3|f 1 4 3 2|";
    for (mesh, solid, top) in [
        (sheet, r#"Volume(distances: "a.obj")"#, 0.0),
        (CUBE, r#"Volume(distances: "a.obj", scale: 0.5)"#, 0.5),
        (CUBE, "Capsule(radius: 2, length: 1)", 2.5),
    ] {
        let effect = with_file("a.obj", &lines(mesh), &format!(
            "templates: [(life: 9, speed: (min: 50, max: 900), affectors: [Collide(shape: {solid}, restitution: 0.5, friction: 0)])],
             emitters: [(emission: Burst(300), position: (0, 5, 0), shape: Rectangle(width: 0.02, depth: 0.02), aim: Along(direction: (0, -1, 0)))]"
        ));
        on_both(&effect, 1.0 / 30.0, |run| {
            for p in run.at(4) {
                assert!(p.position.y > top && p.velocity.normalize().y > 0.99, "{solid}: {p:?}");
            }
        });
    }
}

#[test]
fn a_baked_sheet_is_smooth() {
    let effect = with_file(
        "a.obj",
        &lines("v -1 0 -1|v 1 0 -1|v 1 0 1|v -1 0 1|f 1 4 3 2|"),
        r#"
        templates: [(life: 9, speed: 5, affectors: [Collide(shape: Volume(distances: "a.obj"), restitution: 1, friction: 0)])],
        emitters: [(emission: Burst(300), position: (0, 0.5, 0), shape: Rectangle(width: 1.8, depth: 1.8), aim: Along(direction: (0, -1, 0)))]"#,
    );
    on_both(&effect, 1.0 / 30.0, |run| {
        run.at(6).iter().for_each(|p| assert_near3(p.velocity, Vec3::Y * 5.0, 1e-2))
    });
}

#[test]
fn a_capsules_side_reflects_about_its_normal() {
    let effect = ron("templates: [(life: 9, speed: 4, affectors: [Collide(shape: Capsule(radius: 1, length: 4), restitution: 1, friction: 0)])],
                      emitters: [(emission: Burst(1), position: (2.8, 1.5, 0.6), aim: Along(direction: (-1, 0, 0)))]");
    on_both(&effect, 0.125, |run| {
        let (p, normal) = (run.at(8)[0], vec3(0.8, 0.0, 0.6));
        let leaving = (Vec3::NEG_X * 4.0).reflect(normal);
        assert_near3(p.velocity, leaving, 1e-3);
        assert_near3(p.position, normal + Vec3::Y * 1.5 + leaving * 0.5, 1e-3);
    });
}

#[test]
fn particles_are_born_on_a_distance_field_and_drawn_to_it() {
    let (cells, bounds) = ([32; 3], [Vec3::splat(-0.5), Vec3::splat(0.5)]);
    let sphere = |point: Vec3| point.length() - 0.3;
    let sdf = VolumeGrid::new(cells, bounds, centres(cells, bounds).map(sphere).collect())
        .unwrap()
        .to_sdf()
        .unwrap();
    for name in ["a.sdf", "host:ball"] {
        let effect = with_file(
            "a.sdf",
            sdf.as_bytes(),
            &format!(
                r#"templates: [(name: "born", life: 9, speed: 0), (name: "drawn", life: 9, speed: 0, affectors: [AttractToSurface(distances: "{name}", scale: 5)])],
               emitters: [(template: "born", emission: Burst(2000), shape: Volume(distances: "{name}", scale: 5)),
                          (template: "drawn", emission: Burst(50), shape: Box(size: (7, 7, 7)))]"#
            ),
        );
        on_both(&effect, 1.0 / 60.0, |run| {
            set_volume(run, "host:ball", |point| Vec3::X * sphere(point));
            // On a sphere, each coordinate is uniform.
            assert_moments(run.of(0, 1).iter().map(|p| p.position.y), 0.0, 1.5 * 1.5 / 3.0);
            run.of(0, 1).iter().for_each(|p| assert_near(p.position.length(), 1.5, 0.01));
            run.of(1, 180).iter().for_each(|p| assert_near(p.position.length(), 1.5, 0.05));
        });
    }
}

#[test]
fn a_vector_field_is_the_same_from_each_source() {
    // Trilinear filtering gives a linear field exactly.
    let field = |point: Vec3| vec3(point.y, 2.0 * point.z + 1.0, -point.x);
    let vectors = || centres([4; 3], VolumeGrid::unit_bounds([4; 3]));
    let rows: String =
        vectors().map(field).map(|v| format!("{},{},{},\r\n", v.x, v.y, v.z)).collect();
    let fga = format!("4.000000,4.000000,4.000000,\r\n-0.5,-0.5,-0.5,\r\n0.5,0.5,0.5,\r\n{rows}");
    let flip = vec3(1.0, 1.0, -1.0);
    let left_handed = vectors().flat_map(|point| (field(point * flip) * flip).to_array());
    let vf: Vec<u8> = b"VF_V\x04\0\x04\0\x04\0"
        .iter()
        .copied()
        .chain(left_handed.flat_map(f32::to_le_bytes))
        .collect();
    for (name, bytes) in [("a.fga", fga.as_bytes()), ("a.vf", &vf), ("host:wind", b"")] {
        let effect = with_file(
            name,
            bytes,
            &format!(
                r#"templates: [(life: 9, speed: 0)],
               emitters: [(emission: Burst(1), position: (1, -2, 3), fields: ["f"]), (emission: Burst(1), position: (6, 0, 0), fields: ["f"])],
               fields: [(name: "f", force: VectorField(vectors: "{name}", scale: (10, 10, 10)))]"#
            ),
        );
        on_both(&effect, 1.0 / 128.0, |run| {
            set_volume(run, "host:wind", field);
            let particles = run.at(1);
            assert_near3(particles[0].velocity * 128.0, field(vec3(0.1, -0.2, 0.3)), 1e-3);
            assert_eq!(particles[1].velocity, Vec3::ZERO);
        });
    }
}

#[test]
fn a_bad_or_oversized_volume_gets_an_error_that_names_it() {
    for (name, bytes, words) in [
        ("a.sdf", &b"2 2 2\n0 0 0\n1\n1 2 3"[..], "too soon"),
        ("a.sdf", b"1 1 1\n0 0 0\n1\nnan", "line 4"),
        ("a.sdf", b"9000 9000 9000\n0 0 0\n1\n", "the limit"),
        ("a.sdf", b"1 1 1\n0 0 0\n0\n1", "no volume"),
        ("a.vf", b"VF_F\xff\xff\xff\xff\xff\xff", "the limit"),
        ("a.vf", b"VF_F\x02\0\x02\0\x02\0", "fewer numbers"),
        ("a.fga", b"1,1,1,0,0,0,1,1,1,5,5,5", "distances are needed"),
    ] {
        let text = format!(r#"(version: 2, emitters: [(shape: Volume(distances: "{name}"))])"#);
        let error = library(&[("a.ron", text.as_bytes()), (name, bytes)])
            .load(None)
            .unwrap_err()
            .to_string();
        assert!(error.contains(name) && error.contains(words), "{error}");
    }
}
