//! Where a block only branches on a phi, the predecessors that give it a constant go straight to the outcome.
//! That is what becomes of an inlined function that returns true or false.

use uplevel_lir::{BlockId, Exit, Function, Operand};

use super::ssa;
use crate::edit::{add_block, append_phi_moves, copy_phi_entries, phi_count, phis};

pub(crate) fn thread_jumps(function: &mut Function) -> bool {
    let count = function.blocks.len();
    for id in function.blocks.keys() {
        let block = &function.blocks[id];
        let Exit::Branch { test, then, otherwise } = block.exit.op else { continue };
        let Operand::Constant(ty, right) = test.right else { continue };
        let Some((_, incoming)) = phis(block).find(|&(reg, _)| Operand::Reg(reg) == test.left) else {
            continue;
        };
        // Going past the header of a loop would give the loop a second way in.
        if phi_count(block) < block.body.len()
            || incoming.iter().any(|(from, _)| from.as_u32() >= id.as_u32())
        {
            continue;
        }
        let site = block.exit.site;
        let constant = |&(from, value): &(BlockId, Operand)| match value {
            Operand::Constant(_, left) => Some((from, left)),
            Operand::Reg(_) => None,
        };
        for (from, left) in incoming.iter().filter_map(constant).collect::<Vec<_>>() {
            let target = if test.comparison.holds(ty, left, right) { then } else { otherwise };
            let shortcut = add_block(function, Exit::Jump(target), site);
            append_phi_moves(function, id, from, shortcut);
            copy_phi_entries(function, id, shortcut);
            function.blocks[from].exit.op.retarget(|old| if old == id { shortcut } else { old });
        }
    }
    let changed = function.blocks.len() > count;
    if changed {
        ssa::repair(function);
    }
    changed
}
