//! The front end for Pascal, as ISO 7185 defines it and as Free Pascal extends it: text to HIR.

mod check;
mod lex;
mod parse;
mod syntax;

use uplevel_hir::{Leeway, Program};
use uplevel_source::{Diagnostic, SourceFile, Span};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// Procedural Free Pascal, with the parts of the standard that it lacks.
    #[default]
    Fpc,
    /// ISO 7185, level 1, and nothing more.
    Iso,
}

/// Gives `None` exactly when it adds errors to `diagnostics`, which it does in source order: the first
/// syntax error, or else every error of scope and type. Warnings may come with a program.
///
/// It recurses as deep as the program is nested, up to [`uplevel_source::MAX_NESTING`] levels.
pub fn compile(
    file: &SourceFile,
    dialect: Dialect,
    leeway: Leeway,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Program> {
    let lexed = lex::lex(file, dialect);
    let tree = parse::parse(file, &lexed).map_err(|error| diagnostics.push(*error)).ok()?;
    let program = check::check(file, &lexed, &tree, leeway, diagnostics)?;
    Some(Program { comments: lexed.comments, ..program })
}

const NOT_SUPPORTED: &str = "not supported";

fn is_unsupported(diagnostic: &Diagnostic) -> bool {
    diagnostic.message.ends_with(NOT_SUPPORTED)
}

/// The one message for whatever is Pascal somewhere, but not here.
fn unsupported(what: &str, span: Span) -> Diagnostic {
    Diagnostic::error(format!("{what} {NOT_SUPPORTED}"))
        .primary(span, "")
        .help("uplevel runs procedural Pascal programs that fit in one file")
}

fn no_return(span: Span) -> Diagnostic {
    Diagnostic::error("Pascal has no `return`").primary(span, "").help(
        "assign the result to the function's name; in Free Pascal, `exit` or `exit(result)` leaves at once",
    )
}
