//! Integer arithmetic.
//!
//! Both dialects compute in 64 bits: Free Pascal cuts the result when it is stored, and the standard faults
//! beyond maxint. Wherever 32 bits provably give the same value, 32 are used.

use uplevel_hir::{BinaryOp, Comparison, ExprId, ExprKind, Overflow, TypeId, TypeKind, UnaryOp};

use super::build::Operand;
use super::types::integer_bounds;
use super::value::{Form, Value};
use super::{Checked, Checker};
use crate::syntax::Operator;

pub(super) type Interval = (i128, i128);

const LONGINT: Interval = (i32::MIN as i128, i32::MAX as i128);

pub(super) fn is_within(inner: Interval, outer: Interval) -> bool {
    outer.0 <= inner.0 && inner.1 <= outer.1
}

fn wrapped(value: i128, (low, high): Interval) -> i128 {
    value.wrapping_sub(low).rem_euclid(high - low + 1) + low
}

/// All that an operation can give, or more.
fn outcome(op: BinaryOp, left: Interval, right: Interval) -> Interval {
    let magnitude = |interval: Interval| interval.0.abs().max(interval.1.abs());
    match op {
        BinaryOp::Add => (left.0 + right.0, left.1 + right.1),
        BinaryOp::Subtract => (left.0 - right.1, left.1 - right.0),
        BinaryOp::Multiply => {
            let most = magnitude(left).saturating_mul(magnitude(right));
            (if left.0 >= 0 && right.0 >= 0 { 0 } else { -most }, most)
        }
        BinaryOp::Divide if right.0 >= 0 => (left.0.min(0), left.1.max(0)),
        BinaryOp::Divide => (-magnitude(left), magnitude(left)),
        BinaryOp::Remainder => {
            let most = (magnitude(right) - 1).max(0);
            (if left.0 >= 0 { 0 } else { -most }, most)
        }
        BinaryOp::BitAnd if right.0 >= 0 => (0, right.1),
        _ if is_within(left, LONGINT) && is_within(right, LONGINT) => LONGINT,
        _ => (i64::MIN.into(), u64::MAX.into()),
    }
}

impl Checker<'_> {
    /// All that the bytes of an integer type can hold.
    pub(super) fn capacity(&self, ty: TypeId) -> Option<Interval> {
        let TypeKind::Integer(held) = &self.program.types[ty].kind else { return None };
        Some(integer_bounds(held.bytes, held.signed))
    }

    /// What is known of an integer expression from its last operation.
    pub(super) fn interval(&self, expr: ExprId) -> Interval {
        let capacity = self.capacity(self.type_of(expr)).expect("it is an integer");
        let shallow = |part: ExprId| match self.program.exprs[part].kind {
            ExprKind::Binary { .. } => capacity,
            ExprKind::Convert(inner) => self
                .capacity(self.type_of(inner))
                .filter(|&known| is_within(known, capacity))
                .unwrap_or(capacity),
            _ => self.interval(part),
        };
        let known = match self.program.exprs[expr].kind {
            ExprKind::Integer(value) => (wrapped(value.into(), capacity), wrapped(value.into(), capacity)),
            ExprKind::Convert(inner) if self.capacity(self.type_of(inner)).is_some() => self.interval(inner),
            ExprKind::Within { ref range, .. } => ((*range.start()).into(), (*range.end()).into()),
            ExprKind::Binary { overflow: Overflow::Beyond { limit }, .. } => {
                (-i128::from(limit), limit.into())
            }
            ExprKind::Binary { op, left, right, .. }
                if !matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight) =>
            {
                outcome(op, shallow(left), shallow(right))
            }
            _ => capacity,
        };
        if is_within(known, capacity) { known } else { capacity }
    }

    /// The expression under any conversions that keep its value.
    pub(super) fn without_widening(&self, expr: ExprId) -> ExprId {
        match (&self.program.exprs[expr].kind, self.capacity(self.type_of(expr))) {
            (&ExprKind::Convert(inner), Some(capacity))
                if self.capacity(self.type_of(inner)).is_some()
                    && is_within(self.interval(inner), capacity) =>
            {
                self.without_widening(inner)
            }
            _ => expr,
        }
    }

    /// A scalar as another scalar type, with no check.
    pub(super) fn convert(&mut self, expr: ExprId, to: TypeId) -> ExprId {
        if self.type_of(expr) == to {
            return expr;
        }
        let mut expr = self.without_widening(expr);
        let from = self.type_of(expr);
        if let (Some(_), Some(capacity)) = (self.capacity(from), self.capacity(to)) {
            if let ExprKind::Integer(value) = self.program.exprs[expr].kind {
                return self.literal(wrapped(value.into(), capacity), to);
            } else if self.facts(from).bytes == 8 && self.facts(to).bytes <= 4 {
                expr = self.low_half(expr);
            }
        }
        if self.type_of(expr) == to {
            expr
        } else {
            self.program.add(ExprKind::Convert(expr), to, self.program.exprs[expr].span)
        }
    }

    /// The low 32 bits of a 64-bit expression. Those of a sum or product depend only on those of its
    /// operands.
    fn low_half(&mut self, expr: ExprId) -> ExprId {
        use BinaryOp::{Add, BitAnd, BitOr, BitXor, Multiply, Subtract};
        let longint = self.basic.longint;
        let kind = match self.program.exprs[expr].kind {
            ExprKind::Binary {
                op: op @ (Add | Subtract | Multiply | BitAnd | BitOr | BitXor),
                left,
                right,
                overflow: overflow @ Overflow::Wrap,
            } => ExprKind::Binary {
                op,
                left: self.convert(left, longint),
                right: self.convert(right, longint),
                overflow,
            },
            // The one quotient that does not fit wraps round to the same bits.
            ExprKind::Binary {
                op: op @ BinaryOp::Divide,
                left,
                right,
                overflow: overflow @ Overflow::Wrap,
            } if [left, right].iter().all(|&operand| is_within(self.interval(operand), LONGINT)) => {
                ExprKind::Binary {
                    op,
                    left: self.convert(left, longint),
                    right: self.convert(right, longint),
                    overflow,
                }
            }
            ExprKind::Unary { op: op @ (UnaryOp::Negate | UnaryOp::Complement), operand } => {
                ExprKind::Unary { op, operand: self.convert(operand, longint) }
            }
            ExprKind::Convert(inner) if self.capacity(self.type_of(inner)).is_some() => {
                return self.convert(inner, longint);
            }
            _ => ExprKind::Convert(expr),
        };
        self.program.add(kind, longint, self.program.exprs[expr].span)
    }

    pub(super) fn emit_as(&mut self, value: Value, ty: TypeId) -> ExprId {
        let expr = self.emit(value);
        self.convert(expr, ty)
    }

    /// A constant of an ordinal type.
    pub(super) fn ordinal_value(&self, value: i128, ty: TypeId) -> Value {
        if self.is_integer(ty) {
            self.integer_constant(value)
        } else {
            self.value_of(Form::Ordinal(value), ty)
        }
    }

    pub(super) fn cut_constant(&self, value: i128, ty: TypeId) -> Value {
        self.value_of(Form::Ordinal(wrapped(value, self.capacity(ty).expect("it is an integer"))), ty)
    }

    /// Faults unless the value lies in `bounds`.
    pub(super) fn within(&mut self, expr: ExprId, bounds: Interval) -> ExprId {
        if is_within(self.interval(expr), bounds) {
            return expr;
        }
        let clamp = |bound: i128| bound.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        let value = self.without_widening(expr);
        self.node(ExprKind::Within { value, range: clamp(bounds.0)..=clamp(bounds.1) }, self.type_of(value))
    }

    /// `to - from`, for two values of one ordinal type.
    pub(super) fn distance(&mut self, from: Value, to: Value) -> Value {
        if let (Some(from), Some(to)) = (from.ordinal(), to.ordinal()) {
            return self.integer_constant(to - from);
        }
        let (to, is_zero) = (self.emit_as(to, self.basic.int64), from.ordinal() == Some(0));
        let from = self.emit_as(from, self.basic.int64);
        let distance = if is_zero { to } else { self.binary(BinaryOp::Subtract, to, from) };
        self.computed(distance)
    }

    fn is_signed(&self, ty: TypeId) -> bool {
        self.bounds(ty).0 < 0
    }

    /// The type that Free Pascal gives to an operation.
    fn result_of(&self, op: BinaryOp, left: &Value, right: &Value) -> TypeId {
        let (int64, qword) = (self.basic.int64, self.basic.qword);
        let is_wide =
            |value: &Value, signed| self.facts(value.ty).bytes == 8 && self.is_signed(value.ty) == signed;
        let may_be_negative =
            |value: &Value| value.ordinal().map_or(self.is_signed(value.ty), |known| known < 0);
        let (either_signed, both) = (self.is_signed(left.ty) || self.is_signed(right.ty), [left, right]);
        match op {
            _ if self.iso => self.basic.integer,
            BinaryOp::Divide | BinaryOp::Remainder if both.iter().any(|value| is_wide(value, false)) => {
                if both.iter().any(|value| may_be_negative(value)) {
                    int64
                } else {
                    qword
                }
            }
            BinaryOp::BitAnd if both.iter().any(|value| is_wide(value, false)) => qword,
            _ if both.iter().any(|value| {
                is_wide(value, true) && (value.ordinal().is_none() || may_be_negative(value))
            }) =>
            {
                int64
            }
            _ if both.iter().any(|value| is_wide(value, false)) => qword,
            BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor
                if self.is_signed(left.ty) == self.is_signed(right.ty) =>
            {
                let larger =
                    if self.facts(left.ty).bytes >= self.facts(right.ty).bytes { left.ty } else { right.ty };
                let (low, high) = self.capacity(larger).expect("it is an integer");
                self.smallest_integer(low, high, false)
            }
            BinaryOp::Add | BinaryOp::Multiply if !either_signed => qword,
            _ => int64,
        }
    }

    pub(super) fn integer_operation(
        &mut self,
        operator: Operator,
        left: Value,
        right: Value,
    ) -> Checked<Value> {
        let op = match operator {
            Operator::Add => BinaryOp::Add,
            Operator::Subtract => BinaryOp::Subtract,
            Operator::Multiply => BinaryOp::Multiply,
            Operator::Div => BinaryOp::Divide,
            Operator::Mod => BinaryOp::Remainder,
            _ if self.iso => return Err(self.wrong_operands(operator, &left, &right)),
            Operator::And => BinaryOp::BitAnd,
            Operator::Or => BinaryOp::BitOr,
            Operator::Xor => BinaryOp::BitXor,
            Operator::ShiftLeft => return Ok(self.shift(BinaryOp::ShiftLeft, left, right)),
            Operator::ShiftRight => return Ok(self.shift(BinaryOp::ShiftRight, left, right)),
            Operator::Power => {
                let operands = [left, right].map(|value| Operand::Value(self.emit(value)));
                let power = self.primitive("pascal.integer_power", &operands, self.basic.int64);
                return Ok(self.computed(power));
            }
            _ => return Err(self.wrong_operands(operator, &left, &right)),
        };
        if !self.iso && matches!(op, BinaryOp::Divide | BinaryOp::Remainder) && right.ordinal() == Some(0) {
            return Err(self.error(self.span, "this divides by zero"));
        }
        if let Some(folded) = left.ordinal().zip(right.ordinal()).and_then(|(a, b)| self.fold(op, a, b)) {
            return Ok(self.integer_constant(folded));
        }
        let ty = self.result_of(op, &left, &right);
        let (left, right) = (self.emit(left), self.emit(right));
        let result = match op {
            BinaryOp::Remainder if self.iso => self.standard_modulus(left, right),
            _ => self.arithmetic(op, left, right, ty),
        };
        let result = self.convert(result, ty);
        Ok(self.computed(result))
    }

    /// `None` where the standard has an error, which is left for the run to meet.
    fn fold(&self, op: BinaryOp, left: i128, right: i128) -> Option<i128> {
        let value = match op {
            BinaryOp::Add => left + right,
            BinaryOp::Subtract => left - right,
            BinaryOp::Multiply => left.wrapping_mul(right),
            BinaryOp::Divide => left.checked_div(right)?,
            BinaryOp::Remainder if self.iso => (right > 0).then(|| left.rem_euclid(right))?,
            BinaryOp::Remainder => left.checked_rem(right)?,
            BinaryOp::BitAnd => left & right,
            BinaryOp::BitOr => left | right,
            _ => left ^ right,
        };
        match self.iso {
            true => (value.abs() <= LONGINT.1).then_some(value),
            false if (0..=u64::MAX.into()).contains(&value) => Some(value),
            false => Some((value as i64).into()),
        }
    }

    /// The result has the value that it would have in `ty`, and any integer type.
    fn arithmetic(&mut self, op: BinaryOp, left: ExprId, right: ExprId, ty: TypeId) -> ExprId {
        let operands = [self.interval(left), self.interval(right)];
        let result = outcome(op, operands[0], operands[1]);
        let is_unsigned = ty == self.basic.qword;
        let is_small = operands
            .iter()
            .chain([&result])
            .all(|&interval| is_within(interval, LONGINT) && (!is_unsigned || interval.0 >= 0));
        let working = match is_small {
            true => self.basic.longint,
            false if is_unsigned => ty,
            false => self.basic.int64,
        };
        let (left, right) = (self.convert(left, working), self.convert(right, working));
        let may_overflow = matches!(op, BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply)
            && !is_within(result, self.bounds(working));
        if may_overflow && self.switches().overflow_checks {
            let how = [Operand::Number(op as i64), Operand::Number(is_unsigned.into())];
            return self.primitive(
                "pascal.exact",
                &[Operand::Value(left), Operand::Value(right), how[0], how[1]],
                working,
            );
        }
        let overflow =
            if self.iso && !is_small { Overflow::Beyond { limit: i32::MAX.into() } } else { Overflow::Wrap };
        self.node(ExprKind::Binary { op, left, right, overflow }, working)
    }

    /// The divisor must be positive, and the result is never negative (6.7.2.2).
    fn standard_modulus(&mut self, left: ExprId, right: ExprId) -> ExprId {
        let (integer, mut items) = (self.basic.integer, Vec::new());
        let left = self.convert(left, integer);
        let left = self.hold(left, &mut items);
        let right = self.convert(right, integer);
        let right = self.hold(right, &mut items);
        if self.interval(right).0 <= 0 {
            let divisor = self.again(right);
            let is_wrong = self.compare_with(Comparison::LessOrEqual, divisor, 0);
            let message = "the right operand of `mod` must be above zero";
            items.push(self.fail_if(is_wrong, super::build::Failure::Range, message));
        }
        let remainder = self.binary(BinaryOp::Remainder, left, right);
        let remainder = self.hold(remainder, &mut items);
        let [sign, divisor] = [remainder, right].map(|held| self.again(held));
        let sign = self.binary_with(BinaryOp::ShiftRight, sign, 31);
        let correction = self.binary(BinaryOp::BitAnd, sign, divisor);
        let result = self.binary(BinaryOp::Add, remainder, correction);
        self.after(items, result)
    }

    /// Variables of up to 32 bits are shifted in 32, and constants in 64. `shr` brings in zeros.
    fn shift(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        if let (Some(value), Some(count)) = (left.ordinal(), right.ordinal()) {
            let (bits, count) = (value as u64, count as u32);
            let bits =
                if op == BinaryOp::ShiftLeft { bits.wrapping_shl(count) } else { bits.wrapping_shr(count) };
            return self.integer_constant(if left.ty == self.basic.qword {
                bits.into()
            } else {
                (bits as i64).into()
            });
        }
        let (signed, unsigned) = match self.facts(left.ty).bytes {
            8 => (self.basic.int64, self.basic.qword),
            _ => (self.basic.longint, self.basic.cardinal),
        };
        let ty = if self.is_signed(left.ty) { signed } else { unsigned };
        let (left, right) = (self.emit_as(left, unsigned), self.emit_as(right, unsigned));
        let shifted = self.binary(op, left, right);
        let shifted = self.convert(shifted, ty);
        self.computed(shifted)
    }

    /// Any two values of one ordinal type, by their numbers.
    pub(super) fn compare_ordinals(&mut self, op: Comparison, left: ExprId, right: ExprId) -> ExprId {
        let (one, other) = (self.interval(left), self.interval(right));
        let both = (one.0.min(other.0), one.1.max(other.1));
        let fitting = [self.basic.longint, self.basic.int64, self.basic.qword]
            .into_iter()
            .find(|&ty| is_within(both, self.bounds(ty)));
        let is_int64 = |expr| self.capacity(self.type_of(expr)) == Some(self.bounds(self.basic.int64));
        let is_cut_to_qword = |signed: ExprId, other: ExprId| {
            let is_constant = matches!(self.program.exprs[signed].kind, ExprKind::Integer(_));
            self.type_of(other) == self.basic.qword && !is_int64(signed) && !is_constant && both.0 < 0
        };
        let ty = match fitting {
            _ if self.type_of(left) == self.type_of(right) && self.facts(self.type_of(left)).bytes < 8 => {
                self.type_of(left)
            }
            // Free Pascal widens a narrower variable to `qword`, whatever its sign.
            _ if is_cut_to_qword(left, right) || is_cut_to_qword(right, left) => self.basic.qword,
            Some(ty) => ty,
            None if is_int64(left) || is_int64(right) => self.basic.int64,
            None => self.basic.qword,
        };
        let (left, right) = (self.convert(left, ty), self.convert(right, ty));
        self.compare(op, left, right)
    }
}
