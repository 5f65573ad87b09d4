//! Names that are missing, misspelled or declared twice.

use crate::messages;

#[test]
fn undeclared_name_is_reported_once() {
    let source = "int main(void) { int count = 0; cuont++; return cuont * 2 + *cuont; }";
    insta::assert_snapshot!(messages(source), @r"
    error: `cuont` is not declared
     --> t.c:1:33
      |
    1 | int main(void) { int count = 0; cuont++; return cuont * 2 + *cuont; }
      |                                 ^^^^^
      |
      = help: did you mean `count`?
    ");
}

#[test]
fn name_used_after_its_block() {
    let source = "int main(void) { for (int i = 0; i < 3; i++) {} return i; }";
    insta::assert_snapshot!(messages(source), @r"
    error: `i` is not declared
     --> t.c:1:56
      |
    1 | int main(void) { for (int i = 0; i < 3; i++) {} return i; }
      |                           -                            ^
      |                           |
      |                           this one exists only inside its own block
    ");
}

#[test]
fn bool_without_its_header() {
    let source = "int main(void) { bool done = 0; return done; }";
    insta::assert_snapshot!(messages(source), @r"
    error: `bool` is not a type
     --> t.c:1:18
      |
    1 | int main(void) { bool done = 0; return done; }
      |                  ^^^^
      |
      = help: add `#include <stdbool.h>` at the top of the file
    ");
}

#[test]
fn tag_without_struct() {
    let source = "\
struct node { int value; };
int main(void) { node *first = 0; return first->value; }";
    insta::assert_snapshot!(messages(source), @r"
    error: `node` is not a type
     --> t.c:2:18
      |
    2 | int main(void) { node *first = 0; return first->value; }
      |                  ^^^^
      |
      = help: write `struct node`, or give it a name with `typedef`
    ");
}

#[test]
fn misspelled_function() {
    let source = r#"#include <stdio.h>
int main(void) { pritnf("hi"); }"#;
    insta::assert_snapshot!(messages(source), @r#"
    error: `pritnf` is not defined anywhere
     --> t.c:2:18
      |
    2 | int main(void) { pritnf("hi"); }
      |                  ^^^^^^
      |
      = help: did you mean `printf`?
    "#);
}

#[test]
fn function_without_a_body() {
    let source = "\
int helper(int);
int main(void) { return helper(1); }";
    insta::assert_snapshot!(messages(source), @r"
    error: `helper` is not defined anywhere
     --> t.c:2:25
      |
    2 | int main(void) { return helper(1); }
      |                         ^^^^^^
      |
      = help: if it is in another file, name that file in the command too
    ");
}

#[test]
fn no_main() {
    let source = "int mian(void) { return 0; }";
    insta::assert_snapshot!(messages(source), @r"
    error: the program has no function `main`
     --> t.c:1:5
      |
    1 | int mian(void) { return 0; }
      |     ^^^^ did you mean `main`?
    ");
}

#[test]
fn declared_twice() {
    let source = "int main(void) { int n; float n; }";
    insta::assert_snapshot!(messages(source), @r"
    error: `n` is declared twice in one scope
     --> t.c:1:31
      |
    1 | int main(void) { int n; float n; }
      |                      -        ^
      |                      |
      |                      the first is here
    ");
}

#[test]
fn prototype_and_definition_disagree() {
    let source = "\
int half(int);
float half(int n) { return n / 2.0; }";
    insta::assert_snapshot!(messages(source), @r"
    error: `half` is declared with two different types
     --> t.c:2:7
      |
    1 | int half(int);
      |     ---- here it is `int (int)`
    2 | float half(int n) { return n / 2.0; }
      |       ^^^^ here it is `float (int)`
    ");
}

#[test]
fn called_before_a_definition_of_another_type() {
    let source = "\
int main(void) { return half(1); }
float half(int n) { return n / 2.0; }";
    insta::assert_snapshot!(messages(source), @r"
    error: `half` is called before it is declared, so it was taken to return `int`
     --> t.c:2:7
      |
    1 | int main(void) { return half(1); }
      |                         ---- first called here
    2 | float half(int n) { return n / 2.0; }
      |       ^^^^
      |
      = help: put a prototype of `half` above its first call
    ");
}

#[test]
fn misspelled_member() {
    let source = "\
struct point { int width; };
int main(void) { struct point p; return p.widht; }";
    insta::assert_snapshot!(messages(source), @r"
    error: `struct point` has no member `widht`
     --> t.c:2:43
      |
    2 | int main(void) { struct point p; return p.widht; }
      |                                           ^^^^^
      |
      = help: did you mean `width`?
    ");
}

#[test]
fn misspelled_label() {
    let source = "int main(void) { goto finsh; finish: return 0; }";
    insta::assert_snapshot!(messages(source), @r"
    error: this function has no label `finsh`
     --> t.c:1:23
      |
    1 | int main(void) { goto finsh; finish: return 0; }
      |                       ^^^^^
      |
      = help: did you mean `finish`?
    ");
}
