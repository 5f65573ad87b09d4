//! Statements, other than loops and jumps (6.8).

use uplevel_hir::{Case, Comparison, ExprId, ExprKind, TypeId};
use uplevel_source::{Diagnostic, Span};

use super::build::Operand;
use super::expressions::Meaning;
use super::integers::Interval;
use super::places::Use;
use super::scopes::OpenRecord;
use super::types::Kind;
use super::value::{Access, Form, Value};
use super::{Checked, Checker, Reported, all};
use crate::syntax::{self, Expr, Operator, Range, Statement, StatementKind};

type Arm = (Vec<Range>, Statement);

impl Checker<'_> {
    /// `region` is where a jump to one of them may stand.
    pub(super) fn statement_list(
        &mut self,
        statements: &[Statement],
        region: Span,
        is_outermost: bool,
    ) -> Vec<ExprId> {
        let mut items = Vec::new();
        for statement in statements {
            self.labelled_statement(statement, region, is_outermost, &mut items);
        }
        items
    }

    pub(super) fn statements(&mut self, statements: &[Statement]) -> ExprId {
        let region = statements
            .first()
            .zip(statements.last())
            .map_or(self.span, |(first, last)| first.span.to(last.span));
        let items = self.statement_list(statements, region, false);
        self.sequence(items)
    }

    pub(super) fn statement(&mut self, statement: &Statement) -> ExprId {
        self.statements(std::slice::from_ref(statement))
    }

    fn labelled_statement(
        &mut self,
        statement: &Statement,
        region: Span,
        is_outermost: bool,
        items: &mut Vec<ExprId>,
    ) {
        self.at(statement.span, |this| match &statement.kind {
            StatementKind::Empty => {}
            StatementKind::Compound(inner) => items.push(this.statements(inner)),
            StatementKind::Labelled(label, inner) => {
                items.extend(this.place_label(*label, region, is_outermost));
                this.labelled_statement(inner, region, is_outermost, items);
            }
            kind => {
                let action = this.with_scratch(|this| this.statement_action(kind));
                items.extend(action.map(|action| this.action(ExprKind::Statement(action))));
            }
        });
    }

    fn statement_action(&mut self, kind: &StatementKind) -> Checked<ExprId> {
        match kind {
            StatementKind::Assign { target, operator, value } => self.assignment(target, *operator, value),
            StatementKind::Call(call) => self.call_statement(call),
            StatementKind::Goto(label) => self.goto(*label),
            StatementKind::If { condition, then, otherwise } => {
                let (condition, then) = (self.condition(condition), self.statement(then));
                let otherwise = otherwise.as_ref().map(|otherwise| self.statement(otherwise));
                Ok(self.action(ExprKind::If { condition: condition?, then, otherwise }))
            }
            StatementKind::Case { selector, arms, otherwise } => {
                self.case(selector, arms, otherwise.as_deref())
            }
            StatementKind::While { condition, body } => {
                self.conditional_loop(condition, std::slice::from_ref(body), true)
            }
            StatementKind::Repeat { body, condition } => self.conditional_loop(condition, body, false),
            StatementKind::For { counter, first, last, downward, body } => {
                self.for_loop(*counter, [first, last], *downward, body)
            }
            StatementKind::ForIn { counter, collection, body } => {
                self.for_in_loop(*counter, collection, body)
            }
            StatementKind::With { records, body } => self.with(records, body),
            StatementKind::TryFinally { body, cleanup } => Ok(self.try_finally(body, cleanup)),
            StatementKind::TryExcept { body, handlers, otherwise } => {
                Ok(self.try_except(body, handlers, otherwise.as_deref()))
            }
            StatementKind::Raise(exception) => self.raise(exception.as_ref()),
            StatementKind::Empty | StatementKind::Compound(_) | StatementKind::Labelled(..) => {
                unreachable!("these are no steps of their own")
            }
        }
    }

    pub(super) fn condition(&mut self, condition: &Expr) -> Checked<ExprId> {
        let value = self.value(condition)?;
        if self.is_boolean(value.ty) {
            Ok(self.emit(value))
        } else {
            Err(self.wrong_value(&value, "a boolean value"))
        }
    }

    fn assignment(&mut self, target: &Expr, operator: Option<Operator>, value: &Expr) -> Checked<ExprId> {
        let variable = match self.meaning(target, Use::Assign) {
            Ok(Meaning::Setting(number, ty)) if operator.is_none() => {
                let value = self.value(value)?;
                let value = self.coerce(value, ty)?;
                return Ok(
                    self.perform("pascal.change_setting", &[Operand::Number(number), Operand::Value(value)])
                );
            }
            Ok(Meaning::Value(variable)) => self.require_variable(&variable, Use::Assign),
            Ok(Meaning::Procedures(name, _) | Meaning::Standard(name, _)) => {
                let message = format!("`{}` is a routine, so it cannot be assigned to", self.spelling(name));
                Err(self.error_with_help(
                    target.span,
                    message,
                    "only inside a function does its name stand for its result",
                ))
            }
            Ok(other) => self
                .at(target.span, |this| this.as_value(other))
                .and_then(|value| self.require_variable(&value, Use::Assign)),
            Err(reported) => Err(reported),
        };
        let calls = self.calls;
        let value =
            self.value_for(value, variable.map_or(TypeId::UNIT, |variable| self.type_of(variable.place)));
        let (target, value) = (variable?.place, value?);
        match operator {
            Some(operator) => self.modify(target, |this, old| this.operation(operator, old, value)),
            None if calls != self.calls && self.may_move(target) => {
                let (ty, mut items) = (self.type_of(target), Vec::new());
                let value = self.coerce(value, ty)?;
                let value = self.hold(value, &mut items);
                items.push(self.assign(target, self.computed(value))?);
                Ok(self.sequence(items))
            }
            None => self.assign(target, value),
        }
    }

    /// Whether a place lies behind a pointer that a call might change, as it does by resizing a dynamic
    /// array. Free Pascal finds such a place after the call.
    fn may_move(&self, place: ExprId) -> bool {
        match self.program.exprs[place].kind {
            ExprKind::Field { record: whole, .. } | ExprKind::Element { array: whole, .. } => {
                self.may_move(whole)
            }
            ExprKind::Dereference { checked, .. } => !checked && !self.iso,
            _ => false,
        }
    }

    /// Finds `target` once, and assigns it what `change` makes of its value.
    pub(super) fn modify(
        &mut self,
        target: ExprId,
        change: impl FnOnce(&mut Self, Value) -> Checked<Value>,
    ) -> Checked<ExprId> {
        let (ty, mut items) = (self.type_of(target), Vec::new());
        if matches!(self.kind(ty), Kind::Ordinal(_) | Kind::Real(_) | Kind::Pointer(_))
            && !self.is_fixed_place(target)
        {
            let previous = self.node(ExprKind::Previous, ty);
            let value = change(self, self.computed(previous))?;
            let value = self.coerce(value, ty)?;
            return Ok(self.action(ExprKind::Update { target, value }));
        }
        let target = self.hold_place(target, &mut items);
        let old = self.again(target);
        let value = change(self, self.variable_at(old))?;
        items.push(self.assign(target, value)?);
        Ok(self.sequence(items))
    }

    fn call_statement(&mut self, call: &Expr) -> Checked<ExprId> {
        let (callee, arguments) = match &call.kind {
            syntax::ExprKind::Call(callee, arguments) => (&**callee, arguments.as_slice()),
            _ => (call, &[][..]),
        };
        let result = match self.meaning(callee, Use::Call)? {
            Meaning::Value(value)
                if !matches!(self.kind(value.ty), Kind::Routine { .. }) && arguments.is_empty() =>
            {
                let help = "a statement calls a procedure, or assigns with `:=`";
                return Err(self.error_with_help(call.span, "this is a value, not a statement", help));
            }
            callee => self.apply(callee, arguments)?,
        };
        if self.iso && result.ty != TypeId::UNIT {
            return Err(self.error(call.span, "in standard Pascal the result of a function must be used"));
        }
        let action = self.emit(result);
        Ok(self.sequence(vec![action]))
    }

    fn with(&mut self, records: &[Expr], body: &Statement) -> Checked<ExprId> {
        let (outer, mut items) = (self.scopes.records.len(), Vec::new());
        // Without its record, each field in the body would be reported as undeclared.
        let opened = records.iter().try_for_each(|record| {
            let value = self.value_used(record, Use::Write)?;
            let (Kind::Record(record), true) =
                (self.kind(value.ty), !self.iso || matches!(value.form, Form::Variable(_)))
            else {
                return Err(self.wrong_value(&value, "a record variable"));
            };
            let access =
                if let Form::Variable(access) = value.form { access } else { Access::to(self.emit(value)) };
            let place = self.pin(access.place, &mut items);
            let place = self.hold_place(place, &mut items);
            self.scopes.records.push(OpenRecord { access: Access { place, ..access }, record });
            Ok(())
        });
        if opened.is_ok() {
            let body = if items.is_empty() {
                self.statement(body)
            } else {
                self.closed(body.span, |this| this.statement(body))
            };
            items.push(body);
        }
        self.scopes.records.truncate(outer);
        opened.map(|()| self.sequence(items))
    }

    /// The values that each list of case constants stands for.
    pub(super) fn case_ranges<'r>(
        &mut self,
        lists: impl Iterator<Item = &'r [Range]>,
        ty: TypeId,
        must_differ: bool,
    ) -> Checked<Vec<Vec<Interval>>> {
        if self.kind(ty) == Kind::Unknown {
            return Err(Reported);
        }
        let mut seen: Vec<(Interval, Span)> = Vec::new();
        let lists = all(lists.map(|list| {
            all(list.iter().map(|Range { first, last }| {
                let low = self.ordinal_constant(first, ty)?;
                let high = last.as_ref().map_or(Ok(low), |last| self.ordinal_constant(last, ty))?;
                let span = first.span.to(last.as_ref().unwrap_or(first).span);
                if high < low {
                    return Err(
                        self.error(span, "this range is empty: its lower bound is above its upper bound")
                    );
                }
                seen.push(((low, high), span));
                Ok((low, high))
            }))
        }));
        seen.sort_unstable();
        let mut outcome = lists;
        for pair in seen.windows(2).filter(|pair| must_differ && pair[1].0.0 <= pair[0].0.1) {
            let error =
                Diagnostic::error(format!("`{}` already has a case", self.ordinal_text(ty, pair[1].0.0)));
            let (first, second) = (pair[0].1.min(pair[1].1), pair[0].1.max(pair[1].1));
            outcome = Err(self.report(error.primary(second, "").secondary(first, "the first is here")));
        }
        outcome
    }

    fn case(&mut self, selector: &Expr, arms: &[Arm], otherwise: Option<&[Statement]>) -> Checked<ExprId> {
        let selector = self.value(selector).and_then(|value| match self.ordinal(value.ty) {
            None if self.iso || !self.is_text(value.ty) => Err(self.wrong_value(&value, "an ordinal value")),
            _ => Ok(value),
        });
        let bodies: Vec<ExprId> = arms.iter().map(|arm| self.statement(&arm.1)).collect();
        let otherwise = otherwise.map(|otherwise| self.statements(otherwise));
        let (selector, mut items) = (selector?, Vec::new());
        let labels: Vec<_> = arms.iter().map(|_| self.new_label("case")).collect();
        let (no_match, end) = (self.new_label("otherwise"), self.new_label("end of case"));
        let mut fault = None;
        if let Some(ordinal) = self.ordinal(selector.ty) {
            let is_signed = ordinal.high <= i64::MAX.into();
            let lists = self.case_ranges(arms.iter().map(|arm| arm.0.as_slice()), selector.ty, true)?;
            let mut value = self.emit(selector);
            if self.iso {
                value = self.hold_briefly(value, &mut items);
                let missed = self.again(value);
                fault = Some(self.perform("pascal.no_case", &[Operand::Value(missed)]));
            }
            let cases = lists.iter().zip(&labels).flat_map(|(ranges, &label)| {
                ranges
                    .iter()
                    .flat_map(move |&(low, high)| Case::ranges(low, high, is_signed))
                    .map(move |values| Case { values, label })
            });
            let value = self.without_widening(value);
            items.push(self.action(ExprKind::Switch { value, cases: cases.collect(), otherwise: no_match }));
        } else {
            let held = self.scratch(self.string_result(&[&selector]));
            items.push(self.assign(held, selector)?);
            let tests = all(arms.iter().map(|arm| self.string_matches(held, &arm.0)))?;
            for (test, &label) in tests.into_iter().zip(&labels) {
                let jump = self.action(ExprKind::Goto(label));
                items.push(self.when(test, jump));
            }
            items.push(self.action(ExprKind::Goto(no_match)));
        }
        for (label, body) in labels.into_iter().zip(bodies) {
            items.extend([self.action(ExprKind::Label(label)), body, self.action(ExprKind::Goto(end))]);
        }
        items.push(self.action(ExprKind::Label(no_match)));
        items.extend(otherwise.or(fault));
        items.push(self.action(ExprKind::Label(end)));
        Ok(self.sequence(items))
    }

    fn string_matches(&mut self, held: ExprId, constants: &[Range]) -> Checked<ExprId> {
        let test = |this: &mut Self, comparison, written: &Expr| {
            let (constant, selector) = (this.constant(written)?, this.again(held));
            let test = this.comparison(comparison, this.variable_at(selector), constant)?;
            Ok(this.emit(test))
        };
        let tests = all(constants.iter().map(|Range { first, last }| match last {
            None => test(self, Comparison::Equal, first),
            Some(last) => {
                let both = [
                    test(self, Comparison::GreaterOrEqual, first)?,
                    test(self, Comparison::LessOrEqual, last)?,
                ];
                Ok(self.connect(ExprKind::And, &both))
            }
        }))?;
        Ok(self.connect(ExprKind::Or, &tests))
    }
}
