//! Operands and declarations of the wrong type.

use crate::messages;

#[test]
fn dot_on_a_pointer() {
    let source = "\
struct node { int value; } *first;
int main(void) { return first.value; }";
    insta::assert_snapshot!(messages(source), @r"
    error: `.` needs a structure
     --> t.c:2:25
      |
    2 | int main(void) { return first.value; }
      |                         ^^^^^ this is `struct node *`
      |
      = help: through a pointer, write `->value`
    ");
}

#[test]
fn assignment_to_an_array() {
    let source = r#"int main(void) { char name[9]; name = "Ada"; }"#;
    insta::assert_snapshot!(messages(source), @r#"
    error: `=` cannot change a whole array
     --> t.c:1:32
      |
    1 | int main(void) { char name[9]; name = "Ada"; }
      |                                ^^^^
      |
      = help: copy a string with `strcpy`
    "#);
}

#[test]
fn assignment_to_a_constant() {
    let source = "int main(void) { const int limit = 3; limit++; }";
    insta::assert_snapshot!(messages(source), @r"
    error: `limit` is `const`, so it cannot be changed
     --> t.c:1:39
      |
    1 | int main(void) { const int limit = 3; limit++; }
      |                            -----      ^^^^^
      |                            |
      |                            declared here
    ");
}

#[test]
fn remainder_of_floats() {
    let source = "int main(void) { return 7.5 % 2; }";
    insta::assert_snapshot!(messages(source), @r"
    error: `%` cannot be used on these types
     --> t.c:1:25
      |
    1 | int main(void) { return 7.5 % 2; }
      |                         ^^^   - this is `int`
      |                         |
      |                         this is `double`
      |
      = help: `%` is for whole numbers; `fmod` in <math.h> takes others
    ");
}

#[test]
fn wrong_number_of_arguments() {
    let source = "\
int add(int a, int b) { return a + b; }
int main(void) { return add(1); }";
    insta::assert_snapshot!(messages(source), @r"
    error: `add` takes 2 arguments, but is given 1
     --> t.c:2:25
      |
    1 | int add(int a, int b) { return a + b; }
      |     --- declared here
    2 | int main(void) { return add(1); }
      |                         ^^^^^^
    ");
}

#[test]
fn result_of_a_void_function() {
    let source = "\
void greet(void) {}
int main(void) { int n = greet(); }";
    insta::assert_snapshot!(messages(source), @r"
    error: a value is needed here
     --> t.c:2:26
      |
    2 | int main(void) { int n = greet(); }
      |                          ^^^^^^^ this function returns nothing
    ");
}

#[test]
fn structure_where_a_pointer_is_needed() {
    let source = "\
struct s { int n; } one;
void clear(struct s *p) {}
int main(void) { clear(one); }";
    insta::assert_snapshot!(messages(source), @r"
    error: this value has the wrong type
     --> t.c:3:24
      |
    3 | int main(void) { clear(one); }
      |                        ^^^ this is `struct s`, but the parameter is `struct s *`
      |
      = help: `&` before a variable gives its address
    ");
}

#[test]
fn structure_that_holds_itself() {
    let source = "struct node { struct node next; };";
    insta::assert_snapshot!(messages(source), @r"
    error: the members of `struct node` are not known here
     --> t.c:1:27
      |
    1 | struct node { struct node next; };
      |                           ^^^^
      |
      = help: until its definition is complete, only pointers to it can be used
    ");
}

#[test]
fn string_as_a_case() {
    let source = r#"int main(void) { switch (1) { case "a": case 2: case 2: ; } }"#;
    insta::assert_snapshot!(messages(source), @r#"
    error: a `case` must be a whole-number constant
     --> t.c:1:36
      |
    1 | int main(void) { switch (1) { case "a": case 2: case 2: ; } }
      |                                    ^^^
      |
      = help: a character goes in single quotes; strings are compared with `strcmp`
    error: the `switch` has this case twice
     --> t.c:1:49
      |
    1 | int main(void) { switch (1) { case "a": case 2: case 2: ; } }
      |                                         ------  ^^^^^^
      |                                         |
      |                                         the first is here
    "#);
}

#[test]
fn global_array_of_variable_size() {
    let source = "\
const int size = 3;
int table[size];";
    insta::assert_snapshot!(messages(source), @r"
    error: outside a function, the size of an array must be a constant
     --> t.c:2:10
      |
    2 | int table[size];
      |          ^^^^^^
      |
      = help: even a `const` variable is not one; use `#define` or `enum`
    ");
}

#[test]
fn initialised_array_of_variable_size() {
    let source = "int main(void) { int n = 3, table[n] = { 0 }; }";
    insta::assert_snapshot!(messages(source), @r"
    error: an array whose size is a variable cannot have an initial value
     --> t.c:1:40
      |
    1 | int main(void) { int n = 3, table[n] = { 0 }; }
      |                                        ^
      |
      = help: fill it with a loop, or make its size a constant with `#define`
    ");
}

#[test]
fn jump_past_an_array_of_variable_size() {
    let source = "int main(void) { int n = 3; goto end; int table[n]; end: ; }";
    insta::assert_snapshot!(messages(source), @r"
    error: this jump skips `table`, whose size is a variable
     --> t.c:1:34
      |
    1 | int main(void) { int n = 3; goto end; int table[n]; end: ; }
      |                                  ^^^      ----- declared here
      |
      = help: put the declaration and its uses between `{` and `}`
    ");
}
