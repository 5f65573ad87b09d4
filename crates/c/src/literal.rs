//! The values of numbers, character constants and string literals (C17 6.4.4, 6.4.5).

use uplevel_source::{Diagnostic, SourceFile, Span};

use crate::types::Type;
use crate::{error, warning};

pub(crate) enum Number {
    Integer(i64, Type),
    Float(f64, Type),
}

/// An error is the message for the user.
pub(crate) fn number(spelling: &str) -> Result<Number, String> {
    let text = spelling.to_ascii_lowercase();
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x', ..] => (16, &text[2..]),
        [b'0', b'b', ..] => (2, &text[2..]),
        [b'0', ..] => (8, &text[..]),
        _ => (10, &text[..]),
    };
    let malformed = || format!("`{spelling}` is not a number, and a name cannot start with a digit");
    if digits.contains(['.', if radix == 16 { 'p' } else { 'e' }]) && radix != 2 {
        return float(digits, radix == 16).ok_or_else(malformed);
    }
    let (digits, suffix) = digits.split_at(digits.trim_end_matches(['u', 'l']).len());
    if radix == 8 && digits.contains(['8', '9']) && digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(format!("`{spelling}` starts with 0, so it is octal and cannot hold an 8 or a 9"));
    }
    let is_valid = !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
    if !is_valid || spelling.contains("lL") || spelling.contains("Ll") {
        return Err(malformed());
    }
    let (is_unsigned, longs) = match suffix {
        "" | "l" | "ll" => (false, suffix.len()),
        "u" | "ul" | "lu" | "ull" | "llu" => (true, suffix.len() - 1),
        _ => return Err(malformed()),
    };
    let value = u64::from_str_radix(digits, radix)
        .map_err(|_| format!("`{spelling}` is too large for any integer type"))?;
    let ty = match longs {
        0 if !is_unsigned && i32::try_from(value).is_ok() => Type::INT,
        0 if (is_unsigned || radix != 10) && u32::try_from(value).is_ok() => Type::UNSIGNED,
        0 | 1 if !is_unsigned && i64::try_from(value).is_ok() => Type::LONG,
        0 | 1 => Type::UNSIGNED_LONG,
        _ if !is_unsigned && i64::try_from(value).is_ok() => Type::LONG_LONG,
        _ => Type::UNSIGNED_LONG_LONG,
    };
    Ok(Number::Integer(value as i64, ty))
}

fn float(text: &str, is_hexadecimal: bool) -> Option<Number> {
    let (text, ty) = match text.as_bytes().last()? {
        b'f' => (&text[..text.len() - 1], Type::FLOAT),
        b'l' => (&text[..text.len() - 1], Type::LONG_DOUBLE),
        _ => (text, Type::DOUBLE),
    };
    let value = match (is_hexadecimal, ty == Type::FLOAT) {
        (true, true) => f64::from(hexadecimal_float(text)? as f32),
        (true, false) => hexadecimal_float(text)?,
        (false, true) => f64::from(text.parse::<f32>().ok()?),
        (false, false) => text.parse().ok()?,
    };
    Some(Number::Float(value, ty))
}

fn hexadecimal_float(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once('p')?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut significand = 0u64;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if significand >> 60 == 0 {
            significand = significand << 4 | digit;
        } else {
            // Digits that do not fit can only break a tie in the rounding.
            significand |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    // Two steps, since the power of two alone may be out of range.
    let half = (exponent / 2).clamp(-1000, 1000);
    let rest = (exponent - half).clamp(-1000, 1000);
    Some(significand as f64 * 2f64.powi(half as i32) * 2f64.powi(rest as i32))
}

/// The type of one unit of a literal, by its prefix.
pub(crate) fn unit_type(spelling: &str) -> Type {
    match spelling.as_bytes() {
        [b'L', ..] => Type::INT,
        [b'U', ..] => Type::UNSIGNED,
        [b'u', b'"' | b'\'', ..] => Type::UNSIGNED_SHORT,
        _ => Type::CHAR,
    }
}

/// The units between a literal's quotes. Narrow ones are the bytes that the file has there.
pub(crate) fn units(
    spelling: &str,
    unit: Type,
    file: &SourceFile,
    span: Span,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<u32> {
    let opening = spelling.find(['"', '\'']).expect("a literal has quotes");
    let mut rest = &spelling[opening + 1..spelling.len() - 1];
    let mut units = Vec::with_capacity(rest.len() + 1);
    let encode = |text: &str, narrow: &[u8], units: &mut Vec<u32>| match unit {
        Type::CHAR => units.extend(narrow.iter().map(|&byte| u32::from(byte))),
        Type::UNSIGNED_SHORT => units.extend(text.encode_utf16().map(u32::from)),
        _ => units.extend(text.chars().map(u32::from)),
    };
    loop {
        let (plain, escape) = rest.split_once('\\').unwrap_or((rest, ""));
        if plain.is_ascii() || spelling.starts_with("u8") {
            encode(plain, plain.as_bytes(), &mut units);
        } else {
            encode(plain, &file.bytes_of(plain), &mut units);
        }
        let Some(letter) = escape.chars().next() else { return units };
        rest = &escape[letter.len_utf8()..];
        match letter {
            '0'..='7' => {
                let value;
                (value, rest) = leading_digits(escape, 8, 3);
                units.push(value);
            }
            'x' | 'u' | 'U' => {
                let wanted = if letter == 'u' { 4 } else { 8 };
                let (value, after) =
                    leading_digits(rest, 16, if letter == 'x' { usize::MAX } else { wanted });
                match (letter, rest.len() - after.len(), char::from_u32(value)) {
                    ('x', 1.., _) => units.push(value),
                    (_, count, Some(character)) if count == wanted => {
                        let text = character.to_string();
                        encode(&text, text.as_bytes(), &mut units);
                    }
                    _ => diagnostics.push(
                        error(
                            span,
                            format!("`\\{letter}` must be followed by a character's hexadecimal code"),
                        )
                        .help("for a backslash itself, write `\\\\`"),
                    ),
                }
                rest = after;
            }
            '\\' | '\'' | '"' | '?' | '%' | '(' | '[' | '{' => units.push(u32::from(letter)),
            _ => match "abtnvfr".find(letter) {
                Some(position) => units.push(7 + position as u32),
                None if matches!(letter, 'e' | 'E') => units.push(27),
                None => {
                    let message = format!("`\\{letter}` is no escape sequence, so it means `{letter}`");
                    diagnostics.push(warning(span, message).help("for a backslash itself, write `\\\\`"));
                    rest = escape;
                }
            },
        }
    }
}

fn leading_digits(text: &str, radix: u32, most: usize) -> (u32, &str) {
    let digits = text.chars().take(most).map_while(|digit| digit.to_digit(radix));
    let (value, count) = digits
        .fold((0u32, 0), |(value, count), digit| (value.wrapping_mul(radix).wrapping_add(digit), count + 1));
    (value, &text[count..])
}

pub(crate) fn character(
    spelling: &str,
    file: &SourceFile,
    span: Span,
    diagnostics: &mut Vec<Diagnostic>,
) -> (i64, Type) {
    let unit = unit_type(spelling);
    match (&units(spelling, unit, file, span, diagnostics)[..], unit) {
        ([], _) => {
            let help = "a space is `' '`, and the character that ends a string is `'\\0'`";
            diagnostics.push(error(span, "there is no character between these quotes").help(help));
            (0, Type::INT)
        }
        (&[byte], Type::CHAR) => (i64::from(byte as i8), Type::INT),
        (bytes, Type::CHAR) => {
            let help = "single quotes hold one `char`; a string goes in double quotes";
            diagnostics.push(warning(span, format!("{spelling} is more than one byte long")).help(help));
            (i64::from(bytes.iter().fold(0, |value, &byte| value << 8 | (byte & 0xff) as i32)), Type::INT)
        }
        (&[.., last], Type::INT) => (i64::from(last as i32), unit),
        (&[.., last], _) => (i64::from(last), unit),
    }
}
