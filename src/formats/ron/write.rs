//! Writes an effect as a `.ron` file.

use ron::ser::PrettyConfig;

use crate::{Effect, Error};

/// A bracketed value is written on one line if that line is no longer than this.
const WIDTH: usize = 100;

impl Effect {
    /// The text of a `.ron` file, from which a [`Library`](crate::Library) loads the same effect.
    /// Fields that have their defaults are left out. Of a texture, only the name is written.
    ///
    /// # Errors
    /// [`Error::InvalidEffect`] if its parts are nested more deeply than a file's may be.
    pub fn to_ron(&self) -> Result<String, Error> {
        let config = PrettyConfig::new().new_line("\n").separate_tuple_members(true);
        let text = super::ron_options().to_string_pretty(self, config).map_err(|error| {
            Error::InvalidEffect { effect: self.name.clone(), reason: error.to_string() }
        })?;
        Ok(fold(&text))
    }
}

/// Joins short bracketed values into single lines. `text` has one value on each line, with newlines in strings
/// escaped.
fn fold(text: &str) -> String {
    let (mut lines, mut openers) = (Vec::<String>::new(), Vec::new());
    for line in text.lines() {
        let opener = line.trim_start().starts_with([')', ']']).then(|| openers.pop()).flatten();
        // The effect's top-level fields stay on separate lines.
        if let Some(opener) = opener.filter(|&opener| opener > 0)
            && let Some(joined) = join(&lines[opener..], line)
        {
            lines.truncate(opener);
            lines.push(joined);
            continue;
        }
        if line.ends_with(['(', '[']) {
            openers.push(lines.len());
        }
        // RON escapes a choice called `None`, though it reads the plain word where no option is expected.
        lines.push(
            line.strip_suffix("sorting: r#None,")
                .map_or_else(|| line.to_owned(), |indent| format!("{indent}sorting: None,")),
        );
    }
    lines.join("\n") + "\n"
}

fn join(open: &[String], close: &str) -> Option<String> {
    let (opener, items) = open.split_first().filter(|(_, items)| items.len() < WIDTH)?;
    let items: Vec<_> = items.iter().map(|item| item.trim_start()).collect();
    let unfolded = items.iter().any(|item| item.ends_with(['(', '[']));
    let joined = format!("{opener}{}{}", items.join(" ").trim_end_matches(','), close.trim_start());
    (joined.len() <= WIDTH && !unfolded).then_some(joined)
}
