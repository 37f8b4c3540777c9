//! Finds the text of a part of a file. serde keeps no places.

use std::fmt;

use ron::value::RawValue;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

/// A struct's fields, or a list's items under their indices, each as it is written.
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
    let entries: Entries = super::options().from_str(text).ok()?;
    let (_, value) = entries.0.into_iter().find(|(name, _)| name == key)?;
    Some(value.trim().get_ron())
}

/// The slice that `path` leads to, or as near to it as the text goes.
pub(super) fn nearest<'a>(text: &'a str, path: &[String]) -> &'a str {
    let deeper = |text: &'a str, key: &String| entry(text, key).ok_or(text);
    path.iter().try_fold(text, deeper).unwrap_or_else(|reached| reached)
}
