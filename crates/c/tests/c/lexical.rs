//! Mistakes in characters, numbers and literals.

use crate::messages;

#[test]
fn typographic_quotes_are_named() {
    let source = "int main(void) { puts(“hello”); }";
    insta::assert_snapshot!(messages(source), @r#"
    error: this is a typographic quote (U+201C), which a program cannot use
     --> t.c:1:23
      |
    1 | int main(void) { puts(“hello”); }
      |                       ^
      |
      = help: type a plain `"` in its place
    "#);
}

#[test]
fn typographic_quote_that_should_close_a_string() {
    let source = r#"int main(void) { puts("hello”); }"#;
    insta::assert_snapshot!(messages(source), @r#"
    error: this string is not closed on its line
     --> t.c:1:23
      |
    1 | int main(void) { puts("hello”); }
      |                       ^^^^^^^^^^^
      |
      = help: this line has a typographic quote (U+201D); type a plain `"` in its place
    "#);
}

#[test]
fn unclosed_comment() {
    let source = "int main(void) { /* no end";
    insta::assert_snapshot!(messages(source), @r"
    error: this comment is never closed
     --> t.c:1:18
      |
    1 | int main(void) { /* no end
      |                  ^^
      |
      = help: end it with `*/`
    ");
}

#[test]
fn number_with_an_octal_slip() {
    let source = "int month = 09;";
    insta::assert_snapshot!(messages(source), @r"
    error: `09` starts with 0, so it is octal and cannot hold an 8 or a 9
     --> t.c:1:13
      |
    1 | int month = 09;
      |             ^^
    ");
}

#[test]
fn empty_character_constant() {
    let source = "int main(void) { return ''; }";
    insta::assert_snapshot!(messages(source), @r"
    error: there is no character between these quotes
     --> t.c:1:25
      |
    1 | int main(void) { return ''; }
      |                         ^^
      |
      = help: a space is `' '`, and the character that ends a string is `'\0'`
    ");
}

#[test]
fn several_characters_in_single_quotes() {
    let source = "int main(void) { return 'ab'; }";
    insta::assert_snapshot!(messages(source), @r"
    warning: 'ab' is more than one byte long
     --> t.c:1:25
      |
    1 | int main(void) { return 'ab'; }
      |                         ^^^^
      |
      = help: single quotes hold one `char`; a string goes in double quotes
    ");
}
