//! Checks that a view of several effects and instances draws what a painter's algorithm does.
//!
//! The effect must have untextured billboards whose one pass adds light or blends by alpha.

use glam::{Vec3, Vec4Swizzles, vec3};

use super::Difference;
use super::pixels::{FORMAT, MARGIN, SIDE, draw, pixels_near};
use crate::effect::BlendFactor;
use crate::{Camera, Effect, Error, Gpu, Particles, Reference, Target, Transform};

/// Where further instances are placed. Some overlap in depth, and some lie apart.
const DEPTHS: [f32; 6] = [40.0, -30.0, 3.0, -70.0, 36.0, 20.0];

/// Adds `effects`, which are the GPU's and the reference's, twice more and in other colours. Then compares the picture.
pub(super) async fn compare(
    gpu: &Gpu,
    particles: &mut Particles,
    reference: &mut Reference,
    effects: [&Effect; 2],
) -> Result<Result<(), Difference>, Error> {
    for (depths, tint) in DEPTHS.chunks(3).zip([vec3(1.0, 0.1, 0.5), vec3(0.1, 1.0, 0.2)]) {
        let ids = [particles.add(effects[0])?, reference.add(effects[1])?];
        for (engine, id) in [&mut **particles, &mut **reference].into_iter().zip(ids) {
            for depth in depths {
                let instance =
                    engine.spawn_seeded(id, Transform::at(Vec3::Z * *depth), depth.to_bits())?;
                engine.set_tint(instance, tint.extend(1.0))?;
            }
        }
    }
    gpu.submit(|encoder| particles.update(encoder, 0.1))?;
    reference.update(0.1)?;

    let camera = Camera::look_at(vec3(10.0, 5.0, 120.0), Vec3::ZERO, [SIDE; 2]);
    let image =
        draw(gpu, particles, &camera, Target::new(FORMAT).with_slices(Target::MOST_SLICES)).await?;
    let painted = paint(reference, &camera)?;
    for (nth, (found, expected)) in image.rgba().as_chunks::<4>().0.iter().zip(painted).enumerate()
    {
        let Some((colour, error)) = expected else { continue };
        let (found, colour) =
            (Vec3::from_array([0, 1, 2].map(|channel| found[channel].into())), colour * 255.0);
        if !found.abs_diff_eq(colour, error) {
            let message = format!("its colour is {found}, and a painter's is {colour:.0}");
            let place = format!("pixel {}, {}", nth as u32 % SIDE, nth as u32 / SIDE);
            return Ok(Err(Difference::new("draw order", message).within(place)));
        }
    }
    Ok(Ok(()))
}

/// Each pixel's colour, and how many steps of 1/255 a GPU's rounding may take it from that. It is `None` on an edge.
fn paint(reference: &Reference, camera: &Camera) -> Result<Vec<Option<(Vec3, f32)>>, Error> {
    /// A blend may round the colour, the alpha and the result.
    const ROUNDING: f32 = 1.5;
    let mut pixels = vec![Some((Vec3::ZERO, 0.0)); (SIDE * SIDE) as usize];
    for (_, renderer, quad) in reference.painted_quads(camera)? {
        let source = quad.colours[0];
        let adds = renderer.material.passes[0].blend.target == BlendFactor::One;
        let kept = if adds { 1.0 } else { 1.0 - source.w };
        for (pixel, inside) in pixels_near(&quad, camera).filter(|(_, inside)| *inside > -MARGIN) {
            pixels[pixel] = pixels[pixel].filter(|_| inside > MARGIN).map(|(colour, error)| {
                ((source.xyz() * source.w + colour * kept).min(Vec3::ONE), error * kept + ROUNDING)
            });
        }
    }
    Ok(pixels)
}
