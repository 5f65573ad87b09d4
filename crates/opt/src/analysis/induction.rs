//! The counter of a loop: a variable that goes by equal steps, and whose test decides on another turn.

use uplevel_lir::{BinaryOp, BlockId, Comparison, Exit, Function, Op, Operand, Reg, Type};

use super::graph::Graph;
use super::loops::Loop;
use crate::edit::{phis, value_from};

#[derive(Clone, Copy)]
pub(crate) struct Counter {
    /// The phi of the header.
    pub reg: Reg,
    pub start: Operand,
    /// It and the limit may be anything but the counter; the user must see that they do not change.
    pub step: Operand,
    /// There is another turn if `counter comparison limit`, with the counter as it is after its step, if
    /// `tests_next`, or else before it.
    pub comparison: Comparison,
    pub limit: Operand,
    pub tests_next: bool,
    /// The block that makes the test.
    pub decider: BlockId,
}

impl Counter {
    pub(crate) fn of(function: &Function, graph: &Graph, cycle: &Loop) -> Option<Counter> {
        let ([latch], way_in) = (&cycle.latches[..], cycle.way_in(graph)?) else { return None };
        let decider = match function.blocks[*latch].exit.op {
            Exit::Jump(_) => graph.only_predecessor(*latch)?,
            _ => *latch,
        };
        let test = cycle.staying_test(function, decider)?;
        let sides =
            [(test.left, test.comparison, test.right), (test.right, test.comparison.mirrored(), test.left)];
        phis(&function.blocks[cycle.header]).find_map(|(reg, incoming)| {
            let (now, next) = (Operand::Reg(reg), value_from(incoming, *latch));
            let &(tested, comparison, limit) =
                sides.iter().find(|&&(side, ..)| side == now || side == next)?;
            let mut body =
                cycle.blocks.iter().rev().flat_map(|&block| function.blocks[block].body.iter().rev());
            let step =
                match body.find(|instruction| instruction.op.defined().map(Operand::Reg) == Some(next))?.op {
                    Op::Binary { op: BinaryOp::Add, left, right: step, .. }
                    | Op::Binary { op: BinaryOp::Add, left: step, right: left, .. }
                        if left == now =>
                    {
                        step
                    }
                    _ => return None,
                };
            let is_signed =
                matches!(function.registers[reg], Type::I32 | Type::I64) && !comparison.is_unsigned();
            let start = value_from(incoming, way_in);
            is_signed.then_some(Counter {
                reg,
                start,
                step,
                comparison,
                limit,
                tests_next: tested == next,
                decider,
            })
        })
    }
}
