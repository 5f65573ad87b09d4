//! Counted references: long strings and dynamic arrays.
//!
//! A reference is null, for an empty value, or the address of the first element. Before that lie three words:
//! the capacity in bytes, the count of references and the length. A constant's count is negative and never
//! changes.
//!
//! A description tells where the managed parts of a type lie. It is a table of words, whose first node is
//! that of the type. A node is its kind, its size, its number of parts and then two words for each part: its
//! offset or, for an element, its size; and the position of its node, which is negative if it has nothing
//! managed.

use super::files;
use crate::{Address, Arguments, Context, Engine, Fault, Memory, Outcome, Stop};

const HEADER_BYTES: u64 = 24;
const COUNT_OFFSET: u64 = 16;
const LENGTH_OFFSET: u64 = 8;

const STRING: u64 = 0;
const DYNAMIC: u64 = 1;
const ARRAY: u64 = 2;
const RECORD: u64 = 3;

#[derive(Clone, Copy)]
pub(super) struct Node {
    table: Address,
    at: Address,
}

impl Node {
    pub(super) fn first(table: Address) -> Node {
        Node { table, at: table }
    }

    /// A part's offset or size, and its node.
    pub(super) fn part(self, memory: &impl Memory, index: u64) -> Result<(u64, Option<Node>), Fault> {
        let (number, position) =
            (memory.word(self.at + 24 + 16 * index)?, memory.word(self.at + 32 + 16 * index)?);
        Ok((number, (position as i64 >= 0).then(|| Node { at: self.table + 8 * position, ..self })))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Change {
    Retain,
    Release,
}

#[inline]
pub(super) fn length(memory: &impl Memory, reference: Address) -> Result<u64, Fault> {
    if reference == 0 { Ok(0) } else { memory.word(reference.wrapping_sub(LENGTH_OFFSET)) }
}

pub(super) fn is_sole_owner(memory: &impl Memory, reference: Address) -> Result<bool, Fault> {
    Ok(reference != 0 && memory.word(reference.wrapping_sub(COUNT_OFFSET))? == 1)
}

/// A value of `length` elements with one owner, whose first `kept` elements have the bytes of those of `old`.
/// If it is not `old` itself, the caller still has to let go of that. There is room for a terminator.
pub(super) fn resized<E: Engine>(
    cx: &mut Context<E>,
    old: Address,
    kept: u64,
    length: u64,
    element_bytes: u64,
) -> Outcome {
    if length == 0 {
        return Ok(0);
    }
    let mut bytes = length.saturating_mul(element_bytes).min(1 << 62);
    if is_sole_owner(cx.engine, old)? {
        let capacity = cx.engine.word(old.wrapping_sub(HEADER_BYTES))?;
        if bytes <= capacity && (capacity <= 256 || bytes >= capacity / 4) {
            cx.engine.set_word(old - LENGTH_OFFSET, length)?;
            return Ok(old);
        } else if kept > 0 && bytes > capacity {
            // Growing by a share makes repeated appending linear.
            bytes = bytes.max(capacity + capacity / 2);
        }
    }
    let new = cx.runtime.blocks.allocate_or_fail(cx.engine, HEADER_BYTES + bytes + 1)? + HEADER_BYTES;
    cx.engine.store(new - HEADER_BYTES, [bytes, 1, length].map(u64::to_le_bytes).as_flattened())?;
    if kept > 0 {
        cx.engine.copy(new, old, kept * element_bytes)?;
    }
    Ok(new)
}

/// Says whether the last reference has gone.
fn recount(memory: &mut impl Memory, reference: Address, change: Change) -> Result<bool, Fault> {
    let at = reference.wrapping_sub(COUNT_OFFSET);
    let count = if reference == 0 { -1 } else { memory.word(at)? as i64 };
    if count > 0 {
        memory.set_word(at, if change == Change::Retain { count + 1 } else { count - 1 } as u64)?;
    }
    Ok(matches!((count, change), (1, Change::Release)))
}

pub(super) fn free<E: Engine>(cx: &mut Context<E>, reference: Address) -> Result<(), Fault> {
    cx.runtime.blocks.free(cx.engine, reference.wrapping_sub(HEADER_BYTES))
}

pub(super) fn release_string<E: Engine>(cx: &mut Context<E>, reference: Address) -> Result<(), Fault> {
    if recount(cx.engine, reference, Change::Release)? { free(cx, reference) } else { Ok(()) }
}

/// Counts the references in all the values of one type that lie in `bytes` from `start`. A released one
/// becomes null. Values may be nested as deep as the program likes, so what is left to do is kept in a list.
pub(super) fn visit<E: Engine>(
    cx: &mut Context<E>,
    start: Address,
    bytes: u64,
    node: Option<Node>,
    change: Change,
) -> Result<(), Stop> {
    let (mut next, mut pending, mut dead) = (node.map(|node| (start, bytes, node)), Vec::new(), Vec::new());
    while let Some((start, bytes, node)) = next.take().or_else(|| pending.pop()) {
        let (kind, size) = (cx.engine.word(node.at)?, cx.engine.word(node.at + 8)?);
        for at in (start..start.saturating_add(bytes)).step_by(size.max(1) as usize) {
            match kind {
                STRING | DYNAMIC => {
                    let reference = cx.engine.word(at)?;
                    if recount(cx.engine, reference, change)? {
                        match if kind == DYNAMIC { node.part(cx.engine, 0)? } else { (1, None) } {
                            (size, Some(element)) => {
                                pending.push((
                                    reference,
                                    length(cx.engine, reference)?.saturating_mul(size),
                                    element,
                                ));
                                dead.push(reference);
                            }
                            _ => free(cx, reference)?,
                        }
                    }
                    if change == Change::Release {
                        cx.engine.set_word(at, 0)?;
                    }
                }
                ARRAY => pending.extend(node.part(cx.engine, 0)?.1.map(|element| (at, size, element))),
                RECORD => {
                    for index in 0..cx.engine.word(node.at + 16)? {
                        let (offset, field) = node.part(cx.engine, index)?;
                        pending.extend(field.map(|field| (at + offset, 1, field)));
                    }
                }
                _ if change == Change::Release => files::forget(cx, at)?,
                _ => {}
            }
        }
    }
    Ok(dead.into_iter().try_for_each(|reference| free(cx, reference))?)
}

/// Whether the values are just one long string, as they mostly are.
#[inline]
fn is_one_string(memory: &impl Memory, table: Address, bytes: u64) -> Result<bool, Fault> {
    Ok(bytes == 8 && memory.word(table)? == STRING)
}

#[inline]
fn replace_string<E: Engine>(cx: &mut Context<E>, variable: Address, new: Address) -> Outcome {
    release_string(cx, cx.engine.word(variable)?)?;
    cx.engine.set_word(variable, new)?;
    Ok(0)
}

pub(super) fn retain<E: Engine>(cx: &mut Context<E>, &[at, table, bytes, ..]: &Arguments) -> Outcome {
    if is_one_string(cx.engine, table, bytes)? {
        let string = cx.engine.word(at)?;
        recount(cx.engine, string, Change::Retain)?;
    } else {
        visit(cx, at, bytes, Some(Node::first(table)), Change::Retain)?;
    }
    Ok(0)
}

pub(super) fn release<E: Engine>(cx: &mut Context<E>, &[at, table, bytes, ..]: &Arguments) -> Outcome {
    if is_one_string(cx.engine, table, bytes)? {
        return replace_string(cx, at, 0);
    }
    visit(cx, at, bytes, Some(Node::first(table)), Change::Release)?;
    Ok(0)
}

/// Assignment. The value is read before the old one is released, since it may lie inside that.
pub(super) fn share<E: Engine>(cx: &mut Context<E>, &[to, from, table, bytes, ..]: &Arguments) -> Outcome {
    if is_one_string(cx.engine, table, bytes)? {
        let string = cx.engine.word(from)?;
        recount(cx.engine, string, Change::Retain)?;
        return replace_string(cx, to, string);
    }
    retain(cx, &[from, table, bytes, 0, 0, 0])?;
    super::text::with_copy(cx, from, bytes << 3, |cx, value| {
        release(cx, &[to, table, bytes, 0, 0, 0])?;
        cx.engine.store(to, value)?;
        Ok(0)
    })?
}
