//! Past a stated limit comes a refusal that names it, under a cap on memory and on the processor's time.

use std::fs;
use std::process::{Command, Stdio};

use crate::support::{Outcome, Program, assert_has, finish, program};

const MAIN: &str = "int main(void) { return 0; }\n";

/// A cap that is passed ends the process by a signal, which fails the test.
fn capped(program: &Program, command: &str) -> Outcome {
    capped_at(1_500_000, program, command)
}

fn capped_at(kibibytes: u32, program: &Program, command: &str) -> Outcome {
    let mut shell = Command::new("sh");
    shell.args([
        "-c",
        &format!("ulimit -v {kibibytes}; ulimit -t 20; exec \"$@\""),
        "sh",
        env!("CARGO_BIN_EXE_uplevel"),
    ]);
    shell.args(command.split(' ')).arg(&program.name).current_dir(program.folder.path());
    finish(shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()), b"")
}

#[track_caller]
fn assert_refused(program: &Program, words: &str) {
    let outcome = capped(program, "run");
    assert_eq!(outcome.status, 1, "{:.500}", outcome.errors);
    assert_has(&outcome.errors, &[words, &format!("--> {}:", program.name)]);
}

fn doubling(first: &str, next: impl Fn(usize, usize) -> String, count: usize) -> String {
    first.to_owned() + &(0..count).map(|at| next(at + 1, at)).collect::<String>()
}

#[test]
fn a_source_that_is_too_large() {
    for name in ["p.tri", "p.tig", "p.pas", "p.c", "p.tam"] {
        let large = program(name, "");
        fs::File::create(large.folder.path().join(name)).unwrap().set_len(1 << 32).unwrap();
        let outcome = capped(&large, "run");
        assert_eq!(outcome.status, 2);
        assert_has(&outcome.errors, &[name, "16 MiB"]);
    }
    assert_refused(&program("p.c", format!("#include \"/dev/zero\"\n{MAIN}")), "16 MiB");
}

#[test]
fn nesting_that_is_too_deep() {
    let forms = [
        ("p.tri", "putint(", ")", ["begin ", "puteol()", " end"]),
        ("p.tig", "printi(", ")", ["let in ", "()", " end"]),
        ("p.pas", "var a: integer; begin a := ", " end.", ["begin ", "", " end"]),
        ("p.c", "int main(void) { return ", "; }", ["struct { ", "int a;", " } b;"]),
    ];
    for (name, before, after, [open, inside, close]) in forms {
        let nested =
            |open: &str, inside: &str, close: &str| open.repeat(200_000) + inside + &close.repeat(200_000);
        let expressions = [nested("(", "1", ")"), nested("", "1", " + 1")];
        let sources = expressions.iter().map(|expression| format!("{before}{expression}{after}"));
        for source in sources.chain([nested(open, inside, close)]) {
            assert_refused(&program(name, source), "10000 levels");
        }
    }
}

#[test]
fn macros_that_grow_too_far() {
    let sources = [
        doubling("#define M0 1,\n", |new, old| format!("#define M{new} M{old} M{old}\n"), 40)
            + "int a[] = {M40};",
        format!("#define D(x) x x\n{};{}", "D(".repeat(40), ")".repeat(40)),
        format!("#define C(x) x##x\n#define D(x) C(x)\nint {}a{};", "D(".repeat(40), ")".repeat(40)),
        format!("#define C(x) #x\n#define D(x) C(x)\nchar *s = {}a{};", "D(".repeat(40), ")".repeat(40)),
    ];
    for source in sources {
        assert_refused(&program("p.c", source + MAIN), "4194304 tokens");
    }
}

#[test]
fn headers_that_are_included_too_deeply_or_too_often() {
    assert_refused(&program("p.c", "#include \"p.c\"\n"), "200 levels");
    let repeated = "#include <assert.h>\n".repeat(500_000);
    assert_refused(&program("p.c", repeated + MAIN), "4194304 tokens");
}

#[test]
fn an_object_that_is_too_large() {
    let records = doubling(
        "type t0 ~ Integer;",
        |new, old| format!("type t{new} ~ record a: t{old}, b: t{old} end;"),
        70,
    );
    let sources = [
        ("p.c", format!("int a[300000000]; {MAIN}")),
        ("p.c", "int main(void) { char a[1L << 40]; return a[0] = 0; }".to_owned()),
        ("p.pas", "var a: array [1..2000000000] of int64; begin a[1] := 1 end.".to_owned()),
        ("p.tri", format!("let {records} var v: t70 in v := v")),
    ];
    for (name, source) in sources {
        assert_refused(&program(name, source), "1024 MiB");
    }
}

#[test]
fn many_errors_in_a_huge_line_or_far_from_their_declaration_are_shown() {
    let in_one_line = format!("begin {}{} end.", " ".repeat(15 << 20), "x := 1;".repeat(300));
    assert_refused(&program("p.pas", in_one_line), "not declared");
    let far =
        format!("let function p(a: int) = () in {}{}() end", "\n".repeat(15 << 20), "p(1, 2);\n".repeat(300));
    assert_refused(&program("p.tig", far), "100 more messages");
}

#[test]
fn too_few_addresses_give_an_error_that_names_the_cap() {
    for (kibibytes, command) in [(200_000, "run"), (600_000, "run --stats")] {
        let outcome = capped_at(kibibytes, &program("p.c", MAIN), command);
        assert_eq!(outcome.status, 74);
        assert_has(&outcome.errors, &["ulimit -v"]);
    }
}

#[test]
fn a_huge_name_is_shown_or_refused() {
    let name = "n".repeat(70_000);
    let named = program(
        "p.c",
        format!(
            "int {name}g; int {name}(int {name}p) {{ return 0; }} int main(void) {{ return {name}(1); }}"
        ),
    );
    for command in
        ["layout", "draw --at deepest", "draw --figure tree", "compare --vary pass", "build --emit machine"]
    {
        assert_eq!(capped_at(4_000_000, &named, command).status, 0, "{command}");
    }
    let mut exercise = crate::support::uplevel(named.folder.path());
    assert_has(
        &finish(exercise.args(["heap", "--holes", "9", &format!("{name}=5")]), b"").errors,
        &["at most 64"],
    );
}
