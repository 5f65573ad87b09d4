//! What optimised code promises besides the IR's own rules: blocks are in reverse postorder, each register has
//! one definition that dominates its uses, and phis stand first and have one value for each predecessor.

use cranelift_entity::SecondaryMap;
use uplevel_lir::{BlockId, Function, Op, Reg};

use crate::analysis::graph::Graph;
use crate::edit::{as_reg, entry, phi_count};
use crate::passes::ssa::arguments;

pub(crate) fn verify(function: &Function) -> Result<(), String> {
    let graph = Graph::new(function);
    let mut defined_in: SecondaryMap<Reg, Option<BlockId>> = SecondaryMap::new();
    arguments(function).for_each(|reg| defined_in[reg] = Some(entry()));
    let reaches = |defined_in: &SecondaryMap<Reg, Option<BlockId>>, reg: Reg, block: BlockId| {
        defined_in[reg].is_some_and(|home| graph.dominates(home, block))
    };
    for (id, block) in &function.blocks {
        let mut holds = (id == entry()) == graph.predecessors[id].is_empty();
        for (at, instruction) in block.body.iter().enumerate() {
            match &instruction.op {
                Op::Phi { incoming, .. } => {
                    let mut sources: Vec<BlockId> = incoming.iter().map(|&(from, _)| from).collect();
                    sources.sort_unstable_by_key(|from| from.as_u32());
                    holds &= at < phi_count(block) && sources == graph.predecessors[id];
                }
                op => op.for_each_use(|reg| holds &= reaches(&defined_in, reg, id)),
            }
            if let Some(reg) = instruction.op.defined() {
                holds &= defined_in[reg].replace(id).is_none();
            }
            if !holds {
                return Err(format!("{id}: {}", instruction.op));
            }
        }
        block.exit.op.for_each_use(|reg| holds &= reaches(&defined_in, reg, id));
        if !holds {
            return Err(format!("{id}: {}", block.exit.op));
        }
    }
    let mut incoming =
        function.blocks.values().flat_map(crate::edit::phis).flat_map(|(_, incoming)| incoming);
    match incoming.find(|&&(from, value)| as_reg(value).is_some_and(|reg| !reaches(&defined_in, reg, from))) {
        Some((from, value)) => Err(format!("{value} does not reach the end of {from}")),
        None => Ok(()),
    }
}
