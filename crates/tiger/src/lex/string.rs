//! String literals and their escapes.

use uplevel_source::{Diagnostic, SourceFile};

use super::{is_blank, messages};

/// The bytes of the literal whose opening quote is at `start`, and the offset just after its closing quote.
pub(super) fn literal(file: &SourceFile, start: usize) -> Result<(Vec<u8>, usize), Diagnostic> {
    let text = file.text();
    let mut bytes = Vec::new();
    let mut at = start + 1;
    loop {
        let special = text[at..].find(['"', '\\', '\n']).map_or(text.len(), |plain| at + plain);
        bytes.extend_from_slice(&file.bytes_of(&text[at..special]));
        match text.as_bytes()[special..] {
            [b'"', ..] => return Ok((bytes, special + 1)),
            [b'\\', _, ..] => {
                let (byte, length) = escape(file, special)?;
                bytes.extend(byte);
                at = special + length;
            }
            _ => return Err(messages::open_string(file, start)),
        }
    }
}

/// The byte that the escape at `start` stands for, which is none for a gap, and the escape's length.
fn escape(file: &SourceFile, start: usize) -> Result<(Option<u8>, usize), Diagnostic> {
    let text = &file.text()[start..];
    let span = |length: usize| file.span(start..start + text.ceil_char_boundary(length));
    let digits = |from: usize, most: usize, radix: u32| {
        let digits = text[from..].chars().take(most).map_while(|digit| digit.to_digit(radix));
        digits.fold((0, 0), |(code, count), digit| (code * radix + digit, count + 1))
    };
    let (byte, length) = match text.as_bytes()[1..] {
        [b'n', ..] => (b'\n', 2),
        [b't', ..] => (b'\t', 2),
        [b'r', ..] => (b'\r', 2),
        [b'a', ..] => (0x07, 2),
        [b'b', ..] => (0x08, 2),
        [b'v', ..] => (0x0b, 2),
        [b'f', ..] => (0x0c, 2),
        [itself @ (b'"' | b'\\'), ..] => (itself, 2),
        [b'^', b'?', ..] => (0x7f, 3),
        [b'^', letter @ b'@'..=b'_', ..] => (letter - b'@', 3),
        [b'^', ..] => return Err(messages::bad_control_escape(span(2))),
        [b'x', ..] => match digits(2, 2, 16) {
            (code, 2) => (code as u8, 4),
            (_, count) => return Err(messages::short_hexadecimal_escape(span(2 + count))),
        },
        [b'0'..=b'9', ..] => match digits(1, 3, 10) {
            (code, 3) => (u8::try_from(code).map_err(|_| messages::code_too_large(code, span(4)))?, 4),
            (code, count) => return Err(messages::short_decimal_escape(code, span(1 + count))),
        },
        [blank, ..] if is_blank(blank.into()) => {
            let rest = text[1..].trim_start_matches(is_blank);
            if !rest.starts_with('\\') {
                return Err(messages::open_gap(span(1)));
            }
            return Ok((None, text.len() - rest.len() + 1));
        }
        _ => return Err(messages::unknown_escape(file.slice(span(2)), span(2))),
    };
    Ok((Some(byte), length))
}
