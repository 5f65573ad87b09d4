//! A fault gives the same report on both engines, after all earlier output.

use crate::support::{ENGINES, program};

fn report(name: &str, source: &str, flags: &str) -> String {
    let [native, machine] =
        ENGINES.map(|engine| program(name, source).attempt(&format!("run {engine} {flags}")));
    assert_eq!((native.status, &native.output, &native.errors), (70, &machine.output, &machine.errors));
    format!("output: {:?}\n{}", native.output, native.errors)
}

#[test]
fn index() {
    let source = "let var a: array 3 of Char;
  proc fill(i: Integer) ~
    begin putint(i); a[i] := 'x'; fill(i + 1) end
in fill(0)";
    insta::assert_snapshot!(report("p.tri", source, ""));
}

#[test]
fn each_kind_names_the_offending_value() {
    let first_line = |name, source| report(name, source, "").lines().nth(1).unwrap().to_owned();
    let array = |rest: &str| format!("let type t = array of int in {rest} end");
    let lines = [
        first_line("p.tri", "putint(200 * 200)"),
        first_line("p.tri", "putint((0 - 32767) - 1)"),
        first_line("p.tri", "putint(1 // 0)"),
        first_line("p.tig", &array("let var a := t[2] of 0 in a[-1] end")),
        first_line("p.tig", &array("let var a := t[0] of 0 in a[0] end")),
        first_line("p.tig", &array("t[-4] of 0")),
        first_line("p.tig", "let type r = {x: int} var p: r := nil in p.x end"),
        first_line("p.tig", "chr(256)"),
        first_line("p.tig", "substring(\"abc\", 2, 2)"),
    ];
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn mutual_recursion_is_folded() {
    let source = "let function even(n: int): int = if n = 0 then 1 / n else odd(n - 1)
    function odd(n: int): int = even(n - 1)
in even(10000) end";
    insta::assert_snapshot!(report("p.tig", source, ""));
}

#[test]
fn a_chain_with_no_pattern_is_cut_in_the_middle() {
    let source = "let var seed := 1
  function f(n: int): int = (seed := seed * 1103515245 + 12345;
    if n = 0 then 1 / n else if seed > 0
    then f(n - 1)
    else f(n - 1))
in f(5000) end";
    let report = report("p.tig", source, "");
    assert!(report.lines().count() < 80 && report.contains("calls left out"), "{report}");
    assert!(report.ends_with("in the main program at p.tig:6\n"), "{report}");
}

#[test]
fn an_exhausted_stack_names_the_call() {
    for engine in ENGINES {
        let outcome =
            program("p.tig", "let function f(n: int): int =\n  1 + f(n)\nin print(\"go\"); f(0) end")
                .attempt(&format!("run {engine}"));
        assert_eq!((outcome.status, outcome.output.as_str()), (70, "go"));
        assert!(
            outcome.errors.starts_with("runtime error: the stack is exhausted")
                && outcome.errors.contains("--> p.tig:2:7")
        );
        assert!(outcome.errors.lines().count() < 15, "{}", outcome.errors);
    }
}

#[test]
fn a_frame_larger_than_the_stack_is_a_fault() {
    let source = "let proc p() ~ let var a: array 20000 of array 1000 of Integer in a[1][1] := 1 in\np()";
    assert!(report("p.tri", source, "").contains("--> p.tri:2:1"));
}

#[test]
fn a_million_calls_fit_the_stack() {
    for engine in ENGINES {
        let source =
            "let function f(n: int): int = if n = 0 then 0 else 1 + f(n - 1) in printi(f(1000000)) end";
        assert_eq!(program("p.tig", source).output(&format!("run {engine}")), "1000000");
    }
}

#[test]
fn an_exhausted_heap_says_how_much_was_asked_for() {
    let source =
        "let type list = {next: list} var all: list := nil in\nwhile 1 do all := list {next = all} end";
    insta::assert_snapshot!(report("p.tig", source, "--heap-size 4096 --gc copying"));
}

#[test]
fn unchecked_mistakes_still_end_in_a_report() {
    let nil = report("p.tig", "let type r = {x: int} var p: r := nil in\np.x := 1 end", "--unchecked");
    assert!(nil.contains("runtime error: this is nil") && nil.contains("p.tig:2"), "{nil}");
    let division = report("p.tig", "let function f(n: int): int =\n7 / n in printi(f(0)) end", "--unchecked");
    assert!(
        division.contains("runtime error: division by zero") && division.contains("--> p.tig:2"),
        "{division}"
    );
}

#[test]
fn unchecked_lets_an_index_run_past_the_end() {
    for engine in ENGINES {
        let source = "let type t = array of int var a := t[3] of 0 in a[3]; print(\"done\") end";
        assert_eq!(program("p.tig", source).output(&format!("run --unchecked {engine}")), "done");
    }
}

#[test]
fn a_call_to_nowhere_is_laid_to_its_own_line() {
    let source = "int call(int (*routine)(void)) {\nreturn routine() + 1; }\nint main(void) { return call((void *)8) + 1; }";
    assert!(report("p.c", source, "--unoptimised").contains("--> p.c:2:"));
}

#[test]
fn a_program_that_never_closes_a_file_runs_out_of_them() {
    let source = "#include <stdio.h>\nint main(void) { while (tmpfile()); perror(\"tmpfile\"); }";
    for engine in ENGINES {
        assert_eq!(
            program("p.c", source).errors(&format!("run {engine}"), 0),
            "tmpfile: Too many open files\n"
        );
    }
}
