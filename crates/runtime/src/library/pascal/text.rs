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

#[inline]
pub(super) fn bytes(memory: &impl Memory, at: u64, shape: u64) -> Result<&[u8], Fault> {
    let (start, length) = match shape & 7 {
        BYTES => (at, shape >> 3),
        SHORT => (at + 1, u64::from(memory.load::<1>(at)?[0]).min(shape >> 3)),
        LONG => {
            let start = memory.word(at)?;
            (start, counted::length(memory, start)?)
        }
        CHARACTER => return Ok(std::slice::from_ref(&EVERY_BYTE[usize::from(at as u8)])),
        kind => {
            let (most, mut length) = (if kind == PADDED { shape >> 3 } else { u64::MAX }, 0);
            while at != 0 && length < most && memory.load::<1>(at + length)? != [0] {
                length += 1;
            }
            (at, length)
        }
    };
    if length == 0 { Ok(&[]) } else { memory.bytes(start, length) }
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
    with_copy(cx, at, shape, |cx, text| store(cx, to, to_shape, text))?
}

pub(super) fn join<E: Engine>(
    cx: &mut Context<E>,
    &[to, shape, left, left_shape, right, right_shape]: &Arguments,
) -> Outcome {
    if (to, shape) != (left, left_shape) || !matches!(shape & 7, SHORT | LONG) {
        let joined = [bytes(cx.engine, left, left_shape)?, bytes(cx.engine, right, right_shape)?].concat();
        return store(cx, to, shape, &joined);
    }
    let length = bytes(cx.engine, to, shape)?.len() as u64;
    with_copy(cx, right, right_shape, |cx, addition| {
        let added = (capacity(shape) - length).min(addition.len() as u64);
        if added > 0 {
            let start = set_length(cx, to, shape, length, length + added)?;
            cx.engine.store(start + length, &addition[..added as usize])?;
        }
        Ok(0)
    })?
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
