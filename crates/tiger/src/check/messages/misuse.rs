//! Something that is declared twice, or used as what it is not.

use uplevel_hir::Comparison;
use uplevel_source::{Diagnostic, Severity, Span, quantity};

use super::{declared_at, name_list};
use crate::check::types::RecordType;
use crate::check::{Checker, Function, Type, Variable};
use crate::syntax::{Expr, ExprKind, Name, Operator};

/// Names that must all differ.
#[derive(Clone, Copy)]
pub(in crate::check) enum Group {
    Types,
    Functions,
    Parameters,
    Fields,
    FieldValues,
}

pub(in crate::check) fn repeated_name(name: Name, first: Span, group: Group) -> Diagnostic {
    let (noun, verb) = match group {
        Group::Types => ("type", "declared"),
        Group::Functions => ("function", "declared"),
        Group::Parameters => ("parameter", "declared"),
        Group::Fields => ("field", "declared"),
        Group::FieldValues => ("field", "given"),
    };
    let error = Diagnostic::error(format!("the {noun} `{name}` is {verb} twice"))
        .primary(name.span, "again here")
        .secondary(first, "first here");
    match group {
        Group::Types | Group::Functions => error
            .help(format!("{noun}s that are declared in a row see each other, so their names must differ")),
        _ => error,
    }
}

/// Each type of `cycle` is an alias of the next, and the last of the first.
pub(in crate::check) fn alias_cycle(cycle: &[Name]) -> Diagnostic {
    let (first, others) = (cycle[0], &cycle[1..]);
    let label = match others {
        [] => String::new(),
        _ => format!("it leads back here through {}", name_list(others.iter().copied(), others.len())),
    };
    Diagnostic::error(format!("the type `{first}` is only another name for itself"))
        .primary(first.span, label)
        .help("a type can refer to itself only through a record or an array")
}

pub(in crate::check) fn function_as_variable(name: Name, function: &Function) -> Diagnostic {
    let arguments = if function.parameters.is_empty() { "" } else { "..." };
    let error = Diagnostic::error(format!("`{name}` is a function, not a variable"))
        .primary(name.span, "")
        .help(format!("a function can only be called: `{name}({arguments})`"));
    declared_at(error, name.text, function.declared)
}

pub(in crate::check) fn variable_called(name: Name, variable: Variable) -> Diagnostic {
    let error = Diagnostic::error(format!("`{name}` is a variable, not a function")).primary(name.span, "");
    declared_at(error, name.text, Some(variable.declared)).help(match variable.ty {
        Type::Array(_) => format!("an element is written `{name}[i]`"),
        _ => "a variable hides any function of the same name".into(),
    })
}

pub(in crate::check) fn counter_assigned(name: Name, declared: Span) -> Diagnostic {
    Diagnostic::error(format!("`{name}` is the variable of a `for` loop, so it cannot be assigned to"))
        .primary(name.span, "")
        .secondary(declared, "the loop sets it")
        .help("to leave the loop early, use `break`; for other steps, use `while`")
}

pub(in crate::check) fn break_outside_loop(span: Span) -> Diagnostic {
    Diagnostic::error("`break` must be in the body of a loop")
        .primary(span, "this is outside every loop's body")
}

pub(in crate::check) fn break_out_of_function(span: Span, function: Span) -> Diagnostic {
    Diagnostic::error("`break` cannot leave a function")
        .primary(span, "")
        .secondary(function, "the nearest loop is outside this function")
}

pub(in crate::check) fn field_out_of_order(given: Name, due: Name, record: &RecordType) -> Diagnostic {
    let error = Diagnostic::error(format!(
        "the fields of `{}` must be given in their declared order",
        record.object.name
    ))
    .primary(given.span, format!("`{due}` must come before this"))
    .help(format!("in order, they are {}", field_list(record)));
    declared_at(error, due.text, Some(due.span))
}

pub(in crate::check) fn fields_missing<'a>(
    missing: impl Iterator<Item = Name<'a>>,
    count: usize,
    record: &RecordType,
    span: Span,
) -> Diagnostic {
    let ty = record.object.name;
    let error = Diagnostic::error(format!("a new `{ty}` needs a value for every field"))
        .primary(span, format!("this lacks {}", name_list(missing, count)));
    declared_at(error, ty.text, Some(ty.span))
}

fn field_list(record: &RecordType) -> String {
    name_list(record.fields.iter().map(|&(name, _)| name), record.fields.len())
}

impl Checker<'_> {
    pub(in crate::check) fn wrong_argument_count(
        &self,
        name: Name,
        function: &Function,
        given: usize,
        span: Span,
    ) -> Diagnostic {
        let wanted = quantity(function.parameters.len() as u64, "argument");
        let error = Diagnostic::error(format!("`{name}` takes {wanted}, but this call has {given}"))
            .primary(span, "");
        if function.declared.is_some() {
            return declared_at(error, name.text, function.declared);
        }
        let annotation = |ty| self.type_name(ty).map(|ty| format!(": {ty}")).unwrap_or_default();
        let parameters: Vec<String> = function
            .parameters
            .iter()
            .map(|parameter| parameter.name.to_owned() + &annotation(parameter.ty))
            .collect();
        error.help(format!(
            "the library declares `{name}({}){}`",
            parameters.join(", "),
            annotation(function.result)
        ))
    }

    pub(in crate::check) fn no_such_field(&self, record: &RecordType, field: Name) -> Diagnostic {
        let ty = record.object.name;
        let error = Diagnostic::error(format!("the record type `{ty}` has no field `{field}`"))
            .primary(field.span, "");
        let error = declared_at(error, ty.text, Some(ty.span));
        match self.nearest(field, record.fields.iter().map(|(name, _)| name.text)) {
            None if !record.fields.is_empty() => error.help(format!("it has {}", field_list(record))),
            nearest => error.suggest(nearest),
        }
    }

    pub(in crate::check) fn not_a_record(&self, whole: &Expr, ty: Type, field: Name) -> Diagnostic {
        let error = Diagnostic::error(format!("only a record can have a field `{field}`"))
            .primary(whole.span, self.this_is(ty));
        let error = self.with_declaration(error, whole);
        match (ty, field.text) {
            (Type::String, "size" | "length") => error.help("the length of a string is `size(s)`"),
            (Type::Array(_), "size" | "length") => error.help("a program must keep an array's size itself"),
            _ => error,
        }
    }

    pub(in crate::check) fn not_an_array(&self, whole: &Expr, ty: Type) -> Diagnostic {
        let error = Diagnostic::error("only an array can be indexed").primary(whole.span, self.this_is(ty));
        let error = self.with_declaration(error, whole);
        match ty {
            Type::String => error.help("one character of a string is `substring(s, i, 1)`"),
            _ => error,
        }
    }

    pub(in crate::check) fn not_a_record_type(&self, name: Name, ty: Type) -> Diagnostic {
        let error = self.wrong_kind_of_type(name, ty, "a record");
        match ty {
            Type::Array(_) => error.help(format!("a new array is written `{name}[size] of value`")),
            _ => error,
        }
    }

    pub(in crate::check) fn not_an_array_type(&self, name: Name, ty: Type) -> Diagnostic {
        self.wrong_kind_of_type(name, ty, "an array")
            .help(format!("declare `type t = array of {name}`, then write `t[size] of value`"))
    }

    fn wrong_kind_of_type(&self, name: Name, ty: Type, wanted: &str) -> Diagnostic {
        let error = Diagnostic::error(format!("`{name}` is not {wanted} type")).primary(name.span, "");
        match self.types.declaration(ty) {
            Some(declared) => declared_at(error, declared.text, Some(declared.span)),
            None => error,
        }
    }
}

/// For an expression whose value is dropped, if it looks like an assignment.
pub(in crate::check) fn dropped_comparison(expr: &Expr) -> Option<Diagnostic> {
    let ExprKind::Binary { operator: Operator::Compare(Comparison::Equal), symbol, left, .. } = &expr.kind
    else {
        return None;
    };
    matches!(left.kind, ExprKind::Variable(_) | ExprKind::Field { .. } | ExprKind::Element { .. }).then(
        || {
            Diagnostic::new(Severity::Warning, "this compares, and its result is not used")
                .primary(symbol.span, "")
                .help("to assign, write `:=`")
        },
    )
}
