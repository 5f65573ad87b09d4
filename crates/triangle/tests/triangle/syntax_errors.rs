//! Programs that break a rule of the grammar.

use insta::assert_snapshot;

use crate::errors;

#[test]
fn equals_for_assignment() {
    assert_snapshot!(errors("let var n: Integer in n = 1"), @r"
    error: an assignment is written with `:=`, not `=`
     --> t.tri:1:25
      |
    1 | let var n: Integer in n = 1
      |                         ^ write `:=`
    ");
}

#[test]
fn space_inside_assignment() {
    assert_snapshot!(errors("let var n: Integer in n : = 1"), @r"
    error: `:=` cannot have a space in it
     --> t.tri:1:25
      |
    1 | let var n: Integer in n : = 1
      |                         ^^^ write `:=`
    ");
}

#[test]
fn increment_operator() {
    assert_snapshot!(errors("let var n: Integer in n++"), @r"
    error: Triangle has no operator `++`
     --> t.tri:1:24
      |
    1 | let var n: Integer in n++
      |                        ^^ write `n := n + 1`
    ");
}

#[test]
fn assignment_as_a_condition() {
    assert_snapshot!(errors("let var n: Integer in if n := 1 then else"), @r"
    error: an assignment cannot be part of an expression
     --> t.tri:1:28
      |
    1 | let var n: Integer in if n := 1 then else
      |                            ^^ this makes a command, but a value is needed here
      |
      = help: functions and other expressions cannot change variables; to compare two values, write `=`
    ");
}

#[test]
fn assignment_to_a_call() {
    assert_snapshot!(errors("let var a: array 2 of Integer in a(0) := 1"), @r"
    error: a call cannot be assigned to
     --> t.tri:1:39
      |
    1 | let var a: array 2 of Integer in a(0) := 1
      |                                       ^^
      |
      = help: an element of an array is selected with brackets, as in `a[i]`
    ");
}

#[test]
fn assignment_to_a_number() {
    assert_snapshot!(errors("1 := 2"), @r"
    error: expected a command, but found `1`
     --> t.tri:1:1
      |
    1 | 1 := 2
      | ^ only a variable can be assigned to
    ");
}

#[test]
fn procedure_call_without_parentheses() {
    assert_snapshot!(errors("puteol; puteol()"), @r"
    error: the call of `puteol` needs parentheses
     --> t.tri:1:1
      |
    1 | puteol; puteol()
      | ^^^^^^ write `puteol()`
    ");
}

#[test]
fn name_alone_as_a_command() {
    assert_snapshot!(errors("let var n: Integer in n"), @r"
    error: expected a command, but found an expression
     --> t.tri:1:23
      |
    1 | let var n: Integer in n
      |                       ^ neither `:=` nor `(` follows this name
      |
      = help: a value must be used: assign it to a variable, or pass it to a procedure
    ");
}

#[test]
fn name_followed_by_an_operand() {
    assert_snapshot!(errors("let var n: Integer in n 1"), @r"
    error: expected `:=` or `(` after the name, but found `1`
     --> t.tri:1:25
      |
    1 | let var n: Integer in n 1
      |                         ^ expected `:=` or `(` here
    ");
}

#[test]
fn expression_as_a_command() {
    assert_snapshot!(errors("while true do 1 + 1"), @r"
    error: expected a command, but found `1`
     --> t.tri:1:15
      |
    1 | while true do 1 + 1
      |               ^ this starts an expression
      |
      = help: a value must be used: assign it to a variable, or pass it to a procedure
    ");
}

#[test]
fn declaration_as_a_command() {
    assert_snapshot!(errors("begin var n: Integer end"), @r"
    error: expected a command, but found `var`
     --> t.tri:1:7
      |
    1 | begin var n: Integer end
      |       ^^^ this starts a declaration
      |
      = help: declarations stand between `let` and `in`
    ");
}

#[test]
fn missing_semicolon_between_commands() {
    assert_snapshot!(errors("begin\n  puteol()\n  puteol()\nend"), @r"
    error: a `;` is missing between two commands
     --> t.tri:2:11
      |
    2 |   puteol()
      |           ^ add `;` here
    3 |   puteol()
      |   ------ the next one starts here
    ");
}

#[test]
fn comma_between_commands() {
    assert_snapshot!(errors("puteol(), puteol()"), @r"
    error: commands are separated by `;`, not `,`
     --> t.tri:1:9
      |
    1 | puteol(), puteol()
      |         ^ write `;`
    ");
}

#[test]
fn begin_without_end() {
    assert_snapshot!(errors("begin\n  puteol()\n"), @r"
    error: expected `end`, but found the end of the program
     --> t.tri:2:11
      |
    1 | begin
      | ----- this `begin` is still open
    2 |   puteol()
      |           ^ expected `end` here
    ");
}

#[test]
fn end_without_begin() {
    assert_snapshot!(errors("while true do puteol() end"), @r"
    error: this `end` has no `begin`
     --> t.tri:1:24
      |
    1 | while true do puteol() end
      |                        ^^^
      |
      = help: `let`, `if` and `while` are not closed by `end`
    ");
}

#[test]
fn full_stop_after_the_program() {
    assert_snapshot!(errors("begin end."), @r"
    error: a program does not end with `.`
     --> t.tri:1:10
      |
    1 | begin end.
      |          ^ remove it
    ");
}

#[test]
fn unopened_parenthesis() {
    assert_snapshot!(errors("putint(1))"), @r"
    error: expected `;` or the end of the program, but found `)`
     --> t.tri:1:10
      |
    1 | putint(1))
      |          ^
    ");
}

#[test]
fn missing_then() {
    assert_snapshot!(errors("if true\n  puteol()\nelse"), @r"
    error: expected `then` after the condition, but found `puteol`
     --> t.tri:1:8
      |
    1 | if true
      |        ^ expected `then` here
    ");
}

#[test]
fn then_for_do() {
    assert_snapshot!(errors("while true then puteol()"), @r"
    error: the condition of a `while` is followed by `do`, not `then`
     --> t.tri:1:12
      |
    1 | while true then puteol()
      |            ^^^^ write `do`
    ");
}

#[test]
fn command_without_else() {
    assert_snapshot!(errors("if true then puteol();\nputeol()"), @r"
    error: expected `else`, but found `;`
     --> t.tri:1:22
      |
    1 | if true then puteol();
      | -- for this `if`     ^ expected `else` here
      |
      = help: every `if` has an `else`; if there is nothing to do, write `else` with no command after it
    ");
}

#[test]
fn expression_without_else() {
    assert_snapshot!(errors("putint(if true then 1)"), @r"
    error: expected `else`, but found `)`
     --> t.tri:1:22
      |
    1 | putint(if true then 1)
      |        --            ^ expected `else` here
      |        |
      |        for this `if`
      |
      = help: an `if` expression needs a value for both cases
    ");
}

#[test]
fn semicolon_before_else() {
    assert_snapshot!(errors("if true then puteol(); else puteol()"), @r"
    error: a `;` cannot come before `else`
     --> t.tri:1:22
      |
    1 | if true then puteol(); else puteol()
      |                      ^ remove it
    ");
}

#[test]
fn two_commands_before_else() {
    assert_snapshot!(errors("if true then puteol(); puteol() else"), @r"
    error: only one command can stand between `then` and `else`
     --> t.tri:1:22
      |
    1 | if true then puteol(); puteol() else
      | -- for this `if`     ^ expected `else` here
      |
      = help: to use several commands as one, put them between `begin` and `end`
    ");
}

#[test]
fn else_without_if() {
    assert_snapshot!(errors("puteol() else puteol()"), @r"
    error: this `else` belongs to no `if`
     --> t.tri:1:10
      |
    1 | puteol() else puteol()
      |          ^^^^
    ");
}

#[test]
fn missing_operand() {
    assert_snapshot!(errors("putint(1 + )"), @r"
    error: expected an expression, but found `)`
     --> t.tri:1:12
      |
    1 | putint(1 + )
      |            ^ expected an expression here
    ");
}

#[test]
fn if_as_an_operand() {
    assert_snapshot!(errors("putint(1 + if true then 1 else 2)"), @r"
    error: an operand that starts with `if` needs parentheses
     --> t.tri:1:12
      |
    1 | putint(1 + if true then 1 else 2)
      |            ^^ write `(if ...)`
    ");
}

#[test]
fn commands_as_a_function_body() {
    assert_snapshot!(errors("let func f(): Integer ~ begin 1 end in"), @r"
    error: expected an expression, but found `begin`
     --> t.tri:1:25
      |
    1 | let func f(): Integer ~ begin 1 end in
      |                         ^^^^^ this starts a command
      |
      = help: an expression, such as a function's body, cannot run commands; a procedure can
    ");
}

#[test]
fn unclosed_parenthesis() {
    assert_snapshot!(errors("let const c ~ (1 + 2 in"), @r"
    error: expected `)`, but found `in`
     --> t.tri:1:22
      |
    1 | let const c ~ (1 + 2 in
      |               -      ^^ expected `)` here
      |               |
      |               this `(` is still open
    ");
}

#[test]
fn unclosed_argument_list() {
    assert_snapshot!(errors("putint(1; puteol()"), @r"
    error: expected `,` or `)`, but found `;`
     --> t.tri:1:9
      |
    1 | putint(1; puteol()
      |       - ^ expected `,` or `)` here
      |       |
      |       this `(` is still open
    ");
}

#[test]
fn two_indexes_in_one_bracket() {
    assert_snapshot!(errors("let var m: array 2 of array 2 of Char in put(m[0, 1])"), @r"
    error: expected `]`, but found `,`
     --> t.tri:1:49
      |
    1 | let var m: array 2 of array 2 of Char in put(m[0, 1])
      |                                               - ^ expected `]` here
      |                                               |
      |                                               this `[` is still open
      |
      = help: each index has its own brackets, as in `m[i][j]`
    ");
}

#[test]
fn selection_from_a_call() {
    assert_snapshot!(errors("putint(f(1).x)"), @r"
    error: only a variable or a constant can have a part selected
     --> t.tri:1:12
      |
    1 | putint(f(1).x)
      |            ^ this must follow a name
      |
      = help: name the value first, as in `let const r ~ f(x) in r.field`
    ");
}

#[test]
fn equals_in_a_record_value() {
    assert_snapshot!(errors("let const r ~ {x = 1} in"), @r"
    error: a field is given its value with `~`, not `=`
     --> t.tri:1:18
      |
    1 | let const r ~ {x = 1} in
      |                  ^ write `~`
    ");
}

#[test]
fn equals_in_a_declaration() {
    assert_snapshot!(errors("let const c = 1 in"), @r"
    error: a name is defined with `~`, not `=`
     --> t.tri:1:13
      |
    1 | let const c = 1 in
      |             ^ write `~`
    ");
}

#[test]
fn constant_with_a_type() {
    assert_snapshot!(errors("let const c: Integer ~ 1 in"), @r"
    error: a constant is declared without a type
     --> t.tri:1:12
      |
    1 | let const c: Integer ~ 1 in
      |            ^ it takes the type of its value
      |
      = help: a constant is declared like this: `const limit ~ 10`
    ");
}

#[test]
fn constant_without_a_value() {
    assert_snapshot!(errors("let const c in"), @r"
    error: expected `~`, but found `in`
     --> t.tri:1:13
      |
    1 | let const c in
      |             ^^ expected `~` here
      |
      = help: a constant is declared like this: `const limit ~ 10`
    ");
}

#[test]
fn variable_with_a_value() {
    assert_snapshot!(errors("let var n: Integer := 0 in"), @r"
    error: a variable cannot be given a value in its declaration
     --> t.tri:1:20
      |
    1 | let var n: Integer := 0 in
      |                    ^^
      |
      = help: assign to it after `in`, or declare a constant: `const limit ~ 10`
    ");
}

#[test]
fn two_names_in_one_declaration() {
    assert_snapshot!(errors("let var a, b: Integer in"), @r"
    error: expected `:` and a type, but found `,`
     --> t.tri:1:10
      |
    1 | let var a, b: Integer in
      |          ^ expected `:` here
      |
      = help: each name is declared by itself, with its own type
    ");
}

#[test]
fn declaration_without_a_keyword() {
    assert_snapshot!(errors("let n: Integer in"), @r"
    error: expected a declaration, but found `n`
     --> t.tri:1:5
      |
    1 | let n: Integer in
      |     ^
      |
      = help: a variable is declared like this: `var count: Integer`
    ");
}

#[test]
fn keyword_as_a_name() {
    assert_snapshot!(errors("let var end: Integer in"), @r"
    error: `end` is a keyword, so it cannot be a name
     --> t.tri:1:9
      |
    1 | let var end: Integer in
      |         ^^^ choose another name
    ");
}

#[test]
fn number_as_a_name() {
    assert_snapshot!(errors("let var 1: Integer in"), @r"
    error: expected a name to declare, but found `1`
     --> t.tri:1:9
      |
    1 | let var 1: Integer in
      |         ^
    ");
}

#[test]
fn let_without_declarations() {
    assert_snapshot!(errors("let in puteol()"), @r"
    error: expected a declaration, but found `in`
     --> t.tri:1:5
      |
    1 | let in puteol()
      |     ^^
      |
      = help: a `let` declares at least one name
    ");
}

#[test]
fn semicolon_before_in() {
    assert_snapshot!(errors("let var n: Integer; in n := 1"), @r"
    error: a `;` cannot come before `in`
     --> t.tri:1:19
      |
    1 | let var n: Integer; in n := 1
      |                   ^ remove it
      |
      = help: `;` separates declarations, so none follows the last
    ");
}

#[test]
fn missing_semicolon_between_declarations() {
    assert_snapshot!(errors("let var a: Integer\n    var b: Integer\nin"), @r"
    error: a `;` is missing between two declarations
     --> t.tri:1:19
      |
    1 | let var a: Integer
      |                   ^ add `;` here
    2 |     var b: Integer
      |     --- the next one starts here
    ");
}

#[test]
fn missing_in() {
    assert_snapshot!(errors("let var n: Integer\nn := 1"), @r"
    error: expected `in` after the declarations, but found `n`
     --> t.tri:1:19
      |
    1 | let var n: Integer
      | ---               ^ expected `in` here
      | |
      | for this `let`
    ");
}

#[test]
fn procedure_body_of_two_commands() {
    assert_snapshot!(errors("let proc p() ~ puteol(); puteol() in p()"), @r"
    error: expected a declaration, but found `puteol`
     --> t.tri:1:26
      |
    1 | let proc p() ~ puteol(); puteol() in p()
      |                        - ^^^^^^
      |                        |
      |                        this ends the declaration before it
      |
      = help: if the declarations are over, write `in` in place of the `;`
      = help: if a procedure's body has several commands, put them between `begin` and `end`
    ");
}

#[test]
fn procedure_without_parentheses() {
    assert_snapshot!(errors("let proc p ~ puteol() in p()"), @r"
    error: expected `(` after the routine's name, but found `~`
     --> t.tri:1:12
      |
    1 | let proc p ~ puteol() in p()
      |            ^ expected `(` here
      |
      = help: a routine with no parameters still has its parentheses: `()`
    ");
}

#[test]
fn procedure_with_a_result_type() {
    assert_snapshot!(errors("let proc p(): Integer ~ puteol() in p()"), @r"
    error: a procedure has no result type
     --> t.tri:1:13
      |
    1 | let proc p(): Integer ~ puteol() in p()
      |             ^ expected `~` and the body here
      |
      = help: a routine that gives a value is declared with `func`
    ");
}

#[test]
fn function_without_a_result_type() {
    assert_snapshot!(errors("let func f() ~ 1 in"), @r"
    error: expected `:` and the function's result type, but found `~`
     --> t.tri:1:14
      |
    1 | let func f() ~ 1 in
      |              ^ expected `:` here
      |
      = help: a function is declared like this: `func twice(n: Integer): Integer ~ n * 2`
    ");
}

#[test]
fn semicolon_between_parameters() {
    assert_snapshot!(errors("let proc p(a: Char; var b: Char) ~ in"), @r"
    error: parameters are separated by `,`, not `;`
     --> t.tri:1:19
      |
    1 | let proc p(a: Char; var b: Char) ~ in
      |                   ^ write `,`
    ");
}

#[test]
fn missing_comma_between_fields() {
    assert_snapshot!(errors("let type T ~ record x: Char y: Char end in"), @r"
    error: a `,` is missing between two fields
     --> t.tri:1:28
      |
    1 | let type T ~ record x: Char y: Char end in
      |                            ^- the next one starts here
      |                            |
      |                            add `,` here
    ");
}

#[test]
fn semicolon_after_the_last_field() {
    assert_snapshot!(errors("let type T ~ record x: Char; end in"), @r"
    error: a `;` cannot come before this `end`
     --> t.tri:1:28
      |
    1 | let type T ~ record x: Char; end in
      |                            ^ remove it
    ");
}

#[test]
fn comma_after_the_last_field() {
    assert_snapshot!(errors("let type T ~ record x: Char, end in"), @r"
    error: a `,` cannot come before `end`
     --> t.tri:1:28
      |
    1 | let type T ~ record x: Char, end in
      |                            ^ remove it
    ");
}

#[test]
fn missing_type() {
    assert_snapshot!(errors("let var n: in"), @r"
    error: expected a type, but found `in`
     --> t.tri:1:12
      |
    1 | let var n: in
      |            ^^ expected a type here
      |
      = help: a type is a name such as `Integer`, `Char` or `Boolean`, or starts with `array` or `record`
    ");
}

#[test]
fn constant_as_an_array_length() {
    assert_snapshot!(errors("let const n ~ 3; var a: array n of Char in"), @r"
    error: expected the array's length, but found `n`
     --> t.tri:1:31
      |
    1 | let const n ~ 3; var a: array n of Char in
      |                               ^ the length must be written in digits, even if a constant has that value
      |
      = help: an array type is written like this: `array 10 of Integer`
    ");
}

#[test]
fn missing_of() {
    assert_snapshot!(errors("let var a: array 3 Char in"), @r"
    error: expected `of` after the array's length, but found `Char`
     --> t.tri:1:20
      |
    1 | let var a: array 3 Char in
      |                    ^^^^ expected `of` here
      |
      = help: an array type is written like this: `array 10 of Integer`
    ");
}
