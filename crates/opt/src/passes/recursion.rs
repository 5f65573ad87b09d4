//! Turns a function's last call of itself into a jump, also where the result is only added to or multiplied.
//!
//! The calls that are no longer made are counted, so that a fault still reports them and a recursion that never
//! ends still exhausts the stack. A function that can neither fault nor run for ever needs no count.

use rustc_hash::FxHashMap;
use uplevel_lir::{
    Argument, Base, BinaryOp, BlockId, Bounds, Callee, Check, Comparison, Exit, Frame, Function, FunctionId,
    Local, Op, Operand, Program, Reg, Site, SiteId, Slot, Type, Violation,
};

use super::ssa;
use crate::analysis::calls::mentioned;
use crate::edit::{
    Cursor, append_moves, as_integer, entry, integer, is_pure, move_phi_entries, phi_count, phis, value_from,
};

/// No stack of real frames could be deeper.
const MOST_REPEATS: i64 = 1 << 24;

/// A call whose block then only returns.
struct LastCall {
    block: BlockId,
    position: usize,
    /// What is done to its result first.
    combines: Option<(BinaryOp, Operand)>,
}

pub(crate) fn to_loop(function: &mut Function, id: FunctionId, program: &mut Program) -> bool {
    // An argument may point into the frame, which the next turn would overwrite.
    let has_frame = !function.slots.is_empty()
        || function.ops().any(|op| matches!(op, Op::FrameOf { frame: Frame::Own, .. } | Op::Reserve { .. }));
    let last =
        function.blocks.keys().rev().filter(|_| !has_frame).find_map(|block| last_call(function, id, block));
    let Some(LastCall { block, position, combines }) = last else { return false };
    let (Op::Call(call), site) =
        (function.blocks[block].body[position].op.clone(), function.blocks[block].body[position].site)
    else {
        unreachable!("it is the call")
    };
    let scalars = call
        .arguments
        .iter()
        .filter_map(|argument| if let Argument::Scalar(operand) = argument { Some(*operand) } else { None });
    let moves: Vec<(Reg, Operand)> =
        ssa::arguments(function).zip(call.environment.into_iter().chain(scalars)).collect();
    let needs_count = may_fault(function, id) || !comes_to_an_end(function, &moves);

    // The old entry becomes the head of the loop.
    let head = function.blocks.push(function.blocks[entry()].clone());
    move_phi_entries(function, entry(), head);
    let block = if block == entry() { head } else { block };
    function.blocks[block].body.truncate(position);
    function.blocks[block].exit.op = Exit::Jump(head);
    function.blocks[entry()].body.clear();
    function.blocks[entry()].exit.op = Exit::Jump(head);

    if let Some((op, operand)) = combines {
        accumulate(function, block, op, operand, site);
    }
    if needs_count {
        count_turns(function, id, program, block, site);
    }
    append_moves(function, block, &moves, site);
    ssa::repair(function);
    true
}

fn last_call(function: &Function, id: FunctionId, block: BlockId) -> Option<LastCall> {
    let contents = &function.blocks[block];
    let returned = match &contents.exit.op {
        Exit::Return(result) => *result,
        &Exit::Jump(next) => {
            let next = Some(&function.blocks[next]).filter(|next| phi_count(next) == next.body.len())?;
            let Exit::Return(result) = next.exit.op else { return None };
            let through_phi = phis(next).find(
                |&(reg, _)| matches!(result, Some(Argument::Scalar(value)) if value == Operand::Reg(reg)),
            );
            through_phi.map_or(result, |(_, incoming)| Some(Argument::Scalar(value_from(incoming, block))))
        }
        _ => return None,
    };
    let position = contents.body.iter().rposition(|instruction| matches!(instruction.op, Op::Call(_)))?;
    let Op::Call(call) = &contents.body[position].op else { return None };
    let result = match (call.result, returned) {
        _ if !matches!(call.callee, Callee::Function(callee) if callee == id) => return None,
        (None, None) => None,
        (Some(Local::Reg(reg)), Some(Argument::Scalar(returned))) => Some((Operand::Reg(reg), returned)),
        _ => return None,
    };
    let combines = match (&contents.body[position + 1..], result) {
        ([], _) if result.is_none_or(|(given, returned)| given == returned) => None,
        ([only], Some((given, returned))) => match only.op {
            Op::Binary { op: op @ (BinaryOp::Add | BinaryOp::Multiply), to, left, right }
                if Operand::Reg(to) == returned && (left == given) != (right == given) =>
            {
                Some((op, if left == given { right } else { left }))
            }
            _ => return None,
        },
        _ => return None,
    };
    Some(LastCall { block, position, combines })
}

/// Other than by exhausting the stack.
fn may_fault(function: &Function, id: FunctionId) -> bool {
    !function.ops().all(|op| is_pure(op) || matches!(op, Op::Phi { .. }) || mentioned(op) == Some(id))
}

/// Whether the function starts by testing a parameter against a constant, and the call steps that parameter
/// toward the outcome that returns.
fn comes_to_an_end(function: &Function, moves: &[(Reg, Operand)]) -> bool {
    let Exit::Branch { test, then, otherwise } = function.blocks[entry()].exit.op else { return false };
    let step_of = |&(parameter, argument): &(Reg, Operand)| {
        function.ops().find_map(|op| match *op {
            Op::Binary { op: BinaryOp::Add, to, left, right }
                if Operand::Reg(to) == argument && left == Operand::Reg(parameter) =>
            {
                as_integer(right)
            }
            _ => None,
        })
    };
    let step = moves.iter().find(|&&(parameter, _)| Operand::Reg(parameter) == test.left).and_then(step_of);
    let returns = |block: BlockId| {
        matches!(function.blocks[block].exit.op, Exit::Return(_))
            && function.blocks[block].body.iter().all(|i| !matches!(i.op, Op::Call(_)))
    };
    let stops_if = match (returns(then), returns(otherwise)) {
        (true, _) => test.comparison,
        (_, true) => test.comparison.opposite(),
        _ => return false,
    };
    let is_near_zero = |value: i64| value.unsigned_abs() < 1 << 16;
    match (
        step.filter(|&step| is_near_zero(step)),
        as_integer(test.right).is_some_and(is_near_zero),
        stops_if,
    ) {
        (Some(step), true, Comparison::Less | Comparison::LessOrEqual) => step < 0,
        (Some(step), true, Comparison::Greater | Comparison::GreaterOrEqual) => step > 0,
        _ => false,
    }
}

/// Gathers what each turn would have done to the result, and applies it at every return.
fn accumulate(function: &mut Function, latch: BlockId, op: BinaryOp, operand: Operand, site: SiteId) {
    let ty = function.type_of(operand);
    let total = function.registers.push(ty);
    Cursor { function, block: entry(), site }
        .push(Op::Move { to: total, from: integer(ty, i64::from(op == BinaryOp::Multiply)) });
    Cursor { function, block: latch, site }.push(Op::Binary {
        op,
        to: total,
        left: Operand::Reg(total),
        right: operand,
    });
    for block in function.blocks.keys() {
        if let Exit::Return(Some(Argument::Scalar(result))) = function.blocks[block].exit.op {
            let mut cursor = Cursor { function, block, site };
            let whole = cursor.binary(op, Operand::Reg(total), result);
            cursor.finish(Exit::Return(Some(Argument::Scalar(whole))));
        }
    }
}

fn count_turns(function: &mut Function, id: FunctionId, program: &mut Program, latch: BlockId, site: SiteId) {
    let counter = program.slots.push(Slot::plain(8, Some(Type::I64), Some(id)));
    function.slots.push(counter);
    function.counters.push(counter);
    let (ty, address) = (Type::I64, Base::Slot(counter).into());
    let mut cursor = Cursor { function, block: latch, site };
    let turns = Operand::Reg(cursor.define(ty, |to| Op::Load { to, ty, address }));
    cursor.push(Op::Check(Check {
        value: turns,
        bounds: Bounds::Below(integer(ty, MOST_REPEATS)),
        violation: Violation::Stack,
    }));
    let from = cursor.binary(BinaryOp::Add, turns, integer(ty, 1));
    cursor.push(Op::Store { ty, address, from });

    // All the function's code now runs below the calls that were counted.
    let repeated =
        program.sites.push(Site { caller: None, repeats: Some((site, counter)), ..program.sites[site] });
    let mut below = FxHashMap::default();
    for block in function.blocks.values_mut() {
        for site in
            block.body.iter_mut().map(|instruction| &mut instruction.site).chain([&mut block.exit.site])
        {
            *site = site_below(program, &mut below, *site, repeated);
        }
    }
    Cursor { function, block: entry(), site }.push(Op::Store { ty, address, from: integer(ty, 0) });
}

fn site_below(
    program: &mut Program,
    known: &mut FxHashMap<SiteId, SiteId>,
    id: SiteId,
    repeated: SiteId,
) -> SiteId {
    if let Some(&below) = known.get(&id) {
        return below;
    }
    let site = program.sites[id];
    let caller = Some(site.caller.map_or(repeated, |caller| site_below(program, known, caller, repeated)));
    *known.entry(id).or_insert(program.sites.push(Site { caller, ..site }))
}
