//! Constant expressions (C17 6.6).

use std::cmp::Ordering;

use uplevel_hir::{BinaryOp, Comparison, UnaryOp};

use crate::tree::{ExprId, ExprKind, Piece, Tree};
use crate::types::{CONST, Type};

#[derive(Clone, Copy)]
pub(crate) enum Constant {
    /// Also a pointer that was made from a number.
    Integer(i64),
    Float(f64),
    /// Of a function or in static storage: fixed for the whole run, but not known until it starts.
    Address,
}

impl Constant {
    fn is_true(self) -> bool {
        match self {
            Constant::Integer(value) => value != 0,
            Constant::Float(value) => value != 0.0,
            Constant::Address => true,
        }
    }

    fn truth(holds: bool) -> Constant {
        Constant::Integer(i64::from(holds))
    }
}

/// In 64 bits. `None` for a division by zero.
pub(crate) fn integer_operation(op: BinaryOp, left: i64, right: i64, is_signed: bool) -> Option<i64> {
    Some(match op {
        BinaryOp::Add => left.wrapping_add(right),
        BinaryOp::Subtract => left.wrapping_sub(right),
        BinaryOp::Multiply => left.wrapping_mul(right),
        BinaryOp::Divide | BinaryOp::Remainder if right == 0 => return None,
        BinaryOp::Divide if is_signed => left.wrapping_div(right),
        BinaryOp::Divide => (left as u64 / right as u64) as i64,
        BinaryOp::Remainder if is_signed => left.wrapping_rem(right),
        BinaryOp::Remainder => (left as u64 % right as u64) as i64,
        BinaryOp::BitAnd => left & right,
        BinaryOp::BitOr => left | right,
        BinaryOp::BitXor => left ^ right,
        BinaryOp::ShiftLeft => left.wrapping_shl(right as u32),
        BinaryOp::ShiftRight if is_signed => left.wrapping_shr(right as u32),
        BinaryOp::ShiftRight => (left as u64).wrapping_shr(right as u32) as i64,
    })
}

pub(crate) fn compare_integers(op: Comparison, left: i64, right: i64, is_signed: bool) -> bool {
    holds(op, Some(if is_signed { left.cmp(&right) } else { (left as u64).cmp(&(right as u64)) }))
}

fn holds(op: Comparison, order: Option<Ordering>) -> bool {
    match op {
        Comparison::Equal => order == Some(Ordering::Equal),
        Comparison::NotEqual => order != Some(Ordering::Equal),
        Comparison::Less => order == Some(Ordering::Less),
        Comparison::LessOrEqual => order.is_some_and(Ordering::is_le),
        Comparison::Greater => order == Some(Ordering::Greater),
        Comparison::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
    }
}

struct Evaluator<'a> {
    tree: &'a Tree,
    /// gcc lets the initialiser of a static object use the value of a `const` one.
    reads_const_objects: bool,
}

impl Tree {
    pub(crate) fn constant(&self, expr: ExprId) -> Option<Constant> {
        Evaluator { tree: self, reads_const_objects: false }.value(expr)
    }

    pub(crate) fn static_constant(&self, expr: ExprId) -> Option<Constant> {
        Evaluator { tree: self, reads_const_objects: true }.value(expr)
    }

    pub(crate) fn integer_constant(&self, expr: ExprId) -> Option<i64> {
        match self.constant(expr)? {
            Constant::Integer(value) if self.types.is_integer(self[expr].ty) => Some(value),
            _ => None,
        }
    }

    /// The value that a scalar has as one of type `to`.
    pub(crate) fn convert_constant(&self, value: Constant, from: Type, to: Type) -> Option<Constant> {
        let is_signed = |ty: Type| self.types.integer(ty).is_some_and(|integer| integer.is_signed);
        let bits = match value {
            _ if !self.types.is_scalar(to) => return None,
            _ if to.is(Type::BOOL) => return Some(Constant::truth(value.is_true())),
            Constant::Address => return (self.types.size(to) == Some(8)).then_some(value),
            Constant::Integer(bits) if self.types.is_float(to) => {
                let exact = if is_signed(from) { i128::from(bits) } else { i128::from(bits as u64) };
                return Some(Constant::Float(if to.is(Type::FLOAT) {
                    f64::from(exact as f32)
                } else {
                    exact as f64
                }));
            }
            Constant::Float(value) if to.is(Type::FLOAT) => {
                return Some(Constant::Float(f64::from(value as f32)));
            }
            Constant::Float(_) if self.types.is_float(to) => return Some(value),
            Constant::Float(value) => {
                // gcc takes the nearest value that the type has.
                let width = 8 * self.types.size(to)? as u32 - u32::from(is_signed(to));
                let least = if is_signed(to) { -1 << width } else { 0 };
                (value as i128).clamp(least, (1 << width) - 1) as i64
            }
            Constant::Integer(bits) => bits,
        };
        Some(Constant::Integer(self.types.integer(to).map_or(bits, |integer| integer.wrap(bits))))
    }
}

impl Evaluator<'_> {
    fn value(&self, id: ExprId) -> Option<Constant> {
        use Constant::{Address, Float, Integer};
        let (tree, ty) = (self.tree, self.tree[id].ty);
        let is_signed = |ty: Type| tree.types.integer(ty).is_some_and(|integer| integer.is_signed);
        let exact = match tree[id].kind {
            ExprKind::Integer(value) => return Some(Integer(value)),
            ExprKind::Float(value) => return Some(Float(value)),
            ExprKind::Convert(from) => return tree.convert_constant(self.value(from)?, tree[from].ty, ty),
            ExprKind::AddressOf(place) => self.address(place)?,
            ExprKind::Object(object) if self.reads_const_objects && ty.qualifiers == CONST => {
                let [Piece { value: Some(value), .. }] = tree.objects[object].initial.as_ref()?.pieces[..]
                else {
                    return None;
                };
                tree.constant(value)?
            }
            ExprKind::Unary(op, operand) => match (op, self.value(operand)?) {
                (UnaryOp::Not, value) => Constant::truth(!value.is_true()),
                (UnaryOp::Negate, Integer(value)) => Integer(value.wrapping_neg()),
                (UnaryOp::Negate, Float(value)) => Float(-value),
                (UnaryOp::Complement, Integer(value)) => Integer(!value),
                _ => return None,
            },
            ExprKind::Arithmetic(op, left, right) => match (op, self.value(left)?, self.value(right)?) {
                (_, Integer(left), Integer(right)) => {
                    Integer(integer_operation(op, left, right, is_signed(ty))?)
                }
                (BinaryOp::Add, Float(left), Float(right)) => Float(left + right),
                (BinaryOp::Subtract, Float(left), Float(right)) => Float(left - right),
                (BinaryOp::Multiply, Float(left), Float(right)) => Float(left * right),
                // `NAN` is made so, and processors differ in its sign.
                (BinaryOp::Divide, Float(0.0), Float(0.0)) => Float(f64::NAN.copysign(-1.0)),
                (BinaryOp::Divide, Float(left), Float(right)) => Float(left / right),

                _ => return None,
            },
            ExprKind::Compare(op, left, right) => {
                Constant::truth(match (self.value(left)?, self.value(right)?) {
                    (Integer(a), Integer(b)) => compare_integers(op, a, b, is_signed(tree[left].ty)),
                    (Float(a), Float(b)) => holds(op, a.partial_cmp(&b)),
                    (Address, Integer(0)) => holds(op, Some(Ordering::Greater)),
                    _ => return None,
                })
            }
            ExprKind::And(a, b) => Constant::truth(self.value(a)?.is_true() && self.value(b)?.is_true()),
            ExprKind::Or(a, b) => Constant::truth(self.value(a)?.is_true() || self.value(b)?.is_true()),
            ExprKind::Conditional(condition, then, otherwise) => {
                self.value(if self.value(condition)?.is_true() { then } else { otherwise })?
            }
            ExprKind::Advance(pointer, count) => {
                self.advanced(self.value(pointer)?, count, tree.types.target(ty)?)?
            }
            _ => return None,
        };
        tree.convert_constant(exact, ty, ty)
    }

    fn address(&self, place: ExprId) -> Option<Constant> {
        let tree = self.tree;
        match tree[place].kind {
            ExprKind::String(_) | ExprKind::Function(_) => Some(Constant::Address),
            ExprKind::Object(object) => tree.objects[object].is_static.then_some(Constant::Address),
            ExprKind::Dereference(pointer) => self.value(pointer),
            ExprKind::Element(array, index) => self.advanced(self.address(array)?, index, tree[place].ty),
            ExprKind::Member(record, _) => {
                Some(displaced(self.address(record)?, tree.member(place)?.offset as i64))
            }
            _ => None,
        }
    }

    fn advanced(&self, start: Constant, count: ExprId, element: Type) -> Option<Constant> {
        let Constant::Integer(count) = self.value(count)? else { return None };
        let types = &self.tree.types;
        let stride = if types.has_variable_length(element) { return None } else { types.size(element) };
        Some(displaced(start, count.wrapping_mul(stride.unwrap_or(1) as i64)))
    }
}

fn displaced(start: Constant, bytes: i64) -> Constant {
    match start {
        Constant::Integer(start) => Constant::Integer(start.wrapping_add(bytes)),
        _ => start,
    }
}
