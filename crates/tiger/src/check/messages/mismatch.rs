//! A value of the wrong type.

use uplevel_hir::Comparison;
use uplevel_source::{Diagnostic, Span};

use super::declared_at;
use crate::check::{Checker, Parameter, Type, Value};
use crate::syntax::{Expr, ExprKind, Name, Operator};

/// Why an expression must have a certain type.
#[derive(Clone, Copy)]
pub(in crate::check) enum Demand<'a> {
    /// Of this operator.
    Operand(&'a str),
    /// After this keyword.
    Condition(&'static str),
    /// "lower" or "upper".
    Bound(&'static str),
    Index,
    Size,
    /// Of a new array of this type.
    Fill(Name<'a>),
    /// Of a new record.
    Field(Name<'a>),
    /// To this place.
    Assigned(&'a Expr<'a>),
    Initial {
        variable: Name<'a>,
        annotation: Name<'a>,
    },
    Argument {
        function: &'a str,
        parameter: Parameter<'a>,
    },
    Result {
        function: Name<'a>,
        annotation: Option<Name<'a>>,
    },
    LoopBody,
    /// Of an `if` with no `else`.
    LoneBranch,
}

impl Demand<'_> {
    fn subject(self) -> String {
        match self {
            Demand::Operand(operator) => format!("an operand of `{operator}`"),
            Demand::Condition(keyword) => format!("the condition of `{keyword}`"),
            Demand::Bound(which) => format!("the {which} bound of `for`"),
            Demand::Index => "an index".into(),
            Demand::Size => "the size of an array".into(),
            Demand::Fill(array) => format!("each element of `{array}`"),
            Demand::Field(field) => format!("the field `{field}`"),
            Demand::Assigned(place) => match place.kind {
                ExprKind::Variable(name) => format!("a value assigned to `{name}`"),
                ExprKind::Field { field, .. } => format!("a value assigned to the field `{field}`"),
                _ => "a value assigned to this element".into(),
            },
            Demand::Initial { variable, .. } => format!("the first value of `{variable}`"),
            Demand::Argument { function, parameter } => {
                format!("the argument `{}` of `{function}`", parameter.name)
            }
            Demand::Result { function, .. } => format!("the result of `{function}`"),
            Demand::LoopBody => "the body of a loop".into(),
            Demand::LoneBranch => "the branch of `if`".into(),
        }
    }
}

impl Checker<'_> {
    pub(in crate::check) fn mismatch(
        &self,
        expr: &Expr,
        found: Type,
        wanted: Type,
        demand: Demand,
    ) -> Diagnostic {
        let expr = expr.outcome();
        let message = match (demand, wanted) {
            (Demand::Result { function, annotation: None }, _) => {
                format!("`{function}` has no result type, but its body has a value")
            }
            (Demand::LoneBranch, _) => "an `if` with no `else` cannot give a value".into(),
            (_, Type::Unit) => format!("{} must have no value", demand.subject()),
            _ => format!("{} must be {}", demand.subject(), self.a_value_of(wanted)),
        };
        let error = Diagnostic::error(message).primary(expr.span, self.this_is(found));
        let error = self.with_origin(error, wanted, demand);
        let error = self.with_likely_cause(error, expr, found, wanted);
        match (demand, found) {
            (Demand::Result { function, annotation: None }, _) => {
                let ty = self.type_name(found).unwrap_or("t");
                error.help(format!(
                    "to return the value, declare its type: `function {function}(...): {ty} = ...`"
                ))
            }
            _ if !error.help.is_empty() => error,
            (Demand::LoneBranch, _) => {
                error.help("add an `else`, or drop the value by ending with `()`: `(x; ())`")
            }
            (Demand::LoopBody, _) => error.help("to drop the value, end with `()`, as in `(x; ())`"),
            (Demand::Argument { function, parameter: Parameter { declared: None, .. } }, _) => {
                match (function, found) {
                    ("print" | "printline", Type::Int) => error.help("to print an integer, call `printi`"),
                    ("printi" | "print_int", Type::String) => error.help("to print a string, call `print`"),
                    ("size", Type::Array(_)) => {
                        error.help("no function gives an array's size; keep it in a variable")
                    }
                    _ => error,
                }
            }
            _ => error,
        }
    }

    /// Points at the declaration that asks for the type `wanted`.
    fn with_origin(&self, error: Diagnostic, wanted: Type, demand: Demand) -> Diagnostic {
        match demand {
            Demand::Fill(name)
            | Demand::Field(name)
            | Demand::Result { function: name, annotation: None } => {
                declared_at(error, name.text, Some(name.span))
            }
            Demand::Initial { annotation, .. } | Demand::Result { annotation: Some(annotation), .. } => {
                error.secondary(annotation.span, "the declared type")
            }
            Demand::Argument { parameter, .. } => declared_at(error, parameter.name, parameter.declared),
            Demand::Assigned(place @ Expr { kind: ExprKind::Variable(_), .. }) => {
                self.with_declaration(error, place)
            }
            Demand::Assigned(place) => {
                error.secondary(place.span, format!("this holds {}", self.a_value_of(wanted)))
            }
            _ => error,
        }
    }

    /// If `expr` is a variable or a call, points at the declaration that gives it its type.
    pub(super) fn with_declaration(&self, error: Diagnostic, expr: &Expr) -> Diagnostic {
        let (ExprKind::Variable(name) | ExprKind::Call { function: name, .. }) = expr.kind else {
            return error;
        };
        match self.values.get(name.text) {
            Some(Value::Variable(variable)) => {
                let label = match variable.ty {
                    Type::Unit => format!("`{name}` is declared with no value"),
                    ty => format!("`{name}` is declared as {}", self.a_value_of(ty)),
                };
                error.secondary(variable.declared, label)
            }
            Some(Value::Function(function)) => {
                declared_at(error, name.text, self.functions[function].declared)
            }
            _ => error,
        }
    }

    /// Names the slip that most often gives `expr` the type `found` where it should have `wanted`.
    fn with_likely_cause(&self, error: Diagnostic, expr: &Expr, found: Type, wanted: Type) -> Diagnostic {
        match (&expr.kind, found, wanted) {
            (ExprKind::Assign { .. }, _, Type::Int) => error.help("`:=` assigns; to compare, write `=`"),
            (
                ExprKind::Binary { operator: Operator::Compare(Comparison::Equal), left, .. },
                _,
                Type::Unit,
            ) if left.is_place() => error.help("`=` compares; to assign, write `:=`"),
            (ExprKind::If { otherwise: None, .. }, ..) => error.help("an `if` with no `else` has no value"),
            (ExprKind::Call { function, .. }, Type::Unit, _) => {
                error.help(format!("`{function}` has no result type"))
            }
            (_, Type::Nil, Type::Int | Type::String | Type::Array(_)) => {
                error.help("only a record can be `nil`")
            }
            (_, Type::Record(_), Type::Record(_)) => self.with_both_types(error, [found, wanted], "{...}"),
            (_, Type::Array(_), Type::Array(_)) => self.with_both_types(error, [found, wanted], "array of"),
            _ => error,
        }
    }

    fn with_both_types(&self, error: Diagnostic, types: [Type; 2], constructor: &str) -> Diagnostic {
        let mut names: Vec<Name> = types.into_iter().filter_map(|ty| self.types.declaration(ty)).collect();
        names.sort_by_key(|name| name.span);
        let labelled = names.into_iter().zip(["one type", "another type"]);
        labelled
            .fold(error, |error, (name, label)| error.secondary(name.span, label))
            .help(format!("each `{constructor}` makes a new type, even if it looks like another"))
    }

    /// An error that labels two expressions with their types. The second takes the blame.
    fn disagreement(&self, message: String, exprs: [&Expr; 2], types: [Type; 2]) -> Diagnostic {
        let [first, second] = exprs.map(Expr::outcome);
        let error = Diagnostic::error(message)
            .primary(second.span, self.this_is(types[1]))
            .secondary(first.span, self.this_is(types[0]));
        if types[0] == types[1] {
            return error;
        }
        let error = self.with_likely_cause(error, second, types[1], types[0]);
        if error.help.is_empty() { self.with_likely_cause(error, first, types[0], types[1]) } else { error }
    }

    pub(in crate::check) fn branches_differ(&self, branches: [&Expr; 2], types: [Type; 2]) -> Diagnostic {
        self.disagreement("the two branches of `if` must have the same type".into(), branches, types)
    }

    pub(in crate::check) fn incomparable(
        &self,
        symbol: Name,
        is_equality: bool,
        operands: [&Expr; 2],
        types: [Type; 2],
    ) -> Diagnostic {
        let rule = match types {
            [Type::Nil, Type::Nil] if is_equality => {
                return Diagnostic::error("`nil` cannot be compared with `nil`")
                    .primary(operands[0].span.to(operands[1].span), "")
                    .help("one side must tell which record type is meant");
            }
            _ if is_equality => "two values of the same type",
            _ => "two integers or two strings",
        };
        self.disagreement(format!("`{symbol}` can only compare {rule}"), operands, types)
    }
}

/// The error for a `+` of which at least one operand is a string.
pub(in crate::check) fn string_added(symbol: Span, operands: [&Expr; 2], types: [Type; 2]) -> Diagnostic {
    let strings = operands.into_iter().zip(types).filter(|&(_, ty)| ty == Type::String);
    let error = Diagnostic::error("`+` can only add integers").primary(symbol, "");
    strings
        .fold(error, |error, (operand, _)| error.secondary(operand.outcome().span, "this is a `string`"))
        .help(if types.contains(&Type::Int) {
            "`ord(s)` gives a character's code, `chr(i)` the character, and `concat(s, t)` joins strings"
        } else {
            "to join two strings, write `concat(s, t)`"
        })
}

pub(in crate::check) fn nil_variable(variable: Name, value: &Expr) -> Diagnostic {
    Diagnostic::error(format!("the type of `{variable}` cannot be told from `nil`"))
        .primary(value.outcome().span, "this fits every record type")
        .help(format!("name the record type: `var {variable}: t := nil`"))
}
