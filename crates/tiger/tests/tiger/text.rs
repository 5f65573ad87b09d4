//! What the HIR keeps of the text: literals, comments and spans.

use uplevel_hir::ExprKind;
use uplevel_source::Span;

use crate::{accepted, hir};

fn literal(source: impl AsRef<[u8]>) -> Vec<u8> {
    let bytes = accepted(source).exprs.values().find_map(|expr| match &expr.kind {
        ExprKind::Bytes(bytes) => Some(bytes.clone()),
        _ => None,
    });
    bytes.expect("the program has a string")
}

fn slices(source: &str, spans: impl IntoIterator<Item = Span>) -> Vec<&str> {
    spans.into_iter().map(|span| &source[span.start as usize..span.end as usize]).collect()
}

#[test]
fn escapes_stand_for_bytes() {
    assert_eq!(literal(r#""\n\t\"\\\a\b\f\r\v""#), b"\n\t\"\\\x07\x08\x0c\r\x0b");
    assert_eq!(literal(r#""\0651\000\255\xfFf""#), b"A1\0\xff\xfff");
    assert_eq!(literal(r#""\^@\^Z\^?\^\""#), b"\0\x1a\x7f\x1c");
}

#[test]
fn gap_stands_for_nothing() {
    assert_eq!(literal("\"a\\ \r\n\t\\b\""), b"ab");
}

#[test]
fn literal_keeps_the_bytes_of_the_file() {
    assert_eq!(literal("\"café\""), "café".as_bytes());
    assert_eq!(literal(b"\"caf\xe9 cr\xe8me\""), b"caf\xe9 cr\xe8me");
}

#[test]
fn comments_are_listed_whole() {
    let source = "/* a /* \" */ b */ 6 //*c*/ 2 // d\r\n";
    assert_eq!(slices(source, accepted(source).comments), ["/* a /* \" */ b */", "/*c*/", "// d"]);
    assert_eq!(hir(source), hir("6 / 2"));
}

#[test]
fn trailing_control_z_ends_the_text() {
    assert_eq!(hir("flush()\r\n\x1a"), hir("flush()"));
}

#[test]
fn keywords_of_other_dialects_are_names() {
    assert!(hir("let var class := 1 var new := class in new end").contains("declare new: int"));
}

#[test]
fn statements_start_at_their_first_token() {
    let source = "let var n := 1 in (n + 1) * 2; (if n then (flush())) end";
    let program = accepted(source);
    let statements = program.exprs.values().filter(|expr| matches!(expr.kind, ExprKind::Statement(_)));
    assert_eq!(
        slices(source, statements.map(|expr| expr.span)),
        ["var n := 1", "(n + 1) * 2", "flush()", "if n then (flush())"]
    );
}

#[test]
fn nil_check_underlines_what_may_be_nil() {
    let source = "let type t = {next: t} var r: t := nil in r.next.next end";
    let program = accepted(source);
    let checks = program.exprs.values().filter(|expr| matches!(expr.kind, ExprKind::Dereference { .. }));
    assert_eq!(slices(source, checks.map(|expr| expr.span)), ["r", "r.next"]);
}
