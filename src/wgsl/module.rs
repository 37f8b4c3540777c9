//! Splits a WGSL file into its imports and its top-level declarations.
//!
//! This is not a WGSL parser: naga checks the linked text. It reads only as much as linking needs.

use std::ops::Range;

/// One file of `shaders/`, or generated text.
#[derive(Default)]
pub(super) struct Module {
    pub imports: Vec<Import>,
    pub declarations: Vec<Declaration>,
}

/// `@if(NAME)`, or `@if(!NAME)` when the value is `false`.
pub(super) type FlagCondition = Option<(String, bool)>;

/// One name of an `import` statement.
pub(super) struct Import {
    pub condition: FlagCondition,
    /// The path after `package::`, such as `math::exact`.
    pub module: String,
    pub name: String,
    /// What the importing file calls it, which differs from `name` after `as`.
    pub alias: String,
}

/// A function, struct, constant, alias or module-scope variable.
pub(super) struct Declaration {
    pub condition: FlagCondition,
    pub name: String,
    /// Its text, without the condition.
    pub text: String,
    /// Where `text` has its name.
    pub name_at: Range<usize>,
    /// Where `text` has names that may be other declarations'.
    pub references: Vec<Range<usize>>,
    pub branches: Vec<Branch>,
}

/// An `if` whose condition has no `||`.
pub(super) struct Branch {
    /// The words and marks of each term that `&&` joins.
    pub terms: Vec<Vec<String>>,
    /// Where the declaration's text has the inside of the braces.
    pub inside: Range<usize>,
}

/// Words and single marks, with their byte ranges. Line comments are skipped.
fn tokens(text: &str) -> Vec<(&str, Range<usize>)> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let (start, comment) = (text.len() - rest.len(), rest.starts_with("//"));
        let length = match first {
            _ if comment => rest.find('\n').unwrap_or(rest.len()),
            _ if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        tokens.extend((!comment).then(|| (&rest[..length], start..start + length)));
        rest = rest[length..].trim_start();
    }
    tokens
}

impl Module {
    pub fn parse(text: &str) -> Self {
        let (mut module, tokens, mut depth) = (Self::default(), tokens(text), 0);
        // An item ends at a `;` or a `}` that is outside all braces.
        let items = tokens.split_inclusive(|(token, _)| {
            depth += i32::from(*token == "{") - i32::from(*token == "}");
            depth == 0 && matches!(*token, ";" | "}")
        });
        for item in items {
            let words: Vec<_> = item.iter().map(|(token, _)| *token).collect();
            let (condition, skipped) = match words[..] {
                ["@", "if", "(", "!", flag, ")", ..] => (Some((flag.into(), false)), 6),
                ["@", "if", "(", flag, ")", ..] => (Some((flag.into(), true)), 5),
                _ => (None, 0),
            };
            match words[skipped..] {
                ["import", ref rest @ ..] => module.import(rest, &condition),
                [] | [";"] => {}
                _ => module.declare(text, &item[skipped..], condition),
            }
        }
        module
    }

    /// Reads `package::a::b::name` or `package::a::b::{name, other as alias}`.
    fn import(&mut self, words: &[&str], condition: &FlagCondition) {
        let names_start = words.iter().rposition(|word| *word == ":").map_or(0, |at| at + 1);
        let (path, names) = words.split_at(names_start);
        let path: Vec<_> = path.iter().copied().filter(|word| *word != ":").skip(1).collect();
        for entry in names.split(|word| matches!(*word, "{" | "," | "}" | ";")) {
            let (Some(&name), Some(&alias)) = (entry.first(), entry.last()) else { continue };
            let (condition, module) = (condition.clone(), path.join("::"));
            self.imports.push(Import { condition, module, name: name.into(), alias: alias.into() });
        }
    }

    fn declare(&mut self, text: &str, tokens: &[(&str, Range<usize>)], condition: FlagCondition) {
        let word = |at: usize| tokens.get(at).map_or("", |(token, _)| *token);
        let is_keyword =
            |at: &usize| matches!(word(*at), "fn" | "struct" | "const" | "alias" | "var");
        let mut name = (0..tokens.len()).find(is_keyword).unwrap_or(0) + 1;
        if word(name) == "<" {
            name = (name..tokens.len()).find(|&at| word(at) == ">").unwrap_or(0) + 1;
        }
        // Members, attributes, parameters and local variables refer to no declaration.
        let declares_local = |at: &usize| {
            matches!(word(at - 1), "let" | "var") || (word(at + 1) == ":" && word(at - 1) != "case")
        };
        let locals: Vec<_> = (1..tokens.len()).filter(declares_local).map(word).collect();
        let refers = |at: &usize| {
            word(*at).starts_with(char::is_alphabetic)
                && *at != name
                && !matches!(word(at - 1), "." | "@")
                && (!locals.contains(&word(*at)) || word(at + 1) == "(")
        };
        let (start, end) = (tokens[0].1.start, tokens[tokens.len() - 1].1.end);
        let range = |at: usize| tokens[at].1.start - start..tokens[at].1.end - start;
        let branch = |at: usize| {
            let open = (at..tokens.len()).find(|&at| word(at) == "{")?;
            let condition: Vec<_> = (at + 1..open).map(|at| word(at).to_owned()).collect();
            let terms = condition.split(|word| word == "&").map(<[_]>::to_vec).collect();
            let mut depth = 0;
            let close = (open..tokens.len()).find(|&at| {
                depth += i32::from(word(at) == "{") - i32::from(word(at) == "}");
                depth == 0
            })?;
            let is_conjunction = condition.iter().all(|word| word != "|")
                && !condition.windows(2).any(|pair| pair == ["!", "("]);
            is_conjunction.then(|| Branch { terms, inside: range(open).end..range(close).start })
        };
        self.declarations.push(Declaration {
            branches: (0..tokens.len()).filter(|&at| word(at) == "if").filter_map(branch).collect(),
            condition,
            name: word(name).into(),
            text: text[start..end].into(),
            name_at: range(name),
            references: (1..tokens.len()).filter(refers).map(range).collect(),
        });
    }
}
