//! Writes the functions that load and store a template's columns beyond the core ones.

use crate::abi::AttributeRow;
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
    let each = |line: fn(&str, &str) -> String| {
        layout.history.iter().map(|[now, last]| line(now.name, last.name)).collect::<String>()
    };
    let remember = each(|now, last| format!("p.{last} = p.{now};\n"));
    let interpolate = each(|now, last| format!("p.{now} += (p.{now} - p.{last}) * steps;\n"));
    format!(
        "fn remember_attributes(p: ptr<function, Particle>) {{\n{remember}}}\n\
             fn interpolate_attributes(p: ptr<function, Particle>, steps: f32) {{\n{interpolate}}}\n"
    ) + &functions
        .map(|(name, body)| {
            format!("fn {name}(slot: u32, p: ptr<function, Particle>) {{\n{body}}}\n")
        })
        .concat()
}

fn load((attributes, column): (Attributes, u32)) -> String {
    let (mut text, mut lanes) =
        (format!("let words{column} = columns[address(slot, {column}u)];\n"), "xyzw");
    for row in in_column_order(attributes) {
        let swizzle;
        (swizzle, lanes) = lanes.split_at(row.words);
        text +=
            &format!("p.{} = bitcast<{}>(words{column}.{swizzle});\n", row.name, (row.wgsl_type)());
    }
    text
}

/// The function that stores a particle's attributes in the `converted` buffer, which has this layout.
pub(super) fn conversion(layout: &Layout) -> String {
    let remember =
        layout.history.iter().map(|[now, last]| format!("p.{} = p.{};\n", last.name, now.name));
    let columns = layout.packed.iter().zip(Layout::CORE_COLUMNS..);
    let stores = columns.map(|(attributes, column)| {
        format!("store_converted(slot, {column}u, {});\n", words_of(*attributes))
    });
    let body: String = remember.chain(stores).collect();
    format!("fn store_converted_attributes(slot: u32, p: ptr<function, Particle>) {{\n{body}}}\n")
}

fn store((attributes, column): (Attributes, u32)) -> String {
    format!("columns[address(slot, {column}u)] = {};\n", words_of(attributes))
}

/// The `vec4u` that holds one column's attributes.
fn words_of(attributes: Attributes) -> String {
    let mut words = Vec::new();
    for row in in_column_order(attributes) {
        let unsigned = ["u32", "vec2u", "vec3u", "vec4u"][row.words - 1];
        words.push(format!("bitcast<{unsigned}>(p.{})", row.name));
    }
    words.extend((attributes.rows().map(|row| row.words).sum()..4).map(|_| "0u".into()));
    format!("vec4u({})", words.join(", "))
}

/// The largest attribute comes first, so that kernels which serve every template know where a column's point is.
fn in_column_order(attributes: Attributes) -> Vec<&'static AttributeRow> {
    let mut rows: Vec<_> = attributes.rows().collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.words));
    rows
}
