//! Characters that come with text pasted from a slide. They look like ordinary ones, so messages name them.

use crate::{Diagnostic, Span};

const QUOTE: &str = "a typographic quote";

/// What the character is, and what to do about it.
fn lookalike(character: char) -> Option<(&'static str, String)> {
    let plain = |text: &str| format!("type a plain `{text}` in its place");
    let of_code = |code: u32| plain(char::from(code as u8).encode_utf8(&mut [0]));
    Some(match character {
        '‘' | '’' | '‚' | '´' | '′' | '＇' => (QUOTE, plain("'")),
        '“' | '”' | '„' | '″' | '«' | '»' | '＂' => (QUOTE, plain("\"")),
        '‐'..='―' | '−' => ("a typographic dash", plain("-")),
        '∼' | '˜' => ("a typographic tilde", plain("~")),
        '…' => ("a typographic ellipsis", "type plain dots in its place".to_owned()),
        'ﬀ'..='ﬄ' => {
            ("a ligature", plain(["ff", "fi", "fl", "ffi", "ffl"][character as usize - 'ﬀ' as usize]))
        }
        '≤' | '⩽' => ("a mathematical sign", plain("<=")),
        '≥' | '⩾' => ("a mathematical sign", plain(">=")),
        '×' | '∗' | '⋅' | '·' => ("a mathematical sign", plain("*")),
        '≠' | '÷' | '∧' | '∨' | '¬' | '←' | '→' | '≔' => {
            ("a mathematical sign", "type the language's own operator in its place".to_owned())
        }
        '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{2028}' | '\u{2029}' | '\u{202f}' | '\u{3000}' => {
            ("a special space", "type an ordinary space in its place".to_owned())
        }
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{feff}' => {
            ("an invisible character", "delete it, or type the line again".to_owned())
        }
        '！'..='～' => ("a full-width character", of_code(u32::from(character) - 0xfee0)),
        '。' => ("a full-width character", plain(".")),
        '、' => ("a full-width character", plain(",")),
        '【' => ("a full-width character", plain("[")),
        '】' => ("a full-width character", plain("]")),
        '《' => ("a full-width character", plain("<")),
        '》' => ("a full-width character", plain(">")),
        _ => return None,
    })
}

/// The error for a character that starts no token.
pub fn stray_character(character: char, span: Span) -> Diagnostic {
    let code = format!("U+{:04X}", u32::from(character));
    let error = |message: String| Diagnostic::error(message).primary(span, "");
    match lookalike(character) {
        Some((name, help)) => {
            error(format!("this is {name} ({code}), which a program cannot use")).help(help)
        }
        None if character.is_control() => {
            let error = error(format!("the control character {code} cannot be used here"));
            match character {
                '\0' => {
                    error.help("if this is a text in UTF-16, save it with a byte-order mark, or as UTF-8")
                }
                _ => error,
            }
        }
        None if character.is_ascii() => error(format!("the character `{character}` cannot be used here")),
        None => error(format!("the character `{character}` ({code}) cannot be used here")),
    }
}

/// Help for a line that cannot be read, if a pasted character in it may be the cause.
pub fn pasted_character(text: &str) -> Option<String> {
    pasted_quote(text).or_else(|| text.chars().find_map(description))
}

/// Help for a literal that is not closed, if a pasted quote in the rest of its line was meant to close it.
pub fn pasted_quote(text: &str) -> Option<String> {
    let line = text.lines().next()?;
    line.chars()
        .filter(|&character| lookalike(character).is_some_and(|(name, _)| name == QUOTE))
        .find_map(description)
}

fn description(character: char) -> Option<String> {
    let (name, help) = lookalike(character)?;
    Some(format!("this line has {name} (U+{:04X}); {help}", u32::from(character)))
}
