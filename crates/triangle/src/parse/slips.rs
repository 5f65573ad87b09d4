//! Well-known slips that can break any rule of the grammar, recognised from the tokens around the place
//! where parsing stopped.

use uplevel_source::{Diagnostic, Span, near_miss, pasted_quote, stray_character};

use super::cursor::Cursor;
use crate::lex::{Kind, RESERVED_WORDS, Token};
use crate::standard;

pub(super) fn recognise(cursor: &Cursor) -> Option<Diagnostic> {
    let suspects = [callee_before(cursor), Some(cursor.previous()), Some(cursor.next())];
    not_equal_as_comment(cursor)
        .or_else(|| invalid_text(cursor))
        .or_else(|| foreign_comment(cursor))
        .or_else(|| operator_as_word(cursor))
        .or_else(|| suspects.into_iter().flatten().find_map(|token| meant_as_keyword(cursor, token)))
        .or_else(|| misplaced_selector(cursor))
}

const COMMENTS: &str = "a comment starts with `!` and runs to the end of the line";

fn invalid_text(cursor: &Cursor) -> Option<Diagnostic> {
    let token = cursor.next();
    if token.kind != Kind::Invalid {
        return None;
    }
    let (before, rest) = cursor.file.text().split_at(cursor.file.range(token.span).start);
    let line = rest.lines().next()?;
    let first = line.chars().next()?;
    let span_of = |length: usize| cursor.file.span(before.len()..before.len() + length);
    let quoted_length = || line[1..].find(first).map(|inside| inside + 2);
    let stray = || stray_character(first, span_of(first.len_utf8()));
    Some(match first {
        '_' => {
            let in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
            let start = before.trim_end_matches(in_name).len();
            let end = before.len() + line.len() - line.trim_start_matches(in_name).len();
            let span = cursor.file.span(start..end);
            underscore(cursor.file.slice(span), span)
        }
        '"' => string(&line[..quoted_length().unwrap_or(1)], span_of(quoted_length().unwrap_or(1))),
        '\'' => match quoted_length() {
            Some(length) => malformed_character(&line[..length], span_of(length)),
            None => Diagnostic::error("this character literal is not closed").primary(span_of(1), "").help(
                pasted_quote(line).unwrap_or("write one character between two quotes, as in `'a'`".into()),
            ),
        },
        '|' => {
            let length = if line.starts_with("||") { 2 } else { 1 };
            foreign_operator(&line[..length], span_of(length))?
        }
        '#' => stray().help(COMMENTS),
        _ if first.is_alphabetic() => {
            stray().help("a name is made of the letters A to Z and a to z, and digits")
        }
        _ => stray(),
    })
}

fn underscore(name: &str, span: Span) -> Diagnostic {
    let mut parts = name.split('_').filter(|part| !part.is_empty());
    let mut joined = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        joined += &part[..1].to_uppercase();
        joined += &part[1..];
    }
    let error = Diagnostic::error("a name cannot contain `_`").primary(span, "use only letters and digits");
    if joined.starts_with(char::is_alphabetic) { error.help(format!("write `{joined}`")) } else { error }
}

const TEXT: &str = "print text one character at a time, as in `put('h'); put('i')`, or keep it in an array";

fn string(literal: &str, span: Span) -> Diagnostic {
    let error = Diagnostic::error("Triangle has no strings").primary(span, "");
    match literal.as_bytes() {
        &[_, only, _] => error.help(format!("a character takes single quotes: `'{}'`", char::from(only))),
        _ => error.help(TEXT),
    }
}

fn malformed_character(literal: &str, span: Span) -> Diagnostic {
    let error = Diagnostic::error("a character literal holds exactly one character");
    match literal.as_bytes() {
        [_, _] => error.primary(span, "this is empty").help("a space is `' '` and a quote is `'''`"),
        [_, b'\\', _, _] => error
            .primary(span, "Triangle has no escapes")
            .help("`puteol()` ends a line, and `chr(9)` is the character with code 9"),
        _ => error.primary(span, "Triangle has no strings").help(TEXT),
    }
}

fn foreign_operator(written: &str, span: Span) -> Option<Diagnostic> {
    let operator = standard::operator_for(&written.to_lowercase())?;
    let error = Diagnostic::error(format!("Triangle has no operator `{written}`"));
    Some(error.primary(span, format!("write `{operator}`")))
}

/// `a != b` loses the rest of its line, so the error shows only at the token after it.
fn not_equal_as_comment(cursor: &Cursor) -> Option<Diagnostic> {
    let previous = cursor.previous();
    let comment = *cursor.lexed.comments.iter().find(|comment| comment.start >= previous.span.end)?;
    let next = cursor.next();
    let text = cursor.file.slice(comment);
    let is_operator = previous.kind.ends_operand()
        && (comment.start < next.span.start || next.kind == Kind::EndOfText)
        && cursor.on_one_line(previous.span, comment)
        && text.starts_with("!=")
        && !text.starts_with("!==");
    if !is_operator {
        return None;
    }
    let error = foreign_operator("!=", Span { start: comment.start, end: comment.start + 2 })?;
    Some(error.help("`!` starts a comment, so the rest of this line was skipped"))
}

/// After an operand, `//` is the remainder and what follows it is read as an expression.
fn foreign_comment(cursor: &Cursor) -> Option<Diagnostic> {
    let next = cursor.next();
    let opener = match (cursor.text(next), cursor.text(cursor.ahead(1))) {
        _ if let &[.., slashes, word] = cursor.taken()
            && cursor.text(slashes) == "//"
            && unknown_name(cursor, word).is_some() =>
        {
            slashes.span
        }
        (text, _) if text.starts_with("//") || text.starts_with("/*") => next.span,
        ("(", text) if text.starts_with('*') => next.span.to(cursor.ahead(1).span),
        _ => return None,
    };
    let written = cursor.file.slice(opener);
    Some(
        Diagnostic::error(format!("`{written}` does not start a comment")).primary(opener, "").help(COMMENTS),
    )
}

/// `a and b` stops at the word; `not a` stops after it.
fn operator_as_word(cursor: &Cursor) -> Option<Diagnostic> {
    let (previous, next) = (cursor.previous(), cursor.next());
    let word = if cursor.text(previous).eq_ignore_ascii_case("not") && next.kind.starts_operand() {
        previous
    } else if previous.kind.ends_operand() {
        next
    } else {
        return None;
    };
    foreign_operator(unknown_name(cursor, word)?, word.span)
}

/// The name before the parentheses that have just closed: `If (a)` reads as a call.
fn callee_before(cursor: &Cursor) -> Option<Token> {
    if cursor.previous().kind != Kind::CloseParenthesis {
        return None;
    }
    let mut unmatched = 0;
    let mut outside = cursor.taken().iter().rev().skip_while(|token| {
        unmatched += i32::from(token.kind == Kind::CloseParenthesis);
        unmatched -= i32::from(token.kind == Kind::OpenParenthesis);
        unmatched > 0
    });
    outside.nth(1).copied()
}

/// The text of an identifier that nothing declares, and so may have been meant as something else.
fn unknown_name<'a>(cursor: &Cursor<'a>, token: Token) -> Option<&'a str> {
    let name = cursor.text(token);
    let is_unknown = token.kind == Kind::Identifier
        && standard::named(name).is_none()
        && cursor.declaration_of(name).is_none();
    is_unknown.then_some(name)
}

fn meant_as_keyword(cursor: &Cursor, token: Token) -> Option<Diagnostic> {
    let written = unknown_name(cursor, token)?;
    let folded = written.to_lowercase();
    if let Some(instead) = instead_of_extension(&folded) {
        let error = Diagnostic::error(format!("`{written}` is not part of Triangle"));
        return Some(error.primary(token.span, "some courses add it to the language").help(instead));
    }
    let keyword = match folded.as_str() {
        "procedure" => "proc",
        "function" => "func",
        "constant" => "const",
        _ => near_miss(written, RESERVED_WORDS)
            .filter(|&keyword| keyword == folded || !may_be_new_name(cursor, token))?,
    };
    let label = if folded == keyword { "keywords are written in lower case" } else { "" };
    let error = Diagnostic::error(format!("`{written}` is not a keyword"));
    Some(error.primary(token.span, label).suggest(Some(keyword)))
}

/// Whether `token` stands where the name of a parameter or a field can.
fn may_be_new_name(cursor: &Cursor, token: Token) -> bool {
    use Kind::{Comma, Dot, OpenBrace, OpenParenthesis, Record};
    let before = cursor.taken().iter().rfind(|before| before.span < token.span);
    before.is_some_and(|before| matches!(before.kind, OpenParenthesis | OpenBrace | Record | Comma | Dot))
}

/// What to write in place of a word that a course's dialect reserves.
fn instead_of_extension(word: &str) -> Option<&'static str> {
    Some(match word {
        "repeat" | "until" | "loop" => "the only loop is `while condition do command`",
        "for" => "count with a variable: `i := 1; while i <= n do begin ...; i := i + 1 end`",
        "case" | "select" | "choose" | "switch" => "choose with `if ... then ... else if ...`",
        "elsif" | "elseif" | "elif" => "write `else if`",
        "skip" | "nothing" | "pass" => "the command that does nothing is empty: leave the word out",
        "recursive" | "rec" => "a routine can call itself, and any routine that is declared before it",
        "local" | "private" | "package" => "only `let` limits where a name can be used",
        "return" => "a function's body is one expression, and its value is the result",
        _ => return None,
    })
}

/// A `.` or `[` after something other than a name.
fn misplaced_selector(cursor: &Cursor) -> Option<Diagnostic> {
    let (previous, next, after) = (cursor.previous(), cursor.next(), cursor.ahead(1));
    match (previous.kind, next.kind, after.kind) {
        (Kind::Integer, Kind::Dot, Kind::Integer) => Some(
            Diagnostic::error("Triangle has only whole numbers").primary(previous.span.to(after.span), ""),
        ),
        (Kind::CloseParenthesis, Kind::Dot, Kind::Identifier)
        | (Kind::CloseParenthesis, Kind::OpenBracket, _) => Some(
            Diagnostic::error("only a variable or a constant can have a part selected")
                .primary(next.span, "this must follow a name")
                .help("name the value first, as in `let const r ~ f(x) in r.field`"),
        ),
        _ => None,
    }
}
