//! Text to preprocessing tokens (C17 6.4).

use std::borrow::Cow;
use std::ops::Range;

use uplevel_source::Span;

use crate::token::{Kind, Names, Token};
use crate::{Fatal, error};

/// `span_of` gives the span of a range of `text`. The last token is an `End`, which starts a line.
pub(crate) fn lex(
    text: &str,
    span_of: impl Fn(Range<usize>) -> Span,
    names: &mut Names,
    comments: &mut Vec<Span>,
) -> Fatal<Vec<Token>> {
    let spliced = Spliced::new(text);
    let span_of = |range: Range<usize>| span_of(spliced.original(range));
    let (text, bytes) = (&*spliced.text, spliced.text.as_bytes());
    let mut tokens = Vec::with_capacity(bytes.len() / 4 + 1);
    let (mut at, mut starts_line, mut after_space) = (0, true, false);
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        match (byte, bytes.get(at + 1)) {
            (b'\n' | b'\r', _) => (at, starts_line) = (at + 1, true),
            (b' ' | b'\t' | 0x0b | 0x0c | 0, _) => at += 1,
            (b'/', Some(b'/')) => {
                at += bytes[at..].iter().take_while(|byte| !matches!(byte, b'\n' | b'\r')).count();
                comments.push(span_of(start..at));
            }
            (b'/', Some(b'*')) => {
                let length = text[at + 2..].find("*/").ok_or_else(|| {
                    error(span_of(at..at + 2), "this comment is never closed").help("end it with `*/`")
                })?;
                at += length + 4;
                comments.push(span_of(start..at));
            }
            _ => {
                let (kind, length) = token(&text[at..], names);
                at += length;
                tokens.push(Token { starts_line, after_space, ..Token::new(kind, span_of(start..at)) });
                (starts_line, after_space) = (false, false);
                continue;
            }
        }
        after_space = true;
    }
    let end = tokens.last().map_or(span_of(0..0), |last: &Token| last.span.after());
    tokens.push(Token { starts_line: true, ..Token::new(Kind::End, end) });
    Ok(tokens)
}

/// The token at the start of `text`, and its length.
pub(crate) fn token(text: &str, names: &mut Names) -> (Kind, usize) {
    let bytes = text.as_bytes();
    if let [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] = bytes {
        let continues = |at: usize| match bytes[at] {
            b'+' | b'-' => matches!(bytes[at - 1], b'e' | b'E' | b'p' | b'P'),
            byte => byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_'),
        };
        let length = (1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len());
        return (Kind::Number(names.intern(&text[..length])), length);
    }
    if let Some((punctuator, length)) = punctuator(bytes) {
        return (Kind::Fixed(punctuator), length);
    }
    let word = text.find(|character| !is_in_name(character)).unwrap_or(text.len());
    match (&text[..word], bytes.get(word)) {
        ("" | "L" | "u" | "U" | "u8", Some(&quote @ (b'"' | b'\''))) => {
            let (length, is_closed) = quoted(bytes, word, quote);
            let spelling = names.intern(&text[..length]);
            match (is_closed, quote) {
                (false, _) => (Kind::Stray(spelling), length),
                (true, b'"') => (Kind::String(spelling), length),
                (true, _) => (Kind::Character(spelling), length),
            }
        }
        ("", _) => {
            let length = text.chars().next().map_or(0, char::len_utf8);
            (Kind::Stray(names.intern(&text[..length])), length)
        }
        (name, _) => (Kind::Name(names.intern(name)), word),
    }
}

fn is_in_name(character: char) -> bool {
    let is_combining_accent = matches!(character, '\u{300}'..='\u{36f}');
    character.is_alphanumeric() || matches!(character, '_' | '$') || is_combining_accent
}

/// Where the literal that opens at `opening` ends, and whether that is at a closing quote.
fn quoted(bytes: &[u8], opening: usize, quote: u8) -> (usize, bool) {
    let mut at = opening + 1;
    loop {
        match bytes.get(at) {
            None | Some(b'\n' | b'\r') => return (at, false),
            Some(&byte) if byte == quote => return (at + 1, true),
            Some(b'\\') if matches!(bytes.get(at + 1), Some(b'\\' | b'"' | b'\'')) => at += 2,
            Some(_) => at += 1,
        }
    }
}

fn punctuator(bytes: &[u8]) -> Option<(&'static str, usize)> {
    let longest_first: &[&'static str] = match bytes {
        [b'%', b':', b'%', b':', ..] => return Some(("##", 4)),
        [b'%', b':', ..] => return Some(("#", 2)),
        [b'<', b':', ..] => return Some(("[", 2)),
        [b':', b'>', ..] => return Some(("]", 2)),
        [b'<', b'%', ..] => return Some(("{", 2)),
        [b'%', b'>', ..] => return Some(("}", 2)),
        [b'(', ..] => &["("],
        [b')', ..] => &[")"],
        [b'[', ..] => &["["],
        [b']', ..] => &["]"],
        [b'{', ..] => &["{"],
        [b'}', ..] => &["}"],
        [b',', ..] => &[","],
        [b';', ..] => &[";"],
        [b':', ..] => &[":"],
        [b'?', ..] => &["?"],
        [b'~', ..] => &["~"],
        [b'.', ..] => &["...", "."],
        [b'#', ..] => &["##", "#"],
        [b'=', ..] => &["==", "="],
        [b'!', ..] => &["!=", "!"],
        [b'*', ..] => &["*=", "*"],
        [b'/', ..] => &["/=", "/"],
        [b'%', ..] => &["%=", "%"],
        [b'^', ..] => &["^=", "^"],
        [b'+', ..] => &["++", "+=", "+"],
        [b'&', ..] => &["&&", "&=", "&"],
        [b'|', ..] => &["||", "|=", "|"],
        [b'-', ..] => &["->", "--", "-=", "-"],
        [b'<', ..] => &["<<=", "<<", "<=", "<"],
        [b'>', ..] => &[">>=", ">>", ">=", ">"],
        _ => &[],
    };
    let found = longest_first.iter().find(|text| text.len() == 1 || bytes.starts_with(text.as_bytes()))?;
    Some((found, found.len()))
}

/// Text in which each line that ends with a backslash is joined to the next.
struct Spliced<'a> {
    text: Cow<'a, str>,
    /// For each joint: where it is in `text`, and how many bytes were dropped up to there.
    joints: Vec<(usize, usize)>,
}

impl Spliced<'_> {
    fn new(text: &str) -> Spliced<'_> {
        let (mut joined, mut joints, mut copied) = (String::new(), Vec::new(), 0);
        for (at, _) in text.match_indices('\\') {
            let rest = text[at + 1..].trim_start_matches([' ', '\t']);
            if let Some(rest) = rest.strip_prefix("\r\n").or_else(|| rest.strip_prefix('\n')) {
                joined.push_str(&text[copied..at]);
                copied = text.len() - rest.len();
                joints.push((joined.len(), copied - joined.len()));
            }
        }
        let text = if joints.is_empty() { Cow::Borrowed(text) } else { Cow::Owned(joined + &text[copied..]) };
        Spliced { text, joints }
    }

    fn original(&self, range: Range<usize>) -> Range<usize> {
        let dropped_up_to = |position: usize| {
            let passed = self.joints.partition_point(|&(at, _)| at <= position);
            self.joints[..passed].last().map_or(0, |&(_, dropped)| dropped)
        };
        let last = range.end.saturating_sub(1).max(range.start);
        range.start + dropped_up_to(range.start)..range.end + dropped_up_to(last)
    }
}
