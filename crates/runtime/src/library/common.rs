//! Primitives that belong to no one language.

use crate::{Arguments, Context, Engine, Outcome, Stop};

pub(crate) fn exit<E: Engine>(_: &mut Context<E>, &[status, ..]: &Arguments) -> Outcome {
    Err(Stop::Exit(status as i32))
}

pub(crate) fn identity<E: Engine>(_: &mut Context<E>, &[value, ..]: &Arguments) -> Outcome {
    Ok(value)
}

pub(crate) fn copy<E: Engine>(cx: &mut Context<E>, &[to, from, length, ..]: &Arguments) -> Outcome {
    cx.engine.copy(to, from, length)?;
    Ok(0)
}

pub(crate) fn clear<E: Engine>(cx: &mut Context<E>, &[start, length, ..]: &Arguments) -> Outcome {
    cx.engine.bytes_mut(start, length)?.fill(0);
    Ok(0)
}

/// -1, 0 or 1, by the first byte that differs.
pub(crate) fn compare<E: Engine>(cx: &mut Context<E>, &[left, right, length, ..]: &Arguments) -> Outcome {
    Ok(cx.engine.bytes(left, length)?.cmp(cx.engine.bytes(right, length)?) as i64 as u64)
}
