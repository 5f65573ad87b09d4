//! The front end for Tiger, the language of Appel's *Modern Compiler Implementation*: text to HIR.

mod check;
mod lex;
mod parse;
mod syntax;

use uplevel_hir::{Leeway, Program};
use uplevel_source::{Diagnostic, SourceFile};

/// Gives `None` exactly when it adds errors to `diagnostics`, which it does in source order: the first
/// syntax error, or else every error of scope and type.
///
/// It recurses as deep as the program is nested, up to [`uplevel_source::MAX_NESTING`] levels.
pub fn compile(file: &SourceFile, leeway: Leeway, diagnostics: &mut Vec<Diagnostic>) -> Option<Program> {
    let lexed = lex::lex(file);
    let tree = parse::parse(file, &lexed).map_err(|error| diagnostics.push(error)).ok()?;
    let program = check::check(&tree, leeway, diagnostics)?;
    Some(Program { comments: lexed.comments, ..program })
}
