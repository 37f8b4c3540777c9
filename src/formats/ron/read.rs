//! Reads a `.ron` file, and says where in it something is wrong.

use std::sync::Arc;

use ron::error::{Error, Position, SpannedError};

use super::spans;
use crate::diagnostics::{Diagnostic, Severity, suggestion};
use crate::effect::{Effect, Force};
use crate::formats::source::{SourceFile, Word};

/// A parsed `.ron` file. Its textures have names, but no images yet.
pub(crate) struct RonFile {
    /// The effect's name, or else the file's stem.
    pub name: String,
    /// An empty span at the start of the file, for messages about the whole effect.
    pub start: Word,
    pub effect: Result<Effect, Diagnostic>,
}

impl RonFile {
    pub fn read(file: Arc<SourceFile>) -> Self {
        let stem = file.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let whole = Word { range: 0..file.text.len(), file, quoted: false };
        let parsed = super::ron_options().from_str::<Effect>(whole.text());
        let effect = check_version(&whole, parsed.is_ok())
            .and(parsed.map_err(|error| explain(&whole, &error)));
        let effect = effect.and_then(|effect| check_names(&whole).map(|()| effect));
        let name = match &effect {
            Ok(effect) => Some(effect.name.clone()),
            Err(_) => spans::entry(whole.text(), "name").and_then(|name| ron::from_str(name).ok()),
        };
        let name = name.filter(|name| !name.is_empty()).unwrap_or(stem);
        let effect = effect.map(|effect| Effect { name: name.clone(), ..effect });
        Self { name, start: whole.part(&whole.text()[..0]), effect }
    }

    /// Where the value at the end of `path` is written, or else its nearest parent that is written.
    pub fn span_of(&self, path: &[String]) -> Word {
        let whole = self.whole();
        whole.part(spans::nearest(whole.text(), path))
    }

    /// Where `text` is first written as a string.
    pub fn span_of_string(&self, text: &str) -> Word {
        let whole = self.whole();
        let quoted = whole.text().find(&format!("\"{text}\""));
        quoted.map_or(self.start.clone(), |at| whole.part(&whole.text()[at + 1..][..text.len()]))
    }

    fn whole(&self) -> Word {
        Word { range: 0..self.start.file.text.len(), ..self.start.clone() }
    }
}

/// The version is checked before parse errors are reported, since a later format's new fields would cause those.
fn check_version(whole: &Word, parsed: bool) -> Result<(), Diagnostic> {
    let latest = Effect::FORMAT_VERSION;
    let (place, message) = match spans::entry(whole.text(), "version") {
        Some(version) if version.parse().is_ok_and(|version: u64| version > latest.into()) => (
            version,
            format!("format version {version} needs a later motes: this one reads {latest}"),
        ),
        None if parsed => (
            &whole.text()[..0],
            format!("the format is not stated: begin with `(version: {latest},`"),
        ),
        _ => return Ok(()),
    };
    Err(whole.part(place).diagnostic(Severity::Error, &message))
}

fn check_names(whole: &Word) -> Result<(), Diagnostic> {
    // Format 1 allows names that begin with `r`, such as `rgb`.
    let is_allowed =
        |name: &str| name.starts_with('r') && spans::entry(whole.text(), "version") == Some("1");
    let stray = spans::stray_name(whole.text(), "").filter(|name| !is_allowed(name));
    let Some(name) = stray.map(|name| whole.part(name)) else {
        return Ok(());
    };
    let message =
        format!("{name} means nothing here: what is in the brackets has no name before it");
    Err(name.diagnostic(Severity::Error, &message))
}

fn explain(whole: &Word, SpannedError { code, span }: &SpannedError) -> Diagnostic {
    let (text, file) = (whole.text(), &whole.file);
    let offset = |Position { line, col }: Position| {
        let start = file.line_start(line);
        text[start..]
            .char_indices()
            .nth(col.saturating_sub(1))
            .map_or(text.len(), |(at, _)| start + at)
    };
    let end = offset(span.end);
    let mut marked = text[offset(span.start).min(end)..end].trim();
    let unknown = |kind: &str, found: &str, expected: &[&str]| match suggestion(
        found,
        expected.iter().copied(),
    ) {
        hint if hint.is_empty() => {
            format!("`{found}` is not a {kind} here, only {}", expected.join(", "))
        }
        hint => format!("`{found}` is not a {kind} here{hint}"),
    };
    let message = match code {
        Error::NoSuchStructField { found, expected, .. } => unknown("field", found, expected),
        Error::NoSuchEnumVariant { found, outer: Some(outer), .. }
            if outer == "Affector" && is_force(found) =>
        {
            format!(
                "`{found}` is a field, not an affector: add `(name: \"…\", force: {found}(…))` to the effect's `fields`, and its name to an emitter's"
            )
        }
        Error::NoSuchEnumVariant { found, expected, .. } => unknown("choice", found, expected),
        Error::MissingStructField { field, .. } => format!("the field `{field}` is missing"),
        Error::DuplicateStructField { field, .. } => format!("the field `{field}` is given twice"),
        Error::ExpectedStructLike | Error::ExpectedNamedStructLike(_) if text.trim().is_empty() => {
            "the file is empty".into()
        }
        Error::ExpectedNamedStructLike("Vector" | "Vec3") => "expected `(x, y, z)`".into(),
        Error::ExpectedStructLike | Error::ExpectedNamedStructLike(_) => {
            "expected `(`: a pair is written `(1, 2)`, and a choice with fields `Sphere()`".into()
        }
        Error::ExpectedIdentifier | Error::SuggestRawIdentifier(_) => {
            "expected the name of a field or a choice, as in `radius: 2` or `Rate(60)`".into()
        }
        Error::ExpectedFloat => "expected a plain number".into(),
        Error::IntegerOutOfBounds => "this number is negative or too large for its field".into(),
        Error::ExpectedComma => match text[end..].trim_start().chars().next() {
            None => "the file ends before a bracket or a quote is closed",
            Some('(') => "expected a comma; a choice with no fields takes no brackets",
            Some('.') => "expected a whole number",
            Some(')' | ']') => "this bracket closes another kind than the last one opened",
            _ => "expected a comma, or else a quote above is not closed",
        }
        .into(),
        Error::ExceededRecursionLimit => "brackets are nested too deeply".into(),
        other => {
            let message = other.to_string();
            let first = message.chars().next().map_or(0, char::len_utf8);
            message[..first].to_lowercase() + &message[first..]
        }
    };
    if marked.is_empty() {
        marked = &text[end..end];
    }
    whole.part(marked).diagnostic(Severity::Error, &message)
}

fn is_force(name: &str) -> bool {
    !matches!(
        ron::from_str::<Force>(name),
        Err(SpannedError { code: Error::NoSuchEnumVariant { .. }, .. })
    )
}
