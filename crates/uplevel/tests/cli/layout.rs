//! Where variables live, and what the calling sequence costs.

use crate::support::{columns, example, homes, named, program};

#[test]
fn tam_arguments_lie_below_the_frame_pointer() {
    let source = "let proc p(a: array 2 of Char, var b: Integer, func f(): Char, c: Boolean) ~ in begin end";
    let layout = program("p.tri", source).layout("");
    assert_eq!(homes(&layout["routines"][0]["variables"]), "a -6[LB], b -4[LB], f -3[LB], c -1[LB]");
}

/// The offsets are those in the Java compiler's code for this program.
#[test]
fn tam_offsets_count_the_operands_that_are_pending() {
    let source = "let
          var m: array 2 of array 2 of Integer;
          func f(x: Integer, p: array 2 of Integer, y: Integer): Integer ~ x;
          func g(n: Integer): Integer ~ n + f(n, [n, let const a ~ n + 1 in a], let const b ~ n + 2 in b)
        in m[g(0)][let const c ~ 0 + 0 in c] := let const d ~ g(1) in d";
    let layout = program("p.tri", source).layout("");
    assert_eq!(homes(&named(&layout["routines"], "g")["variables"]), "n -1[LB], a 6[LB], b 7[LB]");
    assert_eq!(homes(&layout["globals"]), "m 0[SB], c 6[SB], d 4[SB]");
}

#[test]
fn blocks_that_follow_each_other_share_cells_and_literals_take_none() {
    let source = "let const k ~ 7; var a: Char in begin let var b: Char in ; let var c: Char in end";
    assert_eq!(homes(&program("p.tri", source).layout("")["globals"]), "a 0[SB], b 1[SB], c 1[SB]");
}

#[test]
fn passing_by_reference_makes_a_variable_escape_but_passing_it_on_does_not() {
    let source =
        "let proc set(var n: Integer) ~ getint(var n);\nproc p() ~ let var i: Integer in\nset(var i) in p()";
    let layout = program("p.tri", source).layout("--org appel");
    let i = &named(&layout["routines"], "p")["variables"][0];
    assert_eq!(i["why"], serde_json::json!({"cause": "passed by reference", "line": 3}));
    assert_eq!(homes(&named(&layout["routines"], "set")["variables"]), "n a0");
}

#[test]
fn variables_beyond_the_registers_are_spilled() {
    let declarations: String = (0..40).map(|n| format!("var v{n} := n + {n} ")).collect();
    let sum: String = (0..40).map(|n| format!("v{n} + ")).collect();
    let source = format!(
        "let function f(n: int): int = let {declarations} in if n = 0 then 0 else f(n - 1) + {sum} 0 end in printi(f(2)) end"
    );
    let program = program("p.tig", source);
    assert_eq!(named(&program.layout("")["routines"][0]["variables"], "v39")["home"]["base"], "FP");
    assert_eq!(program.output("run --org appel"), (40 * (1 + 2) + 2 * (39 * 40 / 2)).to_string());
}

#[test]
fn a_value_too_large_for_any_memory_is_refused() {
    let source = "let var a: array 32767 of array 32767 of array 32767 of array 32767 of array 32767 of Integer in a := a";
    assert!(
        program("p.tri", source)
            .errors("check", 1)
            .starts_with("error: `a` would take more than the limit of 1024 MiB")
    );
}

#[test]
fn counters_count_calls_and_the_links_followed() {
    let source = "let proc p() ~ let var x: Integer; proc q() ~ let proc r() ~ x := 1 in r() in q() in p()";
    let counts = program("p.tri", source).errors("run --stats", 0);
    let counts: Vec<String> =
        counts.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for expected in ["link loads 2", "calls 3", "peak stack 10 cells", "peak heap 0 cells"] {
        assert!(counts.iter().any(|line| line == expected), "{counts:?}");
    }
}

#[test]
fn a_program_without_nesting_needs_no_links_under_x86_64() {
    let roles =
        |name: &str| columns(&example(name).layout("--org x86-64")["routines"][0]["cells"], &["role"]);
    assert_eq!(roles("frames.tri"), "return_address, dynamic_link, temporary");
    assert!(roles("nesting.tri").starts_with("static_link, return_address, dynamic_link"));
}

#[test]
fn the_text_says_why_and_how() {
    insta::assert_snapshot!(example("escapes.tig").output("layout"));
}

#[test]
fn the_listing_shows_the_calling_sequence() {
    let source = "let func twice(n: Integer): Integer ~\n  n + n\nin putint(1 + twice(2))";
    insta::assert_snapshot!(program("p.tri", source).output("build --emit machine"));
}

#[test]
fn the_tree_and_the_ir_can_be_printed() {
    let program = program("p.tig", "let var a := 1 function f(): int = a / 2 in printi(f()) end");
    insta::assert_snapshot!(program.output("build --emit hir") + &program.output("build --emit lir"));
}

#[test]
fn a_listing_shows_a_number_that_is_used_as_an_address_as_it_is() {
    let program = program("p.c", "int main(void) { char *p = (char *)(1ul << 63); return p == 0; }");
    assert!(program.output("build --emit machine").contains("0x8000000000000000"));
}

#[test]
fn the_ir_of_any_offset_can_be_printed() {
    let program = program("p.c", "double a[2]; int main(void) { return a[1152921504606846976]; }");
    assert!(program.output("build --emit lir --org tam").contains("-9223372036854775808]"));
}
