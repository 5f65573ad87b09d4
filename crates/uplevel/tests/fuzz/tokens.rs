//! A rough lexer that serves every language.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Word,
    Number,
    Quoted,
    Symbol,
}

#[derive(Clone)]
pub(crate) struct Token {
    pub kind: Kind,
    pub text: String,
    /// The space after it.
    pub space: String,
}

const PAIRS: &str = r":= .. <= >= <> == != && || ++ -- -> += -= *= /= |= &= << >> /\ \/ \= // /* */ (* *) ##";

/// A comment counts as space, so that changes go to what is compiled.
fn after_space<'a>(mut text: &'a str, comment: Option<(&str, &str)>) -> &'a str {
    loop {
        text = text.trim_start();
        match comment.and_then(|(start, end)| text.strip_prefix(start)?.split_once(end)) {
            Some((_, rest)) => text = rest,
            None => return text,
        }
    }
}

pub(crate) fn split(text: &str, comment: Option<(&str, &str)>) -> Vec<Token> {
    let (mut rest, mut tokens) = (after_space(text, comment), Vec::new());
    while let Some(first) = rest.chars().next() {
        let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
        let closing = || rest[1..].find([first, '\n']).filter(|&at| rest[1 + at..].starts_with(first));
        let (kind, length) = match first {
            '0'..='9' => (Kind::Number, word),
            _ if word > 0 => (Kind::Word, word),
            '"' | '\'' => closing().map_or((Kind::Symbol, 1), |at| (Kind::Quoted, at + 2)),
            _ if PAIRS.split(' ').any(|pair| rest.starts_with(pair)) => (Kind::Symbol, 2),
            _ => (Kind::Symbol, first.len_utf8()),
        };
        let (text, after) = rest.split_at(length);
        rest = after_space(after, comment);
        tokens.push(Token {
            kind,
            text: text.to_owned(),
            space: after[..after.len() - rest.len()].to_owned(),
        });
    }
    tokens
}

pub(crate) fn join(tokens: &[Token]) -> String {
    tokens.iter().flat_map(|token| [token.text.as_str(), &token.space]).collect()
}

/// The positions after `start` at which all that was opened since is closed.
pub(crate) fn balanced_ends(tokens: &[Token], start: usize) -> impl Iterator<Item = usize> {
    let depths = tokens[start..].iter().scan(0u32, |depth, token| {
        *depth = match token.text.as_str() {
            "(" | "[" | "{" | "begin" | "record" | "try" => *depth + 1,
            ")" | "]" | "}" | "end" => depth.checked_sub(1)?,
            _ => *depth,
        };
        Some(*depth)
    });
    depths.zip(start + 1..).filter(|&(depth, _)| depth == 0).map(|(_, end)| end)
}
