//! Reads a block's attributes and inner blocks by keyword, and reports those that were never asked for.

use std::cell::{Cell, RefCell};

use glam::{Vec3, Vec4};

use super::{Format, SyntaxNode, line::Line, parser::HEADLESS};
use crate::diagnostics::{Severity, suggestion};
use crate::formats::report::Report;
use crate::formats::source::Word;

pub(super) struct Block<'a> {
    pub node: &'a SyntaxNode,
    pub report: &'a Report,
    format: Format,
    entries: Vec<BlockEntry<'a>>,
    /// Every keyword that was asked for, for spelling suggestions.
    known: RefCell<Vec<&'static str>>,
}

struct BlockEntry<'a> {
    key: String,
    node: &'a SyntaxNode,
    taken: Cell<bool>,
}

impl<'a> Block<'a> {
    /// Calls `read` with `node`'s contents, and then reports the entries that it did not take.
    pub fn read<T>(
        node: &'a SyntaxNode,
        format: Format,
        report: &'a Report,
        read: impl FnOnce(&Self) -> T,
    ) -> T {
        let entry = |node: &'a SyntaxNode| BlockEntry {
            key: node.keyword.key(),
            node,
            taken: Cell::new(false),
        };
        let entries = node.children.iter().flatten().map(entry).collect();
        let block = Self { node, report, format, entries, known: RefCell::default() };
        let result = read(&block);
        block
            .entries
            .iter()
            .filter(|entry| !entry.taken.get())
            .for_each(|e| block.report_unread(e));
        result
    }

    /// As [`Block::read`], for a block inside this one.
    pub fn inner<T>(&self, node: &'a SyntaxNode, read: impl FnOnce(&Self) -> T) -> T {
        Self::read(node, self.format, self.report, read)
    }

    fn report_unread(&self, entry: &BlockEntry) {
        let (keyword, is_block) = (&entry.node.keyword, entry.node.children.is_some());
        let header = [std::slice::from_ref(&self.node.keyword), &self.node.values].concat();
        let within = Word::spanning(&header[..header.len().min(2)]).unwrap_or(keyword.clone());
        if is_block && self.format.is_part(keyword) {
            let message = format!("{keyword} cannot be directly inside {within}; check the braces");
            self.report.error(keyword, message);
        } else if is_block && entry.key == "{" {
            self.report.warn(keyword, HEADLESS);
        } else if self.report.has_room(Severity::Warning) {
            let kind = if is_block { "block" } else { "attribute" };
            let known = self.known.borrow();
            let hint =
                suggestion(&entry.key, known.iter().copied().filter(|key| *key != entry.key));
            self.report
                .warn(keyword, format!("unknown {kind} {keyword} in {within} is ignored{hint}"));
        }
    }

    /// Takes the nodes that have one of `keys` and pass `accept`, in the order written.
    pub fn take(
        &self,
        keys: &[&'static str],
        accept: impl Fn(&SyntaxNode) -> bool,
    ) -> Vec<(&'static str, &'a SyntaxNode)> {
        self.known.borrow_mut().extend(keys);
        let taken = self.entries.iter().filter_map(|entry| {
            let key = keys.iter().find(|key| **key == entry.key).filter(|_| accept(entry.node))?;
            entry.taken.set(true);
            Some((*key, entry.node))
        });
        taken.collect()
    }

    /// The inner blocks headed by `key`.
    pub fn blocks(&self, key: &'static str) -> impl Iterator<Item = &'a SyntaxNode> + use<'a> {
        self.take(&[key], |node| node.children.is_some()).into_iter().map(|(_, node)| node)
    }

    /// As [`Block::blocks`], but a block beyond the first `most` is an error. Parts look each other up by name, so
    /// reading them all before refusing would be slow.
    pub fn parts(
        &self,
        key: &'static str,
        most: usize,
    ) -> impl Iterator<Item = &'a SyntaxNode> + use<'a> {
        if let Some(SyntaxNode { keyword, .. }) = self.blocks(key).nth(most) {
            self.report.error(keyword, format!("this {key} is one too many: the limit is {most}"));
        }
        self.blocks(key).take(most)
    }

    /// The node as a [`Line`]. Warns and returns `None` if it has no values.
    pub fn line(&self, key: &'static str, node: &'a SyntaxNode) -> Option<Line<'a>> {
        let SyntaxNode { keyword, values, .. } = node;
        if values.is_empty() {
            self.report.warn(keyword, format!("{keyword} has no value, and is ignored"));
            return None;
        }
        // In a material, Ogre reports a bad value and keeps the default.
        let severity =
            if self.format == Format::Material { Severity::Warning } else { Severity::Error };
        Some(Line { key, keyword, values, report: self.report, severity })
    }

    /// The attributes that have one of `keys`, in order.
    pub fn lines(&self, keys: &[&'static str]) -> Vec<Line<'a>> {
        let nodes = self.take(keys, |_| true);
        // An attribute seems to head a block when the real header below it is commented out.
        for (_, SyntaxNode { keyword, .. }) in
            nodes.iter().filter(|(_, node)| node.children.is_some())
        {
            self.report
                .warn(keyword, format!("the block after {keyword} has no header, and is ignored"));
        }
        nodes.into_iter().filter_map(|(key, node)| self.line(key, node)).collect()
    }

    /// Reads every attribute that has one of `keys`, and returns the last valid value.
    pub fn get<T>(&self, keys: &[&'static str], read: impl Fn(Line<'a>) -> Option<T>) -> Option<T> {
        self.lines(keys).into_iter().filter_map(read).last()
    }

    /// As [`Block::get`], but warns if the attribute is missing. `outcome` says what happens then.
    pub fn required<T>(
        &self,
        key: &'static str,
        read: impl Fn(Line<'a>) -> Option<T>,
        outcome: &str,
    ) -> Option<T> {
        if self.entries.iter().all(|entry| entry.key != key) {
            self.report.warn(&self.node.keyword, format!("there is no `{key}`, so {outcome}"));
        }
        self.get(&[key], read)
    }

    pub fn number(&self, key: &'static str) -> Option<f32> {
        self.get(&[key], Line::number)
    }

    pub fn vector(&self, key: &'static str) -> Option<Vec3> {
        self.get(&[key], Line::vector)
    }

    pub fn colour(&self, key: &'static str) -> Option<Vec4> {
        self.get(&[key], Line::colour)
    }

    pub fn flag(&self, key: &'static str) -> Option<bool> {
        self.get(&[key], Line::flag)
    }

    pub fn count(&self, key: &'static str, most: u32) -> Option<u32> {
        self.get(&[key], |line| line.count(most))
    }

    /// Silently skips attributes that do not affect how particles look.
    pub fn ignore(&self, keys: &[&'static str]) {
        self.take(keys, |_| true);
    }

    /// Skips attributes that motes does not support, with a warning.
    pub fn unsupported(&self, keys: &[&'static str]) {
        for (_, SyntaxNode { keyword, .. }) in self.take(keys, |_| true) {
            self.report.warn(keyword, format!("{keyword} is not supported, and is ignored"));
        }
    }

    /// Which of `types` an inner block's header names.
    pub fn type_of(&self, node: &SyntaxNode, types: &[&'static str]) -> Option<&'static str> {
        let (kind, keyword) = (node.keyword.key(), &node.keyword);
        let Some(word) = node.values.first() else {
            self.report.warn(keyword, format!("this {kind} has no type, and is ignored"));
            return None;
        };
        if let ([_, name, extra, ..], Format::Universe) = (&node.values[..], self.format) {
            self.report.warn(extra, format!("the name is {name}; one with spaces needs quotes"));
        }
        let key = word.key();
        let is_it = |name: &&str| name.eq_ignore_ascii_case(&key);
        if !types.iter().any(is_it) {
            let hint = suggestion(&key, types.iter().copied());
            self.report.warn(word, format!("unknown {kind} type {word} is ignored{hint}"));
        }
        types.iter().copied().find(is_it)
    }
}
