//! What students and teachers get wrong first, and the words that put them right.

use std::fs;

use crate::support::{ENGINES, assert_has, example, program};

#[test]
fn a_habit_from_another_language_is_named() {
    let pascal = |body: &str| {
        format!("var x, y: integer; p: ^integer;\nfunction f: integer; begin {body} end;\nbegin end.")
    };
    let slips = [
        ("p.pas", pascal("return x + 1"), 1, "Pascal has no `return`"),
        ("p.pas", pascal("return(x)"), 1, "Pascal has no `return`"),
        ("p.pas", pascal("if x > 0 and x < 5 then"), 1, "need parentheses"),
        ("p.pas", pascal("if x = 1 OR y = 2 then"), 1, "need parentheses"),
        ("p.pas", pascal("p->next := nil"), 1, "`p^.field`"),
        ("p.pas", pascal("x := p->value"), 1, "`p^.field`"),
        ("p.pas", "var a: array[10] of integer; begin end.".into(), 1, "both bounds"),
        ("p.c", "#define N 10;\nint a[N];".into(), 1, "this `;` becomes part of each use"),
        ("p.c", "#define N = 10\nint a[N];".into(), 1, "this `=` becomes part of each use"),
        ("p.tig", "let var x := 3 in x = 4; printi(x) end".into(), 0, "to assign, write `:=`"),
        ("p.tri", "puteol()\0; puteol()".into(), 0, "what follows is not read"),
        ("p.tri", "! to do".into(), 0, "the program is empty"),
    ];
    for (name, source, status, words) in slips {
        assert_has(&program(name, source).errors("check", status), &[words]);
    }
}

#[test]
fn indentation_tells_which_block_is_not_closed() {
    let sources = [
        (
            "p.pas",
            "var i: integer;\nbegin\n  for i := 1 to 3 do begin\n    if i > 1 then begin\n      writeln(i);\n  end\nend.",
        ),
        ("p.c", "int main(void) {\n  for (;;) {\n    if (1) {\n    } else {\n      break;\n  }\n}"),
    ];
    for (name, source) in sources {
        let verdict: serde_json::Value =
            serde_json::from_str(&program(name, source).attempt("check --json").output).unwrap();
        let culprit = verdict["diagnostics"][0]["related"].as_array().unwrap().last().unwrap();
        assert_eq!(culprit["line"], 4, "{verdict}");
    }
}

#[test]
fn a_smashed_stack_is_not_laid_to_a_line_that_is_innocent() {
    for value in ["0", "-1", "0x41414141"] {
        let source = format!(
            "#include <stdio.h>\nvoid f(int n) {{ volatile int a[5];\nfor (int i = 0; i < n; i++) a[i] = {value}; }}\nint main(int c, char **v) {{ f(30 + c); }}"
        );
        let errors = program("p.c", source).errors("run", 70);
        assert!(!errors.contains("p.c:1:") && !errors.contains("NULL"), "{errors}");
        assert_has(&errors, &["--memcheck"]);
    }
}

#[test]
fn a_write_to_a_literal_is_named() {
    for engine in ENGINES {
        let errors = program("p.c", "int main(void) { char *s = \"abc\";\ns[0] = 'x'; }")
            .errors(&format!("run {engine}"), 70);
        assert_has(&errors, &["string literal", "p.c:2:"]);
    }
}

#[test]
fn errors_that_are_left_out_are_counted() {
    let source =
        format!("int main(void) {{ {} }}", (0..300).map(|at| format!("x{at} = 1;\n")).collect::<String>());
    assert_has(&program("p.c", &source).errors("check", 1), &["100 more messages"]);
    assert_has(&program("p.c", &source).attempt("check --json").output, &["\"diagnostics_left_out\":100"]);
}

#[test]
fn a_wrong_command_is_put_right() {
    let factorial = example("factorial.c");
    for name in ["input.txt", "other.pas", "mine.toml"] {
        fs::write(factorial.folder.path().join(name), "[frame]\nparts = 1").unwrap();
    }
    let slips = [
        ("run input.txt", 2, "its input after `<`"),
        ("run 5", 2, "after `--`"),
        ("run other.pas", 2, "one program at a time"),
        ("run --org mine", 2, "did you mean `mine.toml`"),
        ("run --json --org mine.toml", 2, "\"file\":\"mine.toml\",\"line\":2"),
        ("run --max-steps 10M", 2, "in digits"),
        ("run --max-steps 1_000 --max-memory 64MiB", 0, ""),
        ("draw --at end -o picture.sgv", 2, "cannot write .sgv"),
        ("draw --at end -o other.pas", 2, "remove it first"),
        ("view -o picture.svg", 2, "the page is HTML"),
        ("draw --at 5 --show heap", 0, "hold nothing"),
        ("draw --at gc:1", 1, "that a collector looks after"),
    ];
    for (command, status, words) in slips {
        assert_has(&factorial.errors(command, status), &[words]);
    }
    assert_eq!(
        factorial.output("draw --at end --json -o -"),
        factorial.output("draw --at end --format json")
    );
    let writer = program("p.pas", "var t: text; begin assign(t, 'data.txt'); rewrite(t) end.");
    assert_has(&writer.errors("run --no-files", 70), &["(see `--no-files`)"]);
}
