//! The tests in front of a fast loop. All counting is done in 64 bits, on values far from overflowing.

use rustc_hash::FxHashMap;
use uplevel_lir::{
    Address, Base, BinaryOp, Bounds, Check, Comparison, Exit, Op, Operand, Reg, Test, Type, UseMut,
};

use super::FastLoop;
use super::survey::{Kind, MemoryAccess};
use crate::edit::{integer, substitute};

const LARGEST_COUNT: i64 = 1 << 40;
const LARGEST_STEP: i64 = 1 << 24;

type Values = FxHashMap<Reg, Operand>;

fn wide(value: i64) -> Operand {
    integer(Type::I64, value)
}

fn value_in(values: &Values, mut operand: Operand) -> Operand {
    substitute(UseMut::Operand(&mut operand), &|reg| values.get(&reg).copied());
    operand
}

impl FastLoop<'_> {
    fn require(&mut self, comparison: Comparison, left: Operand, right: Operand) {
        let (test, otherwise) = (Test { comparison, left, right }, self.rejoin);
        self.cursor.continue_after(|then| Exit::Branch { test, then, otherwise });
    }

    fn require_between(&mut self, value: Operand, low: i64, high: i64) {
        let above = self.cursor.binary(BinaryOp::Subtract, value, wide(low));
        self.require(Comparison::BelowOrEqual, above, wide(high - low));
    }

    /// An integer as an `I64` that is far from overflowing.
    fn bounded(&mut self, value: Operand) -> Operand {
        if self.cursor.function.type_of(value) == Type::I64 {
            self.require_between(value, -LARGEST_COUNT, LARGEST_COUNT);
        }
        self.convert(value, Type::I64)
    }

    /// Sets up the uniform values and the positions. Returns the counter's last value from which the copy may
    /// make `turns` more turns.
    pub(super) fn guard(&mut self, turns: u64, is_vectorised: bool) -> Operand {
        let (survey, counter) = (self.survey, self.survey.counter);
        let mut uniform = Values::default();
        self.evaluate(Kind::Uniform, &mut uniform);
        self.step = self.convert(value_in(&uniform, counter.step), Type::I64);
        let (low, high) = if survey.is_upward { (1, LARGEST_STEP) } else { (-LARGEST_STEP, -1) };
        self.require_between(self.step, low, high);

        // No turn is made with the counter beyond `last`.
        let first = self.bounded(counter.start);
        let limit = self.bounded(value_in(&uniform, counter.limit));
        let includes_limit =
            matches!(counter.comparison, Comparison::LessOrEqual | Comparison::GreaterOrEqual);
        let mut last = self.cursor.binary(
            BinaryOp::Subtract,
            limit,
            wide(if includes_limit { 0 } else { low.signum() }),
        );
        if !counter.tests_next {
            last = self.cursor.binary(BinaryOp::Add, last, self.step);
        }
        let distance = self.steps(turns);
        let stop = self.cursor.binary(BinaryOp::Subtract, last, distance);
        self.require(
            if survey.is_upward { Comparison::LessOrEqual } else { Comparison::GreaterOrEqual },
            first,
            stop,
        );

        let ty = self.cursor.function.registers[counter.reg];
        let [at_first, at_last] = [first, last].map(|count| {
            let mut values = uniform.clone();
            values.insert(counter.reg, self.convert(count, ty));
            self.evaluate(Kind::Stepping, &mut values);
            values
        });
        self.uniform = uniform;
        let span = self.cursor.binary(BinaryOp::Subtract, last, first);
        let stepping = survey
            .body
            .iter()
            .filter(|(_, kind)| *kind == Kind::Stepping)
            .filter_map(|(instruction, _)| instruction.op.defined());
        for reg in std::iter::once(counter.reg).chain(stepping) {
            // A value that goes as far as the counter does has not wrapped round on the way.
            let [from, to] = [&at_first, &at_last].map(|values| self.convert(values[&reg], Type::I64));
            if self.is_needed_exactly(reg) {
                let own_span = self.cursor.binary(BinaryOp::Subtract, to, from);
                self.require(Comparison::Equal, own_span, span);
            }
            self.positions.push((reg, self.cursor.define(Type::I64, |to| Op::Move { to, from })));
        }
        self.keep_apart([&at_first, &at_last], is_vectorised.then_some(turns));
        stop
    }

    /// Whether anything but the loop's own stepping reads it.
    fn is_needed_exactly(&self, reg: Reg) -> bool {
        let mut is_read = reg == self.survey.counter.reg
            || self.survey.phis.iter().any(|&(_, next)| next == Operand::Reg(reg));
        self.survey
            .body
            .iter()
            .for_each(|(instruction, _)| instruction.op.for_each_use(|used| is_read |= used == reg));
        is_read
    }

    /// Copies the instructions of one kind, with guards for their checks.
    fn evaluate(&mut self, kind: Kind, values: &mut Values) {
        for (instruction, _) in self.survey.body.iter().filter(|(_, own)| *own == kind) {
            let Op::Check(Check { value, bounds, .. }) = instruction.op else {
                self.guard_against_trap(&instruction.op, values);
                self.copy(instruction, values);
                continue;
            };
            let value = value_in(values, value);
            let zero = Operand::Constant(self.cursor.function.type_of(value), 0);
            match bounds {
                Bounds::NonZero => self.require(Comparison::NotEqual, value, zero),
                Bounds::Below(limit) => self.require(Comparison::Below, value, value_in(values, limit)),
                Bounds::Between(low, high) => {
                    self.require(Comparison::GreaterOrEqual, value, value_in(values, low));
                    self.require(Comparison::LessOrEqual, value, value_in(values, high));
                }
                Bounds::Finite => {
                    let difference = self.cursor.binary(BinaryOp::SubtractFloat, value, value);
                    self.require(Comparison::Equal, difference, zero);
                }
            }
        }
    }

    /// In the old loop an earlier fault may come first, or be all that keeps a pointer or divisor from being zero.
    fn guard_against_trap(&mut self, op: &Op, values: &Values) {
        let needed = match *op {
            Op::Load { address: Address { base: Base::Pointer(reg), .. }, .. }
                if self.cursor.function.registers[reg] == Type::Ptr =>
            {
                Operand::Reg(reg)
            }
            Op::Binary { op, right, .. } if op.divides_integers() => right,
            _ => return,
        };
        let zero = Operand::Constant(self.cursor.function.type_of(needed), 0);
        self.require(Comparison::NotEqual, value_in(values, needed), zero);
    }

    /// No store may reach a load that was hoisted. Where `together` turns are made at once, no store of one may
    /// meet an access of another.
    fn keep_apart(&mut self, ends: [&Values; 2], together: Option<u64>) {
        let accesses = &self.survey.accesses;
        for (at, store) in accesses.iter().enumerate().filter(|(_, store)| store.kind == Kind::Stepping) {
            let others = accesses
                .iter()
                .enumerate()
                .filter(|&(other_at, other)| other_at != at && store.may_change(other));
            for (_, other) in others.filter(|(_, other)| {
                other.is_hoisted || (together.is_some() && other.address != store.address)
            }) {
                match [store, other].map(|access| self.object(access)) {
                    [Some(one), Some(another)] => self.require(Comparison::NotEqual, one, another),
                    _ => {
                        self.keep_addresses_apart(store, other, ends, together.filter(|_| !other.is_hoisted))
                    }
                }
            }
        }
    }

    fn object(&self, access: &MemoryAccess) -> Option<Operand> {
        let Base::Pointer(base) = access.address.base else { return None };
        (self.cursor.function.registers[base] == Type::Ref)
            .then(|| value_in(&self.uniform, Operand::Reg(base)))
    }

    fn keep_addresses_apart(
        &mut self,
        store: &MemoryAccess,
        other: &MemoryAccess,
        [first, last]: [&Values; 2],
        together: Option<u64>,
    ) {
        let (start, place) = (self.number_of(store.address, first), self.number_of(other.address, first));
        let (lowest, beyond) = match together {
            // Both step by the same size, so the distance between them stays as it starts.
            Some(turns) => {
                let reach = (turns * store.ty.bytes()) as i64;
                (
                    self.cursor.binary(BinaryOp::Subtract, start, wide(reach - 1)),
                    self.cursor.binary(BinaryOp::Add, start, wide(reach)),
                )
            }
            None => {
                let end = self.number_of(store.address, last);
                let (low, high) = if self.survey.is_upward { (start, end) } else { (end, start) };
                let lowest = self.cursor.binary(BinaryOp::Subtract, low, wide(other.ty.bytes() as i64 - 1));
                (lowest, self.cursor.binary(BinaryOp::Add, high, wide(store.ty.bytes() as i64)))
            }
        };
        let (inside, width) = (
            self.cursor.binary(BinaryOp::Subtract, place, lowest),
            self.cursor.binary(BinaryOp::Subtract, beyond, lowest),
        );
        self.require(Comparison::AboveOrEqual, inside, width);
    }

    fn number_of(&mut self, mut address: Address, values: &Values) -> Operand {
        substitute(UseMut::Address(&mut address), &|reg| values.get(&reg).copied());
        let pointer = self.cursor.define(Type::Ptr, |to| Op::AddressOf { to, address });
        self.convert(Operand::Reg(pointer), Type::I64)
    }
}
