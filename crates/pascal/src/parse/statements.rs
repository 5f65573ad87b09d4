//! Statements (6.8).

use uplevel_source::Span;

use super::{Parsed, Parser};
use crate::lex::Token;
use crate::syntax::{Handler, Operator, Range, Statement, StatementKind};
use crate::unsupported;

impl Parser<'_> {
    fn statements(&mut self) -> Parsed<Vec<Statement>> {
        self.separated(Token::Semicolon, Self::statement)
    }

    pub(super) fn statements_until(&mut self, opener: Span, closer: Token) -> Parsed<Vec<Statement>> {
        let statements = self.statements()?;
        if self.eat(closer) { Ok(statements) } else { Err(self.unfinished_sequence(opener, closer)) }
    }

    /// statement = [ label ":" ] unlabelled-statement
    fn statement(&mut self) -> Parsed<Statement> {
        let start = self.span();
        let kind = match (self.peek(), self.ahead(1)) {
            (Token::Integer(_) | Token::Name(_), Token::Colon) if self.ahead(2) != Token::Equal => {
                let label = self.label()?;
                self.advance();
                let inner =
                    if self.iso { self.unlabelled_statement()? } else { self.nested(Self::statement)? };
                StatementKind::Labelled(label, Box::new(inner))
            }
            _ => return self.unlabelled_statement(),
        };
        Ok(Statement { kind, span: self.since(start) })
    }

    fn unlabelled_statement(&mut self) -> Parsed<Statement> {
        let start = self.span();
        let kind = self.nested(Self::statement_kind)?;
        Ok(Statement { kind, span: self.since(start) })
    }

    fn body(&mut self, after: Token) -> Parsed<Box<Statement>> {
        self.expect(after)?;
        Ok(Box::new(self.statement()?))
    }

    fn at_otherwise(&self) -> bool {
        self.is_word("otherwise") && !matches!(self.ahead(1), Token::Becomes | Token::Colon)
    }

    fn statement_kind(&mut self) -> Parsed<StatementKind> {
        let (token, opener) = (self.peek(), self.span());
        match token {
            _ if self.at_otherwise() => return Ok(StatementKind::Empty),
            Token::Name(_) => return self.simple_statement(),
            Token::Open if !self.iso => return self.simple_statement(),
            Token::Begin
            | Token::If
            | Token::Case
            | Token::While
            | Token::Repeat
            | Token::For
            | Token::With
            | Token::Goto
            | Token::Try
            | Token::Raise => self.advance(),
            _ => return Ok(StatementKind::Empty),
        }
        Ok(match token {
            Token::Begin => StatementKind::Compound(self.statements_until(opener, Token::End)?),
            Token::If => {
                let (condition, then) = (self.expression()?, self.body(Token::Then)?);
                let otherwise = (self.peek() == Token::Else).then(|| self.body(Token::Else)).transpose()?;
                StatementKind::If { condition, then, otherwise }
            }
            Token::Case => self.case_statement(opener)?,
            Token::While => {
                StatementKind::While { condition: self.expression()?, body: self.body(Token::Do)? }
            }
            Token::Repeat => {
                let body = self.statements_until(opener, Token::Until)?;
                StatementKind::Repeat { body, condition: self.expression()? }
            }
            Token::For => self.for_statement()?,
            Token::With => {
                let records = self.separated(Token::Comma, Self::expression)?;
                StatementKind::With { records, body: self.body(Token::Do)? }
            }
            Token::Goto => StatementKind::Goto(self.label()?),
            Token::Try => self.try_statement(opener)?,
            _ => StatementKind::Raise(self.at_name().then(|| self.expression()).transpose()?),
        })
    }

    /// variable ":=" expression | name [ "(" arguments ")" ]    (6.8.2)
    fn simple_statement(&mut self) -> Parsed<StatementKind> {
        if self.is_word("asm") && matches!(self.ahead(1), Token::Name(_) | Token::End | Token::Stop) {
            return Err(unsupported("assembly code is", self.span()).into());
        }
        let target = self.factor()?;
        let operator = match self.peek() {
            Token::Becomes => None,
            Token::PlusBecomes => Some(Operator::Add),
            Token::MinusBecomes => Some(Operator::Subtract),
            Token::StarBecomes => Some(Operator::Multiply),
            Token::SlashBecomes => Some(Operator::Divide),
            Token::Colon if self.ahead(1) == Token::Equal => {
                return Err(self.missing(Token::Becomes).help("`:=` has no space in it").into());
            }
            _ => return Ok(StatementKind::Call(target)),
        };
        self.advance();
        Ok(StatementKind::Assign { target, operator, value: self.expression()? })
    }

    /// "case" expression "of" { constants ":" statement ";" } [ "else" statements ] "end"    (6.8.3.5)
    fn case_statement(&mut self, opener: Span) -> Parsed<StatementKind> {
        let selector = self.expression()?;
        self.expect(Token::Of)?;
        let (mut arms, mut otherwise) = (Vec::new(), None);
        loop {
            arms.push((self.case_constants()?, self.statement()?));
            let goes_on = self.eat(Token::Semicolon);
            if (!self.iso && self.peek() == Token::Else) || self.at_otherwise() {
                self.advance();
                otherwise = Some(self.statements_until(opener, Token::End)?);
                break;
            } else if self.eat(Token::End) {
                break;
            } else if !goes_on {
                return Err(self.unfinished_sequence(opener, Token::End));
            }
        }
        Ok(StatementKind::Case { selector, arms, otherwise })
    }

    /// constant { "," constant } ":", with ranges in Free Pascal
    pub(super) fn case_constants(&mut self) -> Parsed<Vec<Range>> {
        let constants = self.separated(Token::Comma, |parser| {
            let first = parser.constant()?;
            let last = (!parser.iso && parser.eat(Token::Range)).then(|| parser.constant()).transpose()?;
            Ok(Range { first, last })
        })?;
        self.expect(Token::Colon)?;
        Ok(constants)
    }

    /// "for" name ( ":=" expression ( "to" | "downto" ) | "in" ) expression "do" statement    (6.8.3.9)
    fn for_statement(&mut self) -> Parsed<StatementKind> {
        let counter = self.name()?;
        if !self.iso && self.eat(Token::In) {
            return Ok(StatementKind::ForIn {
                counter,
                collection: self.expression()?,
                body: self.body(Token::Do)?,
            });
        }
        self.expect(Token::Becomes)?;
        let first = self.expression()?;
        let downward = self.eat(Token::Downto);
        if !downward && !self.eat(Token::To) {
            return Err(self.expected("`to` or `downto`"));
        }
        Ok(StatementKind::For {
            counter,
            first,
            last: self.expression()?,
            downward,
            body: self.body(Token::Do)?,
        })
    }

    /// "try" statements ( "finally" statements | "except" ( statements | handlers [ "else" statements ] ) )
    /// "end"
    fn try_statement(&mut self, opener: Span) -> Parsed<StatementKind> {
        let body = self.statements()?;
        if self.eat(Token::Finally) {
            return Ok(StatementKind::TryFinally {
                body,
                cleanup: self.statements_until(opener, Token::End)?,
            });
        }
        if !self.eat(Token::Except) {
            return Err(self.unfinished_sequence(opener, Token::Except));
        }
        let mut handlers = Vec::new();
        while matches!(self.ahead(1), Token::Name(_)) && self.eat_word("on") {
            let variable = (self.ahead(1) == Token::Colon).then(|| self.name()).transpose()?;
            self.at += usize::from(variable.is_some());
            handlers.push(Handler { variable, class: self.name()?, body: *self.body(Token::Do)? });
            while self.eat(Token::Semicolon) {}
        }
        if handlers.is_empty() || self.eat(Token::Else) {
            let otherwise = Some(self.statements_until(opener, Token::End)?);
            return Ok(StatementKind::TryExcept { body, handlers, otherwise });
        }
        self.expect(Token::End)?;
        Ok(StatementKind::TryExcept { body, handlers, otherwise: None })
    }
}
