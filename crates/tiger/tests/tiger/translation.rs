//! The HIR of legal programs.

use insta::assert_snapshot;

use crate::hir;

#[test]
fn operators_group_by_precedence_then_leftwards() {
    assert_snapshot!(hir("1 | 2 & -3 * 4 - 5 - 6 < 7"), @r"
    routine main program()
      block
        statement: int
          or: int
            1: int
            and: int
              2: int
              Less: int
                Subtract: int
                  Subtract: int
                    Multiply: int
                      Negate: int
                        3: int
                      4: int
                    5: int
                  6: int
                7: int
    ");
}

#[test]
fn last_branch_takes_all_it_can() {
    assert_snapshot!(hir("1 + if 2 then 3 else 4 + 5"), @r"
    routine main program()
      block
        statement: int
          Add: int
            1: int
            if: int
              2: int
              3: int
              Add: int
                4: int
                5: int
    ");
}

#[test]
fn else_belongs_to_the_nearest_if() {
    assert_snapshot!(hir("if 1 then if 2 then flush() else ()"), @r"
    routine main program()
      statement
        if
          1: int
          statement
            if
              2: int
              statement
                call flush
              block
    ");
}

#[test]
fn string_comparison_ignores_the_programs_own_names() {
    assert_snapshot!(hir(r#"let var streq := 0 in "a" <> "b" & "a" < "b" end"#), @r#"
    routine main program()
      block
        block: int
          statement
            declare streq: int
              0: int
          statement: int
            and: int
              Not: int
                call streq: int
                  "a": string
                  "b": string
              Less: int
                call strcmp: int
                  "a": string
                  "b": string
                0: int
    "#);
}

#[test]
fn not_and_size_need_no_call() {
    assert_snapshot!(hir(r#"not(size("abc"))"#), @r#"
    routine main program()
      block
        statement: int
          Not: int
            length: int
              "abc": string
    "#);
}

#[test]
fn nil_takes_its_type_from_the_context() {
    let source = "let type t = {} var r: t := if 1 then nil else (flush(); nil) in nil = r end";
    assert_snapshot!(hir(source), @r"
    routine main program()
      block
        block: int
          statement
            declare r: t
              if: t
                1: int
                null: t
                block: t
                  statement
                    call flush
                  statement: t
                    null: t
          statement: int
            Equal: int
              null: t
              variable r: t
    ");
}

#[test]
fn records_are_checked_for_nil_and_arrays_for_bounds() {
    let source = "\
let type t = {all: ts} type ts = array of t
    var r := t{all = ts[2] of nil}
in r.all[1] := r end";
    assert_snapshot!(hir(source), @r"
    routine main program()
      block
        statement
          declare r: t
            new record: t
              new sequence: ts
                2: int
                null: t
        statement
          assign
            element: t
              dereference unchecked: ts
                field all: ts
                  dereference: t
                    variable r: t
              1: int
            variable r: t
    ");
}

#[test]
fn break_leaves_the_innermost_loop_whose_body_holds_it() {
    assert_snapshot!(hir("for i := 1 to 2 do while (break; i) do break"), @r"
    routine main program()
      statement
        block
          declare i: int
          for
            variable i: int
            1: int
            2: int
            statement
              block
                loop
                  block: int
                    statement
                      goto label0
                    statement: int
                      variable i: int
                  statement
                    goto label1
                label1 (break)
          label0 (break)
    ");
}

#[test]
fn loop_without_break_has_no_label() {
    assert_snapshot!(hir("while 1 do (flush())"), @r"
    routine main program()
      statement
        loop
          1: int
          statement
            call flush
    ");
}

#[test]
fn variable_with_no_value_keeps_only_effects() {
    assert_snapshot!(hir("let var u := flush() in u := flush(); u end"), @r"
    routine main program()
      block
        statement
          block
            call flush
        statement
          block
            call flush
        statement
          block
    ");
}

#[test]
fn functions_of_a_batch_call_each_other() {
    let source = "\
let function f(n: int): int = g()
    function g(): int = let function h(): int = f(1) in h() end
in end";
    assert_snapshot!(hir(source), @r"
    routine main program()
      block
        declare routine f
        declare routine g
    routine f(n: int): int in main program
      statement: int
        call g: int
    routine g(): int in main program
      block: int
        declare routine h
        statement: int
          call h: int
    routine h(): int in g
      statement: int
        call f: int
          1: int
    ");
}

#[test]
fn inner_declaration_hides_an_outer_one_until_its_end() {
    assert_snapshot!(hir("let var v := 1 in let var v := chr(v) in v end; v end"), @r"
    routine main program()
      block
        block: int
          statement
            declare v: int
              1: int
          block: string
            statement
              declare v: string
                call chr: string
                  variable v: int
            statement: string
              variable v: string
          statement: int
            variable v: int
    ");
}
