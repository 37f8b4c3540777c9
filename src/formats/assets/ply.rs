//! Reads the vertices of a `.ply` file as a point cloud. Its faces and other elements are not used.

use glam::Vec3;

use super::mesh::{ComponentType, StridedArray};
use crate::effect::CloudPoint;
use crate::limits;
use crate::on_demand::{CodePart, OnDemand};

/// The properties that a point is made of, under each of their names. A Gaussian splat has its colour in the last three.
#[rustfmt::skip]
const PROPERTIES: [&[&str]; 13] = [
    &["x"], &["y"], &["z"],
    &["nx", "normal_x"], &["ny", "normal_y"], &["nz", "normal_z"],
    &["red", "r", "diffuse_red"], &["green", "g", "diffuse_green"], &["blue", "b", "diffuse_blue"], &["alpha", "a"],
    &["f_dc_0"], &["f_dc_1"], &["f_dc_2"],
];

struct PlyElement {
    name: String,
    count: usize,
    properties: Vec<PlyProperty>,
}

struct PlyProperty {
    name: String,
    component: ComponentType,
    /// For a list, the type of its length.
    length: Option<ComponentType>,
}

/// What follows the header.
enum PlyBody<'a> {
    Text {
        bytes: &'a [u8],
        /// The number of the line that has been reached.
        line: usize,
        line_end: u8,
    },
    Binary {
        bytes: &'a [u8],
        big_endian: bool,
    },
}

fn component(name: &str) -> Result<ComponentType, String> {
    use ComponentType::*;
    Ok(match name {
        "char" | "int8" => I8,
        "uchar" | "uint8" => U8,
        "short" | "int16" => I16,
        "ushort" | "uint16" => U16,
        "int" | "int32" => I32,
        "uint" | "uint32" => U32,
        "float" | "float32" => F32,
        "double" | "float64" => F64,
        _ => return Err(format!("`{name:.40}` is not a type")),
    })
}

fn read_header(bytes: &[u8]) -> Result<(Vec<PlyElement>, PlyBody<'_>), String> {
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    let (mut elements, mut format, mut end) = (Vec::<PlyElement>::new(), String::new(), 0);
    if !bytes.starts_with(b"ply") {
        return Err("it does not begin with `ply`".into());
    }
    // The format's own description ends lines with a carriage return, and a few programs follow it.
    let line_end =
        if bytes.get(3) == Some(&b'\r') && bytes.get(4) != Some(&b'\n') { b'\r' } else { b'\n' };
    for (line, number) in bytes.split_inclusive(|byte| *byte == line_end).zip(1..) {
        end += line.len();
        let (text, located) =
            (String::from_utf8_lossy(line), |why: String| format!("{why} in line {number}"));
        let mut add = |name: &str, of: &str, length: Option<&str>| {
            let property = PlyProperty {
                name: name.into(),
                component: component(of)?,
                length: length.map(component).transpose()?,
            };
            elements
                .last_mut()
                .map(|element| element.properties.push(property))
                .ok_or("a property comes before any element".into())
        };
        match text.split_whitespace().collect::<Vec<_>>()[..] {
            ["format", name, ..] => format = name.into(),
            ["property", "list", length, of, name] => {
                add(name, of, Some(length)).map_err(located)?
            }
            ["property", of, name] => add(name, of, None).map_err(located)?,
            ["element", name, count] => {
                let count =
                    count.parse().map_err(|_| located(format!("`{count:.40}` is not a count")))?;
                elements.push(PlyElement { name: name.into(), count, properties: Vec::new() });
            }
            ["property" | "element", ..] => {
                return Err(located("a word is missing or left over".into()));
            }
            ["end_header"] => {
                let body = match &format[..] {
                    "ascii" => PlyBody::Text { bytes: &bytes[end..], line: number + 1, line_end },
                    "binary_little_endian" | "binary_big_endian" => {
                        PlyBody::Binary { bytes: &bytes[end..], big_endian: format.contains("big") }
                    }
                    _ => return Err(format!("its format `{format:.40}` is not known")),
                };
                return Ok((elements, body));
            }
            _ => {}
        }
    }
    Err("it has no `end_header`".into())
}

impl PlyBody<'_> {
    fn number(&mut self, component: ComponentType) -> Result<f64, String> {
        const TOO_SHORT: &str = "it ends before its last vertex";
        match self {
            Self::Binary { bytes, big_endian } => {
                let word = bytes.split_off(..component.size()).ok_or(TOO_SHORT)?;
                let array = StridedArray {
                    big_endian: *big_endian,
                    ..StridedArray::packed(word, component, 1)
                };
                Ok(array.get(0).map_or(0.0, |[number]| number))
            }
            Self::Text { bytes, line, line_end } => {
                let spaces = bytes.len() - bytes.trim_ascii_start().len();
                *line += bytes
                    .split_off(..spaces)
                    .into_iter()
                    .flatten()
                    .filter(|byte| *byte == line_end)
                    .count();
                let length = bytes.iter().position(u8::is_ascii_whitespace).unwrap_or(bytes.len());
                let word = String::from_utf8_lossy(
                    bytes.split_off(..length).filter(|word| !word.is_empty()).ok_or(TOO_SHORT)?,
                );
                word.parse().map_err(|_| format!("`{word:.40}` is not a number in line {line}"))
            }
        }
    }

    /// Reads one item of an element into `row`, which has a number for each property. A list gives its last.
    fn read_item(&mut self, element: &PlyElement, row: &mut [f64]) -> Result<(), String> {
        for (property, number) in element.properties.iter().zip(row) {
            for _ in 0..property.length.map_or(Ok(1.0), |length| self.number(length))? as u64 {
                *number = self.number(property.component)?;
            }
        }
        Ok(())
    }
}

type CloudDecoder = fn(&[u8]) -> Result<Vec<CloudPoint>, String>;

pub(crate) const DECODE_PLY: OnDemand<CloudDecoder> =
    OnDemand::new(CodePart::Meshes, "ply", decode_ply);

/// An error is one short line. Points that are not finite, which scanners write for a miss, are left out.
fn decode_ply(bytes: &[u8]) -> Result<Vec<CloudPoint>, String> {
    let (elements, mut body) = read_header(bytes)?;
    for element in elements.iter().filter(|element| !element.properties.is_empty()) {
        let mut row = vec![0.0; element.properties.len()];
        if element.name != "vertex" {
            (0..element.count).try_for_each(|_| body.read_item(element, &mut row))?;
            continue;
        }
        let columns = PROPERTIES.map(|names| {
            element.properties.iter().position(|property| names.contains(&&property.name[..]))
        });
        if columns[..3].contains(&None) {
            return Err("its vertices lack `x`, `y` or `z`".into());
        }
        let (mut points, stride) = (Vec::new(), element.count.div_ceil(limits::CLOUD_POINTS));
        for nth in 0..element.count {
            body.read_item(element, &mut row)?;
            // Hashing avoids the stripes that every n-th point of a scan would show.
            let is_kept =
                nth % stride == crate::math::hash((nth / stride) as u32) as usize % stride;
            points.extend(
                is_kept
                    .then(|| point(&row, &columns, element))
                    .filter(|point| point.position.is_finite()),
            );
        }
        return if points.is_empty() {
            Err("it has no vertices with finite positions".into())
        } else {
            Ok(points)
        };
    }
    Err("it has no vertices".into())
}

fn point(
    row: &[f64],
    columns: &[Option<usize>; PROPERTIES.len()],
    element: &PlyElement,
) -> CloudPoint {
    let vector = |first: usize| {
        Vec3::from(
            [0, 1, 2].map(|axis| columns[first + axis].map_or(0.0, |column| row[column] as f32)),
        )
    };
    let channel = |nth: usize| {
        let share = match (columns[6 + nth], columns.get(10 + nth).copied().flatten()) {
            (Some(column), _) => match element.properties[column].component {
                ComponentType::F32 | ComponentType::F64 if row[column] <= 1.0 => row[column],
                ComponentType::U16 => row[column] / 65535.0,
                _ => row[column] / 255.0,
            },
            // This factor is the first spherical harmonic.
            (None, Some(column)) => 0.5 + 0.282_094_79 * row[column],
            (None, None) => 1.0,
        };
        (share * 255.0).round() as u8
    };
    CloudPoint {
        position: vector(0),
        normal: vector(3).normalize_or_zero(),
        colour: [0, 1, 2, 3].map(channel),
    }
}
