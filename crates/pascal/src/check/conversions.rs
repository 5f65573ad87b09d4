//! Assignment compatibility (6.4.6), assignment itself, and Free Pascal's casts.

use uplevel_hir::{ExprId, ExprKind, TypeId};

use super::integers::is_within;
use super::places::Use;
use super::types::Kind;
use super::value::{Access, Form, Value};
use super::{Checked, Checker, Reported, all};

impl Checker<'_> {
    /// `None` if the value cannot be assigned to that type. An overload with a lower cost is preferred.
    pub(super) fn conversion_cost(&mut self, value: &Value, to: TypeId) -> Option<u32> {
        let from = value.ty;
        match (self.kind(from), self.kind(to)) {
            _ if self.facts(to).holds_file => None,
            _ if self.is_same_type(from, to) && from != self.basic.list => Some(0),
            (Kind::Ordinal(source), Kind::Ordinal(target)) if source.host == target.host => {
                let values = value.ordinal().map_or((source.low, source.high), |known| (known, known));
                let (bytes, is_unsigned) = (self.facts(to).bytes as u32, target.low >= 0);
                let change_of_sign = u32::from(is_unsigned != (source.low >= 0));
                Some(
                    change_of_sign
                        + if is_within(values, (target.low, target.high)) {
                            2 * bytes
                        } else {
                            60 - 2 * bytes
                        },
                )
            }
            (Kind::Ordinal(_), Kind::Real(precision)) if self.is_integer(from) => {
                Some(100 + precision as u32)
            }
            (Kind::Real(source), Kind::Real(target)) => {
                Some(if source < target { target as u32 } else { 10 - target as u32 })
            }
            (Kind::Set(_) | Kind::List, Kind::Set(target)) => self.fits_set(value, target).then_some(1),
            (Kind::Nil, Kind::Pointer(_) | Kind::Dynamic(_) | Kind::Routine { nested: false, .. }) => Some(1),
            (Kind::Routine { heading: a, nested }, Kind::Routine { heading: b, nested: also_nested }) => {
                let (a, b) = (self.types.headings[a].clone(), self.types.headings[b].clone());
                (nested == also_nested && self.is_congruent(&a, &b)).then_some(0)
            }
            _ if self.iso => self.are_comparable_strings(from, to).then_some(1),
            (Kind::Pointer(_), Kind::Pointer(_))
                if self.is_raw_address(value) || to == self.basic.pointer =>
            {
                Some(2)
            }
            (Kind::Routine { nested: false, .. } | Kind::Dynamic(_), _) if to == self.basic.pointer => {
                Some(3)
            }
            (Kind::Array { element, .. }, Kind::Dynamic(wanted)) => {
                self.is_same_type(element, wanted).then_some(5)
            }
            (Kind::List, Kind::Dynamic(element)) => self.cost_of_elements(value, element),
            (Kind::Array { .. }, Kind::Array { .. }) => None,
            (_, Kind::ShortString(_) | Kind::LongString) if self.is_text(from) => {
                Some(if self.is_char(from) { 20 } else { 2 })
            }
            (_, Kind::Array { .. }) if self.is_text(from) && self.is_string(to) => Some(30),
            (_, Kind::Pointer(target)) if target == self.basic.char => {
                let is_array = matches!(self.kind(from), Kind::Array { .. }) && self.is_string(from);
                (is_array || self.constant_bytes(value).is_some()).then_some(30)
            }
            _ => None,
        }
    }

    /// An untyped pointer, as the result of `@` is in Free Pascal.
    fn is_raw_address(&self, value: &Value) -> bool {
        let is_address = |expr: ExprId| matches!(self.program.exprs[expr].kind, ExprKind::AddressOf(_));
        value.ty == self.basic.pointer || matches!(value.form, Form::Computed(expr) if is_address(expr))
    }

    /// The cost of taking a list, or a lone value, as the elements of an array.
    pub(super) fn cost_of_elements(&mut self, value: &Value, element: TypeId) -> Option<u32> {
        let Form::Members(members) = &value.form else {
            return self.is_same_type(value.ty, element).then_some(200);
        };
        let mut costs = members
            .iter()
            .map(|member| self.conversion_cost(&member.first, element).filter(|_| member.last.is_none()));
        costs.try_fold(2, |most, cost| Some(cost?.max(most)))
    }

    /// An array that borrows its elements.
    pub(super) fn array_of_elements(&mut self, value: Value, element: TypeId) -> Checked<ExprId> {
        let values = match value.form {
            Form::Members(members) => members.into_iter().map(|member| member.first).collect(),
            _ => vec![value],
        };
        let index = self.subrange_type(self.basic.integer, 0, values.len() as i128 - 1);
        let ty = self.array_type(index, element, false);
        let parts = all(values.into_iter().map(|value| self.coerce(value, element)))?;
        Ok(self.node(ExprKind::Aggregate(parts), ty))
    }

    fn require_assignable(&mut self, value: &Value, to: TypeId) -> Checked<()> {
        match self.conversion_cost(value, to) {
            Some(_) => Ok(()),
            None if self.kind(to) == Kind::Unknown => Err(Reported),
            None if self.facts(to).holds_file => Err(self.error(value.span, "a file cannot be copied")),
            None => Err(self.mismatch(value, to)),
        }
    }

    /// The value as one of type `to`. A counted reference is only borrowed, until the statement ends.
    pub(super) fn coerce(&mut self, value: Value, to: TypeId) -> Checked<ExprId> {
        self.require_assignable(&value, to)?;
        self.at(value.span, |this| {
            Ok(match (this.kind(value.ty), this.kind(to)) {
                (_, Kind::Ordinal(_)) => this.ordinal_as(value, to),
                (_, Kind::Real(_)) => this.emit_real(value, to),
                (_, Kind::Set(_)) => this.set_as(value, to)?,
                (Kind::Nil, _) => this.node(ExprKind::Null, to),
                (Kind::List | Kind::Array { .. }, Kind::Dynamic(element)) => {
                    let array = if value.ty == this.basic.list {
                        this.array_of_elements(value, element)?
                    } else {
                        this.emit(value)
                    };
                    this.dynamic_copy_of(array, to)
                }
                (Kind::Pointer(_) | Kind::Routine { .. } | Kind::Dynamic(_), Kind::Pointer(_)) => {
                    this.pointer_as(value, to)
                }
                (_, Kind::Pointer(_)) => this.characters_of(value, to),
                _ if this.is_string(to) => this.string_as(value, to),
                _ => {
                    let whole = this.emit(value);
                    this.note_use_as_whole(whole);
                    whole
                }
            })
        })
    }

    fn pointer_as(&mut self, value: Value, to: TypeId) -> ExprId {
        let targets = [value.ty, to].map(|ty| self.program.types[ty].target());
        if !self.is_same_type(value.ty, to) && to != self.basic.pointer {
            targets.into_iter().flatten().for_each(|target| self.observe(target));
        }
        self.emit_as(value, to)
    }

    fn ordinal_as(&mut self, value: Value, to: TypeId) -> ExprId {
        let bounds = self.bounds(to);
        if let Some(known) = value.ordinal().filter(|&known| !is_within((known, known), bounds)) {
            let [known, low, high] = [known, bounds.0, bounds.1].map(|number| self.ordinal_text(to, number));
            self.warn(value.span, format!("{known} is outside the range {low}..{high}"), String::new());
        }
        let is_safe = matches!(value.form, Form::Variable(_)) && is_within(self.bounds(value.ty), bounds);
        let expr = self.emit(value);
        let expr = if self.switches().range_checks && !is_safe { self.within(expr, bounds) } else { expr };
        self.convert(expr, to)
    }

    pub(super) fn assign(&mut self, target: ExprId, value: Value) -> Checked<ExprId> {
        let ty = self.type_of(target);
        let is_plain_copy =
            matches!(value.form, Form::Variable(_) | Form::Computed(_)) && self.is_same_type(value.ty, ty);
        if self.is_string(ty) && !self.iso && !is_plain_copy {
            self.require_assignable(&value, ty)?;
            return Ok(self.store_string(target, value));
        }
        if matches!(value.form, Form::Combined(..)) && self.has_four_words(ty) {
            self.require_assignable(&value, ty)?;
            return self.at(value.span, |this| this.store_set(target, value));
        }
        self.note_use_as_whole(target);
        let value = self.coerce(value, ty)?;
        Ok(if self.facts(ty).is_managed {
            self.store_counted(target, value)
        } else {
            self.store(target, value)
        })
    }

    /// `to(value)`
    pub(super) fn cast(&mut self, value: Value, to: TypeId, usage: Use) -> Checked<Value> {
        let is_scalar = |kind| {
            matches!(
                kind,
                Kind::Ordinal(_) | Kind::Nil | Kind::Pointer(_) | Kind::Routine { nested: false, .. }
            )
        };
        let (from_kind, to_kind) = (self.kind(value.ty), self.kind(to));
        let is_same_size = self.facts(value.ty).bytes == self.facts(to).bytes || from_kind == Kind::Untyped;
        let is_assignable = self.conversion_cost(&value, to).is_some();
        let is_conversion = is_assignable || (is_scalar(from_kind) && is_scalar(to_kind));
        let stays_variable = !is_conversion || usage.of_whole() == Use::Write;
        let expr = match (&value.form, from_kind, to_kind) {
            (&Form::Ordinal(known), _, Kind::Ordinal(_)) => return Ok(self.cut_constant(known, to)),
            (Form::Ordinal(_) | Form::Real(_), _, Kind::Real(_)) if is_assignable => {
                return Ok(self.real_constant(value.number().unwrap_or(0.0), to));
            }
            (_, Kind::LongString, Kind::Pointer(_)) if to != self.basic.pointer => {
                self.characters_of(value, to)
            }
            (_, Kind::Pointer(_), Kind::Pointer(_)) if !stays_variable => self.pointer_as(value, to),
            (&Form::Variable(access), ..) if is_same_size && stays_variable => {
                let place = self.view_as(access.place, to);
                return Ok(self.value_of(Form::Variable(Access { place, ..access }), to));
            }
            _ if is_scalar(to_kind)
                && (is_scalar(from_kind) || matches!(from_kind, Kind::LongString | Kind::Dynamic(_))) =>
            {
                self.emit_as(value, to)
            }
            _ if is_assignable => self.coerce(value, to)?,
            _ if is_same_size && !self.facts(to).is_managed && value.ty != self.basic.list => {
                let place = self.emit(value);
                self.view_as(place, to)
            }
            _ => {
                return Err(self
                    .wrong_value(&value, &format!("a value that can be cast to `{}`", self.type_name(to))));
            }
        };
        Ok(self.value_of(Form::Computed(expr), to))
    }
}
