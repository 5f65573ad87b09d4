//! Natural loops.

use cranelift_entity::SecondaryMap;
use uplevel_lir::{BlockId, Exit, Function, Test};

use super::graph::Graph;

/// Loops nested deeper than this count as part of the one at this depth, which keeps the work linear.
const DEEPEST: usize = 16;
/// Cranelift's optimiser takes time as the square of the depth of loops, for each instruction.
const DEEPEST_WORTH_OPTIMISING: usize = 64;

pub(crate) struct Loop {
    pub header: BlockId,
    /// In order, those of inner loops included.
    pub blocks: Vec<BlockId>,
    /// The blocks that jump back to the header.
    pub latches: Vec<BlockId>,
    /// 1 for a loop that is in no other.
    pub depth: usize,
}

pub(crate) struct Loops {
    /// Inner loops come before those around them.
    pub inner_first: Vec<Loop>,
    pub depths: SecondaryMap<BlockId, usize>,
}

fn backward_jumps(function: &Function) -> usize {
    let mut count = 0;
    for (id, block) in &function.blocks {
        block.exit.op.for_each_target(|target| count += usize::from(target.as_u32() <= id.as_u32()));
    }
    count
}

pub(crate) fn has_loops(function: &Function) -> bool {
    backward_jumps(function) > 0
}

pub(crate) fn is_tangled(function: &Function) -> bool {
    backward_jumps(function) > DEEPEST_WORTH_OPTIMISING
        && Loops::down_to(DEEPEST_WORTH_OPTIMISING + 1, function, &Graph::new(function))
            .depths
            .values()
            .any(|&depth| depth > DEEPEST_WORTH_OPTIMISING)
}

impl Loops {
    pub(crate) fn new(function: &Function, graph: &Graph) -> Loops {
        Loops::down_to(DEEPEST, function, graph)
    }

    fn down_to(deepest: usize, function: &Function, graph: &Graph) -> Loops {
        let mut loops = Vec::new();
        let mut depths: SecondaryMap<BlockId, usize> = SecondaryMap::new();
        let mut last_in: SecondaryMap<BlockId, Option<BlockId>> = SecondaryMap::new();
        for header in function.blocks.keys() {
            let latches: Vec<BlockId> = graph.predecessors[header]
                .iter()
                .copied()
                .filter(|&from| graph.dominates(header, from))
                .collect();
            if latches.is_empty() || depths[header] == deepest {
                continue;
            }
            last_in[header] = Some(header);
            let (mut blocks, mut pending) = (vec![header], latches.clone());
            while let Some(block) = pending.pop() {
                if last_in[block].replace(header) != Some(header) {
                    blocks.push(block);
                    pending.extend(&graph.predecessors[block]);
                }
            }
            blocks.sort_unstable_by_key(|block| block.as_u32());
            blocks.iter().for_each(|&block| depths[block] += 1);
            loops.push(Loop { header, blocks, latches, depth: depths[header] });
        }
        loops.reverse();
        Loops { inner_first: loops, depths }
    }
}

impl Loop {
    pub(crate) fn contains(&self, block: BlockId) -> bool {
        self.blocks.binary_search_by_key(&block.as_u32(), |block| block.as_u32()).is_ok()
    }

    /// The one block outside that leads to the header.
    pub(crate) fn way_in(&self, graph: &Graph) -> Option<BlockId> {
        let mut outside = graph.predecessors[self.header].iter().filter(|from| !self.latches.contains(from));
        outside.next().copied().filter(|_| outside.next().is_none())
    }

    /// The test of integers under which `block` stays in the loop, if it may also leave.
    pub(crate) fn staying_test(&self, function: &Function, block: BlockId) -> Option<Test> {
        let Exit::Branch { test, then, otherwise } = function.blocks[block].exit.op else { return None };
        match (self.contains(then), self.contains(otherwise)) {
            _ if function.type_of(test.left).is_float() => None,
            (true, false) => Some(test),
            (false, true) => Some(Test { comparison: test.comparison.opposite(), ..test }),
            _ => None,
        }
    }
}
