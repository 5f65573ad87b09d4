//! Values of the wrong type, and types that cannot exist.

use uplevel_hir::{ExprId, ExprKind, Field, TypeId, TypeKind};
use uplevel_source::{Diagnostic, MAX_NESTING, Span, quantity};

use crate::check::Checker;
use crate::check::types::{brief, brief_list};
use crate::standard::MAXINT;
use crate::syntax::Word;

pub(in crate::check) fn huge_number(span: Span) -> Diagnostic {
    Diagnostic::error("this number is too large")
        .primary(span, format!("a literal can be at most {}", i32::MAX))
        .help(format!("arithmetic works only up to `maxint`, which is {MAXINT}"))
}

pub(in crate::check) fn empty_array(length: Span) -> Diagnostic {
    Diagnostic::error("an array must have at least one element").primary(length, "")
}

pub(in crate::check) fn repeated_field(name: Word, first: Span) -> Diagnostic {
    Diagnostic::error(format!("this record has two fields named `{}`", name.text))
        .primary(name.span, "the second")
        .secondary(first, "the first")
}

pub(in crate::check) fn type_too_deep(span: Span) -> Diagnostic {
    Diagnostic::error(format!("this type has arrays and records more than {MAX_NESTING} levels deep"))
        .primary(span, "the limit is passed here")
}

pub(in crate::check) fn condition_mismatch(keyword: &str) -> Diagnostic {
    Diagnostic::error(format!("the condition after `{keyword}` must have type `Boolean`"))
}

pub(in crate::check) fn index_mismatch() -> Diagnostic {
    Diagnostic::error("an index must have type `Integer`")
}

impl Checker<'_> {
    fn has_type(&self, value: ExprId) -> String {
        format!("this has type {}", self.type_name(self.type_of(value)))
    }

    fn span_of(&self, value: ExprId) -> Span {
        self.program.exprs[value].span
    }

    /// Completes `heading`, which says that `value` should have the type `wanted`.
    pub(in crate::check) fn mismatch(
        &self,
        heading: Diagnostic,
        value: ExprId,
        wanted: TypeId,
    ) -> Diagnostic {
        let mut shown = value;
        while let ExprKind::Block(items) = &self.program.exprs[shown].kind
            && let Some(&body) = items.last()
        {
            shown = body;
        }
        let mut error = heading.primary(self.span_of(shown), self.has_type(value));
        if self.can_advise() {
            error.help.extend(self.difference(wanted, self.type_of(value)));
        }
        error
    }

    /// The first place where two types differ, if their names may not show it.
    fn difference(&self, mut wanted: TypeId, mut found: TypeId) -> Option<String> {
        let mut part = None;
        loop {
            (wanted, found) = match (&self.program.types[wanted].kind, &self.program.types[found].kind) {
                (
                    &TypeKind::Array { element: wanted, length: needed, .. },
                    &TypeKind::Array { element: found, length: given, .. },
                ) => {
                    if needed != given {
                        let needed = quantity(needed, "element");
                        return Some(format!("an array of {needed} is needed, not one of {given}"));
                    }
                    part = Some("the elements".to_owned());
                    (wanted, found)
                }
                (TypeKind::Record(needed), TypeKind::Record(given)) => {
                    if !needed.iter().map(|field| &field.name).eq(given.iter().map(|field| &field.name)) {
                        return Some(format!("the fields must be {}, in that order", field_list(needed)));
                    }
                    let (needed, given) =
                        needed.iter().zip(given).find(|(a, b)| !self.types.agree(a.ty, b.ty))?;
                    part = Some(format!("the field `{}`", brief(&needed.name)));
                    (needed.ty, given.ty)
                }
                _ => break,
            };
        }
        if let Some(part) = part {
            return Some(format!(
                "{part} must have type {}, not {}",
                self.type_name(wanted),
                self.type_name(found)
            ));
        }
        let types = &self.types;
        let advice = match [wanted, found].map(|ty| types.representative(ty)) {
            pair if pair == [types.integer, types.char] => "`ord(c)` is the code of the character `c`",
            pair if pair == [types.char, types.integer] => "`chr(n)` is the character with code `n`",
            _ => return None,
        };
        Some(advice.to_owned())
    }

    /// The heading for values that should all have the type of `first`.
    pub(in crate::check) fn unlike(&self, subject: &str, first: ExprId) -> Diagnostic {
        Diagnostic::error(format!("{subject} must have the same type"))
            .secondary(self.span_of(first), self.has_type(first))
    }

    pub(in crate::check) fn assignment_mismatch(&self, target: ExprId) -> Diagnostic {
        self.with_declaration(self.unlike("both sides of `:=`", target), target)
    }

    pub(in crate::check) fn result_mismatch(
        &self,
        function: Word,
        result: TypeId,
        denoter: Span,
    ) -> Diagnostic {
        Diagnostic::error(format!(
            "the body of `{}` must have type {}",
            function.text,
            self.type_name(result)
        ))
        .secondary(denoter, "the result type is declared here")
    }

    pub(in crate::check) fn no_such_field(&self, record: ExprId, name: Word) -> Diagnostic {
        let fields = self.program.type_of(record).fields();
        let error = Diagnostic::error(format!("this record has no field `{}`", name.text))
            .primary(name.span, "")
            .secondary(self.span_of(record), self.has_type(record));
        match self.near_miss(name.text, fields.iter().map(|field| field.name.as_str())) {
            None => error.help(format!("it has {}", field_list(fields))),
            meant => error.suggest(meant),
        }
    }

    pub(in crate::check) fn wrong_selector(&self, whole: ExprId, selector: Span, rule: &str) -> Diagnostic {
        let error = Diagnostic::error(format!("only {rule}"))
            .primary(selector, "")
            .secondary(self.span_of(whole), self.has_type(whole));
        self.with_declaration(error, whole)
    }

    /// Points at the declaration of the variable that `place` is, or is part of.
    fn with_declaration(&self, error: Diagnostic, mut place: ExprId) -> Diagnostic {
        loop {
            place = match self.program.exprs[place].kind {
                ExprKind::Field { record: whole, .. } | ExprKind::Element { array: whole, .. } => whole,
                ExprKind::Variable(id) => {
                    return error.secondary(self.program.variables[id].span, "declared here");
                }
                _ => return error,
            };
        }
    }
}

fn field_list(fields: &[Field]) -> String {
    brief_list(fields.iter().map(|field| format!("`{}`", brief(&field.name))))
}
