//! Finds and renames the parameters and attributes that an effect's values name.
//!
//! Values are everywhere in the model, so this works on the effect's RON, where each string follows its field's name.

use std::collections::HashSet;

use motes::{Effect, ron_options};

use super::code::tokens;

/// The fields whose strings are WGSL, or a single name.
const FIELDS: [&str; 4] = ["expr: ", "input: ", "parameter: ", "attribute: "];

/// The effect with `rewrite` applied to each identifier in those fields. A member after a dot and a function are left alone.
fn rewritten(effect: &Effect, mut rewrite: impl FnMut(&str) -> Option<String>) -> Option<Effect> {
    let config = ron::ser::PrettyConfig::new().new_line("\n");
    let mut text = String::new();
    for line in ron_options().to_string_pretty(effect, config).ok()?.lines() {
        let field = FIELDS.iter().find_map(|field| {
            Some((field, line.trim_start().strip_prefix(field)?.strip_suffix(',')?))
        });
        let Some((field, Ok(wgsl))) =
            field.map(|(field, value)| (field, ron::from_str::<String>(value)))
        else {
            text.extend([line, "\n"]);
            continue;
        };
        let (mut changed, mut rest) = (String::new(), &wgsl[..]);
        for token in tokens(&wgsl) {
            rest = &rest[token.len()..];
            let is_name = token.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && !changed.trim_end().ends_with('.')
                && !rest.trim_start().starts_with('(');
            changed += is_name.then(|| rewrite(token)).flatten().as_deref().unwrap_or(token);
        }
        text.extend([field, &ron::to_string(&changed).ok()?[..], ",\n"]);
    }
    ron_options().from_str(&text).ok()
}

pub fn names_in(effect: &Effect) -> HashSet<String> {
    let mut names = HashSet::new();
    rewritten(effect, |name| {
        names.insert(name.to_owned());
        None
    });
    names
}

pub fn rename(effect: &mut Effect, old: &str, new: &str) {
    if let Some(renamed) = rewritten(effect, |name| (name == old).then(|| new.into())) {
        *effect = renamed;
    }
}
