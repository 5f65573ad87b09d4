//! The front end for Triangle, the language of Watt and Brown's *Programming Language Processors in
//! Java*: source text to HIR. Knows nothing of storage.

mod check;
mod lex;
mod parse;
mod standard;
mod syntax;

use uplevel_hir::{Leeway, Program};
use uplevel_source::{Diagnostic, Severity, SourceFile};

/// Which character `eol` and `eof` tell of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// The last one read, as in the book's Java tools.
    Java,
    /// The next one, as in Pascal. `getint` then leaves the character after the number unread.
    LookAhead,
}

/// Gives `None` exactly when it adds errors to `diagnostics`: the first syntax error, or else every
/// error of scope and type, in source order.
///
/// The stack must have room to recurse [`MAX_NESTING`](uplevel_source::MAX_NESTING) levels deep.
pub fn compile(
    file: &SourceFile,
    dialect: Dialect,
    leeway: Leeway,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Program> {
    let lexed = lex::lex(file);
    let tree = parse::parse(file, &lexed).map_err(|error| diagnostics.push(*error)).ok()?;
    let whole = file.span(0..file.text().len());
    let mut program =
        check::check(&tree, whole, dialect, leeway).map_err(|errors| diagnostics.extend(errors)).ok()?;
    if let [end] = lexed.tokens[..] {
        diagnostics.push(Diagnostic::new(Severity::Warning, "the program is empty").primary(end.span, ""));
    }
    if let Some((before, after)) = file.text().split_once('\0')
        && after.contains(|c: char| c.is_ascii_graphic())
    {
        let warning = Diagnostic::new(
            Severity::Warning,
            "this NUL (U+0000) ends the text, and what follows is not read",
        );
        diagnostics.push(warning.primary(file.span(before.len()..before.len() + 1), ""));
    }
    program.comments = lexed.comments;
    Some(program)
}
