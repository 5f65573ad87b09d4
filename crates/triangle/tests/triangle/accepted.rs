//! The trees of correct programs.

use insta::assert_snapshot;
use uplevel_hir::{Body, ExprKind, Role};
use uplevel_source::Span;

use crate::program;

fn slice(source: &str, span: Span) -> &str {
    &source[span.start as usize..span.end as usize]
}

#[test]
fn commands_are_statements_but_blocks_are_not() {
    let source = "let var n: Integer in while n < 3 do begin n := n + 1; if eol() then else putint(n) end";
    assert_snapshot!(program(source), @r"
    routine main program()
      block
        block
          declare n: Integer
          statement
            loop
              Less: Boolean
                variable n: Integer
                3: Integer
              block
                statement
                  assign in reverse
                    variable n: Integer
                    Add within ±32767: Integer
                      variable n: Integer
                      1: Integer
                statement
                  if
                    call eol: Boolean
                    block
                    statement
                      call putint
                        variable n: Integer
    ");
}

#[test]
fn operators_group_to_the_left() {
    assert_snapshot!(program(r"if \false \/ (1 + 2 * 3 // 4 \= maxint) then else"), @r"
    routine main program()
      block
        statement
          if
            BitOr: Boolean
              Not: Boolean
                0: Boolean
              NotEqual: Boolean
                Remainder: Integer
                  Multiply within ±32767: Integer
                    Add within ±32767: Integer
                      1: Integer
                      2: Integer
                    3: Integer
                  4: Integer
                32767: Integer
            block
            block
    ");
}

#[test]
fn function_has_a_step_for_each_tail() {
    let source = "let func f(n: Integer): Integer ~
                    let const m ~ if true then n else 0 in if m = 0 then 1 else f(m)
                  in";
    assert_snapshot!(program(source), @r"
    routine main program()
      block
        block
          declare routine f
          block
    routine f(n: Integer): Integer in main program
      block: Integer
        statement
          declare m: Integer
            if: Integer
              1: Boolean
              variable n: Integer
              0: Integer
        statement: Integer
          if: Integer
            Equal: Boolean
              variable m: Integer
              0: Integer
            statement: Integer
              1: Integer
            statement: Integer
              call f: Integer
                variable m: Integer
    ");
}

#[test]
fn routines_are_passed_as_closures() {
    let source = "let proc apply(func f(n: Integer): Char, var c: Char) ~
                    let proc again() ~ apply(func f, var c) in c := f(ord(c));
                    var c: Char
                  in apply(func chr, var c)";
    assert_snapshot!(program(source), @r"
    routine main program()
      block
        block
          declare routine apply
          declare c: Char
          statement
            call apply
              routine chr: func (Integer): Char
              variable c: Char
    routine apply(f: func (Integer): Char, ref c: Char) in main program
      block
        declare routine again
        statement
          assign in reverse
            variable c: Char
            call value: Char
              variable f: func (Integer): Char
              convert: Integer
                variable c: Char
    routine again() in apply
      statement
        call apply
          variable f: func (Integer): Char
          variable c: Char
    ");
}

#[test]
fn types_are_equal_by_structure_and_keep_their_names() {
    let source = "let type Count ~ Integer; type Row ~ array 02 of Count;
                      var r: record cells: Row end
                  in begin r := {cells ~ [1, 40000]}; putint(r.cells[1]) end";
    assert_snapshot!(program(source), @r"
    routine main program()
      block
        block
          declare r: record cells: Row end
          block
            statement
              assign in reverse
                variable r: record cells: Row end
                aggregate: record cells: array 2 of Integer end
                  aggregate: array 2 of Integer
                    1: Integer
                    40000: Integer
            statement
              call putint
                element: Count
                  field cells: Row
                    variable r: record cells: Row end
                  1: Integer
    ");
}

#[test]
fn only_a_literal_constant_needs_no_storage() {
    let program = program("let const a ~ (7); const b ~ '''; const c ~ true; const d ~ a in");
    let roles: Vec<Role> = program.variables.values().map(|variable| variable.role).collect();
    assert_eq!(roles, [Role::Literal(7), Role::Literal(39), Role::Constant, Role::Constant]);
    let declarations = program.exprs.values().filter(|expr| matches!(expr.kind, ExprKind::Declare { .. }));
    assert_eq!(declarations.count(), 2);
}

#[test]
fn declaration_sees_the_name_that_it_hides() {
    let source = "let const true ~ ord('a'); type f ~ Char
                  in let const true ~ true + 1; func f(f: Integer): f ~ chr(f) in put(f(true))";
    assert_snapshot!(program(source), @r"
    routine main program()
      block
        block
          statement
            declare true: Integer
              convert: Integer
                97: Char
          block
            statement
              declare true: Integer
                Add within ±32767: Integer
                  variable true: Integer
                  1: Integer
            declare routine f
            statement
              call put
                call f: f
                  variable true: Integer
    routine f(f: Integer): f in main program
      statement: Char
        convert: Char
          variable f: Integer
    ");
}

#[test]
fn formal_routine_hides_no_type_from_its_own_heading() {
    let program = program("let type t ~ Char; proc p(func t(t: t): t) ~ in");
    let parameter = program.variables.values().next().unwrap();
    assert_eq!(program.types[parameter.ty].name, "func (t): t");
}

#[test]
fn standard_routine_is_made_once_and_only_if_used() {
    let program = program("put(chr(1)); let var put: Char in get(var put); put('a')");
    let primitives = program.routines.values().filter_map(|routine| match routine.body {
        Body::Primitive(name) => Some(name),
        Body::Source(_) => None,
    });
    assert_eq!(primitives.collect::<Vec<_>>(), ["triangle.put", "triangle.get"]);
}

#[test]
fn statement_spans_start_at_the_first_token() {
    let source = "let func f(): Integer ~ ((1) + 2); const c ~ f() in if true then putint(c) else";
    let program = program(source);
    let statements = program.exprs.values().filter(|expr| matches!(expr.kind, ExprKind::Statement(_)));
    let texts: Vec<&str> = statements.map(|expr| slice(source, expr.span)).collect();
    assert_eq!(texts, ["((1) + 2)", "const c ~ f()", "putint(c)", "if true then putint(c) else"]);
}

#[test]
fn comments_are_kept_without_their_line_ends() {
    let source = "! first\r\nput('!') ! second";
    let texts: Vec<&str> = program(source).comments.iter().map(|&span| slice(source, span)).collect();
    assert_eq!(texts, ["! first", "! second"]);
}

#[test]
fn character_literal_is_the_byte_in_the_file() {
    let program = program(b"! caract\xe8re accentu\xe9\nlet const e ~ '\xe9'; const lf ~ '\n' in");
    let roles: Vec<Role> = program.variables.values().map(|variable| variable.role).collect();
    assert_eq!(roles, [Role::Literal(0xe9), Role::Literal(10)]);
}

#[test]
fn nul_or_a_last_control_z_ends_the_text() {
    let plain = program("puteol()").to_string();
    assert_eq!(program("puteol()\0 ) #").to_string(), plain);
    assert_eq!(program("puteol()\r\n\x1a").to_string(), plain);
}

#[test]
fn empty_file_is_a_program() {
    assert_snapshot!(program(""), @r"
    routine main program()
      block
        block
    ");
}
