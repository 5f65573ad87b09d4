//! The wording of the checker's errors.

mod calls;
mod names;
mod operators;
mod types;

use uplevel_hir::TypeId;
use uplevel_source::{Diagnostic, Span, near_miss};

pub(super) use self::names::*;
pub(super) use self::operators::*;
pub(super) use self::types::*;
use super::Checker;
use super::scopes::Sort;
use super::types::brief;

impl Checker<'_> {
    pub(super) fn near_miss<'n>(
        &self,
        written: &str,
        known: impl Iterator<Item = &'n str>,
    ) -> Option<&'n str> {
        if self.can_advise() { near_miss(written, known) } else { None }
    }

    /// In backquotes. The name of an unnamed type has spaces, and is short already.
    fn type_name(&self, ty: TypeId) -> String {
        let name = &self.program.types[ty].name;
        let is_unnamed = name.bytes().take("record ".len()).any(|byte| byte == b' ');
        format!("`{}`", if is_unnamed { name.clone() } else { brief(name) })
    }
}

fn noun(sort: Sort) -> &'static str {
    match sort {
        Sort::Type => "a type",
        Sort::Constant => "a constant",
        Sort::Variable => "a variable",
        Sort::ValueParameter => "a value parameter",
        Sort::Procedure => "a procedure",
        Sort::Function => "a function",
    }
}

/// Points at a declaration, unless it is a standard one.
fn declared_at(error: Diagnostic, declaration: Option<Span>) -> Diagnostic {
    match declaration {
        Some(span) => error.secondary(span, "declared here"),
        None => error,
    }
}
