//! What gcc 12 lets pass compiles here too, with a warning.

use crate::messages;

#[test]
fn function_with_no_type_and_no_header() {
    let source = r#"main() { printf("hi"); }"#;
    insta::assert_snapshot!(messages(source), @r#"
    warning: `main` is given no type, so it is `int`
     --> t.c:1:1
      |
    1 | main() { printf("hi"); }
      | ^^^^
    warning: `printf` is used without its header
     --> t.c:1:10
      |
    1 | main() { printf("hi"); }
      |          ^^^^^^
      |
      = help: add `#include <stdio.h>` at the top of the file
    "#);
}

#[test]
fn mixed_pointers_and_integers() {
    let source = r#"int main(void) { int n = 1, *p = n; float *f = &n; char c = "a"; return c == "b"; }"#;
    insta::assert_snapshot!(messages(source), @r#"
    warning: a whole number is used as a pointer
     --> t.c:1:34
      |
    1 | int main(void) { int n = 1, *p = n; float *f = &n; char c = "a"; return c == "b"; }
      |                                  ^ this is `int`, but what it initialises is `int *`
      |
      = help: `&` before a variable gives its address
    warning: this pointer points to another type than the one needed
     --> t.c:1:48
      |
    1 | int main(void) { int n = 1, *p = n; float *f = &n; char c = "a"; return c == "b"; }
      |                                                ^^ this is `int *`, but what it initialises is `float *`
    warning: a pointer is used as a whole number
     --> t.c:1:61
      |
    1 | int main(void) { int n = 1, *p = n; float *f = &n; char c = "a"; return c == "b"; }
      |                                                             ^^^ this is `char *`, but what it initialises is `char`
      |
      = help: a single character goes in single quotes, and a string needs an array of `char`
    warning: a whole number meets a pointer here
     --> t.c:1:73
      |
    1 | int main(void) { int n = 1, *p = n; float *f = &n; char c = "a"; return c == "b"; }
      |                                                                         ^    --- this is `char *`
      |                                                                         |
      |                                                                         this is `char`
      |
      = help: a single character goes in single quotes
    "#);
}

#[test]
fn formats_that_do_not_suit_their_arguments() {
    let source = r#"#include <stdio.h>
int main(void) { double d; int n; scanf("%f %d", &d, n); printf("%d %s", d); }"#;
    insta::assert_snapshot!(messages(source), @r#"
    warning: `%f` needs the address of a `float`
     --> t.c:2:50
      |
    2 | int main(void) { double d; int n; scanf("%f %d", &d, n); printf("%d %s", d); }
      |                                                  ^^ this is `double *`
    warning: `%d` needs an address
     --> t.c:2:54
      |
    2 | int main(void) { double d; int n; scanf("%f %d", &d, n); printf("%d %s", d); }
      |                                                      ^ this is `int`
      |
      = help: put `&` before the variable
    warning: `%d` needs a whole number
     --> t.c:2:74
      |
    2 | int main(void) { double d; int n; scanf("%f %d", &d, n); printf("%d %s", d); }
      |                                                                          ^ this is `double`
    warning: no argument is given for `%s`
     --> t.c:2:65
      |
    2 | int main(void) { double d; int n; scanf("%f %d", &d, n); printf("%d %s", d); }
      |                                                                 ^^^^^^^
    "#);
}

#[test]
fn recursive_call_without_return() {
    let source = "\
int sum(int n, int total) { if (n == 0) return total; else sum(n - 1, total + n); }
int main(void) { return sum(3, 0); }";
    insta::assert_snapshot!(messages(source), @r"
    warning: `sum` ends here without a `return`
     --> t.c:1:60
      |
    1 | int sum(int n, int total) { if (n == 0) return total; else sum(n - 1, total + n); }
      |                                                            ^^^^^^^^^^^^^^^^^^^^^
      |
      = help: put `return` before this call
    ");
}

#[test]
fn too_many_initial_values() {
    let source = "\
int pair[2] = { 1, 2, 3, 4 };
int main(void) { return 0; }";
    insta::assert_snapshot!(messages(source), @r"
    warning: `int[2]` has no room for this value, so it is dropped
     --> t.c:1:23
      |
    1 | int pair[2] = { 1, 2, 3, 4 };
      |                       ^
    ");
}

#[test]
fn use_of_a_result_that_is_never_returned() {
    let source = "int twice(int n) { n *= 2; }\nint main(void) { twice(1); return twice(2); }";
    insta::assert_snapshot!(messages(source), @r"
    warning: the result of `twice` is used, but it has no `return`
     --> t.c:2:35
      |
    1 | int twice(int n) { n *= 2; }
      |     ----- add a `return` to this function
    2 | int main(void) { twice(1); return twice(2); }
      |                                   ^^^^^^^^
    ");
}
