//! A position among the tokens.

use uplevel_source::{SourceFile, Span};

use crate::lex::{Kind, Lexed, Token};
use crate::syntax::Word;

pub(super) struct Cursor<'a> {
    pub file: &'a SourceFile,
    pub lexed: &'a Lexed,
    /// The index of the next token. It never passes `EndOfText`.
    at: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(file: &'a SourceFile, lexed: &'a Lexed) -> Self {
        Cursor { file, lexed, at: 0 }
    }

    pub(super) fn next(&self) -> Token {
        self.lexed.tokens[self.at]
    }

    pub(super) fn ahead(&self, distance: usize) -> Token {
        let tokens = &self.lexed.tokens;
        tokens[(self.at + distance).min(tokens.len() - 1)]
    }

    pub(super) fn taken(&self) -> &'a [Token] {
        &self.lexed.tokens[..self.at]
    }

    /// The token last taken. Before the first, it is an empty `EndOfText`.
    pub(super) fn previous(&self) -> Token {
        let start = || Token { kind: Kind::EndOfText, span: self.file.span(0..0) };
        self.taken().last().copied().unwrap_or_else(start)
    }

    pub(super) fn text(&self, token: Token) -> &'a str {
        self.file.slice(token.span)
    }

    /// From `first` to the token last taken; empty if `first` itself has not been taken.
    pub(super) fn since(&self, first: Token) -> Span {
        first.span.to(self.previous().span)
    }

    pub(super) fn advance(&mut self) -> Token {
        let token = self.next();
        self.at += usize::from(token.kind != Kind::EndOfText);
        token
    }

    pub(super) fn take(&mut self, kind: Kind) -> bool {
        let found = self.next().kind == kind;
        if found {
            self.advance();
        }
        found
    }

    pub(super) fn word(&mut self) -> Word<'a> {
        let token = self.advance();
        Word { text: self.text(token), span: token.span }
    }

    pub(super) fn on_one_line(&self, first: Span, second: Span) -> bool {
        self.file.line_of(first) == self.file.line_of(second)
    }

    /// The keyword of something, anywhere in the text, that looks like a declaration of `name`. A value
    /// parameter or a field has no keyword, and counts as a `const`.
    pub(super) fn declaration_of(&self, name: &str) -> Option<Kind> {
        self.lexed.tokens.array_windows().find_map(|&[before, token, after]| {
            if self.text(token) != name {
                None
            } else if before.kind.starts_declaration() {
                Some(before.kind)
            } else {
                (after.kind == Kind::Colon).then_some(Kind::Const)
            }
        })
    }
}
