//! Figures and tables, as `draw` and `layout` write them.

use std::fs;

use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use crate::support::{Program, columns, example, items, program};

/// Some attributes of each element that has the first, or its text for an empty name.
fn attributes(svg: &str, names: &[&str]) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let line = |node: roxmltree::Node| {
        let values =
            names.iter().map(|&name| if name.is_empty() { node.text() } else { node.attribute(name) });
        Some(values.collect::<Option<Vec<_>>>()?.join(" "))
    };
    let mut lines: Vec<String> =
        document.descendants().filter(|node| node.is_element()).filter_map(line).collect();
    lines.dedup();
    lines
}

/// One column of the Markdown tables.
fn column(markdown: &str, at: usize) -> String {
    let rows = markdown.lines().filter(|line| line.starts_with('|')).skip(2);
    rows.map(|row| row.split('|').nth(at + 1).unwrap().trim()).collect::<Vec<_>>().join(",")
}

fn history(program: &Program, flags: &str) -> Value {
    serde_json::from_str(&program.output(&format!("draw --figure lifetimes --format json {flags}"))).unwrap()
}

#[test]
fn links_are_arrows_between_the_cells_of_the_books_figure() {
    let svg = example("nesting.tri").output("draw --at 19 --format svg");
    let mut arrows = attributes(&svg, &["data-arrow", "data-key", "data-to"]);
    arrows.sort();
    let expected = "dynamic-link cell:10 cell:4; dynamic-link cell:17 cell:9; dynamic-link cell:23 cell:16; \
        dynamic-link cell:5 cell:0; static-link cell:16 cell:4; static-link cell:22 cell:16; \
        static-link cell:4 cell:0; static-link cell:9 cell:4";
    assert_eq!(arrows.join("; "), expected);
}

/// The figures are those of a worked exercise for Chen's book.
#[test]
fn the_table_of_addresses_has_links_as_numbers() {
    let source = "program m; var x, y: integer;
        procedure a(p: integer); var l: integer;
          procedure b; var k: integer; begin k := 9;
            writeln(k) end;
        begin l := 8; b end;
        begin x := 5; y := 6; a(7) end.";
    let chen = program("m.pas", source);
    let table = chen.output("draw --org chen-links --at 4 --format markdown --labels zh");
    let contents: Vec<&str> =
        vec!["0", "无", "0", "5", "6", "0", "代码", "0", "1", "7", "8", "5", "代码", "5", "0", "9"];
    let shown = column(&table, 3);
    assert_eq!(
        shown.split(',').map(|cell| cell.split(' ').next().unwrap()).take(16).collect::<Vec<_>>(),
        contents
    );
    assert!(column(&table, 1).contains("动态链,返回地址,静态链,形参个数,形式单元,局部变量"), "{table}");
    assert!(
        chen.output("draw --org chen-links --at 4 --format latex").contains("\n13 & static\\ link &  & 5 & ")
    );
}

#[test]
fn a_question_leaves_out_what_its_key_shows() {
    let nesting = example("nesting.tri");
    let table = |flags: &str| nesting.output(&format!("draw --at 19 --format markdown {flags}"));
    assert!(column(&table(""), 3).starts_with("100,true,false,true,0,0,code"));
    assert!(column(&table("--blank links"), 3).starts_with("100,true,false,true,,,code"));
    assert!(column(&table("--blank values"), 3).starts_with(",,,,0,0,code"));
    assert_eq!(column(&table("--blank addresses"), 0), ",".repeat(26));

    let svg = nesting.output("draw --at 19 --format svg --blank links,addresses");
    assert!(!svg.contains("data-arrow") && !svg.contains("cell:") && !svg.contains("L1→"));
    assert!(!attributes(&svg, &["x", ""]).iter().any(|text| text.ends_with(" 16")));
    let frames = example("factorial.c").output("draw --at deepest --blank values");
    assert!(frames.contains("factorial( )") && !frames.contains("factorial(2)"), "{frames}");
}

#[test]
fn wide_labels_keep_the_columns_straight() {
    let text = example("nesting.tri").output("draw --at 19 --labels zh --show stack");
    let widths: Vec<usize> = text
        .lines()
        .filter(|line| line.starts_with('│'))
        .map(|row| row.split('│').take(5).map(str::width).sum())
        .collect();
    assert!(widths.len() == 27 && widths.iter().all(|&width| width == widths[0]), "{text}");
}

#[test]
fn no_english_is_left_in_a_chinese_picture() {
    let mut pictures = String::new();
    for flags in [
        "",
        "--org chen-display",
        "--org appel --links display",
        "--org x86-64 --saves caller",
        "--links lift",
    ] {
        for at in ["calls", "sequence:R", "deepest", "end", "return:Q", "19", "step:50"] {
            pictures += &example("nesting.tri").output(&format!("draw --labels zh --at {at} {flags}"));
        }
    }
    pictures += &example("nesting.tri").output("draw --labels zh --engine tam --at sequence:R");
    for collector in ["refcount", "mark-sweep", "mark-compact", "copying", "generational"] {
        pictures += &example("collect.tig")
            .output(&format!("draw --labels zh --gc {collector} --gc-stress --at gc:1"));
    }
    let words =
        ["the", "is", "line", "link", "frame", "step", "about", "cells", "bytes", "space", "main", "size"];
    let own_lines = pictures.lines().filter(|line| !line.starts_with("    ") || line.contains('│'));
    for line in own_lines {
        assert!(!line.split(|c: char| !c.is_ascii_alphabetic()).any(|word| words.contains(&word)), "{line}");
    }
}

#[test]
fn a_programs_text_stays_text() {
    let nasty = r"</text><script>&\input{x}%$|*b*[a](b)";
    let source =
        format!("program p; var s_1: string; begin s_1 := '{nasty}'; writeln(s_1, #27'[2J');\n writeln end.");
    let program = program("a<b>&_.pas", source);
    let svg = program.output("draw --at 2 --format svg");
    assert!(attributes(&svg, &[""]).iter().any(|text| text.contains(nasty)) && !svg.contains("<script"));
    for format in ["tikz", "latex"] {
        let tex = program.output(&format!("draw --at 2 --format {format}"));
        assert!(
            tex.contains(r"{\char92}input{\char123}x{\char125}{\char37}{\char36}")
                && !tex.contains(r"\input")
        );
    }
    let markdown = program.output("draw --at 2 --format markdown");
    assert!(
        markdown.contains(r"\</text\>\<script\>\&\\input{x}%\$\|\*b\*\[a\](b)") && !markdown.contains('\x1b')
    );
}

#[test]
fn cells_are_marked_when_they_have_changed() {
    let program = program("p.c", "int a = 1, b = 2;\nint main(void) {\n b = 7;\n return 0;\n}");
    let marked = |flags: &str| {
        let svg = program.output(&format!("draw --format svg {flags}"));
        attributes(&svg, &["class"]).iter().filter(|class| class.contains("stroke-changed")).count()
    };
    assert_eq!(
        [marked("--at 4"), marked("--at 4 --since 3"), marked("--at 3 --at 4"), marked("--at 4 --at 4")],
        [0, 1, 1, 0]
    );
}

#[test]
fn a_value_inside_a_cell_shows_its_byte() {
    let source = "struct { char a, b; int n; } s = {1, 2, 3}; void *p = &s.b;\nint main(void) { return 0; }";
    let program = program("p.c", source);
    let table = program.output("draw --org dragon --at main --show static --format markdown");
    assert_eq!((column(&table, 0), column(&table, 3)), ("0,0+1,0+4,1".into(), "1,2,3,→ 0+1".into()));
    let svg = program.output("draw --org dragon --at main --show static,pointers --format svg");
    assert_eq!(attributes(&svg, &["data-key", "data-to"]), ["cell:1 cell:0+1"]);
}

#[test]
fn the_tree_has_arguments_and_results() {
    let tree = example("fib.pas").output("draw --figure tree");
    let calls: Vec<&str> = tree.lines().filter_map(|line| Some(line.split_once("fib(")?.1)).collect();
    assert_eq!(calls.join(" "), "4) = 3 3) = 2 2) = 1 1) = 1 0) = 0 1) = 1 2) = 1 1) = 1 0) = 0");
    assert!(tree.ends_with("9 calls; greatest depth 4\n"));
}

#[test]
fn a_large_tree_accounts_for_every_call() {
    let source = "int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\nint main(void) { return fib(20) != 6765; }";
    let tree = program("p.c", source).output("draw --figure tree");
    let folded = tree
        .lines()
        .filter_map(|line| line.split_once(" more call")?.0.rsplit(' ').next()?.parse::<usize>().ok());
    // There are 2 fib(21) - 1 calls of fib.
    assert_eq!(folded.sum::<usize>() + tree.matches("fib(").count(), 2 * 10_946 - 1);
    assert!(tree.contains("fib(20) = 6765") && tree.lines().count() < 100);
}

#[test]
fn a_long_list_keeps_its_head_whichever_way_the_heap_grows() {
    let source = "program p; type link = ^item; item = record n: integer; next: link end;
        var head, at: link; i: integer;
        begin new(head); head^.n := 1000; at := head;
          for i := 1001 to 1099 do begin new(at^.next); at := at^.next; at^.n := i end; at := nil end.";
    for preset in ["dragon", "x86-64"] {
        let svg = program("p.pas", source).output(&format!("draw --at end --org {preset} --format svg"));
        assert!(svg.contains(">1000<") && svg.contains(">1031<") && !svg.contains(">1032<"), "{preset}");
        assert!(svg.contains(">68 more blocks left out<"), "{preset}");
    }
}

#[test]
fn an_endless_recursion_still_has_its_figures() {
    let endless = program("p.c", "void f(int n) { int unset; f(unset); }\nint main(void) { f(0); }");
    let tree = endless.output("draw --figure tree");
    assert!(
        tree.contains("f(?)") && tree.contains("more calls") && tree.contains("stops with a fault"),
        "{tree}"
    );
    let svg = endless.output("draw --at f:10000 --format svg");
    assert!(svg.contains(">9995 frames left out<") && svg.len() < 100_000);
}

#[test]
fn a_jump_out_of_routines_ends_their_activations() {
    let source =
        "#include <setjmp.h>\njmp_buf out;\nint in(int n) { if (n == 0) longjmp(out, 1); return in(n - 1); }
        void after(void) {}\nint main(void) { if (!setjmp(out)) in(1); after(); return 0; }";
    let calls = history(&program("p.c", source), "");
    let shown = columns(&calls["activations"], &["routine", "depth", "result"]);
    assert_eq!(shown, "main program 0 null, main 1 0, in 2 ?, in 3 ?, after 2 null");
}

#[test]
fn a_block_lives_until_it_is_freed_or_collected() {
    let source = "#include <stdlib.h>\nint main(void) { void *a = malloc(8), *b = malloc(16); free(a); a = malloc(8); free(b); }";
    let ended =
        |blocks: &Value| items(blocks).iter().map(|block| !block["end"].is_null()).collect::<Vec<_>>();
    assert_eq!(ended(&history(&program("p.c", source), "")["blocks"]), [true, true, false]);

    // Each allocation collects first, so of the tails only the last two are left.
    for collector in ["mark-sweep", "mark-compact", "copying"] {
        let blocks = &history(&example("collect.tig"), &format!("--gc {collector} --gc-stress"))["blocks"];
        assert_eq!(ended(blocks), [false, true, false, false], "{collector}");
    }
}

#[test]
fn the_extension_chooses_the_format_and_a_folder_takes_a_series() {
    let frames = example("frames.tri");
    let read = |name: &str| fs::read(frames.folder.path().join(name)).unwrap();
    let starts: [(&str, &[u8]); 5] = [
        ("a.SVG", b"<svg "),
        ("a.png", b"\x89PNG\r\n"),
        ("a.pdf", b"%PDF-"),
        ("a.tex", b"% For pdflatex"),
        ("a.md", b"**frames"),
    ];
    for (name, start) in starts {
        assert_eq!(frames.output(&format!("draw --at 13 -o {name}")), "");
        assert!(read(name).starts_with(start), "{name}");
    }
    let width = attributes(&String::from_utf8(read("a.SVG")).unwrap(), &["width"])[0].parse::<u32>().unwrap();
    assert_eq!(read("a.png")[16..20], (2 * width).to_be_bytes());

    frames.output("draw --at calls -o slides/");
    assert_eq!(fs::read_dir(frames.folder.path().join("slides")).unwrap().count(), 7);
    assert!(read("slides/frames-7.svg").starts_with(b"<svg "));
}

#[test]
fn what_cannot_be_drawn_is_refused_and_leaves_no_file() {
    let frames = example("frames.tri");
    for (words, status, message) in [
        ("draw", 2, "name a moment"),
        ("draw --at 13 -o a.jpg", 2, "cannot write .jpg"),
        ("draw --at 13 --format tikz -o a.png", 2, "would not open as tikz"),
        ("draw --at 13 --format svg -o frames.tri", 2, "will not be overwritten"),
        ("draw --at 13 --format json --blank links", 2, "--blank"),
        ("draw --at calls --figure tree", 2, "no series"),
        ("draw --figure tree --engine tam", 2, "model machine"),
        ("draw --figure tree --format latex", 2, "no latex form"),
        ("layout --figure scopes", 2, "no text form"),
        ("draw --at 13:9 -o a.svg", 1, "never comes"),
        ("draw --at 13 -o missing/a.svg", 74, "cannot write missing/a.svg"),
        ("draw --at 13 --font frames.tri -o a.png", 74, "not a TrueType or OpenType font"),
    ] {
        let errors = frames.errors(words, status);
        assert!(errors.contains(message), "{words}: {errors}");
    }
    assert_eq!(fs::read_dir(frames.folder.path()).unwrap().count(), 1);
    // U+0378 is unassigned, so no font has it.
    let errors =
        program("p.c", "int main(void) { return 0; /* \u{378} */ }").errors("draw --at main -o a.pdf", 74);
    assert!(errors.contains("no font here has `\u{378}`"), "{errors}");
}
