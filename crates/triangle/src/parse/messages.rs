//! What to say when the next token breaks a rule of the grammar.

use uplevel_source::Diagnostic;

use super::cursor::Cursor;
use crate::lex::{Kind, RESERVED_WORDS, Token};
use crate::standard::{self, Standard};
use crate::syntax::{Name, Word};

const USE_THE_VALUE: &str = "a value must be used: assign it to a variable, or pass it to a procedure";
const GROUPING: &str = "to use several commands as one, put them between `begin` and `end`";

fn found(cursor: &Cursor) -> String {
    let token = cursor.next();
    match token.kind {
        Kind::EndOfText => "the end of the program".to_owned(),
        Kind::Character => "a character literal".to_owned(),
        _ => format!("`{}`", cursor.text(token)),
    }
}

/// For a token that stands where something else should.
fn expected(cursor: &Cursor, wanted: &str) -> Diagnostic {
    Diagnostic::error(format!("expected {wanted}, but found {}", found(cursor)))
        .primary(cursor.next().span, "")
}

/// For something left out. At the end of a line, the gap is nearer to the mistake than the next token is.
fn left_out(cursor: &Cursor, wanted: &str, place: &str) -> Diagnostic {
    let error = expected(cursor, format!("{wanted} {place}").trim_end());
    let gap = cursor.previous().span.after();
    let span = if cursor.on_one_line(gap, cursor.next().span) { cursor.next().span } else { gap };
    error.primary(span, format!("expected {wanted} here"))
}

fn missing_separator(cursor: &Cursor, separator: char, items: &str) -> Diagnostic {
    Diagnostic::error(format!("a `{separator}` is missing between two {items}"))
        .primary(cursor.previous().span.after(), format!("add `{separator}` here"))
        .secondary(cursor.next().span, "the next one starts here")
}

fn replace_with(cursor: &Cursor, rule: &str, replacement: &str) -> Diagnostic {
    Diagnostic::error(format!("{rule} `{replacement}`, not {}", found(cursor)))
        .primary(cursor.next().span, format!("write `{replacement}`"))
}

fn assignment_in_expression(cursor: &Cursor) -> Diagnostic {
    Diagnostic::error("an assignment cannot be part of an expression")
        .primary(cursor.next().span, "this makes a command, but a value is needed here")
        .help("functions and other expressions cannot change variables; to compare two values, write `=`")
}

/// The phrase that starts with `owner` lacks the token `wanted`.
pub(super) fn missing(cursor: &Cursor, wanted: Kind, owner: Token) -> Diagnostic {
    use Kind::*;
    let next = cursor.next();
    let is_equals = cursor.text(next) == "=";
    match (owner.kind, wanted, next.kind) {
        (Begin, ..) => unfinished_commands(cursor).unwrap_or_else(|| unclosed(cursor, "`end`", owner)),
        (Let, ..) => unfinished_declarations(cursor, owner),
        (_, Then | Do | CloseParenthesis, Becomes) => assignment_in_expression(cursor),
        (_, Then, Do) => replace_with(cursor, "the condition of an `if` is followed by", "then"),
        (_, Do, Then) => replace_with(cursor, "the condition of a `while` is followed by", "do"),
        (_, Then, _) => left_out(cursor, "`then`", "after the condition"),
        (_, Do, _) => left_out(cursor, "`do`", "after the condition"),
        (_, Of, _) => left_out(cursor, "`of`", "after the array's length").help(form(Array)),
        (_, CloseBracket, Comma) => {
            unclosed(cursor, "`]`", owner).help("each index has its own brackets, as in `m[i][j]`")
        }
        (_, CloseBracket, _) => unclosed(cursor, "`]`", owner),
        (_, CloseParenthesis, _) => unclosed(cursor, "`)`", owner),
        (_, OpenParenthesis, _) => left_out(cursor, "`(`", "after the routine's name")
            .help("a routine with no parameters still has its parentheses: `()`"),
        (Proc, Tilde, Colon) => Diagnostic::error("a procedure has no result type")
            .primary(next.span, "expected `~` and the body here")
            .help("a routine that gives a value is declared with `func`"),
        (Const, Tilde, Colon) => Diagnostic::error("a constant is declared without a type")
            .primary(next.span, "it takes the type of its value")
            .help(form(Const)),
        (OpenBrace, Tilde, _) if is_equals || matches!(next.kind, Becomes | Colon) => {
            replace_with(cursor, "a field is given its value with", "~")
        }
        (_, Tilde, _) if is_equals || next.kind == Becomes => {
            replace_with(cursor, "a name is defined with", "~")
        }
        (_, Tilde, _) => left_out(cursor, "`~`", "").help(form(owner.kind)),
        (Func, ..) => left_out(cursor, "`:`", "and the function's result type").help(form(Func)),
        (_, _, Comma) => {
            left_out(cursor, "`:`", "and a type").help("each name is declared by itself, with its own type")
        }
        _ => left_out(cursor, "`:`", "and a type").help(form(owner.kind)),
    }
}

/// An example of the phrase that starts with `first`.
fn form(first: Kind) -> &'static str {
    match first {
        Kind::Const => "a constant is declared like this: `const limit ~ 10`",
        Kind::Var => "a variable is declared like this: `var count: Integer`",
        Kind::Type => "a type is declared like this: `type Line ~ array 80 of Char`",
        Kind::Proc => "a procedure is declared like this: `proc show(n: Integer) ~ putint(n)`",
        Kind::Func => "a function is declared like this: `func twice(n: Integer): Integer ~ n * 2`",
        Kind::Array => "an array type is written like this: `array 10 of Integer`",
        Kind::Record => "a record type is written like this: `record x: Integer, y: Integer end`",
        Kind::OpenBrace => "a record value is written like this: `{x ~ 1, y ~ 2}`",
        _ => "a parameter is declared like this: `count: Integer`",
    }
}

fn unclosed(cursor: &Cursor, closer: &str, opener: Token) -> Diagnostic {
    left_out(cursor, closer, "")
        .secondary(opener.span, format!("this `{}` is still open", cursor.text(opener)))
}

/// After an item of a list there is neither a `,` nor the list's `closer`.
pub(super) fn unfinished_list(cursor: &Cursor, closer: Kind, opener: Token) -> Diagnostic {
    let (closing, items) = match closer {
        Kind::CloseParenthesis => ("`)`", "parameters"),
        Kind::CloseBracket => ("`]`", "elements"),
        Kind::CloseBrace => ("`}`", "fields"),
        _ => ("`end`", "fields"),
    };
    let declares_name = |at| {
        let at = at + usize::from(cursor.ahead(at).kind == Kind::Var && closer == Kind::CloseParenthesis);
        cursor.ahead(at).kind == Kind::Identifier
            && matches!(cursor.ahead(at + 1).kind, Kind::Colon | Kind::Tilde)
    };
    let next = cursor.next();
    match next.kind {
        Kind::Becomes if closer != Kind::End => assignment_in_expression(cursor),
        Kind::Semicolon if cursor.ahead(1).kind == closer => {
            Diagnostic::error(format!("a `;` cannot come before this {closing}"))
                .primary(next.span, "remove it")
        }
        Kind::Semicolon if declares_name(1) => {
            replace_with(cursor, &format!("{items} are separated by"), ",")
        }
        _ if declares_name(0) => missing_separator(cursor, ',', items),
        _ => left_out(cursor, &format!("`,` or {closing}"), "")
            .secondary(opener.span, format!("this `{}` is still open", cursor.text(opener))),
    }
}

fn unfinished_declarations(cursor: &Cursor, keyword: Token) -> Diagnostic {
    let next = cursor.next();
    let latest_keyword = cursor.taken().iter().rev().find(|token| token.kind.starts_declaration());
    let ends_variable = matches!(cursor.taken(), [.., Token { kind: Kind::Colon | Kind::Of, .. }, _])
        && latest_keyword.is_some_and(|token| token.kind == Kind::Var);
    match next.kind {
        kind if kind.starts_declaration() => missing_separator(cursor, ';', "declarations"),
        Kind::Comma => replace_with(cursor, "declarations are separated by", ";"),
        _ if ends_variable && matches!(cursor.text(next), ":=" | "~" | "=") => {
            Diagnostic::error("a variable cannot be given a value in its declaration")
                .primary(next.span, "")
                .help("assign to it after `in`, or declare a constant: `const limit ~ 10`")
        }
        Kind::Becomes => assignment_in_expression(cursor),
        _ => left_out(cursor, "`in`", "after the declarations").secondary(keyword.span, "for this `let`"),
    }
}

/// After a command there is neither a `;` nor the end of its sequence.
fn unfinished_commands(cursor: &Cursor) -> Option<Diagnostic> {
    let next = cursor.next();
    Some(match next.kind {
        kind if kind.starts_command() => missing_separator(cursor, ';', "commands"),
        kind if kind.starts_declaration() => expected_command(cursor),
        Kind::Comma => replace_with(cursor, "commands are separated by", ";"),
        Kind::Else => Diagnostic::error("this `else` belongs to no `if`").primary(next.span, ""),
        Kind::Becomes if cursor.previous().kind == Kind::CloseParenthesis => {
            Diagnostic::error("a call cannot be assigned to")
                .primary(next.span, "")
                .help("an element of an array is selected with brackets, as in `a[i]`")
        }
        Kind::Becomes => assignment_in_expression(cursor),
        _ => return None,
    })
}

pub(super) fn text_after_program(cursor: &Cursor) -> Diagnostic {
    let next = cursor.next();
    unfinished_commands(cursor).unwrap_or_else(|| match next.kind {
        Kind::End => Diagnostic::error("this `end` has no `begin`")
            .primary(next.span, "")
            .help("`let`, `if` and `while` are not closed by `end`"),
        Kind::Dot => Diagnostic::error("a program does not end with `.`").primary(next.span, "remove it"),
        _ => expected(cursor, "`;` or the end of the program"),
    })
}

pub(super) fn command_lacks_else(cursor: &Cursor, keyword: Token) -> Diagnostic {
    let next = cursor.next();
    match next.kind {
        Kind::Semicolon if cursor.ahead(1).kind == Kind::Else => semicolon_before(next, "else"),
        Kind::Semicolon if else_follows(cursor) => {
            Diagnostic::error("only one command can stand between `then` and `else`")
                .primary(next.span, "expected `else` here")
                .secondary(keyword.span, "for this `if`")
                .help(GROUPING)
        }
        _ => lacks_else(cursor, keyword).help(
            "every `if` has an `else`; if there is nothing to do, write `else` with no command after it",
        ),
    }
}

/// Whether the rest of the enclosing sequence has an `else` with no `if` of its own.
fn else_follows(cursor: &Cursor) -> bool {
    let mut open = 0;
    for token in &cursor.lexed.tokens[cursor.taken().len()..] {
        match token.kind {
            Kind::If | Kind::Begin | Kind::Record => open += 1,
            Kind::Else | Kind::End if open == 0 => return token.kind == Kind::Else,
            Kind::Else | Kind::End => open -= 1,
            _ => {}
        }
    }
    false
}

pub(super) fn expression_lacks_else(cursor: &Cursor, keyword: Token) -> Diagnostic {
    match cursor.next().kind {
        Kind::Semicolon if cursor.ahead(1).kind == Kind::Else => semicolon_before(cursor.next(), "else"),
        Kind::Becomes => assignment_in_expression(cursor),
        Kind::Tilde => lacks_else(cursor, keyword).help(form(Kind::OpenBrace)),
        _ => lacks_else(cursor, keyword).help("an `if` expression needs a value for both cases"),
    }
}

fn lacks_else(cursor: &Cursor, keyword: Token) -> Diagnostic {
    left_out(cursor, "`else`", "").secondary(keyword.span, "for this `if`")
}

fn semicolon_before(semicolon: Token, keyword: &str) -> Diagnostic {
    Diagnostic::error(format!("a `;` cannot come before `{keyword}`")).primary(semicolon.span, "remove it")
}

pub(super) fn expected_command(cursor: &Cursor) -> Diagnostic {
    let next = cursor.next();
    let error = expected(cursor, "a command");
    match next.kind {
        _ if cursor.ahead(1).kind == Kind::Becomes => {
            error.primary(next.span, "only a variable can be assigned to")
        }
        Kind::Becomes if cursor.previous().kind == Kind::Begin => reserved_word(cursor, cursor.previous()),
        Kind::Do => Diagnostic::error("a loop that starts with `do` is not part of Triangle")
            .primary(next.span, "some courses add it to the language")
            .help("the only loop is `while condition do command`"),
        kind if kind.starts_declaration() => error
            .primary(next.span, "this starts a declaration")
            .help("declarations stand between `let` and `in`"),
        Kind::Array | Kind::Record => error.primary(next.span, "this starts a type"),
        kind if kind.starts_operand() => {
            error.primary(next.span, "this starts an expression").help(USE_THE_VALUE)
        }
        _ => error,
    }
}

/// A command starts with `name`, but neither `(` nor `:=` follows.
pub(super) fn name_is_not_a_command(cursor: &Cursor, name: &Name) -> Diagnostic {
    let next = cursor.next();
    let written = cursor.file.slice(name.span);
    let is_procedure = match cursor.declaration_of(written) {
        Some(keyword) => keyword == Kind::Proc,
        None => matches!(standard::named(written), Some(Standard::Procedure(..))),
    };
    match cursor.text(next) {
        "=" | "~" | "<-" => replace_with(cursor, "an assignment is written with", ":="),
        ":" if cursor.text(cursor.ahead(1)) == "=" => Diagnostic::error("`:=` cannot have a space in it")
            .primary(next.span.to(cursor.ahead(1).span), "write `:=`"),
        operator @ ("++" | "--" | "+=" | "-=" | "*=" | "/=") => {
            let amount = if operator.ends_with('=') { "..." } else { "1" };
            Diagnostic::error(format!("Triangle has no operator `{operator}`"))
                .primary(next.span, format!("write `{written} := {written} {} {amount}`", &operator[..1]))
        }
        _ if is_procedure => {
            let arguments = if next.kind.follows_command() { "" } else { "..." };
            Diagnostic::error(format!("the call of `{written}` needs parentheses"))
                .primary(name.span, format!("write `{written}({arguments})`"))
        }
        _ if next.kind.follows_command() || next.kind == Kind::Operator => {
            Diagnostic::error("expected a command, but found an expression")
                .primary(name.span, "neither `:=` nor `(` follows this name")
                .help(USE_THE_VALUE)
        }
        _ => {
            left_out(cursor, if name.selectors.is_empty() { "`:=` or `(`" } else { "`:=`" }, "after the name")
        }
    }
}

pub(super) fn expected_expression(cursor: &Cursor) -> Diagnostic {
    let next = cursor.next();
    match next.kind {
        Kind::If | Kind::Let => {
            Diagnostic::error(format!("an operand that starts with {} needs parentheses", found(cursor)))
                .primary(next.span, format!("write `({} ...)`", cursor.text(next)))
        }
        Kind::Begin | Kind::While => expected(cursor, "an expression")
            .primary(next.span, "this starts a command")
            .help("an expression, such as a function's body, cannot run commands; a procedure can"),
        _ => left_out(cursor, "an expression", ""),
    }
}

pub(super) fn expected_declaration(cursor: &Cursor) -> Diagnostic {
    let (previous, next) = (cursor.previous(), cursor.next());
    let error = expected(cursor, "a declaration");
    match (previous.kind, next.kind, cursor.ahead(1).kind) {
        (Kind::Semicolon, Kind::In, _) => {
            semicolon_before(previous, "in").help("`;` separates declarations, so none follows the last")
        }
        (_, Kind::In, _) => error.help("a `let` declares at least one name"),
        (_, Kind::Identifier, Kind::Colon) => error.help(form(Kind::Var)),
        (_, Kind::Identifier, Kind::Tilde) => error.help(form(Kind::Const)),
        (Kind::Semicolon, kind, _) if kind.starts_command() => error
            .secondary(previous.span, "this ends the declaration before it")
            .help("if the declarations are over, write `in` in place of the `;`")
            .help("if a procedure's body has several commands, put them between `begin` and `end`"),
        _ => error.help("a declaration starts with `const`, `var`, `type`, `proc` or `func`"),
    }
}

pub(super) fn expected_type(cursor: &Cursor) -> Diagnostic {
    left_out(cursor, "a type", "")
        .help("a type is a name such as `Integer`, `Char` or `Boolean`, or starts with `array` or `record`")
}

pub(super) fn expected_length(cursor: &Cursor) -> Diagnostic {
    let label = match cursor.next().kind {
        Kind::Identifier => "the length must be written in digits, even if a constant has that value",
        _ => "",
    };
    expected(cursor, "the array's length").primary(cursor.next().span, label).help(form(Kind::Array))
}

pub(super) fn expected_name(cursor: &Cursor, role: &str) -> Diagnostic {
    let (previous, next) = (cursor.previous(), cursor.next());
    let is_used_as_name =
        matches!(cursor.ahead(1).kind, Kind::Colon | Kind::Tilde | Kind::OpenParenthesis | Kind::Becomes);
    match next.kind {
        _ if is_used_as_name && RESERVED_WORDS.contains(&cursor.text(next)) => reserved_word(cursor, next),
        Kind::End | Kind::CloseBrace | Kind::CloseParenthesis if previous.kind == Kind::Comma => {
            Diagnostic::error(format!("a `,` cannot come before {}", found(cursor)))
                .primary(previous.span, "remove it")
        }
        _ => expected(cursor, role),
    }
}

fn reserved_word(cursor: &Cursor, word: Token) -> Diagnostic {
    Diagnostic::error(format!("`{}` is a keyword, so it cannot be a name", cursor.text(word)))
        .primary(word.span, "choose another name")
}

pub(super) fn wide_character(literal: Word, bytes: usize) -> Diagnostic {
    Diagnostic::error(format!("{} does not fit in a `Char`", literal.text))
        .primary(literal.span, format!("this character takes {bytes} bytes in the file"))
        .help("a character literal is one byte, such as an ASCII letter, digit or sign")
}
