//! Replaces each `use_alias` with the contents of its alias.

use crate::formats::report::Report;
use crate::formats::script::{Assets, SyntaxNode};
use crate::formats::source::Word;
use crate::limits;

pub(super) fn expand(system: &SyntaxNode, assets: &dyn Assets, report: &Report) -> SyntaxNode {
    let mut system = system.clone();
    AliasExpander { assets, report, chain: Vec::new(), allowance: limits::EXPANDED_WORDS }
        .within(&mut system);
    system
}

struct AliasExpander<'a> {
    assets: &'a dyn Assets,
    report: &'a Report,
    /// The aliases that are being expanded.
    chain: Vec<String>,
    /// How many more words aliases may add.
    allowance: usize,
}

fn weight(node: &SyntaxNode) -> usize {
    node.weight() + node.children.iter().flatten().map(weight).sum::<usize>()
}

impl AliasExpander<'_> {
    fn within(&mut self, node: &mut SyntaxNode) {
        let Some(children) = &mut node.children else { return };
        for mut child in std::mem::take(children) {
            match Word::spanning(&child.values).filter(|_| child.keyword.is("use_alias")) {
                Some(name) => {
                    if child.children.is_some() {
                        self.report
                            .warn(&name, "an alias cannot be changed, so this block is ignored");
                    }
                    children.extend(self.contents(&name).into_iter().flatten());
                }
                None => {
                    self.within(&mut child);
                    children.push(child);
                }
            }
        }
    }

    fn contents(&mut self, name: &Word) -> Option<Vec<SyntaxNode>> {
        let refuse = |message: String| {
            self.report.error(name, message);
            None
        };
        if self.report.failed() {
            return None;
        } else if self.chain.contains(&name.name()) {
            return refuse(format!("the alias {name} uses itself"));
        } else if self.chain.len() >= limits::NESTING {
            return refuse(format!("aliases go more than {} deep", limits::NESTING));
        }
        let mut alias = self.assets.definition("alias", name, self.report)?;
        let Some(left) = self.allowance.checked_sub(weight(&alias)) else {
            return refuse(format!(
                "aliases add more than the limit of {} words",
                limits::EXPANDED_WORDS
            ));
        };
        self.allowance = left;
        self.chain.push(name.name());
        self.within(&mut alias);
        self.chain.pop();
        alias.children
    }
}
