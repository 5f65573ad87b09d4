//! Checks names and types, and builds the HIR as it goes.
//!
//! What holds an error gets [`Type::Error`], about which nothing more is said. The HIR of a program
//! with errors is not well typed, and is thrown away.

mod control;
mod declaration;
mod expression;
mod library;
mod messages;
mod object;
mod scope;
mod type_declaration;
mod types;

use rustc_hash::FxHashMap;
use uplevel_hir::{
    self as hir, Body, ExprId, Leeway, Mode, Notation, Program, Role, RoutineId, Signature, Unset, VariableId,
};
use uplevel_source::{Diagnostic, Span};

use crate::syntax::{Declaration, Expr, Name};
use control::Enclosure;
use messages::{Demand, NameUse};
use scope::Scopes;
use types::{Type, Types};

const NOTATION: Notation = Notation { truth: ["0", "1"], null: "nil", string_quote: '"', field_value: " = " };

/// A free name has the type of a declaration that may come later, so it takes a second walk.
pub(crate) fn check<'a>(
    tree: &'a Expr<'a>,
    leeway: Leeway,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Program> {
    let (mut program, mut errors, mut warnings) = walk(tree, None);
    if leeway.scope_is_dynamic && !errors.is_empty() {
        (program, errors, warnings) = walk(tree, Some(program));
    }
    let program = errors.is_empty().then_some(program);
    diagnostics.extend(if program.is_some() { warnings } else { errors });
    program
}

/// Gives the errors, and then the warnings.
fn walk<'a>(tree: &'a Expr<'a>, first_walk: Option<Program>) -> (Program, Vec<Diagnostic>, Vec<Diagnostic>) {
    let mut program = Program::new(tree.span, Unset::Leftover, NOTATION);
    let mut checker = Checker {
        types: Types::new(&mut program),
        program,
        first_walk,
        errors: Vec::new(),
        warnings: Vec::new(),
        type_names: Scopes::new([("int", Type::Int), ("string", Type::String)]),
        values: Scopes::new([]),
        functions: Vec::new(),
        library_in_use: FxHashMap::default(),
        routine: RoutineId::MAIN,
        enclosure: Enclosure::NoLoop,
        open_lets: Vec::new(),
    };
    let mut body = checker.statement(tree);
    if body.ty != Type::Unit {
        body = checker.node(hir::ExprKind::Block(vec![body.id]), Type::Unit, tree.span);
    }
    let Checker { mut program, mut errors, warnings, .. } = checker;
    program.routines[RoutineId::MAIN].body = Body::Source(body.id);
    errors.sort_by_key(|error| error.primary.as_ref().map(|label| label.span.start));
    (program, errors, warnings)
}

struct Checker<'a> {
    program: Program,
    first_walk: Option<Program>,
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    types: Types<'a>,
    type_names: Scopes<'a, Type>,
    /// Variables and functions share one name space.
    values: Scopes<'a, Value>,
    functions: Vec<Function<'a>>,
    library_in_use: FxHashMap<&'static str, usize>,
    /// The routine whose body is being checked.
    routine: RoutineId,
    enclosure: Enclosure,
    /// The declarations of each enclosing `let`, outermost first, to explain a name that is used too early.
    open_lets: Vec<&'a [Declaration<'a>]>,
}

/// An expression that has been checked.
#[derive(Clone, Copy)]
struct Typed {
    id: ExprId,
    ty: Type,
}

#[derive(Clone, Copy)]
enum Value {
    Variable(Variable),
    /// An index into `Checker::functions`.
    Function(usize),
    /// A name that is undeclared or declared twice, as has been reported.
    Error,
}

#[derive(Clone, Copy)]
struct Variable {
    /// A variable with no value has no storage.
    storage: Option<VariableId>,
    ty: Type,
    declared: Span,
    counts_loop: bool,
}

struct Function<'a> {
    /// The name in the declaration; the library has none.
    declared: Option<Span>,
    parameters: Vec<Parameter<'a>>,
    result: Type,
    implementation: Implementation,
}

#[derive(Clone, Copy)]
struct Parameter<'a> {
    name: &'a str,
    declared: Option<Span>,
    ty: Type,
}

#[derive(Clone, Copy)]
enum Implementation {
    Routine(RoutineId),
    Not,
    Length,
}

impl<'a> Checker<'a> {
    fn node(&mut self, kind: hir::ExprKind, ty: Type, span: Span) -> Typed {
        Typed { id: self.program.add(kind, self.types.hir(ty), span), ty }
    }

    /// Stands in for an expression that holds an error.
    fn invalid(&mut self, span: Span) -> Typed {
        self.node(hir::ExprKind::Block(Vec::new()), Type::Error, span)
    }

    fn report(&mut self, error: Diagnostic) {
        self.errors.push(error);
    }

    fn signature(&self, parameters: &[Parameter], result: Type) -> Signature {
        let by_value = |parameter: &Parameter| hir::Parameter::new(self.types.hir(parameter.ty), Mode::Value);
        Signature { parameters: parameters.iter().map(by_value).collect(), result: self.types.hir(result) }
    }

    fn value_named(&mut self, name: Name<'a>, usage: NameUse) -> Value {
        let found =
            self.values.get(name.text).or_else(|| self.library_function(name.text).map(Value::Function));
        let found = found.or_else(|| self.free_variable(name).map(Value::Variable));
        if found.is_none() && self.values.first_miss(name.text) {
            self.report(self.undeclared(name, usage));
        }
        found.unwrap_or(Value::Error)
    }

    fn free_variable(&mut self, name: Name<'a>) -> Option<Variable> {
        let ty = self.type_names.get(self.first_walk.as_ref()?.type_name_of(name.text)?)?;
        let storage = Some(self.storage(name, ty, Role::Free));
        Some(Variable { storage, ty, declared: name.span, counts_loop: false })
    }

    fn type_named(&mut self, name: Name<'a>) -> Type {
        let found = self.type_names.get(name.text);
        if found.is_none() && self.type_names.first_miss(name.text) {
            self.report(self.undeclared(name, NameUse::Type));
        }
        found.unwrap_or(Type::Error)
    }

    /// Checks `expr`, which must have the type `wanted`.
    fn expect(&mut self, expr: &'a Expr<'a>, wanted: Type, demand: Demand) -> ExprId {
        let value = self.expression(expr);
        self.conform(expr, value, wanted, demand)
    }

    /// Holds `value`, which `expr` gave, to the type `wanted`.
    fn conform(&mut self, expr: &Expr, value: Typed, wanted: Type, demand: Demand) -> ExprId {
        match value.ty.common(wanted) {
            Some(ty) => self.settle(value, ty),
            None => self.report(self.mismatch(expr, value.ty, wanted, demand)),
        }
        value.id
    }

    /// If `value` is `nil`, gives the type `ty` to it and to each node that it passes through.
    fn settle(&mut self, value: Typed, ty: Type) {
        if value.ty != Type::Nil || ty == Type::Nil {
            return;
        }
        let mut pending = vec![value.id];
        while let Some(id) = pending.pop() {
            let node = &mut self.program.exprs[id];
            node.ty = self.types.hir(ty);
            match &node.kind {
                hir::ExprKind::Statement(inner) => pending.push(*inner),
                hir::ExprKind::Block(items) => pending.extend(items.last()),
                hir::ExprKind::If { then, otherwise, .. } => pending.extend(otherwise.iter().chain([then])),
                _ => {}
            }
        }
    }

    /// Reports each of `names` that an earlier one has taken, and tells for each name whether it is such.
    fn repeated(&mut self, names: impl Iterator<Item = Name<'a>>, group: messages::Group) -> Vec<bool> {
        let mut taken = FxHashMap::default();
        names
            .map(|name| {
                let first = *taken.entry(name.text).or_insert(name.span);
                if first != name.span {
                    self.report(messages::repeated_name(name, first, group));
                }
                first != name.span
            })
            .collect()
    }
}
