//! Checks that floats are finite, made several at a time.
//!
//! A check may wait while nothing happens that could be seen once the program has stopped. One test then vouches
//! for all that wait. If it fails, they are made in their order, so the fault is the same as without waiting.

use std::collections::VecDeque;

use cranelift_codegen::ir::{InstBuilder, types};
use uplevel_lir::{BinaryOp, Bounds, Check, Op, Operand, Reg, SiteId};

use super::Translator;

/// Each keeps its value in a register.
const MOST_WAITING: usize = 8;

pub(super) struct Waiting {
    check: Check,
    site: SiteId,
    /// Registers that are finite only if the value is. `None` once a later check covers one of them.
    witnesses: Option<Vec<Operand>>,
}

impl Translator<'_> {
    /// Whether `op` is a check that now waits. For any other, makes the checks that must come before it.
    pub(super) fn put_off(&mut self, op: &Op, site: SiteId) -> bool {
        use BinaryOp::{AddFloat, MultiplyFloat, SubtractFloat};
        match *op {
            Op::Check(check @ Check { bounds: Bounds::Finite, value, .. }) => {
                let differs = |first: &Waiting| {
                    self.function.type_of(first.check.value) != self.function.type_of(value)
                };
                if self.waiting.len() == MOST_WAITING || self.waiting.first().is_some_and(differs) {
                    self.make_waiting_checks();
                }
                for earlier in &mut self.waiting {
                    earlier.witnesses.take_if(|witnesses| witnesses.contains(&value));
                }
                self.waiting.push(Waiting { check, site, witnesses: Some(vec![value]) });
                return true;
            }
            Op::Binary { op: AddFloat | SubtractFloat | MultiplyFloat, to, left, right } => {
                self.pass_on([left, right], to)
            }
            Op::Binary { op, .. } if !op.divides_integers() => {}
            Op::Unary { .. } | Op::Select { .. } | Op::Compare { .. } | Op::AddressOf { .. } => {}
            Op::Load { .. } | Op::Store { .. } | Op::Statement => {}
            _ => self.make_waiting_checks(),
        }
        false
    }

    fn pass_on(&mut self, operands: [Operand; 2], result: Reg) {
        for witnesses in self.waiting.iter_mut().filter_map(|waiting| waiting.witnesses.as_mut()) {
            if operands.iter().any(|operand| witnesses.contains(operand)) {
                witnesses.push(Operand::Reg(result));
            }
        }
    }

    pub(super) fn make_waiting_checks(&mut self) {
        let waiting = std::mem::take(&mut self.waiting);
        let one_by_one = |translator: &mut Self| {
            for Waiting { check, site, .. } in &waiting {
                translator.attribute_to(*site);
                translator.check(check);
            }
        };
        if waiting.len() < 2 {
            return one_by_one(self);
        }
        let uncovered = waiting.iter().filter(|waiting| waiting.witnesses.is_some());
        let mut sums: VecDeque<_> = uncovered.map(|waiting| self.operand(waiting.check.value)).collect();
        // In pairs, so that the test waits for few additions.
        while sums.len() > 1 {
            let sum = self.builder.ins().fadd(sums[0], sums[1]);
            sums.drain(..2);
            sums.push_back(sum);
        }
        let holds = self.is_finite(sums[0]);
        let nothing = self.integer(0);
        self.choose(
            holds,
            types::I64,
            |_| nothing,
            |translator| {
                one_by_one(translator);
                nothing
            },
        );
    }
}
