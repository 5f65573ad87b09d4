//! Strings of every kind: the standard's packed arrays, and Free Pascal's short and long ones.
//!
//! A primitive takes a string, or a place to store one, as two operands: where it is, and its [`Shape`].

use uplevel_hir::{BinaryOp, Comparison, ExprId, ExprKind, TypeId, UnaryOp};

use super::build::Operand;
use super::operators::holds;
use super::scopes::Entity;
use super::types::Kind;
use super::value::{Form, Value};
use super::{Checked, Checker};
use crate::syntax::Name;

/// The low three bits of a shape; the rest is a size. The runtime's `text` module has the same list.
#[derive(Clone, Copy)]
enum Shape {
    Bytes,
    Short,
    Long,
    Character,
    /// Bytes, up to the first zero among them.
    Padded,
    Terminated,
}

fn shape(shape: Shape, size: u64) -> Operand {
    Operand::Number((size << 3) as i64 | shape as i64)
}

/// Before the bytes of a long string lie its capacity, its count of references and its length.
const HEADER_BYTES: i128 = 24;

/// Each `+` of constants can double their length.
const LONGEST_JOINED: usize = 1 << 20;

impl Checker<'_> {
    /// A string-type (6.4.3.2), or in Free Pascal also any string or array of characters.
    pub(super) fn is_string(&self, ty: TypeId) -> bool {
        match self.kind(ty) {
            Kind::Array { index, element, packed } if element == self.basic.char => {
                !self.iso || (packed && self.is_integer(index) && matches!(self.bounds(index), (1, 2..)))
            }
            kind => matches!(kind, Kind::ShortString(_) | Kind::LongString),
        }
    }

    /// Whatever can be taken as a string.
    pub(super) fn is_text(&self, ty: TypeId) -> bool {
        self.is_string(ty)
            || self.is_char(ty)
            || (!self.iso && self.kind(ty) == Kind::Pointer(self.basic.char))
    }

    pub(super) fn are_comparable_strings(&self, one: TypeId, other: TypeId) -> bool {
        match self.iso {
            true => {
                self.is_string(one)
                    && self.is_string(other)
                    && self.facts(one).bytes == self.facts(other).bytes
            }
            false => self.is_text(one) && self.is_text(other),
        }
    }

    /// What the word `string` means here.
    pub(super) fn string_type(&self) -> TypeId {
        if self.switches().long_strings { self.basic.long_string } else { self.basic.short_string }
    }

    pub(super) fn with_string_switch(&self, name: Name, entity: Entity) -> Entity {
        match entity {
            Entity::Type(_) if self.folded(name) == "string" && !self.scopes.is_declared(name.symbol) => {
                Entity::Type(self.string_type())
            }
            _ => entity,
        }
    }

    pub(super) fn text_constant(&mut self, text: &[u8]) -> Value {
        let ty = match text {
            &[only] => return self.value_of(Form::Ordinal(only.into()), self.basic.char),
            _ if self.iso => self.byte_array(text.len() as u64),
            _ if text.len() > 255 => self.basic.long_string,
            _ => self.string_type(),
        };
        self.value_of(Form::Text(text.into()), ty)
    }

    pub(super) fn constant_bytes(&self, value: &Value) -> Option<Vec<u8>> {
        match &value.form {
            Form::Text(text) => Some(text.to_vec()),
            &Form::Ordinal(code) if self.is_char(value.ty) => Some(vec![code as u8]),
            _ => None,
        }
    }

    pub(super) fn constant_text(&mut self, text: &[u8]) -> [Operand; 2] {
        let bytes = self.bytes(if text.is_empty() { vec![0] } else { text.to_vec() });
        [Operand::Place(bytes), shape(Shape::Bytes, text.len() as u64)]
    }

    pub(super) fn text_operands(&mut self, value: Value) -> [Operand; 2] {
        if let Form::Text(text) = &value.form {
            return self.constant_text(text);
        }
        let expr = self.emit(value);
        match self.kind(self.type_of(expr)) {
            Kind::Ordinal(_) => [Operand::Value(expr), shape(Shape::Character, 1)],
            Kind::Pointer(_) => [Operand::Value(expr), shape(Shape::Terminated, 0)],
            _ => self.string_place(expr),
        }
    }

    pub(super) fn string_place(&mut self, place: ExprId) -> [Operand; 2] {
        let ty = self.type_of(place);
        self.observe(ty);
        let shape = match self.kind(ty) {
            Kind::ShortString(capacity) => shape(Shape::Short, capacity.into()),
            Kind::Array { index, .. } if self.bounds(index).0 == 0 => {
                shape(Shape::Padded, self.facts(ty).bytes)
            }
            Kind::Array { .. } => shape(Shape::Bytes, self.facts(ty).bytes),
            _ => shape(Shape::Long, 0),
        };
        [Operand::Place(place), shape]
    }

    pub(super) fn string_as(&mut self, value: Value, to: TypeId) -> ExprId {
        self.observe(to);
        let Some(mut text) = self.constant_bytes(&value) else {
            if matches!(value.form, Form::Variable(_) | Form::Computed(_))
                && (self.iso || self.is_same_type(value.ty, to))
            {
                return self.emit(value);
            }
            let result = self.scratch(to);
            let target = self.again(result);
            let storing = self.store_string(target, value);
            return self.place_after(vec![storing], result);
        };
        match self.kind(to) {
            Kind::LongString if text.is_empty() => return self.node(ExprKind::Null, to),
            Kind::LongString => {
                let length = text.len() as i64;
                let header = [length, -1, length].into_iter().flat_map(i64::to_le_bytes);
                let bytes = self.bytes(header.chain(text).chain([0]).collect());
                let (start, offset) = (self.address_of(bytes), self.literal(HEADER_BYTES, self.basic.int64));
                let start = self.convert(start, to);
                return self.advance(start, offset);
            }
            Kind::ShortString(capacity) => text.insert(0, text.len().min(capacity.into()) as u8),
            _ => {}
        }
        text.resize(self.facts(to).bytes.min(1 << 30) as usize, 0);
        self.node(ExprKind::Bytes(text), to)
    }

    pub(super) fn store_string(&mut self, target: ExprId, value: Value) -> ExprId {
        if self.type_of(target) == self.basic.long_string && value.is_constant() {
            let constant = self.string_as(value, self.basic.long_string);
            return self.store_counted(target, constant);
        }
        if let Kind::ShortString(capacity) = self.kind(self.type_of(target)) {
            match &value.form {
                Form::Text(text) if text.is_empty() => {
                    let length = self.length_byte(target);
                    let zero = self.literal(0, self.type_of(length));
                    return self.store(length, zero);
                }
                Form::Joined(parts)
                    if let [first, last] = &parts[..]
                        && self.is_char(last.ty)
                        && self.is_value_of(first, target) =>
                {
                    return self.append_character(target, capacity, last.clone());
                }
                _ => {}
            }
        }
        let mut operands = self.string_place(target).to_vec();
        let primitive = match value.form {
            Form::Produced(primitive, arguments) => {
                operands.extend(arguments);
                primitive
            }
            // The first part is joined last, so that `s := s + ...` can grow `s` where it lies.
            Form::Joined(mut parts) => {
                let rest = parts.split_off(1);
                operands.extend(parts.into_iter().flat_map(|first| self.text_operands(first)));
                operands.extend(self.joined_operands(rest, value.ty));
                "pascal.join"
            }
            _ => {
                operands.extend(self.text_operands(value));
                "pascal.store_text"
            }
        };
        self.perform(primitive, &operands)
    }

    pub(super) fn length_byte(&mut self, short_string: ExprId) -> ExprId {
        self.observe(self.type_of(short_string));
        let zero = self.literal(0, self.basic.longint);
        self.element(short_string, zero)
    }

    fn append_character(&mut self, target: ExprId, capacity: u8, character: Value) -> ExprId {
        let (char, mut items) = (self.basic.char, Vec::new());
        let target = self.hold_place(target, &mut items);
        let character = self.emit_as(character, char);
        let character = self.hold(character, &mut items);
        let [measured, counted] = [target; 2].map(|held| self.again(held));
        let length = self.length_byte(measured);
        let length = self.convert(length, self.basic.longint);
        let length = self.binary_with(BinaryOp::Add, length, 1);
        let length = self.hold(length, &mut items);
        let [tested, index] = [length; 2].map(|held| self.again(held));
        let last = self.node(ExprKind::Element { array: target, index, checked: false }, char);
        let (count, length) = (self.length_byte(counted), self.convert(length, char));
        let stores = vec![self.store(last, character), self.store(count, length)];
        let (fits, stores) =
            (self.compare_with(Comparison::LessOrEqual, tested, capacity.into()), self.sequence(stores));
        items.push(self.when(fits, stores));
        self.sequence(items)
    }

    fn joined_operands(&mut self, mut parts: Vec<Value>, ty: TypeId) -> [Operand; 2] {
        let (rest, first) = (parts.split_off(1), parts.remove(0));
        if rest.is_empty() {
            return self.text_operands(first);
        }
        let result = self.scratch(ty);
        let target = self.again(result);
        let mut items = vec![self.store_string(target, first)];
        for part in rest {
            let [target, left] = [result, result].map(|held| self.again(held));
            let operands = [self.string_place(target), self.string_place(left), self.text_operands(part)];
            items.push(self.perform("pascal.join", operands.as_flattened()));
        }
        let joined = self.place_after(items, result);
        self.string_place(joined)
    }

    /// The type of a string that is made from these: long if one is, and else short if one is.
    pub(super) fn string_result(&self, sources: &[&Value]) -> TypeId {
        let is_long = |ty| {
            ty == self.basic.long_string
                || self.facts(ty).bytes > 256
                || matches!(self.kind(ty), Kind::Pointer(_))
        };
        match sources {
            _ if sources.iter().any(|source| is_long(source.ty)) => self.basic.long_string,
            _ if sources.iter().any(|source| matches!(self.kind(source.ty), Kind::ShortString(_))) => {
                self.basic.short_string
            }
            _ => self.string_type(),
        }
    }

    pub(super) fn join(&mut self, left: Value, right: Value) -> Checked<Value> {
        if right.is_constant()
            && let Some((first, second)) = self.constant_bytes(&left).zip(self.constant_bytes(&right))
        {
            if first.len() + second.len() > LONGEST_JOINED {
                let message =
                    format!("this constant string is longer than the limit of {LONGEST_JOINED} characters");
                return Err(self.error(self.span, message));
            }
            return Ok(self.text_constant(&[first, second].concat()));
        }
        let ty = self.string_result(&[&left, &right]);
        let mut parts = if let Form::Joined(parts) = left.form { parts } else { vec![left] };
        parts.push(right);
        Ok(self.value_of(Form::Joined(parts), ty))
    }

    pub(super) fn compare_strings(&mut self, op: Comparison, left: Value, right: Value) -> Value {
        if let Some((left, right)) = self.constant_bytes(&left).zip(self.constant_bytes(&right)) {
            return self.truth_constant(holds(op, left.cmp(&right)));
        }
        if matches!(&right.form, Form::Text(text) if text.is_empty())
            && matches!(self.kind(left.ty), Kind::ShortString(_) | Kind::LongString)
        {
            let length = self.length(left).expect("a string has a length");
            let length = self.emit(length);
            let result = self.compare_with(op, length, 0);
            return self.computed(result);
        }
        let operands = [left, right].map(|value| self.text_operands(value));
        if matches!(op, Comparison::Equal | Comparison::NotEqual) {
            let same = self.primitive("pascal.is_same_text", operands.as_flattened(), self.basic.boolean);
            let result = if op == Comparison::Equal { same } else { self.unary(UnaryOp::Not, same) };
            return self.computed(result);
        }
        let order = self.primitive("pascal.compare_text", operands.as_flattened(), self.basic.longint);
        let result = self.compare_with(op, order, 0);
        self.computed(result)
    }

    /// A `pchar` for a constant, an array of characters or a long string.
    pub(super) fn characters_of(&mut self, value: Value, to: TypeId) -> ExprId {
        let place = match self.constant_bytes(&value) {
            Some(text) => self.bytes([text.as_slice(), &[0]].concat()),
            None if value.ty == self.basic.long_string => {
                let mut items = Vec::new();
                let pointer = self.emit_as(value, to);
                let pointer = self.hold(pointer, &mut items);
                let (tested, null) = (self.again(pointer), self.node(ExprKind::Null, to));
                let (is_empty, empty) =
                    (self.compare(Comparison::Equal, tested, null), self.text_constant(b""));
                let empty = self.characters_of(empty, to);
                let chosen = self.choose(is_empty, empty, pointer);
                return self.after(items, chosen);
            }
            None => self.raw_place(value),
        };
        let address = self.address_of(place);
        self.convert(address, to)
    }
}
