//! Predecessors and dominators, for a function whose blocks are in reverse postorder.

use cranelift_entity::SecondaryMap;
use uplevel_lir::{BlockId, Function};

use crate::edit::entry;

pub(crate) struct Graph {
    /// In order, without repeats.
    pub predecessors: SecondaryMap<BlockId, Vec<BlockId>>,
    parents: Vec<u32>,
    /// Each block's subtree of the dominator tree, as a stretch of preorder numbers.
    subtrees: Vec<(u32, u32)>,
}

pub(crate) fn predecessors(function: &Function) -> SecondaryMap<BlockId, Vec<BlockId>> {
    let mut predecessors: SecondaryMap<BlockId, Vec<BlockId>> =
        SecondaryMap::with_capacity(function.blocks.len());
    for (id, block) in &function.blocks {
        block.exit.op.for_each_target(|target| {
            if predecessors[target].last() != Some(&id) {
                predecessors[target].push(id);
            }
        });
    }
    predecessors
}

impl Graph {
    /// By the iteration of Cooper, Harvey and Kennedy.
    pub(crate) fn new(function: &Function) -> Graph {
        const UNKNOWN: u32 = u32::MAX;
        let predecessors = predecessors(function);
        let mut parents = vec![UNKNOWN; function.blocks.len()];
        parents[0] = 0;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for block in function.blocks.keys().skip(1) {
                let known = predecessors[block]
                    .iter()
                    .map(|from| from.as_u32())
                    .filter(|&from| parents[from as usize] != UNKNOWN);
                // From the latest, so that a long chain of branches to one block is climbed only once.
                let parent = known.rev().reduce(|mut a, mut b| {
                    while a != b {
                        if a > b { a = parents[a as usize] } else { b = parents[b as usize] }
                    }
                    a
                });
                let parent = parent.expect("in reverse postorder a block follows one of its predecessors");
                changed |= std::mem::replace(&mut parents[block.as_u32() as usize], parent) != parent;
            }
        }

        let mut sizes = vec![1; parents.len()];
        for block in (1..parents.len()).rev() {
            sizes[parents[block] as usize] += sizes[block];
        }
        let mut subtrees = vec![(0, sizes[0]); parents.len()];
        let mut next_free = vec![1; parents.len()];
        for block in 1..parents.len() {
            let start = next_free[parents[block] as usize];
            next_free[parents[block] as usize] += sizes[block];
            (subtrees[block], next_free[block]) = ((start, start + sizes[block]), start + 1);
        }
        Graph { predecessors, parents, subtrees }
    }

    /// A block dominates itself.
    pub(crate) fn dominates(&self, outer: BlockId, inner: BlockId) -> bool {
        let (start, end) = self.subtrees[outer.as_u32() as usize];
        (start..end).contains(&self.subtrees[inner.as_u32() as usize].0)
    }

    pub(crate) fn parent(&self, block: BlockId) -> Option<BlockId> {
        (block != entry()).then(|| BlockId::from_u32(self.parents[block.as_u32() as usize]))
    }

    /// Each block before those that it dominates, and those all together.
    pub(crate) fn preorder(&self) -> Vec<BlockId> {
        let mut order = vec![entry(); self.parents.len()];
        for (&(start, _), block) in self.subtrees.iter().zip(0..) {
            order[start as usize] = BlockId::from_u32(block);
        }
        order
    }

    pub(crate) fn only_predecessor(&self, block: BlockId) -> Option<BlockId> {
        if let [only] = self.predecessors[block][..] { Some(only) } else { None }
    }
}
