//! Strings in the program's memory.
//!
//! A string is known by a word, which is usually its address, and a shape. The shape's low three bits are one
//! of the kinds below, and the rest is a size.

use super::counted;
use crate::{Address, Arguments, Context, Engine, Fault, Memory, Outcome};

/// Exactly so many bytes.
const BYTES: u64 = 0;
/// A byte that holds the length, then room for so many.
const SHORT: u64 = 1;
/// A variable that holds a counted reference. A zero byte follows the string's own.
pub(super) const LONG: u64 = 2;
/// The word is the one character.
const CHARACTER: u64 = 3;
/// So many bytes, up to the first zero.
const PADDED: u64 = 4;
/// Any number of bytes, up to the first zero. They may lie inside another string.
const TERMINATED: u64 = 5;

static EVERY_BYTE: [u8; 256] = {
    let (mut bytes, mut at) = ([0; 256], 0);
    while at < 256 {
        bytes[at] = at as u8;
        at += 1;
    }
    bytes
};

/// The most bytes that can be stored in a string of this shape.
pub(super) fn capacity(shape: u64) -> u64 {
    if shape == LONG { u64::MAX } else { shape >> 3 }
}

pub(super) fn is_character(shape: u64) -> bool {
    shape & 7 == CHARACTER
}

/// Some or all of a string, where it lies.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    /// An address, or the one character.
    start: u64,
    length: u64,
    kind: u64,
}

impl Piece {
    #[inline(always)]
    pub(super) fn of(memory: &impl Memory, at: u64, shape: u64) -> Result<Piece, Fault> {
        let kind = shape & 7;
        let (start, length) = match kind {
            SHORT => (at + 1, u64::from(memory.load::<1>(at)?[0]).min(shape >> 3)),
            LONG => {
                let start = memory.word(at)?;
                (start, counted::length(memory, start)?)
            }
            BYTES | CHARACTER => (at, shape >> 3),
            _ => (at, length_before_zero(memory, at, if kind == PADDED { shape >> 3 } else { u64::MAX })?),
        };
        Ok(Piece { start, length, kind })
    }

    /// The first `count` bytes, as far as there are any, and the rest.
    #[inline(always)]
    pub(super) fn split(self, count: i64) -> (Piece, Piece) {
        let length = self.length.min(count.max(0) as u64);
        (
            Piece { length, ..self },
            Piece { start: self.start.wrapping_add(length), length: self.length - length, ..self },
        )
    }

    #[inline(always)]
    fn bytes(self, memory: &impl Memory) -> Result<&[u8], Fault> {
        match self {
            Piece { length: 0, .. } => Ok(&[]),
            Piece { kind: CHARACTER, .. } => {
                Ok(std::slice::from_ref(&EVERY_BYTE[usize::from(self.start as u8)]))
            }
            _ => memory.bytes(self.start, self.length),
        }
    }
}

#[inline(never)]
fn length_before_zero(memory: &impl Memory, at: Address, most: u64) -> Result<u64, Fault> {
    let mut length = 0;
    while at != 0 && length < most && memory.load::<1>(at + length)? != [0] {
        length += 1;
    }
    Ok(length)
}

#[inline(always)]
pub(super) fn bytes(memory: &impl Memory, at: u64, shape: u64) -> Result<&[u8], Fault> {
    Piece::of(memory, at, shape)?.bytes(memory)
}

/// As [`store`], for the pieces in a row, with no copy between. They are moved last to first, so any that
/// lies in the target must start where the target does, or be the last.
#[inline(always)]
pub(super) fn splice<E: Engine, const N: usize>(
    cx: &mut Context<E>,
    to: Address,
    shape: u64,
    pieces: [Piece; N],
) -> Outcome {
    if !matches!(shape & 7, SHORT | LONG) || pieces.iter().any(|piece| piece.kind == TERMINATED) {
        return splice_copies(cx, to, shape, &pieces);
    }
    let mut end = pieces.iter().fold(0u64, |sum, piece| sum.saturating_add(piece.length));
    let length = end.min(capacity(shape));
    let (mut old, mut start, mut kept) = (0, to + 1, 0);
    if shape == LONG {
        old = cx.engine.word(to)?;
        kept = if pieces[0].kind == LONG && pieces[0].start == old { pieces[0].length } else { 0 };
        start = counted::resized(cx, old, kept, length, 1)?;
    }
    for piece in pieces.into_iter().rev() {
        end = end.saturating_sub(piece.length);
        match (piece.length.min(length.saturating_sub(end)), piece.kind) {
            (0, _) => {}
            (_, CHARACTER) => cx.engine.store(start + end, &[piece.start as u8])?,
            _ if end < kept || piece.start == start + end => {}
            (count, _) => copy_text(cx.engine, start + end, piece.start, count)?,
        }
    }
    if shape == LONG {
        return replace_long(cx, to, old, start, length);
    }
    cx.engine.store(to, &[length as u8])?;
    Ok(0)
}

/// Most pieces are so short that calling a general copy would cost more than making it. `count` is not zero.
#[inline(always)]
fn copy_text(memory: &mut impl Memory, to: Address, from: Address, count: u64) -> Result<(), Fault> {
    /// Reads all the parts before it writes any.
    #[inline(always)]
    fn copy_parts<const BYTES: usize, const PARTS: usize>(
        memory: &mut impl Memory,
        to: Address,
        from: Address,
        count: u64,
        offsets: [usize; PARTS],
    ) -> Result<(), Fault> {
        let (source, mut parts) = (memory.bytes(from, count)?, [[0; BYTES]; PARTS]);
        for (part, at) in parts.iter_mut().zip(offsets) {
            part.copy_from_slice(&source[at..at + BYTES]);
        }
        let target = memory.bytes_mut(to, count)?;
        for (part, at) in parts.iter().zip(offsets) {
            target[at..at + BYTES].copy_from_slice(part);
        }
        Ok(())
    }
    match count as usize {
        length @ 1..4 => copy_parts::<1, 3>(memory, to, from, count, [0, length / 2, length - 1]),
        length @ 4..=16 => {
            let inset = length / 8 * 4;
            copy_parts::<4, 4>(memory, to, from, count, [0, inset, length - 4 - inset, length - 4])
        }
        _ => memory.copy(to, from, count),
    }
}

#[inline(never)]
fn splice_copies<E: Engine>(cx: &mut Context<E>, to: Address, shape: u64, pieces: &[Piece]) -> Outcome {
    store_made(cx, to, shape, |cx, text| {
        for piece in pieces {
            text.extend_from_slice(piece.bytes(cx.engine)?);
        }
        Ok(0)
    })
}

/// Stores what `make` adds to an empty text, whose room is used again.
#[inline]
pub(super) fn store_made<E: Engine>(
    cx: &mut Context<E>,
    to: Address,
    shape: u64,
    make: impl FnOnce(&mut Context<E>, &mut Vec<u8>) -> Outcome,
) -> Outcome {
    let mut text = std::mem::take(&mut cx.runtime.pascal.spare_text);
    make(cx, &mut text)?;
    store(cx, to, shape, &text)?;
    text.clear();
    cx.runtime.pascal.spare_text = text;
    Ok(0)
}

/// What does not fit is cut off, and an array is filled up with zeros.
pub(super) fn store<E: Engine>(cx: &mut Context<E>, to: Address, shape: u64, text: &[u8]) -> Outcome {
    let text = &text[..capacity(shape).min(text.len() as u64) as usize];
    match shape & 7 {
        SHORT => {
            let room = cx.engine.bytes_mut(to, text.len() as u64 + 1)?;
            room[0] = text.len() as u8;
            room[1..].copy_from_slice(text);
        }
        LONG => {
            let start = resize_long(cx, to, 0, text.len() as u64)?;
            if !text.is_empty() {
                cx.engine.store(start, text)?;
            }
        }
        _ => {
            let (used, rest) = cx.engine.bytes_mut(to, shape >> 3)?.split_at_mut(text.len());
            used.copy_from_slice(text);
            rest.fill(0);
        }
    }
    Ok(0)
}

/// Leaves the variable with a string of `length` bytes that it alone owns, of which the first `kept` are as
/// before.
fn resize_long<E: Engine>(cx: &mut Context<E>, variable: Address, kept: u64, length: u64) -> Outcome {
    let old = cx.engine.word(variable)?;
    let new = counted::resized(cx, old, kept, length, 1)?;
    replace_long(cx, variable, old, new, length)
}

/// Terminates `new` and gives it to the variable that held `old`.
#[inline]
fn replace_long<E: Engine>(
    cx: &mut Context<E>,
    variable: Address,
    old: Address,
    new: Address,
    length: u64,
) -> Outcome {
    if new != old {
        counted::release_string(cx, old)?;
        cx.engine.set_word(variable, new)?;
    }
    if new != 0 {
        cx.engine.store(new + length, &[0])?;
    }
    Ok(new)
}

/// Calls `action` with a copy of a string, which stays as it is whatever is stored meanwhile.
#[inline]
pub(super) fn with_copy<E: Engine, T>(
    cx: &mut Context<E>,
    at: u64,
    shape: u64,
    action: impl FnOnce(&mut Context<E>, &[u8]) -> T,
) -> Result<T, Fault> {
    let (text, mut room) = (bytes(cx.engine, at, shape)?, [0; 64]);
    Ok(match room.get_mut(..text.len()) {
        Some(copy) => {
            copy.copy_from_slice(text);
            action(cx, copy)
        }
        None => {
            let copy = text.to_vec();
            action(cx, &copy)
        }
    })
}

pub(super) fn assign<E: Engine>(cx: &mut Context<E>, &[to, to_shape, at, shape, ..]: &Arguments) -> Outcome {
    splice(cx, to, to_shape, [Piece::of(cx.engine, at, shape)?])
}

pub(super) fn join<E: Engine>(
    cx: &mut Context<E>,
    &[to, shape, left, left_shape, right, right_shape]: &Arguments,
) -> Outcome {
    splice(
        cx,
        to,
        shape,
        [Piece::of(cx.engine, left, left_shape)?, Piece::of(cx.engine, right, right_shape)?],
    )
}

/// Gives the address of the first byte.
fn set_length<E: Engine>(cx: &mut Context<E>, at: Address, shape: u64, kept: u64, length: u64) -> Outcome {
    if shape == LONG {
        return resize_long(cx, at, kept, length);
    }
    cx.engine.store(at, &[length as u8])?;
    Ok(at + 1)
}

/// Comes before a character of a long string is changed.
pub(super) fn unshare<E: Engine>(cx: &mut Context<E>, &[variable, ..]: &Arguments) -> Outcome {
    let length = counted::length(cx.engine, cx.engine.word(variable)?)?;
    resize_long(cx, variable, length, length)
}

pub(super) fn resize<E: Engine>(cx: &mut Context<E>, &[at, shape, length, ..]: &Arguments) -> Outcome {
    let length = ((length as i64).max(0) as u64).min(capacity(shape));
    let kept = if shape == LONG { length.min(bytes(cx.engine, at, shape)?.len() as u64) } else { length };
    let start = set_length(cx, at, shape, kept, length)?;
    if length > kept {
        cx.engine.bytes_mut(start + kept, length - kept)?.fill(0);
    }
    Ok(0)
}
