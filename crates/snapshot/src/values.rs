//! Reads typed values from a stopped engine's memory, as text and as cells.

use uplevel_hir::{Program, Reading, TypeId, TypeKind, View};
use uplevel_source::SourceFile;
use uplevel_storage::{Layouts, WORD};

use crate::{Addressing, Cell, CellRole};

pub const UNSET: &str = "?";

/// The most cells that one value is spread over, and the most scalars in one value's text.
const MOST_CELLS: u64 = 32;
const MOST_SCALARS: u64 = 1000;
/// Likewise for a part that shares one cell's line.
const MOST_SCALARS_IN_CELL: u64 = 8;
const LONGEST_TEXT_IN_CELL: u64 = 40;

/// A stopped engine. Addresses here are its own, in bytes.
pub trait Inspect {
    /// The unsigned value of up to 8 bytes; `None` unless all were set.
    fn bits(&self, address: u64, bytes: u64) -> Option<u64>;

    /// An address as pictures show it; `None` if it is in no zone that they show.
    fn shown(&self, address: u64) -> Option<u64>;

    fn routine_at(&self, code: u64) -> Option<&str>;

    /// Where the elements of a collected sequence start, and how many there are.
    fn elements(&self, object: u64) -> Option<(u64, u64)>;
}

pub struct Reader<'a> {
    pub program: &'a Program,
    pub layouts: &'a Layouts,
    /// Its encoding is that of the program's strings.
    pub file: &'a SourceFile,
    pub addressing: Addressing,
    pub memory: &'a dyn Inspect,
}

/// A value in memory. `length` is that of an array, whichever way it is known.
#[derive(Clone, Copy)]
struct Value {
    address: u64,
    ty: TypeId,
    low: i64,
    length: u64,
}

impl Reader<'_> {
    fn value(&self, address: u64, ty: TypeId) -> Value {
        match self.program.types[ty].kind {
            TypeKind::Array { low, length, .. } => Value { address, ty, low, length },
            _ => Value { address, ty, low: 0, length: 0 },
        }
    }

    /// A scalar, and where it points. `None` is an unset one.
    pub fn scalar(&self, bits: Option<u64>, ty: TypeId) -> (String, Option<u64>) {
        let Some(bits) = bits else { return (UNSET.to_owned(), None) };
        let notation = self.program.notation;
        let text = match &self.program.types[ty].kind {
            TypeKind::Integer(integer) => {
                let unused = 64 - 8 * u32::from(integer.bytes);
                let number = match integer.signed {
                    true => i128::from((bits << unused) as i64 >> unused),
                    false => i128::from(bits << unused >> unused),
                };
                self.integer(number, &integer.reading)
            }
            TypeKind::Float { bytes: 4 } => format!("{:?}", f32::from_bits(bits as u32)),
            TypeKind::Float { .. } => format!("{:?}", f64::from_bits(bits)),
            _ if bits == 0 => notation.null.to_owned(),
            TypeKind::Code(_) => self.memory.routine_at(bits).unwrap_or(UNSET).to_owned(),
            &TypeKind::Reference(target) if self.program.types[target].view == View::Text => {
                let text = self
                    .memory
                    .elements(bits)
                    .map(|(start, length)| self.string(start, length, MOST_SCALARS));
                return (text.unwrap_or(UNSET.to_owned()), self.memory.shown(bits));
            }
            _ => return self.pointer(Some(bits)),
        };
        (text, None)
    }

    /// An address, and the cell that it points at.
    pub fn pointer(&self, bits: Option<u64>) -> (String, Option<u64>) {
        let target = bits.and_then(|bits| self.memory.shown(bits));
        let text = match (bits, target) {
            (None, _) => UNSET.to_owned(),
            (_, Some(target)) => format!("→ {}", self.addressing.show(target)),
            _ => "→ a constant".to_owned(),
        };
        (text, target)
    }

    fn integer(&self, number: i128, reading: &Reading) -> String {
        match (reading, number) {
            (Reading::Truth, 0 | 1) => self.program.notation.truth[number as usize].to_owned(),
            (Reading::Character, 32..=126) => format!("'{}'", number as u8 as char),
            (Reading::Character, _) => format!("chr({number})"),
            (Reading::Enumeration(values), _) => {
                let named = values.iter().find(|&&(_, value)| i128::from(value) == number);
                named.map_or(number.to_string(), |(name, _)| name.clone())
            }
            _ => number.to_string(),
        }
    }

    /// Control characters are escaped, so a program's text cannot steer a terminal.
    fn string(&self, start: u64, length: u64, longest: u64) -> String {
        let bytes: Vec<Option<u64>> =
            (0..length.min(longest)).map(|at| self.memory.bits(start + at, 1)).collect();
        if length > 0 && bytes.iter().all(Option::is_none) {
            return UNSET.to_owned();
        }
        let bytes: Vec<u8> = bytes.into_iter().map(|byte| byte.map_or(b'?', |byte| byte as u8)).collect();
        let quote = self.program.notation.string_quote;
        let mut text = String::from(quote);
        for character in self.file.text_of(&bytes).chars() {
            match character {
                '\n' => text.push_str("\\n"),
                '\t' => text.push_str("\\t"),
                _ if character.is_control() => text.push_str(&format!("\\{:03}", u32::from(character))),
                _ if character == quote || character == '\\' => text.extend(['\\', character]),
                _ => text.push(character),
            }
        }
        text.extend((length > longest).then_some('…'));
        text.push(quote);
        text
    }

    /// The value at `address`, as the language would write it.
    pub fn text(&self, address: u64, ty: TypeId) -> String {
        self.text_within(self.value(address, ty), MOST_SCALARS, &mut { MOST_SCALARS })
    }

    fn text_within(&self, value: Value, longest_text: u64, budget: &mut u64) -> String {
        let ty = &self.program.types[value.ty];
        let parts = self.parts(value);
        if ty.view == View::Text {
            return self.string(value.address, value.length, longest_text);
        } else if let TypeKind::Closure(_) = ty.kind {
            let code = self.memory.bits(value.address + self.layouts.closure_code_offset(), WORD);
            return code.and_then(|code| self.memory.routine_at(code)).unwrap_or(UNSET).to_owned();
        } else if !ty.is_aggregate() {
            *budget = budget.saturating_sub(1);
            return self.scalar(self.memory.bits(value.address, self.layouts.bytes(value.ty)), value.ty).0;
        }
        let mut texts = Vec::new();
        for position in 0..parts {
            if *budget == 0 {
                texts.push("…".to_owned());
                break;
            }
            let text = self.text_within(self.part(value, position), longest_text, budget);
            texts.push(match ty.fields().get(position as usize).filter(|field| !field.name.is_empty()) {
                Some(field) => format!("{}{}{text}", field.name, self.program.notation.field_value),
                None => text,
            });
        }
        let whole_is_unset = parts > 0 && texts.len() as u64 == parts && self.is_unset(value);
        match ty.element() {
            _ if whole_is_unset => UNSET.to_owned(),
            Some(_) => format!("[{}]", texts.join(", ")),
            None => format!("{{{}}}", texts.join(", ")),
        }
    }

    fn is_unset(&self, value: Value) -> bool {
        (0..self.bytes(value)).all(|at| self.memory.bits(value.address + at, 1).is_none())
    }

    fn bytes(&self, value: Value) -> u64 {
        match self.program.types[value.ty].element() {
            Some(_) => value.length * self.layouts.stride(value.ty),
            None => self.layouts.bytes(value.ty),
        }
    }

    fn parts(&self, value: Value) -> u64 {
        let ty = &self.program.types[value.ty];
        if ty.element().is_some() { value.length } else { ty.fields().len() as u64 }
    }

    fn part(&self, whole: Value, position: u64) -> Value {
        let ty = &self.program.types[whole.ty];
        match ty.element() {
            Some(element) => self.value(whole.address + position * self.layouts.stride(whole.ty), element),
            None => {
                let offset = self.layouts.field_offset(whole.ty, position as usize);
                self.value(whole.address + offset, ty.fields()[position as usize].ty)
            }
        }
    }

    /// A cell of `bytes` at one of the engine's addresses.
    pub fn cell(
        &self,
        address: u64,
        bytes: u64,
        role: CellRole,
        name: &str,
        content: (String, Option<u64>),
    ) -> Cell {
        let size = bytes.div_ceil(self.addressing.unit.bytes());
        let address = self.memory.shown(address).unwrap_or(0);
        Cell { address, size, role, name: name.to_owned(), value: content.0, points_to: content.1 }
    }

    /// The cells of the value at `address`. A long array has its middle left out.
    pub fn cells(&self, address: u64, ty: TypeId, role: CellRole, name: &str) -> Vec<Cell> {
        let mut cells = Vec::new();
        self.spread(self.value(address, ty), role, name, MOST_CELLS, &mut cells);
        cells
    }

    /// The cells of the `length` elements of a sequence of type `ty`.
    pub fn element_cells(&self, address: u64, ty: TypeId, length: u64) -> Vec<Cell> {
        let mut cells = Vec::new();
        self.spread(Value { address, ty, low: 0, length }, CellRole::Element, "", MOST_CELLS, &mut cells);
        cells
    }

    pub fn text_cell(&self, address: u64, length: u64) -> Cell {
        self.cell(
            address,
            length,
            CellRole::Element,
            "",
            (self.string(address, length, LONGEST_TEXT_IN_CELL), None),
        )
    }

    fn spread(&self, value: Value, role: CellRole, name: &str, budget: u64, cells: &mut Vec<Cell>) {
        let ty = &self.program.types[value.ty];
        let (address, bytes, parts) = (value.address, self.bytes(value), self.parts(value));
        let overlaid = matches!(ty.kind, TypeKind::Union(_));
        if let TypeKind::Closure(_) = ty.kind {
            let code = self.layouts.closure_code_offset();
            if code > 0 {
                let link = self.pointer(self.memory.bits(address, WORD));
                cells.push(self.cell(address, WORD, role, &format!("{name} (static link)"), link));
            }
            let routine = (self.text(address, value.ty), None);
            cells.push(self.cell(address + code, WORD, role, &format!("{name} (code)"), routine));
        } else if !ty.is_aggregate() {
            cells.push(self.cell(
                address,
                bytes,
                role,
                name,
                self.scalar(self.memory.bits(address, bytes), value.ty),
            ));
        } else if ty.view != View::Parts || overlaid || budget < parts.min(4) {
            let text = self.text_within(value, LONGEST_TEXT_IN_CELL, &mut { MOST_SCALARS_IN_CELL });
            cells.push(self.cell(address, bytes, role, name, (text, None)));
        } else {
            // All the parts, or the first few, one cell for the middle, and the last.
            let first = if parts <= budget || ty.element().is_none() { parts } else { budget / 4 };
            for position in (0..first).chain((first < parts).then(|| parts - 1)) {
                if position > first {
                    let name =
                        format!("{name}[{}..{}]", value.low + first as i64, value.low + position as i64 - 1);
                    let start = self.part(value, first).address;
                    let left_out = (format!("… {} more", position - first), None);
                    cells.push(self.cell(
                        start,
                        self.part(value, position).address - start,
                        role,
                        &name,
                        left_out,
                    ));
                }
                let name = match ty.fields().get(position as usize) {
                    Some(field) if name.is_empty() || field.name.is_empty() => {
                        format!("{name}{}", field.name)
                    }
                    Some(field) => format!("{name}.{}", field.name),
                    None => format!("{name}[{}]", value.low + position as i64),
                };
                let share = if ty.element().is_some() { budget / first.max(1) } else { budget.div_ceil(2) };
                self.spread(self.part(value, position), role, &name, share, cells);
            }
        }
    }
}
