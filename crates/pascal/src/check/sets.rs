//! Sets (6.4.3.4, 6.7.2.4).
//!
//! A set is a row of 32-bit words. As in Free Pascal, a set within 0..31 has one, which is a scalar, and
//! a set within 0..255 has eight. Both are worked on in line, and any other by the runtime.
//!
//! A formula waits until the type that is wanted of it is known, and is computed only as wide as that.

use std::ops::Range;

use uplevel_hir::{
    BinaryOp, Comparison, ExprId, ExprKind, IntegerType, Reading, TypeId, TypeKind, UnaryOp, View,
};

use super::build::Operand;
use super::integers::{Interval, is_within};
use super::operators::holds;
use super::set_words::is_union;
use super::types::Kind;
use super::value::{Form, Member, Value};
use super::{Checked, Checker};
use crate::syntax::Operator;

const MOST_MEMBERS: i128 = 1 << 16;
/// A list of up to this many members is worked on member by member.
pub(super) const FEW_MEMBERS: usize = 4;
pub(super) const BYTE_VALUES: Interval = (0, 255);
const NO_VALUES: Interval = (i128::MAX, i128::MIN);

#[derive(Clone, Copy, PartialEq)]
pub(super) struct SetType {
    /// The host type of the members.
    pub(super) host: TypeId,
    /// The values that may be members.
    pub(super) values: Interval,
    /// `None` for what a constructor gives, which goes with either.
    packed: Option<bool>,
}

impl SetType {
    /// The values that have a bit.
    pub(super) fn frame(self) -> Interval {
        match self.values {
            values if is_within(values, (0, 31)) => (0, 31),
            values if is_within(values, BYTE_VALUES) => BYTE_VALUES,
            (low, high) => (low.div_euclid(32) * 32, high.div_euclid(32) * 32 + 31),
        }
    }

    fn words(self) -> u64 {
        ((self.frame().1 - self.frame().0 + 1) / 32) as u64
    }

    pub(super) fn is_scalar(self) -> bool {
        self.frame() == (0, 31)
    }

    /// The bits of a member that is constant and can be held.
    pub(super) fn constant_bits(self, member: &Member, is_checked: bool) -> Option<Range<usize>> {
        let ((first, last), low) = (constant_range(member)?, self.frame().0);
        if last < first {
            return Some(0..0);
        }
        is_within((first, last), if is_checked { self.values } else { self.frame() })
            .then(|| (first - low) as usize..(last - low) as usize + 1)
    }

    /// The first value that has a bit, and below that the number of bytes.
    fn operand(self) -> Operand {
        Operand::Number((self.frame().0 as i64) << 32 | (4 * self.words()) as i64)
    }
}

fn hull(one: Interval, other: Interval) -> Interval {
    (one.0.min(other.0), one.1.max(other.1))
}

fn constant_range(member: &Member) -> Option<Interval> {
    let first = member.first.ordinal()?;
    Some((first, member.last.as_ref().map_or(Some(first), Value::ordinal)?))
}

/// The bytes of a set with the members that are constant, and the other members.
pub(super) fn constant_members(
    mut members: Vec<Member>,
    set: SetType,
    is_checked: bool,
) -> (Vec<u8>, Vec<Member>) {
    let mut bytes = vec![0u8; 4 * set.words() as usize];
    members.retain(|member| {
        let Some(bits) = set.constant_bits(member, is_checked) else { return true };
        bits.for_each(|bit| bytes[bit / 8] |= 1 << (bit % 8));
        false
    });
    (bytes, members)
}

impl Checker<'_> {
    pub(super) fn set_of(&self, ty: TypeId) -> SetType {
        let Kind::Set(set) = self.kind(ty) else { unreachable!("only sets are made here") };
        set
    }

    pub(super) fn is_set(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), Kind::Set(_) | Kind::List)
    }

    pub(super) fn declared_set_type(&mut self, member: TypeId, packed: bool) -> Checked<TypeId> {
        let host = self.host(member).expect("members are ordinal");
        let set = SetType { host, values: self.bounds(member), packed: Some(packed && self.iso) };
        self.set_type(
            &format!("{}set of {}", if packed { "packed " } else { "" }, self.type_name(member)),
            set,
        )
    }

    fn set_type(&mut self, name: &str, set: SetType) -> Checked<TypeId> {
        let (low, high) = set.frame();
        if high - low >= MOST_MEMBERS || !is_within((low, high), self.bounds(self.basic.longint)) {
            let message = format!("a set can range over at most {MOST_MEMBERS} values");
            return Err(self.error_with_help(self.span, message, "use a subrange, such as `set of 0..255`"));
        }
        let held = match set.is_scalar() {
            true => TypeKind::Integer(IntegerType { bytes: 4, signed: false, reading: Reading::Number }),
            false => TypeKind::Array { element: self.basic.cardinal, low: 0, length: set.words() },
        };
        let ty = self.new_type(name, Kind::Set(set), held);
        self.program.types[ty].view = View::Set { member: set.host, low: low as i64 };
        self.observe(ty);
        Ok(ty)
    }

    /// What a set or a list can hold. An empty list has the unit type as its host.
    pub(super) fn set_facts(&mut self, value: &Value) -> Checked<SetType> {
        let members = match (&value.form, self.kind(value.ty)) {
            (_, Kind::Set(set)) => return Ok(set),
            (Form::Members(members), _) => members,
            _ => return Err(self.wrong_value(value, "a set")),
        };
        let mut set = SetType { host: TypeId::UNIT, values: NO_VALUES, packed: None };
        for member in members {
            for part in [&member.first].into_iter().chain(&member.last) {
                match self.host(part.ty) {
                    None => return Err(self.wrong_value(part, "an ordinal value")),
                    Some(host) if set.host == TypeId::UNIT || set.host == host => set.host = host,
                    Some(_) => return Err(self.mismatch(part, set.host)),
                }
                let values = match (part.ordinal(), self.bounds(part.ty)) {
                    _ if constant_range(member).is_some_and(|(first, last)| last < first) => NO_VALUES,
                    (Some(known), _) => (known, known),
                    (None, (low, high)) if high - low < 4096 => (low, high),
                    _ => BYTE_VALUES,
                };
                set.values = hull(set.values, values);
            }
        }
        Ok(set)
    }

    pub(super) fn fits_set(&self, value: &Value, target: SetType) -> bool {
        match (&value.form, self.kind(value.ty)) {
            (_, Kind::Set(set)) => are_compatible(set, target),
            (Form::Members(members), _) => {
                members.iter().all(|member| self.host(member.first.ty) == Some(target.host))
            }
            _ => false,
        }
    }

    /// With range checks on, a member that `to` cannot hold is a fault; otherwise it is dropped.
    pub(super) fn set_as(&mut self, value: Value, to: TypeId) -> Checked<ExprId> {
        let is_checked = self.switches().range_checks;
        self.converted_set(value, to, is_checked)
    }

    pub(super) fn converted_set(&mut self, value: Value, to: TypeId, is_checked: bool) -> Checked<ExprId> {
        let (source, target) = (self.set_facts(&value)?, self.set_of(to));
        let is_safe = !is_checked || is_within(source.values, target.values);
        match value.form {
            Form::Combined(first, steps)
                if !self.has_four_words(to)
                    && (to == value.ty || target.is_scalar())
                    && (is_safe || is_union(&steps)) =>
            {
                let first = self.converted_set(*first, to, !is_safe)?;
                steps.into_iter().try_fold(first, |left, (operator, right)| {
                    let right = self.converted_set(right, to, !is_safe)?;
                    Ok(self.combined_sets(operator, left, right, to))
                })
            }
            Form::Combined(..) | Form::Members(_) if self.has_four_words(to) && !value.is_constant() => {
                self.set_by_words(value, to, is_checked)
            }
            Form::Variable(_) | Form::Computed(_) if self.has_four_words(to) && source.is_scalar() => {
                self.set_by_words(value, to, is_checked)
            }
            _ => self.stored_set(value, to, is_checked),
        }
    }

    fn combined_sets(&mut self, operator: Operator, left: ExprId, right: ExprId, ty: TypeId) -> ExprId {
        let primitive = match operator {
            _ if self.set_of(ty).is_scalar() => return self.combined_words(operator, left, right),
            Operator::Add => "pascal.set_union",
            Operator::Multiply => "pascal.set_intersection",
            Operator::SymmetricDifference => "pascal.set_symmetric_difference",
            _ => "pascal.set_difference",
        };
        self.set_from(
            primitive,
            ty,
            &[Operand::Place(left), Operand::Place(right), self.set_of(ty).operand()],
        )
    }

    /// Makes the value whole, as its own type has it, before converting it.
    pub(super) fn stored_set(&mut self, value: Value, to: TypeId, is_checked: bool) -> Checked<ExprId> {
        let (source, target) = (self.set_facts(&value)?, self.set_of(to));
        if let Form::Members(members) = value.form {
            return Ok(self.constructed(members, to, target, is_checked));
        }
        let is_checked = is_checked && !is_within(source.values, target.values);
        let expr = self.emit(value);
        if source.frame() == target.frame() && !is_checked {
            return Ok(if target.is_scalar() { self.convert(expr, to) } else { self.reinterpret(expr, to) });
        } else if source.frame().0 == 0 && target.is_scalar() && !is_checked {
            let index = self.literal(0, self.basic.longint);
            let low =
                self.node(ExprKind::Element { array: expr, index, checked: false }, self.basic.cardinal);
            return Ok(self.convert(low, to));
        }
        let (low, high) = if is_checked { target.values } else { (i64::MIN.into(), i64::MAX.into()) };
        let bounds = [low, high].map(|bound| Operand::Number(bound as i64));
        let operands = [target.operand(), Operand::Place(expr), source.operand(), bounds[0], bounds[1]];
        Ok(self.set_from("pascal.set_convert", to, &operands))
    }

    /// The set that a primitive stores at its first operand.
    fn set_from(&mut self, primitive: &'static str, ty: TypeId, operands: &[Operand]) -> ExprId {
        let result = self.scratch(ty);
        let target = Operand::Place(self.again(result));
        let storing = self.perform(primitive, &[&[target], operands].concat());
        self.place_after(vec![storing], result)
    }

    fn constructed(&mut self, members: Vec<Member>, ty: TypeId, set: SetType, is_checked: bool) -> ExprId {
        let allowed = if is_checked { set.values } else { set.frame() };
        let (bytes, computed) = constant_members(members, set, is_checked);
        let mut result = match bytes[..] {
            [a, b, c, d] if set.is_scalar() => self.literal(u32::from_le_bytes([a, b, c, d]).into(), ty),
            _ => self.node(ExprKind::Bytes(bytes), ty),
        };
        if set.is_scalar() && computed.len() <= 32 && computed.iter().all(|member| member.last.is_none()) {
            for Member { first: member, .. } in computed {
                let bit = self.scalar_with(member, ty, is_checked);
                result = self.binary(BinaryOp::BitOr, result, bit);
            }
        } else if !computed.is_empty() {
            let gathered = self.scratch(ty);
            let target = self.again(gathered);
            let mut items = vec![self.store(target, result)];
            for member in computed {
                let first = self.emit(member.first);
                let first = self.hold(first, &mut items);
                let last = if let Some(last) = member.last { self.emit(last) } else { self.again(first) };
                let (low, high) = if is_checked { allowed } else { (i64::MIN.into(), i64::MAX.into()) };
                let target = Operand::Place(self.again(gathered));
                let bounds = [low, high].map(|bound| Operand::Number(bound as i64));
                let operands = [
                    target,
                    set.operand(),
                    Operand::Value(first),
                    Operand::Value(last),
                    bounds[0],
                    bounds[1],
                ];
                items.push(self.perform("pascal.set_include", &operands));
            }
            result = self.place_after(items, gathered);
        }
        result
    }

    /// The set of one word that has just this member.
    fn scalar_with(&mut self, member: Value, ty: TypeId, is_checked: bool) -> ExprId {
        let (set, mut items) = (self.set_of(ty), Vec::new());
        if !is_checked && !is_within(self.bounds(member.ty), set.frame()) {
            let member = self.held_member(member, set, false, &mut items);
            let bit = self.bit_in_word(member, 0, ty);
            return self.after(items, bit);
        }
        let position = self.emit(member);
        let position = if is_checked { self.within(position, set.values) } else { position };
        let (one, position) = (self.literal(1, ty), self.convert(position, ty));
        self.binary(BinaryOp::ShiftLeft, one, position)
    }

    /// A list as a set of its own type.
    pub(super) fn settled_set(&mut self, value: Value) -> Checked<Value> {
        let set = self.set_facts(&value)?;
        let host = if set.host == TypeId::UNIT { self.basic.integer } else { set.host };
        let ty = self.set_type("set", SetType { host, ..set })?;
        let expr = self.set_as(value, ty)?;
        Ok(self.value_of(Form::Computed(expr), ty))
    }

    pub(super) fn set_operation(&mut self, operator: Operator, left: Value, right: Value) -> Checked<Value> {
        let (one, other) = (self.set_facts(&left)?, self.set_facts(&right)?);
        let is_defined = match operator {
            Operator::Compare(comparison) => !matches!(comparison, Comparison::Less | Comparison::Greater),
            _ => matches!(
                operator,
                Operator::Add | Operator::Subtract | Operator::Multiply | Operator::SymmetricDifference
            ),
        };
        if !is_defined || !are_compatible(one, other) {
            return Err(self.wrong_operands(operator, &left, &right));
        }
        let host = [one.host, other.host]
            .into_iter()
            .find(|&host| host != TypeId::UNIT)
            .unwrap_or(self.basic.integer);
        let whole =
            SetType { host, values: hull(one.values, other.values), packed: one.packed.or(other.packed) };
        let ty = self.set_type(&format!("set of {}", self.type_name(host)), whole)?;
        if let Some(folded) = self.folded_sets(operator, &left, &right, whole) {
            return Ok(folded);
        }
        let (left, right) = (self.checked_list(left, whole), self.checked_list(right, whole));
        let Operator::Compare(comparison) = operator else {
            // A list that is not constant may hold more than its facts say.
            let is_bounded = |value: &Value| value.ty != self.basic.list || value.is_constant();
            let values = match operator {
                Operator::Subtract if is_bounded(&left) => one.values,
                Operator::Multiply if is_bounded(&left) && is_within(one.values, other.values) => one.values,
                Operator::Multiply if is_bounded(&right) && is_within(other.values, one.values) => {
                    other.values
                }
                _ => whole.values,
            };
            return self.formula(operator, left, right, ty, values);
        };
        let result = if self.has_four_words(ty) {
            self.compare_by_words(comparison, [left, right], ty)?
        } else {
            let (left, right) = (self.converted_set(left, ty, false)?, self.converted_set(right, ty, false)?);
            self.compare_sets(comparison, left, right, whole)
        };
        Ok(self.computed(result))
    }

    /// The result has a type like `whole`, with only these values.
    fn formula(
        &mut self,
        operator: Operator,
        left: Value,
        right: Value,
        whole: TypeId,
        values: Interval,
    ) -> Checked<Value> {
        let ty = match self.set_of(whole) {
            set if set.values == values => whole,
            set => {
                self.set_type(&format!("set of {}", self.type_name(set.host)), SetType { values, ..set })?
            }
        };
        let (first, mut steps) = match left.form {
            Form::Combined(first, steps) => (first, steps),
            _ => (Box::new(left), Vec::new()),
        };
        steps.push((operator, right));
        Ok(self.value_of(Form::Combined(first, steps), ty))
    }

    /// With range checks on, a member that an operation cannot hold is a fault, however narrowly that is
    /// then computed.
    fn checked_list(&mut self, mut value: Value, whole: SetType) -> Value {
        if let Form::Members(members) = &mut value.form
            && self.switches().range_checks
        {
            if members.iter().any(|member| member.last.is_some() && constant_range(member).is_none()) {
                let ty = self.set_type("set", whole).expect("the operation has this type");
                let set = self.constructed(std::mem::take(members), ty, whole, true);
                return Value { span: value.span, ..self.value_of(Form::Computed(set), ty) };
            }
            for Member { first, .. } in members.iter_mut().filter(|member| !member.first.is_constant()) {
                let member = self.emit(first.clone());
                let member = self.at(first.span, |this| this.within(member, whole.values));
                first.form = Form::Computed(self.convert(member, first.ty));
            }
        }
        value
    }

    fn folded_sets(&self, operator: Operator, left: &Value, right: &Value, whole: SetType) -> Option<Value> {
        let (low, high) = whole.frame();
        let bits = |value: &Value| {
            let Form::Members(members) = &value.form else { return None };
            let mut bits = vec![false; (high - low + 1) as usize];
            for member in members {
                let (first, last) = constant_range(member)?;
                (first..=last).for_each(|value| bits[(value - low) as usize] = true);
            }
            Some(bits)
        };
        let pairs = bits(left)?.into_iter().zip(bits(right)?);
        let keeps: fn(&(bool, bool)) -> bool = match operator {
            Operator::Add => |pair| pair.0 || pair.1,
            Operator::Multiply => |pair| pair.0 && pair.1,
            Operator::Subtract => |pair| pair.0 && !pair.1,
            Operator::Compare(Comparison::NotEqual) => {
                return Some(self.truth_constant(pairs.into_iter().any(|(a, b)| a != b)));
            }
            Operator::Compare(comparison) => {
                return Some(
                    self.truth_constant(pairs.into_iter().all(|(a, b)| holds(comparison, a.cmp(&b)))),
                );
            }
            _ => |pair| pair.0 != pair.1,
        };
        let values = pairs.zip(low..).filter(|(pair, _)| keeps(pair));
        let members =
            values.map(|(_, value)| Member { first: self.ordinal_value(value, whole.host), last: None });
        Some(self.value_of(Form::Members(members.collect()), self.basic.list))
    }

    fn compare_sets(&mut self, comparison: Comparison, left: ExprId, right: ExprId, set: SetType) -> ExprId {
        match (comparison, set.is_scalar()) {
            (Comparison::Equal | Comparison::NotEqual, _) => self.compare(comparison, left, right),
            (_, true) => {
                let (left, right) = match comparison {
                    Comparison::LessOrEqual => (left, self.unary(UnaryOp::Complement, right)),
                    _ => (self.unary(UnaryOp::Complement, left), right),
                };
                let strays = self.binary(BinaryOp::BitAnd, left, right);
                self.compare_with(Comparison::Equal, strays, 0)
            }
            _ => {
                let (part, whole) =
                    if comparison == Comparison::LessOrEqual { (left, right) } else { (right, left) };
                let operands = [Operand::Place(part), Operand::Place(whole), set.operand()];
                self.primitive("pascal.set_is_subset", &operands, self.basic.boolean)
            }
        }
    }

    /// `member in collection`
    pub(super) fn membership(&mut self, member: Value, collection: Value) -> Checked<Value> {
        let set = self.set_facts(&collection)?;
        if self.host(member.ty).is_none_or(|host| host != set.host && set.host != TypeId::UNIT) {
            return Err(self.wrong_operands(Operator::In, &member, &collection));
        }
        let is_tabled = collection.is_constant() && set.values.1.saturating_sub(set.values.0) < 1024;
        if let (Some(known), Form::Members(members), true) =
            (member.ordinal(), &collection.form, collection.is_constant())
        {
            let mut ranges = members.iter().filter_map(constant_range);
            return Ok(self.truth_constant(ranges.any(|range| is_within((known, known), range))));
        }
        let (member, mut items) = (self.emit(member), Vec::new());
        let member = self.hold(member, &mut items);
        let test = match collection.form {
            Form::Members(members) if members.len() <= FEW_MEMBERS || !is_tabled => {
                self.is_among(member, members)
            }
            Form::Members(_) => {
                let table = self.settled_set(collection)?;
                let table = self.emit(table);
                self.has_bit(table, set, member, &mut items)
            }
            _ => {
                let bits = self.emit(collection);
                self.has_bit(bits, set, member, &mut items)
            }
        };
        let test = self.after(items, test);
        Ok(self.computed(test))
    }

    fn is_among(&mut self, held: ExprId, members: Vec<Member>) -> ExprId {
        let mut tests = Vec::new();
        for Member { first, last } in members {
            let (member, first) = (self.again(held), self.emit(first));
            tests.push(match last {
                None => self.compare_ordinals(Comparison::Equal, member, first),
                Some(last) => {
                    let above = self.compare_ordinals(Comparison::GreaterOrEqual, member, first);
                    let (member, last) = (self.again(held), self.emit(last));
                    let below = self.compare_ordinals(Comparison::LessOrEqual, member, last);
                    self.connect(ExprKind::And, &[above, below])
                }
            });
        }
        if tests.is_empty() {
            self.literal(0, self.basic.boolean)
        } else {
            self.connect(ExprKind::Or, &tests)
        }
    }

    fn has_bit(&mut self, bits: ExprId, set: SetType, held: ExprId, items: &mut Vec<ExprId>) -> ExprId {
        let (cardinal, (low, high)) = (self.basic.cardinal, set.frame());
        let position = |this: &mut Self, ty| {
            let member = this.again(held);
            let member = this.convert(member, ty);
            if low == 0 { member } else { this.binary_with(BinaryOp::Subtract, member, low) }
        };
        let mut tests = Vec::new();
        if !is_within(self.interval(held), (low, high)) {
            let is_wide = self.facts(self.type_of(held)).bytes == 8;
            let position = position(self, if is_wide { self.basic.qword } else { cardinal });
            tests.push(self.compare_with(Comparison::LessOrEqual, position, high - low));
        }
        let is_constant = matches!(self.program.exprs[bits].kind, ExprKind::Bytes(_));
        let word = if set.is_scalar() {
            let word = self.convert(bits, cardinal);
            self.hold_briefly(word, items)
        } else {
            let (array, position) =
                (if is_constant { bits } else { self.hold_place(bits, items) }, position(self, cardinal));
            let index = self.binary_with(BinaryOp::ShiftRight, position, 5);
            self.node(ExprKind::Element { array, index, checked: false }, cardinal)
        };
        let position = position(self, cardinal);
        let shifted = self.binary(BinaryOp::ShiftRight, word, position);
        let bit = self.binary_with(BinaryOp::BitAnd, shifted, 1);
        tests.push(self.compare_with(Comparison::NotEqual, bit, 0));
        self.connect(ExprKind::And, &tests)
    }
}

fn are_compatible(one: SetType, other: SetType) -> bool {
    let same_host = one.host == other.host || one.host == TypeId::UNIT || other.host == TypeId::UNIT;
    same_host && one.packed.zip(other.packed).is_none_or(|(one, other)| one == other)
}
