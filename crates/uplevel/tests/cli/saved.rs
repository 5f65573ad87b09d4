//! Files as people save them, and text as they paste it.

use std::fs;

use crate::support::{ENGINES, assert_has, example, program};

/// Each prints 1, and fails on its line 4. `NOTE` stands in a comment.
const PROGRAMS: [(&str, &str); 5] = [
    ("tri", "! NOTE\nlet var a: Integer in begin\n  a := 1; putint(a);\n  putint(a / (a - 1))\nend\n"),
    ("tig", "/* NOTE */\nlet var a := 1 in\n  printi(a);\n  printi(a / (a - 1))\nend\n"),
    ("pas", "{ NOTE }\nvar a: integer; begin\n  a := 1; write(a);\n  write(a div (a - 1))\nend.\n"),
    (
        "c",
        "#include <stdio.h> // NOTE\nint main(void) { int a = 1; \\\n  printf(\"%d\", a);\n  return a / (a - 1);\n}\n",
    ),
    ("dis", "; NOTE\n  LOADL 1\n  CALL putint\n  JUMP 99\n  HALT\n"),
];
const ORGANISATION: &str = "# NOTE\n[frame]\n  parts = [\"frame-pointer\", \"arguments\", \"return-address\", \"dynamic-link\", \"static-link\", \"locals\"]\n";
/// 你好，世界。这是一个程序
const GBK: &[u8] =
    b"\xc4\xe3\xba\xc3\xa3\xac\xca\xc0\xbd\xe7\xa1\xa3\xd5\xe2\xca\xc7\xd2\xbb\xb8\xf6\xb3\xcc\xd0\xf2";

fn ways_to_save(template: &str) -> Vec<(&'static str, Vec<u8>)> {
    let text = template.replace("NOTE", "função naïve");
    let (before, after) = template.split_once("NOTE").unwrap();
    let dos = text.replace('\n', "\r\n");
    let utf16 = |order: fn(u16) -> [u8; 2]| format!("\u{feff}{dos}").encode_utf16().flat_map(order).collect();
    vec![
        ("CR LF", dos.clone().into()),
        ("CR", text.replace('\n', "\r").into()),
        ("a byte-order mark", format!("\u{feff}{text}").into()),
        ("UTF-16LE", utf16(u16::to_le_bytes)),
        ("UTF-16BE", utf16(u16::to_be_bytes)),
        ("Latin-1", text.chars().map(|character| character as u8).collect()),
        ("GBK", [before.as_bytes(), GBK, after.as_bytes()].concat()),
        ("tabs", text.replace("  ", "\t").into()),
        ("no last line end", text.trim_end().into()),
        ("Ctrl-Z", format!("{dos}\x1a").into()),
        ("Ctrl-Z in the last line", format!("{}\x1a\x1a\r\n", dos.trim_end()).into()),
    ]
}

/// The status, the output, and the message with its line.
fn result(name: &str, bytes: &[u8], flags: &str) -> (i32, String, String) {
    let outcome = program(name, bytes).attempt(&format!("run {flags}"));
    let (message, place) = outcome.errors.split_once(&format!("--> {name}:")).expect(&outcome.errors);
    (outcome.status, outcome.output, format!("{message}{}", place.split(':').next().unwrap()))
}

#[test]
fn a_program_gives_the_same_however_it_was_saved() {
    for (extension, template) in PROGRAMS {
        for engine in if extension == "dis" { &[""][..] } else { &ENGINES } {
            let name = format!("p.{extension}");
            let clean = result(&name, template.as_bytes(), engine);
            assert!(clean.0 == 70 && clean.1 == "1" && clean.2.ends_with('4'), "{name}: {clean:?}");
            for (way, bytes) in ways_to_save(template) {
                assert_eq!(result(&name, &bytes, engine), clean, "{name} with {way}");
            }
            let name = format!("Exercício 1 作业.{}", extension.to_uppercase());
            assert_eq!(result(&name, template.as_bytes(), engine), clean, "{name}");
        }
    }
}

#[test]
fn an_organisation_gives_the_same_however_it_was_saved() {
    let nesting = example("nesting.tri");
    let routines = |name: &str, bytes: &[u8]| {
        fs::write(nesting.folder.path().join(name), bytes).unwrap();
        let outcome = crate::support::finish(nesting.command("layout --json --org").arg(name), b"");
        serde_json::from_str::<serde_json::Value>(&outcome.output).expect(&outcome.errors)["routines"].take()
    };
    let clean = routines("mine.toml", ORGANISATION.as_bytes());
    assert!(clean.is_array() && clean != nesting.layout("")["routines"]);
    for (way, bytes) in ways_to_save(ORGANISATION) {
        assert_eq!(routines("mine.toml", &bytes), clean, "{way}");
    }
    assert_eq!(routines("Questão 1.TOML", ORGANISATION.as_bytes()), clean);
}

#[test]
fn a_pasted_character_works_or_is_named() {
    let pasted = [
        '\u{a0}', '\u{3000}', '\u{200b}', '\u{ad}', '\u{feff}', '\u{2028}', '；', '（', '。', '“', '’', '–',
        '≤', '←', '×',
    ];
    for (extension, template) in PROGRAMS {
        for character in pasted {
            let source = template.replacen("\n  ", &format!("\n  {character} "), 1);
            let outcome = program(&format!("p.{extension}"), &source).attempt("run");
            let is_named =
                outcome.status == 1 && outcome.errors.contains(&format!("U+{:04X}", u32::from(character)));
            assert!(is_named || outcome.output == "1", "{source}{}", outcome.errors);
        }
    }
}

#[test]
fn a_pasted_quote_that_should_close_a_literal_is_named() {
    let programs = [
        ("p.tri", "put('a’)", "U+2019"),
        ("p.tig", "print(\"a，b”)", "U+201D"),
        ("p.pas", "begin write('a，b’) end.", "U+2019"),
        ("p.c", "char *s = \"a，b”;", "U+201D"),
    ];
    for (name, source, code) in programs {
        assert_has(&program(name, source).errors("check", 1), &["typographic quote", code]);
    }
}

#[test]
fn a_pasted_character_in_an_organisation_is_named() {
    let nesting = example("nesting.tri");
    for (plain, pasted) in [('"', '“'), ('-', '‐'), (' ', '\u{a0}'), ('=', '＝'), (',', '，')] {
        let text = ORGANISATION.replace("# NOTE\n", "").replacen(plain, &pasted.to_string(), 1);
        fs::write(nesting.folder.path().join("mine.toml"), text).unwrap();
        let code = format!("U+{:04X}", u32::from(pasted));
        assert_has(&nesting.errors("layout --org mine.toml", 2), &["mine.toml:2:", &code]);
    }
}
