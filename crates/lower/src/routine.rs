//! One routine as one function: its parameters, its body and its return.

use uplevel_hir::{Body, ExprId, ExprKind, Mode, RoutineId, TypeId, VariableId};
use uplevel_lir::{Argument, Base, Function, FunctionId, Local, Op, Operand};
use uplevel_source::Span;

use crate::builder::Builder;
use crate::module::Module;

pub(crate) fn lower(module: &mut Module, id: FunctionId) -> Function {
    let mut builder = Builder::new(module, id);
    let routine = &builder.program.routines[builder.routine];
    let plan = &builder.plan.routines[builder.routine];
    builder.function.name = routine.name.clone();
    builder.function.is_library = routine.is_library;
    let added = builder.plan.added_arguments(builder.routine);
    builder.function.signature = builder.module.signature(&routine.signature, plan.has_link, added);
    builder.open_routine_region();
    match routine.body {
        Body::Source(body) => builder.source_body(&routine.parameters, body),
        Body::Primitive(name) => builder.primitive_body(name),
    }
    builder.close_routine_region();
    let mortals = builder.mortals();
    let mut function = builder.finish();
    mortals.add_deaths(&mut function, &module.out);
    function
}

impl Builder<'_, '_> {
    fn source_body(&mut self, parameters: &[VariableId], body: ExprId) {
        for &parameter in parameters {
            let local = self.local_of(parameter);
            self.function.parameters.push(local);
            self.bring_into_scope(local);
        }
        self.enter();
        self.find_label_regions(body);
        self.find_skipped_variables(body);
        self.return_value_of(body);
    }

    /// The function that stands for a primitive when the primitive is passed as a value.
    fn primitive_body(&mut self, name: &'static str) {
        let mut arguments = Vec::new();
        for parameter in &self.program.routines[self.routine].signature.parameters {
            let ty = self.module.stored(parameter.ty, parameter.mode).expect("primitives take scalars");
            let reg = self.new_reg(ty);
            self.function.parameters.push(Local::Reg(reg));
            arguments.push(Operand::Reg(reg));
        }
        self.enter();
        let result = self.module.stored(self.program.routines[self.routine].signature.result, Mode::Value);
        let result = self.call_primitive(name, arguments, result);
        self.leave_routine(result.map(Argument::Scalar));
    }

    /// Evaluates a routine's body and returns from inside its outermost block, so that the locals are still
    /// there to be seen at the moment of returning.
    fn return_value_of(&mut self, body: ExprId) {
        let has_result = self.program.routines[self.routine].signature.result != TypeId::UNIT;
        let end = self.program.exprs[body].span.end;
        let last_character =
            Span { start: end.saturating_sub(1).max(self.program.exprs[body].span.start), end };
        self.return_from_inside(body, has_result, last_character);
    }

    /// The main program's globals may lie in a block that only ends its body, so it returns from inside that.
    fn return_from_inside(&mut self, block: ExprId, has_result: bool, last_character: Span) {
        let program = self.program;
        let items = self.items_of(&block).to_vec();
        let declares = |&item: &ExprId| {
            matches!(program.exprs[program.without_mark(item)].kind, ExprKind::Declare { .. })
        };
        let inner = items.last().map(|&last| program.without_mark(last)).filter(|&last| {
            self.routine == RoutineId::MAIN
                && matches!(&program.exprs[last].kind, ExprKind::Block(items) if items.iter().any(declares))
        });
        self.block_then(&items, has_result || inner.is_some(), |builder, last| match inner.zip(last) {
            Some((inner, last)) => builder.at(last, |builder| {
                if last != inner {
                    builder.emit(Op::Statement);
                }
                builder.return_from_inside(inner, false, last_character);
            }),
            None => {
                builder.span = last_character;
                builder.return_with(last);
            }
        });
    }

    pub(crate) fn return_with(&mut self, value: Option<ExprId>) {
        let has_cleanup = self.regions.len() > 1;
        let result = value.and_then(|value| {
            if self.program.exprs[value].ty == TypeId::UNIT {
                self.effect(value);
                return None;
            }
            Some(match self.argument(value, Mode::Value) {
                Argument::Scalar(value) if has_cleanup => Argument::Scalar(Operand::Reg(self.copy_of(value))),
                Argument::Bytes(from) if has_cleanup => Argument::Bytes(
                    Base::Slot(self.copy_to_temporary(from, self.program.exprs[value].ty)).into(),
                ),
                result => result,
            })
        });
        self.clean_up_and_return(result);
    }
}
