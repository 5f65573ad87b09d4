//! Values of the wrong type, and variables that may not be changed.

use insta::assert_snapshot;

use crate::{fpc, iso};

#[test]
fn real_into_integer() {
    let source = "\
var i: integer;
begin i := i / 2 end.";
    assert_snapshot!(fpc(source), @r"
    error: a value of type `integer` is needed here
     --> t.pas:2:12
      |
    2 | begin i := i / 2 end.
      |            ^^^^^ this is a real number
      |
      = help: `trunc` and `round` make an integer of a real; `/` always gives a real, and `div` an integer
    ");
}

#[test]
fn comparisons_need_parentheses() {
    let source = "\
var x: real;
begin if x > 0 and x < 9 then end.";
    assert_snapshot!(fpc(source), @r"
    error: `and` cannot be used with these operands
     --> t.pas:2:14
      |
    2 | begin if x > 0 and x < 9 then end.
      |              ^     - this has type `real`
      |              |
      |              this is an integer
      |
      = help: comparisons that `and` or `or` joins need parentheses: `(a < b) and (b < c)`
    ");
}

#[test]
fn condition() {
    let source = "\
var i: integer;
begin while i do end.";
    assert_snapshot!(fpc(source), @r"
    error: a boolean value is needed here
     --> t.pas:2:13
      |
    2 | begin while i do end.
      |             ^ this has type `integer`
    ");
}

#[test]
fn every_error_is_reported() {
    let source = "\
var i: integer; c: char;
begin
  i := 'a';
  c := 65
end.";
    assert_snapshot!(fpc(source), @r"
    error: a value of type `integer` is needed here
     --> t.pas:3:8
      |
    3 |   i := 'a';
      |        ^^^ this has type `char`
      |
      = help: `ord` gives the code of a character
    error: a value of type `char` is needed here
     --> t.pas:4:8
      |
    4 |   c := 65
      |        ^^ this is an integer
      |
      = help: `chr` gives the character with a code
    ");
}

#[test]
fn number_of_arguments() {
    let source = "\
procedure p(a, b: integer); begin end;
begin p(1) end.";
    assert_snapshot!(fpc(source), @r"
    error: `p` takes 2 arguments, but is given 1
     --> t.pas:2:7
      |
    1 | procedure p(a, b: integer); begin end;
      |           ---------------- its heading
    2 | begin p(1) end.
      |       ^^^^
    ");
}

#[test]
fn var_parameter_refuses_an_expression() {
    let source = "\
procedure bump(var n: integer); begin end;
begin bump(1 + 2) end.";
    assert_snapshot!(fpc(source), @r"
    error: the argument for `n` must be a variable
     --> t.pas:2:12
      |
    1 | procedure bump(var n: integer); begin end;
      |                    - `n` is passed by reference
    2 | begin bump(1 + 2) end.
      |            ^^^^^ this is a value, so it has no address
      |
      = help: store the value in a variable and pass that
    ");
}

#[test]
fn var_parameter_refuses_another_type() {
    let source = "\
var n: longint;
procedure bump(var n: integer); begin end;
begin bump(n) end.";
    assert_snapshot!(fpc(source), @r"
    error: a variable of type `integer` is needed here
     --> t.pas:3:12
      |
    2 | procedure bump(var n: integer); begin end;
      |                    - a `var` parameter takes only its own type
    3 | begin bump(n) end.
      |            ^ this has type `longint`
    ");
}

#[test]
fn const_parameter_is_protected() {
    let source = "\
procedure p(const n: integer); begin inc(n) end;
begin end.";
    assert_snapshot!(fpc(source), @r"
    error: `n` cannot be changed
     --> t.pas:1:42
      |
    1 | procedure p(const n: integer); begin inc(n) end;
      |                                          ^ it is a `const` parameter
    ");
}

#[test]
fn counter_is_protected() {
    let source = "\
var i: integer;
begin for i := 1 to 9 do i := i + 1 end.";
    assert_snapshot!(fpc(source), @r"
    error: `i` cannot be changed while it counts a `for` statement
     --> t.pas:2:26
      |
    2 | begin for i := 1 to 9 do i := i + 1 end.
      |           -              ^
      |           |
      |           it counts here
      |
      = help: a `while` statement lets you step a variable yourself
    ");
}

#[test]
fn procedure_has_no_value() {
    let source = "\
procedure p; begin end;
begin writeln(p) end.";
    assert_snapshot!(fpc(source), @r"
    error: this calls a procedure, so it has no value
     --> t.pas:2:15
      |
    2 | begin writeln(p) end.
      |               ^
      |
      = help: only a function gives a value; call a procedure as a statement of its own
    ");
}

#[test]
fn no_overload_fits() {
    let source = "\
procedure p(n: integer); begin end;
procedure p(b: boolean); begin end;
begin p('x') end.";
    assert_snapshot!(fpc(source), @r"
    error: no `p` takes arguments of these types
     --> t.pas:3:7
      |
    1 | procedure p(n: integer); begin end;
      |           ------------- this one does not
    2 | procedure p(b: boolean); begin end;
      |           ------------- this one does not
    3 | begin p('x') end.
      |       ^^^^^^
    ");
}

#[test]
fn nested_routine_is_not_code() {
    let source = "\
var v: procedure;
procedure outer; procedure inner; begin end; begin v := @inner end;
begin end.";
    assert_snapshot!(fpc(source), @r"
    error: a nested routine cannot be a value of a procedural type
     --> t.pas:2:57
      |
    2 | procedure outer; procedure inner; begin end; begin v := @inner end;
      |                                                         ^^^^^^
      |
      = help: it needs the frame of the routine around it; pass it to a parameter that is declared as `procedure p(...)` or `function f(...): ...`
    ");
}

#[test]
fn field_behind_a_pointer() {
    let source = "\
type node = record next: ^node end;
var p: ^node;
begin p.next := nil end.";
    assert_snapshot!(fpc(source), @r"
    error: a record is needed here
     --> t.pas:3:7
      |
    3 | begin p.next := nil end.
      |       ^ this has type `^node`
      |
      = help: `^` leads from a pointer to its record: `p^.next`
    ");
}

#[test]
fn record_inside_itself() {
    let source = "\
type node = record next: node end;
begin end.";
    assert_snapshot!(fpc(source), @r"
    error: a record cannot hold a record of its own type
     --> t.pas:1:26
      |
    1 | type node = record next: node end;
      |                          ^^^^
      |
      = help: use a pointer, `^node`
    ");
}

#[test]
fn decimals_of_an_integer() {
    let source = "begin writeln(1:4:2) end.";
    assert_snapshot!(fpc(source), @r"
    error: a real number is needed here
     --> t.pas:1:15
      |
    1 | begin writeln(1:4:2) end.
      |               ^   - only a real has decimals
      |               |
      |               this is an integer
    ");
}

#[test]
fn array_cannot_be_written() {
    let source = "\
var a: array [1..2] of real;
begin writeln(a) end.";
    assert_snapshot!(fpc(source), @r"
    error: a value of type `array [1..2] of real` cannot be written as text
     --> t.pas:2:15
      |
    2 | begin writeln(a) end.
      |               ^
      |
      = help: write its elements one by one, in a loop
    ");
}

#[test]
fn overlapping_cases() {
    let source = "begin case 1 of 1..5: ; 3: end end.";
    assert_snapshot!(fpc(source), @r"
    error: `3` already has a case
     --> t.pas:1:25
      |
    1 | begin case 1 of 1..5: ; 3: end end.
      |                 ----    ^
      |                 |
      |                 the first is here
    ");
}

#[test]
fn too_few_elements() {
    let source = "\
const a: array [1..3] of integer = (1, 2);
begin end.";
    assert_snapshot!(fpc(source), @r"
    error: the array has 3 elements, but is given 2
     --> t.pas:1:36
      |
    1 | const a: array [1..3] of integer = (1, 2);
      |                                    ^^^^^^
    ");
}

#[test]
fn constant_out_of_range_is_a_warning() {
    let source = "\
var b: byte;
begin b := 300 end.";
    assert_snapshot!(fpc(source), @r"
    warning: 300 is outside the range 0..255
     --> t.pas:2:12
      |
    2 | begin b := 300 end.
      |            ^^^
    ");
}

#[test]
fn types_go_by_name_in_the_standard() {
    let source = "\
program p;
var a: array [1..2] of real; b: array [1..2] of real;
begin a := b end.";
    assert_snapshot!(iso(source), @r"
    error: a value of type `array [1..2] of real` is needed here
     --> t.pas:3:12
      |
    3 | begin a := b end.
      |            ^ this has type `array [1..2] of real`
      |
      = help: types that are written out twice are different; give the type a name and use that for both
    ");
}

#[test]
fn strings_have_one_length_in_the_standard() {
    let source = "\
program p;
var s: packed array [1..5] of char;
begin s := 'abc' end.";
    assert_snapshot!(iso(source), @r"
    error: a value of type `packed array [1..5] of char` is needed here
     --> t.pas:3:12
      |
    3 | begin s := 'abc' end.
      |            ^^^^^ this is a string of 3 characters
      |
      = help: in standard Pascal strings must have the same length; fill the shorter up with spaces
    ");
}

#[test]
fn function_must_set_its_result() {
    let source = "\
program p;
function f: integer; begin end;
begin end.";
    assert_snapshot!(iso(source), @r"
    error: the function `f` never sets its result
     --> t.pas:2:10
      |
    2 | function f: integer; begin end;
      |          ^
      |
      = help: assign to its name: `f := ...`
    ");
}
