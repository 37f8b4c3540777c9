//! The layout of the library's source: which way imports run, and that a type's name has one meaning.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// The library's top-level modules. Each may import only from those before it.
const LAYERS: &str = "math limits sync on_demand error diagnostics effect formats abi wgsl ops compile library instances reference \
                      gpu sim render engine conform parts";

/// Source text as words, `::` and single marks, without comments, strings or items under `#[cfg(test)]`.
fn tokens(text: &str) -> Vec<&str> {
    let token =
        regex_lite::Regex::new(r##"//.*|(?s:r#".*?"#|"(?:\\.|[^"\\])*")|'\\?.'|\w+|::|\S"##)
            .unwrap();
    let all = token.find_iter(text).map(|found| found.as_str());
    let mut all = all.filter(|token| !token.starts_with("//") && !token.contains('"'));
    let mut kept = Vec::new();
    while let Some(token) = all.next() {
        kept.push(token);
        if kept.ends_with(&["#", "[", "cfg", "(", "test", ")", "]"]) {
            kept.truncate(kept.len() - 7);
            let mut depth = 0;
            all.find(|&token| {
                depth += i32::from("([{".contains(token)) - i32::from(")]}".contains(token));
                depth <= 0 && [";", "}"].contains(&token)
            });
        }
    }
    kept
}

/// Each file of the module at `path` and of those that it declares, with its path from the crate's root.
fn modules(path: Vec<String>, all: &mut Vec<(Vec<String>, Vec<&str>)>) {
    let base = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(path.join("/"));
    let files = [base.join("lib.rs"), base.join("mod.rs"), base.with_extension("rs")];
    let text = files.iter().find_map(|file| std::fs::read_to_string(file).ok());
    let tokens = tokens(text.unwrap_or_else(|| panic!("no file for {path:?}")).leak());
    for declaration in tokens.windows(3).filter(|three| three[0] == "mod" && three[2] == ";") {
        modules([&path[..], &[declaration[1].into()]].concat(), all);
    }
    all.push((path, tokens));
}

/// The first name of each path that `tokens` starts with: `a` of `a::b`, or `a` and `c` of `{a::b, c}`.
fn first_names<'a>(tokens: &[&'a str]) -> Vec<&'a str> {
    let (mut names, mut depth, mut previous) = (Vec::new(), 0, ",");
    for &token in tokens {
        depth += i32::from(token == "{") - i32::from(token == "}");
        if depth <= 1 && ["{", ","].contains(&previous) && !["{", "}"].contains(&token) {
            names.push(token);
        }
        previous = token;
        if depth == 0 {
            break;
        }
    }
    names
}

#[test]
fn no_module_imports_from_a_later_layer() {
    let (mut all, mut upward) = (Vec::new(), Vec::new());
    modules(Vec::new(), &mut all);
    let (_, root) = all.pop().unwrap();
    let layer = |module: &str| LAYERS.split_whitespace().position(|name| name == module);
    // The layer of a module, or of the module that the crate's root re-exports a name from.
    let resolve = |name| {
        let statements = root.split(|&token| token == ";");
        let mut imports =
            statements.filter_map(|statement| statement.split(|&token| token == "use").nth(1));
        layer(name).or_else(|| layer(imports.find(|import| import.contains(&name))?[0]))
    };
    for (path, tokens) in &all {
        let Some(importer) = layer(&path[0]) else {
            upward.push(format!("{} is in no layer", path[0]));
            continue;
        };
        let to_root = ["super", "::"].repeat(path.len());
        let from_root = |&end: &usize| {
            tokens[..end].ends_with(&["crate", "::"]) || tokens[..end].ends_with(&to_root)
        };
        for name in (0..tokens.len()).filter(from_root).flat_map(|end| first_names(&tokens[end..]))
        {
            if name == "*" || resolve(name) > Some(importer) {
                upward.push(format!("{} imports {name}", path.join("::")));
            }
        }
    }
    upward.dedup();
    assert!(all.len() > 50 && upward.is_empty(), "{upward:#?}");
}

#[test]
fn no_type_name_is_declared_twice() {
    let (mut all, mut places) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    modules(Vec::new(), &mut all);
    for (path, tokens) in &all {
        let mut depth = 0;
        for pair in tokens.windows(2) {
            depth += i32::from(pair[0] == "{") - i32::from(pair[0] == "}");
            // A `type` within braces is a trait's associated type.
            let declares =
                ["struct", "enum", "trait"].contains(&pair[0]) || (pair[0] == "type" && depth == 0);
            if declares && pair[1].starts_with(char::is_uppercase) {
                places.entry(pair[1]).or_default().push(path.join("::"));
            }
        }
    }
    assert!(places.contains_key("Particles"));
    places.retain(|_, modules| modules.len() > 1);
    assert!(places.is_empty(), "{places:#?}");
}

/// A page that needed a function which no part links would try to download it for ever.
#[test]
fn every_function_on_demand_is_linked_by_a_part() {
    let mut all = Vec::new();
    modules(Vec::new(), &mut all);
    let names = |pattern: [&str; 2]| {
        let threes = all.iter().flat_map(|(_, tokens)| tokens.windows(3));
        BTreeSet::from_iter(threes.filter(|three| three[1..] == pattern).map(|three| three[0]))
    };
    let (declared, linked) = (names([":", "OnDemand"]), names([".", "link"]));
    assert!(declared.len() > 10 && declared.is_subset(&linked), "{declared:?} {linked:?}");
}

/// naga gives an alias of an array a SPIR-V type of its own, and then stores the plain array in it, which is invalid.
#[test]
fn no_shader_has_an_alias_of_an_array() {
    let files = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders"));
    for file in files.into_iter().map(Result::unwrap).filter(|file| file.path().is_file()) {
        let text = std::fs::read_to_string(file.path()).unwrap();
        let alias = text.lines().find(|line| line.contains("alias ") && line.contains("= array<"));
        assert_eq!(alias, None, "in {}", file.path().display());
    }
}
