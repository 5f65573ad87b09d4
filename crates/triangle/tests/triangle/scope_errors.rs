//! Names that are not visible, or not what their place needs.

use insta::assert_snapshot;

use crate::errors;

#[test]
fn undeclared_name_is_reported_once() {
    assert_snapshot!(errors("begin total := 1; putint(total) end"), @r"
    error: `total` is not declared
     --> t.tri:1:7
      |
    1 | begin total := 1; putint(total) end
      |       ^^^^^
    ");
}

#[test]
fn misspelt_name() {
    assert_snapshot!(errors("let var count: Integer in conut := 1"), @r"
    error: `conut` is not declared
     --> t.tri:1:27
      |
    1 | let var count: Integer in conut := 1
      |                           ^^^^^
      |
      = help: did you mean `count`?
    ");
}

#[test]
fn standard_type_in_lower_case() {
    assert_snapshot!(errors("let var n: integer in n := true"), @r"
    error: `integer` is not declared
     --> t.tri:1:12
      |
    1 | let var n: integer in n := true
      |            ^^^^^^^
      |
      = help: did you mean `Integer`?
    ");
}

#[test]
fn name_from_another_language() {
    assert_snapshot!(errors("print(1)"), @r"
    error: `print` is not declared
     --> t.tri:1:1
      |
    1 | print(1)
      | ^^^^^
      |
      = help: `put` prints a character, `putint` a number, and `puteol` ends the line
    ");
}

#[test]
fn use_before_the_declaration() {
    assert_snapshot!(errors("let proc a() ~ b();\n    proc b() ~ a()\nin a()"), @r"
    error: `b` is used before its declaration
     --> t.tri:1:16
      |
    1 | let proc a() ~ b();
      |                ^
    2 |     proc b() ~ a()
      |          - declared here
      |
      = help: move the declaration up; if two routines call each other, declare one inside the other
    ");
}

#[test]
fn type_that_contains_itself() {
    assert_snapshot!(errors("let type List ~ record next: List end in"), @r"
    error: `List` is used in its own declaration
     --> t.tri:1:30
      |
    1 | let type List ~ record next: List end in
      |          ----                ^^^^
      |          |
      |          this name is not visible until the declaration ends
      |
      = help: only a procedure or a function can refer to itself
    ");
}

#[test]
fn scope_that_ends_too_soon_is_reported_once() {
    assert_snapshot!(errors("let var a: Integer; var b: Integer\nin a := 1;\n   b := a"), @r"
    error: `b` is not visible here
     --> t.tri:3:4
      |
    1 | let var a: Integer; var b: Integer
      |                         - this declaration is in another scope
    2 | in a := 1;
      |         - its scope ends here
    3 |    b := a
      |    ^
      |
      = help: a `let` or a procedure covers one command; put several between `begin` and `end`
    ");
}

#[test]
fn name_of_a_later_scope() {
    assert_snapshot!(errors("n := 1;\nlet var n: Integer in"), @r"
    error: `n` is not visible here
     --> t.tri:1:1
      |
    1 | n := 1;
      | ^
    2 | let var n: Integer in
      |         - this declaration is in another scope
    ");
}

#[test]
fn name_declared_twice_causes_no_more_errors() {
    assert_snapshot!(errors("let var n: Integer;\n    var n: Char\nin n := 1"), @r"
    error: `n` is declared twice in the same scope
     --> t.tri:2:9
      |
    1 | let var n: Integer;
      |         - first declared here
    2 |     var n: Char
      |         ^ declared again here
    ");
}

#[test]
fn parameter_declared_twice() {
    assert_snapshot!(errors("let proc p(proc q(a: Char, a: Char)) ~ in"), @r"
    error: `a` is declared twice in the same scope
     --> t.tri:1:28
      |
    1 | let proc p(proc q(a: Char, a: Char)) ~ in
      |                   -        ^ declared again here
      |                   |
      |                   first declared here
    ");
}

#[test]
fn parameter_hides_a_standard_type() {
    assert_snapshot!(errors("let proc p(Char: Integer, c: Char) ~ in"), @r"
    error: `Char` is a value parameter, not a type
     --> t.tri:1:30
      |
    1 | let proc p(Char: Integer, c: Char) ~ in
      |            ----              ^^^^ a type is needed here
      |            |
      |            declared here
      |
      = help: this declaration hides the standard `Char`
    ");
}

#[test]
fn routine_hides_a_type_from_its_parameters() {
    assert_snapshot!(errors("let type t ~ Char\nin let proc t(c: t) ~ in"), @r"
    error: `t` is a procedure, not a type
     --> t.tri:2:18
      |
    1 | let type t ~ Char
      |          - this is a type, but the inner `t` hides it
    2 | in let proc t(c: t) ~ in
      |             -    ^ a type is needed here
      |             |
      |             declared here
    ");
}

#[test]
fn function_without_parentheses() {
    assert_snapshot!(errors(r"while \eof do geteol()"), @r"
    error: `eof` is a function, not a value
     --> t.tri:1:8
      |
    1 | while \eof do geteol()
      |        ^^^ a value is needed here
      |
      = help: a call needs parentheses: `eof()`
    ");
}

#[test]
fn function_as_a_command() {
    assert_snapshot!(errors("ord('a')"), @r"
    error: `ord` is a function, not a procedure
     --> t.tri:1:1
      |
    1 | ord('a')
      | ^^^ a procedure is needed here
      |
      = help: a function's result must be used: assign it, or pass it to a procedure
    ");
}

#[test]
fn procedure_as_a_function() {
    assert_snapshot!(errors("putint(puteol())"), @r"
    error: `puteol` is a procedure, not a function
     --> t.tri:1:8
      |
    1 | putint(puteol())
      |        ^^^^^^ a function is needed here
      |
      = help: a procedure gives no value, so it can only be called as a command
    ");
}

#[test]
fn array_indexed_with_parentheses() {
    assert_snapshot!(errors("let var a: array 2 of Char in put(a(0))"), @r"
    error: `a` is a variable, not a function
     --> t.tri:1:35
      |
    1 | let var a: array 2 of Char in put(a(0))
      |         - declared here           ^ a function is needed here
      |
      = help: an element of an array is selected with brackets: `a[...]`
    ");
}

#[test]
fn assignment_to_a_constant() {
    assert_snapshot!(errors("let const c ~ 1\nin c := 2"), @r"
    error: `c` is a constant, so it cannot be assigned to
     --> t.tri:2:4
      |
    1 | let const c ~ 1
      |           - declared here
    2 | in c := 2
      |    ^ a variable is needed here
      |
      = help: declare it with `var` if it has to change
    ");
}

#[test]
fn assignment_to_part_of_a_value_parameter() {
    assert_snapshot!(errors("let proc p(a: array 2 of Char) ~\n  a[0] := 'x'\nin"), @r"
    error: `a` is a value parameter, so its parts cannot be assigned to
     --> t.tri:2:3
      |
    1 | let proc p(a: array 2 of Char) ~
      |            - declared here
    2 |   a[0] := 'x'
      |   ^^^^ a variable is needed here
      |
      = help: declare it as `var a` to change the caller's variable, or copy it to a local variable
    ");
}

#[test]
fn errors_come_in_source_order() {
    assert_snapshot!(errors("let func f(a: First): Second ~ 1 + true in"), @r"
    error: `First` is not declared
     --> t.tri:1:15
      |
    1 | let func f(a: First): Second ~ 1 + true in
      |               ^^^^^
    error: `Second` is not declared
     --> t.tri:1:23
      |
    1 | let func f(a: First): Second ~ 1 + true in
      |                       ^^^^^^
    error: both operands of `+` must have type `Integer`
     --> t.tri:1:36
      |
    1 | let func f(a: First): Second ~ 1 + true in
      |                                    ^^^^ this has type `Boolean`
    ");
}
