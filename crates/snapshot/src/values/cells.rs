//! A value spread over the cells of a picture.

use uplevel_hir::{Field, TypeId, TypeKind, View};
use uplevel_storage::WORD;

use super::text::Allowance;
use super::{Form, Reader, Value};
use crate::{Cell, CellRole};

/// The most cells that one value is spread over.
const MOST_CELLS: u64 = 32;
/// For parts that share one cell.
const SHORT_TEXT: Allowance = Allowance { scalars: 8, lists: 32, characters: 40 };
/// A part with a longer name is not spread further: each level repeats the name of the one above.
const LONGEST_NAME: usize = 200;

impl Reader<'_> {
    /// A cell of `bytes` at one of the engine's addresses, with its text and where it points.
    pub fn cell(
        &self,
        address: u64,
        bytes: u64,
        role: CellRole,
        name: &str,
        content: (String, Option<u64>),
    ) -> Cell {
        let byte = address % self.addressing.unit.bytes();
        let size = if bytes == 0 { 0 } else { byte + bytes }.div_ceil(self.addressing.unit.bytes());
        let address = self.memory.shown(address).unwrap_or(0);
        Cell {
            address,
            byte,
            size,
            role,
            name: name.to_owned(),
            value: content.0,
            points_to: content.1,
            points_to_code: None,
        }
    }

    pub fn string_cell(&self, address: u64, length: u64) -> Cell {
        self.cell(
            address,
            length,
            CellRole::Element,
            "",
            (self.string(address, length, SHORT_TEXT.characters), None),
        )
    }

    /// A long array has its middle left out.
    pub fn cells(&self, value: Value, role: CellRole, name: &str) -> Vec<Cell> {
        let mut cells = Vec::new();
        self.spread(value, role, name, MOST_CELLS, &mut cells);
        cells
    }

    /// The selectors, such as `[2].x`, that lead from `whole` to the value of type `ty` at `address`.
    pub fn path_to(&self, mut whole: Value, address: u64, ty: TypeId) -> Option<String> {
        let (mut path, wanted) = (String::new(), self.value(address, ty));
        let holds = |value: Value| address.wrapping_sub(value.address) < self.bytes(value);
        holds(whole).then_some(())?;
        let is_whole_array = |whole: Value| matches!(whole.form, Form::Row { .. }) && self.bytes(wanted) == 0;
        while whole.address != address || (self.bytes(whole) > self.bytes(wanted) && !is_whole_array(whole)) {
            let Some(position) = (match whole.form {
                Form::Row { stride, .. } => Some((address - whole.address) / stride),
                Form::Plain(_) => (0..self.parts(whole)).find(|&position| holds(self.part(whole, position))),
            }) else {
                break;
            };
            path += &match whole.form {
                Form::Row { low, .. } => format!("[{}]", low.wrapping_add_unsigned(position)),
                Form::Plain(record) => {
                    match self.program.types[record].fields()[position as usize].name.as_str() {
                        "" => String::new(),
                        name => format!(".{name}"),
                    }
                }
            };
            whole = self.part(whole, position);
        }
        Some(path)
    }

    /// The cells of a heap block, which have no variable's name.
    pub fn block_cells(&self, value: Value) -> Vec<Cell> {
        let is_record = matches!(value.form, Form::Plain(_)) && self.scalar_type(value).is_none();
        self.cells(value, if is_record { CellRole::Field } else { CellRole::Element }, "")
    }

    fn spread(&self, value: Value, role: CellRole, name: &str, budget: u64, cells: &mut Vec<Cell>) {
        let (address, bytes, parts) = (value.address, self.bytes(value), self.parts(value));
        let kind = if let Form::Plain(ty) = value.form { Some(&self.program.types[ty].kind) } else { None };
        let is_one_cell = self.view(value) != View::Parts
            || matches!(kind, Some(TypeKind::Union(_)))
            || budget < parts.min(4)
            || name.len() > LONGEST_NAME;
        let code_at = |address: u64| Some(self.memory.routine_at(self.memory.bits(address, WORD)?)?.1);
        if let Some(TypeKind::Code(_)) = kind {
            cells.push(Cell {
                points_to_code: code_at(address),
                ..self.cell(address, bytes, role, name, (self.text(value), None))
            });
        } else if let Some(ty) = self.scalar_type(value) {
            cells.push(self.cell(
                address,
                bytes,
                role,
                name,
                self.scalar(self.memory.bits(address, bytes), ty),
            ));
        } else if let Some(TypeKind::Closure(_)) = kind {
            let code = self.layouts.closure_code_offset();
            if code > 0 {
                let link = self.pointer(self.memory.bits(address, WORD));
                cells.push(self.cell(
                    address,
                    WORD,
                    role,
                    format!("{name} (environment)").trim_start(),
                    link,
                ));
            }
            let cell = self.cell(
                address + code,
                WORD,
                role,
                format!("{name} (code)").trim_start(),
                (self.text(value), None),
            );
            cells.push(Cell { points_to_code: code_at(address + code), ..cell });
        } else if is_one_cell {
            cells.push(self.cell(
                address,
                bytes,
                role,
                name,
                (self.text_within(value, &mut { SHORT_TEXT }), None),
            ));
        } else {
            self.spread_parts(value, role, name, budget, cells);
        }
    }

    /// Those of a part with no name of its own, with a bar between alternatives.
    fn field_names(&self, ty: TypeId) -> String {
        let ty = &self.program.types[ty];
        let name = |field: &Field| {
            if field.name.is_empty() { self.field_names(field.ty) } else { field.name.clone() }
        };
        let names: Vec<String> = ty.fields().iter().map(name).filter(|name| !name.is_empty()).collect();
        names.join(if matches!(ty.kind, TypeKind::Union(_)) { " | " } else { ", " })
    }

    fn spread_parts(&self, value: Value, role: CellRole, name: &str, budget: u64, cells: &mut Vec<Cell>) {
        let (low, length, stride) = match value.form {
            Form::Row { low, length, stride, .. } => (low, length, stride),
            Form::Plain(record) => {
                let fields = self.program.types[record].fields().iter().zip(0..);
                for (field, position) in fields.filter(|(field, _)| !self.is_padding(field)) {
                    let part = self.active_part(value, position);
                    let own = match part.form {
                        Form::Plain(ty)
                            if field.name.is_empty()
                                && matches!(self.program.types[ty].kind, TypeKind::Union(_)) =>
                        {
                            &format!("({})", self.field_names(ty))
                        }
                        _ => &field.name,
                    };
                    let whole = match (name, own.as_str()) {
                        ("", only) | (only, "") => only,
                        _ => &[name, own].join("."),
                    };
                    self.spread(part, role, whole, budget.div_ceil(2), cells);
                }
                return;
            }
        };
        // All the elements, or the first few, one cell for the middle, and the last.
        let first = if length <= budget { length } else { budget / 4 };
        let index = |position: u64| low.wrapping_add_unsigned(position);
        for position in (0..first).chain((first < length).then(|| length - 1)) {
            if position > first {
                let name = format!("{name}[{}..{}]", index(first), index(position - 1));
                let left_out = (format!("… {} more", position - first), None);
                cells.push(self.cell(
                    self.part(value, first).address,
                    (position - first) * stride,
                    role,
                    &name,
                    left_out,
                ));
            }
            let name = format!("{name}[{}]", index(position));
            self.spread(self.part(value, position), role, &name, budget / first.max(1), cells);
        }
    }
}
