//! Twin of `shaders/shapes.wgsl`.

use glam::{Mat3, Vec3, Vec3Swizzles, Vec4};

use super::Step;
use super::value::Constants;
use crate::abi::Particle;
use crate::compile::Solid;
use crate::effect::Sampling;
use crate::math::{
    aside, child_key, circle, cube_point, cube_root_draw, level, random, random3, sign,
    sphere_point, stride_on, unit,
};

pub(super) struct Site {
    point: Vec3,
    /// Of any length.
    normal: Vec3,
}

pub(super) fn place(p: &mut Particle, centre: Vec3, constants: Constants, at: u32, site: Site) {
    let [x, y, z] = [0, 1, 2].map(|index| constants.get(at + index).truncate());
    p.position = centre + Mat3::from_cols(x, y, z) * site.point;
    p.base = p.position;
    // Until the launch, the velocity holds the normal.
    p.velocity = unit(Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * site.normal);
}

pub(super) fn footing(p: &mut Particle, centre: Vec3, along: Vec3) {
    p.base = centre + along * (p.position - centre).dot(along);
}

/// The WGSL function that is named after `solid`.
pub(super) fn site(
    solid: Solid,
    p: &Particle,
    draw: u32,
    size: Vec3,
    volume: bool,
    details: Vec4,
    step: Step,
) -> Site {
    let (Particle { key, serial, run, .. }, grids) = (*p, &step.template.grids);
    match solid {
        Solid::Line => line_site(key, draw, size, serial, details),
        Solid::Walk => walk_site(key, draw, size, serial, details, run),
        Solid::Mesh => mesh_site(key, draw, details, grids),
        Solid::Dial => dial_site(size, serial, details),
        Solid::Points => {
            let index =
                if details.z != 0.0 { serial } else { child_key(key, draw) } % details.y as u32;
            Site { point: grids[(details.x as u32 + index) as usize].truncate(), normal: Vec3::Y }
        }
        Solid::Supplied => match step.inputs.points {
            [] => Site { point: Vec3::ZERO, normal: Vec3::Y },
            points => {
                let vertex = points[child_key(key, draw) as usize % points.len()];
                Site { point: vertex.position, normal: vertex.normal }
            }
        },
        Solid::RoundedCube => {
            let outwards = unit(cube_point(key, draw));
            Site { point: outwards * size.x, normal: outwards }
        }
        Solid::Point => Site { point: Vec3::ZERO, normal: Vec3::Y },
        Solid::Rectangle => Site { point: cube_point(key, draw) * size * 0.5, normal: Vec3::Y },
        Solid::Box => box_site(key, draw, size),
        Solid::Ring => ring_site(key, draw, size),
        Solid::Cone => cone_site(key, draw, size, volume),
        Solid::Sphere => sphere_site(key, draw, size, volume),
        Solid::Hemisphere => {
            let Site { point, normal } = sphere_site(key, draw, size, volume);
            Site { point: point.with_y(point.y.abs()), normal: normal.with_y(normal.y.abs()) }
        }
        Solid::Cylinder => cylinder_site(key, draw),
        Solid::Tube => tube_site(key, draw, size),
        Solid::Shell => shell_site(key, draw, size),
    }
}

fn box_site(key: u32, draw: u32, size: Vec3) -> Site {
    let point = cube_point(key, draw);
    let depth = (1.0 - point.abs()) * size.abs();
    let nearest = depth.cmpeq(Vec3::splat(depth.min_element()));
    let normal = Vec3::select(nearest, (point * size).map(sign), Vec3::ZERO);
    Site { point: point * size * 0.5, normal }
}

fn ring_site(key: u32, draw: u32, size: Vec3) -> Site {
    let u = random3(key, draw);
    let radius = (size.z * size.z * (1.0 - u.y) + size.x * size.x * u.y).sqrt();
    let outwards = level(circle(u.x));
    Site { point: outwards * radius + Vec3::Y * (u.z - 0.5) * size.y, normal: outwards }
}

fn cone_site(key: u32, draw: u32, size: Vec3, volume: bool) -> Site {
    let outwards = level(circle(random(key, draw)));
    let root = random(key, draw + 1).sqrt();
    let (along, across) = if volume { (cube_root_draw(key, draw + 2), root) } else { (root, 1.0) };
    let opening = if size.y < 0.0 { -1.0 } else { 1.0 };
    Site {
        point: (outwards * size.x * across + Vec3::Y * size.y) * along,
        normal: outwards * size.y.abs() - Vec3::Y * size.x * opening,
    }
}

fn sphere_site(key: u32, draw: u32, size: Vec3, volume: bool) -> Site {
    let outwards = sphere_point(key, draw);
    let depth = if volume { cube_root_draw(key, draw + 2) } else { 1.0 };
    Site { point: outwards * size.x * depth, normal: outwards }
}

fn cylinder_site(key: u32, draw: u32) -> Site {
    let u = random3(key, draw);
    let outwards = circle(u.x);
    Site { point: (outwards * u.y.sqrt()).extend(u.z * 2.0 - 1.0), normal: outwards.extend(0.0) }
}

fn tube_site(key: u32, draw: u32, inner: Vec3) -> Site {
    let u = random3(key, draw);
    let outwards = circle(random(key, draw + 3));
    let radii = (inner + (1.0 - inner) * u).xy();
    Site { point: (outwards * radii).extend(u.z * 2.0 - 1.0), normal: outwards.extend(0.0) }
}

fn shell_site(key: u32, draw: u32, inner: Vec3) -> Site {
    let latitude = circle(random(key, draw + 3) * 0.5);
    let outwards = (circle(random(key, draw + 4)) * latitude.y).extend(latitude.x);
    Site { point: outwards * (inner + (1.0 - inner) * random3(key, draw)), normal: outwards }
}

fn line_site(key: u32, draw: u32, end: Vec3, serial: u32, details: Vec4) -> Site {
    let side = aside(end, key, draw);
    let point = end * random(key, draw + 3) + side * details.x * random(key, draw + 4);
    Site { point: if serial == 0 && details.x != 0.0 { Vec3::ZERO } else { point }, normal: side }
}

fn dial_site(size: Vec3, serial: u32, details: Vec4) -> Site {
    let phase = ((details.y * 16_777_216.0) as u32).wrapping_mul(serial) & 0xff_ffff;
    let outwards = level(circle(phase as f32 / 16_777_216.0 + details.x));
    Site { point: outwards * size.x, normal: outwards }
}

fn walk_site(key: u32, draw: u32, end: Vec3, serial: u32, details: Vec4, run: u32) -> Site {
    let along =
        (1..=serial).fold(0.0, |along, nth| stride_on(along, run, nth, details.y, details.z));
    let side = aside(end, key, draw);
    let deviation =
        if serial != 0 && along < 1.0 { details.x * random(key, draw + 4) } else { 0.0 };
    Site { point: end * along + side * deviation, normal: side }
}

fn mesh_site(key: u32, draw: u32, details: Vec4, grids: &[Vec4]) -> Site {
    let u = random3(key, draw);
    let triangles = &grids[details.x as usize..].as_chunks::<6>().0[..details.y as usize];
    let rows = triangles[triangles.partition_point(|rows| rows[0].w <= u.x) - 1];
    let corner = child_key(key, draw + 3) as usize % 3;
    let [a, b, c] = [0, 1, 2].map(|nth| rows[(corner + nth) % 3].truncate());
    let shares = match details.z as u32 {
        sampling if sampling == Sampling::Edges as u32 => (u.y, 0.0),
        sampling if sampling == Sampling::Corners as u32 => (0.0, 0.0),
        _ if u.y + u.z > 1.0 => (1.0 - u.y, 1.0 - u.z),
        _ => (u.y, u.z),
    };
    Site { point: a + (b - a) * shares.0 + (c - a) * shares.1, normal: rows[3 + corner].truncate() }
}
