//! The messages that look round for what was meant.

use uplevel_source::{Diagnostic, Span, near_miss, prose_list, quantity};

use super::{Checker, Meaning};
use crate::token::KEYWORDS;
use crate::tree::{ExprId, ExprKind, Name};
use crate::types::{Kind, Signature, TagName, Type};
use crate::{error, library, warning};

/// What C has in place of a name from another language.
fn foreign_name_advice(name: &str) -> Option<&'static str> {
    Some(match name {
        "cout" | "cin" | "endl" | "std" | "using" | "namespace" | "class" => {
            "that is C++; C prints with `printf` and reads with `scanf`"
        }
        "new" | "delete" => "that is C++; C has `malloc` and `free`",
        "string" | "String" => "in C a string is an array of `char`",
        "null" | "nullptr" | "nil" => "did you mean `NULL`?",
        "boolean" => "write `bool`, and add `#include <stdbool.h>`",
        _ => return None,
    })
}

impl Checker<'_> {
    fn describe(&self, expr: ExprId) -> String {
        match self.tree[expr].kind {
            ExprKind::Call(..) if self.ty(expr) == Type::VOID => "this function returns nothing".to_owned(),
            _ => format!("this is `{}`", self.tree.spell(self.tree[expr].ty)),
        }
    }

    /// An operand that is not what `rule` asks for.
    pub(crate) fn unsuitable(&self, expr: ExprId, rule: &str) -> Diagnostic {
        Diagnostic::error(rule).primary(self.span(expr), self.describe(expr))
    }

    pub(super) fn with_operands(&self, diagnostic: Diagnostic, left: ExprId, right: ExprId) -> Diagnostic {
        let labelled = diagnostic
            .primary(self.span(left), self.describe(left))
            .secondary(self.span(right), self.describe(right));
        let is_text_and_character =
            |text, character| self.tree.string(text).is_some() && self.ty(character).is_character();
        if is_text_and_character(left, right) || is_text_and_character(right, left) {
            return labelled.help("a single character goes in single quotes");
        }
        labelled
    }

    pub(super) fn wrong_operands(
        &self,
        operator: &str,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Diagnostic {
        let error = self.with_operands(
            error(span, format!("`{operator}` cannot be used on these types")),
            left,
            right,
        );
        let types = &self.tree.types;
        let operands = [self.ty(left), self.ty(right)];
        let has_float = operands.iter().any(|&ty| types.is_float(ty));
        match operator {
            "%" if has_float => error.help("`%` is for whole numbers; `fmod` in <math.h> takes others"),
            "^" if has_float => error.help("`^` is not a power; use `pow` from <math.h>"),
            "+" if operands.iter().all(|&ty| types.target(ty).is_some_and(Type::is_character)) => {
                error.help("strings are joined with `strcat`")
            }
            "==" | "!=" if operands.iter().all(|&ty| types.record(ty).is_some()) => {
                error.help("compare structures member by member")
            }
            _ => error,
        }
    }

    /// Adds the likely fix, where a value is one `&` or `*` away from the type that is needed.
    pub(super) fn with_pointer_advice(
        &self,
        diagnostic: Diagnostic,
        expr: ExprId,
        needed: Type,
    ) -> Diagnostic {
        let (types, found) = (&self.tree.types, self.ty(expr));
        let points_to = |pointer: Type, ty: Type| types.target(pointer).is_some_and(|target| target.is(ty));
        if self.tree.string(expr).is_some() && needed.is_character() {
            diagnostic.help("a single character goes in single quotes, and a string needs an array of `char`")
        } else if points_to(needed, found) {
            diagnostic.help("`&` before a variable gives its address")
        } else if points_to(found, needed) {
            diagnostic.help("`*` before a pointer gives what it points to")
        } else {
            diagnostic
        }
    }

    pub(crate) fn incomplete(&self, ty: Type, span: Span) -> Diagnostic {
        let spelled = self.tree.spell(ty.unqualified());
        match self.tree.types[ty] {
            Kind::Void => error(span, "nothing can have the type `void`"),
            Kind::Function(_) => error(span, "a function cannot be stored").help("store a pointer to it"),
            Kind::Array(..) => error(span, format!("the size of this array is not known: it is `{spelled}`")),
            Kind::Record(id) if self.may_advise() => {
                let error = error(span, format!("the members of `{spelled}` are not known here"));
                let TagName::Tag(tag) = self.tree.types.records[id].name else { return error };
                let complete = self.scopes.tags.all().filter(|&(_, ty)| self.tree.types.is_complete(ty));
                match near_miss(self.text(tag), complete.map(|(tag, _)| self.text(tag))) {
                    Some(meant) => error.suggest(Some(meant)),
                    None => error.help("until its definition is complete, only pointers to it can be used"),
                }
            }
            _ => error(span, format!("`{spelled}` is not defined here")),
        }
    }

    pub(super) fn wrong_selector(&self, operand: ExprId, member: Name, has_arrow: bool) -> Diagnostic {
        let (types, ty, member) = (&self.tree.types, self.ty(operand), self.text(member.symbol));
        if has_arrow {
            let error = self.unsuitable(operand, "`->` needs a pointer to a structure");
            if types.record(ty).is_some() { error.help(format!("write `.{member}`")) } else { error }
        } else {
            let error = self.unsuitable(operand, "`.` needs a structure");
            let is_pointer = types.target(ty).is_some_and(|target| types.record(target).is_some());
            if is_pointer { error.help(format!("through a pointer, write `->{member}`")) } else { error }
        }
    }

    pub(crate) fn no_such_member(&self, record: Type, name: Name) -> Diagnostic {
        const MOST_LISTED: usize = 8;
        let (spelled, written) = (self.tree.spell(record.unqualified()), self.text(name.symbol));
        let error = error(name.span, format!("`{spelled}` has no member `{written}`"));
        if !self.may_advise() {
            return error;
        }
        let members = self.tree.types.members(record).iter();
        let names: Vec<&str> = members.filter_map(|member| Some(self.text(member.name?))).collect();
        match near_miss(written, names.iter().copied()) {
            None if (1..=MOST_LISTED).contains(&names.len()) => {
                let names: Vec<_> = names.iter().map(|name| format!("`{name}`")).collect();
                error.help(format!("it has {}", prose_list(&names, "and")))
            }
            meant => error.suggest(meant),
        }
    }

    pub(super) fn not_callable(&self, callee: ExprId) -> Diagnostic {
        let error = self.unsuitable(callee, "only a function can be called");
        match self.tree.types[self.ty(callee)] {
            Kind::Array(..) => error.help("an index goes in square brackets"),
            Kind::Integer(_) | Kind::Float { .. } => error.help("to multiply, write `*`"),
            _ => error,
        }
    }

    pub(super) fn wrong_argument_count(
        &self,
        callee: ExprId,
        signature: &Signature,
        given: usize,
        span: Span,
    ) -> Diagnostic {
        let least = if signature.is_variadic { "at least " } else { "" };
        let wanted = quantity(signature.parameters.len() as u64, "argument");
        let complaint = format!("takes {least}{wanted}, but is given {given}");
        let ExprKind::Function(function) = self.tree[callee].kind else {
            return error(span, format!("this function {complaint}"));
        };
        let name = self.tree.functions[function].name.symbol;
        let error = error(span, format!("`{}` {complaint}", self.text(name)));
        match self.scopes.names.find(name) {
            Some(binding) => error.secondary(binding.span, "declared here"),
            None => error.help(format!("its type is `{}`", self.tree.spell(self.ty(callee)))),
        }
    }

    pub(super) fn missing_header(&self, name: Name, header: &str) -> Diagnostic {
        warning(name.span, format!("`{}` is used without its header", self.text(name.symbol)))
            .help(format!("add `#include <{header}>` at the top of the file"))
    }

    pub(super) fn report_implicit_declaration(&mut self, name: Name) {
        let text = self.text(name.symbol);
        let warning = warning(name.span, format!("`{text}` is called before it is declared"))
            .help(format!("put a prototype of `{text}` above its first call"));
        self.report(warning);
    }

    /// Reports each name once.
    pub(crate) fn report_undeclared(&mut self, name: Name, is_type: bool) {
        if !self.reported_names.insert(name.symbol) {
            return;
        }
        let text = self.text(name.symbol);
        let message =
            if is_type { format!("`{text}` is not a type") } else { format!("`{text}` is not declared") };
        let error = error(name.span, message);
        let error = if !self.may_advise() {
            error
        } else if let Some(tag) = self.scopes.tags.find(name.symbol) {
            error.help(format!("write `{}`, or give it a name with `typedef`", self.tree.spell(tag.meaning)))
        } else if let Some(ended) = self.scopes.names.ended(name.symbol) {
            error.secondary(ended, "this one exists only inside its own block")
        } else if let Some(header) = library::header_with(text) {
            error.help(format!("add `#include <{header}>` at the top of the file"))
        } else if let Some(advice) = foreign_name_advice(text) {
            error.help(advice)
        } else {
            let suits = |meaning: Meaning| matches!(meaning, Meaning::Typedef(_)) == is_type;
            let visible = self.scopes.names.all().filter(|&(_, meaning)| suits(meaning));
            let reserved = if is_type { KEYWORDS } else { &["NULL", "EOF"] };
            error.suggest(near_miss(
                text,
                visible.map(|(name, _)| self.text(name)).chain(reserved.iter().copied()),
            ))
        };
        self.report(error);
    }
}
