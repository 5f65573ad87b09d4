//! Expressions and statements. Floats are only averaged, so they stay small.

use super::syntax::Scalar::{self, *};
use super::syntax::Type;
use super::{Builder, INTEGERS};

pub(super) fn literal(value: i64) -> String {
    match value {
        i64::MIN => format!("({} - 1)", i64::MIN + 1),
        _ if value < 0 => format!("({value})"),
        _ => value.to_string(),
    }
}

impl Builder {
    pub(super) fn constant(&mut self, ty: Scalar) -> String {
        let (low, high) = ty.ends();
        let text = match self.random.u8(..8) {
            _ if ty.is_float() => format!("{:?}", f64::from(self.random.i8(..)) / 8.0),
            0 => literal(low + self.random.i64(0..2)),
            1 => literal(high - self.random.i64(0..2)),
            2 => literal(self.random.i64(low..=high)),
            _ => literal(self.random.i64(low.max(-4)..20)),
        };
        self.context.syntax.convert(ty, &text)
    }

    pub(super) fn converted(&self, value: &str, from: Scalar, to: Scalar) -> String {
        let syntax = self.context.syntax;
        match (from.is_float(), to.is_float()) {
            (true, false) => syntax.convert(to, &syntax.truncate(&format!("{value} * 1048576.0"))),
            (false, true) => syntax.convert(to, &syntax.convert(I8, value)),
            _ => syntax.convert(to, value),
        }
    }

    pub(super) fn local(&mut self, ty: Type) -> String {
        let name = self.fresh("v");
        self.context.locals.push((name.clone(), ty));
        name
    }

    /// Returns a new variable, and the statement that sets it.
    pub(super) fn set_local(&mut self, ty: Scalar) -> (String, String) {
        let (name, value) = (self.local(Type::Scalar(ty)), self.constant(ty));
        self.variables.push((name.clone(), ty, true));
        let statement = self.context.syntax.assign(&name, &value);
        (name, statement)
    }

    pub(super) fn element(&mut self, ty: Scalar) -> Option<String> {
        let fitting: Vec<_> = self.context.arrays.iter().filter(|array| array.1 == ty).collect();
        let array = self.random.choice(fitting)?.0.clone();
        let index = match self.random.choice(&self.context.positions) {
            Some(position) if self.random.u8(..12) > 0 => position.clone(),
            _ if self.random.bool() => self.random.u8(..40).to_string(),
            _ => self.context.syntax.arithmetic(I32, &self.variable(I32, false)?, "&", "31"),
        };
        Some(format!("{array}[{index}]"))
    }

    /// Never a constant, since Pascal refuses arithmetic on constants that overflows.
    pub(super) fn operand(&mut self, ty: Scalar) -> String {
        let element = if self.random.u8(..if self.context.is_regular { 8 } else { 3 }) > 0 {
            self.element(ty)
        } else {
            None
        };
        element.or_else(|| self.variable(ty, false).filter(|_| self.random.u8(..8) > 0)).unwrap_or_else(
            || {
                let (name, from, _) = self.random.choice(&self.variables).unwrap().clone();
                self.converted(&name, from, ty)
            },
        )
    }

    pub(super) fn operand_or_constant(&mut self, ty: Scalar) -> String {
        if self.random.u8(..3) == 0 { self.constant(ty) } else { self.operand(ty) }
    }

    /// Of the kind that vectors can compute.
    pub(super) fn plain_value(&mut self, ty: Scalar) -> String {
        let (syntax, left, right) = (self.context.syntax, self.operand(ty), self.operand_or_constant(ty));
        if self.random.u8(..4) == 0 {
            left
        } else if ty.is_float() {
            let both = syntax.arithmetic(ty, &left, self.pick(&["+", "-"]), &right);
            syntax.arithmetic(ty, &both, "*", &syntax.convert(ty, "0.375"))
        } else {
            syntax.arithmetic(ty, &left, self.pick(&["+", "-", "*", "&", "|", "^"]), &right)
        }
    }

    pub(super) fn value(&mut self, ty: Scalar, depth: u32) -> String {
        let syntax = self.context.syntax;
        let Some(less) = depth.checked_sub(1) else { return self.operand(ty) };
        match self.random.u8(..10) {
            0 | 1 if let Some((function, _)) = self.routine(Some(ty)) => {
                format!("{function}({}, {})", self.value(ty, less), self.operand_or_constant(ty))
            }
            _ if ty.is_float() => self.plain_value(ty),
            2 => {
                let from = self.pick(&INTEGERS);
                syntax.convert(ty, &self.value(from, less))
            }
            3 => {
                let (left, operator) = (self.value(ty, less), self.pick(&["/", "%", "<<", ">>", "&"]));
                syntax.arithmetic(ty, &left, operator, &self.random.u8(1..9).to_string())
            }
            4 => {
                let divisor = syntax.arithmetic(ty, &self.operand(ty), "&", "15");
                let divisor = syntax.arithmetic(ty, &divisor, "+", "1");
                syntax.arithmetic(ty, &self.value(ty, less), self.pick(&["/", "%"]), &divisor)
            }
            5 | 6 => {
                let (left, right) = (self.value(ty, less), self.value(ty, less));
                syntax.arithmetic(ty, &left, self.pick(&["+", "-", "*", "^"]), &right)
            }
            _ => self.plain_value(ty),
        }
    }

    /// Faults if `natural`, an `I32` that is not negative, is `bad`.
    pub(super) fn quotient(&self, natural: &str) -> String {
        let syntax = self.context.syntax;
        syntax.arithmetic(I32, "1000", "/", &syntax.arithmetic(I32, natural, "-", "bad"))
    }

    pub(super) fn test(&mut self, ty: Scalar, depth: u32) -> String {
        let syntax = self.context.syntax;
        if depth > 0 && self.random.u8(..4) == 0 {
            let (left, right) = (self.test(ty, 0), self.test(I32, 0));
            return syntax.compare(&left, self.pick(&["&&", "||"]), &right);
        }
        if depth > 0 && self.random.u8(..4) == 0 {
            return syntax.compare(&format!("holds({})", self.operand(I32)), "!=", "0");
        }
        let (left, right) = (self.value(ty, depth), self.operand_or_constant(ty));
        syntax.compare(&left, self.pick(&["<", "<=", ">", ">=", "==", "!="]), &right)
    }

    /// An assignable variable or element, and its type.
    fn target(&mut self) -> (String, Scalar) {
        let assignable: Vec<_> = self.variables.iter().filter(|variable| variable.2).collect();
        let (name, ty, _) = self.random.choice(assignable).unwrap().clone();
        (self.element(ty).filter(|_| self.random.bool()).unwrap_or(name), ty)
    }

    pub(super) fn statements(&mut self, depth: u32) -> String {
        self.several(2, "", |g| g.statement(depth))
    }

    pub(super) fn statement(&mut self, depth: u32) -> String {
        let (syntax, (target, ty), less) = (self.context.syntax, self.target(), depth.saturating_sub(1));
        match self.random.u8(..if depth == 0 { 3 } else { 10 }) {
            0 if let Some(nested) = self.random.choice(self.context.nested.clone()) => {
                let (result, value) = (self.local(Type::Scalar(I32)), self.value(I32, 1));
                syntax.assign(&result, &format!("{nested}({value})"))
                    + &syntax.assign(&target, &self.converted(&result, I32, ty))
            }
            3 | 4 => {
                let (test, then) = (self.test(ty, 1), self.statements(less));
                let otherwise = if self.random.bool() { self.statement(less) } else { String::new() };
                syntax.choose(&test, &then, &otherwise)
            }
            5 => {
                let arms: Vec<String> = (0..self.random.u8(2..6)).map(|_| self.statement(0)).collect();
                syntax.switch(&syntax.arithmetic(I32, &self.value(I32, 1), "&", "7"), &arms)
            }
            6 => {
                let is_in_loop = !self.context.positions.is_empty();
                let leave = if is_in_loop && self.random.bool() {
                    "break;\n".to_owned()
                } else {
                    syntax.jump_to_end()
                };
                let low_bits = syntax.arithmetic(I32, &self.value(I32, 1), "&", "15");
                syntax.choose(&syntax.compare(&low_bits, "==", "5"), &leave, "")
            }
            7 => {
                let natural = syntax.arithmetic(I32, &self.operand(I32), "&", "31");
                syntax.assign(&target, &self.converted(&self.quotient(&natural), I32, ty))
            }
            _ => syntax.assign(&target, &self.value(ty, 2)),
        }
    }
}
