//! Mistakes of grammar.

use insta::assert_snapshot;

use crate::errors;

#[test]
fn comment_alone_is_an_empty_program() {
    assert_snapshot!(errors("/* nothing */"), @r#"
    error: the program is empty
     --> t.tig:1:1
      |
    1 | /* nothing */
      | ^
      |
      = help: a program is one expression, such as `print("hello\n")`
    "#);
}

#[test]
fn capitalised_let_is_traced() {
    assert_snapshot!(errors("Let var n := 1 in n end"), @r"
    error: `Let` is not a keyword
     --> t.tig:1:1
      |
    1 | Let var n := 1 in n end
      | ^^^ keywords are written in lower case
      |
      = help: did you mean `let`?
    ");
}

#[test]
fn capitalised_array_is_traced() {
    assert_snapshot!(errors("let type row = Array of int in end"), @r"
    error: `Array` is not a keyword
     --> t.tig:1:16
      |
    1 | let type row = Array of int in end
      |                ^^^^^ keywords are written in lower case
      |
      = help: did you mean `array`?
    ");
}

#[test]
fn misspelt_keyword_is_traced_from_a_later_error() {
    assert_snapshot!(errors("whlie (1 < 2) do ()"), @r"
    error: `whlie` is not a keyword
     --> t.tig:1:1
      |
    1 | whlie (1 < 2) do ()
      | ^^^^^
      |
      = help: did you mean `while`?
    ");
}

#[test]
fn name_that_resembles_a_keyword_is_not_blamed() {
    let source = "\
(a := foo
 b := 2)";
    assert_snapshot!(errors(source), @r"
    error: expected `;` or `)`, but found `b`
     --> t.tig:2:2
      |
    1 | (a := foo
      |       --- expected after this
    2 |  b := 2)
      |  ^
    ");
}

#[test]
fn equals_in_a_variable_declaration_suggests_becomes() {
    assert_snapshot!(errors("let var n = 1 in end"), @r"
    error: expected `:=` and the variable's first value, but found `=`
     --> t.tig:1:11
      |
    1 | let var n = 1 in end
      |           ^
      |
      = help: write `:=` here; `=` compares
    ");
}

#[test]
fn becomes_in_a_function_declaration_suggests_equals() {
    assert_snapshot!(errors("let function f() := () in end"), @r"
    error: expected `=` and the function's body, but found `:=`
     --> t.tig:1:18
      |
    1 | let function f() := () in end
      |                  ^^
      |
      = help: write `=` here; `:=` is only for variables
    ");
}

#[test]
fn variable_needs_a_first_value() {
    let source = "\
let var n: int
in end";
    assert_snapshot!(errors(source), @r"
    error: expected `:=` and the variable's first value, but found `in`
     --> t.tig:2:1
      |
    1 | let var n: int
      |            --- expected after this
    2 | in end
      | ^^
    ");
}

#[test]
fn variable_declaration_needs_var() {
    assert_snapshot!(errors("let n := 1 in end"), @r"
    error: expected `in` or another declaration, but found `n`
     --> t.tig:1:5
      |
    1 | let n := 1 in end
      |     ^
      |
      = help: the declaration of a variable starts with `var`
    ");
}

#[test]
fn keyword_cannot_be_a_name() {
    assert_snapshot!(errors("let var to := 1 in end"), @r"
    error: expected a name for the variable, but found `to`
     --> t.tig:1:9
      |
    1 | let var to := 1 in end
      |         ^^
      |
      = help: `to` is a keyword, so it cannot be a name
    ");
}

#[test]
fn array_type_needs_a_name() {
    assert_snapshot!(errors("let var a: array of int := 0 in end"), @r"
    error: expected a type name, but found `array`
     --> t.tig:1:12
      |
    1 | let var a: array of int := 0 in end
      |            ^^^^^
      |
      = help: give the type a name first, as in `type t = array of int`
    ");
}

#[test]
fn parameters_cannot_be_var() {
    assert_snapshot!(errors("let function f(var n: int) = () in end"), @r"
    error: expected a parameter name, but found `var`
     --> t.tig:1:16
      |
    1 | let function f(var n: int) = () in end
      |                ^^^
      |
      = help: Tiger has no `var` parameters: arguments are passed by value
    ");
}

#[test]
fn each_parameter_needs_a_type() {
    assert_snapshot!(errors("let function f(a, b: int) = () in end"), @r"
    error: expected `:` and a type, but found `,`
     --> t.tig:1:17
      |
    1 | let function f(a, b: int) = () in end
      |                 ^
      |
      = help: each name is followed by its own type: `a: int, b: int`
    ");
}

#[test]
fn semicolon_cannot_end_a_sequence() {
    assert_snapshot!(errors("let in flush(); end"), @r"
    error: there can be no `;` just before `end`
     --> t.tig:1:15
      |
    1 | let in flush(); end
      |               ^ remove this
      |
      = help: `;` stands between two items, not after the last one
    ");
}

#[test]
fn semicolon_cannot_separate_declarations() {
    assert_snapshot!(errors("let var a := 1; var b := 2 in end"), @r"
    error: there can be no `;` after a declaration
     --> t.tig:1:15
      |
    1 | let var a := 1; var b := 2 in end
      |               ^ remove this
    ");
}

#[test]
fn semicolon_cannot_come_before_else() {
    assert_snapshot!(errors("(if 1 then flush(); else flush())"), @r"
    error: there can be no `;` just before `else`
     --> t.tig:1:19
      |
    1 | (if 1 then flush(); else flush())
      |                   ^ this ends the `if`; remove it
    ");
}

#[test]
fn else_after_two_expressions_suggests_parentheses() {
    assert_snapshot!(errors("(if 1 then flush(); flush() else flush())"), @r"
    error: this `else` has no `if`
     --> t.tig:1:29
      |
    1 | (if 1 then flush(); flush() else flush())
      |                             ^^^^
      |
      = help: an `if` has at most one `else`, straight after the one expression that follows `then`
      = help: to run several expressions in turn, put them in parentheses: `(a; b)`
    ");
}

#[test]
fn missing_end_points_at_its_let() {
    let source = "\
let var n := 1
in printi(n)
";
    assert_snapshot!(errors(source), @r"
    error: expected `end`, but found the end of the file
     --> t.tig:2:13
      |
    1 | let var n := 1
      | --- this `let` is not closed
    2 | in printi(n)
      |             ^
    ");
}

#[test]
fn missing_end_is_noticed_at_the_next_declaration() {
    let source = "\
let function f() = let in flush()
    function g() = ()
in end";
    assert_snapshot!(errors(source), @r"
    error: expected `end`, but found `function`
     --> t.tig:2:5
      |
    1 | let function f() = let in flush()
      |                    --- this `let` is not closed
    2 |     function g() = ()
      |     ^^^^^^^^
      |
      = help: if this declaration belongs to that `let`, move it before the `in`
    ");
}

#[test]
fn missing_parenthesis_points_at_its_opener() {
    assert_snapshot!(errors("let in printi((1 + 2) end"), @r"
    error: expected `)`, but found `end`
     --> t.tig:1:23
      |
    1 | let in printi((1 + 2) end
      |              -        ^^^
      |              |
      |              this `(` is not closed
    ");
}

#[test]
fn program_of_two_expressions_needs_parentheses() {
    assert_snapshot!(errors("flush(); flush()"), @r"
    error: the program goes on after its one expression has ended
     --> t.tig:1:8
      |
    1 | flush(); flush()
      |        ^ this is left over
      |
      = help: to run several expressions in turn, put them in parentheses: `(a; b)`
    ");
}

#[test]
fn function_body_of_two_expressions_needs_parentheses() {
    assert_snapshot!(errors("let function f() = flush(); flush() in end"), @r"
    error: expected `in` or another declaration, but found `;`
     --> t.tig:1:27
      |
    1 | let function f() = flush(); flush() in end
      |                           ^
      |
      = help: a function's body is one expression
      = help: to run several expressions in turn, put them in parentheses: `(a; b)`
    ");
}

#[test]
fn loop_takes_no_end() {
    assert_snapshot!(errors("while 1 do flush() end"), @r"
    error: the program goes on after its one expression has ended
     --> t.tig:1:20
      |
    1 | while 1 do flush() end
      |                    ^^^ this is left over
      |
      = help: this `end` has no `let`; `if` and loops take no `end`
    ");
}

#[test]
fn declaration_needs_a_let() {
    assert_snapshot!(errors("var n := 1"), @r"
    error: expected an expression, but found `var`
     --> t.tig:1:1
      |
    1 | var n := 1
      | ^^^
      |
      = help: declarations stand between `let` and `in`
    ");
}

#[test]
fn call_needs_parentheses() {
    assert_snapshot!(errors(r#"(print "hi")"#), @r#"
    error: expected `;` or `)`, but found a string
     --> t.tig:1:8
      |
    1 | (print "hi")
      |        ^^^^
      |
      = help: the arguments of a call stand in parentheses
    "#);
}

#[test]
fn comparisons_do_not_chain() {
    assert_snapshot!(errors("0 <= 1 < 2"), @r"
    error: comparisons cannot be chained
     --> t.tig:1:8
      |
    1 | 0 <= 1 < 2
      |   --   ^ the second comparison
      |   |
      |   the first
      |
      = help: join two comparisons with `&`: `a <= b & b < c`
    ");
}

#[test]
fn call_cannot_be_selected_from() {
    assert_snapshot!(errors("f().x"), @r"
    error: `.` can only follow a variable, a field or an element
     --> t.tig:1:4
      |
    1 | f().x
      | ---^
      | |
      | this is only a value
      |
      = help: store the value in a variable first, with `let var v := ... in ... end`
    ");
}

#[test]
fn each_index_has_its_own_brackets() {
    assert_snapshot!(errors("a[1, 2]"), @r"
    error: expected `]`, but found `,`
     --> t.tig:1:4
      |
    1 | a[1, 2]
      |  - ^
      |  |
      |  this `[` is not closed
      |
      = help: each index has its own brackets: `a[i][j]`
    ");
}

#[test]
fn fractions_are_refused() {
    assert_snapshot!(errors("1.5"), @r"
    error: Tiger has only whole numbers
     --> t.tig:1:1
      |
    1 | 1.5
      | ^^^
    ");
}

#[test]
fn literal_must_fit_an_int() {
    assert_snapshot!(errors("-2147483648"), @r"
    error: this number is too large for an `int`
     --> t.tig:1:2
      |
    1 | -2147483648
      |  ^^^^^^^^^^ the largest is 2147483647
      |
      = help: the least `int` is written `-2147483647 - 1`
    ");
}

#[test]
fn value_cannot_be_assigned_to() {
    assert_snapshot!(errors("if a & b := 1 then ()"), @r"
    error: only a variable, a field or an element can be assigned to
     --> t.tig:1:4
      |
    1 | if a & b := 1 then ()
      |    ^^^^^ this is only a value
      |
      = help: to compare, write `=`
    ");
}

#[test]
fn epita_class_is_named_as_unsupported() {
    assert_snapshot!(errors("let class Shape {} in end"), @r"
    error: `class` belongs to EPITA's dialect of Tiger, which is not supported
     --> t.tig:1:5
      |
    1 | let class Shape {} in end
      |     ^^^^^
      |
      = help: there are no objects; use records and functions
    ");
}

#[test]
fn epita_import_is_named_as_unsupported() {
    assert_snapshot!(errors(r#"let import "list.tih" in end"#), @r#"
    error: `import` belongs to EPITA's dialect of Tiger, which is not supported
     --> t.tig:1:5
      |
    1 | let import "list.tih" in end
      |     ^^^^^^
      |
      = help: a program is one file; copy the declarations into it
    "#);
}

#[test]
fn epita_primitive_is_named_as_unsupported() {
    assert_snapshot!(errors("let primitive beep() in end"), @r"
    error: `primitive` belongs to EPITA's dialect of Tiger, which is not supported
     --> t.tig:1:5
      |
    1 | let primitive beep() in end
      |     ^^^^^^^^^
      |
      = help: the library's functions need no declaration
    ");
}

#[test]
fn return_is_explained() {
    assert_snapshot!(errors("let function f(): int = return 1 in end"), @r"
    error: Tiger has no `return`
     --> t.tig:1:25
      |
    1 | let function f(): int = return 1 in end
      |                         ^^^^^^
      |
      = help: a function's result is the value of its body
    ");
}
