//! Rewrites of one instruction, given how its operands were computed. Those of floats only fold constants.

use cranelift_entity::SecondaryMap;
use uplevel_lir::{
    Address, Base, BinaryOp, Callee, Comparison, Frame, Function, FunctionId, Op, Operand, Program, Reg,
    Test, Type, UnaryOp, UseMut,
};

use crate::analysis::effects::is_length;
use crate::edit::{as_integer, as_reg, integer};

/// What a register holds, where that is the same whenever the operands are.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Value {
    Unary(UnaryOp, Type, Operand),
    Binary(BinaryOp, Operand, Operand),
    Compare(Type, Test),
    Select(Test, Operand, Operand),
    Address(Type, Address),
    Length(Address),
    Code(FunctionId),
    Frame(Frame),
    /// The new object in this register.
    Object(Reg),
}

pub(super) struct Algebra<'a> {
    function: &'a Function,
    program: &'a Program,
    values: SecondaryMap<Reg, Option<Value>>,
}

impl<'a> Algebra<'a> {
    pub(super) fn new(function: &'a Function, program: &'a Program) -> Self {
        Algebra { function, program, values: SecondaryMap::with_capacity(function.registers.len()) }
    }

    pub(super) fn type_of(&self, operand: Operand) -> Type {
        self.function.type_of(operand)
    }

    fn value(&self, operand: Operand) -> Option<Value> {
        self.values[as_reg(operand)?]
    }

    pub(super) fn record(&mut self, op: &Op, to: Reg) -> Option<Value> {
        let ty = self.function.registers[to];
        self.values[to] = match *op {
            Op::Unary { op, from, .. } => Some(Value::Unary(op, ty, from)),
            Op::Binary { op, left, right, .. } => Some(Value::Binary(op, left, right)),
            Op::Compare { test, .. } => Some(Value::Compare(ty, test)),
            Op::Select { test, then, otherwise, .. } => Some(Value::Select(test, then, otherwise)),
            Op::AddressOf { address, .. } => Some(Value::Address(ty, address)),
            Op::Load { address, .. } if is_length(self.function, &address) => Some(Value::Length(address)),
            Op::CodeOf { function, .. } => Some(Value::Code(function)),
            Op::FrameOf { frame, .. } => Some(Value::Frame(frame)),
            Op::New { .. } => Some(Value::Object(to)),
            _ => None,
        };
        self.values[to]
    }

    pub(super) fn rewrite(&self, op: &mut Op) {
        op.uses_mut(|used| self.rewrite_use(used));
        let ty = op.defined().map(|reg| self.function.registers[reg]);
        let known = match (&mut *op, ty) {
            (_, Some(Type::Vector(_))) => None,
            (Op::Unary { op, from, .. }, Some(ty)) => self.unary(*op, ty, *from),
            (Op::Binary { op, left, right, .. }, Some(ty)) => self.binary(ty, op, left, right),
            (Op::Compare { test, .. }, Some(ty)) => {
                self.rewrite_test(test, false);
                self.outcome(*test).map(|holds| integer(ty, i64::from(holds)))
            }
            (Op::Select { test, then, otherwise, .. }, _) => {
                self.rewrite_test(test, false);
                (then == otherwise).then_some(*then)
            }
            (
                Op::AddressOf {
                    address: Address { base: Base::Pointer(reg), index: None, offset: 0 }, ..
                },
                _,
            ) => Some(Operand::Reg(*reg)),
            (Op::Load { ty, address, .. }, _) => self.constant_at(address, *ty),
            (Op::Call(call), _) => {
                if let Callee::Code(code, signature) = &call.callee
                    && let Some(Value::Code(function)) = self.values[*code]
                    && self.program.functions[function].signature == *signature
                {
                    call.callee = Callee::Function(function);
                }
                None
            }
            _ => None,
        };
        if let (Some(from), Some(to)) = (known, op.defined()) {
            *op = Op::Move { to, from };
        }
    }

    /// An address names the slot or constant that it lies in, wherever that is known.
    pub(super) fn rewrite_use(&self, used: UseMut) {
        let UseMut::Address(address) = used else { return };
        match address.base {
            Base::Outer(frame, slot) if self.values[frame] == Some(Value::Frame(Frame::Own)) => {
                address.base = Base::Slot(slot)
            }
            Base::Pointer(pointer) => {
                if let Some(Value::Address(_, start)) = self.values[pointer]
                    && (start.index.is_none() || address.index.is_none())
                {
                    *address = Address { index: start.index.or(address.index), ..start.plus(address.offset) };
                }
            }
            _ => {}
        }
        let Some(index) = &mut address.index else { return };
        match self.values[index.reg] {
            Some(Value::Unary(UnaryOp::Convert, Type::I64, Operand::Reg(narrow)))
                if self.function.registers[narrow] == Type::I32 =>
            {
                index.reg = narrow;
            }
            Some(Value::Binary(BinaryOp::Add, Operand::Reg(reg), Operand::Constant(Type::I64, more))) => {
                (index.reg, address.offset) =
                    (reg, address.offset.wrapping_add(more.wrapping_mul(index.stride) as i64));
            }
            _ => {}
        }
    }

    fn constant_at(&self, address: &Address, ty: Type) -> Option<Operand> {
        let (Base::Constant(constant), None) = (address.base, address.index) else { return None };
        let bytes = self.program.constants[constant]
            .get(usize::try_from(address.offset).ok()?..)?
            .get(..ty.bytes() as usize)?;
        Some(Operand::Constant(
            ty.widened(),
            ty.extend(bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))),
        ))
    }

    fn unary(&self, op: UnaryOp, to: Type, from: Operand) -> Option<Operand> {
        let converts = matches!(op, UnaryOp::Convert | UnaryOp::ConvertUnsigned);
        match (from, self.value(from)) {
            (Operand::Constant(ty, bits), _) => Some(Operand::Constant(to, op.apply(to, ty, bits))),
            (_, Some(Value::Compare(..))) if matches!(op, UnaryOp::Narrow(_)) => Some(from),
            (_, Some(Value::Unary(inner, ..))) if matches!(op, UnaryOp::Narrow(_)) && inner == op => {
                Some(from)
            }
            // There and back, by way of an integer that is at least as wide.
            (_, Some(Value::Unary(UnaryOp::Convert | UnaryOp::ConvertUnsigned, between, first))) => {
                let keeps_all = !between.is_float() && !to.is_float() && between.bytes() >= to.bytes();
                (converts && keeps_all && self.type_of(first) == to).then_some(first)
            }
            _ => None,
        }
    }

    fn binary(
        &self,
        ty: Type,
        op: &mut BinaryOp,
        left: &mut Operand,
        right: &mut Operand,
    ) -> Option<Operand> {
        if let (Operand::Constant(_, left), Operand::Constant(_, right)) = (*left, *right) {
            return op.apply(ty, left, right).map(|bits| Operand::Constant(ty, bits));
        } else if op.is_commutative() && as_integer(*left).is_some() {
            std::mem::swap(left, right);
        }
        let mut constant = as_integer(*right)?;
        if *op == BinaryOp::Subtract {
            (*op, constant) = (BinaryOp::Add, constant.wrapping_neg());
        }
        if let Some(Value::Binary(inner, first, Operand::Constant(_, earlier))) = self.value(*left)
            && inner == *op
            && op.is_commutative()
        {
            (*left, constant) = (first, op.apply(ty, earlier, constant as u64)? as i64);
        }
        *right = integer(ty, constant);
        use BinaryOp::*;
        match (*op, as_integer(*right)?) {
            (Add | Or | Xor | ShiftLeft | ShiftRight | ShiftRightUnsigned, 0)
            | (Multiply | Divide | DivideUnsigned, 1)
            | (And, -1) => Some(*left),
            (Multiply | And, 0) | (Or, -1) => Some(*right),
            _ => None,
        }
    }

    /// Puts a constant on the right, and looks through the result of another comparison. Where the user of the
    /// test `can_invert` it, returns whether the new test is the opposite of the old.
    pub(super) fn rewrite_test(&self, test: &mut Test, can_invert: bool) -> bool {
        if as_reg(test.left).is_none() {
            *test = Test { comparison: test.comparison.mirrored(), left: test.right, right: test.left };
        }
        let is_zero_test = matches!(test.comparison, Comparison::Equal | Comparison::NotEqual)
            && as_integer(test.right) == Some(0);
        let is_negated = test.comparison == Comparison::Equal;
        match self.value(test.left).filter(|_| is_zero_test) {
            Some(Value::Unary(UnaryOp::Convert | UnaryOp::ConvertUnsigned, Type::I64, narrow))
                if self.type_of(narrow) == Type::I32 =>
            {
                (test.left, test.right) = (narrow, integer(Type::I32, 0));
                return self.rewrite_test(test, can_invert);
            }
            Some(Value::Compare(_, inner)) if !is_negated || can_invert => {
                *test = inner;
                return is_negated;
            }
            Some(Value::Compare(_, inner)) if !self.type_of(inner.left).is_float() => {
                *test = Test { comparison: inner.comparison.opposite(), ..inner };
            }
            _ => {}
        }
        false
    }

    pub(super) fn outcome(&self, Test { comparison, left, right }: Test) -> Option<bool> {
        let is_place = match self.value(left) {
            Some(Value::Address(_, address)) => {
                address.index.is_none() && !matches!(address.base, Base::Pointer(_))
            }
            value => matches!(value, Some(Value::Object(_) | Value::Code(_))),
        };
        match (left, right, comparison) {
            (Operand::Constant(ty, left), Operand::Constant(_, right), _) => {
                Some(comparison.holds(ty, left, right))
            }
            (_, Operand::Constant(_, 0), Comparison::Equal | Comparison::NotEqual) if is_place => {
                Some(comparison == Comparison::NotEqual)
            }
            _ => None,
        }
    }
}
