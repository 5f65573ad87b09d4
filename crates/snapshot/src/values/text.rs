//! A value as its language would write it.

use uplevel_hir::{Field, IntegerType, Reading, TypeId, TypeKind, View};
use uplevel_storage::WORD;

use super::{Form, Reader, UNSET, Value};

/// The most scalars, and the most characters of one string, in a whole value's text.
const MOST_SCALARS: u64 = 1000;

/// What is left to spend on one value's text.
pub(super) struct Allowance {
    pub scalars: u64,
    /// Arrays and records, which may be nested deeply or hold no scalar at all.
    pub lists: u64,
    pub characters: u64,
}

impl Reader<'_> {
    pub fn text(&self, value: Value) -> String {
        self.text_within(
            value,
            &mut Allowance { scalars: MOST_SCALARS, lists: 4 * MOST_SCALARS, characters: MOST_SCALARS },
        )
    }

    /// A scalar, and where it points. `None` is an unset one.
    pub fn scalar(&self, bits: Option<u64>, id: TypeId) -> (String, Option<u64>) {
        let Some(bits) = bits else { return (UNSET.to_owned(), None) };
        let ty = &self.program.types[id];
        let text = match (&ty.kind, ty.view) {
            (TypeKind::Integer(integer), View::Set { member, low }) => {
                let members = (0..8 * u64::from(integer.bytes)).filter(|bit| bits >> bit & 1 == 1);
                self.members(members.collect(), member, low)
            }
            (TypeKind::Integer(integer), _) => self.integer(number(bits, integer), &integer.reading),
            (TypeKind::Float { bytes: 4 }, _) => format!("{:?}", f32::from_bits(bits as u32)),
            (TypeKind::Float { .. }, _) => format!("{:?}", f64::from_bits(bits)),
            (_, View::PrefixedText) if bits == 0 => self.string(0, 0, 0),
            _ if bits == 0 => self.program.notation.null.to_owned(),
            (TypeKind::Code(_), _) => self.memory.routine_at(bits).map_or(UNSET, |(name, _)| name).to_owned(),
            (_, View::Opaque) => ty.name.clone(),
            // The program can see this pointer's address, so that is shown with the text.
            (_, View::TerminatedText) if self.memory.shown(bits).is_some() => {
                let (address, target) = self.pointer(Some(bits));
                return (
                    self.pointee_text(id, bits).map_or(address.clone(), |text| format!("{address} {text}")),
                    target,
                );
            }
            _ => {
                return self
                    .pointee_text(id, bits)
                    .map_or(self.pointer(Some(bits)), |text| (text, self.memory.shown(bits)));
            }
        };
        (text, None)
    }

    /// The string that a pointer or reference stands for, if it does.
    fn pointee_text(&self, id: TypeId, address: u64) -> Option<String> {
        let ty = &self.program.types[id];
        let (start, length) = match (&ty.kind, ty.view) {
            (&TypeKind::Reference(target), _) if self.program.types[target].view == View::Text => {
                self.memory.elements(address)?
            }
            (_, View::PrefixedText) => (address, self.prefix(address)?),
            (_, View::TerminatedText) => (address, self.terminator(address, MOST_SCALARS + 1)?),
            _ => return None,
        };
        Some(self.string(start, length, MOST_SCALARS))
    }

    /// The position of the first zero among `most` bytes, or `most`; `None` if an unset byte comes first.
    fn terminator(&self, start: u64, most: u64) -> Option<u64> {
        let mut bytes = (0..most).map(|at| (at, self.memory.bits(start.wrapping_add(at), 1)));
        bytes
            .find(|&(_, byte)| byte.is_none_or(|byte| byte == 0))
            .map_or(Some(most), |(at, byte)| byte.map(|_| at))
    }

    /// An address, and the cell that it points at.
    pub fn pointer(&self, bits: Option<u64>) -> (String, Option<u64>) {
        let target = bits.and_then(|bits| self.memory.shown(bits));
        let text = match (bits, target) {
            (None, _) => UNSET.to_owned(),
            (Some(address), Some(target)) => {
                ["→ ", &self.addressing.show_byte(target, address % self.addressing.unit.bytes())].concat()
            }
            (Some(address), _) if self.memory.bits(address, 1).is_some() => "→ a constant".to_owned(),
            (Some(address), _) => format!("{address:#x} (no such place)"),
        };
        (text, target)
    }

    /// The value of an integer variable, if it is set.
    pub fn integer_value(&self, bits: Option<u64>, ty: TypeId) -> Option<i64> {
        let TypeKind::Integer(integer) = &self.program.types[ty].kind else { return None };
        Some(number(bits?, integer) as i64)
    }

    fn integer(&self, number: i128, reading: &Reading) -> String {
        match (reading, number) {
            (Reading::Truth, 0 | 1) => self.program.notation.truth[number as usize].to_owned(),
            (Reading::Character, 32..=126) => format!("'{}'", number as u8 as char),
            (Reading::Character, _) if self.program.notation.string_quote == '\'' => format!("#{number}"),
            (Reading::Character, 0) => "'\\0'".to_owned(),
            (Reading::Character, 9) => "'\\t'".to_owned(),
            (Reading::Character, 10) => "'\\n'".to_owned(),
            (Reading::Enumeration(values), _) => {
                let named = values.iter().find(|&&(_, value)| i128::from(value) == number);
                named.map_or(number.to_string(), |(name, _)| name.clone())
            }
            _ => number.to_string(),
        }
    }

    /// Control characters are escaped, so a program's text cannot steer a terminal.
    pub(super) fn string(&self, start: u64, length: u64, longest: u64) -> String {
        let bytes = (0..length.min(longest)).map(|at| self.memory.bits(start.wrapping_add(at), 1));
        let bytes: Vec<u8> = bytes.map(|byte| byte.map_or(b'?', |byte| byte as u8)).collect();
        let quote = self.program.notation.string_quote;
        let mut text = String::from(quote);
        for character in self.file.text_of(&bytes).chars() {
            let code = u32::from(character);
            match character {
                // Where strings have single quotes there are no escapes.
                '\'' if quote == '\'' => text.push_str("''"),
                _ if quote == '\'' && character.is_control() => text.push_str(&format!("'#{code}'")),
                '"' | '\\' if quote == '"' => text.extend(['\\', character]),
                '\n' => text.push_str("\\n"),
                '\t' => text.push_str("\\t"),
                _ if character.is_control() => text.push_str(&format!("\\x{code:02x}")),
                _ => text.push(character),
            }
        }
        text.extend((length > longest).then_some('…'));
        text.push(quote);
        text
    }

    pub(super) fn text_within(&self, value: Value, allowance: &mut Allowance) -> String {
        let (address, bytes) = (value.address, self.bytes(value));
        let is_unset = || {
            (0..bytes.min(WORD * MOST_SCALARS))
                .all(|at| self.memory.bits(address.wrapping_add(at), 1).is_none())
        };
        if let Some(ty) = self.scalar_type(value) {
            allowance.scalars = allowance.scalars.saturating_sub(1);
            return self.scalar(self.memory.bits(address, bytes), ty).0;
        } else if (1..=WORD * MOST_SCALARS).contains(&bytes) && is_unset() {
            allowance.scalars = allowance.scalars.saturating_sub(1);
            return UNSET.to_owned();
        }
        let (start, length) = match (self.view(value), value.form) {
            (View::Text, _) => (address, Some(bytes)),
            (View::TerminatedText, _) => {
                (address, self.terminator(address, bytes.min(allowance.characters + 1)))
            }
            (View::CountedText, _) => {
                (address + 1, self.memory.bits(address, 1).map(|length| length.min(bytes - 1)))
            }
            (View::Set { member, low }, _) => return self.set(value, member, low),
            (View::Bits { value: ty, shift, width }, _) => return self.bit_field(address, ty, shift, width),
            (View::Opaque, _) => return self.type_name(value),
            (_, Form::Plain(ty)) if matches!(self.program.types[ty].kind, TypeKind::Closure(_)) => {
                let code = self.memory.bits(address + self.layouts.closure_code_offset(), WORD);
                return code
                    .and_then(|code| self.memory.routine_at(code))
                    .map_or(UNSET, |(name, _)| name)
                    .to_owned();
            }
            _ => return self.list_parts(value, allowance),
        };
        allowance.scalars = allowance.scalars.saturating_sub(1);
        match length {
            Some(length) => self.string(start, length, allowance.characters),
            None => self.list_parts(value, allowance),
        }
    }

    fn list_parts(&self, value: Value, allowance: &mut Allowance) -> String {
        let list = self.part_texts(value, allowance).join(", ");
        if matches!(value.form, Form::Plain(_)) { format!("{{{list}}}") } else { format!("[{list}]") }
    }

    /// Whether `part` is the active variant of the field, and not the field itself.
    fn is_variant(&self, field: &Field, part: Value) -> bool {
        matches!(part.form, Form::Plain(ty) if ty != field.ty)
    }

    fn part_texts(&self, value: Value, allowance: &mut Allowance) -> Vec<String> {
        let fields = match value.form {
            Form::Plain(ty) => Some(self.program.types[ty].fields()),
            Form::Row { .. } => None,
        };
        let mut texts = Vec::new();
        allowance.lists = allowance.lists.saturating_sub(1);
        for position in 0..self.parts(value) {
            if allowance.scalars == 0 || allowance.lists == 0 || position == MOST_SCALARS {
                texts.push("…".to_owned());
                break;
            }
            if fields.is_some_and(|fields| self.is_padding(&fields[position as usize])) {
                continue;
            }
            let part = self.active_part(value, position);
            if fields.is_some_and(|fields| self.is_variant(&fields[position as usize], part)) {
                texts.extend(self.part_texts(part, allowance));
                continue;
            }
            let text = self.text_within(part, allowance);
            texts.push(
                match fields.map(|fields| &fields[position as usize].name).filter(|name| !name.is_empty()) {
                    Some(name) => format!("{name}{}{text}", self.program.notation.field_value),
                    None => text,
                },
            );
        }
        texts
    }

    pub(super) fn is_padding(&self, field: &Field) -> bool {
        field.name.is_empty() && self.program.types[field.ty].element().is_some()
    }

    fn bit_field(&self, address: u64, ty: TypeId, shift: u32, width: u8) -> String {
        let bit = |at: u32| Some(self.memory.bits(address + u64::from(at / 8), 1)? >> (at % 8) & 1);
        let is_signed = matches!(&self.program.types[ty].kind, TypeKind::Integer(integer) if integer.signed);
        let highest = shift + u32::from(width) - 1;
        let above = bit(highest).map(|sign| if is_signed { sign.wrapping_neg() } else { 0 });
        let bits =
            above.and_then(|above| (shift..=highest).try_rfold(above, |bits, at| Some(bits << 1 | bit(at)?)));
        self.scalar(bits, ty).0
    }

    /// Three or more members in a row are written as a range.
    fn set(&self, value: Value, member: TypeId, low: i64) -> String {
        let holds = |bit: &u64| {
            self.memory.bits(value.address + bit / 8, 1).is_some_and(|byte| byte >> (bit % 8) & 1 == 1)
        };
        self.members((0..self.bytes(value) * 8).filter(holds).collect(), member, low)
    }

    fn members(&self, members: Vec<u64>, member: TypeId, low: i64) -> String {
        let name = |&bit: &u64| self.scalar(Some(bit.wrapping_add_signed(low)), member).0;
        let runs = members.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
            [first, _, .., last] => format!("{}..{}", name(first), name(last)),
            _ => run.iter().map(name).collect::<Vec<_>>().join(", "),
        });
        format!("[{}]", runs.collect::<Vec<_>>().join(", "))
    }
}

fn number(bits: u64, integer: &IntegerType) -> i128 {
    let unused = 64 - 8 * u32::from(integer.bytes);
    if integer.signed {
        i128::from((bits << unused) as i64 >> unused)
    } else {
        i128::from(bits << unused >> unused)
    }
}
