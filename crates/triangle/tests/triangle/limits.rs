//! Programs that are huge, deep or cut short.

use uplevel_source::MAX_NESTING;

use crate::{compile, program, render};

const LIMIT: usize = MAX_NESTING as usize;

/// The headings of the errors, found on a stack with room for the deepest program.
fn headings(source: String) -> Vec<String> {
    let compiler = std::thread::Builder::new().stack_size(256 << 20).spawn(move || compile(source).1.err());
    let errors = compiler.unwrap().join().unwrap();
    errors.into_iter().flatten().map(|error| error.message).collect()
}

fn numbered(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

#[test]
fn every_kind_of_nesting_is_limited() {
    let shapes = [
        ["", "begin ", "", " end", ""],
        ["", "if true then else ", "", "", ""],
        ["", "let proc p() ~ ", "", " in", ""],
        ["putint(", "(", "1", ")", ")"],
        ["putint(", "", "1", "+1", ")"],
        ["if ", r"\ ", "true", "", " then else"],
        ["let const c ~ ", "[", "1", "]", " in"],
        ["let var a: ", "array 1 of ", "Char", "", " in"],
        ["let proc p(", "proc p(", "", ")", ") ~ in"],
        ["let var a: array 1 of Integer in putint(", "", "a[0]", "-a[0]", ")"],
    ];
    for [start, open, middle, close, end] in shapes {
        let nest = |depth| format!("{start}{}{middle}{}{end}", open.repeat(depth), close.repeat(depth));
        assert_eq!(headings(nest(LIMIT - 10)), [""; 0], "{open}{close}");
        assert_eq!(headings(nest(LIMIT + 1)), ["the program is nested more than 10000 levels deep"]);
    }
}

#[test]
fn selectors_count_as_depth() {
    let source = format!("r{} := 1", ".next".repeat(LIMIT));
    assert_eq!(headings(source), ["the program is nested more than 10000 levels deep"]);
}

#[test]
fn chain_deepens_its_first_operand() {
    let links = "+1".repeat(LIMIT * 2 / 3);
    assert_eq!(headings(format!("putint((1{links}) + (1{links}))")), [""; 0]);
    assert_eq!(
        headings(format!("putint((1{links}){links})")),
        ["the program is nested more than 10000 levels deep"]
    );
}

#[test]
fn types_cannot_nest_without_end_through_names() {
    let types = numbered(LIMIT + 5, "; ", |n| format!("type T{} ~ array 1 of T{n}", n + 1));
    assert_eq!(
        headings(format!("let type T0 ~ Char; {types} in")),
        ["this type has arrays and records more than 10000 levels deep"]
    );
}

#[test]
fn types_with_astronomically_many_parts_are_compared_and_named_briefly() {
    let tower =
        |name| numbered(200, "; ", |n| format!("const {name}{} ~ {{l ~ {name}{n}, r ~ {name}{n}}}", n + 1));
    let source =
        format!("let const a0 ~ 1; const b0 ~ 1; {}; {} in if a200 = b200 then else", tower("a"), tower("b"));
    assert!(program(source).types.values().all(|ty| ty.name.len() < 150));
}

#[test]
fn huge_scope_with_many_mistakes_is_checked_to_the_end() {
    let count = 50_000;
    let declarations = numbered(count, "; ", |n| format!("var known{n}: Integer"));
    let commands = numbered(count, "; ", |n| format!("known{n} := other{n}"));
    assert_eq!(headings(format!("let {declarations} in begin {commands} end")).len(), count);
}

#[test]
fn any_piece_of_a_program_gives_a_tree_or_a_message() {
    let source = r"let type T ~ record a: array 2 of Char end; var t: T; ! é
        func f(var n: Integer, proc p()): Boolean ~ let const c ~ {x ~ [n]} in \(c.x[0] // 2 = 0)
        in while if true then eof() else false do begin t.a[1] := 'x'; get(var t.a[0]) end";
    let cuts: Vec<usize> = source.char_indices().map(|(at, _)| at).collect();
    for &cut in &cuts {
        for piece in [&source[..cut], &source[cut..]] {
            if let (sources, Err(errors)) = compile(piece) {
                assert!(render(&sources, &errors).contains("--> t.tri:"), "{piece}");
            }
        }
    }
}
