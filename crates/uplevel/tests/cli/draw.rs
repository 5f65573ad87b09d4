//! Moments, and what pictures show at them.

use crate::support::{PRESETS, Program, columns, example, finish, items, named, program, values_of};

fn fibonacci() -> Program {
    let source = "let
          func fib(n: Integer): Integer ~
            if n < 2 then n
            else fib(n - 1) + fib(n - 2)
        in begin
          ! @start
          putint(fib(4))
        end";
    program("fib.tri", source)
}

#[test]
fn an_activation_is_named_by_its_number_and_arguments() {
    let stack = |at: &str| values_of(&fibonacci().snapshot(at), "n").join(" ");
    assert_eq!(stack("fib"), "4");
    assert_eq!(stack("fib:5"), "4 3 2 0");
    assert_eq!(stack("fib(1):3"), "4 2 1");
    assert_eq!(stack("deepest"), "4 3 2 1");
    assert_eq!(stack("mark:start"), "");
}

#[test]
fn a_return_shows_the_result_of_that_activation() {
    let snapshot = fibonacci().snapshot("return:fib:2");
    assert_eq!(values_of(&snapshot, "n"), ["4", "3"]);
    assert_eq!(snapshot["result"], "2");
}

/// On TAM each frame starts above its caller's pending operand and its own argument.
#[test]
fn frames_lie_where_tam_puts_them() {
    let snapshot = fibonacci().snapshot("fib:5");
    assert_eq!(columns(&snapshot["frames"], &["base"]), "1, 5, 9, 14");
    let pending = items(&snapshot["frames"][2]["cells"]).last().unwrap();
    assert_eq!((&pending["role"], &pending["value"]), (&"temporary".into(), &"1".into()));
}

#[test]
fn variables_are_found_wherever_calls_have_saved_them() {
    let source = "let function f(n: int): int = if n = 0 then 0 else n * f(n - 1) in f(3) end";
    for preset in PRESETS {
        assert_eq!(
            values_of(&program("p.tig", source).snapshot(&format!("deepest {preset}")), "n"),
            ["3", "2", "1", "0"]
        );
    }
}

#[test]
fn what_was_never_set_stays_so_when_it_is_copied_and_passed() {
    let source = "let var a: array 2 of Integer; var b: array 2 of Integer; var u: Integer;
        proc p(x: Integer, y: array 2 of Integer, var z: Integer) ~
        in begin a[1] := 5; b := a; p(u + 1, b, var u) end";
    for preset in PRESETS {
        let snapshot = program("p.tri", source).snapshot(&format!("p {preset}"));
        assert_eq!(columns(&snapshot["frames"][0]["variables"], &["value"]), "?, [?, 5], ?");
    }
}

#[test]
fn a_reused_cell_does_not_show_its_last_value() {
    let source = "let proc p(n: Integer) ~ let var x: Integer in x := n in begin p(1); p(2) end";
    assert_eq!(values_of(&program("p.tri", source).snapshot("p:2"), "x"), ["?"]);
}

#[test]
fn a_loop_is_one_statement_and_its_body_many() {
    let source = "let var i: Integer in begin i := 0;\nwhile i < 3 do\ni := i + 1 end";
    let program = program("p.tri", source);
    assert_eq!(program.snapshot("3:3")["globals"][0]["value"], "2");
    assert!(program.errors("draw --at 2:2", 1).contains("line 2 runs only 1 time before the program ends"));
}

#[test]
fn deepest_replays_the_input() {
    let source = "let var n: Integer; proc p(k: Integer) ~ if k > 1 then p(k - 1) else in begin getint(var n); p(n) end";
    assert_eq!(
        values_of(&program("p.tri", source).with_input("3\n").snapshot("deepest"), "k"),
        ["3", "2", "1"]
    );
}

#[test]
fn error_shows_memory_at_the_fault_and_the_output_before_it() {
    let source =
        "let var a: array 2 of Char; proc p(i: Integer) ~\nbegin put('x'); a[i] := 'y'; p(i + 1) end in p(0)";
    let snapshot = program("p.tri", source).snapshot("error");
    assert_eq!(values_of(&snapshot, "i"), ["0", "1", "2"]);
    assert_eq!((&snapshot["line"], &snapshot["output"]), (&2.into(), &"xxx".into()));
    assert_eq!(named(&snapshot["globals"], "a")["value"], "['y', 'y']");
}

#[test]
fn a_moment_before_an_endless_run_is_drawn() {
    let program = program("p.tri", "let proc p() ~ while true do in p()");
    assert_eq!(columns(&program.snapshot("p")["frames"], &["routine"]), "p");
    let errors = program.errors("draw --at end --max-steps 1000", 1);
    assert!(errors.contains("the run is given up after 1000 steps"), "{errors}");
}

#[test]
fn a_moment_that_never_comes_says_what_did_happen() {
    let errors = |at: &str| fibonacci().errors(&format!("draw --at {at}"), 1);
    insta::assert_snapshot!(
        ["5", "fib:10", "fib(7)", "fib(1,2)", "fob", "error", "mark:strat"].map(errors).concat()
    );
    assert!(fibonacci().errors("draw --at 3:0", 2).contains("counts start at 1"));
    assert!(
        program("p.tri", "putint(1 / 0);\nputeol()")
            .errors("draw --at 2", 1)
            .contains("runtime error: division by zero")
    );
}

#[test]
fn an_endless_recursion_is_folded() {
    let program = program(
        "p.tri",
        "let var a: array 100 of Integer; proc p(n: Integer, b: array 100 of Integer) ~ p(n, b) in p(0, a)",
    );
    let picture = program.output("draw --at error");
    assert!(picture.lines().count() < 200 && picture.contains("frames left out"), "{picture}");
}

#[test]
fn the_heap_tells_live_blocks_from_garbage() {
    let source = "let type node = {value: int, next: node}
          var kept := node {value = 1, next = nil}
          var lost := node {value = 2, next = kept}
        in kept.next := node {value = 3, next = kept};
           print(\"\");
           printi(kept.value)
        end";
    let program = program("p.tig", source);
    let snapshot = program.snapshot("5");
    assert_eq!(
        columns(&snapshot["heap"], &["state", "type", "line"]),
        "live node 2, garbage node 3, live node 4"
    );
    assert_eq!(named(&snapshot["globals"], "kept")["points_to"], snapshot["heap"][0]["address"]);
    assert_eq!(named(&snapshot["globals"], "lost")["value"], "dead");
    insta::assert_snapshot!(program.output("draw --at 5"));
}

#[test]
fn closures_and_references_are_drawn_as_arrows() {
    let source = "let proc twice(proc action(), var count: Integer) ~ begin action(); count := 1 end;
          proc outer() ~ let var n: Integer; proc inner() ~ n := 0 in twice(proc inner, var n)
        in outer()";
    insta::assert_snapshot!(program("p.tri", source).output("draw --at inner"));
}

#[test]
fn a_programs_text_cannot_steer_the_terminal() {
    let source = "let var s := \"\\027[31m\" in print(s); /* \u{1b}[0m */ print(s);\nprint(s) end";
    let picture = program("p.tig", source).output("draw --at 2")
        + &program("p.tig", source).output("build --emit machine");
    assert!(!picture.contains('\u{1b}') && picture.contains(r#""\x1b[31m""#), "{picture}");
}

#[test]
fn colour_is_for_terminals_only() {
    let nesting = example("nesting.tri");
    let coloured = finish(nesting.command("draw --at 19").env("CLICOLOR_FORCE", "1"), b"").output;
    assert!(coloured.contains('\u{1b}'));
    assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), nesting.output("draw --at 19"));
}

#[test]
fn a_variant_part_shows_the_variant_that_its_tag_selects() {
    let source = "type Shape = record case round: boolean of true: (r: real); false: (w, h: longint) end;
        var box, unset: Shape;
        begin
          box.round := false; box.w := 2; box.h := 3;
          writeln(box.w)
        end.";
    let snapshot = program("p.pas", source).snapshot("5").to_string();
    for shown in ["{round: FALSE, w: 2, h: 3}", "box.w", "box.h", "unset.(r | w, h)"] {
        assert!(snapshot.contains(shown), "{shown} is not in {snapshot}");
    }
}

#[test]
fn the_call_of_a_routine_that_never_returns_has_its_sequence() {
    let endless = program("p.c", "int main(void) { for (;;); }");
    assert!(endless.output("draw --at sequence:main:1").contains("before the call of main"));
}
