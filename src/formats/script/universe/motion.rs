//! The `.pu` affectors that change where a particle goes.

use glam::Vec3;

use super::{dynamic, technique::TechniqueDefaults};
use crate::effect::{Affector, Clock, Noise, Rebound, Response, Solid, Value};
use crate::formats::script::{block::Block, line::Line};
use crate::limits;

pub(super) const TYPES: [&str; 13] = [
    "LinearForce",
    "SineForce",
    "Jet",
    "Gravity",
    "ScaleVelocity",
    "Vortex",
    "PathFollower",
    "Randomiser",
    "Line",
    "ForceField",
    "PlaneCollider",
    "SphereCollider",
    "BoxCollider",
];

/// `strength` comes from `affect_specialisation`. An `attached` affector takes its position and mass from its
/// carrier or from the host.
pub(super) fn read(
    block: &Block,
    kind: &str,
    strength: Value,
    defaults: &TechniqueDefaults,
    attached: bool,
) -> Affector {
    let scale = defaults.system.scale;
    let position = defaults.position + block.vector("position").unwrap_or_default() * scale;
    let mass = block.number("mass_affector").unwrap_or(1.0);
    let (position, mass) = if attached { (Vec3::ZERO, 1.0) } else { (position, mass) };
    let value =
        |keys: &[&'static str], clock| dynamic::value(block, keys, clock).unwrap_or(1.0.into());
    match kind {
        "LinearForce" => linear_force(block, strength),
        "SineForce" => sine_force(block),
        "Line" => line(block, scale),
        "ForceField" => Affector::Noise(force_field(block)),
        "Jet" => {
            Affector::Jet { acceleration: value(&["acceleration", "jet_aff_accel"], Clock::Life) }
        }
        "Gravity" => {
            let gravity =
                block.number("gravity").unwrap_or(1.0) * mass * defaults.system.velocity_scale;
            Affector::Gravitate { position: position.into(), gravity: strength.scaled(gravity) }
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
            Affector::Vortex {
                position: position.into(),
                axis: axis.into(),
                speed: speed.scaled(axis.length().to_degrees()),
            }
        }
        "PathFollower" => {
            let points = block.lines(&["path_follower_point"]).into_iter().filter_map(Line::vector);
            Affector::FollowPath { points: points.map(|point| (point * scale).into()).collect() }
        }
        "Randomiser" => randomiser(block, scale),
        _ => Affector::Rebound(Rebound { position, ..collider(block, kind, scale) }),
    }
}

fn linear_force(block: &Block, strength: Value) -> Affector {
    let force = block.get(&["force_vector", "force_aff_vector"], Line::vector).unwrap_or_default();
    let averages = |line: Line| line.lenient().choice(&[("add", false), ("average", true)]);
    match block.get(&["force_application", "force_aff_application"], averages) {
        Some(true) => Affector::Average { velocity: force.into() },
        _ => Affector::Accelerate { acceleration: force.into(), strength },
    }
}

fn sine_force(block: &Block) -> Affector {
    let speed = |keys: &[&'static str]| block.get(keys, Line::number).unwrap_or(1.0).to_degrees();
    let speed = (
        speed(&["min_frequency", "sinef_aff_frequency_min"]),
        speed(&["max_frequency", "sinef_aff_frequency_max"]),
    );
    match linear_force(block, 1.0.into()) {
        Affector::Accelerate { acceleration, .. } => Affector::Sway { acceleration, speed },
        average => average,
    }
}

fn line(block: &Block, scale: Vec3) -> Affector {
    let number = |keys: &[&'static str], default| block.get(keys, Line::number).unwrap_or(default);
    Affector::Crackle {
        along: (block.get(&["end", "line_aff_end"], Line::vector).unwrap_or_default() * scale)
            .into(),
        deviation: (number(&["max_deviation", "line_aff_max_deviation"], 1.0) * scale.length())
            .into(),
        drift: number(&["drift", "line_aff_drift"], 0.0).into(),
        interval: number(&["time_step", "line_aff_time_step"], 0.1).max(1.0 / 60.0),
    }
}

fn force_field(block: &Block) -> Noise {
    let number = |key, default| block.number(key).unwrap_or(default);
    let baked = block.get(&["forcefield_type"], |line| {
        line.lenient().choice(&[("realtime", false), ("matrix", true)])
    });
    let cells = Some(block.count("forcefield_size", 1024).unwrap_or(64).max(1))
        .filter(|_| baked == Some(true));
    let ignored = ["ignore_negative_x", "ignore_negative_y", "ignore_negative_z"]
        .map(|key| block.flag(key) == Some(true));
    let force = number("force", 400.0) * number("amplitude", 1.0);
    let (movement, period) = (block.vector("movement"), block.number("movement_frequency"));
    Noise {
        force: Vec3::from(ignored.map(|ignored| if ignored { 0.0 } else { force })).into(),
        size: block.vector("worldsize").unwrap_or(Vec3::splat(500.0)),
        delta: cells.map_or(number("delta", 1.0), |cells| (cells as f32).recip()),
        octaves: block.count("octaves", limits::OCTAVES).unwrap_or(2),
        frequency: number("frequency", 1.0),
        persistence: number("persistence", 3.0),
        cells,
        movement: movement.or(period.map(|_| Vec3::X * 500.0)).unwrap_or_default(),
        period: period.unwrap_or(5.0),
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
    Affector::Kick { deviation: deviation.into(), interval: interval.max(1.0 / 60.0), moves }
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
        bounce: number(&["bouncyness", "collision_bouncyness"], 1.0).into(),
        friction: number(&["friction", "collision_friction"], 0.0).into(),
        ..Rebound::default()
    }
}
