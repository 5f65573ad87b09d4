//! Mistakes with names.

use insta::assert_snapshot;

use crate::errors;

#[test]
fn misspelt_variable_is_suggested_and_reported_once() {
    assert_snapshot!(errors("let var total := 0 in totl := totl + 1 end"), @r"
    error: the variable `totl` is not declared
     --> t.tig:1:23
      |
    1 | let var total := 0 in totl := totl + 1 end
      |                       ^^^^
      |
      = help: did you mean `total`?
    ");
}

#[test]
fn misspelt_library_function_is_suggested() {
    assert_snapshot!(errors(r#"pirnt("hi")"#), @r#"
    error: the function `pirnt` is not declared
     --> t.tig:1:1
      |
    1 | pirnt("hi")
      | ^^^^^
      |
      = help: did you mean `print`?
    "#);
}

#[test]
fn capitalised_int_is_suggested() {
    assert_snapshot!(errors("let var n: Int := 0 in n + 1 end"), @r"
    error: the type `Int` is not declared
     --> t.tig:1:12
      |
    1 | let var n: Int := 0 in n + 1 end
      |            ^^^
      |
      = help: did you mean `int`?
    ");
}

#[test]
fn integer_suggests_int() {
    assert_snapshot!(errors("let type count = integer in end"), @r"
    error: the type `integer` is not declared
     --> t.tig:1:18
      |
    1 | let type count = integer in end
      |                  ^^^^^^^
      |
      = help: did you mean `int`?
    ");
}

#[test]
fn truth_values_are_explained() {
    assert_snapshot!(errors("while true do ()"), @r"
    error: the variable `true` is not declared
     --> t.tig:1:7
      |
    1 | while true do ()
      |       ^^^^
      |
      = help: truth values are of type `int`: 0 is false, and any other is true
    ");
}

#[test]
fn type_is_not_a_function() {
    assert_snapshot!(errors("let type point = {x: int, y: int} in point(1, 2) end"), @r"
    error: the function `point` is not declared
     --> t.tig:1:38
      |
    1 | let type point = {x: int, y: int} in point(1, 2) end
      |                                      ^^^^^
      |
      = help: `point` is a type; a new record is written `t{field = value}`, a new array `t[size] of value`
    ");
}

#[test]
fn loop_variable_ends_with_its_loop() {
    let source = "\
(for i := 1 to 2 do ();
 printi(i))";
    assert_snapshot!(errors(source), @r"
    error: `i` is not visible here
     --> t.tig:2:9
      |
    1 | (for i := 1 to 2 do ();
      |      - the scope of this `i` has ended
    2 |  printi(i))
      |         ^
    ");
}

#[test]
fn variable_is_not_visible_in_its_own_value() {
    assert_snapshot!(errors("let var n := n + 1 in end"), @r"
    error: the variable `n` is used before it is declared
     --> t.tig:1:14
      |
    1 | let var n := n + 1 in end
      |         -    ^
      |         |
      |         `n` is declared here
      |
      = help: a variable is visible only after its whole declaration
    ");
}

#[test]
fn call_cannot_reach_a_later_batch() {
    let source = "\
let function f() = g()
    var n := 0
    function g() = f()
in end";
    assert_snapshot!(errors(source), @r"
    error: the function `g` is used before it is declared
     --> t.tig:1:20
      |
    1 | let function f() = g()
      |                    ^
    2 |     var n := 0
      |         - this declaration separates them
    3 |     function g() = f()
      |              - `g` is declared here
      |
      = help: a function can refer to a later one only if nothing but functions stands between them
    ");
}

#[test]
fn variable_cannot_use_a_later_type() {
    let source = "\
let var n: count := 0
    type count = int
in end";
    assert_snapshot!(errors(source), @r"
    error: the type `count` is used before it is declared
     --> t.tig:1:12
      |
    1 | let var n: count := 0
      |            ^^^^^
    2 |     type count = int
      |          ----- `count` is declared here
      |
      = help: move the declaration of `count` before this use
    ");
}

#[test]
fn batch_cannot_repeat_a_name() {
    let source = "\
let function f() = ()
    function f(n: int) = ()
in f() end";
    assert_snapshot!(errors(source), @r"
    error: the function `f` is declared twice
     --> t.tig:2:14
      |
    1 | let function f() = ()
      |              - first here
    2 |     function f(n: int) = ()
      |              ^ again here
      |
      = help: functions that are declared in a row see each other, so their names must differ
    ");
}

#[test]
fn record_type_cannot_repeat_a_field() {
    assert_snapshot!(errors("let type t = {a: int, a: string} in t{a = 1} end"), @r"
    error: the field `a` is declared twice
     --> t.tig:1:23
      |
    1 | let type t = {a: int, a: string} in t{a = 1} end
      |               -       ^ again here
      |               |
      |               first here
    ");
}

#[test]
fn function_cannot_repeat_a_parameter() {
    assert_snapshot!(errors("let function f(a: int, a: string): int = a in end"), @r"
    error: the parameter `a` is declared twice
     --> t.tig:1:24
      |
    1 | let function f(a: int, a: string): int = a in end
      |                -       ^ again here
      |                |
      |                first here
    ");
}

#[test]
fn cycle_of_aliases_is_reported_once() {
    let source = "\
let type a = b
    type b = a
    type c = b
    var n: c := 0
in end";
    assert_snapshot!(errors(source), @r"
    error: the type `a` is only another name for itself
     --> t.tig:1:10
      |
    1 | let type a = b
      |          ^ it leads back here through `b`
      |
      = help: a type can refer to itself only through a record or an array
    ");
}

#[test]
fn function_is_not_a_variable() {
    assert_snapshot!(errors("print(getchar)"), @r"
    error: `getchar` is a function, not a variable
     --> t.tig:1:7
      |
    1 | print(getchar)
      |       ^^^^^^^
      |
      = help: a function can only be called: `getchar()`
    ");
}

#[test]
fn variable_is_not_a_function() {
    assert_snapshot!(errors(r#"let var size := 3 in size("abc") end"#), @r#"
    error: `size` is a variable, not a function
     --> t.tig:1:22
      |
    1 | let var size := 3 in size("abc") end
      |         ----         ^^^^
      |         |
      |         `size` is declared here
      |
      = help: a variable hides any function of the same name
    "#);
}

#[test]
fn inner_function_cannot_assign_the_loop_variable() {
    let source = "\
for i := 1 to 3 do
  let function skip() = i := 3 in end";
    assert_snapshot!(errors(source), @r"
    error: `i` is the variable of a `for` loop, so it cannot be assigned to
     --> t.tig:2:25
      |
    1 | for i := 1 to 3 do
      |     - the loop sets it
    2 |   let function skip() = i := 3 in end
      |                         ^
      |
      = help: to leave the loop early, use `break`; for other steps, use `while`
    ");
}

#[test]
fn loop_condition_is_outside_the_loop() {
    assert_snapshot!(errors("while (break; 1) do ()"), @r"
    error: `break` must be in the body of a loop
     --> t.tig:1:8
      |
    1 | while (break; 1) do ()
      |        ^^^^^ this is outside every loop's body
    ");
}

#[test]
fn break_cannot_leave_a_function() {
    let source = "\
for i := 1 to 3 do
  let function stop() = break in end";
    assert_snapshot!(errors(source), @r"
    error: `break` cannot leave a function
     --> t.tig:2:25
      |
    2 |   let function stop() = break in end
      |                ----     ^^^^^
      |                |
      |                the nearest loop is outside this function
    ");
}
