//! The collector finds every root, and keeps only what the program can still use.

use crate::support::{ENGINES, PRESETS, program};

#[test]
fn references_survive_in_every_kind_of_place() {
    let source = r#"let
          type list = {head: string, tail: list}
          type lists = array of list
          var global := list {head = concat("g", "1"), tail = nil}
          function cons(s: string, l: list): list = list {head = concat(s, "."), tail = l}
          function show(l: list) = if l <> nil then (print(l.head); show(l.tail))
          function many(a: list, b: list, c: list, d: list, e: list, f: list) =
            let var captured := cons("c", f)
                function inner() = captured := cons("i", captured)
                var all := lists [2] of cons("e", e)
            in inner(); all[0] := cons(substring(a.head, 0, 2), all[1]);
               show(b); show(c); show(d); show(all[0]); show(captured); show(global)
            end
        in many(cons("a", nil), cons("b", nil), cons("c", nil), cons("d", nil), nil, cons("f", global)) end"#;
    for flags in ENGINES.iter().chain(&PRESETS) {
        assert_eq!(
            program("p.tig", source).output(&format!("run --gc-stress {flags}")),
            "b.c.d.a..e.i.c.f.g1g1"
        );
    }
}

#[test]
fn a_dead_variable_is_no_root() {
    // Each array takes 40,008 bytes, and a space has room for two.
    let source = "let type t = array of int
          var a := t[10000] of 1 var b := t[10000] of a[0] + 1 var c := t[10000] of b[0] + 1 var d := t[10000] of c[0] + 1
        in printi(d[9999]) end";
    for engine in ENGINES {
        assert_eq!(program("p.tig", source).output(&format!("run --heap-size 200000 {engine}")), "4");
    }
}

#[test]
fn the_heap_grows_for_a_long_list_and_a_large_array() {
    let source = "let type list = {value: int, next: list} type t = array of int
          var all: list := nil var sum := 0
        in for i := 1 to 500000 do all := list {value = 2, next = all};
           let var big := t[20000000] of 3 in sum := big[19999999] end;
           while all <> nil do (sum := sum + all.value; all := all.next);
           printi(sum)
        end";
    for engine in ENGINES {
        assert_eq!(program("p.tig", source).output(&format!("run {engine}")), "1000003");
    }
}
