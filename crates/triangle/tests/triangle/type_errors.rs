//! Values, operators and arguments that do not fit.

use insta::assert_snapshot;

use crate::errors;

#[test]
fn assignment_of_another_type() {
    assert_snapshot!(errors("let var n: Integer\nin n := 'a'"), @r"
    error: both sides of `:=` must have the same type
     --> t.tri:2:9
      |
    1 | let var n: Integer
      |         - declared here
    2 | in n := 'a'
      |    -    ^^^ this has type `Char`
      |    |
      |    this has type `Integer`
      |
      = help: `ord(c)` is the code of the character `c`
    ");
}

#[test]
fn arrays_of_different_lengths() {
    assert_snapshot!(errors("let type Pair ~ array 2 of Char; var p: Pair\nin p := ['a']"), @r"
    error: both sides of `:=` must have the same type
     --> t.tri:2:9
      |
    1 | let type Pair ~ array 2 of Char; var p: Pair
      |                                      - declared here
    2 | in p := ['a']
      |    -    ^^^^^ this has type `array 1 of Char`
      |    |
      |    this has type `Pair`
      |
      = help: an array of 2 elements is needed, not one of 1
    ");
}

#[test]
fn fields_in_another_order() {
    assert_snapshot!(errors("let var p: record x: Char, y: Char end\nin p := {y ~ 'a', x ~ 'b'}"), @r"
    error: both sides of `:=` must have the same type
     --> t.tri:2:9
      |
    1 | let var p: record x: Char, y: Char end
      |         - declared here
    2 | in p := {y ~ 'a', x ~ 'b'}
      |    -    ^^^^^^^^^^^^^^^^^^ this has type `record y: Char, x: Char end`
      |    |
      |    this has type `record x: Char, y: Char end`
      |
      = help: the fields must be `x`, `y`, in that order
    ");
}

#[test]
fn field_of_another_type() {
    assert_snapshot!(errors("let type Box ~ record x: Char end; var b: Box\nin b := {x ~ 1}"), @r"
    error: both sides of `:=` must have the same type
     --> t.tri:2:9
      |
    1 | let type Box ~ record x: Char end; var b: Box
      |                                        - declared here
    2 | in b := {x ~ 1}
      |    -    ^^^^^^^ this has type `record x: Integer end`
      |    |
      |    this has type `Box`
      |
      = help: the field `x` must have type `Char`, not `Integer`
    ");
}

#[test]
fn condition_that_is_not_boolean() {
    assert_snapshot!(errors("while 1 do puteol()"), @r"
    error: the condition after `while` must have type `Boolean`
     --> t.tri:1:7
      |
    1 | while 1 do puteol()
      |       ^ this has type `Integer`
    ");
}

#[test]
fn arms_of_different_types() {
    assert_snapshot!(errors("putint(if true then 1 else false)"), @r"
    error: both arms of an `if` expression must have the same type
     --> t.tri:1:28
      |
    1 | putint(if true then 1 else false)
      |                     -      ^^^^^ this has type `Boolean`
      |                     |
      |                     this has type `Integer`
    ");
}

#[test]
fn elements_of_different_types() {
    assert_snapshot!(errors("let const a ~ [1, true, false] in"), @r"
    error: all elements of an array must have the same type
     --> t.tri:1:19
      |
    1 | let const a ~ [1, true, false] in
      |                -  ^^^^ this has type `Boolean`
      |                |
      |                this has type `Integer`
    ");
}

#[test]
fn function_body_of_another_type() {
    assert_snapshot!(errors("let func f(): Boolean ~\n  let const c ~ 1 in c\nin"), @r"
    error: the body of `f` must have type `Boolean`
     --> t.tri:2:22
      |
    1 | let func f(): Boolean ~
      |               ------- the result type is declared here
    2 |   let const c ~ 1 in c
      |                      ^ this has type `Integer`
    ");
}

#[test]
fn index_that_is_not_an_integer() {
    assert_snapshot!(errors("let var a: array 2 of Char in put(a[true])"), @r"
    error: an index must have type `Integer`
     --> t.tri:1:37
      |
    1 | let var a: array 2 of Char in put(a[true])
      |                                     ^^^^ this has type `Boolean`
    ");
}

#[test]
fn index_of_a_scalar() {
    assert_snapshot!(errors("let var n: Integer\nin n[0] := 1"), @r"
    error: only an array can be indexed
     --> t.tri:2:5
      |
    1 | let var n: Integer
      |         - declared here
    2 | in n[0] := 1
      |    -^^^
      |    |
      |    this has type `Integer`
    ");
}

#[test]
fn field_of_a_scalar() {
    assert_snapshot!(errors("putint(maxint.low)"), @r"
    error: only a record has fields
     --> t.tri:1:15
      |
    1 | putint(maxint.low)
      |        ------ ^^^
      |        |
      |        this has type `Integer`
    ");
}

#[test]
fn misspelt_field() {
    assert_snapshot!(errors("let const d ~ {month ~ 1} in putint(d.mnoth)"), @r"
    error: this record has no field `mnoth`
     --> t.tri:1:39
      |
    1 | let const d ~ {month ~ 1} in putint(d.mnoth)
      |                                     - ^^^^^
      |                                     |
      |                                     this has type `record month: Integer end`
      |
      = help: did you mean `month`?
    ");
}

#[test]
fn unknown_field() {
    assert_snapshot!(errors("let const p ~ {x ~ 1, y ~ 2} in putint(p.z)"), @r"
    error: this record has no field `z`
     --> t.tri:1:42
      |
    1 | let const p ~ {x ~ 1, y ~ 2} in putint(p.z)
      |                                        - ^
      |                                        |
      |                                        this has type `record x: Integer, y: Integer end`
      |
      = help: it has `x`, `y`
    ");
}

#[test]
fn repeated_field_in_a_type() {
    assert_snapshot!(errors("let type T ~ record x: Char, x: Char end in"), @r"
    error: this record has two fields named `x`
     --> t.tri:1:30
      |
    1 | let type T ~ record x: Char, x: Char end in
      |                     -        ^ the second
      |                     |
      |                     the first
    ");
}

#[test]
fn repeated_field_in_a_value() {
    assert_snapshot!(errors("let const r ~ {x ~ 1, x ~ 2} in"), @r"
    error: this record has two fields named `x`
     --> t.tri:1:23
      |
    1 | let const r ~ {x ~ 1, x ~ 2} in
      |                -      ^ the second
      |                |
      |                the first
    ");
}

#[test]
fn array_of_no_elements() {
    assert_snapshot!(errors("let var a: array 0 of Char in a[0] := 1"), @r"
    error: an array must have at least one element
     --> t.tri:1:18
      |
    1 | let var a: array 0 of Char in a[0] := 1
      |                  ^
    ");
}

#[test]
fn number_beyond_32_bits() {
    assert_snapshot!(errors("putint(2147483648)"), @r"
    error: this number is too large
     --> t.tri:1:8
      |
    1 | putint(2147483648)
      |        ^^^^^^^^^^ a literal can be at most 2147483647
      |
      = help: arithmetic works only up to `maxint`, which is 32767
    ");
}

#[test]
fn unary_minus() {
    assert_snapshot!(errors("putint(-1)"), @r"
    error: Triangle has no unary minus
     --> t.tri:1:8
      |
    1 | putint(-1)
      |        ^ write `0-1`
      |
      = help: after another operator it needs parentheses: `(0-1)`
    ");
}

#[test]
fn unary_plus() {
    assert_snapshot!(errors("putint(+1)"), @r"
    error: `+` needs an operand on each side
     --> t.tri:1:8
      |
    1 | putint(+1)
      |        ^ there is none on its left
    ");
}

#[test]
fn minus_that_touches_an_operator() {
    assert_snapshot!(errors("putint(2*-1)"), @r"
    error: Triangle has no operator `*-`
     --> t.tri:1:9
      |
    1 | putint(2*-1)
      |         ^^
      |
      = help: there is no unary minus: write `* (0-...)`
    ");
}

#[test]
fn not_that_touches_an_operator() {
    assert_snapshot!(errors(r"if true=\false then else"), @r"
    error: Triangle has no operator `=\`
     --> t.tri:1:8
      |
    1 | if true=\false then else
      |        ^^
      |
      = help: signs that touch are read as one operator: write `= \`
    ");
}

#[test]
fn double_negation() {
    assert_snapshot!(errors(r"if \\true then else"), @r"
    error: Triangle has no operator `\\`
     --> t.tri:1:4
      |
    1 | if \\true then else
      |    ^^
      |
      = help: signs that touch are read as one operator: write `\ \`
    ");
}

#[test]
fn not_between_two_operands() {
    assert_snapshot!(errors(r"if true \ false then else"), @r#"
    error: `\` means "not", and takes only one operand
     --> t.tri:1:9
      |
    1 | if true \ false then else
      |         ^ this stands between two
      |
      = help: `/\` is "and", `\/` is "or", `\=` is "not equal" and `/` divides
    "#);
}

#[test]
fn not_of_an_integer() {
    assert_snapshot!(errors(r"if \ 1 = 2 then else"), @r"
    error: the operand of `\` must have type `Boolean`
     --> t.tri:1:6
      |
    1 | if \ 1 = 2 then else
      |      ^ this has type `Integer`
      |
      = help: `\` takes only the nearest operand; to negate a comparison, write `\(a = b)`
    ");
}

#[test]
fn operator_from_another_language() {
    assert_snapshot!(errors("if 1 <> 2 then else"), @r"
    error: Triangle has no operator `<>`
     --> t.tri:1:6
      |
    1 | if 1 <> 2 then else
      |      ^^ write `\=`
    ");
}

#[test]
fn unknown_binary_operator() {
    assert_snapshot!(errors("putint(2 ^ 3)"), @r"
    error: Triangle has no operator `^`
     --> t.tri:1:10
      |
    1 | putint(2 ^ 3)
      |          ^
      |
      = help: the binary operators are `+ - * / // < <= > >= = \= /\ \/`
    ");
}

#[test]
fn unknown_unary_operator() {
    assert_snapshot!(errors("putint(@1)"), @r#"
    error: Triangle has no operator `@`
     --> t.tri:1:8
      |
    1 | putint(@1)
      |        ^
      |
      = help: the only operator with one operand is `\`, which means "not"
    "#);
}

#[test]
fn characters_have_no_order() {
    assert_snapshot!(errors("if 'a' < 'b' then else"), @r"
    error: both operands of `<` must have type `Integer`
     --> t.tri:1:4
      |
    1 | if 'a' < 'b' then else
      |    ^^^ this has type `Char`
      |
      = help: `ord(c)` is the code of the character `c`
    ");
}

#[test]
fn comparison_of_different_types() {
    assert_snapshot!(errors("if 1 = true then else"), @r"
    error: both operands of `=` must have the same type
     --> t.tri:1:8
      |
    1 | if 1 = true then else
      |    -   ^^^^ this has type `Boolean`
      |    |
      |    this has type `Integer`
    ");
}

#[test]
fn operators_have_one_precedence() {
    assert_snapshot!(errors(r"if 1 < 2 /\ 3 < 4 then else"), @r"
    error: both operands of `/\` must have type `Boolean`
     --> t.tri:1:13
      |
    1 | if 1 < 2 /\ 3 < 4 then else
      |             ^ this has type `Integer`
      |
      = help: all operators group from left to right; use parentheses, as in `(a < b) /\ (c = (d + 1))`
    ");
}

#[test]
fn too_few_arguments() {
    assert_snapshot!(errors("let proc p(a: Char, b: Char) ~\nin p('a')"), @r"
    error: `p` takes 2 arguments
     --> t.tri:2:4
      |
    1 | let proc p(a: Char, b: Char) ~
      |          - declared here
    2 | in p('a')
      |    ^^^^^^ this call has 1 argument
    ");
}

#[test]
fn too_many_arguments_for_a_standard_routine() {
    assert_snapshot!(errors("put('a', 'b')"), @r"
    error: `put` takes 1 argument
     --> t.tri:1:1
      |
    1 | put('a', 'b')
      | ^^^^^^^^^^^^^ this call has 2 arguments
      |
      = help: `put` is a standard `proc (Char)`
    ");
}

#[test]
fn argument_of_another_type() {
    assert_snapshot!(errors("let proc p(flag: Boolean) ~\nin p(1)"), @r"
    error: the argument for `flag` must have type `Boolean`
     --> t.tri:2:6
      |
    1 | let proc p(flag: Boolean) ~
      |            ------------- the parameter is declared here
    2 | in p(1)
      |      ^ this has type `Integer`
    ");
}

#[test]
fn number_given_to_put() {
    assert_snapshot!(errors("put(1)"), @r"
    error: the argument of `put` must have type `Char`
     --> t.tri:1:5
      |
    1 | put(1)
      |     ^ this has type `Integer`
      |
      = help: `put` and `get` are for one character, `putint` and `getint` for a number
      = help: `chr(n)` is the character with code `n`
    ");
}

#[test]
fn missing_var_at_a_call() {
    assert_snapshot!(errors("let var n: Integer in getint(n)"), @r"
    error: the argument of `getint` must be passed with `var`
     --> t.tri:1:30
      |
    1 | let var n: Integer in getint(n)
      |                              ^ write `var` before this
    ");
}

#[test]
fn needless_var_at_a_call() {
    assert_snapshot!(errors("let var n: Integer in putint(var n)"), @r"
    error: the argument of `putint` must be a value
     --> t.tri:1:30
      |
    1 | let var n: Integer in putint(var n)
      |                              ^^^^^ remove `var`
    ");
}

#[test]
fn value_for_a_var_parameter() {
    assert_snapshot!(errors("let proc p(var n: Integer) ~\nin p(1 + 2)"), @r"
    error: the argument for `n` must be a variable
     --> t.tri:2:6
      |
    1 | let proc p(var n: Integer) ~
      |            -------------- the parameter is declared here
    2 | in p(1 + 2)
      |      ^^^^^ this is a value
      |
      = help: store the value in a variable, and pass that with `var`
    ");
}

#[test]
fn constant_passed_with_var() {
    assert_snapshot!(errors("getint(var maxint)"), @r"
    error: `maxint` is a constant, so it cannot be passed with `var`
     --> t.tri:1:12
      |
    1 | getint(var maxint)
      |            ^^^^^^ a variable is needed here
    ");
}

#[test]
fn missing_proc_at_a_call() {
    assert_snapshot!(errors("let proc twice(proc p()) ~\nin twice(puteol)"), @r"
    error: the argument for `p` must be passed with `proc`
     --> t.tri:2:10
      |
    1 | let proc twice(proc p()) ~
      |                -------- the parameter is declared here
    2 | in twice(puteol)
      |          ^^^^^^ write `proc` before this
    ");
}

#[test]
fn proc_for_func_at_a_call() {
    assert_snapshot!(errors("let proc p(func f(): Boolean) ~\nin p(proc eof)"), @r"
    error: the argument for `f` must be passed with `func`
     --> t.tri:2:6
      |
    1 | let proc p(func f(): Boolean) ~
      |            ----------------- the parameter is declared here
    2 | in p(proc eof)
      |      ^^^^^^^^ write `func` in place of `proc`
    ");
}

#[test]
fn call_for_a_routine_parameter() {
    assert_snapshot!(errors("let proc p(func f(): Boolean) ~\nin p(eof())"), @r"
    error: the argument for `f` must be a function
     --> t.tri:2:6
      |
    1 | let proc p(func f(): Boolean) ~
      |            ----------------- the parameter is declared here
    2 | in p(eof())
      |      ^^^^^ this is a value
      |
      = help: write `func` and the routine's name, with no parentheses
    ");
}

#[test]
fn routine_with_other_parameters() {
    assert_snapshot!(errors("let proc each(proc p(c: Char)) ~\nin each(proc get)"), @r"
    error: the argument for `p` must have type `proc (Char)`
     --> t.tri:2:14
      |
    1 | let proc each(proc p(c: Char)) ~
      |               --------------- the parameter is declared here
    2 | in each(proc get)
      |              ^^^ this has type `proc (var Char)`
    ");
}
