//! The limits on source text that all front ends share.

use crate::{Diagnostic, Span};

/// The greatest depth of a syntax tree. Later stages recurse over the tree and rely on it, so a
/// parser also counts each link of a chain such as `a + b + c` or `a.b.c` as one level.
pub const MAX_NESTING: u32 = 10_000;

/// The greatest size of one source file.
pub const MAX_SOURCE_BYTES: usize = 16 << 20;

pub fn too_deeply_nested(span: Span) -> Diagnostic {
    Diagnostic::error(format!("the program is nested more than {MAX_NESTING} levels deep"))
        .primary(span, "the limit is passed here")
        .help("give the inner parts names of their own")
}
