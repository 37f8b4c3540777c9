//! The patterns of the built-in textures. Each function gives sRGB and alpha at a point from −1 to 1, with y
//! running down. Most are white, so that particles can tint them, and transparent outside the inscribed circle, so
//! that they can spin.

use glam::{FloatExt, Vec2, Vec3, Vec4, vec2, vec3};

use crate::math::child_key;

fn white(alpha: f32) -> Vec4 {
    Vec3::ONE.extend(alpha)
}

pub(super) fn disc(point: Vec2) -> Vec4 {
    white(smoothstep(0.97, 0.0, point.length()))
}

/// A small hot core in a wide halo.
pub(super) fn glow(point: Vec2) -> Vec4 {
    let radius = point.length();
    white((1.0 + radius * radius * 28.0).powf(-1.5) * smoothstep(1.0, 0.1, radius))
}

/// A glow with four long rays and four short ones.
pub(super) fn star(point: Vec2) -> Vec4 {
    let cross = |p: Vec2, length: f32| {
        let (along, across) = (p.abs().max_element(), p.abs().min_element());
        (1.0 - along / length).max(0.0).powi(3) * (-across * 45.0).exp()
    };
    let diagonal = Vec2::from_angle(std::f32::consts::FRAC_PI_4).rotate(point);
    white(glow(point * 1.8).w + cross(point, 1.0) + 0.5 * cross(diagonal, 0.55))
}

/// A thin ring that is sharp outside and trails off inwards.
pub(super) fn ring(point: Vec2) -> Vec4 {
    let radius = point.length();
    white(smoothstep(0.97, 0.9, radius) * ((radius - 0.9).min(0.0) * 20.0).exp())
}

/// Bright at the top, which leads, and tapering away below.
pub(super) fn streak(point: Vec2) -> Vec4 {
    let behind = (point.y + 1.0) / 2.0;
    let across = smoothstep(1.0 - behind * 0.6, 0.0, point.x.abs());
    white(across * smoothstep(0.0, 0.15, behind) * (1.0 - behind).powf(1.2))
}

/// A band for trails: soft at both edges, and constant along its length.
pub(super) fn ribbon(point: Vec2) -> Vec4 {
    white(smoothstep(1.0, 0.0, point.y.abs()).powi(2))
}

/// Billows, hottest in the middle.
pub(super) fn fireball(point: Vec2) -> Vec4 {
    let warp = vec2(clouds(point * 2.5, 1), clouds(point * 2.5, 2)) - 0.5;
    let billows = clouds((point + warp * 0.35) * 3.5, 3) - 0.5;
    let radius = point.length() + billows * 0.55;
    let alpha = smoothstep(0.9, 0.35, radius) * smoothstep(0.99, 0.8, point.length());
    heat(1.08 - radius * 1.05 - billows * 0.55).extend(alpha * 0.92)
}

/// One of several puffs, with lumps that are lit from above.
pub(super) fn smoke(point: Vec2, cell: u32) -> Vec4 {
    let lumps = |point: Vec2| clouds(point * 2.2, 10 + cell) - 0.5;
    let density = smoothstep(0.95, 0.05, point.length() - lumps(point) * 0.9);
    let lit = 0.8 + (lumps(point) - lumps(point - Vec2::Y * 0.14)) * 0.8 - point.y * 0.12;
    Vec3::splat(lit).extend(density * density * smoothstep(1.0, 0.7, point.length()))
}

/// One of 16 frames, in which a blob of flame rises, frays into tongues and burns away.
pub(super) fn flame(point: Vec2, cell: u32) -> Vec4 {
    let time = cell as f32 / 15.0;
    let sway = clouds(point * 1.6 + Vec2::Y * time, 20) - 0.5;
    let point = point + Vec2::X * sway * (0.7 - point.y * 0.5);
    let tongues = clouds(vec2(point.x * 3.4, point.y * 1.5 + time * 1.6), 21) - 0.5;
    let body = 1.0 - vec2(point.x * (1.45 - point.y * 0.45), point.y * 1.05).length();
    let fuel = body + tongues * (0.7 + time) - 0.12 - time * 0.5;
    white(smoothstep(0.0, 0.6, fuel) * smoothstep(0.0, 0.2, body))
}

/// One of four leaves, from slender to broad and toothed, with darker veins.
pub(super) fn leaf(point: Vec2, cell: u32) -> Vec4 {
    let (breadth, teeth) = [(0.3, 0.0), (0.46, 0.06), (0.58, 0.1), (0.44, 0.3)][cell as usize % 4];
    let along = (0.62 - point.y) / 1.55;
    let across = (point.x - 0.14 * (point.y * point.y - 0.3)).abs();
    let rib = (along - across * 0.55) * if teeth > 0.2 { 4.0 } else { 7.0 };
    let outline = (along.clamp(0.0, 1.0).powf(0.75) * std::f32::consts::PI).sin().max(0.0);
    let from_rib = (rib - rib.round()).abs();
    let blade = smoothstep(0.0, 0.03, breadth * outline * (1.0 - 2.0 * teeth * from_rib) - across);
    let stalk = smoothstep(0.04, 0.02, across) * f32::from((0.5..0.93).contains(&point.y));
    let vein = smoothstep(0.045, 0.01, across).max(0.6 * smoothstep(0.12, 0.0, from_rib));
    let shade = (0.78 + 0.4 * clouds(point * 3.0, 30 + cell)) * (1.0 - 0.3 * vein);
    Vec3::splat(shade).extend(blade.max(stalk))
}

/// Six feathered arms.
pub(super) fn snowflake(point: Vec2) -> Vec4 {
    let sixth = std::f32::consts::FRAC_PI_3;
    let angle = point.to_angle() - (point.to_angle() / sixth).round() * sixth;
    let point = Vec2::from_angle(angle.abs()) * point.length();
    let line = |from: f32, to: Vec2| {
        smoothstep(0.09, 0.03, stroke(point - Vec2::X * from, Vec2::ZERO, to))
    };
    let barb = |from: f32, length: f32| line(from, Vec2::from_angle(sixth) * length);
    let arms = line(0.0, Vec2::X * 0.86).max(barb(0.32, 0.26)).max(barb(0.6, 0.2));
    white(arms.max(0.6 * disc(point).w))
}

/// A thin rim with two highlights.
pub(super) fn bubble(point: Vec2) -> Vec4 {
    let radius = point.length();
    let glint = |at: Vec2, size: f32| smoothstep(size, size * 0.3, point.distance(at));
    let film = 0.05 + 0.75 * (radius / 0.92).powi(9);
    let shine = glint(vec2(-0.38, -0.42), 0.2) + 0.35 * glint(vec2(0.42, 0.46), 0.16);
    white((film + shine) * smoothstep(0.96, 0.9, radius))
}

/// The mark of a blast: solid in the middle, with ragged rays.
pub(super) fn scorch(point: Vec2) -> Vec4 {
    let (radius, outwards) = (point.length(), point.normalize_or_zero());
    let rays = clouds(outwards * 5.0 + point * 0.8, 40) - 0.5;
    let blotches = clouds(point * 6.0, 41) - 0.5;
    white(
        smoothstep(0.85, 0.2, radius + (rays * 1.1 + blotches * 0.45) * radius.sqrt())
            * smoothstep(1.0, 0.8, radius),
    )
}

/// The normals of a ring-shaped swell, for distortion.
pub(super) fn shockwave(point: Vec2) -> Vec4 {
    let across = ((point.length() - 0.76) / 0.22).clamp(-1.0, 1.0);
    let slope = 4.0 * across * (1.0 - across * across).powi(2);
    normal_texel(point.normalize_or_zero() * vec2(slope, -slope)).extend(1.0)
}

/// The texel of a normal that leans this much to the right and upwards.
pub(super) fn normal_texel(lean: Vec2) -> Vec3 {
    (lean.extend(1.0).normalize() * 127.0 + 128.0) / 255.0
}

/// The distance from a point to a line between two others.
pub(super) fn stroke(point: Vec2, from: Vec2, to: Vec2) -> f32 {
    let (offset, line) = (point - from, to - from);
    offset.distance(line * (offset.dot(line) / line.length_squared()).clamp(0.0, 1.0))
}

/// From soot at 0, through red and yellow, to white heat at 1.
fn heat(heat: f32) -> Vec3 {
    const RAMP: [Vec3; 6] = [
        vec3(0.16, 0.05, 0.03),
        vec3(0.62, 0.12, 0.03),
        vec3(1.0, 0.38, 0.05),
        vec3(1.0, 0.66, 0.14),
        vec3(1.0, 0.88, 0.42),
        vec3(1.0, 1.0, 0.88),
    ];
    let along = heat.clamp(0.0, 0.999) * (RAMP.len() - 1) as f32;
    RAMP[along as usize].lerp(RAMP[along as usize + 1], along.fract())
}

/// Five octaves of value noise, from 0 to 1.
fn clouds(point: Vec2, seed: u32) -> f32 {
    // Each octave is turned, which hides the lattice.
    let octaves = std::iter::successors(Some((point, 0.516)), |&(point, weight)| {
        Some((vec2(1.6, 1.2).rotate(point) + 7.3, weight / 2.0))
    });
    octaves.take(5).map(|(point, weight)| weight * noise(point, seed)).sum()
}

fn noise(point: Vec2, seed: u32) -> f32 {
    let cell = point.floor().as_ivec2();
    let corner = |x: i32, y: i32| {
        let key = child_key(child_key(seed, (cell.x + x) as u32), (cell.y + y) as u32);
        key as f32 / u32::MAX as f32
    };
    let t = (point - point.floor()).map(|t| smoothstep(0.0, 1.0, t));
    corner(0, 0).lerp(corner(1, 0), t.x).lerp(corner(0, 1).lerp(corner(1, 1), t.x), t.y)
}

pub(super) fn smoothstep(zero: f32, one: f32, x: f32) -> f32 {
    let t = ((x - zero) / (one - zero)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
