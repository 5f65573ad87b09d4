//! The few bytes through which generated code reaches one primitive. They hold the image's only absolute
//! addresses, and they note where the code stood, so Rust code needs no frame pointers.

use serde::{Deserialize, Serialize};
use uplevel_runtime::Entry;

use crate::frames::LEFT_AT_OFFSET;
use crate::image::Reference;
use crate::translate::Symbol;

#[rustfmt::skip]
pub(crate) const GATE_CODE: [u8; 32] = [
    0x48, 0x89, 0x2d, 0, 0, 0, 0, // mov [rip + ...], rbp
    0x48, 0x89, 0x25, 0, 0, 0, 0, // mov [rip + ...], rsp
    0xff, 0x25, 4, 0, 0, 0,       // jmp [rip + 4]
    0xcc, 0xcc, 0xcc, 0xcc,
    0, 0, 0, 0, 0, 0, 0, 0,       // the entry
];
const ENTRY_AT: usize = 24;

/// What the two moves of [`GATE_CODE`] name. A distance counts from the end of its four bytes.
pub(crate) const GATE_REFERENCES: [Reference; 2] = [
    Reference { at: 3, target: Symbol::Data, addend: LEFT_AT_OFFSET as i64 - 4 },
    Reference { at: 10, target: Symbol::Data, addend: LEFT_AT_OFFSET as i64 + 8 - 4 },
];

#[derive(Serialize, Deserialize)]
pub(crate) struct Gate {
    pub primitive: u16,
    pub start: u32,
}

impl Gate {
    pub(crate) fn lead_to(&self, entry: Entry, text: &mut [u8]) {
        text[self.start as usize + ENTRY_AT..][..8].copy_from_slice(&(entry as usize).to_le_bytes());
    }
}
