//! Dynamic arrays. Each routine takes the variable and the description of its type.

use super::counted::{self, Change, Node};
use super::{RANGE_ERROR, failure};
use crate::{Address, Arguments, Context, Engine, Outcome};

/// Gives the variable a new array of these stretches of elements, each an address and a count.
fn rebuild<E: Engine>(
    cx: &mut Context<E>,
    variable: Address,
    node: Node,
    pieces: &[(Address, u64)],
) -> Outcome {
    let (size, element) = node.part(cx.engine, 0)?;
    let new = counted::resized(cx, 0, 0, pieces.iter().map(|piece| piece.1).sum(), size)?;
    let mut filled = 0;
    for &(start, count) in pieces.iter().filter(|piece| piece.1 > 0) {
        cx.engine.copy(new + filled, start, count * size)?;
        filled += count * size;
    }
    counted::visit(cx, new, filled, element, Change::Retain)?;
    counted::visit(cx, variable, 1, Some(node), Change::Release)?;
    cx.engine.set_word(variable, new)?;
    Ok(0)
}

/// The first element, the length and the size of an element.
fn extent<E: Engine>(
    cx: &Context<E>,
    variable: Address,
    node: Node,
) -> Result<(Address, u64, u64), crate::Fault> {
    let start = cx.engine.word(variable)?;
    Ok((start, counted::length(cx.engine, start)?, node.part(cx.engine, 0)?.0))
}

/// The part of `first..first + count` that lies in `0..length`.
fn clamped(first: u64, count: u64, length: u64) -> (u64, u64) {
    let clamp = |position: i64| position.clamp(0, length as i64) as u64;
    let start = clamp(first as i64);
    (start, clamp((first as i64).saturating_add(count as i64)).max(start))
}

pub(super) fn from_elements<E: Engine>(
    cx: &mut Context<E>,
    &[variable, table, start, count, ..]: &Arguments,
) -> Outcome {
    rebuild(cx, variable, Node::first(table), &[(start, count)])
}

pub(super) fn copy<E: Engine>(
    cx: &mut Context<E>,
    &[variable, table, source, first, count, _]: &Arguments,
) -> Outcome {
    let (start, length, size) = extent(cx, source, Node::first(table))?;
    let (first, end) = clamped(first, count, length);
    rebuild(cx, variable, Node::first(table), &[(start + first * size, end - first)])
}

pub(super) fn delete<E: Engine>(
    cx: &mut Context<E>,
    &[variable, table, first, count, ..]: &Arguments,
) -> Outcome {
    let (start, length, size) = extent(cx, variable, Node::first(table))?;
    let (first, end) = clamped(first, count, length);
    rebuild(cx, variable, Node::first(table), &[(start, first), (start + end * size, length - end)])
}

pub(super) fn insert<E: Engine>(
    cx: &mut Context<E>,
    &[variable, table, addition, position, ..]: &Arguments,
) -> Outcome {
    let node = Node::first(table);
    let ((start, length, size), (added, count, _)) =
        (extent(cx, variable, node)?, extent(cx, addition, node)?);
    let (position, _) = clamped(position, 0, length);
    rebuild(
        cx,
        variable,
        node,
        &[(start, position), (added, count), (start + position * size, length - position)],
    )
}

/// `setlength`, with a row of one length for each dimension.
pub(super) fn resize<E: Engine>(
    cx: &mut Context<E>,
    &[variable, table, lengths, dimensions, ..]: &Arguments,
) -> Outcome {
    resize_from(cx, variable, Node::first(table), lengths, dimensions)
}

fn resize_from<E: Engine>(
    cx: &mut Context<E>,
    variable: Address,
    node: Node,
    lengths: Address,
    dimensions: u64,
) -> Outcome {
    let length = cx.engine.word(lengths)?;
    if (length as i64) < 0 {
        return Err(failure(RANGE_ERROR, format!("an array cannot have the length {}", length as i64)));
    }
    let ((mut old, old_length, size), element) = (extent(cx, variable, node)?, node.part(cx.engine, 0)?.1);
    let kept = length.min(old_length);
    if counted::is_sole_owner(cx.engine, old)? {
        counted::visit(cx, old + kept * size, (old_length - kept) * size, element, Change::Release)?;
    } else {
        rebuild(cx, variable, node, &[(old, kept)])?;
        old = cx.engine.word(variable)?;
    }
    let new = counted::resized(cx, old, kept, length, size)?;
    if new != old && old != 0 {
        counted::free(cx, old)?;
    }
    cx.engine.set_word(variable, new)?;
    if length > kept {
        cx.engine.bytes_mut(new + kept * size, (length - kept) * size)?.fill(0);
    }
    if let Some(row) = element.filter(|_| dimensions > 1) {
        for index in 0..length {
            resize_from(cx, new + index * size, row, lengths + 8, dimensions - 1)?;
        }
    }
    Ok(0)
}
