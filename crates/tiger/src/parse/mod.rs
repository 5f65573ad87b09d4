//! Tokens to a syntax tree, by recursive descent. It stops at the first error.

mod declaration;
mod expression;
mod messages;
mod respell;

use uplevel_source::{Diagnostic, MAX_NESTING, SourceFile, Span, too_deeply_nested};

use crate::lex::{Lexed, Lexeme, Token};
use crate::syntax::{Expr, Name};

type Parsed<T> = Result<T, Diagnostic>;

pub(crate) fn parse<'a>(file: &'a SourceFile, lexed: &'a Lexed) -> Parsed<Expr<'a>> {
    let mut parser = Parser::new(file, lexed, &lexed.lexemes);
    parser.program().map_err(|error| respell::misspelt_keyword(&parser).unwrap_or(error))
}

struct Parser<'a> {
    file: &'a SourceFile,
    lexed: &'a Lexed,
    /// Those of `lexed`, or a copy in which a repair is being tried.
    lexemes: &'a [Lexeme],
    position: usize,
    strings_read: usize,
    /// The depth in the tree of the expression being read.
    depth: u32,
    /// The depth of the lowest node read so far in that expression.
    deepest: u32,
}

/// A token that closes a list, and how a message writes it.
#[derive(Clone, Copy)]
struct Closer(Token, &'static str);

const PARENTHESIS: Closer = Closer(Token::CloseParenthesis, "`)`");
const BRACKET: Closer = Closer(Token::CloseBracket, "`]`");
const BRACE: Closer = Closer(Token::CloseBrace, "`}`");
const END: Closer = Closer(Token::End, "`end`");

impl<'a> Parser<'a> {
    fn new(file: &'a SourceFile, lexed: &'a Lexed, lexemes: &'a [Lexeme]) -> Self {
        Parser { file, lexed, lexemes, position: 0, strings_read: 0, depth: 0, deepest: 0 }
    }

    /// program = exp
    fn program(&mut self) -> Parsed<Expr<'a>> {
        let program = self.expression()?;
        if self.at(Token::Stop) && self.lexed.error.is_none() {
            Ok(program)
        } else {
            Err(self.text_after_program())
        }
    }

    /// The lexeme `offset` places from the current one, or the nearest that exists.
    fn peek(&self, offset: isize) -> Lexeme {
        self.lexemes[self.position.saturating_add_signed(offset).min(self.lexemes.len() - 1)]
    }

    fn token(&self) -> Token {
        self.lexemes[self.position].token
    }

    fn span(&self) -> Span {
        self.lexemes[self.position].span
    }

    /// From `start` to the end of the last token read.
    fn since(&self, start: Span) -> Span {
        start.to(self.peek(-1).span)
    }

    fn at(&self, token: Token) -> bool {
        self.token() == token
    }

    /// Steps over the current token, which is not [`Token::Stop`].
    fn advance(&mut self) -> Name<'a> {
        let span = self.span();
        self.position += 1;
        Name { text: self.file.slice(span), span }
    }

    fn accept(&mut self, token: Token) -> bool {
        let found = self.at(token);
        // Adding `found` as a number is miscompiled by Rust 1.95 (rust-lang/rust#158206).
        if found {
            self.position += 1;
        }
        found
    }

    fn expect(&mut self, token: Token, expected: &str) -> Parsed<Name<'a>> {
        if self.at(token) { Ok(self.advance()) } else { Err(self.missing(token, expected)) }
    }

    /// [item {"," item}] closer, with the parser at the token that opens the list.
    fn list<T>(&mut self, closer: Closer, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.separated(Token::Comma, closer, self.span(), item)
    }

    /// Steps over one token, then reads [item {separator item}] closer. The closer matches `opener`.
    fn separated<T>(
        &mut self,
        separator: Token,
        closer: Closer,
        opener: Span,
        item: impl Fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.advance();
        let mut items = Vec::new();
        while !self.accept(closer.0) {
            if self.at(Token::Stop) || !items.is_empty() && !self.accept(separator) {
                return Err(self.broken_list(separator, closer, opener));
            }
            if self.at(closer.0) {
                return Err(self.trailing_separator(closer));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Reads a part of the current expression, one level further down the tree.
    fn nested(&mut self, part: impl FnOnce(&mut Self) -> Parsed<Expr<'a>>) -> Parsed<Expr<'a>> {
        let deepest_sibling = std::mem::replace(&mut self.deepest, self.depth);
        self.depth += 1;
        self.deepen()?;
        let part = part(self)?;
        self.depth -= 1;
        self.deepest = self.deepest.max(deepest_sibling);
        Ok(part)
    }

    /// Notes that all of the current expression so far moves down a level, as `a + b` does before `+ c`.
    fn deepen(&mut self) -> Parsed<()> {
        self.deepest += 1;
        if self.deepest > MAX_NESTING { Err(too_deeply_nested(self.span())) } else { Ok(()) }
    }
}
