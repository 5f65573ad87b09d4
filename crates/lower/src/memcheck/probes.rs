//! Where probes go. Without memory checking, nothing here emits anything.

use rustc_hash::FxHashMap;
use uplevel_hir::{self as hir, ExprId, ExprKind, Mode, Role, TypeId, TypeKind, VariableId};
use uplevel_lir::{
    Access, Address, Base, Callee, Check, Exit, Local, Need, Op, Operand, Probe, Reg, ThingId, ThingKind,
    Type, Violation,
};
use uplevel_runtime::Conduct;

use super::deaths::Mortals;
use super::skipped::skipped_variables;
use crate::builder::Builder;

/// What one function's probes need to know of the code round them.
#[derive(Default)]
pub(crate) struct Probing {
    /// Whether the place at hand is only wanted for its address, which may lie just past an array.
    is_locating: bool,
    /// The value that was last taken as set.
    settled: Option<ExprId>,
    /// Where the array starts that was indexed last.
    pub indexed: Option<Address>,
    /// The size of the record that each pointer was last taken to lead to, or 0.
    targets: FxHashMap<Reg, u32>,
    /// The slots of this function to which pointers are made.
    taken: Mortals,
    skipped: FxHashMap<ExprId, Vec<VariableId>>,
}

impl Builder<'_, '_> {
    fn is_probed(&self) -> bool {
        self.module.things.is_some()
    }

    fn probe(&mut self, probe: Probe) {
        self.emit(Op::Probe(probe));
    }

    pub(crate) fn demand(&mut self, value: Operand, need: Need) {
        if let (Operand::Reg(value), true) = (value, self.is_probed()) {
            self.probe(Probe::Demand { value, need });
        }
    }

    /// Comes before the instruction.
    pub(crate) fn probe_op(&mut self, op: &Op) {
        if !self.is_probed() || self.linkage.is_some() {
            return;
        }
        match *op {
            Op::Load { ty, address, .. } => self.probe_access(address, ty.bytes(), false),
            // Collected objects have no shadows, so all that they hold must be set.
            Op::Store { address: Address { base: Base::Pointer(object), .. }, from, .. }
                if self.function.registers[object] == Type::Ref =>
            {
                self.demand(from, Need::Value);
            }
            Op::Store { ty, address, .. } => self.probe_access(address, ty.bytes(), true),
            Op::Copy { to, from, bytes } => {
                self.probe_access(from, bytes, false);
                self.probe_access(to, bytes, true);
            }
            Op::Reserve { bytes, .. } => self.demand(bytes, Need::Value),
            Op::Call(ref call) => {
                if let Callee::Code(code, _) = call.callee {
                    self.demand(Operand::Reg(code), Need::Pointer);
                }
            }
            Op::Primitive { primitive, ref arguments, result } => {
                self.probe_primitive(Conduct::of(primitive.name), arguments, result);
            }
            _ => {}
        }
    }

    pub(crate) fn probe_exit(&mut self, exit: &Exit) {
        match *exit {
            Exit::Branch { test, .. } => {
                [test.left, test.right].into_iter().for_each(|value| self.demand(value, Need::Decision));
            }
            Exit::Switch { value, .. } => self.demand(value, Need::Decision),
            Exit::Jump(_) | Exit::Return(_) => {}
        }
    }

    /// For an aggregate that is about to be handed to a call or back from one.
    pub(crate) fn probe_handed(&mut self, aggregate: ExprId, address: Address) {
        if self.is_probed() {
            let bytes = self.plan.layouts.bytes(self.program.exprs[aggregate].ty);
            self.at(aggregate, |builder| builder.probe_access(address, bytes, false));
        }
    }

    /// A value that is merely out of range is passed on, so that the report comes where it decides something.
    pub(crate) fn probe_check(&mut self, check: Check) {
        match check.violation {
            Violation::Null => self.demand(check.value, Need::Pointer),
            Violation::Index => self.demand(check.value, Need::Index),
            Violation::ZeroDivisor => self.demand(check.value, Need::Divisor),
            Violation::Range | Violation::Overflow | Violation::NotFinite | Violation::Stack => {}
        }
    }

    fn probe_access(&mut self, address: Address, bytes: u64, writes: bool) {
        if let Base::Pointer(pointer) = address.base
            && self.function.registers[pointer] == Type::Ptr
            && bytes > 0
        {
            let record_bytes = self.probing.targets.get(&pointer).copied().unwrap_or(0);
            self.probe(Probe::Access { address, access: Access { bytes, writes, record_bytes } });
        }
    }

    fn probe_primitive(&mut self, conduct: Conduct, arguments: &[Operand], result: Option<Reg>) {
        if conduct == Conduct::Aside {
            return;
        }
        arguments.iter().for_each(|&argument| self.demand(argument, Need::Argument));
        if arguments
            .iter()
            .copied()
            .chain(result.map(Operand::Reg))
            .any(|value| self.type_of(value) == Type::Ptr)
        {
            let call = self.add_thing(
                "",
                self.span,
                TypeId::UNIT,
                ThingKind::Call { gives: conduct == Conduct::Allocates },
            );
            self.probe(Probe::Library(call));
        }
    }

    /// Has `evaluate` compute a scalar.
    pub(crate) fn probing_value(
        &mut self,
        expr: ExprId,
        evaluate: impl FnOnce(&mut Self) -> Operand,
    ) -> Operand {
        let outer = std::mem::take(&mut self.probing.is_locating);
        if let ExprKind::Unary { op: hir::UnaryOp::Settle, operand } = self.program.exprs[expr].kind {
            self.probing.settled = Some(operand);
        }
        let value = evaluate(self);
        self.probing.is_locating = outer;
        let (Operand::Reg(reg), true) = (value, self.is_probed()) else { return value };
        let program = self.program;
        match program.exprs[expr].kind {
            ExprKind::Unary { op: hir::UnaryOp::Settle, .. } => self.probe(Probe::Assume(reg)),
            ExprKind::Convert(from)
                if self.record_bytes(expr) > 0 && program.type_of(from).target().is_some() =>
            {
                self.probe(Probe::Widen(reg));
            }
            ExprKind::Variable(variable) if program.variables[variable].role == Role::Temporary => {}
            _ if self.probing.settled == Some(expr) => {}
            ref kind if kind.is_place() && program.forbids_unset_reads => self.demand(value, Need::Value),
            _ => {}
        }
        value
    }

    /// The size of the record or union that a pointer leads to; else 0.
    fn record_bytes(&self, pointer: ExprId) -> u32 {
        let target = self.program.type_of(pointer).target();
        let record = target.filter(|&target| !self.program.types[target].fields().is_empty());
        record.map_or(0, |record| self.plan.layouts.bytes(record).min(1 << 30) as u32)
    }

    pub(crate) fn note_target(&mut self, reg: Reg, pointer: ExprId) {
        if self.is_probed() {
            let bytes = self.record_bytes(pointer);
            self.probing.targets.insert(reg, bytes);
        }
    }

    pub(crate) fn probe_unset(&mut self, variable: VariableId, local: Local) {
        let declared = &self.program.variables[variable];
        let thing = match declared.role {
            _ if !self.is_probed() => return,
            Role::Temporary if self.program.undefining.binary_search(&variable).is_err() => return,
            Role::Temporary => {
                self.add_thing(&declared.name, declared.span, declared.ty, ThingKind::Undefining)
            }
            _ => self.thing_of(variable),
        };
        self.probe(Probe::Unset { local, thing });
    }

    pub(crate) fn find_skipped_variables(&mut self, body: ExprId) {
        if self.is_probed() && !self.program.labels.is_empty() {
            self.probing.skipped = skipped_variables(self.program, body);
        }
    }

    /// Has `leave` lower the jump, after marking the variables that it passes over as not set.
    pub(crate) fn probe_jump(&mut self, jump: ExprId, leave: impl FnOnce(&mut Self)) {
        let Some(skipped) = self.probing.skipped.get(&jump).cloned() else { return leave(self) };
        self.scoped(|builder| {
            for variable in skipped.into_iter().filter(|&variable| !builder.plan.variables[variable].persists)
            {
                let local = builder.local_of(variable);
                builder.bring_into_scope(local);
                builder.probe_unset(variable, local);
            }
            leave(builder);
        });
    }

    pub(crate) fn probe_reserved(&mut self, variable: VariableId, pointer: Reg) -> Option<ThingId> {
        let thing = self.is_probed().then(|| self.thing_of(variable))?;
        self.probe(Probe::Take { pointer, thing });
        Some(thing)
    }

    /// For an element whose index the language does not check.
    pub(crate) fn probe_index(&mut self, array: ExprId, index: Operand, low: i64, high: i64) {
        self.demand(index, Need::Index);
        let is_inside =
            matches!(index, Operand::Constant(_, known) if (low..=high).contains(&(known as i64)));
        if !self.is_probed() || self.probing.is_locating || is_inside || !self.has_true_bounds(array) {
            return;
        }
        let (program, expr) = (self.program, &self.program.exprs[array]);
        let (name, declared) = match expr.kind {
            ExprKind::Variable(variable) => {
                (program.variables[variable].name.as_str(), Some(program.variables[variable].span))
            }
            ExprKind::Field { record, field } => {
                (program.type_of(record).fields()[field].name.as_str(), None)
            }
            _ => ("", None),
        };
        self.add_thing(name, self.span, expr.ty, ThingKind::Element { declared });
        self.probe(Probe::Index { index, low, high });
    }

    /// An array of at most one element at the end of a record, or behind a pointer, stands for a longer one.
    /// One in a union may be a way to reach the others' bytes.
    fn has_true_bounds(&self, array: ExprId) -> bool {
        let program = self.program;
        let TypeKind::Array { length, .. } = program.type_of(array).kind else { return false };
        match program.exprs[array].kind {
            ExprKind::Variable(_) | ExprKind::Bytes(_) => true,
            ExprKind::Reinterpret(_) => false,
            ExprKind::Field { record, field } => match &program.type_of(record).kind {
                TypeKind::Record(fields) => {
                    length > 1
                        || (length == 1 && fields[field + 1..].iter().any(|later| !later.name.is_empty()))
                }
                _ => false,
            },
            _ => length > 1,
        }
    }

    /// The address of a place, as the program asks for it.
    pub(crate) fn pointer_for(&mut self, place: ExprId) -> Reg {
        let outer = std::mem::replace(&mut self.probing.is_locating, true);
        let address = self.address(place);
        self.probing.is_locating = outer;
        if !self.is_probed() {
            return self.pointer_to(address);
        }
        let member = self.locate_member(place, address);
        let pointer = self.pointer_to(address);
        if let Some(thing) = self.whole_of(place) {
            self.probe(Probe::Take { pointer, thing });
        }
        member.into_iter().for_each(|member| self.probe(Probe::Narrow { pointer, member }));
        pointer
    }

    /// The array of scalars in a record that the place is, or is an element of.
    fn locate_member(&mut self, place: ExprId, address: Address) -> Option<ThingId> {
        let program = self.program;
        let (array, start) = match program.exprs[place].kind {
            ExprKind::Element { array, .. } => {
                let start = self.probing.indexed?;
                // A second index has moved the first into the base, whose register is the one still in use.
                (
                    array,
                    if start.base == address.base {
                        start
                    } else {
                        Address { base: address.base, index: None, ..start }
                    },
                )
            }
            _ => (place, address),
        };
        let ExprKind::Field { record, field } = program.exprs[array].kind else { return None };
        let element = program.type_of(array).element()?;
        (!program.types[element].is_aggregate() && self.has_true_bounds(array)).then(|| {
            self.probe(Probe::Locate(start));
            let (name, expr) = (&program.type_of(record).fields()[field].name, &program.exprs[array]);
            self.add_thing(name, expr.span, expr.ty, ThingKind::Member)
        })
    }

    /// The variable or literal that a place is part of. One of an enclosing routine has no tag from here.
    fn whole_of(&mut self, place: ExprId) -> Option<ThingId> {
        let expr = &self.program.exprs[place];
        match expr.kind {
            ExprKind::Field { record: whole, .. }
            | ExprKind::Element { array: whole, .. }
            | ExprKind::Reinterpret(whole) => self.whole_of(whole),
            ExprKind::Bytes(ref bytes) if self.program.type_of(place).is_aggregate() => {
                let constant = self.module.constant(bytes.clone());
                Some(self.add_thing("", expr.span, expr.ty, ThingKind::Literal(constant)))
            }
            ExprKind::Variable(id) => {
                let variable = &self.program.variables[id];
                let has_no_name = matches!(variable.role, Role::Temporary | Role::Literal(_));
                if has_no_name || variable.mode == Mode::Reference {
                    return None;
                }
                let Local::Slot(slot) = self.local_of(id) else { return None };
                let owner = self.module.out.program.slots[slot].owner;
                let thing = owner.is_none_or(|owner| owner == self.id).then(|| self.thing_of(id))?;
                if owner.is_some() {
                    self.probing.taken.things.insert(slot, thing);
                }
                Some(thing)
            }
            _ => None,
        }
    }

    pub(crate) fn mortals(&mut self) -> Mortals {
        let only_at_return = self.module.unwinding.is_jumped_into(self.routine);
        Mortals { only_at_return, ..std::mem::take(&mut self.probing.taken) }
    }
}
