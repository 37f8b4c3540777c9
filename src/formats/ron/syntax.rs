//! A syntax tree of RON that keeps every comment and space, which serde drops. The text must already have parsed.

/// A value as it is written.
pub(super) struct Syntax<'a> {
    pub text: &'a str,
    /// `None` for a number, a string or a bare name.
    pub group: Option<Group<'a>>,
}

/// A value in brackets.
pub(super) struct Group<'a> {
    /// Any name, and the opening bracket.
    pub opening: &'a str,
    pub items: Vec<Item<'a>>,
    /// The spaces and comments after the last item, and the closing bracket.
    pub closing: &'a str,
}

/// A field of a struct, or an item of a list or a tuple.
pub(super) struct Item<'a> {
    /// The spaces and the comments before it.
    pub leading: &'a str,
    /// Its name with the colon and the spaces that follow, or nothing.
    pub label: &'a str,
    pub value: Syntax<'a>,
    /// What stands between the value and its comma, or `None` if it has no comma.
    pub before_comma: Option<&'a str>,
    /// The rest of its line, if that is a `//` comment.
    pub remark: &'a str,
}

impl Item<'_> {
    /// The field's name, or nothing.
    pub fn key(&self) -> &str {
        &self.label[..self.label.find(|c| !is_word(c)).unwrap_or(0)]
    }
}

impl<'a> Group<'a> {
    /// The name before the bracket, and the bracket.
    pub fn kind(&self) -> (&'a str, Option<char>) {
        let name = &self.opening[..self.opening.find(|c| !is_word(c)).unwrap_or(0)];
        (name, self.opening.chars().last())
    }

    pub fn field(&self, key: &str) -> Option<&Item<'a>> {
        self.items.iter().find(|item| item.key() == key)
    }
}

/// Splits a file into what precedes its value, the value, and what follows it.
pub(super) fn parse(text: &str) -> (&str, Syntax<'_>, &str) {
    let mut parser = SyntaxParser { text, at: 0 };
    parser.skip_spaces();
    while parser.rest().starts_with('#') {
        parser.skip_past("]");
        parser.skip_spaces();
    }
    let (before, node) = (&text[..parser.at], parser.value());
    (before, node, parser.rest())
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || "_.+-#".contains(c)
}

struct SyntaxParser<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> SyntaxParser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn since(&self, start: usize) -> &'a str {
        &self.text[start..self.at]
    }

    fn take(&mut self, word: &str) -> bool {
        let found = self.rest().starts_with(word);
        self.at += if found { word.len() } else { 0 };
        found
    }

    fn skip_while(&mut self, holds: impl Fn(char) -> bool) {
        self.at += self.rest().find(|c| !holds(c)).unwrap_or(self.rest().len());
    }

    fn skip_char(&mut self) {
        self.at += self.rest().chars().next().map_or(0, char::len_utf8);
    }

    fn skip_past(&mut self, end: &str) {
        self.at += self.rest().find(end).map_or(self.rest().len(), |at| at + end.len());
    }

    /// Skips spaces and comments, and returns them. Block comments nest.
    fn skip_spaces(&mut self) -> &'a str {
        let (start, mut depth) = (self.at, 0);
        while !self.rest().is_empty() {
            if self.take("/*") {
                depth += 1;
            } else if depth > 0 && self.take("*/") {
                depth -= 1;
            } else if depth == 0 && self.take("//") {
                self.skip_while(|c| c != '\n');
            } else if depth > 0 || self.rest().starts_with(char::is_whitespace) {
                self.skip_char();
            } else {
                break;
            }
        }
        self.since(start)
    }

    /// Takes `word` if only spaces and comments come before it, and returns those.
    fn take_after_spaces(&mut self, word: &str) -> Option<&'a str> {
        let (start, spaces) = (self.at, self.skip_spaces());
        let found = self.take(word);
        self.at = if found { self.at } else { start };
        found.then_some(spaces)
    }

    fn value(&mut self) -> Syntax<'a> {
        let start = self.at;
        self.skip_while(is_word);
        let word = self.since(start);
        let mut group = None;
        if self.take("\"") {
            match word.strip_prefix('r') {
                Some(hashes) => self.skip_past(&format!("\"{hashes}")),
                None => self.skip_quoted(),
            }
        } else if ["(", "[", "{"].iter().any(|bracket| self.take_after_spaces(bracket).is_some()) {
            group = Some(self.group(self.since(start)));
        } else if word.is_empty() {
            self.skip_char();
        }
        Syntax { text: self.since(start), group }
    }

    fn skip_quoted(&mut self) {
        while !self.rest().is_empty() && !self.take("\"") {
            self.take("\\");
            self.skip_char();
        }
    }

    fn group(&mut self, opening: &'a str) -> Group<'a> {
        let mut items = Vec::new();
        loop {
            let (end, leading) = (self.at, self.skip_spaces());
            if self.rest().is_empty() || [")", "]", "}"].iter().any(|bracket| self.take(bracket)) {
                return Group { opening, items, closing: self.since(end) };
            }
            let (start, mut label, mut value) = (self.at, "", self.value());
            if self.take_after_spaces(":").is_some() {
                self.skip_spaces();
                (label, value) = (self.since(start), self.value());
            }
            let before_comma = self.take_after_spaces(",");
            let end = self.at;
            if self.rest().trim_start_matches([' ', '\t']).starts_with("//") {
                self.skip_while(|c| c != '\n');
            }
            items.push(Item { leading, label, value, before_comma, remark: self.since(end) });
        }
    }
}
