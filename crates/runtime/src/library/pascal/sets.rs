//! Sets of more than one word. A frame holds the value of a set's first bit, and below that its size in
//! bytes.

use uplevel_lir::Violation;

use super::text::with_copy;
use crate::{Arguments, Context, Engine, Fault, Outcome};

fn unpacked(frame: u64) -> (i64, u64) {
    (frame as i64 >> 32, frame & u64::from(u32::MAX))
}

/// Adds a member to the bytes of a set that starts at `first`. One that has no bit there is dropped.
fn add(set: &mut [u8], first: i64, value: i64, low: u64, high: u64) -> Result<(), Fault> {
    let (low, high, bit) = (low as i64, high as i64, value.wrapping_sub(first) as u64);
    if !(low..=high).contains(&value) {
        return Err(Fault::Check { violation: Violation::Range, value, low, high });
    }
    if let Some(byte) = set.get_mut((bit / 8) as usize) {
        *byte |= 1 << (bit % 8);
    }
    Ok(())
}

/// A member outside `low..=high` is a fault, here and in [`include`].
pub(super) fn convert<E: Engine>(
    cx: &mut Context<E>,
    &[to, frame, from, from_frame, low, high]: &Arguments,
) -> Outcome {
    let ((first, bytes), (from_first, from_bytes)) = (unpacked(frame), unpacked(from_frame));
    with_copy(cx, from, from_bytes << 3, |cx, source| {
        let set = cx.engine.bytes_mut(to, bytes)?;
        set.fill(0);
        for (&byte, start) in source.iter().zip((from_first..).step_by(8)).filter(|(byte, _)| **byte != 0) {
            (0..8)
                .filter(|bit| byte >> bit & 1 == 1)
                .try_for_each(|bit| add(set, first, start + bit, low, high))?;
        }
        Ok(0)
    })?
}

pub(super) fn include<E: Engine>(
    cx: &mut Context<E>,
    &[to, frame, least, greatest, low, high]: &Arguments,
) -> Outcome {
    let ((first, bytes), least, greatest) = (unpacked(frame), least as i64, greatest as i64);
    let set = cx.engine.bytes_mut(to, bytes)?;
    if least <= greatest {
        let between = least.max(first)..greatest.min(first + 8 * bytes as i64);
        [least, greatest]
            .into_iter()
            .chain(between)
            .try_for_each(|value| add(set, first, value, low, high))?;
    }
    Ok(0)
}

pub(super) fn combine<E: Engine>(
    cx: &mut Context<E>,
    &[to, left, right, frame, ..]: &Arguments,
    by: impl Fn(u8, u8) -> u8,
) -> Outcome {
    let bytes = unpacked(frame).1;
    with_copy(cx, right, bytes << 3, |cx, right| {
        cx.engine.copy(to, left, bytes)?;
        cx.engine
            .bytes_mut(to, bytes)?
            .iter_mut()
            .zip(right)
            .for_each(|(left, &right)| *left = by(*left, right));
        Ok(0)
    })?
}

pub(super) fn is_subset<E: Engine>(cx: &mut Context<E>, &[part, whole, frame, ..]: &Arguments) -> Outcome {
    let bytes = unpacked(frame).1;
    super::truth(
        cx.engine
            .bytes(part, bytes)?
            .iter()
            .zip(cx.engine.bytes(whole, bytes)?)
            .all(|(part, whole)| part & !whole == 0),
    )
}
