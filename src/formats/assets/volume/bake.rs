//! Bakes a mesh into a signed distance field.
//!
//! Cells beside a triangle measure it exactly. Sweeps then pass each cell's nearest triangle on to its neighbours. The
//! sign comes from counting the triangles that lines along the three axes cross.

use glam::{DVec2, DVec3, IVec3};

use crate::Error;
use crate::effect::{Surface, VolumeGrid};
use crate::limits;

/// Cells between the mesh and each face of the box.
const MARGIN: i32 = 3;
/// The most cells that all triangles' boxes may cover together, which keeps a bake to seconds.
const MOST_WORK: f64 = 4e8;

/// Positions are in cells, from the centre of the first.
type Triangle = [DVec3; 3];

struct Baker {
    cells: IVec3,
    triangles: Vec<Triangle>,
    /// For each cell, its nearest known triangle and the squared distance to it.
    nearest: Vec<(u32, f32)>,
}

impl VolumeGrid {
    /// The resolution that a mesh is baked at when an effect names it as a volume.
    pub const USUAL_RESOLUTION: u32 = 64;

    /// Bakes the signed distance field of a mesh, with `resolution` cells along its longest side and a margin around it.
    /// Parts may overlap and may have holes. A sheet or a part that is thinner than a cell is thickened, so that nothing
    /// passes through it.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] if the resolution is beyond [`BAKED_CELLS`](limits::BAKED_CELLS), the mesh has no
    /// extent, or it has so many large triangles that baking would take minutes.
    pub fn bake(surface: &Surface, resolution: u32) -> Result<Self, Error> {
        let [low, high] = surface.bounds().map(|corner| corner.as_dvec3());
        let side = (high - low).max_element() / f64::from(resolution);
        if !limits::BAKED_CELLS.contains(&resolution) {
            return Err(Error::InvalidArgument("the resolution is beyond `limits::BAKED_CELLS`"));
        } else if side < 1e-9 {
            return Err(Error::InvalidArgument("the mesh has no extent"));
        }
        let cells = ((high - low) / side - 1e-6).ceil().as_ivec3().max(IVec3::ONE) + 2 * MARGIN;
        let corner = low.midpoint(high) - cells.as_dvec3() * side / 2.0;
        let in_cells = |index: u32| {
            (surface.vertices()[index as usize].position.as_dvec3() - corner) / side - 0.5
        };
        let triangles: Vec<Triangle> =
            surface.triangles().iter().map(|triangle| triangle.map(in_cells)).collect();
        let columns = |triangle: &Triangle| {
            let [low, high] = cells_around(triangle);
            let sides = (high - low + 1).as_dvec3();
            sides.element_product() / sides.min_element()
        };
        if triangles.iter().map(columns).sum::<f64>() * 4.0 > MOST_WORK {
            return Err(Error::InvalidArgument(
                "the mesh has too many large triangles for this resolution",
            ));
        }

        let mut baker = Baker {
            cells,
            triangles,
            nearest: vec![(u32::MAX, f32::MAX); cells.element_product() as usize],
        };
        baker.measure_near_triangles();
        (0..8).for_each(|octant| {
            baker.sweep(IVec3::from([1, 2, 4].map(|bit| if octant & bit == 0 { 1 } else { -1 })))
        });
        let distances =
            baker.signed_distances().into_iter().map(|distance| distance * side as f32).collect();
        let bounds = [corner, corner + cells.as_dvec3() * side].map(|corner| corner.as_vec3());
        Self::new(cells.as_uvec3().into(), bounds, distances)
            .ok_or(Error::InvalidArgument("the mesh is beyond `limits::MAGNITUDE`"))
    }
}

/// The least and the greatest cell of a box that holds a triangle.
fn cells_around([a, b, c]: &Triangle) -> [IVec3; 2] {
    [a.min(*b).min(*c).floor().as_ivec3(), a.max(*b).max(*c).ceil().as_ivec3()]
}

fn cells_between([low, high]: [IVec3; 2]) -> impl Iterator<Item = IVec3> {
    (low.z..=high.z).flat_map(move |z| {
        (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| IVec3::new(x, y, z)))
    })
}

fn squared_distance(point: DVec3, &[a, b, c]: &Triangle) -> f64 {
    let (normal, edges) = ((b - a).cross(c - a), [(a, b - a), (b, c - b), (c, a - c)]);
    if edges.iter().all(|(start, edge)| edge.cross(point - start).dot(normal) > 0.0) {
        return normal.dot(point - a).powi(2) / normal.length_squared();
    }
    let to_edge = |(start, edge): (DVec3, DVec3)| {
        (point
            - start
            - edge * ((point - start).dot(edge) / edge.length_squared().max(1e-30)).clamp(0.0, 1.0))
        .length_squared()
    };
    edges.map(to_edge).into_iter().fold(f64::MAX, f64::min)
}

impl Baker {
    fn index(&self, cell: IVec3) -> usize {
        (cell.x + self.cells.x * (cell.y + self.cells.y * cell.z)) as usize
    }

    fn offer(&mut self, cell: IVec3, triangle: u32) {
        let index = self.index(cell);
        if triangle != u32::MAX && triangle != self.nearest[index].0 {
            let square =
                squared_distance(cell.as_dvec3(), &self.triangles[triangle as usize]) as f32;
            if square < self.nearest[index].1 {
                self.nearest[index] = (triangle, square);
            }
        }
    }

    /// Visits the cells within about one of each triangle's plane, column by column along the normal's greatest axis.
    fn measure_near_triangles(&mut self) {
        for nth in 0..self.triangles.len() {
            let ([a, b, c], [low, high]) =
                (self.triangles[nth], cells_around(&self.triangles[nth]));
            let normal = (b - a).cross(c - a).normalize_or(DVec3::Y);
            let axis = normal.abs().max_position();
            let mut top = high;
            top[axis] = low[axis];
            for mut cell in cells_between([low, top]) {
                let height = f64::from(low[axis]) + normal.dot(a - cell.as_dvec3()) / normal[axis];
                for level in ((height - 1.0).floor() as i32).max(low[axis])
                    ..=((height + 1.0).ceil() as i32).min(high[axis])
                {
                    cell[axis] = level;
                    self.offer(cell, nth as u32);
                }
            }
        }
    }

    fn sweep(&mut self, way: IVec3) {
        for step in cells_between([IVec3::ZERO, self.cells - 1]) {
            let cell = IVec3::select(way.cmpgt(IVec3::ZERO), step, self.cells - 1 - step);
            for axis in (0..3).filter(|&axis| step[axis] > 0) {
                self.offer(cell, self.nearest[self.index(cell - IVec3::AXES[axis] * way)].0);
            }
        }
    }

    /// Calls `visit` with the first cell after each crossing of a line along `axis`, and whether the line enters there.
    fn crossings(&self, axis: usize, mut visit: impl FnMut(IVec3, bool)) {
        let flat = |v: DVec3| DVec2::new(v[(axis + 1) % 3], v[(axis + 2) % 3]);
        for triangle in &self.triangles {
            let [low, mut top] = cells_around(triangle);
            top[axis] = low[axis];
            for mut cell in cells_between([low, top]) {
                // This offset keeps the lines off the edges that triangles share.
                let [a, b, c] = triangle.map(|corner| {
                    flat(corner) - flat(cell.as_dvec3()) - DVec2::new(1.3e-5, 2.9e-5)
                });
                let weights = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
                if weights.min_element() > 0.0 || weights.max_element() < 0.0 {
                    cell[axis] = (weights.dot(triangle.map(|corner| corner[axis]).into())
                        / weights.element_sum())
                    .ceil() as i32;
                    visit(cell, weights.x < 0.0);
                }
            }
        }
    }

    /// A cell is inside if most axes find it within the mesh from both ends of their lines.
    fn inside(&self) -> Vec<bool> {
        let mut votes = vec![0u8; self.nearest.len()];
        for axis in 0..3 {
            let mut windings = vec![0i32; votes.len()];
            self.crossings(axis, |cell, enters| {
                windings[self.index(cell)] += if enters { 1 } else { -1 }
            });
            let stride = self.index(IVec3::AXES[axis]);
            for first in cells_between([IVec3::ZERO, (self.cells - 1) * (1 - IVec3::AXES[axis])]) {
                let line = (self.index(first)..).step_by(stride).take(self.cells[axis] as usize);
                let (total, mut winding) =
                    (line.clone().map(|index| windings[index]).sum::<i32>(), 0);
                for index in line {
                    winding += windings[index];
                    votes[index] += u8::from(winding != 0 && winding != total);
                }
            }
        }
        votes.into_iter().map(|votes| votes >= 2).collect()
    }

    fn signed_distances(&self) -> Vec<f32> {
        let inside = self.inside();
        let signed = |(&(_, square), &is_inside): (&(u32, f32), &bool)| {
            square.sqrt() * if is_inside { -1.0 } else { 1.0 }
        };
        let mut distances: Vec<_> = self.nearest.iter().zip(&inside).map(signed).collect();
        for axis in 0..3 {
            // A triangle between two cells that have nothing solid near them belongs to a thin part.
            self.crossings(axis, |cell, _| {
                let before = cell - IVec3::AXES[axis];
                if !cells_between([before - 1, cell + 1]).any(|near| inside[self.index(near)]) {
                    // The cells that a normal is blended from get the same offset, which keeps the surface smooth.
                    for index in cells_between([before - 2, cell + 2]).map(|cell| self.index(cell))
                    {
                        distances[index] = distances[index].min(self.nearest[index].1.sqrt() - 1.0);
                    }
                }
            });
        }
        distances
    }
}
