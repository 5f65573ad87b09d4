//! `let`, and the declarations of variables and functions.

use std::mem::replace;

use uplevel_hir::{self as hir, Body, ExprId, Mode, Role, RoutineId, VariableId};
use uplevel_source::Span;

use super::messages::{self, Demand, Group};
use super::{Checker, Function, Implementation, Parameter, Type, Typed, Value, Variable};
use crate::syntax::{Declaration, Expr, FunctionDeclaration, Name, VariableDeclaration};

impl<'a> Checker<'a> {
    pub(super) fn let_expression(
        &mut self,
        declarations: &'a [Declaration<'a>],
        body: &'a [Expr<'a>],
        span: Span,
    ) -> Typed {
        let (type_scope, value_scope) = (self.type_names.open(), self.values.open());
        let mut items = Vec::new();
        self.open_lets.push(declarations);
        for declaration in declarations {
            match declaration {
                Declaration::Types(batch) => self.declare_types(batch),
                Declaration::Functions(batch) => self.declare_functions(batch, &mut items),
                Declaration::Variable(variable) => items.push(self.declare_variable(variable)),
            }
        }
        self.open_lets.pop();
        let block = self.block(items, body, span);
        self.type_names.close(type_scope);
        self.values.close(value_scope);
        block
    }

    pub(super) fn storage(&mut self, name: Name, ty: Type, role: Role) -> VariableId {
        self.program.variables.push(hir::Variable {
            name: name.text.into(),
            span: name.span,
            owner: self.routine,
            ty: self.types.hir(ty),
            mode: Mode::Value,
            role,
        })
    }

    fn declare_variable(&mut self, declaration: &'a VariableDeclaration<'a>) -> ExprId {
        let VariableDeclaration { name, ty: annotation, ref value, span } = *declaration;
        let Typed { id: value, ty } = match annotation {
            Some(annotation) => {
                let ty = self.type_named(annotation);
                Typed { id: self.expect(value, ty, Demand::Initial { variable: name, annotation }), ty }
            }
            None => match self.expression(value) {
                Typed { ty: Type::Nil, .. } => {
                    self.report(messages::nil_variable(name, value));
                    self.invalid(span)
                }
                value => value,
            },
        };
        let storage = (ty != Type::Unit).then(|| self.storage(name, ty, Role::Variable));
        self.values.declare(
            name,
            Value::Variable(Variable { storage, ty, declared: name.span, counts_loop: false }),
        );
        let kind = match storage {
            Some(variable) => hir::ExprKind::Declare { variable, value: Some(value) },
            None => hir::ExprKind::Block(vec![value]),
        };
        let declaration = self.node(kind, Type::Unit, span);
        self.program.statement(declaration.id)
    }

    /// Every heading is declared before any body is checked, so the functions can call each other.
    fn declare_functions(&mut self, batch: &'a [FunctionDeclaration<'a>], items: &mut Vec<ExprId>) {
        let repeated = self.repeated(batch.iter().map(|declaration| declaration.name), Group::Functions);
        let mut headings = Vec::with_capacity(batch.len());
        for (declaration, repeated) in batch.iter().zip(repeated) {
            let (function, routine) = self.function_heading(declaration);
            self.values
                .declare(declaration.name, if repeated { Value::Error } else { Value::Function(function) });
            items.push(self.node(hir::ExprKind::DeclareRoutine(routine), Type::Unit, declaration.span).id);
            headings.push((function, routine));
        }
        for (declaration, (function, routine)) in batch.iter().zip(headings) {
            self.function_body(declaration, function, routine);
        }
    }

    fn function_heading(&mut self, declaration: &FunctionDeclaration<'a>) -> (usize, RoutineId) {
        let parameters = declaration.parameters.iter().map(|parameter| Parameter {
            name: parameter.name.text,
            declared: Some(parameter.name.span.to(parameter.ty.span)),
            ty: self.type_named(parameter.ty),
        });
        let parameters: Vec<_> = parameters.collect();
        let result = declaration.result.map_or(Type::Unit, |result| self.type_named(result));
        let Name { text: name, span } = declaration.name;
        let routine =
            self.program.add_routine(name, span, Some(self.routine), self.signature(&parameters, result));
        let implementation = Implementation::Routine(routine);
        self.functions.push(Function { declared: Some(span), parameters, result, implementation });
        (self.functions.len() - 1, routine)
    }

    fn function_body(
        &mut self,
        declaration: &'a FunctionDeclaration<'a>,
        function: usize,
        routine: RoutineId,
    ) {
        let outer_routine = replace(&mut self.routine, routine);
        let outer_enclosure = self.enclosure;
        self.enclosure = outer_enclosure.inside_function(declaration.name.span);
        let scope = self.values.open();

        let names = || declaration.parameters.iter().map(|parameter| parameter.name);
        for (position, (name, repeated)) in names().zip(self.repeated(names(), Group::Parameters)).enumerate()
        {
            let ty = self.functions[function].parameters[position].ty;
            let storage = self.storage(name, ty, Role::Parameter);
            self.program.routines[routine].parameters.push(storage);
            let variable = Variable { storage: Some(storage), ty, declared: name.span, counts_loop: false };
            self.values.declare(name, if repeated { Value::Error } else { Value::Variable(variable) });
        }
        let value = self.statement(&declaration.body);
        let demand = Demand::Result { function: declaration.name, annotation: declaration.result };
        let body = self.conform(&declaration.body, value, self.functions[function].result, demand);
        self.program.routines[routine].body = Body::Source(body);
        if declaration.result.is_none() && value.ty != Type::Unit {
            // Its callers most likely use the value that it was meant to give.
            self.functions[function].result = Type::Error;
        }

        self.values.close(scope);
        self.enclosure = outer_enclosure;
        self.routine = outer_routine;
    }
}
