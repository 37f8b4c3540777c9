//! The types of `.pu` emitter.

use glam::{Mat3, Quat, Vec3};

use crate::effect::{Emitter, Shape, Value};
use crate::script::{block::Block, line::Line};

pub(super) const TYPES: [&str; 6] = ["Point", "Box", "Circle", "SphereSurface", "Line", "Position"];
pub(super) const UNSUPPORTED: [&str; 3] = ["MeshSurface", "Vertex", "Slave"];

/// An emitter with its shape, axes and limit, and whether the shape has directions of its own.
pub(super) fn read(block: &Block, kind: &str, scale: Vec3) -> (Emitter, bool) {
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
            line(block, scale)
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
        _ => Shape::Point,
    };
    (emitter, matches!(kind, "Circle" | "SphereSurface" | "Line"))
}

/// The shortest turn from +Y to `normal`, which is about +X when that is −Y.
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
    if number(&["max_increment", "line_em_max_increment"]) > least {
        let message = "a Line that walks is not supported, so this one emits at random along it";
        block.report.warn(&block.node.keyword, message);
    }
    Shape::Line {
        end: block.get(&["end", "line_em_end"], Line::vector).unwrap_or_default() * scale,
        deviation: number(&["max_deviation", "line_em_max_deviation"]) * scale.length(),
    }
}
