//! The body of a fast loop on vectors, each lane one turn. Floats are never summed across lanes, since that
//! would change their rounding.

use rustc_hash::FxHashMap;
use uplevel_lir::{BinaryOp, Function, Lane, Op, Operand, Reg, Test, Type, UnaryOp};

use super::FastLoop;
use super::survey::{Kind, MemoryAccess, Survey};
use crate::edit::{as_integer, as_reg, integer};

/// So many vectors are done in one turn of the copy.
const VECTORS: u64 = 2;

pub(super) struct Plan {
    /// Of every lane.
    bytes: u64,
    /// The instructions of the body that become vector instructions.
    work: Vec<Op>,
    /// The running totals: each phi, and what one turn adds to it.
    sums: Vec<(Reg, Operand)>,
}

impl Plan {
    pub(super) fn turns(&self) -> u64 {
        VECTORS * 16 / self.bytes
    }

    pub(super) fn of(function: &Function, survey: &Survey) -> Option<Plan> {
        let mut work: Vec<Op> = survey
            .body
            .iter()
            .filter(|(_, kind)| *kind == Kind::Varying)
            .map(|(i, _)| i.op.clone())
            .collect();
        // The old loop makes the last turn, and with it the last store to each variable.
        let is_overwritten = |access: &MemoryAccess| {
            access.is_store
                && access.kind == Kind::Uniform
                && !survey
                    .accesses
                    .iter()
                    .any(|other| other.address != access.address && access.may_change(other))
        };
        work.retain(|op| !matches!(op, Op::Store { address, .. } if survey.accesses.iter().any(|a| a.address == *address && is_overwritten(a))));
        let is_contiguous = |access: &MemoryAccess| {
            access.kind == Kind::Stepping
                && access.address.index.is_some_and(|index| index.stride == access.ty.bytes())
        };
        let meets_other_size = |store: &MemoryAccess| {
            survey.accesses.iter().any(|other| {
                store.may_change(other) && !other.is_hoisted && other.ty.bytes() != store.ty.bytes()
            })
        };
        // The guards would always turn such a loop away, where an unrolled copy can serve.
        let meets_own_object = |store: &MemoryAccess| {
            survey.accesses.iter().any(|other| {
                store.may_change(other)
                    && other.address != store.address
                    && survey.share_object(function, store, other)
            })
        };
        let fits = |access: &MemoryAccess| {
            access.is_hoisted
                || is_overwritten(access)
                || (is_contiguous(access) && !meets_other_size(access) && !meets_own_object(access))
        };
        if as_integer(survey.counter.step) != Some(1) || !survey.accesses.iter().all(fits) {
            return None;
        }

        let mut sums = Vec::new();
        for &(phi, next) in &survey.phis {
            let at = work.iter().position(|op| op.defined().map(Operand::Reg) == Some(next))?;
            let Op::Binary { op: BinaryOp::Add, left, right, .. } = work.remove(at) else { return None };
            sums.push((
                phi,
                if left == Operand::Reg(phi) {
                    right
                } else {
                    Some(left).filter(|_| right == Operand::Reg(phi))?
                },
            ));
        }
        // Every operand must be uniform, or the result of the vector work itself.
        let results: Vec<Reg> = work.iter().filter_map(Op::defined).collect();
        let is_available = |operand: Operand| {
            survey.kind(operand) == Kind::Uniform || as_reg(operand).is_some_and(|reg| results.contains(&reg))
        };
        let mut types: Vec<Type> = sums.iter().map(|&(phi, _)| function.registers[phi]).collect();
        for op in &work {
            let operands = operands(function, op)?;
            let is_fill = matches!(op, Op::Store { from, .. } if survey.kind(*from) == Kind::Uniform);
            types.extend(
                operands
                    .iter()
                    .filter(|_| !is_fill)
                    .map(|&operand| function.type_of(operand))
                    .chain(op.defined().map(|reg| function.registers[reg])),
            );
            operands.iter().all(|&operand| is_available(operand)).then_some(())?;
        }
        let stored = || {
            survey
                .accesses
                .iter()
                .filter(|access| access.is_store && is_contiguous(access))
                .map(|access| access.ty)
        };
        let bytes = types.first().copied().or(stored().next())?.bytes();
        let has_lanes = |ty: Type| Lane::of(ty).is_some() && ty.bytes() == bytes;
        // Only 32-bit lanes are narrowed as they are stored.
        let is_storable = |ty: Type| has_lanes(ty) || (bytes == 4 && ty.bytes() < 4);
        (types.into_iter().all(has_lanes)
            && stored().all(is_storable)
            && sums.iter().all(|&(_, added)| is_available(added)))
        .then_some(Plan { bytes, work, sums })
    }
}

/// The operands of an instruction that has a vector form.
fn operands(function: &Function, op: &Op) -> Option<Vec<Operand>> {
    use BinaryOp::{Add, And, Multiply, Or, Subtract, Xor};
    match *op {
        Op::Load { .. } => Some(Vec::new()),
        Op::Store { from, .. } => Some(vec![from]),
        Op::Unary {
            op: UnaryOp::Negate | UnaryOp::Complement | UnaryOp::Absolute | UnaryOp::SquareRoot,
            from,
            ..
        } => Some(vec![from]),
        Op::Binary { op, left, right, to } => {
            let is_quick = op.is_float()
                || matches!(op, Add | Subtract | And | Or | Xor)
                || (op == Multiply && function.registers[to] == Type::I32);
            is_quick.then(|| vec![left, right])
        }
        Op::Compare { test, .. } => Some(vec![test.left, test.right]),
        Op::Select { test, then, otherwise, .. } => Some(vec![test.left, test.right, then, otherwise]),
        _ => None,
    }
}

fn vector_of(scalar: Type) -> Type {
    Type::Vector(Lane::of(scalar).expect("the plan has only types with lanes"))
}

fn splat(copy: &mut FastLoop, operand: Operand, scalar: Type) -> Operand {
    let from = as_reg(operand).and_then(|reg| copy.uniform.get(&reg).copied()).unwrap_or(operand);
    Operand::Reg(copy.cursor.define(vector_of(scalar), |to| Op::Splat { to, from }))
}

pub(super) fn emit(copy: &mut FastLoop, plan: &Plan, stop: Operand) {
    let lanes = 16 / plan.bytes;
    let start_total = |&(phi, _): &(Reg, Operand)| {
        let ty = copy.cursor.function.registers[phi];
        copy.cursor.define(vector_of(ty), |to| Op::Splat { to, from: integer(ty, 0) })
    };
    let totals: Vec<Reg> = plan.sums.iter().map(start_total).collect();
    copy.repeat(plan.turns(), stop, |copy| {
        for turn in (0..VECTORS).map(|vector| vector * lanes) {
            let mut vectors: FxHashMap<Reg, Reg> = FxHashMap::default();
            for op in &plan.work {
                widen(copy, op.clone(), turn, plan.bytes, &mut vectors);
            }
            for (&(_, added), &total) in plan.sums.iter().zip(&totals) {
                let right = vector(copy, added, &vectors);
                copy.cursor.push(Op::Binary {
                    op: BinaryOp::Add,
                    to: total,
                    left: Operand::Reg(total),
                    right,
                });
            }
        }
    });
    for (&(phi, _), &from) in plan.sums.iter().zip(&totals) {
        let to = copy.carried[&phi];
        for lane in 0..lanes as u8 {
            let right =
                Operand::Reg(copy.cursor.define(copy.cursor.function.registers[phi], |to| Op::Lane {
                    to,
                    from,
                    lane,
                }));
            copy.cursor.push(Op::Binary { op: BinaryOp::Add, to, left: Operand::Reg(to), right });
        }
    }
}

fn vector(copy: &mut FastLoop, operand: Operand, vectors: &FxHashMap<Reg, Reg>) -> Operand {
    match as_reg(operand).and_then(|reg| vectors.get(&reg)) {
        Some(&vector) => Operand::Reg(vector),
        None => splat(copy, operand, copy.cursor.function.type_of(operand)),
    }
}

fn widen(copy: &mut FastLoop, mut op: Op, turn: u64, lane_bytes: u64, vectors: &mut FxHashMap<Reg, Reg>) {
    match &mut op {
        Op::Load { address, .. } => *address = copy.address(*address, turn),
        Op::Store { ty, address, from } => {
            *address = copy.address(*address, turn);
            *from = if lane_bytes < 4 { splat(copy, *from, *ty) } else { vector(copy, *from, vectors) };
        }
        Op::Unary { from, .. } => *from = vector(copy, *from, vectors),
        Op::Binary { left, right, .. } | Op::Compare { test: Test { left, right, .. }, .. } => {
            [left, right].into_iter().for_each(|operand| *operand = vector(copy, *operand, vectors));
        }
        Op::Select { test, then, otherwise, .. } => {
            [&mut test.left, &mut test.right, then, otherwise]
                .into_iter()
                .for_each(|operand| *operand = vector(copy, *operand, vectors));
        }
        _ => unreachable!("the plan has only these"),
    }
    if let Some(result) = op.result_mut() {
        let registers = &mut copy.cursor.function.registers;
        let wide = registers.push(vector_of(registers[*result]));
        vectors.insert(std::mem::replace(result, wide), wide);
    }
    copy.cursor.push(op);
}
