//! Arithmetic, comparisons and checks.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{InstBuilder, Value, types};
use uplevel_lir::{BinaryOp, Bounds, Check, Comparison, Operand, Test, Type, UnaryOp};

use super::{Translator, clif_type};

impl Translator<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, to: Type, operand: Operand) -> Value {
        let from = self.function.type_of(operand);
        let (value, ty) = (self.operand(operand), clif_type(to));
        let signed = op == UnaryOp::Convert;
        let ins = self.builder.ins();
        match op {
            UnaryOp::Negate if from.scalar().is_float() => ins.fneg(value),
            UnaryOp::Negate => ins.ineg(value),
            UnaryOp::Complement => ins.bnot(value),
            UnaryOp::Absolute => ins.fabs(value),
            UnaryOp::SquareRoot => ins.sqrt(value),
            UnaryOp::Nearest => ins.nearest(value),
            UnaryOp::Narrow(narrow) => {
                let low = ins.ireduce(clif_type(narrow), value);
                self.widen(narrow, low)
            }
            UnaryOp::Convert | UnaryOp::ConvertUnsigned => match (from.is_float(), to.is_float()) {
                _ if clif_type(from) == ty => value,
                (true, true) if to == Type::F64 => ins.fpromote(ty, value),
                (true, true) => ins.fdemote(ty, value),
                (true, false) if signed => self.truncate(to, from, value),
                (true, false) => self.truncate_unsigned(to, from, value),
                (false, true) if signed => ins.fcvt_from_sint(ty, value),
                (false, true) => ins.fcvt_from_uint(ty, value),
                (false, false) if to == Type::I32 => ins.ireduce(ty, value),
                (false, false) if signed => ins.sextend(ty, value),
                (false, false) => ins.uextend(ty, value),
            },
        }
    }

    /// The least float of type `from` that is too large for the signed integer type `to`.
    fn beyond(&mut self, to: Type, from: Type) -> Value {
        self.operand(Operand::Constant(from, from.from_float((1u64 << (8 * to.bytes() - 1)) as f64)))
    }

    /// Cranelift's conversion saturates, which is right only at the lower end.
    fn truncate(&mut self, to: Type, from: Type, value: Value) -> Value {
        let beyond = self.beyond(to, from);
        let fits = self.builder.ins().fcmp(FloatCC::LessThan, value, beyond);
        let least = self.operand(Operand::Constant(to, u64::MAX << (8 * to.bytes() - 1)));
        let whole = self.builder.ins().fcvt_to_sint_sat(clif_type(to), value);
        self.builder.ins().select(fits, whole, least)
    }

    fn truncate_unsigned(&mut self, to: Type, from: Type, value: Value) -> Value {
        let signed = self.truncate(Type::I64, from, value);
        if to == Type::I32 {
            return self.builder.ins().ireduce(types::I32, signed);
        }
        let beyond = self.beyond(Type::I64, from);
        let is_small = self.builder.ins().fcmp(FloatCC::UnorderedOrLessThan, value, beyond);
        self.choose(
            is_small,
            types::I64,
            |_| signed,
            |t| {
                let excess = t.builder.ins().fsub(value, beyond);
                let low_bits = t.truncate(Type::I64, from, excess);
                t.builder.ins().bxor(low_bits, signed)
            },
        )
    }

    /// A value of a type as memory holds it, as a register holds it.
    pub(super) fn widen(&mut self, stored: Type, value: Value) -> Value {
        match stored {
            Type::I8 | Type::I16 => self.builder.ins().sextend(types::I32, value),
            Type::U8 | Type::U16 => self.builder.ins().uextend(types::I32, value),
            _ => value,
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Value {
        let (a, b) = (self.operand(left), self.operand(right));
        let may_be_minus_one = !matches!(right, Operand::Constant(_, bits) if bits != u64::MAX);
        if op == BinaryOp::Divide && may_be_minus_one {
            // The processor faults on the least integer divided by -1.
            let ty = self.function.type_of(left);
            let minus_one = self.operand(Operand::Constant(ty, u64::MAX));
            let is_other = self.builder.ins().icmp(IntCC::NotEqual, b, minus_one);
            return self.choose(
                is_other,
                clif_type(ty),
                |t| t.builder.ins().sdiv(a, b),
                |t| t.builder.ins().ineg(a),
            );
        }
        let ins = self.builder.ins();
        match op {
            BinaryOp::Add => ins.iadd(a, b),
            BinaryOp::Subtract => ins.isub(a, b),
            BinaryOp::Multiply => ins.imul(a, b),
            BinaryOp::Divide => ins.sdiv(a, b),
            BinaryOp::DivideUnsigned => ins.udiv(a, b),
            BinaryOp::Remainder => ins.srem(a, b),
            BinaryOp::RemainderUnsigned => ins.urem(a, b),
            BinaryOp::And => ins.band(a, b),
            BinaryOp::Or => ins.bor(a, b),
            BinaryOp::Xor => ins.bxor(a, b),
            BinaryOp::ShiftLeft => ins.ishl(a, b),
            BinaryOp::ShiftRight => ins.sshr(a, b),
            BinaryOp::ShiftRightUnsigned => ins.ushr(a, b),
            BinaryOp::AddFloat => ins.fadd(a, b),
            BinaryOp::SubtractFloat => ins.fsub(a, b),
            BinaryOp::MultiplyFloat => ins.fmul(a, b),
            BinaryOp::DivideFloat => ins.fdiv(a, b),
        }
    }

    pub(super) fn test(&mut self, test: &Test) -> Value {
        let (left, right) = (self.operand(test.left), self.operand(test.right));
        let (of_integers, of_floats) = match test.comparison {
            Comparison::Equal => (IntCC::Equal, FloatCC::Equal),
            Comparison::NotEqual => (IntCC::NotEqual, FloatCC::NotEqual),
            Comparison::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
            Comparison::LessOrEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
            Comparison::Greater => (IntCC::SignedGreaterThan, FloatCC::GreaterThan),
            Comparison::GreaterOrEqual => (IntCC::SignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual),
            Comparison::Below => (IntCC::UnsignedLessThan, FloatCC::LessThan),
            Comparison::BelowOrEqual => (IntCC::UnsignedLessThanOrEqual, FloatCC::LessThanOrEqual),
            Comparison::Above => (IntCC::UnsignedGreaterThan, FloatCC::GreaterThan),
            Comparison::AboveOrEqual => (IntCC::UnsignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual),
        };
        if self.function.type_of(test.left).scalar().is_float() {
            self.builder.ins().fcmp(of_floats, left, right)
        } else {
            self.builder.ins().icmp(of_integers, left, right)
        }
    }

    /// A test of vectors gives all ones in each lane where it holds.
    pub(super) fn compare(&mut self, to: Type, test: &Test) -> Value {
        let holds = self.test(test);
        if let Type::Vector(_) = to {
            self.builder.ins().ineg(holds)
        } else {
            self.builder.ins().uextend(clif_type(to), holds)
        }
    }

    pub(super) fn select(&mut self, to: Type, test: &Test, then: Operand, otherwise: Operand) -> Value {
        let (holds, then, otherwise) = (self.test(test), self.operand(then), self.operand(otherwise));
        if let Type::Vector(_) = to {
            self.builder.ins().bitselect(holds, then, otherwise)
        } else {
            self.builder.ins().select(holds, then, otherwise)
        }
    }

    /// `low <= value <= high` in one comparison, for `low <= high`.
    pub(super) fn between(&mut self, value: Value, ty: Type, low: i64, high: i64) -> Value {
        let width = self.operand(Operand::Constant(ty, high.wrapping_sub(low) as u64));
        let low = self.operand(Operand::Constant(ty, low as u64));
        let above_low = self.builder.ins().isub(value, low);
        self.builder.ins().icmp(IntCC::UnsignedLessThanOrEqual, above_low, width)
    }

    pub(super) fn is_finite(&mut self, value: Value) -> Value {
        let difference = self.builder.ins().fsub(value, value);
        self.builder.ins().fcmp(FloatCC::Ordered, difference, difference)
    }

    pub(super) fn check(&mut self, check: &Check) {
        let Check { value, bounds, violation } = *check;
        let ty = self.function.type_of(value);
        let against = |comparison, right| Test { comparison, left: value, right };
        let holds = match bounds {
            Bounds::NonZero => self.test(&against(Comparison::NotEqual, Operand::Constant(ty, 0))),
            Bounds::Below(limit) => self.test(&against(Comparison::Below, limit)),
            Bounds::Between(Operand::Constant(_, low), Operand::Constant(_, high))
                if low as i64 <= high as i64 =>
            {
                let value = self.operand(value);
                self.between(value, ty, low as i64, high as i64)
            }
            Bounds::Between(low, high) => {
                let above = self.test(&against(Comparison::GreaterOrEqual, low));
                let below = self.test(&against(Comparison::LessOrEqual, high));
                self.builder.ins().band(above, below)
            }
            Bounds::Finite => {
                let value = self.operand(value);
                self.is_finite(value)
            }
        };
        self.unless(holds, |translator| {
            let mut told = vec![translator.integer(violation.number())];
            match bounds {
                Bounds::Between(low, high) => {
                    told.extend([value, low, high].map(|operand| translator.as_word(operand)))
                }
                Bounds::Below(limit) => {
                    let (limit, one) = (translator.as_word(limit), translator.integer(1));
                    told.extend([
                        translator.as_word(value),
                        translator.integer(0),
                        translator.builder.ins().isub(limit, one),
                    ]);
                }
                Bounds::NonZero | Bounds::Finite => {}
            }
            translator.fail("fault.check", &told);
        });
    }
}
