//! Numbers from text, as Free Pascal's `val` reads them, and integers as text.

use super::{exceptions, strings, text};
use crate::{Arguments, Context, Engine, Outcome};

/// The bits of the number, or the position of the first character that is wrong, counted from 1.
type Parse = fn(&[u8]) -> Result<u64, usize>;

/// Passes blanks and a sign, and says whether that was a minus.
fn after_sign(text: &[u8]) -> (usize, bool) {
    let blanks = text.iter().take_while(|&&byte| byte == b' ' || byte == b'\t').count();
    let sign = text.get(blanks).filter(|&&byte| byte == b'+' || byte == b'-');
    (blanks + usize::from(sign.is_some()), sign == Some(&b'-'))
}

/// A zero byte ends the digits.
pub(super) fn integer(text: &[u8]) -> Result<u64, usize> {
    let text = text.split(|&byte| byte == 0).next().unwrap_or(text);
    let (start, is_negative) = after_sign(text);
    let (radix, start) = match text[start..] {
        [b'$' | b'x' | b'X', ..] => (16, start + 1),
        [b'0', b'x' | b'X', ..] => (16, start + 2),
        [b'%', ..] => (2, start + 1),
        [b'&', ..] => (8, start + 1),
        _ => (10, start),
    };
    let mut value = 0u64;
    for position in start..text.len().max(start + 1) {
        let digit = text.get(position).and_then(|&byte| char::from(byte).to_digit(radix));
        let next = digit.and_then(|digit| value.checked_mul(radix.into())?.checked_add(digit.into()));
        value = next.filter(|&next| !is_negative || next <= 1 << 63).ok_or(position + 1)?;
    }
    Ok(if is_negative { value.wrapping_neg() } else { value })
}

pub(super) fn real(text: &[u8]) -> Result<u64, usize> {
    let digits_from =
        |start: usize| start + text[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (start, is_negative) = after_sign(text);
    let mut end = digits_from(start);
    if text.get(end) == Some(&b'.') {
        end = digits_from(end + 1);
    }
    if end > start && matches!(text.get(end), Some(b'e' | b'E')) {
        end = digits_from(end + 1 + usize::from(matches!(text.get(end + 1), Some(b'+' | b'-'))));
    }
    let value = str::from_utf8(&text[start..end]).ok().and_then(|digits| digits.parse::<f64>().ok());
    let value = value.filter(|value| end == text.len() && value.is_finite()).ok_or(end + 1)?;
    Ok(if is_negative { -value } else { value }.to_bits())
}

pub(super) fn trimmed_real(text: &[u8]) -> Result<u64, usize> {
    real(strings::trim_right(text))
}

/// The names and numbers of an enumeration, from `name=number` with spaces between.
pub(super) fn named_values(table: &[u8]) -> impl Iterator<Item = (&[u8], u64)> {
    table.split(|&byte| byte == b' ').filter_map(|entry| {
        let (name, number) = entry.split_at(entry.iter().position(|&byte| byte == b'=')?);
        Some((name, integer(&number[1..]).ok()?))
    })
}

pub(super) fn val<E: Engine>(
    cx: &mut Context<E>,
    &[at, shape, code, ..]: &Arguments,
    parse: Parse,
) -> Outcome {
    let parsed = parse(text::bytes(cx.engine, at, shape)?);
    cx.engine.set_word(code, parsed.err().unwrap_or(0) as u64)?;
    Ok(parsed.unwrap_or(0))
}

pub(super) fn or_raise<E: Engine>(
    cx: &mut Context<E>,
    &[at, shape, ..]: &Arguments,
    parse: Parse,
    kind: &str,
) -> Outcome {
    let text = text::bytes(cx.engine, at, shape)?;
    let parsed = parse(text).map_err(|_| [b"\"", text, b"\" is an invalid ", kind.as_bytes()].concat());
    parsed.map_err(|message| exceptions::conversion_error(cx, message))
}

pub(super) fn or_default<E: Engine>(
    cx: &mut Context<E>,
    &[at, shape, default, ..]: &Arguments,
    parse: Parse,
) -> Outcome {
    Ok(parse(text::bytes(cx.engine, at, shape)?).unwrap_or(default))
}

pub(super) fn attempt<E: Engine>(
    cx: &mut Context<E>,
    &[at, shape, result, ..]: &Arguments,
    parse: Parse,
) -> Outcome {
    let parsed = parse(text::bytes(cx.engine, at, shape)?);
    cx.engine.set_word(result, parsed.unwrap_or(0))?;
    super::truth(parsed.is_ok())
}

pub(super) fn decimal<E: Engine>(
    cx: &mut Context<E>,
    &[to, shape, value, is_unsigned, ..]: &Arguments,
) -> Outcome {
    let mut room = itoa::Buffer::new();
    text::store(
        cx,
        to,
        shape,
        if is_unsigned != 0 { room.format(value) } else { room.format(value as i64) }.as_bytes(),
    )
}

/// Exactly `count` digits of so many bits each.
pub(super) fn last_digits<E: Engine>(
    cx: &mut Context<E>,
    &[to, shape, value, count, ..]: &Arguments,
    bits: u32,
) -> Outcome {
    let digit = |position: u32| {
        b"0123456789ABCDEF"[(value.checked_shr(position * bits).unwrap_or(0) % (1 << bits)) as usize]
    };
    text::store(cx, to, shape, &(0..u32::from(count as u8)).rev().map(digit).collect::<Vec<u8>>())
}

/// At least `count` digits. A negative number that fits 32 bits is shown in 32.
pub(super) fn padded_hexadecimal<E: Engine>(
    cx: &mut Context<E>,
    &[to, shape, value, count, ..]: &Arguments,
) -> Outcome {
    let value = i32::try_from(value as i64).map_or(value, |narrow| u64::from(narrow as u32));
    text::store(cx, to, shape, format!("{value:00$X}", usize::from(count as u8)).as_bytes())
}

pub(super) fn truth<E: Engine>(cx: &mut Context<E>, &[to, shape, value, as_word, ..]: &Arguments) -> Outcome {
    text::store(
        cx,
        to,
        shape,
        [["0", "-1"], ["False", "True"]][usize::from(as_word != 0)][usize::from(value != 0)].as_bytes(),
    )
}
