//! Each policy puts a block where its definition says, in programs and on paper.

use serde_json::Value;

use crate::programs::{failure, sources};
use crate::support::{ENGINES, columns, example, finish, items, named, program, project, uplevel};

pub(crate) const POLICIES: [&str; 6] =
    ["first-fit", "next-fit", "best-fit", "worst-fit", "buddy", "size-class"];

fn everywhere() -> impl Iterator<Item = String> {
    POLICIES.into_iter().flat_map(|policy| ENGINES.map(|engine| format!("--heap {policy} {engine}")))
}

#[test]
fn programs_that_allocate_print_the_same_under_every_policy() {
    let folders = ["c", "pascal"].map(|name| project().join("crates/uplevel/tests/programs").join(name));
    let mut programs: Vec<_> = folders.iter().flat_map(|folder| sources(folder)).collect();
    programs.retain(|source| {
        let text = String::from_utf8_lossy(&std::fs::read(source).unwrap()).to_lowercase();
        ["alloc(", "new(", "setlength(", "getmem("].iter().any(|call| text.contains(call))
    });
    assert!(!programs.is_empty());
    let failures: Vec<String> =
        programs.iter().flat_map(|source| everywhere().filter_map(|flags| failure(source, &flags))).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_request_lies_in_the_hole_that_its_policy_picks() {
    // Under `dragon` the heap grows down, so there a block takes the high end of its hole.
    for (preset, unit_bytes, from_high_end) in [("x86-64", 1, false), ("dragon", 8, true)] {
        for (flags, owner, bytes) in [
            ("", "medium", 320),
            ("--heap first-fit", "medium", 320),
            ("--heap best-fit", "small", 160),
            ("--heap worst-fit", "large", 640),
        ] {
            let snapshot = example("holes.c").snapshot(&format!("12 --org {preset} {flags}"));
            let pointer =
                |name| named(&snapshot["frames"][0]["variables"], name)["points_to"].as_u64().unwrap();
            let offset = if from_high_end { (bytes - 128) / unit_bytes } else { 0 };
            assert_eq!(pointer("request"), pointer(owner) + offset, "{preset} {flags}");
        }
    }
}

#[test]
fn a_picture_has_the_blocks_the_holes_and_the_free_list() {
    let snapshot = example("holes.c").snapshot("11");
    assert_eq!(
        columns(&snapshot["heap"], &["state", "line"]),
        "free null, live 5, free null, live 6, free null, live 7"
    );
    let holes = items(&snapshot["heap"]).iter().filter(|block| block["state"] == "free");
    assert!(holes.map(|hole| &hole["address"]).eq(items(&snapshot["free_lists"][0]["holes"])));
    assert_eq!(columns(&example("holes.c").snapshot("16")["heap"], &["state"]), "free");
}

#[test]
fn a_comparison_counts_searches_and_fragmentation() {
    let rows: Value = serde_json::from_str(&example("holes.c").output("compare --vary heap --json")).unwrap();
    assert_eq!(columns(&rows, &["choice"]), POLICIES.join(", "));
    let count = |row: usize, key: &str| rows[row]["counts"][key].as_u64().unwrap();
    for row in 0..POLICIES.len() {
        let parts =
            ["live_heap", "internal_fragmentation", "external_fragmentation"].map(|key| count(row, key));
        assert_eq!((parts[0], parts.iter().sum()), (320 + 640 + 160 + 3 * 32, count(row, "peak_heap")));
    }
    assert_eq!([0, 2, 3].map(|row| count(row, "longest_search")), [1, 3, 3]);
    assert_eq!(count(4, "internal_fragmentation"), (512 - 320) + (1024 - 640) + (256 - 160) + 3 * (64 - 32));
}

#[test]
fn malloc_gives_null_when_the_heap_is_full_and_room_again_once_it_is_coalesced() {
    let source = r#"#include <errno.h>
        #include <stdio.h>
        #include <stdlib.h>
        int main(void) {
            void *blocks[100];
            int count = 0;
            while ((blocks[count] = malloc(56))) count++;
            printf("%d %d", count, errno == ENOMEM);
            for (int i = 0; i < count; i += 2) free(blocks[i]);
            printf(" %d", malloc(100) == NULL && realloc(blocks[count - 1], 100) == NULL);
            for (int i = 1; i < count; i += 2) free(blocks[i]);
            printf(" %d", malloc(4088) != NULL);
        }"#;
    for flags in everywhere() {
        assert_eq!(
            program("p.c", source).output(&format!("run --heap-size 4K {flags}")),
            "64 1 1 1",
            "{flags}"
        );
    }
}

#[test]
fn exhaustion_says_how_much_is_free_and_in_how_many_pieces() {
    let source = "program p; type small = array [1..56] of char; large = array [1..100] of char;
        var all: array [1..16] of ^small; big: ^large; i: integer;
        begin for i := 1 to 16 do new(all[i]); for i := 1 to 8 do dispose(all[2 * i]);
        new(big) end.";
    for flags in everywhere() {
        let preset = if flags.ends_with("machine") { "--org x86-64" } else { "" };
        let errors = program("p.pas", source).errors(&format!("run --heap-size 1024 {flags} {preset}"), 70);
        let message =
            "runtime error: the heap is exhausted: 100 bytes were asked for, and 512 are free, in 8 pieces";
        assert!(errors.starts_with(message) && errors.contains("p.pas:4"), "{flags}: {errors}");
    }
}

#[test]
fn a_second_free_is_a_fault() {
    let source = "#include <stdlib.h>\nint main(void) { char *a = malloc(8), *b = malloc(8), *c = malloc(8);
        free(a); free(b);\nfree(b); return c == 0; }";
    for flags in everywhere() {
        let errors = program("p.c", source).errors(&format!("run {flags}"), 70);
        assert!(errors.contains("already freed") && errors.contains("p.c:4"), "{flags}: {errors}");
    }
}

#[test]
fn the_stack_and_the_heap_meet() {
    let small = format!("--org {}", project().join("examples/small.toml").display());
    let growing_heap = program("p.pas", "program p; var q: ^integer; begin while true do new(q) end.");
    assert!(
        growing_heap
            .errors(&format!("run {small}"), 70)
            .contains("the heap is exhausted, having met the stack")
    );
    assert!(growing_heap.snapshot(&format!("error {small}"))["gap"].as_u64().unwrap() < 8);

    let source = "program p; var q: ^integer; procedure deeper; begin deeper end; begin new(q); deeper end.";
    let errors = program("p.pas", source).errors(&format!("run {small}"), 70);
    assert!(errors.contains("the stack is exhausted, having met the heap"), "{errors}");
}

#[test]
fn an_organisation_file_chooses_a_policy_and_a_collector_unless_a_flag_does() {
    let file = "[strategy]\nheap = 'buddy'\ngc = 'refcount'\n[frame]\nparts = ['arguments', 'frame-pointer', 'return-address', 'locals']";
    for (name, at, expected) in [
        ("garbage.tig", "13", r#""buddy" "refcount""#),
        ("garbage.tig", "13 --gc copying", r#"null "copying""#),
        ("holes.c", "12", r#""buddy" null"#),
        ("holes.c", "12 --heap next-fit", r#""next-fit" null"#),
    ] {
        let program = example(name);
        std::fs::write(program.folder.path().join("own.toml"), file).unwrap();
        let snapshot = program.snapshot(&format!("{at} --org own.toml"));
        assert_eq!(format!("{} {}", snapshot["heap_policy"], snapshot["collector"]), expected);
    }
}

fn on_paper(words: &str) -> crate::support::Outcome {
    finish(uplevel(&project()).arg("heap").args(words.split_whitespace()), b"")
}

/// The sizes of the holes after each request, under one policy.
fn holes_after(words: &str) -> Vec<String> {
    let answers: Value = serde_json::from_str(&on_paper(&format!("--json {words}")).output).unwrap();
    items(&answers[0]["steps"]).iter().map(|step| columns(&step["holes"], &["size"])).collect()
}

#[test]
fn the_four_fits_on_paper() {
    for (policy, holes) in [
        ("first-fit", "100, 176, 200, 300, 183"),
        ("next-fit", "100, 288, 200, 300, 71"),
        ("best-fit", "100, 83, 88, 88, 174"),
        ("worst-fit", "100, 83, 200, 300, 276"),
    ] {
        let words = format!("--holes 100K,500K,200K,300K,600K 212K,417K,112K,426K --heap {policy}");
        assert_eq!(holes_after(&words)[3], holes);
    }
    let wrapping = holes_after("--holes 30,10,40 20 35 10 10 --heap next-fit");
    assert_eq!(wrapping, ["10, 10, 40", "10, 10, 5", "10, 5", "5"]);
}

#[test]
fn a_question_may_ask_for_the_high_end_and_a_smallest_hole() {
    let question = "--holes 80,30,60,50,70,20,40 32 64 48 16 --high-end --smallest-hole 8 --heap";
    assert_eq!(holes_after(&format!("{question} first-fit"))[3], "14, 60, 50, 20, 40");
    assert_eq!(holes_after(&format!("{question} best-fit"))[3], "80, 30, 60, 8");
    assert!(on_paper(&format!("{question} first-fit")).output.contains("1=32     32@48"));
}

#[test]
fn buddies_split_and_join_on_paper() {
    let steps = holes_after(
        "--holes 1M A=100K B=240K C=64K D=256K free:B free:A E=75K free:C free:E free:D --heap buddy",
    );
    assert_eq!(
        steps.join("; "),
        "128, 256, 512; 128, 512; 64, 512; 64, 256; 64, 256, 256; 128, 64, 256, 256; 64, 256, 256; \
         128, 256, 256; 512, 256; 1024"
    );
}

#[test]
fn holes_with_addresses_join_where_they_touch() {
    assert_eq!(holes_after("--holes 10@50,20@0,30@20,5@70 a=60 free:a --heap first-fit"), ["5", "60, 5"]);
}

#[test]
fn a_wrong_question_is_a_usage_error() {
    for (words, message) in [
        ("--holes 10,x 5", "`x` is not a number"),
        ("--holes 10 0", "a size is at least 1"),
        ("--holes 10@0,5 1", "give every hole an address"),
        ("--holes 10@0,5@9 1", "the hole at 9 overlaps"),
        ("--holes 10 5 free:2", "in request 2, `2` is freed, but no earlier"),
        ("--holes 10 a=5 free:a free:a", "`a` is freed a second time"),
        ("--holes 10 a=5 a=1", "`a` already names a block"),
        ("--holes 18446744073709551615,7 1", "too large"),
        ("--holes 9G 1", "too large"),
    ] {
        let outcome = on_paper(words);
        assert!(outcome.status == 2 && outcome.errors.contains(message), "{words}: {}", outcome.errors);
    }
}
