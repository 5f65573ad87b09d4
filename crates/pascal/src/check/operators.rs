//! Choosing what an operator does from its operands' types (6.7.2).

use std::cmp::Ordering;

use uplevel_hir::{BinaryOp, Comparison, ExprId, ExprKind, Overflow, TypeId, UnaryOp};

use super::build::Failure;
use super::types::{Kind, Precision};
use super::value::{Form, Value};
use super::{Checked, Checker};
use crate::syntax::Operator;

pub(super) fn holds(comparison: Comparison, ordering: Ordering) -> bool {
    match comparison {
        Comparison::Equal => ordering.is_eq(),
        Comparison::NotEqual => ordering.is_ne(),
        Comparison::Less => ordering.is_lt(),
        Comparison::LessOrEqual => ordering.is_le(),
        Comparison::Greater => ordering.is_gt(),
        Comparison::GreaterOrEqual => ordering.is_ge(),
    }
}

impl Checker<'_> {
    pub(super) fn operation(&mut self, operator: Operator, left: Value, right: Value) -> Checked<Value> {
        let both = |test: fn(&Self, TypeId) -> bool| test(self, left.ty) && test(self, right.ty);
        match operator {
            Operator::In => self.membership(left, right),
            _ if both(Self::is_set) => self.set_operation(operator, left, right),
            Operator::Compare(comparison) => self.comparison(comparison, left, right),
            _ if both(Self::is_integer) && operator != Operator::Divide => {
                self.integer_operation(operator, left, right)
            }
            _ if both(Self::is_number) => self.real_operation(operator, left, right),
            Operator::And | Operator::Or | Operator::Xor if both(Self::is_boolean) => {
                Ok(self.logic(operator, left, right))
            }
            _ if self.iso => Err(self.wrong_operands(operator, &left, &right)),
            Operator::Add if both(Self::is_text) => self.join(left, right),
            _ => self.pointer_operation(operator, left, right),
        }
    }

    fn logic(&mut self, operator: Operator, left: Value, right: Value) -> Value {
        let op = match operator {
            Operator::And => BinaryOp::BitAnd,
            Operator::Or => BinaryOp::BitOr,
            _ => BinaryOp::BitXor,
        };
        if let (Some(a), Some(b)) = (left.ordinal(), right.ordinal()) {
            return self.truth_constant(match op {
                BinaryOp::BitAnd => a & b != 0,
                BinaryOp::BitOr => a | b != 0,
                _ => a != b,
            });
        }
        let [left, right] = [left, right].map(|value| self.emit_as(value, self.basic.boolean));
        let result = match op {
            BinaryOp::BitXor => self.compare(Comparison::NotEqual, left, right),
            _ if self.switches().complete_booleans => self.binary(op, left, right),
            BinaryOp::BitAnd => self.connect(ExprKind::And, &[left, right]),
            _ => self.connect(ExprKind::Or, &[left, right]),
        };
        self.computed(result)
    }

    /// One or more conditions, joined by `And` or `Or` in a tree that is never deep.
    pub(super) fn connect(&mut self, by: fn(ExprId, ExprId) -> ExprKind, conditions: &[ExprId]) -> ExprId {
        let (left, right) = conditions.split_at(conditions.len() / 2);
        if left.is_empty() {
            return right[0];
        }
        let kind = by(self.connect(by, left), self.connect(by, right));
        self.node(kind, self.basic.boolean)
    }

    pub(super) fn negation(&mut self, operand: Value) -> Checked<Value> {
        let is_boolean = self.is_boolean(operand.ty);
        if !is_boolean && (self.iso || !self.is_integer(operand.ty)) {
            let help = "`not` binds first, so a comparison after it needs parentheses";
            return Err(self.report(self.needs(&operand, "a boolean value").help(help)));
        }
        let result = match (operand.ordinal(), is_boolean) {
            (Some(known), true) => return Ok(self.truth_constant(known == 0)),
            (Some(known), false) if self.is_literal_type(operand.ty, known) => {
                return Ok(self.integer_constant(!known));
            }
            (Some(known), false) => return Ok(self.cut_constant(!known, operand.ty)),
            (None, true) => (UnaryOp::Not, self.emit_as(operand, self.basic.boolean)),
            (None, false) => (UnaryOp::Complement, self.emit(operand)),
        };
        let result = self.unary(result.0, result.1);
        Ok(self.computed(result))
    }

    fn is_literal_type(&self, ty: TypeId, value: i128) -> bool {
        ty != self.basic.qword && ty == self.smallest_integer(value, value, false)
    }

    pub(super) fn signed(&mut self, negative: bool, operand: Value) -> Checked<Value> {
        match operand.form {
            _ if !self.is_number(operand.ty) => Err(self.wrong_value(&operand, "a number")),
            Form::Variable(access) if !negative => Ok(self.computed(access.place)),
            _ if !negative => Ok(operand),
            Form::Ordinal(known) => Ok(self.integer_constant((-known).max(i64::MIN.into()))),
            Form::Real(known) => Ok(self.real_constant(-known, operand.ty)),
            _ => {
                let ty = match self.is_integer(operand.ty) {
                    true if self.iso => self.basic.integer,
                    true => self.basic.int64,
                    false => operand.ty,
                };
                let operand = self.emit_as(operand, ty);
                let result = self.unary(UnaryOp::Negate, operand);
                Ok(self.computed(result))
            }
        }
    }

    /// That of the more precise real operand.
    pub(super) fn common_real_type(&self, left: &Value, right: &Value) -> TypeId {
        let precision = |value: &Value| {
            if let Kind::Real(precision) = self.kind(value.ty) { Some(precision) } else { None }
        };
        self.real_type(precision(left).max(precision(right)).unwrap_or(Precision::Double))
    }

    pub(super) fn emit_real(&mut self, value: Value, ty: TypeId) -> ExprId {
        match value.number() {
            Some(known) => self.emit(Value { span: value.span, ..self.real_constant(known, ty) }),
            None => self.emit_as(value, ty),
        }
    }

    fn real_operation(&mut self, operator: Operator, left: Value, right: Value) -> Checked<Value> {
        let (op, fold): (BinaryOp, fn(f64, f64) -> f64) = match operator {
            Operator::Add => (BinaryOp::Add, |a, b| a + b),
            Operator::Subtract => (BinaryOp::Subtract, |a, b| a - b),
            Operator::Multiply => (BinaryOp::Multiply, |a, b| a * b),
            Operator::Divide => (BinaryOp::Divide, |a, b| a / b),
            Operator::Power => return Ok(self.real_function("pascal.power", vec![left, right])),
            _ => return Err(self.wrong_operands(operator, &left, &right)),
        };
        let ty = self.common_real_type(&left, &right);
        if let (Some(a), Some(b)) = (left.number(), right.number()) {
            let folded = self.real_constant(fold(a, b), ty);
            if !self.iso || folded.number().is_some_and(f64::is_finite) {
                return Ok(folded);
            }
        }
        let may_be_zero = op == BinaryOp::Divide && right.number().is_none_or(|divisor| divisor == 0.0);
        let (left, mut right) = (self.emit_real(left, ty), self.emit_real(right, ty));
        if may_be_zero {
            let mut items = Vec::new();
            right = self.hold_briefly(right, &mut items);
            let (divisor, zero) = (self.again(right), self.node(ExprKind::Float(0.0), ty));
            let is_zero = self.compare(Comparison::Equal, divisor, zero);
            items.push(self.fail_if(is_zero, Failure::RealZeroDivisor, "division by zero"));
            right = self.after(items, right);
        }
        let result = self.real_arithmetic(op, left, right);
        Ok(self.computed(result))
    }

    /// An infinite operand makes the result infinite or not a number, unless it is a divisor. So one check
    /// serves a whole formula.
    pub(super) fn real_arithmetic(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        self.leave_unchecked(left);
        if op != BinaryOp::Divide {
            self.leave_unchecked(right);
        }
        let overflow = if self.environment.names_infinity { Overflow::Wrap } else { Overflow::NotFinite };
        self.node(ExprKind::Binary { op, left, right, overflow }, self.type_of(left))
    }

    /// For a real whose user will find out if it is not finite.
    pub(super) fn leave_unchecked(&mut self, real: ExprId) {
        match self.program.exprs[real].kind {
            ExprKind::Binary { ref mut overflow, .. } if *overflow == Overflow::NotFinite => {
                *overflow = Overflow::Wrap
            }
            ExprKind::Unary { op: UnaryOp::Negate | UnaryOp::Absolute, operand } => {
                self.leave_unchecked(operand)
            }
            ExprKind::Block(ref items) if let Some(&last) = items.last() => self.leave_unchecked(last),
            _ => {}
        }
    }

    pub(super) fn comparison(&mut self, op: Comparison, left: Value, right: Value) -> Checked<Value> {
        let result = if self.host(left.ty).is_some() && self.host(left.ty) == self.host(right.ty) {
            if let (Some(a), Some(b)) = (left.ordinal(), right.ordinal()) {
                return Ok(self.truth_constant(holds(op, a.cmp(&b))));
            }
            let (left, right) = (self.emit(left), self.emit(right));
            self.compare_ordinals(op, left, right)
        } else if self.is_number(left.ty) && self.is_number(right.ty) {
            if let Some(ordering) = left.number().zip(right.number()).and_then(|(a, b)| a.partial_cmp(&b)) {
                return Ok(self.truth_constant(holds(op, ordering)));
            }
            let ty = self.common_real_type(&left, &right);
            let (left, right) = (self.emit_real(left, ty), self.emit_real(right, ty));
            self.compare(op, left, right)
        } else if self.are_comparable_pointers(op, left.ty, right.ty) {
            let [left, right] = [left, right].map(|value| self.emit_as(value, self.basic.pointer));
            self.compare(op, left, right)
        } else if self.are_comparable_strings(left.ty, right.ty) {
            return Ok(self.compare_strings(op, left, right));
        } else {
            return Err(self.wrong_operands(Operator::Compare(op), &left, &right));
        };
        Ok(self.computed(result))
    }

    fn are_comparable_pointers(&mut self, op: Comparison, left: TypeId, right: TypeId) -> bool {
        let is_equality = matches!(op, Comparison::Equal | Comparison::NotEqual);
        let is_address = |kind| {
            matches!(
                kind,
                Kind::Nil | Kind::Pointer(_) | Kind::Dynamic(_) | Kind::Routine { nested: false, .. }
            )
        };
        let is_untyped = |ty| ty == self.basic.nil || ty == self.basic.pointer;
        is_address(self.kind(left))
            && is_address(self.kind(right))
            && (is_equality || !self.iso)
            && (is_untyped(left) || is_untyped(right) || self.is_same_type(left, right))
    }

    fn pointer_operation(&mut self, operator: Operator, left: Value, right: Value) -> Checked<Value> {
        let result = match (operator, self.kind(left.ty), self.kind(right.ty)) {
            (Operator::Add | Operator::Subtract, Kind::Pointer(target), _) if self.is_integer(right.ty) => {
                self.observe(target);
                let count = self.signed(operator == Operator::Subtract, right)?;
                let (pointer, count) = (self.emit(left), self.emit(count));
                self.advance(pointer, count)
            }
            (Operator::Subtract, Kind::Pointer(target), Kind::Pointer(_)) => {
                self.observe(target);
                let [left, right] = [left, right].map(|value| self.emit_as(value, self.basic.int64));
                let bytes = self.binary(BinaryOp::Subtract, left, right);
                self.binary_with(BinaryOp::Divide, bytes, self.facts(target).bytes.max(1).into())
            }
            _ => return Err(self.wrong_operands(operator, &left, &right)),
        };
        Ok(self.computed(result))
    }
}
