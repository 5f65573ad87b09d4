//! Mistakes with types.

use insta::assert_snapshot;

use crate::errors;

#[test]
fn printing_an_integer_suggests_printi() {
    assert_snapshot!(errors("print(1)"), @r"
    error: the argument `s` of `print` must be a `string`
     --> t.tig:1:7
      |
    1 | print(1)
      |       ^ this is an `int`
      |
      = help: to print an integer, call `printi`
    ");
}

#[test]
fn argument_points_at_its_parameter() {
    let source = r#"let function f(n: int) = ()
in f("one") end"#;
    assert_snapshot!(errors(source), @r#"
    error: the argument `n` of `f` must be an `int`
     --> t.tig:2:6
      |
    1 | let function f(n: int) = ()
      |                ------ `n` is declared here
    2 | in f("one") end
      |      ^^^^^ this is a `string`
    "#);
}

#[test]
fn wrong_argument_count_shows_the_library_heading() {
    assert_snapshot!(errors(r#"substring("abc", 1)"#), @r#"
    error: `substring` takes 3 arguments, but this call has 2
     --> t.tig:1:1
      |
    1 | substring("abc", 1)
      | ^^^^^^^^^^^^^^^^^^^
      |
      = help: the library declares `substring(s: string, first: int, n: int): string`
    "#);
}

#[test]
fn assignment_as_a_condition_suggests_equals() {
    assert_snapshot!(errors("let var n := 0 in if n := 1 then () end"), @r"
    error: the condition of `if` must be an `int`
     --> t.tig:1:22
      |
    1 | let var n := 0 in if n := 1 then () end
      |                      ^^^^^^ this has no value
      |
      = help: `:=` assigns; to compare, write `=`
    ");
}

#[test]
fn comparison_as_a_loop_body_suggests_becomes() {
    assert_snapshot!(errors("let var n := 0 in while n < 3 do n = n + 1 end"), @r"
    error: the body of a loop must have no value
     --> t.tig:1:34
      |
    1 | let var n := 0 in while n < 3 do n = n + 1 end
      |                                  ^^^^^^^^^ this is an `int`
      |
      = help: `=` compares; to assign, write `:=`
    ");
}

#[test]
fn body_with_a_value_needs_a_result_type() {
    let source = "\
let function twice(n: int) = (flush(); 2 * n)
in printi(twice(2)) end";
    assert_snapshot!(errors(source), @r"
    error: `twice` has no result type, but its body has a value
     --> t.tig:1:40
      |
    1 | let function twice(n: int) = (flush(); 2 * n)
      |              -----                     ^^^^^ this is an `int`
      |              |
      |              `twice` is declared here
      |
      = help: to return the value, declare its type: `function twice(...): int = ...`
    ");
}

#[test]
fn result_must_have_the_declared_type() {
    let source = "\
let function f(): int =
  if 1 then flush()
in end";
    assert_snapshot!(errors(source), @r"
    error: the result of `f` must be an `int`
     --> t.tig:2:3
      |
    1 | let function f(): int =
      |                   --- the declared type
    2 |   if 1 then flush()
      |   ^^^^^^^^^^^^^^^^^ this has no value
      |
      = help: an `if` with no `else` has no value
    ");
}

#[test]
fn if_without_else_gives_no_value() {
    assert_snapshot!(errors("printi(if 1 then 2)"), @r"
    error: an `if` with no `else` cannot give a value
     --> t.tig:1:18
      |
    1 | printi(if 1 then 2)
      |                  ^ this is an `int`
      |
      = help: add an `else`, or drop the value by ending with `()`: `(x; ())`
    ");
}

#[test]
fn branches_must_agree() {
    assert_snapshot!(errors(r#"printi(if 1 then 2 else "two")"#), @r#"
    error: the two branches of `if` must have the same type
     --> t.tig:1:25
      |
    1 | printi(if 1 then 2 else "two")
      |                  -      ^^^^^ this is a `string`
      |                  |
      |                  this is an `int`
    "#);
}

#[test]
fn assignment_points_at_the_declaration() {
    let source = r#"let var n := 0
in n := "one" end"#;
    assert_snapshot!(errors(source), @r#"
    error: a value assigned to `n` must be an `int`
     --> t.tig:2:9
      |
    1 | let var n := 0
      |         - `n` is declared as an `int`
    2 | in n := "one" end
      |         ^^^^^ this is a `string`
    "#);
}

#[test]
fn procedure_call_is_no_operand() {
    assert_snapshot!(errors("1 - flush()"), @r"
    error: an operand of `-` must be an `int`
     --> t.tig:1:5
      |
    1 | 1 - flush()
      |     ^^^^^^^ this has no value
      |
      = help: `flush` has no result type
    ");
}

#[test]
fn adding_strings_suggests_concat() {
    assert_snapshot!(errors(r#"print("a" + "b")"#), @r#"
    error: `+` can only add integers
     --> t.tig:1:11
      |
    1 | print("a" + "b")
      |       --- ^ --- this is a `string`
      |       |
      |       this is a `string`
      |
      = help: to join two strings, write `concat(s, t)`
    "#);
}

#[test]
fn equality_needs_one_type() {
    assert_snapshot!(errors("getchar() = 10"), @r"
    error: `=` can only compare two values of the same type
     --> t.tig:1:13
      |
    1 | getchar() = 10
      | ---------   ^^ this is an `int`
      | |
      | this is a `string`
    ");
}

#[test]
fn arrays_have_no_order() {
    let source = "\
let type row = array of int var r := row[1] of 0
in r < r end";
    assert_snapshot!(errors(source), @r"
    error: `<` can only compare two integers or two strings
     --> t.tig:2:8
      |
    2 | in r < r end
      |    -   ^ this is an array of type `row`
      |    |
      |    this is an array of type `row`
    ");
}

#[test]
fn nil_cannot_be_compared_with_nil() {
    assert_snapshot!(errors("nil <> nil"), @r"
    error: `nil` cannot be compared with `nil`
     --> t.tig:1:1
      |
    1 | nil <> nil
      | ^^^^^^^^^^
      |
      = help: one side must tell which record type is meant
    ");
}

#[test]
fn nil_alone_gives_a_variable_no_type() {
    assert_snapshot!(errors("let var p := if 1 then nil else nil in p.x end"), @r"
    error: the type of `p` cannot be told from `nil`
     --> t.tig:1:14
      |
    1 | let var p := if 1 then nil else nil in p.x end
      |              ^^^^^^^^^^^^^^^^^^^^^^ this fits every record type
      |
      = help: name the record type: `var p: t := nil`
    ");
}

#[test]
fn nil_is_no_string() {
    assert_snapshot!(errors("print(nil)"), @r"
    error: the argument `s` of `print` must be a `string`
     --> t.tig:1:7
      |
    1 | print(nil)
      |       ^^^ this is `nil`
      |
      = help: only a record can be `nil`
    ");
}

#[test]
fn types_that_look_alike_differ() {
    let source = "\
let type row = array of int
    type column = array of int
    var r: row := column[1] of 0
in end";
    assert_snapshot!(errors(source), @r"
    error: the first value of `r` must be an array of type `row`
     --> t.tig:3:19
      |
    1 | let type row = array of int
      |          --- one type
    2 |     type column = array of int
      |          ------ another type
    3 |     var r: row := column[1] of 0
      |            ---    ^^^^^^^^^^^^^^ this is an array of type `column`
      |            |
      |            the declared type
      |
      = help: each `array of` makes a new type, even if it looks like another
    ");
}

#[test]
fn misspelt_field_is_suggested() {
    let source = "\
let type t = {value: int}
in t{valeu = 1} end";
    assert_snapshot!(errors(source), @r"
    error: the record type `t` has no field `valeu`
     --> t.tig:2:6
      |
    1 | let type t = {value: int}
      |          - `t` is declared here
    2 | in t{valeu = 1} end
      |      ^^^^^
      |
      = help: did you mean `value`?
    ");
}

#[test]
fn unknown_field_lists_the_fields() {
    let source = "\
let type point = {x: int, y: int}
    var p: point := nil
in p.z end";
    assert_snapshot!(errors(source), @r"
    error: the record type `point` has no field `z`
     --> t.tig:3:6
      |
    1 | let type point = {x: int, y: int}
      |          ----- `point` is declared here
    2 |     var p: point := nil
    3 | in p.z end
      |      ^
      |
      = help: it has `x` and `y`
    ");
}

#[test]
fn fields_come_in_declared_order() {
    let source = "\
let type point = {x: int, y: int}
in point{y = 1, x = 2} end";
    assert_snapshot!(errors(source), @r"
    error: the fields of `point` must be given in their declared order
     --> t.tig:2:10
      |
    1 | let type point = {x: int, y: int}
      |                   - `x` is declared here
    2 | in point{y = 1, x = 2} end
      |          ^ `x` must come before this
      |
      = help: in order, they are `x` and `y`
    ");
}

#[test]
fn new_record_needs_every_field() {
    let source = "\
let type point = {x: int, y: int}
in point{y = 1} end";
    assert_snapshot!(errors(source), @r"
    error: a new `point` needs a value for every field
     --> t.tig:2:4
      |
    1 | let type point = {x: int, y: int}
      |          ----- `point` is declared here
    2 | in point{y = 1} end
      |    ^^^^^^^^^^^^ this lacks `x`
    ");
}

#[test]
fn new_record_names_a_field_once() {
    assert_snapshot!(errors("let type point = {x: int, y: int} in point{x = 1, x = 2} end"), @r"
    error: the field `x` is given twice
     --> t.tig:1:51
      |
    1 | let type point = {x: int, y: int} in point{x = 1, x = 2} end
      |                                            -      ^ again here
      |                                            |
      |                                            first here
    ");
}

#[test]
fn string_cannot_be_indexed() {
    let source = r#"let var s := "abc"
in s[0] end"#;
    assert_snapshot!(errors(source), @r#"
    error: only an array can be indexed
     --> t.tig:2:4
      |
    1 | let var s := "abc"
      |         - `s` is declared as a `string`
    2 | in s[0] end
      |    ^ this is a `string`
      |
      = help: one character of a string is `substring(s, i, 1)`
    "#);
}

#[test]
fn array_has_no_fields() {
    let source = "\
let type row = array of int
    var r := row[1] of 0
in r.length end";
    assert_snapshot!(errors(source), @r"
    error: only a record can have a field `length`
     --> t.tig:3:4
      |
    2 |     var r := row[1] of 0
      |         - `r` is declared as an array of type `row`
    3 | in r.length end
      |    ^ this is an array of type `row`
      |
      = help: a program must keep an array's size itself
    ");
}

#[test]
fn new_array_needs_an_array_type() {
    assert_snapshot!(errors("int[3] of 0"), @r"
    error: `int` is not an array type
     --> t.tig:1:1
      |
    1 | int[3] of 0
      | ^^^
      |
      = help: declare `type t = array of int`, then write `t[size] of value`
    ");
}

#[test]
fn new_record_needs_a_record_type() {
    let source = "\
let type row = array of int
in row{} end";
    assert_snapshot!(errors(source), @r"
    error: `row` is not a record type
     --> t.tig:2:4
      |
    1 | let type row = array of int
      |          --- `row` is declared here
    2 | in row{} end
      |    ^^^
      |
      = help: a new array is written `row[size] of value`
    ");
}

#[test]
fn errors_come_in_source_order() {
    let source = r#"let function f(): int = "one"
    function g(n: number) = ()
in end"#;
    assert_snapshot!(errors(source), @r#"
    error: the result of `f` must be an `int`
     --> t.tig:1:25
      |
    1 | let function f(): int = "one"
      |                   ---   ^^^^^ this is a `string`
      |                   |
      |                   the declared type
    error: the type `number` is not declared
     --> t.tig:2:19
      |
    2 |     function g(n: number) = ()
      |                   ^^^^^^
    "#);
}
