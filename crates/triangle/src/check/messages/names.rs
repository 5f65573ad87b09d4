//! Errors of scope, and names used as what they are not.

use uplevel_source::{Diagnostic, Span};

use super::{declared_at, noun};
use crate::check::Checker;
use crate::check::names::{Undeclared, Usage};
use crate::check::scopes::{Entity, Meaning, Sort};
use crate::standard;
use crate::syntax::{Name, Word};

pub(in crate::check) fn declared_twice(name: Word, first: Span) -> Diagnostic {
    Diagnostic::error(format!("`{}` is declared twice in the same scope", name.text))
        .primary(name.span, "declared again here")
        .secondary(first, "first declared here")
}

pub(in crate::check) fn undeclared(name: &str, used: &Undeclared) -> Diagnostic {
    let at_use = |message: String| Diagnostic::error(message).primary(used.span, "");
    match used.elsewhere {
        Some((declared, scope)) if scope.contains(used.span) && declared < used.span => {
            at_use(format!("`{name}` is used in its own declaration"))
                .secondary(declared, "this name is not visible until the declaration ends")
                .help("only a procedure or a function can refer to itself")
        }
        Some((declared, scope)) if scope.contains(used.span) => {
            at_use(format!("`{name}` is used before its declaration"))
                .secondary(declared, "declared here")
                .help(
                    "move the declaration up; if two routines call each other, declare one inside the other",
                )
        }
        Some((declared, scope)) => {
            let error = at_use(format!("`{name}` is not visible here"))
                .secondary(declared, "this declaration is in another scope")
                .suggest(used.near_miss);
            if scope.end > used.span.start {
                return error;
            }
            error
                .secondary(Span { start: scope.end - 1, end: scope.end }, "its scope ends here")
                .help("a `let` or a procedure covers one command; put several between `begin` and `end`")
        }
        None => {
            let error = at_use(format!("`{name}` is not declared"));
            match foreign_name(name) {
                Some(advice) if used.near_miss.is_none() => error.help(advice),
                _ => error.suggest(used.near_miss),
            }
        }
    }
}

/// Advice for a name that is standard in another language.
fn foreign_name(name: &str) -> Option<&'static str> {
    Some(match name.to_lowercase().as_str() {
        "int" => "did you mean `Integer`?",
        "bool" => "did you mean `Boolean`?",
        "character" => "did you mean `Char`?",
        "string" => "Triangle has no strings; use an array, such as `array 20 of Char`",
        "real" | "float" | "double" => "Triangle has only whole numbers, of type `Integer`",
        "not" => "Triangle writes `not` as `\\`",
        "print" | "println" | "printf" | "write" | "writeln" | "putchar" => {
            "`put` prints a character, `putint` a number, and `puteol` ends the line"
        }
        "read" | "readln" | "scanf" | "getchar" => {
            "`get(var c)` reads a character, and `getint(var n)` a number"
        }
        _ => return None,
    })
}

pub(in crate::check) fn not_what_is_needed(name: Word, entity: &Entity, usage: Usage) -> Diagnostic {
    let needed = match usage {
        Usage::Type => "a type",
        Usage::Value => "a value",
        Usage::Procedure => "a procedure",
        Usage::Function => "a function",
    };
    let error = Diagnostic::error(format!("`{}` is {}, not {needed}", name.text, noun(entity.sort)));
    declared_at(error.primary(name.span, format!("{needed} is needed here")), entity.span)
}

impl Checker<'_> {
    pub(in crate::check) fn wrong_sort(&self, name: Word, entity: &Entity, usage: Usage) -> Diagnostic {
        let error = not_what_is_needed(name, entity, usage);
        let text = name.text;
        if let Some(&Entity { span: Some(span), sort, .. }) = self.scopes.find_hidden(text)
            && Usage::of(sort) == usage
        {
            return error.secondary(span, format!("this is {}, but the inner `{text}` hides it", noun(sort)));
        }
        if entity.span.is_some() && standard::named(text).is_some() {
            return error.help(format!("this declaration hides the standard `{text}`"));
        }
        match (entity.sort, usage, &entity.meaning) {
            (Sort::Function, Usage::Value, Meaning::Routine(routine)) => {
                let arguments = if routine.heading.parameters.is_empty() { "" } else { "..." };
                error.help(format!("a call needs parentheses: `{text}({arguments})`"))
            }
            (Sort::Function, Usage::Procedure, _) => {
                error.help("a function's result must be used: assign it, or pass it to a procedure")
            }
            (Sort::Procedure, Usage::Function | Usage::Value, _) => {
                error.help("a procedure gives no value, so it can only be called as a command")
            }
            (_, Usage::Function, Meaning::Variable(variable))
                if self.program.types[self.program.variables[*variable].ty].element().is_some() =>
            {
                error.help(format!("an element of an array is selected with brackets: `{text}[...]`"))
            }
            _ => error,
        }
    }
}

pub(in crate::check) fn not_a_variable(name: &Name, entity: &Entity, changed: &str) -> Diagnostic {
    let text = name.base.text;
    let subject = if name.selectors.is_empty() { "it" } else { "its parts" };
    let error =
        Diagnostic::error(format!("`{text}` is {}, so {subject} cannot be {changed}", noun(entity.sort)));
    let error = declared_at(error.primary(name.span, "a variable is needed here"), entity.span);
    match entity.sort {
        Sort::ValueParameter => error.help(format!(
            "declare it as `var {text}` to change the caller's variable, or copy it to a local variable"
        )),
        Sort::Constant if entity.span.is_some() => error.help("declare it with `var` if it has to change"),
        _ => error,
    }
}
