//! What indentation tells of a bracket that is never closed.

use crate::{SourceFile, Span};

/// The first opener that seems to have taken the closer of one around it: that closer starts a line, further to the
/// left than the opener's line. `brackets` has each one's place in `file`, and whether it opens.
pub fn likely_unclosed(file: &SourceFile, brackets: impl IntoIterator<Item = (Span, bool)>) -> Option<Span> {
    let indentation = |span: Span| {
        let line = file.line_text(file.line_of(span));
        &line[..line.len() - line.trim_start().len()]
    };
    let mut open = Vec::new();
    for (span, opens) in brackets {
        if opens {
            open.push(span);
            continue;
        }
        let (opener, own) = (open.pop()?, indentation(span));
        let starts_line = file.line_span(file.line_of(span)).start + own.len() as u32 == span.start;
        // Tabs and spaces cannot be compared, so the one must be a prefix of the other.
        if starts_line && indentation(opener).strip_prefix(own).is_some_and(|more| !more.is_empty()) {
            return Some(opener);
        }
    }
    None
}
