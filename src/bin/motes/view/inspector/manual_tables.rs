//! Writes the manual's reference tables from the model's doc comments, and tests that they are fresh.
//!
//! A page asks for tables with a line such as `<!-- reference: Collider Solid -->`, and they fill the
//! page from there to `<!-- end -->`. With `script options:` in place of `reference:`, the tables have
//! the types' script options instead of their other fields and variants.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use motes::ron_options;
use ron::Error::{NoSuchEnumVariant, NoSuchStructField};

use super::model::{Described, Info, Kind, TYPES};

const UPDATE: &str = "UPDATE_DOCS=1 cargo test --bin motes manual_tables";
const END: &str = "<!-- end -->";

/// Public types of the model that a `.ron` file cannot hold.
const RUST_ONLY: [&str; 8] = [
    "CloudPoint",
    "VolumeGrid",
    "CustomParticle",
    "CustomStep",
    "Image",
    "Surface",
    "Twin",
    "Vertex",
];

/// A longer default is left for the field's doc comment to describe.
const LONGEST_DEFAULT: usize = 44;

/// Gives the default of each field of a struct or a variant, as RON text.
pub type DefaultTexts = fn(&Info) -> Vec<String>;

/// Finds the defaults by reading a text that has only the required fields. It also checks `info`
/// against serde, so that a part which the build script misread cannot go unnoticed.
pub fn default_texts<T: Described>(info: &Info) -> Vec<String> {
    let unknown = if T::INFO.kind == Kind::Enum { "Unknown" } else { "(unknown: 1)" };
    let known = match ron_options().from_str::<T>(unknown).err().map(|error| error.code) {
        Some(NoSuchEnumVariant { expected, .. } | NoSuchStructField { expected, .. }) => expected,
        other => panic!("`{}` must deny unknown fields: {other:?}", T::INFO.name),
    };
    let known = known.iter().copied().filter(|&name| name != "version");
    assert!(known.eq(T::INFO.children.iter().map(|child| child.name)), "{}", T::INFO.name);
    T::INFO.starting_value::<T>();

    let mut value: T = info.starting_value();
    assert_eq!(value.info().name, info.name, "the example is of another variant");
    if info.children.iter().any(|field| !is_required(field)) {
        let required: Vec<_> = (info.children.iter().zip(value.fields_mut()))
            .filter(|(field, _)| is_required(field))
            .map(|(field, value)| format!("{}: {}", field.name, value.to_ron()))
            .collect();
        let variant = if info.kind == Kind::Variant { info.name } else { "" };
        value = ron_options().from_str(&format!("{variant}({})", required.join(", "))).unwrap();
    }
    value.fields_mut().iter().map(|field| field.to_ron()).collect()
}

fn is_required(field: &Info) -> bool {
    matches!(field.kind, Kind::Field { required: true, .. })
}

/// The names of the types that a marker line asks for, and whether it asks for script options.
fn marker(line: &str) -> Option<(impl Iterator<Item = &str>, bool)> {
    let (kind, names) = line.strip_prefix("<!-- ")?.strip_suffix(" -->")?.split_once(": ")?;
    let for_scripts = kind == "script options";
    (for_scripts || kind == "reference").then(|| (names.split(' '), for_scripts))
}

/// The fragment that links to a Markdown heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
    words.chars().filter(|&letter| letter.is_alphanumeric() || letter == '-').collect()
}

/// Writes the tables of one page.
struct Writer<'a> {
    page: &'a str,
    /// The page and the heading's anchor under which each type is described.
    places: &'a BTreeMap<&'a str, (&'a str, String)>,
}

impl Writer<'_> {
    /// The page's `text`, with fresh tables after its markers.
    fn rewrite(&self, text: &str) -> String {
        let (mut fresh, mut lines) = (String::new(), text.lines());
        while let Some(line) = lines.next() {
            fresh += &format!("{line}\n");
            if let Some((names, for_scripts)) = marker(line) {
                let next = lines.find(|line| line.starts_with("<!--"));
                assert_eq!(next, Some(END), "{}: `{line}` has no end", self.page);
                fresh.extend(names.map(|name| self.table(name, for_scripts)));
                fresh += &format!("\n{END}\n");
            }
        }
        fresh
    }

    /// A type's doc comment and the table of its fields or variants.
    fn table(&self, name: &str, for_scripts: bool) -> String {
        let found = TYPES.iter().find(|(info, _)| info.name == name);
        let &(info, defaults) = found.unwrap_or_else(|| panic!("the model has no `{name}`"));
        let listed = |child: &&Info| child.for_scripts == for_scripts;
        let children = || info.children.iter().filter(listed);
        let mut text =
            if for_scripts { String::new() } else { format!("\n{}\n", wrap(&prose(info))) };
        if children().all(|child| child.doc.is_empty()) {
            let names: Vec<_> = children().map(|child| format!("`{}`", child.name)).collect();
            if !names.is_empty() {
                text += &format!("{}\n", wrap(&format!("It is one of {}.", names.join(", "))));
            }
            return text;
        }

        let mut rows = Vec::new();
        if info.kind == Kind::Enum {
            for variant in children() {
                let (held, named): (Vec<_>, Vec<_>) = self
                    .field_rows(variant, defaults)
                    .partition(|(field, _)| field.name.is_empty());
                let held: Vec<_> = held.into_iter().map(|(_, [_, cell, ..])| cell).collect();
                let name = format!("**`{}`**", variant.name);
                rows.push([name, held.join(", "), String::new(), prose(variant)]);
                rows.extend(named.into_iter().map(|(_, mut row)| {
                    row[0].insert_str(0, "↳ ");
                    row
                }));
            }
        } else {
            let fields = self.field_rows(info, defaults).filter(|(field, _)| listed(field));
            rows.extend(fields.map(|(_, row)| row));
        }

        let first = if info.kind == Kind::Enum { name } else { "Field" };
        let first =
            if for_scripts && first != name { format!("Field of {name}") } else { first.into() };
        let header = [first, "Type".into(), "Default".into(), "Meaning".into()];
        let used = |&column: &usize| rows.iter().any(|row| !row[column].is_empty());
        let columns: Vec<_> = (0..4).filter(used).collect();
        let line = |row: &[String; 4]| {
            let cells: Vec<_> =
                columns.iter().map(|&column| row[column].replace('|', "\\|")).collect();
            format!("| {} |\n", cells.join(" | "))
        };
        text += &format!("\n{}|{}\n", line(&header), "---|".repeat(columns.len()));
        text + &rows.iter().map(line).collect::<String>()
    }

    /// The name, type, default and meaning of each field of a struct or a variant.
    fn field_rows(
        &self,
        owner: &Info,
        defaults: Option<DefaultTexts>,
    ) -> impl Iterator<Item = (&'static Info, [String; 4])> {
        let defaults = defaults.map(|texts| texts(owner));
        owner.children.iter().enumerate().map(move |(position, field)| {
            let Kind::Field { rust_type, required } = field.kind else { unreachable!() };
            let default = match defaults.as_ref().map(|texts| short_numbers(&texts[position])) {
                None => String::new(),
                Some(_) if field.name.is_empty() => String::new(),
                Some(_) if required => "required".into(),
                Some(text) if text.len() > LONGEST_DEFAULT => "as described".into(),
                Some(text) => format!("`{}`", text.trim_start_matches("r#")),
            };
            (field, [format!("`{}`", field.name), self.type_name(rust_type), default, prose(field)])
        })
    }

    /// A Rust type in the words of the manual, with links to the model's types.
    fn type_name(&self, rust_type: &str) -> String {
        let inside = |open, close| rust_type.strip_prefix(open)?.strip_suffix(close);
        if let Some(inner) = inside("Option<", ">") {
            format!("optional {}", self.type_name(inner))
        } else if let Some(item) = inside("Vec<", ">").or(inside("Arc<[", "]>")) {
            format!("list of {}", self.type_name(item))
        } else if let Some(inner) = inside("Box<", ">").or(inside("Arc<", ">")) {
            self.type_name(inner)
        } else if let Some((item, count)) = inside("[", "]").and_then(|text| text.split_once(';')) {
            format!("({})", vec![self.type_name(item); count.parse().unwrap()].join(", "))
        } else if let Some(items) = inside("(", ")") {
            let items: Vec<_> = items.split(',').map(|item| self.type_name(item)).collect();
            format!("({})", items.join(", "))
        } else if let Some((page, anchor)) = self.places.get(rust_type) {
            format!("[{rust_type}]({}#{anchor})", if *page == self.page { "" } else { page })
        } else {
            match rust_type {
                "f32" => "number",
                "u32" | "i32" => "integer",
                "String" => "string",
                "Vec2" => "2 numbers",
                "Vec3" => "3 numbers",
                "Vec4" | "Quat" => "4 numbers",
                "Mat3" => "9 numbers",
                other => other,
            }
            .into()
        }
    }
}

fn prose(info: &Info) -> String {
    match info.example {
        // An enum's example is only the variant that the inspector starts with.
        example if example.is_empty() || info.kind == Kind::Enum => info.doc.into(),
        example => format!("{} Example: `{example}`", info.doc),
    }
}

/// Writes `1.0` as `1`.
fn short_numbers(ron: &str) -> String {
    let text = format!("{ron},").replace(".0,", ",").replace(".0)", ")");
    text[..text.len() - 1].to_owned()
}

/// Breaks a paragraph into lines of about 100 characters, but never inside a code span.
fn wrap(paragraph: &str) -> String {
    let (mut text, mut column) = (String::new(), 0);
    for word in paragraph.split(' ') {
        let width = word.chars().count();
        if column + width > 100 && text.matches('`').count() % 2 == 0 {
            text.push('\n');
            column = 0;
        } else if column > 0 {
            text.push(' ');
        }
        text += word;
        column += width + 1;
    }
    text
}

#[test]
fn the_manual_has_a_fresh_table_for_every_type_of_the_model() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs");
    let names = folder.read_dir().unwrap().map(|file| file.unwrap().file_name());
    let pages: BTreeMap<_, _> = names
        .filter_map(|name| name.into_string().ok().filter(|name| name.ends_with(".md")))
        .map(|name| (name.clone(), std::fs::read_to_string(folder.join(name)).unwrap()))
        .collect();

    let (mut places, mut script_tables) = (BTreeMap::new(), BTreeSet::new());
    for (page, text) in &pages {
        let mut heading = "";
        for line in text.lines() {
            match marker(line) {
                Some((names, true)) => script_tables.extend(names),
                Some((names, false)) => {
                    places.extend(names.map(|name| (name, (&page[..], anchor(heading)))));
                }
                None if line.starts_with('#') => heading = line,
                None => {}
            }
        }
    }
    for (Info { name, children, .. }, _) in TYPES {
        assert!(
            places.contains_key(name) || RUST_ONLY.contains(name),
            "add `{name}` to a `<!-- reference: .. -->` line in docs/, and run `{UPDATE}`"
        );
        assert!(
            script_tables.contains(name) || children.iter().all(|child| !child.for_scripts),
            "add `{name}` to a `<!-- script options: .. -->` line in docs/, and run `{UPDATE}`"
        );
    }

    for (page, text) in pages.iter().filter(|(_, text)| text.lines().any(|line| line == END)) {
        let fresh = Writer { page, places: &places }.rewrite(text);
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(folder.join(page), fresh).unwrap();
        } else {
            assert!(fresh.lines().eq(text.lines()), "docs/{page} is stale: run `{UPDATE}`");
        }
    }
}

#[test]
fn everything_in_the_model_is_documented() {
    for (info, _) in
        TYPES.iter().filter(|(info, _)| !["BlendFactor", "Compare"].contains(&info.name))
    {
        let members =
            info.children.iter().chain(info.children.iter().flat_map(|child| child.children));
        for member in members.filter(|member| !member.name.is_empty()) {
            assert!(member.doc.ends_with('.'), "{}: `{}` needs a sentence", info.name, member.name);
        }
    }
}
