//! Joins the parts of a mesh file into one surface.

use std::sync::Arc;

use crate::effect::{Image, Skeleton, Surface, Vertex};
use crate::limits;

/// How a run of indices makes triangles.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Topology {
    List,
    Strip,
    Fan,
}

impl Topology {
    /// The triangles of `count` indices. `index` reads one of them.
    pub fn triangles(
        self,
        count: usize,
        index: impl Fn(usize) -> Result<u32, String>,
    ) -> Result<Vec<[u32; 3]>, String> {
        let count = if self == Self::List { count / 3 } else { count.saturating_sub(2) };
        check_triangle_count(count)?;
        let mut triangles = Vec::new();
        for nth in 0..count {
            let [a, b, c] = match self {
                Self::List => [3 * nth, 3 * nth + 1, 3 * nth + 2],
                Self::Strip => [nth + nth % 2, nth + 1 - nth % 2, nth + 2],
                Self::Fan => [0, nth + 1, nth + 2],
            };
            let [a, b, c] = [index(a)?, index(b)?, index(c)?];
            // Strips are joined by repeating an index. No particle should be born along such a joint.
            if self != Self::Strip || (a != b && b != c && c != a) {
                triangles.push([a, b, c]);
            }
        }
        Ok(triangles)
    }
}

pub(super) fn check_triangle_count(count: usize) -> Result<(), String> {
    if count > limits::TRIANGLES {
        return Err(format!("it has more than the limit of {} triangles", limits::TRIANGLES));
    }
    Ok(())
}

#[derive(Default)]
pub(super) struct MeshBuilder {
    vertices: Vec<Vertex>,
    triangles: Vec<[u32; 3]>,
    pub textures: Vec<Arc<Image>>,
    pub skeleton: Skeleton,
}

impl MeshBuilder {
    /// Adds a part. `vertex` reads only the vertices that are used, so that a stray one does not stretch the bounds.
    pub fn add(
        &mut self,
        triangles: &[[u32; 3]],
        vertex: impl Fn(usize) -> Result<Vertex, String>,
    ) -> Result<(), String> {
        check_triangle_count(self.triangles.len() + triangles.len())?;
        let mut used = triangles.as_flattened().to_vec();
        used.sort_unstable();
        used.dedup();
        let first = self.vertices.len();
        for &index in &used {
            self.vertices.push(vertex(index as usize)?);
        }
        let place = |index: u32| (first + used.partition_point(|&other| other < index)) as u32;
        self.triangles.extend(triangles.iter().map(|triangle| triangle.map(place)));
        Ok(())
    }

    pub fn finish(mut self) -> Result<Surface, String> {
        if self.triangles.is_empty() {
            return Err("it has no triangles".into());
        }
        // Exporters write NaN for the normal of a triangle with no area. A zero normal is computed afresh.
        for vertex in self.vertices.iter_mut().filter(|vertex| !vertex.normal.is_finite()) {
            vertex.normal = glam::Vec3::ZERO;
        }
        let mut surface =
            Surface::new(self.vertices, self.triangles).ok_or("a number in it is not finite")?;
        (surface.textures, surface.skeleton) = (self.textures, self.skeleton);
        Ok(surface)
    }
}
