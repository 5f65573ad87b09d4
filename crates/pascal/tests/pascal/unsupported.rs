//! What is left out gets one message that names it.

use insta::assert_snapshot;

use crate::fpc;

#[test]
fn class() {
    let source = "\
{$mode objfpc}
type t = class
  x: integer;
end;
begin end.";
    assert_snapshot!(fpc(source), @r"
    error: classes are not supported
     --> t.pas:2:10
      |
    2 | type t = class
      |          ^^^^^
      |
      = help: uplevel runs procedural Pascal programs that fit in one file
    ");
}

#[test]
fn derived_class() {
    let source = "\
{$mode objfpc}
type t = class(TObject) procedure p; end;
begin end.";
    assert_snapshot!(fpc(source), @r"
    error: classes are not supported
     --> t.pas:2:10
      |
    2 | type t = class(TObject) procedure p; end;
      |          ^^^^^
      |
      = help: uplevel runs procedural Pascal programs that fit in one file
    ");
}

#[test]
fn object() {
    let source = "\
type t = object x: integer end;
begin end.";
    assert_snapshot!(fpc(source), @r"
    error: objects are not supported
     --> t.pas:1:10
      |
    1 | type t = object x: integer end;
      |          ^^^^^^
      |
      = help: uplevel runs procedural Pascal programs that fit in one file
    ");
}

#[test]
fn own_unit() {
    let source = "\
uses crt, shapes;
begin circle(1) end.";
    assert_snapshot!(fpc(source), @r"
    error: the unit `shapes` is not supported
     --> t.pas:1:11
      |
    1 | uses crt, shapes;
      |           ^^^^^^
      |
      = help: uplevel runs procedural Pascal programs that fit in one file
    ");
}

#[test]
fn unit_as_the_file() {
    let source = "\
unit shapes;
interface
implementation
end.";
    assert_snapshot!(fpc(source), @r"
    error: units and libraries are not supported
     --> t.pas:1:1
      |
    1 | unit shapes;
      | ^^^^
      |
      = help: uplevel runs procedural Pascal programs that fit in one file
    ");
}

#[test]
fn operator_overloading() {
    let source = "\
type v = record x: real end;
operator + (a, b: v) c: v; begin end;
begin end.";
    assert_snapshot!(fpc(source), @r"
    error: operator overloading is not supported
     --> t.pas:2:1
      |
    2 | operator + (a, b: v) c: v; begin end;
      | ^^^^^^^^
      |
      = help: uplevel runs procedural Pascal programs that fit in one file
    ");
}

#[test]
fn generics() {
    let source = "\
{$mode objfpc}
type generic box<t> = record x: t end;
begin end.";
    assert_snapshot!(fpc(source), @r"
    error: generics are not supported
     --> t.pas:2:6
      |
    2 | type generic box<t> = record x: t end;
      |      ^^^^^^^
      |
      = help: uplevel runs procedural Pascal programs that fit in one file
    ");
}

#[test]
fn library_class() {
    let source = "\
uses classes;
var a, b: TStringList;
begin a := TStringList.Create; a.Add('x'); a.Free end.";
    assert_snapshot!(fpc(source), @r"
    error: `TStringList` is not supported
     --> t.pas:2:11
      |
    2 | var a, b: TStringList;
      |           ^^^^^^^^^^^
      |
      = help: uplevel runs procedural Pascal programs that fit in one file
    ");
}

#[test]
fn include_file() {
    let source = "\
{$i more.inc}
begin end.";
    assert_snapshot!(fpc(source), @r"
    error: include files are not supported
     --> t.pas:1:1
      |
    1 | {$i more.inc}
      | ^^^^^^^^^^^^^
      |
      = help: uplevel runs procedural Pascal programs that fit in one file
    ");
}
