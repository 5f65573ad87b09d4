//! Commands.

use uplevel_hir::{ExprId, ExprKind, Order, TypeId};

use super::names::Usage;
use super::{Checker, messages};
use crate::syntax::{Command, CommandKind, Expression, Name};

impl<'a> Checker<'a> {
    pub(super) fn command(&mut self, command: &Command<'a>) -> ExprId {
        let kind = match &command.kind {
            CommandKind::Sequence(commands) => {
                ExprKind::Block(commands.iter().map(|command| self.command(command)).collect())
            }
            CommandKind::Let(declarations, body) => {
                return self.block(declarations, command.span, |checker| checker.command(body));
            }
            CommandKind::Call(call) => {
                let call = self.call(call, Usage::Procedure);
                return self.program.statement(call);
            }
            CommandKind::Assign(target, value) => self.assignment(target, value),
            CommandKind::If(choice) => ExprKind::If {
                condition: self.condition(&choice.condition, "if"),
                then: self.command(&choice.then),
                otherwise: Some(self.command(&choice.otherwise)),
            },
            CommandKind::While(condition, body) => ExprKind::Loop {
                condition: self.condition(condition, "while"),
                body: self.command(body),
                test_first: true,
            },
        };
        let is_step = !matches!(kind, ExprKind::Block(_));
        let expr = self.program.add(kind, TypeId::UNIT, command.span);
        if is_step { self.program.statement(expr) } else { expr }
    }

    fn assignment(&mut self, name: &Name<'a>, value: &Expression<'a>) -> ExprKind {
        let target = self.variable(name, "assigned to");
        let value = self.expression(value);
        self.require(value, self.type_of(target), |checker| checker.assignment_mismatch(target));
        ExprKind::Assign { target, value, order: Order::Reverse }
    }

    pub(super) fn condition(&mut self, condition: &Expression<'a>, keyword: &str) -> ExprId {
        let condition = self.expression(condition);
        self.require(condition, self.types.boolean, |_| messages::condition_mismatch(keyword));
        condition
    }
}
