//! Gives each variable its home.
//!
//! Blocks that do not overlap in time share their cells, except in a static frame. In a frame of varying size
//! a variable lies where the top of the stack is at its declaration, above the operands that are pending there.

use uplevel_hir::{Callee, ExprId, ExprKind, Mode, Order, Program, Role, RoutineId, VariableId};
use uplevel_source::Span;

use crate::{Arrival, FrameSize, Globals, Growth, Home, Part, Plan, WORD};

pub(crate) fn place(program: &Program, plan: &mut Plan) {
    for (id, body) in program.bodies() {
        let mut placer = Placer { program, plan, routine: id };
        let top = placer.parameters();
        placer.visit(body, top);
    }
}

struct Placer<'a> {
    program: &'a Program,
    plan: &'a mut Plan,
    routine: RoutineId,
}

impl Placer<'_> {
    /// Returns the room taken among the locals, by those that arrive in a register and cannot stay there.
    fn parameters(&mut self) -> u64 {
        let parameters = &self.program.routines[self.routine].parameters;
        let sizes = parameters.iter().map(|&p| self.is_aggregate(p).then(|| self.room(p).0));
        let added = std::iter::repeat_n(None, self.plan.added_arguments(self.routine));
        let arguments = self.plan.organisation.place_arguments(sizes.chain(added));
        let mut top = 0;
        for (&parameter, &arrival) in parameters.iter().zip(&arguments.arrivals) {
            match arrival {
                Arrival::Memory(offset) => self.plan.variables[parameter].home = Home::Argument(offset),
                Arrival::Register(_) => top = self.declare(parameter, top),
            }
        }
        self.plan.routines[self.routine].arguments = arguments;
        top
    }

    /// `top` is the room in use among the locals when the evaluation of `id` starts.
    fn visit(&mut self, id: ExprId, top: u64) {
        let program = self.program;
        let expr = &program.exprs[id];
        let value = |part: ExprId| (part, Mode::Value);
        match &expr.kind {
            ExprKind::Block(items) => self.block(items, expr.span, top),
            ExprKind::Binary { left, right, .. } | ExprKind::Compare { left, right, .. } => {
                self.operands([value(*left), value(*right)].into_iter(), Order::Written, top);
            }
            ExprKind::Aggregate(parts) | ExprKind::NewRecord(parts) => {
                self.operands(parts.iter().copied().map(value), Order::Written, top);
            }
            ExprKind::Call { callee, arguments, order } => {
                if let Callee::Value(routine) = callee {
                    self.visit(*routine, top);
                }
                let modes = program.signature_of(*callee).parameters.iter().map(|parameter| parameter.mode);
                self.operands(arguments.iter().copied().zip(modes), *order, top);
            }
            ExprKind::Assign { target, value: source, order } => {
                self.operands([(*target, Mode::Reference), value(*source)].into_iter(), *order, top);
            }
            ExprKind::Element { array, index, .. } => {
                self.visit(*array, top);
                self.visit(*index, top + self.pending(WORD * u64::from(self.has_computed_index(*array))));
            }
            kind => kind.for_each_part(|part| self.visit(part, top)),
        }
    }

    fn block(&mut self, items: &[ExprId], span: Span, mut top: u64) {
        match self.plan.organisation.frame.size {
            // All of a block's variables are there from its start, so pictures can show them all.
            FrameSize::Fixed => {
                top = items.iter().fold(top, |top, &item| self.declare_item(item, span, top));
                items.iter().for_each(|&item| self.visit(item, top));
            }
            FrameSize::Varying => {
                for &item in items {
                    self.visit(item, top);
                    top = self.declare_item(item, span, top);
                }
            }
        }
    }

    fn declare_item(&mut self, item: ExprId, block: Span, top: u64) -> u64 {
        match self.program.exprs[self.program.without_mark(item)].kind {
            ExprKind::Declare { variable, .. } => {
                self.plan.variables[variable].block = Some(block);
                self.declare(variable, top)
            }
            _ => top,
        }
    }

    /// Each operand is pending while the later ones are evaluated.
    fn operands(&mut self, operands: impl Iterator<Item = (ExprId, Mode)>, order: Order, mut top: u64) {
        let mut operands: Vec<_> = operands.collect();
        if order == Order::Reverse {
            operands.reverse();
        }
        for (operand, mode) in operands {
            self.visit(operand, top);
            let ty = self.program.exprs[operand].ty;
            top += self.pending(if mode == Mode::Reference { WORD } else { self.plan.layouts.room(ty) });
        }
    }

    fn pending(&self, bytes: u64) -> u64 {
        if self.plan.organisation.frame.size == FrameSize::Varying { bytes } else { 0 }
    }

    /// Whether the address of `place` has a part that is only known at run time: an index that is no literal.
    fn has_computed_index(&self, place: ExprId) -> bool {
        match self.program.exprs[place].kind {
            ExprKind::Field { record, .. } => self.has_computed_index(record),
            ExprKind::Element { array, index, .. } => {
                !matches!(self.program.exprs[index].kind, ExprKind::Integer(_))
                    || self.has_computed_index(array)
            }
            _ => false,
        }
    }

    /// Returns the new top.
    fn declare(&mut self, variable: VariableId, mut top: u64) -> u64 {
        let organisation = &self.plan.organisation;
        let (bytes, mut align) = self.room(variable);
        if organisation.frame.aligned && bytes >= 2 * WORD {
            align = 2 * WORD;
        }
        if self.plan.has_static_frames() {
            top = self.plan.routines[self.routine].locals_bytes;
        }
        let (declared, result) =
            (&self.program.variables[variable], self.program.routines[self.routine].signature.result);
        let is_result =
            declared.role == Role::Result && declared.mode == Mode::Value && declared.ty == result;
        let has_result_cell = organisation.frame.parts.contains(&Part::Result);
        let planned = &self.plan.variables[variable];
        let is_free = (organisation.registers.hold_variables
            || declared.role == Role::Temporary
            || (is_result && !has_result_cell))
            && !planned.needs_memory()
            && !self.is_aggregate(variable);
        self.plan.variables[variable].home = if is_free {
            Home::Free
        } else if is_result && has_result_cell {
            Home::Result
        } else if self.routine == RoutineId::MAIN && organisation.memory.globals == Globals::Static {
            let position = self.plan.static_bytes.next_multiple_of(align);
            self.plan.static_bytes = position + bytes;
            Home::Static(position)
        } else {
            let position = match organisation.memory.stack_growth {
                Growth::Up => top.next_multiple_of(align),
                Growth::Down => (top + bytes).next_multiple_of(align) - bytes,
            };
            top = position + bytes;
            let most = &mut self.plan.routines[self.routine].locals_bytes;
            *most = top.max(*most);
            Home::Local(position)
        };
        top
    }

    fn room(&self, variable: VariableId) -> (u64, u64) {
        self.plan.layouts.of_variable(self.program, variable)
    }

    fn is_aggregate(&self, variable: VariableId) -> bool {
        let variable = &self.program.variables[variable];
        variable.mode == Mode::Value && self.program.types[variable.ty].is_aggregate()
    }
}
