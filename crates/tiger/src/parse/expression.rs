//! The grammar of expressions.

use uplevel_hir::{BinaryOp, Comparison};
use uplevel_source::Span;

use super::{BRACE, BRACKET, Closer, END, PARENTHESIS, Parsed, Parser, messages};
use crate::lex::Token;
use crate::syntax::{Expr, ExprKind, FieldValue, Name, Operator};

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Assignment,
    Or,
    And,
    Comparison,
    Sum,
    Product,
}

fn binary_operator(token: Token) -> Option<(Operator, Precedence)> {
    let compare = |comparison| (Operator::Compare(comparison), Precedence::Comparison);
    Some(match token {
        Token::Or => (Operator::Or, Precedence::Or),
        Token::And => (Operator::And, Precedence::And),
        Token::Equal => compare(Comparison::Equal),
        Token::NotEqual => compare(Comparison::NotEqual),
        Token::Less => compare(Comparison::Less),
        Token::LessOrEqual => compare(Comparison::LessOrEqual),
        Token::Greater => compare(Comparison::Greater),
        Token::GreaterOrEqual => compare(Comparison::GreaterOrEqual),
        Token::Plus => (Operator::Arithmetic(BinaryOp::Add), Precedence::Sum),
        Token::Minus => (Operator::Arithmetic(BinaryOp::Subtract), Precedence::Sum),
        Token::Star => (Operator::Arithmetic(BinaryOp::Multiply), Precedence::Product),
        Token::Slash => (Operator::Arithmetic(BinaryOp::Divide), Precedence::Product),
        _ => return None,
    })
}

impl<'a> Parser<'a> {
    /// exp = place ":=" exp | operation
    pub(super) fn expression(&mut self) -> Parsed<Expr<'a>> {
        self.nested(|parser| {
            let target = parser.operation(Precedence::Assignment)?;
            if !parser.at(Token::Becomes) {
                return Ok(target);
            }
            if !target.is_place() {
                return Err(messages::not_assignable(&target));
            }
            parser.deepen()?;
            parser.advance();
            let value = parser.part()?;
            Ok(Expr {
                span: target.span.to(value.span),
                kind: ExprKind::Assign { target: Box::new(target), value },
            })
        })
    }

    fn part(&mut self) -> Parsed<Box<Expr<'a>>> {
        self.expression().map(Box::new)
    }

    /// operation = operand {OP operand}, for the operators that bind tighter than `outer`.
    /// They group leftwards, except that comparisons do not chain.
    fn operation(&mut self, outer: Precedence) -> Parsed<Expr<'a>> {
        let mut left = self.operand()?;
        while let Some((operator, precedence)) = binary_operator(self.token())
            && precedence > outer
        {
            if let ExprKind::Binary { operator: Operator::Compare(_), symbol, .. } = left.kind
                && precedence == Precedence::Comparison
            {
                return Err(messages::chained_comparison(symbol, self.advance()));
            }
            self.deepen()?;
            let symbol = self.advance();
            let right = Box::new(self.nested(|parser| parser.operation(precedence))?);
            let span = left.span.to(right.span);
            left = Expr { kind: ExprKind::Binary { operator, symbol, left: Box::new(left), right }, span };
        }
        Ok(left)
    }

    /// operand = INT | STRING | "nil" | "break" | "-" operand | "(" exps ")" | named | let | if | while | for
    fn operand(&mut self) -> Parsed<Expr<'a>> {
        let start = self.span();
        let kind = match self.token() {
            Token::Integer => {
                let digits = self.advance().text;
                ExprKind::Integer(digits.parse().map_err(|_| messages::integer_too_large(digits, start))?)
            }
            Token::String => {
                self.advance();
                self.strings_read += 1;
                ExprKind::String(&self.lexed.strings[self.strings_read - 1])
            }
            Token::Nil => {
                self.advance();
                ExprKind::Nil
            }
            Token::Break => {
                self.advance();
                ExprKind::Break
            }
            Token::Minus => {
                self.advance();
                ExprKind::Negate(Box::new(self.nested(Self::operand)?))
            }
            Token::OpenParenthesis => ExprKind::Sequence(self.sequence(PARENTHESIS, start)?),
            Token::Name => self.named()?,
            Token::Let => self.let_expression()?,
            Token::If => self.if_expression()?,
            Token::While => self.while_loop()?,
            Token::For => self.for_loop()?,
            _ => return Err(self.missing_expression()),
        };
        let operand = Expr { kind, span: self.since(start) };
        if matches!(self.token(), Token::Dot | Token::OpenBracket) {
            return Err(self.selector_after_value(&operand));
        }
        Ok(operand)
    }

    /// exps = [exp {";" exp}]
    fn sequence(&mut self, closer: Closer, opener: Span) -> Parsed<Vec<Expr<'a>>> {
        self.separated(Token::Semicolon, closer, opener, Self::expression)
    }

    /// named = ID "(" [exp {"," exp}] ")" | ID "{" [field {"," field}] "}" | place
    fn named(&mut self) -> Parsed<ExprKind<'a>> {
        let name = self.advance();
        Ok(match self.token() {
            Token::OpenParenthesis => {
                ExprKind::Call { function: name, arguments: self.list(PARENTHESIS, Self::expression)? }
            }
            Token::OpenBrace => {
                ExprKind::NewRecord { ty: name, fields: self.list(BRACE, Self::field_value)? }
            }
            _ => self.place(name)?,
        })
    }

    /// field = ID "=" exp
    fn field_value(&mut self) -> Parsed<FieldValue<'a>> {
        let name = self.expect(Token::Name, "a field name")?;
        self.expect(Token::Equal, "`=` and the field's value")?;
        Ok(FieldValue { name, value: self.expression()? })
    }

    /// place = ID {"." ID | "[" exp "]"}
    ///
    /// A new array, ID "[" exp "]" "of" exp, starts the same way.
    fn place(&mut self, name: Name<'a>) -> Parsed<ExprKind<'a>> {
        let mut kind = ExprKind::Variable(name);
        while matches!(self.token(), Token::Dot | Token::OpenBracket) {
            self.deepen()?;
            let whole = Box::new(Expr { kind, span: self.since(name.span) });
            kind = if self.accept(Token::Dot) {
                ExprKind::Field { record: whole, field: self.expect(Token::Name, "a field name")? }
            } else {
                let index = self.subscript()?;
                if matches!(whole.kind, ExprKind::Variable(_)) && self.accept(Token::Of) {
                    return Ok(ExprKind::NewArray { ty: name, size: index, fill: self.part()? });
                }
                ExprKind::Element { array: whole, index }
            };
        }
        Ok(kind)
    }

    /// "[" exp "]"
    fn subscript(&mut self) -> Parsed<Box<Expr<'a>>> {
        let opener = self.advance().span;
        let index = self.part()?;
        if self.accept(Token::CloseBracket) { Ok(index) } else { Err(self.unclosed(BRACKET, opener)) }
    }

    /// let = "let" {dec} "in" exps "end"
    fn let_expression(&mut self) -> Parsed<ExprKind<'a>> {
        let opener = self.advance().span;
        let declarations = self.declarations()?;
        if !self.at(Token::In) {
            return Err(self.missing_in(opener, declarations.last()));
        }
        Ok(ExprKind::Let { declarations, body: self.sequence(END, opener)? })
    }

    /// if = "if" exp "then" exp ["else" exp]
    fn if_expression(&mut self) -> Parsed<ExprKind<'a>> {
        self.advance();
        let condition = self.part()?;
        self.expect(Token::Then, "`then` after the condition")?;
        let then = self.part()?;
        let otherwise = if self.accept(Token::Else) { Some(self.part()?) } else { None };
        Ok(ExprKind::If { condition, then, otherwise })
    }

    /// while = "while" exp "do" exp
    fn while_loop(&mut self) -> Parsed<ExprKind<'a>> {
        self.advance();
        let condition = self.part()?;
        self.expect(Token::Do, "`do` after the condition")?;
        Ok(ExprKind::While { condition, body: self.part()? })
    }

    /// for = "for" ID ":=" exp "to" exp "do" exp
    fn for_loop(&mut self) -> Parsed<ExprKind<'a>> {
        self.advance();
        let counter = self.expect(Token::Name, "the name of the loop's variable")?;
        self.expect(Token::Becomes, "`:=` and the lower bound")?;
        let first = self.part()?;
        self.expect(Token::To, "`to` and the upper bound")?;
        let last = self.part()?;
        self.expect(Token::Do, "`do` after the bounds")?;
        Ok(ExprKind::For { counter, first, last, body: self.part()? })
    }
}
