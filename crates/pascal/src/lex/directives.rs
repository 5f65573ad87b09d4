//! Free Pascal's `{$...}` directives: modes, switches and conditional compilation.

use rustc_hash::FxHashMap;
use uplevel_source::{Diagnostic, Span};

use super::{Lexer, Scanned};
use crate::unsupported;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Iso,
    Fpc,
    ObjFpc,
    Delphi,
    Turbo,
}

impl Mode {
    /// Whether `integer` has 32 bits in Free Pascal.
    pub(crate) fn is_modern(self) -> bool {
        matches!(self, Mode::ObjFpc | Mode::Delphi)
    }

    /// Whether the bare name of a function calls it even inside that function.
    pub(crate) fn calls_bare_names(self) -> bool {
        matches!(self, Mode::Iso | Mode::Delphi | Mode::Turbo)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Switches {
    pub(crate) long_strings: bool,
    pub(crate) io_checks: bool,
    pub(crate) range_checks: bool,
    pub(crate) overflow_checks: bool,
    pub(crate) complete_booleans: bool,
    pub(crate) assertions: bool,
    pub(crate) writable_constants: bool,
    pub(crate) exceptions: bool,
    pub(crate) result_variable: bool,
}

impl Switches {
    pub(super) fn of(mode: Mode) -> Switches {
        Switches {
            long_strings: false,
            io_checks: true,
            range_checks: mode == Mode::Iso,
            overflow_checks: false,
            complete_booleans: false,
            assertions: false,
            writable_constants: true,
            exceptions: false,
            result_variable: false,
        }
    }

    fn named(&mut self, name: &str) -> Option<&mut bool> {
        Some(match name {
            "h" | "longstrings" | "ansistrings" => &mut self.long_strings,
            "i" | "iochecks" => &mut self.io_checks,
            "r" | "rangechecks" => &mut self.range_checks,
            "q" | "overflowchecks" => &mut self.overflow_checks,
            "b" | "booleval" => &mut self.complete_booleans,
            "c" | "assertions" => &mut self.assertions,
            "j" | "writeableconst" => &mut self.writable_constants,
            "exceptions" => &mut self.exceptions,
            "result" => &mut self.result_variable,
            _ => return None,
        })
    }
}

/// What Free Pascal 3.2.2 defines on x86-64 Linux, whose behaviour the default dialect has.
const PREDEFINED: &[(&str, i64)] = &[
    ("fpc", 1),
    ("ver3", 1),
    ("ver3_2", 1),
    ("unix", 1),
    ("linux", 1),
    ("cpu64", 1),
    ("cpux86_64", 1),
    ("endian_little", 1),
    ("fpc_little_endian", 1),
    ("fpc_version", 3),
    ("fpc_release", 2),
    ("fpc_fullversion", 30202),
];

struct Branch {
    opener: Span,
    is_used: bool,
    /// No later branch of the same conditional can be used.
    is_settled: bool,
}

#[derive(Default)]
pub(super) struct Conditions {
    open: Vec<Branch>,
    /// The names that the program has defined or undefined.
    changed: FxHashMap<String, bool>,
    macros: bool,
}

impl Conditions {
    pub(super) fn is_skipping(&self) -> bool {
        self.open.last().is_some_and(|branch| !branch.is_used)
    }

    pub(super) fn all_closed(&self) -> Scanned<()> {
        self.open.last().map_or(Ok(()), |branch| {
            let error = Diagnostic::error("this conditional directive is never closed");
            Err(error.primary(branch.opener, "it needs an `{$endif}`").into())
        })
    }

    fn is_defined(&self, name: &str) -> bool {
        self.changed.get(name).copied().unwrap_or_else(|| PREDEFINED.iter().any(|&(known, _)| known == name))
    }

    /// The value of the condition of an `{$if}`, or `None` if it asks about the program's declarations.
    fn evaluate(&self, condition: &str) -> Option<bool> {
        let mut words = Vec::new();
        let mut rest = condition.trim();
        while let Some(first) = rest.chars().next() {
            let length = match first {
                '<' | '>' | '=' => rest.find(|mark| !"<>=".contains(mark)).unwrap_or(rest.len()),
                _ => first_word(rest).0.len().max(first.len_utf8()),
            };
            words.push(&rest[..length]);
            rest = rest[length..].trim_start();
        }
        words.reverse();
        let value = (words.len() < 1000).then(|| self.operation(&mut words, 0))??;
        words.is_empty().then_some(value != 0)
    }

    /// `words` holds the next word last. Operators that bind less than `least` are left there.
    fn operation(&self, words: &mut Vec<&str>, least: u8) -> Option<i64> {
        let mut value = match words.pop()? {
            "not" => i64::from(self.operation(words, 3)? == 0),
            "(" => self.operation(words, 0).filter(|_| words.pop() == Some(")"))?,
            "defined" => match [words.pop()?, words.pop()?, words.pop()?] {
                ["(", name, ")"] => self.is_defined(name).into(),
                _ => return None,
            },
            "true" => 1,
            "false" => 0,
            word => word.parse().ok().or(PREDEFINED.iter().find(|known| known.0 == word).map(|k| k.1))?,
        };
        loop {
            let (strength, apply): (u8, fn(&i64, &i64) -> bool) = match words.last().copied() {
                Some("and") => (2, |a, b| *a != 0 && *b != 0),
                Some("or") => (1, |a, b| *a != 0 || *b != 0),
                Some("=") => (0, i64::eq),
                Some("<>") => (0, i64::ne),
                Some("<") => (0, i64::lt),
                Some("<=") => (0, i64::le),
                Some(">") => (0, i64::gt),
                Some(">=") => (0, i64::ge),
                _ => return Some(value),
            };
            if strength < least {
                return Some(value);
            }
            words.pop();
            value = apply(&value, &self.operation(words, strength + 1)?).into();
        }
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_at(
        text.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').unwrap_or(text.len()),
    )
}

fn setting(text: &str) -> Option<bool> {
    match (text.trim_start().chars().next(), first_word(text).0) {
        (Some('+'), _) | (_, "on") => Some(true),
        (Some('-'), _) | (_, "off") => Some(false),
        _ => None,
    }
}

impl Lexer<'_> {
    pub(super) fn switches(&self) -> Switches {
        self.out.switches.last().expect("there is a first setting").1
    }

    /// `written` is what follows the `$`. A directive that cannot change what a program does is ignored.
    pub(super) fn directive(&mut self, written: &str, span: Span) -> Scanned<()> {
        let text = written.to_ascii_lowercase();
        let (name, rest) = first_word(&text);
        if self.conditional(name, rest, span)? || self.conditions.is_skipping() {
            return Ok(());
        }
        let mut switches = self.switches();
        let (argument, after_argument) = first_word(rest);
        match name {
            "define" if self.conditions.macros && after_argument.contains(":=") => {
                return Err(unsupported("macros are", span).into());
            }
            "define" | "undef" => _ = self.conditions.changed.insert(argument.to_owned(), name == "define"),
            "macro" => self.conditions.macros = setting(rest) == Some(true),
            "i" | "include" if setting(rest).is_none() => {
                return Err(unsupported("include files are", span).into());
            }
            "error" | "fatal" => {
                let error = Diagnostic::error("a directive stops the compilation here");
                return Err(error.primary(span, "").into());
            }
            "mode" => {
                self.out.mode = match argument {
                    "fpc" | "default" => Mode::Fpc,
                    "objfpc" => Mode::ObjFpc,
                    "delphi" => Mode::Delphi,
                    "tp" => Mode::Turbo,
                    "iso" => Mode::Iso,
                    _ => return Err(unsupported(&format!("the mode `{argument}` is"), span).into()),
                };
                switches.long_strings = self.out.mode == Mode::Delphi;
                switches.exceptions = self.out.mode.is_modern();
                switches.result_variable = self.out.mode.is_modern();
                switches.range_checks |= self.out.mode == Mode::Iso;
                self.conditions.changed.insert(format!("fpc_{argument}"), true);
            }
            "modeswitch" => {
                if let Some(switch) = switches.named(argument) {
                    *switch = setting(after_argument).unwrap_or(true);
                }
            }
            _ => {
                for (name, rest) in text.split(',').map(first_word) {
                    if let (Some(switch), Some(on)) = (switches.named(name), setting(rest)) {
                        *switch = on;
                    }
                }
            }
        }
        self.out.switches.push((span.end, switches));
        Ok(())
    }

    /// Obeys the directive, and says so, if it is one of conditional compilation.
    fn conditional(&mut self, name: &str, rest: &str, span: Span) -> Scanned<bool> {
        let mut switches = self.switches();
        let conditions = &mut self.conditions;
        let is_settled = match name {
            "ifdef" | "ifndef" | "ifopt" | "if" => conditions.is_skipping(),
            "else" | "elseif" | "endif" | "ifend" => match conditions.open.pop() {
                Some(branch) => branch.is_settled,
                None => {
                    let error =
                        Diagnostic::error(format!("this `{{${name}}}` has no `{{$ifdef}}` before it"));
                    return Err(error.primary(span, "").into());
                }
            },
            _ => return Ok(false),
        };
        let (argument, after_argument) = first_word(rest);
        let is_used = match name {
            "endif" | "ifend" => return Ok(true),
            _ if is_settled => false,
            "ifdef" => conditions.is_defined(argument),
            "ifndef" => !conditions.is_defined(argument),
            "ifopt" => Some(switches.named(argument).is_some_and(|on| *on)) == setting(after_argument),
            "else" => true,
            _ => conditions.evaluate(rest).ok_or_else(|| unsupported("this kind of condition is", span))?,
        };
        conditions.open.push(Branch { opener: span, is_used, is_settled: is_settled || is_used });
        Ok(true)
    }
}
