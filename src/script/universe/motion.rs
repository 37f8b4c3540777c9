//! The `.pu` affectors that change where a particle goes.

use glam::Vec3;

use super::{Defaults, dynamic};
use crate::effect::{Affector, Clock, Rebound, Response, Solid, Value};
use crate::script::{block::Block, line::Line};

/// `strength` is the affector's specialisation.
pub(super) fn read(block: &Block, kind: &str, strength: Value, defaults: &Defaults) -> Affector {
    let scale = defaults.system.scale;
    let position = defaults.position + block.vector("position").unwrap_or_default() * scale;
    let mass = block.number("mass_affector").unwrap_or(1.0);
    let value =
        |keys: &[&'static str], clock| dynamic::value(block, keys, clock).unwrap_or(1.0.into());
    match kind {
        "LinearForce" => linear_force(block, strength),
        "Jet" => {
            Affector::Jet { acceleration: value(&["acceleration", "jet_aff_accel"], Clock::Life) }
        }
        "Gravity" => {
            let gravity =
                block.number("gravity").unwrap_or(1.0) * mass * defaults.system.velocity_scale;
            Affector::Gravitate { position, gravity: strength.scaled(gravity) }
        }
        "ScaleVelocity" => {
            let clock = if block.flag("since_start_system") == Some(true) {
                Clock::System
            } else {
                Clock::Life
            };
            let stop_at_flip = block.flag("stop_at_flip").unwrap_or(false);
            Affector::Thrust { acceleration: value(&["velocity_scale"], clock), stop_at_flip }
        }
        "Vortex" => {
            let axis = block
                .get(&["rotation_axis", "vortex_aff_vector"], Line::vector)
                .unwrap_or_default();
            let speed = value(&["rotation_speed", "vortex_aff_speed"], Clock::System);
            Affector::Vortex { position, axis, speed: speed.scaled(axis.length().to_degrees()) }
        }
        "PathFollower" => {
            let points = block.lines(&["path_follower_point"]).into_iter().filter_map(Line::vector);
            Affector::FollowPath { points: points.map(|point| point * scale).collect() }
        }
        "Randomiser" => randomiser(block, scale),
        _ => Affector::Rebound(Rebound { position, ..collider(block, kind, scale) }),
    }
}

fn linear_force(block: &Block, strength: Value) -> Affector {
    let force = block.get(&["force_vector", "force_aff_vector"], Line::vector).unwrap_or_default();
    let averages = |line: Line| line.lenient().choice(&[("add", false), ("average", true)]);
    match block.get(&["force_application", "force_aff_application"], averages) {
        Some(true) => Affector::Average { velocity: force },
        _ => Affector::Accelerate { acceleration: force, strength },
    }
}

fn randomiser(block: &Block, scale: Vec3) -> Affector {
    let keys = [
        ["max_deviation_x", "rand_aff_max_deviation_x"],
        ["max_deviation_y", "rand_aff_max_deviation_y"],
        ["max_deviation_z", "rand_aff_max_deviation_z"],
    ];
    let deviation = Vec3::from(keys.map(|keys| block.get(&keys, Line::number).unwrap_or(0.0)));
    let interval = block.get(&["time_step", "rand_aff_time_step"], Line::number).unwrap_or(0.0);
    let moves = block.get(&["use_direction", "rand_aff_direction"], Line::flag) == Some(false);
    let deviation = if moves { deviation * scale } else { deviation };
    Affector::Kick { deviation, interval: interval.max(1.0 / 60.0), moves }
}

fn collider(block: &Block, kind: &str, scale: Vec3) -> Rebound {
    let number = |keys: &[&'static str], default| block.get(keys, Line::number).unwrap_or(default);
    let shape = match kind {
        "PlaneCollider" => {
            let normal = block.get(&["normal", "plane_collider_normal"], Line::vector);
            Solid::Plane {
                normal: normal.filter(|normal| *normal != Vec3::ZERO).unwrap_or(Vec3::Y),
            }
        }
        "SphereCollider" => {
            let radius = number(&["radius", "sphere_collider_radius"], 100.0);
            Solid::Sphere { radius: radius * scale.element_sum() / 3.0 }
        }
        _ => {
            let keys = [
                ["box_width", "box_collider_width"],
                ["box_height", "box_collider_height"],
                ["box_depth", "box_collider_depth"],
            ];
            Solid::Box { size: Vec3::from(keys.map(|keys| number(&keys, 100.0))) * scale }
        }
    };
    let responses =
        [("bounce", Response::Bounce), ("flow", Response::Flow), ("none", Response::Pass)];
    let sized = |line: Line| line.lenient().choice(&[("point", false), ("box", true)]);
    Rebound {
        shape,
        hollow: block.flag("inner_collision").unwrap_or(false),
        sized: block.get(&["intersection", "collision_intersection"], sized).unwrap_or(false),
        response: block
            .get(&["collision_type"], |line| line.lenient().choice(&responses))
            .unwrap_or(Response::Bounce),
        bounce: number(&["bouncyness", "collision_bouncyness"], 1.0),
        friction: number(&["friction", "collision_friction"], 0.0),
        ..Rebound::default()
    }
}
