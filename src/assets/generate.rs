//! Textures that are computed, so that motes ships no image files.

use std::sync::{Arc, LazyLock};

use glam::{FloatExt, Vec2, Vec3, Vec4, vec2, vec3};

use crate::{cpu::child_key, effect::Image};

/// The texture that built-in materials know as `name`.
pub(crate) fn generated(name: &str) -> Option<Arc<Image>> {
    static FIREBALL: LazyLock<Arc<Image>> = LazyLock::new(|| paint(256, fireball));
    match name {
        "motes:fireball" => Some(FIREBALL.clone()),
        "motes:disc" => Some(soft_disc(true)),
        _ => None,
    }
}

/// A white disc that fades out in alpha, and in colour too unless blending `uses_alpha`.
pub(crate) fn soft_disc(uses_alpha: bool) -> Arc<Image> {
    fn fade(point: Vec2) -> f32 {
        smoothstep(0.97, 0.0, point.length())
    }
    static IN_ALPHA: LazyLock<Arc<Image>> =
        LazyLock::new(|| paint(64, |p| Vec3::ONE.extend(fade(p))));
    static IN_ALL: LazyLock<Arc<Image>> = LazyLock::new(|| paint(64, |p| Vec4::splat(fade(p))));
    if uses_alpha { IN_ALPHA.clone() } else { IN_ALL.clone() }
}

/// A square image of `shade`, whose point runs from −1 to 1.
fn paint(side: u32, shade: impl Fn(Vec2) -> Vec4) -> Arc<Image> {
    Arc::new(Image::from_fn(side, side, |x, y| {
        let point = (vec2(x as f32, y as f32) + 0.5) * 2.0 / side as f32 - 1.0;
        shade(point).to_array().map(|channel| (channel * 255.0).round() as u8)
    }))
}

/// Billows, hottest in the middle. It is clear beyond the inscribed circle, so that it can spin.
fn fireball(point: Vec2) -> Vec4 {
    let warp = vec2(clouds(point * 2.5, 1), clouds(point * 2.5, 2)) - 0.5;
    let billows = clouds((point + warp * 0.35) * 3.5, 3) - 0.5;
    let radius = point.length() + billows * 0.55;
    let alpha = smoothstep(0.9, 0.35, radius) * smoothstep(0.99, 0.8, point.length());
    glow(1.08 - radius * 1.05 - billows * 0.55).extend(alpha * 0.92)
}

/// From soot at 0, through red and yellow, to white heat at 1.
fn glow(heat: f32) -> Vec3 {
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

fn smoothstep(zero: f32, one: f32, x: f32) -> f32 {
    let t = ((x - zero) / (one - zero)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
