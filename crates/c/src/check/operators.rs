//! Operators on values (C17 6.5).

use uplevel_hir::{BinaryOp, UnaryOp};
use uplevel_source::Span;

use super::Checker;
use crate::tree::{ExprId, ExprKind, Operator};
use crate::types::{Kind, Type, Types};
use crate::{error, warning};

impl Checker<'_> {
    /// `+`, `-`, `~` or `!`.
    pub(crate) fn unary(&mut self, operator: &str, operand: ExprId, span: Span) -> ExprId {
        let operand = if operator == "!" { self.condition(operand) } else { self.value(operand) };
        let (types, ty) = (&self.tree.types, self.promoted_type(operand));
        let op = match operator {
            _ if ty == Type::ERROR => return self.erroneous(span),
            "!" => return self.tree.add(ExprKind::Unary(UnaryOp::Not, operand), Type::INT, span),
            "+" if types.is_arithmetic(ty) => return self.converted(operand, ty, span),
            "-" if types.is_arithmetic(ty) => UnaryOp::Negate,
            "~" if types.is_integer(ty) => UnaryOp::Complement,
            "~" => return self.refuse(self.unsuitable(operand, "`~` needs a whole number")),
            _ => return self.refuse(self.unsuitable(operand, &format!("`{operator}` needs a number"))),
        };
        let operand = self.convert(operand, ty);
        self.tree.add(ExprKind::Unary(op, operand), ty, span)
    }

    /// Both as their common type.
    fn balanced(&mut self, left: ExprId, right: ExprId) -> (ExprId, ExprId, Type) {
        let ty = Types::common(self.promoted_type(left), self.promoted_type(right));
        (self.convert(left, ty), self.convert(right, ty), ty)
    }

    pub(crate) fn binary(&mut self, spelling: &str, left: ExprId, right: ExprId, span: Span) -> ExprId {
        let (operator, _) = Operator::of(spelling).expect("the parser found an operator");
        let (left, right) = match operator {
            Operator::And | Operator::Or => (self.condition(left), self.condition(right)),
            _ => (self.value(left), self.value(right)),
        };
        if self.is_erroneous(left) || self.is_erroneous(right) {
            return self.erroneous(span);
        }
        let result = match operator {
            Operator::And => Some(self.tree.add(ExprKind::And(left, right), Type::INT, span)),
            Operator::Or => Some(self.tree.add(ExprKind::Or(left, right), Type::INT, span)),
            Operator::Compare(op) => self
                .comparable(left, right, span)
                .map(|(left, right)| self.tree.add(ExprKind::Compare(op, left, right), Type::INT, span)),
            Operator::Arithmetic(op) => self.arithmetic(op, left, right, span),
        };
        result.unwrap_or_else(|| self.refuse(self.wrong_operands(spelling, left, right, span)))
    }

    fn arithmetic(&mut self, op: BinaryOp, left: ExprId, right: ExprId, span: Span) -> Option<ExprId> {
        use BinaryOp::{Add, Divide, Multiply, ShiftLeft, ShiftRight, Subtract};
        let (types, first, second) = (&self.tree.types, self.ty(left), self.ty(right));
        let are_integers = types.is_integer(first) && types.is_integer(second);
        let are_numbers = types.is_arithmetic(first) && types.is_arithmetic(second);
        let (left, right, ty) = match op {
            ShiftLeft | ShiftRight if are_integers => {
                let ty = self.promoted_type(left);
                (self.convert(left, ty), self.convert(right, ty), ty)
            }
            _ if are_integers => self.balanced(left, right),
            Add | Subtract | Multiply | Divide if are_numbers => self.balanced(left, right),
            Add if types.is_pointer(first) && types.is_integer(second) => {
                return Some(self.advance(left, right, span));
            }
            Add if types.is_integer(first) && types.is_pointer(second) => {
                return Some(self.advance(right, left, span));
            }
            Subtract if types.is_pointer(first) && types.is_integer(second) => {
                let count = self.convert(right, Type::LONG);
                let back = self.unary("-", count, span);
                return Some(self.advance(left, back, span));
            }
            Subtract => return self.difference(left, right, span),
            _ => return None,
        };
        if matches!(op, Divide | BinaryOp::Remainder) && matches!(self.tree[right].kind, ExprKind::Integer(0))
        {
            self.warn(span, "this divides by zero");
        }
        Some(self.tree.add(ExprKind::Arithmetic(op, left, right), ty, span))
    }

    pub(super) fn advance(&mut self, pointer: ExprId, count: ExprId, span: Span) -> ExprId {
        let target = self.tree.types.target(self.ty(pointer)).expect("only pointers advance");
        if !self.has_size(target) {
            return self.refuse(self.incomplete(target, span));
        }
        self.tree.add(ExprKind::Advance(pointer, count), self.ty(pointer), span)
    }

    fn difference(&mut self, left: ExprId, right: ExprId, span: Span) -> Option<ExprId> {
        let types = &self.tree.types;
        let (target, other) = (types.target(self.ty(left))?, types.target(self.ty(right))?);
        if !types.are_compatible(target.unqualified(), other.unqualified()) {
            return None;
        }
        let (left, right) = (self.convert(left, Type::LONG), self.convert(right, Type::LONG));
        let bytes = self.tree.add(ExprKind::Arithmetic(BinaryOp::Subtract, left, right), Type::LONG, span);
        let size = self.size_of_type(target, span);
        // The division is exact, so a shift can do it.
        let (op, operand) = match self.tree[size].kind {
            ExprKind::Integer(1) => return Some(bytes),
            ExprKind::Integer(size) if size.count_ones() == 1 => {
                (BinaryOp::ShiftRight, self.integer(i64::from(size.trailing_zeros()), Type::LONG, span))
            }
            _ => (BinaryOp::Divide, self.convert(size, Type::LONG)),
        };
        Some(self.tree.add(ExprKind::Arithmetic(op, bytes, operand), Type::LONG, span))
    }

    /// GNU C gives `void` and functions the size 1.
    fn has_size(&self, ty: Type) -> bool {
        self.tree.types.is_complete(ty) || matches!(self.tree.types[ty], Kind::Void | Kind::Function(_))
    }

    pub(crate) fn size_of_type(&mut self, ty: Type, span: Span) -> ExprId {
        if ty.is(Type::ERROR) {
            self.erroneous(span)
        } else if !self.has_size(ty) {
            self.refuse(self.incomplete(ty, span))
        } else if self.tree.types.has_variable_length(ty) {
            self.tree.add(ExprKind::SizeOf(ty), Type::UNSIGNED_LONG, span)
        } else {
            self.integer(self.tree.types.size(ty).unwrap_or(1) as i64, Type::UNSIGNED_LONG, span)
        }
    }

    pub(crate) fn size_of_value(&mut self, operand: ExprId, span: Span) -> ExprId {
        if self.tree.bits(operand).is_some() {
            return self.refuse(error(span, "a bit-field has no size in bytes"));
        }
        let size = self.size_of_type(self.tree[operand].ty, span);
        match self.tree[size].kind {
            ExprKind::SizeOf(_) if self.tree[operand].has_effects => self.comma(operand, size, span),
            _ => size,
        }
    }

    fn comparable(&mut self, left: ExprId, right: ExprId, span: Span) -> Option<(ExprId, ExprId)> {
        let (types, first, second) = (&self.tree.types, self.ty(left), self.ty(right));
        if types.is_arithmetic(first) && types.is_arithmetic(second) {
            let (left, right, _) = self.balanced(left, right);
            return Some((left, right));
        }
        let ty = self.common_pointer(left, right, span)?;
        Some((self.convert(left, ty), self.convert(right, ty)))
    }

    /// The type in which two operands meet, if one is a pointer and the other a pointer or an integer.
    fn common_pointer(&mut self, left: ExprId, right: ExprId, span: Span) -> Option<Type> {
        let (types, first, second) = (&self.tree.types, self.ty(left), self.ty(right));
        let (ty, doubt) = match (types.target(first), types.target(second)) {
            (Some(_), _) if self.is_null_constant(right) => return Some(first),
            (_, Some(_)) if self.is_null_constant(left) => return Some(second),
            (Some(a), Some(b)) => {
                let agree = self.targets_agree(a, b);
                let target = if agree && !b.is(Type::VOID) { a } else { Type::VOID };
                let target = self.tree.types.qualified(target, a.qualifiers | b.qualifiers);
                (
                    self.tree.types.pointer_to(target),
                    (!agree).then_some("these pointers point to different types"),
                )
            }
            (Some(_), None) if types.is_integer(second) => {
                (first, Some("a pointer meets a whole number here"))
            }
            (None, Some(_)) if types.is_integer(first) => {
                (second, Some("a whole number meets a pointer here"))
            }
            _ => return None,
        };
        if let Some(message) = doubt {
            self.report(self.with_operands(warning(span, message), left, right));
        }
        Some(ty)
    }

    /// `condition ? then : otherwise`
    pub(crate) fn conditional(
        &mut self,
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
        span: Span,
    ) -> ExprId {
        let (condition, then, otherwise) =
            (self.condition(condition), self.value(then), self.value(otherwise));
        let (types, first, second) = (&self.tree.types, self.ty(then), self.ty(otherwise));
        let ty = if [condition, then, otherwise].iter().any(|&part| self.is_erroneous(part)) {
            return self.erroneous(span);
        } else if types.is_arithmetic(first) && types.is_arithmetic(second) {
            Types::common(self.promoted_type(then), self.promoted_type(otherwise))
        } else if first == Type::VOID || second == Type::VOID {
            Type::VOID
        } else if first == second {
            first
        } else if let Some(pointer) = self.common_pointer(then, otherwise, span) {
            pointer
        } else {
            let error = error(span, "the two results of `?:` have types that do not go together");
            return self.refuse(self.with_operands(error, then, otherwise));
        };
        let (then, otherwise) = (self.convert(then, ty), self.convert(otherwise, ty));
        self.tree.add(ExprKind::Conditional(condition, then, otherwise), ty, span)
    }

    pub(crate) fn comma(&mut self, first: ExprId, second: ExprId, span: Span) -> ExprId {
        let (first, second) = (self.value(first), self.value(second));
        self.tree.add(ExprKind::Comma(first, second), self.ty(second), span)
    }
}
