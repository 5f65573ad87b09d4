//! The wording of errors of scope and type.

mod mismatch;
mod misuse;
mod undeclared;

use uplevel_source::{Diagnostic, Span, near_miss, prose_list};

use super::{Checker, Type};
use crate::syntax::Name;
pub(super) use mismatch::*;
pub(super) use misuse::*;
pub(super) use undeclared::NameUse;

/// Only this many errors search the program for what was meant, so that time stays linear in its size.
const SEARCHING_ERRORS: usize = 50;
/// The most names that one message lists.
const LONGEST_LIST: usize = 8;

impl Checker<'_> {
    fn may_search(&self) -> bool {
        self.errors.len() < SEARCHING_ERRORS
    }

    fn nearest<'n>(&self, written: Name, candidates: impl Iterator<Item = &'n str>) -> Option<&'n str> {
        self.may_search().then(|| near_miss(written.text, candidates)).flatten()
    }

    /// As a program writes it.
    fn type_name(&self, ty: Type) -> Option<&str> {
        match ty {
            Type::Int => Some("int"),
            Type::String => Some("string"),
            _ => self.types.declaration(ty).map(|name| name.text),
        }
    }

    /// A value of the type, to follow "is" or "must be".
    fn a_value_of(&self, ty: Type) -> String {
        match ty {
            Type::Int => "an `int`".into(),
            Type::String => "a `string`".into(),
            Type::Record(record) => format!("a record of type `{}`", self.types.records[record].object.name),
            Type::Array(array) => format!("an array of type `{}`", self.types.arrays[array].object.name),
            Type::Nil => "`nil`".into(),
            Type::Unit | Type::Error => "an expression with no value".into(),
        }
    }

    /// The label for an expression of the type.
    fn this_is(&self, ty: Type) -> String {
        match ty {
            Type::Unit => "this has no value".into(),
            _ => format!("this is {}", self.a_value_of(ty)),
        }
    }
}

/// Points at the declaration of `name`, unless it is the library's.
fn declared_at(error: Diagnostic, name: &str, declared: Option<Span>) -> Diagnostic {
    match declared {
        Some(span) => error.secondary(span, format!("`{name}` is declared here")),
        None => error,
    }
}

/// Lists `names`, of which there are `count`.
fn name_list<'n>(names: impl Iterator<Item = Name<'n>>, count: usize) -> String {
    let mut items: Vec<String> =
        names.take(count.min(LONGEST_LIST)).map(|name| format!("`{name}`")).collect();
    if count > LONGEST_LIST {
        items.push(format!("{} more", count - LONGEST_LIST));
    }
    prose_list(&items, "and")
}
