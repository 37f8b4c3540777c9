//! Which emitters' particles can lead to which others, through carriers and triggers.

use super::{action_edges::ActionTarget, resolve::ResolvedTemplate};

#[derive(Clone, Copy, Debug)]
pub(crate) struct SpawnGraph {
    /// Emitters in the longest line of descent, or for one that goes round, in all.
    pub generations: u32,
    /// Whether births could go on for ever with the effect's own emitters stopped.
    pub endless: bool,
}

impl SpawnGraph {
    pub(super) fn new(all: &[ResolvedTemplate]) -> Self {
        let mut children = vec![Vec::new(); all.iter().map(|own| own.members.len()).sum()];
        let mut unprompted = false;
        for resolved in all {
            for member in &resolved.members {
                let cargo = member.emitter.carries.iter().flat_map(|cargo| cargo.templates());
                let carried =
                    cargo.flat_map(|name| all.iter().filter(move |own| own.model.name == *name));
                let emitted = member.emits.map(|index| &resolved.members[index]);
                children[member.index].extend(
                    carried.flat_map(|own| &own.members).chain(emitted).map(|own| own.index),
                );
            }
            for edge in resolved.incoming() {
                let ActionTarget::Spawn(member, _) = edge.part else { continue };
                let source = &all[edge.source];
                let trigger = &source.model.triggers[edge.trigger];
                unprompted |= !trigger.when.has_particle() && !source.carried;
                for parent in
                    source.members.iter().filter(|own| !trigger.except.contains(&own.emitter.name))
                {
                    children[parent.index].push(resolved.members[member].index);
                }
            }
        }
        // Each round takes away the emitters that none of the rest leads to.
        let mut parents = vec![0; children.len()];
        children.iter().flatten().for_each(|&child| parents[child] += 1);
        let (mut generations, mut left) = (0, children.len());
        let mut orphans: Vec<_> = (0..left).filter(|&emitter| parents[emitter] == 0).collect();
        while !orphans.is_empty() {
            (generations, left) = (generations + 1, left - orphans.len());
            for &child in
                std::mem::take(&mut orphans).iter().flat_map(|&emitter| &children[emitter])
            {
                parents[child] -= 1;
                orphans.extend((parents[child] == 0).then_some(child));
            }
        }
        Self { generations: generations + left as u32, endless: unprompted || left > 0 }
    }
}
