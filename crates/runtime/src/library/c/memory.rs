//! Reading strings, whose length is not known until their end is found.

use crate::{Address, Fault, Memory};

const PAGE_BYTES: u64 = 4096;

/// At least one byte from `address` on, and as many more as are sure to be readable if that one is.
#[inline(always)]
pub(super) fn stretch(memory: &impl Memory, address: Address) -> Result<&[u8], Fault> {
    memory.bytes(address, PAGE_BYTES - address % PAGE_BYTES).or_else(|_| memory.bytes(address, 1))
}

/// The bytes before the first that `find_end` finds, but at most `most`.
#[inline(always)]
pub(super) fn up_to(
    memory: &impl Memory,
    start: Address,
    most: u64,
    find_end: impl Fn(&[u8]) -> Option<usize>,
) -> Result<&[u8], Fault> {
    let mut length = 0;
    while length < most {
        let bytes = stretch(memory, start.wrapping_add(length))?;
        let bytes = &bytes[..(bytes.len() as u64).min(most - length) as usize];
        match find_end(bytes) {
            Some(end) => return memory.bytes(start, length + end as u64),
            None => length += bytes.len() as u64,
        }
    }
    if most == 0 { Ok(&[]) } else { memory.bytes(start, most) }
}

/// A string without its zero.
#[inline(always)]
pub(super) fn text(memory: &impl Memory, start: Address) -> Result<&[u8], Fault> {
    text_within(memory, start, u64::MAX)
}

#[inline(always)]
pub(super) fn text_within(memory: &impl Memory, start: Address, most: u64) -> Result<&[u8], Fault> {
    up_to(memory, start, most, |bytes| memchr::memchr(0, bytes))
}

/// The bytes from `start` on that all `belong`.
#[inline]
pub(super) fn run_of(
    memory: &impl Memory,
    start: Address,
    most: u64,
    belongs: impl Fn(u8) -> bool,
) -> Result<&[u8], Fault> {
    up_to(memory, start, most, |bytes| bytes.iter().position(|&byte| !belongs(byte)))
}

/// Stores `bytes` and a zero after them, and gives `start`.
#[inline]
pub(super) fn store_text(memory: &mut impl Memory, start: Address, bytes: &[u8]) -> Result<Address, Fault> {
    let room = memory.bytes_mut(start, bytes.len() as u64 + 1)?;
    room[..bytes.len()].copy_from_slice(bytes);
    room[bytes.len()] = 0;
    Ok(start)
}

/// The units of a wide string, without its zero.
pub(super) fn wide_text(memory: &impl Memory, start: Address) -> impl Iterator<Item = Result<u32, Fault>> {
    let units = (0..).map(move |at: u64| memory.load(start.wrapping_add(4 * at)).map(u32::from_le_bytes));
    units.take_while(|unit| unit != &Ok(0))
}

/// Eight bytes at a time, the first in the lowest bits.
#[inline(always)]
pub(super) fn words(bytes: &[u8]) -> impl Iterator<Item = u64> {
    bytes.as_chunks().0.iter().map(|&chunk| u64::from_le_bytes(chunk))
}

pub(super) const fn in_every_byte(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// The top bit of each byte that is zero.
#[inline(always)]
pub(super) fn zero_bytes(word: u64) -> u64 {
    const LOW_BITS: u64 = in_every_byte(0x7f);
    !(((word & LOW_BITS) + LOW_BITS) | word | LOW_BITS)
}

/// A set of byte values.
pub(super) struct ByteSet([bool; 256]);

impl ByteSet {
    pub(super) fn of(members: impl IntoIterator<Item = u8>) -> ByteSet {
        let mut set = [false; 256];
        members.into_iter().for_each(|member| set[usize::from(member)] = true);
        ByteSet(set)
    }

    #[inline]
    pub(super) fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }
}
