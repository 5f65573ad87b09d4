//! Each collector finds every root, and keeps only what the program can still use.

use fastrand::Rng;
use serde_json::Value;

use crate::generate;
use crate::heap::POLICIES;
use crate::programs::{failure, sources};
use crate::random::seeds;
use crate::support::{ENGINES, PRESETS, Program, columns, example, items, named, program, project, text};

const COLLECTORS: [&str; 6] = ["none", "refcount", "mark-sweep", "mark-compact", "copying", "generational"];

fn on_both_engines(collectors: &[&str]) -> impl Iterator<Item = String> {
    collectors.iter().flat_map(|collector| ENGINES.map(|engine| format!("--gc {collector} {engine}")))
}

fn reclaiming() -> impl Iterator<Item = String> {
    on_both_engines(&COLLECTORS[1..])
}

#[test]
fn programs_print_the_same_under_every_collector() {
    let programs = sources(&project().join("crates/uplevel/tests/programs/tiger"));
    let stressed = |source| {
        on_both_engines(&COLLECTORS).filter_map(move |flags| failure(source, &format!("--gc-stress {flags}")))
    };
    let failures: Vec<String> = programs.iter().map(AsRef::as_ref).flat_map(stressed).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn random_programs_agree_under_every_collector_policy_and_link() {
    for seed in seeds() {
        let source = generate::tiger(seed);
        let (program, mut random) = (program("p.tig", &source), Rng::with_seed(seed));
        let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
        let meaning =
            pick(&["", "", "--pass reference", "--pass value-result", "--pass need", "--scope dynamic-deep"]);
        // Another meaning may keep a program from ending.
        if program.attempt(&format!("draw --at end --max-steps 300000 {meaning}")).errors.contains("given up")
        {
            continue;
        }
        let expected = program.attempt(&format!("run --gc none {meaning}"));
        for collector in &COLLECTORS[1..] {
            for engine in ["--engine native", pick(&PRESETS)] {
                let (policy, links) =
                    (pick(&POLICIES), pick(&["static", "display", "frame-display", "lift"]));
                let flags = format!("--gc {collector} --heap {policy} --links {links} {engine} {meaning}");
                let found = program.attempt(&format!("run --gc-stress {flags}"));
                assert_eq!(
                    (&found.output, &found.errors),
                    (&expected.output, &expected.errors),
                    "seed {seed} {flags}\n{source}"
                );
            }
        }
    }
}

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
    let under_presets = PRESETS.iter().flat_map(|preset| COLLECTORS.map(|gc| format!("--gc {gc} {preset}")));
    for flags in reclaiming().chain(under_presets) {
        assert_eq!(
            program("p.tig", source).output(&format!("run --gc-stress {flags}")),
            "b.c.d.a..e.i.c.f.g1g1"
        );
    }
}

#[test]
fn a_dead_variable_is_no_root() {
    // Each array takes 40,008 bytes, and the heap has room for three, or two in each of two spaces.
    let source = "let type t = array of int
          var a := t[10000] of 1 var b := t[10000] of a[0] + 1 var c := t[10000] of b[0] + 1 var d := t[10000] of c[0] + 1
        in printi(d[9999]) end";
    for flags in reclaiming() {
        let bytes = if flags.contains("copying") { 200_000 } else { 140_000 };
        assert_eq!(program("p.tig", source).output(&format!("run --heap-size {bytes} {flags}")), "4");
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
    for flags in reclaiming() {
        assert_eq!(program("p.tig", source).output(&format!("run {flags}")), "1000003");
    }
}

#[test]
fn a_long_list_dies_all_at_once_and_its_room_is_used_again() {
    let source = "let type list = {next: list}
          function chain(): list = let var all: list := nil in for i := 1 to 300000 do all := list {next = all}; all end
        in for round := 1 to 4 do printi(chain() <> nil) end";
    for flags in reclaiming() {
        assert_eq!(program("p.tig", source).output(&format!("run --heap-size 10M {flags}")), "1111");
    }
}

#[test]
fn old_objects_may_lead_to_young_ones() {
    let source = "let type box = {value: int, inner: box} type boxes = array of box
          var all := boxes [500] of nil var sum := 0
        in for i := 0 to 499 do all[i] := box {value = 0, inner = nil};
           for round := 1 to 200 do for i := 0 to 499 do
             if i - i / 2 * 2 then all[i].inner := box {value = round, inner = nil}
             else all[i] := box {value = 0, inner = box {value = round, inner = nil}};
           for i := 0 to 499 do sum := sum + all[i].inner.value;
           printi(sum)
        end";
    for flags in reclaiming() {
        for size in ["", "--heap-size 80K"] {
            assert_eq!(program("p.tig", source).output(&format!("run {flags} {size}")), "100000");
        }
    }
}

#[test]
fn counts_keep_the_rings_and_tracing_does_not() {
    let garbage = example("garbage.tig");
    let rows: Value = serde_json::from_str(&garbage.output("compare --vary gc --json")).unwrap();
    assert_eq!(columns(&rows, &["choice"]), COLLECTORS.join(", "));
    // Each of the 20,001 rings is two records of 24 bytes, and two rings are live at most.
    let all_rings = 20_001 * 2 * 24;
    for row in items(&rows) {
        let (peak, keeps) = (
            row["counts"]["peak_heap"].as_u64().unwrap(),
            ["none", "refcount"].contains(&&*text(&row["choice"])),
        );
        assert_eq!(
            (text(&row["output"]), &row["counts"]["live_heap"]),
            ("2\n".to_owned(), &Value::from(4 * 24))
        );
        assert!(if keeps { peak >= all_rings } else { peak < all_rings / 10 }, "{row}");
        for engine in ENGINES {
            let outcome =
                garbage.attempt(&format!("run --heap-size 4K --gc {} {engine}", text(&row["choice"])));
            assert_eq!(outcome.errors.contains("the heap is exhausted: 24 bytes were asked for"), keeps);
        }
    }
}

#[test]
fn counts_leave_no_garbage_but_rings() {
    let source = r#"let type list = {name: string, next: list} type lists = array of list
          function cons(next: list): list = list {name = concat("ab", "cd"), next = next}
          function ignore(unused: list, twice: list, again: list): list = if twice = again then twice else nil
          function captures(given: list) =
            let var own := cons(given) function inner() = (given := cons(own); own := nil) in inner() end
          var all := lists [3] of cons(nil)
          var walker := cons(cons(cons(nil)))
        in while 1 do let var held := walker function skip() = held := held.next in
             skip(); if held = nil then break; walker := walker.next end;
           captures(ignore(cons(nil), all[0], all[0])); all[1] := nil; all[2] := all[2]; cons(nil);
           print(all[0].name)
        end"#;
    for preset in &PRESETS[..4] {
        let snapshot = program("p.tig", source).snapshot(&format!("11 --gc refcount {preset}"));
        let kept = items(&snapshot["heap"]).iter().filter(|block| block["state"] != "free");
        let mut kept: Vec<String> =
            kept.map(|block| ["type", "state", "count"].map(|key| text(&block[key])).join(" ")).collect();
        kept.sort();
        assert_eq!(kept, ["list live 2", "lists live 1", "string live 1"], "{preset}");
    }
}

#[test]
fn the_audit_finds_a_reference_that_a_stray_store_has_spoilt() {
    let source = "let type row = array of int type box = {inner: box}
          var numbers := row [2] of 0 var outer := box {inner = nil}
        in numbers[8] := 12345; outer := box {inner = outer}; print(if outer = nil then \"?\" else \"\") end";
    let errors =
        program("p.tig", source).errors("run --engine machine --unchecked --gc refcount --gc-stress", 70);
    assert!(errors.contains("the audit of the heap failed: a reference leads to 0x3039"), "{errors}");
}

#[test]
fn c_and_pascal_refuse_a_collector_with_the_reason() {
    for (name, reason) in [("holes.c", "an integer or a union"), ("persist.pas", "a variant record")] {
        for command in ["run", "check", "draw --at end"] {
            let errors = example(name).errors(&format!("{command} --gc copying"), 1);
            assert!(errors.contains(reason) && errors.contains(&format!("{name}:")), "{errors}");
        }
        example(name).output("check --gc none");
    }
}

/// At its third allocation the first and third records are live, and the second is garbage.
fn collected() -> Program {
    program("p.tig", std::fs::read(project().join("examples/collect.tig")).unwrap())
}

fn heaps(series: &Value, keys: &[&str]) -> Vec<String> {
    items(series).iter().map(|snapshot| columns(&snapshot["heap"], keys)).collect()
}

#[test]
fn a_sweep_frees_what_marking_did_not_reach() {
    let series = collected().snapshot("gc:1 --gc mark-sweep --heap-size 96");
    assert_eq!(
        heaps(&series, &["state", "mark"]),
        [
            "live null, garbage null, live null",
            "live reached, garbage null, live null",
            "live scanned, garbage null, live reached",
            "live scanned, garbage null, live scanned",
            "live scanned, free null, live scanned",
            "live null, free null, live null",
        ]
    );
    assert_eq!(items(&series[0]["roots"]), [series[0]["heap"][0]["address"].clone()]);
}

#[test]
fn compaction_slides_objects_to_their_forwarding_addresses() {
    let series = collected().snapshot("gc:1 --gc mark-compact --heap-size 72");
    let [.., planned, ended] = items(&series) else { panic!("{series}") };
    let [first, second] = [0, 1].map(|at| &planned["heap"][at]["address"]);
    assert_eq!(columns(&planned["heap"], &["forwarded_to"]), format!("{first}, null, {second}"));
    assert_eq!(columns(&ended["heap"], &["address"]), format!("{first}, {second}"));
}

#[test]
fn copying_ends_when_scan_meets_free() {
    let series = collected().snapshot("gc:1 --gc copying --heap-size 144");
    let to_space = named(&series[0]["spaces"], "to-space")["start"].as_u64().unwrap();
    let pointers = |step: usize| {
        ["scan", "free"].map(|name| series[step]["heap_pointers"][name].as_u64().unwrap() - to_space)
    };
    assert_eq!([1, 2, 3].map(pointers), [[0, 24], [24, 48], [48, 48]]);
    assert_eq!(
        heaps(&series, &["forwarded_to"])[3],
        format!("{to_space}, null, {}, null, null", to_space + 24)
    );
    assert_eq!(named(&series[4]["globals"], "kept")["points_to"], to_space);
}

#[test]
fn a_minor_collection_starts_from_the_remembered_fields_too() {
    let series = collected().snapshot("gc:2 --gc generational --gc-stress");
    let (old, young) = (&series[0]["heap"][0], &series[0]["heap"][1]);
    assert_eq!(items(&series[0]["remembered"]), [named(&old["cells"], "tail")["address"].clone()]);
    assert_eq!(young["address"], named(&series[0]["spaces"], "nursery")["start"]);
    assert_eq!(series[1]["heap"][2]["forwarded_to"], series[1]["heap"][1]["address"]);
}

#[test]
fn no_step_of_a_collection_shows_a_variable_that_leads_to_no_live_object() {
    for (seed, collector) in seeds().zip(COLLECTORS[1..].iter().cycle()) {
        let words = format!(
            "draw --format json --at gc:{} --gc {collector} --gc-stress {}",
            1 + seed % 8,
            PRESETS[seed as usize % PRESETS.len()]
        );
        let outcome = program("p.tig", generate::tiger(seed)).attempt(&words);
        if outcome.errors.contains("garbage is collected") {
            continue;
        }
        for snapshot in items(&serde_json::from_str(&outcome.output).expect(&outcome.errors)) {
            let in_frames = items(&snapshot["frames"]).iter().flat_map(|frame| items(&frame["variables"]));
            for variable in in_frames
                .chain(items(&snapshot["globals"]))
                .filter(|variable| !variable["points_to"].is_null())
            {
                let block =
                    items(&snapshot["heap"]).iter().find(|block| block["address"] == variable["points_to"]);
                assert!(
                    block.is_some_and(|block| block["state"] == "live"),
                    "seed {seed} {words}: {variable}"
                );
            }
        }
    }
}

#[test]
fn a_collection_that_never_comes_says_how_many_there_were() {
    let errors = collected().errors("draw --at gc:4 --gc-stress", 1);
    assert!(errors.contains("garbage is collected 3 times before the program ends"), "{errors}");
}

#[test]
fn a_string_tells_the_line_that_made_it() {
    let source = "let var a := concat(\"ab\", \"cd\")\nvar b := substring(a, 1, 2) in\nprint(b) end";
    assert_eq!(
        columns(&program("p.tig", source).snapshot("3")["heap"], &["state", "type", "line"]),
        "garbage string 1, live string 2"
    );
}

#[test]
fn counts_hold_where_a_variable_takes_the_home_of_an_inner_one() {
    let source = r#"let type node = {value: int, text: string}
          var plain := let var inner := node {value = 1, text = concat("a", "b")} in inner.text end
          var number := let var captured := node {value = 2, text = plain} function get(): int = captured.value
                        in get() + 1 end
          var last := node {value = number, text = plain}
        in print(last.text); printi(last.value) end"#;
    for preset in PRESETS {
        assert_eq!(
            program("p.tig", source).output(&format!("run --gc refcount --gc-stress {preset}")),
            "ab3"
        );
    }
}

#[test]
fn a_variable_that_escapes_is_dead_once_no_call_can_read_it() {
    let source = "let type t = array of int
          var global := t[10000] of 1
          function inner(): int = global[0]
          function outer(given: t): int =
            let function first(): int = given[0] + inner() var sum := first() var own := t[10000] of sum
            in own[0] end
          var result := outer(t[10000] of 2)
          var a := t[10000] of result var b := t[10000] of 4
        in printi(a[0] + b[0]) end";
    let program = program("p.tig", source);
    // There is room for two of the arrays at once.
    for flags in reclaiming() {
        let bytes = if flags.contains("copying") { 200_000 } else { 100_000 };
        assert_eq!(program.output(&format!("run --heap-size {bytes} {flags}")), "7");
    }
    assert_eq!(named(&program.snapshot("6")["frames"][0]["variables"], "given")["value"], "dead");
    assert!(named(&program.snapshot("6")["globals"], "global")["points_to"].is_u64());
    assert_eq!(named(&program.snapshot("8")["globals"], "global")["value"], "dead");
}
