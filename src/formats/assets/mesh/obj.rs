//! Reads Wavefront OBJ files. Each corner of a face has or lacks its own texture coordinates and normal, which the
//! OBJ crates do not allow for.

use std::collections::HashMap;
use std::path::Path;

use glam::{Vec2, Vec3, vec2, vec3};

use super::builder::{MeshBuilder, check_triangle_count};
use crate::effect::Vertex;
use crate::formats::source::SourceFile;
use crate::limits;
use crate::math::srgb_to_linear;

/// The indices, from 0, of a corner's position, texture coordinates and normal.
type FaceCorner = [Option<usize>; 3];

#[derive(Default)]
struct ObjFile {
    /// Each position, with its linear colour.
    positions: Vec<(Vec3, Vec3)>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    /// Each face, and the line that it is on. A face may name vertices that come after it.
    faces: Vec<(usize, Vec<FaceCorner>)>,
    triangles: usize,
    /// The sum of the squares of the faces' corner counts. Triangulating them can take that long.
    work: u64,
}

pub(super) fn read(bytes: &[u8]) -> Result<MeshBuilder, String> {
    let (mut file, mut statement) = (ObjFile::default(), Vec::new());
    let source = SourceFile::new(Path::new(""), bytes);
    for (line, number) in source.text.lines().chain([""]).zip(1..) {
        let line = line.split('#').next().unwrap_or_default().trim_end();
        statement.extend(line.trim_end_matches('\\').split_whitespace());
        if !line.ends_with('\\') {
            file.add(&statement, number).map_err(|why| format!("{why} in line {number}"))?;
            statement.clear();
        }
    }

    let (mut vertices, mut numbers, mut triangles) = (Vec::new(), HashMap::new(), Vec::new());
    for (line, corners) in &file.faces {
        let mut polygon = Vec::new();
        for corner in corners {
            let vertex = file.vertex(*corner);
            let vertex = vertex.ok_or_else(|| format!("a face lacks a vertex in line {line}"))?;
            polygon.push(*numbers.entry(corner).or_insert_with(|| {
                vertices.push(vertex);
                vertices.len() as u32 - 1
            }));
        }
        triangles.extend(triangulated(&polygon, &vertices));
    }
    let mut mesh = MeshBuilder::default();
    mesh.add(triangles.as_chunks().0, |index| Ok(vertices[index]))?;
    Ok(mesh)
}

impl ObjFile {
    fn add(&mut self, words: &[&str], line: usize) -> Result<(), String> {
        match *words {
            ["v", x, y, z, ref rest @ ..] => {
                // Scanners and Blender write an sRGB colour after the position, and some of them run it to 255.
                let channels = rest.first_chunk().and_then(|[r, g, b]| {
                    Some(vec3(number(r).ok()?, number(g).ok()?, number(b).ok()?))
                });
                let colour = channels.map_or(Vec3::ONE, |colour| {
                    if colour.max_element() > 1.0 { colour / 255.0 } else { colour }
                });
                self.positions.push((
                    vec3(number(x)?, number(y)?, number(z)?),
                    colour.saturate().map(srgb_to_linear),
                ));
            }
            ["vt", u] => self.uvs.push(vec2(number(u)?, 1.0)),
            ["vt", u, v, ..] => self.uvs.push(vec2(number(u)?, 1.0 - number(v)?)),
            ["vn", x, y, z, ..] => {
                self.normals.push([x, y, z].map(|word| number(word).unwrap_or(f32::NAN)).into());
            }
            // Exporters spell NaN in many ways, and `1.#IND` starts a comment. Such a normal is computed afresh.
            ["vn", ..] => self.normals.push(Vec3::NAN),
            ["v" | "vt", ..] => return Err("a number is missing".into()),
            ["f", _, _, _, ..] => {
                self.triangles += words.len() - 3;
                check_triangle_count(self.triangles)?;
                self.work += (words.len() as u64 - 1).pow(2);
                if self.work > (limits::FACE_CORNERS as u64).pow(2) {
                    let most = limits::FACE_CORNERS;
                    return Err(format!("its faces are beyond the limit of {most} corners"));
                }
                let corners = words[1..].iter().map(|word| self.corner(word));
                self.faces.push((line, corners.collect::<Result<_, _>>()?));
            }
            _ => {}
        }
        Ok(())
    }

    /// Reads `v`, `v/vt`, `v//vn` or `v/vt/vn`. A negative index counts back from the latest, and 0 means none.
    fn corner(&self, word: &str) -> Result<FaceCorner, String> {
        let counts = [self.positions.len(), self.uvs.len(), self.normals.len()];
        let mut corner = [None; 3];
        for ((text, count), index) in word.split('/').zip(counts).zip(&mut corner) {
            *index = match if text.is_empty() { Ok(0) } else { text.parse::<isize>() } {
                Ok(0) => None,
                Ok(back @ ..0) => Some(count.checked_add_signed(back).unwrap_or(usize::MAX)),
                Ok(number) => Some(number as usize - 1),
                Err(_) => return Err(format!("`{word:.40}` is not a corner of a face")),
            };
        }
        Ok(corner)
    }

    fn vertex(&self, [position, uv, normal]: FaceCorner) -> Option<Vertex> {
        // Some exporters write indices for an attribute that the file does not have at all.
        fn optional<T: Copy + Default>(all: &[T], index: Option<usize>) -> Option<T> {
            index.filter(|_| !all.is_empty()).map_or(Some(T::default()), |at| all.get(at).copied())
        }
        let (position, colour) = *self.positions.get(position?)?;
        Some(Vertex {
            colour: colour.extend(1.0),
            ..Vertex::new(position, optional(&self.normals, normal)?, optional(&self.uvs, uv)?)
        })
    }
}

fn number(word: &str) -> Result<f32, String> {
    let number = word.parse().ok().filter(|number: &f32| number.is_finite());
    number.ok_or_else(|| format!("`{word:.40}` is not a number"))
}

/// Triangulates a polygon, which may be concave, and keeps its winding.
fn triangulated(polygon: &[u32], vertices: &[Vertex]) -> Vec<u32> {
    if polygon.len() == 3 {
        return polygon.to_vec();
    }
    let corners: Vec<_> =
        polygon.iter().map(|&index| vertices[index as usize].position.to_array()).collect();
    let (mut flat, mut triangles) = (Vec::new(), Vec::<usize>::new());
    if earcut::utils3d::project3d_to_2d(&corners, corners.len(), &mut flat) {
        earcut::Earcut::new().earcut(flat, &[], &mut triangles);
    }
    triangles.into_iter().map(|corner| polygon[corner]).collect()
}
