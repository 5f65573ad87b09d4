//! Expressions (6.7), by precedence climbing.

use uplevel_hir::Comparison;

use super::{Parsed, Parser};
use crate::lex::Token;
use crate::syntax::{Expr, ExprKind, Operator, Range};
use crate::unsupported;

const RELATIONAL: u8 = 0;
const ADDING: u8 = 1;
const MULTIPLYING: u8 = 2;
const POWER: u8 = 3;

impl Parser<'_> {
    /// expression = simple-expression [ relational-operator simple-expression ]
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.operations(RELATIONAL)
    }

    /// constant = [ sign ] ( number | name ) | string    (6.3). Free Pascal takes any simple expression.
    pub(super) fn constant(&mut self) -> Parsed<Expr> {
        if !self.iso {
            return self.operations(ADDING);
        }
        self.signed(|parser| match parser.peek() {
            Token::Name(_) | Token::Integer(_) | Token::Real(_) | Token::Text(_) => parser.primary(),
            _ => Err(parser.expected("a constant")),
        })
    }

    fn signed(&mut self, operand: impl FnOnce(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        let start = self.span();
        let negative = self.eat(Token::Minus);
        if !negative && !self.eat(Token::Plus) {
            return operand(self);
        }
        let operand = Box::new(self.nested(operand)?);
        Ok(Expr { kind: ExprKind::Signed { negative, operand }, span: self.since(start) })
    }

    /// The next token as an operator, with how strongly it binds.
    pub(super) fn operator(&self) -> Option<(Operator, u8)> {
        let compare = |comparison| (Operator::Compare(comparison), RELATIONAL);
        Some(match (self.peek(), self.word()) {
            (Token::Equal, _) => compare(Comparison::Equal),
            (Token::NotEqual, _) => compare(Comparison::NotEqual),
            (Token::Less, _) => compare(Comparison::Less),
            (Token::LessOrEqual, _) => compare(Comparison::LessOrEqual),
            (Token::Greater, _) => compare(Comparison::Greater),
            (Token::GreaterOrEqual, _) => compare(Comparison::GreaterOrEqual),
            (Token::In, _) => (Operator::In, RELATIONAL),
            (Token::Plus, _) => (Operator::Add, ADDING),
            (Token::Minus, _) => (Operator::Subtract, ADDING),
            (Token::Or, _) => (Operator::Or, ADDING),
            (_, "xor") => (Operator::Xor, ADDING),
            (Token::Star, _) => (Operator::Multiply, MULTIPLYING),
            (Token::Slash, _) => (Operator::Divide, MULTIPLYING),
            (Token::Div, _) => (Operator::Div, MULTIPLYING),
            (Token::Mod, _) => (Operator::Mod, MULTIPLYING),
            (Token::And, _) => (Operator::And, MULTIPLYING),
            (Token::ShiftLeft, _) | (_, "shl") => (Operator::ShiftLeft, MULTIPLYING),
            (Token::ShiftRight, _) | (_, "shr") => (Operator::ShiftRight, MULTIPLYING),
            (Token::SymmetricDifference, _) => (Operator::SymmetricDifference, MULTIPLYING),
            (Token::Power, _) => (Operator::Power, POWER),
            _ => return None,
        })
    }

    /// In the standard a sign stands only before a simple expression's first term, and covers all that term.
    fn operations(&mut self, least: u8) -> Parsed<Expr> {
        self.chain(|parser| {
            let first = match parser.peek() {
                Token::Plus | Token::Minus if parser.iso && least <= ADDING => {
                    parser.signed(|parser| parser.operations(MULTIPLYING))?
                }
                _ => parser.factor()?,
            };
            parser.operations_after(first, least)
        })
    }

    pub(super) fn operations_after(&mut self, mut left: Expr, least: u8) -> Parsed<Expr> {
        while let Some((operator, strength)) = self.operator().filter(|&(_, strength)| strength >= least) {
            self.advance();
            self.link()?;
            let right = self.nested(|parser| parser.operations(strength + 1))?;
            let span = left.span.to(right.span);
            left = Expr { kind: ExprKind::Binary(operator, Box::new(left), Box::new(right)), span };
            if self.iso && strength == RELATIONAL && self.operator().is_some() {
                let help = "put each comparison in parentheses: `(a < b) and (b < c)`";
                return Err(self.expected("the end of the comparison").help(help).into());
            }
        }
        Ok(left)
    }

    /// factor = "not" factor | "@" factor | primary { selector }
    pub(super) fn factor(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let wrap = match self.peek() {
            Token::Not => ExprKind::Not,
            Token::At => ExprKind::AddressOf,
            Token::Plus | Token::Minus if !self.iso => return self.signed(|parser| parser.operations(POWER)),
            _ => return self.chain(Self::selections),
        };
        self.advance();
        Ok(Expr { kind: wrap(Box::new(self.nested(Self::factor)?)), span: self.since(start) })
    }

    /// selector = "[" expressions "]" | "." name | "^" | "(" arguments ")"    (6.5)
    fn selections(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let mut expr = self.primary()?;
        if self.iso && !matches!(expr.kind, ExprKind::Name(_)) {
            return Ok(expr);
        }
        let mut in_brackets = false;
        loop {
            let kind = match self.peek() {
                token if token == if in_brackets { Token::Comma } else { Token::OpenBracket } => {
                    self.advance();
                    let index = self.nested(Self::expression)?;
                    in_brackets = self.peek() == Token::Comma;
                    if self.peek() == Token::Range && !self.iso {
                        return Err(unsupported("slices of arrays are", self.span()).into());
                    } else if !in_brackets {
                        self.expect(Token::CloseBracket)?;
                    }
                    ExprKind::Index(Box::new(expr), Box::new(index))
                }
                Token::Dot if matches!(self.ahead(1), Token::Name(_)) => {
                    self.advance();
                    ExprKind::Field(Box::new(expr), self.name()?)
                }
                Token::Caret => {
                    self.advance();
                    ExprKind::Dereference(Box::new(expr))
                }
                Token::Open => ExprKind::Call(Box::new(expr), self.nested(Self::arguments)?),
                _ => return Ok(expr),
            };
            self.link()?;
            expr = Expr { kind, span: self.since(start) };
        }
    }

    /// "(" argument { "," argument } ")", where argument = expression [ ":" expression [ ":" expression ] ]
    fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        self.advance();
        if !self.iso && self.eat(Token::Close) {
            return Ok(Vec::new());
        }
        let arguments = self.separated(Token::Comma, |parser| {
            let value = parser.expression()?;
            if !parser.eat(Token::Colon) {
                return Ok(value);
            }
            let width = Box::new(parser.expression()?);
            let decimals = parser.eat(Token::Colon).then(|| parser.expression()).transpose()?.map(Box::new);
            let span = parser.since(value.span);
            Ok(Expr { kind: ExprKind::Formatted { value: Box::new(value), width, decimals }, span })
        })?;
        if self.eat(Token::Close) { Ok(arguments) } else { Err(self.expected("`,` or `)`")) }
    }

    /// primary = number | string | "nil" | name | "(" expression ")" | "[" [ members ] "]"
    fn primary(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let kind = match self.peek() {
            Token::Integer(value) => ExprKind::Integer(value.into()),
            Token::Bits(bits) => ExprKind::Integer((bits as i64).into()),
            Token::Real(value) => ExprKind::Real(value),
            Token::Text(_) => return self.string(),
            Token::Nil => ExprKind::Nil,
            _ if self.is_word("specialize") && matches!(self.ahead(1), Token::Name(_)) => {
                return Err(unsupported("generics are", start).into());
            }
            Token::Name(_) => return Ok(Expr { kind: ExprKind::Name(self.name()?), span: start }),
            Token::Caret if !self.iso && matches!(self.ahead(1), Token::Name(_)) => return self.string(),
            Token::Open => {
                self.advance();
                let inner = self.nested(Self::expression)?;
                self.expect(Token::Close)?;
                return Ok(Expr { kind: ExprKind::Parenthesised(Box::new(inner)), span: self.since(start) });
            }
            Token::OpenBracket => {
                self.advance();
                let mut members = Vec::new();
                if self.peek() != Token::CloseBracket {
                    members = self.separated(Token::Comma, |parser| parser.nested(Self::member))?;
                }
                self.expect(Token::CloseBracket)?;
                return Ok(Expr { kind: ExprKind::List(members), span: self.since(start) });
            }
            _ => return Err(self.expected("a value")),
        };
        self.advance();
        Ok(Expr { kind, span: self.since(start) })
    }

    /// Pieces with nothing between them. In Free Pascal `^I` is one, and stands for control-I.
    fn string(&mut self) -> Parsed<Expr> {
        let (start, mut text) = (self.span(), Vec::new());
        while self.span() == start || self.span().start == self.previous_span().end {
            match self.peek() {
                Token::Text(index) => text.extend_from_slice(&self.lexed.strings[index as usize]),
                Token::Caret if !self.iso => {
                    self.advance();
                    let &[letter] = self.word().as_bytes() else { return Err(self.expected("one letter")) };
                    text.push(letter & 31);
                }
                _ => break,
            }
            self.advance();
        }
        Ok(Expr { kind: ExprKind::Text(text), span: self.since(start) })
    }

    fn member(&mut self) -> Parsed<Range> {
        let first = self.expression()?;
        Ok(Range { first, last: self.eat(Token::Range).then(|| self.expression()).transpose()? })
    }
}
