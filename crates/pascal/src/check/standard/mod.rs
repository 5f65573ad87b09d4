//! The names that a program need not declare. Each is made when the program first mentions it.

mod files;
mod library;
mod memory;
mod names;
mod numbers;
mod routines;
mod texts;
mod transfer;

use uplevel_hir::{ExprId, Role, TypeId};

use super::build::Operand;
use super::scopes::Entity;
use super::value::Value;
use super::{Checked, Checker};
use crate::syntax::{self, Expr, Name};
use library::{Entry, LIBRARY};
use routines::{ROUTINES, Special};

/// Where a standard name comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
    Iso,
    System,
    Crt,
    SysUtils,
    Math,
    StrUtils,
    Dos,
}

/// Those with no home of their own are often named by programs that use nothing of them.
const UNITS: &[(&str, Home)] = &[
    ("system", Home::System),
    ("crt", Home::Crt),
    ("sysutils", Home::SysUtils),
    ("math", Home::Math),
    ("strutils", Home::StrUtils),
    ("dos", Home::Dos),
    ("objpas", Home::System),
    ("classes", Home::System),
    ("types", Home::System),
    ("cthreads", Home::System),
];

pub(crate) fn is_unit(name: &str) -> bool {
    UNITS.iter().any(|unit| unit.0 == name)
}

#[derive(Clone, Copy)]
pub(super) enum Standard {
    /// It has rules of its own.
    Special(&'static Special),
    /// It is a primitive with a plain heading.
    Library(&'static Entry),
}

/// What the program has asked for of the world around it.
#[derive(Default)]
pub(super) struct Environment {
    units: Vec<Home>,
    /// Whether the heading names `input`, and `output`.
    heading_files: [bool; 2],
    /// Infinite results are then not faults.
    pub(super) names_infinity: bool,
    sets_exit_code: bool,
    enumerations: Vec<(&'static [&'static str], TypeId)>,
}

impl Environment {
    pub(super) fn has_sysutils(&self) -> bool {
        self.units.contains(&Home::SysUtils)
    }
}

/// Why a name that Pascal has somewhere is missing here.
pub(super) enum Absence {
    Unsupported,
    InUnit(&'static str),
    NotStandard,
    NotInHeading,
}

fn homes() -> impl Iterator<Item = (&'static str, Home)> {
    let routines = ROUTINES.iter().map(|special| (special.name, special.home));
    routines.chain(LIBRARY.iter().map(|entry| (entry.name, entry.home))).chain(names::homes())
}

pub(super) fn absence(name: &str, iso: bool) -> Option<Absence> {
    match homes().find(|known| known.0 == name) {
        _ if iso && matches!(name, "input" | "output") => Some(Absence::NotInHeading),
        Some(_) if iso => Some(Absence::NotStandard),
        Some((_, home)) => UNITS.iter().find(|unit| unit.1 == home).map(|unit| Absence::InUnit(unit.0)),
        None => (!iso && names::LEFT_OUT.split_whitespace().any(|known| known == name))
            .then_some(Absence::Unsupported),
    }
}

impl Checker<'_> {
    pub(super) fn open_environment(&mut self, tree: &syntax::Program) {
        let units =
            tree.units.iter().filter_map(|&name| UNITS.iter().find(|unit| unit.0 == self.folded(name)));
        let mentions = |word| self.lexed.symbols.find(word).is_some();
        let units: Vec<Home> = units.map(|unit| unit.1).collect();
        self.environment = Environment {
            names_infinity: units.contains(&Home::Math)
                && ["infinity", "neginfinity", "nan"].into_iter().any(mentions),
            sets_exit_code: !self.iso && mentions("exitcode"),
            heading_files: ["input", "output"]
                .map(|file| tree.parameters.iter().any(|&name| self.folded(name) == file)),
            enumerations: Vec::new(),
            units,
        };
        let options = [self.iso, self.environment.units.contains(&Home::Crt)];
        if options.contains(&true) {
            let start = self.perform("pascal.start", &options.map(|option| Operand::Number(option.into())));
            self.frame().setup.push(start);
        }
    }

    pub(super) fn exit_with_code(&mut self) -> Option<ExprId> {
        self.environment.sets_exit_code.then(|| {
            let code =
                self.primitive("pascal.setting", &[Operand::Number(names::EXIT_CODE)], self.basic.int64);
            self.perform("exit", &[Operand::Value(code)])
        })
    }

    fn is_at_hand(&self, home: Home) -> bool {
        home == Home::Iso || (!self.iso && (home == Home::System || self.environment.units.contains(&home)))
    }

    pub(super) fn standard_names(&self) -> impl Iterator<Item = &'static str> {
        homes().filter(|known| self.is_at_hand(known.1)).map(|known| known.0)
    }

    pub(super) fn standard_entity(&mut self, name: &str) -> Option<Entity> {
        let is_wanted = |known: &str, home| known == name && self.is_at_hand(home);
        if let Some(special) = ROUTINES.iter().find(|special| is_wanted(special.name, special.home)) {
            return Some(Entity::Standard(Standard::Special(special)));
        } else if let Some(entry) = LIBRARY.iter().find(|entry| is_wanted(entry.name, entry.home)) {
            return Some(Entity::Standard(Standard::Library(entry)));
        }
        self.standard_datum(name)
    }

    /// A variable for a standard file, which the runtime knows by `handle`.
    fn standard_file(&mut self, name: &str, handle: i64) -> Option<Entity> {
        if self.iso && !self.environment.heading_files[handle as usize - 1] {
            return None;
        }
        let id = self.global(name, self.basic.text, Role::Temporary);
        let file = self.read(id);
        let binding = self.perform("pascal.standard_file", &[Operand::Place(file), Operand::Number(handle)]);
        self.frames[0].setup.push(binding);
        Some(Entity::Variable { id, protection: None })
    }

    pub(super) fn call_standard(
        &mut self,
        name: Name,
        standard: Standard,
        arguments: &[Expr],
    ) -> Checked<Value> {
        let (least, most) = match standard {
            Standard::Special(special) if self.iso => (special.least, special.most_in_standard),
            Standard::Special(special) => (special.least, special.most),
            Standard::Library(entry) => entry.arity(),
        };
        if !(least..=most).contains(&arguments.len()) {
            return Err(self.argument_count(self.spelling(name), arguments.len(), least, most));
        }
        match standard {
            Standard::Special(special) => (special.check)(self, arguments),
            Standard::Library(entry) => self.call_library(entry, arguments),
        }
    }

    fn argument_if(
        &mut self,
        argument: &Expr,
        fits: fn(&Self, TypeId) -> bool,
        wanted: &str,
    ) -> Checked<Value> {
        let value = self.value(argument)?;
        if fits(self, value.ty) { Ok(value) } else { Err(self.wrong_value(&value, wanted)) }
    }

    fn integer_argument(&mut self, argument: &Expr) -> Checked<Value> {
        self.argument_if(argument, Self::is_integer, "an integer")
    }

    fn integer_operand(&mut self, argument: &Expr) -> Checked<Operand> {
        let value = self.integer_argument(argument)?;
        Ok(Operand::Value(self.emit(value)))
    }

    fn number_argument(&mut self, argument: &Expr) -> Checked<Value> {
        self.argument_if(argument, Self::is_number, "a number")
    }

    fn ordinal_argument(&mut self, argument: &Expr) -> Checked<Value> {
        self.argument_if(argument, |this, ty| this.ordinal(ty).is_some(), "an ordinal value")
    }

    pub(super) fn text_argument(&mut self, argument: &Expr) -> Checked<Value> {
        self.argument_if(argument, Self::is_text, "a string")
    }

    /// A call of a procedure, as a value.
    fn done(&mut self, actions: Vec<ExprId>) -> Checked<Value> {
        let action = self.sequence(actions);
        Ok(self.computed(action))
    }

    fn performed(&mut self, primitive: &'static str, operands: &[Operand]) -> Checked<Value> {
        self.result_of_primitive(primitive, operands, TypeId::UNIT)
    }

    fn result_of_primitive(
        &mut self,
        primitive: &'static str,
        operands: &[Operand],
        ty: TypeId,
    ) -> Checked<Value> {
        let call = self.primitive(primitive, operands, ty);
        Ok(self.computed(call))
    }
}
