//! A checked expression. It becomes HIR only when its use is known, since that may decide its type.

use std::rc::Rc;

use uplevel_hir::{ExprId, ExprKind, TypeId, VariableId};
use uplevel_source::Span;

use super::Checker;
use super::build::Operand;
use crate::syntax::Operator;

/// Only a constant may be used twice, because a HIR node has one parent.
#[derive(Clone)]
pub(super) struct Value {
    pub(super) form: Form,
    pub(super) ty: TypeId,
    pub(super) span: Span,
}

#[derive(Clone)]
pub(super) enum Form {
    Ordinal(i128),
    Real(f64),
    Text(Rc<[u8]>),
    Nil,
    /// What stood in `[...]`.
    Members(Vec<Member>),
    Computed(ExprId),
    Variable(Access),
    /// Two or more strings, yet to be joined.
    Joined(Vec<Value>),
    /// A set, and the operations that are yet to be applied to it in turn.
    Combined(Box<Value>, Vec<(Operator, Value)>),
    /// A string that this primitive will store wherever its first two arguments say.
    Produced(&'static str, Vec<Operand>),
}

#[derive(Clone)]
pub(super) struct Member {
    pub(super) first: Value,
    pub(super) last: Option<Value>,
}

/// A variable-access (6.5.1).
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub(super) place: ExprId,
    /// Why it cannot be changed.
    pub(super) protection: Option<&'static str>,
    /// The variable, if this is all of one.
    pub(super) entire: Option<VariableId>,
    pub(super) is_in_packed: bool,
    pub(super) is_tag: bool,
}

impl Access {
    pub(super) fn to(place: ExprId) -> Access {
        Access { place, protection: None, entire: None, is_in_packed: false, is_tag: false }
    }
}

impl Value {
    pub(super) fn is_constant(&self) -> bool {
        match &self.form {
            Form::Ordinal(_) | Form::Real(_) | Form::Text(_) | Form::Nil => true,
            Form::Members(members) => members
                .iter()
                .all(|member| member.first.is_constant() && member.last.iter().all(Value::is_constant)),
            _ => false,
        }
    }

    pub(super) fn ordinal(&self) -> Option<i128> {
        if let Form::Ordinal(value) = self.form { Some(value) } else { None }
    }

    pub(super) fn number(&self) -> Option<f64> {
        match self.form {
            Form::Ordinal(value) => Some(value as f64),
            Form::Real(value) => Some(value),
            _ => None,
        }
    }
}

impl Checker<'_> {
    pub(super) fn value_of(&self, form: Form, ty: TypeId) -> Value {
        Value { form, ty, span: self.span }
    }

    pub(super) fn computed(&self, expr: ExprId) -> Value {
        self.value_of(Form::Computed(expr), self.program.exprs[expr].ty)
    }

    pub(super) fn variable_at(&self, place: ExprId) -> Value {
        self.value_of(Form::Variable(Access::to(place)), self.program.exprs[place].ty)
    }

    /// In Free Pascal a constant has the smallest type that holds it.
    pub(super) fn integer_constant(&self, value: i128) -> Value {
        let ty = if self.iso { self.basic.integer } else { self.smallest_integer(value, value, false) };
        self.value_of(Form::Ordinal(value), ty)
    }

    pub(super) fn truth_constant(&self, value: bool) -> Value {
        self.value_of(Form::Ordinal(value.into()), self.basic.boolean)
    }

    pub(super) fn real_constant(&self, value: f64, ty: TypeId) -> Value {
        let value = if ty == self.basic.single { f64::from(value as f32) } else { value };
        self.value_of(Form::Real(value), ty)
    }

    /// Whether the value is what lies at `place`, and finding that has no effect.
    pub(super) fn is_value_of(&self, value: &Value, place: ExprId) -> bool {
        matches!(value.form, Form::Variable(Access { place: expr, .. }) | Form::Computed(expr) if self.are_alike(expr, place))
    }

    fn are_alike(&self, one: ExprId, other: ExprId) -> bool {
        use ExprKind::{Convert, Dereference, Element, Field, Integer, Variable};
        self.type_of(one) == self.type_of(other)
            && match (&self.program.exprs[one].kind, &self.program.exprs[other].kind) {
                (Variable(one), Variable(other)) => one == other,
                (Integer(one), Integer(other)) => one == other,
                (&Field { record, field }, &Field { record: other, field: other_field }) => {
                    field == other_field && self.are_alike(record, other)
                }
                (&Element { array, index, .. }, &Element { array: other, index: other_index, .. }) => {
                    self.are_alike(array, other) && self.are_alike(index, other_index)
                }
                (&Dereference { pointer: one, .. }, &Dereference { pointer: other, .. })
                | (&Convert(one), &Convert(other)) => self.are_alike(one, other),
                _ => false,
            }
    }

    /// The value as HIR of its own type.
    pub(super) fn emit(&mut self, value: Value) -> ExprId {
        self.at(value.span, |this| match value.form {
            Form::Computed(expr) | Form::Variable(Access { place: expr, .. }) => expr,
            Form::Ordinal(number) => this.literal(number, value.ty),
            Form::Real(number) => this.node(ExprKind::Float(number), value.ty),
            Form::Nil => this.node(ExprKind::Null, value.ty),
            Form::Members(_) => this.node(ExprKind::Aggregate(Vec::new()), value.ty),
            Form::Combined(..) => {
                let ty = value.ty;
                this.converted_set(value, ty, false).expect("the operands have been checked")
            }
            Form::Text(_) | Form::Joined(_) | Form::Produced(..) => {
                let ty = value.ty;
                this.string_as(value, ty)
            }
        })
    }
}
