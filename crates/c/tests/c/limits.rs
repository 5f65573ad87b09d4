//! Text that is too deep, too large or endless is refused, and brings nothing down.

use uplevel_source::MAX_NESTING;

use crate::{compile, messages};

fn on_deep_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(256 << 20).spawn(test).unwrap().join().unwrap();
}

fn nestings(depth: usize) -> Vec<String> {
    let around =
        |before: &str, inside: &str, after: &str| before.repeat(depth) + inside + &after.repeat(depth);
    let bodies = [
        around("(", "0", ")"),
        around("", "a", "+a"),
        around("- ", "a", ""),
        around("a=", "0", ""),
        around("a?0:", "0", ""),
        around("{", "", "}"),
        around("if(a);else ", "", ""),
        format!("int {}", around("(", "b", ")")),
        format!("int b={}", around("{", "0", "}")),
        around("struct{", "int x;", "}y;"),
        format!("\n#if {}\n#endif\n", around("(", "0", ")")),
    ];
    bodies.map(|body| format!("int main(void) {{ int a; {body}; }}")).into()
}

#[test]
fn nesting_is_accepted_up_to_the_limit() {
    on_deep_stack(|| {
        for source in nestings(MAX_NESTING as usize - 10) {
            assert_eq!(messages(&source), "");
        }
    });
}

#[test]
fn nesting_beyond_the_limit_is_refused() {
    on_deep_stack(|| {
        for source in nestings(MAX_NESTING as usize + 10) {
            assert!(messages(&source).starts_with("error: the program is nested"), "{}", &source[..50]);
        }
    });
}

#[test]
fn macros_cannot_grow_without_end() {
    let doublings: String = (0..40).map(|n| format!("#define M{} M{n} M{n}\n", n + 1)).collect();
    assert!(messages(&format!("#define M0\n{doublings}M40")).starts_with("error: macros grow"));
}

#[test]
fn a_header_that_includes_itself_is_stopped() {
    let (_, messages) = compile(&[("t.c", "#include \"a.h\""), ("a.h", "#include \"a.h\"")], &[]);
    assert!(messages.starts_with("error: files are included more than 200 levels deep"));
}

#[test]
fn an_error_is_not_lost_among_many_warnings() {
    let warnings = "p = 1;\n".repeat(200);
    let messages = messages(&format!("int main(void) {{ int *p;\n{warnings}missing(); }}"));
    assert_eq!(messages.matches("warning:").count(), 50);
    assert!(messages.contains("error: `missing` is not defined anywhere"));
}
