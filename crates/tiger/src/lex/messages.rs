//! The wording of lexical errors.

use uplevel_source::{Diagnostic, SourceFile, Span, pasted_quote, stray_character};

/// The error for the text at `start`, with which no token begins.
pub(super) fn no_token(file: &SourceFile, start: usize) -> Diagnostic {
    let text = &file.text()[start..];
    let span = |length: usize| file.span(start..start + length);
    match text.chars().next().expect("the lexer fails only at a character") {
        '\'' => {
            let quoted =
                text[1..].lines().next().and_then(|line| line.split_once('\'')).map(|(inside, _)| inside);
            Diagnostic::error("strings are written in double quotes")
                .primary(span(quoted.map_or(1, |inside| inside.len() + 2)), "")
                .help(format!("write `\"{}\"`; a character is a string of length 1", quoted.unwrap_or("...")))
        }
        '_' => {
            let length =
                text.bytes().take_while(|&byte| byte == b'_' || byte.is_ascii_alphanumeric()).count();
            let error = Diagnostic::error("a name must start with a letter").primary(span(length), "");
            match &text[..length] {
                "_main" => {
                    error.help("`_main` belongs to EPITA's dialect; here the program is one expression")
                }
                _ => error,
            }
        }
        '#' => stray_character('#', span(1)).help("comments are written `/* ... */` or `// ...`"),
        character => stray_character(character, span(character.len_utf8())),
    }
}

pub(super) fn foreign_operator(operator: &str, span: Span) -> Diagnostic {
    let help = match operator {
        "==" => "to compare, write `=`".into(),
        "!=" => "for \"not equal\", write `<>`".into(),
        "=<" => "did you mean `<=`?".into(),
        "=>" => "did you mean `>=`?".into(),
        "&&" => "for \"and\", write `&`; it skips its right side when the left is false".into(),
        "||" => "for \"or\", write `|`; it skips its right side when the left is true".into(),
        "!" => "for \"not\", write `not(x)`".into(),
        "%" => "for the remainder of `a` divided by `b`, write `a - a / b * b`".into(),
        "++" => "write the assignment in full: `x := x + 1`".into(),
        update => format!("write the assignment in full: `x := x {} y`", update.trim_end_matches('=')),
    };
    Diagnostic::error(format!("Tiger has no `{operator}` operator")).primary(span, "").help(help)
}

pub(super) fn open_comment(opening: Span) -> Diagnostic {
    Diagnostic::error("this comment is never closed")
        .primary(opening, "it starts here")
        .help("comments nest, so each `/*` needs a `*/` of its own")
}

pub(super) fn open_string(file: &SourceFile, start: usize) -> Diagnostic {
    let usual = || "end it with `\"`; for a line break inside a string, write `\\n`".to_owned();
    Diagnostic::error("this string is not closed on its line")
        .primary(file.span(start..start + 1), "it starts here")
        .help(pasted_quote(&file.text()[start..]).unwrap_or_else(usual))
}

pub(super) fn open_gap(backslash: Span) -> Diagnostic {
    Diagnostic::error("this gap in a string is not closed")
        .primary(backslash, "a `\\` before a blank starts a gap")
        .help("end the gap with another `\\` after the blanks; for a backslash itself, write `\\\\`")
}

pub(super) fn unknown_escape(escape: &str, span: Span) -> Diagnostic {
    let help = match escape {
        "\\'" => "a `'` needs no backslash",
        _ => r#"the usual ones are `\n`, `\t`, `\"`, `\\` for a backslash, and `\ddd` for a decimal code"#,
    };
    Diagnostic::error(format!("`{escape}` is not an escape")).primary(span, "").help(help)
}

pub(super) fn bad_control_escape(span: Span) -> Diagnostic {
    Diagnostic::error("`\\^` must be followed by a capital letter or one of `@[\\]^_?`").primary(span, "")
}

pub(super) fn short_hexadecimal_escape(span: Span) -> Diagnostic {
    Diagnostic::error("`\\x` must be followed by two hexadecimal digits").primary(span, "")
}

pub(super) fn short_decimal_escape(code: u32, span: Span) -> Diagnostic {
    Diagnostic::error("a character code must have exactly three decimal digits")
        .primary(span, "")
        .help(format!("write `\\{code:03}`"))
}

pub(super) fn code_too_large(code: u32, span: Span) -> Diagnostic {
    Diagnostic::error(format!("there is no character with code {code}"))
        .primary(span, "")
        .help("codes are decimal, not octal, and go up to 255")
}
