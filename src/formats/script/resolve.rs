//! Expands an object's bases, and then its variables.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use super::{Format, Object, Script, SyntaxNode};
use crate::diagnostics::{Severity, suggestion};
use crate::formats::report::Report;
use crate::formats::source::Word;
use crate::limits;

/// The scripts that one script can take bases and variables from: itself, and then its imports.
pub(crate) struct ImportScope {
    scripts: Vec<ImportedScript>,
}

struct ImportedScript {
    script: Arc<Script>,
    /// Whether everything was imported from it, and not just `names`.
    all: bool,
    names: HashSet<String>,
}

impl ImportedScript {
    fn whole(script: &Arc<Script>) -> Self {
        Self { script: script.clone(), all: true, names: HashSet::new() }
    }

    fn add(&mut self, what: &Word) {
        self.all |= what.text() == "*";
        self.names.insert(what.name());
    }
}

impl ImportScope {
    /// Follows imports through `open`, each file once, so that cycles do no harm.
    pub fn new(
        script: &Arc<Script>,
        open: impl Fn(&Word) -> Option<Arc<Script>>,
        report: &Report,
    ) -> Self {
        let mut scripts = vec![ImportedScript::whole(script)];
        let mut next = 0;
        while let Some(importer) = scripts.get(next).map(|import| import.script.clone()) {
            for (what, file) in &importer.imports {
                let Some(script) = open(file) else {
                    report.warn(file, format!("cannot find {file} to import"));
                    continue;
                };
                if let Some(known) = scripts.iter_mut().find(|i| Arc::ptr_eq(&i.script, &script)) {
                    known.add(what);
                } else if scripts.len() <= limits::IMPORTS {
                    let mut import = ImportedScript { script, all: false, names: HashSet::new() };
                    import.add(what);
                    scripts.push(import);
                } else {
                    report.error(file, format!("more than {} files are imported", limits::IMPORTS));
                    return Self { scripts };
                }
            }
            next += 1;
        }
        Self { scripts }
    }

    /// Adds scripts that are searched for bases after all imports.
    pub fn add_fallbacks(&mut self, scripts: &[Arc<Script>]) {
        self.scripts.extend(scripts.iter().map(ImportedScript::whole));
    }

    /// Expands the object, or reports why it cannot and returns `None`. `budget` is how many more words expansion
    /// may add to this file's objects.
    pub fn resolve(
        &self,
        object: &Object,
        budget: &mut usize,
        report: &Report,
    ) -> Option<SyntaxNode> {
        report.extend(&object.diagnostics);
        if report.failed() {
            return None;
        }
        // Each word is counted once as it is inherited, and once more as variables are filled in.
        let written = 2 * object.words;
        let allowance = written + limits::EXPANDED_WORDS.min(*budget);
        let mut resolver = Resolver { scope: self, report, allowance, chain: vec![object] };
        let resolved = resolver.inherit(&object.node, 0).and_then(|mut node| {
            resolver.substitute(&mut node, &mut Vec::new())?;
            Some(node)
        });
        *budget -= (allowance - resolver.allowance).saturating_sub(written);
        resolved.filter(|_| !report.failed())
    }
}

type Variables = HashMap<String, Vec<Word>>;

struct Resolver<'a> {
    scope: &'a ImportScope,
    report: &'a Report,
    /// Words that may still be produced.
    allowance: usize,
    /// The chain of inheritance, from the object to the base that is being expanded.
    chain: Vec<&'a Object>,
}

impl<'a> Resolver<'a> {
    fn fail<T>(&self, word: &Word, message: String) -> Option<T> {
        self.report.error(word, message);
        None
    }

    fn spend(&mut self, words: usize) -> Option<()> {
        let Some(left) = self.allowance.checked_sub(words) else {
            let (name, each, all) =
                (&self.chain[0].name, limits::EXPANDED_WORDS, limits::EXPANDED_FILE);
            self.allowance = 0;
            let limit = format!("the limit is {each} words more for a block, and {all} for a file");
            return self.fail(name, format!("bases and variables make {name} too large: {limit}"));
        };
        self.allowance = left;
        Some(())
    }

    fn inherit(&mut self, node: &SyntaxNode, depth: usize) -> Option<SyntaxNode> {
        self.spend(node.weight())?;
        let (keyword, values) = (node.keyword.clone(), node.values.clone());
        let Some(written) = &node.children else {
            return Some(SyntaxNode { keyword, values, bases: Vec::new(), children: None });
        };
        if depth > limits::NESTING {
            return self.fail(&keyword, format!("blocks nest more than {} deep", limits::NESTING));
        }
        let written = written.iter().map(|child| self.inherit(child, depth + 1));
        let mut children = written.collect::<Option<Vec<_>>>()?;
        // Later bases win, so they go nearest to the child.
        for name in node.bases.iter().rev() {
            let inherited = self.base(node, name, depth)?;
            children = self.overlay(inherited, children)?;
        }
        Some(SyntaxNode { keyword, values, bases: Vec::new(), children: Some(children) })
    }

    /// The expanded contents of the base that `child` calls `name`.
    fn base(&mut self, child: &SyntaxNode, name: &Word, depth: usize) -> Option<Vec<SyntaxNode>> {
        let (wanted, scope) = (name.name(), self.scope);
        // A block that was imported by name brings its own bases along.
        let is_local = |script: &Script| Arc::ptr_eq(&script.file, &name.file);
        let visible = scope.scripts.iter().filter(|ImportedScript { script, all, names }| {
            is_local(script) || *all || names.contains(&wanted)
        });
        // If a file defines a name twice, the last wins. The bound keeps a file of duplicates from being slow.
        let candidates = visible.flat_map(|ImportedScript { script, .. }| {
            let same_name = script.by_name.get(&wanted).into_iter().flatten().rev().take(8);
            same_name.map(|&at| (&script.objects[at], is_local(script)))
        });
        if candidates.clone().next().is_none() {
            let objects = scope.scripts.iter().flat_map(|import| &import.script.objects);
            let hint = match scope.scripts.iter().any(|i| i.script.by_name.contains_key(&wanted)) {
                true => "; it is not imported".to_owned(),
                false => suggestion(&wanted, objects.map(|object| object.name.text())),
            };
            self.report.warn(name, format!("cannot find the base {name}, so it is left out{hint}"));
            return Some(Vec::new());
        }
        // A system is often named after its material, so a base of the same class is preferred.
        let is_object = self.chain.last().filter(|object| std::ptr::eq(&object.node, child));
        let class = is_object.map_or_else(|| child.keyword.key(), |object| object.class.clone());
        let fresh = candidates.filter(|(c, _)| !self.chain.iter().any(|o| std::ptr::eq(*o, *c)));
        let Some((base, _)) = fresh.min_by_key(|(c, local)| (c.class != class, !local)) else {
            return self.fail(name, format!("{name} inherits from itself"));
        };
        if self.chain.len() > limits::CHAIN {
            return self.fail(name, format!("bases go more than {} deep", limits::CHAIN));
        }
        if base.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
            self.report.extend(&base.diagnostics);
            return None;
        }
        self.chain.push(base);
        let expanded = self.inherit(&base.node, depth)?;
        self.chain.pop();
        expanded.children
    }

    /// Merges a base's contents with a derived block's. The base's attributes come first, so that the derived
    /// block's win. Inner blocks are merged in pairs, and the base's unpaired ones are kept.
    fn overlay(
        &mut self,
        base: Vec<SyntaxNode>,
        mut derived: Vec<SyntaxNode>,
    ) -> Option<Vec<SyntaxNode>> {
        self.spend((base.len() + derived.len()) / 16)?;
        let (blocks, mut merged): (Vec<_>, Vec<_>) = base.into_iter().partition(is_part);
        let partners = pair_up(&blocks, &derived);
        let patterns: Vec<_> = (derived.iter().enumerate())
            .filter(|(_, node)| name_of(node).is_some_and(|name| name.contains('*')))
            .map(|(index, node)| (index, node.clone()))
            .collect();

        // Unpaired blocks go after the latest paired one: `kept[i]` is what precedes `derived[i]`.
        let mut kept = vec![Vec::new(); derived.len() + 1];
        let mut place = 0;
        for (mut block, partner) in blocks.into_iter().zip(partners) {
            for (_, pattern) in &patterns {
                self.spend(1)?;
                if matches(pattern, &block) {
                    let changes = self.inherit(pattern, 0)?.children;
                    block.children = Some(self.overlay(block.children?, changes?)?);
                }
            }
            let Some(index) = partner else {
                kept[place].push(block);
                continue;
            };
            let changes = derived[index].children.take();
            derived[index].children = Some(self.overlay(block.children?, changes?)?);
            if derived[index].values.is_empty() {
                derived[index].values = block.values;
            }
            place = index + 1;
        }

        let mut derived: Vec<_> = derived.into_iter().map(Some).collect();
        patterns.iter().for_each(|(index, _)| derived[*index] = None);
        for (before, node) in kept.into_iter().zip(derived.into_iter().chain([None])) {
            merged.extend(before.into_iter().chain(node));
        }
        Some(merged)
    }

    /// Fills in variables, and removes the lines that set them. `scopes` is innermost last.
    fn substitute(&mut self, node: &mut SyntaxNode, scopes: &mut Vec<Variables>) -> Option<()> {
        let mut values = Vec::new();
        // Particle Universe had names that start with `$` before it had variables.
        let has_names = self.chain[0].format == Format::Universe && holds_names(node);
        for word in &node.values {
            if has_names && !self.variables(scopes).any(|set| set.contains_key(word.text())) {
                values.push(word.clone());
            } else {
                self.expand(word, scopes, 0, &mut values)?;
            }
        }
        node.values = values;
        let Some(children) = &mut node.children else { return Some(()) };
        let mut variables = Variables::new();
        children.retain(|child| match &child.values[..] {
            [name, value @ ..] if child.keyword.is("set") && name.text().starts_with('$') => {
                variables.insert(name.name(), value.to_vec());
                false
            }
            _ => true,
        });
        scopes.push(variables);
        children.iter_mut().try_for_each(|child| self.substitute(child, scopes))?;
        scopes.pop();
        Some(())
    }

    /// The variables that are in scope, innermost first.
    fn variables<'s>(
        &self,
        scopes: &'s [Variables],
    ) -> impl Iterator<Item = &'s Variables> + Clone + use<'s, 'a>
    where
        'a: 's,
    {
        scopes.iter().rev().chain(self.scope.scripts.iter().map(|import| &import.script.variables))
    }

    fn expand(
        &mut self,
        word: &Word,
        scopes: &[Variables],
        depth: usize,
        into: &mut Vec<Word>,
    ) -> Option<()> {
        self.spend(word.weight())?;
        if word.quoted || !word.text().starts_with('$') {
            into.push(word.clone());
            return Some(());
        }
        let word = &word.part(word.text().trim_end_matches(','));
        let known = self.variables(scopes);
        let Some(value) = known.clone().find_map(|variables| variables.get(word.text())) else {
            let hint = suggestion(word.text(), known.flat_map(|v| v.keys().map(String::as_str)));
            return self.fail(word, format!("the variable {word} is not set{hint}"));
        };
        if depth >= limits::CHAIN {
            let limit = limits::CHAIN;
            return self
                .fail(word, format!("{word} names itself, or a chain of over {limit} variables"));
        }
        let pieces =
            value.iter().flat_map(|word| word.text().split_whitespace().map(|p| word.part(p)));
        pieces.into_iter().try_for_each(|piece| self.expand(&piece, scopes, depth + 1, into))
    }
}

/// Whether a line of a `.pu` script gives an alias, a system or a part its name, or refers to one by name.
fn holds_names(node: &SyntaxNode) -> bool {
    const REFERENCES: [&str; 8] = [
        "use_alias",
        "emits",
        "enable_component",
        "exclude_emitter",
        "force_affector",
        "force_emitter",
        "master_emitter_name",
        "master_technique_name",
    ];
    node.children.is_some() || REFERENCES.iter().any(|keyword| node.keyword.is(keyword))
}

/// Whether a node is an inner block, and not an attribute that is written as one.
fn is_part(node: &SyntaxNode) -> bool {
    node.children.is_some() && !node.values.first().is_some_and(|v| v.key().starts_with("dyn_"))
}

/// The name by which an inner block is paired. Emitters, affectors and the like have a type there, and so no name.
fn name_of(node: &SyntaxNode) -> Option<&str> {
    let named = ["technique", "pass", "texture_unit"].iter().any(|kind| node.keyword.is(kind));
    node.values.first().filter(|_| named && is_part(node)).map(Word::text)
}

/// For each of a base's blocks, the index in `derived` of the block with the same name, or else of the next unnamed
/// block with the same keyword.
fn pair_up(base: &[SyntaxNode], derived: &[SyntaxNode]) -> Vec<Option<usize>> {
    let mut waiting: HashMap<_, VecDeque<_>> = HashMap::new();
    for (index, node) in derived.iter().enumerate().filter(|(_, node)| is_part(node)) {
        waiting.entry((node.keyword.key(), name_of(node))).or_default().push_back(index);
    }
    let mut take =
        |block: &SyntaxNode, name| waiting.get_mut(&(block.keyword.key(), name))?.pop_front();
    let by_name: Vec<_> = base.iter().map(|block| take(block, Some(name_of(block)?))).collect();
    base.iter().zip(by_name).map(|(block, named)| named.or_else(|| take(block, None))).collect()
}

/// Whether `block` has the pattern's keyword and a name that matches it, where `*` matches any text.
fn matches(pattern: &SyntaxNode, block: &SyntaxNode) -> bool {
    let (glob, name) = (name_of(pattern).unwrap_or_default(), name_of(block).unwrap_or_default());
    let (start, rest) = glob.split_once('*').unwrap_or_default();
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = name.strip_prefix(start).and_then(|name| name.strip_suffix(end));
    let fits = |inner| middle.split('*').try_fold(inner, |s: &str, p| Some(s.split_once(p)?.1));
    block.keyword.is(pattern.keyword.text()) && inner.and_then(fits).is_some()
}
