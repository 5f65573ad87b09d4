//! From source text to what a user sees: the tree, or the messages.

mod accepted;
mod lexical_errors;
mod limits;
mod scope_errors;
mod syntax_errors;
mod type_errors;

use uplevel_hir::Program;
use uplevel_source::{Diagnostic, Sources};

fn compile(source: impl AsRef<[u8]>) -> (Sources, Result<Program, Vec<Diagnostic>>) {
    let mut sources = Sources::default();
    let mut diagnostics = Vec::new();
    let program = uplevel_triangle::compile(
        sources.add("t.tri", source.as_ref()),
        uplevel_triangle::Dialect::Java,
        Default::default(),
        &mut diagnostics,
    );
    assert_eq!(
        program.is_some(),
        diagnostics.iter().all(|found| found.severity == uplevel_source::Severity::Warning)
    );
    assert!(diagnostics.iter().all(|error| error.primary.is_some()));
    (sources, program.ok_or(diagnostics))
}

fn render(sources: &Sources, errors: &[Diagnostic]) -> String {
    errors.iter().map(|error| error.render(sources, false)).collect::<Vec<_>>().join("\n")
}

#[track_caller]
fn errors(source: &str) -> String {
    let (sources, outcome) = compile(source);
    render(&sources, &outcome.expect_err("the program is refused"))
}

#[track_caller]
fn program(source: impl AsRef<[u8]>) -> Program {
    match compile(source) {
        (_, Ok(program)) => program,
        (sources, Err(errors)) => panic!("{}", render(&sources, &errors)),
    }
}
