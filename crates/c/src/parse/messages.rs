//! Syntax errors.

use uplevel_source::{Diagnostic, Span, likely_unclosed, near_miss, printable};

use super::Parser;
use crate::error;
use crate::token::{KEYWORDS, Kind};

impl Parser<'_> {
    fn found(&self) -> String {
        match self.peek().kind {
            Kind::End => "the end of the file".to_owned(),
            Kind::String(_) => "a string".to_owned(),
            _ => format!("`{}`", printable(self.check.tree.names.spelling(self.peek()))),
        }
    }

    pub(super) fn expected(&self, what: &str) -> Diagnostic {
        let error = error(self.peek().span, format!("expected {what}, but found {}", self.found()));
        match self.peek().fixed() {
            keyword if what == "a name" && KEYWORDS.contains(&keyword) => {
                error.help(format!("`{keyword}` is a keyword, so it cannot be a name"))
            }
            "&" if what == "a name" => error.help("references are C++; in C, use a pointer"),
            "{" if what == "an expression" => {
                error.help("a list in braces can only initialise a declaration")
            }
            "<" | ">" if self.previous().fixed() == "=" => {
                error.help("the comparisons are written `<=` and `>=`")
            }
            ">" if self.previous().fixed() == "<" => error.help("\"not equal\" is written `!=`"),
            _ => error,
        }
    }

    /// A missing punctuator is shown where it should have been, which may be on an earlier line.
    pub(super) fn missing(&self, fixed: &str) -> Diagnostic {
        let place = self.previous().span.after();
        let error = Diagnostic::error(format!("expected `{fixed}` before {}", self.found()))
            .primary(place, format!("add `{fixed}` here"));
        match self.misspelled_keyword() {
            Some((span, keyword)) if fixed == ";" => {
                error.primary(place, "").secondary(span, format!("did you mean `{keyword}`?"))
            }
            _ => error,
        }
    }

    pub(super) fn unclosed_block(&self, opening: Span) -> Diagnostic {
        let error = error(opening, "this `{` is never closed").help("a `}` is missing after it");
        let file = self.sources.file_of(opening);
        let rest = opening.after().to(file.span(0..file.text().len()));
        let braces = self
            .unit
            .tokens
            .iter()
            .filter(|token| matches!(token.fixed(), "{" | "}") && rest.contains(token.span));
        match likely_unclosed(file, braces.map(|token| (token.span, token.fixed() == "{"))) {
            Some(inner) => error.secondary(inner, "by the indentation, it is this one that lacks its `}`"),
            None => error,
        }
    }

    /// The word that starts the current statement, if it is undeclared and nearly a keyword.
    fn misspelled_keyword(&self) -> Option<(Span, &'static str)> {
        let read = &self.unit.tokens[..self.position];
        let start =
            read.iter().rposition(|token| matches!(token.fixed(), ";" | "{" | "}")).map_or(0, |at| at + 1);
        let first = read.get(start)?;
        let name = first.name().filter(|&name| self.check.scopes.names.find(name).is_none())?;
        Some((first.span, near_miss(self.check.text(name), KEYWORDS.iter().copied())?))
    }

    pub(super) fn unclosed(&self, closing: &str, opening: Span) -> Diagnostic {
        self.missing(closing).secondary(opening, "to close this")
    }

    pub(super) fn outside_function(&self) -> Diagnostic {
        match self.peek().fixed() {
            "}" => error(self.peek().span, "this `}` closes nothing"),
            "{" if self.previous().fixed() == ";" => {
                error(self.peek().span, "this block belongs to no function")
                    .secondary(self.previous().span, "remove this `;` to make it the function's body")
            }
            "if" | "else" | "for" | "while" | "do" | "switch" | "return" | "break" | "continue" | "goto" => {
                error(self.peek().span, "a statement must be inside a function")
                    .help("look above for a `}` that ends the function too early")
            }
            _ => self.expected("a declaration"),
        }
    }

    /// For a keyword of a part of C that is left out.
    pub(super) fn unsupported(&self) -> Diagnostic {
        let what = match self.peek().fixed() {
            "_Complex" | "_Imaginary" => "complex numbers are",
            "_Atomic" | "_Thread_local" => "threads, and so atomic and thread-local variables, are",
            "__int128" => "128-bit integers are",
            "asm" => "assembly language is",
            _ => "the address of a label is",
        };
        error(self.peek().span, format!("{what} not supported"))
    }
}
