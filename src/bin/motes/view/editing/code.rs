//! Carries the renaming of attributes into custom code.

use std::collections::{HashMap, HashSet};

use motes::Effect;

/// The names that an effect's attributes have had since it was opened. A `.wgsl` file may use any of them, because it is
/// rewritten only when the effect is saved, and a rename can be undone after that.
#[derive(Clone, Default)]
pub struct AttributeNames {
    /// For each name that an attribute was given, the first name that it had.
    first: HashMap<String, String>,
}

impl AttributeNames {
    pub fn add(&mut self, renames: impl IntoIterator<Item = [String; 2]>) {
        for [old, new] in renames {
            self.first.insert(new, self.first_name(&old).to_owned());
        }
    }

    fn first_name<'a>(&'a self, name: &'a str) -> &'a str {
        self.first.get(name).map_or(name, String::as_str)
    }

    /// What `effect` calls the attribute that was once called `name`.
    fn current<'a>(&self, name: &'a str, effect: &'a Effect) -> &'a str {
        let attributes = effect.templates.iter().flat_map(|template| &template.attributes);
        let names = attributes.map(|attribute| attribute.name.as_str());
        let related = names.filter(|other| self.first_name(other) == self.first_name(name));
        related.max_by_key(|other| *other == name).unwrap_or(name)
    }

    /// Returns `wgsl` with the names that `effect` has for the fields of its particles and fragments.
    pub fn update(&self, wgsl: &str, effect: &Effect) -> String {
        let (mut updated, mut earlier, mut holders) = (String::new(), Vec::new(), HashSet::new());
        for token in tokens(wgsl) {
            updated += match earlier[..] {
                [.., holder, "."] | [.., holder, ")", "."] if holders.contains(holder) => {
                    self.current(token, effect)
                }
                _ => token,
            };
            if !token.trim().is_empty() {
                earlier.push(token);
                holders.extend(declared_holder(&earlier, &holders));
            }
        }
        updated
    }
}

/// The variable that the last of these tokens declare to hold a particle or a fragment, if any. `known` has the earlier ones.
fn declared_holder<'a>(tokens: &[&'a str], known: &HashSet<&str>) -> Option<&'a str> {
    match *tokens {
        [.., name, ":", "Particle" | "Fragment"]
        | [.., name, ":", "ptr", "<", _, ",", "Particle" | "Fragment"] => Some(name),
        [.., name, "=", other, ";"] | [.., name, "=", "*" | "&", other, ";"] => {
            known.contains(other).then_some(name)
        }
        _ => None,
    }
}

/// Splits WGSL into words, and single characters between them.
pub(super) fn tokens(mut wgsl: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = wgsl.chars().next()?;
        let word = wgsl.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(wgsl.len());
        let token;
        (token, wgsl) = wgsl.split_at(word.max(first.len_utf8()));
        Some(token)
    })
}
