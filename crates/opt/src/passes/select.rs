//! Replaces a branch round a little arithmetic by a selection, which cannot be mispredicted and leaves a loop
//! in one piece.

use uplevel_lir::{BinaryOp, BlockId, Exit, Function, Instruction, Op, Operand, Reg, Test};

use super::tidy;
use crate::analysis::graph::predecessors;
use crate::edit::{Cursor, integer, is_pure, phi_count, phis, phis_mut, value_from};

const MOST_WORK: usize = 3;
const MOST_SELECTIONS: usize = 2;

pub(crate) fn replace_branches(function: &mut Function) -> bool {
    let sources = predecessors(function);
    let mut changed = false;
    for id in function.blocks.keys().rev() {
        let Exit::Branch { test, then, otherwise } = function.blocks[id].exit.op else { continue };
        // Where each way leads, and the block from which it gets there.
        let way = |arm: BlockId| match function.blocks[arm].exit.op {
            Exit::Jump(join) if sources[arm] == [id] && phi_count(&function.blocks[arm]) == 0 => (join, arm),
            _ => (arm, id),
        };
        let ((join, first), (other_join, second)) = (way(then), way(otherwise));
        let arms = [first, second].into_iter().filter(|&arm| arm != id);
        let work: Vec<Instruction<Op>> =
            arms.flat_map(|arm| function.blocks[arm].body.iter().take(MOST_WORK + 1)).cloned().collect();
        if join != other_join
            || first == second
            || work.len() > MOST_WORK
            || !work.iter().all(|instruction| is_cheap(&instruction.op))
        {
            continue;
        }
        let choices: Vec<_> = phis(&function.blocks[join])
            .map(|(reg, incoming)| (reg, value_from(incoming, first), value_from(incoming, second)))
            .collect();
        let differing = || choices.iter().filter(|(_, then, otherwise)| then != otherwise);
        if differing().count() > MOST_SELECTIONS
            || differing().any(|&(reg, ..)| function.registers[reg].is_float())
        {
            continue;
        }

        let mut cursor = Cursor { site: function.blocks[id].exit.site, function, block: id };
        cursor.function.blocks[id].body.extend_from_slice(&work);
        let chosen: Vec<Operand> = choices
            .iter()
            .map(|&(reg, then, otherwise)| choose(&mut cursor, &work, reg, test, [then, otherwise]))
            .collect();
        cursor.finish(Exit::Jump(join));
        for ((_, incoming), value) in phis_mut(&mut function.blocks[join]).zip(chosen) {
            incoming.retain(|&(from, _)| from != first && from != second);
            incoming.push((id, value));
        }
        changed = true;
    }
    if changed {
        tidy::renumber(function);
    }
    changed
}

fn is_cheap(op: &Op) -> bool {
    is_pure(op) && !matches!(op, Op::Binary { op, .. } if op.divides_integers() || op.is_float())
}

/// A sum that is made only on one way becomes the sum with a chosen amount, so that a running total does not
/// wait for the selection.
fn choose(
    cursor: &mut Cursor,
    work: &[Instruction<Op>],
    phi: Reg,
    test: Test,
    values: [Operand; 2],
) -> Operand {
    let ty = cursor.function.registers[phi];
    let mut select = |[then, otherwise]: [Operand; 2]| {
        Operand::Reg(cursor.define(ty, |to| Op::Select { to, test, then, otherwise }))
    };
    let added = [0, 1].into_iter().find_map(|way| {
        work.iter().find_map(|instruction| match instruction.op {
            Op::Binary { op: BinaryOp::Add, to, left, right }
                if Operand::Reg(to) == values[way] && left == values[1 - way] =>
            {
                Some((way, right))
            }
            _ => None,
        })
    });
    let Some((way, amount)) = added else { return select(values) };
    let amount = select(std::array::from_fn(|at| if at == way { amount } else { integer(ty, 0) }));
    cursor.binary(BinaryOp::Add, values[1 - way], amount)
}
