//! Blocks, statements, branches and loops.

use uplevel_hir::{self as hir, ExprId, ExprKind, LabelId, Mode, RoutineId, TypeId, VariableId};
use uplevel_lir::{
    Address, Argument, Base, BinaryOp, BlockId, Case, Comparison, Exit, Local, Op, Operand, Reg, Test, Type,
};

use crate::builder::{Builder, integer};
use crate::scalar::machine_comparison;
use crate::types::is_signed;

/// Where the value of an expression goes.
#[derive(Clone, Copy)]
pub(crate) enum Destination {
    Dropped,
    Reg(Reg),
    /// Memory that nothing in the expression can reach.
    Memory(Address),
}

impl<'a> Builder<'_, 'a> {
    pub(crate) fn effect(&mut self, expr: ExprId) {
        self.evaluate(expr, Destination::Dropped);
    }

    /// Leaves the scope as it found it.
    pub(crate) fn evaluate(&mut self, expr: ExprId, destination: Destination) {
        self.scoped(|builder| builder.at(expr, |builder| builder.evaluate_here(expr, destination)));
    }

    fn evaluate_here(&mut self, expr: ExprId, destination: Destination) {
        let program = self.program;
        let ty = program.exprs[expr].ty;
        match &program.exprs[expr].kind {
            ExprKind::Statement(inner) => {
                self.emit(Op::Statement);
                self.evaluate(*inner, destination);
            }
            ExprKind::Block(items) => self.block_then(items, ty != TypeId::UNIT, |builder, last| {
                last.into_iter().for_each(|last| builder.evaluate(last, destination));
            }),
            ExprKind::If { condition, then, otherwise } => {
                let (holds, end) = (self.new_block(), self.new_block());
                let fails = if otherwise.is_some() { self.new_block() } else { end };
                self.branch(*condition, holds, fails, holds);
                self.evaluate(*then, destination);
                if let Some(otherwise) = otherwise {
                    self.end_block(Exit::Jump(end), fails);
                    self.evaluate(*otherwise, destination);
                }
                self.arrive(end);
            }
            ExprKind::Loop { condition, body, test_first } => {
                let (turn, test, end) = (self.new_block(), self.new_block(), self.new_block());
                self.end_block(Exit::Jump(if *test_first { test } else { turn }), turn);
                self.effect(*body);
                self.arrive(test);
                self.branch(*condition, turn, end, end);
            }
            ExprKind::For { counter, first, last, downward, body } => {
                self.count(*counter, *first, *last, *downward, *body);
            }
            ExprKind::Switch { value, cases, otherwise } => {
                self.probe_jump(expr, |builder| builder.switch(*value, cases, *otherwise))
            }
            ExprKind::Label(label) => {
                let block = self.label(*label);
                self.arrive(block);
            }
            ExprKind::Goto(label) => self.probe_jump(expr, |builder| builder.goto(*label)),
            ExprKind::SaveLabel { label, target } => self.save_label(*label, *target),
            ExprKind::GotoSaved(place) => self.goto_saved(*place),
            ExprKind::Return(value) => self.return_with(*value),
            ExprKind::Try { body, handler } => self.attempt(expr, *body, *handler),
            ExprKind::Assign { target, value, order } => self.assign(*target, *value, *order),
            ExprKind::Update { target, value } if ty == TypeId::UNIT => _ = self.update(*target, *value),
            ExprKind::Call { .. } if matches!(destination, Destination::Dropped) || ty == TypeId::UNIT => {
                self.call(expr);
            }
            ExprKind::DeclareRoutine(_) => {}
            ExprKind::Declare { .. } | ExprKind::Defer(_) => unreachable!("these are items of a block"),
            _ => self.deliver(expr, destination),
        }
    }

    /// For an expression that only computes a value.
    fn deliver(&mut self, expr: ExprId, destination: Destination) {
        let is_aggregate = self.program.type_of(expr).is_aggregate();
        match destination {
            Destination::Dropped if is_aggregate => _ = self.address(expr),
            Destination::Dropped => _ = self.value(expr),
            Destination::Reg(to) => {
                let since = self.function.registers.next_key();
                let from = self.value(expr);
                self.move_fresh(to, from, since);
            }
            Destination::Memory(address) if is_aggregate => self.build(expr, address),
            Destination::Memory(address) => {
                let from = self.value(expr);
                self.emit(Op::Store { ty: self.scalar_type(expr), address, from });
            }
        }
    }

    /// A block's items, or any other expression as a block of one.
    pub(crate) fn items_of<'e>(&self, expr: &'e ExprId) -> &'e [ExprId]
    where
        'a: 'e,
    {
        match &self.program.exprs[*expr].kind {
            ExprKind::Block(items) => items,
            _ => std::slice::from_ref(expr),
        }
    }

    /// Lowers a block, handing the item that gives its value, if it `has_value`, to `finish`.
    pub(crate) fn block_then(
        &mut self,
        items: &[ExprId],
        has_value: bool,
        finish: impl FnOnce(&mut Self, Option<ExprId>),
    ) {
        let (items, last) = match items.split_last() {
            Some((&last, earlier)) if has_value => (earlier, Some(last)),
            _ => (items, None),
        };
        let outer_regions = self.regions.len();
        self.scoped(|builder| {
            for &item in items {
                builder.at(item, |builder| builder.item(item));
            }
            finish(builder, last);
            while builder.regions.len() > outer_regions {
                builder.close_region();
            }
        });
    }

    fn item(&mut self, item: ExprId) {
        let inner = self.program.without_mark(item);
        match self.program.exprs[inner].kind {
            ExprKind::Declare { variable, value } => {
                if inner != item {
                    self.emit(Op::Statement);
                }
                match self.reserves_room(inner) {
                    true => self.declare_open_array(inner, variable),
                    false
                        if value.is_some_and(|value| {
                            matches!(self.program.exprs[value].kind, ExprKind::Zero)
                        }) =>
                    {
                        self.declare_zero(item, variable)
                    }
                    false => self.declare(variable, value),
                }
            }
            ExprKind::Defer(action) => self.defer(inner, action),
            _ => self.effect(item),
        }
    }

    pub(crate) fn reserves_room(&self, item: ExprId) -> bool {
        matches!(self.program.exprs[item].kind, ExprKind::Declare { variable, .. } if self.plan.variables[variable].reserves_room)
    }

    fn declare_open_array(&mut self, declaration: ExprId, variable: VariableId) {
        let bytes =
            self.open_size(self.program.variables[variable].ty).expect("only an open array has no place");
        let room = self.reserve(declaration, variable, bytes);
        let local = self.local_of(variable);
        self.bring_into_scope(local);
        let storage = self.storage_of(variable);
        self.write(storage, Type::Ptr, Operand::Reg(room));
    }

    /// The main program's outermost block starts as zero, so its pages need not be touched.
    fn declare_zero(&mut self, item: ExprId, variable: VariableId) {
        let main = &self.program.routines[RoutineId::MAIN].body;
        let is_global = matches!(main, hir::Body::Source(body) if self.items_of(body).contains(&item));
        let local = self.local_of(variable);
        self.bring_into_scope(local);
        self.emit(match local {
            Local::Reg(to) => Op::Move { to, from: Operand::Constant(self.function.registers[to], 0) },
            Local::Slot(_) => Op::Begin { local, cleared: !is_global, is_set: true },
        });
    }

    /// A variable with a value comes into scope only as it is stored, so a collector never meets it unset.
    fn declare(&mut self, variable: VariableId, value: Option<ExprId>) {
        let local = self.local_of(variable);
        let value = match value {
            Some(value) => value,
            None if self.plan.variables[variable].persists => return self.bring_into_scope(local),
            None => {
                self.begin(local);
                return self.probe_unset(variable, local);
            }
        };
        let hir::Variable { ty, mode, .. } = self.program.variables[variable];
        let outer = self.scope;
        let since = self.function.registers.next_key();
        let argument = self.argument(value, mode);
        self.bring_into_scope(local);
        match (argument, local) {
            (Argument::Scalar(from), Local::Reg(to)) => self.move_fresh(to, from, since),
            (Argument::Scalar(from), Local::Slot(slot)) => {
                let ty = self.module.stored(ty, mode).expect("a scalar variable");
                self.emit(Op::Store { ty, address: Base::Slot(slot).into(), from });
            }
            (Argument::Bytes(from), Local::Slot(slot)) => self.copy(Base::Slot(slot).into(), from, ty),
            (Argument::Bytes(_), Local::Reg(_)) => unreachable!("aggregates lie in memory"),
        }
        // The temporaries of the value end here, unless the variable is a name for one of them.
        let scopes = &self.module.out.program.scopes;
        if mode == Mode::Value && self.scope.is_some_and(|link| scopes[link].outer != outer) {
            self.scope = outer;
            self.bring_into_scope(local);
        }
    }

    /// Jumps to `holds` or `fails`, and goes on lowering in `next`.
    pub(crate) fn branch(&mut self, condition: ExprId, holds: BlockId, fails: BlockId, next: BlockId) {
        let program = self.program;
        self.at(condition, |builder| match program.exprs[condition].kind {
            ExprKind::And(left, right) | ExprKind::Or(left, right) => {
                let undecided = builder.new_block();
                match program.exprs[condition].kind {
                    ExprKind::And(..) => builder.branch(left, undecided, fails, undecided),
                    _ => builder.branch(left, holds, undecided, undecided),
                }
                builder.branch(right, holds, fails, next);
            }
            ExprKind::Unary { op: hir::UnaryOp::Not, operand } => builder.branch(operand, fails, holds, next),
            ExprKind::Compare { op, left, right } => {
                let test = builder.comparison(op, left, right);
                builder.end_block(Exit::Branch { test, then: holds, otherwise: fails }, next);
            }
            _ => {
                let exit = match builder.scoped(|builder| builder.value(condition)) {
                    Operand::Constant(_, bits) => Exit::Jump(if bits != 0 { holds } else { fails }),
                    left => {
                        let right = integer(builder.type_of(left), 0);
                        let test = Test { comparison: Comparison::NotEqual, left, right };
                        Exit::Branch { test, then: holds, otherwise: fails }
                    }
                };
                builder.end_block(exit, next);
            }
        });
    }

    /// The counter is compared before it is stepped, so a limit at the end of its type's range is safe.
    fn count(&mut self, counter: ExprId, first: ExprId, last: ExprId, downward: bool, body: ExprId) {
        let ty = self.scalar_type(counter);
        let signed = is_signed(self.program.type_of(counter));
        let (beyond, reached, step) = match downward {
            false => (hir::Comparison::Greater, hir::Comparison::GreaterOrEqual, BinaryOp::Add),
            true => (hir::Comparison::Less, hir::Comparison::LessOrEqual, BinaryOp::Subtract),
        };
        let (turn, end) = (self.new_block(), self.new_block());
        let first = self.value_before(first, last);
        let last = match self.value(last) {
            constant @ Operand::Constant(..) => constant,
            value => Operand::Reg(self.copy_of(value)),
        };
        self.jump_if(machine_comparison(beyond, signed), first, last, end);
        let place = self.place(counter);
        self.write(place, ty, first);
        self.arrive(turn);
        self.effect(body);

        let place = self.place(counter);
        let current = self.read(place, ty);
        self.jump_if(machine_comparison(reached, signed), current, last, end);
        let since = self.function.registers.next_key();
        let next = self.binary(step, current, integer(ty, 1));
        self.write_fresh(place, ty, next, since);
        self.end_block(Exit::Jump(turn), end);
    }

    fn switch(&mut self, value: ExprId, cases: &[hir::Case], otherwise: LabelId) {
        let low = cases.iter().map(|case| *case.values.start()).min().unwrap_or(0);
        let high = cases.iter().map(|case| *case.values.end()).max().unwrap_or(0);
        let value = self.integer_comparable_with(value, low, high);
        let cases =
            cases.iter().map(|case| Case { values: case.values.clone(), target: self.label(case.label) });
        let exit = Exit::Switch { value, cases: cases.collect(), otherwise: self.label(otherwise) };
        self.leave(exit);
    }

    pub(crate) fn label(&mut self, label: LabelId) -> BlockId {
        if let Some(&block) = self.labels.get(&label) {
            return block;
        }
        let block = self.new_block();
        self.labels.insert(label, block);
        block
    }
}
