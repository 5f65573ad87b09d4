//! Mistakes in single tokens.

use insta::assert_snapshot;

use crate::errors;

#[test]
fn pasted_typographic_quote_is_named() {
    assert_snapshot!(errors("print(“hi”)"), @r#"
    error: this is a typographic quote (U+201C), which a program cannot use
     --> t.tig:1:7
      |
    1 | print(“hi”)
      |       ^
      |
      = help: type a plain `"` in its place
    "#);
}

#[test]
fn single_quotes_suggest_double_quotes() {
    assert_snapshot!(errors("print('hi')"), @r#"
    error: strings are written in double quotes
     --> t.tig:1:7
      |
    1 | print('hi')
      |       ^^^^
      |
      = help: write `"hi"`; a character is a string of length 1
    "#);
}

#[test]
fn name_cannot_start_with_an_underscore() {
    assert_snapshot!(errors("let function _main() = () in end"), @r"
    error: a name must start with a letter
     --> t.tig:1:14
      |
    1 | let function _main() = () in end
      |              ^^^^^
      |
      = help: `_main` belongs to EPITA's dialect; here the program is one expression
    ");
}

#[test]
fn hash_does_not_start_a_comment() {
    assert_snapshot!(errors("# note"), @r"
    error: the character `#` cannot be used here
     --> t.tig:1:1
      |
    1 | # note
      | ^
      |
      = help: comments are written `/* ... */` or `// ...`
    ");
}

#[test]
fn double_equals_suggests_equals() {
    assert_snapshot!(errors("1 == 2"), @r"
    error: Tiger has no `==` operator
     --> t.tig:1:3
      |
    1 | 1 == 2
      |   ^^
      |
      = help: to compare, write `=`
    ");
}

#[test]
fn bang_equals_suggests_angle_brackets() {
    assert_snapshot!(errors("1 != 2"), @r#"
    error: Tiger has no `!=` operator
     --> t.tig:1:3
      |
    1 | 1 != 2
      |   ^^
      |
      = help: for "not equal", write `<>`
    "#);
}

#[test]
fn percent_suggests_a_formula() {
    assert_snapshot!(errors("7 % 2"), @r"
    error: Tiger has no `%` operator
     --> t.tig:1:3
      |
    1 | 7 % 2
      |   ^
      |
      = help: for the remainder of `a` divided by `b`, write `a - a / b * b`
    ");
}

#[test]
fn double_ampersand_suggests_one() {
    assert_snapshot!(errors("1 && 0"), @r#"
    error: Tiger has no `&&` operator
     --> t.tig:1:3
      |
    1 | 1 && 0
      |   ^^
      |
      = help: for "and", write `&`; it skips its right side when the left is false
    "#);
}

#[test]
fn compound_assignment_is_spelt_out() {
    assert_snapshot!(errors("n += 1"), @r"
    error: Tiger has no `+=` operator
     --> t.tig:1:3
      |
    1 | n += 1
      |   ^^
      |
      = help: write the assignment in full: `x := x + y`
    ");
}

#[test]
fn nested_comment_needs_its_own_end() {
    assert_snapshot!(errors("1 /* a /* b */"), @r"
    error: this comment is never closed
     --> t.tig:1:3
      |
    1 | 1 /* a /* b */
      |   ^^ it starts here
      |
      = help: comments nest, so each `/*` needs a `*/` of its own
    ");
}

#[test]
fn string_ends_on_its_line() {
    let source = r#"print("a
b")"#;
    assert_snapshot!(errors(source), @r#"
    error: this string is not closed on its line
     --> t.tig:1:7
      |
    1 | print("a
      |       ^ it starts here
      |
      = help: end it with `"`; for a line break inside a string, write `\n`
    "#);
}

#[test]
fn gap_needs_a_second_backslash() {
    assert_snapshot!(errors(r#""a\ b""#), @r#"
    error: this gap in a string is not closed
     --> t.tig:1:3
      |
    1 | "a\ b"
      |   ^ a `\` before a blank starts a gap
      |
      = help: end the gap with another `\` after the blanks; for a backslash itself, write `\\`
    "#);
}

#[test]
fn unknown_escape_is_shown_whole() {
    assert_snapshot!(errors(r#""\é""#), @r#"
    error: `\é` is not an escape
     --> t.tig:1:2
      |
    1 | "\é"
      |  ^^
      |
      = help: the usual ones are `\n`, `\t`, `\"`, `\\` for a backslash, and `\ddd` for a decimal code
    "#);
}

#[test]
fn control_escape_needs_a_capital() {
    assert_snapshot!(errors(r#""\^c""#), @r#"
    error: `\^` must be followed by a capital letter or one of `@[\]^_?`
     --> t.tig:1:2
      |
    1 | "\^c"
      |  ^^
    "#);
}

#[test]
fn hexadecimal_escape_needs_two_digits() {
    assert_snapshot!(errors(r#""\x4""#), @r#"
    error: `\x` must be followed by two hexadecimal digits
     --> t.tig:1:2
      |
    1 | "\x4"
      |  ^^^
    "#);
}

#[test]
fn decimal_escape_needs_three_digits() {
    assert_snapshot!(errors(r#""\0""#), @r#"
    error: a character code must have exactly three decimal digits
     --> t.tig:1:2
      |
    1 | "\0"
      |  ^^
      |
      = help: write `\000`
    "#);
}

#[test]
fn decimal_escape_stops_at_255() {
    assert_snapshot!(errors(r#""\256""#), @r#"
    error: there is no character with code 256
     --> t.tig:1:2
      |
    1 | "\256"
      |  ^^^^
      |
      = help: codes are decimal, not octal, and go up to 255
    "#);
}

#[test]
fn earlier_syntax_error_comes_before_a_lexical_one() {
    assert_snapshot!(errors("1 + ) %"), @r"
    error: expected an expression, but found `)`
     --> t.tig:1:5
      |
    1 | 1 + ) %
      |     ^
    ");
}
