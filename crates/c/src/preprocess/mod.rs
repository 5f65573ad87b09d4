//! The preprocessor (C17 6.10): a file's tokens to those that the parser reads.

mod condition;
mod directives;
mod files;
mod macros;

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use uplevel_source::{Diagnostic, Span, pasted_quote, stray_character};

pub(crate) use files::Files;
use macros::{Macro, Pending};

use crate::token::{Kind, Names, Symbol, Token, keyword};
use crate::{Fatal, error};

const PREDEFINED: &str = include_str!("../../include/predefined.h");

/// The most tokens that macros, and that included files, may bring into one translation unit.
const MAX_TOKENS: usize = 1 << 22;

/// A translation unit after preprocessing.
#[derive(Default)]
pub(crate) struct Unit {
    /// The last is an `End`.
    pub tokens: Vec<Token>,
    /// The bundled headers that it includes.
    pub headers: Vec<&'static str>,
    /// From each of these positions in `tokens` on, the greatest alignment that `#pragma pack` allows.
    pub packings: Vec<(usize, Option<u64>)>,
    pub is_library: bool,
}

/// A file that is being read.
struct Reading {
    tokens: Rc<Vec<Token>>,
    position: usize,
    path: Rc<str>,
    /// For bundled text, which is not among the sources: the span that all its tokens are given.
    stand_in: Option<Span>,
    conditionals: Vec<directives::Conditional>,
    /// What `#line` adds to line numbers, and the string that it gave as the file's name.
    renumbering: (i64, Option<Symbol>),
}

impl Reading {
    fn new(tokens: Rc<Vec<Token>>, path: Rc<str>, stand_in: Option<Span>) -> Reading {
        Reading { tokens, position: 0, path, stand_in, conditionals: Vec::new(), renumbering: (0, None) }
    }

    fn peek(&self) -> Token {
        let token = self.tokens[self.position];
        Token { span: self.stand_in.unwrap_or(token.span), ..token }
    }
}

struct Preprocessor<'a, 'f> {
    files: &'a mut Files<'f>,
    names: &'a mut Names,
    diagnostics: &'a mut Vec<Diagnostic>,
    unit: Unit,
    /// Never empty; the innermost `#include` is last.
    readings: Vec<Reading>,
    read_once: Vec<Rc<str>>,
    tokens_included: usize,
    macros: SecondaryMap<Symbol, Option<Rc<Macro>>>,
    saved_macros: Vec<(Symbol, Option<Rc<Macro>>)>,
    saved_packings: Vec<Option<u64>>,
    /// What comes before the rest of the file, the next last.
    pending: Vec<Pending>,
    is_being_replaced: SecondaryMap<Symbol, bool>,
    /// How many arguments, one inside another, are being expanded.
    argument_depth: u32,
    /// How many tokens replacement has handled, in the whole unit.
    growth: usize,
    counter: u32,
}

/// Preprocesses the file with this index among the sources.
pub(crate) fn unit(
    files: &mut Files,
    index: usize,
    names: &mut Names,
    diagnostics: &mut Vec<Diagnostic>,
) -> Fatal<Unit> {
    let file = files.unit(index, names)?;
    let start = files.sources.files()[index].span(0..0);
    let mut prelude = PREDEFINED.to_owned();
    for definition in files.options.defines {
        let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
        prelude += &format!("#define {name} {value}\n");
    }
    let readings = vec![file, files::bundled(&prelude, start, names)?];
    Preprocessor::new(files, names, diagnostics, readings).run()
}

/// Preprocesses a part of the library that is written in C.
pub(crate) fn library_unit(files: &mut Files, text: &str, names: &mut Names) -> Fatal<Unit> {
    let readings = vec![files::bundled(text, Span::default(), names)?];
    let unit = Preprocessor::new(files, names, &mut Vec::new(), readings).run()?;
    Ok(Unit { is_library: true, ..unit })
}

impl<'a, 'f> Preprocessor<'a, 'f> {
    fn new(
        files: &'a mut Files<'f>,
        names: &'a mut Names,
        diagnostics: &'a mut Vec<Diagnostic>,
        readings: Vec<Reading>,
    ) -> Self {
        let mut preprocessor = Preprocessor {
            files,
            names,
            diagnostics,
            unit: Unit { tokens: Vec::with_capacity(readings[0].tokens.len() + 128), ..Unit::default() },
            readings,
            read_once: Vec::new(),
            tokens_included: 0,
            macros: SecondaryMap::new(),
            saved_macros: Vec::new(),
            saved_packings: Vec::new(),
            pending: Vec::new(),
            is_being_replaced: SecondaryMap::new(),
            argument_depth: 0,
            growth: 0,
            counter: 0,
        };
        preprocessor.define_computed_macros();
        preprocessor
    }

    fn run(mut self) -> Fatal<Unit> {
        loop {
            let mut token = self.next_expanded()?;
            match token.kind {
                Kind::Name(name) => token.kind = keyword(&self.names[name]).map_or(token.kind, Kind::Fixed),
                Kind::Stray(text) => return Err(stray(&self.names[text], token.span).into()),
                _ => {}
            }
            self.unit.tokens.push(token);
            if token.kind == Kind::End {
                return Ok(self.unit);
            }
        }
    }

    fn reading(&mut self) -> &mut Reading {
        self.readings.last_mut().expect("the unit's own file is never closed")
    }

    /// The next token of the files, after any directives.
    fn next_from_files(&mut self) -> Fatal<Token> {
        loop {
            let token = self.reading().peek();
            if token.kind == Kind::End {
                if let Some(open) = self.reading().conditionals.last() {
                    return Err(open.never_closed().into());
                }
                if self.readings.len() == 1 {
                    return Ok(token);
                }
                self.readings.pop();
                continue;
            }
            self.reading().position += 1;
            if !(token.starts_line && token.fixed() == "#") {
                return Ok(token);
            }
            self.directive(token.span)?;
        }
    }
}

fn stray(text: &str, span: Span) -> Diagnostic {
    let quote = text.chars().find(|character| matches!(character, '"' | '\''));
    match (quote, text.chars().next()) {
        (Some(quote), _) => {
            let what = if quote == '"' { "string" } else { "character constant" };
            error(span, format!("this {what} is not closed on its line"))
                .help(pasted_quote(text).unwrap_or_else(|| format!("end it with `{quote}`")))
        }
        (None, first) => stray_character(first.unwrap_or_default(), span),
    }
}
