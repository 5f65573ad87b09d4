//! Statements, sequences, `if`, loops and `break`.

use std::mem::replace;

use uplevel_hir::{self as hir, ExprId, Label, LabelId, Role};
use uplevel_source::Span;

use super::messages::{self, Demand};
use super::{Checker, Type, Typed, Value, Variable};
use crate::syntax::{Expr, ExprKind, Name};

/// Whether an expression is a step that a user can stop before, or a part of one.
#[derive(Clone, Copy)]
pub(super) enum Position {
    Statement,
    Operand,
}

/// What a `break` would leave.
#[derive(Clone, Copy)]
pub(super) enum Enclosure {
    NoLoop,
    /// The body of a loop. Its first `break` makes the label.
    Loop {
        exit: Option<LabelId>,
    },
    /// The function whose name is here; the nearest loop is outside it.
    FunctionInLoop(Span),
}

impl Enclosure {
    pub(super) fn inside_function(self, name: Span) -> Enclosure {
        match self {
            Enclosure::NoLoop => Enclosure::NoLoop,
            _ => Enclosure::FunctionInLoop(name),
        }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn statement(&mut self, expr: &'a Expr<'a>) -> Typed {
        let value = self.check(expr, Position::Statement);
        match expr.kind {
            // These only group statements.
            ExprKind::Let { .. } | ExprKind::Sequence(_) => value,
            _ => Typed { id: self.program.statement(value.id), ..value },
        }
    }

    pub(super) fn in_position(&mut self, expr: &'a Expr<'a>, position: Position) -> Typed {
        match position {
            Position::Statement => self.statement(expr),
            Position::Operand => self.expression(expr),
        }
    }

    /// A block of `items` and then the statements of `body`, the last of which gives its value.
    pub(super) fn block(&mut self, mut items: Vec<ExprId>, body: &'a [Expr<'a>], span: Span) -> Typed {
        let mut ty = Type::Unit;
        self.warnings.extend(body.iter().rev().skip(1).rev().filter_map(messages::dropped_comparison));
        for expr in body {
            let statement = self.statement(expr);
            items.push(statement.id);
            ty = statement.ty;
        }
        self.node(hir::ExprKind::Block(items), ty, span)
    }

    pub(super) fn if_expression(
        &mut self,
        condition: &'a Expr<'a>,
        then: &'a Expr<'a>,
        otherwise: Option<&'a Expr<'a>>,
        position: Position,
        span: Span,
    ) -> Typed {
        let condition = self.expect(condition, Type::Int, Demand::Condition("if"));
        let first = self.in_position(then, position);
        let (ty, otherwise) = match otherwise {
            None => {
                self.conform(then, first, Type::Unit, Demand::LoneBranch);
                (if first.ty == Type::Unit { Type::Unit } else { Type::Error }, None)
            }
            Some(otherwise) => {
                let second = self.in_position(otherwise, position);
                let ty = first.ty.common(second.ty).unwrap_or_else(|| {
                    self.report(self.branches_differ([then, otherwise], [first.ty, second.ty]));
                    Type::Error
                });
                self.settle(first, ty);
                self.settle(second, ty);
                (ty, Some(second.id))
            }
        };
        self.node(hir::ExprKind::If { condition, then: first.id, otherwise }, ty, span)
    }

    pub(super) fn while_loop(&mut self, condition: &'a Expr<'a>, body: &'a Expr<'a>, span: Span) -> Typed {
        let condition = self.expect(condition, Type::Int, Demand::Condition("while"));
        let (body, exit) = self.loop_body(body, span);
        let turns = self.node(hir::ExprKind::Loop { condition, body, test_first: true }, Type::Unit, span);
        match exit {
            Some(exit) => self.node(hir::ExprKind::Block(vec![turns.id, exit]), Type::Unit, span),
            None => turns,
        }
    }

    pub(super) fn for_loop(
        &mut self,
        name: Name<'a>,
        first: &'a Expr<'a>,
        last: &'a Expr<'a>,
        body: &'a Expr<'a>,
        span: Span,
    ) -> Typed {
        let first = self.expect(first, Type::Int, Demand::Bound("lower"));
        let last = self.expect(last, Type::Int, Demand::Bound("upper"));

        let variable = self.storage(name, Type::Int, Role::Variable);
        let scope = self.values.open();
        let counter =
            Variable { storage: Some(variable), ty: Type::Int, declared: name.span, counts_loop: true };
        self.values.declare(name, Value::Variable(counter));
        let (body, exit) = self.loop_body(body, span);
        self.values.close(scope);

        let declare = self.node(hir::ExprKind::Declare { variable, value: None }, Type::Unit, name.span).id;
        let counter = self.node(hir::ExprKind::Variable(variable), Type::Int, name.span).id;
        let turns =
            self.node(hir::ExprKind::For { counter, first, last, downward: false, body }, Type::Unit, span);
        self.node(
            hir::ExprKind::Block([declare, turns.id].into_iter().chain(exit).collect()),
            Type::Unit,
            span,
        )
    }

    /// The body of the loop at `span` and, if it has a `break`, the label to put after the loop.
    fn loop_body(&mut self, body: &'a Expr<'a>, span: Span) -> (ExprId, Option<ExprId>) {
        let outer = replace(&mut self.enclosure, Enclosure::Loop { exit: None });
        let value = self.statement(body);
        let exit = match replace(&mut self.enclosure, outer) {
            Enclosure::Loop { exit: Some(exit) } => {
                Some(self.node(hir::ExprKind::Label(exit), Type::Unit, span.after()).id)
            }
            _ => None,
        };
        (self.conform(body, value, Type::Unit, Demand::LoopBody), exit)
    }

    pub(super) fn break_loop(&mut self, span: Span) -> Typed {
        let error = match &mut self.enclosure {
            Enclosure::Loop { exit } => {
                let label = || Label { name: "break".into(), owner: self.routine };
                let exit = *exit.get_or_insert_with(|| self.program.labels.push(label()));
                return self.node(hir::ExprKind::Goto(exit), Type::Unit, span);
            }
            Enclosure::FunctionInLoop(function) => messages::break_out_of_function(span, *function),
            Enclosure::NoLoop => messages::break_outside_loop(span),
        };
        self.report(error);
        self.invalid(span)
    }
}
