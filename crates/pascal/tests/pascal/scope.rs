//! Names that are missing, repeated or of the wrong kind.

use insta::assert_snapshot;

use crate::{fpc, iso};

#[test]
fn undeclared_name_is_reported_once_with_a_near_miss() {
    let source = "\
var total: integer;
begin totl := 1; totl := 2; writln(total) end.";
    assert_snapshot!(fpc(source), @r"
    error: `totl` is not declared
     --> t.pas:2:7
      |
    2 | begin totl := 1; totl := 2; writln(total) end.
      |       ^^^^
      |
      = help: did you mean `total`?
    error: `writln` is not declared
     --> t.pas:2:29
      |
    2 | begin totl := 1; totl := 2; writln(total) end.
      |                             ^^^^^^
      |
      = help: did you mean `writeln`?
    ");
}

#[test]
fn bad_type_silences_its_variables() {
    let source = "\
var a: array [1..2] of integr; i: integer;
begin a[1] := i; i := a[2] + 1; writeln(a[i]) end.";
    assert_snapshot!(fpc(source), @r"
    error: `integr` is not declared
     --> t.pas:1:24
      |
    1 | var a: array [1..2] of integr; i: integer;
      |                        ^^^^^^
      |
      = help: did you mean `integer`?
    ");
}

#[test]
fn name_from_a_unit() {
    let source = "begin clrscr end.";
    assert_snapshot!(fpc(source), @r"
    error: `clrscr` is not declared
     --> t.pas:1:7
      |
    1 | begin clrscr end.
      |       ^^^^^^
      |
      = help: it comes with `uses crt;`
    ");
}

#[test]
fn result_needs_a_mode() {
    let source = "\
function f: integer; begin result := 1 end;
begin end.";
    assert_snapshot!(fpc(source), @r"
    error: `result` is not declared
     --> t.pas:1:28
      |
    1 | function f: integer; begin result := 1 end;
      |                            ^^^^^^
      |
      = help: assign to the function's own name, or put `{$mode objfpc}` at the top
    ");
}

#[test]
fn case_does_not_tell_names_apart() {
    let source = "\
var n, N: integer;
begin end.";
    assert_snapshot!(fpc(source), @r"
    error: `N` is declared twice
     --> t.pas:1:8
      |
    1 | var n, N: integer;
      |     -  ^
      |     |
      |     the first declaration
      |
      = help: capital and small letters are the same in names
    ");
}

#[test]
fn missing_field() {
    let source = "\
type point = record east, north: real end;
var p: point;
begin p.nort := 1 end.";
    assert_snapshot!(fpc(source), @r"
    error: `point` has no field `nort`
     --> t.pas:3:9
      |
    3 | begin p.nort := 1 end.
      |         ^^^^
      |
      = help: did you mean `north`?
    ");
}

#[test]
fn variable_as_type() {
    let source = "\
var a: integer; b: a;
begin end.";
    assert_snapshot!(fpc(source), @r"
    error: `a` is a variable, not a type
     --> t.pas:1:20
      |
    1 | var a: integer; b: a;
      |     -              ^
      |     |
      |     it is declared here
    ");
}

#[test]
fn forward_without_body() {
    let source = "\
procedure p; forward;
begin end.";
    assert_snapshot!(fpc(source), @r"
    error: `p` is declared `forward`, but its body never comes
     --> t.pas:1:11
      |
    1 | procedure p; forward;
      |           ^
      |
      = help: it must follow in the same block, with a matching heading
    ");
}

#[test]
fn undeclared_label() {
    let source = "begin goto 1; 1: end.";
    assert_snapshot!(fpc(source), @r"
    error: the label `1` is not declared
     --> t.pas:1:12
      |
    1 | begin goto 1; 1: end.
      |            ^
      |
      = help: put `label 1;` at the start of the block
    ");
}

#[test]
fn break_outside_a_loop() {
    let source = "begin break end.";
    assert_snapshot!(fpc(source), @r"
    error: `break` can only stand inside a loop
     --> t.pas:1:7
      |
    1 | begin break end.
      |       ^^^^^
    ");
}

#[test]
fn extension_is_not_standard() {
    let source = "\
program p(output);
var n: longint;
begin end.";
    assert_snapshot!(iso(source), @r"
    error: `longint` is not declared
     --> t.pas:2:8
      |
    2 | var n: longint;
      |        ^^^^^^^
      |
      = help: it is part of Free Pascal, but not of the standard
    ");
}

#[test]
fn output_must_be_in_the_heading() {
    let source = "\
program p;
begin write(1); writeln end.";
    assert_snapshot!(iso(source), @r"
    error: this uses `output`, which the program's heading does not name
     --> t.pas:2:7
      |
    2 | begin write(1); writeln end.
      |       ^^^^^^^^
      |
      = help: write `program ...(output);`
    ");
}

#[test]
fn use_before_declaration() {
    let source = "\
program p;
const n = 1;
procedure q; const m = n; n = 2; begin end;
begin end.";
    assert_snapshot!(iso(source), @r"
    error: `n` is used before it is declared here
     --> t.pas:3:27
      |
    3 | procedure q; const m = n; n = 2; begin end;
      |                        -  ^
      |                        |
      |                        this use is within the same scope
      |
      = help: a declaration hides an outer one in all of its block; choose another name
    ");
}

#[test]
fn jump_into_a_statement() {
    let source = "\
program p;
label 1;
begin goto 1; while false do begin 1: end end.";
    assert_snapshot!(iso(source), @r"
    error: a `goto` cannot lead into a structured statement
     --> t.pas:3:7
      |
    3 | begin goto 1; while false do begin 1: end end.
      |       ^^^^^^                       - the label is inside one
    ");
}
