//! The types of `.pu` emitter.

use glam::{Mat3, Quat, Vec3};

use crate::effect::{Emitter, Mesh, Sampling, Shape, Value};
use crate::formats::script::{Assets, block::Block, line::Line};

pub(super) const TYPES: [&str; 9] = [
    "Point",
    "Box",
    "Circle",
    "SphereSurface",
    "Line",
    "Position",
    "MeshSurface",
    "Vertex",
    "Slave",
];

/// An emitter with only the fields that its type decides, and whether its shape has normals for `auto_direction`.
pub(super) fn read(block: &Block, kind: &str, scale: Vec3, assets: &dyn Assets) -> (Emitter, bool) {
    let number = |keys: &[&'static str], default| block.get(keys, Line::number).unwrap_or(default);
    let mut emitter = Emitter { axes: Mat3::from_diagonal(scale), ..Emitter::default() };
    emitter.shape = match kind {
        "Box" => {
            let keys = [
                ["box_width", "box_em_width"],
                ["box_height", "box_em_height"],
                ["box_depth", "box_em_depth"],
            ];
            Shape::Box { size: Vec3::from(keys.map(|keys| number(&keys, 100.0))).into() }
        }
        "Circle" => {
            let normal = block.get(&["normal", "circle_em_normal"], Line::vector);
            emitter.axes = Mat3::from_quat(tilt(normal.unwrap_or_default())) * emitter.axes;
            circle(block, number(&["radius", "circle_em_radius"], 100.0).into())
        }
        "SphereSurface" => Shape::RoundedCube {
            radius: number(&["radius", "sphere_surface_em_radius"], 10.0).into(),
        },
        "Line" => {
            emitter.axes = Mat3::IDENTITY;
            let line = line(block, scale);
            emitter.redraws = matches!(line, Shape::Line { walk: Some(_), .. });
            line
        }
        "Position" => {
            let points: Vec<_> =
                block.lines(&["add_position"]).into_iter().filter_map(Line::vector).collect();
            let in_order = block.flag("random_position") == Some(false);
            emitter.limit = in_order.then_some(points.len() as u32);
            if points.is_empty() {
                Shape::Point
            } else {
                Shape::Points { points: points.into(), in_order }
            }
        }
        "MeshSurface" => {
            emitter.axes *=
                Mat3::from_diagonal(block.vector("mesh_surface_scale").unwrap_or(Vec3::ONE));
            let samplings = [
                ("homogeneous", Sampling::Area),
                ("heterogeneous_1", Sampling::SmallTriangles),
                ("heterogeneous_2", Sampling::Triangles),
                ("edge", Sampling::Edges),
                ("vertex", Sampling::Corners),
            ];
            let sampling =
                block.get(&["mesh_surface_distribution"], |line| line.lenient().choice(&samplings));
            Shape::Mesh {
                mesh: mesh(block, &["mesh_name", "mesh_surface_mesh_name"], assets),
                sampling: sampling.unwrap_or_default(),
            }
        }
        "Vertex" => {
            block.ignore(&["number_of_iterations", "vertex_em_iterations"]);
            let count = |keys: &[&'static str]| {
                block.get(keys, |line| line.count(u16::MAX.into())).unwrap_or(1)
            };
            Shape::Vertices {
                mesh: mesh(block, &["mesh_name", "vertex_em_mesh_name"], assets),
                step: count(&["step", "vertex_em_step"]),
                segments: count(&["number_of_segments", "vertex_em_segments"]),
            }
        }
        _ => Shape::Point,
    };
    (emitter, matches!(kind, "Circle" | "SphereSurface" | "Line" | "MeshSurface"))
}

pub(super) fn mesh(block: &Block, keys: &[&'static str], assets: &dyn Assets) -> Mesh {
    let Some(name) = block.get(keys, Line::text) else {
        block.report.warn(&block.node.keyword, "there is no `mesh_name`, so a sphere stands in");
        return Mesh::named("motes:sphere");
    };
    assets.mesh(&name, block.report)
}

/// The shortest rotation from +Y to `normal`. For −Y it is half a turn about +X.
fn tilt(normal: Vec3) -> Quat {
    match normal.normalize_or(Vec3::Y) {
        normal if normal.y < -0.999_999 => Quat::from_xyzw(1.0, 0.0, 0.0, 0.0),
        normal => Quat::from_rotation_arc(Vec3::Y, normal),
    }
}

fn circle(block: &Block, radius: Value) -> Shape {
    let step = block.get(&["step", "circle_em_step"], Line::number).unwrap_or(0.1);
    let start = block.number("circle_em_angle").unwrap_or(0.0) + step;
    match block.get(&["emit_random", "circle_em_random"], Line::flag) {
        Some(false) => Shape::Dial { radius, start: start.to_degrees(), step: step.to_degrees() },
        _ => Shape::Ring { inner_radius: radius.clone(), radius, thickness: Value::default() },
    }
}

fn line(block: &Block, scale: Vec3) -> Shape {
    let number = |keys: &[&'static str]| block.get(keys, Line::number).unwrap_or(0.0);
    let least = number(&["min_increment", "line_em_min_increment"]);
    let most = number(&["max_increment", "line_em_max_increment"]);
    Shape::Line {
        end: (block.get(&["end", "line_em_end"], Line::vector).unwrap_or_default() * scale).into(),
        deviation: number(&["max_deviation", "line_em_max_deviation"]) * scale.length(),
        walk: (most > least).then_some((least.max(0.0) * scale.length(), most * scale.length())),
    }
}
