//! Reads typed values from a stopped engine's memory: their parts, their text and their cells.

mod cells;
mod text;

use uplevel_hir::{Program, Role, TypeId, TypeKind, VariableId, View};
use uplevel_source::SourceFile;
use uplevel_storage::{Layouts, MAX_OBJECT_BYTES, WORD};

use crate::Addressing;

pub const UNSET: &str = "?";

/// A stopped engine. Addresses here are its own, in bytes.
pub trait Inspect {
    /// The unsigned value of up to 8 bytes; `None` unless all were set.
    fn bits(&self, address: u64, bytes: u64) -> Option<u64>;

    /// An address as pictures show it; `None` if it is in no zone that they show.
    fn shown(&self, address: u64) -> Option<u64>;

    /// The name of the routine whose code is there, and that address as pictures show it.
    fn routine_at(&self, code: u64) -> Option<(&str, u64)>;

    /// Where the elements of a collected sequence start, and how many there are.
    fn elements(&self, object: u64) -> Option<(u64, u64)>;
}

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub program: &'a Program,
    pub layouts: &'a Layouts,
    /// Its encoding is that of the program's strings.
    pub file: &'a SourceFile,
    pub addressing: Addressing,
    pub memory: &'a dyn Inspect,
    /// The dope vectors of the activation that is being read.
    pub bounds: &'a [(VariableId, i64)],
}

/// A value in memory.
#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub address: u64,
    form: Form,
}

#[derive(Clone, Copy, Debug)]
enum Form {
    /// Of a type with no elements.
    Plain(TypeId),
    /// Any kind of array, whichever way its length is known.
    Row { element: TypeId, low: i64, length: u64, stride: u64, view: View },
}

impl Reader<'_> {
    pub fn bound(&self, wanted: VariableId) -> Option<i64> {
        match self.program.variables[wanted].role {
            Role::Literal(value) => Some(value),
            _ => self.bounds.iter().find(|&&(variable, _)| variable == wanted).map(|&(_, value)| value),
        }
    }

    pub fn value(&self, address: u64, ty: TypeId) -> Value {
        match self.program.types[ty].kind {
            TypeKind::Array { low, length, .. } => self.row_of(address, ty, low, length),
            TypeKind::OpenArray { low, high, .. } => {
                let (low, high) = self.bound(low).zip(self.bound(high)).unwrap_or((0, -1));
                self.row_of(
                    address,
                    ty,
                    low,
                    u64::try_from(high.saturating_sub(low).saturating_add(1)).unwrap_or(0),
                )
            }
            TypeKind::Sequence { .. } => self.sequence(address, ty, 0),
            _ => Value { address, form: Form::Plain(ty) },
        }
    }

    /// The elements of a collected sequence of type `ty`.
    pub fn sequence(&self, address: u64, ty: TypeId, length: u64) -> Value {
        self.row_of(address, ty, 0, length)
    }

    fn row_of(&self, address: u64, array: TypeId, low: i64, length: u64) -> Value {
        let ty = &self.program.types[array];
        let element = ty.element().expect("an array has elements");
        let stride = match self.program.types[element].kind {
            TypeKind::OpenArray { .. } => self.bytes(self.value(address, element)),
            _ => self.layouts.stride(array),
        };
        // A length that a mistake has spoilt must not make sizes overflow.
        let length = length.min(MAX_OBJECT_BYTES / stride.max(1));
        Value { address, form: Form::Row { element, low, length, stride, view: ty.view } }
    }

    /// What a pointer of type `pointer` that holds `address` leads to, with `room` bytes left in its block.
    pub fn pointee(&self, pointer: TypeId, address: u64, room: u64) -> Option<Value> {
        let element = self.program.types[pointer].target()?;
        let stride = Some(self.layouts.bytes(element)).filter(|bytes| (1..=room).contains(bytes))?;
        let row = |length: u64, view| Value {
            address,
            form: Form::Row { element, low: 0, length: length.min(room / stride), stride, view },
        };
        Some(match self.program.types[pointer].view {
            View::PrefixedText => row(self.prefix(address)?, View::Text),
            View::PrefixedArray => row(self.prefix(address)?, View::Parts),
            View::TerminatedText => row(room, View::TerminatedText),
            View::Opaque => return None,
            _ if room.is_multiple_of(stride) && room > stride => row(room, View::Parts),
            _ => self.value(address, element),
        })
    }

    /// The length that lies just before `address`.
    fn prefix(&self, address: u64) -> Option<u64> {
        self.memory.bits(address.checked_sub(WORD)?, WORD)
    }

    /// The name of the value's type.
    pub fn type_name(&self, value: Value) -> String {
        match value.form {
            Form::Plain(ty) => self.program.types[ty].name.clone(),
            Form::Row { element, length, .. } => format!("{length} × {}", self.program.types[element].name),
        }
    }

    pub fn bytes(&self, value: Value) -> u64 {
        match value.form {
            Form::Plain(ty) => self.layouts.bytes(ty),
            Form::Row { length, stride, .. } => length * stride,
        }
    }

    fn view(&self, value: Value) -> View {
        match value.form {
            Form::Plain(ty) => self.program.types[ty].view,
            Form::Row { view, .. } => view,
        }
    }

    /// The type of a value that has no parts.
    fn scalar_type(&self, value: Value) -> Option<TypeId> {
        match value.form {
            Form::Plain(ty) if !self.program.types[ty].is_aggregate() => Some(ty),
            _ => None,
        }
    }

    fn parts(&self, value: Value) -> u64 {
        match value.form {
            Form::Plain(ty) => self.program.types[ty].fields().len() as u64,
            Form::Row { length, .. } => length,
        }
    }

    fn part(&self, whole: Value, position: u64) -> Value {
        match whole.form {
            Form::Row { element, stride, .. } => {
                self.value(whole.address.wrapping_add(position * stride), element)
            }
            Form::Plain(ty) => {
                let offset = self.layouts.field_offset(ty, position as usize);
                self.value(
                    whole.address.wrapping_add(offset),
                    self.program.types[ty].fields()[position as usize].ty,
                )
            }
        }
    }

    /// As [`Self::part`], but a variant part gives way to the variant that its tag makes active.
    fn active_part(&self, whole: Value, position: u64) -> Value {
        let part = self.part(whole, position);
        let active = || {
            let Form::Plain(union) = part.form else { return None };
            let variants = Some(&self.program.types[union].variants).filter(|all| !all.is_empty())?;
            let tag = self.part(whole, position.checked_sub(1)?);
            let tag =
                self.integer_value(self.memory.bits(tag.address, self.bytes(tag)), self.scalar_type(tag)?)?;
            variants.iter().find(|(values, _)| values.contains(&tag))
        };
        active().map_or(part, |&(_, variant)| self.part(part, variant as u64))
    }

    /// Calls `visit` with the type and contents of each pointer in the value that is set and not null.
    pub fn for_each_pointer(&self, value: Value, visit: &mut dyn FnMut(TypeId, u64)) {
        match value.form {
            Form::Plain(ty) if matches!(self.program.types[ty].kind, TypeKind::Pointer(_)) => {
                self.memory
                    .bits(value.address, WORD)
                    .filter(|&bits| bits != 0)
                    .into_iter()
                    .for_each(|bits| visit(ty, bits));
            }
            Form::Plain(ty) | Form::Row { element: ty, .. } if self.layouts.holds_pointers(ty) => {
                (0..self.parts(value))
                    .for_each(|position| self.for_each_pointer(self.active_part(value, position), visit));
            }
            _ => {}
        }
    }
}
