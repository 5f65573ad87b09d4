//! The table of library functions agrees with the headers and the runtime.

use uplevel_hir::Body;

use crate::compile;

#[test]
fn every_function_is_declared_by_its_header_and_has_a_body() {
    let table = include_str!("../../src/library/functions.rs");
    let (_, table) = table.split_once("\nfunctions! {").unwrap();
    let headers: Vec<&str> = table.split("\n    \"").skip(1).collect();
    assert!(headers.len() > 10);
    for section in headers {
        let (header, entries) = section.split_once('"').unwrap();
        let names = entries.lines().filter_map(|line| Some(line.trim().split_once(" \"")?.0));
        let uses: String = names.map(|name| format!("use((void *){name});\n")).collect();
        let source = format!("#include <{header}>\nvoid use(void *any) {{}}\nint main(void) {{\n{uses}}}");
        let (program, messages) = compile(&[("t.c", &source)], &[]);
        assert_eq!(messages, "");
        for routine in program.unwrap().routines.values() {
            if let Body::Primitive(name) = routine.body {
                uplevel_runtime::primitive(name);
            }
        }
    }
}
