//! The wording of errors that several checks share.

use uplevel_hir::TypeId;
use uplevel_source::{Diagnostic, Span, near_miss, quantity};

use super::scopes::Entity;
use super::standard::{self, Absence};
use super::types::Kind;
use super::value::{Form, Value};
use super::{Checker, Reported};
use crate::syntax::{Name, Operator};
use crate::{no_return, unsupported};

impl Checker<'_> {
    pub(super) fn undeclared(&mut self, name: Name) -> Reported {
        let spelling = self.spelling(name);
        let error = Diagnostic::error(format!("`{spelling}` is not declared")).primary(name.span, "");
        let error = match standard::absence(self.folded(name), self.iso) {
            Some(Absence::Unsupported) => unsupported(&format!("`{spelling}` is"), name.span),
            Some(Absence::InUnit(unit)) => error.help(format!("it comes with `uses {unit};`")),
            Some(Absence::NotStandard) => error.help("it is part of Free Pascal, but not of the standard"),
            Some(Absence::NotInHeading) => error.help("name it in the heading: `program p(input, output);`"),
            None if self.folded(name) == "result" && self.frames.len() > 1 => {
                error.help("assign to the function's own name, or put `{$mode objfpc}` at the top")
            }
            None if self.folded(name) == "return" => no_return(name.span),
            None if self.scopes.suggestions == 0 => error,
            None => {
                self.scopes.suggestions -= 1;
                let fields =
                    self.scopes.records.iter().flat_map(|open| &self.types.records[open.record].fields);
                let declared = self.scopes.visible().chain(fields.map(|field| field.name.span));
                let own = near_miss(spelling, declared.map(|span| self.file.slice(span)));
                match own.or_else(|| near_miss(spelling, self.standard_names())) {
                    None if self.environment.has_sysutils() => {
                        error.help("if a unit should have it: only the units' common parts are supported")
                    }
                    near => error.suggest(near),
                }
            }
        };
        self.report(error)
    }

    pub(super) fn declared_twice(&mut self, name: Name, first: Span) -> Reported {
        let spelling = self.spelling(name);
        let error = Diagnostic::error(format!("`{spelling}` is declared twice")).primary(name.span, "");
        let error = error.secondary(first, "the first declaration");
        let differs = spelling != self.file.slice(first) && spelling.starts_with(char::is_alphabetic);
        self.report(if differs {
            error.help("capital and small letters are the same in names")
        } else {
            error
        })
    }

    /// `name` means `entity` where `wanted` is needed.
    pub(super) fn wrong_kind_of_name(&mut self, name: Name, entity: &Entity, wanted: &str) -> Reported {
        let kind = match entity {
            Entity::Constant(_) => "a constant",
            Entity::Type(_) => "a type",
            Entity::Variable { .. } | Entity::Setting(..) => "a variable",
            Entity::Procedures(_) => "a routine",
            Entity::Standard(_) => "a standard routine",
            Entity::Class(_) => "a class of exceptions",
            Entity::Caught(_) => "an exception",
            Entity::Label(_) => "a label",
            Entity::Erroneous => return Reported,
        };
        let error = Diagnostic::error(format!("`{}` is {kind}, not {wanted}", self.spelling(name)));
        let error = error.primary(name.span, "");
        self.report(match self.scopes.declaration(name.symbol) {
            Some(declared) => error.secondary(declared, "it is declared here"),
            None => error,
        })
    }

    /// "this is ...", for a label.
    fn describe(&self, value: &Value) -> String {
        match &value.form {
            Form::Ordinal(_) if self.is_integer(value.ty) => "this is an integer".to_owned(),
            Form::Real(_) => "this is a real number".to_owned(),
            Form::Text(text) => format!("this is a string of {}", quantity(text.len() as u64, "character")),
            Form::Nil => "this is `nil`".to_owned(),
            Form::Members(_) => "this is a set".to_owned(),
            Form::Computed(_) if self.is_integer(value.ty) => "this is an integer".to_owned(),
            Form::Computed(_) if self.is_number(value.ty) => "this is a real number".to_owned(),
            _ => format!("this has type `{}`", self.type_name(value.ty)),
        }
    }

    pub(super) fn needs(&self, value: &Value, wanted: &str) -> Diagnostic {
        Diagnostic::error(format!("{wanted} is needed here")).primary(value.span, self.describe(value))
    }

    pub(super) fn wrong_value(&mut self, value: &Value, wanted: &str) -> Reported {
        self.report(self.needs(value, wanted))
    }

    pub(super) fn mismatch(&mut self, value: &Value, wanted: TypeId) -> Reported {
        let error = self.needs(value, &format!("a value of type `{}`", self.type_name(wanted)));
        let help = match (self.kind(value.ty), self.kind(wanted)) {
            (Kind::Unknown, _) | (_, Kind::Unknown) => return Reported,
            (Kind::Real(_), _) if self.is_integer(wanted) => {
                "`trunc` and `round` make an integer of a real; `/` always gives a real, and `div` an integer"
            }
            _ if self.is_char(value.ty) && self.is_integer(wanted) => "`ord` gives the code of a character",
            _ if self.is_integer(value.ty) && self.is_char(wanted) => "`chr` gives the character with a code",
            _ if self.iso && self.is_string(value.ty) && self.is_string(wanted) => {
                "in standard Pascal strings must have the same length; fill the shorter up with spaces"
            }
            (Kind::Array { .. }, Kind::Array { .. })
            | (Kind::Record(_), Kind::Record(_))
            | (Kind::Pointer(_), Kind::Pointer(_))
                if self.type_name(value.ty) == self.type_name(wanted) =>
            {
                "types that are written out twice are different; give the type a name and use that for both"
            }
            _ => return self.report(error),
        };
        self.report(error.help(help))
    }

    pub(super) fn wrong_operands(&mut self, operator: Operator, left: &Value, right: &Value) -> Reported {
        let error =
            Diagnostic::error(format!("`{}` cannot be used with these operands", operator.spelling()));
        let error = error.primary(left.span, self.describe(left)).secondary(right.span, self.describe(right));
        let are_numbers = self.is_number(left.ty) && self.is_number(right.ty);
        // `a < b and c < d` is read as `(a < (b and c)) < d`.
        let mut words = self.file.slice(left.span).split(|character: char| !character.is_alphanumeric());
        let is_misread =
            self.is_boolean(left.ty) && words.any(|word| ["and", "or"].contains(&&*word.to_lowercase()));
        self.report(match operator {
            _ if is_misread || matches!(operator, Operator::And | Operator::Or) => {
                error.help("comparisons that `and` or `or` joins need parentheses: `(a < b) and (b < c)`")
            }
            Operator::Div | Operator::Mod if are_numbers => {
                error.help("it takes integers; `/` divides reals")
            }
            _ => error,
        })
    }

    pub(super) fn argument_count(&mut self, name: &str, given: usize, least: usize, most: usize) -> Reported {
        let wanted = match most {
            0 => "no arguments".to_owned(),
            _ if least == most => quantity(most as u64, "argument"),
            _ if given < least => format!("at least {}", quantity(least as u64, "argument")),
            _ => format!("at most {}", quantity(most as u64, "argument")),
        };
        let given = if given == 0 { "none".to_owned() } else { given.to_string() };
        self.error(self.span, format!("`{name}` takes {wanted}, but is given {given}"))
    }
}
