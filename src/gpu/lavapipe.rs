//! Rewrites a kernel's text around two weaknesses of lavapipe in Mesa 22.3. Other drivers get the text as it is.

use std::collections::BTreeSet;

/// Ends the name of a uniform buffer whose own name has passed to a private copy.
pub(super) const BUFFER_SUFFIX: &str = "_uniform_buffer";

pub(super) fn adapt_kernel(source: &str, entry_point: &str) -> String {
    with_uniforms_read_first(&with_zero_as_fourth_uniform(source), entry_point)
}

/// Copies uniform structs and fixed rows of constants to private variables, as `entry_point` starts.
///
/// Inside any branch or loop, and after any early return, lavapipe reads a uniform once for each lane. That takes
/// forty instructions for each number, to compile and to run. Before those, it takes one read.
fn with_uniforms_read_first(source: &str, entry_point: &str) -> String {
    let (mut text, mut reads) = (String::new(), String::new());
    for line in source.lines() {
        let uniform = line.split_once(" var<uniform> ").and_then(|(binding, declaration)| {
            let (name, type_name) = declaration.split_once(": ")?;
            type_name.starts_with(char::is_uppercase).then_some((binding, name, type_name))
        });
        match uniform {
            Some((binding, name, type_name)) => {
                text += &format!("{binding} var<uniform> {name}{BUFFER_SUFFIX}: {type_name}\n");
                text += &format!("var<private> {name}: {type_name}\n");
                reads += &format!("{name} = {name}{BUFFER_SUFFIX};\n");
            }
            None => text += &format!("{line}\n"),
        }
    }
    let rows =
        source.split("constant(").skip(1).filter_map(|rest| rest.split_once("u)")?.0.parse().ok());
    for row in rows.collect::<BTreeSet<u32>>() {
        text = text.replace(&format!("constant({row}u)"), &format!("constant_row_{row}"));
        text += &format!("var<private> constant_row_{row}: vec4f;\n");
        reads += &format!("constant_row_{row} = constant({row}u);\n");
    }
    let body = text
        .find(&format!("fn {entry_point}("))
        .and_then(|at| Some(at + text[at..].find('{')? + 1));
    text.insert_str(body.unwrap_or_default(), &reads);
    text
}

/// Renumbers a kernel's bindings so that, if it has four uniform buffers or more, the fourth is `opaque_zero`.
///
/// Lavapipe in Mesa 22.3 notes the offsets of the uniforms that branches depend on. For the fourth buffer it writes
/// them over a count, and crashes unless the offset is 0.
fn with_zero_as_fourth_uniform(source: &str) -> String {
    const BINDING: &str = "@binding(";
    let bindings = source.split(BINDING).skip(1).filter_map(|rest| {
        let (number, rest) = rest.split_once(')')?;
        Some((number.parse::<u32>().ok()?, rest))
    });
    let is_zero = |rest: &str| rest.starts_with(" var<uniform> opaque_zero:");
    let uniforms =
        bindings.clone().filter(|(_, rest)| rest.starts_with(" var<uniform>") && !is_zero(rest));
    let mut uniforms: Vec<_> = uniforms.map(|(number, _)| number).collect();
    uniforms.sort_unstable();
    let Some(fourth) = uniforms.get(3) else { return source.into() };
    let renumbered = bindings.map(|(number, rest)| {
        format!("{BINDING}{}){rest}", if is_zero(rest) { 2 * fourth - 1 } else { 2 * number })
    });
    source.split(BINDING).take(1).map(String::from).chain(renumbered).collect()
}
