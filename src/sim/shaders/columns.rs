//! Writes the functions that load and store a template's columns beyond the core ones.

use crate::abi::Attributes;
use crate::abi::attribute::{ORIENTATION, SIZE};
use crate::compile::Layout;

/// `load_attributes`, and a function to store the columns that each kind of kernel changes.
pub(super) fn functions(layout: &Layout) -> String {
    let columns = || layout.packed.iter().copied().zip(Layout::CORE_COLUMNS..);
    let stores = |wanted: &dyn Fn(Attributes) -> bool| {
        columns().filter(|column| wanted(column.0)).map(store).collect()
    };
    let functions: [(_, String); 4] = [
        ("load_attributes", columns().map(load).collect()),
        ("store_changing_attributes", stores(&|column| column.intersects(layout.changing))),
        ("store_birth_attributes", stores(&|column| !column.intersects(layout.changing))),
        ("store_alignment", stores(&|column| column.intersects(ORIENTATION | SIZE))),
    ];
    functions
        .map(|(name, body)| {
            format!("fn {name}(slot: u32, p: ptr<function, Particle>) {{\n{body}}}\n")
        })
        .concat()
}

fn load((attributes, column): (Attributes, u32)) -> String {
    let (mut text, mut lanes) =
        (format!("let words{column} = columns[address(slot, {column}u)];\n"), "xyzw");
    for row in attributes.rows() {
        let swizzle;
        (swizzle, lanes) = lanes.split_at(row.words);
        text +=
            &format!("p.{} = bitcast<{}>(words{column}.{swizzle});\n", row.name, (row.wgsl_type)());
    }
    text
}

fn store((attributes, column): (Attributes, u32)) -> String {
    let mut words = Vec::new();
    for row in attributes.rows() {
        let unsigned = ["u32", "vec2u", "vec3u", "vec4u"][row.words - 1];
        words.push(format!("bitcast<{unsigned}>(p.{})", row.name));
    }
    words.extend((attributes.rows().map(|row| row.words).sum()..4).map(|_| "0u".into()));
    format!("columns[address(slot, {column}u)] = vec4u({});\n", words.join(", "))
}
