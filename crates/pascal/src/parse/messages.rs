//! The wording of syntax errors.

use uplevel_source::{Diagnostic, Span, likely_unclosed, near_miss, printable};

use super::Parser;
use crate::lex::Token;
use crate::no_return;

const ARROW: &str = "a field behind a pointer is written `p^.field`";

impl Parser<'_> {
    fn found(&self) -> String {
        match self.peek() {
            Token::Stop => "the end of the file".to_owned(),
            Token::Text(_) => "a string".to_owned(),
            _ => format!("`{}`", printable(self.file.slice(self.span()))),
        }
    }

    fn previous(&self) -> Token {
        self.lexed.lexemes[self.at.saturating_sub(1)].token
    }

    /// The lexical error, if it is what the parser has run into.
    fn lexical_error(&self) -> Option<Box<Diagnostic>> {
        self.lexed.error.clone().filter(|_| self.peek() == Token::Stop)
    }

    /// The reserved word that the token at `index` may be a slip for.
    fn misspelt_word(&self, index: usize) -> Option<&'static str> {
        let Token::Name(symbol) = self.lexed.lexemes[index].token else { return None };
        near_miss(self.lexed.symbols.text(symbol), Token::WORDS.iter().copied())
    }

    pub(super) fn expected(&self, what: &str) -> Box<Diagnostic> {
        if let Some(error) = self.lexical_error() {
            return error;
        }
        let error = Diagnostic::error(format!("expected {what}, but found {}", self.found()));
        let error = error.primary(self.span(), "");
        Box::new(match (self.previous(), self.peek()) {
            (Token::Equal, Token::Equal) => error.help("equality is tested with a single `=`"),
            (Token::Equal, Token::Less | Token::Greater) => error.help("write `<=` or `>=`"),
            (Token::Colon, Token::Equal) => error.help("`:=` has no space in it"),
            (Token::Slash, Token::Slash) => error.help("in standard Pascal a comment stands in `{ }`"),
            (Token::Minus, Token::Greater) => error.help(ARROW),
            (_, Token::Minus) if self.ahead(1) == Token::Greater => error.help(ARROW),
            (_, Token::Dot) if matches!(self.ahead(1), Token::Integer(_)) => {
                error.help("a real number needs a digit before its point")
            }
            _ => error.suggest(self.misspelt_word(self.at)),
        })
    }

    pub(super) fn missing(&self, token: Token) -> Box<Diagnostic> {
        let starts_line = self.file.line_of(self.previous_span()) < self.file.line_of(self.span());
        let error = self.expected(&format!("`{}`", token.spelling()));
        match (token, self.peek()) {
            _ if self.lexical_error().is_some() => error,
            (Token::Semicolon, _) if starts_line => self.missing_semicolon(),
            (Token::Equal, Token::Becomes) => error.help("constants and types are defined with `=`").into(),
            (Token::Becomes, Token::Equal) => error.help("`=` compares; assignment is written `:=`").into(),
            (Token::Then | Token::Do, Token::Becomes) => error.help("`:=` assigns; compare with `=`").into(),
            (Token::Range, Token::CloseBracket) => {
                error.help("an array's type gives both bounds: `array [1..10] of integer`").into()
            }
            (Token::Dot, _) => error
                .help("the program ends with `end.`; if it should go on, there is an `end` too many")
                .into(),
            _ => error,
        }
    }

    fn missing_semicolon(&self) -> Box<Diagnostic> {
        let error = Diagnostic::error(format!("a `;` is missing before {}", self.found()));
        error.primary(self.previous_span().after(), "add it here").into()
    }

    pub(super) fn missing_name(&self) -> Box<Diagnostic> {
        let error = self.expected("a name");
        match self.peek().is_reserved() {
            true => error.help(format!("{} is a reserved word, so it cannot be a name", self.found())).into(),
            false => error,
        }
    }

    fn likely_unclosed(&self, opener: Span) -> Option<Span> {
        let inside = self.lexed.lexemes[..self.at].iter().filter(|lexeme| lexeme.span.start >= opener.end);
        let brackets = inside.filter_map(|lexeme| match lexeme.token {
            Token::Begin | Token::Case => Some((lexeme.span, true)),
            Token::Name(symbol) if self.lexed.symbols.text(symbol) == "try" => Some((lexeme.span, true)),
            Token::End => Some((lexeme.span, false)),
            _ => None,
        });
        likely_unclosed(self.file, brackets)
    }

    /// A statement of the sequence that starts at `opener` is followed by neither `;` nor `closer`.
    pub(super) fn unfinished_sequence(&self, opener: Span, closer: Token) -> Box<Diagnostic> {
        let unclosed = || {
            let label = format!("this has no `{}` yet", closer.spelling());
            let error = self.expected(&format!("`{}`", closer.spelling())).secondary(opener, label);
            match self.likely_unclosed(opener) {
                Some(inner) => {
                    error.secondary(inner, "by the indentation, it is this one that lacks its `end`")
                }
                None => error,
            }
        };
        let previous_word = self.file.slice(self.previous_span()).to_ascii_lowercase();
        match self.peek() {
            _ if self.lexical_error().is_some() => self.expected(""),
            Token::Else if self.previous() == Token::Semicolon => {
                let error = Diagnostic::error("this `else` belongs to no `if`").primary(self.span(), "");
                let error = error.secondary(self.previous_span(), "this `;` ends the statement before it");
                error.help("no `;` may stand before the `else` of an `if`").into()
            }
            Token::Else => Diagnostic::error("this `else` belongs to no `if`")
                .primary(self.span(), "")
                .help("several statements after `then` need `begin` and `end` around them")
                .into(),
            _ if !self.iso && matches!(previous_word.as_str(), "try" | "raise") => {
                let error =
                    Diagnostic::error(format!("`{previous_word}` is not a reserved word in this mode"));
                error.primary(self.previous_span(), "").help("put `{$mode objfpc}` at the top").into()
            }
            _ if previous_word == "return" => no_return(self.previous_span()).into(),
            Token::Equal => self.missing(Token::Becomes),
            Token::Stop | Token::Dot | Token::End | Token::Until | Token::Procedure | Token::Function => {
                unclosed().into()
            }
            Token::Var => self.expected("a statement").help("variables are declared before `begin`").into(),
            _ if self.previous() == Token::Semicolon => self.expected("a statement"),
            Token::Name(_)
            | Token::Begin
            | Token::If
            | Token::While
            | Token::For
            | Token::Repeat
            | Token::Case
            | Token::With
            | Token::Goto => self.missing_semicolon().suggest(self.misspelt_word(self.at - 1)).into(),
            _ => self.expected(&format!("`;` or `{}`", closer.spelling())),
        }
    }
}
