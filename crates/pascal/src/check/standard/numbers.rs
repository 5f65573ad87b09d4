//! The arithmetic, transfer and ordinal functions (6.6.6).

use uplevel_hir::{BinaryOp, Comparison, ExprKind, TypeId, UnaryOp};

use crate::check::build::{Failure, Operand};
use crate::check::integers::is_within;
use crate::check::places::Use;
use crate::check::types::Kind;
use crate::check::value::{Form, Value};
use crate::check::{Checked, Checker};
use crate::syntax::{Expr, Operator};

impl Checker<'_> {
    /// What a real function gives, unless it keeps the type of a real argument.
    fn widest_real(&self) -> TypeId {
        if self.iso { self.basic.double } else { self.basic.extended }
    }

    fn converted(&mut self, value: Value, ty: TypeId) -> Value {
        let expr = self.emit_as(value, ty);
        self.value_of(Form::Computed(expr), ty)
    }

    pub(super) fn ord(&mut self, argument: &Expr) -> Checked<Value> {
        let value = self.ordinal_argument(argument)?;
        if let Some(known) = value.ordinal() {
            return Ok(self.integer_constant(known));
        }
        let (low, high) = self.capacity(value.ty).expect("it is ordinal");
        Ok(self.converted(
            value,
            if self.iso { self.basic.integer } else { self.smallest_integer(low, high, false) },
        ))
    }

    pub(super) fn chr(&mut self, argument: &Expr) -> Checked<Value> {
        let (value, char) = (self.integer_argument(argument)?, self.basic.char);
        Ok(match value.ordinal() {
            Some(code) if !self.iso || (0..256).contains(&code) => self.cut_constant(code, char),
            _ => {
                let code = self.emit(value);
                let code = if self.iso { self.within(code, (0, 255)) } else { code };
                self.converted(self.computed(code), char)
            }
        })
    }

    /// `succ` and `pred`.
    pub(super) fn neighbour(&mut self, argument: &Expr, step: i128) -> Checked<Value> {
        let value = self.ordinal_argument(argument)?;
        let ty = if self.iso || !self.is_integer(value.ty) {
            self.host(value.ty).expect("it is ordinal")
        } else {
            value.ty
        };
        match value.ordinal().map(|known| known + step) {
            Some(next) if is_within((next, next), self.bounds(ty)) || (!self.iso && self.is_integer(ty)) => {
                Ok(self.ordinal_value(next, ty))
            }
            _ => {
                let step = self.literal(step, self.basic.int64);
                Ok(self.stepped(value, BinaryOp::Add, step, ty))
            }
        }
    }

    fn stepped(&mut self, value: Value, op: BinaryOp, step: uplevel_hir::ExprId, ty: TypeId) -> Value {
        let value = self.emit_as(value, self.basic.int64);
        let next = self.binary(op, value, step);
        let is_checked = self.switches().range_checks && self.facts(ty).bytes < 8;
        let next = if is_checked { self.within(next, self.bounds(ty)) } else { next };
        self.converted(self.computed(next), ty)
    }

    /// `inc` and `dec`.
    pub(super) fn step(&mut self, arguments: &[Expr], operator: Operator) -> Checked<Value> {
        let target = self.variable(&arguments[0], Use::Write);
        let step =
            arguments.get(1).map_or(Ok(self.integer_constant(1)), |step| self.integer_argument(step))?;
        let change = self.modify(target?.place, |this, old| match this.kind(old.ty) {
            Kind::Pointer(_) => this.operation(operator, old, step),
            Kind::Ordinal(_) => {
                let (ty, step) = (old.ty, this.emit_as(step, this.basic.int64));
                Ok(this.stepped(
                    old,
                    if operator == Operator::Add { BinaryOp::Add } else { BinaryOp::Subtract },
                    step,
                    ty,
                ))
            }
            _ => Err(this.wrong_value(&Value { span: arguments[0].span, ..old }, "an ordinal variable")),
        })?;
        self.done(vec![change])
    }

    pub(super) fn odd(&mut self, argument: &Expr) -> Checked<Value> {
        let value = self.integer_argument(argument)?;
        if let Some(known) = value.ordinal() {
            return Ok(self.truth_constant(known & 1 == 1));
        }
        let value = self.emit_as(value, self.basic.longint);
        let bit = self.binary_with(BinaryOp::BitAnd, value, 1);
        let is_odd = self.compare_with(Comparison::NotEqual, bit, 0);
        Ok(self.computed(is_odd))
    }

    /// `lo` and `hi`.
    pub(super) fn half(&mut self, argument: &Expr, upper: bool) -> Checked<Value> {
        let value = self.integer_argument(argument)?;
        let bytes = self.facts(value.ty).bytes.max(if value.is_constant() { 2 } else { 1 });
        let (bits, mask) = (4 * i128::from(bytes), (1 << (4 * bytes)) - 1);
        let shifted = self.integer_operation(
            Operator::ShiftRight,
            value,
            self.integer_constant(if upper { bits } else { 0 }),
        )?;
        let half = self.integer_operation(Operator::And, shifted, self.integer_constant(mask))?;
        self.cast(half, self.smallest_integer(0, mask, true), Use::Read)
    }

    /// In Free Pascal `abs` and `sqr` work in 32 bits where the argument fits them.
    fn working_type(&self, ty: TypeId) -> TypeId {
        match self.ordinal(ty) {
            None => ty,
            Some(_) if self.iso => self.basic.integer,
            Some(_) if is_within(self.bounds(ty), self.bounds(self.basic.longint)) => self.basic.longint,
            Some(_) if self.facts(ty).bytes == 8 => ty,
            Some(_) => self.basic.int64,
        }
    }

    pub(super) fn absolute(&mut self, argument: &Expr) -> Checked<Value> {
        let value = self.number_argument(argument)?;
        let (ty, mut items) = (self.working_type(value.ty), Vec::new());
        let result = match value.form {
            Form::Ordinal(known) => return Ok(self.integer_constant(known.abs())),
            Form::Real(known) => return Ok(self.real_constant(known.abs(), self.widest_real())),
            _ if self.is_integer(ty) => {
                let ty = if ty == self.basic.qword { self.basic.int64 } else { ty };
                let value = self.emit_as(value, ty);
                let value = self.hold_briefly(value, &mut items);
                let [tested, negated] = [value, value].map(|held| self.again(held));
                let (is_negative, negated) =
                    (self.compare_with(Comparison::Less, tested, 0), self.unary(UnaryOp::Negate, negated));
                self.choose(is_negative, negated, value)
            }
            _ => {
                let value = self.emit(value);
                self.unary(UnaryOp::Absolute, value)
            }
        };
        let result = self.after(items, result);
        Ok(self.computed(result))
    }

    pub(super) fn square(&mut self, argument: &Expr) -> Checked<Value> {
        let mut value = self.number_argument(argument)?;
        if value.is_constant() {
            value.ty = if self.is_integer(value.ty) { value.ty } else { self.widest_real() };
            return self.operation(Operator::Multiply, value.clone(), value);
        }
        let ty = if value.ty == self.basic.cardinal { self.basic.qword } else { self.working_type(value.ty) };
        let (value, mut items) = (self.emit_as(value, ty), Vec::new());
        if !self.is_integer(ty) {
            self.leave_unchecked(value);
        }
        let value = self.hold_briefly(value, &mut items);
        let again = self.again(value);
        let product = self.operation(Operator::Multiply, self.computed(value), self.computed(again))?;
        let product = self.emit_as(product, ty);
        let product = self.after(items, product);
        Ok(self.computed(product))
    }

    pub(super) fn square_root(&mut self, argument: &Expr) -> Checked<Value> {
        let value = self.number_argument(argument)?;
        if let Some(known) = value.number().filter(|&known| known >= 0.0) {
            return Ok(self.real_constant(known.sqrt(), self.widest_real()));
        }
        let (ty, mut items) =
            (if self.is_integer(value.ty) { self.widest_real() } else { value.ty }, Vec::new());
        let value = self.emit_real(value, ty);
        let value = self.hold_briefly(value, &mut items);
        let (tested, zero) = (self.again(value), self.node(ExprKind::Float(0.0), ty));
        let is_negative = self.compare(Comparison::Less, tested, zero);
        items.push(self.fail_if(
            is_negative,
            Failure::InvalidOperation,
            "a negative number has no square root",
        ));
        let root = self.unary(UnaryOp::SquareRoot, value);
        let root = self.after(items, root);
        Ok(self.computed(root))
    }

    /// `trunc` and `round`. A half is rounded away from zero in the standard, and to the even side in Free
    /// Pascal.
    pub(super) fn whole_number(&mut self, argument: &Expr, rounding: Option<UnaryOp>) -> Checked<Value> {
        let value = self.number_argument(argument)?;
        let (double, mut items) = (self.basic.double, Vec::new());
        let (ty, limit) =
            if self.iso { (self.basic.integer, 2f64.powi(31)) } else { (self.basic.int64, 2f64.powi(63)) };
        match (self.is_integer(value.ty), value.number()) {
            (true, _) if self.iso => return Err(self.wrong_value(&value, "a real number")),
            (true, _) => return self.cast(value, ty, Use::Read),
            (_, Some(known)) if !self.iso && known.abs() < limit => {
                return Ok(self.integer_constant(if rounding.is_some() {
                    known.round_ties_even()
                } else {
                    known
                } as i128));
            }
            _ => {}
        }
        let value = self.emit_real(value, double);
        let value = match rounding {
            Some(_) if self.iso => self.primitive("pascal.round_away", &[Operand::Value(value)], double),
            Some(op) => self.unary(op, value),
            None => value,
        };
        let value = self.hold_briefly(value, &mut items);
        let (tested, limit) = (self.again(value), self.node(ExprKind::Float(limit), double));
        let size = self.unary(UnaryOp::Absolute, tested);
        let fits = self.compare(Comparison::Less, size, limit);
        let is_too_large = self.unary(UnaryOp::Not, fits);
        items.push(self.fail_if(
            is_too_large,
            Failure::InvalidOperation,
            "this real number is too large for an integer",
        ));
        let whole = self.convert(value, ty);
        let whole = self.after(items, whole);
        Ok(self.computed(whole))
    }

    pub(super) fn elementary(
        &mut self,
        argument: &Expr,
        primitive: &'static str,
        fold: fn(f64) -> f64,
    ) -> Checked<Value> {
        let value = self.number_argument(argument)?;
        Ok(match value.number().map(fold).filter(|result| result.is_finite()) {
            Some(known) => self.real_constant(known, self.widest_real()),
            None => self.real_function(primitive, vec![value]),
        })
    }

    pub(in crate::check) fn real_function(
        &mut self,
        primitive: &'static str,
        arguments: Vec<Value>,
    ) -> Value {
        let double = self.basic.double;
        let operands: Vec<Operand> =
            arguments.into_iter().map(|value| Operand::Value(self.emit_real(value, double))).collect();
        let call = self.primitive(primitive, &operands, self.widest_real());
        self.computed(call)
    }

    pub(super) fn random(&mut self, arguments: &[Expr]) -> Checked<Value> {
        let Some(limit) = arguments.first() else {
            return self.result_of_primitive("pascal.random_real", &[], self.basic.extended);
        };
        let limit = self.integer_argument(limit)?;
        let (primitive, ty) = match self.working_type(limit.ty) {
            ty if ty == self.basic.longint => ("pascal.random", ty),
            _ => ("pascal.random_wide", self.basic.int64),
        };
        let limit = Operand::Value(self.emit(limit));
        self.calls += 1;
        self.result_of_primitive(primitive, &[limit], ty)
    }

    fn common_number_type(&self, one: &Value, other: &Value) -> TypeId {
        if !self.is_integer(one.ty) || !self.is_integer(other.ty) {
            return self.common_real_type(one, other);
        }
        match [one, other].map(|value| self.working_type(value.ty)) {
            [one, other] if one == other => one,
            _ => self.basic.int64,
        }
    }

    /// `min` and `max`.
    pub(super) fn extreme(&mut self, arguments: &[Expr], comparison: Comparison) -> Checked<Value> {
        let (one, other) = (self.number_argument(&arguments[0]), self.number_argument(&arguments[1])?);
        let (one, mut items) = (one?, Vec::new());
        let ty = self.common_number_type(&one, &other);
        let [other, one] = [other, one].map(|value| {
            let value = if self.is_integer(ty) { self.emit_as(value, ty) } else { self.emit_real(value, ty) };
            self.hold(value, &mut items)
        });
        let (left, right) = (self.again(one), self.again(other));
        let is_first = self.compare(comparison, left, right);
        let chosen = self.choose(is_first, one, other);
        let chosen = self.after(items, chosen);
        Ok(self.computed(chosen))
    }

    /// It is a function, so both choices are evaluated.
    pub(super) fn if_then(&mut self, arguments: &[Expr]) -> Checked<Value> {
        let (condition, one) = (self.condition(&arguments[0]), self.value(&arguments[1])?);
        let other = match arguments.get(2) {
            Some(other) => self.value(other)?,
            None if self.is_text(one.ty) => self.text_constant(b""),
            None => self.integer_constant(0),
        };
        let ty =
            if self.is_text(one.ty) { self.basic.long_string } else { self.common_number_type(&one, &other) };
        let (other, one, mut items) = (self.coerce(other, ty)?, self.coerce(one, ty)?, Vec::new());
        let [other, one] = [other, one].map(|value| self.hold(value, &mut items));
        let chosen = self.choose(condition?, one, other);
        let chosen = self.after(items, chosen);
        Ok(self.computed(chosen))
    }

    pub(super) fn assertion(&mut self, arguments: &[Expr]) -> Checked<Value> {
        let holds = self.condition(&arguments[0])?;
        let message = match arguments.get(1) {
            Some(message) => self.text_argument(message)?,
            None => self.text_constant(b"Assertion failed"),
        };
        if !self.switches().assertions {
            return self.done(Vec::new());
        }
        let ([text, shape], fails) = (self.text_operands(message), self.unary(UnaryOp::Not, holds));
        let fault = self.perform("pascal.fail", &[Operand::Number(Failure::Assertion as i64), text, shape]);
        let check = self.when(fails, fault);
        self.done(vec![check])
    }
}
