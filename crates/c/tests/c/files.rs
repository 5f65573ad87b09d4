//! Programs of several files.

use crate::compile;

#[test]
fn headers_are_found_beside_their_includer_and_in_the_given_folders() {
    let files = [
        (
            "src/main.c",
            "#include \"../list.h\"\n#include \"../list.h\"\nint main(void) { return first.n + SIZE; }",
        ),
        ("list.c", "#include \"list.h\"\nstruct node first = { ON };"),
        ("list.h", "#pragma once\n#include <node.h>\nextern struct node first;"),
        ("include/node.h", "struct node { int n; };"),
    ];
    assert_eq!(compile(&files, &["SIZE=3".to_owned(), "ON".to_owned()]).1, "");
}

#[test]
fn static_names_stay_in_their_file() {
    let files = [("a.c", "static int n = 1;\nint main(void) { return n; }"), ("b.c", "static int n = 2;")];
    assert_eq!(compile(&files, &[]).1, "");
}

#[test]
fn two_files_cannot_define_one_function() {
    let files = [("a.c", "int main(void) { return 0; }"), ("b.c", "int main(void) { return 1; }")];
    insta::assert_snapshot!(compile(&files, &[]).1, @r"
    error: `main` is defined twice
     --> b.c:1:5
      |
    1 | int main(void) { return 1; }
      |     ^^^^
      |
     ::: a.c:1:5
      |
    1 | int main(void) { return 0; }
      |     ---- the first is here
    ");
}
