//! Programs that are very deep or cut short.

use uplevel_pascal::Dialect;
use uplevel_source::MAX_NESTING;

use crate::diagnose;

const LIMIT: usize = MAX_NESTING as usize;

fn is_too_deep(source: String) -> bool {
    let compile = move || diagnose(&source, Dialect::Fpc).1;
    let diagnostics =
        std::thread::Builder::new().stack_size(256 << 20).spawn(compile).unwrap().join().unwrap();
    match diagnostics.as_slice() {
        [] => false,
        [only] if only.message.contains("levels deep") => true,
        others => panic!("{others:?}"),
    }
}

#[test]
fn each_kind_of_nesting_stops_at_the_limit() {
    let declarations = "type t = ^r; r = record next: t end; var p: t; i: integer;";
    let shapes = [
        ("begin i := ", "(", "i", ")", " end."),
        ("begin i := ", "- ", "i", "", " end."),
        ("begin i := ", "", "i", " + i", " end."),
        ("begin p := ", "", "p", "[0].next", " end."),
        ("begin i := ", "abs(", "i", ")", " end."),
        ("", "begin ", "", " end", "."),
        ("begin ", "if i = 0 then else ", "", "", " end."),
        ("a: ", "array [1..1] of ", "char", "", "; begin end."),
        ("a: ", "record f: ", "char", " end", "; begin end."),
        ("", "procedure q; ", "", "begin end; ", "begin end."),
    ];
    for (start, before, core, after, end) in shapes {
        let nest = |depth| {
            format!("{declarations} {start}{}{core}{}{end}", before.repeat(depth), after.repeat(depth))
        };
        assert!(!is_too_deep(nest(LIMIT / 2 - 5)), "{before}{core}{after}");
        assert!(is_too_deep(nest(LIMIT + 1)), "{before}{core}{after}");
    }
}

#[test]
fn chain_adds_to_the_depth_of_its_first_operand() {
    let chain = " + 1".repeat(LIMIT * 2 / 3);
    assert!(is_too_deep(format!("begin writeln((1{chain}){chain}) end.")));
}

#[test]
fn program_that_is_cut_short_gets_one_error() {
    let source = "\
program p(output); {$mode objfpc}
label 1; const s = 'é''s'#10; t: array [1..2] of real = (1.5e-3, $F);
type r = record case b: boolean of true: (x: set of char) end;
function f(var a: array [l..h: integer] of r; procedure q): integer; forward;
function f; begin (* c *) with a[l] do case b of true: x := ['a'..'z'] end end;
begin 1: try writeln(s:3) finally end end.";
    assert!(diagnose(source, Dialect::Fpc).1.is_empty());
    for (length, _) in source.char_indices() {
        for dialect in [Dialect::Fpc, Dialect::Iso] {
            assert_eq!(diagnose(&source[..length], dialect).1.len(), 1, "{}", &source[..length]);
        }
    }
}
