//! Free Pascal's routines on strings and dynamic arrays.

use uplevel_hir::{BinaryOp, Comparison, ExprId, ExprKind};

use crate::check::build::Operand;
use crate::check::places::Use;
use crate::check::types::Kind;
use crate::check::value::{Form, Value};
use crate::check::{Checked, Checker, all};
use crate::syntax::Expr;

impl Checker<'_> {
    pub(in crate::check) fn length(&mut self, value: Value) -> Checked<Value> {
        if let Some(text) = self.constant_bytes(&value) {
            return Ok(self.integer_constant(text.len() as i128));
        }
        let length = match self.kind(value.ty) {
            Kind::ShortString(_) => {
                let string = self.emit(value);
                let count = self.length_byte(string);
                self.convert(count, self.basic.byte)
            }
            Kind::LongString | Kind::Dynamic(_) => {
                let pointer = self.emit(value);
                self.counted_length(pointer)
            }
            Kind::Array { .. } | Kind::Open { .. } => {
                let (low, high) = self.array_bounds(value.ty).expect("it is an array");
                let last = self.distance(low, high);
                return self.operation(crate::syntax::Operator::Add, last, self.integer_constant(1));
            }
            _ if self.is_text(value.ty) => {
                let operands = self.text_operands(value);
                self.primitive("pascal.text_length", &operands, self.basic.int64)
            }
            _ => return Err(self.wrong_value(&value, "a string or an array")),
        };
        Ok(self.computed(length))
    }

    /// A string variable, or a dynamic array.
    fn resizable(&mut self, argument: &Expr) -> Checked<(ExprId, bool)> {
        let value = self.value_used(argument, Use::Write)?;
        match self.kind(value.ty) {
            kind @ (Kind::ShortString(_) | Kind::LongString | Kind::Dynamic(_)) => {
                Ok((self.require_variable(&value, Use::Write)?.place, matches!(kind, Kind::Dynamic(_))))
            }
            _ => Err(self.wrong_value(&value, "a string or a dynamic array")),
        }
    }

    /// The two operands by which a primitive knows what it resizes.
    fn resizable_operands(&mut self, (place, is_array): (ExprId, bool)) -> [Operand; 2] {
        if is_array {
            [Operand::Place(place), self.description(self.type_of(place))]
        } else {
            self.string_place(place)
        }
    }

    pub(super) fn set_length(&mut self, arguments: &[Expr]) -> Checked<Value> {
        let target = self.resizable(&arguments[0]);
        let lengths = all(arguments[1..].iter().map(|length| self.integer_argument(length)))?;
        let (target, mut dimensions) = (target?, 0);
        let mut ty = self.type_of(target.0);
        while let (Kind::Dynamic(element), true) = (self.kind(ty), dimensions < lengths.len()) {
            (ty, dimensions) = (element, dimensions + 1);
        }
        if let Some(extra) = lengths.get(dimensions.max(1)) {
            return Err(self.error(extra.span, "there are more lengths than dimensions"));
        }
        let [place, shape] = self.resizable_operands(target);
        let mut lengths: Vec<ExprId> =
            lengths.into_iter().map(|length| self.emit_as(length, self.basic.int64)).collect();
        if !target.1 {
            return self.performed("pascal.resize_text", &[place, shape, Operand::Value(lengths.remove(0))]);
        }
        let index = self.subrange_type(self.basic.integer, 1, dimensions as i128);
        let row = self.array_type(index, self.basic.int64, false);
        let lengths = Operand::Place(self.node(ExprKind::Aggregate(lengths), row));
        self.performed("pascal.resize_array", &[place, shape, lengths, Operand::Number(dimensions as i64)])
    }

    pub(super) fn copy(&mut self, arguments: &[Expr]) -> Checked<Value> {
        let source = self.value(&arguments[0]);
        let range = all(arguments[1..].iter().map(|argument| self.integer_operand(argument)))?;
        let (source, start) = (source?, range.first().copied().unwrap_or(Operand::Number(0)));
        let count = range.get(1).copied().unwrap_or(Operand::Number(i64::MAX));
        if let Kind::Dynamic(_) = self.kind(source.ty) {
            let (result, description) = (self.scratch(source.ty), self.description(source.ty));
            let [target, source] = [self.again(result), self.emit(source)].map(Operand::Place);
            let copying = self.perform("pascal.copy_array", &[target, description, source, start, count]);
            let result = self.place_after(vec![copying], result);
            return Ok(self.computed(result));
        } else if !self.is_text(source.ty) {
            return Err(self.wrong_value(&source, "a string or a dynamic array"));
        }
        let (ty, [text, shape]) = (self.string_result(&[&source]), self.text_operands(source));
        Ok(self.value_of(Form::Produced("pascal.substring", vec![text, shape, start, count]), ty))
    }

    pub(super) fn concat(&mut self, arguments: &[Expr]) -> Checked<Value> {
        let parts = all(arguments.iter().map(|argument| self.text_argument(argument)))?;
        let mut parts = parts.into_iter();
        let first = parts.next().expect("there is at least one");
        parts.try_fold(first, |left, right| self.join(left, right))
    }

    pub(super) fn delete(&mut self, arguments: &[Expr]) -> Checked<Value> {
        let (target, start, count) = (
            self.resizable(&arguments[0]),
            self.integer_operand(&arguments[1]),
            self.integer_operand(&arguments[2]),
        );
        let [place, shape] = self.resizable_operands(target?);
        self.performed(
            if target?.1 { "pascal.delete_elements" } else { "pascal.delete_text" },
            &[place, shape, start?, count?],
        )
    }

    pub(super) fn insert(&mut self, arguments: &[Expr]) -> Checked<Value> {
        let (target, position) = (self.resizable(&arguments[1])?, self.integer_operand(&arguments[2])?);
        let (ty, [place, shape]) = (self.type_of(target.0), self.resizable_operands(target));
        let Kind::Dynamic(element) = self.kind(ty) else {
            let addition = self.text_argument(&arguments[0])?;
            let [text, text_shape] = self.text_operands(addition);
            return self.performed("pascal.insert_text", &[place, shape, text, text_shape, position]);
        };
        let addition = self.value(&arguments[0])?;
        let addition = if self.conversion_cost(&addition, ty).is_some() {
            self.coerce(addition, ty)?
        } else {
            let only = self.array_of_elements(addition, element)?;
            self.dynamic_copy_of(only, ty)
        };
        self.performed("pascal.insert_elements", &[place, shape, Operand::Place(addition), position])
    }

    pub(super) fn change_case(&mut self, argument: &Expr, to_upper: bool) -> Checked<Value> {
        let value = self.text_argument(argument)?;
        if !self.is_char(value.ty) {
            let (ty, operands) = (self.string_result(&[&value]), self.text_operands(value).to_vec());
            return Ok(self.value_of(
                Form::Produced(if to_upper { "pascal.upper_case" } else { "pascal.lower_case" }, operands),
                ty,
            ));
        }
        let (letter, mut items) = (self.emit_as(value, self.basic.char), Vec::new());
        let letter = self.hold_briefly(letter, &mut items);
        let [tested, changed] = [letter, letter].map(|held| self.again(held));
        let position =
            self.binary_with(BinaryOp::Subtract, tested, if to_upper { b'a' } else { b'A' }.into());
        let is_other_case = self.compare_with(Comparison::Less, position, 26);
        let changed = self.binary_with(BinaryOp::BitXor, changed, (b'a' ^ b'A').into());
        let result = self.choose(is_other_case, changed, letter);
        let result = self.after(items, result);
        Ok(self.computed(result))
    }

    pub(super) fn val(&mut self, arguments: &[Expr]) -> Checked<Value> {
        let (text, target) =
            (self.text_argument(&arguments[0])?, self.value_used(&arguments[1], Use::Write)?);
        let (primitive, ty) = match self.kind(target.ty) {
            Kind::Real(_) => ("pascal.parse_real", self.basic.double),
            _ if self.is_integer(target.ty) => ("pascal.parse_integer", self.basic.int64),
            _ => return Err(self.wrong_value(&target, "a variable for a number")),
        };
        let (target, mut afterwards) = (self.require_variable(&target, Use::Write)?, Vec::new());
        let code = match arguments.get(2) {
            Some(code) => self.result_operand(code, self.basic.int64, &mut afterwards)?,
            None => Operand::Place(self.scratch(self.basic.int64)),
        };
        let [text, shape] = self.text_operands(text);
        let number = self.result_of_primitive(primitive, &[text, shape, code], ty)?;
        afterwards.insert(0, self.assign(target.place, number)?);
        self.done(afterwards)
    }

    pub(super) fn decimal_text(&mut self, argument: &Expr) -> Checked<Value> {
        let value = self.integer_argument(argument)?;
        let is_unsigned = Operand::Number((self.bounds(value.ty).1 > i64::MAX.into()).into());
        let operands = vec![Operand::Value(self.emit(value)), is_unsigned];
        Ok(self.value_of(Form::Produced("pascal.integer_to_text", operands), self.basic.long_string))
    }

    /// The arguments are handed to the runtime one by one, and then their number.
    pub(in crate::check) fn format(&mut self, arguments: &[Expr]) -> Checked<Value> {
        let (pattern, list) = (self.text_argument(&arguments[0]), self.value(&arguments[1])?);
        let Form::Members(members) = list.form else {
            return Err(self.wrong_value(&list, "a list in `[ ]`"));
        };
        let pushes = all(members.into_iter().map(|member| {
            let value = member.first;
            let (primitive, operands) = match self.kind(value.ty) {
                _ if self.is_text(value.ty) => ("pascal.offer_text", self.text_operands(value).to_vec()),
                Kind::Real(_) => {
                    ("pascal.offer_real", vec![Operand::Value(self.emit_real(value, self.basic.double))])
                }
                Kind::Ordinal(_) | Kind::Pointer(_) => {
                    let is_narrow = Operand::Number((self.facts(value.ty).bytes < 8).into());
                    (
                        "pascal.offer_integer",
                        vec![Operand::Value(self.emit_as(value, self.basic.int64)), is_narrow],
                    )
                }
                _ => return Err(self.wrong_value(&value, "a number or a string")),
            };
            Ok(self.perform(primitive, &operands))
        }))?;
        let count = self.literal(pushes.len() as i128, self.basic.int64);
        let (count, [text, shape]) = (self.after(pushes, count), self.text_operands(pattern?));
        Ok(self.value_of(
            Form::Produced("pascal.format", vec![text, shape, Operand::Value(count)]),
            self.basic.long_string,
        ))
    }
}
