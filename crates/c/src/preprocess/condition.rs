//! The arithmetic of `#if` (C17 6.10.1), which is all done in 64 bits.

use uplevel_source::{MAX_NESTING, Span, too_deeply_nested};

use super::Preprocessor;
use crate::constant::{compare_integers, integer_operation};
use crate::library::HEADERS;
use crate::literal::{self, Number};
use crate::token::{Kind, Token};
use crate::tree::Operator;
use crate::types::Type;
use crate::{Fatal, error};

#[derive(Clone, Copy)]
struct Value {
    bits: i64,
    is_signed: bool,
}

impl Value {
    fn truth(holds: bool) -> Value {
        Value { bits: i64::from(holds), is_signed: true }
    }
}

struct Condition<'a, 'p, 'f> {
    preprocessor: &'a mut Preprocessor<'p, 'f>,
    next: Token,
    /// The directive, for messages.
    span: Span,
    depth: u32,
}

impl Preprocessor<'_, '_> {
    pub(super) fn condition(&mut self, tokens: &[Token], span: Span) -> Fatal<bool> {
        self.push_input(tokens);
        let next = self.next_expanded()?;
        let mut condition = Condition { preprocessor: self, next, span, depth: 0 };
        let value = condition.conditional(true)?;
        condition.require(condition.next.kind == Kind::End)?;
        Ok(value.bits != 0)
    }
}

impl Condition<'_, '_, '_> {
    fn require(&self, holds: bool) -> Fatal<()> {
        if holds { Ok(()) } else { Err(error(self.span, "this needs one whole-number expression").into()) }
    }

    fn advance(&mut self) -> Fatal<()> {
        self.require(self.next.kind != Kind::End)?;
        self.next = self.preprocessor.next_expanded()?;
        Ok(())
    }

    fn expect(&mut self, punctuator: &str) -> Fatal<()> {
        self.require(self.next.fixed() == punctuator)?;
        self.advance()
    }

    fn nested(&mut self, part: impl FnOnce(&mut Self) -> Fatal<Value>) -> Fatal<Value> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(too_deeply_nested(self.span).into());
        }
        let value = part(self);
        self.depth -= 1;
        value
    }

    /// A part that is not `evaluated` may divide by zero.
    fn conditional(&mut self, evaluated: bool) -> Fatal<Value> {
        let condition = self.binary(0, evaluated)?;
        if self.next.fixed() != "?" {
            return Ok(condition);
        }
        self.advance()?;
        let holds = condition.bits != 0;
        let then = self.nested(|this| this.conditional(evaluated && holds))?;
        self.expect(":")?;
        let otherwise = self.nested(|this| this.conditional(evaluated && !holds))?;
        let bits = if holds { then.bits } else { otherwise.bits };
        Ok(Value { bits, is_signed: then.is_signed && otherwise.is_signed })
    }

    fn binary(&mut self, weakest: u8, evaluated: bool) -> Fatal<Value> {
        let mut left = self.nested(|this| this.unary(evaluated))?;
        while let Some((operator, strength)) = Operator::of(self.next.fixed())
            && strength >= weakest
        {
            self.advance()?;
            let holds = left.bits != 0;
            let is_decided = matches!((operator, holds), (Operator::And, false) | (Operator::Or, true));
            let right = self.binary(strength + 1, evaluated && !is_decided)?;
            let is_signed = left.is_signed && (right.is_signed || operator.is_shift());
            left = match operator {
                Operator::And => Value::truth(holds && right.bits != 0),
                Operator::Or => Value::truth(holds || right.bits != 0),
                Operator::Compare(op) => Value::truth(compare_integers(op, left.bits, right.bits, is_signed)),
                Operator::Arithmetic(op) => match integer_operation(op, left.bits, right.bits, is_signed) {
                    None if evaluated => return Err(error(self.span, "this divides by zero").into()),
                    bits => Value { bits: bits.unwrap_or(0), is_signed },
                },
            };
        }
        Ok(left)
    }

    fn unary(&mut self, evaluated: bool) -> Fatal<Value> {
        let token = self.next;
        let Preprocessor { names, files, diagnostics, .. } = &mut *self.preprocessor;
        let value = match (token.kind, names.spelling(token)) {
            (Kind::Fixed(operator @ ("+" | "-" | "~" | "!")), _) => {
                self.advance()?;
                let operand = self.nested(|this| this.unary(evaluated))?;
                return Ok(match operator {
                    "-" => Value { bits: operand.bits.wrapping_neg(), ..operand },
                    "~" => Value { bits: !operand.bits, ..operand },
                    "!" => Value::truth(operand.bits == 0),
                    _ => operand,
                });
            }
            (Kind::Fixed("("), _) => {
                self.advance()?;
                let inner = self.conditional(evaluated)?;
                self.require(self.next.fixed() == ")")?;
                Some(inner)
            }
            (Kind::Number(_), spelling) => match literal::number(spelling) {
                Ok(Number::Integer(bits, _)) => {
                    Some(Value { bits, is_signed: bits >= 0 && !spelling.contains(['u', 'U']) })
                }
                _ => None,
            },
            (Kind::Character(_), spelling) => {
                let file = files.sources.file_of(token.span);
                let (bits, ty) = literal::character(spelling, file, token.span, diagnostics);
                Some(Value { bits, is_signed: ty == Type::INT })
            }
            (Kind::Name(_), "defined") => Some(Value::truth(self.is_defined()?)),
            (Kind::Name(_), "__has_include") => Some(Value::truth(self.has_include()?)),
            (Kind::Name(_), _) => Some(Value::truth(false)),
            _ => None,
        };
        self.require(value.is_some())?;
        self.advance()?;
        Ok(value.expect("it was just required"))
    }

    /// `defined NAME` or `defined ( NAME )`
    fn is_defined(&mut self) -> Fatal<bool> {
        let mut token = self.preprocessor.next_unexpanded()?;
        let is_parenthesised = token.fixed() == "(";
        if is_parenthesised {
            token = self.preprocessor.next_unexpanded()?;
        }
        self.require(token.name().is_some())?;
        if is_parenthesised {
            let closing = self.preprocessor.next_unexpanded()?;
            self.require(closing.fixed() == ")")?;
        }
        Ok(token.name().is_some_and(|name| self.preprocessor.macros[name].is_some()))
    }

    /// `__has_include ( header-name )`
    fn has_include(&mut self) -> Fatal<bool> {
        let mut tokens: Vec<Token> = Vec::new();
        while tokens.last().is_none_or(|last| last.fixed() != ")") {
            let token = self.preprocessor.next_unexpanded()?;
            self.require(token.kind != Kind::End && (token.fixed() == "(") == tokens.is_empty())?;
            tokens.push(token);
        }
        let (name, is_quoted) = self.preprocessor.header_name(&tokens[1..tokens.len() - 1], self.span)?;
        let is_bundled = HEADERS.iter().any(|header| header.name == name);
        Ok(is_bundled || self.preprocessor.find_file(&name, is_quoted, self.span)?.is_some())
    }
}
