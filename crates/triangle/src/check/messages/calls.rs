//! Errors in the arguments of a call.

use uplevel_source::{Diagnostic, Span, quantity};

use super::{declared_at, noun};
use crate::check::Checker;
use crate::check::calls::sort_of;
use crate::check::scopes::{Heading, Parameter, Sort};
use crate::check::types::brief;
use crate::syntax::{Actual, ActualKind, Call, ExpressionKind, Word};

/// The word that stands before both the formal and the actual parameter.
fn keyword(sort: Sort) -> Option<&'static str> {
    match sort {
        Sort::Variable => Some("var"),
        Sort::Procedure => Some("proc"),
        Sort::Function => Some("func"),
        _ => None,
    }
}

/// An error that starts "the argument for ..." and points at the formal parameter.
fn about_argument(formal: &Parameter, callee: Word, complaint: &str) -> Diagnostic {
    match formal.declared {
        Some((name, span)) => Diagnostic::error(format!("the argument for `{}` {complaint}", brief(name)))
            .secondary(span, "the parameter is declared here"),
        None => Diagnostic::error(format!("the argument of `{}` {complaint}", callee.text)),
    }
}

impl Checker<'_> {
    pub(in crate::check) fn wrong_count(
        &self,
        call: &Call,
        heading: &Heading,
        declared: Option<Span>,
    ) -> Diagnostic {
        let count = |count: usize| match count {
            0 => "no arguments".to_owned(),
            _ => quantity(count as u64, "argument"),
        };
        let (name, takes) = (call.callee.text, count(heading.parameters.len()));
        let error = Diagnostic::error(format!("`{name}` takes {takes}"))
            .primary(call.span, format!("this call has {}", count(call.actuals.len())));
        if declared.is_none() && !heading.parameters.is_empty() {
            return error.help(format!("`{name}` is a standard {}", self.type_name(heading.closure)));
        }
        declared_at(error, declared)
    }

    pub(in crate::check) fn wrong_passing(
        &self,
        actual: &Actual,
        formal: &Parameter,
        callee: Word,
    ) -> Diagnostic {
        let given = keyword(sort_of(actual));
        let Some(wanted) = keyword(formal.sort) else {
            let advice = match actual.kind {
                ActualKind::Var(_) => "remove `var`".to_owned(),
                _ => format!("this passes {}", noun(sort_of(actual))),
            };
            return about_argument(formal, callee, "must be a value").primary(actual.span, advice);
        };
        let base = match &actual.kind {
            ActualKind::Value(value) => match &value.kind {
                ExpressionKind::Name(name) => Some(name.base),
                _ => None,
            },
            ActualKind::Var(name) => Some(name.base),
            ActualKind::Proc(name) | ActualKind::Func(name) => Some(*name),
        };
        let sort = base.map(|base| self.sort_of_name(base.text).unwrap_or(formal.sort));
        if sort == Some(formal.sort) {
            let advice = match given {
                Some(given) => format!("write `{wanted}` in place of `{given}`"),
                None => format!("write `{wanted}` before this"),
            };
            return about_argument(formal, callee, &format!("must be passed with `{wanted}`"))
                .primary(actual.span, advice);
        }
        let error = about_argument(formal, callee, &format!("must be {}", noun(formal.sort)))
            .primary(actual.span, format!("this is {}", sort.map_or("a value", noun)));
        match formal.sort {
            Sort::Variable => error.help("store the value in a variable, and pass that with `var`"),
            _ => error.help(format!("write `{wanted}` and the routine's name, with no parentheses")),
        }
    }

    pub(in crate::check) fn argument_mismatch(&self, formal: &Parameter, callee: Word) -> Diagnostic {
        let error = about_argument(formal, callee, &format!("must have type {}", self.type_name(formal.ty)));
        match callee.text {
            "put" | "putint" | "get" | "getint" if formal.declared.is_none() => {
                error.help("`put` and `get` are for one character, `putint` and `getint` for a number")
            }
            _ => error,
        }
    }
}
