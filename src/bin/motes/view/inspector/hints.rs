//! Tooltips, which are the manual's tables of fields.

use std::sync::LazyLock;

const PAGES: [&str; 4] = [
    include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/effects.md")),
    include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/renderers.md")),
    include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/materials.md")),
    include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/triggers.md")),
];

/// For each row: the heading above it, its fields, and their meaning.
static ROWS: LazyLock<Vec<(&str, &str, String)>> = LazyLock::new(|| {
    let (mut heading, mut rows) = ("", Vec::new());
    for line in PAGES.iter().flat_map(|page| page.lines()) {
        if line.starts_with('#') {
            heading = line.trim_start_matches(['#', ' ']);
        } else if let ["", fields, _, meaning, ""] = line.split('|').collect::<Vec<_>>()[..] {
            rows.push((heading, fields, plain(meaning)));
        }
    }
    rows
});

/// Without Markdown's marks, and without pointers that lead nowhere in a tooltip.
fn plain(cell: &str) -> String {
    let after_link = |(nth, piece): (usize, &'_ str)| {
        piece.split_once(')').filter(|_| nth > 0).map_or(piece, |own| own.1).to_owned()
    };
    let text: String = cell.split("](").enumerate().map(after_link).collect();
    text.replace(['`', '[', '*'], "").replace("; see below", "").trim().to_owned()
}

pub fn about(record: &str, field: &str) -> Option<&'static str> {
    let is_it = |(heading, fields, meaning): &&(&str, &str, String)| {
        heading.starts_with(record)
            && fields.split('`').any(|own| own == field)
            && !meaning.starts_with("See ")
    };
    ROWS.iter().filter(|_| !record.is_empty()).find(is_it).map(|row| &row.2[..])
}

#[test]
fn a_field_has_the_meaning_from_its_own_table() {
    assert_eq!(about("Template", "life"), Some("Value: seconds"));
    assert_eq!(about("Trail", "life"), Some("Seconds that each place on it lasts"));
    assert_eq!(about("Emitter", "falloff"), Some("Multiplies that by the camera's distance"));
}
