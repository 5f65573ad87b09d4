//! `try` and `raise`. An exception is a class and a message; there are no objects.

use std::rc::Rc;

use uplevel_hir::{ExprId, ExprKind, VariableId};
use uplevel_source::Span;

use super::build::Operand;
use super::expressions::Meaning;
use super::places::Use;
use super::scopes::Entity;
use super::value::{Form, Value};
use super::{Checked, Checker};
use crate::syntax::{self, Expr, Handler, Name, Statement};
use crate::unsupported;

fn extent(statements: &[Statement]) -> Span {
    statements
        .first()
        .zip(statements.last())
        .map_or(Span::default(), |(first, last)| first.span.to(last.span))
}

/// A `finally` part is compiled once for each way into it, with all those that it holds.
const DEEPEST_CLEANUP: usize = 8;

impl Checker<'_> {
    pub(super) fn exception_class(&mut self, name: Name, parent: Name) {
        let entity = match self.find(parent) {
            Some(Entity::Class(lineage)) => {
                Entity::Class(format!("{lineage}{}/", self.spelling(name)).into())
            }
            _ => {
                self.report(unsupported("classes are", name.span));
                Entity::Erroneous
            }
        };
        self.declare(name, entity);
    }

    fn closed_statements(&mut self, statements: &[Statement]) -> ExprId {
        self.closed(extent(statements), |this| this.statements(statements))
    }

    pub(super) fn try_finally(&mut self, body: &[Statement], cleanup: &[Statement]) -> ExprId {
        let body = self.closed_statements(body);
        let outer =
            (self.frame().cleanup_region.replace(extent(cleanup)), std::mem::take(&mut self.frame().loops));
        if self.frame().cleanup_depth == DEEPEST_CLEANUP {
            let message = format!("`finally` parts are nested more than {DEEPEST_CLEANUP} levels deep");
            self.error_with_help(extent(cleanup), message, "make a procedure of the inner ones");
        }
        self.frame().cleanup_depth += 1;
        let cleanup = self.closed_statements(cleanup);
        let frame = self.frame();
        frame.cleanup_depth -= 1;
        (frame.cleanup_region, frame.loops) = outer;
        let (suspension, mut items) = (self.primitive("pascal.suspend", &[], self.basic.int64), Vec::new());
        let position = self.hold(suspension, &mut items);
        items.extend([cleanup, self.perform("pascal.resume", &[Operand::Value(position)])]);
        let cleanup = self.sequence(items);
        let deferred = self.action(ExprKind::Defer(cleanup));
        // Without `sysutils`, a fault is no exception and stops the program at once.
        if !self.environment.has_sysutils() {
            return self.sequence(vec![deferred, body]);
        }
        let [begin, end] =
            [1, -1].map(|change| self.perform("guard.count_passing", &[Operand::Number(change)]));
        let end = self.action(ExprKind::Defer(end));
        let (body, handler) =
            (self.sequence(vec![begin, end, deferred, body]), self.perform("fault.again", &[]));
        self.action(ExprKind::Try { body, handler })
    }

    pub(super) fn try_except(
        &mut self,
        body: &[Statement],
        handlers: &[Handler],
        otherwise: Option<&[Statement]>,
    ) -> ExprId {
        let body = self.closed_statements(body);
        let token = self.temporary(self.basic.int64);
        let (opening, closing) =
            (self.primitive("pascal.catch", &[], self.basic.int64), self.perform("pascal.end_catch", &[]));
        let mut items = vec![
            self.action(ExprKind::Declare { variable: token, value: Some(opening) }),
            self.action(ExprKind::Defer(closing)),
        ];
        self.frame().handlers.push(token);
        let end = self.new_label("end of except");
        for handler in handlers {
            items.extend(self.handler(handler, token, end));
        }
        items.push(match otherwise {
            Some(statements) => self.closed_statements(statements),
            None => self.raise_again(token),
        });
        items.push(self.action(ExprKind::Label(end)));
        self.frame().handlers.pop();
        let handler = self.sequence(items);
        self.action(ExprKind::Try { body, handler })
    }

    fn handler(
        &mut self,
        handler: &Handler,
        token: VariableId,
        end: uplevel_hir::LabelId,
    ) -> Checked<ExprId> {
        let lineage = self.class(handler.class);
        self.scopes.open(handler.body.span);
        if let Some(variable) = handler.variable {
            self.scopes.bind(variable, Entity::Caught(token));
        }
        let body = vec![
            self.closed_statements(std::slice::from_ref(&handler.body)),
            self.action(ExprKind::Goto(end)),
        ];
        self.scopes.close();
        let (token, [class, shape]) = (self.read(token), self.constant_text(lineage?.as_bytes()));
        let matches =
            self.primitive("pascal.caught_is", &[Operand::Value(token), class, shape], self.basic.boolean);
        let body = self.sequence(body);
        Ok(self.when(matches, body))
    }

    fn class(&mut self, name: Name) -> Checked<Rc<str>> {
        match self.look_up(name)? {
            Entity::Class(lineage) => Ok(lineage),
            other => Err(self.wrong_kind_of_name(name, &other, "a class of exceptions")),
        }
    }

    fn raise_again(&mut self, token: VariableId) -> ExprId {
        let token = self.read(token);
        self.perform("pascal.raise_again", &[Operand::Value(token)])
    }

    /// `raise`, `raise e`, `raise class.Create(message)` or `raise class.CreateFmt(pattern, arguments)`.
    pub(super) fn raise(&mut self, exception: Option<&Expr>) -> Checked<ExprId> {
        let Some(exception) = exception else {
            let token = self.frame().handlers.last().copied();
            let token = token
                .ok_or_else(|| self.error(self.span, "a bare `raise` can only stand in an `except` part"))?;
            return Ok(self.raise_again(token));
        };
        if let syntax::ExprKind::Call(callee, arguments) = &exception.kind
            && let syntax::ExprKind::Field(class, constructor) = &callee.kind
            && let syntax::ExprKind::Name(class) = class.kind
        {
            let lineage = self.class(class)?;
            let message = match (self.folded(*constructor), arguments.as_slice()) {
                ("create", [message]) => self.text_argument(message)?,
                ("createfmt", [_, _]) => self.format(arguments)?,
                _ => return Err(self.report(unsupported("this constructor is", constructor.span))),
            };
            let operands = [self.constant_text(lineage.as_bytes()), self.text_operands(message)];
            return Ok(self.perform("pascal.raise", operands.as_flattened()));
        }
        match self.meaning(exception, Use::Read)? {
            Meaning::Caught(token) => Ok(self.raise_again(token)),
            _ => Err(self.error_with_help(
                exception.span,
                "this is not an exception",
                "write `raise Exception.Create('...')`",
            )),
        }
    }

    pub(super) fn exception_member(&mut self, token: VariableId, member: Name) -> Checked<Value> {
        let primitive = match self.folded(member) {
            "message" | "tostring" => "pascal.caught_message",
            "classname" => "pascal.caught_class",
            _ => {
                return Err(self.report(unsupported(
                    &format!("`{}` of an exception is", self.spelling(member)),
                    member.span,
                )));
            }
        };
        let token = Operand::Value(self.read(token));
        Ok(self.value_of(Form::Produced(primitive, vec![token]), self.basic.long_string))
    }
}
