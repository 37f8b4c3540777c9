//! The `.ron` format: the model, serialised.

mod lint;
mod merge;
mod read;
mod spans;
mod syntax;
mod write;

use ron::extensions::Extensions;

pub(crate) use lint::lints;
pub(crate) use read::RonFile;

pub(crate) fn is_ron(path: &std::path::Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"))
}

/// The dialect of a `.ron` effect, with which any part of the model can be read or written by itself. It leaves out
/// `Some(..)`, and the second pair of brackets in `Billboard((..))`.
///
/// ```
/// let wind: motes::effect::Field = motes::ron_options().from_str("(force: Gravity(acceleration: (2, 0, 0)))")?;
/// # Ok::<(), motes::ron::error::SpannedError>(())
/// ```
pub fn ron_options() -> ron::Options {
    let extensions = Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES;
    ron::Options::default()
        .with_default_extension(extensions)
        .with_recursion_limit(2 * crate::limits::NESTING)
}
