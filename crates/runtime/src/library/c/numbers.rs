//! Numbers from text: `strtol`, `strtod` and their families.

use super::memory::{run_of, store_text};
use super::{Errno, is_space, set_errno};
use crate::{Address, Arguments, Context, Engine, Fault, Memory, Outcome};

/// A number at the start of some text.
pub(super) struct Parsed {
    /// Of the value, in the type that was asked for.
    pub bits: u64,
    /// Zero if there is no number.
    pub length: usize,
    pub is_out_of_range: bool,
}

const NOTHING: Parsed = Parsed { bits: 0, length: 0, is_out_of_range: false };

fn without_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'+' | b'-'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

fn count_digits(text: &[u8], radix: u32) -> usize {
    text.iter().take_while(|&&byte| char::from(byte).is_digit(radix)).count()
}

/// With a `radix` of 0 the prefix decides.
pub(super) fn integer(text: &[u8], radix: u32, is_signed: bool) -> Parsed {
    let (is_negative, rest) = without_sign(text);
    let (radix, rest) = match (radix, rest) {
        (0 | 16, [b'0', b'x' | b'X', digit, ..]) if digit.is_ascii_hexdigit() => (16, &rest[2..]),
        (0, [b'0', ..]) => (8, rest),
        (0, _) => (10, rest),
        (2..=36, _) => (radix, rest),
        _ => return NOTHING,
    };
    let count @ 1.. = count_digits(rest, radix) else { return NOTHING };
    let mut digits = rest[..count].iter().filter_map(|&byte| char::from(byte).to_digit(radix));
    let size = digits.try_fold(0u64, |size, digit| size.checked_mul(radix.into())?.checked_add(digit.into()));
    let limit = match (is_signed, is_negative) {
        (false, _) => u64::MAX,
        (true, false) => i64::MAX as u64,
        (true, true) => i64::MIN.unsigned_abs(),
    };
    let size = size.filter(|&size| size <= limit);
    let bits = size.map_or(limit, |size| if is_negative { size.wrapping_neg() } else { size });
    Parsed { bits, length: text.len() - rest.len() + count, is_out_of_range: size.is_none() }
}

/// The length of `digits [. digits]`, and that of the same with an exponent if one follows.
fn float_lengths(text: &[u8], radix: u32, exponent_letter: u8) -> Option<(usize, usize)> {
    let whole = count_digits(text, radix);
    let fraction = (text.get(whole) == Some(&b'.')).then(|| count_digits(&text[whole + 1..], radix));
    let significand = whole + fraction.map_or(0, |digits| digits + 1);
    let exponent = match text[significand..].split_first() {
        Some((letter, rest)) if letter.to_ascii_lowercase() == exponent_letter => {
            let digits = without_sign(rest).1;
            Some(count_digits(digits, 10))
                .filter(|&count| count > 0)
                .map_or(0, |count| 1 + rest.len() - digits.len() + count)
        }
        _ => 0,
    };
    (whole + fraction.unwrap_or(0) > 0).then_some((significand, significand + exponent))
}

fn hexadecimal_value(significand: &[u8], exponent: &[u8]) -> f64 {
    let mut exponent = (integer(exponent, 10, true).bits as i64).clamp(-1 << 30, 1 << 30);
    let (mut bits, mut is_fraction) = (0u64, false);
    for &byte in significand {
        match char::from(byte).to_digit(16) {
            None => is_fraction = true,
            Some(digit) if bits >> 60 == 0 => {
                (bits, exponent) = (bits << 4 | u64::from(digit), exponent - 4 * i64::from(is_fraction))
            }
            // Digits that do not fit can only break a tie in the rounding.
            Some(digit) => {
                (bits, exponent) = (bits | u64::from(digit != 0), exponent + 4 * i64::from(!is_fraction))
            }
        }
    }
    libm::scalbn(bits as f64, exponent.clamp(-5000, 5000) as i32)
}

/// A `float` if `is_single`, and else a `double`.
pub(super) fn float(text: &[u8], is_single: bool) -> Parsed {
    let (is_negative, rest) = without_sign(text);
    let starts_with =
        |word: &str| rest.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()));
    let words = [("infinity", f64::INFINITY), ("inf", f64::INFINITY), ("nan", f64::NAN)];
    let (value, length, digits) =
        if let Some((word, value)) = words.into_iter().find(|(word, _)| starts_with(word)) {
            (value, word.len(), &rest[..0])
        } else if starts_with("0x")
            && let Some((significand, length)) = float_lengths(&rest[2..], 16, b'p')
        {
            let (digits, exponent) = rest[2..2 + length].split_at(significand);
            (hexadecimal_value(digits, exponent.get(1..).unwrap_or_default()), 2 + length, digits)
        } else if let Some((significand, length)) = float_lengths(rest, 10, b'e') {
            let written = str::from_utf8(&rest[..length]).expect("digits are ASCII");
            let value = if is_single { written.parse::<f32>().map(f64::from) } else { written.parse() };
            (value.expect("the form was checked"), length, &rest[..significand])
        } else {
            return NOTHING;
        };
    let value = if is_negative { -value } else { value };
    let (bits, is_normal) = match is_single {
        true => (u64::from((value as f32).to_bits()), (value as f32).is_normal()),
        false => (value.to_bits(), value.is_normal()),
    };
    let is_out_of_range = !is_normal && digits.iter().any(|digit| !b"0.".contains(digit));
    Parsed { bits, length: text.len() - rest.len() + length, is_out_of_range }
}

/// Parses a string, and stores where the number ends unless `end` is null.
pub(super) fn from_string<E: Engine>(
    cx: &mut Context<E>,
    start: Address,
    end: Address,
    parse: impl FnOnce(&[u8]) -> Parsed,
) -> Outcome {
    let first = start + run_of(cx.engine, start, u64::MAX, is_space)?.len() as u64;
    let parsed = parse(candidate(cx.engine, first)?);
    if end != 0 {
        cx.engine.set_word(end, if parsed.length == 0 { start } else { first + parsed.length as u64 })?;
    }
    if parsed.is_out_of_range {
        set_errno(cx, Errno::RANGE)?;
    }
    Ok(parsed.bits)
}

/// Enough of a string to hold any number at its start: a number has at most two signs.
fn candidate(memory: &impl Memory, start: Address) -> Result<&[u8], Fault> {
    let signs = std::cell::Cell::new(0);
    run_of(memory, start, u64::MAX, |byte| match byte {
        b'+' | b'-' => signs.replace(signs.get() + 1) < 2,
        _ => byte.is_ascii_alphanumeric() || byte == b'.',
    })
}

/// As on DOS and Windows: only in base 10 is there a sign.
pub(super) fn itoa<E: Engine>(cx: &mut Context<E>, &[value, buffer, radix, ..]: &Arguments) -> Outcome {
    let (value, radix) = (value as i32, (radix as u32).clamp(2, 36));
    let is_negative = value < 0 && radix == 10;
    let size = if is_negative { value.unsigned_abs() } else { value as u32 };
    let rests = std::iter::successors(Some(size), |rest| Some(rest / radix).filter(|&rest| rest > 0));
    let digits = rests.filter_map(|rest| char::from_digit(rest % radix, radix)).map(|digit| digit as u8);
    let mut text: Vec<u8> = digits.chain(is_negative.then_some(b'-')).collect();
    text.reverse();
    Ok(store_text(cx.engine, buffer, &text)?)
}
