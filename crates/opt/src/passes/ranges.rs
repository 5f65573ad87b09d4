//! Works out an interval for each integer, from how it is computed and what has been tested. Checks and branches
//! that the intervals decide are removed, and signed division of what cannot be negative becomes unsigned.

use cranelift_entity::SecondaryMap;
use uplevel_lir::{
    BinaryOp, BlockId, Bounds, Comparison, Exit, Function, Op, Operand, Reg, Test, Type, UnaryOp,
};

use super::tidy;
use crate::analysis::effects::is_length;
use crate::analysis::graph::Graph;
use crate::analysis::induction::Counter;
use crate::analysis::loops::Loops;
use crate::edit::{as_integer, as_reg};

/// Only the latest facts about a register are looked at, which keeps the work linear.
const MOST_FACTS: usize = 8;

/// Both ends included, and wide enough that no sum or product of two overflows.
#[derive(Clone, Copy, PartialEq)]
struct Range(i128, i128);

impl Range {
    fn of(ty: Type) -> Range {
        let bits = 8 * ty.bytes() as u32;
        match ty {
            Type::U8 | Type::U16 => Range(0, (1 << bits) - 1),
            _ => Range(-(1 << (bits.min(64) - 1)), (1 << (bits.min(64) - 1)) - 1),
        }
    }

    fn within(self, outer: Range) -> bool {
        outer.0 <= self.0 && self.1 <= outer.1
    }

    fn meet(self, other: Range) -> Range {
        Range(self.0.max(other.0), self.1.min(other.1))
    }

    fn join(self, other: Range) -> Range {
        Range(self.0.min(other.0), self.1.max(other.1))
    }

    /// The part of this range that compares so with some value of `other`.
    fn given(self, comparison: Comparison, other: Range) -> Range {
        let is_natural = other.0 >= 0;
        match comparison {
            Comparison::Equal => self.meet(other),
            Comparison::Less => Range(self.0, self.1.min(other.1 - 1)),
            Comparison::LessOrEqual => Range(self.0, self.1.min(other.1)),
            Comparison::Greater => Range(self.0.max(other.0 + 1), self.1),
            Comparison::GreaterOrEqual => Range(self.0.max(other.0), self.1),
            Comparison::Below if is_natural => self.meet(Range(0, other.1 - 1)),
            Comparison::BelowOrEqual if is_natural => self.meet(Range(0, other.1)),
            Comparison::NotEqual if other == Range(self.0, self.0) => Range(self.0 + 1, self.1),
            _ => self,
        }
    }

    fn is_empty(self) -> bool {
        self.0 > self.1
    }
}

struct Ranges<'a> {
    function: &'a Function,
    graph: &'a Graph,
    /// What holds of a register in all that each block dominates. A check adds its fact as it is passed.
    facts: SecondaryMap<Reg, Vec<(BlockId, Range)>>,
}

pub(crate) fn use_ranges(function: &mut Function) -> bool {
    let graph = Graph::new(function);
    let mut counters: SecondaryMap<Reg, Option<Counter>> = SecondaryMap::new();
    for counter in Loops::new(function, &graph)
        .inner_first
        .iter()
        .filter_map(|cycle| Counter::of(function, &graph, cycle))
    {
        counters[counter.reg] = Some(counter);
    }
    let mut blocks = std::mem::take(&mut function.blocks);
    let mut ranges = Ranges { function, graph: &graph, facts: SecondaryMap::new() };
    let mut changed = false;
    for id in blocks.keys() {
        if let Some(from) = graph.only_predecessor(id)
            && let Exit::Branch { test, then, otherwise } = blocks[from].exit.op
            && then != otherwise
        {
            ranges.assume(
                if id == then { test } else { Test { comparison: test.comparison.opposite(), ..test } },
                id,
            );
        }
        let block = &mut blocks[id];
        block.body.retain_mut(|instruction| {
            if let Op::Check(check) = instruction.op {
                let passes = ranges.check(check.value, check.bounds, id);
                changed |= passes;
                return !passes;
            }
            changed |= ranges.cheapen(&mut instruction.op, id);
            if let Some(reg) = instruction.op.defined().filter(|&reg| ranges.is_integer(Operand::Reg(reg))) {
                let range = counters[reg]
                    .and_then(|counter| ranges.of_counter(counter, id))
                    .or_else(|| ranges.of_result(&instruction.op, id));
                ranges.facts[reg].extend(
                    range
                        .filter(|range| range.within(Range::of(function.registers[reg])))
                        .map(|range| (id, range)),
                );
            }
            true
        });
        if let Exit::Branch { test, then, otherwise } = block.exit.op
            && let Some(holds) = ranges.outcome(test, id)
        {
            (block.exit.op, changed) = (Exit::Jump(if holds { then } else { otherwise }), true);
        }
    }
    function.blocks = blocks;
    if changed {
        tidy::renumber(function);
    }
    changed
}

impl Ranges<'_> {
    fn is_integer(&self, operand: Operand) -> bool {
        matches!(self.function.type_of(operand), Type::I32 | Type::I64)
    }

    fn range(&self, operand: Operand, block: BlockId) -> Range {
        let Operand::Reg(reg) = operand else {
            return as_integer(operand)
                .map_or(Range::of(Type::I64), |value| Range(value.into(), value.into()));
        };
        let facts = &self.facts[reg];
        let relevant = facts.first().into_iter().chain(facts.iter().rev().take(MOST_FACTS));
        let holding = relevant.filter(|&&(since, _)| self.graph.dominates(since, block));
        // Facts that contradict each other belong to code that never runs.
        let narrow = |range: Range, &(_, fact): &(BlockId, Range)| {
            Some(range.meet(fact)).filter(|both| !both.is_empty()).unwrap_or(range)
        };
        holding.fold(Range::of(self.function.registers[reg]), narrow)
    }

    fn assume(&mut self, Test { comparison, left, right }: Test, block: BlockId) {
        for (value, comparison, other) in [(left, comparison, right), (right, comparison.mirrored(), left)] {
            if let Some(reg) = as_reg(value).filter(|_| self.is_integer(value)) {
                let (known, other) = (self.range(value, block), self.range(other, block));
                let narrowed = known.given(comparison, other);
                self.facts[reg]
                    .extend((narrowed != known && !narrowed.is_empty()).then_some((block, narrowed)));
            }
        }
    }

    fn outcome(&self, Test { comparison, left, right }: Test, block: BlockId) -> Option<bool> {
        let (a, b) = (self.range(left, block), self.range(right, block));
        let never = |comparison: Comparison| {
            let signed = match comparison {
                Comparison::Above if a.0 >= 0 && b.0 >= 0 => Comparison::Greater,
                Comparison::AboveOrEqual if a.0 >= 0 && b.0 >= 0 => Comparison::GreaterOrEqual,
                _ => comparison,
            };
            self.is_integer(left) && a.given(signed, b).is_empty()
        };
        never(comparison).then_some(false).or_else(|| never(comparison.opposite()).then_some(true))
    }

    /// Returns whether the check must pass, and notes that it has.
    fn check(&mut self, value: Operand, bounds: Bounds, block: BlockId) -> bool {
        let against = |comparison, right| Some(Test { comparison, left: value, right });
        let tests = match bounds {
            Bounds::NonZero => {
                [against(Comparison::NotEqual, Operand::Constant(self.function.type_of(value), 0)), None]
            }
            Bounds::Below(limit) => [against(Comparison::Below, limit), None],
            Bounds::Between(low, high) => {
                [against(Comparison::GreaterOrEqual, low), against(Comparison::LessOrEqual, high)]
            }
            Bounds::Finite => return false,
        };
        let passes = tests.into_iter().flatten().all(|test| self.outcome(test, block) == Some(true));
        tests.into_iter().flatten().for_each(|test| self.assume(test, block));
        passes
    }

    /// A limit that the loop changes has no facts yet, and so counts as anything.
    fn of_counter(&self, counter: Counter, header: BlockId) -> Option<Range> {
        let step = i128::from(as_integer(counter.step)?);
        let (start, whole) =
            (self.range(counter.start, header), Range::of(self.function.registers[counter.reg]));
        let tested = whole.given(counter.comparison, self.range(counter.limit, header));
        let later = if counter.tests_next { tested } else { Range(tested.0 + step, tested.1 + step) };
        let range = if step > 0 {
            Range(start.0, start.1.max(later.1))
        } else {
            Range(start.0.min(later.0), start.1)
        };
        // The counter goes one way only if no step that is tested can wrap round.
        let stepped = if counter.tests_next { Range(range.0 + step, range.1 + step) } else { range };
        (range.within(whole) && stepped.within(whole)).then_some(range)
    }

    /// The exact range of a result, which the user must see to fit the type.
    fn of_result(&self, op: &Op, block: BlockId) -> Option<Range> {
        let range = |operand: Operand| self.is_integer(operand).then(|| self.range(operand, block));
        match *op {
            Op::Move { from, .. } | Op::Unary { op: UnaryOp::Convert, from, .. } => range(from),
            Op::Unary { op: UnaryOp::ConvertUnsigned, from, .. } => range(from)
                .filter(|range| range.0 >= 0)
                .or_else(|| (self.function.type_of(from) == Type::I32).then_some(Range(0, u32::MAX.into()))),
            Op::Unary { op: UnaryOp::Narrow(ty), .. } => Some(Range::of(ty)),
            Op::Load { ref address, .. } if is_length(self.function, address) => {
                Some(Range(0, i32::MAX.into()))
            }
            Op::Load { ty, .. } if ty.bytes() < 4 => Some(Range::of(ty)),
            Op::Compare { .. } => Some(Range(0, 1)),
            Op::Select { then, otherwise, .. } => Some(range(then)?.join(range(otherwise)?)),
            // What comes round a loop has no facts yet, and counts as anything.
            Op::Phi { ref incoming, .. } => {
                incoming.iter().map(|&(from, value)| self.range(value, from)).reduce(Range::join)
            }
            Op::Binary { op, left, right, .. } => binary(op, range(left)?, range(right)?),
            _ => None,
        }
    }

    fn cheapen(&self, op: &mut Op, block: BlockId) -> bool {
        let is_natural = |operand: Operand| self.is_integer(operand) && self.range(operand, block).0 >= 0;
        match op {
            Op::Binary { op: op @ (BinaryOp::Divide | BinaryOp::Remainder), left, right, .. }
                if is_natural(*left) && is_natural(*right) =>
            {
                *op = if *op == BinaryOp::Divide {
                    BinaryOp::DivideUnsigned
                } else {
                    BinaryOp::RemainderUnsigned
                };
            }
            &mut Op::Unary { op: UnaryOp::Narrow(ty), to, from }
                if self.range(from, block).within(Range::of(ty)) =>
            {
                *op = Op::Move { to, from }
            }
            _ => return false,
        }
        true
    }
}

fn binary(op: BinaryOp, a: Range, b: Range) -> Option<Range> {
    let corners = |op: fn(i128, i128) -> i128| {
        [op(a.0, b.0), op(a.0, b.1), op(a.1, b.0), op(a.1, b.1)]
            .map(|value| Range(value, value))
            .into_iter()
            .reduce(Range::join)
    };
    match op {
        BinaryOp::Add => corners(|a, b| a + b),
        BinaryOp::Subtract => corners(|a, b| a - b),
        BinaryOp::Multiply => corners(|a, b| a * b),
        BinaryOp::Divide if b.0 > 0 => corners(|a, b| a / b),
        BinaryOp::DivideUnsigned if a.0 >= 0 && b.0 > 0 => corners(|a, b| a / b),
        BinaryOp::Remainder if b.0 > 0 => Some(Range(a.0.min(0).max(1 - b.1), a.1.max(0).min(b.1 - 1))),
        BinaryOp::RemainderUnsigned if b.0 >= 0 => Some(Range(0, (b.1 - 1).max(0))),
        BinaryOp::And if b.0 >= 0 => Some(Range(0, b.1)),
        BinaryOp::ShiftRight | BinaryOp::ShiftRightUnsigned if a.0 >= 0 && b.within(Range(0, 31)) => {
            corners(|a, b| a >> b)
        }
        _ => None,
    }
}
