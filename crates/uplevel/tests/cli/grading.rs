//! Limits on a run, files denied, and the verdict as JSON.

use std::fs;

use serde_json::{Value, json};

use crate::support::{ENGINES, Program, assert_has, example, program};

const ENDLESS: [(&str, &str); 4] = [
    ("p.tri", "begin putint(7);\nwhile true do ; end"),
    ("p.tig", "(printi(7);\nwhile 1 do ())"),
    (
        "p.pas",
        "{$mode objfpc} uses sysutils; begin write(7);\nwhile true do try sleep(100000) except end end.",
    ),
    ("p.c", "#include <stdio.h>\nint main(void) { printf(\"7\"); for (;;); }"),
];

fn verdict(program: &Program, flags: &str) -> Value {
    let outcome = program.attempt(&format!("run --json {flags}"));
    let verdict: Value = serde_json::from_str(outcome.errors.lines().last().unwrap()).unwrap();
    assert_eq!(verdict["status"], outcome.status);
    verdict
}

#[test]
fn an_endless_loop_is_ended_on_its_line_after_its_output() {
    for (name, source) in ENDLESS {
        for flags in ["", "--memcheck", "--trace", "--org x86-64"] {
            let outcome = program(name, source).attempt(&format!("run --max-steps 5000 {flags}"));
            assert_eq!((outcome.status, outcome.output.as_str()), (75, "7"), "{name} {flags}");
            assert_has(&outcome.errors, &["given up after 5000 steps", &format!("--> {name}:2:")]);
        }
    }
    assert_has(
        &example("frames.tri").errors("run --max-steps 9 --engine native", 2),
        &["need the model machine"],
    );
}

#[test]
fn a_run_may_take_exactly_the_steps_that_it_is_given() {
    let nesting = example("nesting.tri");
    for engine in ["--engine machine", "--engine tam"] {
        let steps =
            verdict(&nesting, &format!("--stats {engine}"))["counts"]["instructions"].as_u64().unwrap();
        assert_eq!(nesting.output(&format!("run --max-steps {steps} {engine}")), "107\n");
        for fewer in 0..steps {
            assert_eq!(verdict(&nesting, &format!("--max-steps {fewer} {engine}"))["limit"], "steps");
        }
    }
}

#[test]
fn every_way_to_take_memory_is_limited() {
    let hoard =
        "let type list = {rest: list} var all: list := nil in while 1 do all := list {rest = all} end";
    let c = |body: &str| format!("#include <stdio.h>\n#include <stdlib.h>\n{body}");
    let mut greedy = vec![
        ("p.tri", "let proc p() ~ p() in p()".to_owned(), "".to_owned()),
        ("p.tri", "let proc p() ~ p() in p()".to_owned(), "--engine tam".to_owned()),
        (
            "p.pas",
            "{$mode objfpc} uses sysutils; var q: ^longint; begin while true do try new(q) except end end."
                .into(),
            "".into(),
        ),
        (
            "p.pas",
            "program p; var f: file of real; begin rewrite(f); while true do write(f, 1.5) end.".into(),
            "--dialect iso".into(),
        ),
        ("p.c", c("int main(void) { for (;;) malloc(1000); }"), "".into()),
        ("p.c", c("int main(void) { for (;;) malloc(1000); }"), "--org pl0 --heap buddy".into()),
        ("p.c", c("char big[2000000]; int main(void) { return big[0]; }"), "".into()),
        ("p.c", c("int main(int n, char **v) { char big[n * 2000000]; return big[0] = 0; }"), "".into()),
        (
            "p.c",
            c(
                "int main(void) { FILE *f = tmpfile(); fseek(f, 900000000, SEEK_SET); fputc(1, f); fclose(f); }",
            ),
            "".into(),
        ),
    ];
    for gc in ["none", "refcount", "mark-sweep", "mark-compact", "copying", "generational"] {
        greedy.push(("p.tig", hoard.to_owned(), format!("--gc {gc}")));
    }
    for (name, source, flags) in greedy {
        let verdict = verdict(&program(name, &source), &format!("--max-memory 1M {flags}"));
        assert_eq!(
            (&verdict["failure"], &verdict["limit"]),
            (&json!("limit"), &json!("memory")),
            "{source} {flags}"
        );
    }
}

#[test]
fn the_stack_and_the_heap_share_the_limit_and_garbage_does_not_count() {
    let both = "#include <stdlib.h>\nint main(void) { char own[600000]; own[0] = 0; return !malloc(600000) + own[0]; }";
    assert_has(
        &program("p.c", both).errors("run --max-memory 1M", 75),
        &["more than 1048576 bytes of memory"],
    );
    program("p.c", both).output("run --max-memory 2M");
    let churn = "let type row = array of int in for i := 1 to 5000 do (row [100] of i; ()); printi(1) end";
    for gc in ["refcount", "mark-sweep", "mark-compact", "copying", "generational"] {
        assert_eq!(program("p.tig", churn).output(&format!("run --max-memory 64K --gc {gc}")), "1");
    }
    // A heap that was made small on purpose is exhausted as it is without a limit.
    let small = "#include <stdlib.h>\nint main(void) { return malloc(5000) != NULL; }";
    program("p.c", small).output("run --max-memory 1M --heap-size 1K");
}

#[test]
fn output_is_cut_at_the_limit_by_the_write_that_passes_it() {
    let c = |body: &str| format!("#include <stdio.h>\nint main(void) {{ for (;;) {body} }}");
    let talkative = [
        ("p.tri", "\nwhile true do put('x')".to_owned(), "--engine tam"),
        ("p.tig", "\nwhile 1 do print(\"xxx\")".to_owned(), ""),
        (
            "p.pas",
            "{$mode objfpc} uses sysutils; {$I-} begin\nwhile true do try write('xxx') except end end."
                .to_owned(),
            "",
        ),
        ("p.c", c("putchar('x');"), ""),
        ("p.c", c("printf(\"xxx\"), fflush(stdout);"), "--engine machine"),
    ];
    for (name, source, flags) in talkative {
        for most in [0, 10, 100_000] {
            let outcome = program(name, &source).attempt(&format!("run --max-output {most} {flags}"));
            assert_eq!((outcome.status, outcome.output), (75, "x".repeat(most)), "{source}");
            assert_has(&outcome.errors, &["--max-output", &format!("--> {name}:2:")]);
        }
    }
    let errors = program("p.c", c("fputs(\"xxx\", stderr);")).errors("run --max-output 4", 75);
    assert!(errors.starts_with("xxxx\nruntime error"), "{errors}");
    assert_eq!(example("nesting.tri").output("run --max-output 4"), "107\n");
}

#[test]
fn without_files_none_is_read_written_removed_or_renamed() {
    let source = r#"#include <stdio.h>
        int main(void) { printf("%d %d ", !fopen("answers.txt", "r"), !fopen("made.txt", "w"));
                         printf("%d ", rename("answers.txt", "made.txt"));
                         printf("%d %d", remove("answers.txt"), !tmpfile()); }"#;
    let (c, pascal) =
        (program("p.c", source), "program p; var f: text; begin assign(f, 'made.txt'); rewrite(f) end.");
    let beside = |name: &str| c.folder.path().join(name);
    fs::write(beside("answers.txt"), "42").unwrap();
    for engine in ENGINES {
        assert_eq!(c.output(&format!("run --no-files {engine}")), "1 1 -1 -1 0");
        assert!(beside("answers.txt").exists() && !beside("made.txt").exists());
        assert_has(
            &program("p.pas", pascal).errors(&format!("run --no-files {engine}"), 70),
            &["access is denied"],
        );
    }
    assert_has(&c.output("compare --vary frames --no-files --json"), &[r#""output": "1 0 -1 -1 0""#]);
}

#[test]
fn without_files_only_the_programs_own_headers_are_included() {
    let outside = program("other.h", "42");
    let far = outside.folder.path().join("other.h").display().to_string().replace('\\', "/");
    for (included, is_allowed) in [("own.h", true), ("answers.txt", false), (&far, false)] {
        let source = program("p.c", format!("int main(void) {{ return 42 -\n#include \"{included}\"\n; }}"));
        ["own.h", "answers.txt"]
            .iter()
            .for_each(|name| fs::write(source.folder.path().join(name), "42").unwrap());
        source.output("run");
        assert_eq!(source.attempt("run --no-files").status, if is_allowed { 0 } else { 1 }, "{included}");
    }
}

#[test]
fn check_gives_its_diagnostics_as_json() {
    let outcome = program("p.tig", "let var é := 1 in 0 end").attempt("check --json");
    assert_eq!((outcome.status, outcome.errors.as_str()), (1, ""));
    let source = "let var total := 0 in\n  print(\"é\"); totl + 1\nend";
    let verdict: Value =
        serde_json::from_str(&program("p.tig", source).attempt("check --json").output).unwrap();
    let first = &verdict["diagnostics"][0];
    let place =
        ["severity", "file", "line", "column", "end_line", "end_column"].map(|key| first[key].clone());
    assert_eq!(
        (json!(place), &verdict["failure"]),
        (json!(["error", "p.tig", 2, 15, 2, 19]), &json!("refused"))
    );
    assert_eq!(first["help"], json!(["did you mean `total`?"]));
    assert_eq!(
        example("frames.tri").output("check --json"),
        "{\"failure\":null,\"status\":0,\"diagnostics\":[],\"call_chain\":[]}\n"
    );
}

#[test]
fn the_verdict_tells_a_fault_from_the_programs_own_status_and_words() {
    let liar = "#include <stdio.h>\nint main(void) { fputs(\"{\\\"failure\\\":\\\"fault\\\"}\", stderr); return 70; }";
    assert_eq!(verdict(&program("p.c", liar), "")["failure"], Value::Null);
    let fault =
        verdict(&program("p.c", "int half(int n) { return 2 / n; }\nint main(void) { return half(0); }"), "");
    assert_eq!(
        (&fault["failure"], &fault["diagnostics"][0]["severity"]),
        (&json!("fault"), &json!("runtime_error"))
    );
    assert_eq!(fault["call_chain"], json!(["in half at p.c:1", "in main at p.c:2"]));
    let leak = verdict(&program("p.c", "#include <stdlib.h>\nint main(void) { malloc(5); }"), "--memcheck");
    assert_eq!((&leak["failure"], &leak["diagnostics"][0]["line"]), (&Value::Null, &json!(2)));
    assert_eq!(verdict(&program("p.txt", ""), "")["failure"], "wrong_usage");
}
