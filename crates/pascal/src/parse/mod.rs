//! Tokens to a syntax tree, by recursive descent. It stops at the first error.
//!
//! Only the standard's words are reserved. Free Pascal's others, such as `string` and `xor`, are known by
//! where they stand, so a program from a book may use them as names.
//!
//! The statements of a block are at first passed over, and parsed when the checker reaches them. So only one
//! routine's tree exists at a time, which saves a long program most of its memory.

mod declarations;
mod expressions;
mod messages;
mod statements;
mod types;

use uplevel_source::{Diagnostic, MAX_NESTING, SourceFile, Span, too_deeply_nested};

use crate::lex::{Lexed, Mode, Token};
use crate::syntax::{Body, Name, Program, Statement};
use crate::unsupported;

type Parsed<T> = Result<T, Box<Diagnostic>>;

struct Parser<'a> {
    file: &'a SourceFile,
    lexed: &'a Lexed,
    at: usize,
    depth: u32,
    /// The greatest depth within the expression being parsed, counting the links of its chains.
    deepest: u32,
    iso: bool,
    skips_bodies: bool,
}

/// A mistake among statements is reported here only if there is also one outside them.
pub(crate) fn parse(file: &SourceFile, lexed: &Lexed) -> Parsed<Program> {
    let parser = || Parser::new(file, lexed);
    Parser { skips_bodies: true, ..parser() }.program().or_else(|_| parser().program())
}

pub(crate) fn statements(file: &SourceFile, lexed: &Lexed, body: Body) -> Parsed<Vec<Statement>> {
    let mut parser = Parser { at: body.first_token, depth: body.depth, ..Parser::new(file, lexed) };
    parser.statements_until(parser.previous_span(), Token::End)
}

impl<'a> Parser<'a> {
    fn new(file: &'a SourceFile, lexed: &'a Lexed) -> Self {
        Parser { file, lexed, at: 0, depth: 0, deepest: 0, iso: lexed.mode == Mode::Iso, skips_bodies: false }
    }

    /// program = "program" name [ "(" names ")" ] ";" [ "uses" names ";" ] block "."    (6.10)
    fn program(&mut self) -> Parsed<Program> {
        if self.is_word("unit") || self.is_word("library") {
            return Err(unsupported("units and libraries are", self.span()).into());
        }
        let (mut name, mut parameters, mut units) = (None, Vec::new(), Vec::new());
        if self.iso || self.peek() == Token::Program {
            self.expect(Token::Program)?;
            name = Some(self.name()?);
            while !self.iso && self.eat(Token::Dot) {
                self.name()?;
            }
            if self.eat(Token::Open) {
                parameters = self.separated(Token::Comma, Self::name)?;
                self.expect(Token::Close)?;
            }
            self.expect(Token::Semicolon)?;
        }
        if self.eat_word("uses") {
            units = self.separated(Token::Comma, Self::unit)?;
            self.expect(Token::Semicolon)?;
        }
        let block = self.block()?;
        self.expect(Token::Dot)?;
        if self.peek() != Token::Stop || self.lexed.error.is_some() {
            return Err(self.expected("nothing after the program's last `end.`"));
        }
        Ok(Program { name, parameters, units, block })
    }

    fn unit(&mut self) -> Parsed<Name> {
        let mut name = self.name()?;
        while self.eat(Token::Dot) {
            let last = self.name()?;
            name = Name { symbol: last.symbol, span: name.span.to(last.span) };
        }
        if self.peek() == Token::In || !crate::check::is_unit(self.lexed.symbols.text(name.symbol)) {
            return Err(
                unsupported(&format!("the unit `{}` is", self.file.slice(name.span)), name.span).into()
            );
        }
        Ok(name)
    }

    fn peek(&self) -> Token {
        self.lexed.lexemes[self.at].token
    }

    fn ahead(&self, count: usize) -> Token {
        self.lexed.lexemes.get(self.at + count).map_or(Token::Stop, |lexeme| lexeme.token)
    }

    fn span(&self) -> Span {
        self.lexed.lexemes[self.at].span
    }

    fn previous_span(&self) -> Span {
        self.lexed.lexemes[self.at.saturating_sub(1)].span
    }

    fn since(&self, start: Span) -> Span {
        start.to(self.previous_span())
    }

    fn advance(&mut self) {
        self.at += usize::from(self.peek() != Token::Stop);
    }

    fn eat(&mut self, token: Token) -> bool {
        let found = self.peek() == token;
        if found {
            self.at += 1;
        }
        found
    }

    fn expect(&mut self, token: Token) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.missing(token)) }
    }

    /// The next token in lower case, if it is a name that Free Pascal may give a meaning; else empty.
    fn word(&self) -> &str {
        match self.peek() {
            Token::Name(symbol) if !self.iso => self.lexed.symbols.text(symbol),
            _ => "",
        }
    }

    fn is_word(&self, word: &str) -> bool {
        self.word() == word
    }

    fn eat_word(&mut self, word: &str) -> bool {
        let found = self.is_word(word);
        if found {
            self.at += 1;
        }
        found
    }

    fn at_name(&self) -> bool {
        matches!(self.peek(), Token::Name(_))
    }

    fn name(&mut self) -> Parsed<Name> {
        let Token::Name(symbol) = self.peek() else { return Err(self.missing_name()) };
        self.advance();
        Ok(Name { symbol, span: self.previous_span() })
    }

    /// A label's number is its name, so leading zeros do not count (6.1.6).
    fn label(&mut self) -> Parsed<Name> {
        let span = self.span();
        match self.peek() {
            Token::Integer(10_000..) if self.iso => {
                Err(Diagnostic::error("a label must lie in 0..9999").primary(span, "").into())
            }
            Token::Integer(number) => {
                self.advance();
                // The lexer has named each number that a `:` follows or that stands where only a label can.
                let symbol = self.lexed.symbols.find(&number.to_string());
                Ok(Name { symbol: symbol.ok_or_else(|| self.missing(Token::Colon))?, span })
            }
            Token::Name(_) if !self.iso => self.name(),
            _ => Err(self.expected("the number of a label")),
        }
    }

    fn separated<T>(&mut self, by: Token, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(by) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth += 1;
        self.reach(self.depth)?;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    fn reach(&mut self, depth: u32) -> Parsed<()> {
        self.deepest = self.deepest.max(depth);
        if depth > MAX_NESTING { Err(too_deeply_nested(self.span()).into()) } else { Ok(()) }
    }

    /// Parses a chain such as `a + b + c`, each [`Self::link`] of which pushes all before it a level down.
    fn chain<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.deepest, self.depth);
        let result = inner(self);
        self.deepest = self.deepest.max(outer);
        result
    }

    fn link(&mut self) -> Parsed<()> {
        self.reach(self.deepest + 1)
    }
}
