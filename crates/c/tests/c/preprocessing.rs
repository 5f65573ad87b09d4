//! Mistakes in directives and macros, and the parts of C that are left out.

use crate::messages;

#[test]
fn misspelled_header() {
    let source = "#include <stido.h>";
    insta::assert_snapshot!(messages(source), @r"
    error: the header `stido.h` cannot be found
     --> t.c:1:10
      |
    1 | #include <stido.h>
      |          ^^^^^^^^^
      |
      = help: did you mean `stdio.h`?
    ");
}

#[test]
fn missing_own_header() {
    let source = r#"#include "list.h""#;
    insta::assert_snapshot!(messages(source), @r#"
    error: the header `list.h` cannot be found
     --> t.c:1:10
      |
    1 | #include "list.h"
      |          ^^^^^^^^
      |
      = help: put it beside this file, or name its folder with `-I`
    "#);
}

#[test]
fn threads_are_out() {
    let source = "#include <pthread.h>";
    insta::assert_snapshot!(messages(source), @r"
    error: `pthread.h` is not available: threads are not supported
     --> t.c:1:10
      |
    1 | #include <pthread.h>
      |          ^^^^^^^^^^^
    ");
}

#[test]
fn sockets_are_out() {
    let source = "#include <sys/socket.h>";
    insta::assert_snapshot!(messages(source), @r"
    error: `sys/socket.h` is not available: sockets are not supported
     --> t.c:1:10
      |
    1 | #include <sys/socket.h>
      |          ^^^^^^^^^^^^^^
    ");
}

#[test]
fn complex_numbers_are_out() {
    let source = "double _Complex z;";
    insta::assert_snapshot!(messages(source), @r"
    error: complex numbers are not supported
     --> t.c:1:8
      |
    1 | double _Complex z;
      |        ^^^^^^^^
    ");
}

#[test]
fn misspelled_directive() {
    let source = "#inlcude <stdio.h>";
    insta::assert_snapshot!(messages(source), @r"
    error: `#inlcude` is not a directive
     --> t.c:1:1
      |
    1 | #inlcude <stdio.h>
      | ^^^^^^^^
      |
      = help: did you mean `include`?
    ");
}

#[test]
fn unclosed_conditional() {
    let source = "\
#ifndef GUARD
int x;";
    insta::assert_snapshot!(messages(source), @r"
    error: this conditional has no `#endif`
     --> t.c:1:1
      |
    1 | #ifndef GUARD
      | ^^^^^^^
    ");
}

#[test]
fn wrong_number_of_macro_arguments() {
    let source = "\
#define MAX(a, b) ((a) > (b) ? (a) : (b))
int x = MAX(1);";
    insta::assert_snapshot!(messages(source), @r"
    error: the macro `MAX` takes 2 arguments, but is given 1
     --> t.c:2:9
      |
    1 | #define MAX(a, b) ((a) > (b) ? (a) : (b))
      |         --- defined here
    2 | int x = MAX(1);
      |         ^^^
    ");
}

#[test]
fn error_directive() {
    let source = "\
#if 1
#error choose a size
#endif";
    insta::assert_snapshot!(messages(source), @r"
    error: #error choose a size
     --> t.c:2:1
      |
    2 | #error choose a size
      | ^^^^^^
    ");
}

#[test]
fn mistake_inside_a_macro_points_at_its_use() {
    let source = "\
#define TWICE(x) ((x) * factor)
int main(void) { return TWICE(2); }";
    insta::assert_snapshot!(messages(source), @r"
    error: `factor` is not declared
     --> t.c:2:25
      |
    2 | int main(void) { return TWICE(2); }
      |                         ^^^^^^^^
    ");
}
