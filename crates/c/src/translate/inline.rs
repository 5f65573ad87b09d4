//! Library functions that are cheaper to do on the spot than to call. Each gives what its primitive would.

use uplevel_hir::{self as hir, BinaryOp, Comparison, ExprKind as Node, TypeId, TypeKind, UnaryOp, View};

use super::Translator;
use crate::library::Inline;
use crate::types::Type;

const LONGEST_COPY_BYTES: i64 = 64;
const LETTERS: i64 = 26;

impl Translator<'_> {
    /// `None` if these arguments need the call after all.
    pub(super) fn inline(
        &mut self,
        inline: Inline,
        arguments: &[hir::ExprId],
        result: TypeId,
    ) -> Option<hir::ExprId> {
        let mut items = Vec::new();
        let value = match inline {
            Inline::Operator(op) => self.node(Node::Unary { op, operand: arguments[0] }, result),
            Inline::Absolute => {
                let number = self.keep(arguments[0], &mut items);
                let [left, operand, same] = [number; 3].map(|number| self.read(number));
                let right = self.zero(result);
                let condition = self.node(Node::Compare { op: Comparison::Less, left, right }, result);
                let then = self.node(Node::Unary { op: UnaryOp::Negate, operand }, result);
                self.node(Node::If { condition, then, otherwise: Some(same) }, result)
            }
            Inline::Class { bit, ranges } => {
                let (character, mut is_member) = (self.keep(arguments[0], &mut items), self.zero(result));
                for &(first, last) in ranges {
                    let is_within = self.is_within(character, first.into(), last.into());
                    is_member = self.binary(BinaryOp::BitOr, is_member, is_within);
                }
                self.with_constant(BinaryOp::ShiftLeft, is_member, bit.into())
            }
            Inline::Recase { from, to } => {
                let (character, from) = (self.keep(arguments[0], &mut items), i64::from(from));
                // glibc takes a negative `char` as the same byte, but leaves `EOF` alone.
                let moves = [(from, from + LETTERS - 1, i64::from(to) - from), (-128, -2, 256)];
                moves.into_iter().fold(self.read(character), |sum, (first, last, distance)| {
                    let is_within = self.is_within(character, first, last);
                    let step = self.with_constant(BinaryOp::Multiply, is_within, distance as u64);
                    self.binary(BinaryOp::Add, sum, step)
                })
            }
            Inline::Copy | Inline::Fill => {
                let length = self
                    .known_integer(arguments[2])
                    .filter(|length| (1..=LONGEST_COPY_BYTES).contains(length))?;
                let bytes = self.byte_array(length as u64);
                let source = if let Inline::Fill = inline {
                    let byte = self.known_integer(arguments[1])? as u8;
                    self.node(Node::Bytes(vec![byte; length as usize]), bytes)
                } else {
                    let from = self.keep(arguments[1], &mut items);
                    self.pointed_to(from, bytes)
                };
                let to = self.keep(arguments[0], &mut items);
                let target = self.pointed_to(to, bytes);
                items.push(self.store(target, source));
                self.read(to)
            }
        };
        Some(self.after(items, value))
    }

    /// 1 or 0, for a variable of type `int`.
    fn is_within(&mut self, variable: hir::VariableId, first: i64, last: i64) -> hir::ExprId {
        let value = self.read(variable);
        let distance = self.with_constant(BinaryOp::Subtract, value, first as u64);
        let (left, right) =
            (self.convert(distance, Type::UNSIGNED), self.integer(last - first, Type::UNSIGNED));
        self.node(Node::Compare { op: Comparison::LessOrEqual, left, right }, self.type_of(value))
    }

    fn pointed_to(&mut self, pointer: hir::VariableId, ty: TypeId) -> hir::ExprId {
        let (pointer, typed) =
            (self.read(pointer), self.new_type("address", TypeKind::Pointer(ty), View::Parts));
        let pointer = self.convert_to(pointer, typed);
        self.node(Node::Dereference { pointer, checked: false }, ty)
    }

    /// Only for numbers so small that no conversion changes them.
    fn known_integer(&self, expr: hir::ExprId) -> Option<i64> {
        match self.out.exprs[expr].kind {
            Node::Integer(value @ 0..=127) => Some(value),
            Node::Convert(from) => self.known_integer(from),
            _ => None,
        }
    }
}
