//! What an expression stands for (6.7).

use uplevel_hir::{self as hir, TypeId, VariableId};

use super::build::Operand;
use super::places::Use;
use super::scopes::Entity;
use super::standard::{Standard, is_unit};
use super::types::Kind;
use super::value::{Form, Member, Value};
use super::{Checked, Checker, Reported, all};
use crate::syntax::{Expr, ExprKind, Name, Range};
use crate::unsupported;

/// Not every expression is a value, and a routine's name is a call only in some places.
pub(super) enum Meaning {
    Value(Value),
    Type(TypeId),
    Procedures(Name, Vec<usize>),
    Standard(Name, Standard),
    Setting(i64, TypeId),
    Class,
    Caught(VariableId),
}

impl Checker<'_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Checked<Value> {
        self.value_used(expr, Use::Read)
    }

    pub(super) fn value_used(&mut self, expr: &Expr, usage: Use) -> Checked<Value> {
        let meaning = self.meaning(expr, usage)?;
        self.at(expr.span, |this| this.as_value(meaning))
    }

    /// As [`Self::value`], but where a routine is `wanted` its name does not call it.
    pub(super) fn value_for(&mut self, expr: &Expr, wanted: TypeId) -> Checked<Value> {
        if !matches!(self.kind(wanted), Kind::Routine { .. }) {
            return self.value(expr);
        }
        let named = if let ExprKind::AddressOf(inner) = &expr.kind { inner } else { expr };
        match self.meaning(named, Use::Call)? {
            Meaning::Procedures(_, overloads) if self.procedures[overloads[0]].heading.result != wanted => {
                self.routine_value(&overloads, Some(wanted), expr.span)
            }
            Meaning::Standard(name, _) => {
                let message =
                    format!("the standard routine `{}` cannot be passed as a value", self.spelling(name));
                Err(self.error_with_help(expr.span, message, "declare a routine of your own that calls it"))
            }
            Meaning::Value(value) => Ok(value),
            other => self.at(expr.span, |this| this.as_value(other)),
        }
    }

    /// A routine, or a routine's value, is not called.
    pub(super) fn uncalled_value(&mut self, expr: &Expr, usage: Use) -> Checked<Value> {
        match self.meaning(expr, usage)? {
            Meaning::Value(value) if value.ty != TypeId::UNIT => Ok(value),
            other => self.at(expr.span, |this| this.as_value(other)),
        }
    }

    pub(super) fn as_value(&mut self, meaning: Meaning) -> Checked<Value> {
        let value = match meaning {
            Meaning::Value(value) if !self.is_called_by_mention(value.ty) => value,
            Meaning::Setting(number, ty) => {
                let setting = self.primitive("pascal.setting", &[Operand::Number(number)], self.basic.int64);
                let setting = self.convert(setting, ty);
                self.computed(setting)
            }
            Meaning::Type(_) => {
                let message = format!("`{}` is a type, not a value", self.file.slice(self.span));
                return Err(self.error(self.span, message));
            }
            Meaning::Class | Meaning::Caught(_) => {
                return Err(self.report(unsupported("objects are", self.span)));
            }
            routine => self.apply(routine, &[])?,
        };
        if value.ty == TypeId::UNIT {
            let help = "only a function gives a value; call a procedure as a statement of its own";
            return Err(self.error_with_help(self.span, "this calls a procedure, so it has no value", help));
        }
        Ok(Value { span: self.span, ..value })
    }

    fn is_called_by_mention(&self, ty: TypeId) -> bool {
        let Kind::Routine { heading, nested } = self.kind(ty) else { return false };
        let heading = &self.types.headings[heading];
        let is_plain_function = heading.formals.is_empty() && heading.result != TypeId::UNIT;
        self.iso || (is_plain_function && (nested || self.lexed.mode.calls_bare_names()))
    }

    pub(super) fn apply(&mut self, meaning: Meaning, arguments: &[Expr]) -> Checked<Value> {
        match (meaning, arguments) {
            (Meaning::Procedures(name, overloads), _) => self.call_procedure(name, &overloads, arguments),
            (Meaning::Standard(name, standard), _) => self.call_standard(name, standard, arguments),
            (Meaning::Value(routine), _) => self.call_value(routine, arguments),
            (other, _) => {
                let value = self.as_value(other)?;
                Err(self.wrong_value(&value, "a procedure or function"))
            }
        }
    }

    pub(super) fn known(&self, value: Value) -> Checked<Value> {
        if self.kind(value.ty) == Kind::Unknown { Err(Reported) } else { Ok(value) }
    }

    pub(super) fn meaning(&mut self, expr: &Expr, usage: Use) -> Checked<Meaning> {
        self.at(expr.span, |this| match &expr.kind {
            ExprKind::Name(name) => this.name_meaning(*name, usage),
            ExprKind::Field(whole, field) => this.field_meaning(whole, *field, usage),
            _ => {
                let value = this.compound_value(expr, usage)?;
                this.known(Value { span: expr.span, ..value }).map(Meaning::Value)
            }
        })
    }

    fn compound_value(&mut self, expr: &Expr, usage: Use) -> Checked<Value> {
        Ok(match &expr.kind {
            ExprKind::Integer(number) if self.iso && *number > i32::MAX.into() => {
                return Err(
                    self.error(expr.span, format!("this number is above maxint, which is {}", i32::MAX))
                );
            }
            ExprKind::Integer(number) => self.integer_constant(*number),
            ExprKind::Real(number) => {
                let ty = match f64::from(*number as f32) == *number {
                    _ if self.iso => self.basic.double,
                    true => self.basic.single,
                    false => self.basic.extended,
                };
                self.real_constant(*number, ty)
            }
            ExprKind::Text(text) => self.text_constant(text),
            ExprKind::Nil => self.value_of(Form::Nil, self.basic.nil),
            ExprKind::Parenthesised(inner) => match self.value(inner)? {
                Value { form: Form::Variable(access), .. } if self.iso => self.computed(access.place),
                value => value,
            },
            ExprKind::List(members) => self.list(members)?,
            ExprKind::Index(array, index) => self.indexed(array, index, usage)?,
            ExprKind::Dereference(pointer) => self.dereferenced(pointer, usage)?,
            ExprKind::Call(callee, arguments) => match self.meaning(callee, Use::Call) {
                Ok(Meaning::Type(ty)) if !self.iso && arguments.len() == 1 => {
                    let value = self.uncalled_value(&arguments[0], usage.of_whole())?;
                    self.cast(value, ty, usage)?
                }
                callee => self.apply(callee?, arguments)?,
            },
            ExprKind::Formatted { width, .. } => {
                return Err(self.error(width.span, "only `write`, `writeln` and `str` take a width"));
            }
            ExprKind::AddressOf(operand) => self.address(operand)?,
            ExprKind::Not(operand) => {
                let operand = self.value(operand)?;
                self.negation(operand)?
            }
            ExprKind::Signed { negative, operand } => {
                let operand = self.value(operand)?;
                self.signed(*negative, operand)?
            }
            ExprKind::Binary(operator, left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                self.operation(*operator, left?, right?)?
            }
            ExprKind::Name(_) | ExprKind::Field(..) => unreachable!("these have meanings of their own"),
        })
    }

    fn list(&mut self, written: &[Range]) -> Checked<Value> {
        let members = all(written.iter().map(|range| {
            let (first, last) = (self.value(&range.first), range.last.as_ref().map(|last| self.value(last)));
            Ok(Member { first: first?, last: last.transpose()? })
        }))?;
        Ok(self.value_of(Form::Members(members), self.basic.list))
    }

    fn name_meaning(&mut self, name: Name, usage: Use) -> Checked<Meaning> {
        if let Some((access, record)) = self.open_record_with(name) {
            return self.select_field(access, record, name, usage).map(Meaning::Value);
        }
        let entity = self.look_up(name)?;
        self.entity_meaning(name, entity, usage)
    }

    fn entity_meaning(&mut self, name: Name, entity: Entity, usage: Use) -> Checked<Meaning> {
        Ok(match self.with_string_switch(name, entity) {
            Entity::Constant(value) => Meaning::Value(Value { span: self.span, ..value }),
            Entity::Type(ty) if self.kind(ty) == Kind::Unknown => return Err(Reported),
            Entity::Type(ty) => Meaning::Type(ty),
            Entity::Variable { id, protection } => Meaning::Value(self.entire_variable(id, protection)?),
            Entity::Procedures(overloads) => {
                let open = overloads.iter().find_map(|&index| Some((index, self.procedures[index].result?)));
                let is_result = match usage {
                    Use::Call => false,
                    Use::Assign => true,
                    Use::Write => !self.iso,
                    Use::Read => {
                        let takes_none =
                            overloads.iter().any(|&index| self.procedures[index].heading.formals.is_empty());
                        !(self.iso || (self.lexed.mode.calls_bare_names() && takes_none))
                    }
                };
                match open.filter(|_| is_result) {
                    Some((index, result)) => {
                        self.procedures[index].sets_result = true;
                        Meaning::Value(self.entire_variable(result, None)?)
                    }
                    None => Meaning::Procedures(name, overloads),
                }
            }
            Entity::Standard(standard) => Meaning::Standard(name, standard),
            Entity::Setting(number, ty) => Meaning::Setting(number, ty),
            Entity::Class(_) => Meaning::Class,
            Entity::Caught(token) => Meaning::Caught(token),
            other => return Err(self.wrong_kind_of_name(name, &other, "a value")),
        })
    }

    fn field_meaning(&mut self, whole: &Expr, field: Name, usage: Use) -> Checked<Meaning> {
        if let ExprKind::Name(unit) = whole.kind
            && !self.iso
            && is_unit(self.folded(unit))
            && !self.scopes.is_declared(unit.symbol)
            && self.open_record_with(unit).is_none()
        {
            let entity = self.standard_entity(self.folded(field)).ok_or_else(|| self.undeclared(field))?;
            return self.entity_meaning(field, entity, usage);
        }
        let value = match self.meaning(whole, usage.of_whole())? {
            Meaning::Caught(token) => return self.exception_member(token, field).map(Meaning::Value),
            Meaning::Type(ty) if !self.iso && self.ordinal(ty).is_some() => {
                return match self.look_up(field)? {
                    Entity::Constant(value) if self.host(value.ty) == self.host(ty) => {
                        Ok(Meaning::Value(value))
                    }
                    other => Err(self.wrong_kind_of_name(field, &other, "a value of this type")),
                };
            }
            other => self.at(whole.span, |this| this.as_value(other))?,
        };
        self.selected(value, field, usage).map(Meaning::Value)
    }

    pub(super) fn address(&mut self, operand: &Expr) -> Checked<Value> {
        let value = match self.meaning(operand, Use::Call)? {
            Meaning::Procedures(_, overloads) => return self.routine_value(&overloads, None, self.span),
            Meaning::Value(value) => value,
            other => self.as_value(other)?,
        };
        let Form::Variable(access) = value.form else { return Err(self.wrong_value(&value, "a variable")) };
        // The program may step from one element to the next.
        if let hir::ExprKind::Element { array, .. } = self.program.exprs[access.place].kind {
            self.observe(self.type_of(array));
        }
        if let Some(variable) = self.root_variable(access.place) {
            self.threats.entry(variable).or_default();
        }
        let address = self.address_of(access.place);
        Ok(self.computed(address))
    }
}
