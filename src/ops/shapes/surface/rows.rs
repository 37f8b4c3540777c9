//! Lays a mesh out in a template's grids. All offsets count from the mesh's first row.
//!
//! | Rows | Contents |
//! |---|---|
//! | 1 | The number of triangles, the offset of the vertices, and the number of joints |
//! | 1 | The offset of the frames, their number, frames per second, and loops per frame or 0 |
//! | 2 for each triangle | Its vertices and the chance of those before it; its texture's offset, width and height |
//! | 3 or 5 for each vertex | Position and `u`; normal and `v`; colour; and if it is posed, joints and weights |
//! | | Each texture's texels, four to a row |
//! | 3 for each joint of each frame | The first three rows of the joint's matrix |

use glam::{Mat4, Vec4, vec4};

use crate::diagnostics::suggestion;
use crate::effect::{Posing, Surface};
use crate::limits;
use crate::math::linear_to_srgb;
use crate::ops::texels::pack_texel;
use crate::ops::{CompileError, at_most, in_range};

/// An animation is sampled this often, and the GPU blends between the samples.
const FRAMES_PER_SECOND: f32 = 60.0;
/// A longer animation is sampled less often.
const MOST_FRAME_ROWS: usize = 1 << 20;

/// The first three rows of a joint's matrix.
pub(crate) fn joint_rows(matrix: &Mat4) -> [Vec4; 3] {
    [0, 1, 2].map(|row| matrix.row(row))
}

pub(super) fn lay_out(
    surface: &Surface,
    posing: &Posing,
    is_linear: bool,
) -> Result<Vec<Vec4>, CompileError> {
    let (vertices, triangles, is_posed) =
        (surface.vertices(), surface.triangles(), *posing != Posing::Still);
    let joints = surface.joint_count();
    if is_posed && joints == 0 {
        return Err("the mesh has no joints, so it has only one pose".into());
    }
    at_most("the number of joints", joints, limits::JOINTS)?;
    let first_vertex = 2 + 2 * triangles.len();
    let mut rows = vec![Vec4::ZERO; first_vertex];
    rows[0] = vec4(triangles.len() as f32, first_vertex as f32, joints as f32, 0.0);
    for vertex in vertices {
        let [position, normal] =
            if is_posed { vertex.in_bind_pose() } else { [vertex.position, vertex.normal] };
        let colour = if is_linear {
            vertex.colour
        } else {
            vertex.colour.truncate().map(linear_to_srgb).extend(vertex.colour.w)
        };
        rows.extend([position.extend(vertex.uv.x), normal.extend(vertex.uv.y), colour]);
        // A joint with no weight may be beyond the pose.
        let joints = Vec4::select(
            vertex.weights.cmpeq(Vec4::ZERO),
            Vec4::ZERO,
            vertex.joints.map(f32::from).into(),
        );
        rows.extend([joints, vertex.weights].into_iter().filter(|_| is_posed));
    }
    let mut textures = Vec::new();
    // The textures together take at most half of the grids.
    let side = (2 * limits::GRID_POINTS / surface.textures.len().max(1))
        .isqrt()
        .min(limits::EMITTING_IMAGE_SIDE as usize);
    for image in surface.textures.iter().map(|image| image.shrunk(side as u32)) {
        let ([width, height], pixels) = (image.size(), image.rgba().as_chunks::<4>().0);
        textures.push(vec4(rows.len() as f32, width as f32, height as f32, 0.0));
        rows.extend(pixels.chunks(4).map(|four| {
            Vec4::from(std::array::from_fn(|lane| four.get(lane).copied().map_or(0.0, pack_texel)))
        }));
    }

    let area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| vertices[index as usize].position.as_dvec3());
        (b - a).cross(c - a).length() + f64::MIN_POSITIVE
    };
    let (total, mut before) = (triangles.iter().map(area).sum::<f64>(), 0.0);
    for (triangle, rows) in triangles.iter().zip(rows[2..].chunks_mut(2)) {
        rows[0] = glam::UVec3::from(*triangle).as_vec3().extend((before / total) as f32);
        rows[1] = vertices[triangle[0] as usize]
            .texture
            .and_then(|index| textures.get(usize::from(index)))
            .copied()
            .unwrap_or_default();
        before += area(triangle);
    }
    if let Posing::Animation { name, looping, .. } = posing {
        add_frames(&mut rows, surface, name, *looping)?;
    }
    in_range(rows.iter().flat_map(Vec4::to_array)).map(|()| rows)
}

fn add_frames(
    rows: &mut Vec<Vec4>,
    surface: &Surface,
    name: &str,
    looping: bool,
) -> Result<(), CompileError> {
    let (skeleton, joints) = (&surface.skeleton, surface.joint_count());
    let clip = skeleton.clips.iter().find(|clip| name.is_empty() || clip.name == name).ok_or_else(
        || {
            format!(
                "the mesh has no animation `{name}`{}",
                suggestion(name, skeleton.clips.iter().map(|clip| &clip.name[..]))
            )
        },
    )?;
    // Each frame evaluates every node and every channel, which bounds the time that this takes.
    let work = (3 * joints).max(skeleton.nodes.len()).max(clip.channels.len());
    let duration = clip.duration().max(1e-3);
    let spans =
        ((duration * FRAMES_PER_SECOND).round() as usize).min(MOST_FRAME_ROWS / work).max(1);
    rows[1] = vec4(
        rows.len() as f32,
        (spans + 1) as f32,
        spans as f32 / duration,
        f32::from(looping) / spans as f32,
    );
    for frame in 0..=spans {
        rows.extend(
            skeleton
                .pose(clip, duration * frame as f32 / spans as f32)
                .iter()
                .take(joints)
                .flat_map(joint_rows),
        );
    }
    Ok(())
}
