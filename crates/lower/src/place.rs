//! Places: finding them, reading them and writing them.

use uplevel_hir::{ExprId, ExprKind, Mode, Order, Role, TypeId, TypeKind, VariableId};
use uplevel_lir::{
    Address, Base, BinaryOp, Bounds, Check, HEADER_BYTES, Index, LENGTH_OFFSET, Local, Need, Op, Operand,
    Reg, Type, Violation,
};

use crate::Checks;
use crate::builder::{Builder, integer};
use crate::module::Effects;

#[derive(Clone, Copy)]
pub(crate) enum Place {
    Reg(Reg),
    Memory(Address),
}

impl Builder<'_, '_> {
    /// The storage of a variable, which is in a register only in the routine that owns it.
    pub(crate) fn local_of(&mut self, id: VariableId) -> Local {
        let variable = &self.program.variables[id];
        match (self.module.out.variables[id], self.module.stored(variable.ty, variable.mode)) {
            (Some(local), _) => local,
            (None, Some(ty)) if !self.plan.variables[id].needs_memory() => {
                let local = Local::Reg(self.new_reg(ty));
                self.module.out.variables[id] = Some(local);
                local
            }
            (None, _) => Local::Slot(self.module.slot_of(id)),
        }
    }

    /// The variable's own storage, which for one of reference mode holds an address.
    pub(crate) fn storage_of(&mut self, variable: VariableId) -> Place {
        match self.local_of(variable) {
            Local::Reg(reg) => Place::Reg(reg),
            Local::Slot(slot) => Place::Memory(self.reach(variable, slot).into()),
        }
    }

    pub(crate) fn variable_value(&mut self, id: VariableId) -> Operand {
        let variable = &self.program.variables[id];
        let ty = self.module.stored(variable.ty, Mode::Value).expect("a scalar variable");
        if let Role::Literal(value) = variable.role {
            return integer(ty, value);
        }
        let place = self.variable_place(id);
        self.read(place, ty)
    }

    fn variable_place(&mut self, variable: VariableId) -> Place {
        let storage = self.storage_of(variable);
        if self.program.variables[variable].mode == Mode::Value {
            return storage;
        }
        let pointer = self.read(storage, Type::Ptr);
        Place::Memory(Base::Pointer(self.in_reg(pointer)).into())
    }

    pub(crate) fn place(&mut self, expr: ExprId) -> Place {
        match self.program.exprs[expr].kind {
            ExprKind::Variable(variable) => self.at(expr, |builder| builder.variable_place(variable)),
            _ => Place::Memory(self.address(expr)),
        }
    }

    /// Where a value lies. One that is not a place is put in a temporary, which is left in scope.
    pub(crate) fn address(&mut self, expr: ExprId) -> Address {
        let program = self.program;
        self.at(expr, |builder| match program.exprs[expr].kind {
            ExprKind::Variable(variable) if !matches!(program.variables[variable].role, Role::Literal(_)) => {
                match builder.variable_place(variable) {
                    Place::Memory(address) => address,
                    Place::Reg(_) => unreachable!("a variable whose address is needed escapes"),
                }
            }
            ExprKind::Field { record, field } => {
                let offset = builder.plan.layouts.field_offset(program.exprs[record].ty, field);
                builder.address(record).plus(offset as i64)
            }
            ExprKind::Element { array, index, checked } => builder.element(array, index, checked),
            ExprKind::Dereference { pointer, checked } => builder.dereference(pointer, checked),
            ExprKind::Reinterpret(place) => builder.address(place),
            _ => builder.materialise(expr),
        })
    }

    fn dereference(&mut self, pointer: ExprId, checked: bool) -> Address {
        let value = self.value(pointer);
        if checked {
            self.check_not_null(value);
        }
        let header = if self.type_of(value) == Type::Ref { HEADER_BYTES } else { 0 };
        let reg = self.in_reg(value);
        self.note_target(reg, pointer);
        Address::from(Base::Pointer(reg)).plus(header as i64)
    }

    pub(crate) fn check_not_null(&mut self, value: Operand) {
        if self.module.checks != Checks::Off {
            self.check(Check { value, bounds: Bounds::NonZero, violation: Violation::Null });
        }
    }

    fn element(&mut self, array: ExprId, index: ExprId, checked: bool) -> Address {
        let array_type = self.program.exprs[array].ty;
        let start = self.address(array);
        let effects = self.module.effects(index);
        let start = self.hold_address(start, effects);
        let checked = checked && self.module.checks != Checks::Off;
        let stride = self.plan.layouts.stride(array_type);
        let violation = Violation::Index;
        match self.program.types[array_type].kind {
            TypeKind::Array { low, length, .. } => {
                let high = low.wrapping_add(length as i64 - 1);
                let value = self.integer_comparable_with(index, low, high);
                if checked {
                    self.check_between(value, low, high, violation);
                } else {
                    self.probe_index(array, value, low, high);
                }
                self.probing.indexed = Some(start);
                self.indexed(start.plus(low.wrapping_mul(stride as i64).wrapping_neg()), value, stride)
            }
            TypeKind::Sequence { .. } => {
                let value = self.value(index);
                if checked {
                    let length = self.load(Type::I32, start.plus(LENGTH_OFFSET - HEADER_BYTES as i64));
                    self.check(Check { value, bounds: Bounds::Below(Operand::Reg(length)), violation });
                }
                self.indexed(start, value, stride)
            }
            TypeKind::OpenArray { element, low, high } => {
                let value = self.wide_value(index);
                let low = self.wide_variable(low);
                if checked {
                    let high = self.wide_variable(high);
                    self.check(Check { value, bounds: Bounds::Between(low, high), violation });
                }
                self.demand(value, Need::Index);
                let position = self.binary(BinaryOp::Subtract, value, low);
                match self.open_size(element) {
                    Some(stride) => {
                        let offset = self.binary(BinaryOp::Multiply, position, stride);
                        self.indexed(start, offset, 1)
                    }
                    None => self.indexed(start, position, stride),
                }
            }
            _ => unreachable!("only arrays are indexed"),
        }
    }

    /// The size of an open array, from its dope vector; `None` for any other type.
    pub(crate) fn open_size(&mut self, ty: TypeId) -> Option<Operand> {
        let TypeKind::OpenArray { element, low, high } = self.program.types[ty].kind else { return None };
        let (low, high) = (self.wide_variable(low), self.wide_variable(high));
        let last = self.binary(BinaryOp::Subtract, high, low);
        let extent = self.binary(BinaryOp::Add, last, integer(Type::I64, 1));
        let stride =
            self.open_size(element).unwrap_or(integer(Type::I64, self.plan.layouts.stride(ty) as i64));
        Some(self.binary(BinaryOp::Multiply, extent, stride))
    }

    fn wide_variable(&mut self, variable: VariableId) -> Operand {
        let value = self.variable_value(variable);
        self.widen(value, self.program.variables[variable].ty)
    }

    pub(crate) fn indexed(&mut self, start: Address, index: Operand, stride: u64) -> Address {
        match index {
            Operand::Constant(_, index) => start.plus(index.wrapping_mul(stride) as i64),
            Operand::Reg(reg) if start.index.is_none() => {
                Address { index: Some(Index { reg, stride }), ..start }
            }
            Operand::Reg(reg) => {
                let row = self.pointer_to(Address { offset: 0, ..start });
                Address { base: Base::Pointer(row), index: Some(Index { reg, stride }), offset: start.offset }
            }
        }
    }

    pub(crate) fn pointer_to(&mut self, address: Address) -> Reg {
        self.define(Type::Ptr, |to| Op::AddressOf { to, address })
    }

    /// Keeps an address as it is now, although an expression with these effects is evaluated before its use.
    pub(crate) fn hold_address(&mut self, mut address: Address, later: Effects) -> Address {
        if later.assigns {
            if let Base::Pointer(reg) = &mut address.base {
                *reg = self.copy_of(Operand::Reg(*reg));
            }
            if let Some(index) = &mut address.index {
                index.reg = self.copy_of(Operand::Reg(index.reg));
            }
        }
        address
    }

    pub(crate) fn read(&mut self, place: Place, ty: Type) -> Operand {
        Operand::Reg(match place {
            Place::Reg(reg) => reg,
            Place::Memory(address) => self.load(ty, address),
        })
    }

    pub(crate) fn write(&mut self, place: Place, ty: Type, from: Operand) {
        self.emit(match place {
            Place::Reg(to) => Op::Move { to, from },
            Place::Memory(address) => Op::Store { ty, address, from },
        });
    }

    pub(crate) fn assign(&mut self, target: ExprId, value: ExprId, order: Order) {
        let Some(ty) = self.module.stored(self.program.exprs[target].ty, Mode::Value) else {
            return self.assign_aggregate(target, value, order);
        };
        if order == Order::Written || matches!(self.program.exprs[target].kind, ExprKind::Variable(_)) {
            self.evaluate_into(target, value, ty);
        } else {
            let from = self.value_before(value, target);
            let place = self.place(target);
            self.write(place, ty, from);
        }
    }

    /// A variable's place never changes, so it is found last and no link is held across the value.
    fn evaluate_into(&mut self, target: ExprId, value: ExprId, ty: Type) {
        if !matches!(self.program.exprs[target].kind, ExprKind::Variable(_)) {
            let place = self.place_before(target, value);
            let from = self.value(value);
            return self.write(place, ty, from);
        }
        let since = self.function.registers.next_key();
        let from = self.value(value);
        let place = self.place(target);
        self.write_fresh(place, ty, from, since);
    }

    /// As [`Self::write`], with the saving of [`Self::move_fresh`].
    pub(crate) fn write_fresh(&mut self, place: Place, ty: Type, from: Operand, since: Reg) {
        match place {
            Place::Reg(to) => self.move_fresh(to, from, since),
            Place::Memory(_) => self.write(place, ty, from),
        }
    }

    fn place_before(&mut self, target: ExprId, later: ExprId) -> Place {
        let later = self.module.effects(later);
        match self.place(target) {
            Place::Memory(address) => Place::Memory(self.hold_address(address, later)),
            place => place,
        }
    }

    /// Returns the value stored.
    pub(crate) fn update(&mut self, target: ExprId, value: ExprId) -> Operand {
        let place = self.place_before(target, value);
        let outer = self.updated.replace(place);
        let from = self.value(value);
        self.updated = outer;
        self.write(place, self.scalar_type(target), from);
        from
    }
}
