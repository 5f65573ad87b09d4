//! Sets within 0..255, worked on in line as four 64-bit words. A whole formula is computed word by word, so
//! it needs no set for its steps.

use uplevel_hir::{BinaryOp, Comparison, ExprId, ExprKind, TypeId, UnaryOp};

use super::integers::is_within;
use super::sets::{BYTE_VALUES, FEW_MEMBERS, SetType, constant_members};
use super::types::Kind;
use super::value::{Form, Member, Value};
use super::{Checked, Checker};
use crate::syntax::Operator;

/// `None` stands for zero.
type Word = Option<ExprId>;
type Words = [Word; 4];

impl Checker<'_> {
    pub(super) fn combined_words(&mut self, operator: Operator, left: ExprId, right: ExprId) -> ExprId {
        match operator {
            Operator::Add => self.binary(BinaryOp::BitOr, left, right),
            Operator::Multiply => self.binary(BinaryOp::BitAnd, left, right),
            Operator::SymmetricDifference => self.binary(BinaryOp::BitXor, left, right),
            _ => {
                let others = self.unary(UnaryOp::Complement, right);
                self.binary(BinaryOp::BitAnd, left, others)
            }
        }
    }

    fn combined_rows(&mut self, operator: Operator, left: Words, right: Words) -> Words {
        std::array::from_fn(|at| match (left[at], right[at], operator) {
            (Some(left), Some(right), _) => Some(self.combined_words(operator, left, right)),
            (_, _, Operator::Multiply) | (None, _, Operator::Subtract) => None,
            (left, right, _) => left.or(right),
        })
    }

    /// The words of `value` as a set of type `ty`. All that has an effect goes into `items`, so a word that is
    /// not needed can be left out.
    fn words_of(
        &mut self,
        value: Value,
        ty: TypeId,
        is_checked: bool,
        items: &mut Vec<ExprId>,
    ) -> Checked<Words> {
        let (qword, source, target) = (self.basic.qword, self.set_facts(&value)?, self.set_of(ty));
        let is_safe = !is_checked || is_within(source.values, target.values);
        match value.form {
            Form::Combined(first, steps) if is_safe || is_union(&steps) => {
                let mut words = self.words_of(*first, ty, !is_safe, items)?;
                for (operator, operand) in steps {
                    let others = self.words_of(operand, ty, !is_safe, items)?;
                    words = self.combined_rows(operator, words, others);
                }
                Ok(words)
            }
            Form::Members(members) if is_short_list(&members, target, is_checked) => {
                let (bytes, computed) = constant_members(members, target, is_checked);
                let mut words: Words = std::array::from_fn(|at| {
                    let bits = u64::from_le_bytes(bytes.as_chunks().0[at]);
                    (bits != 0).then(|| self.literal(bits.into(), qword))
                });
                for member in computed {
                    let position = self.held_member(member.first, target, is_checked, items);
                    let bits = std::array::from_fn(|at| Some(self.bit_in_word(position, at as i128, qword)));
                    words = self.combined_rows(Operator::Add, words, bits);
                }
                Ok(words)
            }
            Form::Variable(_) | Form::Computed(_) if is_safe && source.is_scalar() => {
                let low = self.emit_as(value, qword);
                Ok([Some(self.hold(low, items)), None, None, None])
            }
            _ => {
                let set = self.stored_set(value, ty, is_checked)?;
                let (set, row) = (self.hold_place(set, items), self.row_of_words());
                Ok(std::array::from_fn(|at| {
                    let (set, index) = (self.again(set), self.literal(at as i128, self.basic.longint));
                    let array = self.reinterpret(set, row);
                    Some(self.node(ExprKind::Element { array, index, checked: false }, qword))
                }))
            }
        }
    }

    fn row_of_words(&mut self) -> TypeId {
        if let Some(row) = self.row_of_words {
            return row;
        }
        let index = self.subrange_type(self.basic.integer, 0, 3);
        let row = self.array_type(index, self.basic.qword, false);
        self.observe(row);
        *self.row_of_words.insert(row)
    }

    /// A member as a `qword`, so that one below zero is as far outside the set as one above it.
    pub(super) fn held_member(
        &mut self,
        member: Value,
        set: SetType,
        is_checked: bool,
        items: &mut Vec<ExprId>,
    ) -> ExprId {
        let member = self.emit(member);
        let member = if is_checked { self.within(member, set.values) } else { member };
        let member = self.convert(member, self.basic.qword);
        self.hold(member, items)
    }

    /// What a held member adds to the word with this index, among words of type `ty`.
    pub(super) fn bit_in_word(&mut self, member: ExprId, index: i128, ty: TypeId) -> ExprId {
        let (tested, bits) = (self.again(member), 8 * self.facts(ty).bytes);
        let word = self.binary_with(BinaryOp::ShiftRight, tested, bits.ilog2().into());
        let is_here = self.compare_with(Comparison::Equal, word, index);
        let (is_here, member) = (self.convert(is_here, ty), self.again(member));
        let position = self.convert(member, ty);
        self.binary(BinaryOp::ShiftLeft, is_here, position)
    }

    /// Stores a set in a place that can be repeated. Each word depends only on the same word of any operand.
    fn store_words(&mut self, target: ExprId, words: Words, items: &mut Vec<ExprId>) {
        let (qword, row) = (self.basic.qword, self.row_of_words());
        for (word, at) in words.into_iter().zip(0..) {
            let (set, index) = (self.again(target), self.literal(at, self.basic.longint));
            let array = self.reinterpret(set, row);
            let place = self.node(ExprKind::Element { array, index, checked: false }, qword);
            let word = word.unwrap_or_else(|| self.literal(0, qword));
            items.push(self.store(place, word));
        }
    }

    pub(super) fn set_by_words(&mut self, value: Value, ty: TypeId, is_checked: bool) -> Checked<ExprId> {
        let (result, mut items) = (self.scratch(ty), Vec::new());
        let words = self.words_of(value, ty, is_checked, &mut items)?;
        self.store_words(result, words, &mut items);
        Ok(self.place_after(items, result))
    }

    /// Assigns a formula to a set within 0..255.
    pub(super) fn store_set(&mut self, target: ExprId, value: Value) -> Checked<ExprId> {
        let (ty, is_checked, mut items) = (self.type_of(target), self.switches().range_checks, Vec::new());
        let change = self.change_of_one_member(target, &value);
        let target = self.hold_place(target, &mut items);
        if let Some((operator, member)) = change {
            let is_checked = is_checked && operator == Operator::Add;
            let member = self.held_member(member, self.set_of(ty), is_checked, &mut items);
            items.push(self.change_bit(target, operator, member));
        } else {
            let words = self.words_of(value, ty, is_checked, &mut items)?;
            self.store_words(target, words, &mut items);
        }
        Ok(self.sequence(items))
    }

    /// The operator and member of `target + [member]` and its like.
    fn change_of_one_member(&self, target: ExprId, value: &Value) -> Option<(Operator, Value)> {
        let Form::Combined(first, steps) = &value.form else { return None };
        let [(operator @ (Operator::Add | Operator::Subtract), Value { form: Form::Members(members), .. })] =
            &steps[..]
        else {
            return None;
        };
        let [Member { first: member, last: None }] = &members[..] else { return None };
        self.is_value_of(first, target).then(|| (*operator, member.clone()))
    }

    fn change_bit(&mut self, set: ExprId, operator: Operator, member: ExprId) -> ExprId {
        let (qword, row) = (self.basic.qword, self.row_of_words());
        let [tested, position] = [member; 2].map(|held| self.again(held));
        let (array, index) =
            (self.reinterpret(set, row), self.binary_with(BinaryOp::ShiftRight, position, 6));
        let target = self.node(ExprKind::Element { array, index, checked: false }, qword);
        let (previous, one) = (self.node(ExprKind::Previous, qword), self.literal(1, qword));
        let bit = self.binary(BinaryOp::ShiftLeft, one, member);
        let value = self.combined_words(operator, previous, bit);
        let change = self.action(ExprKind::Update { target, value });
        let has_bit = self.compare_with(Comparison::LessOrEqual, tested, BYTE_VALUES.1);
        self.when(has_bit, change)
    }

    pub(super) fn compare_by_words(
        &mut self,
        comparison: Comparison,
        sides: [Value; 2],
        ty: TypeId,
    ) -> Checked<ExprId> {
        let ([left, right], mut items) = (sides, Vec::new());
        let (left, right) =
            (self.words_of(left, ty, false, &mut items)?, self.words_of(right, ty, false, &mut items)?);
        let strays = match comparison {
            Comparison::LessOrEqual => self.combined_rows(Operator::Subtract, left, right),
            Comparison::GreaterOrEqual => self.combined_rows(Operator::Subtract, right, left),
            _ => self.combined_rows(Operator::SymmetricDifference, left, right),
        };
        let strays = strays.into_iter().flatten().reduce(|all, word| self.binary(BinaryOp::BitOr, all, word));
        let strays = strays.unwrap_or_else(|| self.literal(0, self.basic.qword));
        let test = if comparison == Comparison::NotEqual { comparison } else { Comparison::Equal };
        let test = self.compare_with(test, strays, 0);
        Ok(self.after(items, test))
    }

    pub(super) fn has_four_words(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), Kind::Set(set) if set.frame() == BYTE_VALUES)
    }
}

pub(super) fn is_union(steps: &[(Operator, Value)]) -> bool {
    steps.iter().all(|step| step.0 == Operator::Add)
}

/// Whether all but a few single members are constants of the set.
fn is_short_list(members: &[Member], set: SetType, is_checked: bool) -> bool {
    let mut computed = members.iter().filter(|member| set.constant_bits(member, is_checked).is_none());
    computed.clone().count() <= FEW_MEMBERS && computed.all(|member| member.last.is_none())
}
