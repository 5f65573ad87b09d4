//! Records and arrays: making them and selecting their parts.

use rustc_hash::FxHashSet;
use uplevel_hir as hir;
use uplevel_source::Span;

use super::messages::{self, Demand, Group};
use super::{Checker, Type, Typed};
use crate::syntax::{Expr, FieldValue, Name};

impl<'a> Checker<'a> {
    pub(super) fn field(&mut self, whole: &'a Expr<'a>, name: Name<'a>, span: Span) -> Typed {
        let pointer = self.expression(whole);
        let Type::Record(record) = pointer.ty else {
            if pointer.ty != Type::Error {
                self.report(self.not_a_record(whole, pointer.ty, name));
            }
            return self.invalid(span);
        };
        let Some(field) = self.field_position(record, name) else { return self.invalid(span) };
        let record = &self.types.records[record];
        let object = hir::ExprKind::Dereference { pointer: pointer.id, checked: true };
        let object = self.program.add(object, record.object.target, whole.span);
        self.node(hir::ExprKind::Field { record: object, field }, record.fields[field].1, span)
    }

    fn field_position(&mut self, record: usize, name: Name) -> Option<usize> {
        let record = &self.types.records[record];
        let position = record.positions.get(name.text).copied();
        if position.is_none() {
            self.report(self.no_such_field(record, name));
        }
        position
    }

    pub(super) fn element(&mut self, whole: &'a Expr<'a>, index: &'a Expr<'a>, span: Span) -> Typed {
        let pointer = self.expression(whole);
        let index = self.expect(index, Type::Int, Demand::Index);
        let Type::Array(array) = pointer.ty else {
            if pointer.ty != Type::Error {
                self.report(self.not_an_array(whole, pointer.ty));
            }
            return self.invalid(span);
        };
        let array = self.types.arrays[array];
        // An array is never nil.
        let object = hir::ExprKind::Dereference { pointer: pointer.id, checked: false };
        let object = self.program.add(object, array.object.target, whole.span);
        self.node(hir::ExprKind::Element { array: object, index, checked: true }, array.element, span)
    }

    pub(super) fn new_array(
        &mut self,
        name: Name<'a>,
        size: &'a Expr<'a>,
        fill: &'a Expr<'a>,
        span: Span,
    ) -> Typed {
        let ty = self.type_named(name);
        let length = self.expect(size, Type::Int, Demand::Size);
        let Type::Array(array) = ty else {
            if ty != Type::Error {
                self.report(self.not_an_array_type(name, ty));
            }
            self.expression(fill);
            return self.invalid(span);
        };
        let array = self.types.arrays[array];
        let fill = self.expect(fill, array.element, Demand::Fill(array.object.name));
        self.node(hir::ExprKind::NewSequence { length, fill }, ty, span)
    }

    pub(super) fn new_record(&mut self, name: Name<'a>, fields: &'a [FieldValue<'a>], span: Span) -> Typed {
        let ty = self.type_named(name);
        let Type::Record(record) = ty else {
            if ty != Type::Error {
                self.report(self.not_a_record_type(name, ty));
            }
            for field in fields {
                self.expression(&field.value);
            }
            return self.invalid(span);
        };
        let mut all_exist = true;
        let mut values = Vec::with_capacity(fields.len());
        for FieldValue { name, value } in fields {
            values.push(match self.field_position(record, *name) {
                Some(position) => {
                    let (declared, wanted) = self.types.records[record].fields[position];
                    self.expect(value, wanted, Demand::Field(declared))
                }
                None => {
                    all_exist = false;
                    self.expression(value).id
                }
            });
        }
        if all_exist {
            self.check_field_order(record, fields, span);
        }
        self.node(hir::ExprKind::NewRecord(values), ty, span)
    }

    /// A new record names each field once, in the declared order. All of `given` are fields of `record`.
    fn check_field_order(&mut self, record: usize, given: &[FieldValue<'a>], span: Span) {
        let names = || given.iter().map(|field| field.name);
        let declared = &self.types.records[record].fields;
        let misplaced = names().zip(declared).find(|(name, (due, _))| name.text != due.text);
        let misplaced = misplaced.map(|(name, &(due, _))| (name, due));
        let counts_agree = given.len() == declared.len();
        if counts_agree && misplaced.is_none() || self.repeated(names(), Group::FieldValues).contains(&true) {
            return;
        }
        let record = &self.types.records[record];
        self.report(match misplaced {
            Some((name, due)) if counts_agree => messages::field_out_of_order(name, due, record),
            _ => {
                let given: FxHashSet<&str> = names().map(|name| name.text).collect();
                let missing =
                    record.fields.iter().map(|&(name, _)| name).filter(|name| !given.contains(name.text));
                messages::fields_missing(missing, record.fields.len() - given.len(), record, span)
            }
        });
    }
}
