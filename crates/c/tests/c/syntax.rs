//! Syntax errors.

use crate::messages;

#[test]
fn missing_semicolon_is_shown_on_its_own_line() {
    let source = "\
int main(void) {
    int x = 1
    return x;
}";
    insta::assert_snapshot!(messages(source), @r"
    error: expected `;` before `return`
     --> t.c:2:14
      |
    2 |     int x = 1
      |              ^ add `;` here
    ");
}

#[test]
fn missing_semicolon_after_a_structure() {
    let source = "\
struct point { int x; }
int main(void) { return 0; }";
    insta::assert_snapshot!(messages(source), @r"
    error: expected `;` before `int`
     --> t.c:1:24
      |
    1 | struct point { int x; }
      |                        ^ add `;` here
    ");
}

#[test]
fn missing_comma_between_arguments() {
    let source = r#"#include <stdio.h>
int main(void) { int n = 1; printf("%d" n); }"#;
    insta::assert_snapshot!(messages(source), @r#"
    error: expected `,` before `n`
     --> t.c:2:40
      |
    2 | int main(void) { int n = 1; printf("%d" n); }
      |                                        ^ add `,` here
    "#);
}

#[test]
fn missing_closing_brace() {
    let source = "\
int main(void) {
    if (1) {
    return 0;
}";
    insta::assert_snapshot!(messages(source), @r"
    error: this `{` is never closed
     --> t.c:1:16
      |
    1 | int main(void) {
      |                ^
    2 |     if (1) {
      |            - by the indentation, it is this one that lacks its `}`
      |
      = help: a `}` is missing after it
    ");
}

#[test]
fn extra_closing_brace() {
    let source = "\
int main(void) {
    }
    return 0;
}";
    insta::assert_snapshot!(messages(source), @r"
    error: a statement must be inside a function
     --> t.c:3:5
      |
    3 |     return 0;
      |     ^^^^^^
      |
      = help: look above for a `}` that ends the function too early
    ");
}

#[test]
fn semicolon_before_a_body() {
    let source = "\
int main(void);
{ return 0; }";
    insta::assert_snapshot!(messages(source), @r"
    error: this block belongs to no function
     --> t.c:2:1
      |
    1 | int main(void);
      |               - remove this `;` to make it the function's body
    2 | { return 0; }
      | ^
    ");
}

#[test]
fn else_after_a_stray_semicolon() {
    let source = "int main(void) { if (1); return 1; else return 2; }";
    insta::assert_snapshot!(messages(source), @r"
    error: this `else` has no `if`
     --> t.c:1:36
      |
    1 | int main(void) { if (1); return 1; else return 2; }
      |                                    ^^^^
      |
      = help: look for a `;` straight after the `if (...)`, or for statements that need `{` and `}`
    ");
}

#[test]
fn misspelled_keyword() {
    let source = "int main(void) { whlie (1) { } }";
    insta::assert_snapshot!(messages(source), @r"
    error: expected `;` before `{`
     --> t.c:1:27
      |
    1 | int main(void) { whlie (1) { } }
      |                  -----    ^
      |                  |
      |                  did you mean `while`?
    ");
}

#[test]
fn misspelled_return() {
    let source = "int main(void) { retrun 0; }";
    insta::assert_snapshot!(messages(source), @r"
    error: expected `;` before `0`
     --> t.c:1:24
      |
    1 | int main(void) { retrun 0; }
      |                  ------^
      |                  |
      |                  did you mean `return`?
    ");
}

#[test]
fn keyword_as_a_name() {
    let source = "int main(void) { int default = 1; }";
    insta::assert_snapshot!(messages(source), @r"
    error: expected a name, but found `default`
     --> t.c:1:22
      |
    1 | int main(void) { int default = 1; }
      |                      ^^^^^^^
      |
      = help: `default` is a keyword, so it cannot be a name
    ");
}

#[test]
fn parameter_without_a_type() {
    let source = "int add(int a, b) { return a + b; }";
    insta::assert_snapshot!(messages(source), @r"
    error: expected the type of a parameter, but found `b`
     --> t.c:1:16
      |
    1 | int add(int a, b) { return a + b; }
      |                ^
      |
      = help: each parameter needs a type of its own
    ");
}

#[test]
fn member_with_an_initial_value() {
    let source = "struct stack { int top = -1; };";
    insta::assert_snapshot!(messages(source), @r"
    error: a member cannot have an initial value
     --> t.c:1:24
      |
    1 | struct stack { int top = -1; };
      |                        ^
      |
      = help: give the value where a variable of this type is declared
    ");
}
