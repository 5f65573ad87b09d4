//! Tests from source text to what a user sees: messages, or the printed HIR.

mod lexical;
mod limits;
mod scope;
mod syntax;
mod text;
mod translation;
mod types;

use uplevel_hir::Program;
use uplevel_source::Sources;

/// The program, or its rendered errors.
fn compile(source: impl AsRef<[u8]>) -> Result<Program, String> {
    let mut sources = Sources::default();
    let mut diagnostics = Vec::new();
    let program =
        uplevel_tiger::compile(sources.add("t.tig", source.as_ref()), Default::default(), &mut diagnostics);
    assert_eq!(
        program.is_some(),
        diagnostics.iter().all(|found| found.severity == uplevel_source::Severity::Warning)
    );
    assert!(diagnostics.iter().all(|error| error.primary.is_some()));
    program.ok_or_else(|| diagnostics.iter().map(|error| error.render(&sources, false) + "\n").collect())
}

fn accepted(source: impl AsRef<[u8]>) -> Program {
    compile(source).unwrap_or_else(|errors| panic!("{errors}"))
}

fn hir(source: &str) -> String {
    accepted(source).to_string()
}

fn errors(source: &str) -> String {
    compile(source).map(|program| program.to_string()).expect_err("the program is refused")
}
