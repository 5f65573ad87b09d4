//! One walk over each body: which variables escape and why, and what each routine uses of the others.

use cranelift_entity::SecondaryMap;
use uplevel_hir::{Callee, ExprId, ExprKind, Mode, Program, Role, RoutineId, TypeId, TypeKind, VariableId};
use uplevel_source::Span;

use crate::{Escape, EscapeCause, Level, NonLocalUse, Plan};

/// Each call lists the references in registers anew, while those in memory share one chain.
const MOST_BEFORE_CROWDING: usize = 500;

pub(crate) fn analyse(program: &Program, plan: &mut Plan) {
    let mut walk = Walk { program, plan, routine: RoutineId::MAIN, last_user: SecondaryMap::new() };
    for (id, body) in program.bodies() {
        let routine = &program.routines[id];
        walk.routine = id;
        walk.plan.routines[id].level = Level(program.enclosing(id).count() as u32 - 1);
        walk.plan.routines[id].variables = routine.parameters.clone();
        walk.visit(body);
    }
}

struct Walk<'a> {
    program: &'a Program,
    plan: &'a mut Plan,
    routine: RoutineId,
    /// Keeps each routine's list of non-local uses free of repeats.
    last_user: SecondaryMap<VariableId, Option<RoutineId>>,
}

impl Walk<'_> {
    fn visit(&mut self, id: ExprId) {
        let program = self.program;
        let expr = &program.exprs[id];
        match &expr.kind {
            ExprKind::Variable(variable) => self.used(*variable, expr.span),
            ExprKind::Element { array, .. } => self.bounds_used(program.exprs[*array].ty, expr.span),
            ExprKind::AddressOf(place) | ExprKind::Reinterpret(place) => {
                self.needs_address(*place, EscapeCause::AddressTaken);
            }
            ExprKind::Declare { variable, value } => {
                let declared = &mut self.plan.routines[self.routine].variables;
                declared.push(*variable);
                self.plan.variables[*variable].is_crowded_out = declared.len() > MOST_BEFORE_CROWDING
                    && matches!(program.types[program.variables[*variable].ty].kind, TypeKind::Reference(_));
                match (program.variables[*variable].mode, value) {
                    (Mode::Reference, Some(place)) => self.needs_address(*place, EscapeCause::AddressTaken),
                    (Mode::Reference, None) => self.plan.variables[*variable].reserves_room = true,
                    (Mode::Value, None) => {
                        self.plan.variables[*variable].persists = self.plan.has_static_frames()
                            && self.routine != RoutineId::MAIN
                            && !program.routines[self.routine].is_library
                            && program.variables[*variable].role == Role::Variable;
                    }
                    (Mode::Value, Some(_)) => {}
                }
            }
            ExprKind::Call { callee, arguments, .. } => {
                let caller = &mut self.plan.routines[self.routine];
                match callee {
                    Callee::Routine(routine) => caller.mentions.push(*routine),
                    Callee::Value(_) => caller.goes_anywhere = true,
                }
                for (&argument, parameter) in arguments.iter().zip(&program.signature_of(*callee).parameters)
                {
                    if parameter.mode == Mode::Reference {
                        self.needs_address(argument, EscapeCause::PassedByReference);
                    }
                }
            }
            ExprKind::SaveLabel { label, .. } => self.plan.routines[self.routine].saved_labels.push(*label),
            ExprKind::GotoSaved(_) => self.plan.routines[self.routine].goes_anywhere = true,
            ExprKind::SizeOf(ty) => self.bounds_used(*ty, expr.span),
            ExprKind::Assign { target, .. } => self.bounds_used(program.exprs[*target].ty, expr.span),
            ExprKind::Routine(routine) => {
                self.plan.routines[self.routine].mentions.push(*routine);
                self.plan.routines[*routine].taken_as_value = true;
            }
            ExprKind::Goto(label) if program.labels[*label].owner != self.routine => {
                self.plan.routines[self.routine].jumps_out.push((*label, expr.span));
            }
            _ => {}
        }
        expr.kind.for_each_part(|part| self.visit(part));
    }

    fn used(&mut self, variable: VariableId, span: Span) {
        let declared = &self.program.variables[variable];
        if declared.owner == self.routine || matches!(declared.role, Role::Literal(_)) {
            return;
        }
        if self.last_user[variable].replace(self.routine) != Some(self.routine) {
            self.plan.routines[self.routine].non_locals.push(NonLocalUse { variable, span });
        }
        self.plan.variables[variable].captured = true;
        self.escapes(variable, EscapeCause::UsedBy(self.routine), span);
    }

    /// Indexing, measuring or copying an open array reads its dope vector.
    fn bounds_used(&mut self, mut array: TypeId, span: Span) {
        while let TypeKind::OpenArray { element, low, high } = self.program.types[array].kind {
            self.used(low, span);
            self.used(high, span);
            array = element;
        }
    }

    /// A variable of reference mode already holds the address, and needs none of its own.
    fn needs_address(&mut self, place: ExprId, cause: EscapeCause) {
        let mut whole = place;
        while let ExprKind::Field { record: outer, .. }
        | ExprKind::Element { array: outer, .. }
        | ExprKind::Reinterpret(outer) = self.program.exprs[whole].kind
        {
            whole = outer;
        }
        if let ExprKind::Variable(variable) = self.program.exprs[whole].kind
            && self.program.variables[variable].mode == Mode::Value
        {
            self.escapes(variable, cause, self.program.exprs[place].span);
        }
    }

    fn escapes(&mut self, variable: VariableId, cause: EscapeCause, span: Span) {
        let escape = &mut self.plan.variables[variable].escape;
        if escape.is_none_or(|known| span < known.span) {
            *escape = Some(Escape { cause, span });
        }
    }
}
