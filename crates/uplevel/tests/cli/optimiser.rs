//! Each pass of the optimiser does its work, and changes nothing that a program shows.

use std::process::{Command, Stdio};

use crate::support::{Outcome, finish, program};

/// A program that behaves the same optimised or not.
struct Optimised {
    before: String,
    after: String,
    outcome: Outcome,
}

fn optimised(name: &str, source: &str) -> Optimised {
    let program = program(name, source);
    let outcome = program.attempt("run");
    for flags in ["--unoptimised", "--engine machine"] {
        let plain = program.attempt(&format!("run {flags}"));
        assert_eq!((&outcome.output, &outcome.errors), (&plain.output, &plain.errors), "{flags}");
    }
    let [before, after] =
        ["--unoptimised", ""].map(|flags| program.output(&format!("build --emit lir {flags}")));
    Optimised { before, after, outcome }
}

/// `work` is called through a pointer, so it is optimised knowing nothing of its arguments.
fn c_function(definitions: &str, parameters: &str, body: &str, arguments: &str) -> Optimised {
    let source = format!(
        "#include <stdio.h>\n{definitions}\nint work({parameters}) {{ {body} }}
         int (*table[])({parameters}) = {{work, work}};
         int main(void) {{ for (int i = 0; i < 2; i++) printf(\"%d \", table[i]({arguments})); }}"
    );
    optimised("p.c", &source).only("work")
}

impl Optimised {
    fn only(self, function: &str) -> Optimised {
        let heading = format!("{function:?}(");
        let [before, after] = [self.before, self.after].map(|code| {
            code.split("\n\n").find(|part| part.contains(&heading)).expect("the function is there").to_owned()
        });
        Optimised { before, after, ..self }
    }

    #[track_caller]
    fn loses(&self, text: &str) -> &Self {
        assert!(self.before.contains(text), "no {text} in\n{}", self.before);
        assert!(!self.after.contains(text), "still {text} in\n{}", self.after);
        self
    }

    #[track_caller]
    fn gains(&self, text: &str) -> &Self {
        assert!(!self.before.contains(text) && self.after.contains(text), "no new {text} in\n{}", self.after);
        self
    }

    #[track_caller]
    fn has(&self, count: usize, text: &str) -> &Self {
        assert_eq!(self.after.matches(text).count(), count, "{text} in\n{}", self.after);
        self
    }

    /// The optimised blocks that branch back to their own start.
    fn loops_of_one_block(&self) -> Vec<&str> {
        let repeats = |block: &&str| {
            let name = format!("block{}", block.split(':').next().unwrap());
            block
                .lines()
                .any(|line| line.trim_start().starts_with("if ") && line.split(' ').any(|word| word == name))
        };
        self.after.split("\n  block").filter(repeats).collect()
    }

    #[track_caller]
    fn prints(&self, output: &str) {
        assert_eq!((self.outcome.status, self.outcome.output.as_str()), (0, output));
    }

    #[track_caller]
    fn faults(&self, parts: &[&str]) {
        let Outcome { status, errors, .. } = &self.outcome;
        assert!(*status == 70 && parts.iter().all(|part| errors.contains(part)), "{errors}");
    }
}

#[test]
fn a_value_is_computed_once_and_constants_are_folded() {
    let body = "int zero = 3 - 3; return (x ^ 5) + (x ^ 5) + x * zero;";
    c_function("", "int x", body, "i").loses("mul").has(1, "xor").prints("10 8 ");
}

#[test]
fn unused_arithmetic_is_removed() {
    c_function("", "int x", "int unused = x * x; return x;", "i").loses("mul").prints("0 1 ");
}

#[test]
fn a_small_callee_is_inlined() {
    c_function("int square(int x) { return x * x; }", "int x", "return square(x) + square(3);", "i")
        .loses("call")
        .prints("9 10 ");
}

#[test]
fn a_fault_in_inlined_code_keeps_its_call_chain() {
    c_function("int share(int x) { return 6 / x; }", "int x", "return share(x);", "1 - i")
        .loses("call")
        .faults(&["in share at p.c:2\n  in work at p.c:3\n"]);
}

#[test]
fn a_structure_whose_address_was_passed_moves_to_registers() {
    let definitions = "struct point { int x, y; }; void move(struct point *p) { p->x += p->y; }";
    c_function(definitions, "int y", "struct point p = {4, y}; move(&p); return p.x;", "i")
        .loses("slot")
        .prints("4 5 ");
}

#[test]
fn a_record_that_stays_in_its_function_is_not_made() {
    let source = "let type pair = {x: int, y: int}
        in for i := 1 to 3 do let var p := pair {x = i, y = 2} in printi(p.x * p.y) end end";
    optimised("p.tig", source).loses("new").prints("246");
}

#[test]
fn a_constant_result_goes_straight_to_its_branch() {
    let definitions = "int is_small(int x) { if (x < 1) { putchar('s'); return 1; } return 0; }";
    c_function(definitions, "int x", "if (is_small(x)) return putchar('y'); return x;", "i")
        .has(1, "if ")
        .prints("sy121 1 ");
}

#[test]
fn a_global_that_is_set_once_becomes_a_constant() {
    let source = "var size, i: longint;
        function scaled(x: longint): longint; begin scaled := x * size end;
        begin size := 7; write(scaled(1), scaled(2)) end.";
    optimised("p.pas", source).only("scaled").loses("load").prints("714");
}

#[test]
fn a_global_of_the_main_program_alone_moves_to_a_register() {
    let source = "var total, i: longint;
        procedure add(x: longint); begin total := total + x end;
        begin total := 0; for i := 1 to 4 do add(i); write(total) end.";
    optimised("p.pas", source).loses("store").prints("10");
}

#[test]
fn an_accumulating_recursion_becomes_a_loop() {
    c_function("", "int n", "return n <= 1 ? 1 : n * work(n - 1);", "5 + i").loses("call").prints("120 720 ");
}

#[test]
fn a_fault_in_a_looped_recursion_reports_every_call() {
    c_function("", "int n", "return 6 / n + work(n - 1);", "2")
        .loses("call")
        .faults(&["division by zero", "in work"]);
}

#[test]
fn a_recursion_takes_copies_of_itself() {
    let code = c_function("", "int n", "return n < 2 ? n : work(n - 1) - work(n - 2);", "7 + i");
    assert!(code.after.matches("call").count() > code.before.matches("call").count(), "{}", code.after);
    code.prints("1 1 ");
}

#[test]
fn a_loop_tests_at_its_bottom() {
    let code = c_function("", "int x", "while (x < 100) x *= 3; return x;", "1 + i");
    assert_eq!(code.loops_of_one_block().len(), 1, "{}", code.after);
    code.prints("243 162 ");
}

#[test]
fn a_stored_value_is_not_loaded_again() {
    c_function("int cell;", "int *p, int x", "*p = x; return *p + 1;", "&cell, i")
        .loses("load")
        .prints("1 2 ");
}

#[test]
fn a_store_that_may_overlap_is_respected() {
    c_function("int cell;", "int *p, int *q", "*p = 1; *q = 2; return *p;", "&cell, &cell").prints("2 2 ");
}

#[test]
fn a_short_branch_becomes_a_selection() {
    c_function("", "int x", "if (x < 1) x = 9; return x;", "i").loses("then block").prints("9 1 ");
}

#[test]
fn what_every_turn_computes_is_hoisted() {
    let code =
        c_function("int g = 2;", "int x, int y", "do x += x + y * g; while (x < 50); return x;", "i, 3");
    let [turn] = code.loops_of_one_block()[..] else { panic!("{}", code.after) };
    assert!(!turn.contains("mul") && !turn.contains("load"), "{turn}");
    code.prints("90 50 ");
}

#[test]
fn checks_that_the_counter_decides_are_removed() {
    let source = "var a: array[1..9] of longint; i: longint;
        begin for i := 1 to 9 do a[i] := i; for i := 2 to 9 do write(a[i - 1]) end.";
    optimised("p.pas", source).loses("check").prints("12345678");
}

#[test]
fn a_sum_of_floats_is_unrolled_in_order() {
    let body = "float sum = 0; for (int i = 0; i < n; i++) sum += a[i]; return sum;";
    c_function("float a[40] = {1e8, 1, 1, 1, 1, 1, 1, 1, -1e8, 1};", "int n", body, "39 + i")
        .has(0, "f32x4")
        .has(5, "fadd")
        .prints("1 1 ");
}

#[test]
fn a_loop_over_arrays_runs_on_vectors_unless_they_overlap() {
    let body = "for (int i = 0; i < 30; i++) to[i] = from[i] + 1; return to[28];";
    c_function("int a[80];", "int *to, int *from", body, "a + 1, i ? a : a + 40")
        .gains("i32x4")
        .prints("1 29 ");
}

#[test]
fn a_vector_loop_leaves_the_fault_to_its_own_turn() {
    let source = "var a: array[0..49] of longint; n: longint;
        procedure fill(last: longint); var i: longint; begin for i := 0 to last do a[i] := last end;
        begin for n := 48 to 60 do fill(n) end.";
    optimised("p.pas", source).gains("i32x4").faults(&["index 50", "in fill at p.pas:2"]);
}

#[test]
fn a_fast_loop_loads_nothing_early_that_only_a_later_check_makes_safe() {
    let source = "var a: array of longint; n: longint;
        function sum(var a: array of longint; last: longint): int64; var i: longint; total: int64;
        begin total := 0; for i := 0 to last do total := total + a[i] * a[0]; sum := total end;
        begin for n := 2 downto 0 do begin setlength(a, n * 40); write(sum(a, 30 + n)) end end.";
    optimised("p.pas", source).faults(&["the array is empty"]);
}

/// The function opens with code whose site comes just after that of the allocation.
#[test]
fn no_site_is_lost_when_sites_are_out_of_order() {
    let source = "let type row = array of int type cell = {value: int} var a := row[3] of 7
        function first(): int = a[0]
        in if cell {value = 1} <> nil then for i := 0 to 1 do for j := 0 to 1 do printi(first()) end";
    assert_eq!(program("p.tig", source).output("run --unoptimised --gc-stress"), "7777");
}

#[test]
fn a_built_executable_takes_arguments_and_reports_faults() {
    let source = "#include <stdio.h>\n#include <stdlib.h>
        int share(int parts) { return 60 / parts; }
        int main(int count, char **words) {
            for (int i = 1; i < count; i++) printf(\"%d \", share(atoi(words[i])));
            return count;
        }";
    let program = program("p.c", source);
    program.output("build");
    let folder = program.folder.path();
    std::fs::remove_file(folder.join("p.c")).unwrap();
    let run = |arguments: &[&str]| {
        let mut command = Command::new(folder.join("p"));
        finish(
            command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()),
            &[],
        )
    };

    let sound = run(&["4", "-5"]);
    assert_eq!((sound.status, sound.output.as_str(), sound.errors.as_str()), (3, "15 -12 ", ""));
    let faulty = run(&["2", "0"]);
    assert_eq!((faulty.status, faulty.output.as_str()), (70, "30 "));
    for part in ["division by zero", "return 60 / parts;", "in share at p.c:3\n  in main at p.c:5\n"] {
        assert!(faulty.errors.contains(part), "{}", faulty.errors);
    }
}
