//! Summarises which emitters' particles can lead to which others, through carriers and triggers.

use super::{action_edges::ActionTarget, resolve::ResolvedTemplate};

#[derive(Clone, Copy, Debug)]
pub(crate) struct SpawnGraph {
    /// The number of emitters in the longest chain of spawns. Every emitter in or after a cycle adds one.
    pub generations: u32,
    /// Whether births could go on for ever with the effect's own emitters stopped.
    pub endless: bool,
}

impl SpawnGraph {
    pub(super) fn new(templates: &[ResolvedTemplate]) -> Self {
        let mut children =
            vec![Vec::new(); templates.iter().map(|template| template.emitters.len()).sum()];
        let mut spawns_without_parent = false;
        for resolved in templates {
            for emitter in &resolved.emitters {
                let cargo = emitter.authored.carries.iter().flat_map(|cargo| cargo.templates());
                let carried = cargo.flat_map(|name| {
                    templates.iter().filter(move |template| template.authored.name == *name)
                });
                let emitted = emitter.emits.map(|index| &resolved.emitters[index]);
                let descendants = carried.flat_map(|template| &template.emitters).chain(emitted);
                children[emitter.index].extend(descendants.map(|child| child.index));
            }
            for edge in resolved.incoming() {
                let ActionTarget::Spawn(emitter, _) = edge.part else { continue };
                let source = &templates[edge.source];
                let trigger = &source.authored.triggers[edge.trigger];
                spawns_without_parent |= !trigger.when.has_particle() && !source.carried;
                for parent in source
                    .emitters
                    .iter()
                    .filter(|parent| !trigger.except.contains(&parent.authored.name))
                {
                    children[parent.index].push(resolved.emitters[emitter].index);
                }
            }
        }
        // This is a topological sort. Each round removes the emitters that no remaining emitter leads to.
        let mut parent_counts = vec![0; children.len()];
        children.iter().flatten().for_each(|&child| parent_counts[child] += 1);
        let (mut generations, mut left) = (0, children.len());
        let mut roots: Vec<_> = (0..left).filter(|&emitter| parent_counts[emitter] == 0).collect();
        while !roots.is_empty() {
            (generations, left) = (generations + 1, left - roots.len());
            for &child in std::mem::take(&mut roots).iter().flat_map(|&emitter| &children[emitter])
            {
                parent_counts[child] -= 1;
                roots.extend((parent_counts[child] == 0).then_some(child));
            }
        }
        Self { generations: generations + left as u32, endless: spawns_without_parent || left > 0 }
    }
}
