//! Mistakes of spelling and grammar. Only the first is reported.

use insta::assert_snapshot;

use crate::{fpc, iso};

#[test]
fn semicolon_is_asked_for_where_it_is_missing() {
    let source = "\
var a: integer;
begin
  a := 1
  writeln(a)
end.";
    assert_snapshot!(fpc(source), @r"
    error: a `;` is missing before `writeln`
     --> t.pas:3:9
      |
    3 |   a := 1
      |         ^ add it here
    ");
}

#[test]
fn semicolon_before_else() {
    let source = "\
begin
  if true then writeln(1);
  else writeln(2)
end.";
    assert_snapshot!(fpc(source), @r"
    error: this `else` belongs to no `if`
     --> t.pas:3:3
      |
    2 |   if true then writeln(1);
      |                          - this `;` ends the statement before it
    3 |   else writeln(2)
      |   ^^^^
      |
      = help: no `;` may stand before the `else` of an `if`
    ");
}

#[test]
fn equals_for_becomes() {
    let source = "\
var a: integer;
begin a = 1 end.";
    assert_snapshot!(fpc(source), @r"
    error: expected `:=`, but found `=`
     --> t.pas:2:9
      |
    2 | begin a = 1 end.
      |         ^
      |
      = help: `=` compares; assignment is written `:=`
    ");
}

#[test]
fn double_equals() {
    let source = "begin if 1 == 1 then end.";
    assert_snapshot!(fpc(source), @r"
    error: expected a value, but found `=`
     --> t.pas:1:13
      |
    1 | begin if 1 == 1 then end.
      |             ^
      |
      = help: equality is tested with a single `=`
    ");
}

#[test]
fn double_quotes() {
    let source = "begin writeln(\"hi\") end.";
    assert_snapshot!(fpc(source), @r#"
    error: the character `"` cannot be used here
     --> t.pas:1:15
      |
    1 | begin writeln("hi") end.
      |               ^
      |
      = help: strings stand between single quotes: 'like this'
    "#);
}

#[test]
fn unclosed_string() {
    let source = "begin writeln('hi) end.";
    assert_snapshot!(fpc(source), @r"
    error: this string is never closed
     --> t.pas:1:15
      |
    1 | begin writeln('hi) end.
      |               ^^^^^^^^^ it needs a `'` before the line ends
    ");
}

#[test]
fn unclosed_comment() {
    let source = "begin { a { b } end.";
    assert_snapshot!(fpc(source), @r"
    error: this comment is never closed
     --> t.pas:1:7
      |
    1 | begin { a { b } end.
      |       ^ it needs a `}`
      |
      = help: comments nest, so each one inside it needs a closer of its own
    ");
}

#[test]
fn unclosed_begin() {
    let source = "\
begin
  while true do begin
    writeln
end.";
    assert_snapshot!(fpc(source), @r"
    error: expected `end`, but found `.`
     --> t.pas:4:4
      |
    1 | begin
      | ----- this has no `end` yet
    2 |   while true do begin
      |                 ----- by the indentation, it is this one that lacks its `end`
    3 |     writeln
    4 | end.
      |    ^
    ");
}

#[test]
fn misspelt_reserved_word() {
    let source = "\
var a: integer;
begn a := 1 end.";
    assert_snapshot!(fpc(source), @r"
    error: expected `begin` or a declaration, but found `begn`
     --> t.pas:2:1
      |
    2 | begn a := 1 end.
      | ^^^^
      |
      = help: did you mean `begin`?
    ");
}

#[test]
fn reserved_word_as_name() {
    let source = "\
var a, type: integer;
begin end.";
    assert_snapshot!(fpc(source), @r"
    error: expected a name, but found `type`
     --> t.pas:1:8
      |
    1 | var a, type: integer;
      |        ^^^^
      |
      = help: `type` is a reserved word, so it cannot be a name
    ");
}

#[test]
fn written_out_type_of_a_parameter() {
    let source = "\
procedure p(a: array [1..3] of integer); begin end;
begin end.";
    assert_snapshot!(fpc(source), @r"
    error: expected the name of a type, but found `array`
     --> t.pas:1:16
      |
    1 | procedure p(a: array [1..3] of integer); begin end;
      |                ^^^^^
      |
      = help: only the name of a type can stand here; give this type a name in a `type` part
    ");
}

#[test]
fn try_needs_a_mode() {
    let source = "begin try writeln except end end.";
    assert_snapshot!(fpc(source), @r"
    error: `try` is not a reserved word in this mode
     --> t.pas:1:7
      |
    1 | begin try writeln except end end.
      |       ^^^
      |
      = help: put `{$mode objfpc}` at the top
    ");
}

#[test]
fn unclosed_conditional() {
    let source = "\
{$ifdef other}
begin end.";
    assert_snapshot!(fpc(source), @r"
    error: this conditional directive is never closed
     --> t.pas:1:1
      |
    1 | {$ifdef other}
      | ^^^^^^^^^^^^^^ it needs an `{$endif}`
    ");
}

#[test]
fn parts_are_ordered_in_the_standard() {
    let source = "\
program p;
var a: integer;
const n = 1;
begin end.";
    assert_snapshot!(iso(source), @r"
    error: this `const` part is out of order
     --> t.pas:3:1
      |
    3 | const n = 1;
      | ^^^^^
      |
      = help: standard Pascal has at most one each of `label`, `const`, `type` and `var`, in that order, and then the routines
    ");
}

#[test]
fn underscore_is_not_standard() {
    let source = "program my_first; begin end.";
    assert_snapshot!(iso(source), @r"
    error: a name cannot hold `_` in standard Pascal
     --> t.pas:1:9
      |
    1 | program my_first; begin end.
      |         ^^^^^^^^ use only letters and digits
    ");
}

#[test]
fn first_mistake_is_reported_wherever_the_next_one_is() {
    for later in ["begin x := end.", "var x; begin end.", "begin end end."] {
        let messages = fpc(&format!("procedure p; begin unknown end;\nprocedure q; begin p p end;\n{later}"));
        assert!(messages.contains("t.pas:2:") && messages.matches("error").count() == 1, "{messages}");
    }
}
