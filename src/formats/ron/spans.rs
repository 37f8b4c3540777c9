//! Finds where a value is written in a file, since serde keeps no spans.

use std::fmt;

use ron::value::RawValue;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

/// The source text of a struct's fields by name, or of a list's items by index.
struct Entries<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Deserialize<'a> for Entries<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Entries(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Entries<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a struct or a list")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'a>>(mut self, mut seq: A) -> Result<Self, A::Error> {
        while let Some(item) = seq.next_element()? {
            self.0.push((self.0.len().to_string(), item));
        }
        Ok(self)
    }
}

/// The slice of `text` that holds its field or item `key`.
pub(super) fn entry<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let entries: Entries = super::ron_options().from_str(text).ok()?;
    let (_, value) = entries.0.into_iter().find(|(name, _)| name == key)?;
    Some(value.trim().get_ron())
}

/// The slice of `text` that `path` leads to, or else the deepest one along `path` that exists.
pub(super) fn nearest<'a>(text: &'a str, path: &[String]) -> &'a str {
    let deeper = |text: &'a str, key: &String| entry(text, key).ok_or(text);
    path.iter().try_fold(text, deeper).unwrap_or_else(|reached| reached)
}

/// Variants that are written inside another variant, or in a field whose name elsewhere holds numbers.
const NESTED: [&str; 8] = ["Below", "Above", "At", "Falloff", "Gather", "Avoid", "Match", "Bump"];

/// Finds a stray name, such as `Hsv` in `colour: Hsv(0.5, 1, 1)`. RON ignores the name where a value is untagged,
/// which would silently give the wrong colour.
pub(super) fn stray_name<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    // The fields that hold enums or structs, or lists of them. RON checks those names itself.
    const CHECKED: [&str; 36] = [
        "templates",
        "emitters",
        "fields",
        "timeline",
        "stepping",
        "emission",
        "shape",
        "aim",
        "force",
        "region",
        "affectors",
        "affector",
        "playback",
        "renderers",
        "mapping",
        "modifiers",
        "passes",
        "layers",
        "point",
        "follows",
        "warm_up",
        "triggers",
        "when",
        "actions",
        "part",
        "carries",
        "orientation",
        "impact",
        "attached",
        "soft",
        "parameters",
        "default",
        "attributes",
        "keys",
        "ease",
        "pose",
    ];
    if key == "grid" {
        return None;
    }
    let entries: Entries = super::ron_options().from_str(text).ok()?;
    entries.0.into_iter().find_map(|(inner, value)| {
        let value = value.trim().get_ron();
        let passes_on = text.starts_with('[') || text.starts_with("Some");
        let key = if passes_on { key } else { &inner };
        let name = value.split_once('(').map_or("", |(name, _)| name.trim_end());
        let named = name.starts_with(char::is_alphabetic) && !name.contains(['"', '#']);
        match named && name != "Some" && !CHECKED.contains(&key) && !NESTED.contains(&name) {
            true => Some(name),
            false => stray_name(value, key),
        }
    })
}
