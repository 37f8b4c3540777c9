//! Builds a script's syntax tree. An error invalidates only the top-level block that it is in.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::lexer::{Lexer, Token};
use crate::diagnostics::{Diagnostic, closest, suggestion};
use crate::formats::report::Report;
use crate::formats::source::{SourceFile, Word};
use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Particle,
    Universe,
    Material,
}

impl Format {
    /// The language that a file is read in until a keyword shows another.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "particle" => Some(Self::Particle),
            "pu" | "pua" => Some(Self::Universe),
            "material" => Some(Self::Material),
            _ => None,
        }
    }

    /// The language of the top-level block that `keyword` starts, if only one language has such blocks.
    fn of_keyword(keyword: &Word) -> Option<Self> {
        match keyword.key().as_str() {
            "particle_system" => Some(Self::Particle),
            "system" | "alias" => Some(Self::Universe),
            _ => None,
        }
    }

    /// The keyword that starts this format's top-level blocks.
    fn keyword(self) -> &'static str {
        match self {
            Self::Particle => "particle_system",
            Self::Universe => "system",
            Self::Material => "material",
        }
    }

    /// Whether `word` is a keyword that always heads a block, and only inside another block.
    pub fn is_part(self, word: &Word) -> bool {
        let parts: &[&str] = match self {
            Self::Particle => &["emitter", "affector"],
            Self::Universe => &[
                "technique",
                "emitter",
                "affector",
                "renderer",
                "observer",
                "handler",
                "behaviour",
                "extern",
            ],
            Self::Material => &["technique", "pass", "texture_unit"],
        };
        parts.iter().any(|part| word.is(part))
    }
}

/// A line, and its block if it is a header.
#[derive(Clone, Debug)]
pub(crate) struct SyntaxNode {
    pub keyword: Word,
    pub values: Vec<Word>,
    /// The names after a header's colon.
    pub bases: Vec<Word>,
    pub children: Option<Vec<SyntaxNode>>,
}

impl SyntaxNode {
    /// How many words this line, without its children, counts as against the limits on expansion.
    pub fn weight(&self) -> usize {
        self.values.iter().chain(&self.bases).chain([&self.keyword]).map(Word::weight).sum()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ObjectKind {
    System,
    Material,
    /// An abstract block, or one that motes has no use for. It can still be a base.
    Other,
}

/// A top-level block.
#[derive(Debug)]
pub(crate) struct Object {
    pub kind: ObjectKind,
    pub name: Word,
    pub node: SyntaxNode,
    pub format: Format,
    /// The type of block, in lower case: `material`, `pass` and so on.
    pub class: String,
    /// The total [`SyntaxNode::weight`] of its lines, before expansion.
    pub words: usize,
    /// The parser's diagnostics for this block.
    pub diagnostics: Vec<Diagnostic>,
}

/// A parsed file.
#[derive(Debug)]
pub(crate) struct Script {
    pub file: Arc<SourceFile>,
    pub objects: Vec<Object>,
    /// Indices into `objects`.
    pub by_name: HashMap<String, Vec<usize>>,
    /// What to import, and from which file.
    pub imports: Vec<(Word, Word)>,
    pub variables: HashMap<String, Vec<Word>>,
    /// The parser's diagnostics for the text between objects.
    pub diagnostics: Vec<Diagnostic>,
}

impl Script {
    /// The parser's diagnostics for the whole file.
    pub fn syntax_diagnostics(&self) -> Vec<Diagnostic> {
        let objects = self.objects.iter().flat_map(|object| &object.diagnostics);
        self.diagnostics.iter().chain(objects).cloned().collect()
    }

    pub fn parse(file: Arc<SourceFile>, format: Format) -> Self {
        let lexer = Lexer::new(&file);
        let depth = |(token, _)| i64::from(token == Token::Open) - i64::from(token == Token::Close);
        let mut parser = Parser {
            lacks_a_brace: lexer.clone().map(depth).sum::<i64>() > 0,
            has_techniques: lexer.clone().any(|(_, word)| word.is("technique")),
            format,
            script: Self {
                file: file.clone(),
                objects: Vec::new(),
                by_name: HashMap::new(),
                imports: Vec::new(),
                variables: HashMap::new(),
                diagnostics: Vec::new(),
            },
            line: Vec::new(),
            line_ended: false,
            open: Vec::new(),
            too_deep: 0,
            strays: Vec::new(),
            object: None,
            between: Report::default(),
        };
        lexer.for_each(|(token, word)| parser.feed(token, word));
        parser.finish()
    }
}

/// The warning for a block whose header has been commented out.
pub(super) const HEADLESS: &str = "this block has no header, and is ignored";

/// The object that is being parsed. Errors are charged to it until the next object starts.
struct OpenObject {
    kind: ObjectKind,
    name: Word,
    format: Format,
    /// Whether its header is a bare name, as before Ogre 1.6.
    bare: bool,
    node: Option<SyntaxNode>,
    words: usize,
    report: Report,
}

struct Parser {
    script: Script,
    /// The language of the latest top-level block that showed one, or else of the file's extension.
    format: Format,
    lacks_a_brace: bool,
    has_techniques: bool,
    /// The latest line, which is a header if a brace comes next.
    line: Vec<Word>,
    line_ended: bool,
    /// Blocks not yet closed, outermost first.
    open: Vec<SyntaxNode>,
    /// Open blocks beyond the limit on nesting, which are only counted.
    too_deep: usize,
    /// The first word of each top-level line since the last object.
    strays: Vec<Word>,
    object: Option<OpenObject>,
    between: Report,
}

impl Parser {
    fn feed(&mut self, token: Token, word: Word) {
        match token {
            Token::Word => {
                if self.line_ended && !self.continues_header(&word) {
                    self.end_attribute();
                }
                self.line_ended = false;
                self.line.push(word);
            }
            Token::LineEnd => self.line_ended = true,
            Token::Open => self.open_block(word),
            Token::Close => self.close_block(&word),
            Token::Broken(why) if self.open.is_empty() => {
                self.end_attribute();
                let header = self.object.as_ref().is_some_and(|o| o.name.line() == word.line());
                if header { self.error(&word, why) } else { self.between.error(&word, why) }
            }
            Token::Broken(why) => self.error(&word, why),
        }
    }

    /// A header may be broken across lines at its colon.
    fn continues_header(&self, next: &Word) -> bool {
        let [first, .., last] = &self.line[..] else { return false };
        let at_colon = last.text().ends_with(':') || next.text().starts_with(':');
        at_colon
            && (first.is(self.format.keyword())
                || first.is("abstract")
                || Format::of_keyword(first).is_some())
    }

    fn finish(mut self) -> Script {
        self.end_attribute();
        self.end_object();
        self.script.diagnostics = self.between.finish();
        self.script
    }

    /// Reports an error in the current object. Later errors mostly follow from the first, so they are dropped.
    fn error(&self, word: &Word, message: impl Into<String>) {
        match &self.object {
            Some(object) if object.report.failed() => {}
            Some(object) => object.report.error(word, message),
            None => self.between.error(word, message),
        }
    }

    fn take_line(&mut self) -> Option<SyntaxNode> {
        self.line_ended = false;
        let mut words = std::mem::take(&mut self.line).into_iter();
        let keyword = words.next()?;
        Some(SyntaxNode { keyword, values: words.collect(), bases: Vec::new(), children: None })
    }

    fn attach(&mut self, node: SyntaxNode) {
        let Some(object) = &mut self.object else { return };
        object.words += node.weight();
        match self.open.last_mut() {
            Some(parent) => parent.children.get_or_insert_default().push(node),
            None => drop(object.node.get_or_insert(node)),
        }
    }

    fn end_attribute(&mut self) {
        let Some(node) = self.take_line().filter(|_| self.too_deep == 0) else { return };
        let (keyword, top) = (node.keyword.clone(), self.open.is_empty());
        if !top {
            if self.object.as_ref().is_some_and(|object| object.format.is_part(&keyword)) {
                self.error(&keyword, format!("{keyword} needs a block, but no `{{` follows"));
            }
            return self.attach(node);
        }
        match (keyword.key().as_str(), &node.values[..]) {
            ("import", [what, from, file @ ..]) if from.is("from") && !file.is_empty() => {
                self.script.imports.extend(Word::spanning(file).map(|file| (what.clone(), file)));
            }
            ("import", _) => self.between.warn(&keyword, "expected `import NAME from FILE`"),
            ("set", [name, value @ ..]) if name.text().starts_with('$') => {
                self.script.variables.entry(name.name()).or_insert(value.to_vec());
            }
            (key, [_, ..]) if key == self.format.keyword() => {
                self.begin_object(&node);
                self.error(&keyword, format!("{keyword} needs a block, but no `{{` follows"));
                self.attach(node);
            }
            _ => self.strays.push(keyword),
        }
    }

    fn open_block(&mut self, brace: Word) {
        let headless =
            SyntaxNode { keyword: brace.clone(), values: vec![], bases: vec![], children: None };
        let mut node = self.take_line().unwrap_or(headless);
        if self.open.is_empty() {
            self.choose_language(&node);
        }
        let is_part = self.format.is_part(&node.keyword);
        if !is_part && (self.open.is_empty() || self.must_be_top_level(&node)) {
            self.begin_object(&node);
        } else if self.open.is_empty() {
            let keyword = &node.keyword;
            self.error(
                keyword,
                format!("{keyword} is outside any block; is a `}}` above too many?"),
            );
            self.strays.clear();
        }
        if self.too_deep > 0 || self.open.len() == limits::NESTING {
            self.too_deep += 1;
            return self.error(&brace, format!("blocks nest more than {} deep", limits::NESTING));
        }
        if !(self.open.is_empty() && self.object.as_ref().is_some_and(|object| object.bare)) {
            (node.values, node.bases) = split_bases(&node.values);
        }
        self.open.push(SyntaxNode { children: Some(Vec::new()), ..node });
    }

    /// Follows the keyword of a top-level header, since games keep either language under either extension.
    fn choose_language(&mut self, header: &SyntaxNode) {
        let keyword = match &header.values[..] {
            [] => return,
            [class, _, ..] if header.keyword.is("abstract") => class,
            _ => &header.keyword,
        };
        // Before Ogre 1.6 a header was a bare name, which may be `System Failure`.
        let is_keyword = |format: &Format| {
            *format == Format::Particle || self.has_techniques || keyword.key() == keyword.text()
        };
        self.format = Format::of_keyword(keyword).filter(is_keyword).unwrap_or(self.format);
    }

    /// Whether a header inside a block shows that the block was left open.
    fn must_be_top_level(&self, header: &SyntaxNode) -> bool {
        let keyword = &header.keyword;
        let unindented = keyword.file.line_at(keyword.range.start).1.start == keyword.range.start;
        let bare = self.object.as_ref().is_some_and(|object| object.bare);
        keyword.is(self.format.keyword())
            || (keyword.is("alias") && self.format == Format::Universe)
            || (keyword.is("abstract") && header.values.len() > 1)
            || (bare && unindented && self.lacks_a_brace)
    }

    fn close_block(&mut self, brace: &Word) {
        self.end_attribute();
        if self.too_deep > 0 {
            self.too_deep -= 1;
        } else if let Some(node) = self.open.pop() {
            self.attach(node);
        } else if let Some(stray) = std::mem::take(&mut self.strays).first() {
            let line = brace.line();
            self.error(stray, format!("{stray} is outside any block, yet line {line} closes one"));
        } else if !self.object.as_ref().is_some_and(|object| object.report.failed()) {
            self.between.warn(brace, "this `}` closes nothing, and is ignored");
        }
    }

    fn begin_object(&mut self, header: &SyntaxNode) {
        self.end_object();
        let (format, keyword, report) = (self.format, &header.keyword, Report::default());
        let (names, _) = split_bases(&header.values);
        let key = keyword.key();
        let foreign = key.ends_with("_program")
            || ["compositor", "sampler", "shared_params"].contains(&keyword.text());
        let (kind, name, bare) = match key.as_str() {
            "material" => (ObjectKind::Material, Word::spanning(&names), false),
            "abstract" if names.len() > 1 => (ObjectKind::Other, names.get(1).cloned(), false),
            "alias" if format == Format::Universe => {
                (ObjectKind::Other, Word::spanning(&names), false)
            }
            "{" => {
                report.warn(keyword, HEADLESS);
                (ObjectKind::Other, None, false)
            }
            key if key == format.keyword() => {
                if let [name, extra, ..] = &names[..] {
                    report.warn(extra, format!("the name is {name}; one with spaces needs quotes"));
                } else if names.is_empty() {
                    report.error(keyword, "this system has no name");
                }
                (ObjectKind::System, names.first().cloned(), false)
            }
            _ if format == Format::Particle && !foreign => {
                let line =
                    Word::spanning(&[std::slice::from_ref(keyword), &header.values].concat());
                let misspelt = key == "particle" || closest(&key, [format.keyword()]).is_some();
                if misspelt && !names.is_empty() {
                    let read = "this whole line is read as a name; did you mean `particle_system`?";
                    report.warn(keyword, read);
                }
                (ObjectKind::System, line, true)
            }
            _ => {
                if !foreign {
                    let hint = suggestion(&key, [format.keyword()]);
                    report.warn(keyword, format!("unknown block {keyword} is ignored{hint}"));
                }
                (ObjectKind::Other, names.first().cloned(), false)
            }
        };
        let name = name.unwrap_or(keyword.clone());
        let format = if kind == ObjectKind::Material { Format::Material } else { format };
        self.object = Some(OpenObject { kind, name, format, bare, node: None, words: 0, report });
    }

    fn end_object(&mut self) {
        match (&self.open[..], &self.object) {
            ([], _) => {}
            ([_], Some(object)) if !object.report.failed() => {
                object.report.warn(&object.name, format!("{} lacks its last `}}`", object.name));
            }
            ([.., last], _) => {
                self.error(&last.keyword, format!("this {} block is never closed", last.keyword));
            }
        }
        self.too_deep = 0;
        while let Some(node) = self.open.pop() {
            self.attach(node);
        }
        let failed = self.object.as_ref().is_some_and(|object| object.report.failed());
        for stray in self.strays.drain(..).filter(|_| !failed) {
            self.between.warn(&stray, format!("{stray} is outside any block, and is ignored"));
        }
        if let Some(OpenObject { kind, name, format, node: Some(node), words, report, .. }) =
            self.object.take()
        {
            self.script.by_name.entry(name.name()).or_default().push(self.script.objects.len());
            let class = match (kind, &node.values[..]) {
                (ObjectKind::System, _) => format.keyword().to_owned(),
                (_, [class, ..]) if node.keyword.is("abstract") => class.key(),
                _ => node.keyword.key(),
            };
            self.script.objects.push(Object {
                kind,
                class,
                name,
                node,
                format,
                words,
                diagnostics: report.finish(),
            });
        }
    }
}

/// Splits a header's words at its colon, which needs no space on either side.
fn split_bases(words: &[Word]) -> (Vec<Word>, Vec<Word>) {
    let Some(at) = words.iter().position(|word| !word.quoted && word.text().contains(':')) else {
        return (words.to_vec(), Vec::new());
    };
    let (left, right) = words[at].text().split_once(':').unwrap_or_default();
    let piece = |text: &str| (!text.is_empty()).then(|| words[at].part(text.trim_matches('"')));
    let before = words[..at].iter().cloned().chain(piece(left));
    let rest = words[at + 1..].iter().filter(|word| word.text() != ":");
    let after = piece(right).into_iter().chain(rest.cloned());
    (before.collect(), after.collect())
}
