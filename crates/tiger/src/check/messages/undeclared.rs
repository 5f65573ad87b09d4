//! A name that is not in scope, and the search for what was meant.

use uplevel_source::Diagnostic;

use crate::check::library::LIBRARY;
use crate::check::{Checker, Value};
use crate::syntax::{Declaration, Name};

/// What the place of a name says that it should be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::check) enum NameUse {
    Variable,
    Function,
    Type,
}

impl NameUse {
    fn noun(self) -> &'static str {
        match self {
            NameUse::Variable => "variable",
            NameUse::Function => "function",
            NameUse::Type => "type",
        }
    }

    /// What Tiger has in place of a name from another language.
    fn advice(self, name: &str) -> Option<&'static str> {
        Some(match (self, name.to_ascii_lowercase().as_str()) {
            (NameUse::Type, "integer" | "long") => "did you mean `int`?",
            (NameUse::Type, "str") => "did you mean `string`?",
            (NameUse::Type, "char") => "a character is a `string` of length 1",
            (NameUse::Type, "bool" | "boolean") | (NameUse::Variable, "true" | "false") => {
                "truth values are of type `int`: 0 is false, and any other is true"
            }
            (NameUse::Type, "float" | "double" | "real") => "Tiger's only numbers are of type `int`",
            (NameUse::Type, "void" | "unit") => {
                "a function that gives no value is declared with no result type"
            }
            (NameUse::Variable, "null" | "none") => "did you mean `nil`?",
            (NameUse::Variable, "continue") => {
                "Tiger has no `continue`; put the rest of the loop's body in an `if`"
            }
            (NameUse::Variable | NameUse::Function, "return") => {
                "a function's result is the value of its body"
            }
            (NameUse::Function, "println" | "writeln" | "puts") => "did you mean `printline`?",
            (NameUse::Function, "printf" | "write") => "`print` prints a string, and `printi` an integer",
            (NameUse::Function, "len" | "length" | "strlen") => "`size` gives the length of a string",
            _ => return None,
        })
    }
}

impl Checker<'_> {
    pub(in crate::check) fn undeclared(&self, name: Name, usage: NameUse) -> Diagnostic {
        let noun = usage.noun();
        let error = Diagnostic::error(format!("the {noun} `{name}` is not declared")).primary(name.span, "");
        if !self.may_search() {
            return error;
        }
        if let Some(too_early) = self.used_too_early(name, usage) {
            return too_early;
        }
        let (ended, is_in_other_space) = match usage {
            NameUse::Type => (self.type_names.ended(name.text), self.values.get(name.text).is_some()),
            _ => (self.values.ended(name.text), self.type_names.get(name.text).is_some()),
        };
        if is_in_other_space {
            return error.help(match usage {
                NameUse::Type => format!("`{name}` names a variable or function, not a type"),
                _ => format!(
                    "`{name}` is a type; a new record is written `t{{field = value}}`, a new array `t[size] of value`"
                ),
            });
        }
        let nearest = self.nearest(name, self.candidates(usage).into_iter());
        match (ended, usage.advice(name.text)) {
            (Some(ended), _) => Diagnostic::error(format!("`{name}` is not visible here"))
                .primary(name.span, "")
                .secondary(ended, format!("the scope of this `{name}` has ended"))
                .suggest(nearest),
            (None, Some(advice)) if !nearest.is_some_and(|near| near.eq_ignore_ascii_case(name.text)) => {
                error.help(advice)
            }
            _ => error.suggest(nearest),
        }
    }

    fn candidates(&self, usage: NameUse) -> Vec<&str> {
        let values = |functions: bool| {
            let of_kind = self
                .values
                .visible()
                .filter(move |(_, value)| matches!(value, Value::Function(_)) == functions);
            of_kind.map(|(name, _)| name)
        };
        match usage {
            NameUse::Type => self.type_names.visible().map(|(name, _)| name).collect(),
            NameUse::Variable => values(false).chain(["nil", "break"]).collect(),
            NameUse::Function => values(true).chain(LIBRARY.iter().map(|function| function.name)).collect(),
        }
    }

    /// The error for a name that an enclosing `let` has yet to declare.
    fn used_too_early(&self, name: Name, usage: NameUse) -> Option<Diagnostic> {
        self.open_lets.iter().rev().find_map(|declarations| {
            let (position, later) = declarations.iter().enumerate().find_map(|(position, declaration)| {
                Some((
                    position,
                    declared_names(declaration, usage).into_iter().find(|it| it.text == name.text)?,
                ))
            })?;
            let noun = usage.noun();
            let error = Diagnostic::error(format!("the {noun} `{name}` is used before it is declared"))
                .primary(name.span, "")
                .secondary(later.span, format!("`{name}` is declared here"));
            // A batch sees its own names, so the use lies in an earlier declaration than that of a batch.
            let user = declarations[..position].iter().rposition(|it| first_name(it).span < name.span);
            Some(match user {
                _ if usage == NameUse::Variable => {
                    error.help("a variable is visible only after its whole declaration")
                }
                Some(user) if !declared_names(&declarations[user], usage).is_empty() => error
                    .secondary(first_name(&declarations[user + 1]).span, "this declaration separates them")
                    .help(format!(
                        "a {noun} can refer to a later one only if nothing but {noun}s stands between them"
                    )),
                _ => error.help(format!("move the declaration of `{name}` before this use")),
            })
        })
    }
}

fn declared_names<'a>(declaration: &Declaration<'a>, usage: NameUse) -> Vec<Name<'a>> {
    match (declaration, usage) {
        (Declaration::Types(batch), NameUse::Type) => batch.iter().map(|ty| ty.name).collect(),
        (Declaration::Functions(batch), NameUse::Function) => {
            batch.iter().map(|function| function.name).collect()
        }
        (Declaration::Variable(variable), NameUse::Variable) => vec![variable.name],
        _ => Vec::new(),
    }
}

/// A batch is never empty.
fn first_name<'a>(declaration: &Declaration<'a>) -> Name<'a> {
    match declaration {
        Declaration::Types(batch) => batch[0].name,
        Declaration::Functions(batch) => batch[0].name,
        Declaration::Variable(variable) => variable.name,
    }
}
