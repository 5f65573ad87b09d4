//! Names and types. The parser hands each construct here, and gets a node of the typed tree.
//!
//! What is wrong is reported once and given the error type, which every later rule accepts in silence.

mod calls;
mod conversions;
mod declarations;
mod formats;
mod messages;
mod operators;
mod places;
mod scope;

use rustc_hash::{FxHashMap, FxHashSet};
use uplevel_source::{Diagnostic, Severity, Span};

pub(crate) use conversions::Purpose;
pub(crate) use declarations::StorageClass;
pub(crate) use scope::{Meaning, Scopes};

use crate::preprocess::Unit;
use crate::token::Symbol;
use crate::tree::{Entity, ExprId, ExprKind, FunctionId, Tree};
use crate::types::Type;
use crate::{MAX_MESSAGES, error, warning};

pub(crate) struct Checker<'a> {
    pub tree: &'a mut Tree,
    pub diagnostics: &'a mut Vec<Diagnostic>,
    pub scopes: Scopes,
    /// The function whose body is being read.
    pub function: Option<FunctionId>,
    unit: &'a Unit,
    /// This unit's names that have linkage, wherever they were declared.
    linked: FxHashMap<Symbol, Linked>,
    library_functions: FxHashMap<Symbol, Meaning>,
    /// The names that the unit declares as functions anywhere, once that was asked.
    own_functions: Option<FxHashSet<Symbol>>,
    reported_names: FxHashSet<Symbol>,
    errors: usize,
}

#[derive(Clone, Copy)]
struct Linked {
    entity: Entity,
    ty: Type,
    span: Span,
    is_internal: bool,
    /// It was only called, never declared.
    is_implicit: bool,
    is_defined: bool,
}

impl<'a> Checker<'a> {
    pub(crate) fn new(unit: &'a Unit, tree: &'a mut Tree, diagnostics: &'a mut Vec<Diagnostic>) -> Self {
        Checker {
            tree,
            diagnostics,
            scopes: Scopes::default(),
            function: None,
            unit,
            linked: FxHashMap::default(),
            library_functions: FxHashMap::default(),
            own_functions: None,
            reported_names: FxHashSet::default(),
            errors: 0,
        }
    }

    pub(crate) fn report(&mut self, diagnostic: Diagnostic) {
        if diagnostic.severity == Severity::Error {
            self.errors += 1;
        }
        self.diagnostics.push(diagnostic);
    }

    pub(crate) fn may_advise(&self) -> bool {
        self.errors < MAX_MESSAGES
    }

    pub(crate) fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(error(span, message));
    }

    pub(crate) fn warn(&mut self, span: Span, message: impl Into<String>) {
        self.report(warning(span, message));
    }

    /// Reports an error, and gives an expression to stand in the wrong one's place.
    pub(crate) fn refuse(&mut self, diagnostic: Diagnostic) -> ExprId {
        let span = diagnostic.primary.as_ref().map_or(Span::default(), |label| label.span);
        self.report(diagnostic);
        self.erroneous(span)
    }

    pub(crate) fn erroneous(&mut self, span: Span) -> ExprId {
        self.tree.add(ExprKind::Error, Type::ERROR, span)
    }

    pub(crate) fn is_erroneous(&self, expr: ExprId) -> bool {
        self.ty(expr).is(Type::ERROR)
    }

    /// The type of an expression's value, which has no qualifiers.
    pub(crate) fn ty(&self, expr: ExprId) -> Type {
        self.tree[expr].ty.unqualified()
    }

    pub(crate) fn span(&self, expr: ExprId) -> Span {
        self.tree[expr].span
    }

    pub(crate) fn text(&self, symbol: Symbol) -> &str {
        &self.tree.names[symbol]
    }

    pub(crate) fn integer(&mut self, value: i64, ty: Type, span: Span) -> ExprId {
        self.tree.add(ExprKind::Integer(value), ty, span)
    }

    /// The value of an integer constant expression. `what` says which one is wanted.
    pub(crate) fn required_integer(&mut self, expr: ExprId, what: &str) -> Option<i64> {
        let value = self.tree.integer_constant(expr);
        if value.is_none() && !self.is_erroneous(expr) {
            let mut error = error(self.span(expr), format!("{what} must be a whole-number constant"));
            if self.tree.string(expr).is_some() {
                error = error.help("a character goes in single quotes; strings are compared with `strcmp`");
            } else if matches!(self.tree[expr].kind, ExprKind::Object(_)) {
                error = error.help("even a `const` variable is not a constant in C; use `#define` or `enum`");
            }
            self.report(error);
        }
        value
    }
}
