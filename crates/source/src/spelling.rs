//! Wording that the messages of all languages share.

use crate::{Diagnostic, Span};

/// Comparing two spellings takes the product of their lengths.
const LONGEST_MISSPELLING: usize = 100;

/// The candidate that `written` most likely is a slip for: the same but for letter case, or about one
/// edit in three letters away. Ties go to the first in alphabetical order, so any order of candidates
/// gives the same answer.
pub fn near_miss<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if written.len() > LONGEST_MISSPELLING {
        return None;
    }
    let folded = written.to_lowercase();
    let tolerance = (written.len() / 3).min(3);
    candidates
        .into_iter()
        .filter(|&candidate| candidate != written && candidate.len().abs_diff(written.len()) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&folded, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min()
        .map(|(_, candidate)| candidate)
}

/// `a`, `a and b`, `a, b and c`, with the given word before the last.
pub fn prose_list<T: AsRef<str>>(items: &[T], conjunction: &str) -> String {
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        Some((last, earlier)) if !earlier.is_empty() => {
            format!("{} {conjunction} {last}", earlier.join(", "))
        }
        _ => items.concat(),
    }
}

/// `1 argument`, `2 arguments`.
pub fn quantity(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A user's text made safe for one line of a terminal: tabs become spaces, and other control characters escapes.
pub fn printable(text: &str) -> String {
    let mut shown = String::new();
    for character in text.chars() {
        match character {
            '\t' => shown.push(' '),
            _ if character.is_control() => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
    }
    shown
}

/// The error for a character that starts no token. Those that come with text pasted from a slide
/// look like ordinary ones, so they are named.
pub fn stray_character(character: char, span: Span) -> Diagnostic {
    let code = u32::from(character);
    let lookalike = match character {
        '‘' | '’' | '´' => Some(("a typographic quote", '\'')),
        '“' | '”' | '„' => Some(("a typographic quote", '"')),
        '‐'..='―' | '−' => Some(("a typographic dash", '-')),
        '∼' | '˜' => Some(("a typographic tilde", '~')),
        '\u{a0}' | '\u{2000}'..='\u{200b}' | '\u{202f}' | '\u{3000}' => Some(("a special space", ' ')),
        '！'..='～' => Some(("a full-width character", char::from((code - 0xfee0) as u8))),
        _ => None,
    };
    match lookalike {
        Some((name, plain)) => {
            let plain =
                if plain == ' ' { "an ordinary space".to_owned() } else { format!("a plain `{plain}`") };
            Diagnostic::error(format!("this is {name} (U+{code:04X}), which a program cannot use"))
                .primary(span, "")
                .help(format!("type {plain} in its place"))
        }
        None if character.is_control() => {
            Diagnostic::error(format!("the control character U+{code:04X} cannot be used here"))
                .primary(span, "")
        }
        None => {
            Diagnostic::error(format!("the character `{character}` cannot be used here")).primary(span, "")
        }
    }
}
