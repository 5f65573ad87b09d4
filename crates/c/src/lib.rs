//! The front end for C, from C89 to C17 as gcc reads it on x86-64 Linux: text to HIR.
//!
//! C cannot be parsed without knowing what its names mean, so the parser calls the checker as it goes,
//! and they build one typed tree for all the files. A call may be written before its function is known,
//! so only the linked tree is translated.

mod check;
mod constant;
mod lex;
mod library;
mod link;
mod literal;
mod parse;
mod preprocess;
mod token;
mod translate;
mod tree;
mod types;

use uplevel_hir::{Leeway, Program};
use uplevel_source::{Diagnostic, Severity, Sources, Span};

use preprocess::Files;
use tree::Tree;

pub struct Options<'a> {
    /// Where `#include` looks, in this order, before the bundled headers.
    pub include_folders: &'a [String],
    /// Each is `NAME` or `NAME=VALUE`.
    pub defines: &'a [String],
    pub read_file: &'a dyn Fn(&str) -> std::io::Result<Vec<u8>>,
    pub leeway: Leeway,
}

/// After this many warnings the rest are dropped, and after this many errors no more time goes into advice.
const MAX_MESSAGES: usize = 50;

/// An error after which the rest of a file cannot be read.
type Fatal<T> = Result<T, Box<Diagnostic>>;

fn error(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(message).primary(span, "")
}

fn warning(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Severity::Warning, message).primary(span, "")
}

/// Drops the latest message about exactly this span, when a new one explains it better.
fn withdraw(diagnostics: &mut Vec<Diagnostic>, span: Span) {
    let is_about_it = |earlier: &Diagnostic| earlier.primary.as_ref().is_some_and(|label| label.span == span);
    if let Some(position) = diagnostics.iter().rposition(is_about_it) {
        diagnostics.remove(position);
    }
}

/// The files in `sources` are the translation units, and the headers that they include are added to it.
/// Gives `None` exactly when it adds errors to `diagnostics`; it may add warnings either way.
///
/// It recurses as deep as the program is nested, up to [`uplevel_source::MAX_NESTING`] levels.
pub fn compile(
    sources: &mut Sources,
    options: &Options,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Program> {
    let has_errors = |found: &[Diagnostic]| found.iter().any(|found| found.severity == Severity::Error);
    let units = sources.files().len();
    let (mut files, mut tree) = (Files::new(sources, options), Tree::default());
    let mut found = read_units(units, &mut files, &mut tree);
    // A free name has the type of a declaration that may come later, so it takes a second reading.
    if options.leeway.scope_is_dynamic && has_errors(&found) {
        let basic = tree
            .objects
            .values()
            .rev()
            .filter(|object| object.ty.is_basic() && tree.types.is_arithmetic(object.ty));
        let free_names = basic
            .map(|object| (tree.names[object.name.symbol].to_owned(), object.ty.unqualified()))
            .collect();
        (files, tree) = (Files::new(sources, options), Tree { free_names, ..Tree::default() });
        found = read_units(units, &mut files, &mut tree);
    }
    let mut program = None;
    if !has_errors(&found) {
        link::supply_library(&mut tree, &mut files);
        let main = files.sources.main();
        program = translate::program(&tree, main.span(0..main.text().len()), options.leeway, &mut found);
    }
    let program = program.filter(|_| !has_errors(&found));
    // Warnings must not push the errors out of what is shown.
    let mut warnings = 0;
    found.retain(|found| {
        warnings += usize::from(found.severity == Severity::Warning);
        found.severity != Severity::Warning || warnings <= MAX_MESSAGES
    });
    diagnostics.append(&mut found);
    files.comments.sort_unstable();
    program.map(|program| Program { comments: files.comments, ..program })
}

fn read_units(units: usize, files: &mut Files, tree: &mut Tree) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for index in 0..units {
        let read = preprocess::unit(files, index, &mut tree.names, &mut found)
            .and_then(|unit| parse::unit(&unit, files.sources, tree, &mut found));
        if let Err(error) = read {
            error.secondary.iter().for_each(|label| withdraw(&mut found, label.span));
            found.push(*error);
        }
    }
    found
}
